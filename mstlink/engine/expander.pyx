"""Expands multiword tokens into their words, which it writes in the field `lemma`.

An analysis of a token is an edit of its front, a host, and an edit of its back: `dármelo` is the
host `dar`, without its accent, and the edit from `melo` to the words `me` and `lo`. A token's
candidates are to stay whole, the analyses that the treebank gives it, and those of any productive
edits that fit. features/raw_text.txt describes the attributes by which they are ranked.
"""

cimport cython
from libc.stdint cimport uint32_t
from libcpp.string cimport string
from libcpp.vector cimport vector

from mstlink.engine.known_words cimport frequency_of
from mstlink.engine.stage cimport Stage
from mstlink.kernels.common.hash_table cimport Keys, keys_of, lookup
from mstlink.kernels.common.joint_keys cimport hash_of, joined
from mstlink.kernels.common.unicode cimport UPPER, Character, read_character
from mstlink.kernels.linear.ranker cimport CandidateRanker
from mstlink.kernels.text.casing cimport CAPITALISED, recase
from mstlink.kernels.text.spelling cimport Spelling, spell_text, uncased_hash
from mstlink.kernels.text.strings cimport (
    Text, add_character, decoded, is_same, read_column, view_of,
)
from mstlink.kernels.words.attributes cimport attribute_named
from mstlink.kernels.words.table cimport FORM, LEMMA, Attribute, Table

from mstlink.kernels.words.words import Words

cpdef enum:  # characters that a productive edit may cut
    MAX_FRONT = 5
    MAX_BACK = 6

cdef enum:
    COMMON = 4  # binary digits of a word's count

cdef enum:
    FRONT, BACK, FRONT_KIND, BACK_KIND, SPLIT, PLAINED, SEEN, HOST, HOST_TAG, FREQUENCY, RATIO,
    LISTED, LENGTH, SUFFIX1, SUFFIX2, SUFFIX3, PREFIX1, PREFIX2, N_FEATURES

cdef struct Analysis:
    int front, back  # edit 0 does nothing
    int plained  # whether the host loses its accents

cdef struct Candidate:
    Analysis analysis
    Text words
    long long features[<int>N_FEATURES]

NAMES = (
    "front", "back", "front_kind", "back_kind", "split", "plained", "seen", "host", "host_tag",
    "frequency", "ratio", "listed", "host_length", "host_suffix1", "host_suffix2", "host_suffix3",
    "host_prefix1", "host_prefix2",
)
cdef Attribute[<int>N_FEATURES] FEATURES
for _number, _name in enumerate(NAMES):
    FEATURES[_number] = attribute_named(_name)
cdef vector[Attribute] PREFIXES, SUFFIXES
for _size in range(MAX_FRONT):
    PREFIXES.push_back(attribute_named(f"prefix{_size + 1}"))
for _size in range(MAX_BACK):
    SUFFIXES.push_back(attribute_named(f"suffix{_size + 1}"))
cdef Attribute UNCASED = attribute_named("uncased")


cdef inline bint starts_whole_word(Table tokens, int token, int end) except -1 nogil:
    """Whether there is such a token, and no hyphen after it."""
    return token < end and (token + 1 == end or tokens.texts(FORM)[token + 1].data[0] != b"-")


