"""Draws a file or some sentences, and against a gold file marks what is wrong."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from html import escape
from io import BytesIO
from itertools import chain, islice
from pathlib import Path
from typing import Any

from mstlink.corpora.drawing import svg, terminal
from mstlink.corpora.drawing.figure import Figure, printable
from mstlink.corpora.errors import InputError, UsageError
from mstlink.corpora.evaluation.matching import Analysis, Matching
from mstlink.corpora.io.files import Source, check_apart, name_of
from mstlink.corpora.io.outputs import COMPRESSIONS, open_output
from mstlink.corpora.options import check_at_least, check_choice
from mstlink.corpora.reading import read_batches
from mstlink.corpora.sentence import Sentence, sentences_in

STYLES = ("text", "svg", "html")
_PAGE = """<!doctype html>
<html><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Dependency trees</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; margin: 1.5em; color: #111; background: white }
figure { margin: 0; padding: 1em 0; border-top: 1px solid #ddd }
figcaption { overflow-wrap: anywhere } div { overflow-x: auto } b { color: #666 }
</style>
"""
_LEGEND = (
    "<p>A wrong head is red and dashed, and a wrong label orange. Gold is under the word.</p>\n"
)


def view(
    trees: Source | Iterable[Sentence],
    output: Source = "-",
    *,
    gold: Source | None = None,
    format: str | None = None,
    first: int = 1,
    limit: int | None = None,
    encoding: str | None = None,
) -> None:
    """The format is `text`, `svg` or `html`; by default, that of the output's extension."""
    suffixes = [suffix[1:].lower() for suffix in Path(name_of(output)).suffixes]
    suffix = next((name for name in suffixes[::-1] if name not in COMPRESSIONS), "")
    if suffix in ("png", "jpg", "jpeg", "pdf"):
        raise UsageError(f"mstlink cannot draw .{suffix} files. Use .svg or .html.")
    format = format or {"svg": "svg", "html": "html", "htm": "html"}.get(suffix, "text")
    check_choice("format", format, STYLES)
    check_at_least(1, first=first, limit=limit)
    given: Any = [trees] if isinstance(trees, Sentence) else trees
    if not isinstance(given, str | os.PathLike) and not hasattr(given, "read"):
        given, encoding = BytesIO("".join(s.to_conllu() for s in given).encode()), None
    for source in filter(None, (given, gold)):
        check_apart(output, source)
    figures: Iterator[Figure]
    figures = islice(_figures(given, gold, encoding), first - 1, limit and first - 1 + limit)
    if not (top := list(islice(figures, 1))) and first > 1:
        raise InputError(name_of(given), None, f"there is no sentence {first}", "Lower --first")
    figures = chain(top, figures)
    if format == "text":
        colour = output == "-" and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        pieces: Iterable[str] = (terminal.draw(figure, colour) for figure in figures)
    else:
        pieces = [svg.draw(figures)] if format == "svg" else _page(figures, first, gold is not None)
    with open_output(output) as stream:
        stream.writelines(piece.encode() for piece in pieces)


def _page(figures: Iterable[Figure], first: int, marked: bool) -> Iterator[str]:
    yield _PAGE + _LEGEND * marked
    for number, figure in enumerate(figures, first):
        caption = f'<figcaption dir="auto"><b>{number}</b> {escape(figure.title)}</figcaption>'
        yield f"<figure>{caption}<div>{svg.draw([figure])}</div></figure>\n"
    yield "</html>\n"


def _figures(source: Source, gold: Source | None, encoding: str | None) -> Iterator[Figure]:
    """As in `evaluate`, the encoding is the gold file's, if there is one."""
    read = read_batches(source, encoding=encoding if gold is None else None)
    batches = (replace(batch, prefer_predicted=True) for batch in read)
    if gold is None:
        yield from (Figure.of(sentence) for batch in batches for sentence in sentences_in(batch))
        return
    held, truth = list(batches), Analysis.of(name_of(gold), read_batches(gold, encoding=encoding))
    match, start = Matching(truth, Analysis.of(name_of(source), held), None), 0
    rows = {word: row for row, word in enumerate(match.system_words.tolist())}
    for sentence in (sentence for batch in held for sentence in sentences_in(batch)):
        figure = Figure.of(sentence)
        for word in range(1, len(sentence) + 1):
            if (row := rows.get(start + word - 1)) is None:
                figure.wrong_heads[word] = "not a gold word"
            elif not match.labelled[row]:
                label, head = (
                    truth.columns["label"][match.gold_words[row]],
                    truth.parents[match.gold_words[row]],
                )
                if match.attached[row]:
                    figure.wrong_labels[word] = printable(label)
                else:
                    above = f" of {truth.words[head].form}" if head >= 0 else ""
                    figure.wrong_heads[word] = printable(label + above)
        start += len(sentence)
        yield figure
