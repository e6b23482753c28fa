cimport cython

from zeitnot.games.arrays.calls cimport ArrayCalls
from zeitnot.games.arrays.estimate cimport Estimator
from zeitnot.games.kit.fast_game cimport FastGame
from zeitnot.games.kit.playout cimport Playout

cpdef double call_operation(ArrayCalls calls, int operation, int move) except? -2

@cython.locals(playout=Playout, plies=long)
cpdef long play_at_random(FastGame game, object control, int games) except -1

@cython.locals(estimator=Estimator)
cpdef int estimate_each(list estimators, int times) except -1
