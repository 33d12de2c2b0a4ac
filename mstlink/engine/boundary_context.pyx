"""What the tokenizer knows of the text around a gap or a token: stops, quotes, brackets, capitals.

The text ends in LF.
"""

from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from mstlink.engine.known_words cimport Casings, frequency_of, usual_casing
from mstlink.kernels.common.hash_table cimport Keys, lookup
from mstlink.kernels.common.joint_keys cimport hash_of, joined
from mstlink.kernels.common.unicode cimport Character, hash_bytes, read_character
from mstlink.kernels.text.spelling cimport Spelling, spell
from mstlink.kernels.text.strings cimport Text
from mstlink.kernels.words.attributes cimport attribute_named
from mstlink.kernels.words.table cimport FORM, Attribute, Table

from mstlink.engine.addresses import find_addresses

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

cdef Attribute OFFSET = attribute_named("offset"), SPACED = attribute_named("spaced")
cdef Attribute SPAN = attribute_named("span"), QUOTING = attribute_named("quoting")
cdef Attribute ABBREVIATION = attribute_named("abbreviation"), NEXT = attribute_named("next")
cdef Attribute NEXT_FREQUENCY = attribute_named("nextfrequency")
cdef Attribute CASING = attribute_named("casing"), SHAPE = attribute_named("shape")
cdef Attribute SUFFIX1 = attribute_named("suffix1"), SUFFIX2 = attribute_named("suffix2")
cdef Attribute MARK = attribute_named("mark"), KIND = attribute_named("kind")
cdef Attribute CAPITALS = attribute_named("capitals"), BRACKETED = attribute_named("bracketed")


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


cdef int abbreviation_class(const unsigned char* text, int stop, Keys abbreviations) noexcept nogil:
    """1 + the class of the abbreviation before a stop, or else 0."""
    cdef int start = stop
    if not abbreviations.size:
        return 0
    while start > max(stop - <int>MAX_WORD_BYTES, 0) and (in_word(text[start - 1])
                                                          or text[start - 1] in b".'"):
        start -= 1
    return 1 + lookup(abbreviations, hash_bytes(text + start, stop - start))


cdef Spelling word_after(const unsigned char* text) noexcept nogil:
    """The word that starts here, or after a few spaces."""
    cdef int at
    for at in range(MAX_WORD_BYTES):
        if text[at] > b" " or text[at] == b"\n":
            return spelling_of(text + at)
    return spelling_of(text)


