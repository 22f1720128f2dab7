"""Label files as other tools write them, and what is said of whatever is left out."""

import json
from fractions import Fraction

import av
import numpy as np
import pytest
import yaml
from commands import run
from PIL import Image

from painscope.core.errors import PainscopeError
from painscope.core.species import Species, mirror_order, other_side
from painscope.exchange.formats import FORMATS, load_labels, save_labels
from painscope.exchange.labels import Keypoint
from painscope.media.photos import read_photo
from painscope.media.pictures import read_picture
from painscope.training.datasets import read_labels

ROW = "0 0.5 0.5 0.4 0.4 0.4 0.4 2 0.6 0.6 2"
SHAPE = "names: [dog]\nkpt_shape: [2, 3]\n"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def photo(path, size=(200, 100), orientation=1):
    """Black, with a white spot at nine tenths of its stored width and a fifth of its height."""
    path.parent.mkdir(parents=True, exist_ok=True)
    picture, exif = Image.new("RGB", size), Image.Exif()
    x, y = int(0.9 * size[0]), int(0.2 * size[1])
    picture.paste("white", (x - 4, y - 4, x + 4, y + 4))
    exif[274] = orientation
    picture.save(path, exif=exif.tobytes())
    return path


def spot(pixels):
    rows, columns = np.nonzero(np.asarray(pixels)[..., 1] > 128)
    return pytest.approx((columns.mean() + 0.5, rows.mean() + 0.5), abs=1)


def coco(path, *annotations, names=("nose", "withers"), **image):
    usual = {"image_id": 1, "category_id": 1, "bbox": [100, 5, 95, 90], "keypoints": [180, 20, 2, 120, 60, 2]}
    content = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 200, "height": 100} | image],
        "categories": [{"id": 1, "name": "dog", "keypoints": names}, {"id": 0, "name": "dog"}],
        "annotations": [usual | one for one in annotations or [{}]],
    }
    return write(path, json.dumps(content))


def yolo(folder, settings="train: images/train\n" + SHAPE, row=ROW, subset="train"):
    photo(folder / f"images/{subset}/a.png")
    write(folder / f"labels/{subset}/a.txt", row)
    return write(folder / "data.yaml", settings)


def said(labels):
    return "\n".join(labels.tally.lines())


def nose(labels):
    return labels.instances[0].points["nose"][:2]


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("front_left_paw", "front_right_paw"),
        ("mouth_end_left", "mouth_end_right"),
        ("Left Ear", "Right Ear"),
        ("frontLeftPaw", "frontRightPaw"),
        ("LEFT-EYE", "RIGHT-EYE"),
        ("leftear", "rightear"),
        ("earleft", "earright"),
        ("L_F_Paw", "R_F_Paw"),
        ("LFHoof", "RFHoof"),
        ("paw_fl", "paw_fr"),
        ("RL_paw", "RR_paw"),
        ("earL", "earR"),
        ("eye.l", "eye.r"),
    ],
)
def test_twins_are_paired_wherever_their_names_state_the_side(tmp_path, left, right):
    photo(tmp_path / "a.jpg")
    source = coco(tmp_path / "a.json", names=[left, right])
    run("convert", source, tmp_path / "out", "--to", "yolo", "--exchange-sides")
    written = yaml.safe_load((tmp_path / "out/data.yaml").read_text())
    assert written["flip_idx"] == [1, 0] and written["kpt_names"][0][0].lower() in (
        right.lower(),
        "right_eye",
    )


def test_a_word_that_only_holds_left_or_right_is_no_side():
    assert [other_side(name) for name in ("cleft", "upright_ear", "collar")] == [
        "cleft",
        "upright_ear",
        "collar",
    ]
    assert mirror_order(["FL", "FR", "RL", "RR", "tail"]) == [1, 0, 3, 2, 4]
    assert Species({"front_left_paw": "a point without its twin"}).names == ("front_left_paw",)


