"""A user's game that hangs, crashes or swells costs only its own match."""

import asyncio
import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from tests.bot.referee.samples import SLUGGARD
from tests.support.fetch import api, fetch
from tests.support.raw_client import Peer, pair, play_moves, server_config
from zeitnot import Go, serve
from zeitnot.bot.server.rules import runner
from zeitnot.games.loading.quoting import quote


def sluggish_server(folder, seconds, game=SLUGGARD):
    return serve(config=server_config(folder, f"rules_seconds = {seconds}", "pair_seconds = 0"), game=game)


async def peers(server, names):
    return [await Peer.connect(server.url, name) for name in names.split()]


async def test_a_match_that_hangs_is_aborted_while_another_of_the_same_game_goes_on(tmp_path, caplog):
    async with sluggish_server(tmp_path, 1) as server:
        ada, bob, cy, di = await peers(server, "ada bob cy di")
        hung, other = await pair(ada, bob, "sluggard"), await pair(cy, di, "sluggard", "0.3/move")
        await ada.move(hung, "hang in C")
        await cy.move(other, "ponder")  # for longer than the clock allows
        state = await di.receive("state")
        assert (state["moves"], state["clocks"][1]["remaining_ms"]) == (["ponder"], 300)
        end = await bob.receive("end")
        assert (end["reason"], end["cause"]) == ("aborted", "the game's rules gave no answer within 1 s")
        assert (await api(server.url, "match", id=end["match"]))["cause"] == end["cause"]
    assert f"after the moves {quote('hang in C')}" in caplog.text
    assert 'sluggard.py", line' in caplog.text
    assert not [child for child in psutil.Process().children() if "rules.worker" in " ".join(child.cmdline())]


async def test_options_that_hang_are_refused_and_hold_up_no_other_message(tmp_path):
    async with sluggish_server(tmp_path, 0.2) as server:
        (ada,) = await peers(server, "ada")
        await ada.send("seek", game="sluggard:cells=2", time="60", id="withdrawn")
        await ada.send("unseek", id="withdrawn")
        await ada.send("seek", game="sluggard:hang=on", time="60", id="hangs")
        await ada.settle()
        error = await ada.receive("error")
        assert (error["code"], error["seek"], "within 0.2 s" in error["message"]) == ("bad_seek", "hangs", True)
        assert (await api(server.url, "online"))["players"][0]["seeks"] == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits a process's memory")
async def test_rules_that_swell_or_crash_cost_one_match(tmp_path):
    async with sluggish_server(tmp_path, 5) as server:
        ada, bob = await peers(server, "ada bob")
        await ada.send("seek", game="sluggard:cells=1000000000", time="60")
        assert "rules_megabytes" in (await ada.receive("error"))["message"]
        going = await play_moves(ada, bob, "step step", "sluggard")
        assert "rules_megabytes" in (await play_moves(ada, bob, "swell", "sluggard"))["cause"]
        assert "code 7" in (await play_moves(ada, bob, "crash", "sluggard"))["cause"]
        await ada.move(going, "step")
        assert (await bob.receive("state"))["moves"] == ["step"] * 3


async def test_a_picture_that_hangs_costs_only_the_pictures(tmp_path):
    async with sluggish_server(tmp_path, 0.3) as server:
        ada, bob, cy = await peers(server, "ada bob cy")
        state = await play_moves(ada, bob, "step", "sluggard")
        await cy.send("watch", match=state["match"])
        assert [each["text"] for each in (await cy.receive("state"))["pictures"]] == ["after 0", "after 1"]
        await bob.move(state, "blind")
        assert await cy.refusal() == "unknown_match"
        assert "ply" not in (await api(server.url, "live"))["matches"][0]
        await ada.send("resign", match=state["match"])
        assert [(await bob.receive())["type"] for _ in range(2)] == ["state", "end"]
        finished = await api(server.url, "match", id=state["match"])
        assert (finished["winner"], finished["moves"], finished["pictures"]) == (1, ["step", "blind"], [])


async def test_a_match_that_hangs_as_it_is_resumed_keeps_its_moves_and_not_the_server(tmp_path, monkeypatch):
    async with sluggish_server(tmp_path, 5) as server:
        await play_moves(*await peers(server, "ada bob"), "step step", "sluggard")
    monkeypatch.setenv("SLUGGARD_HANGS", "1")
    async with sluggish_server(tmp_path, 0.3) as server:
        (ada,) = await peers(server, "ada")
        assert "no answer" in (await ada.receive("end"))["cause"]
    with closing(sqlite3.connect(server.database)) as database:
        assert len(json.loads(database.execute("SELECT plies FROM matches").fetchone()[0])) == 2


async def test_a_file_that_has_changed_its_version_under_the_server_is_not_played(tmp_path):
    game = Path(shutil.copy(SLUGGARD, tmp_path))
    async with sluggish_server(tmp_path, 5, game) as server:
        game.write_text(game.read_text() + "\n    version = 2\n")
        ada, bob = await peers(server, "ada bob")
        for peer in (ada, bob):
            await peer.send("seek", game="sluggard", time="60")
        assert "needs a restart" in (await ada.receive("end"))["cause"]
        assert await ada.refusal() == "bad_seek"


@pytest.mark.parametrize(("limit", "value"), [("MAX_GO_GAMES", 0), ("MAX_QUICK_PLIES", 2), ("KEPT_REPLAYS", 0)])
async def test_go_is_the_same_wherever_its_rules_run(monkeypatch, limit, value):
    monkeypatch.setattr(runner, limit, value)
    moves = "C1 E5 C2 pass C3 pass C4 pass C5 A3 pass pass"  # in which White's stones are dead
    game = Go(size=5, dead="agreed")
    for move in moves.split():
        game.play(move)
    async with serve(port=0) as server:
        end = await play_moves(*await peers(server, "ada bob"), moves, "go:size=5,dead=agreed")
        assert (end["reason"], end["scores"][0]) == ("rules", game.result())
        assert (await api(server.url, "match", id=end["match"]))["pictures"][-1]["board"] == game.board()
        assert (await fetch(server.url, "/api/download", id=end["match"])).content_text.count(";B[") == 6


async def test_a_resignation_waits_for_the_move_that_is_with_the_rules(tmp_path):
    async with sluggish_server(tmp_path, 5) as server:
        ada, bob = await peers(server, "ada bob")
        state = await pair(ada, bob, "sluggard")
        await ada.move(state, "ponder")
        await ada.settle()
        await asyncio.gather(bob.send("resign", match=state["match"]), bob.receive("state"))
        end = await bob.receive("end")
        assert (end["moves"], end["reason"], end["winner"]) == (["ponder"], "resign", 0)
