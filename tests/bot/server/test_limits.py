import asyncio
import gc
import logging
import socket
import ssl
import subprocess
import sys
from contextlib import suppress

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.bot.referee.samples import STUNTS
from tests.support.raw_client import Peer, pair
from zeitnot import serve
from zeitnot.bot.server.limits import Limits


async def test_an_oversized_frame_closes_only_its_connection(ada, bob):
    await ada.socket.send("x" * (Limits.frame_bytes + 1))
    assert await ada.closed() == 1009
    await bob.settle()


async def test_a_flood_is_cut_off():
    async with serve(port=0, limits=Limits(messages_per_second=50)) as server:
        ada = await Peer.connect(server.url, "ada")
        with suppress(ConnectionClosed):
            for _ in range(1000):
                await ada.send("unseek")
        assert await ada.refusal() == "rate_limit"
        assert await ada.closed() == 1008


async def test_a_fast_bot_with_sixteen_games_fits_and_leaves_nothing_behind(ada, bob, size):
    async def play(peer, games):
        assert len({end["match"] for end in await peer.play(games, at_once=16) if end["reason"] == "rules"}) == games

    async def objects_after(games):
        await asyncio.gather(play(ada, games), play(bob, games))
        gc.collect()
        return sys.getallocatedblocks()

    games = size(300, soak=5000)
    warm = await objects_after(100)
    assert await objects_after(games) - warm < 3000


async def test_seeks_and_matches_are_limited_together():
    async with serve(port=0, limits=Limits(seeks_and_matches=2)) as server:
        ada, bob = await Peer.connect(server.url, "ada"), await Peer.connect(server.url, "bob")
        await pair(ada, bob)
        for seek_id in "ab":
            await ada.send("seek", game="othello", time="60", id=seek_id)
        assert (await ada.receive("error"))["seek"] == "b"


async def test_a_full_server_says_so_and_a_silent_connection_gives_way():
    async with serve(port=0, limits=Limits(connections=1, hello_seconds=0.5)) as server:
        silent = await Peer.connect(server.url)
        with pytest.raises(InvalidStatus, match="503"):
            await Peer.connect(server.url)
        assert await silent.refusal() == "no_hello"
        await silent.closed()
        assert (await Peer.connect(server.url, "ada")).welcome["type"] == "welcome"


async def test_a_socket_that_never_speaks_does_not_hold_up_the_stop():
    async with asyncio.timeout(8), serve(port=0) as server:  # a handshake times out after 10 s
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
        await Peer.connect(server.url, "ada")
    with suppress(ConnectionResetError):
        assert await reader.read() == b""
    writer.close()


async def test_another_path_is_not_found(server):
    with pytest.raises(InvalidStatus, match="404"):
        await Peer.connect(server.url + "/other")


async def test_a_client_that_stops_reading_is_dropped_while_its_opponent_plays_on(caplog):
    async with serve(port=0, game=f"{STUNTS}:length=19999", limits=Limits(unread_bytes=10_000)) as server:
        ada, bob = await Peer.connect(server.url, "ada"), await Peer.connect(server.url, "bob")
        state = await pair(ada, bob, "stunts:length=19999")
        bob.socket.transport.pause_reading()
        while "stopped reading" not in caplog.text:
            await ada.move(state, "roll")
            state = await ada.receive("state")
        bob.socket.transport.resume_reading()
        assert await bob.closed() == 1006
        again = await Peer.connect(server.url, "bob")
        assert (await again.receive("state"))["ply"] == state["ply"]


async def test_a_closed_server_needs_its_key(monkeypatch):
    monkeypatch.setenv("ZEITNOT_ACCESS_KEY", "sésame\r\n")
    async with serve(port=0) as server:
        for hello in [{}, {"key": "sesame"}]:
            outsider = await Peer.connect(server.url, "ada", token="an outsider's", **hello)
            assert outsider.welcome["code"] == "bad_key"
            await outsider.closed()
        assert (await Peer.connect(server.url, "ada", key="sésame")).welcome["type"] == "welcome"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"host": "0.0.0.0"}, "ZEITNOT_ACCESS_KEY"),
        ({"host": ""}, "ZEITNOT_ACCESS_KEY"),
        ({"access_key": " "}, "blank"),
        ({"port": 70_000}, "port"),
        ({"game": "missing.py"}, "missing.py"),
        ({"game": [STUNTS, f"{STUNTS}:length=5"]}, "both called"),
        ({"tls_cert": "missing.pem"}, "missing.pem"),
        ({"tls_key": "key.pem"}, "certificate"),
        ({"database": "missing/folder/db"}, "missing.folder.db"),
    ],
)
async def test_a_bad_option_names_its_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        async with serve(**{"port": 0} | options):
            pass


def test_the_command_exits_2_on_a_port_in_use():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        run = subprocess.run([sys.executable, "-m", "zeitnot", "serve", "--port", port], capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (2, "")
    assert f"port {port}" in run.stderr
    assert "Traceback" not in run.stderr


async def test_no_secret_reaches_the_log_or_the_disk(home, caplog):
    caplog.set_level(logging.DEBUG, "zeitnot")
    async with serve(port=0, access_key="secret key") as server:
        for hello in [{}, {"token": "secret guess"}, {"token": ["secret"]}]:
            peer = await Peer.connect(server.url, "ada", key="secret key", **hello)
            assert "secret" not in str(peer.welcome)
    stored = b"".join(path.read_bytes() for path in home.iterdir())
    assert b"ada" in stored
    assert b"secret" not in stored
    assert "hello" not in caplog.text
    assert "secret" not in caplog.text


async def test_a_game_over_tls(tmp_path, program):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=t -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([program("openssl", package="openssl"), *request.split(), "-out", cert, "-keyout", key], check=True)
    async with serve(port=0, tls_cert=cert, tls_key=key) as server:
        assert server.url.startswith("wss://")
        trust = {"ssl": ssl.create_default_context(cafile=cert)}
        peers = [await Peer.connect(server.url, name, trust) for name in ("ada", "bob")]
        ends, _ = await asyncio.gather(*(peer.play(1) for peer in peers))
        assert ends[0]["reason"] == "rules"
