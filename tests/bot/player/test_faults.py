"""Whole games through a real server, while things go wrong. Under `make soak` the bot thinks as long as it likes."""

import asyncio
import json
import signal
import statistics

import psutil
import pytest

import zeitnot
from tests.support.bad_network import Link, recorded, sparring_partner
from tests.support.commands import last_json, running, until, workers, write
from tests.support.processes import children, interpreter, send_signal
from tests.support.raw_client import server_process
from zeitnot.bot.server.limits import Limits

TIME = "10+0.5"


@pytest.fixture
def think(size):
    return size(0.002, soak=1000)


@pytest.fixture
async def server():
    async with zeitnot.serve(port=0) as server:
        yield server


async def play_through(server, meddle, game="othello", **options):
    """One game, which must end by the rules with every move landing exactly once. Returns the link and the summary."""
    async with Link(server.url, meddle) as link, sparring_partner(server.url, TIME, game) as ends:
        summary = await zeitnot.play(link.url, game=game, time=TIME, name="ada", games=1, **options)
        assert [end["reason"] for end in (await until(lambda: ends)).values()] == ["rules"]
    assert (summary.games, summary.time_losses, summary.illegal_moves) == (1, 0, 0)
    by_ply = {}
    for move in link.sent("move"):
        assert by_ply.setdefault(move["ply"], move["move"]) == move["move"], "one turn was searched twice"
    assert len(by_ply) == summary.moves
    return link, summary


@pytest.mark.parametrize("kind", ["state", "move"])
async def test_a_cut_at_every_ply(server, home, think, kind):
    def cut_once(message, link):
        if message["type"] in (kind, "end") and link.once(message.get("ply")):
            return link.cut()
        return None

    link, summary = await play_through(server, cut_once, max_think=think)
    assert link.connections > summary.moves
    assert len(recorded(home, "SELECT * FROM games WHERE reason = 'rules'")) == 1


async def test_a_repeated_snapshot_starts_no_second_search(server, think):
    link, summary = await play_through(
        server, lambda message, _: 3 if message["type"] in ("state", "end") else 1, max_think=think
    )
    assert (len(link.sent("move")), link.connections) == (summary.moves, 1)


async def test_a_lost_move_and_a_lost_confirmation(server, think):
    def lose(message, link):
        if message["type"] == "move" and message["ply"] >= 4 and link.once("move"):
            return 0
        confirms = message["type"] == "state" and message["ply"] >= 10
        return 0 if confirms and link.connections == 2 else None

    link, summary = await play_through(server, lose, max_think=think)
    assert (len(link.sent("move")), link.connections) == (summary.moves + 1, 3)


async def test_a_connection_that_goes_silent_is_replaced_and_the_gap_reported(server, home, think, caplog):
    def fall_silent(message, link):
        return link.go_silent() if message.get("legal") and message["ply"] >= 20 and link.once("silence") else None

    await play_through(server, fall_silent, max_think=think)
    assert "missed a heartbeat" in caplog.text
    assert "after a gap of" in caplog.text
    assert [row["kind"] for row in recorded(home, "SELECT kind FROM incidents")] == ["disconnect", "reconnect"]


async def test_lag_that_rises_is_learned_and_recorded_as_transit(server, home, size, think):
    game, rises_at = size(("tictactoe", 2), soak=("othello", 20))

    def slow_down(message, link):
        link.delay = 0.15 if message.get("ply", 0) >= rises_at else 0.01

    link, _ = await play_through(server, slow_down, game, max_think=think)
    moves = recorded(home, "SELECT * FROM moves ORDER BY ply")
    # The server charges nobody while it stalls, so on a busy machine a single move can show less.
    early = statistics.median_low(move["transit"] for move in moves if move["ply"] < rises_at)
    late = statistics.median_high(move["transit"] for move in moves if move["ply"] >= rises_at)
    assert early < 0.25 < late
    assert link.connections == 1


@pytest.mark.parametrize(
    ("misdeed", "fault"), [("sum(range(10**15))", "late"), ("os._exit(1)", "crash"), ("return", "error")]
)
async def test_a_bad_agent_costs_only_its_own_moves(server, home, tmp_path, size, misdeed, fault):
    source = f"""
        import os

        def choose(game, seconds):
            if len(game.history()) in {size((4, 5), soak=(*range(10, 30), 40, 41, 50, 51))}:
                {misdeed}
            return game.legal_moves()[0]
    """
    _, summary = await play_through(server, lambda *_: None, agent=write(tmp_path, source))
    fallbacks = recorded(home, "SELECT fault FROM moves WHERE fallback")
    assert len(fallbacks) == summary.fallback_moves > 0
    assert {row["fault"] for row in fallbacks} == {fault}


