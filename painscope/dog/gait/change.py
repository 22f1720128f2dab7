"""Whether two visits differ."""

from dataclasses import dataclass

from painscope.core.gait import MEASURES, Estimate, Gait

_SIMILAR_SPEED = 1.2


@dataclass(frozen=True)
class Comparison:
    obstacle: str | None
    """Why the two cannot be compared."""
    changed: list[str]
    """Of `MEASURES`."""

    def in_words(self) -> str:
        if self.obstacle:
            return self.obstacle
        names = "; ".join(MEASURES[name].lower() for name in self.changed)
        return (
            f"Changed by more than both visits' spread: {names}."
            if names
            else "No measure has changed by more than the visits' spread."
        )


def compare(earlier: Gait, later: Gait) -> Comparison:
    if earlier.hindrance or later.hindrance:
        return Comparison("The visits cannot be compared: one has no gait that could be assessed.", [])
    if "unknown" in (earlier.kind, later.kind):
        return Comparison("The visits cannot be compared: the kind of gait in one is not known.", [])
    if earlier.kind != later.kind:
        return Comparison(
            f"The visits cannot be compared: one is at a {earlier.kind}, the other at a {later.kind}.", []
        )
    speeds = sorted(gait.measures["speed"].mean for gait in (earlier, later))
    if speeds[1] > _SIMILAR_SPEED * speeds[0]:
        return Comparison(
            f"The visits cannot be compared: one is {speeds[1] / speeds[0] - 1:.0%} faster than the other.",
            [],
        )
    shared = [
        name for name in MEASURES if name != "speed" and name in earlier.measures and name in later.measures
    ]
    return Comparison(
        None, [name for name in shared if _differ(name, earlier.measures[name], later.measures[name])]
    )


def _differ(name: str, a: Estimate, b: Estimate) -> bool:
    # The spread over strides leaves out what differs from one filming to the next, such as the camera's tilt.
    least = 8.0 if name.endswith("_index") else 0.05 * a.mean if name == "stride_seconds" else 0.02
    return abs(a.mean - b.mean) > max(a.spread + b.spread, least) and (a.high < b.low or b.high < a.low)
