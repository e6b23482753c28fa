"""Runs the tutorial as it is written, and takes one unchanged file through every way of playing."""

import asyncio
import re
import runpy
import shlex
import socket
import subprocess

import pytest

import zeitnot
from tests.support.commands import ROOT, ZEITNOT, run
from tests.support.consoles import Console
from tests.support.processes import IS_WINDOWS
from tests.support.standins import stand_in
from zeitnot.bot.lab.starter_files import agent_source
from zeitnot.games.loading.spec import parse_game

BLOCK = re.compile(r"(?:`(?P<file>\w+\.py)`:\n\n)?```(?P<language>\w+)\n(?P<text>.*?)```", re.DOTALL)


@pytest.mark.timeout(400)  # it starts a dozen commands, on a machine that may be busy
def test_the_tutorial(tmp_path, size):
    pytest.importorskip("numba")
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        ports = {"8765": one.getsockname()[1], "8766": other.getsockname()[1]}
    text = re.sub("876[56]", lambda port: str(ports[port[0]]), (ROOT / "docs" / "tutorial.md").read_text())
    text = text.replace("--minutes 2", size("--minutes 0.4" if IS_WINDOWS else "--minutes 0.15", soak="--minutes 2"))
    text = text.replace("3+0.05", size("1+0.01", soak="3+0.05"))
    outputs, background = {}, []
    try:
        for block in BLOCK.finditer(text):
            if block["language"] == "python":
                (tmp_path / block["file"]).write_text(block["text"])
                continue
            for _, *words in map(shlex.split, block["text"].splitlines()):
                if words[-1] == "&":
                    background.append(subprocess.Popen([*ZEITNOT, *words[:-1]], cwd=tmp_path))
                    continue
                done = run(*words, cwd=tmp_path)
                assert done.returncode == 0, done.stderr
                outputs[f"{words[0]} breakthrough" if "breakthrough.py" in words else words[0]] = done.stdout
    finally:
        for process in background:
            process.kill()
            process.wait()
    assert "No mistakes" in outputs["check"]
    assert re.search(r"SPRT +H1", outputs["match"])
    assert "1 game:" in outputs["play"]
    assert "Wrote learnt.weights" in outputs["train breakthrough"]
    assert "1 game:" in outputs["play breakthrough"]
    assert outputs["games"].count("better.py") == 2
    assert "ada against sparring\nVerdict:" in outputs["why"]
    assert (tmp_path / "tree.svg").read_text().startswith("<svg")
    textbook = runpy.run_path(tmp_path / "textbook.py")["max_value"](zeitnot.Othello(), 4)
    assert f": {textbook:+g} at depth 4" in outputs["analyse"]


async def two_games_on_a_server(game, agent, served=()):
    async with zeitnot.serve(port=0, game=served) as server:
        bots = {"ada": agent, "bob": "random"}
        options = {"game": game, "time": "60+1", "games": 2}
        summary, _ = await asyncio.gather(
            *(zeitnot.play(server.url, name=n, agent=a, **options) for n, a in bots.items())
        )
    return summary


async def test_one_file_plays_everywhere(tmp_path):
    """The plain functions are called inside a running event loop, as they are in a notebook."""
    (file := tmp_path / "mine.py").write_text(agent_source(parse_game("chess"), whole=False))
    agent, opening = f"{file}:depth=2", "e2e4 e7e5 d1h5 g8f6 a2a3"
    assert zeitnot.analyse("chess", agent, moves=opening).move == "f6h5"
    assert zeitnot.tree("chess", file, moves=opening).move == "f6h5"
    with Console("uci", "--agent", agent) as console:
        console.send("uci", f"position startpos moves {opening}", "go movetime 20000")
        assert console.read_until("bestmove")[-1].split()[1] == "f6h5"
    async with stand_in("lichess", game="chess", resign_at=20) as site:
        on_ladder = await site.play(agent=agent, games=2)
    summaries = [
        zeitnot.match(agent, "random", "chess", games=2, workers=1),
        await two_games_on_a_server("chess", agent),
    ]
    for summary in [on_ladder, *summaries]:
        assert (summary.games, summary.losses, summary.fallback_moves, summary.illegal_moves) == (2, 0, 0, 0)


@pytest.mark.parametrize(
    ("file", "agent"), [("hex.py:size=4", "default:depth=2"), ("pig.py:target=20", "mcts:nodes=50")]
)
@pytest.mark.first_cases(1)
async def test_the_examples_play_in_a_match_and_on_a_server(file, agent):
    game = f"{ROOT / 'examples'}/{file}"
    result = zeitnot.match(agent, "random", game, games=20, workers=1, seed=1)
    assert (result.wins > result.losses, result.crashes, result.draws) == (True, 0, 0)
    summary = await two_games_on_a_server(game, agent, served=[game])
    assert (summary.games, summary.fallback_moves, summary.aborted) == (2, 0, 0)


def test_hex_measures_its_shortest_paths():
    game = parse_game(f"{ROOT / 'examples'}/hex.py:size=3").create(moves=["b2", "b1", "c1", "a3"])
    assert (game.stones_needed(0), game.stones_needed(1), game.evaluate()) == (1, 2, 1)
    game.play("b3")
    assert (game.result(), game.legal_moves()) == (1, [])