cdef int describe_gaps(Table gaps, Text source, Keys abbreviations,
                       Casings casings) except -1 nogil:
    """Adds `span`, `quoting`, and on each side of a stop `abbreviation`, `next`, `nextfrequency`.

    `quoting` is whether the gap is before an apostrophe that closes a single quote.
    """
    cdef const unsigned char* text = source.data
    cdef const uint32_t* offsets = gaps.get(OFFSET)
    cdef uint32_t* quoting = gaps.put(QUOTING)
    cdef uint32_t* classes = gaps.put(ABBREVIATION)
    cdef uint32_t* next_words = gaps.put(NEXT)
    cdef uint32_t* next_frequencies = gaps.put(NEXT_FREQUENCY)
    cdef int gap, offset, stop, usual, at = 0, closing = -1
    cdef bint is_open = False, follows_word, precedes_word, before_stop
    cdef Spelling following
    for gap in range(gaps.size):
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
        quoting[gap] = hash_of(closing == offset)

        before_stop = text[offset] == b"."
        stop = offset if before_stop else offset - 1
        classes[gap] = next_words[gap] = next_frequencies[gap] = 0
        if text[stop] == b".":
            classes[gap] = hash_of(
                joined(abbreviation_class(text, stop, abbreviations), before_stop))
            following = word_after(text + stop + 1)
            usual = usual_casing(casings, following.lower)
            next_frequencies[gap] = hash_of(joined(
                frequency_of(casings.table, following.lower) // 4, following.casing))
            next_words[gap] = hash_of(joined(joined(joined(usual, following.casing), before_stop),
                                             text[stop + 1] <= b" "))
    return add_spans(gaps, text)


cdef int add_spans(Table gaps, const unsigned char* text) except -1 nogil:
    """`span` is 0 outside any address, or else has its kind and whether the gap is at an edge.

    Only the few stretches between spaces that have a stop, @ or :/ inside are searched.
    """
    cdef const int* offsets = <const int*>gaps.get(OFFSET)
    cdef uint32_t* out = gaps.put(SPAN)
    cdef const unsigned char* mark
    cdef vector[int] stretches, spans  # of starts and ends; of starts, ends and kinds
    cdef int gap, start, end = 0, span = -3
    for gap in range(gaps.size):
        mark = text + offsets[gap]
        if offsets[gap] >= end and (mark[0] == b"@" or (mark[0] == b"." and mark[1] >= b"A")
                                    or (mark[0] == b":" and mark[1] == b"/")):
            start = end = offsets[gap]
            while start > 0 and text[start - 1] > b" ":
                start -= 1
            while text[end] > b" ":
                end += 1
            stretches.push_back(start)
            stretches.push_back(end)
    if not stretches.empty():
        search_stretches(<const char*>text, stretches, spans)
    for gap in range(gaps.size):
        while span + 3 < <int>spans.size() and spans[span + 3] <= offsets[gap]:
            span += 3
        out[gap] = hash_of(0)
        if span >= 0 and offsets[gap] <= spans[span + 1]:
            out[gap] = hash_of(3 * spans[span + 2] + (offsets[gap] == spans[span])
                               + 2 * (offsets[gap] == spans[span + 1]))
    return 0


cdef int search_stretches(const char* text, const vector[int]& stretches,
                          vector[int]& spans) except -1 with gil:
    cdef int i, start, end, kind
    for i in range(0, <int>stretches.size(), 2):
        for start, end, kind in find_addresses(text[stretches[i]:stretches[i + 1]]):
            spans.push_back(stretches[i] + start)
            spans.push_back(stretches[i] + end)
            spans.push_back(kind)
    return 0


cdef int find_case_styles(Table tokens, int first, int end,
                          vector[CaseStyle]& styles) except -1 nogil:
    """For each token of a paragraph, how the text around it uses capitals."""
    cdef const uint32_t* casings = tokens.get(CASING) + first
    cdef const uint32_t* shapes = tokens.get(SHAPE) + first
    cdef const Text* forms = tokens.texts(FORM) + first
    cdef int n = end - first, i, n_capitalised = 0, n_cased = 0
    cdef bint is_capitalised, is_lower
    cdef vector[int] balance = vector[int](n + 1)
    for i in range(n):
        is_capitalised = casings[i] in (CAPITALISED.casing, IN_CAPITALS.casing, ONE_CAPITAL.casing)
        is_lower = casings[i] == IN_LOWER_CASE.casing and forms[i].size > SHORT_WORD_BYTES
        balance[i + 1] = balance[i] + is_capitalised - 3 * is_lower
        n_capitalised += is_capitalised
        n_cased += shapes[i] == IN_LOWER_CASE.shape
    styles.assign(n, ORDINARY)
    for i in range(n):
        if n_capitalised == 0 and 3 * n_cased > n:  # a script without case has none to leave out
            styles[i] = NO_CAPITALS
        elif balance[min(i + <int>CASE_WINDOW + 1, n)] > balance[max(i - <int>CASE_WINDOW, 0)]:
            styles[i] = MOSTLY_CAPITALS
    return 0


cdef uint32_t kind_of(Text form, uint32_t casing) noexcept nogil:
    """Of a token that is no mark. It is coarser than a shape: all URLs are of one kind."""
    cdef uint32_t inside = 0
    cdef unsigned char byte
    cdef int i
    for i in range(form.size):
        byte = form.data[i]
        if byte <= b"@":
            inside |= (HAS_STOP * (byte == b".") | HAS_SLASH * (byte == b"/")
                       | HAS_AT * (byte == b"@") | HAS_COLON * (byte == b":")
                       | HAS_HYPHEN * (byte == b"-"))
    if inside & HAS_STOP and inside & (HAS_SLASH | HAS_AT):
        return hash_of(inside & (HAS_SLASH | HAS_AT))
    return hash_of(<uint32_t>(casing + inside))


cdef int describe_tokens(Table tokens, const unsigned char* text,
                         Keys abbreviations) except -1 nogil:
    """Adds `capitals`, `kind`, `abbreviation` and `bracketed`, and changes `casing` and `shape`.

    `abbreviation` is for a token that ends in a stop. `bracketed` is for a closing bracket, and
    tells what comes before its opening one: a footnote follows a stop.
    """
    cdef const Text* forms = tokens.texts(FORM)
    cdef const uint32_t* marks = tokens.get(MARK)
    cdef const uint32_t* spaced = tokens.get(SPACED)
    cdef const uint32_t* suffix1 = tokens.get(SUFFIX1)
    cdef const uint32_t* suffix2 = tokens.get(SUFFIX2)
    cdef uint32_t* casings = tokens.put(CASING)
    cdef uint32_t* shapes = tokens.put(SHAPE)
    cdef uint32_t* classes = tokens.put(ABBREVIATION)
    cdef uint32_t* capitals = tokens.put(CAPITALS)
    cdef uint32_t* kinds = tokens.put(KIND)
    cdef uint32_t* bracketed = tokens.put(BRACKETED)
    cdef vector[CaseStyle] styles
    cdef int paragraph, first, i, last, before
    for paragraph in range(tokens.n_sentences()):
        first, before = tokens.bounds[paragraph], -1
        find_case_styles(tokens, first, tokens.bounds[paragraph + 1], styles)
        for i in range(first, tokens.bounds[paragraph + 1]):
            last = forms[i].data + forms[i].size - 1 - text
            classes[i] = bracketed[i] = 0
            if text[last] == b".":
                classes[i] = hash_of(
                    joined(abbreviation_class(text, last, abbreviations), forms[i].size == 1))
            capitals[i] = hash_of(styles[i - first])
            # Where a capital means something else, it has weights of its own.
            if styles[i - first] != ORDINARY:
                casings[i] = hash_of(joined(styles[i - first], casings[i]))
                shapes[i] = hash_of(joined(styles[i - first], shapes[i]))
            if marks[i]:  # all longer runs of one mark are of one kind
                kinds[i] = hash_of(<uint32_t>(suffix1[i] + (suffix1[i] != suffix2[i])))
            else:
                kinds[i] = kind_of(forms[i], casings[i])
            if text[last] in b"([{":
                before = i - 1
            elif text[last] in b")]}" and before < first:
                bracketed[i] = 1
            elif text[last] in b")]}":
                bracketed[i] = hash_of(joined(joined(marks[before], spaced[before]), text[last]))
    return 0
