"""A client that knows only the wire format, and a server in a process of its own."""

import asyncio
import json
import random
import sys
from contextlib import asynccontextmanager

from websockets.asyncio.client import connect

from tests.support.processes import INTERRUPTIBLE

PATIENCE = 20  # seconds


class Peer:
    def __init__(self, socket):
        self.socket = socket
        self.welcome = None

    @classmethod
    async def connect(cls, url, name=None, options=None, **hello):
        """With a name, it has said hello and been answered."""
        peer = cls(await connect(url, proxy=None, max_queue=None, close_timeout=1, **options or {}))
        if name:
            await peer.send("hello", **{"protocol": 1, "name": name, "token": f"{name}'s secret"} | hello)
            peer.welcome = await peer.receive()
        return peer

    async def send(self, kind, **fields):
        await self.socket.send(json.dumps({"type": kind, **fields}))

    async def receive(self, kind=None):
        async with asyncio.timeout(PATIENCE):
            message = json.loads(await self.socket.recv())
        assert kind in (None, message["type"]), message
        return message

    async def refusal(self):
        return (await self.receive("error"))["code"]

    async def move(self, state, move):
        await self.send("move", match=state["match"], ply=state["ply"], move=move)

    async def settle(self):
        """Wait until the server has read all that was sent, and check that it has nothing to say."""
        await self.send("nonsense")
        assert await self.refusal() == "unknown_type"

    async def closed(self):
        await asyncio.wait_for(self.socket.wait_closed(), PATIENCE)
        return self.socket.close_code

    async def play(self, games, at_once=1, game="tictactoe", time="60"):
        """Seek and play at random. Returns the ends."""
        ends, rng = [], random.Random(0)
        for _ in range(at_once):
            await self.send("seek", game=game, time=time)
        while len(ends) < games:
            message = await self.receive()
            assert message["type"] != "error", message
            if message["type"] == "end":
                ends.append(message)
                if len(ends) + at_once <= games:
                    await self.send("seek", game=game, time=time)
            elif message["legal"]:
                await self.move(message, rng.choice(message["legal"]))
        return ends


async def pair(first, second, game="tictactoe", time="60"):
    """Begin a match, and return the first one's state. Of two new names, it has seat 0."""
    await first.send("seek", game=game, time=time)
    await first.settle()
    await second.send("seek", game=game, time=time)
    await second.receive("state")
    return await first.receive("state")


@asynccontextmanager
async def server_process(*arguments):
    """Yields the process and its URL."""
    command = ["-m", "zeitnot", "--quiet", "serve", "--json", "--port", "0", *arguments]
    process = await asyncio.create_subprocess_exec(
        sys.executable, *command, stdout=asyncio.subprocess.PIPE, **INTERRUPTIBLE
    )
    try:
        yield process, json.loads(await process.stdout.readline())["url"]
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def play_moves(first, second, moves, game="tictactoe", time="60"):
    """Begin a match and play those moves, whoever is to move. Returns what the first one heard last."""
    state = await pair(first, second, game, time)
    for move in moves.split():
        await (first if state["legal"] else second).move(state, move)
        state, _ = await first.receive(), await second.receive()
    return state


async def beat(winner, loser, game="tictactoe"):
    """The loser resigns at once. Returns the match's id."""
    state = await pair(winner, loser, game)
    await loser.send("resign", match=state["match"])
    await winner.receive("end"), await loser.receive("end")
    return state["match"]


def server_config(folder, *lines):
    """A configuration whose `[server]` takes any free port, and has those lines."""
    path = folder / "server.toml"
    path.write_text("\n".join(["[server]", "port = 0", *lines, ""]), encoding="utf-8")
    return path
