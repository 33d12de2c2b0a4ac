"""From normalised text to tokens, their words and the ends of sentences.

No attribute looks beyond its paragraph, so the result cannot depend on how a text is cut up.
"""

cimport cython
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from mstlink.engine.boundary_context cimport describe_gaps
from mstlink.engine.gaps cimport Evidence, find_gaps
from mstlink.engine.known_words cimport Casings, casings_in
from mstlink.engine.sentence_ends cimport SentenceEnds
from mstlink.engine.stage cimport Stage
from mstlink.engine.unspaced_context cimport describe_unspaced
from mstlink.kernels.common.arrays cimport array_of, ints_of, read_ints
from mstlink.kernels.common.hash_table cimport Keys, keys_of
from mstlink.kernels.common.joint_keys cimport hash_of
from mstlink.kernels.common.unicode cimport Character, Py_UNICODE_ISSPACE, read_character
from mstlink.kernels.linear.classifier cimport GreedyClassifier
from mstlink.kernels.text.casing cimport CAPITALS, MIXED, casing_of
from mstlink.kernels.text.strings cimport Text, column_of, decoded, is_same, read_column, text_of
from mstlink.kernels.words.attributes cimport attribute_named
from mstlink.kernels.words.table cimport FORM, LEMMA, Attribute, Table

import numpy as np

from mstlink.kernels.words.words import Words

cdef struct Place:
    int start, end, line, paragraph  # the last two count from 0

cdef Attribute OFFSET = attribute_named("offset"), SPACED = attribute_named("spaced")


def gaps_of(bytes text, exceptions=None, word_cuts=None, bint is_unspaced=False):
    """The gaps that `TokenizerStage.cut` classifies, without their context."""
    cdef Table gaps = Words()
    find_gaps(text_of(text, len(text)),
              Evidence(keys_of(exceptions), keys_of(word_cuts), is_unspaced), gaps)
    return gaps


def add_gap_context(Table gaps, bytes text, abbreviations, word_counts):
    describe_gaps(gaps, text_of(text, len(text)), keys_of(abbreviations), casings_in(word_counts))


def add_unspaced_context(Table gaps, bytes text, known_words):
    describe_unspaced(gaps, text_of(text, len(text)), keys_of(known_words.counts.table),
                      keys_of(known_words.lexicon and known_words.lexicon.forms))


def tokens_of(forms, bounds):
    """The table of some tokens, which stand in one text, with the attribute `spaced`."""
    cdef Table tokens = Words({"form": forms}, bounds)
    add_spacing(tokens)
    return tokens


cdef int add_spacing(Table tokens) except -1 nogil:
    cdef const Text* forms = tokens.texts(FORM)
    cdef uint32_t* spaced = tokens.put(SPACED)
    cdef int i
    for i in range(tokens.size):
        spaced[i] = hash_of(i + 1 == tokens.size
                            or forms[i].data + forms[i].size != forms[i + 1].data)
    return 0


