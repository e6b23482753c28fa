"""The count of a player's games and moves."""

from zeitnot.bot.support.result import Result
from zeitnot.protocol.messages import ABORTED


class Summary(Result):
    """Games from one player's side. An aborted game has no result, and is not among `games`."""

    games: int
    wins: int
    draws: int
    losses: int
    time_losses: int
    illegal_moves: int
    fallback_moves: int
    moves: int
    aborted: int

    def __init__(self) -> None:
        super().__init__(dict.fromkeys(Summary.__annotations__, 0))

    def count_game(self, seat: int, winner: int | None, reason: str) -> None:
        if reason == ABORTED:
            self["aborted"] += 1
            return
        self["games"] += 1
        self["draws" if winner is None else "wins" if winner == seat else "losses"] += 1
        self["time_losses"] += reason == "time" and winner == 1 - seat

    def count_move(self, fallback: bool) -> None:
        self["moves"] += 1
        self["fallback_moves"] += fallback
