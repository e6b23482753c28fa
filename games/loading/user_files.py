"""Imports a user's Python file by its path, and says what it holds and which version it is."""

import contextlib
import functools
import hashlib
import importlib.util
import itertools
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from zeitnot.games.game import Game
from zeitnot.games.loading.blame import MODULE_PREFIX, last_line_in_users_file
from zeitnot.games.loading.text_files import read_bytes

EXITS = "it exits when imported; put its script under `if __name__ == '__main__':`"
PACKAGES = {"chess": "chess", "pyspiel": "open_spiel", "numpy": "numpy", "torch": "torch"}  # by the module they hold

_serial_numbers = itertools.count()
_files_stay_scripts = False
_neighbours: dict[str, tuple[Path, object]] = {}  # that users' files have imported, by module: the file and its stamp


def import_file(path: Path) -> ModuleType:
    """Run the file as a new module under a private name, so that it may be called anything.

    It can import its neighbours, and what it prints goes to standard error. Any failure is a ValueError.
    A process runs the file once, and again only if it or one of those neighbours has been edited.
    """
    if any(_stamp_of(file) != stamp for file, stamp in _neighbours.values()):
        for name in _neighbours:
            sys.modules.pop(name, None)
        _neighbours.clear()
        _run_source.cache_clear()
    return _run_source(path, read_source(path))


def read_source(path: Path) -> str:
    """The text that Python itself would read: UTF-8, unless a `coding:` line says otherwise."""
    try:
        return importlib.util.decode_source(read_bytes(path))
    except (SyntaxError, UnicodeError) as error:
        raise ValueError(f"cannot load {path}: Python cannot decode it ({error}). Save it as UTF-8") from None


def keep_files_as_scripts() -> None:
    """From now on, a file that has been imported stays the script. For a process that runs nothing else."""
    global _files_stay_scripts
    _files_stay_scripts = True


def share_file(path: Path) -> None:
    """Where `import` would run the file a second time, let it give this module, with the same classes and enums."""
    module = import_file(path)
    if path.stem.isidentifier() and path.stem not in sys.modules:
        found = importlib.util.find_spec(path.stem)
        if found and found.origin and Path(found.origin).resolve() == path:
            sys.modules[path.stem] = module


def function_in(path: Path, name: str) -> Callable[..., Any]:
    """The file's function of that name, which takes a game."""
    function: Callable[..., Any] | None = getattr(import_file(path), name, None)
    if not callable(function):
        raise ValueError(f"{path} has no function {name}(game)")
    return function


def games_in(module: ModuleType) -> list[type[Game]]:
    """The game classes that the module defines or imports."""
    return [item for item in vars(module).values() if isinstance(item, type) and issubclass(item, Game)]


def file_digest(path: Path) -> str:
    """SHA-256, in hexadecimal. That of Python source is of its text, so the same however the file was saved."""
    if path.suffix.lower() == ".py":
        return hashlib.sha256(read_source(path).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@functools.lru_cache(maxsize=64)
def _run_source(path: Path, source: str) -> ModuleType:
    module = ModuleType(f"{MODULE_PREFIX}{next(_serial_numbers)}")
    module.__file__ = str(path)
    module.__spec__ = importlib.util.spec_from_file_location(module.__name__, path)  # or 3.15 warns in a traceback
    sys.modules[module.__name__] = module
    try:
        with _as_script(module, path), _with_neighbours(path.parent), contextlib.redirect_stdout(sys.stderr):
            exec(compile(source, path, "exec", dont_inherit=True), module.__dict__)
    except (Exception, SystemExit) as error:
        del sys.modules[module.__name__]
        cause = EXITS if isinstance(error, SystemExit) else f"{type(error).__name__}: {error}"
        if isinstance(error, ModuleNotFoundError) and error.name in PACKAGES:
            cause += f". Install it with: pip install {PACKAGES[error.name]}"
        raise ValueError(f"cannot load {path}{_place(error, path)}: {cause}") from error
    return module


@contextlib.contextmanager
def _as_script(module: ModuleType, path: Path) -> Iterator[None]:
    """It sees no arguments, and `pickle` finds its classes in `__main__`, where they were when it ran as a script."""
    earlier_argv, earlier_main = sys.argv, sys.modules["__main__"]

    def look_up(name: str) -> object:
        return getattr(module if hasattr(module, name) else earlier_main, name)

    main = ModuleType("__main__")
    vars(main)["__getattr__"] = look_up
    sys.argv, sys.modules["__main__"] = [str(path)], main
    try:
        yield
    finally:
        if not _files_stay_scripts:
            sys.argv, sys.modules["__main__"] = earlier_argv, earlier_main


@contextlib.contextmanager
def _with_neighbours(folder: Path) -> Iterator[None]:
    """The modules in the folder come first, also where another file's folder has one of the same name."""
    for name, (file, _) in list(_neighbours.items()):
        top = name.partition(".")[0]
        has_own = (folder / f"{top}.py").is_file() or (folder / top / "__init__.py").is_file()
        if has_own and not _is_module_in(folder, top, file):
            sys.modules.pop(name, None)
    sys.path.insert(0, str(folder))
    # Python tells its cached bytecode from an edited file only by the file's size, and its time in whole seconds.
    imported_before, wrote_no_bytecode, sys.dont_write_bytecode = set(sys.modules), sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = wrote_no_bytecode
        _note_neighbours(sys.modules.keys() - imported_before, folder)
        # Last on the path, the folder serves imports inside functions and hides nothing of ours.
        with contextlib.suppress(ValueError):
            sys.path.remove(str(folder))
        if str(folder) not in sys.path:
            sys.path.append(str(folder))


def _note_neighbours(names: Iterable[str], folder: Path) -> None:
    for name in names:
        top, file = name.partition(".")[0], Path(getattr(sys.modules[name], "__file__", None) or "")
        if _is_module_in(folder, top, file) and file.suffix == ".py" and top != "zeitnot":
            _neighbours[name] = file, _stamp_of(file)


def _is_module_in(folder: Path, top_name: str, file: Path) -> bool:
    return file == folder / f"{top_name}.py" or file.is_relative_to(folder / top_name)


def _stamp_of(file: Path) -> object:
    with contextlib.suppress(OSError, ValueError):
        return file_digest(file)
    return None


def _place(error: BaseException, path: Path) -> str:
    if isinstance(error, SyntaxError) and error.filename == str(path):
        return f", line {error.lineno}"
    line = last_line_in_users_file(error)
    return f", line {line.lineno}" if line else ""