async def test_a_killed_bot_resumes_all_its_games_in_their_own_records(server, home, think):
    count, paused = 12, asyncio.Event()
    arguments = [
        "play",
        server.url,
        "--time",
        TIME,
        "--name",
        "ada",
        "--concurrency",
        count,
        "--games",
        count,
        "--max-think",
        think,
    ]
    async with sparring_partner(server.url, TIME, at_once=count, paused=paused) as ends:
        async with running(*arguments) as bot:
            await until(lambda: len(recorded(home, "SELECT DISTINCT game_id FROM moves WHERE ply > 4")) == count)
            bot.kill()
        before = recorded(home, "SELECT game_id, ply, depth, score FROM moves WHERE transit IS NOT NULL")
        async with running(*arguments) as bot:
            assert (await last_json(bot)).items() >= {"games": count, "time_losses": 0}.items()
    assert [end["reason"] for end in ends.values()] == ["rules"] * count
    assert [game["reason"] for game in recorded(home, "SELECT reason FROM games")] == ["rules"] * count
    after = recorded(home, "SELECT game_id, ply, depth, score FROM moves")
    assert all(move in after for move in before)


async def test_a_killed_server_is_waited_for(home, think):
    async with server_process() as (first, url), sparring_partner(url, TIME) as ends:
        playing = asyncio.create_task(zeitnot.play(url, time=TIME, games=1, max_think=max(think, 0.02)))
        await until(lambda: recorded(home, "SELECT * FROM moves WHERE ply > 6"))
        first.kill()
        await first.wait()
        async with server_process("--port", url.rpartition(":")[2].strip("/")):
            assert (await playing).time_losses == 0
            assert [end["reason"] for end in (await until(lambda: ends)).values()] == ["rules"]
    assert len(json.loads(recorded(home, "SELECT moves FROM games")[0]["moves"])) == len(
        next(iter(ends.values()))["moves"]
    )


@pytest.mark.parametrize("agent", ["alphabeta", "hung"])
async def test_no_worker_outlives_its_killed_parent(server, tmp_path, agent):
    if agent == "hung":
        agent = write(tmp_path, "def choose(game, seconds):\n    sum(range(10**15))")
    async with (
        sparring_partner(server.url, "3000", at_once=2),
        running("play", server.url, "--time", "3000", "--agent", agent, "--concurrency", 2, "--workers", 2) as bot,
    ):

        def busy_workers():
            """Under Wine, only its memory shows that a worker has begun: the CPU time is that of whoever asks."""
            found = map(interpreter, children(interpreter(bot)))
            return [worker for worker in found if worker.cpu_times().user > 0.4 and worker.memory_info().rss > 25e6]

        await until(lambda: len(busy_workers()) == 2)
        pool = busy_workers()
        interpreter(bot).kill()

        def gone(worker):
            try:
                return worker.status() == psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return True

        await until(lambda: all(map(gone, pool)), seconds=2)


async def test_busy_workers_do_not_stall_the_socket():
    async with (
        zeitnot.serve(port=0, limits=Limits(ping_seconds=0.05, pong_seconds=1.0)) as server,
        sparring_partner(server.url, "3000"),
    ):
        playing = asyncio.create_task(zeitnot.play(server.url, time="3000", agent="minimax"))
        await until(lambda: workers() and workers()[0].cpu_times().user > 1.5)
        playing.cancel()
        await asyncio.wait([playing])
    assert not workers()
    assert not recorded(server.database.parent, "SELECT * FROM incidents")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.first_cases(1)
async def test_the_first_signal_finishes_the_game_and_the_second_stops_at_once(server, home, number):
    async def signal_and_see_it_drain(bot):
        send_signal(bot, number)
        await asyncio.wait_for(bot.stderr.readuntil(b"Finishing the live games"), 30)

    paused = asyncio.Event()
    arguments = ["play", server.url, "--time", "600", "--agent", "greedy"]
    async with sparring_partner(server.url, "600", paused=paused) as ends:
        paused.set()
        async with running(*arguments, stderr=asyncio.subprocess.PIPE) as bot:
            await until(lambda: recorded(home, "SELECT * FROM games"))
            await signal_and_see_it_drain(bot)
            send_signal(bot, number)
            assert await bot.wait() == 130
        async with running(*arguments, stderr=asyncio.subprocess.PIPE) as bot:  # without --name, it finds its game
            await until(lambda: recorded(home, "SELECT * FROM incidents WHERE kind = 'restart'"))
            await signal_and_see_it_drain(bot)
            paused.clear()
            assert (await last_json(bot))["games"] == len(ends) == 1
