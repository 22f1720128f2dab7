import json
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
import torch
from clips import encode
from commands import as_at_home, results, run, spawn
from foreign import BOXES, blotches, seeded, simcc_onnx
from skimage.feature import haar_like_feature, haar_like_feature_coord
from skimage.transform import integral_image
from windows import open_and_wait

import painscope
from painscope.core.errors import PainscopeError
from painscope.core.geometry import iou, side
from painscope.core.skeleton import DOG, SHEEP_FACE
from painscope.core.species import FEATURES
from painscope.inference import library
from painscope.inference.folder import model_folder
from painscope.media.photos import read_photo
from painscope.paper.experiments.sheep_tables import Faces, tables
from painscope.paper.methods.cascade import COLUMNS, ROWS, ScanWindows
from painscope.paper.methods.hog import fhog
from painscope.paper.methods.landmarks import TripletLandmarks, refined_box
from painscope.paper.methods.mmpose import TopDownPose, top_down
from painscope.paper.methods.names import ANIMAL_POSE
from painscope.paper.methods.yolo import Yolo
from painscope.paper.training.cascade import corners_of
from painscope.paper.training.examples import marked_faces
from painscope.paper.training.foreign_checkpoint import read_weights
from painscope.paper.training.hrnet import HRNet
from painscope.training.imports import import_model

FIXTURES = Path(__file__).parent.parent / "fixtures"


def test_hog_equals_dlibs():
    """The fixture is what `extract_fhog_features` of dlib 19.24 gives for this picture, with cells of 10."""
    picture = np.random.default_rng(0).integers(0, 256, (56, 80, 3), np.uint8)
    np.testing.assert_allclose(fhog(picture), np.load(FIXTURES / "fhog-dlib.npy"), atol=1e-4)


def test_haar_features_equal_scikit_images():
    rng = np.random.default_rng(0)
    window, (shapes, kinds) = (
        rng.integers(0, 256, (ROWS, COLUMNS), np.uint8),
        haar_like_feature_coord(COLUMNS, ROWS),
    )
    some = np.sort(rng.choice(len(kinds), 200))
    theirs = haar_like_feature(
        integral_image(window.astype(int)),
        0,
        0,
        COLUMNS,
        ROWS,
        feature_type=kinds[some],
        feature_coord=shapes[some],
    )
    ours = ScanWindows.of(window, 1).values(np.array([corners_of(shape) for shape in shapes[some]]))[0]
    assert len(set(kinds[some])) == 5
    np.testing.assert_allclose(ours * window.std(), theirs, atol=1e-6)


def test_the_box_is_refined_as_in_a_worked_example():
    central = np.array([[40, 50], [80, 50], [60, 100], [60, 120.0]])
    # The face is 60 high, so the box is 0.4 x 100 + 1.3 x 60 high and 1.25 times as wide, around (60, 80).
    assert refined_box(np.array([0, 0, 75, 100.0]), central).tolist() == [60 - 73.75, 80 - 59, 147.5, 118]


@pytest.mark.parametrize("detector", ["paper-faces", "paper-faces-cascade"])
def test_the_sheep_papers_engine_works_as_shipped(sheep_photos, detector):
    run("models", "use", detector)
    photos, errors = sheep_photos[:8], []
    for photo, entry in zip(
        photos, results(*(photo.path for photo in photos), "--engine", "paper"), strict=True
    ):
        true = photo.animals[0]
        assert (entry["status"], entry["engine"]) == ("ok", "paper")
        for face in (face for face in entry["faces"] if iou(np.array(face["box"]), true.box) > 0.4):
            errors.append(
                np.linalg.norm(
                    np.array(list(face["landmarks"].values()))[:, :2] - true.in_order(SHEEP_FACE), axis=1
                ).mean()
                / side(true.box)
            )
            assert (face["pain_probability"] is None) == (face["level"] == "not_assessable")
    assert len(errors) >= 6 and np.median(errors) < 0.07


def test_training_the_ferns_moves_landmarks_towards_their_labels(data, monkeypatch):
    monkeypatch.setattr("painscope.paper.training.landmarks._VIEWS", 3)
    errors = []
    for steps in (1, 12):
        model_id = (
            run("train", "paper-landmarks", "--data", data, "--steps", steps).stdout.split()[1].rstrip(".")
        )
        model = TripletLandmarks(model_folder().using(library.find(model_id)))
        faces = marked_faces(data, "val")[:30]
        found = [
            model(read_photo(one.photo.path), refined_box(one.box, one.landmarks[[2, 3, 6, 7]])[None])[
                0
            ].points[:, :2]
            for one in faces
        ]
        errors.append(
            np.mean(
                [
                    np.linalg.norm(points - one.landmarks, axis=1).mean() / side(one.animal.box)
                    for points, one in zip(found, faces, strict=True)
                ]
            )
        )
    assert errors[1] < 0.8 * errors[0]


