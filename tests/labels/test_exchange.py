import json
from dataclasses import replace

import dlib
import numpy as np
import pytest
import sleap_io
from builders import Desk, dog_video, walking_dog
from clips import encode, number_in, numbered
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image
from pycocotools.coco import COCO
from typer.testing import CliRunner

from painscope.cli import app
from painscope.core.corrections import Mark
from painscope.core.errors import PainscopeError
from painscope.core.skeleton import DOG
from painscope.editing import edits
from painscope.editing.carry import suggest
from painscope.editing.review import review_queue
from painscope.editing.transfer import exported, imported
from painscope.exchange.formats import FORMATS, load_labels, save_labels
from painscope.exchange.labels import Instance, Keypoint, LabelledPicture, LabelSet, matched_names
from painscope.media.photos import read_photo

NAMES = ["nose", "left_eye", "right_eye", "withers", "=tail tip"]
REX = {
    "nose": Keypoint(10.26, 20.74),
    "left_eye": Keypoint(30.5, 41, hidden=True),
    "=tail tip": Keypoint(199.4, 0.2),
}
FIDO = {"right_eye": Keypoint(120.125, 90), "withers": Keypoint(150, 60)}


def photo(folder, name="brebis é.png"):
    folder.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (200, 100)).save(folder / name)
    return folder / name


@pytest.fixture
def labels(tmp_path):
    both = [Instance("dog", REX, (0, 0, 200, 80)), Instance("dog", FIDO, (100, 50, 60, 45))]
    pictures = [
        LabelledPicture(photo(tmp_path / "in"), both),
        LabelledPicture(photo(tmp_path / "in", "b.png"), both[1:]),
    ]
    return LabelSet({"dog": NAMES}, pictures)


def places(labels):
    by_name = sorted(labels.pictures, key=lambda picture: picture.path.stem)
    return [
        [
            [(p.x, p.y) if (p := one.points.get(name)) else (np.nan, np.nan) for name in NAMES]
            for one in picture.instances
        ]
        for picture in by_name
    ]


@pytest.mark.parametrize("first", FORMATS)
@pytest.mark.parametrize("second", FORMATS)
def test_a_trip_through_any_two_formats_moves_no_point_and_fills_no_gap(labels, tmp_path, first, second):
    save_labels(labels, tmp_path / "first", first)
    outcome = CliRunner().invoke(
        app, ["convert", str(tmp_path / "first"), str(tmp_path / "second"), "--to", second]
    )
    assert outcome.exit_code == 0, outcome.exception
    back = load_labels(tmp_path / "second")
    for ours, theirs in zip(places(labels), places(back), strict=True):
        np.testing.assert_allclose(theirs, ours, atol=0.5 if "imglab" in (first, second) else 1e-3)
    assert all(picture.path.is_file() for picture in back.pictures)
    hidden = [
        point.hidden
        for picture in back.pictures
        for one in picture.instances
        for point in one.points.values()
    ]
    assert sum(hidden) == ({first, second} <= {"coco", "dlc", "sleap", "yolo"})


def test_pycocotools_reads_our_coco(labels, tmp_path):
    save_labels(labels, tmp_path / "a.json", "coco")
    coco = COCO(str(tmp_path / "a.json"))
    rex = coco.loadAnns(coco.getAnnIds(imgIds=1))[0]
    assert rex["keypoints"][:9] == [10.26, 20.74, 2, 30.5, 41, 1, 0, 0, 0] and rex["num_keypoints"] == 3
    assert (coco.imgs[1]["width"], coco.cats[1]["keypoints"]) == (200, NAMES)


def test_sleap_reads_our_deeplabcut(labels, tmp_path):
    frames = [
        replace(picture, path=photo(tmp_path / "labeled-data/walk", f"img00{n}.png"))
        for n, picture in enumerate(labels.pictures)
    ]
    save_labels(
        replace(labels, pictures=frames), tmp_path / "labeled-data/walk/CollectedData_Painscope.csv", "dlc"
    )
    read = sleap_io.load_dlc(str(tmp_path / "labeled-data/walk/CollectedData_Painscope.csv"))
    rex = read.labeled_frames[0].instances[0]
    assert [len(frame.instances) for frame in read.labeled_frames] == [2, 1]
    assert rex["nose"]["xy"].tolist() == [10.26, 20.74] and np.isnan(rex["withers"]["xy"]).all()


def test_dlib_reads_our_imglab(labels, tmp_path):
    save_labels(labels, tmp_path / "a.xml", "imglab")
    image = dlib.image_dataset_metadata.load_image_dataset_metadata(str(tmp_path / "a.xml")).images[0]
    nose = image.boxes[0].parts["nose"]
    assert (image.filename, nose.x, nose.y, image.boxes[1].rect.width()) == ("in/brebis é.png", 10, 21, 60)


