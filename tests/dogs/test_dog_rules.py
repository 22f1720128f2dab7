import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from painscope.core.skeleton import DOG, LEGS
from painscope.core.tracks import Origin, Track
from painscope.dog.repair import normalise_to_spine, repair
from painscope.dog.sides import mend_sides
from painscope.findings.clip_pain.clips import plan_clips

STANDING = {
    "left_eye": (10, 10),
    "right_eye": (14, 10),
    "nose": (0, 20),
    "withers": (40, 20),
    "tail_base": (140, 20),
}
for leg, x in (("left_front", 44), ("right_front", 50), ("left_back", 130), ("right_back", 136)):
    STANDING |= {f"{leg}_elbow": (x, 50), f"{leg}_knee": (x + 2, 76), f"{leg}_paw": (x - 2, 100)}


def standing(frames=1, missing=(), rate=30):
    points = np.tile(
        [[*STANDING[name], 0.29 if name in missing else 0.3] for name in DOG.names], (frames, 1, 1)
    )
    return Track(
        np.arange(frames),
        np.arange(frames) / rate,
        np.tile([0, 0, 150, 110.0], (frames, 1)),
        points,
    )


def joints(*legs):
    return [DOG.names[joint] for leg in legs for joint in LEGS[leg]]


@pytest.mark.parametrize(
    ("missing", "name", "expected", "origin"),
    [
        (["left_front_elbow"], "left_front_elbow", (43, 48), Origin.FROM_ITS_LEG),
        (["left_back_elbow"], "left_back_elbow", (136, 48), Origin.FROM_ITS_LEG),
        (["left_front_knee"], "left_front_knee", (43, 75), Origin.FROM_ITS_LEG),
        (["left_front_paw"], "left_front_paw", (48, 102), Origin.FROM_ITS_LEG),
        (["left_front_paw", "left_front_knee"], "left_front_paw", (48, 100), Origin.FROM_ANOTHER_LEG),
        (["left_front_paw", "left_front_knee"], "left_front_elbow", (44, 50), Origin.MEASURED),
        (joints("left_back", "right_back"), "left_back_paw", (42 + 75, 100), Origin.FROM_ANOTHER_LEG),
        (joints("left_front", "right_front"), "right_front_knee", (138 - 75, 76), Origin.FROM_ANOTHER_LEG),
    ],
)
def test_missing_leg_points_follow_the_papers_formulas(missing, name, expected, origin):
    repaired = repair(standing(missing=missing))
    np.testing.assert_allclose(repaired.points[0, DOG[name]], expected)
    assert repaired.origins[0, DOG[name]] == origin


@pytest.mark.parametrize(
    ("missing", "usable"),
    [
        (joints("left_front", "left_back", "right_back"), True),
        ([*joints("left_front", "left_back", "right_back"), "nose"], False),
        (["withers"], False),
        (["tail_base"], False),
    ],
)
def test_a_frame_is_dropped_without_its_spine_or_with_ten_points_missing(missing, usable):
    assert repair(standing(missing=missing)).usable[0] == usable


def test_a_dog_seen_head_on_is_dropped():
    track = standing()
    track.points[0, DOG["tail_base"], :2] = (58, 20)
    assert not repair(track).usable[0]


@pytest.mark.parametrize(("frames_missing", "filled"), [(29, True), (30, False)])
def test_a_point_is_interpolated_across_one_second_and_no_more(frames_missing, filled):
    track = standing(50)
    track.points[:, DOG["nose"], 0] = np.arange(50)
    track.points[5 : 5 + frames_missing, DOG["nose"]] = (999, 999, 0)
    track.points[:2, DOG["nose"], 2] = 0
    repaired = repair(track)
    np.testing.assert_allclose(repaired.points[20, DOG["nose"]], (20, 20) if filled else np.nan)
    assert repaired.origins[[0, 20], DOG["nose"]].tolist() == [Origin.MISSING, Origin.INTERPOLATED * filled]


