# Inline C for the compiled build. intrinsics.py holds the Python twin of each function, and its description.
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

ctypedef uint8_t* Bytes
ctypedef int* Ints
ctypedef uint64_t* Words
ctypedef double* Doubles

cdef extern from *:
    """
    #if !defined(_MSC_VER) || defined(__clang__)
    #define zn_lowest(x) __builtin_ctzll(x)
    #define zn_highest(x) (63 - __builtin_clzll(x))
    #define zn_popcount(x) __builtin_popcountll(x)

    #elif defined(_M_X64) || defined(_M_ARM64)
    #include <intrin.h>
    static __inline int zn_lowest(unsigned __int64 x) { unsigned long i; _BitScanForward64(&i, x); return (int)i; }
    static __inline int zn_highest(unsigned __int64 x) { unsigned long i; _BitScanReverse64(&i, x); return (int)i; }
    #ifdef _M_ARM64
    #define zn_popcount(x) ((int)_CountOneBits64(x))
    #else
    #define zn_popcount(x) ((int)__popcnt64(x))
    #endif

    #else /* MSVC for 32-bit x86, which has these for half a word only */
    #include <intrin.h>
    static __inline int zn_lowest(unsigned __int64 x) {
        unsigned long i;
        if (_BitScanForward(&i, (unsigned int)x)) return (int)i;
        _BitScanForward(&i, (unsigned int)(x >> 32));
        return (int)i + 32;
    }
    static __inline int zn_highest(unsigned __int64 x) {
        unsigned long i;
        if (_BitScanReverse(&i, (unsigned int)(x >> 32))) return (int)i + 32;
        _BitScanReverse(&i, (unsigned int)x);
        return (int)i;
    }
    static __inline int zn_popcount(unsigned __int64 x) {
        return (int)(__popcnt((unsigned int)x) + __popcnt((unsigned int)(x >> 32)));
    }
    #endif
    """
    int popcount "zn_popcount" (uint64_t bits) noexcept nogil
    int lowest_bit "zn_lowest" (uint64_t bits) noexcept nogil
    int highest_bit "zn_highest" (uint64_t bits) noexcept nogil

cdef extern from *:
    const bint IN_C "1"
    Py_buffer* PyMemoryView_GET_BUFFER(object view)  # Cython's own declarations of Python take long to read

cdef extern from *:
    """
    #ifdef __GNUC__
    #define zn_prefetch(words, index) __builtin_prefetch((const uint64_t*)(words) + (index))
    #else
    #define zn_prefetch(words, index) ((void)0)
    #endif
    """
    void prefetch "zn_prefetch" (uint64_t* words, uint64_t index) noexcept

cdef inline uint64_t bit(int index) noexcept nogil:
    return (<uint64_t>1) << index

cdef inline uint64_t wrap(uint64_t bits) noexcept nogil:
    return bits

cdef inline uint64_t mix(uint64_t bits) noexcept nogil:
    bits = (bits ^ (bits >> 30)) * <uint64_t>0xBF58476D1CE4E5B9ULL
    bits = (bits ^ (bits >> 27)) * <uint64_t>0x94D049BB133111EBULL
    return bits ^ (bits >> 31)

cdef inline uint64_t random_bits(uint64_t* state) noexcept nogil:
    state[0] += <uint64_t>0x9E3779B97F4A7C15ULL
    return mix(state[0])

cdef inline int random_below(uint64_t* state, int bound) noexcept nogil:
    return <int>(((random_bits(state) >> 32) * <uint64_t>bound) >> 32)

cdef inline uint64_t float_bits(double value) noexcept nogil:
    cdef uint64_t bits
    memcpy(&bits, &value, 8)
    return bits

cdef inline uint8_t* as_bytes(object view) noexcept:
    return <uint8_t*>PyMemoryView_GET_BUFFER(view).buf

cdef inline int* as_ints(object view) noexcept:
    return <int*>PyMemoryView_GET_BUFFER(view).buf

cdef inline short* as_shorts(object view) noexcept:
    return <short*>PyMemoryView_GET_BUFFER(view).buf

cdef inline uint64_t* as_words(object view) noexcept:
    return <uint64_t*>PyMemoryView_GET_BUFFER(view).buf

cdef inline double* as_doubles(object view) noexcept:
    return <double*>PyMemoryView_GET_BUFFER(view).buf

cdef inline void copy_ints(int* target, int* source, int count) noexcept:
    memcpy(target, source, 4 * <size_t>count)

cdef inline void copy_words(uint64_t* target, int target_start, uint64_t* source, int source_start, int count) noexcept:
    memcpy(target + target_start, source + source_start, 8 * <size_t>count)

ctypedef double (*Entry)(int64_t, uint64_t*, int64_t, uint64_t*, int64_t, int64_t) noexcept

cdef inline double call_by_address(
    size_t address, int operation, uint64_t* state, int cells, uint64_t* out, int room, int move
) noexcept:
    return (<Entry>address)(operation, state, cells, out, room, move)
