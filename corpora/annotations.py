"""Adds comments and MISC items to a batch, which then becomes CoNLL-U whatever it was."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from mstlink.corpora.arrays import Array, select_runs
from mstlink.corpora.batch import Batch
from mstlink.corpora.formats.chunking import Chunk
from mstlink.corpora.reading import converted_batch


def repeated(batch: Batch, order: Array) -> Batch:
    """The sentences in this rising order. Only a sentence's first copy opens a paragraph."""
    sentences, again = _rows_of(batch), (np.diff(order, prepend=-1) == 0).tolist()
    copies = [
        [row for row in sentences[index] if not (copy and row.startswith(("# newdoc", "# newpar")))]
        for index, copy in zip(order.tolist(), again, strict=True)
    ]
    return _rebuilt(batch, copies, select_runs(batch.bounds, order)[0])


def with_notes(
    batch: Batch, comments: Mapping[str, Sequence[str]], misc: Mapping[str, Sequence[str]]
) -> Batch:
    """Each comment has a value per sentence, and each item per word. They replace any old ones."""
    sentences, word = _rows_of(batch), 0
    old_comments, old_items = tuple(f"# {n} =" for n in comments), tuple(f"{n}=" for n in misc)
    for index, rows in enumerate(sentences):
        rows[:] = [row for row in rows if not row.startswith(old_comments)]
        top = next(place for place, row in enumerate(rows) if row[0] != "#")
        rows[top:top] = [f"# {name} = {values[index]}" for name, values in comments.items()]
        for place, row in enumerate(rows if misc else ()):
            if row[0] != "#" and row[: row.index("\t")].isdigit():
                rest, _, old = row.rpartition("\t")
                items = [i for i in old.split("|") if old != "_" and not i.startswith(old_items)]
                items += [f"{name}={values[word]}" for name, values in misc.items()]
                rows[place], word = f"{rest}\t{'|'.join(items)}", word + 1
    return _rebuilt(batch, sentences, np.arange(len(batch)))


def with_offsets(batch: Batch) -> Batch:
    """With `TokenRange=start:end` on each word."""
    spans = [
        f"{token.start}:{token.end}"
        for sentence in batch
        for token in sentence.tokens
        for _ in token.words
    ]
    return with_notes(batch, {}, {"TokenRange": spans})


def stale_notes(batch: Batch, confidence: bool, k_best: bool) -> dict[str, str]:
    """A warning if the input has the notes of an earlier parse, which this one will not replace."""
    for name, renewed in (("tree_prob", confidence), ("rank", k_best)):
        if not renewed and f"# {name} = ".encode() in batch.rows.text:
            return {
                "notes": f"{batch.rows.path}: its `# {name}` and the figures that go with it are "
                "copied as they are, and do not describe the new trees."
            }
    return {}


def _rows_of(batch: Batch) -> list[list[str]]:
    if batch.rows.format != "conllu":
        return [sentence.to_conllu().split("\n")[:-2] for sentence in batch]
    return [text.split("\n") for text in batch.to_bytes().decode().split("\n\n")[:-1]]


def _rebuilt(batch: Batch, sentences: Sequence[Sequence[str]], words: Array) -> Batch:
    old, text = batch.rows, "".join("\n".join(rows) + "\n\n" for rows in sentences)
    text += old.text[old.text_bounds[-1] :].decode()  # comments that no sentence follows
    rows_ = converted_batch(Chunk(path=old.path), text.encode(), old.lines[words]).rows
    return Batch(replace(rows_, spans=None if old.spans is None else old.spans[words]))
