"""Before and after, joint angles and the sit test against constructed truth: `python benchmarks/visits.py DATA RUNS`.

RUNS keeps the rendered clips' tracks, so that a second run takes seconds.
"""

import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from painscope import simulation
from painscope.core.change import Outcome
from painscope.core.skeleton import LEGS
from painscope.core.tracks import Track
from painscope.evaluation.gait_clips import gait_of
from painscope.findings.gait.assess import observe_track
from painscope.findings.gait.change import compare, gait_measures
from painscope.findings.gait.gait import Kind, View
from painscope.findings.gait.verdict import judged
from painscope.findings.sit_test.transitions import transitions
from painscope.simulation.body import HIPS, LIMBS, NECK, forwards, keypoints
from painscope.simulation.camera import Viewpoint
from painscope.simulation.capture import RATE, read_capture
from painscope.simulation.clips import SIZE, Scene
from painscope.simulation.walker import Fault, Lameness
from painscope.training.job import Job

RENDERED_DOGS, PROJECTED_PAIRS = 4, 60
NODS_MM = (90, 55, 20)
"""At each visit, on a 500 mm back. A hip hike is half as large."""
NOISE_PIXELS = 2


@dataclass(frozen=True)
class Pass(Scene):
    """The same dog in the same place, with other steps and another camera."""

    take: int = 0

    def _rng(self, part):
        return np.random.default_rng([self.seed, part, self.take * (part not in (0, 5))])


def filmed(data, dog, nod_mm, take):
    limb = list(LEGS)[dog % 4]
    lameness = Lameness(Fault.LIMP, limb, nod_mm / 500 / (1 if "front" in limb else 2), lead=0.05)
    return Pass(data, 900_000 + dog, View.SIDE, lameness, (Kind.TROT, Kind.WALK)[dog // 4 % 2], take=take)


def projected(camera, joints, times, seed):
    """As a video's track, but with no optical flow."""
    places = camera.project(keypoints(joints))
    places += np.random.default_rng(seed).normal(0, NOISE_PIXELS, places.shape)
    points = np.dstack([places, np.full(places.shape[:2], 0.9)])
    track = Track(np.arange(len(times)), times, camera.box_of(joints), points)
    return judged([observe_track(track, np.zeros(places.shape[:2], bool))])


def angle_errors(scene, gait):
    """By limb: the mean stride's mean absolute error, in degrees."""
    errors, strides, joints = {}, gait.strides, scene.motion.joints
    for limb, chain in LIMBS.items() if strides else ():
        measured = strides[f"{limb}_angle"]
        if (rows := ~np.isnan(measured[:, 0])).any():
            bones = np.diff(joints[:, chain[1:]], axis=1)
            upper, lower = ((bones * forwards(joints)[:, None]).sum(axis=2) + 1j * bones[..., 2]).T
            true = 180 + np.angle(lower * upper.conj(), deg=True) * (1 if "front" in limb else -1)
            times = np.linspace(strides["start"], strides["end"], measured.shape[1], endpoint=False).T
            errors[limb] = np.abs((measured - np.interp(times, scene.times, true))[rows].mean(axis=0)).mean()
    return errors


def say_pairs(name, comparisons):
    outcomes = Counter(one.outcome.value for one in comparisons)
    interval = binomtest(outcomes[Outcome.NO_CLEAR_CHANGE], len(comparisons)).proportion_ci()
    rows = Counter(row.outcome.value for one in comparisons for row in one.changes)
    print(
        f"Same limp, {name}: {dict(outcomes)} ({interval.low:.0%} to {interval.high:.0%}); rows {dict(rows)}"
    )


def rendered(job):
    pairs, angles = [], []
    for dog in range(RENDERED_DOGS):
        scenes = [filmed(job.data, dog, nod, take) for take, nod in enumerate(NODS_MM + NODS_MM[:2])]
        gaits = [gait_of(job, (scene, simulation), scene.write) for scene in scenes]
        limb = scenes[0].lameness.limb
        sizes = [gait_measures(gait, 500).get("head" if "front" in limb else "pelvis") for gait in gaits[:3]]
        told = [
            f"{size and round(size.shown.size)} for {500 * scene.lameness.size:.0f} mm"
            for size, scene in zip(sizes, scenes, strict=False)
        ]
        steps = [compare(gaits[a], gaits[b]).outcome.value for a, b in ((0, 1), (1, 2), (0, 2))]
        print(f"{limb}: {', '.join(told)}; 1 to 2, 2 to 3, 1 to 3: {steps}", flush=True)
        pairs += [compare(gaits[0], gaits[3]), compare(gaits[1], gaits[4])]
        angles += [one for both in zip(scenes, gaits, strict=True) for one in angle_errors(*both).items()]
    say_pairs("rendered", pairs)
    for end in ("front", "back"):
        errors = np.array([error for limb, error in angles if end in limb])
        print(
            f"Angles, {end}: {len(errors)} of {10 * RENDERED_DOGS} limbs measured, mean error {errors.mean():.1f}, "
            f"worst {errors.max():.1f}, {(errors <= 8).sum()} within 8 degrees"
        )


def projected_pairs(data):
    pairs = []
    for dog in range(300, 300 + PROJECTED_PAIRS):
        scenes = [filmed(data, dog, NODS_MM[dog % 3], take) for take in (0, 1)]
        pairs.append(
            compare(*(projected(one.camera, one.motion.joints, one.times, one.take) for one in scenes))
        )
    say_pairs("projected keypoints", pairs)


def sit_tests(data):
    """The truth is the same rule on the captured heights of the pelvis and the neck."""
    errors, kinds, true_count, extra = [], 0, 0, 0
    for number, take in enumerate(read_capture(data).takes):
        joints, rng = take.joints[::2], np.random.default_rng(number)
        times = np.arange(len(joints)) * 2 / RATE
        camera = Viewpoint.random(rng, View.SIDE).camera(joints, times, SIZE, rng)
        moments = projected(camera, joints, times, number).observations.moments
        heights = {
            name: np.interp(
                moments["start"] + 0.05, times, joints[:, joint, 2] / np.percentile(joints[:, joint, 2], 90)
            )
            for name, joint in (("pelvis_height", HIPS), ("withers_height", NECK))
        }
        found, truth = transitions(moments), transitions(moments | heights)
        true_count += len(truth)
        for one in found:
            same = [true for true in truth if true.start < one.end and one.start < true.end]
            extra += not same
            errors += [abs(one.seconds - true.seconds) for true in same[:1]]
            kinds += any(true.move is one.move for true in same)
    print(
        f"Sit test: {len(errors)} of {true_count} moves found, {kinds} rightly named, {extra} more; "
        f"median error {np.median(errors):.2f} s, 90% within {np.percentile(errors, 90):.2f} s"
    )


if __name__ == "__main__":
    data, runs = map(Path, sys.argv[1:3])
    rendered(Job("visits", data, None, runs))
    projected_pairs(data)
    sit_tests(data)
