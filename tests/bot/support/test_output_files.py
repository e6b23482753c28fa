import contextlib
import os
import sqlite3
import subprocess
import sys

import pytest

import zeitnot
from tests.support.commands import run, run_on_full_disk
from zeitnot.bot.support.output_files import open_output, output_path, write_file


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt(), ValueError("bad")])
def test_a_failure_in_the_middle_leaves_the_old_file_and_no_draft(tmp_path, failure):
    (tmp_path / "out").write_text("old")
    with pytest.raises((ValueError, KeyboardInterrupt)), open_output(tmp_path / "out") as file:  # noqa: PT012
        file.write(b"new" * 10_000)
        raise failure
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_failure_at_the_end_leaves_the_old_file(tmp_path, monkeypatch, step):
    def fail(*_):
        raise OSError(5, "Input/output error")

    (tmp_path / "out").write_text("old")
    monkeypatch.setattr(os, step, fail)
    with pytest.raises(ValueError, match=r"cannot write .*out: Input/output error"):
        write_file(tmp_path / "out", "new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes of files")
def test_a_link_and_the_mode_stay(tmp_path):
    (tmp_path / "real").write_text("old")
    (tmp_path / "real").chmod(0o640)
    (tmp_path / "link").symlink_to("real")
    write_file(output_path(tmp_path / "link"), "new")
    assert (tmp_path / "link").is_symlink()
    assert ((tmp_path / "real").read_text(), (tmp_path / "real").stat().st_mode & 0o777) == ("new", 0o640)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no /dev/stdout")
def test_standard_output_is_written_to_and_not_replaced(tmp_path):
    code = "from zeitnot.bot.support.output_files import *; write_file(output_path('/dev/stdout'), 'text')"
    with (tmp_path / "out").open("w+") as out:
        subprocess.run([sys.executable, "-P", "-c", code], stdout=out, check=True)
        assert out.read() == "text"


@pytest.mark.parametrize("ending", ["", "-wal", "-shm", ".lock"])
def test_no_database_is_replaced(tmp_path, ending):
    with contextlib.closing(sqlite3.connect(tmp_path / "games.db")) as database:
        database.execute("CREATE TABLE notes (text)")
    before = (tmp_path / "games.db").read_bytes()
    with pytest.raises(ValueError, match="would destroy the database"):
        zeitnot.match("random", "random", save=tmp_path / f"games.db{ending}")
    with pytest.raises(ValueError, match="would destroy the database"):
        write_file(tmp_path / f"games.db{ending}", "text")
    assert (tmp_path / "games.db").read_bytes() == before


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    with pytest.raises(ValueError, match="taken"), open_output(tmp_path / "out", if_exists="taken"):
        (tmp_path / "out").write_text("first")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["first"]


GAMES = "--game tictactoe --workers 1"
TUNE = "tune mcts:nodes=5 --param c=0.1..2 --games 8 --closing-games 2 --seed 1"
COMMANDS = {
    "match": f"match random random {GAMES} --save",
    "tournament": f"tournament random greedy {GAMES} --save",
    "table": f"tournament random greedy {GAMES} --csv",
    "tune": f"{TUNE} {GAMES} --svg",
    "tree": "tree --game tictactoe --svg",
    "init": "init zeitnot --force --output",
    "games": "games --export",
    "train": "train --game othello --games 2 --depth 1 --workers 1 --out",
}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.first_cases(3)
def test_a_command_on_a_full_disk_leaves_the_old_file(tmp_path, command):
    if command == "games":
        assert run("demo", "--game", "tictactoe").returncode == 0
    old = tmp_path / "old.weights"
    old.write_text("precious")
    done = run_on_full_disk(*COMMANDS[command].split(), old, room=20)
    assert (done.returncode, old.read_text()) == (2, "precious"), done.stderr
    assert "Traceback" not in done.stderr
    assert not list(tmp_path.glob(".*"))
