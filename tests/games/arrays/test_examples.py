"""The two ArrayGames in examples/, against OpenSpiel."""

import random
import runpy
from collections import Counter

import pytest

from tests.support.commands import ROOT
from tests.support.random_play import positions
from zeitnot.bot.engine.agents.loading import load_agent
from zeitnot.games.kit.control import Control
from zeitnot.games.loading.spec import parse_game

pytest.importorskip("numba")
pyspiel = pytest.importorskip("pyspiel")

ULTIMATE, QUORIDOR = (str(ROOT / "examples" / name) for name in ("ultimate_tic_tac_toe.py", "quoridor.py"))


def both_ways(word):
    """The game as a referee runs it, in Python, and as a search does, compiled."""
    plain, compiled = parse_game(word).create(), parse_game(word).create()
    assert compiled._adapter_for_search().calls.address
    assert not plain._adapter.calls.address
    return plain, compiled


def play_beside(games, peer, actions_by_move, choose):
    """Compares one whole game at every ply, and takes it back. Returns its moves and its payoff."""
    moves = []
    while True:
        actions = actions_by_move(peer)
        expected = sorted(actions), peer.returns()[0] if peer.is_terminal() else None
        for game in games:
            assert (sorted(game.legal_moves()), game.result()) == expected, moves
            assert peer.is_terminal() or game.to_move() == peer.current_player(), moves
        if peer.is_terminal():
            break
        moves.append(choose(expected[0]))
        for action in actions[moves[-1]]:
            peer.apply_action(action)
        for game in games:
            game.play(moves[-1])
    for game in games:
        for _ in moves:
            game.undo()
    return moves, peer.returns()[0]


