"""What the tokenizer's templates read: attributes of gaps between characters, and of tokens.

None looks beyond its paragraph, so the result cannot depend on how a text is cut into chunks.
"""

import re

import numpy as np

from mstlink.corpora.arrays import Array, Hashes, Ints, Mask, bounds_of, run_starts
from mstlink.corpora.column import Column
from mstlink.kernels.text import token_boundaries
from mstlink.stages.common.attributes import Attributes
from mstlink.stages.common.lexicon import AmbiguityClasses
from mstlink.stages.common.tables import KeyTable, joint_hashes

# A digit or a letter of an alphabet with case. Scripts without spaces must not run into a span.
_LETTER = rb"(?:\w|[\xc3-\xd4][\x80-\xbf])"
_IN_URL = rb"(?:%b|[-/=#&%%~+@$*]|\([\w,.%%-]{1,80}\))" % _LETTER
_URL_TAIL = rb"(?:[.,:;!?']{0,3}%b)+" % _IN_URL
_NAME = rb"%b{1,64}+(?:[-+./\\]%b{1,64}+){0,16}" % (_LETTER, _LETTER)
# A URL, an e-mail address (which an archive may shorten with dots), or a file's or a host's name.
_SPAN = re.compile(
    rb"(?<!\w)(?:((?i:[a-z]{2,12}://|www\.|mailto:)%b)" % _URL_TAIL
    + rb"|(%b\.{0,3}@%b)" % (_NAME, _NAME)
    + rb"|([~.]{0,2}/?%b(?<=\w\w)\.(?:[a-z][a-z\d]{0,4}|[A-Z]{2,4})(?!%b)(?:(?=/)%b)?))"
    % (_NAME, _LETTER, _URL_TAIL)
)
_NO_CAPITALS, _MOSTLY_CAPITALS, _ORDINARY = range(3)
_CASE_WINDOW = 10  # tokens on each side
_SHORT_WORD_BYTES = 3  # Title Case leaves such words as they are
_MAX_WORD_BYTES = 24
_STOP, _APOSTROPHE, _SPACE, _LINE_END = b".' \n"


def _byte_class(pattern: bytes) -> Mask:
    return np.array([bool(re.match(pattern, bytes([value]))) for value in range(256)])


IN_WORD = _byte_class(rb"[\w\x80-\xff]")
_OPENING_BRACKET, _CLOSING_BRACKET = _byte_class(rb"[(\[{]"), _byte_class(rb"[)\]}]")
# The marks inside a token that tell addresses, file names, dates and times apart. Each has a bit.
_HAS_STOP, _HAS_SLASH, _HAS_AT, _HAS_COLON, _HAS_HYPHEN = 1, 2, 4, 8, 16
_MARK_BITS = np.zeros(256, np.uint8)
_MARK_BITS[list(b"./@:-")] = _HAS_STOP, _HAS_SLASH, _HAS_AT, _HAS_COLON, _HAS_HYPHEN


def _spellings(words: Column) -> Attributes:
    return Attributes({"form": words}, bounds_of([len(words)]))


_CAPITALISED = _spellings(Column.of(["Word", "WORD", "I"]))["casing"]
_IN_LOWER_CASE = _spellings(Column.of(["word"]))["casing"][0]
_LOWER_CASE_SHAPE = _spellings(Column.of(["word"]))["shape"][0]


def gap_attributes(text: bytes, exceptions: KeyTable | None) -> Attributes:
    rows = token_boundaries.find_gaps(text, exceptions.entries if exceptions else None)
    gaps = Attributes({}, runs_of(rows[:, token_boundaries.NAMES.index("paragraph")]))
    for name, values in zip(token_boundaries.NAMES, rows.T, strict=True):
        gaps[name] = values
    return gaps


def token_attributes(forms: Column, bounds: Ints) -> Attributes:
    tokens = Attributes({"form": forms}, bounds)
    tokens["spaced"] = joint_hashes([is_spaced(forms)])
    return tokens


