"""A finding is one folder and one line, and a species one file."""

import csv
import json
import sys

import numpy as np
import pypdf
import pytest
from builders import Desk, stored_walk, texture
from clips import encode
from commands import results, run
from msgspec import structs
from PIL import Image
from windows import open_and_wait, saved, settle

import painscope.findings
from painscope.analysis.added_species import SpeciesModels
from painscope.core.species import BUILT_IN, load_species
from painscope.editing import edits, track_edits
from painscope.editing.review import review_queue
from painscope.findings.face_scale.face import Face
from painscope.findings.face_scale.judgement import Judgement
from painscope.findings.plugins import plugins_of

IN_VIEW = """
from dataclasses import dataclass

import numpy as np

from painscope.core.animals import Finding
from painscope.core.charts import Chart, Series


@dataclass(frozen=True)
class Length(Finding):
    title = "Time in view"
    frames: int

    def to_json(self):
        return {"in_view": {"frames": self.frames}}

    def row(self):
        return {"frames_in_view": self.frames}

    def in_words(self):
        return f"It was seen in {self.frames} frames."

    def chart(self, animal):
        line = Series("seen", animal.track.times, np.ones(self.frames))
        return Chart((0, 4), (0, 2), [(1, "there")], [line])


def fits(species):
    return True


def derive(animals, context):
    return [animal.with_finding(Length(len(animal.track))) for animal in animals]
"""
EYES = ["left_eye", "right_eye"]
HARE = {
    "points": dict.fromkeys([*EYES, "chin"], "point"),
    "scale": {
        "features": {name: {"part": "eye", "at": [name], "along": EYES, "width": 0.9} for name in EYES},
        "units": {"eye": [{"unit": 1, "words": "open"}, {"unit": 2, "words": "shut"}]},
        "moderate_from": 0.5,
        "severe_from": 1.0,
    },
}


@pytest.fixture
def in_view(tmp_path, monkeypatch):
    """The folder of a new finding."""
    (folder := tmp_path / "findings/in_view").mkdir(parents=True)
    (folder / "derive.py").write_text(IN_VIEW)
    monkeypatch.setattr(painscope.findings, "__path__", [*painscope.findings.__path__, str(folder.parent)])
    yield
    for name in [name for name in sys.modules if name.startswith("painscope.findings.in_view")]:
        del sys.modules[name]


def text_of(path):
    return " ".join(word for page in pypdf.PdfReader(path).pages for word in page.extract_text().split())


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_a_new_finding_is_in_the_json_the_csv_the_window_and_the_pdf(
    in_view, qtbot, workspace, tmp_path, monkeypatch, request
):
    monkeypatch.setitem(
        BUILT_IN, "dog", structs.replace(BUILT_IN["dog"], findings=["gait", "clip_pain", "in_view"])
    )
    stored_walk(workspace, video := tmp_path / "walk.mp4")
    (entry,) = results(video, "--workspace", workspace.path, "--csv", tmp_path / "all.csv")
    assert entry["dogs"][0]["in_view"] == {"frames": 120}
    assert rows_of(tmp_path / "all.csv")[0]["frames_in_view"] == "120"
    window = request.getfixturevalue("window")
    open_and_wait(qtbot, window, video)
    ((title, sentence, chart),) = window.dog.panel.findings.parts
    assert (title.text(), sentence.text()) == ("Time in view", "It was seen in 120 frames.")
    assert sentence.isVisible() and chart.isVisible() and chart.chart.series[0].name == "seen"
    text = text_of(saved(qtbot, window, monkeypatch, window.dog.report, tmp_path / "report.pdf"))
    assert "Time in view It was seen in 120 frames. there" in text


@pytest.fixture
def add_species(home, monkeypatch):
    """With a stand-in for its models: one animal, whose eyes are shut unless the left one is above y = 70."""

    def add(description):
        (home / "species").mkdir(exist_ok=True)
        (home / "species/hare.json").write_text(json.dumps(description))

    def find(self, picture):
        box, points = (
            np.array([40.0, 40, 100, 100]),
            np.array([[60.0, 80, 0.6], [120, 80, 0.9], [90, 130, 0.9]]),
        )
        return [Face(box, 0.9, points, box, Judgement(), species=self.species)]

    def load(name, models):
        plugins_of(load_species(name))
        return SpeciesModels(name, load_species(name), models)

    monkeypatch.setattr(SpeciesModels, "load", load)
    monkeypatch.setattr(SpeciesModels, "find", find)
    monkeypatch.setattr(
        SpeciesModels, "scores", lambda _, __, ___, points: dict.fromkeys(EYES, int(points[0, 1] > 70))
    )
    return add


