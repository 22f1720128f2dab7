import csv

import numpy as np
from builders import flock_photo, judgement, texture
from msgspec.structs import replace as replace_fields
from sheep_logits import read_face

from painscope.core.results import Result
from painscope.core.scale import Standing
from painscope.findings.face_scale.judgement import FaceRefusal
from painscope.inference.cards import FLAGGED_IN_FLOCKS, Figure
from painscope.inference.folder import model_folder
from painscope.reports.flock import CATCH_COLUMNS, false_flags_note, gather
from painscope.reports.tables import write_csv

GREEN, BLURRED = judgement(), judgement(refusal=FaceRefusal.BLURRED)


def sore(probability):
    return judgement(2, 2, probability=probability)


def test_the_worst_come_first_and_totals_count_every_sheep_and_file():
    flock = gather(
        [
            flock_photo("a.jpg", texture(1), [GREEN, sore(0.4), BLURRED], faceless=2),
            Result("broken.jpg", "error", "It is empty."),
            flock_photo("b.jpg", texture(2), [judgement(probability=0.9, suspect=True)]),
        ]
    )
    assert [(one.result.path, one.number) for one in flock.sightings] == [
        ("b.jpg", 1),
        ("a.jpg", 2),
        ("a.jpg", 3),
        ("a.jpg", 1),
    ]
    assert flock.totals().startswith(
        "6 sightings of sheep in 2 files: 3 judged, 2 to look at, 0 done. 3 could not be judged, 2 of them"
    )
    assert flock.totals().endswith("only in part: broken.jpg.")


def test_a_burst_counts_once_and_keeps_its_flag():
    verdicts = ([GREEN, BLURRED], [sore(0.5), GREEN], [GREEN, BLURRED])
    burst = [
        flock_photo(f"{n}.jpg", np.roll(texture(1), n // 2, axis=1), verdicts[n], faceless=1)
        for n in range(3)
    ]
    flock = gather(burst)
    assert [(one.standing, one.repeats) for one in flock.sightings] == [
        (Standing.WATCH, 3),
        (Standing.NO_SIGNS, 3),
    ]
    assert (len(flock.faceless), flock.repeated_photos) == (1, 2)


def test_the_next_sheep_in_the_same_pen_is_another_sighting():
    pen, next_sheep = texture(1), texture(1)
    next_sheep[70:130, 30:90] = texture(2)[70:130, 30:90]
    assert (
        len(gather([flock_photo("a.jpg", pen, [GREEN]), flock_photo("b.jpg", next_sheep, [GREEN])]).sightings)
        == 2
    )


def test_the_false_flags_to_expect_come_from_ordinary_flocks():
    figures = [Figure(name=FLAGGED_IN_FLOCKS, value=0.06, low=0, high=1, count=1, data="")]
    card = replace_fields(model_folder().card("sheep-pain"), figures=figures)
    assert "among these 50 expect about 3 flagged" in false_flags_note(50, card)
    assert "In ordinary flocks" in false_flags_note(50, model_folder().card("sheep-pain"))


def folder_of(name, log_odds):
    return [
        flock_photo(f"{name}/{n}.jpg", texture(n), [read_face(pain=logits)])
        for n, logits in enumerate(log_odds)
    ]


def test_a_sheep_that_stands_out_from_its_own_flock_comes_first():
    flock = gather(folder_of("calm", [-7] * 14 + [-1.5]) + folder_of("tense", [-2.5] * 14 + [-1]))
    first, second = flock.flagged
    assert first.result.path == "calm/14.jpg" and first.reason.endswith("It stands out from its flock.")
    assert second.reason.endswith("Others in its flock look much the same.")


def test_a_flock_that_is_ill_all_over_keeps_its_flags_and_is_named():
    flock = gather(folder_of("barn", [1] * 15) + folder_of("hill", [-7] * 15))
    assert len(flock.flagged) == 15
    assert "In barn, 15 of 15 judged are flagged" in flock.totals() and "hill" not in flock.totals()


def test_a_name_like_a_formula_stays_text_in_the_csv(tmp_path):
    flock = gather([flock_photo("=1+1 羊.jpg", texture(1), [GREEN, sore(0.5)])])
    write_csv(tmp_path / "list.csv", CATCH_COLUMNS, flock.rows())
    row, _ = csv.DictReader((tmp_path / "list.csv").read_text("utf-8-sig").splitlines())
    assert (row["path"], row["sheep"], row["x"], row["reason"][:18]) == (
        "'=1+1 羊.jpg",
        "2",
        "130",
        "Ears down or back.",
    )
