"""What shows the ends of words in a language without spaces: a change of script, and the known
words that end at a gap, start at it or cross it (Neubig, Nakata and Mori, 2011).
"""

from libc.stdint cimport uint32_t, uint64_t
from libcpp.vector cimport vector

from mstlink.kernels.common.hash_table cimport Keys, lookup
from mstlink.kernels.common.joint_keys cimport hash_of, joined
from mstlink.kernels.common.unicode cimport (
    CASELESS, HASH_START, Character, hash_finish, hash_step, is_letter, read_character,
)
from mstlink.kernels.text.strings cimport Text
from mstlink.kernels.words.attributes cimport attribute_named
from mstlink.kernels.words.table cimport Attribute, Table

cdef enum:
    LONGEST_WORD = 8  # characters
    LONGEST_SHOWN = 4  # a longer word counts as this long
    MARGIN = 3

cdef enum:
    LEFT_SCRIPTS, RIGHT_SCRIPTS, SCRIPTS, ENDING, STARTING, CROSSING, N_ATTRIBUTES

cdef Attribute OFFSET = attribute_named("offset")
cdef Attribute[<int>N_ATTRIBUTES] ATTRIBUTES
for _number, _name in enumerate(
        ["leftscripts", "rightscripts", "scripts", "ending", "starting", "crossing"]):
    ATTRIBUTES[_number] = attribute_named(_name)

cdef struct Place:  # a character, and the gap before it
    int offset
    uint32_t folded, script
    bint is_letter
    uint32_t ending, starting, crossing  # a bit for each length of a known word


cdef inline uint32_t script_of(Character character) noexcept nogil:
    """Hiragana, katakana and Han characters are told apart."""
    if character.shape != CASELESS or character.exact < 0x3040:
        return character.shape
    return 1 + (character.exact >= 0x30A0) + (character.exact >= 0x3100)


cdef void find_words(Place* places, int size, Keys counts, Keys lexicon) noexcept nogil:
    cdef int start, length, i
    cdef uint32_t word, bit
    cdef uint64_t state
    for start in range(size):
        state = HASH_START
        for length in range(1, <int>LONGEST_WORD + 1):
            if not places[start + length - 1].is_letter:
                break
            state = hash_step(state, places[start + length - 1].folded)
            word = hash_finish(state)
            if lookup(lexicon if lexicon.size else counts, word) >= 0:
                bit = 1 << min(length, <int>LONGEST_SHOWN)
                places[start].starting |= bit
                places[start + length].ending |= bit
                for i in range(start + 1, start + length):
                    places[i].crossing |= bit


cdef int describe_unspaced(Table gaps, Text source, Keys counts, Keys lexicon) except -1 nogil:
    """The known words are the lexicon's, if there is one."""
    cdef Place edge = Place(-1, 10, 10, False, 0, 0, 0)
    cdef vector[Place] places = vector[Place](MARGIN, edge)
    cdef Character character
    cdef int at = 0, size, gap, i
    while at < source.size:
        size = read_character(source.data + at, &character)
        places.push_back(
            Place(at, character.folded, script_of(character), is_letter(character.shape), 0, 0, 0))
        at += size
    places.insert(places.end(), <size_t>MARGIN, edge)
    find_words(places.data(), places.size(), counts, lexicon)
    cdef const int* offsets = <const int*>gaps.get(OFFSET)
    cdef uint32_t* columns[<int>N_ATTRIBUTES]
    cdef const Place* p = places.data()
    for i in range(<int>N_ATTRIBUTES):
        columns[i] = gaps.put(ATTRIBUTES[i])
    for gap in range(gaps.size):
        while p.offset < offsets[gap]:
            p += 1
        columns[<int>SCRIPTS][gap] = hash_of(joined(p[-1].script, p.script))
        columns[<int>LEFT_SCRIPTS][gap] = hash_of(joined(p[-3].script, p[-2].script))
        columns[<int>RIGHT_SCRIPTS][gap] = hash_of(joined(p[1].script, p[2].script))
        columns[<int>ENDING][gap] = hash_of(p.ending)
        columns[<int>STARTING][gap] = hash_of(p.starting)
        columns[<int>CROSSING][gap] = hash_of(p.crossing)
    return 0
