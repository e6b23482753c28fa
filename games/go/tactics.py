"""Local questions about a board. Any of these may overwrite its `found`."""

from zeitnot.games.go.board import PASS, GoBoard
from zeitnot.games.go.surroundings import free_sides, is_eye, sides_of
from zeitnot.games.kit.intrinsics import Ints, lowest_bit, popcount


def _add(found: Ints, count: int, point: int) -> int:
    for index in range(count):
        if found[index] == point:
            return count
    found[count] = point
    return count + 1


def largest_chain(board: GoBoard, point: int, sides: int) -> int:
    """The stones of the largest chain on those sides of the point, or 0."""
    most = 0
    while sides:
        most = max(most, board.stones[board.chain[point + board.around[lowest_bit(sides)]]])
        sides &= sides - 1
    return most


def is_wasteful(board: GoBoard, point: int, seat: int) -> bool:
    """Whether the move is suicide, fills an eye, or puts its own stones in atari for nothing, as would break a seki.

    A sacrifice has a point if it gives atari, and leaves a shape in which its captor cannot make two eyes.
    """
    free = free_sides(board.surroundings[point])
    if free & (free - 1):
        return False
    if is_eye(board.surroundings[point], seat):
        return True
    liberties = board.liberties_after(point, seat)
    if liberties != 1:
        return liberties == 0
    foes = sides_of(board.surroundings[point], 1 - seat)
    if foes & board.sides_by_liberties(point, 1):
        return False
    foes &= board.sides_by_liberties(point, 2)
    if not foes:
        return True
    stones = largest_chain(board, point, sides_of(board.surroundings[point], seat))
    other = board.liberty(board.chain[point + board.around[lowest_bit(foes)]], point)
    if stones > 5 or (stones > 1 and is_eye(board.surroundings[other], 1 - seat)):  # the captor has one already
        return True
    return not _makes_dead_shape(board, point, seat)


def is_sacrifice(board: GoBoard, point: int, seat: int) -> bool:
    """Whether the move puts its own stones in atari, and takes none."""
    takes = sides_of(board.surroundings[point], 1 - seat) & board.sides_by_liberties(point, 1)
    return not takes and board.liberties_after(point, seat) == 1


def _makes_dead_shape(board: GoBoard, point: int, seat: int) -> bool:
    """Up to three stones, the square, the pyramid, the bulky or crossed five, or the flower of six."""
    board.found[0] = point
    count, index, links, most = 1, 0, 0, 0
    while index < count:
        degree = 0
        for side in range(4):
            beside = board.found[index] + board.around[side]
            if board.colour[beside] == seat or beside == point:
                count = _add(board.found, count, beside)
                degree += 1
        if count > 6:
            return False
        links, most = links + degree, max(most, degree)
        index += 1
    return most == count - 1 or (links == 2 * count and most == count - 2)


def counter_capture(board: GoBoard, chain: int) -> int:
    """A move that takes one of the chain's neighbours, or `PASS`."""
    stone, enemy = chain, 1 - board.colour[chain]
    for _ in range(board.stones[chain]):
        prey = sides_of(board.surroundings[stone], enemy) & board.sides_by_liberties(stone, 1)
        if prey:
            return board.liberty(board.chain[stone + board.around[lowest_bit(prey)]], PASS)
        stone = board.next_stone[stone]
    return PASS


def vital_point(board: GoBoard, point: int, seat: int) -> int:
    """The centre of the space around an empty point, if the seat encloses it and one move settles it. Or `PASS`."""
    board.found[0] = point
    count, index, best, most = 1, 0, PASS, 1
    while index < count:
        point = board.found[index]
        free = free_sides(board.surroundings[point])
        degree = popcount(free)
        if sides_of(board.surroundings[point], 1 - seat) or (degree > 2 and most > 2):
            return PASS
        if degree >= most:
            best, most = point if degree > most else PASS, degree
        while free:
            count = _add(board.found, count, point + board.around[lowest_bit(free)])
            free &= free - 1
        if count > 6:
            return PASS
        index += 1
    return best if most >= count - 2 else PASS


def is_caught(board: GoBoard, spare: GoBoard, stone: int, atari: int) -> bool:
    """Whether a chain dies in a ladder once the enemy has given that atari, or for `PASS`, as it stands in atari.

    It moves first. The ladder is read on the `spare` board.
    """
    seat = board.colour[stone]
    spare.copy(board)
    if atari != PASS:
        spare.place(atari, 1 - seat)
    for _ in range(spare.cells):
        if spare.liberties[spare.chain[stone]] != 1 or counter_capture(spare, spare.chain[stone]) != PASS:
            return False
        escape = spare.liberty(spare.chain[stone], PASS)
        count = spare.liberties_after(escape, seat)
        if count != 2:
            return count < 2
        spare.place(escape, seat)
        first = spare.liberty(spare.chain[stone], PASS)
        second = spare.liberty(spare.chain[stone], first)
        if spare.liberties_after(second, seat) > spare.liberties_after(first, seat):
            first = second  # the hunter blocks the more open side
        if spare.is_suicide(first, 1 - seat):
            return False
        spare.place(first, 1 - seat)
    return False