@given(st.lists(st.sets(st.sampled_from(range(17))), min_size=1, max_size=6))
def test_repairs_move_no_measured_point_and_mark_every_other(gaps):
    track = standing(len(gaps))
    for frame, gap in zip(track.points, gaps, strict=True):
        frame[list(gap), 2] = 0
    repaired, measured = repair(track), track.points[..., 2] > 0
    np.testing.assert_array_equal(repaired.points[measured], track.points[measured][:, :2])
    np.testing.assert_array_equal(repaired.origins == Origin.MEASURED, measured)
    np.testing.assert_array_equal(repaired.origins == Origin.MISSING, np.isnan(repaired.points[..., 0]))


@given(st.floats(0.1, 30), st.floats(-2000, 2000))
def test_a_normalised_pose_is_the_same_at_any_place_and_size(scale, shift):
    pose = normalise_to_spine(standing().points[..., :2] * scale + shift)[0]
    expected = [(-0.5, 0), (0.5, 0), (-0.9, 0)]
    np.testing.assert_allclose(pose[DOG.indices("withers", "tail_base", "nose")], expected, atol=1e-9)


def plans(times, usable=None):
    return plan_clips(times, np.ones(len(times), bool) if usable is None else usable)


def test_clips_are_eight_frames_at_two_a_second_and_share_two():
    first, second, third = plans(np.arange(300) / 30)
    assert [(clip.start, clip.end, clip.short) for clip in (first, third)] == [(0, 4, False), (6, 10, False)]
    assert first.rows.tolist() == list(range(0, 120, 15))
    assert first.rows[-2:].tolist() == second.rows[:2].tolist()


def test_clip_frames_are_chosen_by_timestamp():
    times = np.concatenate([np.arange(60) / 30, 2 + np.arange(20) / 10])
    np.testing.assert_allclose(times[plans(times)[0].rows], np.arange(8) / 2)


@pytest.mark.parametrize(("frames", "rows"), [(59, None), (60, 7.5), (96, 12)])
def test_two_to_four_seconds_give_one_short_clip_and_less_gives_none(frames, rows):
    clips = plans(np.arange(frames) / 30)
    assert [clip.short for clip in clips] == ([True] if rows else [])
    for clip in clips:
        np.testing.assert_allclose(clip.rows, np.arange(8) * rows, atol=0.51)


def test_no_clip_spans_a_long_run_of_dropped_frames():
    usable = np.ones(300, bool)
    usable[125:175] = False
    assert [clip.start for clip in plans(np.arange(300) / 30, usable)] == [0, 6]


def trotting(rate=30):
    track = standing(3 * rate, rate=rate)
    track.points[..., 2] = 0.9
    for leg, phase in zip(LEGS, (0, np.pi, np.pi, 0), strict=True):
        track.points[:, LEGS[leg], 0] += np.outer(np.sin(2 * np.pi * 2 * track.times + phase), [5, 15, 25])
    track.points[..., :2] += np.random.default_rng(0).normal(0, 0.7, (len(track), 17, 2))
    return track


@pytest.mark.parametrize("rate", [24, 30, 60, 120])
def test_an_even_trot_keeps_its_sides(rate):
    mended, doubtful = mend_sides(trotting(rate))
    np.testing.assert_allclose(mended.points, trotting(rate).points, atol=13)
    assert doubtful.mean() < 0.02


@pytest.mark.parametrize(("start", "stop"), [(20, 31), (19, 20), (33, 36), (41, 50)])
def test_exchanged_front_legs_are_put_back(start, stop):
    track, left, right = trotting(), LEGS["left_front"], LEGS["right_front"]
    track.points[start:stop, left + right] = track.points[start:stop, right + left]
    # While the legs pass each other, either answer is within their width.
    np.testing.assert_allclose(mend_sides(track)[0].points, trotting().points, atol=13)
