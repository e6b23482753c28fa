"""The moves of a position, with their probabilities where chance acts."""

from zeitnot.games.kit.adapter import Adapter
from zeitnot.games.kit.fast_game import FastGame, MoveList
from zeitnot.games.kit.memory import Memory


class Outcomes(MoveList):
    def __init__(self) -> None:
        MoveList.__init__(self)
        self._room = 0  # in `probabilities`

    def load(self, game: FastGame) -> int:
        """List what chance can do in an unfinished game, and return the count. It is 0 where a seat is to move."""
        listed = game.fast_chance(self)
        if not listed:
            return 0
        if listed > self._room:
            self._storage = Memory()
            self.probabilities, self._room = self._storage.doubles(listed), listed
        # The weights of a plain game are rounded to 30 bits, which large payoffs would show.
        exact = list(game.game.chance_outcomes().values()) if type(game) is Adapter else None
        count, total = 0, 0.0
        for index in range(listed):
            if self.ranks[index]:
                self.items[count] = self.items[index]
                self.probabilities[count] = self.ranks[index] if exact is None else exact[index]
                total += self.probabilities[count]
                count += 1
        for index in range(count):
            self.probabilities[index] /= total
        return count
