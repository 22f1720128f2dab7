"""A correction is carried through a video for as long as the model is wrong."""

import cv2
import numpy as np
import pytest
from builders import Desk, dog_video, walking_dog
from clips import encode

from painscope.core.corrections import Mark
from painscope.core.skeleton import DOG
from painscope.core.tracks import Track
from painscope.editing import edits
from painscope.editing.carry import follow_points, suggest

FRAMES, WITHERS = 60, DOG["withers"]
SHIFTS = np.arange(FRAMES)[:, None] * [1.0, 0]


@pytest.fixture
def sliding(workspace, tmp_path):
    """A mottled picture that slides by a pixel a frame. The model's withers are 20 too low in frames 10 to 44."""
    noise = np.random.default_rng(0).integers(0, 255, (40, 50, 3), np.uint8)
    picture = cv2.resize(noise, (400, 320), interpolation=cv2.INTER_CUBIC)
    path = encode(tmp_path / "slide.mp4", [np.roll(picture, frame, axis=1) for frame in range(FRAMES)])
    pose = walking_dog().points[0, :, :2]
    truth = 80 + 160 * (pose - pose.min(axis=0)) / np.ptp(pose, axis=0) + SHIFTS[:, None]
    points = np.dstack([truth, np.full(truth.shape[:2], 0.9)])
    points[10:45, WITHERS, 1] += 20
    boxes = np.column_stack([70 + SHIFTS, np.full((FRAMES, 2), 180)])
    track = Track(np.arange(FRAMES), np.arange(FRAMES) / 30, boxes, points)
    return Desk(workspace, path, dog_video(track)), truth[:, WITHERS]


def correct(desk, frame, at, again=()):
    desk.do(edits.place_point(desk.subject(frame), "withers", at))
    desk.do(suggest(desk.subject(frame), follow_points(desk.subject(frame), ["withers"]), again))
    return np.flatnonzero(desk.dogs[0].work.marks[:, WITHERS] == Mark.SUGGESTED).tolist()


def test_it_goes_both_ways_and_stops_where_the_model_is_right_again(sliding):
    desk, truth = sliding
    assert correct(desk, 25, truth[25]) == [*range(10, 25), *range(26, 45)]
    np.testing.assert_allclose(desk.dogs[0].track.points[:, WITHERS, :2], truth, atol=2)


def test_it_stops_at_a_persons_own_point(sliding):
    desk, truth = sliding
    desk.do(edits.hide_point(desk.subject(38), "withers", None))
    assert correct(desk, 25, truth[25]) == [*range(10, 25), *range(26, 38)]


def test_a_point_put_back_takes_its_suggestions_with_it(sliding):
    desk, truth = sliding
    correct(desk, 25, truth[25])
    assert correct(desk, 25, truth[25] + [0, 20], again=["withers"]) == []
