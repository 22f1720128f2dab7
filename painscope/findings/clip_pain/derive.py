"""Gives each dog the scores of its clips, from those that the model has made."""

from dataclasses import replace

from painscope.core.animals import Animal
from painscope.core.scale import Evidence
from painscope.core.species import Species
from painscope.findings.clip_pain.calibration import regraded
from painscope.findings.clip_pain.clips import SHORTEST_SECONDS, ClipPlan, clip_key, end_time, plan_clips
from painscope.findings.clip_pain.models import gait_key
from painscope.findings.clip_pain.pain import Clip, ClipRefusal, Pain
from painscope.findings.context import Context


def fits(species: Species) -> bool:
    return species.every_frame


def derive(animals: list[Animal], context: Context) -> list[Animal]:
    predicted = [pain for dog in context.prediction.animals if (pain := dog.get(Pain))]
    clips = [clip for pain in predicted for clip in pain.clips]
    clips += [answer.clip for answer in context.answers.values() if answer.clip]
    evidence = predicted[0].evidence if predicted else "research"
    derived = []
    for dog in animals:
        plans = plan_clips(dog.track.times, dog.repaired.usable)
        pain = _from_clips(dog, plans, clips, evidence) if dog.work else dog[Pain]
        if not (plans or pain.clips or context.prediction.stopped):
            short = end_time(dog.track.times) - dog.track.times[0] < SHORTEST_SECONDS
            pain = replace(pain, refusal=ClipRefusal.TOO_SHORT if short else ClipRefusal.OUT_OF_SIGHT)
        derived.append(dog.with_finding(regraded(pain)))
    return derived


def _from_clips(dog: Animal, plans: list[ClipPlan], clips: list[Clip], evidence: Evidence) -> Pain:
    """For a corrected dog. Scores of two models do not add up: those of the model that ran last stand."""
    keys, gaits = [clip_key(dog.track, dog.repaired, plan) for plan in plans], ("", gait_key(dog))
    valid = {one.key: one for one in clips if one.model == clips[-1].model and one.gait_key in gaits}
    scored = [valid[key] for key in keys if key in valid]
    return Pain(evidence, scored, ClipRefusal.PENDING if len(scored) < len(keys) else None)
