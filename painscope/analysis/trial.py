"""Tries a model from elsewhere at its job before it is let in."""

import numpy as np

from painscope.analysis.engine import default_engine
from painscope.analysis.other_species import SpeciesModels
from painscope.core.errors import PainscopeError
from painscope.core.gait import Gait
from painscope.core.geometry import Array, frame_box
from painscope.core.sheep import Face, Judgement
from painscope.core.skeleton import DOG, SHEEP_FACE
from painscope.core.species import BUILT_IN, load_species, species_files
from painscope.dog.clips import CROP_PIXELS, FRAMES
from painscope.dog.gait.network import read
from painscope.dog.gait.summary import gait_features
from painscope.inference.folder import ModelFolder
from painscope.inference.points import DOG_POSE, VIDEO_PIXELS, HeatmapModel, PointModel
from painscope.paper.faces import FaceFinder
from painscope.paper.landmarks import CentralLandmarks, TripletLandmarks
from painscope.paper.mmpose import TopDownPose
from painscope.paper.units import SvmJudge
from painscope.paper.yolo import Yolo


def _points(model: PointModel, count: int, picture: Array) -> Array:
    return model(picture, frame_box(picture)[None])[0].points.reshape(count, 3)


def _answer(name: str, models: ModelFolder) -> object:
    rng, engine = np.random.default_rng(0), default_engine(models)
    picture = rng.integers(0, 256, (200, 200, 3), np.uint8)
    whole = frame_box(picture)
    face = Face(
        whole,
        1,
        np.column_stack([rng.uniform(40, 160, (len(SHEEP_FACE), 2)), np.ones(len(SHEEP_FACE))]),
        whole,
        Judgement(),
    )
    match name:
        case "backbone" | "detector":
            return engine.detector(picture, whole)["sheep_face"].scores
        case "dog-pose" | "paper-pose":
            return _points(
                engine.exact_pose if name == "dog-pose" else TopDownPose(models), len(DOG), picture
            )
        case "dog-legs":
            return _points(HeatmapModel(models, DOG_POSE, VIDEO_PIXELS, legs=name), len(DOG), picture)
        case "dog-gait":
            return read(rng.uniform(0, 1, (40, len(DOG), 3)), models).contacts
        case "sheep-landmarks" | "paper-centre" | "paper-landmarks":
            kinds = {"paper-centre": CentralLandmarks(models), "paper-landmarks": TripletLandmarks(models)}
            return _points(kinds.get(name, engine.exact_landmarks), len(SHEEP_FACE), picture)  # type: ignore[arg-type]
        case "sheep-features" | "sheep-pain" | "paper-units":
            return (SvmJudge(models) if name == "paper-units" else engine.judge)(
                picture, face
            ).probability or 0
        case "paper-faces":
            return FaceFinder(models)(picture, whole)["sheep_face"].scores
        case "paper-dogs":
            return _points(Yolo(models).pose, len(DOG), picture)
        case "dog-pain":
            crops = np.tile(picture[:CROP_PIXELS, :CROP_PIXELS], (FRAMES, 1, 1, 1))
            score, heat = engine.clip_model(
                crops, np.zeros((FRAMES, 2 * len(DOG)), np.float32), gait_features(Gait())
            )
            return heat.reshape(FRAMES, *heat.shape[1:3]) * (1 if 0 <= score <= 1 else np.nan)
    species, _, job = name.rpartition("-")
    if species in BUILT_IN or species not in species_files() or job not in ("detector", "points", "units"):
        raise PainscopeError(
            f"Painscope has no job called {name!r}. If it is for a species, add that species' file first."
        )
    return SpeciesModels(species, load_species(species), models).trial(job, picture)


def check_model(name: str, models: ModelFolder, origin: str) -> None:
    try:
        if not np.isfinite(np.asarray(_answer(name, models), float)).all():
            raise ValueError("its answer is not a number in range")
    except PainscopeError as error:
        raise PainscopeError(f"{origin} is refused. {error}") from error
    except Exception as error:  # A stranger's weights can fail in any library, in any way.
        cause = (str(error).strip() or repr(error)).splitlines()[-1][:200]
        raise PainscopeError(
            f"{origin} is refused: it does not work as a {name} model ({cause}). Export it again."
        ) from error
