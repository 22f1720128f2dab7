from dataclasses import replace

import numpy as np
import pytest
from builders import Desk, face, flock_photo, judgement, texture
from commands import results
from hypothesis import given
from hypothesis import strategies as st
from sheep_logits import CLEAR, read_face

from painscope.core.results import Result
from painscope.editing import edits
from painscope.editing.track_edits import set_ear_kind
from painscope.findings.face_scale.face import Face, faces_of
from painscope.findings.face_scale.follow import Follower, animal_of, keep, pooled
from painscope.findings.face_scale.judgement import FaceRefusal
from painscope.records.codec import pack_result, unpack_result
from painscope.reports.flock import gather
from painscope.reports.shapes import frame_shapes
from painscope.sheep.detect import boxes_of
from painscope.sheep.judge import face_mask

EARS_DOWN = {f"{ear}_ear__{question}": 5 for ear in ("left", "right") for question in ("raised", "top")}
EYES_SHUT = {"left_eye__raised": 5, "right_eye__raised": 5}
LOP = {"other_ears": 5, "hanging": 5, "pain": 5, **EARS_DOWN}
STILL = np.zeros(2)


@pytest.mark.parametrize(
    ("logits", "standing", "level", "cause"),
    [
        ({}, "no_signs", "none", None),
        ({"pain": -1}, "watch", "none", None),
        ({"pain": -3}, "not_judged", "none", "borderline"),
        ({"pain": 6.2, "nose__hidden": 5}, "catch", "not_assessable", "no_nose"),
        ({"nose__raised": 5, "left_ear__raised": 5}, "no_signs", "moderate", None),
        (EARS_DOWN, "no_signs", "moderate", None),
        (EARS_DOWN | {"nose__raised": 5}, "no_signs", "not_assessable", "disputed"),
        (EARS_DOWN | EYES_SHUT, "not_judged", "not_assessable", "borderline"),
        (EARS_DOWN | EYES_SHUT | {"pain": -1}, "catch", "severe", None),
        ({"profile": 9, "pain": 5}, "no_signs", "not_assessable", "turned_away"),
        ({"profile": 9, "pain_side": -2.5}, "watch", "not_assessable", "turned_away"),
        (LOP, "no_signs", "not_assessable", "hanging_ears"),
        (LOP | {"earless": -3}, "not_judged", "not_assessable", "hanging_ears"),
        (LOP | {"earless": -1, "hanging": -5}, "watch", "not_assessable", "hidden_ears"),
        (
            {"left_ear__hidden": 5, "right_ear__hidden": 5, "earless": -3},
            "not_judged",
            "not_assessable",
            "no_ear",
        ),
        ({"left_eye__hidden": 5, "right_eye__hidden": 5}, "not_judged", "not_assessable", "no_eye"),
        ({"faceless": 2}, "not_judged", "none", "uncertain_face"),
        ({"goat": 2, "pain": 5}, "not_judged", "not_assessable", "not_a_sheep"),
        ({"likeness": 2}, "not_judged", "not_assessable", "not_a_sheep"),
        ({"lamb": 2}, "no_signs", "not_assessable", "lamb"),
        ({"grazing": 2, "pain": 5}, "not_judged", "none", "grazing"),
    ],
)
def test_the_standing_and_the_level_of_each_kind_of_face(logits, standing, level, cause):
    result = Result("", animals=[animal_of(face(read_face(**logits)), 1)])
    (entry,) = result.to_json()["faces"]
    assert (entry["standing"], entry["level"], entry.get("cause")) == (standing, level, cause)
    assert entry["worth_a_look"] == (standing in ("catch", "watch") and level in ("none", "not_assessable"))
    assert result.sheep_judged == (standing != "not_judged") == (entry["pain_probability"] is not None)
    assert unpack_result(pack_result(result), "").to_json() == result.to_json()


@pytest.mark.parametrize(
    ("unseen", "reason"),
    [({"left_ear": True, "right_ear": False}, FaceRefusal.CUT_OFF), ({"nose": False}, FaceRefusal.NO_NOSE)],
)
def test_a_face_that_is_partly_out_of_sight_can_be_flagged_and_cannot_be_green(unseen, reason):
    assert (read_face(unseen=unseen).standing, read_face(unseen=unseen).reason) == ("not_judged", reason)
    assert read_face(unseen=unseen, pain=1).standing == "catch"


def test_the_nose_is_not_given_as_the_reason():
    assert read_face(pain=1, nose__raised=5).in_words() == "The face as a whole looks like one in pain."
    assert read_face(pain=1, nose__raised=5, left_eye__raised=5).in_words() == "One eye narrowed."


@pytest.mark.parametrize("flaw", [{"pixels": 45}, {"glare": 0.5}, {"sharpness": 0.25}])
def test_a_poor_picture_is_never_sure_enough_to_catch(flaw):
    poor = read_face(CLEAR._replace(**flaw), pain=4)
    assert read_face(pain=4).pain_probability > 0.98
    assert poor.standing == "watch" and poor.pain_probability < 0.6


@given(st.floats(-8, 2), st.floats(-1.49, 1.49), st.floats(-6, 6), st.floats(-6, 6))
def test_neither_noise_nor_a_turn_of_the_head_leaps_from_flagged_to_green(logits, noise, turn, other_turn):
    one = read_face(pain=logits, pain_side=logits - 1, profile=turn)
    other = read_face(pain=logits + noise, pain_side=logits + noise - 1, profile=other_turn)
    assert not (one.standing.flagged and other.standing == "no_signs")


