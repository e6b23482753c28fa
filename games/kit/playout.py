"""What a Monte Carlo search hands to a game's `fast_playout`."""

from zeitnot.games.kit.control import Control
from zeitnot.games.kit.intrinsics import Ints, random_below
from zeitnot.games.kit.memory import Memory

MAX_PLAYOUT_PLIES = 2000  # a playout that lasts longer counts as a draw


class Playout:
    """An `informed` playout may use what the game knows of good play. Any other picks its moves uniformly.

    A `traced` one keeps its moves, for RAVE: each entry of `trace` is twice a move's low 16 bits, plus its seat.
    """

    def __init__(self, control: Control, informed: bool, traced: bool) -> None:
        if not isinstance(control, Control):
            raise TypeError("a playout needs a Control")
        self.control = control
        self.random = self.control.random_state
        self.informed = informed
        self._memory = Memory()
        self.room = MAX_PLAYOUT_PLIES if traced else 0
        self.trace = self._memory.ints(self.room + 1)
        self.length = 0

    def note(self, move: int, seat: int) -> None:
        if self.length < self.room:
            self.trace[self.length] = 2 * (move & 0xFFFF) + seat
            self.length += 1

    def draw(self, weights: Ints, count: int) -> int:
        """A random index, each as likely as its weight. The weights sum to less than 2**31."""
        total = 0
        for index in range(count):
            total += weights[index]
        total = random_below(self.random, total)
        for index in range(count):
            total -= weights[index]
            if total < 0:
                return index
        return 0
