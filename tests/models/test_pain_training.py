import csv
import shutil
from dataclasses import replace

import numpy as np
import pypdf
import pytest
from builders import Desk, dog_video, walking_dog
from clips import encode
from commands import results, run
from hypothesis import given
from hypothesis import strategies as st
from torch import Tensor, nn, rand

import painscope
from painscope.core.errors import PainscopeError
from painscope.core.geometry import grown
from painscope.editing import edits, track_edits
from painscope.editing.stored import analyse_in
from painscope.editing.visits import file_under
from painscope.evaluation import pain_table
from painscope.evaluation.pain_table import background_warning, run_row
from painscope.findings.clip_pain.pain import Pain
from painscope.inference import library
from painscope.paper.experiments import cues as pain_cues
from painscope.paper.experiments.dog import report
from painscope.training.clip_pain import rows as pain_rows
from painscope.training.clip_pain.clips import Example
from painscope.training.clip_pain.i3d import inflated
from painscope.training.clip_pain.labels import labelled_videos
from painscope.training.clip_pain.protocol import Protocol
from painscope.training.clip_pain.splits import splits, untested_split, with_shuffled_labels
from painscope.training.clip_pain.two_stream import Streams
from painscope.training.job import Job


def pdf_text(path):
    return " ".join(word for page in pypdf.PdfReader(path).pages for word in page.extract_text().split())


def tiny(path, shade):
    return encode(path, [np.full((32, 32, 3), shade, np.uint8)] * 2)


def test_every_problem_of_a_table_is_listed_at_once(tmp_path):
    shutil.copy(tiny(tmp_path / "a.mp4", 1), tmp_path / "copy.mp4")
    tiny(tmp_path / "b.mp4", 50)
    (tmp_path / "note.mp4").write_text("no video")
    rows = "file,dog,label\na.mp4,Rex,pain\ncopy.mp4,Fido,pain\ngone.mp4,Max,pain\nb.mp4,,pain\n"
    rows += "b.mp4,Bo,maybe\nnote.mp4,Al,1\n"
    (tmp_path / "list.csv").write_text(rows)
    with pytest.raises(PainscopeError) as refusal:
        labelled_videos(tmp_path, least_dogs=3)
    causes = (
        "line 4: ",
        "gone.mp4 does not exist",
        "line 5: the dog has no name",
        "'maybe' is not known",
        "note.mp4 is not a video",
        "(a.mp4 and copy.mp4) is under two dogs",
        "0 dogs never in pain",
    )
    assert [cause for cause in causes if cause not in str(refusal.value)] == []


def test_a_table_is_read_as_people_type_it(tmp_path):
    for shade, name in enumerate("abcd"):
        tiny(tmp_path / f"{name}.mp4", 40 * shade)
    rows = "Our clinic\n\nDog;Label;File\nRex;Orthopedic pain;a.mp4\n rex ;NO PAIN;b.mp4\n\n"
    rows += "Bo;neuro;c.mp4\nAl;0;d.mp4\nNew;;e.mp4\n"
    (tmp_path / "list.csv").write_text(rows)
    assert [(one.dog, one.in_pain, one.kind) for one in labelled_videos(tmp_path, 1)] == [
        ("rex", True, "orthopaedic"),
        ("rex", False, ""),
        ("bo", True, "neurological"),
        ("al", False, ""),
    ]


def test_a_workspace_gives_its_patients_labels_for_videos_and_for_clips(workspace, tmp_path):
    for shade, (name, span, in_pain) in enumerate(
        (("Rex", (0.0, 4.0), True), ("Bo", None, False), ("", None, True))
    ):
        desk = Desk(workspace, tiny(tmp_path / f"{shade}.mp4", 40 * shade), dog_video(walking_dog()))
        desk.do(track_edits.label_pain(desk.document, desk.dogs[0], span, in_pain, "Neurological"))
        file_under(workspace, desk.recording.id, name, "2027-01-02")
    with pytest.raises(PainscopeError, match=r"2\.mp4 has a pain label but no patient"):
        labelled_videos(workspace.path, 1)
    workspace.recordings.remove(desk.recording.id)
    rex, bo = labelled_videos(workspace.path, 1)
    assert (rex.dog, rex.kind, rex.label_at(2), rex.label_at(5), bo.label_at(5)) == (
        "rex",
        "neurological",
        True,
        None,
        False,
    )


@given(st.integers(6, 40), st.integers(6, 40), st.booleans(), st.integers(0, 99))
def test_no_dog_is_on_two_sides_and_every_side_has_both_classes(in_pain, others, rotate, seed):
    # Each dog in pain also has a video from after its treatment.
    clips = [
        Example(f"{dog} {n}", "", str(dog), dog < in_pain and n == 0, "", {})
        for dog in range(in_pain + others)
        for n in (0, 1)
    ]
    folds = splits(clips, Protocol(rotate=rotate), seed)
    for split in [*folds, untested_split(clips, Protocol(), seed)]:
        sides = [side for side in (split.training, split.stopping, split.test) if side]
        assert sum(len({clip.dog for clip in side}) for side in sides) == in_pain + others
        assert all({clip.in_pain for clip in side} == {True, False} for side in sides)
    tested = {clip.dog for split in folds for clip in split.test}
    assert len(tested) == (in_pain + others if rotate else pytest.approx(0.13 * (in_pain + others), abs=1))


def test_an_inflated_network_gives_a_still_video_the_pictures_answer():
    flat, picture = (
        nn.Sequential(nn.Conv2d(3, 4, 3, 2, 1, bias=False), nn.BatchNorm2d(4), nn.MaxPool2d(3, 2, 1)).eval(),
        rand(1, 3, 16, 16),
    )
    expected: Tensor = flat(picture).detach()
    middle = inflated(flat, 3).eval()(picture[:, :, None].repeat(1, 1, 3, 1, 1))[:, :, 1]
    np.testing.assert_allclose(middle.detach(), expected, atol=1e-5)


