"""A checkpoint or a cache serves only the run that made it."""

import importlib
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

from painscope.core.skeleton import SHEEP_FACE
from painscope.inference.points import SHEEP_LANDMARKS
from painscope.paper.training.keypoint_stream import fit_keypoint_stream
from painscope.training import points
from painscope.training.datasets import Photo
from painscope.training.fit import fit
from painscope.training.job import Job
from painscope.training.keys import key_of
from painscope.training.point_examples import LabelledBox, Recipe


@pytest.fixture
def job(tmp_path):
    return Job("toy", tmp_path, tmp_path, tmp_path / "runs", steps=3)


def test_a_key_sees_every_value_of_a_large_array():
    values = np.zeros(5000)
    changed = values.copy()
    changed[2500] = 1e-12
    assert key_of({"a": [values]}) == key_of({"a": [values.copy()]}) != key_of({"a": [changed]})
    assert key_of(values) != key_of(values.reshape(50, 100)) and key_of([1], 2) != key_of([1, 2])


def test_a_file_counts_by_its_content_and_a_module_by_its_source(tmp_path, monkeypatch):
    (source := tmp_path / "crop_sizes.py").write_text("PIXELS = 112")
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("crop_sizes")
    before = key_of(source), key_of(module)
    shutil.copy(source, tmp_path / "moved")
    source.write_text("PIXELS = 224")
    assert key_of(tmp_path / "moved") == before[0] != key_of(source) and key_of(module) != before[1]


@pytest.mark.parametrize("change", [{}, {"size": 5}, {"rate": 0.2}, {"outputs": 2}, {"key": "other data"}])
def test_only_the_same_run_resumes(job, change):
    def steps_taken(size=4, rate=0.1, outputs=1, key="data"):
        network, taken = torch.nn.Linear(1, outputs), []

        def draw(rng):
            return {"inputs": rng.random((size, 1), np.float32)}

        def losses(batch):
            taken.append(1)
            return {"loss": network(batch["inputs"]).float().square().mean()}

        fit(network, [torch.optim.SGD(network.parameters(), lr=rate)], draw, losses, 3, job, key=key)
        return len(taken)

    assert (steps_taken(), steps_taken(**change)) == (3, 3 if change else 0)


def test_a_point_model_is_trained_anew_for_another_picture_label_or_crop_size(job, tmp_path, monkeypatch):
    keys = []
    monkeypatch.setattr(points, "fit", lambda *_, key: keys.append(key_of(key)))
    monkeypatch.setattr(points, "Neck", lambda _: type("Neck", (torch.nn.Module,), {"width": 4})())
    monkeypatch.setattr(points, "head_optimisers", lambda _: [])
    Image.new("RGB", (40, 40), "grey").save(path := tmp_path / "a.png")
    box, count = np.array([0.0, 0, 40, 40]), len(SHEEP_FACE)
    face = LabelledBox(Photo(path, box, [], {}), box, np.ones((count, 2)), np.ones(count), 1.0)
    recipe = Recipe(SHEEP_LANDMARKS, [(1.0, [face])], 1, 1, (98,), 0, 1)
    moved = replace(recipe, pools=[(1.0, [replace(face, points=face.points + 1)])])
    for one in (recipe, recipe, moved, replace(recipe, sizes=(112,))):
        points.fit_head(one, 3, job)
    Image.new("RGB", (40, 40), "white").save(path)
    points.fit_head(recipe, 3, job)
    assert keys[0] == keys[1] and len(set(keys)) == 4


def test_the_keypoint_stream_learns_from_the_labels_that_it_is_given_this_time(job):
    tracks = list(np.random.default_rng(0).normal(size=(4, 70, 6)).astype(np.float32))
    first, second = (fit_keypoint_stream(tracks, np.full(4, label), job, "")(tracks[0]) for label in (0, 1))
    assert first < second
