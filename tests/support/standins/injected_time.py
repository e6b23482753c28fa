"""Runs the real player, adapter, sockets and stand-in on a clock that jumps ahead whenever they all wait.

Only the search is replaced, by `Thinker`. A minute of silence, or a day, then costs what its messages cost.
"""

import asyncio
import contextlib
import functools
import random
import selectors
import sys
import time
from unittest import mock

from pydantic import SecretStr

from tests.support.processes import IS_WINDOWS
from zeitnot.bot.engine.engine import Engine
from zeitnot.bot.engine.turn import Decision
from zeitnot.bot.engine.workers.messages import Traits
from zeitnot.bot.ladders.base import LadderSettings
from zeitnot.bot.ladders.policy import Policy
from zeitnot.bot.ladders.registry import LADDERS
from zeitnot.bot.player.live_game import PlayerSettings
from zeitnot.bot.player.observer import Observer
from zeitnot.bot.player.observers.chat import Chat, ChatSection
from zeitnot.bot.player.player import Player
from zeitnot.games.choice import Choice
from zeitnot.games.loading.spec import parse_game
from zeitnot.protocol.clock import TimeControl


class JumpingSelector(selectors.DefaultSelector):
    moment = 1000.0

    def select(self, timeout=None):
        ready = super().select(0)  # on loopback, what was sent has arrived
        if len(ready) > 1 and IS_WINDOWS:  # whose selector gives them in no order
            places = list(self.get_map())
            ready.sort(key=lambda found: places.index(found[0].fd))
        if not ready and timeout is None:
            raise RuntimeError("everything waits, and no timer is set")
        self.moment += 1e-6 if ready else timeout + 1e-6
        return ready


class JumpingLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self.selector = JumpingSelector()
        super().__init__(self.selector)
        self._clock_resolution = 1e-9  # as on Linux. By that of Windows, timers would fire 15.6 ms early

    def time(self):
        self.selector.moment += 1e-8  # so that timers fire in the order that they were set
        return self.selector.moment


def in_injected_time(test):
    """Turns an async test into a plain one."""

    @functools.wraps(test)
    def run(*args, **kwargs):
        for kind in LADDERS.values():
            __import__(kind.factory.partition(":")[0])
        with asyncio.Runner(loop_factory=JumpingLoop) as runner, contextlib.ExitStack() as stack:
            for name, module in list(sys.modules.items()):
                if name.startswith("zeitnot.") and vars(module).get("now") is time.perf_counter:
                    stack.enter_context(mock.patch.object(module, "now", runner.get_loop().time))
            return runner.run(test(*args, **kwargs))

    return run


class Thinker(Engine):
    """In place of the engine: a random move, after a share of the turn's soft limit."""

    agent, traits = "random", Traits({})

    def __init__(self, share=0.0, seed=0):
        self.share, self.score = share, 0.0
        self.script = {}  # moves by ply
        self.turns = []
        self._rng = random.Random(seed)

    def expected_moves(self, player, game):
        return 30

    def ponder(self, player, position, clock):
        pass

    def forget(self, player):
        pass

    async def decide(self, turn):
        if turn.finds_dead_stones:
            game = parse_game(turn.position.game).create(turn.position.start, turn.position.moves)
            return Decision(Choice("pass", depth=0, pv=game.dead_stones()))
        self.turns.append(turn)
        await asyncio.sleep(self.share * min(turn.budget.soft, turn.max_think, 1000) + 0.001)
        ply = len(turn.position.moves)
        is_tired = "pass" in turn.legal and turn.position.game.startswith("go") and ply > 60
        move = self.script.get(ply) or ("pass" if is_tired else self._rng.choice(turn.legal))
        return Decision(Choice(move if move in turn.legal else turn.legal[0], score=self.score))


class Diary(Observer):
    def __init__(self):
        self.snapshots, self.incidents, self.endings, self.transits = [], [], [], []

    def updated(self, snapshot):
        self.snapshots.append(snapshot)

    def incident(self, snapshot, kind, detail):
        self.incidents.append(kind)

    def charged(self, match, ply, transit):
        self.transits.append(transit)

    def ended(self, snapshot, ending):
        self.endings.append(ending)


class Bot:
    """A player on a stand-in. `await bot.run()` plays its games, and `async with bot` plays in the background."""

    def __init__(self, site, games=None, share=0.0, unfinished=(), token=None, chat=None, **keys):
        """`chat` and `section` are dictionaries of those sections' keys. With no `chat`, it says nothing."""
        self._site, self._token = site, token or site.token
        settings = self._settings(**keys)
        self.ladder, self.thinker, self.diary = LADDERS[site.ladder].create(settings), Thinker(share), Diary()
        self.player = Player(
            self.ladder, self.thinker, settings.policy, games=games, observers=[self.diary], unfinished=unfinished
        )
        self.player.sleep_detector.slept = lambda: 0.0
        self._counts_go = chat is not None and self.ladder.has_chat
        if chat is not None:
            self.player.add_observer(Chat(self.ladder, ChatSection(**chat), "/home/ada/mine.py:depth=3"))
        self.player.configure(PlayerSettings(self.thinker, settings.policy, counts_go=self._counts_go))

    def reconfigure(self, **keys):
        """As a reload does, with a new `thinker`."""
        settings, self.thinker = self._settings(**keys), Thinker(self.thinker.share)
        self.ladder.reconfigure(settings)
        self.player.configure(PlayerSettings(self.thinker, settings.policy, counts_go=self._counts_go))

    def _settings(self, section=None, time=None, game=None, **policy):
        return LadderSettings(
            url=self._site.url,
            token=SecretStr(self._token),
            games=[parse_game(word) for word in game or self._site.games],
            name=self._site.options.get("name"),
            time=time and TimeControl.parse(time),
            policy=Policy(**policy),
            section=LADDERS[self._site.ladder].section_model()(**section or {}),
            seed=0,
        )

    async def run(self, seconds=20_000):
        async with asyncio.timeout(seconds):
            await self.ladder.prepare()
            return await self.player.run()

    async def __aenter__(self):
        self.task = asyncio.create_task(self.run(None))
        return self

    async def __aexit__(self, *_):
        self.task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await self.task
