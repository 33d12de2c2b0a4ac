"""MSTParser's format: a line each of words, tags, labels (optional) and heads, then a blank."""

from collections.abc import Iterator
from itertools import groupby, takewhile

from mstlink.corpora.errors import InputError, counted
from mstlink.corpora.formats.conll import check_not_quoted
from mstlink.corpora.formats.format import Chunk, Format
from mstlink.corpora.formats.rows import Rows

_UNLABELLED = "Labels=No"  # carried in MISC, so that a sentence is written as it was read


def _is_mst(sample: str) -> bool:
    lines = [line.rstrip() for line in sample.strip().split("\n")]
    block = [line.split("\t") for line in takewhile(bool, lines[:5])]
    if len(block) not in (3, 4) or not all(cell.isdecimal() for cell in block[-1]):
        return False
    return "0" in block[-1] or len(block[-1]) > 1


def _read(chunk: Chunk) -> Rows:
    """The sentences as CoNLL-U, with each word placed on the line that holds its head."""
    check_not_quoted(chunk)
    rows, lines = [], []
    for line, block in _blocks(chunk):
        forms, tags, *rest, heads = block
        labels = rest[0] if rest else ["_"] * len(forms)
        misc = "_" if rest else _UNLABELLED
        for i, (form, tag, head, label) in enumerate(zip(forms, tags, heads, labels, strict=True)):
            rows.append(f"{i + 1}\t{form}\t_\t{tag[0]}\t{tag}\t_\t{head}\t{label}\t_\t{misc}\n")
        rows.append("\n")
        lines += [line + len(block) - 1] * len(forms)
    return Rows.converted("".join(rows).encode(), chunk.path, lines)


def _blocks(chunk: Chunk) -> Iterator[tuple[int, list[list[str]]]]:
    numbered = enumerate(row.rstrip(" \t") for row in chunk.data.decode().split("\n"))
    for is_sentence, group in groupby(numbered, lambda pair: bool(pair[1])):
        if not is_sentence:
            continue
        numbers, rows = zip(*group, strict=True)
        line = chunk.first_line + numbers[0]
        block = [row.split("\t") for row in rows]
        if len(block) not in (3, 4):
            cause = f"this sentence has {counted(len(block), 'line')}"
            remedy = "Give a line each of words, tags, labels (optional) and heads, then a blank"
            raise InputError(chunk.path, line, cause, remedy)
        for offset, cells in enumerate(block):
            if len(cells) != len(block[0]) or "" in cells:
                items = counted(sum(map(bool, cells)), "tab-separated item")
                cause = f"{items} for {counted(len(block[0]), 'word')}"
                raise InputError(chunk.path, line + offset, cause, "Give one item for each word")
        yield line, block


def _write(text: bytes) -> bytes:
    blocks = []
    for sentence in text.decode().split("\n\n")[:-1]:
        columns = list(zip(*(row.split("\t") for row in sentence.split("\n")), strict=True))
        _, forms, _, coarse, fine, _, heads, labels, _, misc = columns
        tags = [tag if tag != "_" else other for tag, other in zip(fine, coarse, strict=True)]
        lines = [forms, tags, heads] if misc[0] == _UNLABELLED else [forms, tags, labels, heads]
        blocks.append("".join("\t".join(line) + "\n" for line in lines) + "\n")
    return "".join(blocks).encode()


MST = Format(name="mst", recognises=_is_mst, read=_read, write=_write)