def test_the_papers_tables_tell_a_learnable_unit_from_noise():
    rng = np.random.default_rng(0)
    truth = {
        name: rng.choice([0, -1, 1] if part == "eye" else [0, 1, 2], 120) for name, part in FEATURES.items()
    }
    values = {
        name: rng.normal(0, 0.2, (120, 6)) + 3 * np.eye(6)[own] * (name != "nose")
        for name, own in truth.items()
    }
    printed = list(
        tables(Faces(values, truth, truth, np.arange(120) < 90, np.arange(120) // 3, np.arange(120) % 2 == 0))
    )
    row = next(line for line in printed[0].splitlines() if line.startswith("linear, folds by group"))
    recalls = np.array(row.split()[-16:-1], int)
    assert (np.delete(recalls, [6, 7, 8]) == 100).all() and recalls[6:9].mean() < 55
    assert len(printed) == 7 and next(
        line for line in printed[0].splitlines() if "linear, paper" in line
    ).endswith("67")


def test_what_is_missing_is_named_with_the_way_to_get_it(two_sheep, two_dogs):
    blocked = "import sys; sys.modules['dlib'] = sys.modules['torch'] = None"
    (site := two_sheep.parent / "site").mkdir(exist_ok=True)
    (site / "sitecustomize.py").write_text(blocked)
    said = spawn(
        "analyse", two_sheep, two_dogs, "--engine", "paper", without="", env={"PYTHONPATH": str(site)}
    ).stderr
    assert 'pip install ".[paper]"' in said and "yolov5su.pt" in said and "painscope models import" in said
    training = spawn("train", "dog-pain", "--data", site, without="", env={"PYTHONPATH": str(site)})
    assert training.returncode == 1 and 'pip install ".[train]"' in training.stderr


def test_the_window_runs_either_engine_and_says_which(qtbot, window, sheep_photos):
    window.settings.paper.trigger()
    assert open_and_wait(qtbot, window, sheep_photos[0].path).engine == "paper"
    assert "by the paper's method" in window.session.selection.entry.state
    window.settings.paper.trigger()
    window.open_paths([sheep_photos[0].path])
    qtbot.waitUntil(lambda: window.session.selection.result.engine == "default", timeout=30_000)


def test_hrnet_w32_has_its_published_size():
    assert sum(weight.numel() for weight in HRNet().parameters()) == pytest.approx(28.5e6, rel=0.002)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return shutil.copy, (__file__, str(self.path))


@pytest.fixture
def checkpoint(tmp_path):
    """As mmpose 0.x names its weights, and with an object that would make a file if it were unpickled."""
    weights = {
        name.replace("head.", "keypoint_head."): one for name, one in seeded(HRNet(4)).state_dict().items()
    }
    torch.save(
        {"state_dict": weights, "meta": {"sigmas": np.ones(20), "trap": Trap(tmp_path / "sprung")}},
        tmp_path / "hrnet.pth",
        _use_new_zipfile_serialization=False,
    )
    return tmp_path / "hrnet.pth"


@pytest.mark.parametrize("case", ["hrnet-small", "simcc"])
def test_our_points_are_mmposes_within_half_a_pixel(case, checkpoint, tmp_path):
    """The fixture is written by benchmarks/mmpose_parity.py."""
    (tmp_path / "simcc.onnx").write_bytes(simcc_onnx())
    import_model(checkpoint if case == "hrnet-small" else tmp_path / "simcc.onnx")
    theirs = np.array(json.loads((FIXTURES / "mmpose-answers.json").read_text())[case])
    ours = np.array(
        [top_down(model_folder().network("paper-pose"), ANIMAL_POSE, blotches(), box) for box in BOXES]
    )
    assert np.abs(ours - theirs)[..., :2].max() < 0.5 and not (tmp_path / "sprung").exists()
    np.testing.assert_allclose(ours[..., 2], theirs[..., 2], rtol=0.02, atol=0.01)
    # Animal-Pose's points 7, 6 and 17 are the withers, the tail base and the right front paw.
    shrunk = np.column_stack([BOXES[:, :2] + BOXES[:, 2:] * (1 - 1 / 1.1) / 2, BOXES[:, 2:] / 1.1])
    points = TopDownPose(model_folder())(blotches(), shrunk[:1])[0].points
    np.testing.assert_allclose(
        points[DOG.indices("withers", "tail_base", "right_front_paw"), :2],
        theirs[0, [7, 6, 17], :2],
        atol=0.5,
    )


@pytest.mark.parametrize("zipped", [False, True])
def test_a_checkpoint_as_mmpose_publishes_it_is_read_and_runs_no_code(zipped, tmp_path):
    """Its publish_model.py writes torch's older format, with the data set's arrays and the run's settings."""
    meta = {
        "dataset_meta": {"sigmas": np.ones(20, np.float32), "colours": np.zeros((20, 3), np.uint8)},
        "score": np.float64(0.7),
        "settings": defaultdict(list, seen={1, 2}),
        "trap": Trap(tmp_path / "sprung"),
    }
    weights = {"module.head.weight": torch.arange(3.0)}
    path = tmp_path / "hrnet-1aa7f075_20210426.pth"
    torch.save({"meta": meta, "state_dict": weights}, path, _use_new_zipfile_serialization=zipped)
    assert read_weights(path)["head.weight"].tolist() == [0, 1, 2] and not (tmp_path / "sprung").exists()
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(PainscopeError, match="Download it again"):
        import_model(path)


def test_weights_of_another_kind_are_refused_with_the_cause(tmp_path):
    torch.save({"state_dict": {"fc.weight": torch.zeros(2, 2)}}, tmp_path / "other.pth")
    (tmp_path / "faces.dat").write_bytes(b"\x01\x01nothing")
    (tmp_path / "simcc.onnx").write_bytes(simcc_onnx())
    for name, points, cause in (
        ("other.pth", None, "not a checkpoint of mmpose's HRNet"),
        ("faces.dat", None, "not a dlib cnn_face_detection_model_v1"),
        ("simcc.onnx", list(DOG.names), "It gives 20 points, and 17 are named"),
    ):
        with pytest.raises(PainscopeError, match=cause):
            import_model(tmp_path / name, points)
    assert all(model.shipped for model in library.all_models())


# Saves an untrained network as Ultralytics does, with its scores raised so that it finds a few dogs.
MAKE_YOLO = """
import json, sys, torch, painscope
from foreign import blotches, seeded
from ultralytics import YOLO
from ultralytics.nn.autobackend import AutoBackend
from ultralytics.nn.tasks import DetectionModel, PoseModel
AutoBackend.warmup = lambda *_, **__: None  # It only imports torchvision.
path, names = sys.argv[1], sys.argv[2:]
torch.manual_seed(0)
if names:
    model = PoseModel("yolo11n-pose.yaml", nc=2, data_kpt_shape=(len(names), 3), verbose=False)
else:
    model = DetectionModel("yolov5n.yaml", nc=2, verbose=False)
model.names, model.kpt_names, model.task = {0: "cat", 1: "dog"}, {1: names}, "pose" if names else "detect"
for layer in model.modules():
    if isinstance(layer, torch.nn.BatchNorm2d):
        layer.momentum = 1
small = torch.tensor(blotches()[:320:2, :384:2]).permute(2, 0, 1) / 255
model.train()(torch.stack([small, small.flip(1), small.flip(2), small.flip(0)]))
for level, bias in zip(model.model[-1].cv3, (-30, -30, -0.8)):
    level[-1].bias.data[:] = bias
    level[-1].weight.data *= 0.3
torch.save({"model": model.eval(), "train_args": {"imgsz": 160, "task": model.task}}, path)
(found,) = YOLO(path)(blotches()[:, :, ::-1].copy(), classes=[1], verbose=False)
print(json.dumps([found.boxes.data.tolist(), found.keypoints.data.tolist() if names else None]))
"""


@pytest.fixture
def with_ultralytics(tmp_path):
    folders = (Path(sys.prefix, "yolo"), Path(__file__).parent.parent)
    return {"PYTHONPATH": ":".join(map(str, folders)), "YOLO_CONFIG_DIR": str(tmp_path)}


@pytest.mark.parametrize("names", [[], [*reversed(DOG.names)]], ids=["detector", "pose"])
def test_yolo_weights_give_ultralytics_own_answers_and_run_a_video(
    names, checkpoint, with_ultralytics, tmp_path
):
    made = subprocess.run(
        [sys.executable, "-c", MAKE_YOLO, tmp_path / "dogs.pt", *names],
        env=as_at_home(**with_ultralytics),
        capture_output=True,
        text=True,
    )
    assert made.returncode == 0, made.stderr
    boxes, points = (np.array(one) for one in json.loads(made.stdout.splitlines()[-1]))
    imported = spawn("models", "import", tmp_path / "dogs.pt", without="", env=with_ultralytics)
    assert "It is in use" in imported.stdout, imported.stderr
    yolo, picture = Yolo(model_folder()), blotches()
    found = yolo.detect(picture, np.zeros(4))["dog"]
    assert len(found) == len(boxes) > 0
    np.testing.assert_allclose(
        np.hstack([found.boxes[:, :2], found.boxes[:, :2] + found.boxes[:, 2:]]), boxes[:, :4], atol=0.5
    )
    if names:
        ours = yolo.pose(picture, found.boxes[:1])[0].points[::-1]
        np.testing.assert_allclose(ours.clip(0, [480, 360, 1]), points[0], atol=0.5)
    else:
        import_model(checkpoint)
    result = painscope.analyse(
        encode(tmp_path / "still.mkv", [picture] * 6, codec="ffv1", pix_fmt="bgr0"), "dog", engine="paper"
    )
    assert result.engine == "paper" and result.dogs, result.message
    for dog in result.dogs:
        assert len(dog.track) == 6 and iou(found.boxes, dog.track.boxes[-1]).max() > 0.99


def test_yolo_weights_cannot_run_code(with_ultralytics, tmp_path):
    torch.save({"model": Trap(tmp_path / "sprung")}, tmp_path / "dogs.pt")
    refused = spawn("models", "import", tmp_path / "dogs.pt", without="", env=with_ultralytics)
    assert "dogs.pt cannot be used" in refused.stderr and not (tmp_path / "sprung").exists()
