"""The constructed dogs are what they claim to be, and their limps are found from the pixels."""

from dataclasses import replace

import numpy as np
import pytest
from commands import run

import painscope
from painscope.core.skeleton import DOG
from painscope.findings.gait.gait import Kind, View
from painscope.inference.folder import ModelFolder
from painscope.simulation.body import PAWS, keypoints, spine_length
from painscope.simulation.capture import read_capture
from painscope.simulation.clips import Scene
from painscope.simulation.walker import Fault, Lameness, random_walker


def steady(data, kind, lameness):
    rng = np.random.default_rng(1)
    walker = replace(random_walker(read_capture(data), rng, lameness, kind), restless=0)
    return walker.motion(np.arange(160) / 40 * walker.seconds, rng)


def troughs_apart(motion, point, end):
    """The point's height in the middle of the right leg's stance, less that in the left's."""
    heights = keypoints(motion.joints)[40:120, DOG[point], 2] / spine_length(motion.joints)
    clock = motion.clocks[40:120, end].real
    return heights[clock < -0.97].mean() - heights[clock > 0.97].mean()


@pytest.mark.parametrize("kind", [Kind.WALK, Kind.PACE, Kind.TROT])
def test_a_constructed_limp_has_its_size_and_a_sound_dog_has_none(data, kind):
    sound, fore, hind = (
        steady(data, kind, lameness)
        for lameness in (
            Lameness(),
            Lameness(Fault.LIMP, "right_front", 0.09),
            Lameness(Fault.LIMP, "left_back", 0.04),
        )
    )
    assert (troughs_apart(sound, "nose", 0), troughs_apart(sound, "tail_base", 1)) == pytest.approx(
        (0, 0), abs=0.003
    )
    assert troughs_apart(fore, "nose", 0) == pytest.approx(0.09, abs=0.006)
    assert troughs_apart(hind, "tail_base", 1) == pytest.approx(-0.04, abs=0.005)


def test_a_paw_that_is_down_stays_where_it_is_and_a_carried_one_never_comes_down(data):
    motion = steady(data, Kind.TROT, Lameness(Fault.CARRIED, "left_back", 0.03))
    paws = motion.joints[:, PAWS]
    speeds = np.linalg.norm(np.gradient(paws[..., :2], axis=0), axis=2)
    assert np.median(speeds[motion.contacts > 0]) < 0.15 * speeds.mean()
    assert paws[:, 2, 2].min() > paws[:, 3, 2].min() + 50 and not motion.contacts[:, 2].any()


@pytest.mark.parametrize(
    ("view", "lameness", "sign"),
    [
        (View.SIDE, Lameness(Fault.LIMP, "left_front", 0.09), "head_nod"),
        (View.BEHIND, Lameness(Fault.LIMP, "right_back", 0.06), "hip_hike"),
        (View.OBLIQUE, Lameness(Fault.CARRIED, "left_back", 0.03), "carried"),
    ],
)
def test_a_rendered_limp_is_named_with_its_sign_and_view(data, tmp_path, view, lameness, sign):
    scene = Scene(data, 5, view, lameness, Kind.TROT)
    scene.write(tmp_path / "dog.mp4")
    gait = painscope.analyse(tmp_path / "dog.mp4").to_json()["dogs"][0]["gait"]
    assert (gait["verdict"], gait["uneven_limb"], gait["view"]) == ("uneven", lameness.limb, view)
    assert (gait["signs"][0]["sign"], gait["kind"]) == (sign, "trot")
    assert gait["stride_seconds"] == pytest.approx(scene.walker.seconds, rel=0.04)


def test_the_evaluation_counts_every_clip_and_plots_detection(data, tmp_path):
    printed = run("evaluate", "gait", "--data", data, "--clips", 1, "--checkpoints", tmp_path).output
    assert (
        "Obvious limp named, from the side or obliquely; rendered dogs with constructed limps, n = 1"
        in printed
    )
    assert "Clips captioned as abnormal called even; dog-videos, n = 1" in printed
    assert (tmp_path / "limps.png").stat().st_size > 5000


@pytest.mark.parametrize("model", ["dog-legs", "dog-gait"])
def test_the_recorded_command_builds_a_model_that_does_its_job(data, tmp_path, model):
    from painscope.analysis.smoke_test import check_model

    run("train", model, "--data", data, "--out", tmp_path, "--steps", 2, "--checkpoints", tmp_path / "runs")
    models = ModelFolder(tmp_path)
    assert models.model(model).path.parent == tmp_path
    check_model(model, models, "The trained model")
