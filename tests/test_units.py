"""The units that hot modules are compiled in."""

import ast
import graphlib
import importlib
import inspect
import runpy
from collections import defaultdict

import pytest

from tests.support.commands import ROOT
from zeitnot.games.kit.units import NEVER_COMPILED, unit_of

JOIN = runpy.run_path(ROOT / "tools" / "join_units.py")
SOURCES = {
    ".".join(["zeitnot", *path.relative_to(ROOT).with_suffix("").parts]): path
    for folder in ("games", "bot")
    for path in (ROOT / folder).rglob("*.py")
}
HOT = {name for name, path in SOURCES.items() if path.with_suffix(".pxd").exists()} - NEVER_COMPILED


def test_no_module_that_a_unit_imports_imports_that_unit():
    """Whichever of the two were imported second would find the other half loaded."""
    needs = defaultdict(set)
    homes = {name: unit_of(name) if name in HOT else name for name in SOURCES}
    for name, path in SOURCES.items():
        for statement in ast.parse(path.read_bytes()).body:
            if isinstance(statement, ast.ImportFrom):
                imported = [statement.module, *(f"{statement.module}.{alias.name}" for alias in statement.names)]
                needs[homes[name]] |= {homes[each] for each in imported if each in homes} - {homes[name]}
    assert "zeitnot.games.kit._unit" in graphlib.TopologicalSorter(needs).static_order()  # a circle raises


def test_classes_and_functions_name_their_own_module_as_pickles_need():
    named = 0
    for name in HOT:
        module = importlib.import_module(name)
        for statement in ast.parse(SOURCES[name].read_bytes()).body:
            if isinstance(statement, (ast.ClassDef, ast.FunctionDef)) and hasattr(module, statement.name):
                assert getattr(module, statement.name).__module__ == name
                named += inspect.isclass(getattr(module, statement.name))
    assert named > 30


def test_a_traceback_names_the_real_file_and_line():
    from zeitnot.games.chess.attacks import find_magic

    with pytest.raises(ValueError, match="a slider is") as raised:
        find_magic(-1)
    place = raised.traceback[-1]
    assert str(place.path).replace("\\", "/").endswith("games/chess/attacks.py")
    assert "a slider is" in SOURCES["zeitnot.games.chess.attacks"].read_text("utf-8").splitlines()[place.lineno]


def test_a_name_that_two_modules_of_a_unit_define_is_refused():
    modules = [JOIN["HotModule"]("a.one", "LIMIT = 1", ""), JOIN["HotModule"]("a.two", "def LIMIT(): pass", "")]
    with pytest.raises(SystemExit, match=r"LIMIT is defined in both a\.one and a\.two"):
        JOIN["check_names"](modules)


def test_a_line_that_assigns_a_constant_and_a_variable_is_refused():
    module = JOIN["HotModule"]("a.one", "\nLOW, HIGH = 1, 2", "cdef int LOW")
    with pytest.raises(SystemExit, match=r"a/one\.py:2: declare all"):
        JOIN["unit_source"](module, set(), set())
