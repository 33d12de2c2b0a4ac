"""A batch of words in columns: strings in *fields*, and a 32-bit value for each *attribute*.

An attribute that follows from the fields is computed when it is first read, and is forgotten when
one of those fields changes. Any other is set by a stage. The rows may also be tokens, gaps, arcs or
candidate lemmas, since every linear model reads them in the same way.
"""

from libc.stdint cimport uint8_t, uint32_t
from libcpp.deque cimport deque
from libcpp.string cimport string

from mstlink.kernels.common.unicode cimport Character, read_character
from mstlink.kernels.text.strings cimport Text, decoded, text_of, view_of

FIELDS = (
    "form", "lemma", "upos", "xpos", "feats",
    "written lemma", "written upos", "written xpos", "written feats",
    "typed", "style", "label", "brown", "vector", "buckets",
)

cdef enum:
    HAS_VALUES = 1 << N_FIELDS


cdef inline bint is_plain_letter(uint32_t code) noexcept nogil:
    """Latin, Cyrillic, kana or Han that no normalisation changes, or joins to its neighbour."""
    return (0xC0 <= code < 0x132 or 0x400 <= code < 0x482 or 0x3041 <= code < 0x3097
            or 0x30A1 <= code < 0x30FD or 0x4E00 <= code < 0xA000)


cdef inline bint may_change(Text word) noexcept nogil:
    """Whether a word has an unusual character, or starts as an escape such as -LRB- does."""
    cdef int at = 0, bits = 0, i
    cdef Character character
    for i in range(word.size):
        bits |= word.data[i]
    while bits >= 0x80 and at < word.size:
        at += read_character(word.data + at, &character)
        if not (0x20 < character.exact < 0x7F or is_plain_letter(character.exact)):
            return True
    return word.size > 1 and word.data[0] in b"-`'"


cdef int respell_from(Table words, int field, int first, spell) except -1 with gil:
    cdef Text* texts = words.edit(field)
    cdef int word
    for word in range(first, words.size):
        if may_change(texts[word]):
            typed = decoded(texts[word])
            spelled = spell(typed)
            if spelled != typed:
                texts[word] = words.keep(spelled.encode())
    return 0


cdef int refuse_field(int field) except -1 with gil:
    raise KeyError(FIELDS[field])


cdef int refuse_name(const char* name) except -1 with gil:
    raise KeyError(name.decode())


cdef class Table:
    def __cinit__(self):
        self.fields.resize(N_FIELDS)
        self.owners = []
        self.bounds.push_back(0)

    cdef int reset(self, const int* bounds, int n_sentences) except -1 nogil:
        """Empties the table for other words, and keeps its memory. `bounds` may start anywhere."""
        cdef int i
        self.bounds.resize(n_sentences + 1)
        for i in range(n_sentences + 1):
            self.bounds[i] = bounds[i] - bounds[0]
        self.segments = self.bounds
        self.size = self.bounds[n_sentences]
        self.present = self.state_width = 0
        self.sources.assign(self.sources.size(), 0)
        self.new_strings.reset(new deque[string]())
        return 0

    cdef int copy_from(self, Table other) except -1 nogil:
        """All but the states. The two then share their new strings."""
        cdef int i
        self.reset(other.bounds.data(), other.n_sentences())
        self.new_strings, self.present = other.new_strings, other.present
        for i in range(N_FIELDS):
            if other.has_field(i):
                self.fields[i] = other.fields[i]
        self.sources = other.sources
        self.values.resize(max(self.values.size(), self.sources.size()))
        for i in range(<int>self.sources.size()):
            if self.sources[i]:
                self.values[i] = other.values[i]
        return 0

    cdef const Text* texts(self, int field) except NULL nogil:
        if not self.has_field(field):
            refuse_field(field)
        return self.fields[field].data()

    cdef Text* edit(self, int field) except NULL nogil:
        """A field to change or to fill."""
        cdef size_t i
        for i in range(self.sources.size()):
            if self.sources[i] >> field & 1:
                self.sources[i] = 0
        self.fields[field].reserve(1)  # so that it has an address
        self.fields[field].resize(self.size)
        self.present |= 1 << field
        return self.fields[field].data()

    cdef int copy_field(self, int field, const Text* texts) except -1 nogil:
        cdef Text* copies = self.edit(field)
        cdef int word
        for word in range(self.size):
            copies[word] = texts[word]
        return 0

    cdef int blank(self, int field) except -1 nogil:
        self.edit(field)
        self.fields[field].assign(self.size, text_of(b"_", 1))
        return 0

    cdef Text keep(self, const string& text) noexcept nogil:
        """A copy that lives as long as the table's words do."""
        self.new_strings.get().push_back(text)
        return view_of(self.new_strings.get().back())

    cdef int respell(self, int field, spell) except -1 nogil:
        """Applies a Python function of Unicode's tables, to the few words that it may change."""
        cdef const Text* texts = self.texts(field)
        cdef int word
        for word in range(self.size):
            if may_change(texts[word]):
                return respell_from(self, field, word, spell)
        return 0

    cdef const uint32_t* get(self, Attribute attribute) except NULL nogil:
        if not self.has(attribute):
            if attribute.compute == NULL:
                refuse_name(attribute.name)
            attribute.compute(self, attribute)
        return self.values[attribute.number].data()

    cdef uint32_t* put(self, Attribute attribute) except NULL nogil:
        """An attribute's column, to fill. It stays where it is until the table is reset."""
        if <int>self.sources.size() <= attribute.number:
            self.sources.resize(attribute.number + 1)
            self.values.resize(max(self.values.size(), self.sources.size()))
        self.sources[attribute.number] = attribute.sources | HAS_VALUES
        self.values[attribute.number].resize(self.size + 1)
        return self.values[attribute.number].data()

    cdef const uint8_t* state_rows(self, int width) except NULL nogil:
        """The states, for a layer that reads so many bytes of each word."""
        if self.state_width != width:
            refuse_name(b"states")
        return self.states.data()
