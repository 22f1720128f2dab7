"""Builds results with known findings, for tests of what is done with them."""

import numpy as np
from clips import encode
from walkers import Walker

from painscope.analysis.derive import derive
from painscope.analysis.dog_video import tracked_dogs
from painscope.core.geometry import bounding_box, frame_box, grown
from painscope.core.results import Result
from painscope.core.skeleton import DOG
from painscope.core.species import FEATURES
from painscope.core.tracks import Track
from painscope.editing.document import Document
from painscope.editing.history import History
from painscope.editing.subject import Subject
from painscope.findings.face_scale.face import Face
from painscope.findings.face_scale.follow import animal_of
from painscope.findings.face_scale.judgement import Judgement
from painscope.media.thumbnails import portrait, scene

LANDMARKS = np.array([[0, 20], [25, 20], [30, 35], [70, 35], [75, 20], [100, 20], [50, 80], [50, 92]], float)


def texture(seed, height=300, width=400):
    return (
        np.random.default_rng(seed)
        .integers(0, 255, (height // 20, width // 20, 3), np.uint8)
        .repeat(20, 0)
        .repeat(20, 1)
    )


def judgement(left_ear=0, right_ear=0, left_eye=0, right_eye=0, nose=0, probability=0.01, **others):
    scores = dict(zip(FEATURES, (left_ear, right_ear, left_eye, right_eye, nose), strict=True))
    return Judgement(scores, probability=probability, **others)


def face(verdict=None, x=10, picture=None):
    box = np.array([x, 50, 100, 100.0])
    landmarks = np.column_stack([LANDMARKS + box[:2], np.ones(8)])
    return Face(
        box,
        0.9,
        landmarks,
        box,
        verdict or judgement(),
        portrait(texture(0) if picture is None else picture, box),
    )


def sheep(*faces):
    return [
        animal_of(one, one.moment.id if one.moment else number) for number, one in enumerate(faces, start=1)
    ]


def flock_photo(path, picture, verdicts, faceless=0):
    faces = [face(verdict, 10 + 120 * number, picture) for number, verdict in enumerate(verdicts)]
    bodies = np.tile(frame_box(picture) / 4, (faceless, 1))
    return Result(
        str(path),
        species="sheep",
        width=400,
        height=300,
        animals=sheep(*faces),
        faceless=bodies,
        scene=scene(picture),
    )


def walking_dog(walker=None, first=0, last=None, shift=(0, 0)):
    """A track that follows a constructed walker, with every point measured."""
    times, places = (walker or Walker(camera="treadmill")).film()
    places |= {"left_eye": places["nose"] + [-20, -12], "right_eye": places["nose"] + [-14, -15]}
    points = np.stack([places[name] for name in DOG.names], axis=1) + shift
    rows = slice(first, last)
    points, boxes = np.dstack([points, np.full(points.shape[:2], 0.9)]), grown(bounding_box(points), 1.1)
    return Track(np.arange(len(times))[rows], times[rows], boxes[rows], points[rows])


def dog_video(*tracks):
    dogs = tracked_dogs(list(tracks), "research")
    return derive(Result("", species="dog", width=2000, height=2000, animals=dogs, frame_count=120))


class Desk:
    """One file of a workspace and its history, as a window holds them."""

    def __init__(self, workspace, path, prediction=None):
        if not path.exists():
            path.write_bytes(path.name.encode())
        self.workspace, self.recording, self.history = (
            workspace,
            workspace.recordings.register(path),
            History(workspace),
        )
        if prediction:
            self.predict(prediction)

    def predict(self, prediction):
        self.workspace.save_prediction(self.recording.id, prediction, "test models")

    @property
    def document(self):
        return Document.load(self.workspace, self.recording)

    @property
    def dogs(self):
        return self.document.result.dogs

    def subject(self, frame=0, animal=0):
        document = self.document
        return Subject.of(document, document.result.animals[animal], frame)

    def do(self, edit):
        self.history.do(edit)
        self.history.save()

    def undo(self):
        edit = self.history.undo()
        self.history.save()
        return edit

    def redo(self):
        self.history.redo()
        self.history.save()


def stored_walk(workspace, path, limb=None):
    """A video of nothing, with a constructed walker as its prediction."""
    encode(path, [np.full((320, 320, 3), len(path.name) * 9, np.uint8)] * 120)
    track = walking_dog(Walker(limb, limp=0.2, camera="treadmill", jitter=0.003), shift=(-750, -1000))
    track.points[[40, 80], :, 2] = [[0.5], [0.7]]
    return Desk(workspace, path, dog_video(track))
