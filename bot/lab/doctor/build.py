"""Whether search is compiled, is up to date with its source, and runs."""

import json
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from zeitnot.bot.lab.doctor.child import ChildFailedError, run_python
from zeitnot.bot.lab.doctor.problem import InstallationProblem, pip_command

TRIAL = ("analyse", "--game", "othello", "--movetime", "0.2", "--json")
COMPILERS = {
    "win32": "Microsoft's Build Tools for Visual Studio, with the C++ workload",
    "darwin": "Apple's compiler, with `xcode-select --install`",
}
OTHER_COMPILER = "a C compiler and Python's headers, as with `apt install gcc python3-dev`"


def package_folder() -> Path:
    """The folder that holds `bot/` and `games/`: the installed package, or the top of a checkout."""
    return Path(__file__).parents[3]


def is_checkout(folder: Path) -> bool:
    return (folder / "setup.py").exists()


def uncompiled_problem(folder: Path) -> InstallationProblem:
    message = "Search is not compiled, so it is about 100 times slower than it could be."
    compiler = COMPILERS.get(sys.platform, OTHER_COMPILER)
    if is_checkout(folder):
        advice = f"Install {compiler}. Then run: {_rebuild_command(folder)}"
    else:
        advice = (
            f"Install a release's wheel for this system and for cp{sys.version_info.major}{sys.version_info.minor}. "
            f"Or install {compiler}, and then zeitnot again. Give pip --force-reinstall --no-cache-dir either way."
        )
    return InstallationProblem(kind="uncompiled", message=message, advice=advice)


def instructions() -> list[str]:
    """None of them where the extension that knows cannot be loaded, which the trial search then reports."""
    try:
        from zeitnot.games.othello.bitboard import special_instructions
    except (ImportError, TypeError, ValueError):  # Cython raises the last two for an extension of another build
        return []
    return special_instructions()


def stale_problems(folder: Path) -> list[InstallationProblem]:
    """In a checkout, an extension hides the edits that were made since it was built. A build dates all of them anew."""
    extensions = [path for part in ("bot", "games") for path in (folder / part).rglob(f"*_unit{EXTENSION_SUFFIXES[0]}")]
    if not is_checkout(folder) or not extensions:
        return []
    built = max(path.stat().st_mtime for path in extensions)
    # A module without a .pxd counts too, as the compiled code may hold its constants.
    sources = {path for each in extensions for path in each.parent.iterdir() if path.suffix in (".py", ".pxd", ".h")}
    edited = sorted(path.relative_to(folder).as_posix() for path in sources if path.stat().st_mtime > built)
    if not edited:
        return []
    shown = ", ".join(edited[:3]) + (f" and {len(edited) - 3} more" if len(edited) > 3 else "")
    message = f"The compiled code is older than {shown}, and may hide what was changed there."
    advice = f"Run `make build`, or: {_rebuild_command(folder)}"
    return [InstallationProblem(kind="stale", message=message, advice=advice)]


def _rebuild_command(folder: Path) -> str:
    return pip_command("install", "--editable", str(folder))


def try_search(folder: Path) -> tuple[int | None, list[InstallationProblem]]:
    """The nodes a second of a short search, in a worker as always."""
    try:
        found = json.loads(run_python("-m", "zeitnot", *TRIAL).splitlines()[-1])
    except ChildFailedError as error:
        remedy = f"run: {_rebuild_command(folder)}" if is_checkout(folder) else "install zeitnot again."
        advice = f"`zeitnot -v analyse` shows more. If no other problem explains it, {remedy}"
        return None, [InstallationProblem(kind="search", message=f"A trial search failed: {error}", advice=advice)]
    return round(found["nodes"] / found["seconds"]), []
