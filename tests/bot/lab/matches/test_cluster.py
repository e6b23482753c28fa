"""A real scheduler and two workers on loopback, which run in a folder of their own."""

import json
import subprocess
import sys
import time

import pytest

import zeitnot
from tests.support.array_games import NOUGHTS
from tests.support.commands import ROOT, run_json, write
from tests.support.processes import IS_WINE

pytest.importorskip("distributed")

# It plays only as the copy that was sent, and needs its neighbour and its data.
AGENT = """
    from pathlib import Path
    import helper
    def evaluate(game):
        return helper.SIGN * float(Path(__file__).with_name("weight.txt").read_text()) * game.evaluate()
    assert ("zeitnot-" in __file__) == {is_copy}
"""


@pytest.fixture
def cluster(tmp_path_factory):
    if IS_WINE:
        pytest.skip("Dask waits for the clock to tick as coarsely as on Windows, which under Wine it never does")
    folder = tmp_path_factory.mktemp("cluster")
    file = folder / "scheduler.json"
    common = ["--host", "127.0.0.1", "--scheduler-file", file, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["distributed.cli.dask_worker", "--nthreads", "1", "--no-nanny", "--local-directory", folder]
    processes = [
        subprocess.Popen([sys.executable, "-m", *program, *common], cwd=folder, stderr=subprocess.DEVNULL)
        for program in (["distributed.cli.dask_scheduler", "--port", "0"], worker, worker)
    ]
    try:
        while not (file.exists() and file.read_text().endswith("}")):
            assert processes[0].poll() is None
            time.sleep(0.02)
        address = json.loads(file.read_text())["address"]
        import distributed

        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_files_are_sent_and_a_killed_worker_loses_no_game(cluster, tmp_path, size):
    address, workers = cluster
    write(tmp_path, "SIGN = 1", "helper.py")
    write(tmp_path, "2.5", "weight.txt")
    game = f"{ROOT / 'examples' / 'hex.py'}:size=4"
    games = size(30, soak=400)
    killed_after = []

    def kill_a_worker(so_far, _):
        if so_far.games and not killed_after:
            workers[0].kill()
            killed_after.append(so_far.games)

    def play(is_copy, **options):
        agent = write(tmp_path, AGENT.format(is_copy=is_copy))
        return zeitnot.match(f"{agent}:depth=2", "random", game, games=games, seed=1, **options)

    there = play(True, cluster=address, on_progress=kill_a_worker)
    assert killed_after[0] < games
    assert (there.games, there.crashes) == (games, 0)
    assert there == play(False, workers=1)  # the name of the saved file is a digest of every move

    broken = write(tmp_path, "1 / 0", "broken.py")
    table = zeitnot.tournament([broken, "random"], "tictactoe", cluster=address).standings
    assert [(row.name, row.points) for row in table] == [("random", 2), ("broken.py", 0)]
    assert f"cannot load {broken}, line 1" in table[1].faults[0]["detail"]


def test_a_bad_address_is_refused():
    with pytest.raises(ValueError, match="cannot reach a Dask scheduler"):
        zeitnot.match("random", "random", cluster="nonsense://127.0.0.1")


@pytest.mark.soak_only
def test_an_array_game_is_compiled_on_the_workers(cluster, home):
    pytest.importorskip("numba")
    result = zeitnot.match("default", "random", NOUGHTS, games=4, time="5+0.1", opening_plies=1, cluster=cluster[0])
    assert (result.games, result.losses, result.fallback_moves) == (4, 0, 0)
    assert len(list(home.glob("compiled/*/outcome.json"))) == 2, "the rules and the estimate, once for both workers"


@pytest.mark.soak_only
def test_a_network_is_trained_on_the_cluster(cluster, tmp_path):
    pytest.importorskip("numpy")
    game = ROOT / "examples" / "pig.py"
    result = run_json("train", "--network", "--game", game, "--minutes", 0.2, "--cluster", cluster[0], cwd=tmp_path)
    assert result["games"] > 0
    assert (tmp_path / result["out"]).exists()
