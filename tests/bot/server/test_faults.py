"""Restarts, stalls and a database that cannot be written."""

import asyncio
import json
import shutil
import sqlite3
from contextlib import closing, suppress

import pytest
from websockets.exceptions import ConnectionClosed

from tests.bot.referee.samples import DUEL, STUNTS
from tests.support.processes import interpreter, terminate
from tests.support.raw_client import PATIENCE, Peer, pair, server_process
from zeitnot import serve
from zeitnot.bot.server.limits import Limits
from zeitnot.bot.storage.batch_writer import BatchWriter
from zeitnot.bot.storage.database import open_database
from zeitnot.bot.support.stall_free_clock import StallFreeClock


async def both(url):
    return await Peer.connect(url, "ada"), await Peer.connect(url, "bob")


async def logged(caplog, text):
    async with asyncio.timeout(PATIENCE):
        while text not in caplog.text:
            await asyncio.sleep(0.01)


async def let_time_pass(url):
    """Until two others have seen a flag fall, which shows that the server's clock has moved on."""
    cy, di = await Peer.connect(url, "cy"), await Peer.connect(url, "di")
    await pair(cy, di, time="0.05")
    assert (await cy.receive("end"))["reason"] == "time"
    await asyncio.gather(cy.socket.close(), di.receive("end"))
    await di.socket.close()


async def test_every_move_that_was_told_survives_kill_9(size):
    told = {}  # the longest list of moves that anyone has seen, by match
    game = "stunts:length=19999"

    async def play(peer, process, enough):
        with suppress(ConnectionClosed):
            while True:
                state = await peer.receive("state")
                known = told.get(state["match"], [])
                shorter = min(len(known), state["ply"])
                assert state["moves"][:shorter] == known[:shorter]
                told[state["match"]] = max(known, state["moves"], key=len)
                if sum(map(len, told.values())) > enough and process.returncode is None:
                    with suppress(ProcessLookupError):
                        process.kill()
                if state["legal"]:
                    await peer.move(state, "roll" if state["ply"] % 3 else "step")

    for life in range(size(2, soak=20)):
        async with server_process("--game", STUNTS) as (process, url):
            if life:
                witness = await Peer.connect(url, "ada")
                assert sorted(witness.welcome["matches"]) == sorted(told)
                for _ in told:
                    state = await witness.receive("state")
                    assert state["moves"][: len(told[state["match"]])] == told[state["match"]]
            peers = await both(url)
            if not life:
                for peer in peers * 12:
                    await peer.send("seek", game=game, time="60+0.5")
            await asyncio.gather(*(play(peer, process, 300 * (life + 1)) for peer in peers))
    assert len(told) == 12


async def test_a_move_that_waits_in_the_socket_of_a_suspended_server_is_in_time():
    async with server_process() as (process, url):
        ada, bob = await both(url)
        state = await pair(ada, bob, time="0.8")
        interpreter(process).suspend()
        await ada.move(state, "a1")
        await asyncio.sleep(1)
        interpreter(process).resume()
        assert (await bob.receive("state"))["moves"] == ["a1"]
        terminate(process)
        assert await bob.closed() == 1001
        assert await process.wait() == 0


def test_the_clock_leaves_out_a_stall_and_never_runs_backwards():
    real = [0.0]
    clock, readings = StallFreeClock(lambda: real[0]), []
    for seconds, beat in [(0.01, True), (0.02, False), (5, False), (5, True), (5.01, False), (5.02, True)]:
        real[0] = seconds
        if beat:
            clock.beat()
        readings.append(clock.now())
    assert readings == pytest.approx([0.01, 0.02, 0.02, 0.02, 0.03, 0.04])


async def test_after_a_restart_each_clock_waits_for_its_player():
    async with serve(port=0, game=DUEL) as server:
        before = await pair(*await both(server.url), "duel", "0+2x30")
    async with serve(port=0, game=DUEL) as server:
        assert (await Peer.connect(server.url, "ada", token="a guess")).welcome["code"] == "bad_token"
        await let_time_pass(server.url)
        ada = await Peer.connect(server.url, "ada")
        assert await ada.receive("state") == before
        await ada.move(before, "show")
        moved = await ada.receive("state")
        await let_time_pass(server.url)
        bob = await Peer.connect(server.url, "bob")
        assert (await bob.receive("state"))["clocks"] == moved["clocks"]
        await bob.move(moved, "show")
        assert (await bob.receive("end"))["moves"] == ["?", "?", "show", "show"]
    with closing(sqlite3.connect(server.database)) as database:
        assert (
            json.loads(database.execute("SELECT plies FROM matches ORDER BY number").fetchone()[0])[0][0]
            == before["view"]
        )
        assert database.execute("SELECT count(*) FROM live_plies").fetchone() == (0,)


