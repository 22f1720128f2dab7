import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent


def test_every_dependency_is_pinned_to_a_version_that_fits_it():
    pins = {}
    for line in (ROOT / "constraints.txt").read_text().splitlines():
        if not line.startswith("#"):
            (exact,) = (pin := Requirement(line)).specifier
            pins.setdefault(pin.name, []).append(exact.version)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for wanted in (Requirement(text) for text in group if not text.startswith("painscope")):
            versions = pins.get(canonicalize_name(wanted.name))
            assert versions and all(map(wanted.specifier.contains, versions)), f"{wanted}: run scripts/pin"
