"""Finds the code of a species' findings."""

import importlib
from importlib.util import find_spec
from typing import Protocol, cast

from painscope.core.animals import Animal
from painscope.core.errors import PainscopeError
from painscope.core.species import Species
from painscope.findings.context import Context


class Plugin(Protocol):
    """The module `derive` in a finding's folder."""

    def fits(self, species: Species) -> bool: ...

    def derive(self, animals: list[Animal], context: Context) -> list[Animal]:
        """A file's animals of one species, each with this finding. It reads no picture."""


def plugins_of(species: Species) -> list[Plugin]:
    plugins = []
    for name in dict.fromkeys(["face_scale"] * bool(species.scale) + species.findings):
        spec = find_spec(f"painscope.findings.{name}")
        is_folder = spec and spec.submodule_search_locations is not None
        plugin = (
            cast(Plugin, importlib.import_module(f"painscope.findings.{name}.derive")) if is_folder else None
        )
        if not (plugin and plugin.fits(species)):
            raise PainscopeError(
                f"{species.name}.json lists the finding {name!r}, which Painscope cannot make for this species. "
                "Take it out, and analyse the file again."
            )
        plugins.append(plugin)
    return plugins
