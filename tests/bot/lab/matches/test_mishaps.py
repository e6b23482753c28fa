"""A full disk, a suspension or another hash seed changes no result."""

import asyncio
import json
from pathlib import Path

import pytest

import zeitnot
from tests.support.commands import last_json, run_json, run_on_full_disk, running, until, write
from tests.support.processes import IS_WINDOWS, children, interpreter
from zeitnot.bot.formats.files import read_games
from zeitnot.bot.lab.matches.driver import run_identity


@pytest.mark.parametrize("command", [zeitnot.match, lambda *words, **options: zeitnot.tournament(words[:2], words[2])])
def test_games_that_the_data_folder_cannot_take_go_to_a_temporary_one(home, tmp_path, monkeypatch, caplog, command):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    for name in ("matches", "unfinished"):
        (home / name).write_text("no folder")
    result = command("random", "greedy", "tictactoe", games=2)
    assert Path(result.saved).is_relative_to(tmp_path)
    assert len(read_games(result.saved, "tictactoe")) == result.games == 2
    assert f"They are in {result.saved}" in caplog.text


@pytest.mark.parametrize("command", ["match", "tournament"])
def test_with_no_room_anywhere_the_result_is_printed_and_the_command_fails(command):
    done = run_on_full_disk(command, "random", "greedy", "--game", "tictactoe", "--games", 2, "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["games"], result["saved"]) == (2, 2, None)
    assert "not all of it was saved" in done.stderr


def test_a_match_whose_file_could_not_be_written_is_not_played_again(tmp_path):
    (folder := tmp_path / "gone").mkdir()

    def remove_the_folder(*_):
        if folder.exists():
            folder.rmdir()

    with pytest.raises(ValueError, match="cannot write") as raised:
        zeitnot.match("random", "random", "tictactoe", save=folder / "games.txt", on_progress=remove_the_folder)
    again = zeitnot.match("random", "random", "tictactoe", save=tmp_path / "games.txt")
    assert (again.resumed, again.wins) == (10, raised.value.result.wins)


# On its second move it works for a moment, which is when the test suspends everything.
STEADY = """
    import time
    from pathlib import Path
    def choose(game, seconds):
        mark = Path(__file__).with_name("thinking")
        if len(game.history()) >= 2 and not mark.exists():
            mark.touch()
            for _ in range(10):
                time.sleep(0.01)
        return game.legal_moves()[0]
"""


@pytest.mark.parametrize(("on_fault", "with_workers"), [("fallback", False), ("fallback", True), ("forfeit", True)])
async def test_nobody_is_charged_for_a_suspension(tmp_path, size, on_fault, with_workers):
    words = ["--game", "tictactoe", "--games", 2, "--workers", 1, "--time", "1/move", "--on-fault", on_fault]
    async with running("match", write(tmp_path, STEADY), "random", "--opening-plies", 0, *words) as command:
        await until((tmp_path / "thinking").exists)
        main = interpreter(command)
        processes = [main, *(map(interpreter, children(main)) if with_workers else [])]
        for process in processes:
            process.suspend()
        await asyncio.sleep(size(1.2, soak=4))
        for process in processes:
            process.resume()
        result = await last_json(command)
    assert (result["games"], result["time_losses"], result["late_moves"], result["fallback_moves"]) == (2, 0, 0, 0)


FROM_SETS = """
    from zeitnot import Game
    class Letters(Game):
        def __init__(self):
            self.taken = []
        def chance_outcomes(self):
            left = self.legal_moves()
            return dict.fromkeys(left, 1 / len(left)) if len(self.taken) == 2 else {}
        def legal_moves(self):
            return list(set("abcdefgh") - set(self.taken)) if self.result() is None else []
        def play(self, move):
            self.taken.append(move)
        def undo(self):
            self.taken.pop()
        def to_move(self):
            return len(self.taken) % 2
        def result(self):
            return None if len(self.taken) < 6 else 1 if self.taken[0] < self.taken[-1] else -1
"""


@pytest.mark.soak_only
def test_the_hash_seed_of_the_process_that_runs_a_match_changes_no_game(tmp_path):
    """Dask's nanny sets one of its own."""
    words = ["match", "random", write(tmp_path, "def choose(game, seconds): 1 / 0"), "--seed", 3, "--games", 4]
    words += ["--game", write(tmp_path, FROM_SETS, "letters.py"), "--workers", 1]
    first, second = (run_json(*words, env={"PYTHONHASHSEED": seed}) for seed in ("1", "6640"))
    assert first["saved"] == second["saved"], "the name is a digest of every move"


@pytest.mark.parametrize("word", ["uci:dev;Hash=8", "uci:'my build/dev' --quiet"])
def test_a_rebuilt_engine_does_not_resume_the_old_ones_match(tmp_path, monkeypatch, word):
    (program := tmp_path / "my build" / ("dev.exe" if IS_WINDOWS else "dev")).parent.mkdir()
    program.touch(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(program.parent))
    before = run_identity([], [word], seed=1)
    assert run_identity([], [word], seed=1) == before
    program.write_text("rebuilt")
    assert run_identity([], [word], seed=1) != before
