from mstlink.kernels.common.hash_table cimport Keys
from mstlink.kernels.text.strings cimport Text
from mstlink.kernels.words.table cimport Table

cpdef enum:
    LAST_POSITION = 22  # in a word, of a cut that is listed for it

cdef struct Evidence:  # as `stages.text.tokenizer.Tokenizer` has it. Without it, all gaps count.
    Keys exceptions, word_cuts
    bint is_unspaced


cdef int find_gaps(Text source, Evidence evidence, Table out) except -1 nogil
