"""Trains a dog pain model on a clinic's labelled videos, or on the public clips.

No public dog videos have a vet's pain labels. There abnormal gait stands in for pain, which is why the shipped
model is graded `research`.
"""

from dataclasses import asdict

from painscope.inference.stored_model import StoredModel
from painscope.training.clip_pain.clips import examples
from painscope.training.clip_pain.labels import origins
from painscope.training.clip_pain.protocol import LEAST_DOGS, Protocol, Usable
from painscope.training.clip_pain.rows import fit_row
from painscope.training.clip_pain.splits import untested_split
from painscope.training.job import Job, fingerprint


def train(job: Job, row: Usable, protocol: Protocol) -> StoredModel:
    clips = examples(job, protocol, LEAST_DOGS)
    sources = origins(clip.video for clip in clips)
    public = "own" not in sources
    dogs = {clip.dog for clip in clips}
    model = (
        "A logistic regression on gait measures and frozen features."
        if row == "ours"
        else "The two-stream network of Zhu et al. 2022, with its Grad-CAM."
    )
    learned = (
        "It learned to tell clips captioned as abnormal gait from those captioned as normal. "
        "Abnormal gait is not pain."
        if public
        else f"It learned from {len(clips):,} clips of {len(dogs)} dogs."
    )
    options = f" --seed {job.seed} --row {row}{protocol.options()}" + (
        f" --steps {job.steps}" if job.steps else ""
    )
    # Fingerprints, so that evaluation knows which dogs it has seen, and a shared card names no patient.
    seen = {
        "videos": sorted({clip.video[:12] for clip in clips}),
        "dogs": [] if public else sorted(map(fingerprint, dogs)),
    }
    return job.publish(
        fit_row(row, untested_split(clips, protocol, job.seed), protocol, job).export(),
        f"{model} {learned}",
        [*["dinov2-small"] * (row == "ours"), *sources],
        file=".safetensors" if row == "ours" else ".onnx",
        needs=("backbone",) * (row == "ours"),
        command=f"painscope train dog-pain --data DATA --out MODELS{options}",
        settings={"row": row, "seed": job.seed, "steps": job.steps or 0, **asdict(protocol), **seen},
        evidence="research",
    )