def test_coco_to_coco_keeps_units_and_a_data_sets_own_fields(tmp_path):
    photo(tmp_path / "a.jpg")
    own = {
        "units": {"left_ear": 2, "nose": "x", "right_eye": None},
        "model_labelled": {"left_ear": ["1", "x"]},
        "attributes": {"track_id": 4},
    }
    about = {"group": 0, "subset": "farm", "breed": "texel"}
    source = coco(tmp_path / "a.json", own, names=["left_eye", "right_eye"], **about)
    run("convert", source, tmp_path / "b.json", "--to", "coco")
    written = json.loads((tmp_path / "b.json").read_text())
    assert own.items() <= written["annotations"][0].items() and about.items() <= written["images"][0].items()
    run("convert", source, tmp_path / "c.json", "--to", "coco", "--exchange-sides")
    exchanged = load_labels(tmp_path / "c.json").instances[0].units
    assert exchanged == {"right_ear": ["2"], "nose": ["x"], "left_eye": ["x"]}
    lost = run("convert", source, tmp_path / "d.xml", "--to", "imglab").stderr
    assert "units of 1 animal" in lost and "group of 1 picture" in lost


@pytest.mark.parametrize(
    ("labels", "picture", "written"),
    [
        ("annotations/person_keypoints_Train.json", "images/Train/a.jpg", "a.jpg"),
        ("annotations/person_keypoints_my_set.json", "images/my_set/a.jpg", "a.jpg"),
        ("annotations/person_keypoints_val2017.json", "val2017/a.jpg", "a.jpg"),
        ("annotations/train.json", "images/a.jpg", "images/a.jpg"),
        ("result.json", "images/a.jpg", "C:\\Users\\vet\\upload\\a.jpg"),
    ],
)
def test_coco_pictures_are_found_where_each_tool_keeps_them(tmp_path, labels, picture, written):
    photo(tmp_path / "images/default/a.jpg" if "Train" in labels else tmp_path / "other/a.jpg")
    photo(tmp_path / picture)
    coco(tmp_path / labels, file_name=written)
    assert load_labels(tmp_path).pictures[0].path.resolve() == tmp_path / picture


def test_a_missing_picture_is_not_taken_for_another_of_its_name(tmp_path):
    photo(tmp_path / "img1.png")
    table = "bodyparts,nose,nose\ncoords,x,y\nlabeled-data/walk/img1.png,1,2\nlabeled-data/run/img1.png,3,4"
    labels = load_labels(write(tmp_path / "a.csv", table))
    assert len({picture.path for picture in labels.pictures}) == 2 and "find or open 2 pictures" in said(
        labels
    )


@pytest.mark.parametrize(
    "withers", [[np.nan, np.nan, 0], [np.nan, 5, 2], [None] * 3, [-1, -1, 2], [5, 5, -1]]
)
def test_a_coco_point_that_is_nowhere_is_missing(tmp_path, withers):
    source = coco(tmp_path / "a.json", {"keypoints": [180, 20, 2, *withers], "bbox": [np.nan] * 4})
    (dog,) = load_labels(source).instances
    assert (dog.points, dog.box) == ({"nose": Keypoint(180, 20)}, None)


def test_crowds_and_boxes_to_ignore_are_counted_and_are_not_animals(tmp_path):
    box = "<box top='1' left='1' width='9' height='9' {}/>"
    boxes = box.format("ignore='1'") * 3 + box.format("ignore='0'")
    for source in (
        coco(tmp_path / "a.json", {"iscrowd": 1}, {"iscrowd": True}, {"ignore": 1}, {"iscrowd": 0}),
        write(tmp_path / "a.xml", f"<dataset><images><image file='a.jpg'>{boxes}</image></images></dataset>"),
    ):
        labels = load_labels(source)
        assert len(labels.instances) == 1 and "3 animals marked as a crowd" in said(labels)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["dlc", "imglab"])
