"""Finds the tokens that end sentences.

A classifier decides wherever no rule does. A long stretch that it leaves without an end, and that
has no stop, is a transcript: a second classifier, which reads only the words, cuts that up.
"""

cimport cython
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from mstlink.engine.boundary_context cimport describe_tokens
from mstlink.engine.capital_habits cimport describe_habits
from mstlink.engine.known_words cimport Casings, casings_in, usual_casing
from mstlink.kernels.common.hash_table cimport keys_of
from mstlink.kernels.text.strings cimport Text
from mstlink.kernels.words.attributes cimport attribute_named
from mstlink.kernels.words.table cimport FORM, Attribute, Table

from mstlink.corpora.column import Column
from mstlink.kernels.words.words import Words

cdef enum:
    FIRST_FORCED_END = 10  # of the tokens of a sentence that is too long, after which it may end
    LAST_FORCED_END = 199
    MIN_TRANSCRIPT_TOKENS = 40
    SHORTEST_IN_TRANSCRIPT = 3  # tokens of a sentence
    LOOKAHEAD = 4  # tokens, among which a better end is looked for

cdef enum:  # the candidate lists
    NO_END = -1, EITHER, END

# In a transcript, a sentence of n tokens ends where the score is over HIGHEST_BAR - n * BAR_SLOPE.
cdef float HIGHEST_BAR = -0.3, BAR_SLOPE = 0.015
cdef Attribute LOWER = attribute_named("lower"), USUAL = attribute_named("usual")
cdef Attribute SHAPE = attribute_named("shape"), MARK = attribute_named("mark")
cdef Attribute GOES_ON = attribute_named("goes_on")
cdef uint32_t PLAIN_WORD = Words.of_forms(Column.of(["word"]))["shape"][0]


def add_context(Table tokens, bytes text, abbreviations, word_counts):
    """All that the classifiers read of the tokens, which stand in `text`."""
    add_usual(tokens, casings_in(word_counts))
    describe_tokens(tokens, text, keys_of(abbreviations))
    describe_habits(tokens, False)


cdef int add_usual(Table tokens, Casings casings) except -1 nogil:
    cdef const uint32_t* lower = tokens.get(LOWER)
    cdef uint32_t* usual = tokens.put(USUAL)
    cdef int i
    for i in range(tokens.size):
        usual[i] = usual_casing(casings, lower[i])
    return 0


@cython.final
cdef class SentenceEnds:
    def __init__(self, tokenizer):
        self.splitter = tokenizer.sentence_splitter.kernel()
        if tokenizer.transcript_splitter:
            self.transcript_splitter = tokenizer.transcript_splitter.kernel()
        self.abbreviations = keys_of(tokenizer.abbreviations)
        self.casings = casings_in(tokenizer.known_words.counts)
        self.reads_case_style = tokenizer.reads_case_style
        self.names_speakers_first = tokenizer.names_speakers_first
        self.reads_habits = "habit" in tokenizer.sentence_splitter.columns

    cdef int find(self, Table tokens, const unsigned char* text, const vector[char]& is_protected,
                  int first) except -1 nogil:
        """Fills `bounds`, for the sentences from the token `first` on."""
        add_usual(tokens, self.casings)
        if self.reads_case_style:
            describe_tokens(tokens, text, self.abbreviations)
        if self.reads_habits:
            describe_habits(tokens, self.names_speakers_first)
        self.classify(tokens, is_protected)
        cdef const uint32_t* marks = tokens.get(MARK)
        cdef int end, start = 0
        cdef const Text* forms = tokens.texts(FORM)
        cdef bint has_mark, is_transcript
        if self.transcript_splitter is not None:
            self.transcript_splitter.bind(tokens)
        self.bounds.assign(1, first)
        for end in range(1, tokens.size + 1):
            if not self.splitter.classes[end - 1]:
                continue
            has_mark = marks[end - 1] or forms[end - 1].data[forms[end - 1].size - 1] in b".?!"
            is_transcript = end - start > MAX_SENTENCE_TOKENS or (
                end - start >= MIN_TRANSCRIPT_TOKENS and not has_mark)
            start = end
            if end <= first:
                continue
            if is_transcript and self.transcript_splitter is not None:
                self.split_transcript(end, is_protected)
            while end - self.bounds.back() > MAX_SENTENCE_TOKENS:
                self.bounds.push_back(self.likeliest_end(self.bounds.back(), is_protected))
            self.bounds.push_back(end)
        return 0

    cdef int classify(self, Table tokens, const vector[char]& is_protected) except -1 nogil:
        cdef const uint32_t* shapes = tokens.get(SHAPE)
        cdef const uint32_t* goes_on = tokens.get(GOES_ON) if self.reads_habits else NULL
        cdef int i
        self.splitter.bind(tokens)
        for i in range(tokens.size - 1):
            if is_protected[i] or (goes_on and goes_on[i]):
                self.splitter.lists[i] = NO_END
            # In text that has capitals, no sentence ends between two plain words.
            if self.reads_case_style and shapes[i] == PLAIN_WORD == shapes[i + 1]:
                self.splitter.lists[i] = NO_END
        for i in range(tokens.n_sentences()):
            self.splitter.lists[tokens.bounds[i + 1] - 1] = END
        return self.splitter.classify()

    cdef int split_transcript(self, int end, const vector[char]& is_protected) except -1 nogil:
        """The longer a sentence has grown, the lower a score will end it."""
        cdef int token, length, best = -1
        cdef float highest = 0
        cdef float[2] scores
        for token in range(self.bounds.back(), end - <int>SHORTEST_IN_TRANSCRIPT + 1):
            if best >= 0 and (token > best + <int>LOOKAHEAD
                              or token == end - <int>SHORTEST_IN_TRANSCRIPT):
                self.bounds.push_back(best + 1)
                best = -1
            length = token + 1 - self.bounds.back()
            if length < SHORTEST_IN_TRANSCRIPT or is_protected[token]:
                continue
            self.transcript_splitter.score_classes(token, scores)
            if scores[1] > (highest if best >= 0 else HIGHEST_BAR - length * BAR_SLOPE):
                best, highest = token, scores[1]
        return 0

    cdef int likeliest_end(self, int start, const vector[char]& is_protected) except -1 nogil:
        cdef int token, best = 0
        cdef float going_on, lowest = 3
        self.splitter.load(start, start + <int>MAX_SENTENCE_TOKENS)
        for token in range(start, start + <int>LAST_FORCED_END + 1):
            self.splitter.lists[token] = EITHER
            self.splitter.read_item(token)
            going_on = self.splitter.probability(0, 4) + is_protected[token]
            self.splitter.write_history(token, 0)
            if token - start >= FIRST_FORCED_END and going_on < lowest:
                best, lowest = token + 1, going_on
        return best
