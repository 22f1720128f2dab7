"""The detector learns from drawn and deleted boxes, and a refit is trained on what it is applied to."""

from dataclasses import replace

import numpy as np
import pytest
from builders import Desk, dog_video, stored_walk, texture, walking_dog
from PIL import Image

from painscope.core.geometry import frame_box
from painscope.core.skeleton import DOG, LEG_POINTS
from painscope.editing import edits, track_edits
from painscope.inference.detector import DenseDetector
from painscope.inference.folder import model_folder
from painscope.inference.points import HeatmapModel, pose_with_legs
from painscope.inference.refit import ScoreRefit, by_token
from painscope.media.photos import read_photo
from painscope.training.datasets import read_labels
from painscope.training.job import Job
from painscope.training.refit import boxes, points
from painscope.training.refit.next_frames import frames_to_label
from painscope.training.refit.samples import Sample


def test_a_score_refit_that_has_learned_nothing_changes_nothing():
    rng = np.random.default_rng(0)
    refit, scores = (
        ScoreRefit(np.zeros(5), np.ones(5), np.ones((6, 4)), np.zeros((4, 12))),
        rng.random((3, 4, 6)),
    )
    np.testing.assert_allclose(refit(rng.normal(size=(2, 3, 5)), scores), scores, atol=1e-3)


def test_drawn_boxes_and_deleted_tracks_are_lessons_and_a_box_drawn_again_is_not_unlearned(
    workspace, tmp_path
):
    desk = stored_walk(workspace, tmp_path / "walk.mp4")
    box, guess = desk.subject(7).box, desk.subject(7).points
    for frame in (3, 7):
        desk.do(edits.delete_box(desk.subject(frame)))
    desk.do(edits.add_box(desk.document, "dog", 7, 0.2, box * [1, 1, 1, 0.6], guess))
    found = boxes._scenes_of(desk.document)
    assert [(one.frame, len(one.drawn), len(one.deleted)) for one in found] == [(3, 0, 1), (7, 1, 0)]
    other = stored_walk(workspace, tmp_path / "a bush.mp4")
    other.do(track_edits.delete_track(other.subject()))
    assert [len(one.deleted) for one in boxes._scenes_of(other.document)] == [1] * 5


def test_a_deleted_dog_scores_lower_and_a_drawn_one_higher(data, tmp_path):
    photo = read_labels(data / "dog-stanford/val.json")[0]
    Image.fromarray(texture(0)).save(pattern := tmp_path / "pattern.png")
    drawn = boxes.Scene(str(pattern), 0, drawn=[("dog", np.array([120, 80, 160, 140.0]))])
    deleted = boxes.Scene(str(photo.path), 0, deleted=[("dog", photo.animals[0].box)])
    job = Job("detector", tmp_path, None, tmp_path, steps=100)
    refit = boxes.fit_scores(boxes.scene_tokens(job, [drawn, deleted]), np.ones(2, bool), job, "")
    taught = job.models.using(
        job.publish(refit.to_bytes(), "", ["own"], file=".safetensors", needs=("detector",))
    )

    def best(models, picture):
        return DenseDetector(models)(picture, frame_box(picture))["dog"].scores.max(initial=0)

    assert best(job.models, texture(0)) < 0.2 < 0.5 < best(taught, texture(0))
    assert best(taught, read_photo(photo.path)) < 0.2 < 0.5 < best(job.models, read_photo(photo.path))


@pytest.mark.parametrize(("file", "legs"), [("walk.mp4", "dog-legs"), ("dog.jpg", None)])
def test_a_refit_is_trained_on_the_heatmaps_that_it_is_applied_to(monkeypatch, file, legs):
    model, batches, run = pose_with_legs(model_folder()), [], HeatmapModel.before_refit
    monkeypatch.setattr(
        HeatmapModel, "before_refit", lambda own, batch: batches.append(batch) or run(own, batch)
    )
    sample = Sample(texture(0), np.array([50, 50, 200, 150.0]), np.ones((17, 3)), np.zeros(17), {}, file)
    trained_on = points._view(model, sample, np.random.default_rng(0))["heat"][:, LEG_POINTS]
    for own in ("dog-legs", None):
        heat = by_token(run(replace(model, legs=own), batches[0])[0])[0, :, LEG_POINTS].swapaxes(0, 1)
        assert np.allclose(trained_on, heat, atol=1e-3) == (own == legs)


def test_the_frames_to_label_next_are_doubtful_apart_and_from_every_file(workspace, tmp_path):
    for name, frames in (("a.mp4", [30, 33, 70]), ("b.mp4", [50])):
        track = walking_dog()
        track.points[frames, DOG["left_back_paw"], 2] = [0.4, 0.5, 0.6][: len(frames)]
        Desk(workspace, tmp_path / name, dog_video(track))
    assert frames_to_label(workspace.path, "dog")[:2] == ["a.mp4, frame 30", "b.mp4, frame 50"]
    assert (
        "a.mp4, frame 70" in (named := frames_to_label(workspace.path, "dog"))
        and "a.mp4, frame 33" not in named
    )
    Desk(workspace, tmp_path / "lost.mp4", dog_video(walking_dog(last=80)))
    assert frames_to_label(workspace.path, None) == ["lost.mp4, frame 100"]