@cython.final
cdef class ExpanderStage(Stage):
    """One thread's workspace for a `stages.text.expander.Expander`."""

    cdef CandidateRanker ranker
    cdef Keys affixes, plain_letters, counts, lexicon, analyses, hosts
    cdef const int[::1] cuts, kinds, edit_bounds, edits, row_bounds, rows
    cdef vector[Text] texts
    cdef Table table
    cdef vector[Candidate] candidates
    cdef vector[int] bounds, best, fronts, backs
    cdef vector[Character] characters, host_characters
    cdef string words, host

    def __init__(self, expander):
        self.record, self.table = expander, Words()
        self.ranker = expander.ranker.weights and expander.ranker.kernel()
        self.affixes = keys_of(expander.affixes)
        self.plain_letters = keys_of(expander.plain_letters)
        self.counts = keys_of(expander.known_words.counts.table)
        if expander.known_words.lexicon:
            self.lexicon = keys_of(expander.known_words.lexicon.forms)
        self.cuts, self.kinds = expander.cuts, expander.kinds
        self.edit_bounds, self.edits = expander.affix_edits.bounds, expander.affix_edits.items
        read_column(expander.text_column, self.texts)
        self.use(expander.memory)

    cdef int use(self, memory) except -1:
        self.analyses, self.hosts = keys_of(memory.analyses), keys_of(memory.hosts)
        self.row_bounds, self.rows = memory.rows.bounds, memory.rows.items
        return 0

    def listed(self, Table tokens, memories, bounds):
        """The candidates, each fold's by its own memory: their table, and the words of each."""
        self.candidates.clear()
        self.bounds.assign(1, 0)
        for memory, first, end in zip(memories, bounds, bounds[1:]):
            self.use(memory)
            self.propose(tokens, first, end)
        self.fill_table()
        return self.table, [decoded(candidate.words) for candidate in self.candidates]

    cdef int run(self, Table tokens) except -1 nogil:
        cdef int token
        self.candidates.clear()
        self.bounds.assign(1, 0)
        self.propose(tokens, 0, tokens.size)
        tokens.copy_field(LEMMA, tokens.texts(FORM))
        if self.candidates.empty():
            return 0
        self.fill_table()
        self.ranker.rank(tokens, self.table, self.best)
        cdef Text* out = tokens.edit(LEMMA)
        for token in range(tokens.size):
            if self.best[token] >= 0:
                out[token] = self.candidates[self.best[token]].words
        return 0

    cdef int propose(self, Table tokens, int first, int end) except -1 nogil:
        cdef const uint32_t* uncased = tokens.get(UNCASED)
        cdef int token, known, in_context, paragraph = 0
        for token in range(first, end):
            while tokens.bounds[paragraph + 1] <= token:
                paragraph += 1
            known, in_context = lookup(self.analyses, uncased[token]), -1
            if known >= 0 and starts_whole_word(tokens, token + 1, tokens.bounds[paragraph + 1]):
                in_context = lookup(self.analyses, joined(uncased[token], uncased[token + 1]))
            self.find_edits(tokens, token, PREFIXES, 0, self.fronts)
            self.find_edits(tokens, token, SUFFIXES, <int>MAX_FRONT, self.backs)
            if known >= 0 or self.fronts.size() > 1 or self.backs.size() > 1:
                self.list_candidates(tokens, token, in_context if in_context >= 0 else known)
            self.bounds.push_back(self.candidates.size())
        return 0

    cdef int find_edits(self, Table tokens, int token, const vector[Attribute]& affixes, int side,
                        vector[int]& found) except -1 nogil:
        """Every start of a productive affix is in the table, so most searches end at once."""
        cdef int size, number, i
        found.assign(1, 0)
        for size in range(<int>affixes.size()):
            number = lookup(self.affixes, joined(side + size, tokens.get(affixes[size])[token]))
            if number < 0:
                break
            for i in range(self.edit_bounds[number], self.edit_bounds[number + 1]):
                found.push_back(self.edits[i])
        return 0

    cdef int list_candidates(self, Table tokens, int token, int known) except -1 nogil:
        """`known` is the token's list in the memory, or -1. To stay whole comes first."""
        cdef Text form = tokens.texts(FORM)[token]
        cdef int first = self.candidates.size(), at = 0, i, front, back
        cdef Character character
        self.characters.clear()
        while at < form.size:
            at += read_character(form.data + at, &character)
            self.characters.push_back(character)
        self.add(tokens, first, Analysis(0, 0, False),
                 self.rows[self.row_bounds[known]] if known >= 0 else 0)
        if known >= 0:
            for i in range(self.row_bounds[known] + 1, self.row_bounds[known + 1], 4):
                self.add(tokens, first, Analysis(self.rows[i], self.rows[i + 1], self.rows[i + 2]),
                         self.rows[i + 3])
        for front in self.fronts:
            for back in self.backs:
                if self.cuts[front] + self.cuts[back] < <int>self.characters.size():
                    self.add(tokens, first, Analysis(front, back, False), 0)
                    # A host that is common with its accent keeps it.
                    if back and self.plain_letters.size and frequency_of(
                            self.counts, uncased_hash(view_of(self.host))) < COMMON:
                        self.add(tokens, first, Analysis(front, back, True), 0)
        if <int>self.candidates.size() == first + 1:
            self.candidates.pop_back()
        return 0

    cdef int add(self, Table tokens, int first, Analysis analysis, int seen) except -1 nogil:
        """Unless the token already has a candidate with the same words."""
        cdef Candidate candidate
        cdef int i
        if self.cuts[analysis.front] + self.cuts[analysis.back] > <int>self.characters.size():
            return 0
        self.apply(analysis)
        for i in range(first, <int>self.candidates.size()):
            if is_same(self.candidates[i].words, view_of(self.words)):
                return 0
        candidate.analysis, candidate.words = analysis, tokens.keep(self.words)
        candidate.features[<int>SEEN] = seen
        self.candidates.push_back(candidate)
        return self.describe(&self.candidates.back(), &self.candidates[first])

    cdef int apply(self, Analysis analysis) except -1 nogil:
        """Writes the `words`, between tabs, and the `host` among them."""
        cdef Text front = self.texts[analysis.front], back = self.texts[analysis.back]
        cdef int i, plain
        self.words.clear()
        if self.characters[0].shape == UPPER:
            recase(front, CAPITALISED, self.words)
        else:
            self.words.append(<const char*>front.data, front.size)
        cdef size_t start = self.words.rfind(b"\t") + 1
        for i in range(self.cuts[analysis.front],
                       <int>self.characters.size() - self.cuts[analysis.back]):
            plain = lookup(self.plain_letters, self.characters[i].exact) if analysis.plained else -1
            add_character(self.words, self.characters[i].exact if plain < 0 else plain)
        if self.words.empty() and self.characters[0].shape == UPPER:
            recase(back, CAPITALISED, self.words)
        else:
            self.words.append(<const char*>back.data, back.size)
        self.host = self.words.substr(start, self.words.find(b"\t", start) - start)
        return 0

    cdef int describe(self, Candidate* candidate, const Candidate* whole) except -1 nogil:
        cdef long long* features = candidate.features
        cdef Analysis analysis = candidate.analysis
        cdef Spelling host
        spell_text(view_of(self.host), self.host_characters, &host)
        cdef int frequency = frequency_of(self.counts, host.uncased)
        features[<int>FRONT], features[<int>BACK] = analysis.front, analysis.back
        features[<int>FRONT_KIND] = self.kinds[analysis.front]
        features[<int>BACK_KIND] = self.kinds[analysis.back]
        features[<int>SPLIT] = (analysis.front > 0) + 2 * (analysis.back > 0)
        features[<int>PLAINED], features[<int>HOST] = analysis.plained, host.uncased
        features[<int>HOST_TAG] = lookup(self.hosts, host.uncased)
        features[<int>FREQUENCY] = (frequency + 2) // 3
        features[<int>RATIO] = frequency
        if candidate != whole:
            features[<int>RATIO] = 100 + (
                min(max(frequency - whole.features[<int>RATIO], -3), 6) if frequency else -4)
        features[<int>LISTED] = self.lexicon.size and lookup(self.lexicon, host.uncased) > 0
        features[<int>LENGTH] = host.length
        features[<int>SUFFIX1], features[<int>SUFFIX2] = host.suffixes[0], host.suffixes[1]
        features[<int>SUFFIX3] = host.suffixes[2]
        if analysis.plained:  # the accent shows a clitic, whatever the verb's ending
            features[<int>SUFFIX1] = features[<int>SUFFIX2] = features[<int>SUFFIX3] = 0
        features[<int>PREFIX1], features[<int>PREFIX2] = host.prefixes[0], host.prefixes[1]
        return 0

    cdef int fill_table(self) except -1 nogil:
        cdef uint32_t* column
        cdef int feature, i
        self.table.reset(self.bounds.data(), self.bounds.size() - 1)
        for feature in range(<int>N_FEATURES):
            column = self.table.put(FEATURES[feature])
            for i in range(self.table.size):
                column[i] = hash_of(self.candidates[i].features[feature])
        return 0