DLC = """scorer,me,me,me,me
bodyparts,Nose,Nose,tail base,tail base
coords,x,y,x,y
labeled-data/walk/img1.png,1.5,2,,
labeled-data/walk/img2.png,5,6,7,8.25
"""


def three_columns(text):
    return "".join(
        line.replace("/", ",") if "/" in line else line.replace(",", ",,,", 1)
        for line in text.splitlines(True)
    )


def with_likelihood(text):
    rows = [line.split(",") for line in text.splitlines()]
    extra = [("me", "me"), ("Nose", "tail base"), ("likelihood",) * 2, ("0.9", ""), ("1", "1")]
    return "\n".join(",".join([*row[:3], a, *row[3:], b]) for row, (a, b) in zip(rows, extra, strict=True))


@pytest.mark.parametrize(
    "saved",
    [
        str,
        lambda text: text.replace("/", "\\"),
        three_columns,
        with_likelihood,
        lambda text: text.replace("bodyparts", "individuals,rex,rex,rex,rex\nbodyparts"),
        lambda text: (
            "\ufeff"
            + text.replace(",", ";").replace(".5", ",5").replace(".25", ",25").replace("\n", ";;\r\n")
        ),
        lambda text: "Walk of Rex\n\n" + text.replace("Nose,Nose", "Nose,").replace("2,,", "2,NaN,NaN\n,,,,"),
    ],
)
def test_deeplabcut_tables_read_the_same_however_they_were_saved(tmp_path, saved):
    pictures = [photo(tmp_path / "labeled-data/walk", name) for name in ("img1.png", "img2.png")]
    (path := tmp_path / "labeled-data/walk/CollectedData_me.csv").write_text(saved(DLC), "utf-8")
    labels = load_labels(path)
    labels = labels.renamed(matched_names(labels.point_names, DOG))
    read = [{name: (p.x, p.y) for name, p in one.instances[0].points.items()} for one in labels.pictures]
    assert read == [{"nose": (1.5, 2)}, {"nose": (5, 6), "tail_base": (7, 8.25)}]
    assert [one.path.resolve() for one in labels.pictures] == pictures


def yolo(folder, yaml, row):
    photo(folder / "images/val", "a.png")
    (folder / "labels/val").mkdir(parents=True)
    (folder / "labels/val/a.txt").write_text(row)
    (folder / "data.yaml").write_text(f"path: /elsewhere\nval: images/val\n{yaml}")
    return folder / "data.yaml"


@pytest.mark.parametrize(
    ("yaml", "row"),
    [
        ("names: [dog]\nkpt_shape: [2, 2]", "0 0.5 0.5 0.2 0.4 0.25 0.5 0 0\n"),
        ("names: {0: dog}\nkpt_shape: [2, 3]\nflip_idx: [1, 0]", "\n0 0.5 0.5 0.2 0.4 0.25 0.5 2 0.1 0.1 0"),
    ],
)
def test_yolo_loads_with_two_or_three_values_a_point(tmp_path, yaml, row):
    (dog,) = load_labels(yolo(tmp_path, yaml, row)).pictures[0].instances
    assert (dog.kind, dog.points, dog.box) == (
        "dog",
        {"point_0": Keypoint(50, 50)},
        pytest.approx((80, 30, 40, 40)),
    )


def test_a_yolo_row_of_the_wrong_length_names_its_file_and_line(tmp_path):
    with pytest.raises(PainscopeError, match=r"a\.txt, line 2: there are 6 values, and kpt_shape asks for 9"):
        load_labels(yolo(tmp_path, "names: [dog]\nkpt_shape: [2, 2]", "\n0 0.5 0.5 0.2 0.4 0.25"))


@pytest.mark.parametrize(
    ("format", "name"), [("coco", "a.json"), ("dlc", "a.csv"), ("yolo", "a.yaml"), ("imglab", "a.xml")]
)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(place=st.floats(0, 1), length=st.integers(0, 12), text=st.text(',;"<>[]{}:-.\n\0 019xe', max_size=6))
def test_a_damaged_label_file_loads_or_gives_a_message(labels, tmp_path, format, name, place, length, text):
    if not (path := tmp_path / "out" / name).exists():
        save_labels(labels, path, format)
    whole = path.read_text("utf-8")
    start = int(place * len(whole))
    (damaged := path.with_stem("damaged")).write_text(whole[:start] + text + whole[start + length :], "utf-8")
    try:
        assert isinstance(load_labels(damaged), LabelSet)
    except PainscopeError as error:
        assert str(tmp_path) in str(error) or any(name in str(error) for name in ("damaged", ".txt"))


