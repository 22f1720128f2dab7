"""What a dog pain model may say, given what it has shown on held-out dogs."""

import csv
import hashlib
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from builders import dog_video, walking_dog
from clips import encode, frames_of
from commands import run
from msgspec import structs

import painscope
from painscope.analysis.derive import derive
from painscope.core.geometry import sigmoid
from painscope.core.overlay import Heat, Layer
from painscope.evaluation.dog_pain import measured
from painscope.evaluation.pain_table import Scored
from painscope.findings.clip_pain.calibration import calibrated
from painscope.findings.clip_pain.pain import Clip, Pain, by_frame
from painscope.inference import library
from painscope.inference.archive import read_archive, write_archive
from painscope.inference.cards import BACKGROUND_CONTROL, Figure, grade
from painscope.inference.folder import ModelFolder
from painscope.inference.stored_model import StoredModel
from painscope.records.codec import pack_result, unpack_result
from painscope.reports.overlays import export_overlay
from painscope.reports.shapes import animal_shapes
from painscope.training.clip_pain.clips import Example
from painscope.training.clip_pain.labels import labelled_videos, origins
from painscope.training.job import Job


def figure(name, value, low):
    return Figure(name, value, low, 1, 40, "own videos")


def evaluated(raw_score, tmp_path, dogs=60, room=0.0):
    """Dogs are in pain by turns. Both of a pair are filmed in one place, which differs by `room` for pain."""
    rng, labels = np.random.default_rng(0), np.arange(dogs) % 2 == 1
    backgrounds = rng.normal(size=(dogs // 2, 8)).repeat(2, axis=0) + room * labels[:, None]
    clips = [Example(str(n), "", str(n), labels[n], "", {"background": backgrounds[n]}) for n in range(dogs)]
    return measured(Scored(clips, raw_score(labels, rng)), "folds", Job("", tmp_path, None, tmp_path))


def test_a_model_at_chance_stays_near_even_odds_however_sure_it_is(tmp_path):
    found = evaluated(lambda labels, rng: rng.integers(0, 2, len(labels)).astype(float), tmp_path)
    scores = [calibrated(raw, found.evidence, found.score_curve) for raw in (0, 1)]
    assert found.evidence == "research" and scores == pytest.approx([0.5, 0.5], abs=0.101)


def test_a_model_that_is_always_sure_and_right_four_times_in_five_says_so(tmp_path):
    found = evaluated(
        lambda labels, _: (labels ^ (np.arange(200) % 10 < 2)).astype(float), tmp_path, dogs=200
    )
    scores = [calibrated(raw, found.evidence, found.score_curve) for raw in (0, 1)]
    assert found.evidence == "tested" and scores == pytest.approx([0.2, 0.8], abs=0.02)


def test_a_few_dogs_that_are_all_right_do_not_make_it_sure(tmp_path):
    found = evaluated(lambda labels, _: sigmoid(np.where(labels, 0.1, -0.1)), tmp_path, dogs=8)
    assert 0.7 < calibrated(1, found.evidence, found.score_curve) < 0.85


def test_a_model_is_not_tested_if_the_background_predicts_the_label(tmp_path):
    clean, confounded = (evaluated(lambda labels, _: 1.0 * labels, tmp_path, room=room) for room in (0, 2))
    assert (clean.evidence, confounded.evidence, confounded.score_curve) == ("tested", "research", [])
    assert "THE BACKGROUND PREDICTS THE LABEL" in confounded.in_words()


@pytest.mark.parametrize(
    ("value", "low", "expected"), [(0.55, 0.4, "tested"), (0.62, 0.53, "research"), (0.72, 0.45, "research")]
)
def test_a_control_is_at_chance_only_if_it_is_low_and_its_interval_reaches_a_half(value, low, expected):
    assert grade(figure("AUC", 0.9, 0.8), 20, 20, [figure("control", value, low)]) == expected


def stored_with(model_id, evidence):
    """The pain of a dog that was stored with the model's raw answer, 1.00, as its score."""
    result = dog_video(walking_dog())
    clip = Clip(0, 4, False, np.arange(8) / 2, 1.0, np.ones((8, 2, 2)), "", model_id, evidence)
    dogs = [result.dogs[0].with_finding(Pain(evidence, [clip]))]
    return derive(unpack_result(pack_result(replace(result, animals=dogs)), "")).dogs[0][Pain]


@pytest.mark.parametrize(("control", "evidence", "score"), [(0.5, "tested", 1), (0.95, "research", 0.6)])
def test_a_stored_grade_stands_only_if_its_cards_control_is_at_chance(
    control, evidence, score, home, tmp_path
):
    figures = [figure("Pain AUC by video", 0.9, 0.8), figure(BACKGROUND_CONTROL, control, control - 0.1)]
    shipped = ModelFolder().model("dog-pain")
    card = structs.replace(
        shipped.card, sha256=hashlib.sha256(b"x").hexdigest(), evidence="tested", figures=figures
    )
    write_archive(StoredModel.write(home / "models" / card.id, card, b"x"), tmp_path / "archive")
    pain = stored_with(card.id, "tested")
    assert library.find(card.id).card.evidence == read_archive(tmp_path / "archive")[0].evidence == evidence
    assert (pain.evidence, pain.score, pain.level is None) == (evidence, score, evidence == "research")


@pytest.mark.parametrize("model_id", [ModelFolder().card("dog-pain").id, "dog-pain-elsewhere"])
def test_a_stored_research_score_is_near_even_odds_too(model_id):
    assert stored_with(model_id, "research").score == 0.6


@pytest.mark.parametrize("table", ["dog-videos/clips.csv", "dog-videos/labels.csv", "labels.csv"])
def test_a_clinics_videos_are_its_own_whatever_their_folder_is_called(table, tmp_path):
    (tmp_path / "dog-videos").mkdir()
    encode(tmp_path / "dog-videos/01.mp4", [np.zeros((32, 32, 3), np.uint8)] * 2)
    (tmp_path / table).write_text(f"file,dog,label\n{'dog-videos/' * ('/' not in table)}01.mp4,Rex,pain\n")
    assert origins(video.content for video in labelled_videos(tmp_path, 0)) == ["own"]


def test_the_public_clips_are_known_under_any_name_and_keep_their_credit_among_others(data, tmp_path):
    public = [
        video.content for video in labelled_videos(shutil.copytree(data / "dog-videos", tmp_path / "x"), 3)
    ]
    assert origins(public) == ["dog-videos"] == origins(video.content for video in labelled_videos(data, 3))
    assert origins(public + [str(number) for number in range(40)]) == ["dog-videos", "own"]


def test_each_frames_heat_has_its_own_scale():
    heat = np.zeros((3, 4, 4), np.float16)
    heat[0, 0, 0], heat[2], heat[2, 3, 3] = 0.01, 0.8, 1
    first, blank, last = by_frame(heat)
    assert first[0, 0] == last[3, 3] == blank[3, 3] == 1 and first.sum() == last.sum() == 1


def test_the_shipped_models_number_and_heat_are_only_there_for_those_who_ask(data, tmp_path):
    pictures = frames_of(data / "dog-videos/01.mp4", 0, 126)[::6]
    video = encode(tmp_path / "dog.mp4", pictures, np.arange(len(pictures)) / 5)
    result = painscope.analyse(video)
    dog = result.dogs[0]
    heats = [
        shape
        for index in range(2, 20)
        for shape in animal_shapes(dog, index, True)
        if isinstance(shape, Heat)
    ]
    coloured = [(heat.rgba[..., 3] > 100).mean() for heat in heats]
    assert len(coloured) == 18 and min(coloured) > 0 and 0.05 < np.median(coloured) < 0.5
    run(
        "analyse",
        video,
        "--csv",
        tmp_path / "dog.csv",
        "--overlay",
        tmp_path,
        "--json",
        tmp_path / "dog.json",
    )
    pain = json.loads((tmp_path / "dog.json").read_text())["results"][0]["dogs"][0]["pain"]
    assert all(0.4 <= one["score"] <= 0.6 for one in (pain, *pain["clips"]))
    with (tmp_path / "dog.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["pain_score"] == ""
    bare = export_overlay(result, tmp_path, [Layer.BOXES, Layer.POINTS])
    # Two encodings of the same frames differ by a few grey levels. Heat would add over a hundred.
    difference = np.subtract(
        frames_of(tmp_path / "dog-overlay.mp4", 0, 20), frames_of(bare, 0, 20), dtype=int
    )
    assert np.abs(difference).max() < 60
