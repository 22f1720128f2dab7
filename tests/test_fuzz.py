"""Every reader, given a damaged copy of a good file, answers with a result or with a message of ours.

PAINSCOPE_FUZZ sets the number of damaged copies for a long run.
"""

import os
import shutil
from contextlib import suppress
from itertools import islice

import numpy as np
import pytest
from builders import Desk, dog_video, texture, walking_dog
from clips import encode, numbered
from PIL import Image
from walkers import Walker

from painscope.analysis.table import gait_of_table
from painscope.core.errors import PainscopeError
from painscope.core.species import load_species, species_files
from painscope.editing import edits
from painscope.editing.document import Document
from painscope.exchange.formats import FORMATS, load_labels, read_name_map, save_labels
from painscope.exchange.labels import Instance, Keypoint, LabelledPicture, LabelSet
from painscope.findings.gait.gait import gait_json
from painscope.inference import archive, library
from painscope.media.dates import date_taken
from painscope.media.photos import read_photo
from painscope.media.video import Video
from painscope.records.workspace import Workspace
from painscope.training.clip_pain.labels import labelled_videos

ROUNDS = int(os.environ.get("PAINSCOPE_FUZZ", "40"))
PIECES = [
    b"",
    b"\0",
    b"\xff\xff\xff\x7f",
    b"\xff" * 4,
    b"-1",
    b"1e308",
    b"9" * 30,
    b"nan",
    b",",
    b";",
    b'"',
    b"\n",
    b"[",
    b"{}",
    b"null",
    b"<",
    b"../",
    b"*a",
    b"0",
]


def damaged(content, rng):
    content = bytearray(content)
    for _ in range(rng.integers(1, 5)):
        # Headers, at either end, are where a reader decides most.
        reach = min(len(content), rng.choice([200, 1500, len(content)]))
        at = int(rng.integers(reach + 1)) * (way := rng.choice([1, 1, -1])) + len(content) * (way < 0)
        piece = [
            PIECES[rng.integers(len(PIECES))],
            rng.bytes(rng.integers(1, 5)),
            content[rng.integers(len(content) + 1) :][:20],
        ][rng.integers(3)]
        content[at : at + (len(piece) if rng.random() < 0.6 else rng.integers(8))] = piece
    return bytes(content[: rng.integers(len(content) + 1)] if rng.random() < 0.1 else content)


def photo(suffix):
    def make(folder):
        (exif := Image.Exif())[274] = 6
        exif.get_ifd(0x8769)[36867] = "2026:05:04 10:00:00"
        Image.fromarray(texture(0, 40, 60)).save(folder / f"a{suffix}", exif=exif.tobytes())
        return folder / f"a{suffix}", lambda path: (date_taken(path), read_photo(path))

    return make


def clip(suffix):
    def read(path):
        date_taken(path)
        with Video(path) as video:
            return [frame.pixels() for frame in islice(video.frames(), 20)], video.frame(len(video) // 2)

    return lambda folder: (encode(folder / f"a{suffix}", numbered(12), options={"g": "5"}), read)


def label_file(format, name=None):
    def make(folder):
        Image.fromarray(texture(0)).save(folder / "a.png")
        animal = Instance(
            "dog", {"nose": Keypoint(10.5, 20), "withers": Keypoint(50, 60, hidden=True)}, (5, 5, 100, 90)
        )
        save_labels(
            LabelSet({"dog": ["nose", "withers"]}, [LabelledPicture(folder / "a.png", [animal] * 2)]),
            folder / (name or FORMATS[format][1]),
            format,
        )
        return folder / (name or FORMATS[format][1]), lambda path: [
            save_labels(load_labels(path), folder / f"out/a.{kind}", to)
            for kind, to in (("json", "coco"), ("xml", "imglab"), ("csv", "dlc"))
        ]

    return make


def yolo_rows(folder):
    path, read = label_file("yolo")(folder)
    return next(folder.rglob("*.txt")), lambda _: read(path)


def tracks(folder):
    _, points = Walker(strides=4).film()
    header = ",".join(["frame", *(f"{name}_{axis}" for name in points for axis in "xy")])
    np.savetxt(
        folder / "a.csv",
        np.column_stack([np.arange(60), *points.values()]),
        "%.0f",
        ",",
        header=header,
        comments="",
    )
    return folder / "a.csv", lambda path: gait_json(gait_of_table(path, 30, {}))


def clip_list(folder):
    for number in range(2):
        encode(folder / f"{number}.mp4", numbered(2 + number))
    (folder / "a.csv").write_text("file,dog,label,kind\n0.mp4,Rex,pain,neurological\n1.mp4,Bo,no pain,\n")
    return folder / "a.csv", lambda path: labelled_videos(path, 1)


def name_map(folder):
    (folder / "a.json").write_text('{"LFHoof": "left_front_paw", "Nose": "nose"}')
    return folder / "a.json", read_name_map


def species(folder):
    (folder / "species").mkdir()
    return shutil.copy(species_files()["sheep"], folder / "species/goat.json"), lambda _: load_species("goat")


def model(folder):
    archive.write_archive(library.find("paper-units"), folder / "a.painscope-model")
    return folder / "a.painscope-model", archive.read_archive


def stored(folder):
    def read(path):
        with Workspace(path) as workspace:
            workspace.animals.all(), workspace.sightings(), workspace.setting("author")
            return [Document.load(workspace, one).result.json_text() for one in workspace.recordings.all()]

    with Workspace(folder / "a.painscope") as workspace:
        desk = Desk(workspace, folder / "a.mp4", dog_video(walking_dog(last=3)))
        desk.do(edits.place_point(desk.subject(), "nose", np.array([5.0, 5])))
        workspace.database.rows("PRAGMA page_size = 512")
        workspace.database.rows("VACUUM")
    return workspace.path, read


READERS = {suffix: photo(suffix) for suffix in (".jpg", ".png", ".webp", ".tif", ".avif")}
READERS |= {suffix: clip(suffix) for suffix in (".mp4", ".mkv", ".avi", ".ts")}
READERS |= {format: label_file(format) for format in FORMATS if format != "dlc"}
READERS |= {"dlc": label_file("dlc", "a.csv")}
READERS |= {make.__name__: make for make in (yolo_rows, tracks, clip_list, name_map, species, model, stored)}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("reader", READERS)
def test_a_damaged_file_gives_a_result_or_a_message(reader, home):
    path, read = READERS[reader](home)
    good, faults = path.read_bytes(), {}
    read(path)
    for seed in range(ROUNDS):
        path.write_bytes(damaged(good, np.random.default_rng(seed)))
        try:
            with suppress(PainscopeError):
                read(path)
        except Exception as error:
            faults.setdefault(repr(error)[:45], (seed, repr(error)[:200]))
    assert list(faults.values()) == []


def test_a_workspace_opens_with_a_lost_path_and_names_a_schema_that_is_not_text(home):
    path, read = stored(home)
    path.write_bytes(
        path.read_bytes().replace(b"absolute_path BLOB NOT NULL", b"absolute_path BLOB         ")
    )
    with Workspace(path) as workspace:
        workspace.database.rows("UPDATE recordings SET absolute_path = NULL")
    assert len(read(path)) == 1
    path.write_bytes(path.read_bytes().replace(b"CREATE TABLE settings", b"CREATE \xffABLE settings"))
    with pytest.raises(PainscopeError, match="is damaged"):
        read(path)
