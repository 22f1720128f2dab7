"""CVAT's, Label Studio's and LabelMe's files, and other data sets' dog skeletons."""

import base64
import json

import pytest
from clips import encode, numbered
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from painscope.core.errors import PainscopeError
from painscope.core.skeleton import DOG
from painscope.exchange.formats import load_labels
from painscope.exchange.labels import Instance, Keypoint, LabelSet, matched_names
from painscope.exchange.tracks import read_track

CVAT = """<annotations><version>1.1</version><image id="0" name="a.png" width="200" height="100">
<skeleton label="dog"><points label="nose" outside="0" occluded="1" points="20,30"/>
<points label="withers" outside="1" occluded="0" points="5,5"/></skeleton>
<box label="dog" xtl="10" ytl="10" xbr="90" ybr="60"/>
<points label="nose" points="150,40" group_id="2"/>
<box label="dog" group_id="2" xtl="100" ytl="0" xbr="200" ybr="50"/>
<polygon label="grass" points="0,0;1,1;1,0"/></image></annotations>"""


def region(kind, label, x, y, **more):
    value = {"x": x, "y": y, "width": 40, "height": 50, f"{kind}labels": [label]}
    return {"type": f"{kind}labels", "original_width": 200, "original_height": 100, "value": value} | more


REGIONS = [
    region("rectangle", "dog", 5, 10, id="a"),
    region("rectangle", "dog", 0, 0, id="b"),
    region("keypoint", "nose", 10, 30, id="c", parentID="a"),
    region("keypoint", "nose", 20, 40, id="d"),
    {"type": "relation", "from_id": "d", "to_id": "b"},
]
STUDIO = [
    {
        "data": {"img": "/data/upload/3/0a1b2c3d-a.png"},
        "annotations": [{"result": REGIONS}, {"result": [], "was_cancelled": True}],
    }
]


def labelme(*shapes, **more):
    listed = [
        {"label": label, "points": points, "shape_type": ["point", "rectangle"][len(points) - 1]}
        | {"group_id": group}
        for label, points, group in shapes
    ]
    return {"shapes": listed, "imagePath": "..\\old\\a.png", "imageWidth": 200, "imageHeight": 100} | more


@pytest.fixture
def read(tmp_path):
    Image.new("RGB", (200, 100)).save(tmp_path / "a.png")

    def read(name, content):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return load_labels(tmp_path / name)

    return read


def test_cvat_skeletons_and_groups_become_animals(read):
    labels = read("a.xml", CVAT)
    assert labels.instances == [
        Instance("dog", {"nose": Keypoint(20, 30, True)}, (10, 10, 80, 50)),
        Instance("dog", {"nose": Keypoint(150, 40)}, (100, 0, 100, 50)),
    ]
    assert "Left out 1 shape with no point or box, such as a polygon." in labels.tally.lines()


def test_a_cvat_track_keeps_its_animal_and_interpolated_points_are_not_a_persons(read, tmp_path):
    video = encode(tmp_path / "walk.mp4", numbered(8))
    shapes = "".join(
        f'<skeleton frame="{frame}" keyframe="{key}"><points label="nose" keyframe="{key}" outside="{gone}" '
        f'points="{frame},9"/></skeleton>'
        for frame, key, gone in ((2, 1, 0), (3, 0, 0), (4, 1, 1))
    )
    meta = "<meta><task><source>walk.mp4</source></task></meta>"
    labels = read("a.xml", f'<annotations>{meta}<track id="7" label="dog">{shapes}</track></annotations>')
    assert [(one.path, one.frame) for one in labels.pictures] == [(video, 2), (video, 3)]
    assert [(one.individual, one.points["nose"]) for one in labels.instances] == [
        ("track7", Keypoint(2, 9)),
        ("track7", Keypoint(3, 9, likelihood=0.5)),
    ]


def test_label_studio_points_follow_their_parent_or_relation(read, tmp_path):
    labels = read("a.json", STUDIO)
    assert labels.pictures[0].path == tmp_path / "a.png"
    assert labels.instances == [
        Instance("dog", {"nose": Keypoint(20, 30)}, (10, 10, 80, 50)),
        Instance("dog", {"nose": Keypoint(40, 40)}, (0, 0, 80, 50)),
    ]


def test_label_studios_short_form_and_predictions(read):
    nose = region("keypoint", "nose", 10, 30)
    short = read(
        "a.json", [{"img": "a.png", "kp": [nose["value"] | {"original_width": 200, "original_height": 100}]}]
    )
    guess = {
        "data": {"img": "/data/local-files/?d=x/a.png"},
        "predictions": [{"result": [nose], "score": 0.8}],
    }
    assert short.instances[0].points == {"nose": Keypoint(20, 30)}
    assert read("b.json", guess).instances[0].points == {"nose": Keypoint(20, 30, likelihood=0.8)}


