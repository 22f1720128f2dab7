import json

import numpy as np
import pytest
from typer.testing import CliRunner
from walkers import DUTY, Walker, troubled

from painscope.cli import app
from painscope.core.skeleton import DOG, LEGS
from painscope.core.species import other_side
from painscope.dog.topline import back_arch
from painscope.findings.gait.assess import measure_gait
from painscope.findings.gait.gait import GaitRefusal, Verdict, View
from painscope.findings.gait.signs import SignName
from painscope.findings.gait.verdict import judged


def gait(**walker):
    return measure_gait(*Walker(**walker).film())


@pytest.mark.parametrize("limb", [*LEGS, None])
def test_the_limb_and_the_stride_time_are_right_however_it_is_filmed(limb):
    walkers = [troubled(seed, limb) for seed in range(40)]
    found = [measure_gait(*walker.film()) for walker in walkers]
    assert np.mean([not one.refusal and one.uneven_limb == limb for one in found]) >= 0.96
    assert {one.uneven_limb for one in found} <= {limb, None} or limb is None
    for walker, one in zip(walkers, found, strict=True):
        if not one.refusal:
            assert one.measures["stride_seconds"].mean == pytest.approx(walker.stride_seconds, rel=0.03)
            assert one.kind == walker.kind


@pytest.mark.parametrize("kind", DUTY)
def test_the_measures_are_those_that_the_walker_was_built_with(kind):
    found = gait(limb="right_front", kind=kind, rate=120)
    mean = {name: estimate.mean for name, estimate in found.measures.items()}
    assert mean["head_min_diff"] == pytest.approx(0.05, abs=0.003)
    assert mean["pelvis_min_diff"] == pytest.approx(0, abs=0.003)
    assert mean["left_back_stance_share"] == pytest.approx(DUTY[kind], abs=0.04)
    assert mean["left_back_step_length"] == pytest.approx(0.6, abs=0.03)
    assert mean["left_back_paw_lift"] == pytest.approx(0.12, abs=0.015)
    assert mean["speed"] == pytest.approx(0.6 / DUTY[kind] / 0.5, rel=0.1)
    assert (mean["head_carriage"], mean["back_slope"]) == pytest.approx((0.1, -0.05), abs=0.015)
    assert np.abs((found.strides["left_back_down"] + 0.25) % 0.5 - 0.25).max() < 1 / 30
    assert "back_arch" not in mean


def test_the_back_arch_is_measured_where_a_table_has_the_middle_of_the_back():
    times, points = Walker(direction=-1).film()
    points["mid_back"] = (points["withers"] + points["tail_base"]) / 2 - [0, 200 * 0.07]
    assert measure_gait(times, points).measures["back_arch"].mean == pytest.approx(0.07, abs=0.005)


@pytest.mark.parametrize("limb", LEGS)
@pytest.mark.parametrize("direction", [1, -1])
def test_a_carried_limb_is_named(limb, direction):
    found = gait(limb=limb, limp=0, carried=True, direction=direction, perspective=True, jitter=0.01)
    assert (found.uneven_limb, found.signs[0].name) == (limb, SignName.CARRIED)


def test_far_limbs_that_are_never_seen_are_no_limp_and_hide_none():
    for limb in (None, "left_front"):
        times, points = Walker(limb, perspective=True, jitter=0.01).film()
        near = {name: at * (np.nan if name.startswith("left") else 1) for name, at in points.items()}
        found = measure_gait(times, near)
        assert (found.refusal, found.uneven_limb) == (None, limb)


@pytest.mark.parametrize("limb", [None, "right_front", "left_back"])
def test_a_camera_that_bobs_in_step_with_the_dog_makes_no_limp_and_hides_none(limb):
    times, points = Walker(limb, limp=0.2, kind="walk", jitter=0.005, camera="treadmill").film()
    bob = np.outer(np.sin(2 * np.pi * times / 0.5), [0, 16])
    assert measure_gait(times, {name: at + bob for name, at in points.items()}).uneven_limb == limb


def test_a_leg_that_is_held_up_now_and_then_is_named_with_when():
    times, points = Walker(strides=14, camera="treadmill", jitter=0.005).film()
    _, held = Walker("right_back", 0, True, strides=14, camera="treadmill", jitter=0.005).film()
    for name in ("right_back_paw", "right_back_knee", "right_back_elbow"):
        points[name][40:60], points[name][120:160] = held[name][40:60], held[name][120:160]
    (sign, *_) = measure_gait(times, points).signs
    assert (sign.name, sign.limb) == (SignName.SKIPPING, "right_back")
    assert (sign.start, sign.end) == pytest.approx((4, 5.33), abs=0.3)


