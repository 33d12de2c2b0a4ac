"""What a small letter after a mark means: nothing to one writer, and to another that no sentence
starts there.
"""

from libc.stdint cimport uint32_t
from libc.string cimport memchr
from libcpp.vector cimport vector

from mstlink.kernels.common.joint_keys cimport hash_of, joined
from mstlink.kernels.common.unicode cimport LOWER, UPPER, Character, read_character
from mstlink.kernels.text.strings cimport Text
from mstlink.kernels.words.attributes cimport attribute_named
from mstlink.kernels.words.table cimport FORM, Attribute, Table

cdef enum:
    WINDOW = 60  # tokens on each side
    LONGEST_QUOTE = 500  # tokens
    LONGEST_TAG = 5  # words that say who spoke
    ALWAYS_LOWER = 1  # the usage of a word that has no capital inside a sentence
    LONGEST_ASIDE = 30  # tokens in a bracket

cdef Attribute MARK = attribute_named("mark"), SPACED = attribute_named("spaced")
cdef Attribute HABIT = attribute_named("habit"), GOES_ON = attribute_named("goes_on")
cdef Attribute AHEAD = attribute_named("ahead"), USUAL = attribute_named("usual")
cdef Attribute ABBREVIATION = attribute_named("abbreviation")
cdef uint32_t STOP_AFTER_WORD = hash_of(1)  # that attribute, for a stop after no abbreviation


cdef inline uint32_t first_shape(Text form) noexcept nogil:
    cdef Character character
    read_character(form.data, &character)
    return character.shape


cdef inline bint is_one_of(Text form, const char* marks, int n_marks) noexcept nogil:
    return form.size == 1 and memchr(marks, form.data[0], n_marks) != NULL


cdef inline Py_UCS4 only_character(Text form) noexcept nogil:
    """0 for a longer token."""
    cdef Character character
    return character.exact if read_character(form.data, &character) == form.size else 0


cdef inline bint closes(Text form, bint touches_previous) noexcept nogil:
    """Whether a mark ends speech or an aside: a dash, or a closing quote or bracket."""
    if form.size == 2 and form.data[0] == form.data[1] == b"-":
        return True
    return only_character(form) in "«»" or (touches_previous and is_one_of(form, b"\"')]", 4))


cdef int keep_closing_marks(Table tokens, int first, int end) except -1 nogil:
    """No sentence starts with a closing bracket that touches a token, or the » of an open «."""
    cdef uint32_t* goes_on = tokens.put(GOES_ON)
    cdef const Text* forms = tokens.texts(FORM)
    cdef const uint32_t* spaced = tokens.get(SPACED)
    cdef int i, opened = -1
    cdef Py_UCS4 mark
    cdef bint is_closing
    for i in range(first, end):
        mark = only_character(forms[i])
        if i > first and mark in ")]〉》」』】" and spaced[i - 1] == hash_of(0):
            goes_on[i - 1] = True
        elif mark == "«":
            opened = i
        elif mark == "»":
            # In German a » opens a quote. It then follows a space, and touches the next word.
            is_closing = opened >= 0 and (spaced[i] != hash_of(0) or spaced[i - 1] == hash_of(0))
            if is_closing and i - opened <= LONGEST_QUOTE:
                goes_on[i - 1] = True
            opened = -1
    return 0


cdef bint owns_its_mark(Table tokens, int word, int following, bint is_first) except -1 nogil:
    """Whether the marks up to the following word are this one's, as in `p.m.` or `Jeopardy!`."""
    cdef const Text* forms = tokens.texts(FORM)
    if forms[word].size >= 3 and forms[word].data[forms[word].size - 1] == b".":
        return True
    if following != word + 2:
        return False
    if is_one_of(forms[word + 1], b".", 1):
        return tokens.get(ABBREVIATION)[word + 1] != STOP_AFTER_WORD
    return is_one_of(forms[word + 1], b"!?", 2) and not is_first and (
        first_shape(forms[word]) == UPPER and first_shape(forms[word - 1]) == LOWER)


