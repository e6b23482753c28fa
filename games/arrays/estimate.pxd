cimport cython


@cython.final
cdef class Estimator:
    cdef readonly ArrayCalls calls
    cdef CellReader _reader

    @cython.locals(value=double)
    cpdef double value(self) except? -2