@pytest.fixture
def job(tmp_path):
    return Job("cues", tmp_path, tmp_path, tmp_path)


def test_the_networks_learn_a_known_cue_and_grad_cam_points_at_it(job, tmp_path, monkeypatch):
    """With narrow layers, for speed. `painscope experiment cues` does the same at the paper's size."""
    monkeypatch.setattr(
        pain_rows, "Streams", lambda *streams, pixels: Streams(*streams, pixels, channels=8, kernel=3)
    )
    monkeypatch.setattr(pain_table, "splits", lambda *arguments: splits(*arguments)[:1])
    protocol, clips = Protocol(pixels=80, epochs=5, batch=8), pain_cues.constructed(job, 80)
    # The pictures alone must carry the cue, or the heat would have nothing to show.
    pictures = [
        replace(
            clip, kind="orthopaedic" * clip.in_pain, inputs=clip.inputs | {"poses": 0 * clip.inputs["poses"]}
        )
        for clip in clips
    ]
    outcomes = [
        run_row("lstm64", clips, protocol, job),
        run_row("two-stream-32", pictures, protocol, job, strips=99),
        run_row("ours", clips, protocol, job),
    ]
    assert all(np.mean([fold.metrics()[2] for fold in outcome.folds]) > 0.95 for outcome in outcomes)
    assert pain_cues.heat_on_cue(outcomes[1]).value > 0.6
    text = report(pictures, outcomes, protocol, tmp_path)
    assert "Orthopaedic pain, by video" in text and "137,922" in text and "--pixels 80 --epochs 5" in text
    pages = pypdf.PdfReader(tmp_path / "report.pdf").pages
    assert sum(len(page.images) for page in pages) >= 4 and "Loss by epoch" in pdf_text(
        tmp_path / "report.pdf"
    )
    with (tmp_path / "table.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["paper F1"] == "58.8"


def test_the_controls_are_at_chance_unless_the_background_tells(job):
    protocol, clips = Protocol(rotate=True), pain_cues.constructed(job, 16, dogs=80, each=1)
    shuffled = [
        run_row("lstm64", with_shuffled_labels(clips, seed), replace(protocol, epochs=6), job)
        for seed in range(4)
    ]
    assert np.mean([outcome.pooled.metrics()[2] for outcome in shuffled]) == pytest.approx(0.5, abs=0.1)
    assert background_warning([run_row("background", clips, protocol, job)]) is None
    telling = pain_cues.constructed(job, 16, each=1, telling_scenes=True)
    assert background_warning([run_row("background", telling, protocol, job)]).startswith(
        "THE BACKGROUND PREDICTS"
    )


def test_a_clinics_model_earns_tested_and_with_it_levels_and_a_place_in_reports(walk, workspace, tmp_path):
    """Each "dog" is a stretch of one clip, and "pain" is a red patch on its flank."""
    rows, small = ["file,dog,label"], [picture[::2, ::2][:170, :304] for picture in walk]
    track = painscope.analyse(encode(tmp_path / "whole.mp4", small)).dogs[0].track
    patched = [picture.copy() for picture in small]
    for index, box in zip(track.indices, track.boxes, strict=True):
        x, y, width, height = grown(box, 0.3).astype(int)
        patched[index][y : y + height, x : x + width, 0] = 230
    for dog in range(42):
        encode(
            tmp_path / f"{dog}.mp4", (patched if dog % 2 else small)[dog : dog + 60 : 6], np.arange(10) / 4
        )
        rows += [f"{dog}.mp4,dog {dog},{dog % 2}"] if dog < 40 else []
    (tmp_path / "list.csv").write_text("\n".join(rows))
    common = ("--data", tmp_path, "--checkpoints", tmp_path / "runs")
    model_id = run("train", "dog-pain", *common, "--row", "ours").stdout.split()[1].rstrip(".")
    run("models", "use", model_id)
    assert [results(tmp_path / "41.mp4")[0]["dogs"][0]["pain"][key] for key in ("evidence", "level")] == [
        "research",
        None,
    ]
    analyse_in(workspace, str(tmp_path / "41.mp4"))

    said = run("evaluate", "dog-pain", *common).stdout
    assert "(tested)" in said and not library.find(model_id).card.warnings
    assert analyse_in(workspace, str(tmp_path / "41.mp4")).dogs[0][Pain].evidence == "tested"
    calm, sore = (entry["dogs"][0]["pain"] for entry in results(tmp_path / "40.mp4", tmp_path / "41.mp4"))
    assert (calm["evidence"], calm["level"]) == ("tested", "none") and sore["level"] in ("moderate", "severe")
    run("report", tmp_path / "41.mp4", "--pdf", tmp_path / "visit.pdf")
    assert "Pain score: 0." in pdf_text(tmp_path / "visit.pdf")

    # One dog fewer than 20 of a class is not enough, however good the score.
    (tmp_path / "list.csv").write_text("\n".join(rows[:-1]))
    fewer = run("train", "dog-pain", *common, "--row", "ours").stdout.split()[1].rstrip(".")
    assert "(research)" in run("evaluate", "dog-pain", *common, "--model", fewer).stdout

    run("models", "use", "dog-pain")
    desk = Desk(workspace, tmp_path / "41.mp4")
    desk.do(edits.place_point(desk.subject(), "nose", np.array([5.0, 5])))
    pain = analyse_in(workspace, str(tmp_path / "41.mp4")).dogs[0][Pain]
    assert pain.evidence == "research" and {clip.model for clip in pain.clips} == {
        library.find("dog-pain").card.id
    }
