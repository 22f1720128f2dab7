"""What a vet would see in a dog that does not move well."""

from dataclasses import dataclass
from enum import StrEnum, auto

from painscope.core.language import tr

LIMB_WORDS = {
    "left_front": tr("left foreleg"),
    "right_front": tr("right foreleg"),
    "left_back": tr("left hind leg"),
    "right_back": tr("right hind leg"),
}


class SignName(StrEnum):
    """The plainest first."""

    CARRIED = auto()
    SKIPPING = auto()
    OFF_LOADING = auto()
    TOE_TOUCHING = auto()
    HIP_HIKE = auto()
    HEAD_NOD = auto()
    SHORT_STANCE = auto()
    SHORT_STEP = auto()
    FAILING_TO_STAND = auto()
    BUNNY_HOP = auto()
    IRREGULAR_STEPS = auto()
    SHORT_STRIDES = auto()
    ARCHED_BACK = auto()
    LOW_HEAD = auto()


_WORDS = {
    SignName.CARRIED: tr("carried for {size:.0%} of the way"),
    SignName.SKIPPING: tr("skipping, held up for {size:.1f} s"),
    SignName.OFF_LOADING: tr("held off the ground for {size:.1f} s while standing"),
    SignName.TOE_TOUCHING: tr("toe-touching, down for {size:.0%} of the other leg's time"),
    SignName.HIP_HIKE: tr("a hip hike of {size:.0%} of the back's length"),
    SignName.HEAD_NOD: tr("a head nod of {size:.0%} of the back's length"),
    SignName.SHORT_STANCE: tr("a short stance, {size:.0%} of the other leg's"),
    SignName.SHORT_STEP: tr("a short step, {size:.0%} of the other leg's"),
    SignName.FAILING_TO_STAND: tr("failing to stand, moving with the body down for {size:.1f} s"),
    SignName.BUNNY_HOP: tr("bunny hopping for {size:.1f} s"),
    SignName.IRREGULAR_STEPS: tr("irregular or crossing steps for {size:.1f} s"),
    SignName.SHORT_STRIDES: tr("short strides, {size:.1f} times the dog's height"),
    SignName.ARCHED_BACK: tr("a back arched by {size:.0%} of its length"),
    SignName.LOW_HEAD: tr("a low head, with the nose {size:.0%} of the back's length below the withers"),
}


@dataclass(frozen=True)
class Sign:
    name: SignName
    start: float
    """Seconds in the video, as is the end: the longest span in which to see it."""
    end: float
    size: float
    """In the unit that its words give. Lengths are in spine lengths."""
    limbs: tuple[str, ...] = ()
    """The limb that it points to; two that it cannot part; or none, for a sign of both sides."""

    @property
    def limb(self) -> str | None:
        return self.limbs[0] if len(self.limbs) == 1 else None

    def in_words(self) -> str:
        return _WORDS[self.name].format(size=self.size)
