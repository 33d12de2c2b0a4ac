"""Finds the letters of each word's lemma.

A word and tag that the treebank has settled need only a lookup. For any other, the results of edit
scripts and a lexicon's entries are candidates, which are ranked by how well they are known.
features/raw_text.txt describes their attributes.
"""

cimport cython
from libc.stdint cimport uint32_t
from libcpp.string cimport npos, string
from libcpp.vector cimport vector

from mstlink.engine.known_words cimport frequency_of
from mstlink.kernels.common.arrays cimport ints_of
from mstlink.kernels.common.hash_table cimport entry_of, keys_of, lookup
from mstlink.kernels.common.joint_keys cimport hash_of, joined
from mstlink.kernels.common.simd cimport prefetch
from mstlink.kernels.linear.backoff cimport Backoff, ListMerger
from mstlink.kernels.linear.ranker cimport CandidateRanker
from mstlink.kernels.text.casing cimport LOWER_CASE
from mstlink.kernels.text.edit_scripts cimport Editor
from mstlink.kernels.text.spelling cimport Spelling, spell_text
from mstlink.kernels.text.strings cimport Text
from mstlink.kernels.words.attributes cimport attribute_named
from mstlink.kernels.words.table cimport FORM, LEMMA, Attribute, Table

import numpy as np

from mstlink.corpora._strings import hash_string
from mstlink.kernels.words.words import Words

cdef enum:  # how well a lexicon supports a word with a tag
    UNLISTED, OTHER_TAG, AGREES

cdef enum:
    MAX_SCRIPTS = 12  # of the treebank's, for one word
    LOOKAHEAD = 8  # words

NAMES = (
    "script", "entry", "uncased", "length", "suffix2", "suffix3", "suffix4", "with_form_upos",
    "with_form", "with_upos", "seen", "changed", "listed", "frequency", "ratio",
)
cdef Attribute[<int>N_FEATURES] FEATURES
for _number, _name in enumerate(NAMES):
    FEATURES[_number] = attribute_named(_name)
cdef Attribute TAG = attribute_named("tag"), UPOS = attribute_named("upos")
cdef uint32_t ANY_TAG = hash_string("_")
JOINERS = "_+#"  # what treebanks put between the parts of a lemma
cdef string JOINER_BYTES = JOINERS.encode()


cdef bint has_lost_its_stem(Text lemma, Text form) noexcept nogil:
    """As where a script from longer words meets a word that is only their ending."""
    if lemma.size == 0 or form.size == 0 or lemma.data[0] == form.data[0]:
        return False
    return JOINER_BYTES.find(<char>lemma.data[0]) != npos


@cython.final
cdef class LexiconReader:
    def __init__(self, lexicon):
        self.record, self.forms = lexicon, keys_of(lexicon.forms)
        self.editor, self.script_hashes = Editor(lexicon.scripts), lexicon.scripts.hashes
        self.bounds, self.entries = lexicon.lists.bounds, lexicon.lists.items
        self.scripts, self.tags = lexicon.entry_scripts, lexicon.entry_tags
        self.casings = lexicon.entry_casings

    cdef int support(self, int entry, uint32_t upos) noexcept nogil:
        return AGREES if self.tags[entry] == upos or self.tags[entry] == ANY_TAG else OTHER_TAG

    cdef int support_as_lemma(self, uint32_t uncased, uint32_t upos) noexcept nogil:
        cdef int number = max(lookup(self.forms, uncased), 0), best = UNLISTED, i
        for i in range(self.bounds[number], self.bounds[number + 1]):
            if self.scripts[self.entries[i]] == 0:
                best = max(best, self.support(self.entries[i], upos))
        return best


