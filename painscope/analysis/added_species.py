"""The models of a species that a user has added."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import safetensors.numpy

from painscope.core.errors import PainscopeError
from painscope.core.geometry import Array, area, contains, frame_box, intersection, nms
from painscope.core.scale import Scale, Scores
from painscope.core.skeleton import Skeleton, skeleton_of
from painscope.core.species import Species, load_species
from painscope.findings.face_scale.crops import feature_crops
from painscope.findings.face_scale.face import Face
from painscope.findings.face_scale.judgement import Judgement
from painscope.findings.plugins import plugins_of
from painscope.inference.detector import DenseDetector, joint_confidence
from painscope.inference.folder import ModelFolder
from painscope.inference.points import HeatmapModel, PointTask
from painscope.media.crops import cut
from painscope.sheep.quality import MIN_PIXELS

POINT_PIXELS = 182
HIDDEN = -1
"""The class of a feature that cannot be judged."""
_FEATURE_PIXELS = 70
_MIN_JOINT_CONFIDENCE = 0.6
_MIN_CONFIDENCE = 0.25
_SURE_UNIT = 0.8
"""A unit that is less likely than this is not given, and without it the face cannot be green."""


def point_task(name: str, species: Species) -> PointTask:
    return PointTask(f"{name}-points", skeleton_of(species), margin=1.2, max_stretch=1.5)


def feature_vectors(
    models: ModelFolder, picture: Array, points: Array, skeleton: Skeleton, scale: Scale
) -> Array:
    """One row a feature: the frozen network's mean token over its crop, and over the crop's middle."""
    crops = feature_crops(points, skeleton, scale).values()
    pictures = np.stack(
        [cut(picture, replace(crop, width=_FEATURE_PIXELS, height=_FEATURE_PIXELS)) for crop in crops]
    )
    tokens, _ = models.network("sheep-features")(*models.network("backbone")(pictures))
    return np.hstack([tokens.mean(axis=(1, 2)), tokens[:, 1:-1, 1:-1].mean(axis=(1, 2))])


@dataclass(frozen=True)
class SpeciesModels:
    name: str
    species: Species
    models: ModelFolder

    @classmethod
    def load(cls, name: str, models: ModelFolder) -> "SpeciesModels":
        species = load_species(name)
        plugins_of(species)
        train = f"Train it with `painscope train species --species {name} --data LABELS`."
        if not all(
            models.has(f"{name}-{job}") for job in ("detector", "points", *["units"] * bool(species.scale))
        ):
            raise PainscopeError(f"There is no model for the species {name!r} yet. {train}")
        fitted_to = models.card(f"{name}-points").setting("points", list[str]()) == list(species.names)
        if not fitted_to or (
            species.scale and models.card(f"{name}-units").setting("scale", "") != shape_of(species.scale)
        ):
            raise PainscopeError(
                f"The points or features in {name}.json have changed since it was trained. {train}"
            )
        return cls(name, species, models)

    @cached_property
    def _detector(self) -> DenseDetector:
        return DenseDetector(self.models, f"{self.name}-detector", (self.name,))

    @cached_property
    def point_model(self) -> HeatmapModel:
        return HeatmapModel(self.models, point_task(self.name, self.species), POINT_PIXELS, mirror_too=True)

    @cached_property
    def _classifiers(self) -> dict[str, Array]:
        return safetensors.numpy.load(self.models.weights(f"{self.name}-units"))

    def scores(self, picture: Array, box: Array, points: Array) -> Scores:
        scale, skeleton = self.species.scale, self.point_model.task.skeleton
        scores: Scores = dict.fromkeys(scale.features if scale else ())
        if not scale or box[2:].max() < MIN_PIXELS:
            return scores
        vectors = feature_vectors(self.models, picture, points, skeleton, scale)
        for (name, feature), vector in zip(scale.features.items(), vectors, strict=True):
            own = points[skeleton.indices(*feature.at)]
            logits = self._classifiers[f"{name}.lines"] @ np.append(vector, 1)
            score, sure = (
                int(self._classifiers[f"{name}.classes"][logits.argmax()]),
                1 / np.exp(logits - logits.max()).sum(),
            )
            in_sight = own[:, 2].min() >= _MIN_CONFIDENCE and contains(frame_box(picture), own[:, :2]).all()
            scores[name] = score if in_sight and sure >= _SURE_UNIT and score != HIDDEN else None
        return scores

    def any_answer(self, job: str, picture: Array) -> Array:
        """One model's answer for any picture, to see that it works."""
        whole = frame_box(picture)
        if job == "detector":
            return self._detector(picture, whole)[self.name].scores
        if job == "points":
            return self.point_model(picture, whole[None])[0].points.reshape(len(self.species.names), 3)
        points = np.linspace([20, 50, 1], [180, 150, 1], len(self.species.names))
        return np.array([score or 0 for score in self.scores(picture, whole, points).values()])

    def find(self, picture: Array) -> list[Face]:
        """Largest first, and not yet judged."""
        candidates = self._detector(picture, frame_box(picture))[self.name].above(0.25)
        seen = self.point_model(
            picture, np.array([first.box for first in self.point_model(picture, candidates.boxes)])
        )
        confidences = np.array(
            [
                joint_confidence(score, one.presence)
                for score, one in zip(candidates.scores, seen, strict=True)
            ]
        )
        boxes = intersection(np.reshape([one.box for one in seen], (-1, 4)), frame_box(picture))
        kept = [
            n
            for n in nms(boxes, confidences, max_iou=0.5, max_inside=0.85)
            if confidences[n] >= _MIN_JOINT_CONFIDENCE
        ]
        return [
            Face(
                boxes[n],
                float(confidences[n]),
                seen[n].points,
                candidates.boxes[n],
                Judgement(),
                species=self.species,
            )
            for n in sorted(kept, key=lambda n: -area(boxes[n]))
        ]

    def judge(self, picture: Array, face: Face) -> Judgement:
        scale = self.species.scale
        return (
            Judgement(self.scores(picture, face.box, face.landmarks), scale=scale)
            if scale
            else face.judgement
        )


def shape_of(scale: Scale) -> str:
    """What the unit classifiers depend on. Words and thresholds may change without training again."""
    return repr(
        [
            (name, one.at, one.along, one.width, one.pixels, scale.top_score(one.part))
            for name, one in scale.features.items()
        ]
    )
