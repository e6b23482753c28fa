"""Installs the top-level folders inside the `zeitnot` package, and compiles each module that has a `.pxd`."""

import contextlib
import gc
import io
import os
import platform
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
import threading
from collections import defaultdict
from pathlib import Path
from typing import ClassVar

from setuptools import Command, Extension, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError, PlatformError

FOLDERS = {"zeitnot": "zeitnot", "zeitnot.bot": "bot", "zeitnot.games": "games", "zeitnot.protocol": "protocol"}
VIEW = Path("build/view")
EDITOR_VIEW = Path("build/editor")
UNITS = Path("build/units")
# Cython takes longer to start than to translate a unit, so this process translates them all, one at a time.
CYTHON_LOCK = threading.Lock()
# Most of the C only passes Python objects about, and optimising it would double the build for nothing. That is each
# `def` that no .pxd declares, what runs at import, and the helpers of Cython's that it does not ask to have inlined.
# The exceptions run at every node for a user's code: a game's methods, the way into one, and the comparing of integers.
PYTHON_SIDE_FUNCTION = re.compile(
    r"^static (?=\w+ ?\*? ?(__pyx_(pw|pf|gb|tp)_|__Pyx_)(?!\w*(FastGame|Vectorcall|CompareIntInt))\w+\()", re.MULTILINE
)
QUICK_SUPPORT_CODE = ["-DCYTHON_SMALL_CODE=__attribute__((optimize(0)))", "-DCYTHON_INLINE="]
OUR_INLINE_FUNCTION = re.compile(r"^static CYTHON_INLINE (?=[\w ]+ \*?__pyx_f_)", re.MULTILINE)
DIRECTIVES = {
    "annotation_typing": False,  # annotations are for mypy; C types are in the .pxd
    "auto_pickle": False,
    "boundscheck": False,
}


def sources(*suffixes: str) -> dict[Path, Path]:
    """Each source file with one of the suffixes, by its path in the installed package."""
    return {
        Path(*package.split("."), path.relative_to(folder)): path
        for package, folder in FOLDERS.items()
        for path in sorted(Path(folder).rglob("*"))
        if path.suffix in suffixes
    }


def refresh_view() -> None:
    """Mirror the sources in their installed shape, which Cython, mypy and import-linter need."""
    wanted = {VIEW / installed: path for installed, path in sources(".py", ".pxd", ".h", ".typed", ".weights").items()}
    for copy in list((VIEW / "zeitnot").rglob("*")):
        if copy.is_file() and copy not in wanted:
            copy.unlink()
    for copy, path in wanted.items():
        if not copy.exists() or copy.read_bytes() != path.read_bytes():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)


def refresh_editor_view() -> None:
    """For each module, a stub under its installed name that forwards to the real file, so that an editor opens that."""
    shutil.rmtree(EDITOR_VIEW, ignore_errors=True)
    for installed, path in sources(".py").items():
        if path.parts[0] == "zeitnot":
            continue  # an editor finds this folder by itself
        if path.name == "__init__.py":
            package = ".".join(path.parent.parts)
            children = sorted(child.stem for child in path.parent.glob("[!_]*.py"))
            lines = [f"from {package} import {child} as {child}" for child in children]
        else:
            lines = [f"from {'.'.join(path.with_suffix('').parts)} import *"]
        stub = EDITOR_VIEW / installed.with_suffix(".pyi")
        stub.parent.mkdir(parents=True, exist_ok=True)
        stub.write_text("\n".join(lines) + "\n")


def extensions() -> list[Extension]:
    """One for each unit. The largest come first, so that the cores finish together."""
    rules = runpy.run_path("games/kit/units.py")
    files_of = defaultdict(list)
    for installed, path in sources(".pxd").items():
        module = ".".join(installed.with_suffix("").parts)
        if module not in rules["NEVER_COMPILED"]:
            files_of[rules["unit_of"](module)].append(path.with_suffix(".py"))
    largest_first = sorted(files_of, key=lambda unit: -sum(path.stat().st_size for path in files_of[unit]))
    return [Extension(unit, [path.as_posix() for path in files_of[unit]]) for unit in largest_first]


