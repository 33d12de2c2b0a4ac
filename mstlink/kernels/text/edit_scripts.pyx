"""Applies edit scripts, which turn a word into its lemma or a multiword token into its words."""

cimport cython

from mstlink.kernels.common.unicode cimport LOWER, Character, Py_UNICODE_TOLOWER, read_character
from mstlink.kernels.text.strings cimport Text, add_character, read_column


@cython.final
cdef class Editor:
    """One thread's workspace for a `stages.text.edit_scripts.EditScripts`.

    Script r lowers the case if cuts[r, 0], drops cuts[r, 1] characters from the front and
    cuts[r, 2] from the back, and puts affixes[2r] and affixes[2r + 1] in their place.
    """

    def __init__(self, scripts):
        self.cuts, self.affix_column = scripts.cuts, scripts.affix_column
        read_column(self.affix_column, self.affixes)

    def __call__(self, str word, int script):
        cdef bytes data = word.encode()
        return (<bytes>self.edited).decode() if self.edit(Text(data, len(data)), script) else word

    cdef bint edit(self, Text word, int script) except -1 nogil:
        """Writes `edited`, unless the script does nothing or the word is too short for it."""
        cdef const int* cuts = &self.cuts[script, 0]
        cdef Text prefix = self.affixes[2 * script], suffix = self.affixes[2 * script + 1]
        cdef Character character
        cdef int at = 0, kept
        if not (cuts[0] or cuts[1] or cuts[2] or prefix.size or suffix.size):
            return False
        self.codes.clear()
        while at < word.size:
            at += read_character(word.data + at, &character)
            if cuts[0] and character.shape != LOWER:
                character.exact = Py_UNICODE_TOLOWER(character.exact)
            self.codes.push_back(character.exact)
        kept = <int>self.codes.size() - cuts[1] - cuts[2]
        if kept < 0 or (kept == 0 and (suffix.size == 0 or suffix.data[0] == b"\t")):
            return False
        self.edited.assign(<const char*>prefix.data, <size_t>prefix.size)
        for at in range(cuts[1], cuts[1] + kept):
            add_character(self.edited, self.codes[at])
        self.edited.append(<const char*>suffix.data, suffix.size)
        return True
