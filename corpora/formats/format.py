"""What mstlink knows of an input format, and the chunks of input that a format reads.

To add a format, write a module that makes a `Format`, and list that in `registry`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from mstlink.corpora.errors import InputError, UnfitInputError
from mstlink.corpora.formats.documents import Documents, Record
from mstlink.corpora.formats.metadata import Meta, check_fields
from mstlink.corpora.formats.rows import Rows
from mstlink.corpora.io.lines import count_characters, count_lines, with_lf
from mstlink.corpora.option_types import check_types
from mstlink.corpora.options import check_choice, listed

NEWLINES = ("auto", "break", "space", "wrapped", "sentence")
QUOTING = ("auto", "csv", "none")
TEXT_CHUNK_BYTES = 1 << 15  # some 6,000 words, over which each stage's tables stay in the cache
# A shard of either size takes a few seconds to parse.
_TEXT_SHARD_BYTES = 4_000_000
_TREEBANK_SHARD_BYTES = 40_000_000


@dataclass(frozen=True, kw_only=True, eq=False)
class Format:
    """A format has `read` if it is already tokenised, or `read_documents` if it holds raw text."""

    name: str
    recognises: Callable[[str], bool]  # from the start of a file
    read: Callable[[Chunk], Rows] | None = None
    read_documents: Callable[[Chunk], Documents] | None = None
    write: Callable[[bytes], bytes] = bytes  # from the rows that `read` gave, once they are parsed
    written_as: Format | None = None  # for a format that has no room for trees
    by_lines: bool = False  # each line stands alone; otherwise only a blank line ends a sentence
    running_text: bool = False  # the file is one text, whose lines may be wrapped
    document_per_line: bool = False
    is_table: bool = False  # its chunks have records, and no data

    @property
    def needs_tokenizer(self) -> bool:
        return self.read is None

    @property
    def is_one_document(self) -> bool:
        """Whether it is bare text, with no way to name documents itself."""
        return self.by_lines and not self.document_per_line

    @property
    def output_format(self) -> Format:
        return self.written_as or self

    @property
    def shard_bytes(self) -> int:
        return _TEXT_SHARD_BYTES if self.by_lines else _TREEBANK_SHARD_BYTES


@dataclass(frozen=True, kw_only=True)
class FormatOptions:
    """How to read an input, once its format is known."""

    encoding: str | None = None
    newlines: str = "auto"  # what a line end in text means: see docs/input.md
    text_field: str = "text"
    id_field: str | None = None  # by default `id`, which a document is then free to lack
    keep_fields: str | Sequence[str] | None = None  # copied to each document as its metadata
    quoting: str = "auto"  # whether a table's quotes enclose cells, or are part of the text
    skip_bad: bool = False

    def __post_init__(self) -> None:
        check_types(self)
        check_choice("newlines", self.newlines, NEWLINES)
        check_choice("quoting", self.quoting, QUOTING)
        # One spelling, since the record of a shard holds it.
        object.__setattr__(self, "keep_fields", ",".join(self.kept_fields) or None)
        check_fields(self.kept_fields)

    @property
    def kept_fields(self) -> list[str]:
        return list(filter(None, listed(self.keep_fields or ())))

    def check_keeps_nothing(self, path: str) -> None:
        """For an input that has no fields."""
        if self.keep_fields:
            cause = f"this input has no field {self.kept_fields[0]!r}, nor any other"
            remedy = "Give a table or JSON Lines, or leave out --keep-fields"
            raise UnfitInputError(path, None, cause, remedy)


@dataclass(frozen=True)
class Chunk:
    """Whole sentences of a treebank, or whole paragraphs or documents."""

    data: bytes  # running text has its own line ends, and any other format has LF
    format: Format
    path: str = "<text>"
    first_line: int = 1
    first_character: int = 0  # kept only for running text
    input_number: int = 1
    options: FormatOptions = FormatOptions()
    weight: int = 0  # how many of the input's bytes it stands for, to show progress
    fault: InputError | None = None  # what ended the input early, when bad input is skipped
    doubt: str = ""  # a warning, if the input's format or newlines may be wrongly guessed
    is_pause: bool = False  # it has no data: a pipe is quiet, and earlier results should be written
    is_string: bool = False  # whose offsets count each CR. In a file, a line end is one character.
    records: Sequence[Record] = ()  # the documents of a table, or from Python
    rows: Rows | None = None  # the words of a piece of a long text, which is already tokenised
    doc_id: str | None = None  # of the document that is open where the chunk starts
    doc_meta: Meta = field(default_factory=dict)  # of that document
    doc_line: int = 0  # where a whole file of text is that document: the line of its first word

    @property
    def ends_at_any_line(self) -> bool:
        """Whether any line end may cut the input, and not only a blank line."""
        is_wrapped = self.format.running_text and self.options.newlines in ("space", "wrapped")
        return self.format.by_lines and not is_wrapped

    def after(self, data: bytes) -> Chunk:
        """This chunk, moved on past some lines."""
        line, character = self.first_line + count_lines(data), self.first_character
        if self.format.running_text:
            character += count_characters(data if self.is_string else with_lf(data))
        return replace(self, first_line=line, first_character=character)

    def cut(self, offset: int) -> tuple[Chunk, Chunk]:
        before, after = self.data[:offset], self.data[offset:]
        return replace(self, data=before), replace(self.after(before), data=after)
