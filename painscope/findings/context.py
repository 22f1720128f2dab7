"""What a finding is derived from, besides its animals."""

from collections.abc import Mapping
from dataclasses import dataclass

from painscope.core.corrections import Corrections
from painscope.core.geometry import Array
from painscope.core.results import Result
from painscope.findings.clip_pain.pain import Clip
from painscope.findings.face_scale.judgement import Judgement


@dataclass(frozen=True)
class Rescored:
    """A model's answer for a corrected clip or face."""

    clip: Clip | None = None
    judgement: Judgement | None = None
    portrait: bytes = b""
    scene: bytes = b""
    landmarks: Array | None = None
    """Of a corrected sheep of a video, in a frame that the prediction does not show it in."""


@dataclass(frozen=True)
class Context:
    prediction: Result
    """As the models made it, but for its capture rate, which is a person's if they gave one."""
    corrections: Corrections
    answers: Mapping[str, Rescored]
    """By a digest of what the model was shown."""
