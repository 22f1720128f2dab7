"""What a model was trained on, and how well it does on data that it has not seen."""

from collections.abc import Iterable
from typing import Annotated, TypeVar

from msgspec import Meta, Struct, ValidationError, convert, structs

from painscope.core.errors import PainscopeError
from painscope.core.scale import Evidence

Setting = TypeVar("Setting")
Name = Annotated[str, Meta(pattern=r"^\w[\w.-]{0,99}\Z")]
"""Safe as the name of a file."""
FLAGGED_IN_PAIN = "Sheep in pain flagged, among those judged"
FLAGGED_PAIN_FREE = "Pain-free sheep flagged, among those judged"
FLAGGED_IN_FLOCKS = "Flagged in ordinary flocks, among those judged"
"""The name of the figure that the catch list quotes."""
BACKGROUND_CONTROL = "AUC of the background alone"
_Share = Annotated[float, Meta(ge=0, le=1)]
ScoreCurve = list[tuple[_Share, _Share]]
"""Raw scores in rising order, each with the probability that it stands for."""
_LEAST_AUC, _LEAST_ANIMALS = 0.6, 20
"""For `tested`: the lower end of the held-out AUC, and the animals of each class."""
_TELLING_AUC = 0.7
"""A control from here up is not at chance, however wide its interval."""


class Figure(Struct, frozen=True):
    """One held-out measurement with its 95% interval."""

    name: str
    value: float
    low: float
    high: float
    count: int
    data: str

    def in_words(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})  {self.name}; {self.data}, n = {self.count}"


class CalibrationPoint(Struct, frozen=True):
    """Among `count` held-out animals given about this probability, the share that were in pain."""

    predicted: float
    observed: float
    count: int

    def in_words(self) -> str:
        return f"Calibration: predicted {self.predicted:.2f}, observed {self.observed:.2f}, n = {self.count}"


class Source(Struct, frozen=True):
    name: str
    credit: str
    terms: str


class Card(Struct, frozen=True, omit_defaults=True):
    name: Name
    """The job that it does, such as "dog-pose". Several models may do one job."""
    description: str
    file: Name
    sha256: Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
    command: str
    """Rebuilds the weights."""
    licence: str
    trained_on: list[Source]
    needs: dict[Name, str] = {}
    """The SHA-256 of each model whose output it was fitted to."""
    settings: dict[str, str | int | float | bool | list[str]] = {}
    """What analysis or evaluation must know to use it."""
    evidence: Evidence | None = None
    """Pain models only. This and all below are written by `painscope evaluate`."""
    figures: list[Figure] = []
    calibration: list[CalibrationPoint] = []
    warnings: list[str] = []
    score_curve: ScoreCurve = []
    """Dog pain: empty unless the model was clear of chance on held-out dogs."""

    @property
    def id(self) -> str:
        return f"{self.name}-{self.sha256[:8]}"

    def setting(self, key: str, default: Setting) -> Setting:
        """Of the default's type."""
        try:
            return convert(self.settings.get(key, default), type(default), strict=False)
        except ValidationError as error:
            raise PainscopeError(
                f"The card of {self.id} has a wrong {key} ({error}). Import it again."
            ) from error

    def in_words(self) -> str:
        lines = [self.description, *(f"WARNING: {warning}" for warning in self.warnings)]
        lines += [one.in_words() for one in self.figures] + [one.in_words() for one in self.calibration]
        lines += [f"Rebuilt by: {self.command}", f"Licence: {self.licence}"]
        return "\n".join(lines + [f"Data: {source.credit}. {source.terms}." for source in self.trained_on])


def at_chance(control: Figure) -> bool:
    return control.low <= 0.5 and control.value < _TELLING_AUC


def grade(
    auc: Figure, animals_in_pain: int, animals_pain_free: int, controls: Iterable[Figure] = ()
) -> Evidence:
    enough = min(animals_in_pain, animals_pain_free) >= _LEAST_ANIMALS
    return "tested" if auc.low > _LEAST_AUC and enough and all(map(at_chance, controls)) else "research"


def could_be_tested(card: Card) -> bool:
    """Whether one of its AUCs meets the bar, were its animals of both classes in equal numbers."""
    aucs = (one for one in card.figures if "AUC" in one.name and one.name != BACKGROUND_CONTROL)
    return any(grade(auc, auc.count // 2, auc.count // 2) == "tested" for auc in aucs)


def held_to_its_control(card: Card) -> Card:
    """A card that says `tested` beside a control that is not at chance is read as `research`.

    The last control is that of the evaluation that gave the grade.
    """
    controls = [one for one in card.figures if one.name == BACKGROUND_CONTROL]
    if card.evidence == "tested" and controls and not at_chance(controls[-1]):
        return structs.replace(card, evidence="research", score_curve=[])
    return card
