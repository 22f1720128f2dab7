import json

import cv2
import numpy as np
import pytest
from commands import results, run
from PIL import Image
from windows import open_and_wait, settle

from painscope.core.errors import PainscopeError
from painscope.core.overlay import Dot, Layer
from painscope.core.species import load_species, species_files
from painscope.ui.window import Window

EYES = ["left_eye", "right_eye"]
RABBIT = {
    "points": {"left_eye": "left eye", "right_eye": "right eye", "nose": "nose"},
    "chains": [["left_eye", "nose", "right_eye"]],
    "scale": {
        "features": {name: {"part": "eye", "at": [name], "along": EYES, "width": 0.9} for name in EYES},
        "units": {"eye": [{"unit": 1, "words": "open"}, {"unit": 2, "words": "shut"}]},
        "moderate_from": 0.5,
        "severe_from": 1.0,
    },
}


def describe(home, species):
    (home / "species").mkdir(exist_ok=True)
    (home / "species/rabbit.json").write_text(json.dumps(species))


def rabbit(path, rng, shut):
    """A drawn face. Returns its COCO annotation."""
    picture = cv2.resize(rng.integers(60, 150, (5, 6, 3), np.uint8), (320, 240))
    middle, size = rng.uniform([100, 90], [220, 150]), rng.uniform(55, 80)
    points = middle + size * np.array([[-0.42, -0.25], [0.42, -0.25], [0, 0.45]])
    cv2.circle(picture, middle.astype(int).tolist(), int(size), (235, 225, 205), cv2.FILLED)
    for eye, is_shut in zip(points, shut, strict=False):
        cv2.ellipse(
            picture,
            eye.astype(int).tolist(),
            (int(size / 5), 2 if is_shut else int(size / 5)),
            0,
            0,
            360,
            (20, 20, 20),
            cv2.FILLED,
        )
    cv2.circle(picture, points[2].astype(int).tolist(), int(size / 7), (220, 70, 110), cv2.FILLED)
    Image.fromarray(picture).save(path)
    triples = np.column_stack([points, [2] * 3]).ravel().tolist()
    return {
        "category_id": 1,
        "bbox": [*(middle - size), 2 * size, 2 * size],
        "keypoints": triples,
        "units": dict(zip(EYES, map(int, shut), strict=True)),
    }


def labels(folder, name, count, seed):
    rng, names = np.random.default_rng(seed), [f"{name}-{number}.png" for number in range(count)]
    coco = {
        "categories": [{"id": 1, "name": "Rabbit", "keypoints": ["Left Eye", "Right Eye", "Nose"]}],
        "images": [{"id": number, "file_name": file} for number, file in enumerate(names)],
        "annotations": [
            rabbit(folder / file, rng, (number % 2, number // 2 % 2)) | {"image_id": number}
            for number, file in enumerate(names)
        ],
    }
    (folder / f"{name}.json").write_text(json.dumps(coco))
    return folder / f"{name}.json"


def test_every_shipped_species_loads():
    assert {name: len(load_species(name).names) for name in species_files()} == {
        "dog": 17,
        "horse": 17,
        "sheep": 8,
    }


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"chains": [["nose", "tail"]]}, "'tail' is not among its points"),
        (
            {"points": {"left_eye": "", "right_eye": "", "nose": "", "left_ear": ""}},
            "'right_ear' is not among",
        ),
        ({"scale": RABBIT["scale"] | {"severe_from": 0.1}}, "severe_from is below"),
        ({"scale": RABBIT["scale"] | {"units": {}}}, "'eye' needs both"),
        ({"scales": {}}, "unknown field `scales`"),
    ],
)
def test_a_faulty_species_file_names_its_fault(home, change, cause):
    describe(home, RABBIT | change)
    with pytest.raises(PainscopeError, match=f"rabbit.json is not a species file .*{cause}"):
        load_species("rabbit")


def test_faulty_labels_are_listed_together(home, tmp_path):
    describe(home, RABBIT | {"points": RABBIT["points"] | {"chin": "chin"}})
    path = labels(tmp_path, "few", 2, seed=0)
    with pytest.raises(PainscopeError, match=r"(?s)marks 2 animals.*points chin.*right_eye needs examples"):
        run("train", "species", "--species", "rabbit", "--data", path)


def test_a_second_face_scale_needs_only_its_file_and_labels(qtbot, workspace, home, tmp_path):
    describe(home, RABBIT)
    training, held_out = labels(tmp_path, "train", 24, seed=0), labels(tmp_path, "val", 4, seed=1)
    photos = sorted(tmp_path.glob("val-*.png"))
    assert "painscope train species" in results(photos[0], "--species", "rabbit")[0]["message"]
    run(
        "train",
        "species",
        "--species",
        "rabbit",
        "--data",
        training,
        "--steps",
        60,
        "--checkpoints",
        tmp_path,
    )

    found = results(
        *photos, "--species", "rabbit", "--overlay", tmp_path / "out", "--csv", tmp_path / "all.csv"
    )
    assert [[animal["level"] for animal in entry["animals"]] for entry in found] == [
        ["none"],
        ["moderate"],
        ["moderate"],
        ["severe"],
    ]
    assert found[1]["animals"][0]["features"] == {
        "left_eye": {"unit": 2, "score": 1},
        "right_eye": {"unit": 1, "score": 0},
    }
    assert len(list((tmp_path / "out").iterdir())) == 4 and "severe" in (tmp_path / "all.csv").read_text()
    assert "1.000 (" in next(
        line
        for line in run("evaluate", "species", "--species", "rabbit", "--data", held_out).stdout.splitlines()
        if "PCK" in line
    )

    qtbot.addWidget(window := Window(workspace))
    window.show()
    open_and_wait(qtbot, window, photos[3])
    dict(window.files.menu()[1])["Analyse as a rabbit"]()
    qtbot.waitUntil(
        lambda: window.session.selection.entry.state == "1 rabbit sighting, 1 judged, 1 to look at",
        timeout=30_000,
    )
    settle(qtbot, window)
    window.page.layers[Layer.POINTS].trigger()
    assert sum(isinstance(shape, Dot) for shape in window.viewer.canvas.shapes) == 3
    window.close()

    describe(home, RABBIT | {"scale": RABBIT["scale"] | {"severe_from": 2}})
    assert results(photos[3], "--species", "rabbit")[0]["animals"][0]["level"] == "moderate"
    describe(home, RABBIT | {"points": RABBIT["points"] | {"chin": "chin"}})
    assert "have changed since it was trained" in results(photos[3], "--species", "rabbit")[0]["message"]
