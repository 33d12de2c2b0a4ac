"""Finds the gaps between characters where a token may end, and describes each for a classifier.

Most gaps are plain: a space ends a token, and a gap between two letters or two digits does not.
Those are skipped, unless training met an exception among the same three characters.

A word, such as `imperialism`, `p53` or `#python`, is held to a stricter rule, since a treebank's
typos would otherwise teach cuts. A gap in it is listed only if the treebank often cuts that very
word there, or cuts many words among the same three characters.
"""

from libc.stdint cimport uint32_t, uint64_t
from libcpp.vector cimport vector

from mstlink.kernels.common.hash_table cimport lookup
from mstlink.kernels.common.unicode cimport (
    CASELESS, DIGIT, HASH_START, Character, Py_UNICODE_ISSPACE, hash_finish, hash_step,
    is_combining, is_letter, read_character,
)
from mstlink.kernels.text.strings cimport Text
from mstlink.kernels.words.attributes cimport attribute_named
from mstlink.kernels.words.table cimport Attribute, Table

cdef enum:
    MARGIN = 4  # spaces around a paragraph, for windows to look at
    WINDOW = 16  # characters that a description reads on each side
    SPACE = 32
    JOINER = 0x200D  # makes one glyph of its two neighbours

cdef struct Side:  # what lies on one side of a gap, read away from it
    uint32_t first, second, third, shape, shape2
    uint32_t run  # the letters, digits or marks next to the gap
    uint32_t runs  # those and the next run
    uint32_t rest, pattern  # up to the next space: the characters, and their shapes
    uint32_t beyond  # the shape of the first character after that space

cdef struct Gap:
    uint32_t offset  # of the character after it, in bytes
    uint32_t spaced, plain, trigram
    uint32_t word, position  # of the word that it is in, if any: its hash, and the place in it
    uint32_t opening, flags  # of the stretch between spaces: how it starts; whether it has @ or /
    Side left, right

SIDE = ("1", "2", "3", "shape", "shape2", "run", "runs", "rest", "pattern", "beyond")
NAMES = ("offset", "spaced", "plain", "trigram", "word", "position", "opening", "flags",
         *[f"left{name}" for name in SIDE], *[f"right{name}" for name in SIDE])
cdef vector[Attribute] ATTRIBUTES
for _name in NAMES:
    ATTRIBUTES.push_back(attribute_named(_name))


cdef inline uint32_t kind_of(const Character* character) noexcept nogil:
    return 1 if is_letter(character.shape) else character.shape


cdef void describe_side(const Character* at, int step, Side* side) noexcept nogil:
    cdef uint64_t text = HASH_START, pattern = HASH_START
    cdef int runs = 0, i
    side.first, side.second = hash_finish(at[0].folded), hash_finish(at[step].folded)
    side.third = hash_finish(at[2 * step].folded)
    side.shape, side.shape2 = hash_finish(at[0].shape), hash_finish(at[step].shape)
    for i in range(WINDOW):
        text = hash_step(text, at.folded)
        if i == 0 or at.shape != at[-step].shape:
            pattern = hash_step(pattern, at.shape)
        at += step
        if kind_of(at) != kind_of(at - step) or i == WINDOW - 1:
            if runs == 0:
                side.run = hash_finish(text)
            if runs <= 1:
                side.runs = hash_finish(text)
            runs += 1
        if at.exact == SPACE:
            break
    side.rest = hash_finish(text)
    side.pattern = hash_finish(pattern)
    side.beyond = hash_finish(at[step].shape if at.exact == SPACE else 1)


cdef inline bint is_word_letter(const Character* character, bint is_unspaced) noexcept nogil:
    """Where words have no spaces between them, a run of letters without case is no word."""
    return is_letter(character.shape) and not (is_unspaced and character.shape == CASELESS)


cdef inline bint is_in_word(const Character* character, bint is_unspaced) noexcept nogil:
    return character.shape == DIGIT or is_word_letter(character, is_unspaced)


cdef int read_word(const Character* at, bint is_unspaced, uint32_t* word) noexcept nogil:
    """The length of the word that starts here, or 0. Its hash includes any apostrophe beside it."""
    cdef uint64_t state = HASH_START
    cdef int size = at.exact in b"@#", i
    cdef bint is_word = is_word_letter(at + size, is_unspaced)
    if is_in_word(at - 1, is_unspaced) or not (is_word or at.shape == DIGIT):
        return 0
    while is_in_word(at + size + (at[size].exact == b"_"), is_unspaced):
        is_word |= at[size].shape != DIGIT and at[size + 1].shape == DIGIT  # 0x1F, and not 10km
        size += 1
    if not is_word:
        return 0
    for i in range(-<int>(at[-1].folded == b"'"), size + (at[size].folded == b"'")):
        state = hash_step(state, at[i].folded)
    word[0] = hash_finish(state)
    return size


