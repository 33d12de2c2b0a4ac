"""Adds probabilities, ranks and offsets to a batch, which is then always written as CoNLL-U."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from mstlink.corpora.arrays import Array, select_runs
from mstlink.corpora.batch import Batch
from mstlink.corpora.formats.annotations import Annotations
from mstlink.corpora.formats.conll import CONLLU
from mstlink.corpora.formats.rows import Rows
from mstlink.corpora.tokens import token_spans


def repeated(batch: Batch, order: Array) -> Batch:
    """The sentences at these sorted indices. Only the first copy of each opens a paragraph."""
    copies, previous = [], None
    for sentence in order.tolist():
        if sentence != previous:
            text = batch.to_conllu(sentence)
            rows = text.split("\n")
            copy = "\n".join(row for row in rows if not row.startswith(("# newdoc", "# newpar")))
        copies.append(copy if sentence == previous else text)
        previous = sentence
    return _rebuilt(batch, copies, order)


def with_annotations(batch: Batch, arrays: Mapping[str, Array]) -> Batch:
    """The batch with these arrays added, under their names in `formats.annotations`."""
    if batch.format is not CONLLU:
        sentences = list(map(batch.to_conllu, range(batch.n_sentences)))
        batch = _rebuilt(batch, sentences, np.arange(batch.n_sentences))
    return replace(batch, annotations=Annotations({**batch.annotations.arrays, **arrays}))


def with_offsets(batch: Batch) -> Batch:
    """The batch with `TokenRange=start:end` on each word."""
    return with_annotations(batch, {"TokenRange": token_spans(batch.rows)})


def stale_annotations(batch: Batch, confidence: bool, k_best: bool) -> dict[str, str]:
    """A warning if the input has annotations from an earlier parse that this one will keep."""
    for name, renewed in (("tree_prob", confidence), ("rank", k_best)):
        if not renewed and f"# {name} = ".encode() in batch.rows.text:
            return {
                "notes": f"{batch.rows.path}: its `# {name}` and the numbers that go with it are "
                "copied as they are, and do not describe the new trees."
            }
    return {}


def stale_deps(batch: Batch, keep_heads: bool) -> dict[str, str]:
    """A warning if the input has an enhanced graph, and some of its heads will be replaced."""
    if batch.format is not CONLLU or (keep_heads and (batch.heads >= 0).all()):
        return {}
    with_deps = np.flatnonzero(~batch["deps"].is_blank())
    if not len(with_deps):
        return {}
    return {
        "deps": f"{batch.place(with_deps[0])}: the DEPS column is copied as it is, and may "
        "contradict the new heads and labels."
    }


def _rebuilt(batch: Batch, sentences: Sequence[str], order: Array) -> Batch:
    """A batch of CoNLL-U that stands for the sentences at these indices."""
    words = select_runs(batch.bounds, order)[0]
    old_rows = batch.rows
    last_comments = old_rows.text[old_rows.text_bounds[-1] :]  # which no sentence follows
    spans = None if old_rows.spans is None else old_rows.spans[words]
    text = "".join(sentences).encode() + last_comments
    rows = Rows.converted(text, old_rows.path, old_rows.lines[words], spans)
    doc_ids = [batch.doc_ids[sentence] for sentence in order.tolist()]
    return Batch(rows, known_doc_ids=dict(enumerate(doc_ids)))
