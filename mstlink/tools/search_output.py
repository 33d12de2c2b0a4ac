"""The work of `mstlink search`: lists the matches in files, or counts them."""

from __future__ import annotations

import io
import json
import os
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from itertools import chain
from typing import IO, TypeAlias

from mstlink.corpora.errors import UsageError, warn
from mstlink.corpora.io.outputs import open_output
from mstlink.corpora.options import listed
from mstlink.corpora.query import listing
from mstlink.corpora.query.matcher import Bindings, Matcher
from mstlink.corpora.query.nodes import Nodes
from mstlink.corpora.query.request import Request
from mstlink.corpora.query.spreadsheets import FORMULA
from mstlink.corpora.query.syntax import read_request
from mstlink.runs.parsed_input import ParsedBatch, parsed_batches
from mstlink.runs.progress import log

_Results: TypeAlias = Iterable[tuple[Nodes, Iterator[Bindings]]]  # each batch with its matches


def write_matches(
    text: str,
    inputs: Sequence[str],
    output: str,
    *,
    count: bool,
    by: str | None,
    as_json: bool,
    conllu: bool,
    raw: bool,
    encoding: str | None,
) -> None:
    if (count and by is not None) or (conllu and (count or by is not None or as_json)):
        raise UsageError(
            "Choose one of --count, --by and --conllu. --json goes with the first two."
        )
    request = read_request(text)
    keys = [] if by is None else _keys(by, request.pattern.names)
    features = request.features | {feature for _, feature in keys}
    results = _results(request, features, parsed_batches(inputs, encoding, output))
    with open_output(output) as stream:
        if count:
            total = sum(len(block) for _, blocks in results for block in blocks)
            stream.write(f"{json.dumps({'count': total}) if as_json else total}\n".encode())
        elif keys:
            _write_counts(results, keys, stream, as_json, raw)
        else:
            _write_each(results, request.pattern.names, stream, as_json, conllu)


def _keys(by: str, names: Sequence[str]) -> list[tuple[str, str]]:
    """The name and the feature of each column of `--by`."""
    keys = []
    for key in listed(by):
        match = re.fullmatch(r"(\w+)\.([\w:@-]+)", key)
        if not match or match[1] not in names:
            raise UsageError(
                f"--by has {key!r}. Give a node and a feature, as in X.lemma. "
                f"The pattern's nodes are: {', '.join(names) or 'none'}."
            )
        keys.append((match[1], match[2]))
    return keys


def _results(request: Request, features: Iterable[str], batches: Iterable[ParsedBatch]) -> _Results:
    """At the end, it warns of what the input never had: a feature that is misspelled, or trees."""
    matcher = Matcher(request)
    unseen = set(features) - {"1", "2"}
    has_words = has_heads = False
    for batch, _ in batches:
        nodes = Nodes(batch)
        yield nodes, matcher.matches(nodes)
        unseen = {feature for feature in unseen if not any(nodes.values(feature)[0])}
        has_words = True
        has_heads = has_heads or bool((batch.heads >= 0).any())
    if not has_words:
        warn("The input has no words.")
    elif not has_heads:
        warn("No word of the input has a head. `mstlink parse` is what fills them in.")
    elif unseen:
        warn(
            f"No word of the input has {' or '.join(sorted(unseen))}. A feature is form, lemma, "
            "upos, xpos, label, or an item of FEATS or MISC."
        )


def _write_each(
    results: _Results, names: Sequence[str], stream: IO[bytes], as_json: bool, conllu: bool
) -> None:
    colour = stream.isatty() and not os.environ.get("NO_COLOR")
    conllu_writer = listing.ConlluWriter(names)
    has_match = False
    for nodes, blocks in results:
        first = next(blocks, None)
        if first is None:
            continue
        has_match = True
        blocks = chain([first], blocks)
        if conllu:
            lines = conllu_writer.sentences(nodes, blocks)
        elif as_json:
            lines = listing.json_lines(nodes, names, blocks)
        else:
            lines = listing.text_lines(nodes, names, blocks, colour)
        with _clear_of_progress(stream):
            stream.writelines(lines)
            if isinstance(stream, io.BufferedWriter):  # a flush would change a compressor's bytes
                stream.flush()
    if not has_match:
        log.info("No match")


def _clear_of_progress(stream: IO[bytes]) -> AbstractContextManager[object]:
    """Takes the progress bar off a terminal while matches are written there."""
    if not stream.isatty():
        return nullcontext()
    from tqdm import tqdm

    return tqdm.external_write_mode(sys.stderr)


def _write_counts(
    results: _Results, keys: Sequence[tuple[str, str]], stream: IO[bytes], as_json: bool, raw: bool
) -> None:
    counts: Counter[tuple[str, ...]] = Counter()
    for nodes, blocks in results:
        for block in blocks:
            listing.count_values(nodes, keys, block, counts)
    header = ["count", *map(".".join, keys)]
    commonest_first = sorted(sorted(counts), key=counts.__getitem__, reverse=True)
    if as_json:
        for values in commonest_first:
            row = dict(zip(header, [counts[values], *values], strict=True))
            stream.write(f"{json.dumps(row, ensure_ascii=False)}\n".encode())
        return
    as_cell = str if raw else cache(_as_cell)
    is_terminal = stream.isatty()
    stream.write("\t".join(header).encode() + b"\n")
    for values in commonest_first:
        line = "\t".join([str(counts[values]), *map(as_cell, values)]).encode() + b"\n"
        stream.write(listing.without_controls(line) if is_terminal else line)


def _as_cell(value: str) -> str:
    """A value as a spreadsheet must be given it, to show it as text."""
    if re.match(FORMULA, value):
        value = f"'{value}"
    if '"' in value or "\r" in value:
        return '"' + value.replace('"', '""') + '"'
    return value