@cython.final
cdef class LemmaCandidates:
    """It leaves each word's letters in the field `lemma`, and its candidates in `table`."""

    def __init__(self, scripts, word_counts, lexicons):
        self.records = [scripts, word_counts]
        self.editor, self.script_hashes = Editor(scripts), scripts.hashes
        self.word_counts = keys_of(word_counts.table)
        self.lexicons = list(map(LexiconReader, lexicons))
        for lexicon in self.lexicons:
            self.lexicon_pointers.push_back(<void*>lexicon)
        self.table = Words()

    def use(self, dictionary):
        self.records.append(dictionary)
        self.settled, self.lemma_counts = keys_of(dictionary.settled), keys_of(dictionary.counts)
        self.backoff = Backoff(dictionary.candidates)
        self.merger = ListMerger(dictionary.lists, len(self.script_hashes), MAX_SCRIPTS)
        self.script_0_list = len(dictionary.lists) - 1

    def by_folds(self, Table words, dictionaries, bounds):
        """Lists each fold's candidates by its own dictionary. Returns each one's `uncased`."""
        cdef int first, end
        self.begin(words)
        for dictionary, first, end in zip(dictionaries, bounds, bounds[1:]):
            self.use(dictionary)
            with nogil:
                self.propose(words, first, end)
        self.fill_table()
        cdef vector[int] hashes
        for candidate in self.candidates:
            hashes.push_back(<int>candidate.features[<int>UNCASED])
        return ints_of(hashes).view(np.uint32)

    def put_best(self, Table words, CandidateRanker ranker):
        self.choose(words, ranker)

    cdef int begin(self, Table words) except -1 nogil:
        self.candidates.clear()
        self.bounds.assign(words.size + 1, 0)
        return words.copy_field(LEMMA, words.texts(FORM))

    cdef int propose(self, Table words, int first, int end) except -1 nogil:
        cdef const uint32_t* uncased = words.get(FEATURES[<int>UNCASED])
        cdef const uint32_t* tags = words.get(TAG)
        cdef Text* lemmas = words.edit(LEMMA)
        cdef int word, later, script, i = 0
        self.unsettled.clear()
        for word in range(first, end):
            later = min(word + <int>LOOKAHEAD, end - 1)
            prefetch(entry_of(self.settled, joined(uncased[later], tags[later])))
            script = lookup(self.settled, joined(uncased[word], tags[word]))
            if script < 0:
                self.unsettled.push_back(word)
            elif self.editor.edit(lemmas[word], script):
                lemmas[word] = words.keep(self.editor.edited)
        self.backoff.find(words, self.unsettled.data(), self.unsettled.size(), self.lists)
        for word in range(first, end):
            if i < <int>self.unsettled.size() and self.unsettled[i] == word:
                self.list_candidates(words, word, &self.lists[i * self.backoff.levels.size()])
                i += 1
            self.bounds[word + 1] = self.candidates.size()
        return 0

    cdef int list_candidates(self, Table words, int word, const int* lists) except -1 nogil:
        cdef uint32_t form = words.get(FEATURES[<int>UNCASED])[word], upos = words.get(UPOS)[word]
        cdef int first = self.candidates.size(), script, number, entry, support, i
        cdef vector[int] all_lists = vector[int](1, self.script_0_list)
        cdef void* lexicon
        all_lists.insert(all_lists.end(), lists, lists + self.backoff.levels.size())
        self.merger.merge(all_lists.data(), all_lists.size())
        for script in self.merger.candidates[:self.merger.n_candidates]:
            self.add(words, word, self.editor, script, self.script_hashes[script], UNLISTED,
                     LOWER_CASE)
            if has_lost_its_stem(self.candidates.back().lemma, words.texts(FORM)[word]):
                self.candidates.pop_back()
        for lexicon in self.lexicon_pointers:
            number = max(lookup((<LexiconReader>lexicon).forms, form), 0)
            for i in range((<LexiconReader>lexicon).bounds[number],
                           (<LexiconReader>lexicon).bounds[number + 1]):
                entry = (<LexiconReader>lexicon).entries[i]
                script = (<LexiconReader>lexicon).scripts[entry]
                support = (<LexiconReader>lexicon).support(entry, upos)
                self.add(words, word, (<LexiconReader>lexicon).editor, script,
                         (<LexiconReader>lexicon).script_hashes[script], support,
                         (<LexiconReader>lexicon).casings[entry])
        if <int>self.candidates.size() == first + 1:  # script 0 alone needs no ranking
            self.candidates.pop_back()
        for i in range(first, <int>self.candidates.size()):
            self.describe(&self.candidates[i], form, upos)
        return 0

    cdef int add(self, Table words, int word, Editor editor, int script, uint32_t script_hash,
                 int entry, int casing) except -1 nogil:
        cdef Candidate candidate
        candidate.lemma = words.texts(FORM)[word]
        if editor.edit(candidate.lemma, script):
            candidate.lemma = words.keep(editor.edited)
        candidate.listed_casing = casing if entry == AGREES else <int>LOWER_CASE
        candidate.features[<int>SCRIPT], candidate.features[<int>ENTRY] = script_hash, entry
        self.candidates.push_back(candidate)
        return 0

    cdef int describe(self, Candidate* candidate, uint32_t form, uint32_t upos) except -1 nogil:
        cdef long long* features = candidate.features
        cdef Spelling spelling
        cdef void* lexicon
        spell_text(candidate.lemma, self.characters, &spelling)
        cdef uint32_t lemma = spelling.uncased
        cdef int frequency = frequency_of(self.word_counts, lemma), listed = UNLISTED
        cdef int ratio = frequency - frequency_of(self.word_counts, form)
        for lexicon in self.lexicon_pointers:
            listed = max(listed, (<LexiconReader>lexicon).support_as_lemma(lemma, upos))
        features[<int>UNCASED], features[<int>LENGTH] = lemma, spelling.length
        features[<int>SUFFIX2], features[<int>SUFFIX3] = spelling.suffixes[1], spelling.suffixes[2]
        features[<int>SUFFIX4] = spelling.suffixes[3]
        features[<int>WITH_FORM_UPOS] = lookup(self.lemma_counts, joined(joined(lemma, form), upos))
        features[<int>WITH_FORM] = lookup(self.lemma_counts, joined(lemma, form))
        features[<int>WITH_UPOS] = lookup(self.lemma_counts, joined(lemma, upos))
        features[<int>SEEN] = lookup(self.lemma_counts, lemma)
        features[<int>CHANGED], features[<int>LISTED] = lemma != form, listed
        features[<int>FREQUENCY] = frequency // 2
        features[<int>RATIO] = min(max(ratio, -6), 3) if frequency else -7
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

    cdef int choose(self, Table words, CandidateRanker ranker) except -1 nogil:
        """Puts each word's best candidate in its place, and notes its `listed_casings`."""
        cdef int word
        ranker.rank(words, self.table, self.best)
        cdef Text* lemmas = words.edit(LEMMA)
        self.listed_casings.assign(words.size, <int>LOWER_CASE)
        for word in range(words.size):
            if self.best[word] >= 0:
                lemmas[word] = self.candidates[self.best[word]].lemma
                self.listed_casings[word] = self.candidates[self.best[word]].listed_casing
        return 0
