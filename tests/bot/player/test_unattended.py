"""Trouble with the machine that a bot runs on."""

import asyncio
import contextlib
import logging
import sqlite3
import subprocess

import psutil
import pytest

import zeitnot
from tests.support.bad_network import Link, recorded, sparring_partner
from tests.support.commands import ZEITNOT, last_json, until
from tests.support.processes import interpreter
from tests.support.scripted_ladder import scripted, snapshot
from zeitnot.bot.cli.logs import REPEATS_AN_HOUR, RepeatFilter
from zeitnot.bot.player.sleep import LONGEST_STALL


@contextlib.asynccontextmanager
async def bot_process(url, *options):
    """Yields the process, and the lines that it has logged so far."""
    words = ["play", url, "--name", "ada", "--time", "60", "--agent", "alphabeta:depth=1", "--json", *options]
    process = await asyncio.create_subprocess_exec(*ZEITNOT, *words, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    log, stream, process.stderr = [], process.stderr, None

    async def read():
        async for line in stream:
            log.append(line.decode())

    reading = asyncio.create_task(read())
    try:
        yield process, log
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()
        await reading


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="only Linux changes the limits of another process")
async def test_a_full_disk_stops_no_game_is_reported_once_and_loses_no_record(home):
    async with zeitnot.serve(port=0) as server, Link(server.url) as link, bot_process(link.url) as (bot, log):
        await until(lambda: link.sent("seek"))
        unlimited = psutil.RLIM_INFINITY
        psutil.Process(bot.pid).rlimit(psutil.RLIMIT_FSIZE, (0, unlimited))  # no file can be written to
        async with sparring_partner(server.url, "60") as ends:
            await until(lambda: len(ends) >= 3 and "Cannot write" in "".join(log))
            assert not recorded(home, "SELECT * FROM games")
            psutil.Process(bot.pid).rlimit(psutil.RLIMIT_FSIZE, (unlimited, unlimited))
            bot.terminate()
            summary = await last_json(bot)
    assert "".join(log).count("Cannot write to the database") == 1
    assert (summary["time_losses"], summary["fallback_moves"]) == (0, 0)
    assert len(recorded(home, "SELECT * FROM moves")) == summary["moves"]


@pytest.mark.parametrize("since", ["before the start", "mid-game"])
async def test_a_locked_database_holds_no_move_up_and_is_reported_once(home, caplog, monkeypatch, since):
    if since == "before the start":
        monkeypatch.setattr("zeitnot.bot.storage.bot_store.OPEN_SECONDS", 0.1)
    with contextlib.closing(sqlite3.connect(home / "games.sqlite3")) as lock:
        if since == "before the start":
            lock.execute("BEGIN EXCLUSIVE")
        async with scripted() as (ladder, player, _):
            if since == "mid-game":
                lock.execute("BEGIN EXCLUSIVE")
            for number in range(20):
                player.on_snapshot(snapshot(str(number)))
                await ladder.next_call()
            await until(lambda: "database" in caplog.text)
            lock.rollback()
            await until(lambda: len(recorded(home, "SELECT * FROM moves")) == 20)
    assert len([record for record in caplog.records if record.levelno == logging.ERROR]) == 1


async def test_a_stopped_process_reconnects_before_it_moves():
    def stop_once(message, link):
        if message.get("legal") and message["ply"] > 4 and link.once("stop"):
            interpreter(bot).suspend()  # the turn arrives while it sleeps
            link.seen.append({"type": "stopped"})
            asyncio.get_running_loop().call_later(LONGEST_STALL + 0.3, interpreter(bot).resume)

    async with (
        zeitnot.serve(port=0) as server,
        sparring_partner(server.url, "60"),
        Link(server.url, stop_once) as link,
        bot_process(link.url, "--games", "1") as (bot, log),
    ):
        assert (await last_json(bot))["games"] == 1
    sent = [message["type"] for message in link.seen if message["type"] in ("stopped", "hello", "move")]
    assert (sent[sent.index("stopped") + 1], "slept" in "".join(log)) == ("hello", True)


def test_a_month_of_the_same_fault_logs_little():
    repeats, record = RepeatFilter(), logging.makeLogRecord({"levelno": logging.ERROR})
    passed = 0
    for record.created in range(0, 30 * 86400, 10):
        record.msg = "trouble"
        passed += repeats.filter(record)
    assert passed == 30 * 24 * REPEATS_AN_HOUR