def ultimate_actions(peer):
    """Where a side may choose its small board, OpenSpiel makes that an action of its own."""
    actions = peer.legal_actions()
    if actions and peer.action_to_string(actions[0]).startswith("Choose"):
        return {move: [board, *rest] for board in actions for move, rest in ultimate_actions(peer.child(board)).items()}
    found = {}
    for place in actions:
        board = int(peer.action_to_string(place).removeprefix("Local board ")[0])
        found["abcdefghi"[board % 3 * 3 + place % 3] + str(board // 3 * 3 + place // 3 + 1)] = [place]
    return found


def quoridor_actions(peer):
    return {peer.action_to_string(action): [action] for action in peer.legal_actions()}


def is_wall(move):
    return move[-1] in "hv"


def place_of(move):
    """The row and the column of a square, from 0."""
    return int(move[1:].rstrip("hv")) - 1, ord(move[0]) - ord("a")


def first_places(side):
    return [(side - 1, side // 2), (0, side // 2)]


def pawn_move_kinds(moves, side):
    places = first_places(side)
    for ply, move in enumerate(moves):
        if not is_wall(move):
            before, places[ply % 2] = places[ply % 2], place_of(move)
            rows, columns = (abs(one - other) for one, other in zip(before, places[ply % 2], strict=True))
            yield "diagonal" if rows and columns else "jump" if rows + columns == 2 else "step"


def plain_distances(moves, side):
    """Each seat's steps home by breadth-first search, from the text of the moves alone."""
    places, closed = first_places(side), set()
    for ply, move in enumerate(moves):
        row, column = place_of(move)
        if move[-1] == "h":
            closed |= {frozenset({(row, each), (row + 1, each)}) for each in (column, column + 1)}
        elif move[-1] == "v":
            closed |= {frozenset({(each, column), (each, column + 1)}) for each in (row, row + 1)}
        else:
            places[ply % 2] = row, column
    for place, home in zip(places, (0, side - 1), strict=True):
        distance, queue = {place: 0}, [place]
        for here in queue:
            row, column = here
            for there in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
                if min(there) >= 0 and max(there) < side and there not in distance and {here, there} not in closed:
                    distance[there] = distance[here] + 1
                    queue.append(there)
        yield min(steps for (row, _), steps in distance.items() if row == home)


@pytest.mark.timeout(900)
def test_ultimate_tic_tac_toe_agrees_with_openspiel(size):
    games, rules, rng = both_ways(ULTIMATE), pyspiel.load_game("ultimate_tic_tac_toe"), random.Random(1)
    payoffs = {
        play_beside(games, rules.new_initial_state(), ultimate_actions, rng.choice)[1]
        for _ in range(size(20, soak=1000))
    }
    assert payoffs == {-1, 0, 1}


@pytest.mark.timeout(900)
@pytest.mark.soak_only
def test_quoridor_agrees_with_openspiel(size):
    games, rules, rng = both_ways(QUORIDOR), pyspiel.load_game("quoridor"), random.Random(1)
    lengths = [
        len(play_beside(games, rules.new_initial_state(), quoridor_actions, rng.choice)[0])
        for _ in range(size(8, soak=1000))
    ]
    assert min(lengths) < max(lengths) == 324


@pytest.mark.timeout(900)
@pytest.mark.parametrize(("side", "walls"), [(3, 1), (4, 8), (5, 3), (9, 10)])
def test_quoridor_agrees_where_the_pawns_meet(side, walls, size):
    """Uniformly random play spends its walls at once, and seldom brings the pawns together."""
    games, rng = both_ways(f"{QUORIDOR}:size={side},walls={walls}"), random.Random(side)
    rules = pyspiel.load_game("quoridor", {"board_size": side, "wall_count": walls})

    def choose(moves):
        pawn_moves = [move for move in moves if not is_wall(move)]
        if rng.random() < 0.4:
            return rng.choice(moves if rng.random() < 0.5 else pawn_moves)
        return min(pawn_moves, key=lambda move: sum(abs(each - side // 2) for each in place_of(move)))

    kinds = Counter()
    for _ in range(size(3 if side == 9 else 20, soak=100)):
        kinds.update(pawn_move_kinds(play_beside(games, rules.new_initial_state(), quoridor_actions, choose)[0], side))
    assert kinds.keys() == {"step", "jump", "diagonal"}


def test_quoridor_is_drawn_at_its_last_ply_even_if_a_pawn_gets_home():
    moves = iter(["a3", "c1", *["a2", "c2", "a3", "c1"] * 7, "a2", "b1", "a3", "b2", "a2", "b3"])
    peer = pyspiel.load_game("quoridor", {"board_size": 3, "wall_count": 0}).new_initial_state()
    played, payoff = play_beside(both_ways(f"{QUORIDOR}:size=3,walls=0"), peer, quoridor_actions, lambda _: next(moves))
    assert (len(played), played[-1], payoff) == (36, "b3", 0)


@pytest.mark.parametrize(("side", "walls"), [(5, 8), (9, 20)])
def test_a_star_finds_the_shortest_way_home(side, walls, size):
    distance_home, detours = runpy.run_path(QUORIDOR)["distance_home"], 0
    for seed in range(size(2, soak=30)):
        for game in positions(f"{QUORIDOR}:size={side},walls={walls}", seed, limit=60):
            expected = list(plain_distances(game.history(), side))
            assert [distance_home(game.state, seat) for seat in (0, 1)] == expected, game.history()
            detours += max(expected) > side
    assert detours


@pytest.mark.parametrize(
    ("word", "moves", "best"),
    [(ULTIMATE, "e5 d4 b2 e4 e2", "f4"), (f"{QUORIDOR}:size=5,walls=0", "c4 b1", "c3")],
    ids=["ultimate", "quoridor"],
)
@pytest.mark.first_cases(1)
def test_the_estimate_compiles_and_is_for_the_side_to_move(word, moves, best):
    game = parse_game(word).create(moves=moves.split())
    search = load_agent("greedy", game).search_for("")
    found = search.search(game, Control())
    assert (found.move, search.evaluator_for(game).is_compiled()) == (best, True)
    game.play(best)
    assert found.score == -game.evaluate()


@pytest.mark.parametrize("option", ["size=2", "size=20", "walls=-1"])
def test_quoridor_refuses_a_bad_option(option):
    with pytest.raises(ValueError, match=f"{option.partition('=')[0]} must be from"):
        parse_game(f"{QUORIDOR}:{option}").create()


def test_the_boards_as_text():
    assert str(parse_game(f"{QUORIDOR}:size=3").create(moves=["a1h"])).splitlines() == [
        "     a   b   c",
        "   # # # # # # #",
        " 1 # .   O   . #",
        "   # # # # +   #",
        " 2 # .   .   . #",
        "   #           #",
        " 3 # .   X   . #",
        "   # # # # # # #",
        "Walls left: X 9, O 10",
    ]
    assert str(parse_game(ULTIMATE).create(moves=["d1", "b1"])).splitlines()[:5] == [
        "   a b c  d e f  g h i",
        "1  - O -  X . .  - - -",
        "2  - - -  . . .  - - -",
        "3  - - -  . . .  - - -",
        "",
    ]
