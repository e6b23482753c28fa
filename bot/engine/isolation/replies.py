"""Reads what an isolated worker sends. The entrant's code runs in that process, and can write anything to its pipe.

Each reply is built again from checked values, so a field that is not named here keeps its default.
"""

import math
import time
from collections.abc import Collection
from itertools import islice
from typing import Any, TypeVar, get_args

from zeitnot.bot.engine.agents.chooser import MAX_PV
from zeitnot.bot.engine.faults import Fault, FaultKind
from zeitnot.bot.engine.isolation.grants import Grants
from zeitnot.bot.engine.outside_clock import ClockMode, OutsideTraits
from zeitnot.bot.engine.workers.messages import BestSoFar, Dialogue, Done, LoadFailed, Reply, Traits, decode
from zeitnot.bot.search.parallel import Branch, TreeChoice
from zeitnot.bot.support.text import abridged, one_line
from zeitnot.games.choice import Choice, Proven

T = TypeVar("T")

MAX_SHORT_TEXT = 1000  # characters
MAX_LISTED = 8  # notices, games, or kinds of clock
MAX_BRANCHES = 4096
MAX_COUNT = 2**62
MAX_EXPECTED_MOVES = 100_000
MAX_DELAY = 60.0  # seconds from a line of dialogue to its arrival


def read_reply(line: bytes, grants: Grants) -> Reply | None:
    """None for a line that is no sound reply."""
    try:
        match reply := decode(line):
            case Traits():
                return _traits(reply, grants)
            case LoadFailed():
                return LoadFailed(_long_text(reply.message), _short_text(reply.summary))
            case BestSoFar():
                return BestSoFar(_count(reply.job_id), _choice(reply.choice))
            case Done():
                return _done(reply)
            case Dialogue() if grants.is_outside_engine:
                at = min(max(_number(reply.at), time.time() - MAX_DELAY), time.time())
                return Dialogue(_one_of(reply.mark, ("<", ">")), _long_text(reply.line), at)
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        pass
    return None


def _traits(traits: Traits, grants: Grants) -> Traits:
    expected = islice(traits.expected_moves.items(), MAX_LISTED)
    return Traits(
        {game: _expected_moves(count) for game, count in expected},
        stops_by_itself=grants.may_stop_by_itself and traits.stops_by_itself is True,
        ponders=grants.ponders and traits.ponders is True,
        cores=max(1, min(_count(traits.cores), grants.cores)),
        cores_asked=min(_count(traits.cores_asked), grants.cores),
        is_compiled=traits.is_compiled is True,
        search=_short_text(traits.search),
        notices=[_short_text(notice) for notice in traits.notices[:MAX_LISTED]],
        outside=_outside_traits(traits.outside) if grants.is_outside_engine and traits.outside else None,
    )


def _outside_traits(traits: OutsideTraits) -> OutsideTraits:
    kinds = [_short_text(kind) for kind in traits.kinds[:MAX_LISTED]]
    return OutsideTraits(_one_of(traits.mode, (*get_args(ClockMode), None)), kinds, traits.takes_fractions is True)


def _done(done: Done) -> Done:
    fault = done.fault
    if fault is not None:
        fault = Fault(_one_of(fault.kind, get_args(FaultKind)), _short_text(fault.summary), _long_text(fault.trace))
    return Done(
        _count(done.job_id),
        None if done.choice is None else _choice(done.choice),
        fault,
        max(0.0, _number(done.seconds)),
        None if done.expected_moves is None else _expected_moves(done.expected_moves),
    )


def _choice(choice: Choice) -> Choice:
    depth, nodes, distance = (
        None if count is None else _count(count) for count in (choice.depth, choice.nodes, choice.distance)
    )
    score = None if choice.score is None or not math.isfinite(choice.score) else float(choice.score)
    pv = [_short_text(move) for move in choice.pv[:MAX_PV]]
    proven = _one_of(choice.proven, (*get_args(Proven), None))
    values = _move(choice.move), score, depth, nodes, pv, proven, distance
    if not isinstance(choice, TreeChoice) or not 0 < len(choice.branches) <= MAX_BRANCHES:
        return Choice(*values)
    branches = [
        Branch(_move(move), _count(int(_number(visits))), _number(value), is_exact is True)
        for move, visits, value, is_exact in choice.branches
    ]
    return TreeChoice(*values, branches=branches, max_payoff=_number(choice.max_payoff))


def _move(value: Any) -> str:
    """It is left as it is, to be compared with the legal moves."""
    return _of_type(value, str)[:MAX_SHORT_TEXT]


def _short_text(value: Any) -> str:
    text = _of_type(value, str)[:MAX_SHORT_TEXT]
    return text if text.isprintable() else one_line(text)


def _long_text(value: Any) -> str:
    return abridged(_of_type(value, str))


def _count(value: Any) -> int:
    return max(0, min(_of_type(value, int), MAX_COUNT))


def _expected_moves(value: Any) -> int:
    return max(1, min(_count(value), MAX_EXPECTED_MOVES))


def _number(value: Any) -> float:
    if not math.isfinite(value):
        raise ValueError(value)
    return float(value)


def _one_of(value: Any, allowed: Collection[object]) -> Any:
    if value not in allowed:
        raise ValueError(value)
    return value


def _of_type(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(kind)
    return value
