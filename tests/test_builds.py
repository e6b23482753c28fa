"""The compiled and the uncompiled build, and the ways to install them."""

import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from collections import defaultdict
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.support.answers import answers
from tests.support.commands import ROOT, run, write
from zeitnot.games.kit.build import COMPILED

SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
USERS_PROGRAM = """
    import asyncio

    import protocol
    import zeitnot

    async def main():
        async with zeitnot.serve(port=0) as server:
            agents = {"ada": "mine.py", protocol.RIVAL: "random"}
            options = {"game": "othello", "time": "20+1", "max_think": 0.01, "games": 1}
            bots = [zeitnot.play(server.url, agent=agents[name], name=name, **options) for name in agents]
            mine, _ = await asyncio.gather(*bots)
        print(mine.games, mine["time_losses"], zeitnot.analyse("tictactoe", depth=9).proven)

    asyncio.run(main())
"""


def check(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def run_users_program(python, folder, env=None):
    """It has no `__main__` guard, and its files have the names of our own folders."""
    write(folder, USERS_PROGRAM, "bot.py")
    write(folder, "WEIGHT = 2", "games.py")
    write(folder, "RIVAL = 'bob'", "protocol.py")
    write(folder, "import games\ndef evaluate(game):\n    return games.WEIGHT * len(game.legal_moves())", "mine.py")
    done = check(python, "bot.py", cwd=folder, env=os.environ | (env or {}))
    assert done.stdout == "1 0 draw\n"
    return done


@pytest.fixture
def checkout(tmp_path, program):
    """A git repository of the files that a clone would have."""
    git, folder = program("git", package="git"), tmp_path / "checkout"
    built = shutil.ignore_patterns(".*", "build", "dist", "*.egg-info", "*.so", "*.pyd", "__pycache__")
    shutil.copytree(ROOT, folder, ignore=built)
    for command in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "all"],
    ):
        check(git, *command, cwd=folder)
    return folder


def sdist_of(checkout):
    check(sys.executable, "-c", "from setuptools.build_meta import build_sdist; build_sdist('../sdist')", cwd=checkout)
    return next((checkout.parent / "sdist").iterdir())


def test_both_builds_give_the_same_answers(uncompiled, tmp_path):
    done = check(sys.executable, "-m", "tests.support.answers", env=os.environ | uncompiled, cwd=tmp_path)
    compiled_there, theirs = json.loads(done.stdout)
    assert (COMPILED, compiled_there) == (True, False)
    assert theirs == answers()
    for name, (alphabeta, minimax) in ((name, found) for name, found in theirs.items() if name.endswith("exact")):
        assert alphabeta[1] == minimax[1], name


def test_uncompiled_it_plays_and_says_once_why_it_is_slow(uncompiled):
    done = run(
        "demo", "--game", "tictactoe", "--time", "5+0.2", "--agent", "alphabeta:depth=2", "--json", env=uncompiled
    )
    assert done.stderr.count("No C compiler") == 1
    assert json.loads(done.stdout).items() >= {"games": 1, "time_losses": 0, "compiled": False}.items()


def test_without_a_compiler_the_sdist_makes_a_wheel_that_a_users_program_runs_on(checkout, tmp_path):
    pip_wheel = [
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-deps",
        "--no-build-isolation",
        "--no-index",
        "--no-cache-dir",
    ]
    check(*pip_wheel, "-w", tmp_path, sdist_of(checkout), env=os.environ | {"CC": "no-such-compiler"})
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        names = wheel.namelist()
    assert {name.partition("/")[0] for name in names if "dist-info" not in name} == {"zeitnot"}
    shipped = [path for part in ("bot", "games", "protocol") for path in (checkout / part).rglob("*") if path.is_file()]
    assert {f"zeitnot/{path.relative_to(checkout).as_posix()}" for path in shipped} <= set(names)
    (tmp_path / "mine").mkdir()
    assert (
        "uncompiled"
        in run_users_program(sys.executable, tmp_path / "mine", {"PYTHONPATH": str(tmp_path / "site")}).stderr
    )


def test_an_installation_runs_compiled(size, request, tmp_path):
    """Compiling takes minutes, so `make test` tries the installation that it runs in."""
    for source in size([None], soak=["wheel", "sdist", "git"]):
        folder = tmp_path / f"from-{source}"
        folder.mkdir()
        python = sys.executable if source is None else install(source, request.getfixturevalue("checkout"), folder)
        command = shutil.which("zeitnot", path=Path(python).parent)
        done = check(
            command,
            "demo",
            "--time",
            "5+1",
            "--agent",
            "alphabeta:depth=3",
            "--opponent",
            "greedy",
            "--json",
            cwd=folder,
        )
        assert json.loads(done.stdout).items() >= {"games": 1, "time_losses": 0, "compiled": True}.items()
        assert "uncompiled" not in run_users_program(python, folder).stderr


def install(source, checkout, folder):
    check(sys.executable, "-m", "venv", folder / "venv")
    python = shutil.which("python", path=folder / "venv" / ("Scripts" if os.name == "nt" else "bin"))
    if source == "wheel":
        check(python, "-m", "pip", "wheel", "--no-deps", "-w", folder, checkout)
        package = next(folder.glob("*.whl"))
    else:
        package = sdist_of(checkout) if source == "sdist" else f"git+{checkout.as_uri()}"
    check(python, "-m", "pip", "install", package)
    return python


def test_every_requirement_has_one_lower_bound():
    """`.ci/lowest` tests those, and cannot tell how old a requirement without one may be."""
    project = SETTINGS["project"]
    groups = [SETTINGS["build-system"]["requires"], project["dependencies"], *project["optional-dependencies"].values()]
    bounds = defaultdict(set)
    for requirement in map(Requirement, itertools.chain(*groups)):
        bounds[requirement.name].update(each.version for each in requirement.specifier if each.operator == ">=")
    assert {name: versions for name, versions in bounds.items() if len(versions) != 1} == {}


def test_wheels_are_built_for_the_pythons_that_we_name():
    named = re.findall(r"Python :: (3\.\d+)", " ".join(SETTINGS["project"]["classifiers"]))
    assert SETTINGS["tool"]["cibuildwheel"]["build"] == [f"cp{version.replace('.', '')}-*" for version in named]
    assert SETTINGS["project"]["requires-python"] == f">={named[0]}"
    for page in ("README.md", "docs/install.md"):
        assert f"Python {named[0]} to {named[-1]}." in (ROOT / page).read_text(encoding="utf-8")


def test_nothing_tells_a_user_to_install_our_name_from_an_index():
    files = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    files += [path for folder in ("bot", "games", "examples") for path in (ROOT / folder).rglob("*.py")]
    by_name = re.compile(r"""pip install (?:-\S+ )*["']?zeitnot(?![-\w])(?!\S* @)""")
    assert by_name.search("pip install -U 'zeitnot[fast]'")
    assert [path.name for path in files if by_name.search(path.read_text(encoding="utf-8"))] == []
