from mstlink.kernels.common.hash_table cimport Keys
from mstlink.kernels.text.strings cimport Text
from mstlink.kernels.words.table cimport Table


cdef int describe_unspaced(Table gaps, Text source, Keys counts, Keys lexicon) except -1 nogil