def test_a_labelme_folder_is_read_but_for_a_picture_whose_points_could_be_anyones(read, tmp_path):
    boxed = [("dog", [[90, 60], [10, 10]], None), ("dog", [[110, 10], [190, 60]], None)]
    read("a.json", labelme(*boxed, ("nose", [[150, 30]], None), ("nose", [[20, 30]], None)))
    inside = base64.b64encode((tmp_path / "a.png").read_bytes()).decode()
    read("b.json", labelme(("nose", [[1, 2]], 0), ("nose", [[3, 4]], 1), imagePath="b.png", imageData=inside))
    with pytest.raises(PainscopeError, match="two points called 'nose'"):
        read("c.json", labelme(("nose", [[1, 2]], None), ("nose", [[3, 4]], None)))
    labels = load_labels(tmp_path)
    assert [one.points["nose"].x for one in labels.instances] == [20, 150, 1, 3]
    assert labels.instances[0].box == (10, 10, 80, 50) and len(labels.tally.problems) == 1
    assert all(one.path.is_file() for one in labels.pictures)


TEXTS = {"a.xml": CVAT, "a.json": json.dumps(STUDIO), "b.json": json.dumps(labelme(("nose", [[1, 2]], 0)))}


@pytest.mark.parametrize("name", TEXTS)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(place=st.floats(0, 1), length=st.integers(0, 6), text=st.text(',;"[]{}-. 019xe', max_size=4))
def test_a_damaged_file_loads_or_is_named(read, name, place, length, text):
    start = int(place * len(TEXTS[name]))
    try:
        assert isinstance(read(name, TEXTS[name][:start] + text + TEXTS[name][start + length :]), LabelSet)
    except PainscopeError as error:
        assert name in str(error) or "a.png" in str(error)


@pytest.mark.parametrize("name", TEXTS)
def test_gait_names_a_file_of_labels(read, tmp_path, name):
    read(name, TEXTS[name])
    with pytest.raises(PainscopeError, match=r"is (CVAT|Label).*, which gait does not read"):
        read_track(tmp_path / name, DOG.names, {})


OURS = "withers tail_base left_front_elbow left_front_knee right_back_elbow right_back_knee right_back_paw"
THEIRS = [
    "back_base,tail_base,front_left_thai,front_left_knee,back_right_thai,back_right_knee,back_right_paw",
    "withers,tail_start,front_left_elbow,front_left_knee,rear_right_elbow,rear_right_knee,rear_right_paw",
    "Withers,Tail start,Left front leg: top,Left front leg: middle joint,Right rear leg: top,"
    "Right rear leg: middle joint,Right rear leg: paw",
    "Withers,TailBase,L_F_Elbow,L_F_Knee,R_B_Elbow,R_B_Knee,R_B_Paw",
    "neck,root_of_tail,left_shoulder,left_elbow,right_hip,right_knee,right_back_paw",
    "Neck,Root of tail,L_Shoulder,L_Elbow,R_Hip,R_Knee,R_B_Paw",
]


@pytest.mark.parametrize("theirs", THEIRS)
def test_a_known_skeleton_is_matched_by_anatomy(tmp_path, theirs):
    names = theirs.split(",")
    assert matched_names([*names, "neck_base"], DOG) == dict(zip(names, OURS.split(), strict=True))
    header = ",".join(f"{name}_{axis}" for name in names for axis in "xy")
    (tmp_path / "a.csv").write_text(header + "\n" + ",".join(map(str, range(2, 16))))
    _, points = read_track(tmp_path / "a.csv", DOG.names, {})
    assert [points[name][0, 0] for name in OURS.split()] == list(range(2, 16, 2))


def test_a_true_elbow_is_not_taken_for_the_carpus():
    assert matched_names([*THEIRS[4].split(","), "left_wrist"], DOG) == {"right_back_paw": "right_back_paw"}


def test_a_users_mapping_outranks_anatomy(tmp_path):
    header = ",".join(f"{name}_{axis}" for name in ["neck_end", *THEIRS[0].split(",")] for axis in "xy")
    (tmp_path / "a.csv").write_text(header + "\n" + ",".join(map(str, range(2, 18))))
    _, points = read_track(tmp_path / "a.csv", DOG.names, {"neck_end": "withers"})
    assert (points["withers"][0, 0], points["right_back_paw"][0, 0]) == (2, 16)


def test_stanfordextras_own_file_is_named_by_its_order(read):
    joints = [[10 + number, 50, int(number in (2, 9, 12))] for number in range(24)]
    entry = {"img_path": "a.png", "img_width": 200, "img_height": 100, "img_bbox": [1, 1, 90, 90]}
    labels = read("a.json", [entry | {"joints": joints}])
    (dog,) = labels.renamed(matched_names(labels.point_names, DOG)).instances
    places = {name: at.x for name, at in dog.points.items()}
    assert places == {"left_front_elbow": 12, "right_back_paw": 19, "tail_base": 22}


def test_numbers_saved_as_text_are_read_alike(read):
    as_text = json.loads(json.dumps(STUDIO), parse_int=str)
    assert read("b.json", as_text).instances == read("a.json", STUDIO).instances