def test_labels_of_a_tool_that_ignores_exif_land_on_the_upright_photo(tmp_path, orientation, format):
    picture = photo(tmp_path / "a.jpg", orientation=orientation)
    text = {
        "dlc": "scorer,me,me\nbodyparts,nose,nose\ncoords,x,y\na.jpg,180,20",
        "imglab": "<dataset><images><image file='a.jpg'><box top='16' left='176' width='8' height='8'>"
        "<part name='nose' x='180' y='20'/></box></image></images></dataset>",
    }
    labels = load_labels(write(tmp_path / {"dlc": "a.csv", "imglab": "a.xml"}[format], text[format]))
    box = labels.instances[0].any_box
    assert nose(labels) == spot(read_photo(picture)) == tuple(box[:2] + box[2:] / 2)


@pytest.mark.parametrize(
    ("size", "orientation", "stated", "place"),
    [
        ((200, 100), 6, (200, 100), (180, 20)),
        ((400, 200), 8, (200, 100), (180, 20)),
        ((100, 50), 1, (200, 100), (180, 20)),
        ((200, 100), 6, (100, 200), (80, 180)),
        ((200, 100), 6, (200, 100), (80, 180)),
    ],
)
def test_coco_labels_are_turned_and_scaled_to_their_photo(tmp_path, size, orientation, stated, place):
    picture = photo(tmp_path / "a.jpg", size, orientation)
    source = coco(tmp_path / "a.json", {"keypoints": [*place, 2, 0, 0, 0]}, width=stated[0], height=stated[1])
    assert nose(load_labels(source)) == spot(read_photo(picture))


def test_a_picture_of_another_shape_than_stated_is_named(tmp_path):
    photo(tmp_path / "a.jpg", (100, 200))
    with pytest.raises(PainscopeError, match=r"a\.jpg is 100 x 200 pixels, but .* 200 x 100"):
        load_labels(coco(tmp_path / "a.json"))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("name", ["a.jpg", "a.heic"])
def test_a_phones_photo_is_exported_as_a_copy_that_needs_no_tag(tmp_path, format, name):
    photo(tmp_path / name, orientation=6)
    source = coco(
        tmp_path / "a.json", {"keypoints": [80, 180, 2, 0, 0, 0]}, file_name=name, width=100, height=200
    )
    save_labels(load_labels(source), tmp_path / "out", format)
    back = load_labels(tmp_path / "out")
    with Image.open(back.pictures[0].path) as copy:
        assert copy.format == "JPEG" and nose(back) == spot(copy) and not copy.getexif()


def video(path, pixel_shape=1, turn=0):
    """Two frames, stored 144 x 108, with a white spot at 120, 50."""
    path.parent.mkdir(exist_ok=True)
    pixels = np.zeros((108, 144, 3), np.uint8)
    pixels[46:54, 116:124] = 255
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 30, width=144, height=108)
        stream.codec_context.sample_aspect_ratio = Fraction(pixel_shape)
        stream.set_display_rotation(turn)
        for frame in (av.VideoFrame.from_ndarray(pixels), av.VideoFrame.from_ndarray(pixels), None):
            container.mux(stream.encode(frame))
    return path


@pytest.mark.parametrize(("turn", "place"), [(0, "120,50"), (90, "50,24")])
def test_points_in_an_anamorphic_video_are_stretched_and_written_back_as_they_were(tmp_path, turn, place):
    clip = video(tmp_path / "walk.mp4", Fraction(4, 3), turn)
    table = f"bodyparts,nose,nose,nose\ncoords,x,y,likelihood\n0,{place},0.9"
    labels = load_labels(write(tmp_path / "walkDLC_m.csv", table))
    assert nose(labels) == spot(read_picture(clip, 0))
    save_labels(labels, tmp_path / "b.csv", "dlc")
    written = (tmp_path / "b.csv").read_text().splitlines()[-1]
    assert np.array(written.split(","), float).tolist() == [0, *map(float, place.split(",")), 0.9]


