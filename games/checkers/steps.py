"""The checkers board as bits, and single steps on it.

Squares 1 to 32 are bits 0 to 34, with an unused bit after every eighth. Each diagonal step is then a shift by 4 or
5, and a step off the side lands on an unused bit. Black (seat 0) moves towards the high bits.
"""

BOARD = 0x7FBFDFEFF
BLACK_HOME = 0xF  # squares 1-4, where White is crowned
WHITE_HOME = 0x780000000  # squares 29-32


def offset(direction: int) -> int:
    """How a step changes a bit's index. Directions 0 and 1 are forward for Black, 2 and 3 for White."""
    return 4 + direction if direction < 2 else -2 - direction


def stepped(squares: int, direction: int) -> int:
    """The squares one step away. `direction ^ 2` is the way back."""
    return (squares << (4 + direction) if direction < 2 else squares >> (2 + direction)) & BOARD


def neighbours(squares: int) -> int:
    return (squares << 4 | squares << 5 | squares >> 4 | squares >> 5) & BOARD


def movers(own: int, kings: int, seat: int, direction: int) -> int:
    """The pieces that may go that way."""
    return own if direction >> 1 == seat else own & kings


def jumpers(own: int, other: int, kings: int, seat: int) -> int:
    """The pieces that can capture."""
    empty = BOARD & ~(own | other)
    rising = (empty >> 4 & other) >> 4 | (empty >> 5 & other) >> 5
    falling = (empty << 4 & other) << 4 | (empty << 5 & other) << 5
    return own & (falling | rising & kings if seat else rising | falling & kings)


def steppers(own: int, other: int, kings: int, seat: int) -> int:
    """The pieces that have an empty square to step to."""
    empty = BOARD & ~(own | other)
    rising, falling = empty >> 4 | empty >> 5, empty << 4 | empty << 5
    return own & (falling | rising & kings if seat else rising | falling & kings)
