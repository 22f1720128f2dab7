from dataclasses import replace

import numpy as np
import pytest
from builders import Desk, dog_video, flock_photo, judgement, texture, walking_dog
from walkers import Walker

from painscope.core.corrections import Mark
from painscope.core.errors import PainscopeError
from painscope.core.geometry import centre
from painscope.core.scale import Standing
from painscope.core.skeleton import DOG, LEGS
from painscope.core.tracks import Origin
from painscope.editing import edits, track_edits
from painscope.editing.carry import suggest
from painscope.editing.review import review_queue
from painscope.findings.face_scale.face import faces_of
from painscope.findings.face_scale.judgement import FaceRefusal, Judgement
from painscope.findings.gait.gait import Gait
from painscope.reports.flock import gather

NOSE, LEFT, RIGHT = DOG["nose"], LEGS["left_front"], LEGS["right_front"]


@pytest.fixture
def desk(workspace, tmp_path):
    return Desk(workspace, tmp_path / "walk.mp4", dog_video(walking_dog()))


@pytest.fixture
def flock(workspace, tmp_path):
    return Desk(
        workspace,
        tmp_path / "flock.jpg",
        flock_photo("", texture(1), [judgement(), Judgement(refusal=FaceRefusal.DARK)]),
    )


def state(desk):
    return desk.document.result.to_json()


def test_undo_and_redo_return_exact_states_and_name_the_frame(desk):
    states = [state(desk)]
    for make in (
        lambda: edits.place_point(desk.subject(5), "left_front_paw", np.array([1000.5, 1290])),
        lambda: edits.delete_box(desk.subject(9)),
        lambda: track_edits.exchange_sides(desk.subject(4), (4, 6)),
    ):
        desk.do(make())
        assert state(desk) not in states
        states.append(state(desk))
    assert desk.dogs[0].track.points[5, RIGHT[2]].tolist() == [1000.5, 1290, 1]
    for expected, frame in zip(states[-2::-1], (4, 9, 5), strict=True):
        assert (desk.undo().where.frame, state(desk)) == (frame, expected)
    assert desk.document.corrections == {}
    for expected in states[1:]:
        desk.redo()
        assert state(desk) == expected


def test_a_correction_survives_another_models_run_and_no_run_at_all(desk):
    desk.do(edits.place_point(desk.subject(5), "nose", np.array([7.0, 8])))
    desk.predict(dog_video(walking_dog(shift=(600, 0)), walking_dog(last=60, shift=(9, -6))))
    assert [dog.track.points[5, NOSE, :2].tolist() == [7, 8] for dog in desk.dogs] == [False, True]
    desk.workspace.clear_prediction(desk.recording.id)
    (alone,) = desk.dogs
    assert alone.track.indices.tolist() == [5] and alone.track.points[0, NOSE].tolist() == [7, 8, 1]
    assert desk.subject(5).label.author == desk.history.author


def exchanged(track, span):
    points = track.points.copy()
    points[span, LEFT + RIGHT] = points[span, RIGHT + LEFT]
    return replace(track, points=points)


def test_an_exchange_of_sides_is_not_undone_when_a_better_model_has_them_right(desk):
    right = walking_dog()
    wrong = dog_video(right)
    desk.predict(replace(wrong, animals=[replace(wrong.dogs[0], track=exchanged(right, slice(20, 31)))]))
    desk.do(track_edits.exchange_sides(desk.subject(20), (20, 30), ("front",)))
    np.testing.assert_allclose(desk.dogs[0].track.points, right.points)
    desk.predict(dog_video(right))
    np.testing.assert_allclose(desk.dogs[0].track.points, right.points)


def heights(desk):
    return [
        (round(dog.track.boxes[0, 1], -2), round(dog.track.boxes[-1, 1], -2), len(dog.track))
        for dog in desk.dogs
    ]


