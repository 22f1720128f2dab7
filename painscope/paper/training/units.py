"""Trains the five SVMs on the model-labelled action units."""

import numpy as np
import safetensors.numpy
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from painscope.core.geometry import Array
from painscope.core.species import FEATURES, SHEEP_SCALE
from painscope.inference.stored_model import StoredModel
from painscope.paper.methods.landmarks import TripletLandmarks
from painscope.paper.methods.units import UNCLASSIFIED, classified, descriptors
from painscope.paper.training.examples import MarkedFace, marked_faces
from painscope.training.datasets import pixels, read_pain_crops
from painscope.training.job import Job

UNKNOWN = -2
_COSTS = {"linear": 0.1, "rbf": 1.0, "sigmoid": 1.0}


def machine(kernel: str = "linear") -> OneVsRestClassifier:
    return OneVsRestClassifier(SVC(C=_COSTS[kernel], kernel=kernel, class_weight="balanced"))


def unit_class(face: MarkedFace, feature: str) -> int:
    """Where the passes agree. Only the eyes have a class for what cannot be judged."""
    said = set(face.animal.units.get(feature, []))
    if said == {"x"}:
        return UNCLASSIFIED if FEATURES[feature] == "eye" else UNKNOWN
    return int(said.pop()) if len(said) == 1 else UNKNOWN


def described(faces: list[MarkedFace]) -> dict[str, tuple[Array, Array]]:
    """For each feature, every face's descriptor at its marked landmarks, and its class."""
    rows = [descriptors(pixels(face.photo.path), face.landmarks) for face in faces]
    return {
        name: (np.array([row[name] for row in rows]), np.array([unit_class(face, name) for face in faces]))
        for name in FEATURES
    }


def _probability_curve(job: Job, machines: dict[str, Array]) -> Array:
    scores, in_pain, landmarks = [], [], TripletLandmarks(job.models)
    for photo in read_pain_crops(job.data / "sheep-pain/train.csv"):
        picture, (face,) = pixels(photo.path), photo.animals
        (seen,) = landmarks(picture, face.box[None])
        score, _ = SHEEP_SCALE.combine(classified(machines, descriptors(picture, seen.points)))
        if score is not None:
            scores.append([score])
            in_pain.append(int(photo.details["pain"]))
    curve = LogisticRegression().fit(scores, in_pain)
    # Were it to fall, a sheep with more signs would rank below one with fewer.
    return np.array([max(curve.coef_[0, 0], 0.1), curve.intercept_[0]])


def train(job: Job) -> StoredModel:
    machines: dict[str, Array] = {}
    for name, (values, classes) in described(marked_faces(job.data, "train")).items():
        fitted = machine().fit(values[classes != UNKNOWN], classes[classes != UNKNOWN])
        weights = np.array(
            [np.append(one.coef_[0], one.intercept_) for one in fitted.estimators_], np.float32
        )
        machines |= {
            f"{name}.classes": fitted.classes_,
            f"{name}.lines": np.vstack([-weights, weights]) if len(weights) == 1 else weights,
        }
    return job.publish(
        safetensors.numpy.save(machines | {"probability": _probability_curve(job, machines)}),
        "The sheep paper's action units: a linear SVM on each feature's HOG. The units are model-labelled.",
        ["sheep-faces", "sheep-pain"],
        file=".safetensors",
        needs=(),
        evidence="research",
    )
