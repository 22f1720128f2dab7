import numpy as np
import pytest
from builders import LANDMARKS, face, judgement
from hypothesis import given
from hypothesis import strategies as st

from painscope.findings.face_scale.crops import feature_crops
from painscope.findings.face_scale.judgement import FaceRefusal
from painscope.inference.cards import Figure, grade
from painscope.inference.detector import Boxes
from painscope.sheep.detect import faceless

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
        ((X, X, 0, 0, 0), None, "not_assessable", FaceRefusal.NO_EAR),
        ((1, 1, X, X, 0), None, "not_assessable", FaceRefusal.NO_EYE),
        ((0, 0, 0, 0, X), None, "not_assessable", FaceRefusal.NO_NOSE),
    ],
)
def test_the_level_follows_the_papers_rule_and_green_needs_every_part(scores, score, level, reason):
    judged = judgement(*scores)
    assert (judged.score, judged.level, judged.reason) == (pytest.approx(score), level, reason)
    assert (judged.pain_probability is None) == (reason is not None)


def test_the_reason_is_in_plain_words():
    assert judgement(2, 1, 0, 1, 0).in_words().startswith("Ears down or back, one eye narrowed.")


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


@pytest.mark.parametrize(
    ("low", "animals", "expected"), [(0.61, 20, "tested"), (0.6, 20, "research"), (0.9, 19, "research")]
)
def test_a_pain_model_is_tested_only_with_enough_evidence(low, animals, expected):
    assert grade(Figure(name="", value=0.95, low=low, high=1, count=99, data=""), animals, 500) == expected