@pytest.mark.parametrize(
    ("table", "name"),
    [
        ("walk_superanimal_quadruped_hrnet_w32_fasterrcnn.csv", "walk.mp4"),
        ("walkDeepCut_resnet50_dogsMay1shuffle1_5000filtered.csv", "walk.mp4"),
        ("results/DLC walk [2]DLC_Resnet50_el.csv", "DLC walk [2].MOV"),
        ("walk_2.csv", "walk_2.mp4"),
    ],
)
def test_a_model_zoo_table_finds_its_video_and_invents_no_animal(tmp_path, table, name):
    video(tmp_path / name)
    (tmp_path / "walk_.txt").touch()
    text = (
        "individuals,a0,a0,a0,a0,a0,a0,a1,a1,a1,single,single\n"
        "bodyparts,nose,nose,nose,tail,tail,tail,nose,nose,nose,gate,gate\n"
        "coords,x,y,likelihood,x,y,likelihood,x,y,likelihood,x,y\n"
        "0,-1,-1,-1,-1,-1,-1,-1,-1,-1,,\n1,20,30,0.9,70,30,0.02,0,0,0.4,5,5\n2,20,30,0.9,,,,,,,,"
    )
    labels = load_labels(write(tmp_path / table, text))
    assert labels.pictures[0].path.resolve() == tmp_path / name
    assert [[one.points for one in picture.instances] for picture in labels.pictures] == [
        [],
        [{"nose": Keypoint(20, 30, likelihood=0.9)}],
    ]
    for words in (
        "2 pictures, 1 animal, 1 point.",
        "4 points at -1",
        "1 point of a model",
        "1 point of no animal",
    ):
        assert words in said(labels)
    assert "has 2 frames" in labels.tally.problems[0]


@pytest.mark.parametrize(
    ("settings", "listed"),
    [
        ("path: .\ntrain: list.txt", "data/images/train/a.png"),
        ("Train: list.txt\nValidation: gone.txt", "./images/train/a.png"),
        ("train: [list.txt, images/train]\ntest:", "/content/dogs/images/train/a.png"),
        ("path: null\ntrain: ../images/train\nval: images\\train", ""),
        ("path: /content/dogs\nvalidation: /content/dogs/images/train", ""),
    ],
)
def test_yolo_pictures_are_found_as_each_tool_lists_them(tmp_path, settings, listed):
    write(tmp_path / "list.txt", listed)
    labels = load_labels(yolo(tmp_path, f"{settings}\n{SHAPE}"))
    assert [one.points["point_0"][:2] for one in labels.instances] == [(80, 40)] and not labels.tally.problems


@pytest.mark.parametrize(
    ("naming", "kinds"),
    [
        ("names: {0: dog}\nkpt_names: {'0': [nose, withers]}", {"dog": ["nose", "withers"]}),
        ("names: {'0': no}\nkpt_names: {no: [1, 2]}", {"no": ["1", "2"]}),
        ("names: [dog]\nkpt_names: [None, null]", {"dog": ["point_0", "point_1"]}),
        ("names: [a, b]\nkpt_names: {0: [c, d], 1: [e]}", {"a": ["c", "d"], "b": ["e", "point_1"]}),
        ("nc: 1", {"class_0": ["point_0", "point_1"]}),
    ],
)
def test_yolo_names_are_kept_however_they_are_keyed(tmp_path, naming, kinds):
    assert load_labels(yolo(tmp_path, f"train: images\nkpt_shape: [2, 3]\n{naming}")).kinds == kinds