def test_a_large_nod_that_comes_and_goes_is_not_called_even():
    limping, even = (Walker("left_front", limp=limp, strides=7).film() for limp in (0.3, 0))
    limping[1]["nose"][45:] = even[1]["nose"][45:]
    found = measure_gait(*limping)
    assert found.verdict is not Verdict.EVEN and found.uneven_limb in (None, "left_front")


def test_a_sound_dog_is_even_and_the_smallest_limp_that_would_have_shown_does_show():
    found = gait(jitter=0.01)
    assert (found.verdict, found.view, found.signs) == (Verdict.EVEN, View.SIDE, [])
    assert (
        gait(limb="left_front", limp=1.2 * found.smallest_limp["head"], jitter=0.01).uneven_limb
        == "left_front"
    )


def test_a_dog_whose_head_was_not_seen_is_not_even():
    times, points = Walker(jitter=0.01).film()
    del points["nose"]
    found = measure_gait(times, points)
    assert (found.verdict, found.smallest_limp["head"]) == (Verdict.INCONCLUSIVE, None)
    assert "foreleg could have been missed" in found.in_words()


@pytest.mark.parametrize(("kind", "mimicked"), [("trot", "right_front"), ("pace", "left_front")])
def test_a_nod_with_the_pelvis_unseen_has_the_two_candidates_of_its_gait(kind, mimicked):
    times, points = Walker("right_back", limp=0.15, kind=kind, jitter=0.003).film()
    assert measure_gait(times, points).uneven_limb == "right_back"
    observed = measure_gait(times, points).observations
    observed.strides["pelvis_once"][:] = np.nan
    found = judged([observed])
    assert (found.verdict, found.candidate_limbs) == (Verdict.ABNORMAL, [mimicked, "right_back"])


def test_a_sore_right_limb_gives_positive_differences():
    measures = gait(limb="right_back", limp=0.1, rate=60).measures
    assert measures["pelvis_min_diff"].mean == pytest.approx(0.05, abs=0.01)
    assert measures["pelvis_max_diff"].mean == pytest.approx(0.05, abs=0.01)


def test_a_lame_trot_leads_though_a_sound_walk_is_longer():
    trot, walk = (
        gait(limb="left_front", limp=0.1, strides=6.5),
        gait(kind="walk", stride_seconds=0.8, strides=10),
    )
    both = judged([walk.observations, trot.observations])
    assert (both.kind, both.uneven_limb) == ("trot", "left_front")
    assert [(other.kind, other.verdict) for other in both.other_gaits] == [("walk", Verdict.EVEN)]


@pytest.mark.parametrize("limb", [None, "left_front", "right_back"])
def test_mirrored_points_give_the_mirrored_answer(limb):
    times, points = troubled(3, limb).film()
    plain = measure_gait(times, points)
    mirrored = measure_gait(times, {other_side(name): at * [-1, 1] for name, at in points.items()})
    assert (mirrored.verdict, mirrored.limbs) == (plain.verdict, tuple(map(other_side, plain.limbs)))
    assert mirrored.smallest_limp == pytest.approx(plain.smallest_limp, rel=0.01)


def test_slow_motion_that_nothing_marks_still_shows_its_limp():
    times, points = Walker("left_back", limp=0.1, kind="walk", stride_seconds=0.8, rate=120).film()
    assert measure_gait(4 * times, points).uneven_limb == "left_back"


def test_exchanged_paws_are_never_a_limp():
    for start in range(10, 90, 4):
        times, points = Walker(jitter=0.01, seed=start).film()
        left, right, span = points["left_front_paw"], points["right_front_paw"], slice(start, start + 11)
        left[span], right[span] = right[span].copy(), left[span].copy()
        assert measure_gait(times, points).uneven_limb is None


@pytest.mark.parametrize(
    ("walker", "refusal"),
    [
        ({"strides": 2.5}, GaitRefusal.TOO_FEW_STRIDES),
        ({"strides": 0.01, "stride_seconds": 500}, GaitRefusal.TOO_FEW_STRIDES),
        ({"strides": 0}, GaitRefusal.TOO_FEW_STRIDES),
        ({"missing": 0.85}, GaitRefusal.DOUBTFUL_POINTS),
    ],
)
@pytest.mark.filterwarnings("ignore:Mean of empty slice", "ignore:invalid value encountered in scalar divide")
def test_what_cannot_be_assessed_says_why(walker, refusal):
    found = gait(limb="left_front", jitter=0.01, **walker)
    assert (found.refusal, found.verdict) == (refusal, Verdict.INCONCLUSIVE)


