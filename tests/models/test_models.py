import hashlib
import zipfile

import msgspec
import onnx
import pytest
from commands import run
from msgspec.structs import replace
from PySide6.QtWidgets import QFileDialog

import painscope
from painscope.core.errors import PainscopeError
from painscope.findings.face_scale.face import faces_of
from painscope.inference import library
from painscope.inference.folder import model_folder
from painscope.sheep.classifiers import Classifiers
from painscope.training.imports import import_model


def archive(path, like, weights, **changes):
    card = replace(model_folder().card(like), **{"sha256": hashlib.sha256(weights).hexdigest(), **changes})
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("card.json", msgspec.json.encode(card))
        file.writestr(card.file, weights)
    return path


@pytest.fixture
def alarmed(tmp_path):
    """A sheep model that finds every face worth a look."""
    classifiers = Classifiers.from_bytes(model_folder().weights("sheep-pain"))
    classifiers.weights["pain"][-1] += 30
    return archive(tmp_path / "alarmed.painscope-model", "sheep-pain", classifiers.to_bytes())


def flags(path):
    return [face.judgement.standing.flagged for face in faces_of(painscope.analyse(path))]


def test_a_model_is_imported_chosen_exported_and_put_aside(alarmed, two_sheep, tmp_path, monkeypatch):
    model_id = run("models", "import", alarmed).stdout.split()[1].rstrip(".")
    assert flags(two_sheep) == [False, False]
    run("models", "use", model_id)
    assert flags(two_sheep) == [True, True] and f"* {model_id}" in run("models", "list").stdout
    assert "Noor et al." in run("models", "show", model_id).stdout
    run("models", "export", model_id, copy := tmp_path / "copy.painscope-model")
    assert run("models", "export", model_id, copy).exit_code == 2
    run("models", "use", "sheep-pain")
    assert flags(two_sheep) == [False, False]
    run("models", "remove", model_id)
    assert model_id not in run("models", "list").stdout
    monkeypatch.setenv("PAINSCOPE_HOME", str(tmp_path / "another clinic"))
    assert import_model(copy).card.id == model_id


def test_the_page_imports_switches_and_goes_back_with_one_click(qtbot, window, alarmed, monkeypatch):
    page, shipped = window.models, model_folder().card("sheep-pain").id
    window.go("models")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(alarmed), ""))
    page.take_in.click()
    qtbot.waitUntil(lambda: window.toast.text.text().startswith("Imported"), timeout=60_000)
    assert "Pain AUC" in page.card.text() and model_folder().card("sheep-pain").id == shipped
    page.use.click()
    qtbot.waitUntil(lambda: "is in use" in window.toast.text.text(), timeout=30_000)
    assert model_folder().card("sheep-pain").id != shipped
    page.list.opened.emit(page.list.items[page.list.currentIndex().row() - 1])
    page.use.click()
    qtbot.waitUntil(lambda: model_folder().card("sheep-pain").id == shipped)


def with_weights_elsewhere():
    model = onnx.load_from_string(model_folder().weights("dog-pain"))
    onnx.external_data_helper.set_external_data(model.graph.initializer[0], "../../secret")
    return model.SerializeToString()


@pytest.mark.parametrize(
    ("like", "weights", "changes", "cause"),
    [
        ("detector", lambda: b"x", {"sha256": "0" * 64}, "weights do not match its card"),
        ("detector", lambda: b"\x08\x07 not a network", {}, "cannot be run"),
        (
            "dog-pose",
            lambda: model_folder().weights("sheep-landmarks"),
            {},
            "does not work as a dog-pose model",
        ),
        ("dog-pain", lambda: model_folder().weights("detector"), {}, "does not work as a dog-pain model"),
        ("sheep-pain", lambda: b"\0" * 64, {}, "does not work as a sheep-pain model"),
        (
            "detector",
            lambda: model_folder().weights("detector"),
            {"needs": {"backbone": "a" * 64}},
            "does not match the backbone",
        ),
        (
            "dog-pain",
            lambda: model_folder().weights("dog-pain"),
            {"evidence": "tested"},
            "without the figures",
        ),
        ("dog-pain", with_weights_elsewhere, {}, "all its weights inside"),
        ("detector", lambda: b"x", {"file": "../../escaped.onnx"}, r"\$\.file"),
        ("detector", lambda: b"x", {"name": "../escaped"}, r"\$\.name"),
        ("detector", lambda: b"x", {"file": "chosen.json"}, "not a kind of model"),
        ("detector", lambda: b"x", {"name": "unicorn"}, "no job called 'unicorn'"),
    ],
)
def test_a_damaged_or_mismatched_model_is_refused_with_its_cause(
    tmp_path, home, like, weights, changes, cause
):
    with pytest.raises(PainscopeError, match=cause) as refusal:
        import_model(archive(tmp_path / "odd.painscope-model", like, weights(), **changes))
    assert "odd.painscope-model" in str(refusal.value) and not list(home.iterdir())


def test_a_model_that_is_damaged_later_can_still_be_put_aside(alarmed, two_sheep):
    library.choose(model := import_model(alarmed))
    model.card_path.write_text("{")
    assert "painscope models" in painscope.analyse(two_sheep).message
    run("models", "use", "sheep-pain")
    assert flags(two_sheep) == [False, False]
