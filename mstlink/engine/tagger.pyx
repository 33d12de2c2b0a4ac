"""Gives each word a whole tag: its UPOS, XPOS and FEATS together."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libcpp.vector cimport vector

from mstlink.engine.known_words cimport Casings, casings_in, usual_casing
from mstlink.engine.stage cimport Stage
from mstlink.kernels.common.hash_table cimport Keys, keys_of, lookup
from mstlink.kernels.linear.backoff cimport Backoff
from mstlink.kernels.linear.classifier cimport GreedyClassifier
from mstlink.kernels.network.dense cimport ACTIVATIONS, BEST, DenseLayer
from mstlink.kernels.text.strings cimport Text, read_column
from mstlink.kernels.words.attributes cimport attribute_named
from mstlink.kernels.words.table cimport UPOS, Attribute, Table

from mstlink.corpora.column import Column
from mstlink.corpora.formats.columns import TAG_FIELDS

cdef Attribute LOWER = attribute_named("lower")
cdef Attribute KNOWN = attribute_named("known"), USUAL = attribute_named("usual")


cdef class TaggerStage(Stage):
    cdef list columns
    cdef vector[vector[Text]] tags  # for each field, its value in each tag

    def __init__(self, tagger):
        self.record = tagger
        self.columns = [Column.of(tagger.tags[name]) for name in TAG_FIELDS]
        self.tags.resize(len(self.columns))
        for field, column in enumerate(self.columns):
            read_column(column, self.tags[field])

    cdef int write(self, Table words, const int* tags) except -1 nogil:
        cdef Text* out
        cdef int field, word
        for field in range(<int>self.tags.size()):
            out = words.edit(<int>UPOS + field)
            for word in range(words.size):
                out[word] = self.tags[field][tags[word]]
        return 0


@cython.final
cdef class LinearTaggerStage(TaggerStage):
    cdef GreedyClassifier classifier
    cdef Backoff backoff
    cdef Keys ambiguity_classes
    cdef Casings casings

    def __init__(self, tagger):
        TaggerStage.__init__(self, tagger)
        self.classifier, self.backoff = tagger.classifier.kernel(), Backoff(tagger.candidates)
        self.ambiguity_classes = keys_of(tagger.ambiguity_classes.table)
        self.casings = casings_in(tagger.usual_casing)

    cdef int run(self, Table words) except -1 nogil:
        cdef const uint32_t* lower = words.get(LOWER)
        cdef uint32_t* known = words.put(KNOWN)
        cdef uint32_t* usual = words.put(USUAL)
        cdef int word
        for word in range(words.size):
            known[word] = max(lookup(self.ambiguity_classes, lower[word]), 0)
            usual[word] = usual_casing(self.casings, lower[word])
        self.classifier.look_up(words, self.backoff)
        self.classifier.classify()
        return self.write(words, self.classifier.classes.data())


@cython.final
cdef class NetworkTaggerStage(TaggerStage):
    cdef DenseLayer hidden, output

    def __init__(self, tagger):
        TaggerStage.__init__(self, tagger)
        self.hidden, self.output = DenseLayer(tagger.hidden), DenseLayer(tagger.output)

    cdef int run(self, Table words) except -1 nogil:
        cdef const uint8_t* states = words.state_rows(self.hidden.n_inputs)
        cdef uint8_t* hidden = <uint8_t*>self.hidden.run(states, words.size, ACTIVATIONS)
        return self.write(words, <int*>self.output.run(hidden, words.size, BEST))
