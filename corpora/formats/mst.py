"""MSTParser's format: a line each of words, tags, labels (optional) and heads, then a blank."""

from collections.abc import Iterator
from itertools import groupby

from mstlink.corpora.errors import InputError, counted
from mstlink.corpora.formats.chunking import Chunk

_UNLABELLED = "Labels=No"  # carried in MISC, so that a sentence is written as it was read


def to_conllu(chunk: Chunk) -> tuple[bytes, list[int]]:
    """The sentences as CoNLL-U, and for each word the line that holds its head."""
    rows, lines = [], []
    for line, block in _blocks(chunk):
        forms, tags, *rest, heads = block
        labels, misc = (rest[0], "_") if rest else (["_"] * len(forms), _UNLABELLED)
        for i, (form, tag, head, label) in enumerate(zip(forms, tags, heads, labels, strict=True)):
            rows.append(f"{i + 1}\t{form}\t_\t{tag[0]}\t{tag}\t_\t{head}\t{label}\t_\t{misc}\n")
        rows.append("\n")
        lines += [line + len(block) - 1] * len(forms)
    return "".join(rows).encode(), lines


def _blocks(chunk: Chunk) -> Iterator[tuple[int, list[list[str]]]]:
    numbered = enumerate(row.rstrip(" \t") for row in chunk.data.decode().split("\n"))
    for filled, group in groupby(numbered, lambda pair: bool(pair[1])):
        if not filled:
            continue
        numbers, rows = zip(*group, strict=True)
        line, block = chunk.first_line + numbers[0], [row.split("\t") for row in rows]
        if len(block) not in (3, 4):
            cause = f"this sentence has {counted(len(block), 'line')}"
            remedy = "Give a line each of words, tags, labels (optional) and heads, then a blank"
            raise InputError(chunk.path, line, cause, remedy)
        for offset, cells in enumerate(block):
            if len(cells) != len(block[0]) or "" in cells:
                found = counted(sum(map(bool, cells)), "tab-separated item")
                cause = f"{found} for {counted(len(block[0]), 'word')}"
                raise InputError(chunk.path, line + offset, cause, "Give one item for each word")
        yield line, block


def from_conllu(text: bytes) -> bytes:
    blocks = []
    for sentence in text.decode().split("\n\n")[:-1]:
        columns = list(zip(*(row.split("\t") for row in sentence.split("\n")), strict=True))
        _, forms, _, coarse, fine, _, heads, labels, _, misc = columns
        tags = [tag if tag != "_" else other for tag, other in zip(fine, coarse, strict=True)]
        lines = [forms, tags, heads] if misc[0] == _UNLABELLED else [forms, tags, labels, heads]
        blocks.append("".join("\t".join(line) + "\n" for line in lines) + "\n")
    return "".join(blocks).encode()