def test_a_severe_sheep_comes_first_and_a_persons_scores_outrank_the_models(workspace, tmp_path):
    faces = [read_face(pain=6), read_face(pain=-1, **EARS_DOWN, **EYES_SHUT), read_face()]
    desk = Desk(workspace, tmp_path / "a.jpg", flock_photo("", texture(1), faces))
    for feature, score in {"left_ear": 2, "right_ear": 2, "nose": 1}.items():
        desk.do(edits.set_unit(desk.subject(animal=2), feature, score))
    assert [one.number for one in gather([desk.document.result]).flagged] == [3, 2, 1]
    for feature in ("left_ear", "left_eye", "nose"):
        desk.do(edits.set_unit(desk.subject(), feature, 0))
    assert faces_of(desk.document.result)[0].judgement.standing == "no_signs"


def test_a_result_from_before_there_were_risks_says_so():
    old = judgement(1, 1, nose=1, probability=0.99, suspect=True)
    assert (old.standing, old.ears) == ("watch", None) and "older method" in old.in_words()


def test_a_farmers_word_on_the_ears_is_kept_and_can_be_undone(workspace, tmp_path):
    faces = [read_face(pain=1, **EARS_DOWN), read_face(**LOP)]
    desk = Desk(workspace, tmp_path / "a.jpg", flock_photo("", texture(1), faces))

    def seen():
        return [
            (one.judgement.standing, one.judgement.scores["left_ear"])
            for one in faces_of(desk.document.result)
        ]

    desk.do(set_ear_kind([desk.document], "hanging"))
    assert seen() == [("no_signs", None)] * 2
    desk.do(set_ear_kind([desk.document], "upright"))
    assert seen() == [("catch", 2)] * 2
    desk.undo()
    desk.undo()
    assert seen() == [("catch", 2), ("no_signs", None)]


def test_the_command_line_sets_the_ears_and_a_workspace_remembers(two_sheep, tmp_path):
    def ears(*options):
        return {face["ears"] for face in results(two_sheep, *options)[0]["faces"]}

    stored = ("--workspace", tmp_path / "farm.painscope")
    assert ears("--ears", "hidden") == {"hidden"}
    assert ears(*stored, "--ears", "hanging") == ears(*stored) == {"hanging"}
    assert ears(*stored, "--ears", "recognised") == {"upright"}


def test_heat_is_kept_to_the_head_and_ears():
    mask = face_mask(face(), 14)
    assert mask[7, 7] and mask[3, 1] and not mask[9:, :3].any() and not mask[0].any()


def test_faces_keep_their_sheep_through_a_pan_and_not_through_a_cut():
    follower = Follower()
    follower.identify(boxes_of([face(x=0), face(x=200)]), 0, 0, STILL)
    after_pan = follower.identify(boxes_of([face(x=410), face(x=190)]), 9, 0.3, np.array([200, 0]))
    assert [sheep.id for sheep in after_pan] == [2, 1]
    follower.new_shot()
    assert follower.identify(boxes_of([face(x=410)]), 18, 0.6, STILL)[0].id == 3


def followed_through(judgements):
    follower = Follower()
    for number, one in enumerate(judgements):
        seen = face(one, x=20 * number)
        (sheep,) = follower.identify(boxes_of([seen]), 10 * number, number / 3, STILL)
        keep(sheep, seen, 10 * number, b"")
        follower.hold(10 * number + 9)
    return animal_of(pooled(sheep), 1, sheep)


def filmed(judgements):
    return followed_through(judgements)[Face]


@pytest.mark.parametrize(
    ("log_odds", "standing"),
    [
        ([-6, 9, -6], "no_signs"),
        ([1, -12, 1], "catch"),
        ([-3, -6, -3.2, -6, -5], "no_signs"),
        ([-3], "not_judged"),
    ],
)
def test_a_sheep_in_a_video_gets_one_verdict_that_no_single_frame_sways(log_odds, standing):
    blurred = judgement(refusal=FaceRefusal.BLURRED)
    assert filmed([blurred, *(read_face(pain=logits) for logits in log_odds)]).judgement.standing == standing


def test_a_sheeps_kind_in_a_video_is_that_of_most_frames():
    assert (
        filmed([read_face(goat=3), read_face(), read_face(goat=3)]).judgement.reason
        is FaceRefusal.NOT_A_SHEEP
    )
    lop = filmed([read_face(**LOP), read_face(pain=5), read_face(**LOP)]).judgement
    assert (lop.ears, lop.standing) == ("hanging", "no_signs")


def test_a_sheep_in_a_video_has_a_box_on_every_frame_until_it_is_missed():
    result = replace(Result("", frame_count=40), animals=[followed_through([read_face()] * 3)])
    assert [bool(frame_shapes(result, index)) for index in range(40)] == [True] * 30 + [False] * 10
    assert result.animals[0].box_at(15).tolist() == [30, 50, 100, 100]


def test_the_box_of_a_sheep_that_is_hidden_for_a_moment_moves_with_the_scene():
    follower = Follower()
    for index, faces, shift in ((0, [face(x=0)], 0), (10, [], 90), (20, [face(x=100)], 10), (30, [], 50)):
        for sheep in follower.identify(boxes_of(faces), index, index / 30, np.array([shift, 0])):
            keep(sheep, faces[0], index, b"")
        follower.hold(index + 9)
    followed = animal_of(pooled(*follower.animals), 1, *follower.animals)
    assert followed.box_at(10)[0] == 90 and followed.box_at(29)[0] == 100 and followed.box_at(30) is None
