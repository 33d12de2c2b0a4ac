"""Reads the words of --raw-text and the entries of --lexicon."""

from __future__ import annotations

from collections.abc import Collection, Iterator

import numpy as np

from mstlink.corpora.arrays import run_indices
from mstlink.corpora.batch import coarse_tags
from mstlink.corpora.column import Column
from mstlink.corpora.errors import InputError, counted, warn
from mstlink.corpora.io.files import PathLike, all_files, name_of
from mstlink.corpora.io.lines import numbered_lines, read_blocks
from mstlink.corpora.text.lemma_spelling import kept_kinds, lemma_spelling
from mstlink.corpora.text.nfc import composed_column
from mstlink.corpora.treebank import Treebank
from mstlink.kernels.text.casing import NO_LETTERS, casings_of
from mstlink.log import log
from mstlink.stages.text.known_words import KnownWords
from mstlink.stages.text.lexicon import Lexicon
from mstlink.training.options import TrainingOptions
from mstlink.training.text.lemma_tables import lexicon_of
from mstlink.training.text.word_counts import count_words

_HEADINGS = {
    **dict.fromkeys(("form", "word", "wordform", "word form", "token"), "form"),
    "lemma": "lemma",
    **dict.fromkeys(("upos", "pos", "tag", "upostag"), "upos"),
}
_REMEDY = "Give a form, its lemma and perhaps its UPOS on each line, with tabs between them"


def known_words_for(gold: Treebank, options: TrainingOptions) -> KnownWords:
    lexicon = (
        None if options.lexicon is None else read_lexicon(options.lexicon, options.encoding, gold)
    )
    lettered = np.flatnonzero(casings_of(gold["form"]) != NO_LETTERS)
    inside = np.ones(len(gold), bool)
    inside[lettered[np.diff(run_indices(gold.bounds)[lettered], prepend=-1) > 0]] = False
    if options.raw_text is not None:
        log.info("Counting the words of the raw text")
    return KnownWords(count_words(gold["form"], inside, raw_blocks(options)), lexicon)


def raw_blocks(options: TrainingOptions) -> Iterator[bytes]:
    if options.raw_text is not None:
        for source in all_files(options.raw_text):
            for _, block in read_blocks(source, options.encoding):
                yield block


def read_lexicon(path: PathLike, encoding: str | None, gold: Treebank) -> Lexicon:
    tagset = set(coarse_tags(gold).distinct()[0].strings())
    entries = list(_entries(path, encoding, tagset))
    if not entries:
        raise InputError(name_of(path), None, "there are no entries in this lexicon", _REMEDY)
    log.info(f"Read {counted(len(entries), 'line')} of the lexicon")
    forms, lemmas, tags = map(Column.of, zip(*entries, strict=True))
    kept = kept_kinds(gold["form"], gold["lemma"])
    forms, lemmas = (lemma_spelling(composed_column(words), kept) for words in (forms, lemmas))
    return lexicon_of(forms, lemmas, tags)


def _entries(
    path: PathLike, encoding: str | None, tagset: Collection[str]
) -> Iterator[tuple[str, str, str]]:
    """Follows any heading, and skips blank lines and comments. An unknown tag becomes `_`."""
    tags = {tag.upper(): tag for tag in tagset}
    has_warned = False
    n_entries = 0
    order = ["form", "lemma", "upos"]
    for line, text in numbered_lines(path, encoding):
        cells = [_unquoted(cell.strip()) for cell in text.rstrip().split("\t")]
        heading = [_HEADINGS.get(cell.lower().lstrip("# "), cell) for cell in cells]
        if {"form", "lemma"} <= set(heading) and not n_entries:
            order = heading if len(heading) > 2 else [*heading, "upos"]
        if heading in (order, order[:2]):  # joined files repeat it
            continue
        if not any(cells) or (text.startswith("#") and (len(cells) == 1 or text.startswith("# "))):
            continue
        named = dict(zip(order, cells, strict=False))
        form, lemma, tag = named.get("form", ""), named.get("lemma", ""), named.get("upos") or "_"
        if fault := _fault(cells, len(order), form, lemma):
            raise InputError(name_of(path), line, fault, _REMEDY)
        if lemma in tagset and tag != "_" and tag.upper() not in tags:
            remedy = "Put the lemma second, or name the columns in a heading: form, upos and lemma"
            raise InputError(name_of(path), line, f"the lemma is the tag {lemma!r}", remedy)
        n_entries += 1
        if tag != "_" and tag.upper() not in tags and not has_warned:
            has_warned = True
            warn(
                f"{name_of(path)}:{line}: the treebank has no UPOS tag {tag!r}. An entry with such "
                "a tag is read as if it had none."
            )
        if lemma != "_":
            yield form, lemma, tags.get(tag.upper(), "_")


def _unquoted(cell: str) -> str:
    """A spreadsheet puts quotes around a cell that has a quote or a comma in it."""
    if len(cell) > 2 and cell[0] == cell[-1] == '"':
        return cell[1:-1].replace('""', '"')
    return cell


def _fault(cells: list[str], n_columns: int, form: str, lemma: str) -> str | None:
    if len(cells) == 1:
        return "this line has no tab with a lemma after it"
    if len(cells) > n_columns:
        return f"this line has {len(cells)} columns"
    if not (form and lemma):
        return "this line's form or lemma is empty"
    return None
