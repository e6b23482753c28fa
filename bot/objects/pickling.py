"""Pickles a function or a class from a notebook's cell, with the source that its tracebacks show."""

import contextlib
import io
import linecache
import marshal
import pickle
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import cloudpickle

from zeitnot.bot.support.jupyter import cell_name
from zeitnot.games.loading.blame import MODULE_PREFIX, summarise_error

MARSHAL_VERSION = 2  # the last whose bytes do not depend on reference counts
SLICE_MARK = "zeitnot: a slice"  # from Python 3.14 a constant may be one, which that version cannot hold
MAX_DEPTH = 6  # of the search for the part that cannot be pickled


class Pickled(NamedTuple):
    content: bytes  # two pickles: the lines of source by their file's name, and the object
    modules: list[Path]  # the user's own, which it names and does not hold


class SourcePickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.sources: dict[str, list[str]] = {}
        self.module_names: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):  # cloudpickle would leave the name of its file out
            name = cell_name(value.co_filename) or value.co_filename
            self.sources[name] = linecache.getlines(value.co_filename)
            return load_code, (marshal.dumps(_packed(value, name), MARSHAL_VERSION),)
        if isinstance(value, ModuleType | FunctionType | type):
            self.module_names.add(value.__name__ if isinstance(value, ModuleType) else value.__module__)
        return super().reducer_override(value)


def pickle_object(role: str, value: object, name: str) -> Pickled:
    """Raises ValueError, which names the part that cannot be pickled and says what to do."""
    pickler = SourcePickler(file := io.BytesIO())
    with _users_files_by_value():
        try:
            pickler.dump((role, value))
        except Exception as error:  # noqa: BLE001 (an object's own way of pickling may raise anything)
            trail = _trail_to_fault(value, {id(value)})
            culprit = f"it uses `{'`, which uses `'.join(trail)}`, and that" if trail else "it"
            raise ValueError(
                f"{name} cannot be sent to a worker process: {culprit} cannot be pickled ({summarise_error(error)}). "
                "Make that inside the function or in __init__, or put the code into a .py file and give its path"
            ) from None
    return Pickled(pickle.dumps(pickler.sources) + file.getvalue(), _users_modules(pickler.module_names))


def _packed(constant: Any, file_name: str) -> Any:
    if isinstance(constant, CodeType):
        return constant.replace(co_filename=file_name, co_consts=_packed(constant.co_consts, file_name))
    if isinstance(constant, tuple):
        return tuple(_packed(part, file_name) for part in constant)
    return (SLICE_MARK, constant.start, constant.stop, constant.step) if isinstance(constant, slice) else constant


def load_code(content: bytes) -> Any:
    """Pickles name this function."""
    return _unpacked(marshal.loads(content))


def _unpacked(constant: Any) -> Any:
    if isinstance(constant, CodeType):
        return constant.replace(co_consts=tuple(map(_unpacked, constant.co_consts)))
    if isinstance(constant, tuple):
        return slice(*constant[1:]) if constant[:1] == (SLICE_MARK,) else tuple(map(_unpacked, constant))
    return constant


@contextlib.contextmanager
def _users_files_by_value() -> Iterator[None]:
    """No other process can import the modules that users' files run as."""
    modules = [module for name, module in list(sys.modules.items()) if name.startswith(MODULE_PREFIX)]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _users_modules(names: set[str]) -> list[Path]:
    libraries = [Path(sysconfig.get_path(kind)) for kind in ("stdlib", "purelib", "platlib")]
    files = [getattr(sys.modules.get(name), "__file__", None) for name in names if name != "__main__"]
    paths = [Path(file) for file in files if file and file.endswith(".py")]
    return sorted(path for path in paths if path.is_file() and not any(map(path.is_relative_to, libraries)))


def _trail_to_fault(value: object, seen: set[int]) -> list[str]:
    """The names that lead from the value to a part that cannot be pickled."""
    for name, part in _parts_of(value).items() if len(seen) <= MAX_DEPTH else ():
        if id(part) not in seen:
            try:
                cloudpickle.dumps(part)
            except Exception:  # noqa: BLE001
                return [name, *_trail_to_fault(part, seen | {id(part)})]
    return []


def _parts_of(value: object) -> Mapping[str, object]:
    if isinstance(value, MethodType):
        return {"self": value.__self__}
    if isinstance(value, FunctionType):
        parts = {name: value.__globals__[name] for name in _names_in(value.__code__) if name in value.__globals__}
        for name, cell in zip(value.__code__.co_freevars, value.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # a variable that has no value yet
                parts[name] = cell.cell_contents
        return parts
    attributes = {**getattr(value, "__dict__", {}), **({} if isinstance(value, type) else vars(type(value)))}
    return {name: part for name, part in attributes.items() if not name.startswith("__") or name == "__init__"}


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
