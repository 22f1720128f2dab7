"""The manual's examples work, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import typer
from commands import run
from walkers import Walker

from painscope.cli import app
from painscope.core.species import load_species

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(language):
    found = [
        pytest.param(text, id=page.stem)
        for page in PAGES
        for text in re.findall(rf"(?sm)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))
    ]
    assert found
    return found


def commands(text):
    lines = [shlex.split(line, comments=True) for line in text.splitlines()]
    return [words[words.index("painscope") + 1 :] for words in lines if "painscope" in words]


@pytest.fixture
def desk(two_sheep, two_dogs, tmp_path, monkeypatch):
    """The files that the examples name."""
    monkeypatch.chdir(tmp_path)
    Path("flock").mkdir()
    shutil.copy(two_sheep, "flock")
    shutil.copy(two_dogs, "walk.mp4")
    _, points = Walker(rate=30).film()
    header = ",".join(f"{name}_x,{name}_y" for name in points)
    np.savetxt("tracks.csv", np.hstack(list(points.values())), delimiter=",", header=header, comments="")


@pytest.mark.parametrize("text", examples("sh"))
def test_the_quick_commands_run(text, desk):
    for arguments in commands(text):
        outcome = run(*arguments)
        assert outcome.exit_code == 0, (arguments, outcome.output)


@pytest.mark.parametrize("text", examples("shell"))
def test_the_long_commands_have_these_options(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in map(Path, re.findall(r"--(?:data|workspace) (\S+\.\w+)", f"{text} --data DATA/any.json")):
        name.parent.mkdir(parents=True, exist_ok=True)
        name.touch()
    for arguments in commands(text):
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[arguments.pop(0)]
        command.make_context("painscope", arguments)


@pytest.mark.parametrize("text", examples("python"))
def test_the_python_runs(text, desk, capsys):
    exec(text)
    assert capsys.readouterr().out.startswith("ok")


@pytest.mark.parametrize("text", examples("json"))
def test_the_species_file_loads(text, home):
    (home / "species").mkdir()
    (home / "species/example.json").write_text(text)
    assert load_species("example").scale


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings], name
