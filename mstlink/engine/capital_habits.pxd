from mstlink.kernels.words.table cimport Table


cdef int describe_habits(Table tokens, bint names_speakers_first) except -1 nogil
