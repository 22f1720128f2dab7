"""Which frame and which animal each row of a gait table is of."""

import tracemalloc

import numpy as np
import pytest

from painscope.core.errors import PainscopeError
from painscope.exchange.tally import Tally
from painscope.exchange.tracks import read_track


def read(folder, *lines):
    (folder / "a.csv").write_text("\n".join(lines))
    frames, points = read_track(folder / "a.csv", ["nose"], {}, 30, tally := Tally())
    return frames.tolist(), points["nose"][:, 0].tolist(), "\n".join(tally.lines())


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        (",frame", ["0,0", "1,2", "2,6"]),
        ("Unnamed: 0,index,Frame #", ["0,0,0", "1,1,2", "2,2,6"]),
        ("frame", ["img000.png", "img002.png", "walk2/img006.png"]),
        ("frame_id", ["0", "2", "6"]),
        ("time,FrameNo", ["5,0.0", "6,2.0", "7,6.0"]),
        ("", ["0", "2", "6"]),
        (",Unnamed: 0", ["0,0", "1,2", "2,6"]),
        (",Time (s)", ["0,1.00", "1,1.07", "2,1.20"]),
        ("timestamp_ms", ["0", "67", "200"]),
        ("dog,time", ["Rex,00:59.933", "Rex,01:00.000", "Rex,01:00.133"]),
    ],
)
def test_rows_are_timed_by_the_column_that_says_most(tmp_path, heading, cells):
    rows = [f"{own},{x},5" for own, x in zip(cells, (10, 11, 12), strict=True)]
    assert read(tmp_path, f"{heading},nose_x,nose_y", *rows)[:2] == ([0, 2, 6], [10, 11, 12])


def test_a_time_that_counts_in_ones_is_the_frame(tmp_path):
    assert read(tmp_path, "t,nose_x,nose_y", *(f"{t},1,2" for t in (4, 5, 6, 9)))[0] == [4, 5, 6, 9]


def test_without_a_frame_column_a_blank_row_is_a_frame_and_that_is_said(tmp_path):
    frames, _, said = read(tmp_path, "nose_x,nose_y", "1,2", "NA,", "", "3,4", ",")
    assert frames == [0, 2] and "2 rows, 2 points" in said and "1 row left blank" in said


@pytest.mark.parametrize(
    ("heading", "cells", "message"),
    [
        ("Bild", ["0", "2", "4"], "'Bild' counts up"),
        ("image", ["f0.jpg", "f2.jpg", "f4.jpg"], "'image' counts up"),
        ("time", ["0", "0.01", "0.02"], "100 rows a second, which does not fit 30"),
        ("frame", ["0", "1", "0"], "line 4: frame 0 is also in line 2"),
        ("frame", ["0", "", "2"], "line 3: the frame is not a whole number"),
    ],
)
def test_doubtful_timing_is_refused(tmp_path, heading, cells, message):
    with pytest.raises(PainscopeError, match=message):
        read(tmp_path, f"{heading},nose_x,nose_y", *(f"{cell},1,2" for cell in cells))


@pytest.mark.parametrize("sureness", ["likelihood", "score", "conf", "prob", "visibility"])
def test_fillers_and_doubted_points_are_missing_and_counted(tmp_path, sureness):
    rows = ["0,7,8,90%", "1,-1,-1,", "2,0,0,0.9", "3,7,8,0.1", "4,0,8,1"]
    _, across, said = read(tmp_path, f"frame,nose.x,nose.y,nose.{sureness}", *rows)
    np.testing.assert_equal(across, [7, np.nan, np.nan, np.nan, 0])
    assert "2 points at -1" in said and "1 point of a model" in said


@pytest.mark.parametrize("empty", ["-1,-1,-1", ",,", "0,0,0", "50,60,0.01"])
def test_empty_slots_and_a_stray_detection_are_no_second_animal(tmp_path, empty):
    header = ["individuals,a,a,a,b,b,b,c,c,c", "bodyparts" + ",nose" * 9, "coords" + ",x,y,likelihood" * 3]
    rows = [f"{n},{empty},7,8,1,{empty if n else '1,2,1'}" for n in range(20)]
    _, across, said = read(tmp_path, *header, *rows)
    assert across == [7] * 20 and "briefly, such as c" in said and "empty columns of 1 animal" in said
    with pytest.raises(PainscopeError, match="holds 2 animals: b, c"):
        read(tmp_path, *header, *rows[:3])


def test_a_table_takes_memory_for_its_numbers_and_not_for_its_text(tmp_path):
    names = [f"p{n}" for n in range(17)]
    header = ",".join(f"{name}_{axis}" for name in names for axis in ("x", "y", "likelihood"))
    np.savetxt(
        path := tmp_path / "a.csv", np.full((2000, 51), 1234.5678), "%.4f", ",", header=header, comments=""
    )
    tracemalloc.start()
    read_track(path, names, {})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2.5 * path.stat().st_size


@pytest.mark.parametrize(
    ("cells", "x"),
    [
        ("1,200.5;7", 1200.5),
        ("1.200,5;7", 1200.5),
        ("1\N{NO-BREAK SPACE}200,5;7", 1200.5),
        ("1'200;7", 1200),
        ("1,200;7.5", 1200),
        ("1.200;7,5", 1200),
        ("1,200;7,5", 1.2),
        ("1,200;30,125", 1.2),
        ("1.200;7", 1.2),
        ("120,125;7", 120.125),
    ],
)
def test_thousands_marks_are_told_from_decimal_marks(tmp_path, cells, x):
    _, across, said = read(tmp_path, "frame;nose_x;nose_y", ";px;px", f"0;{cells}")
    assert across == [x] and "1 row of words, such as line 2" in said


def test_a_comma_that_could_be_either_is_refused(tmp_path):
    with pytest.raises(PainscopeError, match="line 2: 1,200 could have a decimal comma or a thousands mark"):
        read(tmp_path, "frame,nose_x,nose_y", '0,"1,200",7')
