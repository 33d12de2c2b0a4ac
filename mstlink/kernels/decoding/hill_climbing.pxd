cimport cython
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from mstlink.kernels.decoding.graph cimport Graph


@cython.final
cdef class HillClimber:
    cdef Graph graph
    cdef bint projective
    cdef vector[int] current_arcs
    cdef vector[pair[float, int]] moves

    cdef int set_tree(self, const int* heads) except -1 nogil
    cdef float tree_score(self) noexcept nogil
    cdef int climb(self, int k, vector[int]& arcs) except -1 nogil
    cdef int add_neighbours(self, int count, vector[int]& arcs) except -1 nogil
    cdef int list_moves(self, float min_gain) except -1 nogil
    cdef float attachment_score(self, int a) noexcept nogil
    cdef int next_in_tree(self, int a, int step, int stop) noexcept nogil
    cdef int count_crossings(self, int a) noexcept nogil
    cdef bint descends(self, int word, int ancestor) noexcept nogil