@cython.final
cdef class TokenizerStage:
    """One thread's workspace for a `stages.text.tokenizer.Tokenizer`.

    Call `cut`, then `words`, and then `end_sentences`.
    """

    cdef object record, as_typed
    cdef bytes text
    cdef Evidence evidence
    cdef Keys abbreviations, lexicon
    cdef bint reads_scripts
    cdef Casings casings
    cdef GreedyClassifier token_splitter
    cdef SentenceEnds sentence_ends
    cdef Stage expander
    cdef Table gaps, tokens
    cdef vector[Place] places
    cdef vector[int] replacements, protected_spans, flipped, bounds
    cdef vector[char] is_protected
    cdef vector[Text] typed

    def __init__(self, tokenizer, as_typed):
        """`as_typed`, if given, spells a multiword token's words as the token was typed."""
        self.record, self.as_typed = tokenizer, as_typed
        self.evidence = Evidence(keys_of(tokenizer.exceptions), keys_of(tokenizer.word_cuts),
                                 tokenizer.exceptions is None)
        self.abbreviations = keys_of(tokenizer.abbreviations)
        self.casings = casings_in(tokenizer.known_words.counts)
        if tokenizer.known_words.lexicon:
            self.lexicon = keys_of(tokenizer.known_words.lexicon.forms)
        self.reads_scripts = "scripts" in tokenizer.token_splitter.columns
        self.token_splitter = tokenizer.token_splitter.kernel()
        self.sentence_ends = SentenceEnds(tokenizer)
        self.expander = tokenizer.mwt_expander and tokenizer.mwt_expander.stage()
        self.gaps, self.tokens = Table(), Table()

    def cut(self, bytes text, replacements, protected_spans):
        """A row of each token's start, end, line and paragraph. A vertical tab counts as a line.

        No token starts inside one of the `replacements`, and each of the `protected_spans` is one
        token. Both have a row for each start and end.
        """
        cdef Text source = text_of(text, len(text))
        self.text = text
        read_ints(replacements.ravel(), self.replacements)
        read_ints(protected_spans.ravel(), self.protected_spans)
        with nogil:
            self.classify_gaps(source)
            self.cut_tokens(source)
            self.fill_tokens(source)
        return array_of(self.places.data(), (self.places.size(), 4), np.int32)

    def words(self, typed, Table tokens=None):
        """Each token's words, separated by tabs. By default the tokens are those that were cut."""
        if self.expander is None:
            return typed
        if tokens is None:
            tokens = self.tokens
        else:
            self.is_protected.assign(tokens.size, False)
        read_column(typed, self.typed)
        with nogil:
            self.expand(tokens)
        return column_of(self.typed)

    def end_sentences(self, int first, bint is_split):
        """The bounds of the sentences from the token `first` on."""
        cdef const unsigned char* text = self.text
        if is_split:
            return ints_of(self.tokens.bounds)
        with nogil:
            self.sentence_ends.find(self.tokens, text, self.is_protected, first)
        return ints_of(self.sentence_ends.bounds)

    cdef int classify_gaps(self, Text source) except -1 nogil:
        """Lists the offsets at which the classifier goes against the spacing."""
        find_gaps(source, self.evidence, self.gaps)
        describe_gaps(self.gaps, source, self.abbreviations, self.casings)
        if self.reads_scripts:
            describe_unspaced(self.gaps, source, self.casings.table, self.lexicon)
        self.token_splitter.bind(self.gaps)
        self.token_splitter.classify()
        cdef const int* offsets = <const int*>self.gaps.get(OFFSET)
        cdef const int* spaced = <const int*>self.gaps.get(SPACED)
        cdef int gap, later = 2  # the first replacement that starts at the gap or after it
        self.flipped.clear()
        for gap in range(self.gaps.size):
            while later < <int>self.replacements.size() and self.replacements[later] < offsets[gap]:
                later += 2
            if (self.token_splitter.classes[gap] != spaced[gap]
                    and offsets[gap] >= self.replacements[later - 1]):
                self.flipped.push_back(offsets[gap])
        return 0

    cdef int cut_tokens(self, Text source) except -1 nogil:
        """A token starts after white space and nowhere else, except where that is `flipped`."""
        cdef int at = 0, size, line = 0, paragraph = 0
        cdef size_t next_flipped = 0, n_edges = 0  # of protected spans: odd inside one
        cdef bint starts = True, is_edge = False
        cdef Character character
        self.places.clear()
        self.is_protected.clear()
        while at < source.size:
            size = read_character(source.data + at, &character)
            while n_edges < self.protected_spans.size() and self.protected_spans[n_edges] <= at:
                n_edges += 1
                is_edge = True
            if Py_UNICODE_ISSPACE(character.exact):
                starts = True
                line += character.exact in (10, 11)
                paragraph += character.exact == 10
            else:
                if next_flipped < self.flipped.size() and self.flipped[next_flipped] == at:
                    starts = not starts
                    next_flipped += 1
                if is_edge or (starts and n_edges % 2 == 0):
                    self.places.push_back(Place(at, at, line, paragraph))
                    self.is_protected.push_back(n_edges % 2)
                self.places[self.places.size() - 1].end = at + size
                starts = is_edge = False
            at += size
        return 0

    cdef int fill_tokens(self, Text source) except -1 nogil:
        cdef int n = self.places.size(), i
        self.bounds.assign(1, 0)
        for i in range(1, n + 1):
            if i == n or self.places[i].paragraph != self.places[i - 1].paragraph:
                self.bounds.push_back(i)
        self.tokens.reset(self.bounds.data(), self.bounds.size() - 1)
        cdef Text* forms = self.tokens.edit(FORM)
        for i in range(n):
            forms[i] = Text(source.data + self.places[i].start,
                            self.places[i].end - self.places[i].start)
        return add_spacing(self.tokens)

    cdef int expand(self, Table tokens) except -1 nogil:
        """Replaces each multiword token among the `typed` by its words."""
        self.expander.run(tokens)
        cdef const Text* forms = tokens.texts(FORM)
        cdef const Text* words = tokens.texts(LEMMA)
        cdef int i
        for i in range(tokens.size):
            if self.is_protected[i] or is_same(words[i], forms[i]):
                continue
            if self.as_typed is not None and (not is_same(self.typed[i], forms[i])
                                              or casing_of(forms[i]) in (CAPITALS, MIXED)):
                self.respell(tokens, i, words[i])
            else:
                self.typed[i] = words[i]
        return 0

    cdef int respell(self, Table tokens, int i, Text words) except -1 with gil:
        self.typed[i] = tokens.keep(self.as_typed(decoded(words), decoded(self.typed[i])).encode())
        return 0
