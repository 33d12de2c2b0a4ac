# UTF-8 decoding and character classes. Python's own tables are plain lookups that need no GIL.

from libc.stdint cimport uint32_t, uint64_t

cdef extern from "Python.h" nogil:
    uint32_t Py_UNICODE_TOLOWER(uint32_t character)
    bint Py_UNICODE_ISSPACE(uint32_t character)
    bint Py_UNICODE_ISALPHA(uint32_t character)
    bint Py_UNICODE_ISDIGIT(uint32_t character)
    bint Py_UNICODE_ISUPPER(uint32_t character)
    bint Py_UNICODE_ISLOWER(uint32_t character)

cdef extern from "hash.h" nogil:
    const uint64_t HASH_START
    uint64_t hash_step(uint64_t state, uint32_t value)
    uint32_t hash_finish(uint64_t state)
    uint32_t hash_bytes(const unsigned char* bytes, size_t size)

cdef enum:
    UPPER = 88  # X
    LOWER = 120  # x
    CASELESS = 108  # l
    DIGIT = 48  # 0

cdef struct Character:
    uint32_t exact
    uint32_t folded  # lower case; every digit is 0, and curly quotes are straight
    uint32_t shape  # UPPER, LOWER, CASELESS or DIGIT; any other character stands for itself


cdef inline int read_character(const unsigned char* text, Character* out) noexcept nogil:
    """Decodes one character of valid UTF-8, and returns its length in bytes."""
    cdef uint32_t code = text[0]
    cdef int size = 1, i
    if code < 0x80:
        out.exact = out.folded = out.shape = code
        if 97 <= code <= 122:
            out.shape = LOWER
        elif 65 <= code <= 90:
            out.folded, out.shape = code + 32, UPPER
        elif 48 <= code <= 57:
            out.folded = out.shape = DIGIT
        return 1
    size = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
    code &= 0xFF >> (size + 1)
    for i in range(1, size):
        code = code << 6 | text[i] & 0x3F
    out.exact = code
    if 0x430 <= code < 0x460 or Py_UNICODE_ISLOWER(code):  # Cyrillic is spared the call
        out.folded, out.shape = code, LOWER
        return size
    out.folded = Py_UNICODE_TOLOWER(code)
    if Py_UNICODE_ISUPPER(code):
        out.shape = UPPER
    elif Py_UNICODE_ISALPHA(code) or is_combining(code):
        out.shape = CASELESS
    elif Py_UNICODE_ISDIGIT(code):
        out.folded = out.shape = DIGIT
    else:
        out.folded = out.shape = plain_punctuation(code)
    return size


cdef inline bint is_combining(uint32_t code) noexcept nogil:
    """Accents, vowel signs and joiners, which belong to the letter before them."""
    if 0x900 <= code < 0xF00:  # the scripts of India, Thailand and Laos, but not their dandas
        return not (Py_UNICODE_ISDIGIT(code) or code in (0x964, 0x965))
    return (0x300 <= code < 0x370 or 0x591 <= code < 0x5BE or 0x64B <= code < 0x660
            or 0xFE00 <= code < 0xFE10 or code in (0xAD, 0x200C, 0x200D, 0x3099, 0x309A))


cdef inline uint32_t plain_punctuation(uint32_t code) noexcept nogil:
    """Typeset and full-width marks as a keyboard has them, since treebanks seldom hold both."""
    if code in (0x2018, 0x2019):
        return 39
    if code in (0x201C, 0x201D):
        return 34
    return code - 0xFEE0 if 0xFF01 <= code <= 0xFF5E else code


cdef inline bint is_letter(uint32_t shape) noexcept nogil:
    return shape in (UPPER, LOWER, CASELESS)
