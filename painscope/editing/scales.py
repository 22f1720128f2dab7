"""What a clinic measures at a visit: owners' and clinical scores, goniometry and girth.

Only totals are kept. No scale's questions are reproduced.
"""

import math
import re
from dataclasses import dataclass

from painscope.core.change import Outcome, Quantity, outcome_of
from painscope.core.errors import PainscopeError
from painscope.core.language import tr
from painscope.records.workspace import Workspace

_OWN_SCALES = "scales"
_GONIOMETRY_DEGREES = 7
"""Repeated readings differ by up to 6 degrees (Jaegger et al. 2002)."""
SIDES = {"left": tr("Left"), "right": tr("Right")}
JOINTS = {
    "shoulder": tr("shoulder"),
    "elbow": tr("elbow"),
    "carpus": tr("carpus"),
    "hip": tr("hip"),
    "stifle": tr("stifle"),
    "hock": tr("hock"),
}
MOTIONS = {"flexion": tr("flexion"), "extension": tr("extension")}
GIRTHS = {"forearm": tr("forearm girth"), "thigh": tr("thigh girth")}


@dataclass(frozen=True)
class Scale:
    quantity: Quantity
    top: float | None = None
    meaningful: float | None = None
    """The smallest change that counts."""
    treat_from: float | None = None
    """The total from which analgesia is advised."""

    def outcome(self, before: float, after: float) -> Outcome:
        if self.treat_from and (before >= self.treat_from) != (after >= self.treat_from):
            return Outcome.BETTER if after < before else Outcome.WORSE
        return outcome_of(self.quantity, after - before, self.meaningful)

    def read(self, text: str) -> float:
        return read_number(text, self.quantity.title, 0, self.top)


def _score(
    name: str, title: str, top: float | None, meaningful: float | None = None, treat_from: float | None = None
) -> Scale:
    return Scale(
        Quantity(name, title + tr(", 0 to {top:g}").format(top=top) if top else title, "", 2),
        top,
        meaningful,
        treat_from,
    )


PUBLISHED = (
    # Alves and Innes 2023; Brown et al. 2013; Reid et al. 2007.
    _score("LOAD", "LOAD", 52, 4),
    _score("CBPI-severity", tr("CBPI pain severity"), 10, 1),
    _score("CBPI-interference", tr("CBPI pain interference"), 10, 2),
    _score("Glasgow", tr("Glasgow CMPS-SF"), 24, treat_from=6),
    _score("Glasgow-20", tr("Glasgow, no mobility"), 20, treat_from=5),
    _score("Helsinki", tr("Helsinki index"), 44),
)
EXAMINATION = {
    f"{side}-{joint}-{motion}": Scale(
        Quantity(
            f"{side}-{joint}-{motion}",
            f"{SIDES[side]} {JOINTS[joint]} {MOTIONS[motion]}",
            "°",
            # A carpus or a hock that extends further may be giving way.
            better=-1 if motion == "flexion" else int(joint not in ("carpus", "hock")),
        ),
        250,
        _GONIOMETRY_DEGREES,
    )
    for joint in JOINTS
    for motion in MOTIONS
    for side in SIDES
} | {
    f"{side}-{part}-girth": Scale(
        Quantity(f"{side}-{part}-girth", f"{SIDES[side]} {title}", tr(" cm"), 1, 1), 120
    )
    for part, title in GIRTHS.items()
    for side in SIDES
}
_OTHER_NAMES = {
    "cmpssf": "glasgow",
    "cmps": "glasgow",
    "hcpi": "helsinki",
    "pss": "cbpiseverity",
    "pis": "cbpiinterference",
}


def read_number(text: str, title: str, low: float, high: float | None) -> float:
    """With a decimal point or a decimal comma."""
    number = (
        float(text.replace(",", "."))
        if re.fullmatch(r"\s*\d{1,9}([.,]\d{1,2}|\.\d+)?\s*", text)
        else math.nan
    )
    if not low <= number <= (high or math.inf):
        wanted = tr("from {low:g} to {high:g}") if high else tr("of {low:g} or more")
        raise PainscopeError(
            tr("{title}: {text!r} does not fit. Give a number {wanted}.").format(
                title=title, text=text, wanted=wanted.format(low=low, high=high)
            )
        )
    return number


def _key(name: str) -> str:
    key = re.sub(r"[\s_.-]", "", name.casefold())
    return _OTHER_NAMES.get(key, key)


def scales_of(workspace: Workspace) -> dict[str, Scale]:
    """By name: the published ones, the clinic's own, and then the examination."""
    own = {
        name: _score(name, name, None)
        for name in workspace.clinical.measured_names()
        if name not in EXAMINATION
    }
    for name, (top, meaningful, better) in (workspace.setting(_OWN_SCALES) or {}).items():
        own[name] = Scale(
            Quantity(name, _score(name, name, top).quantity.title, "", 2, better), top, meaningful
        )
    published = {scale.quantity.name: scale for scale in PUBLISHED}
    return published | own | published | EXAMINATION


def scale_named(scales: dict[str, Scale], name: str) -> Scale:
    """However it is spaced or capitalised. Any other name is a new scale of the clinic's own."""
    known = (scale for scale in scales.values() if _key(scale.quantity.name) == _key(name))
    return next(known, _score(name.strip(), name.strip(), None))


def define_scale(
    workspace: Workspace, name: str, top: float | None, meaningful: float | None, better: int
) -> None:
    scale = scale_named(scales_of(workspace), name)
    if not _key(name) or scale in PUBLISHED or scale.quantity.name in EXAMINATION:
        raise PainscopeError(tr("Give the scale a name of its own."))
    own = workspace.setting(_OWN_SCALES) or {}
    workspace.set_setting(_OWN_SCALES, own | {scale.quantity.name: [top, meaningful, better]})


def read_scores(scales: dict[str, Scale], entries: list[str]) -> dict[str, float | None]:
    """Each is NAME=VALUE. With no value, the score is to be taken away."""
    values: dict[str, float | None] = {}
    for entry in entries:
        name, _, text = entry.rpartition("=")
        if not _key(name):
            raise PainscopeError(f"{entry!r} is not a score. Write its name and its total, such as LOAD=27.")
        scale = scale_named(scales, name)
        scales = scales | {scale.quantity.name: scale}
        value = scale.read(text) if text.strip() else None
        if values.setdefault(scale.quantity.name, value) != value:
            raise PainscopeError(f"{scale.quantity.name} is given twice, with two totals. Keep one.")
    return values
