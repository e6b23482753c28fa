"""The object that limits one search, counts its nodes and carries its answers out."""

import math
from collections.abc import Callable

from zeitnot.games.choice import Choice
from zeitnot.games.kit.intrinsics import mix
from zeitnot.games.kit.memory import Memory
from zeitnot.games.kit.search_clock import read_clock

POLL_SECONDS = 0.0002  # the time between polls that the stride aims at
MAX_STRIDE = 8192  # nodes


class SearchStopped(BaseException):
    """Unwinds a search that has reached a limit, so that an unfinished subtree changes nothing.

    It is no `Exception`, so a user's `except Exception` lets it through.
    """


class Control:
    """One search's limits. `soft` and `hard` are seconds from its creation.

    A search calls `tick` at every node, and `publish` whenever it has a better answer. It aims to finish by the soft
    limit, and is cut off at the hard one.
    """

    def __init__(
        self,
        *,
        soft: float = math.inf,
        hard: float = math.inf,
        nodes: int | None = None,
        depth: int | None = None,
        seed: int = 0,
        interrupted: Callable[[], bool] | None = None,
        listener: Callable[[Choice], None] | None = None,
        now: Callable[[], float] = read_clock,
    ) -> None:
        self.soft = min(soft, hard)
        self.hard = hard
        self.node_limit = nodes
        self.depth_limit = depth
        self.seed = seed
        self.nodes = 0
        self.next_poll = 0  # the node count at which `poll` is due
        self.best: Choice | None = None
        self._memory = Memory()
        self.random_state = self._memory.words(1)  # for `random_below`
        self.random_state[0] = mix(seed % 2**64)
        self._interrupted = interrupted
        self._listener = listener
        self._now = now
        self._started = self._last_poll = now()
        self._stride = 1

    def tighten(self, *, nodes: int | None = None, depth: int | None = None) -> None:
        """Add an agent's own limits, before the search starts. The lower of two limits holds."""
        if nodes is not None:
            self.node_limit = min(nodes, self.node_limit or nodes)
        if depth is not None:
            self.depth_limit = min(depth, self.depth_limit or depth)

    def is_repeatable(self) -> bool:
        """Whether the limit is a count. The answer must then not depend on earlier searches."""
        return self.node_limit is not None or self.depth_limit is not None

    def elapsed(self) -> float:
        return self._now() - self._started

    def has_time_for_more(self, stretch: float = 1.0) -> bool:
        """Whether to start another iteration, which takes about as long as all the earlier ones together.

        `stretch` scales the soft limit, for a move that needs more or less thought than most.
        Where the two limits are one, time that is not used now is lost, and the search goes on until it is cut off.
        """
        return self.soft == self.hard or self.elapsed() < 0.6 * min(stretch * self.soft, self.hard)

    def tick(self) -> int:
        """Count a node. Raises `SearchStopped` if the search has to end instead."""
        if self.nodes >= self.next_poll:
            self.poll()
        self.nodes += 1
        return 0

    def poll(self) -> int:
        """Raises `SearchStopped` if the search has to end."""
        now = self._now()
        if (
            now - self._started >= self.hard
            or (self.node_limit is not None and self.nodes >= self.node_limit)
            or (self._interrupted is not None and self._interrupted())
        ):
            raise SearchStopped
        # A node takes from 20 ns to seconds, so the stride adapts.
        if now - self._last_poll < POLL_SECONDS:
            self._stride = min(2 * self._stride, MAX_STRIDE)
        else:
            self._stride = max(1, int(self._stride * POLL_SECONDS / (now - self._last_poll)))
        self._last_poll = now
        self.next_poll = self.nodes + self._stride
        if self.node_limit is not None:
            self.next_poll = min(self.next_poll, self.node_limit)
        return 0

    def publish(self, choice: Choice) -> None:
        """Make this the answer, should the search end now."""
        self.best = choice
        if self._listener is not None:
            self._listener(choice)

    def settle_for(self, move: str) -> None:
        """The search was stopped, and this is the best of the moves that it had finished. Any earlier answer stands."""
        if self.best is None:
            self.publish(Choice(move, depth=0, pv=[move]))
