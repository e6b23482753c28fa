"""Bots left alone on the ladders' stand-ins. Under `make soak`, for half an hour."""

import asyncio
import contextlib
import itertools
import signal
import statistics
from collections import Counter

import psutil
import pytest

from tests.support.bad_network import recorded
from tests.support.commands import last_json, running, until
from tests.support.processes import terminate
from tests.support.standins import STAND_INS, stand_in
from tests.support.standins.base import FAULTS
from tests.support.standins.clocks import DAY

MEGABYTE = 1 << 20
CONFIGURATIONS = [
    "[play]\nagent = 'default'\n[policy]\nmin_think = 0.01\n[records]\nfolder = 'games'",
    "[policy]\nconcurrency = 'broken'",
    "[play]\nagent = 'missing.py'",
    "[play]\nagent = '{other}'\n[chat]\nspectator_greeting = 'Hi'\n[records]\nkeep_days = 1",
]


async def reload_now_and_then(bot, config, gap):
    """By a change to the file, and every third time by SIGHUP as well. Half of the files are bad.

    The agent changes only in the first 16, so that the memory of one worker can be compared from then on.
    """
    for number, text in enumerate(itertools.cycle(CONFIGURATIONS)):
        config.write_text(text.format(other="random" if number < 16 else "default"))
        if number % 3 == 0 and hasattr(signal, "SIGHUP"):
            bot.send_signal(signal.SIGHUP)
        await asyncio.sleep(gap)


def memory_of(process):
    """Resident megabytes, of a bot and its workers."""
    bot = psutil.Process(process.pid)
    resident = 0
    for each in (bot, *bot.children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):  # a worker that a reload has replaced
            resident += each.memory_info().rss
    return resident / MEGABYTE


async def test_all_four_ladders_at_once_lose_no_game_to_a_fault(size, home, tmp_path):
    seconds, gap, kinds = size((0.6, 0.2, ("cut", "repeat")), soak=(1800, 15, FAULTS))
    opponent = size({"resign_at": 6, "think": 0.05}, soak={"resign_at": 160, "think": 0.3})
    memory = {ladder: [] for ladder in STAND_INS}
    async with contextlib.AsyncExitStack() as stack:
        sites, bots = {}, {}
        for seed, ladder in enumerate(STAND_INS):
            site = sites[ladder] = await stack.enter_async_context(
                stand_in(ladder, time="300+1", seed=seed, **opponent)
            )
            (config := tmp_path / f"{ladder}.toml").touch()
            words = ["play", *site.arguments, "--max-think", 0.005, "--config", config]
            log = stack.enter_context((tmp_path / f"{ladder}.log").open("wb"))
            bots[ladder] = await stack.enter_async_context(running(*words, env=site.env, stderr=log))
        for site in sites.values():
            await site.until(lambda: site.tables or site.finished)  # noqa: B023
        faults = [asyncio.create_task(site.chaos(gap, kinds)) for site in sites.values()]
        for ladder, bot in bots.items():
            faults.append(asyncio.create_task(reload_now_and_then(bot, tmp_path / f"{ladder}.toml", size(60, soak=25))))
        for _ in range(size(3, soak=180)):
            await asyncio.sleep(seconds / size(3, soak=180))
            for ladder, bot in bots.items():
                memory[ladder].append(memory_of(bot))
        logs = {ladder: tmp_path / f"{ladder}.log" for ladder in bots}
        await until(lambda: all("Reloaded" in log.read_text() for log in logs.values()))
        for fault in faults:
            fault.cancel()
        for bot in bots.values():
            terminate(bot)
        summaries = {ladder: await last_json(bot) for ladder, bot in bots.items()}

    growth = {}
    for ladder, samples in memory.items():
        site, third = sites[ladder], len(samples) // 3
        early, middle, late = (statistics.median(samples[part * third : (part + 1) * third]) for part in range(3))
        growth[ladder] = late - middle
        print(f"\n{ladder}: {summaries[ladder]}\n  {site.faults}\n  {Counter(game.reason for game in site.finished)}")
        log = logs[ladder].read_text()
        print(f"  reloads: {log.count('Reloaded')} applied, {log.count('stays as it was')} refused")
        assert "Traceback" not in log
        print(f"  MB by thirds: {early:.1f} {middle:.1f} {late:.1f}; forfeits {site.forfeits}")
    for ladder, site in sites.items():
        assert (site.forfeits, site.illegal_moves, site.tables) == ([], [], {}), ladder
        assert summaries[ladder]["games"] == len(site.finished) >= size(1, soak=10), ladder
        assert growth[ladder] < size(100, soak=3), ladder
    assert not recorded(home, "SELECT * FROM games WHERE ended IS NULL")


@pytest.mark.parametrize("ladder", ["lichess", "ogs"])
async def test_a_bullet_game_beside_correspondence_games(ladder, size):
    """The slow games' opponents answer at once, so nearly all of them always wait for a search."""
    async with stand_in(ladder, time=f"{3 * DAY}/move", games=0, resign_at=size(2, soak=120)) as site:
        for _ in range(size(3, soak=30)):
            site.begin(seat=0)
        bullet = site.challenge(time="60", seat=0)
        summary = await site.play(games=size(4, soak=1), workers=1, max_think=size(0.002, soak=None))
    (result,) = [result for result in site.finished if result.id == bullet.id]
    print(f"\n{ladder}: {len(result.moves)} plies, {result.seconds_left:.1f} s left, {summary}")
    assert (summary.fallback_moves, site.forfeits, result.winner) == (0, [], 0)
