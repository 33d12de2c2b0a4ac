cimport cython
from libc.stdlib cimport abs
from libcpp.vector cimport vector

cdef struct Arc:
    int head, child
    int rank  # among the arcs into the child
    int siblings_at, grandparents_at  # where this arc's second-order scores start
    # A child with no other candidate head lies between its siblings in every tree. So:
    int first_sibling  # the innermost arc that can come just before this one, or else this one
    bint may_be_first, may_be_outermost
    float score
    float outermost  # added if no child of the head lies further out on this side
    float crossing  # added once for each arc that crosses this one

cdef struct Candidate:  # an arc before the graph is built
    int head, child
    float score


@cython.final
cdef class Graph:
    cdef readonly int n
    cdef readonly bint has_siblings, has_grandparents, has_crossings
    cdef vector[Candidate] candidates
    cdef vector[Arc] arcs
    cdef vector[int] first, right, first_into, into
    cdef vector[float] siblings, grandparents

    cdef int build(self, int n) except -1 nogil
    cdef void find_siblings(self, int start, int stop, int step) noexcept nogil

    cdef inline bint has_one_head(self, int word) noexcept nogil:
        return self.first_into[word + 1] - self.first_into[word] == 1

    cdef inline int find(self, int head, int child) noexcept nogil:
        """The arc between two words, or -1."""
        cdef int i
        for i in range(self.first_into[child], self.first_into[child + 1]):
            if self.arcs[self.into[i]].head == head:
                return self.into[i]
        return -1

    cdef inline int sibling(self, int inner, int a) noexcept nogil:
        """Where to find the score of arc `a` next after `inner`; `inner == a` for a first child."""
        return self.arcs[a].siblings_at + abs(a - inner)

    cdef inline int grandparent(self, int above, int a) noexcept nogil:
        """Where to find the score of arc `a` under the arc `above`."""
        return self.arcs[a].grandparents_at + self.arcs[above].rank

    cdef inline int innermost(self, int a) noexcept nogil:
        """The arc to the nearest candidate on the same side of the same head."""
        cdef int head = self.arcs[a].head
        return a if head == 0 else self.right[head] - (self.arcs[a].child < head)


cdef inline bint arcs_cross(int h, int m, int other_h, int other_m) noexcept nogil:
    """Two arcs cross if one end of the second lies inside the first, and the other outside."""
    return (<long long>((other_h - h) * (other_h - m)) * ((other_m - h) * (other_m - m))) < 0
