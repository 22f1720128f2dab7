"""What users stored with earlier versions opens whole. Findings are derived, so they are not pinned here."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import numpy as np
import pytest
import safetensors.numpy
from builders import face, texture
from commands import run

from painscope.analysis.engine import default_engine
from painscope.core.corrections import CaptureRate, LeftOut, Mark
from painscope.core.errors import PainscopeError
from painscope.core.skeleton import DOG, SHEEP_FACE
from painscope.core.species import FEATURES, load_species
from painscope.editing.document import Document
from painscope.editing.stored import analyse_in
from painscope.findings.clip_pain.pain import Pain
from painscope.findings.face_scale.face import faces_of
from painscope.findings.gait.gait import Gait
from painscope.findings.gait.summary import gait_features
from painscope.inference import library
from painscope.records.workspace import Workspace
from painscope.sheep.classifiers import Classifiers
from painscope.sheep.describe import describe
from painscope.ui.window import Window

FIXTURES = Path(__file__).parent.parent / "fixtures/format-1"
NOSE = DOG["nose"]


@pytest.fixture
def clinic(tmp_path):
    with Workspace(shutil.copytree(FIXTURES, tmp_path / "clinic") / "clinic.painscope") as workspace:
        yield workspace


def document(workspace, name):
    (recording,) = (one for one in workspace.recordings.all() if Path(one.path).name == name)
    workspace.recordings.check_content(recording)
    return Document.load(workspace, recording)


def test_patients_visits_and_settings_are_kept(clinic):
    animals = clinic.animals.all()
    assert {(one.name, one.species, one.notes) for one in animals.values()} == {
        ("Rex", "dog", "Bites when his paw is held"),
        ("Béla", "dog", ""),
        ("UK 0042", "sheep", ""),
        ("", "sheep", ""),
    }
    visits = clinic.animals.visits()
    assert [(animals[one.animal].name, one.date, one.medication, one.grade, one.note) for one in visits] == [
        ("Rex", "2026-03-01", "", "3", "Worse after rest"),
        ("Rex", "2026-04-01", "Meloxicam 0.1 mg/kg", "1", ""),
        ("Béla", "2026-05-01", "", "", "No video: seen by telephone"),
    ]
    videos = [[Path(one.path).name for one in clinic.recordings.of_visit(visit.id)] for visit in visits]
    assert videos == [["march.mp4"], ["april.mp4"], []]
    assert (clinic.setting("author"), clinic.setting('names dog ["snout"]')) == ("Tester", {"snout": "nose"})
    assert {one.species for one in clinic.recordings.all()} == {None, "dog", "sheep", "rabbit"}


def test_a_dogs_track_and_clips_are_kept(clinic):
    (dog,) = document(clinic, "march.mp4").result.dogs
    assert dog.track.indices.tolist() == list(range(120))
    np.testing.assert_allclose(dog.track.points[:, NOSE, ::2], [[350, 0.9]] * 120)
    np.testing.assert_allclose(dog.track.arches, 0.03)
    assert [(clip.start, round(clip.end)) for clip in dog[Pain].clips] == [(0, 4)]


def test_a_gait_is_derived_from_the_track_whatever_was_stored(clinic):
    ((content,),) = clinic.database.rows("SELECT result FROM predictions WHERE recording = 1")
    stored = msgspec.msgpack.decode(content)
    stored["dogs"][0]["gait"] = {"uneven_limb": "left_back", "hindrance": "one that no longer exists"}
    clinic.database.rows(
        "UPDATE predictions SET result = ? WHERE recording = 1", msgspec.msgpack.encode(stored)
    )
    result = document(clinic, "march.mp4").result
    assert result.dogs[0][Gait].uneven_limb == "right_front"
    clinic.save_prediction(1, result, "test models")
    ((content,),) = clinic.database.rows("SELECT result FROM predictions WHERE recording = 1")
    assert "gait" not in msgspec.msgpack.decode(content)["animals"][0]


def test_every_kind_of_correction_to_a_dog_still_applies(clinic):
    april = document(clinic, "april.mp4")
    assert len({type(one) for one in april.corrections.values()}) == 9
    dog, *others = april.result.dogs
    assert dog.track.indices.tolist() == [frame for frame in range(120) if frame not in (10, 71)]
    assert [other.track.indices[[0, -1]].tolist() for other in others] == [[0, 11], [12, 19]]
    assert dog.track.points[5, NOSE].tolist() == [301.5, 99, 1]
    assert dog.track.boxes[9].tolist() == [10, 60, 360, 240]
    assert (dog.work.marks[6, NOSE], dog.work.marks[7, DOG["left_back_paw"]]) == (Mark.SUGGESTED, Mark.HIDDEN)
    predicted = april.prediction.dogs[0].track.points[31, DOG["left_front_paw"]]
    np.testing.assert_allclose(dog.track.points[dog.track.row(31), DOG["right_front_paw"]], predicted)
    accepted, imported = (dog.work.labels[frame][1] for frame in (8, 11))
    assert (accepted.confirmed, accepted.author) == (True, "Tester")
    assert (imported.points["collar"].at, imported.disputed["nose"].at) == ((1, 2), (3, 4))
    said = [(one.span, one.in_pain, one.note) for one in dog.work.pain_labels.values()]
    assert said == [(None, True, "Orthopaedic"), ((0, 2), False, "")]
    assert list(april.corrections.values())[-2:] == [
        LeftOut(3.5, 4, author="Tester"),
        CaptureRate(60, author="Tester"),
    ]
    assert [answer.clip.start for answer in april.rescored.values()] == [0]


def test_sheep_keep_their_tags_notes_checks_and_hand_scores(clinic):
    flock = document(clinic, "flock.png")
    tagged, scored, moved = faces_of(flock.result)
    assert [one.label.check for one in faces_of(flock.result)] == ["treated", "checked", "fine"]
    assert clinic.animals.all()[tagged.label.animal].name == "UK 0042"
    assert tagged.label.note == "Footrot, left hind"
    assert list(tagged.judgement.scores.values()) == [2, 2, 1, 1, 1]
    assert (tagged.judgement.probability, tagged.judgement.heat.shape) == (0.93, (7, 7))
    assert list(scored.judgement.scores.values()) == [1, None, 0, 0, 2]
    assert moved.landmarks[SHEEP_FACE["nose"], :2].tolist() == [301, 128]
    assert (len(flock.result.faceless), len(flock.rescored)) == (1, 1)
    assert flock.result.scene[:2] == tagged.portrait[:2] == b"\xff\xd8"


def test_every_cause_of_a_refusal_is_still_known(clinic):
    unjudged = document(clinic, "unjudged.png").prediction
    assert (unjudged.engine, len({one.judgement.refusal for one in faces_of(unjudged)})) == ("paper", 10)


def test_sheep_in_a_video_keep_their_corrections(clinic):
    tagged, scored = faces_of(document(clinic, "race.mp4").result)
    assert (tagged.index, clinic.animals.all()[tagged.label.animal].name) == (0, "UK 0042")
    assert (scored.index, scored.judgement.scores["nose"]) == (10, 1)


@pytest.mark.parametrize(("name", "frames"), [("stopped-dog.mp4", 24), ("stopped-sheep.mp4", 30)])
def test_a_stopped_analysis_can_be_finished(clinic, name, frames):
    stopped = document(clinic, name).result
    assert (stopped.stopped, stopped.frame_count, len(stopped.animals)) == (True, 16, 1)
    finished = analyse_in(clinic, stopped.path)
    assert (finished.status, finished.frame_count) == ("ok", frames)


def test_an_added_species_keeps_its_result_and_its_file_still_loads(clinic, home):
    (rabbit,) = faces_of(document(clinic, "rabbit.png").result)
    assert (rabbit.judgement.scores, rabbit.landmarks[2].tolist()) == (
        {"left_eye": 1, "right_eye": 0},
        [150, 150, 0.8],
    )
    (home / "species").mkdir()
    shutil.copy(FIXTURES / "rabbit.json", home / "species")
    assert load_species("rabbit") == rabbit.species
    assert rabbit.species.names == ("left_eye", "right_eye", "nose")


def test_a_list_never_shows_an_older_versions_summary(qtbot, clinic):
    clinic.database.rows("UPDATE findings SET summary = 'No limb stands out', worst = 'WORTH_A_LOOK'")
    qtbot.addWidget(window := Window(clinic))
    entries = window.session.library.entries
    assert not any("stands out" in entry.state or entry.listing.standing for entry in entries)
    qtbot.waitUntil(lambda: all(entry.listing.current for entry in entries), timeout=60_000)
    assert "right foreleg" in entries[0].state and entries[3].listing.standing.flagged
    assert [one.listing for one in clinic.recordings.all()] == [entry.listing for entry in entries]


def test_the_file_is_backed_up_as_it_was_before_its_format_changes(clinic):
    (backup,) = clinic.database.backups.all()
    with closing(sqlite3.connect(backup)) as before:
        assert before.execute("PRAGMA user_version").fetchall() == [(1,)]


def test_an_old_workspace_that_is_read_only_opens_all_the_same(tmp_path, monkeypatch):
    path, connect = shutil.copytree(FIXTURES, tmp_path / "clinic") / "clinic.painscope", sqlite3.connect

    def read_only(name, **options):
        return connect(f"{name.as_uri()}?mode=ro" if name == path else name, uri=True, **options)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    with Workspace(path) as workspace:
        assert len(faces_of(document(workspace, "flock.png").result)) == 3
        with pytest.raises(PainscopeError, match="is read-only"):
            workspace.animals.add("Bo", "dog")
    assert path.read_bytes() == (FIXTURES / path.name).read_bytes()


def put_to_use(archive):
    run("models", "import", FIXTURES / f"{archive}.painscope-model")
    (model,) = filter(library.is_own, library.all_models())
    run("models", "use", model.card.id)
    return default_engine()


@pytest.mark.parametrize(
    ("job", "role", "point", "box", "taught"),
    [
        ("dog-pose", "quick_pose", DOG["withers"], [20, 60, 345, 245], [150, 130]),
        ("sheep-landmarks", "exact_landmarks", SHEEP_FACE["nose"], [10, 50, 100, 100], [30, 130]),
    ],
)
def test_a_retrained_point_model_still_puts_its_point_where_it_was_taught(job, role, point, box, taught):
    def error(engine):
        seen = [getattr(engine, role)(texture(seed), np.array([box], float))[0] for seed in (10, 11, 30, 31)]
        return np.mean([np.linalg.norm(one.points[point, :2] - taught) for one in seen])

    shipped = error(default_engine())
    assert error(put_to_use(f"retrained-{job}")) < 0.7 * shipped


def test_retrained_units_still_give_the_score_that_they_were_taught():
    def noses(engine):
        # It was taught on patterns, which are no longer taken for sheep.
        model, scores = Classifiers.from_bytes(engine.models.weights("sheep-pain")), []
        for seed in range(10, 16):
            seen = describe(engine.models, texture(seed), face().box, face().landmarks)
            logits = model.logits(seen.of_face(), {name: seen.of_feature(name) for name in FEATURES})
            scores.append(
                (logits["nose.hidden"] <= model.cuts.hidden, logits["nose.raised"] <= model.cuts.nose)
            )
        return scores.count((True, True))

    assert noses(default_engine()) < noses(put_to_use("retrained-sheep-pain"))


def test_retrained_units_are_joined_by_the_shipped_screening_and_an_own_pain_line_is_kept():
    shipped = Classifiers.from_bytes(default_engine().models.weights("sheep-pain"))
    content = put_to_use("retrained-sheep-pain").models.weights("sheep-pain")
    assert np.array_equal(Classifiers.from_bytes(content).weights["pain"], shipped.weights["pain"])
    tensors = safetensors.numpy.load(content)
    tensors["line/pain"] = tensors["line/pain"] * 2
    own = Classifiers.from_bytes(safetensors.numpy.save(tensors))
    assert np.array_equal(own.weights["pain"], tensors["line/pain"])
    assert own.bands["pain"][1] == pytest.approx(tensors["cut/pain"][0])


def test_a_clinics_pain_model_still_tells_its_two_classes_apart(clinic):
    model = put_to_use("clinic-dog-pain").clip_model

    def score(video, cast):
        crops = np.tile((texture(1)[:112, :112] * cast).astype(np.uint8), (8, 1, 1, 1))
        gait = gait_features(document(clinic, video).result.dogs[0][Gait])
        return model(crops, np.zeros((8, 2 * len(DOG)), np.float32), gait)[0]

    assert score("april.mp4", [1, 1, 1]) < 0.5 < score("march.mp4", [1, 0.3, 0.3])