def test_tracks_are_swapped_split_merged_and_deleted_from_a_frame_on(desk):
    desk.predict(dog_video(walking_dog(), walking_dog(last=100, shift=(0, 500))))
    desk.do(track_edits.swap_tracks(desk.document, 40, *desk.dogs))
    assert heights(desk) == [(1100, 1600, 100), (1600, 1100, 120)]
    desk.do(track_edits.split_track(desk.subject(40)))
    assert heights(desk) == [(1100, 1100, 40), (1600, 1100, 120), (1600, 1600, 60)]
    with pytest.raises(PainscopeError, match="both in some frames"):
        track_edits.merge_tracks(desk.document, *desk.dogs[:2])
    desk.do(track_edits.merge_tracks(desk.document, desk.dogs[2], desk.dogs[0]))
    desk.do(track_edits.make_main(desk.subject(0, animal=1)))
    assert heights(desk) == [(1600, 1100, 120), (1100, 1600, 100)]
    desk.do(track_edits.delete_track(desk.subject(3, animal=1)))
    assert heights(desk) == [(1600, 1100, 120)]


def test_a_track_in_the_gap_of_another_merges_into_it(desk):
    whole = walking_dog()
    outer = type(whole)(*(np.delete(column, np.s_[40:60], axis=0) for column in vars(whole).values()))
    desk.predict(dog_video(outer, walking_dog(first=42, last=58)))
    desk.do(track_edits.merge_tracks(desk.document, *desk.dogs))
    assert [dog.track.indices.tolist() for dog in desk.dogs] == [
        [*range(40), *range(42, 58), *range(60, 120)]
    ]


def test_a_drawn_box_joins_the_selected_dog_where_that_has_none(desk):
    whole = walking_dog()
    desk.predict(dog_video(walking_dog(first=10)))
    for frame in (9, 20):
        box = whole.boxes[frame] + [400 * (frame == 20), 0, 0, 0]
        desk.do(
            edits.add_box(desk.document, "dog", frame, frame / 30, box, whole.points[frame], desk.dogs[0])
        )
    assert [dog.track.indices[[0, -1]].tolist() for dog in desk.dogs] == [[9, 119], [20, 20]]
    np.testing.assert_allclose(desk.dogs[0].track.points[0], whole.points[9])


def test_a_hidden_point_is_repaired_and_not_measured(desk):
    desk.do(edits.toggle_hidden(desk.subject(5), "left_front_paw"))
    assert desk.dogs[0].repaired.origins[5, LEFT[2]] == Origin.INTERPOLATED
    desk.do(edits.accept(desk.subject(5)))
    assert desk.subject(5).label.points["left_front_paw"].at is None


def test_suggestions_stay_apart_from_a_persons_points_until_accepted(desk):
    desk.do(edits.place_point(desk.subject(6), "nose", np.array([6.0, 6])))
    desk.do(edits.accept(desk.subject(7)))
    desk.do(suggest(desk.subject(5), {frame: {"nose": (1.0, 1.0)} for frame in (4, 6, 7)}))
    assert desk.dogs[0].work.marks[4:8, NOSE].tolist() == [
        Mark.SUGGESTED,
        Mark.MODEL,
        Mark.PLACED,
        Mark.PLACED,
    ]
    assert "nose" not in desk.subject(4).seen_points(suggestions=False)
    assert (desk.dogs[0].track.points[[4, 6, 7], NOSE, 0] == 1).tolist() == [True, False, False]
    desk.do(edits.accept(desk.subject(4)))
    assert desk.subject(4).marks[NOSE] == Mark.PLACED