cdef int add_gaps(const Character* text, const int* offsets, int size, Evidence evidence,
                  vector[Gap]& gaps) except -1 nogil:
    cdef int i, j, before, word_start = 0, word_end = 0, cuts = 0
    cdef uint32_t word = 0
    cdef Gap gap
    cdef uint64_t state
    for i in range(size):
        if text[i].exact == SPACE:
            continue
        gap.spaced = text[i - 1].exact == SPACE
        if gap.spaced:
            state = HASH_START
            gap.flags = 0
            j = i
            while text[j].exact != SPACE:
                if j < i + 4:
                    state = hash_step(state, text[j].folded)
                gap.flags |= (text[j].exact == 64) + 2 * (text[j].exact == 47)
                j += 1
            gap.opening = hash_finish(state)
            gap.flags = hash_finish(gap.flags + 1)
        if i >= word_end:
            word_start, word_end = i, i + read_word(&text[i], evidence.is_unspaced, &word)
            if word_end > i and evidence.word_cuts.size:
                cuts = max(lookup(evidence.word_cuts, word), 0)
        # A token may contain a simple space, but not a run of white space, which has offset -1.
        if i == 0 or offsets[i - 1] < 0:
            continue
        if not gap.spaced and (is_combining(text[i].exact) or text[i - 1].exact == JOINER):
            continue
        before = i - 1 - gap.spaced
        gap.plain = gap.spaced or (kind_of(&text[i]) == kind_of(&text[before])
                                   and (is_letter(text[i].shape) or text[i].shape == DIGIT))
        state = hash_step(hash_step(HASH_START + gap.spaced, text[before].folded), text[i].folded)
        gap.trigram = hash_finish(hash_step(state, text[i + 1].folded))
        gap.position = i - word_start
        gap.word = word if gap.position else 0
        if gap.position and not gap.plain:  # any letter and digit are like any others
            gap.trigram = hash_finish(hash_step(kind_of(&text[before]), kind_of(&text[i])))
        if gap.position and evidence.word_cuts.size:
            if not (gap.position <= LAST_POSITION and cuts >> gap.position & 1
                    or lookup(evidence.word_cuts, gap.trigram + (1ULL << 32)) >= 0):
                continue
        elif gap.plain and evidence.exceptions.size:
            if lookup(evidence.exceptions, gap.trigram) < 0:
                continue
        gap.offset = offsets[i]
        describe_side(&text[before], -1, &gap.left)
        describe_side(&text[i], 1, &gap.right)
        gaps.push_back(gap)
    return 0


cdef int find_gaps(Text source, Evidence evidence, Table out) except -1 nogil:
    """Fills a table with the ambiguous gaps of each paragraph. Paragraphs end in LF."""
    cdef Character space = Character(SPACE, SPACE, SPACE), character
    cdef vector[Character] text = vector[Character](MARGIN, space)
    cdef vector[int] offsets, bounds = vector[int](1)
    cdef vector[Gap] gaps
    cdef uint32_t* column
    cdef int at = 0, size, i, gap
    while at < source.size:
        size = read_character(source.data + at, &character)
        if character.exact == 10:
            text.insert(text.end(), <size_t>MARGIN, space)
            add_gaps(&text[MARGIN], offsets.data(), offsets.size(), evidence, gaps)
            text.resize(MARGIN)
            offsets.clear()
            if <int>gaps.size() > bounds.back():
                bounds.push_back(gaps.size())
        elif not Py_UNICODE_ISSPACE(character.exact):
            text.push_back(character)
            offsets.push_back(at)
        elif text.back().exact != SPACE:
            text.push_back(space)
            offsets.push_back(at if character.exact in (SPACE, 0xA0) else -1)
        elif not offsets.empty():
            offsets[offsets.size() - 1] = -1
        at += size
    out.reset(bounds.data(), bounds.size() - 1)
    for i in range(<int>ATTRIBUTES.size()):
        column = out.put(ATTRIBUTES[i])
        for gap in range(out.size):
            column[gap] = (<uint32_t*>&gaps[gap])[i]
    return 0
