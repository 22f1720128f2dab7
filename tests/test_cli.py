import csv
import json
import shutil
import sys

import numpy as np
import pytest
from commands import run, spawn
from PIL import Image

import painscope
from painscope.core.overlay import GREEN
from painscope.core.skeleton import DOG, SHEEP_FACE
from painscope.inference.folder import model_folder
from painscope.inference.stored_model import SHIPPED
from painscope.media.photos import read_photo
from painscope.media.video import Video


@pytest.fixture(scope="module")
def mixed(two_sheep, two_dogs, tmp_path_factory):
    """A folder of good and bad files, analysed by the real program with every output."""
    home = tmp_path_factory.mktemp("mixed")
    (folder := home / "Höfe").mkdir()
    exif = Image.Exif()
    exif[0x8825] = {1: "N", 2: (52.0, 12.0, 0.0)}
    Image.open(two_sheep).save(folder / "=羊.jpg", exif=exif, quality=92)
    shutil.copy(two_dogs, folder / "dogs.mp4")
    (folder / "cut.mp4").write_bytes(two_dogs.read_bytes()[:50_000])
    Image.new("RGB", (300, 200), "grey").save(folder / "wall.png")
    arguments = ["analyse", "Höfe", "gone.jpg", "--json", "-", "--csv", "out/a.csv", "--overlay", "out"]
    process = spawn(*arguments, cwd=home)
    assert process.returncode == 1, process.stderr
    return home, json.loads(process.stdout)


def test_bad_files_are_named_and_the_others_are_done(mixed):
    _, output = mixed
    assert output["format"] == 1
    assert [(entry["path"], entry["status"], entry["species"]) for entry in output["results"]] == [
        ("Höfe/=羊.jpg", "ok", "sheep"),
        ("Höfe/cut.mp4", "error", None),
        ("Höfe/dogs.mp4", "ok", "dog"),
        ("Höfe/wall.png", "ok", None),
        ("gone.jpg", "error", None),
    ]
    assert "cut.mp4 ends before its index" in output["results"][1]["message"]
    assert all(entry["dogs"] == entry["faces"] == [] for entry in output["results"][3:])


def test_the_json_of_sheep_keeps_the_contract(mixed):
    entry = mixed[1]["results"][0]
    assert (entry["width"], entry["height"], entry["sheep_judged"], entry["dogs"]) == (960, 480, 2, [])
    face = entry["faces"][0]
    assert list(face["landmarks"]) == list(SHEEP_FACE.names)
    assert (
        face["features"]["left_ear"] == {"unit": 1, "score": 0} and face["features"]["left_eye"]["unit"] == 7
    )
    assert (face["level"], face["worth_a_look"]) == ("none", False)
    assert face["score"] < 0.4 and 0 <= face["pain_probability"] < 0.2 and face["confidence"] > 0.7


def test_the_json_of_dogs_keeps_the_contract_and_equals_pythons(mixed):
    home, output = mixed
    main, other = output["results"][2]["dogs"]
    assert (main["id"], other["id"]) == (1, 2) and main["frames"][0]["box"][1] < other["frames"][0]["box"][1]
    assert [frame["time"] for frame in main["frames"]] == pytest.approx(np.arange(66) / 30, abs=1e-5)
    assert list(main["frames"][0]["keypoints"]) == list(DOG.names)
    assert main["pain"]["evidence"] == "research" and main["pain"]["clips"][0]["short"]
    assert painscope.analyse(home / "Höfe/dogs.mp4").to_json()["dogs"] == [main, other]


def test_the_csv_has_a_row_for_each_animal_and_each_file_without_one(mixed):
    rows = list(csv.DictReader((mixed[0] / "out/a.csv").read_text("utf-8-sig").splitlines()))
    assert [row["animal"] for row in rows] == ["sheep", "sheep", "", "dog", "dog", "", ""]
    assert (rows[0]["path"], rows[0]["level"], rows[0]["left_ear"]) == ("Höfe/=羊.jpg", "none", "0")


