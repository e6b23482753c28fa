"""Installs the top-level folders inside the `zeitnot` package, and compiles each module that has a `.pxd`."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import ClassVar

from setuptools import Command, Extension, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError, PlatformError

FOLDERS = {"zeitnot": "zeitnot", "zeitnot.bot": "bot", "zeitnot.games": "games", "zeitnot.protocol": "protocol"}
VIEW = Path("build/view")
EDITOR_VIEW = Path("build/editor")
# The .pxd of each is inline C, and its .py is the twin that only the uncompiled build uses.
NEVER_COMPILED = {"zeitnot.games.checkers.steps", "zeitnot.games.chess.codes", "zeitnot.games.kit.intrinsics"}
DIRECTIVES = {
    "language_level": 3,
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
    wanted = {VIEW / installed: path for installed, path in sources(".py", ".pxd", ".h", ".typed").items()}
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
    modules = {".".join(installed.with_suffix("").parts): path for installed, path in sources(".pxd").items()}
    return [
        Extension(name, [path.with_suffix(".py").as_posix()])
        for name, path in modules.items()
        if name not in NEVER_COMPILED
    ]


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

    def build_extensions(self) -> None:
        if not self.compiler_works():
            self.warn("no working C compiler: zeitnot will run uncompiled, and search about 100 times slower")
            self.extensions = []
            return
        refresh_view()
        self.parallel = os.cpu_count()
        super().build_extensions()

    def build_extension(self, ext: Extension) -> None:
        source = VIEW.joinpath(*ext.name.split(".")).with_suffix(".py")
        translated = Path("build/c", *ext.name.split(".")).with_suffix(".c")
        self.translate(ext.name, source, translated)
        ext.sources = [str(translated)]
        ext.include_dirs = [str(VIEW)]
        ext.depends = [str(header) for header in VIEW.rglob("*.h")]
        ext.extra_compile_args = self.flags()
        super().build_extension(ext)

    def translate(self, module: str, source: Path, translated: Path) -> None:
        """Run Cython, in a process of its own so that modules translate in parallel."""
        from Cython.Build.Dependencies import DependencyTree
        from Cython.Compiler.Main import CompilationOptions, Context, default_options

        context = Context.from_options(CompilationOptions(default_options, include_path=[str(VIEW)]))
        newest_input, _ = DependencyTree(context, quiet=True).newest_dependency(str(source))
        if translated.exists() and translated.stat().st_mtime >= newest_input:
            return
        translated.parent.mkdir(parents=True, exist_ok=True)
        directives = ",".join(f"{name}={value}" for name, value in DIRECTIVES.items())
        options = ["-I", str(VIEW), "-X", directives, "--module-name", module, "-o", str(translated)]
        # Shown only on failure: Cython warns of every `inline` in a .pxd and every `ClassVar`, which both work.
        run = subprocess.run([sys.executable, "-m", "cython", *options, str(source)], capture_output=True, text=True)
        if run.returncode:
            translated.unlink(missing_ok=True)
            errors = [line for line in run.stderr.splitlines() if not line.startswith("warning:")]
            raise CCompilerError("\n".join([f"Cython could not translate {module}", *errors]))

    def flags(self) -> list[str]:
        if self.compiler.compiler_type == "msvc":
            return ["/O2"]
        # Every x86-64 processor since 2008 counts bits in hardware. macOS builds for two processors at once.
        popcount = ["-mpopcnt"] if platform.machine() == "x86_64" and sys.platform != "darwin" else []
        # Without fused multiplications both builds round alike. Warnings about generated C help nobody.
        return ["-O2", "-g0", "-ffp-contract=off", "-w", *popcount]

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
