"""One turn of a live game: from its snapshot to the move that is sent, and what the server then charges for it."""

import asyncio
import random
from collections.abc import Callable
from dataclasses import replace

from zeitnot.bot.engine.lag import INTERNET_LAG, LOCAL_LAG, LagEstimate, charged_between
from zeitnot.bot.engine.turn import Decision, MoverClock, Turn
from zeitnot.bot.ladders.base import Ladder, Snapshot
from zeitnot.bot.player.live_game import LiveGame, SentMove, budget_until_deadline, max_think_for, policy_for
from zeitnot.bot.player.observer import Observers
from zeitnot.bot.support.clock import now
from zeitnot.bot.support.summary import Summary
from zeitnot.games.choice import Choice


class TurnTaker:
    """For all the games of a player. `woke_up` says whether the machine has slept, which makes an answer stale."""

    def __init__(
        self, ladder: Ladder, observers: Observers, summary: Summary, seed: int | None, woke_up: Callable[[], bool]
    ) -> None:
        self._ladder, self._notify, self._summary, self._woke_up = ladder, observers.notify, summary, woke_up
        self._seeds = random.Random(seed)
        self._lag = LagEstimate(LOCAL_LAG if ladder.is_local else INTERNET_LAG)

    def begin(self, game: LiveGame) -> None:
        """Think about a move that the server has not refused, or else about the opponent's turn."""
        snapshot = game.snapshot
        if legal := [move for move in snapshot.legal if move not in game.refused]:
            game.deciding = asyncio.create_task(self._take(game, self._turn_for(game, legal)))
        elif snapshot.legal:
            self._ladder.resign(snapshot.match)
        elif game.engine is game.settings.engine:  # the worker of the slow games is shared by too many
            game.settings.engine.ponder(snapshot.match, snapshot.position, self._clock_in(snapshot))

    def send(self, game: LiveGame) -> None:
        if game.cut_off or game.sent is None:
            return
        if game.sent.move is None:
            self._ladder.resign(game.snapshot.match)
            return
        if game.sent.offers_draw:
            self._ladder.offer_draw(game.snapshot.match)
        self._ladder.send_move(game.snapshot.match, game.snapshot.ply, game.sent.move)

    def learn_lag(self, game: LiveGame, after: Snapshot) -> None:
        before, seat = game.snapshot, after.seat
        if not (game.sent and before.time and after.clocks and after.ply > before.ply) or before.paused:
            return
        charged = charged_between(before.time, before.clocks[seat], after.clocks[seat])
        if charged is not None:
            transit = max(0.0, charged - game.sent.spent)
            if game.timing_known and not before.is_slow:
                self._lag.observe(transit + game.sent.overrun)
            self._notify(lambda observer: observer.charged(before.match, before.ply, transit))

    def _clock_in(self, snapshot: Snapshot) -> MoverClock | None:
        if not snapshot.time:
            return None
        ours, theirs = snapshot.clocks[snapshot.seat], snapshot.clocks[1 - snapshot.seat]
        return MoverClock(snapshot.time, ours, self._lag.lag, (snapshot.time, theirs))

    def _turn_for(self, game: LiveGame, legal: list[str]) -> Turn:
        snapshot = game.snapshot
        return game.settings.engine.new_turn(
            snapshot.position,
            legal,
            snapshot.match,
            clock=self._clock_in(snapshot),
            at_most=budget_until_deadline(snapshot, self._lag.lag),
            arrived=snapshot.arrived,
            max_think=max_think_for(snapshot, game.settings.policy),
            seed=self._seeds.getrandbits(32),
            on_progress=lambda choice: self._notify(lambda observer: observer.thinking(snapshot, choice)),
        )

    async def _take(self, game: LiveGame, turn: Turn) -> None:
        snapshot, decision = game.snapshot, await self._decide(game, turn)
        if self._woke_up():
            return
        spent = now() - turn.arrived
        resigns = decision.resigns or game.resign_and_draw.resigns_after(decision.choice, turn)
        offers_draw = self._ladder.has_draw_offers and game.resign_and_draw.offers_draw(snapshot.position)
        overrun = max(0.0, spent - turn.budget.hard)
        game.sent = SentMove(None if resigns else decision.choice.move, spent, overrun, offers_draw)
        self.send(game)
        if not resigns:
            self._summary.count_move(decision.fallback)
            self._notify(lambda observer: observer.moved(snapshot, turn, decision))

    async def _decide(self, game: LiveGame, turn: Turn) -> Decision:
        """It takes `min_think`, but never waits past the turn's share of the clock."""
        book = game.settings.book
        known = book.choose(game.snapshot) if book else None
        decision = Decision(Choice(known)) if known and known in turn.legal else await game.engine.decide(turn)
        least = min(policy_for(game.snapshot, game.settings.policy).min_think, turn.budget.soft)
        if least and (wait := turn.arrived + least - now()) > 0:
            await asyncio.sleep(wait)
            return replace(decision, thinking=decision.thinking + wait)
        return decision