def test_convert_matches_names_by_spelling_and_takes_a_mapping(tmp_path):
    photo(tmp_path, "img1.png")
    (tmp_path / "a.csv").write_text("bodyparts,LeftEye,LeftEye,Snout,Snout\ncoords,x,y,x,y\nimg1.png,1,2,3,4")
    (tmp_path / "map.json").write_text('{"Snout": "nose"}')
    arguments = [
        tmp_path / "a.csv",
        tmp_path / "a.json",
        "--to",
        "coco",
        "--map",
        tmp_path / "map.json",
        "--exchange-sides",
    ]
    CliRunner().invoke(app, ["convert", *map(str, arguments)], catch_exceptions=False)
    assert json.loads((tmp_path / "a.json").read_text())["categories"][0]["keypoints"] == [
        "right_eye",
        "nose",
    ]


@pytest.fixture
def desk(workspace, tmp_path):
    return Desk(workspace, encode(tmp_path / "walk.mp4", numbered(120)), dog_video(walking_dog()))


def test_an_export_holds_accepted_frames_with_their_pictures_and_no_guesses(desk, tmp_path):
    track = walking_dog()
    track.points[57, DOG["left_back_paw"], 2] = 0.1
    desk.predict(dog_video(track))
    desk.do(edits.place_point(desk.subject(3), "nose", np.array([3.0, 3])))
    desk.do(suggest(desk.subject(3), {4: {"nose": (4.0, 4.0)}}))
    desk.do(edits.accept(desk.subject(57)))
    save_labels(exported([desk.document]), tmp_path / "out", "coco")
    corrected, picture = load_labels(tmp_path / "out/labels.json").pictures
    assert [number_in(read_photo(one.path)) for one in (corrected, picture)] == [3, 57]
    assert set(corrected.instances[0].points) == {"nose"}
    assert set(DOG.names) - set(picture.instances[0].points) == {"left_back_paw"}

    save_labels(exported([desk.document], confirmed_only=False), tmp_path / "walkDLC_all.csv", "dlc")
    analysed = load_labels(tmp_path / "walkDLC_all.csv").pictures
    noses = [one.instances[0].points.get("nose") for one in analysed[2:5]]
    assert (analysed[3].path.name, analysed[3].frame, len(analysed)) == ("walk.mp4", 3, 120)
    assert (noses[0].likelihood, noses[1], noses[2]) == (0.9, Keypoint(3, 3, likelihood=1), None)


def test_an_import_never_overwrites_a_correction_and_queues_the_conflict(desk, tmp_path):
    desk.do(edits.place_point(desk.subject(3), "nose", np.array([1100.0, 1100])))
    theirs = {"nose": Keypoint(1120, 1090), "withers": Keypoint(990, 1115), "tail tip": Keypoint(760, 1100)}
    a_models = {"nose": Keypoint(1120, 1090, likelihood=0.8), "withers": Keypoint(0, 0, likelihood=0.1)}
    pictures = [
        LabelledPicture(
            tmp_path / name, [Instance("dog", points, tuple(desk.subject(frame).box))], frame=frame
        )
        for name, frame, points in (
            ("walk.mp4", 3, theirs),
            ("walk.mp4", 9, a_models),
            ("gone.mp4", 0, theirs),
        )
    ]
    outcome = imported(desk.workspace, LabelSet({"dog": list(theirs)}, pictures), "dog", "dog", "imported")
    desk.do(outcome.edit)
    assert (outcome.animals, outcome.disputed, len(desk.dogs)) == (
        2,
        1,
        1,
    ) and "gone.mp4" in outcome.problems[0]
    assert desk.subject(3).points[DOG.indices("nose", "withers"), :2].tolist() == [[1100, 1100], [990, 1115]]
    assert desk.subject(9).marks[DOG.indices("nose", "withers")].tolist() == [Mark.SUGGESTED, Mark.MODEL]
    assert [desk.subject(frame).label.author for frame in (3, 9)] == [desk.history.author, "imported"]
    first = review_queue([desk.document])[0]
    assert (first.where.frame, first.reason) == (3, "two people disagree")
    desk.do(edits.take_disputed(desk.subject(3)))
    assert exported([desk.document]).pictures[0].instances[0].points == theirs


def test_a_workspaces_video_goes_to_sleap_with_its_track_and_comes_back(desk, tmp_path):
    desk.do(edits.place_point(desk.subject(3), "nose", np.array([3.0, 3])))
    labels = exported([desk.document], confirmed_only=False)
    save_labels(labels, tmp_path / "out", "sleap")
    read = sleap_io.load_slp(str(tmp_path / "out/labels.slp"))
    assert (len(read), len(read.tracks), len(read.user_labeled_frames)) == (120, 1, 1)
    assert load_labels(tmp_path / "out").instances == labels.instances
