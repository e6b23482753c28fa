"""Which hot modules are compiled together as a unit, and the importer that finds them there.

A unit is one extension module. It holds the names of all its modules, and stands in for each of them.
"""

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from pathlib import Path
from types import ModuleType

# The .pxd of each is inline C, and its .py is the twin for code that runs as Python.
NEVER_COMPILED = {"zeitnot.games.chess.codes", "zeitnot.games.kit.intrinsics"}


def unit_of(module: str) -> str:
    """The hot modules of a folder form one unit. Those directly in `games/` have one each, as they share nothing."""
    package, _, name = module.rpartition(".")
    return f"{package}._{name}_unit" if package == "zeitnot.games" else f"{package}._unit"


class UnitImporter:
    """A finder and loader, for `sys.meta_path`."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if not name.startswith("zeitnot.") or name in NEVER_COMPILED or not path:
            return None
        declarations = Path(path[0], name.rpartition(".")[2] + ".pxd")
        if not declarations.exists():
            return None
        return ModuleSpec(name, self, origin=str(declarations.with_suffix(".py")))  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(unit_of(module.__name__))


def is_built() -> bool:
    """A build makes every unit or none, so that of this folder speaks for all."""
    return any(Path(__file__).with_name("_unit" + suffix).exists() for suffix in EXTENSION_SUFFIXES)


def import_from_units() -> None:
    """From now on, if the units were built. Otherwise Python finds the source of each hot module by itself."""
    if is_built():
        sys.meta_path.insert(0, UnitImporter())