async def test_the_wait_for_a_player_has_an_end():
    async with serve(port=0) as server:
        await pair(*await both(server.url), time="0.3")
    async with serve(port=0, limits=Limits(return_seconds=0.1)) as server:
        bob = await Peer.connect(server.url, "bob")
        while (message := await bob.receive())["type"] != "end":
            pass
        assert (message["reason"], message["winner"]) == ("time", 1)


async def test_a_match_that_ends_takes_no_moves_of_the_others_with_it():
    async with serve(port=0) as server:
        ada, bob = await both(server.url)
        short, long = await pair(ada, bob), await pair(ada, bob)
        for peer, state in [(ada, short), (bob, long)]:
            await peer.move(state, "b2")
            await asyncio.gather(ada.receive("state"), bob.receive("state"))
        await ada.send("resign", match=short["match"])
        await ada.receive("end")
    async with serve(port=0) as server:
        state = await (await Peer.connect(server.url, "ada")).receive("state")
        assert (state["match"], state["moves"]) == (long["match"], ["b2"])


@pytest.mark.parametrize("change", ["missing", "version"])
async def test_a_match_whose_game_has_changed_is_aborted(tmp_path, change):
    async with serve(port=0, game=STUNTS) as server:
        await pair(*await both(server.url), "stunts")
    newer = shutil.copy(STUNTS, tmp_path)
    with (tmp_path / "stunts.py").open("a") as source:
        source.write("\n    version = 2\n")
    async with serve(port=0, game=[] if change == "missing" else newer) as server:
        ada = await Peer.connect(server.url, "ada")
        assert ada.welcome["matches"] == []
        assert (await ada.receive("end"))["reason"] == "aborted"


async def test_while_the_database_is_locked_nobody_is_told_and_nobody_is_charged(server, ada, bob, caplog):
    state = await pair(ada, bob)
    with closing(sqlite3.connect(server.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        await ada.move(state, "a1")
        await logged(caplog, "database is locked")
        bob = await Peer.connect(server.url, "bob")
        await bob.move(state, "a1")  # even its refusal would give the move away
        await bob.settle()
    state = await bob.receive("state")
    assert (state["moves"], state["clocks"][1]) == (["a1"], {"remaining_ms": 60_000})
    assert state["clocks"][0]["used_ms"] < 500
    assert await bob.refusal() == "stale_ply"


async def test_a_server_that_stops_while_the_database_is_locked_says_what_it_dropped(home, caplog):
    with closing(sqlite3.connect(home / "server.sqlite3")) as other:
        with pytest.raises(ValueError, match=r"1 writes? .* dropped: database is locked"):  # noqa: PT012
            async with serve(port=0, limits=Limits(stop_seconds=0.1)) as server:
                other.execute("BEGIN IMMEDIATE")
                ada = await Peer.connect(server.url)
                await ada.send("hello", protocol=1, name="ada", token="t")
                await logged(caplog, "database is locked")
        assert await ada.closed() == 1001


async def test_a_server_that_is_stopping_waits_out_a_short_lock(home):
    with closing(sqlite3.connect(home / "server.sqlite3")) as other:
        async with serve(port=0) as server:
            ada, bob = await both(server.url)
            state = await pair(ada, bob)
            other.execute("BEGIN IMMEDIATE")
            await ada.move(state, "a1")
            await ada.settle()
            asyncio.get_running_loop().call_later(0.7, other.rollback)  # longer than one try
        assert other.execute("SELECT move FROM live_plies").fetchall() == [("a1",)]


async def test_a_full_database_holds_writes_back_until_there_is_room(home, caplog):
    connection = open_database(home / "db", ["CREATE TABLE notes (text)"])
    connection.execute("PRAGMA max_page_count = 3")
    writer, done = BatchWriter(connection, "Matches wait."), asyncio.Event()
    for text in ("short", "long" * 10_000):
        writer.write("INSERT INTO notes VALUES (?)", [text])
    writer.then(done.set)
    await logged(caplog, "full")
    assert not done.is_set()
    connection.execute("PRAGMA max_page_count = 1000")
    await done.wait()
    assert connection.execute("SELECT length(text) FROM notes").fetchall() == [(5,), (40_000,)]
    await writer.close()


async def test_two_servers_never_share_a_database(server, ada):
    async with serve(port=0) as second:
        assert second.database != server.database
        assert (await Peer.connect(second.url, "ada", token="another")).welcome["type"] == "welcome"
    async with serve(port=second.port) as again:
        assert again.database == second.database
    with pytest.raises(ValueError, match="another server is using"):
        async with serve(port=0, database=server.database):
            pass


async def test_a_locked_database_is_not_taken_for_another_servers(home, monkeypatch):
    monkeypatch.setattr("zeitnot.bot.storage.database.BUSY_SECONDS", 0.01)
    with closing(sqlite3.connect(home / "server.sqlite3")) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(ValueError, match="locked"):
            async with serve(port=0):
                pass
