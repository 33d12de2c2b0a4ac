"""The files that the speed benchmark parses: one text, raw and tagged, whole and in parts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

import mstlink
from mstlink.corpora.formats.chunking import read_chunks
from mstlink.corpora.formats.registry import ReadOptions

LENGTHS = (5, 10, 20, 40, 80, 160)
_PEER_SHARE = 10  # a peer is slower, so its file in a round is this many times smaller than a part
_WORDS_PER_LENGTH = {"ours": 150_000, "peer": 8_000}


def write_inputs(
    pipeline: mstlink.Pipeline, corpus: Sequence[Path], words: int, parts: int, folder: Path
) -> dict[str, list[int]]:
    """Writes `NAME.text` and `NAME.tagged`, and returns each name's words and sentences."""
    paragraphs = []
    remaining = words
    for index, file in enumerate(sorted(corpus, key=lambda path: path.stat().st_size)):
        share = remaining // (
            len(corpus) - index
        )  # what a small file lacks, the later ones make up
        for paragraph, size in _paragraphs(pipeline, file):
            paragraphs.append(paragraph)
            share -= size
            remaining -= size
            if share <= 0:
                break
    sizes = {}
    sentences = []

    def write(name: str, selection: Sequence[mstlink.Sentence]) -> None:
        (folder / f"{name}.tagged").write_text("".join(map(_without_tree, selection)), "utf-8")
        sizes[name] = [sum(map(len, selection)), len(selection)]

    texts = {f"part{part}": paragraphs[part::parts] for part in range(parts)}
    for name, lines in texts.items():
        text = "\n".join(lines) + "\n"
        (folder / f"{name}.text").write_text(text, "utf-8")
        parsed = pipeline.parse(text, newlines="break")
        write(name, parsed)
        sentences += parsed
        text = "\n".join(lines[::_PEER_SHARE]) + "\n"
        (folder / f"peer-{name}.text").write_text(text, "utf-8")
        write(f"peer-{name}", pipeline.parse(text, newlines="break"))
    for kind in ("text", "tagged"):
        whole = b"".join((folder / f"{name}.{kind}").read_bytes() for name in texts)
        (folder / f"whole.{kind}").write_bytes(whole)
    sizes["whole"] = [sum(map(len, sentences)), len(sentences)]
    (folder / "one.text").write_text(sentences[0].text + "\n", "utf-8")
    write("one", sentences[:1])
    for length in LENGTHS:
        near = [sentence for sentence in sentences if 0.8 <= len(sentence) / length <= 1.25]
        for runner, max_words in _WORDS_PER_LENGTH.items():
            write(f"{runner}{length}", near[:: len(near) * length // max_words + 1])
    return sizes


def _paragraphs(pipeline: mstlink.Pipeline, file: Path) -> Iterator[tuple[str, int]]:
    for chunk in read_chunks(file, ReadOptions(format="text", newlines="break")):
        lines = chunk.data.decode().split("\n")
        sizes = np.bincount(
            pipeline.words_of(chunk).rows.lines - chunk.first_line, minlength=len(lines)
        )
        yield from ((line, size) for line, size in zip(lines, sizes.tolist(), strict=True) if size)


def _without_tree(sentence: mstlink.Sentence) -> str:
    """The sentence as CoNLL-U, with its tags but no heads or labels."""
    rows = [row.split("\t") for row in str(sentence).split("\n")]
    return "\n".join("\t".join([*r[:6], "_", "_", *r[8:]] if len(r) == 10 else r) for r in rows)