def translate(unit: str, source: Path, translated: Path) -> bool:
    """Run Cython if one of its inputs is new, and say whether it ran."""
    from Cython.Build.Dependencies import DependencyTree
    from Cython.Compiler.Main import CompilationOptions, Context, compile_single

    options = CompilationOptions(
        include_path=[str(UNITS)], output_file=str(translated), compiler_directives=DIRECTIVES, language_level=3
    )
    tree = DependencyTree(Context.from_options(options), quiet=True)
    newest_input = max(tree.newest_dependency(name)[0] for name in (str(source), f"{source}.pxd"))
    if translated.exists() and translated.stat().st_mtime >= max(newest_input, Path("setup.py").stat().st_mtime):
        return False
    translated.parent.mkdir(parents=True, exist_ok=True)
    # Shown only on failure: Cython warns of every `inline` in a .pxd and every `ClassVar`, which both work.
    with contextlib.redirect_stderr(io.StringIO()) as messages:
        result = compile_single(str(source), options, unit)
    if result.num_errors:
        translated.unlink(missing_ok=True)
        errors = [line for line in messages.getvalue().splitlines() if not line.startswith("warning:")]
        raise CCompilerError("\n".join([f"Cython could not translate {unit}", *errors]))
    code = PYTHON_SIDE_FUNCTION.sub("static CYTHON_SMALL_CODE ", translated.read_text("utf-8"))
    translated.write_text(OUR_INLINE_FUNCTION.sub("static __inline ", code), "utf-8")
    return True


class View(Command):
    description = f"copy the sources to {VIEW}, and write {EDITOR_VIEW}"
    user_options: ClassVar[list[tuple[str, str, str]]] = []

    def initialize_options(self) -> None:
        pass

    def finalize_options(self) -> None:
        pass

    def run(self) -> None:
        refresh_view()
        refresh_editor_view()


class BuildExtensions(build_ext):
    """Compiles every hot module, or none where there is no compiler: the two kinds cannot be mixed."""

    def run(self) -> None:
        if self.inplace:
            # An editable install would build in a temporary folder, and the next `make` would start over.
            self.build_lib, self.build_temp = "build/inplace", "build/objects"
        super().run()
        if self.inplace:
            for ext in self.extensions:  # `zeitnot doctor` takes a source that is newer than these for an unbuilt edit
                os.utime(self.get_ext_fullpath(ext.name))

    def build_extensions(self) -> None:
        if not self.compiler_works():
            self.warn("no working C compiler: zeitnot will run uncompiled, and search about 100 times slower")
            self.extensions = []
            return
        refresh_view()
        if subprocess.run([sys.executable, "tools/join_units.py", VIEW, UNITS]).returncode:
            raise CCompilerError("the hot modules could not be joined into units")
        gc.disable()  # Cython frees next to nothing, and the collector would take a third of its time
        self.finished = []
        self.parallel = os.cpu_count()
        super().build_extensions()

    def build_extension(self, ext: Extension) -> None:
        source = UNITS.joinpath(*ext.name.split("."))
        translated = Path("build/c", *ext.name.split(".")).with_suffix(".c")
        with CYTHON_LOCK:
            is_changed = translate(ext.name, source, translated)
        ext.sources = [str(translated)]
        ext.include_dirs = [str(VIEW)]
        ext.depends = [str(header) for header in VIEW.rglob("*.h")]
        ext.extra_compile_args = self.flags()
        super().build_extension(ext)
        self.finished.append(ext.name)
        if is_changed:
            part = ext.name.removeprefix("zeitnot.").removesuffix("_unit").replace("._", ".").rstrip(".")
            sys.stdout.write(f"Compiled {len(self.finished)} of {len(self.extensions)}: {part}\n")
            sys.stdout.flush()

    def flags(self) -> list[str]:
        if self.compiler.compiler_type == "msvc":
            return ["/O2"]
        # Every x86-64 processor since 2008 counts bits in hardware. macOS builds for two processors at once.
        popcount = ["-mpopcnt"] if platform.machine() == "x86_64" and sys.platform != "darwin" else []
        # Without fused multiplications both builds round alike. Warnings about generated C help nobody.
        return ["-O3", *QUICK_SUPPORT_CODE, "-g0", "-ffp-contract=off", "-w", *popcount]

    def compiler_works(self) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            probe = Path(folder, "probe.c")
            probe.write_text("#include <Python.h>\n")
            try:
                self.compiler.compile([str(probe)], output_dir=folder)
            except (CCompilerError, ExecError, PlatformError, OSError):
                return False
        return True


setup(
    packages=[
        name
        for package, folder in FOLDERS.items()
        for name in (package, *(f"{package}.{child}" for child in find_packages(folder)))
    ],
    package_dir=FOLDERS,
    package_data={"": ["*.pxd", "*.h", "*.weights", "py.typed", "static/*.*", "static/*/*.*"]},
    include_package_data=False,
    # `make` installs with this set, while it compiles in a process of its own.
    ext_modules=[] if os.environ.get("ZEITNOT_COMPILE") == "no" else extensions(),
    cmdclass={"build_ext": BuildExtensions, "view": View},
)
