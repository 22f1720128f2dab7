"""Whether two visits differ."""

from dataclasses import dataclass

from painscope.core.language import tr
from painscope.findings.gait.gait import MEASURES, Estimate, Gait

_SIMILAR_SPEED = 1.2


@dataclass(frozen=True)
class Comparison:
    refusal: str | None
    """Why the two cannot be compared."""
    changed: list[str]
    """Of `MEASURES`."""

    def in_words(self) -> str:
        if self.refusal:
            return self.refusal
        names = "; ".join(MEASURES[name].lower() for name in self.changed)
        return (
            tr("Changed by more than both visits' spread: {names}.").format(names=names)
            if names
            else tr("No measure has changed by more than the visits' spread.")
        )


def compare(earlier: Gait, later: Gait) -> Comparison:
    if earlier.refusal or later.refusal:
        return Comparison(tr("The visits cannot be compared: one has no gait that could be assessed."), [])
    if "unknown" in (earlier.kind, later.kind):
        return Comparison(tr("The visits cannot be compared: the kind of gait in one is not known."), [])
    if earlier.kind != later.kind:
        return Comparison(
            tr("The visits cannot be compared: one is at a {kind}, the other at a {other_kind}.").format(
                kind=earlier.kind, other_kind=later.kind
            ),
            [],
        )
    speeds = sorted(gait.measures["speed"].mean for gait in (earlier, later) if "speed" in gait.measures)
    if len(speeds) == 2 and speeds[1] > _SIMILAR_SPEED * speeds[0]:
        return Comparison(
            tr("The visits cannot be compared: one is {share:.0%} faster than the other.").format(
                share=speeds[1] / speeds[0] - 1
            ),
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
