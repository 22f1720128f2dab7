"""Holds a clip's score and grade to what its model has shown on held-out dogs."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from painscope.core.errors import PainscopeError
from painscope.core.scale import Evidence
from painscope.findings.clip_pain.pain import Clip, Pain
from painscope.inference import library
from painscope.inference.cards import Card, ScoreCurve
from painscope.inference.folder import model_folder

UNPROVEN: ScoreCurve = [(0.0, 0.4), (1.0, 0.6)]
"""For a model that is not clear of chance: near even odds, the base rate in training, and in the model's order."""


def calibrated(raw: float, evidence: Evidence, curve: ScoreCurve) -> float:
    """A tested model that has no curve earned its grade with its raw scores."""
    if evidence == "tested" and not curve:
        return raw
    return float(np.interp(raw, *np.transpose(curve or UNPROVEN)))


def graded(clip: Clip, card: Card | None) -> Clip:
    """With no card, as when the model is on another computer, by what the clip itself records."""
    if card is None and clip.raw is not None:
        return clip
    raw = clip.score if clip.raw is None else clip.raw
    evidence = (card.evidence or "research") if card else clip.evidence
    score = calibrated(raw, evidence, card.score_curve if card else [])
    return replace(clip, score=score, raw=raw, evidence=evidence)


def _card_of(model_id: str) -> Card | None:
    with suppress(PainscopeError):
        in_use = model_folder().card("dog-pain")
        return in_use if in_use.id == model_id else library.find(model_id).card
    return None


def regraded(pain: Pain) -> Pain:
    """Stored scores by their model's card as it is now, since an evaluation can give a grade or take it away."""
    if not pain.clips:
        return pain
    card = _card_of(pain.clips[0].model)
    clips = [graded(clip, card) for clip in pain.clips]
    return replace(pain, evidence=clips[0].evidence, clips=clips)
