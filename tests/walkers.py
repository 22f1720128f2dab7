"""Four-legged walkers with a known stride and a known limp, as a camera would see them.

The spine is 1 long. x is forwards, y is up, and z is towards the walker's own left.
"""

from dataclasses import dataclass

import numpy as np

LAG = {"walk": 0.22, "pace": 0.0, "trot": 0.5}
DUTY = {"walk": 0.64, "pace": 0.5, "trot": 0.45}


@dataclass
class Walker:
    limb: str | None = None
    limp: float = 0.05
    """The head's difference between its two dips. The pelvis differs by half as much."""
    carried: bool = False
    kind: str = "trot"
    stride_seconds: float = 0.5
    strides: float = 8
    rate: float = 30
    direction: int = 1
    camera: str = "fixed"
    tilt_degrees: float = 0
    perspective: bool = False
    yaw_degrees: float = 0
    jitter: float = 0
    missing: float = 0
    seed: int = 0

    def body(self, times):
        phase, duty = times / self.stride_seconds + self.seed * 0.37, DUTY[self.kind]
        lands = {
            "left_back": 0,
            "right_back": 0.5,
            "left_front": LAG[self.kind],
            "right_front": LAG[self.kind] + 0.5,
        }

        def since_middle(limb):
            return 2 * np.pi * (phase - lands[limb] - duty / 2)

        head, pelvis = (
            -0.025 * np.cos(2 * since_middle("left_front")),
            -0.02 * np.cos(2 * since_middle("left_back")),
        )
        withers = 0.6 * head
        if self.limb and "front" in self.limb:
            head = head + self.limp / 2 * np.cos(since_middle(self.limb))
        elif self.limb:
            pelvis = pelvis + self.limp / 4 * (
                np.cos(since_middle(self.limb)) - np.sin(since_middle(self.limb))
            )
            # The head sinks while the sore hind leg is down, whichever foreleg is down with it.
            head = head - self.limp / 3 * np.cos(since_middle(self.limb))
        points = {
            "withers": (0.5, 0.9 + withers, 0),
            "tail_base": (-0.5, 0.85 + pelvis, 0),
            "nose": (1, 1 + head, 0),
        }
        for limb, landing in lands.items():
            own, hip, z = (
                (phase - landing) % 1,
                0.42 if "front" in limb else -0.42,
                0.11 if "left" in limb else -0.11,
            )
            swing = np.clip((own - duty) / (1 - duty), 0, 1)
            x = np.where(own < duty, 0.3 - 0.6 * own / duty, -0.3 * np.cos(np.pi * swing))
            y = 0.12 * np.sin(np.pi * swing)
            if self.carried and limb == self.limb:
                x, y = 0.1 * x, 0.25 + 0 * y
            points[f"{limb}_paw"] = (hip + x, y, z)
            points[f"{limb}_knee"] = (hip + 0.7 * x + 0.8 * y, 0.22 + 0.7 * y, z)
            points[f"{limb}_elbow"] = (hip + 0.3 * x, 0.55, z)
        return {
            name: np.column_stack(np.broadcast_arrays(*place, times)[:3]) for name, place in points.items()
        }

    def film(self):
        rng = np.random.default_rng(self.seed)
        times = np.arange(round(self.strides * self.stride_seconds * self.rate)) / self.rate
        travelled = (times - times.mean()) / self.stride_seconds * 0.6 / DUTY[self.kind]
        ahead = {"fixed": travelled, "treadmill": 0 * times, "panning": 0.4 * np.sin(1.3 * times)}[
            self.camera
        ]
        sway = 0.15 * np.sin(0.9 * times + 1) * (self.camera == "panning")
        tilt, yaw, points = np.radians(self.tilt_degrees), np.radians(self.yaw_degrees), {}
        for name, (x, y, z) in ((name, place.T) for name, place in self.body(times).items()):
            # Going to the right, a walker's left side is the far one.
            across, depth = self.direction * (x * np.cos(yaw) + ahead), self.direction * z + x * np.sin(yaw)
            scale = 6 / (6 + depth) if self.perspective else 1
            seen = (across + 1j * (y - 2 + sway)) * scale * np.exp(1j * tilt)
            points[name] = (
                200 * (np.column_stack([seen.real, -seen.imag]) + rng.normal(0, self.jitter, (len(times), 2)))
                + 900
            )
            points[name][rng.random(len(times)) < self.missing] = np.nan
        return times, points


def troubled(seed, limb):
    """Filmed in any of the ways that must not matter."""
    rng = np.random.default_rng(seed)
    kind = str(rng.choice(list(LAG)))
    return Walker(
        limb,
        kind=kind,
        stride_seconds=rng.uniform(0.42, 0.6) if kind == "trot" else rng.uniform(0.6, 1.0),
        strides=rng.uniform(6, 12),
        rate=rng.choice([24, 30, 60, 120]),
        direction=rng.choice([-1, 1]),
        camera=str(rng.choice(["fixed", "treadmill", "panning"])),
        tilt_degrees=rng.uniform(-12, 12),
        perspective=rng.random() < 0.5,
        jitter=0.01,
        missing=0.1,
        seed=seed,
    )
