"""Quick games inside a worker, which tell how far the network has come, and which search plays it better."""

import functools
import random
import time
from dataclasses import dataclass
from typing import Literal, NamedTuple

from zeitnot.bot.lab.training.network.inputs import random_move
from zeitnot.bot.lab.training.network.selfplay import MAX_PLIES, spec_of
from zeitnot.bot.search.base import Search
from zeitnot.bot.search.registry import SEARCHES, default_search
from zeitnot.bot.support.clock import fine_thread_time
from zeitnot.games.kit.control import Control
from zeitnot.games.moves import play_text
from zeitnot.games.networks.network import Network

OPENING_PLIES = 4

Player = Literal["alphabeta", "mcts", "default"]  # the first two with the network


@dataclass(frozen=True)
class Trial:
    game: str  # a GAME word
    network: Network
    seed: str
    seconds: float  # after which no pair is begun
    give_up_at: float  # a reading of `time.time`, at which the pair under way is dropped
    players: tuple[Player, Player]
    move_seconds: float  # of CPU time


class TrialScore(NamedTuple):
    games: int
    points: float  # of the first player
    seconds: float = 0.0


def play_trial(trial: Trial) -> TrialScore:
    """Pairs of games on one opening, and with the same dice."""
    started, games, points = time.monotonic(), 0, 0.0
    while games == 0 or time.monotonic() - started < trial.seconds:
        payoffs = [_play_game(trial, seat, f"{trial.seed} {games}") for seat in (0, 1)]
        if None in payoffs:
            break
        games += 2
        points += sum(0.5 if not payoff else float(payoff > 0) for payoff in payoffs)
    return TrialScore(games, points, time.monotonic() - started)


def _play_game(trial: Trial, first_players_seat: int, seed: str) -> float | None:
    """The first player's payoff, or None if there was no time to finish."""
    spec, rng, moves = spec_of(trial.game), random.Random(seed), list[str]()
    game = spec.create(compiled=True)
    while (payoff := game.result()) is None and len(moves) < MAX_PLIES:
        if time.time() > trial.give_up_at:
            return None
        choice = None
        if len(moves) >= OPENING_PLIES and not game.chance_outcomes():
            player = trial.players[game.to_move() != first_players_seat]
            search = _search_for(trial.game, player)
            search.network = None if player == "default" else trial.network
            searched = spec.create(moves=moves, compiled=True)  # a search that is stopped leaves its game in mid-line
            choice = search.search(searched, Control(hard=trial.move_seconds, seed=len(moves), now=_cpu_seconds))
        moves.append(choice.move if choice else random_move(game, rng))
        play_text(game, moves[-1])
    return (payoff or 0.0) * (-1 if first_players_seat else 1)


@functools.lru_cache(maxsize=3)
def _search_for(game_word: str, player: Player) -> Search:
    return (default_search(spec_of(game_word).create()) if player == "default" else SEARCHES[player])()


def _cpu_seconds() -> float:
    return fine_thread_time()
