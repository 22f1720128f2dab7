"""What a model was trained on, and how well it does on data that it has not seen."""

from typing import Annotated, TypeVar

from msgspec import Meta, Struct, ValidationError, convert

from painscope.core.dogs import Evidence
from painscope.core.errors import PainscopeError

Setting = TypeVar("Setting")
Name = Annotated[str, Meta(pattern=r"^\w[\w.-]{0,99}\Z")]
"""Safe as the name of a file."""
FLAGGED_IN_PAIN = "Sheep in pain flagged, among those judged"
FLAGGED_PAIN_FREE = "Pain-free sheep flagged, among those judged"
"""The names of the figures that the catch list quotes."""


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


def grade(auc: Figure, animals_in_pain: int, animals_pain_free: int) -> Evidence:
    return "tested" if auc.low > 0.6 and min(animals_in_pain, animals_pain_free) >= 20 else "research"
