"""What the tokenizer knows of the text around a gap or a token: stops, quotes, brackets, capitals.

The text ends in LF. `abbreviations` and `usual_casings` are the entries of key tables.
"""

from libc.stdint cimport uint32_t, uint64_t
from libcpp.vector cimport vector

from mstlink.kernels.common.hash_table cimport find_key
from mstlink.kernels.common.joint_keys cimport hash_of, joined
from mstlink.kernels.common.unicode cimport Character, hash_bytes, read_character
from mstlink.kernels.text.spelling cimport Spelling, spell

import numpy as np

cdef enum:
    MAX_WORD_BYTES = 24
    SHORT_WORD_BYTES = 3  # Title Case leaves such words as they are
    CASE_WINDOW = 10  # tokens on each side

cdef enum CaseStyle:
    NO_CAPITALS, MOSTLY_CAPITALS, ORDINARY

cdef enum:  # the marks inside a token that tell addresses, file names, dates and times apart
    HAS_STOP = 1
    HAS_SLASH = 2
    HAS_AT = 4
    HAS_COLON = 8
    HAS_HYPHEN = 16

cdef struct Token:  # in the order of TOKEN_INPUTS
    uint32_t casing, shape, mark, suffix1, suffix2, spaced

GAP_NAMES = ("quoting", "abbreviation", "next")
TOKEN_INPUTS = ("casing", "shape", "mark", "suffix1", "suffix2", "spaced")
TOKEN_NAMES = ("abbreviation", "capitals", "casing", "shape", "kind", "bracketed")


cdef inline bint in_word(unsigned char byte) noexcept nogil:
    return byte >= 0x80 or b"a" <= byte | 0x20 <= b"z" or b"0" <= byte <= b"9" or byte == b"_"


cdef Spelling spelling_of(const unsigned char* word) noexcept nogil:
    """Of the word that starts here. One that is too long to be common counts as empty."""
    cdef Character[MAX_WORD_BYTES] characters
    cdef Spelling spelling
    cdef int at = 0, size = 0
    while at < MAX_WORD_BYTES and in_word(word[at]):
        at += read_character(word + at, &characters[size])
        size += 1
    spell(characters, size if at < MAX_WORD_BYTES else 0, &spelling)
    return spelling


cdef Spelling IN_LOWER_CASE = spelling_of(b"word"), CAPITALISED = spelling_of(b"Word")
cdef Spelling IN_CAPITALS = spelling_of(b"WORD"), ONE_CAPITAL = spelling_of(b"I")


cdef int abbreviation_class(const unsigned char* text, int stop,
                            const uint64_t[::1] abbreviations) noexcept nogil:
    """1 + the class of the abbreviation before a stop, or else 0."""
    cdef int start = stop
    while start > max(stop - <int>MAX_WORD_BYTES, 0) and (in_word(text[start - 1])
                                                          or text[start - 1] in b".'"):
        start -= 1
    return 1 + find_key(&abbreviations[0], abbreviations.shape[0],
                        hash_bytes(text + start, stop - start))


cdef Spelling word_after(const unsigned char* text) noexcept nogil:
    """The word that starts here, or after a few spaces."""
    cdef int at
    for at in range(MAX_WORD_BYTES):
        if text[at] > b" " or text[at] == b"\n":
            return spelling_of(text + at)
    return spelling_of(text)


def describe_gaps(bytes data, const uint32_t[:] offsets, const uint64_t[::1] abbreviations,
                  const uint64_t[::1] usual_casings):
    """A row for each of GAP_NAMES. The last two are only for the gaps on each side of a stop.

    `quoting` is whether the gap is before an apostrophe that closes a single quote.
    """
    row_array = np.zeros((len(GAP_NAMES), offsets.shape[0]), np.uint32)
    cdef uint32_t[:, ::1] rows = row_array
    cdef const unsigned char* text = data
    cdef int gap, offset, stop, usual, at = 0, closing = -1
    cdef bint is_open = False, follows_word, precedes_word, before_stop
    cdef Spelling following
    with nogil:
        for gap in range(offsets.shape[0]):
            offset = offsets[gap]
            while at <= offset:
                if text[at] == b"\n":
                    is_open = False
                elif text[at] == b"'":
                    follows_word = at > 0 and in_word(text[at - 1])
                    precedes_word = in_word(text[at + 1])
                    if not (follows_word and precedes_word):
                        closing = at if is_open else -1
                        is_open = precedes_word
                at += 1
            rows[0, gap] = hash_of(closing == offset)

            before_stop = text[offset] == b"."
            stop = offset if before_stop else offset - 1
            if text[stop] != b".":
                continue
            rows[1, gap] = hash_of(
                joined(abbreviation_class(text, stop, abbreviations), before_stop))
            following = word_after(text + stop + 1)
            usual = max(find_key(&usual_casings[0], usual_casings.shape[0], following.lower), 0)
            rows[2, gap] = hash_of(joined(joined(joined(usual, following.casing), before_stop),
                                          text[stop + 1] <= b" "))
    return row_array


