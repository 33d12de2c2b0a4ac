"""The reranking experiment's files and folds, and the Collins-style links that it needs."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TypeAlias

from mstlink.bench.process import MSTLINK, measure
from mstlink.bench.result_cache import ResultCache
from mstlink.bench.sources import corpus_of, wsj_files
from mstlink.corpora.constituency.brackets import Node
from mstlink.corpora.constituency.conversion import convert
from mstlink.corpora.constituency.nbest import NBest, read_lists, with_gold
from mstlink.corpora.errors import InputError, UsageError
from mstlink.corpora.io.files import files_in
from mstlink.corpora.io.outputs import atomic_file
from mstlink.embeddings.forms import link_form

FOLDS = 10
Split: TypeAlias = tuple[Collection[Path], Collection[Path]]  # gold files to train on and to test


@dataclass(frozen=True)
class Plan:
    description: str
    lists: Mapping[Path, Path]  # for each gold file
    runs: Sequence[Split]
    trials: Sequence[Split]  # on which learners are compared
    parts: Mapping[str, Collection[Path]]  # the subsets whose scores are reported

    @classmethod
    def cross_validation(cls, gold: Path, nbest: Path) -> Plan:
        files = files_in(gold)
        half = FOLDS // 2
        if len(files) < FOLDS:
            cause = f"there are too few files here for {FOLDS} folds"
            raise InputError(str(gold), None, cause, "Give a file for each article")
        folds = [set(files[fold::FOLDS]) for fold in range(FOLDS)]
        development = set[Path]().union(*folds[:half])
        return cls(
            f"Cross-validation over {len(files)} whole files, assigned in turn to {FOLDS} folds. "
            f"The features, the learner and its settings were chosen by cross-validation among "
            f"folds 1 to {half} alone, so the other folds are also reported separately.",
            _lists_for(files, nbest),
            [(set(files) - fold, fold) for fold in folds],
            [(development - fold, fold) for fold in folds[:half]],
            {"All folds": files, f"Folds {half + 1} to {FOLDS}": set(files) - development},
        )

    @classmethod
    def standard(cls, wsj: Path, nbest: Path, sections: str) -> Plan:
        train, dev, test = wsj_files(wsj, sections).values()
        return cls(
            f"The WSJ files {sections}, as train, dev and test. Learners are compared on dev.",
            _lists_for([*train, *dev, *test], nbest),
            [(train, [*dev, *test])],
            [(train, dev)],
            {"Dev": dev, "Test": test},
        )

    def read(self) -> Iterator[tuple[Path, NBest, Node | None]]:
        for gold, nbest in self.lists.items():
            yield from ((gold, *pair) for pair in with_gold(read_lists(nbest), gold))


def plan_and_links(
    *,
    data: Path | None,
    out: Path,
    wsj: Path | None,
    sections: str,
    nbest: Path | None,
    links: Path | None,
    treebank: Path | None,
    corpus: Sequence[Path],
    jobs: int,
) -> tuple[Plan, Path]:
    if wsj and nbest:
        plan = Plan.standard(wsj, nbest, sections)
    elif data and not wsj:
        plan = Plan.cross_validation(data / "wsj-sample/mrg", nbest or data / "wsj-sample/nbest")
    else:
        raise UsageError("Give --data, or both --wsj and --nbest.")
    if links:
        return plan, links
    if data and not treebank:
        treebank = data / "ud/en_ewt/train.conllu"
    if not treebank:
        raise UsageError("Give --links, or else --data, or --treebank and --corpus, to build them.")
    return plan, _collins_links(plan, treebank, corpus_of(data, corpus), out / "collins", jobs)


def _lists_for(golds: Sequence[Path], folder: Path) -> dict[Path, Path]:
    def stem(file: Path) -> str:
        return file.name.lower().partition(".")[0]

    by_stem = {stem(file): file for file in files_in(folder)}
    for gold in golds:
        if stem(gold) not in by_stem:
            cause = f"there are no lists here for {gold.name}"
            raise InputError(str(folder), None, cause, f"Name their file {stem(gold)}.nbest")
    return {gold: by_stem[stem(gold)] for gold in golds}


def _collins_links(
    plan: Plan, treebank: Path, corpus: Sequence[Path], folder: Path, jobs: int
) -> Path:
    """Links from a parser of the lists' 1-best trees, which has seen no gold tree.

    `treebank` has the running text that brackets lack, so the tokenizer is trained on it.
    """
    lists = list(plan.lists.values())
    cache = ResultCache(folder, [*lists, treebank, *corpus], {})

    def run(name: str, *arguments: object) -> Path:
        command = [*MSTLINK, *arguments, "-o", folder / name, "--jobs", jobs]
        cache.get(name, partial(measure, command))
        return folder / name

    cache.get("1-best", partial(_write_best, lists, folder / "1-best.conllu"))
    tokenizer = run("base.mstlink", "train", treebank)
    parser = run(
        "collins.mstlink", "train", folder / "1-best.conllu", "--tokenizer-from", tokenizer
    )
    parsed = run("corpus", "parse", "-m", parser, "--retag", *corpus)
    return run("links", "build-link-embeddings", parsed)


def _write_best(lists: Sequence[Path], path: Path) -> None:
    """Quotes and brackets are spelled as in the raw text that the parser is to read."""
    best = "\n".join(nbest.texts[0] for nbest in read_lists(lists) if nbest.trees)
    converted = BytesIO()
    convert(BytesIO(best.encode()), converted)
    rows = converted.getvalue().decode()
    with atomic_file(path) as stream:
        stream.write(
            re.sub(r"(?m)^(\d+\t)([^\t]+)", lambda m: m[1] + link_form(m[2]), rows).encode()
        )
