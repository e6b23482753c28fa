"""The names of a report's files and folders."""

import itertools
import re
from collections.abc import Collection

from zeitnot.bot.support.windows.file_names import allowed_name

INDEX, RESULTS, CONTEST = "index.html", "results.csv", "contest.json"
PRINTED, GAME_PAGES = "printed.txt", "games"  # in an entrant's folder, beside its own index and its file of games
MAX_NAME_BYTES = 120


def folder_name(name: str) -> str:
    """The name itself, where every system allows it."""
    shortened = name.encode()[:MAX_NAME_BYTES].decode(errors="ignore")
    safe = allowed_name(re.sub(r"^[. ]", "_", shortened)) or "_"  # a dot would hide it
    if len(safe.encode()) > MAX_NAME_BYTES:  # by the mark before a device's name
        return folder_name(safe)
    return f"_{safe}" if safe.lower() in (INDEX, RESULTS, CONTEST) else safe


def new_folder_name(name: str, taken: Collection[str]) -> str:
    """`taken` are case-folded, as a file system may not tell `Ana` from `ana`."""
    stem = name.encode()[: MAX_NAME_BYTES - 10].decode(errors="ignore")
    candidates = itertools.chain([name], (f"{stem} ({number})" for number in itertools.count(2)))
    return next(each for each in map(folder_name, candidates) if each.casefold() not in taken)