cdef int find_case_styles(const Token* tokens, const int[:] starts, const int[:] ends,
                          vector[CaseStyle]& styles) except -1 nogil:
    """For each token of a paragraph, how the text around it uses capitals."""
    cdef int n = starts.shape[0], i, n_capitalised = 0, n_cased = 0
    cdef bint is_capitalised, is_lower
    cdef vector[int] balance = vector[int](n + 1)
    for i in range(n):
        is_capitalised = tokens[i].casing in (
            CAPITALISED.casing, IN_CAPITALS.casing, ONE_CAPITAL.casing)
        is_lower = (tokens[i].casing == IN_LOWER_CASE.casing
                    and ends[i] - starts[i] > SHORT_WORD_BYTES)
        balance[i + 1] = balance[i] + is_capitalised - 3 * is_lower
        n_capitalised += is_capitalised
        n_cased += tokens[i].shape == IN_LOWER_CASE.shape
    styles.assign(n, ORDINARY)
    for i in range(n):
        if n_capitalised == 0 and 3 * n_cased > n:  # a script without case has none to leave out
            styles[i] = NO_CAPITALS
        elif balance[min(i + <int>CASE_WINDOW + 1, n)] > balance[max(i - <int>CASE_WINDOW, 0)]:
            styles[i] = MOSTLY_CAPITALS
    return 0


cdef uint32_t kind_of(Token token, const unsigned char* form, int size) noexcept nogil:
    """Coarser than a shape: all URLs are of one kind, and so are all longer runs of one mark."""
    cdef uint32_t inside = 0
    cdef int i
    if token.mark:
        return hash_of(<uint32_t>(token.suffix1 + (token.suffix1 != token.suffix2)))
    for i in range(size):
        if form[i] <= b"@":
            inside |= (HAS_STOP * (form[i] == b".") | HAS_SLASH * (form[i] == b"/")
                       | HAS_AT * (form[i] == b"@") | HAS_COLON * (form[i] == b":")
                       | HAS_HYPHEN * (form[i] == b"-"))
    if inside & HAS_STOP and inside & (HAS_SLASH | HAS_AT):
        return hash_of(inside & (HAS_SLASH | HAS_AT))
    return hash_of(<uint32_t>(token.casing + inside))


def describe_tokens(forms, const int[::1] bounds, const uint32_t[:, ::1] inputs,
                    const uint64_t[::1] abbreviations):
    """A row for each of TOKEN_NAMES. `inputs` has a column for each of TOKEN_INPUTS.

    `abbreviation` is for a token that ends in a stop. `bracketed` is for a closing bracket, and
    tells what comes before its opening one: a footnote follows a stop.
    """
    row_array = np.zeros((len(TOKEN_NAMES), inputs.shape[0]), np.uint32)
    cdef uint32_t[:, ::1] rows = row_array
    cdef const unsigned char* text = <bytes>forms.data
    cdef const int[:] starts = forms.starts, ends = forms.ends
    cdef const Token* tokens = <const Token*>&inputs[0, 0] if inputs.shape[0] else NULL
    cdef vector[CaseStyle] styles
    cdef Token token
    cdef int paragraph, first, end, i, last, before
    with nogil:
        for paragraph in range(bounds.shape[0] - 1):
            first, end, before = bounds[paragraph], bounds[paragraph + 1], -1
            find_case_styles(tokens + first, starts[first:end], ends[first:end], styles)
            for i in range(first, end):
                token, last = tokens[i], ends[i] - 1
                if text[last] == b".":
                    rows[0, i] = hash_of(
                        joined(abbreviation_class(text, last, abbreviations), last == starts[i]))
                rows[1, i] = hash_of(styles[i - first])
                # Where a capital means something else, it has weights of its own.
                if styles[i - first] != ORDINARY:
                    token.casing = hash_of(joined(styles[i - first], token.casing))
                    token.shape = hash_of(joined(styles[i - first], token.shape))
                rows[2, i], rows[3, i] = token.casing, token.shape
                rows[4, i] = kind_of(token, text + starts[i], ends[i] - starts[i])
                if text[last] in b"([{":
                    before = i - 1
                elif text[last] in b")]}" and before < first:
                    rows[5, i] = 1
                elif text[last] in b")]}":
                    rows[5, i] = hash_of(
                        joined(joined(tokens[before].mark, tokens[before].spaced), text[last]))
    return row_array
