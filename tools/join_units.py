"""Joins the hot modules into units for Cython, from the package in one folder into another.

    python tools/join_units.py build/view build/units

Within a unit C calls a function directly and may inline it, and Cython's own support code is compiled only once.
Each module is copied with its lines in place, so that errors and tracebacks name the real file and line.
"""

import ast
import graphlib
import importlib
import math
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

CIMPORT = re.compile(r"^from (\S+) cimport (\([^)]*\)|.*)", re.MULTILINE)
CONSTANTS = re.compile(r"^cdef (int|unsigned int|int64_t|uint64_t|double) ([A-Z_0-9, ]+)$", re.MULTILINE)
UNIT_HEADER = """\
from __future__ import annotations

cdef extern from *:
    ctypedef struct TypeObject "PyTypeObject":
        const char* tp_name

"""


@dataclass
class HotModule:
    name: str
    source: str
    declarations: str

    @property
    def path(self) -> str:
        """Without a suffix."""
        return self.name.replace(".", "/")

    def statements(self) -> list[ast.stmt]:
        return ast.parse(self.source, f"{self.path}.py").body

    def cimports(self) -> Iterator[tuple[str, str]]:
        """Each name that the .pxd cimports, after the module that it comes from."""
        for module, names in CIMPORT.findall(self.declarations):
            for name in re.findall(r"\w+", names):
                yield module, name

    def imports(self) -> Iterator[tuple[str, str]]:
        """The same for the imports of the .py."""
        for statement in self.statements():
            if isinstance(statement, ast.ImportFrom):
                for alias in statement.names:
                    yield statement.module or "", alias.asname or alias.name

    def definitions(self) -> Iterator[str]:
        for statement in self.statements():
            if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
                yield statement.name
            yield from assigned_names(statement)

    def constants(self) -> set[str]:
        """The numbers that the .pxd declares in capitals."""
        return {name for _, names in CONSTANTS.findall(self.declarations) for name in names.split(", ")}


def assigned_names(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.Assign):
        targets = statement.targets
    elif isinstance(statement, ast.AnnAssign):
        targets = [statement.target]
    else:
        return set()
    names = (node for target in targets for node in ast.walk(target) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def in_import_order(modules: list[HotModule]) -> list[HotModule]:
    by_name = {module.name: module for module in modules}
    needs = {module.name: [origin for origin, _ in module.imports()] for module in modules}
    return [by_name[name] for name in graphlib.TopologicalSorter(needs).static_order() if name in by_name]


def check_names(modules: list[HotModule]) -> None:
    """The modules of a unit share one namespace."""
    origins: dict[str, str] = {}
    for module in modules:
        for origin, name in (*module.imports(), *((module.name, name) for name in module.definitions())):
            if origins.setdefault(name, origin) != origin:
                sys.exit(f"{name} is defined in both {origins[name]} and {origin}, which meet in one unit. Rename one.")


def unit_source(module: HotModule, in_c: set[str], cimported: set[str]) -> str:
    """The module's .py, without what the unit has already: constants, Python twins, and names that need no import."""
    lines, constants = module.source.split("\n"), module.constants()
    for statement in module.statements():
        assigned = assigned_names(statement)
        if isinstance(statement, ast.ImportFrom):
            is_needed = statement.module != "__future__" and statement.module not in in_c
            statement.names = [alias for alias in statement.names if is_needed and alias.name not in cimported]
            replacement = ast.unparse(statement) if statement.names else ""
        elif isinstance(statement, ast.If) and ast.unparse(statement.test) in ("not IN_C", "TYPE_CHECKING"):
            replacement = ""
        elif assigned & constants:
            if not assigned <= constants:
                sys.exit(f"{module.path}.py:{statement.lineno}: declare all of these names as constants, or none")
            replacement = ""
        else:
            continue
        first, end = statement.lineno - 1, statement.end_lineno or statement.lineno
        lines[first:end] = [replacement] + [""] * (end - first - 1)
    return "\n".join(lines)


def unit_declarations(module: HotModule, units: dict[str, str]) -> str:
    """The module's .pxd, where each cimport names a unit, and each constant has the value that its .py works out."""

    text = CIMPORT.sub(lambda found: f"from {units.get(found[1], found[1])} cimport {found[2]}", module.declarations)
    text = CONSTANTS.sub("", text)
    for c_type, names in CONSTANTS.findall(module.declarations):
        values = vars(importlib.import_module(module.name))
        literals = [f'{name} "{c_literal(c_type, values[name])}"' for name in names.split(", ")]
        text += f"cdef extern from *:\n    const {c_type} {', '.join(literals)}\n"
    return text


def c_literal(c_type: str, value: float) -> str:
    if c_type == "double":
        return f"({float(value)!r})" if math.isfinite(value) else f"({'-' if value < 0 else ''}HUGE_VAL)"
    return f"(({c_type}){value}{'LL' if value < 2**63 else 'ULL'})"


def naming_statements(module: HotModule) -> Iterator[str]:
    """Cython names a class or a function after the unit. A pickle must name the module, which every build has."""
    for statement in module.statements():
        if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
            name = statement.name
            if re.search(rf"^cdef class {name}\b", module.declarations, re.MULTILINE):
                yield f'(<TypeObject*>{name}).tp_name = "{module.name}.{name}"'
            elif not re.search(rf"^cdef .*\b{name}\(", module.declarations, re.MULTILINE):
                yield f'globals()["{name}"].__module__ = "{module.name}"'


def unit_files(unit: str, modules: list[HotModule], units: dict[str, str], twins: set[str]) -> dict[str, str]:
    """The text of each file that Cython reads for the unit, by its path."""
    check_names(modules)
    members = {module.name for module in modules}
    cimported = {name for module in modules for _, name in module.cimports()}
    files, source, declarations = {}, UNIT_HEADER, ""
    for module in in_import_order(modules):
        files[f"{module.path}.py"] = unit_source(module, members | twins, cimported)
        files[f"{module.path}.pxi"] = unit_declarations(module, units)
        source += "\n".join([f'include "{module.path}.py"', *naming_statements(module), ""])
        declarations += f'include "{module.path}.pxi"\n'
    # In a file without a suffix Cython allows `include`, and still takes the C types of a `def` from the .pxd.
    path = unit.replace(".", "/")
    return files | {path: source, f"{path}.pxd": declarations}


def main(view: Path, joined: Path) -> None:
    sys.path.insert(0, str(view))  # which holds no units, so the constants come from running the source
    from zeitnot.games.kit.units import NEVER_COMPILED, unit_of

    files = {path.relative_to(view).as_posix(): "" for path in view.rglob("__init__.py")}
    modules_of, units = defaultdict(list), {}
    for path in sorted(view.rglob("*.pxd")):
        name = ".".join(path.relative_to(view).with_suffix("").parts)
        module = HotModule(name, path.with_suffix(".py").read_text("utf-8"), path.read_text("utf-8"))
        if name in NEVER_COMPILED:
            files[f"{module.path}.pxd"] = module.declarations
        else:
            units[name] = unit_of(name)
            modules_of[unit_of(name)].append(module)
    for unit, modules in modules_of.items():
        files |= unit_files(unit, modules, units, NEVER_COMPILED)
    for name, text in files.items():
        copy = joined / name
        if not copy.exists() or copy.read_text("utf-8") != text:  # an untouched file spares its unit a build
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(text, "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
