from dataclasses import replace

import numpy as np
import pytest
from builders import LANDMARKS, face, judgement
from hypothesis import given
from hypothesis import strategies as st

from painscope.core.scale import Standing
from painscope.core.sheep import Obstacle
from painscope.core.species import FEATURES
from painscope.inference.cards import Figure, grade
from painscope.inference.detector import Boxes
from painscope.sheep.crops import feature_crops
from painscope.sheep.detect import faceless
from painscope.sheep.follow import FaceFollower, keep, middle_verdict
from painscope.sheep.verdict import MARGIN, CutOffs, verdict

X = None


@pytest.mark.parametrize(
    ("scores", "score", "level", "reason"),
    [
        ((0, 0, 0, 0, 1), 1 / 3, "none", None),
        ((1, 0, 0, 0, 1), 1 / 2, "moderate", None),
        ((1, 1, 0, 1, 1), 5 / 6, "severe", None),
        ((2, 2, 0, 0, 0), 2 / 3, "moderate", None),
        ((X, 1, 0, X, 0), 1 / 3, "none", None),
        ((2, 1, X, X, X), 1 / 2, "moderate", None),
        ((X, X, 0, 0, 0), None, "not_assessable", Obstacle.NO_EAR),
        ((1, 1, X, X, 0), None, "not_assessable", Obstacle.NO_EYE),
        ((0, 0, 0, 0, X), None, "not_assessable", Obstacle.NO_NOSE),
    ],
)
def test_the_level_follows_the_papers_rule_and_green_needs_every_part(scores, score, level, reason):
    judged = judgement(*scores)
    assert (judged.score, judged.level, judged.reason) == (pytest.approx(score), level, reason)
    assert (judged.pain_probability is None) == (reason is not None)


def test_the_reason_is_in_plain_words():
    assert judgement(2, 1, 0, 1, 0).in_words().startswith("Ears down or back, one eye narrowed.")


def calm(**changes):
    odds = {f"{feature}.{question}": -5.0 for feature in FEATURES for question in ("hidden", "raised")}
    return (
        odds | {"profile": -5.0, "pain": -6.0} | {name.replace("__", "."): v for name, v in changes.items()}
    )


@pytest.mark.parametrize(
    ("odds", "unseen", "standing", "reason"),
    [
        (calm(), {}, Standing.NO_SIGNS, None),
        (calm(pain=1), {}, Standing.WATCH, None),
        (calm(pain=-2.2), {}, Standing.NOT_JUDGED, Obstacle.BORDERLINE),
        (calm(nose__raised=5, left_ear__raised=5), {}, Standing.WATCH, None),
        (calm(nose__raised=5, left_ear__raised=-0.2), {}, Standing.NOT_JUDGED, Obstacle.BORDERLINE),
        (calm(left_eye__hidden=1.5, right_eye__raised=5, left_ear__raised=5), {}, Standing.WATCH, None),
        (calm(profile=2), {}, Standing.NOT_JUDGED, Obstacle.TURNED_AWAY),
        (calm(nose__hidden=5), {}, Standing.NOT_JUDGED, Obstacle.NO_NOSE),
        (calm(), {"left_ear": True}, Standing.NO_SIGNS, None),
        (calm(), {"left_ear": True, "right_ear": False}, Standing.NOT_JUDGED, Obstacle.CUT_OFF),
    ],
)
def test_a_verdict_for_each_kind_of_face(odds, unseen, standing, reason):
    judged = verdict(odds, CutOffs(), unseen)
    assert (judged.standing, judged.reason) == (standing, reason)


@given(st.integers(0, 2**32))
def test_noise_within_the_margin_never_carries_a_face_between_green_and_flagged(seed):
    rng = np.random.default_rng(seed)
    for _ in range(30):
        odds = {name: rng.normal(-1, 1.5) if "raised" in name else value for name, value in calm().items()}
        odds["pain"] = rng.normal(-3, 1.5)
        noisy = {name: value + rng.uniform(-1.99, 1.99) * MARGIN for name, value in odds.items()}
        standings = [verdict(one, CutOffs(), {}).standing for one in (odds, noisy)]
        assert not (Standing.NO_SIGNS in standings and any(standing.flagged for standing in standings))


@given(st.floats(-1, 1), st.floats(0.3, 8))
def test_the_crops_are_level_and_to_the_papers_scale_however_the_head_is_held(angle, scale):
    turn = scale * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    points = LANDMARKS @ turn + 500
    crops = feature_crops(points)
    assert [(crop.height, crop.width) for crop in crops.values()] == [(56, 80)] * 2 + [(50, 50)] * 2 + [
        (100, 80)
    ]
    np.testing.assert_allclose(
        crops["left_eye"].from_picture(points[2:4]), [[25, 25], [25 + 172, 25]], atol=1e-6
    )
    np.testing.assert_allclose(
        crops["right_ear"].from_picture(points[4:6]), [[5.2, 28], [74.8, 28]], atol=0.05
    )


def test_a_sheep_is_counted_once_whether_its_face_its_body_or_both_are_seen():
    bodies = Boxes(np.array([[0, 40, 200, 200], [400, 40, 200, 200.0]]), np.ones(2))
    assert faceless(bodies, [face(x=10), face(x=800)]).tolist() == [[400, 40, 200, 200]]


def test_faces_keep_their_sheep_through_a_pan_and_not_through_a_cut():
    follower, still = FaceFollower(), np.zeros(2)
    follower.identify([face(x=0), face(x=200)], 0, still)
    assert [sheep.id for sheep in follower.identify([face(x=410), face(x=190)], 0.3, np.array([200, 0]))] == [
        2,
        1,
    ]
    follower.new_shot()
    assert follower.identify([face(x=410)], 0.6, still)[0].id == 3


@pytest.mark.parametrize(("flagged_frames", "flagged"), [(1, False), (2, True)])
def test_a_sheep_in_a_video_gets_the_middle_verdict_of_its_best_frames(flagged_frames, flagged):
    (sheep,) = FaceFollower().identify([face()], 0, np.zeros(2))
    keep(sheep, replace(face(judgement(obstacle=Obstacle.BLURRED)), confidence=1), 0, b"")
    for index in range(3):
        keep(sheep, face(judgement(2, 2) if index < flagged_frames else judgement()), index + 1, b"")
    assert middle_verdict(sheep).judgement.standing.flagged == flagged


@pytest.mark.parametrize(
    ("low", "animals", "expected"), [(0.61, 20, "tested"), (0.6, 20, "research"), (0.9, 19, "research")]
)
def test_a_pain_model_is_tested_only_with_enough_evidence(low, animals, expected):
    assert grade(Figure(name="", value=0.95, low=low, high=1, count=99, data=""), animals, 500) == expected
