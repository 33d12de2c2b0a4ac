from mstlink.engine.known_words cimport Casings
from mstlink.kernels.common.hash_table cimport Keys
from mstlink.kernels.text.strings cimport Text
from mstlink.kernels.words.table cimport Table


cdef int describe_gaps(Table gaps, Text source, Keys abbreviations,
                       Casings casings) except -1 nogil
cdef int describe_tokens(Table tokens, const unsigned char* text,
                         Keys abbreviations) except -1 nogil
