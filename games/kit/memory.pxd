from libc.stdint cimport uint8_t, uint64_t

from zeitnot.games.kit.intrinsics cimport as_bytes, as_doubles, as_ints, as_shorts, as_words


cdef class Memory:
    cdef list _blocks

    cdef uint8_t* octets(self, Py_ssize_t count) except NULL
    cdef short* shorts(self, Py_ssize_t count) except NULL
    cdef int* ints(self, Py_ssize_t count) except NULL
    cdef uint64_t* words(self, Py_ssize_t count) except NULL
    cdef double* doubles(self, Py_ssize_t count) except NULL
    cdef object _allocate(self, Py_ssize_t size)


cdef Memory TABLES
