# Reads a column of any integer type, or of truth values, without converting it first.
# Opening one costs far less than a typed memoryview, which matters when a batch is one sentence.

from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport strchr

cdef struct Integers:
    const char* data
    Py_ssize_t size, stride
    int item_size
    bint is_signed


cdef inline Integers integers_of(array, Py_ssize_t size=-1) except *:
    """Valid for as long as the caller keeps the array. It must have `size` items, if given."""
    cdef Py_buffer view
    cdef Integers column
    PyObject_GetBuffer(array, &view, PyBUF_RECORDS_RO)
    try:
        if view.ndim != 1 or not strchr(b"?bBhHiIlLqQ", view.format[0]):
            raise TypeError("a column must be an array of integers")
        if size >= 0 and view.shape[0] != size:
            raise ValueError("a column has the wrong length")
        column = Integers(<const char*>view.buf, view.shape[0], view.strides[0], view.itemsize,
                          view.format[0] in b"bhilq")
    finally:
        PyBuffer_Release(&view)
    return column


cdef inline uint64_t integer_at(Integers column, Py_ssize_t i) noexcept nogil:
    """A negative number wraps around, as in a cast."""
    cdef const char* item = column.data + i * column.stride
    if column.item_size == 4:
        return <uint64_t>(<int32_t*>item)[0] if column.is_signed else (<uint32_t*>item)[0]
    if column.item_size == 8:
        return (<uint64_t*>item)[0]
    if column.item_size == 2:
        return <uint64_t>(<int16_t*>item)[0] if column.is_signed else (<uint16_t*>item)[0]
    return <uint64_t>(<int8_t*>item)[0] if column.is_signed else (<uint8_t*>item)[0]


cdef inline void* address_of(array) except? NULL:
    """Of the first item of a contiguous array, or NULL for None."""
    cdef Py_buffer view
    if array is None:
        return NULL
    PyObject_GetBuffer(array, &view, 0)
    PyBuffer_Release(&view)
    return view.buf
