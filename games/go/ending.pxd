cimport cython

from zeitnot.games.kit.control cimport Control

@cython.locals(ownership=Ownership, point=int, wins=double, area=int, counted=int, owner=int)
cdef list closing_moves(GoBoard board, int seat, list legal, double komi, bint cleans_up, Control control)
@cython.locals(ownership=Ownership, point=int)
cdef list _sparing_seki(GoBoard board, int seat, list moves, double komi, Control control)
