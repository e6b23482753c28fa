"""Copies folders and unpacks zips that other people made, within limits, and never outside the target folder."""

import contextlib
import io
import os
import shutil
import stat
import sys
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath

from zeitnot.bot.support.windows.file_names import allowed_name

MAX_DEPTH = 30  # of folders within folders
MAX_INDEX_BYTES = 16 << 20  # of a zip's list of its files, which is read whole
SYSTEM_FILES = {"__macosx", ".ds_store", "thumbs.db", "desktop.ini"}
TOOL_FOLDERS = {"__pycache__", ".ipynb_checkpoints", ".git", ".idea", ".vscode", ".venv", "venv", "site-packages"}
NOT_A_FILE = "it is a link or a device, and no ordinary file"
ENCRYPTED = 1  # a bit of a zip member's flags


def why_ignored(name: str) -> str | None:
    if name.lower() in SYSTEM_FILES or name.startswith("._"):
        return "the operating system made it"
    return "a tool made it" if name.lower() in TOOL_FOLDERS else None


def plain_name(name: str) -> str:
    """A letter and its accent are joined, which macOS stores apart.

    What is unprintable is replaced. So is a colon, which would name a drive or start an AGENT word's options.
    On Windows, so is all else that it forbids in a name.
    """
    letters = unicodedata.normalize("NFC", name)
    plain = "".join(letter if letter.isprintable() and letter != ":" else "_" for letter in letters)
    return allowed_name(plain) if sys.platform == "win32" else plain


class Copier:
    """All its copies together stay within the limits. Whatever goes wrong raises ValueError."""

    def __init__(self, max_bytes: int, max_files: int) -> None:
        self.left_out: dict[str, str] = {}  # the reason, by name
        self._max_bytes, self._max_files = max_bytes, max_files
        self._bytes = self._files = 0

    def copy(self, source: Path, target: Path, depth: int = 0) -> None:
        """A file, or a folder with all that is in it."""
        try:
            status = source.lstat()
            if not stat.S_ISREG(status.st_mode) and not stat.S_ISDIR(status.st_mode):
                self.left_out[source.name] = NOT_A_FILE
            elif reason := why_ignored(source.name):
                self.left_out[source.name] = reason
            elif source.is_dir():
                self._charge(0, depth)
                target.mkdir(exist_ok=True)
                for child in sorted(source.iterdir()):
                    self.copy(child, target / plain_name(child.name), depth + 1)
            else:
                self._charge(status.st_size, depth)
                shutil.copyfile(source, target)
        except OSError as error:
            raise ValueError(f"{source.name} cannot be copied: {error.strerror}") from None

    def unpack(self, archive: Path, target: Path) -> None:
        """Nothing is written until the whole list of its files has passed. `zipfile` holds each to its listed size."""
        try:
            with _open_zip(archive) as opened:
                wanted = [(member, parts) for member in opened.infolist() if (parts := self._admit(member, archive))]
                target.mkdir(parents=True, exist_ok=True)
                for member, parts in wanted:
                    path = target.joinpath(*parts)
                    path.parent.mkdir(parents=True, exist_ok=True)
                    with opened.open(member) as packed, path.open("wb") as file:
                        shutil.copyfileobj(packed, file)
                    changed_at = time.mktime((*member.date_time, 0, 0, -1))
                    os.utime(path, (changed_at, changed_at))
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OverflowError, UnicodeError) as error:
            raise ValueError(f"{archive.name} is damaged, cut short or not a zip ({error!s:.200})") from None
        except OSError as error:
            raise ValueError(f"{archive.name} cannot be unpacked: {error.strerror}") from None

    def _admit(self, member: zipfile.ZipInfo, archive: Path) -> Sequence[str]:
        """Its path within the target, or nothing if it is not to be unpacked."""
        path = PureWindowsPath(member.filename)  # which takes either kind of slash
        if member.filename.endswith(("/", "\\")) or not path.parts:
            return ()
        if path.anchor or not all(part.strip(". ") for part in path.parts):
            raise ValueError(f"{archive.name} has a path that leads out of its folder: {member.filename:.200}")
        for part in path.parts:
            if reason := why_ignored(part):
                self.left_out[part] = reason
                return ()
        if stat.S_ISLNK(member.external_attr >> 16):
            self.left_out[path.name] = NOT_A_FILE
            return ()
        if member.flag_bits & ENCRYPTED:
            raise ValueError(f"{archive.name} needs a password")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack without bound
            raise ValueError(f"{archive.name} is compressed by an unusual method; zip it with Deflate, the usual one")
        self._charge(member.file_size, len(path.parts))
        return list(map(plain_name, path.parts))

    def _charge(self, size: int, depth: int) -> None:
        self._bytes, self._files = self._bytes + size, self._files + 1
        if self._bytes > self._max_bytes:
            raise ValueError(f"it is larger than the limit of {self._max_bytes >> 20:,} MB, once it is unpacked")
        if self._files > self._max_files:
            raise ValueError(f"it has more than the limit of {self._max_files:,} files")
        if depth > MAX_DEPTH:
            raise ValueError(f"its folders are nested deeper than the limit of {MAX_DEPTH}")


class _ZipReader(io.BufferedReader):
    """`zipfile` asks for the list of files in one piece, and for their contents in small ones."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > MAX_INDEX_BYTES:
            raise ValueError(f"its list of files is longer than the limit of {MAX_INDEX_BYTES >> 20} MB")
        return super().read(size)


@contextlib.contextmanager
def _open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    with _ZipReader(io.FileIO(path)) as file:
        try:
            opened = zipfile.ZipFile(file, metadata_encoding="utf-8")  # as macOS writes names, without saying so
        except UnicodeDecodeError:
            opened = zipfile.ZipFile(file)  # as Windows does
        with opened:
            yield opened