def add_gap_context(
    gaps: Attributes, text: bytes, abbreviations: KeyTable, usual_casing: AmbiguityClasses
) -> None:
    """Adds `span`, `quoting`, and for the gaps on each side of a stop `abbreviation` and `next`."""
    values = np.frombuffer(text, np.uint8)
    offsets = gaps["offset"].astype(np.int32)
    gaps["span"] = joint_hashes([_span_kinds(text, offsets)])
    gaps["quoting"] = joint_hashes([_closes_quote(values, offsets)])

    before_stop = values[offsets] == _STOP
    at_stop = np.flatnonzero(before_stop | (values[offsets - 1] == _STOP))
    stops = offsets[at_stop] - ~before_stop[at_stop]
    abbreviation, following = np.zeros((2, len(gaps)), np.uint32)
    abbreviation[at_stop] = joint_hashes(
        [_abbreviation_classes(text, stops, abbreviations), before_stop[at_stop]]
    )
    words = _spellings(_words_after(text, stops + 1))
    kinds = [usual_casing.of(words["lower"]), words["casing"], before_stop[at_stop]]
    following[at_stop] = joint_hashes([*kinds, values[stops + 1] <= _SPACE])
    gaps["abbreviation"], gaps["next"] = abbreviation, following


def in_context(plain: Attributes, abbreviations: KeyTable) -> Attributes:
    """A copy with `capitals`, `kind`, `bracketed`, and for a final stop `abbreviation`."""
    tokens = plain.retagged(plain.columns)
    tokens["spaced"], tokens["usual"] = plain["spaced"], plain["usual"]
    forms = tokens.columns["form"]
    values = np.frombuffer(forms.data, np.uint8)
    last_bytes = values[forms.ends - 1]
    at_stop = np.flatnonzero(last_bytes == _STOP)
    stops = forms.ends[at_stop] - 1
    abbreviation = np.zeros(len(tokens), np.uint32)
    abbreviation[at_stop] = joint_hashes(
        [_abbreviation_classes(forms.data, stops, abbreviations), stops == forms.starts[at_stop]]
    )
    tokens["abbreviation"] = abbreviation
    firsts = run_starts(tokens.bounds)
    styles = _case_styles(tokens, firsts)
    tokens["capitals"] = joint_hashes([styles])
    # Where a capital means something else, it has other weights, and leaves the usual ones alone.
    unusual = np.flatnonzero(styles != _ORDINARY)
    for name in ("casing", "shape"):
        tokens[name] = tokens[name].copy()
        tokens[name][unusual] = joint_hashes([styles[unusual], tokens[name][unusual]])
    tokens["kind"] = _kinds(tokens, values)

    # For a closing bracket, what comes before its opening one: a footnote follows a stop.
    opening = np.append(0, np.flatnonzero(_OPENING_BRACKET[last_bytes]))
    closing = np.flatnonzero(_CLOSING_BRACKET[last_bytes])
    before = opening[np.searchsorted(opening, closing, "right") - 1] - 1
    bracketed = np.zeros(len(tokens), np.uint32)
    marks = joint_hashes([tokens["mark"][before], tokens["spaced"][before], last_bytes[closing]])
    bracketed[closing] = np.where(before >= firsts[closing], marks, 1)
    tokens["bracketed"] = bracketed
    return tokens


def runs_of(values: Array) -> Ints:
    """The bounds of the runs of equal values."""
    changes = np.diff(values.astype(np.int64), prepend=-1, append=-1)
    return np.flatnonzero(changes if len(values) else [1]).astype(np.int32)


def is_spaced(forms: Column) -> Mask:
    spaced: Mask = np.append(forms.starts[1:], -1)[: len(forms)] != forms.ends
    return spaced


def _kinds(tokens: Attributes, values: Array) -> Hashes:
    """Coarser than `shape`: all URLs are of one kind, and so are all longer runs of one mark."""
    inside = np.bitwise_or.reduceat(_MARK_BITS.take(values), tokens.columns["form"].starts)
    address = np.where(inside & _HAS_STOP, inside & (_HAS_SLASH | _HAS_AT), 0)
    words = np.where(address, address, tokens["casing"] + inside)
    marks = tokens["suffix1"] + (tokens["suffix1"] != tokens["suffix2"])
    return joint_hashes([np.where(tokens["mark"], marks, words)])


