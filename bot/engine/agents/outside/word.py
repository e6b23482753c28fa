"""The AGENT word of an outside engine: `uci:COMMAND;name=value;...`."""

import os
import re
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from zeitnot.bot.engine.outside_clock import ClockMode
from zeitnot.games.loading.text_files import typed_path
from zeitnot.games.loading.words import SWITCHES

GAMES_FOLDER = "/usr/games"  # where Debian puts engines; it is often not on PATH
# A command ends at a semicolon outside quotes. An apostrophe with no partner is an ordinary character.
COMMAND = re.compile(r"""(?:\\.|'[^']*'|"[^"]*"|[^;])*""", re.DOTALL)
# On Windows a backslash is an ordinary character too, and so is an apostrophe after a letter, as in C:\Users\O'Brien.
IS_FOR_WINDOWS = sys.platform == "win32"
WINDOWS_QUOTES = r"""(?:(?<!\w)'([^']*)'|"([^"]*)")"""
WINDOWS_COMMAND = re.compile(rf"(?:{WINDOWS_QUOTES}|[^;])*")
WINDOWS_WORD = re.compile(rf"(?:{WINDOWS_QUOTES}|\S)+")
OUR_OPTIONS = ("name", "dir", "ponder", "clock")  # in lower case only, as `Ponder` is also an option of UCI's


@dataclass(frozen=True)
class EngineWord:
    protocol: str
    command: str
    options: dict[str, str]  # ours and the engine's, as they are written

    @classmethod
    def parse(cls, word: str) -> Self:
        protocol, _, text = word.partition(":")
        command = found[0] if (found := (WINDOWS_COMMAND if IS_FOR_WINDOWS else COMMAND).match(text)) else ""
        options = {}
        for item in filter(str.strip, text[len(command) :].split(";")):
            name, _, value = (part.strip() for part in item.partition("="))
            if not name or not item.strip().isprintable():
                raise ValueError(f"an option is written name=value on one line, and {item!r} is not")
            options[name] = value
        return cls(protocol.strip().lower(), command, options)

    def __str__(self) -> str:
        items = (f"{name}={value}" if value else name for name, value in self.options.items())
        return ";".join([f"{self.protocol}:{self.command}", *items])

    @property
    def engine_options(self) -> dict[str, str]:
        return {name: value for name, value in self.options.items() if name not in OUR_OPTIONS}

    @property
    def folder(self) -> Path | None:
        """The engine's working directory, if that is not ours."""
        return typed_path(self.options["dir"]).absolute() if self.options.get("dir") else None

    @property
    def ponders(self) -> bool:
        text = self.options.get("ponder", "off") or "on"
        if text.lower() not in SWITCHES:
            raise ValueError(f"the option ponder of an engine is on or off, not {text!r:.40}")
        return SWITCHES[text.lower()]

    @property
    def clock(self) -> ClockMode | None:
        if (text := self.options.get("clock")) is None:
            return None
        if text.lower() not in ("game", "move"):
            raise ValueError(f"the option clock of an engine is game or move, not {text!r:.40}")
        return "game" if text.lower() == "game" else "move"

    def words(self) -> list[str]:
        """The command, split by shell rules."""
        try:
            return _split_for_windows(self.command) if IS_FOR_WINDOWS else shlex.split(self.command)
        except ValueError as error:
            raise ValueError(f"cannot read the command {self.command!r}: {error}") from None

    def arguments(self) -> list[str]:
        """As `words`, with the program's full path first."""
        if not (words := self.words()):
            raise ValueError("an outside engine needs a command, as in uci:stockfish")
        if (folder := self.folder) and not folder.is_dir():
            raise ValueError(f"cannot run {words[0]} in {folder}: there is no such folder")
        name = os.path.expanduser(words[0])  # noqa: PTH111 (a Path would drop a leading ./)
        found = shutil.which(folder / name) if folder else None
        if not (folder and os.path.dirname(name)):  # noqa: PTH120
            found = found or shutil.which(name) or shutil.which(name, path=GAMES_FOLDER)
        if not found:
            place = f" in {folder}" if folder else ""
            raise ValueError(f"cannot run {words[0]}{place}: there is no such program, or it is not executable")
        return [str(Path(found).absolute()), *words[1:]]


def _split_for_windows(command: str) -> list[str]:
    if re.search(r"""(?<!\w)'|["]""", re.sub(WINDOWS_QUOTES, " ", command)):
        raise ValueError("No closing quotation")
    return [re.sub(WINDOWS_QUOTES, r"\1\2", word[0]) for word in WINDOWS_WORD.finditer(command)]
