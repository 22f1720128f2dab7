"""Tries a model from elsewhere at its job before it is let in."""

from pkgutil import resolve_name

import numpy as np

from painscope.analysis.added_species import SpeciesModels
from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array, frame_box
from painscope.core.skeleton import DOG, SHEEP_FACE
from painscope.core.species import BUILT_IN, load_species, species_files
from painscope.findings.clip_pain.clips import CROP_PIXELS, FRAMES
from painscope.findings.face_scale.face import Face
from painscope.findings.face_scale.judgement import Judgement
from painscope.findings.gait.gait import Gait
from painscope.findings.gait.summary import gait_features
from painscope.inference.folder import ModelFolder
from painscope.inference.registry import JOBS, SPECIES_JOBS, Role


def _answer(name: str, models: ModelFolder) -> object:
    rng = np.random.default_rng(0)
    picture = rng.integers(0, 256, (200, 200, 3), np.uint8)
    whole = frame_box(picture)
    if not (job := JOBS.get(name)) or not job.role:
        return _species_answer(name, models, picture)
    load = resolve_name(f"painscope.{job.loader}")
    match job.role:
        case Role.DETECTOR:
            return load(models)(picture, whole)["sheep_face"].scores
        case Role.DOG_POINTS | Role.FACE_POINTS:
            skeleton = DOG if job.role is Role.DOG_POINTS else SHEEP_FACE
            return load(models)(picture, whole[None])[0].points.reshape(len(skeleton), 3)
        case Role.FACE_JUDGE:
            landmarks = np.column_stack(
                [rng.uniform(40, 160, (len(SHEEP_FACE), 2)), np.ones(len(SHEEP_FACE))]
            )
            return load(models)(picture, Face(whole, 1, landmarks, whole, Judgement())).probability or 0
        case Role.SEQUENCE:
            return load(rng.uniform(0, 1, (40, len(DOG), 3)), models).contacts
        case Role.CLIP_MODEL:
            crops = np.tile(picture[:CROP_PIXELS, :CROP_PIXELS], (FRAMES, 1, 1, 1))
            poses = np.zeros((FRAMES, 2 * len(DOG)), np.float32)
            score, heat = load(models)(crops, poses, gait_features(Gait()))
            return heat.reshape(FRAMES, *heat.shape[1:3]) * (1 if 0 <= score <= 1 else np.nan)


def _species_answer(name: str, models: ModelFolder, picture: Array) -> Array:
    species, _, job = name.rpartition("-")
    if species in BUILT_IN or species not in species_files() or job not in SPECIES_JOBS:
        raise PainscopeError(
            f"Painscope has no job called {name!r}. If it is for a species, add that species' file first."
        )
    return SpeciesModels(species, load_species(species), models).any_answer(job, picture)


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
