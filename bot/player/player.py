"""The one loop that every adapter feeds: a turn goes to the engine, and its move to the server and the observers."""

import asyncio
import contextlib
import logging
import math
from collections.abc import Collection, Iterable
from dataclasses import replace

from zeitnot.bot.engine.engine import Engine
from zeitnot.bot.ladders.base import ChatLine, Ladder, Snapshot
from zeitnot.bot.ladders.challenge import Challenge, Decline
from zeitnot.bot.ladders.policy import Policy
from zeitnot.bot.player.admission import Admission
from zeitnot.bot.player.dead_stones import DeadStoneSearch
from zeitnot.bot.player.live_game import LiveGame, PlayerSettings
from zeitnot.bot.player.observer import Observer, Observers, Status
from zeitnot.bot.player.resign_and_draw import ResignAndDraw
from zeitnot.bot.player.sleep import TICK_SECONDS, SleepDetector
from zeitnot.bot.player.turns import TurnTaker
from zeitnot.bot.settings.secrets import redact
from zeitnot.bot.support.clock import now
from zeitnot.bot.support.summary import Summary
from zeitnot.bot.support.tasks import TaskScope, cancel_and_wait
from zeitnot.protocol.messages import ABORTED, End

logger = logging.getLogger(__name__)


class Player:
    """Plays on one ladder as the policy allows, until `games` have finished or it is drained."""

    def __init__(
        self,
        ladder: Ladder,
        engine: Engine,
        policy: Policy,
        *,
        games: int | None = None,
        seed: int | None = None,
        observers: Iterable[Observer] = (),
        unfinished: Iterable[str] = (),
    ) -> None:
        self.summary = Summary()
        self.sleep_detector = SleepDetector()
        self._ladder = ladder
        self._settings = PlayerSettings(engine, policy)
        self._admission = Admission(policy, ladder.game_names, math.inf if games is None else games)
        self._observers = Observers(observers)
        self._notify = self._observers.notify
        self._turns = TurnTaker(ladder, self._observers, self.summary, seed, self._woke_up)
        self._unfinished = set(unfinished)  # left by an earlier run, and not yet heard of
        self._live: dict[str, LiveGame] = {}
        self._counting: dict[asyncio.Task[None], LiveGame] = {}  # finished games of Go
        self._paused = self._draining = self._connected = False
        self._idle = asyncio.Event()  # set when there is nothing left to play

    async def run(self) -> Summary:
        self.sleep_detector.slept()  # starting the workers was no sleep
        self._changed()
        try:
            await TaskScope().run(self._ladder.run(self), self._finish(), self._tick())
        finally:
            await cancel_and_wait([*self._counting, *(task for game in self._live.values() for task in game.tasks)])
        return self.summary

    def add_observer(self, observer: Observer) -> None:
        self._observers.add(observer)
        observer.status(self._status())

    def configure(self, settings: PlayerSettings) -> None:
        """For the games to come. A slow game may last for months, so it changes over between two moves."""
        self._settings = settings
        self._admission.policy, self._admission.games = settings.policy, self._ladder.game_names
        for game in self._live.values():
            if game.snapshot.is_slow and not game.is_thinking:
                game.settings = settings
        self._changed()

    def uses(self, engine: Engine) -> bool:
        games = *self._live.values(), *self._counting.values()
        return any(settings.engine is engine for settings in (self._settings, *(game.settings for game in games)))

    def pause(self) -> None:
        """Start no more games until `resume`. The live ones go on."""
        self._paused = True
        self._changed()

    def resume(self) -> None:
        self._paused = False
        self._changed()

    def drain(self) -> None:
        """Start no more games, and let `run` return once the live ones are over. Slow ones wait for the next run."""
        self._draining = True
        self._changed()

    async def _finish(self) -> None:
        while not self._idle.is_set():
            await self._idle.wait()
            if self._counting:
                await asyncio.wait(self._counting)
            await self._ladder.settle()

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(TICK_SECONDS)
            self._woke_up()
            if self._admission.expire(now()):
                self._changed()
            for match, game in self._live.items():
                waiting = game.snapshot.abortable and not (game.snapshot.legal or game.snapshot.is_slow or game.cut_off)
                if waiting and now() - game.idle_since > game.settings.policy.abort_after:
                    game.idle_since = now()
                    asyncio.get_running_loop().call_soon(self._ladder.abort, match)

    def _woke_up(self) -> bool:
        """If the machine has slept since the last look, nothing more is sent until the server has been asked."""
        if seconds := self.sleep_detector.slept():
            logger.warning("This process slept for %.0f s. Asking the server how the games stand.", seconds)
            self.on_disconnect(f"suspended for {seconds:.0f} s")
            for game in self._live.values():
                game.stop_thinking()
                game.stale = True
            self._ladder.resynchronise()
        return bool(seconds)

    def _changed(self) -> None:
        self._admission.is_open = not (self._is_paused() or self._draining)
        self._ladder.vacancies_changed()
        if not self._admission.taken(slow=False) and (self._draining or self._admission.to_play <= 0):
            self._idle.set()
        else:
            self._idle.clear()
        self._notify(lambda observer: observer.status(self._status()))

    def _is_paused(self) -> bool:
        return self._paused or self._settings.policy.paused

    def _status(self) -> Status:
        state = "draining" if self._draining else "paused" if self._is_paused() else "running"
        return Status(state, self._connected, len(self._live), self.summary)

    # The `Listener` that the adapter calls.

    def vacancies(self, for_bot: bool = False) -> int:
        return self._admission.vacancies(for_bot=for_bot)

    def live_matches(self) -> Collection[str]:
        return self._unfinished | self._live.keys()

    def judge(self, challenge: Challenge) -> Decline | None:
        decline = self._admission.judge(challenge, now())
        if decline:
            logger.debug("Declined a challenge from %r: %r", challenge.opponent, decline.text)
        else:
            self._idle.clear()
        return decline

    def release(self, challenge: str) -> None:
        if self._admission.release(challenge):
            self._changed()

    def accepts_draw(self, match: str) -> bool:
        if (game := self._live.get(match)) is None:
            return False
        snapshot = game.snapshot
        return game.resign_and_draw.accepts_draw(snapshot.ply) or game.resign_and_draw.wants_draw(snapshot.position)

    def grants_takeback(self, match: str) -> bool:
        return (game := self._live.get(match)) is not None and game.resign_and_draw.grants_takeback()

    def dead_stones(self, match: str) -> Collection[str] | None:
        task = game.dead_stones_in(game.snapshot.position).task if (game := self._live.get(match)) else None
        return task.result() if task and task.done() else None

    def on_chat(self, line: ChatLine) -> None:
        if game := self._live.get(line.match):
            self._notify(lambda observer: observer.heard(game.snapshot, line))

    def on_connect(self) -> None:
        self._connected = True
        self._changed()

    def on_snapshot(self, snapshot: Snapshot) -> None:
        if self._woke_up():
            return  # it may have waited in a buffer all that time
        game = self._live.get(snapshot.match)
        if game is None:
            # In a game from an earlier run, the clock has been running since before we came.
            known = snapshot.match not in self._unfinished
            game = LiveGame(snapshot, self._settings, ResignAndDraw(self._settings.policy), timing_known=known)
            self._live[snapshot.match] = game
            self._unfinished.discard(snapshot.match)
            self._admission.begin(snapshot)
            self._notify(lambda observer: observer.started(snapshot))
            self._changed()
        else:
            was_cut_off, game.cut_off = game.cut_off, False
            if was_cut_off:
                self._incident(snapshot, "reconnect", "")
            same = snapshot.position == game.snapshot.position and bool(snapshot.legal) == bool(game.snapshot.legal)
            if same and (game.sent or not game.stale):
                game.stale = False
                game.timing_known &= snapshot.paused == game.snapshot.paused
                if was_cut_off:
                    self._turns.send(game)
                return
            self._turns.learn_lag(game, snapshot)
            game.stop_thinking()
            game.drop_dead_stones()
            settings = self._settings if snapshot.is_slow else game.settings
            game = LiveGame(snapshot, settings, game.resign_and_draw, timing_known=not was_cut_off)
            self._live[snapshot.match] = game
        self._turns.begin(game)
        self._notify(lambda observer: observer.updated(snapshot))

    def on_end(self, end: End) -> None:
        game = self._live.pop(end.match, None)
        self._admission.end(end.match, counts=game is not None and end.reason != ABORTED)
        if game:
            game.stop_thinking()
            if end.clocks and end.reason in ("rules", "time") and end.moves is not None:
                final = replace(game.snapshot.position, moves=tuple(end.moves))
                self._turns.learn_lag(game, replace(game.snapshot, position=final, clocks=end.clocks))
            if end.reason == "time" and not game.cut_off and (stall := self.sleep_detector.recent_stall()):
                self._notify(lambda observer: observer.stalled(end.match, game.snapshot.ply, stall))
            self._wind_up(game, end)
            self.summary.count_game(game.snapshot.seat, end.winner, end.reason)
            if end.reason == "time" and end.winner is None:
                end = end.model_copy(update={"out_of_time": game.seat_out_of_time(end)})
                self.summary["time_losses"] += end.out_of_time == game.snapshot.seat
        if game or end.match in self._unfinished:
            self._unfinished.discard(end.match)
            self._notify(lambda observer: observer.ended(game.snapshot if game else None, end))
        self._changed()

    def on_illegal_move(self, match: str, detail: str) -> None:
        game = self._live.get(match)
        if game is None or game.sent is None or game.sent.move is None:
            return
        logger.error("The server refused the move %s in match %s: %r", game.sent.move, match, redact(detail))
        self.summary["illegal_moves"] += 1
        self._incident(game.snapshot, "illegal_move", f"{game.sent.move}: {detail}")
        game.refused.add(game.sent.move)
        game.sent, game.timing_known = None, False
        self._turns.begin(game)

    def on_disconnect(self, cause: str, match: str | None = None) -> None:
        for game in self._live.values():
            if match in (None, game.snapshot.match) and not game.cut_off:
                game.cut_off, game.timing_known = True, False
                self._incident(game.snapshot, "disconnect", cause)
        if match is None and self._connected:
            self._connected = False
            self._notify(lambda observer: observer.status(self._status()))

    def _incident(self, snapshot: Snapshot, kind: str, detail: str) -> None:
        self._notify(lambda observer: observer.incident(snapshot, kind, redact(detail)))

    def _wind_up(self, game: LiveGame, end: End) -> None:
        """The workers forget the game, once it has been counted if that is wanted."""
        position = game.snapshot.position
        if game.settings.counts_go and end.reason == "rules" and end.moves and position.game.startswith("go:"):
            search = game.dead_stones_in(replace(position, moves=tuple(end.moves)))
            self._counting[task := asyncio.create_task(self._count(game, search))] = game
            task.add_done_callback(self._counting.pop)
        else:
            game.drop_dead_stones()
            game.engine.forget(end.match)

    async def _count(self, game: LiveGame, search: DeadStoneSearch) -> None:
        with contextlib.suppress(ValueError):  # the server has allowed a move that our rules do not
            lead = await search.score()
            self._notify(lambda observer: observer.counted(game.snapshot, lead))
        game.engine.forget(game.snapshot.match)
