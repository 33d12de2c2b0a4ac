from libc.stdint cimport uint32_t
from libcpp.string cimport string


cdef inline int add_character(string& out, uint32_t code) except -1 nogil:
    cdef int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000), i
    out.push_back(<char>(code >> 6 * trailing | (0xFF80 >> trailing if trailing else 0)))
    for i in range(trailing - 1, -1, -1):
        out.push_back(<char>(0x80 | code >> 6 * i & 0x3F))
    return 0