def _span_kinds(text: bytes, offsets: Ints) -> Ints:
    """0 for a gap outside any span, or else the span's kind and whether the gap is at an edge."""
    values = np.frombuffer(text, np.uint8)
    # Only the few stretches between spaces that have a stop, @ or :/ inside are searched.
    after, following = values[offsets], values[offsets + 1]
    in_name = (after == _STOP) & (following >= ord("A"))
    marks = offsets[in_name | (after == ord("@")) | ((after == ord(":")) & (following == ord("/")))]
    spaces = np.flatnonzero(values <= _SPACE)
    stretches = np.searchsorted(spaces, marks)
    stretches = stretches[runs_of(stretches)[:-1]]
    starts = np.where(stretches > 0, spaces[stretches - 1] + 1, 0)
    spans = [(-1, -1, 0)]
    for start, end in zip(starts.tolist(), spaces[stretches].tolist(), strict=True):
        spans += [
            (*match.span(), match.lastindex or 0) for match in _SPAN.finditer(text, start, end)
        ]
    table = np.array(spans, np.int32)
    span_starts, span_ends, kinds = table[np.searchsorted(table[:, 0], offsets, "right") - 1].T
    edge = (offsets == span_starts) + 2 * (offsets == span_ends)
    return np.where(offsets <= span_ends, 3 * kinds + edge, 0)


def _closes_quote(values: Array, offsets: Ints) -> Mask:
    """Whether each gap is before an apostrophe that ends a word, and a single quote is open."""
    marks = np.flatnonzero((values == _APOSTROPHE) | (values == _LINE_END))
    follows_word = IN_WORD[values[marks - 1]]
    precedes_word = IN_WORD[values.take(marks + 1, mode="clip")]
    is_quote = values[marks] == _APOSTROPHE
    outside_words = ~(is_quote & follows_word & precedes_word)
    opens = (is_quote & precedes_word)[outside_words]
    closes = np.zeros(len(values), bool)
    closes[marks[outside_words][1:][opens[:-1]]] = True
    return closes[offsets]


def _abbreviation_classes(text: bytes, stops: Ints, abbreviations: KeyTable) -> Ints:
    """For each stop, 1 + the class of the abbreviation before it, or else 0."""
    positions = stops[:, None] - 1 - np.arange(_MAX_WORD_BYTES)
    window = np.frombuffer(text, np.uint8).take(positions, mode="clip")
    outside = ~(IN_WORD[window] | (window == _STOP) | (window == _APOSTROPHE))
    starts = np.where(
        outside.any(axis=1), stops - outside.argmax(axis=1), np.maximum(stops - 24, 0)
    )
    return abbreviations.find(Column(text, starts.astype(np.int32), stops).hashes()) + 1


def _words_after(text: bytes, offsets: Ints) -> Column:
    """The word that starts at each offset, or after the spaces there."""
    values = np.frombuffer(text, np.uint8)
    window = values.take(offsets[:, None] + np.arange(_MAX_WORD_BYTES), mode="clip")
    starts = offsets + ((window > _SPACE) | (window == _LINE_END)).argmax(axis=1)
    window = values.take(starts[:, None] + np.arange(_MAX_WORD_BYTES), mode="clip")
    sizes = (~IN_WORD[window]).argmax(axis=1)  # 0 if it is too long to be a common word
    return Column(text, starts.astype(np.int32), (starts + sizes).astype(np.int32))


def _case_styles(tokens: Attributes, firsts: Ints) -> Array:
    """For each token, how the text around it uses capitals."""
    casing, forms = tokens["casing"], tokens.columns["form"]
    is_capitalised = np.logical_or.reduce([casing == value for value in _CAPITALISED])
    is_lower = (casing == _IN_LOWER_CASE) & (forms.ends - forms.starts > _SHORT_WORD_BYTES)
    n_capitalised = np.append(0, np.cumsum(is_capitalised))
    balance = n_capitalised - 3 * np.append(0, np.cumsum(is_lower))
    positions = np.arange(len(tokens))
    paragraph_ends = np.repeat(tokens.bounds[1:], np.diff(tokens.bounds))
    starts = np.maximum(positions - _CASE_WINDOW, firsts)
    ends = np.minimum(positions + _CASE_WINDOW + 1, paragraph_ends)
    styles = np.where(balance[ends] > balance[starts], _MOSTLY_CAPITALS, _ORDINARY)
    # A script without case has no capitals to leave out.
    n_cased = np.append(0, np.cumsum(tokens["shape"] == _LOWER_CASE_SHAPE))
    is_cased = 3 * (n_cased[paragraph_ends] - n_cased[firsts]) > paragraph_ends - firsts
    lacks_capitals = is_cased & (n_capitalised[paragraph_ends] == n_capitalised[firsts])
    return np.where(lacks_capitals, _NO_CAPITALS, styles)