def test_gait_follows_corrections(desk):
    desk.predict(dog_video(walking_dog(Walker("left_front", limp=0.2, camera="treadmill"))))
    assert (desk.dogs[0][Gait].uneven_limb, desk.dogs[0][Gait].count) == ("left_front", 7)
    desk.do(track_edits.exchange_sides(desk.subject(), (0, 119)))
    desk.do(track_edits.leave_out(desk.document, 0, 1.2))
    assert (desk.dogs[0][Gait].uneven_limb, desk.dogs[0][Gait].count) == ("right_front", 5)
    desk.do(track_edits.set_capture_rate(desk.document, 60))
    assert desk.dogs[0][Gait].measures["stride_seconds"].mean == pytest.approx(0.25, rel=0.03)


def test_a_pain_label_is_kept_for_the_video_and_for_a_clip(desk):
    for span, in_pain, note in (
        (None, False, ""),
        ((0.0, 4.0), True, "yelps"),
        (None, True, "on second thoughts"),
    ):
        desk.do(track_edits.label_pain(desk.document, desk.dogs[0], span, in_pain, note))
    labels = [(one.span, one.in_pain, one.note) for one in desk.dogs[0].work.pain_labels.values()]
    assert labels == [((0, 4), True, "yelps"), (None, True, "on second thoughts")]


def test_a_persons_units_set_the_level_even_where_the_model_would_not_judge(flock):
    flock.do(edits.set_unit(flock.subject(), "left_ear", 2))
    flock.do(edits.set_unit(flock.subject(), "nose", 1))
    flock.do(edits.set_unit(flock.subject(animal=1), "nose", 0))
    first, second = (face.judgement for face in faces_of(flock.document.result))
    assert (first.standing, first.score, second.reason) == (
        Standing.WATCH,
        pytest.approx(2 / 3),
        FaceRefusal.NO_EAR,
    )
    assert not flock.document.stale


def test_a_face_with_a_moved_landmark_is_not_green_until_it_is_judged_again(flock):
    flock.do(edits.accept(flock.subject()))
    assert faces_of(flock.document.result)[0].judgement.standing is Standing.NO_SIGNS
    flock.do(edits.place_point(flock.subject(), "left_ear_tip", np.array([20.0, 120])))
    assert flock.document.stale and faces_of(flock.document.result)[0].judgement.reason is FaceRefusal.PENDING


def test_merged_sightings_count_once_with_the_worse_verdict(flock, workspace, tmp_path):
    other = Desk(workspace, tmp_path / "other.jpg", flock_photo("", texture(2), [judgement(2, 2)]))
    ewe = workspace.animals.add("", "sheep").id
    flock.do(edits.identify([flock.subject(), other.subject()], ewe))
    flock.do(edits.set_check([flock.subject()], "treated"))
    assert workspace.animals.tagged("UK 0042", ewe) == workspace.animals.tagged(" uk  0042", None) == ewe
    merged, _ = gather([flock.document.result, other.document.result], {ewe: "UK 0042"}).sightings
    assert (merged.title, merged.repeats) == ("Watch, UK 0042, treated", 2)


def test_the_review_queue_puts_faults_first_and_passes_over_a_still_dog(desk):
    track = walking_dog()
    track.points[60:], track.boxes[60:] = track.points[60], track.boxes[60]
    track.points[17, NOSE, :2] += [-60, 60]
    track.points[33, :9, 2] = 0.5
    track.points[44:47, DOG["left_back_knee"], :2] = centre(track.boxes[44]) + [170, -100]
    desk.predict(dog_video(track))
    queue = review_queue([desk.document])
    worst = [(item.where.frame, item.point) for item in queue if item.concern > 0.9]
    assert {(17, NOSE), (33, DOG["withers"]), (44, DOG["left_back_knee"])} <= set(worst)
    assert {frame for frame, _ in worst} <= {16, 17, 18, 33, *range(43, 48)}
    assert next(point for frame, point in worst if frame == 17) == NOSE
    assert queue[worst.index((17, NOSE))].reason == "it jumps"
    assert sum(item.where.frame >= 60 for item in queue) <= 1
    desk.do(edits.accept(desk.subject(33)))
    assert review_queue([desk.document]) == [item for item in queue if item.where.frame != 33]