def test_overlays_are_drawn_in_place_and_carry_no_location(mixed):
    home, output = mixed
    x, y, w, h = output["results"][0]["faces"][0]["box"]
    edge = read_photo(home / "out/=羊-overlay.jpg")[int(y + h) - 1 : int(y + h) + 2, int(x + w / 2)].astype(
        int
    )
    assert np.abs(edge - GREEN).max(axis=1).min() < 45
    assert not Image.open(home / "out/=羊-overlay.jpg").getexif()
    x, y, _ = output["results"][2]["dogs"][0]["frames"][40]["keypoints"]["tail_base"]
    with Video(home / "out/dogs-overlay.mp4") as video:
        assert len(video) == 66 and video.frame(40).pixels()[int(y), int(x)].min() > 200


def test_two_inputs_of_one_name_get_two_overlays(two_sheep, tmp_path):
    other = shutil.copy(two_sheep, tmp_path)
    assert run("analyse", two_sheep, other, "--overlay", tmp_path / "out").exit_code == 0
    assert len(list((tmp_path / "out").iterdir())) == 2


def test_the_species_can_be_overridden(two_sheep):
    assert (
        json.loads(run("analyse", two_sheep, "--species", "dog", "--json", "-").stdout)["results"][0]["faces"]
        == []
    )


@pytest.mark.parametrize(
    "arguments", [[], ["a.jpg", "--species", "cat"], ["a.jpg", "--json", "a.jpg"], ["a.jpg", "--what"]]
)
def test_a_wrong_call_exits_with_2(arguments):
    assert run("analyse", *arguments).exit_code == 2


def test_an_output_that_cannot_be_written_does_not_cost_the_others(two_sheep, tmp_path):
    (tmp_path / "file").touch()
    outcome = run("analyse", two_sheep, "--json", tmp_path / "file/a.json", "--csv", tmp_path / "a.csv")
    assert outcome.exit_code == 1 and "a.json cannot be written" in outcome.stderr
    assert (tmp_path / "a.csv").exists()


def test_a_damaged_model_is_refused(two_sheep, tmp_path, monkeypatch):
    shutil.copy(model_folder().model("detector").card_path, tmp_path)
    (tmp_path / "detector.onnx").write_bytes(b"not these weights")
    monkeypatch.setenv("PAINSCOPE_MODELS", str(tmp_path))
    assert "detector.onnx is damaged" in painscope.analyse(two_sheep).message


def test_every_trained_model_ships_with_held_out_figures_and_within_the_size_limits():
    cards = [model_folder().card(name) for name in model_folder().names()]
    assert {card.name for card in cards if not card.figures} == {"backbone", "sheep-features"}
    sizes = [len(model_folder().weights(card.name)) for card in cards]
    assert max(sizes) < 45e6 and sum(file.stat().st_size for file in SHIPPED.iterdir()) < 80e6
    assert "dog-pain (research)" in run("models").stdout


def test_evaluate_prints_table_2_for_any_coco_file(data, tmp_path):
    coco = json.loads((data / "dog-stanford/val.json").read_text())
    coco["images"] = [
        image | {"file_name": str(data / "dog-stanford" / image["file_name"])} for image in coco["images"][:2]
    ]
    coco["annotations"] = [
        one for one in coco["annotations"] if one["image_id"] in {i["id"] for i in coco["images"]}
    ]
    coco["annotations"][1]["bbox"] = [0, 0, 5, 5]
    (tmp_path / "mine.json").write_text(json.dumps(coco))
    lines = run("evaluate", "dogs", "--data", tmp_path / "mine.json").stdout.splitlines()
    assert any(line.startswith("  0.500") and "Dogs found" in line for line in lines)
    assert sum("PCK@0.1, legs; mine.json" in line for line in lines) == 2


def test_without_qts_libraries_an_overlay_is_refused_and_the_rest_is_written(
    two_sheep, tmp_path, monkeypatch
):
    monkeypatch.setitem(sys.modules, "painscope.reports.overlays", None)
    outcome = run("analyse", two_sheep, "--overlay", tmp_path / "out", "--json", tmp_path / "a.json")
    assert outcome.exit_code == 1 and "Install the system libraries" in outcome.stderr
    assert json.loads((tmp_path / "a.json").read_text())["results"][0]["sheep_judged"] == 2
