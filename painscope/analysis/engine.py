"""The set of models that one analysis uses."""

from dataclasses import dataclass
from functools import cache

from painscope.dog.pain import ClipModel, TwoStreamModel
from painscope.inference.detector import DenseDetector, Detector
from painscope.inference.folder import ModelFolder, model_folder
from painscope.inference.points import DOG_POSE, SHEEP_LANDMARKS, HeatmapModel, PointModel
from painscope.sheep.judge import FaceJudge, LinearJudge


@dataclass(frozen=True)
class Engine:
    version: str
    """Names the models, and changes with any of their weights."""
    detector: Detector
    quick_pose: PointModel
    """For every frame of a video, and for a first look in a photo."""
    exact_pose: PointModel
    clip_model: ClipModel
    quick_landmarks: PointModel
    exact_landmarks: PointModel
    judge: FaceJudge


def default_engine(models: ModelFolder | None = None) -> Engine:
    return _engine(models or model_folder())


@cache
def _engine(models: ModelFolder) -> Engine:
    return Engine(
        version=", ".join(f"{name} {models.card(name).sha256[:8]}" for name in models.names()),
        detector=DenseDetector(models),
        quick_pose=HeatmapModel(models, DOG_POSE, pixels=182),
        exact_pose=HeatmapModel(models, DOG_POSE, pixels=224, mirror_too=True),
        clip_model=TwoStreamModel(models),
        quick_landmarks=HeatmapModel(models, SHEEP_LANDMARKS, pixels=126),
        exact_landmarks=HeatmapModel(models, SHEEP_LANDMARKS, pixels=196),
        judge=LinearJudge(models),
    )