@pytest.mark.parametrize("ending", ["", " 0.91", " 0.91 7"])
def test_yolo_predictions_stay_a_models_points(tmp_path, ending):
    labels = load_labels(yolo(tmp_path, row=f"0 0.5 0.5 0.4 0.4 0.4 0.4 1 0.6 0.6 0.01{ending}"))
    assert labels.instances[0].points == {"point_0": Keypoint(80, 40, likelihood=1)}
    assert "1 point of a model" in said(labels)


def test_yolo_points_in_pixels_and_lost_label_files_are_refused(tmp_path):
    with pytest.raises(PainscopeError, match=r"a\.txt, line 1: .* looks like pixels"):
        load_labels(yolo(tmp_path, row="0 0.5 0.5 0.4 0.4 80 40 2 120 60 2"))
    (tmp_path / "labels").rename(tmp_path / "annotations")
    with pytest.raises(PainscopeError, match=r"has a label file: that of a\.png would be"):
        load_labels(tmp_path / "data.yaml")


def test_yolo_goes_on_past_a_lost_subset_or_picture_and_fails_at_the_end(tmp_path):
    yolo(tmp_path, subset="val")
    source = yolo(tmp_path, "train: images/train\nval: images/valid\n" + SHAPE)
    photo(tmp_path / "images/train/field.png")
    write(tmp_path / "images/train/cut.png", "not a picture")
    outcome = run("convert", source, tmp_path / "a.json", "--to", "coco")
    assert outcome.exit_code == 1 and len(load_labels(tmp_path / "a.json").instances) == 1
    for words in ("val: images/valid", "labels in 1 file", "cut.png", "1 picture with no label file"):
        assert words in outcome.stderr
    with pytest.raises(PainscopeError, match="val: images/valid"):
        read_labels(source)


@pytest.mark.parametrize(
    ("settings", "written", "wrong"),
    [
        ("flip_idx: [0, 1]\nkpt_names: [left_eye, right_eye]", [1, 0], True),
        ("flip_idx: [1, 0]", [1, 0], False),
        ("flip_idx: [1, 1]", None, True),
        ("", None, False),
    ],
)
def test_flip_idx_is_checked_and_kept(tmp_path, settings, written, wrong):
    source = yolo(tmp_path / "in", f"train: images\n{SHAPE}{settings}")
    assert ("flip_idx " in run("convert", source, tmp_path / "out", "--to", "yolo").stderr) == wrong
    assert yaml.safe_load((tmp_path / "out/data.yaml").read_text()).get("flip_idx") == written


@pytest.mark.parametrize("command", ["convert", "gait"])
@pytest.mark.parametrize(
    ("name", "content", "format"),
    [
        ("a.csv", b"\x89HDF\r\n\x1a\n", "HDF5"),
        ("a.xlsx", b"PK\x03\x04\xff", "Excel"),
        ("a.zip", b"PK\x03\x04\xff", "ZIP"),
        ("a.xml", b"<annotation><object/></annotation>", "Pascal VOC"),
        ("a.json", b'[{"image_id": 1, "keypoints": [], "score": 0.5}]', "COCO results"),
    ],
)
def test_a_format_that_we_do_not_read_is_named(tmp_path, command, name, content, format):
    (tmp_path / name).write_bytes(content)
    rest = {"convert": [tmp_path / "out", "--to", "coco"], "gait": ["--fps", 30]}[command]
    with pytest.raises(PainscopeError, match=f"{name} is .*{format}.* does not read. [A-Z]"):
        run(command, tmp_path / name, *rest)


def test_a_remark_is_no_picture_and_a_macs_accents_find_theirs(tmp_path):
    picture = photo(tmp_path / "e\N{COMBINING ACUTE ACCENT}.png")
    table = "bodyparts,nose,nose\ncoords,x,y\n\N{LATIN SMALL LETTER E WITH ACUTE}.png,1,2\nChecked on 3 May."
    labels = load_labels(write(tmp_path / "a.csv", table))
    assert [one.path.samefile(picture) for one in labels.pictures] == [True] and "1 row of words" in said(
        labels
    )