def test_an_added_species_is_followed_reviewed_corrected_exported_and_listed(
    add_species, in_view, workspace, tmp_path
):
    add_species(HARE | {"findings": ["in_view"]})
    video, store = encode(tmp_path / "field.mp4", [texture(1)] * 30), ("--workspace", workspace.path)
    (entry,) = results(video, "--species", "hare", *store, "--flock", "Hutch")
    assert [(one["id"], one["index"], one["standing"]) for one in entry["animals"]] == [
        (1, frame, "catch") for frame in (0, 10, 20)
    ]
    run("report", "--flock", "Hutch", *store, "--pdf", tmp_path / "list.pdf", "--csv", tmp_path / "list.csv")
    text = text_of(tmp_path / "list.pdf")
    assert "1 animal to catch" in text and "Eyes shut." in text and "It was seen in 3 frames." in text
    assert "sheep" not in text.lower() and rows_of(tmp_path / "list.csv")[0]["standing"] == "catch"

    desk = Desk(workspace, video)
    (item,) = review_queue([desk.document])
    desk.do(edits.place_point(desk.subject(item.where.frame), "left_eye", np.array([60.0, 60])))
    assert desk.document.stale and desk.document.result.animals[0].standing == "not_judged"
    assert {one["standing"] for one in results(video, *store)[0]["animals"]} == {"no_signs"}
    desk.do(edits.set_unit(desk.subject(item.where.frame), "right_eye", 1))
    desk.do(edits.accept(desk.subject(item.where.frame)))
    assert not review_queue([desk.document])
    assert {one["standing"] for one in results(video, *store)[0]["animals"]} == {"watch"}

    run("convert", workspace.path, tmp_path / "out.json", "--to", "coco")
    coco = json.loads((tmp_path / "out.json").read_text())
    assert (coco["categories"][0]["name"], coco["annotations"][0]["keypoints"][:3]) == ("hare", [60, 60, 2])


def test_a_species_with_no_scale_is_corrected_in_any_frame_and_its_track_is_cut(
    add_species, workspace, tmp_path
):
    add_species({"points": HARE["points"]})
    video = encode(tmp_path / "field.mp4", [texture(1)] * 30)
    results(video, "--species", "hare", "--workspace", workspace.path, "--overlay", tmp_path / "out")
    desk = Desk(workspace, video)
    desk.do(edits.place_point(desk.subject(10), "chin", np.array([95.0, 125])))
    desk.do(track_edits.split_track(desk.subject(20)))
    first, second = desk.document.result.animals
    assert (first.track.indices.tolist(), second.track.indices.tolist()) == ([0, 10], [20])
    assert first.track.points[1, 2].tolist() == [95, 125, 1] and first.box_at(5) is not None
    assert first.standing is None and not desk.document.stale


def test_an_added_species_is_on_the_windows_catch_list(add_species, qtbot, window, tmp_path):
    add_species(HARE)
    Image.fromarray(texture(1)).save(photo := tmp_path / "hare.png")
    open_and_wait(qtbot, window, photo)
    window.files.analyse_as("hare")
    settle(qtbot, window)
    window.go("result")
    settle(qtbot, window)
    assert window.sheep.panel.headline.detail.text() == "Eyes shut."
    for page in ("result", "inspector", "label", "flocks"):
        window.go(page)
        settle(qtbot, window)
        window.grab()
    assert window.flocks.headline.text() == "1 animal to catch"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"findings": ["gait"]}, "lists the finding 'gait'"),
        ({"findings": ["smell"]}, "lists the finding 'smell'"),
        ({"findings": ["plugins"]}, "lists the finding 'plugins'"),
        ({"every_frame": True}, "asks for every_frame"),
    ],
)
def test_a_species_that_asks_for_what_cannot_be_made_is_told_so(add_species, tmp_path, change, cause):
    add_species(HARE | change)
    Image.fromarray(texture(1)).save(photo := tmp_path / "hare.png")
    assert f"hare.json {cause}" in results(photo, "--species", "hare")[0]["message"]