cdef bint starts_speech_tag(Table tokens, int word, int end) except -1 nogil:
    """Whether a name, a verb and little more follow a quoted question or exclamation."""
    cdef const Text* forms = tokens.texts(FORM)
    cdef const uint32_t* marks = tokens.get(MARK)
    cdef int n_words = 1
    if not (is_one_of(forms[word - 2], b"!?", 2) and is_one_of(forms[word - 1], b"\"'", 2)
            and tokens.get(SPACED)[word - 2] == hash_of(0)):
        return False
    while word + n_words < end and not marks[word + n_words] and n_words <= LONGEST_TAG:
        n_words += 1
    if not 2 <= n_words <= (<int>LONGEST_TAG if forms[word].size > 1 else 3):  # `I` starts anything
        return False
    return tokens.get(USUAL)[word] != ALWAYS_LOWER and first_shape(forms[word + 1]) == LOWER


cdef int describe_habits(Table tokens, bint names_speakers_first) except -1 nogil:
    """Describes the next word, for each word and the marks after it.

    `ahead` is its first letter's case, and its usual one. `habit` counts the other likely starts
    of sentences nearby: those with a capital, and those without. `goes_on` holds if the writer
    uses capitals, and the word has none after a dash, a quote or a mark that a word owns, or in
    a bracket. It also holds before a speech tag, and before a closing mark.
    """
    cdef uint32_t* ahead = tokens.put(AHEAD)
    cdef uint32_t* habits = tokens.put(HABIT)
    cdef uint32_t* goes_on = tokens.put(GOES_ON)
    cdef const Text* forms = tokens.texts(FORM)
    cdef const uint32_t* marks = tokens.get(MARK)
    cdef const uint32_t* spaced = tokens.get(SPACED)
    cdef const uint32_t* usual = tokens.get(USUAL)
    cdef vector[int] capitals, small  # the likely starts before each token
    cdef int paragraph, first, end, word, previous, i, low, high, n_capitals, n_small, opened
    cdef bint is_start, is_inside
    capitals.resize(tokens.size + 1)
    small.resize(tokens.size + 1)
    for paragraph in range(tokens.n_sentences()):
        first, end = tokens.bounds[paragraph], tokens.bounds[paragraph + 1]
        is_start = True
        for i in range(first, end):
            capitals[i + 1] = capitals[i] + (is_start and first_shape(forms[i]) == UPPER)
            small[i + 1] = small[i] + (is_start and first_shape(forms[i]) == LOWER)
            is_start = is_one_of(forms[i], b".", 1) or (is_start and marks[i] != 0)
            ahead[i] = habits[i] = goes_on[i] = 0
        previous, opened, is_inside = first, -1, False
        for word in range(first + 1, end):
            if marks[word]:
                is_inside |= closes(forms[word], spaced[word - 1] == hash_of(0))
                if is_one_of(forms[word], b"([)]", 4):
                    opened = word if is_one_of(forms[word], b"([", 2) else -1
                continue
            low, high = max(word - <int>WINDOW, first), min(word + <int>WINDOW, end)
            n_capitals = capitals[high] - capitals[word + 1] + capitals[word] - capitals[low]
            n_small = small[high] - small[word + 1] + small[word] - small[low]
            is_inside |= 0 <= opened < previous and word - opened <= LONGEST_ASIDE
            is_inside |= owns_its_mark(tokens, previous, word, previous == first)
            is_inside &= first_shape(forms[word]) == LOWER and n_capitals > n_small
            if names_speakers_first and word > previous + 2:
                is_inside |= starts_speech_tag(tokens, word, end)
            for i in range(max(previous, word - <int>WINDOW), word):
                ahead[i] = hash_of(
                    joined(joined(first_shape(forms[word]), usual[word]), i + 1 < word))
                habits[i] = hash_of(joined(min(n_capitals, 2), min(n_small, 2)))
                goes_on[i] = is_inside
            previous, is_inside = word, False
        keep_closing_marks(tokens, first, end)
    return 0