def test_passes_in_both_directions_are_pooled():
    passes = [gait(limb="left_back", direction=way, strides=5, jitter=0.01) for way in (1, -1)]
    both = judged([one.observations for one in passes])
    assert (both.count, both.uneven_limb) == (passes[0].count + passes[1].count, "left_back")


def table_text(header, walker):
    times, points = walker.film()
    cells = np.column_stack(
        [np.arange(len(times)), *(np.column_stack([at, np.ones(len(at))]) for at in points.values())]
    )
    names = [name.replace("withers", "Neck") for name in points]
    coordinates = ("x", "y", "likelihood")
    lines = {
        "flat": [["frame", *(f"{name}_{c}" for name in names for c in coordinates)]],
        "dlc": [
            ["scorer", *["me"] * 3 * len(names)],
            ["bodyparts", *np.repeat(names, 3)],
            ["coords", *coordinates * len(names)],
        ],
    }[header]
    lines += [["" if np.isnan(value) else f"{value:g}" for value in row] for row in cells]
    return "\n".join(",".join(line) for line in lines)


@pytest.mark.parametrize("header", ["flat", "dlc"])
@pytest.mark.parametrize(
    "saved",
    [
        str,
        str.upper,
        lambda text: "\ufeffRex, Monday\r\n\r\n" + text.replace(",", ";").replace(".", ",") + "\n;;\n",
    ],
)
def test_the_command_reads_both_kinds_of_table_through_a_mapping(tmp_path, header, saved):
    (tmp_path / "t.csv").write_text(
        saved(table_text(header, Walker("right_back", missing=0.1, rate=60))), "utf-8"
    )
    (tmp_path / "map.json").write_text('{"Neck": "withers"}')
    outcome = CliRunner().invoke(
        app, ["gait", str(tmp_path / "t.csv"), "--fps", "60", "--map", str(tmp_path / "map.json")]
    )
    found = json.loads(outcome.stdout)
    assert (found["status"], found["uneven_limb"], found["stride_seconds"]) == (
        "ok",
        "right_back",
        pytest.approx(0.5, rel=0.01),
    )
    assert len(found["limbs"]["left_front"]["footfalls"]) == found["strides"] == 7


def test_a_table_without_a_mapping_is_told_what_it_lacks(tmp_path):
    (tmp_path / "t.csv").write_text(table_text("flat", Walker()))
    assert "t.csv lacks withers" in str(
        CliRunner().invoke(app, ["gait", str(tmp_path / "t.csv"), "--fps", "30"]).exception
    )


@pytest.mark.parametrize("arch", [-0.05, 0, 0.08])
@pytest.mark.parametrize("facing", [1, -1])
def test_the_back_arch_is_read_from_the_outline_and_not_from_a_coat_like_the_ground(arch, facing):
    points = np.zeros((len(DOG), 3))
    points[[DOG["withers"], DOG["tail_base"]]] = [[200 + 100 * facing, 150, 1], [200 - 100 * facing, 150, 1]]
    rows, columns = np.mgrid[:300, :400]
    # The outline is measured over the middle three quarters of the spine.
    coat = rows > 145 - 200 * arch * (1 - ((columns - 200 + 5 * facing) / 75) ** 2)
    grass = np.random.default_rng(0).normal([70, 140, 60], 12, (300, 400, 3)).astype(np.uint8)
    assert back_arch(np.where(coat[..., None], np.uint8([150, 90, 40]), grass), points) == pytest.approx(
        arch, abs=0.015
    )
    assert np.isnan(back_arch(grass, points))


def test_one_stride_with_its_sides_exchanged_hides_no_limp():
    observed = gait(limb="left_front", limp=0.2, jitter=0.003, strides=6).observations
    observed.strides["front_stance"][2] *= -1
    assert judged([observed]).uneven_limb == "left_front"


def test_a_foreleg_that_is_hidden_now_and_then_from_behind_is_not_skipping():
    observed = gait(strides=14, jitter=0.005).observations
    observed.moments["left_front_lifted"][10:30] = 1
    assert judged([observed]).uneven_limb == "left_front"
    observed.moments["bearing"][:] = -1
    assert judged([observed]).signs == []


def test_a_limp_in_one_pass_is_not_cleared_by_two_even_ones():
    times, points = Walker("left_front", limp=0.09, strides=6, jitter=0.003).film()
    others = [Walker(strides=12, jitter=0.003, seed=seed).film() for seed in (1, 2)]
    parts = [measure_gait(times, points)] + [
        measure_gait(at + 10 * n, own) for n, (at, own) in enumerate(others, 1)
    ]
    assert judged([one.observations for one in parts[1:]]).verdict is Verdict.EVEN
    assert judged([one.observations for one in parts]).verdict is not Verdict.EVEN
