"""Stride times are true to life, however the video plays."""

import numpy as np
import pytest
from clips import encode, numbered
from commands import results, run
from PySide6.QtWidgets import QComboBox
from windows import open_and_wait

import painscope
from painscope.media.slow_motion import capture_rate, true_times
from painscope.media.video import Video

TAG = "com.android.capture.fps"


def played(*stretches):
    """Times from (frames, frames a second) in turn."""
    return np.cumsum(np.concatenate([[0], *(np.full(frames, 1 / rate) for frames, rate in stretches)]))


def tagged(path, pictures, times, rate):
    def tag(stream):
        stream.container.metadata[TAG] = f"{rate:f}"

    muxer = {} if path.suffix == ".mkv" else {"movflags": "use_metadata_tags"}
    return encode(path, pictures, times, muxer=muxer, prepare=tag)


@pytest.mark.parametrize(
    ("playing", "tag", "has_sound", "expected"),
    [
        (30, "120.000000", True, 120),
        (60, "240", True, 240),
        (30, "60", False, 60),
        pytest.param(30, "2", False, 2, id="time lapse"),
        pytest.param(29.97, "30", False, None, id="ordinary"),
        pytest.param(15, "30", False, None, id="dim light"),
        pytest.param(30, "60", True, None, id="the camera chose a lower rate"),
        pytest.param(150, "240", True, None, id="stored at life's pace"),
        *((30, text, False, None) for text in ("", "fast", "nan", "inf", "0", "-120")),
    ],
)
def test_androids_tag_counts_where_the_video_is_slowed(playing, tag, has_sound, expected):
    assert capture_rate(played((60, playing)), {TAG: tag}, has_sound) == expected


@pytest.mark.parametrize(
    ("stretches", "expected"),
    [
        ([(40, 120), (100, 30), (40, 120)], 120),
        ([(200, 240), (4, 180), (4, 110), (4, 60), (50, 30), (4, 60), (4, 110), (200, 240)], 240),
        ([(100, 30), (40, 120)], 120),
        pytest.param([(100, 240)], None, id="the original"),
        pytest.param([(100, 240), (100, 120)], None, id="dim light"),
        pytest.param([(60, 60), (60, 15), (60, 60)], None, id="an ordinary rate that varies"),
        pytest.param([(30, 120), (20, 30)] * 3, None, id="a screen recording"),
        pytest.param([(60, 120), (2, 30), (60, 120)], None, id="dropped frames"),
    ],
)
def test_an_iphones_retimed_export_gives_its_rate_by_its_timestamps(stretches, expected):
    assert capture_rate(played(*stretches), {}, True) == expected


@pytest.mark.parametrize("name", ["a.mp4", "a.mov", "a.mkv"])
def test_both_are_read_from_the_file(tmp_path, name):
    with Video(tagged(tmp_path / name, numbered(31), played((30, 30)), 240)) as video:
        assert video.capture_rate == 240 and video.times[-1] == pytest.approx(1)
    with Video(encode(tmp_path / name, numbered(91), played((30, 120), (30, 30), (30, 120)))) as video:
        assert video.capture_rate == pytest.approx(120, rel=0.01)


def test_true_times_allow_for_retiming_for_dropped_frames_and_for_gaps_in_a_track():
    filmed = np.delete(np.arange(91), 45)
    times = played((30, 120), (30, 30), (30, 120))[filmed]
    seen = np.delete(np.arange(90), np.s_[10:15])
    np.testing.assert_allclose(true_times(seen, times[seen], 120), filmed[seen] / 120)


def stride_seconds(entry):
    return entry["dogs"][0]["gait"]["stride_seconds"]


def test_a_slowed_walk_has_the_stride_time_of_life_unless_a_person_knows_better(
    walk, tmp_path, workspace, window, qtbot
):
    """The walk is at 30 frames a second. Here it plays at that rate, and is said to be filmed at 48."""
    path = tagged(tmp_path / "a.mp4", walk, played((len(walk) - 1, 30)), 48)
    store = ("--workspace", workspace.path)
    (by_tag,) = results(path, *store, "--species", "dog")
    (by_hand,) = results(path, *store, "--filmed-at", 30)
    assert (by_tag["capture_rate"], by_hand["capture_rate"]) == (48, 30)
    assert stride_seconds(by_tag) == pytest.approx(stride_seconds(by_hand) * 30 / 48, rel=0.05)
    start, end = by_tag["dogs"][0]["gait"]["stride_spans"][0]
    assert end - start == pytest.approx(stride_seconds(by_hand), rel=0.15)
    assert results(path, *store) == [by_hand]

    run("report", path, *store, "--patient", "Rex", "--filmed-at", 40, "--csv", tmp_path / "a.csv")
    assert stride_seconds(results(path, *store)[0]) == pytest.approx(stride_seconds(by_hand) * 0.75, rel=0.05)

    open_and_wait(qtbot, window, path)
    (box,) = (one for one in window.findChildren(QComboBox) if one.accessibleName() == "Filmed at")
    qtbot.waitUntil(lambda: (box.currentText(), box.itemText(0)) == ("40 a second", "48 (from the file)"))


def test_python_takes_the_rate_for_videos_alone(tmp_path, two_sheep):
    path = tagged(tmp_path / "a.mp4", numbered(12), None, 120)
    assert [one.capture_rate for one in painscope.analyse_all([path, two_sheep], filmed_at=240)] == [
        240,
        None,
    ]
    with pytest.raises(ValueError, match="between 1 and 10,000"):
        painscope.analyse(path, filmed_at=0)


@pytest.mark.parametrize("rate", ["0", "-1", "nan", "1e9"])
def test_an_impossible_rate_is_a_wrong_call(rate):
    assert run("analyse", "a.mp4", "--filmed-at", rate).exit_code == 2
