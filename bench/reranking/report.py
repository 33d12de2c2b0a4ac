"""The paper's Table 5: what Config and link features add to a constituent parser's lists."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mstlink.bench.cells import Cells
from mstlink.bench.process import machine
from mstlink.bench.reranking.data import Plan
from mstlink.bench.reranking.mira import EPOCHS, fit_mira
from mstlink.bench.reranking.runs import COVERED, Runs
from mstlink.corpora.evaluation.bootstrap import RATIO_SAMPLES, ratio_p_value
from mstlink.corpora.evaluation.evalb import BracketCounts, BracketScores, percent
from mstlink.corpora.io.files import files_in
from mstlink.rerank.features import FAMILIES
from mstlink.rerank.learner import L2, fit
from mstlink.tools.report import Report, Table, shown_p


class Row(NamedTuple):
    title: str
    features: tuple[str, ...] | None = None  # None if nothing is trained
    by_consensus: bool = False
    rival: str | None = None  # the row to test it against, besides the 1-best
    paper: float | None = None  # its F1 on section 23


ROWS = {
    "1-best": Row("Baseline (1-best)", paper=90.2),
    "log-p": Row("Baseline (log p)", (), paper=89.9),
    "config": Row("+ Config", ("config",), paper=91.1),
    "bits": Row("+ bit-string", ("bits",), paper=90.9),
    "config-bits": Row("+ Config + bit-string", ("config", "bits"), rival="config", paper=91.4),
    "counts": Row("+ counts", ("counts",)),
    "bits-counts": Row("+ bit-string + counts", ("bits", "counts")),
    "config-counts": Row("+ Config + counts", ("config", "counts"), rival="config"),
    "all": Row("+ Config + bit-string + counts", FAMILIES, rival="config"),
    "log-p-consensus": Row("log p, by consensus", (), True),
    "config-consensus": Row("+ Config, by consensus", ("config",), True, "log-p-consensus"),
    "all-consensus": Row("+ all three, by consensus", FAMILIES, True, "config-consensus"),
    "oracle": Row("Oracle"),
}
LEARNERS = {
    **{
        f"log-linear-{l2:g}": (f"Log-linear, l2 = {l2:g}", partial(fit, l2=l2))
        for l2 in (L2 / 4, L2, L2 * 4)
    },
    **{
        f"mira-{weight:g}": (
            f"MIRA, {EPOCHS} epochs, log p weighs {weight:g}",
            partial(fit_mira, score_weight=weight),
        )
        for weight in (0.5, 1.0, 2.0)
    },
}


def report(plan: Plan, links: Path, out: Path) -> Report:
    files = [*plan.lists, *plan.lists.values(), *files_in(links)]
    cells, seconds = Cells(out / "rerank", files, {"plan": plan.description}), {}
    runs = cache(partial(Runs, plan, links))  # not made if every result is kept
    held_out = cache(lambda features: runs().held_out(features, plan.runs, fit))

    def kept(name: str, compute: Callable[[], Any]) -> Any:
        def timed() -> tuple[Any, float]:
            start = time.perf_counter()
            return compute(), time.perf_counter() - start

        result, seconds[name] = cells.get(name, timed)
        return result

    def tallies_of(name: str) -> dict[str, Any]:
        examples, row = runs().examples, ROWS[name]
        if row.features is None:
            trees = examples.best(examples.f1) if name == "oracle" else examples.bounds[:-1]
        else:
            trees = (runs().by_consensus if row.by_consensus else examples.best)(
                held_out(row.features)
            )
        chosen = examples.tallies[trees]
        return {part: chosen[runs().lists_of(its)].tolist() for part, its in plan.parts.items()}

    def trial(name: str) -> dict[str, Any]:
        examples = runs().examples
        trees = examples.best(runs().held_out(FAMILIES, plan.trials, LEARNERS[name][1]))
        tested = runs().lists_of([file for _, test in plan.trials for file in test])
        return _scores(examples.tallies[trees[tested]].tolist())

    arcs = kept("coverage", lambda: {kind: row.tolist() for kind, row in runs().arcs.items()})
    tallies = {name: kept(name, partial(tallies_of, name)) for name in ROWS}
    learners = {name: kept(name, partial(trial, name)) for name in LEARNERS}
    parts = {part: _compared({name: tallies[name][part] for name in ROWS}) for part in plan.parts}
    blocks: list[str | Table] = [
        f"{plan.description} Brackets are scored by COLLINS.prm's rules. A row takes the tree with "
        f"the highest score, as the paper does, unless it says by consensus. A p-value is the "
        f"share of {RATIO_SAMPLES:,} paired bootstrap samples of sentences in which F1 does not "
        "gain. The paper's figures are for the Berkeley parser's lists of WSJ section 23.",
        *(_table(part, found) for part, found in parts.items()),
        Table(
            "Learners, with all features and the highest score, on the development data",
            ("Learner", "F1", "exact"),
            [(LEARNERS[name][0], found["f1"], found["exact"]) for name, found in learners.items()],
        ),
        Table(
            "Percent of arcs that the links cover",
            ("Arcs of", "number", *COVERED.values()),
            [
                (kind, n, *(percent(part, n) for part in known))
                for kind, (n, *known) in arcs.items()
            ],
        ),
        f"Given the links, features and training took {sum(seconds.values()) / 60:.1f} minutes on "
        f"one thread ({machine()}).",
    ]
    data = {"parts": parts, "learners": learners, "arcs": arcs, "seconds": seconds}
    return Report("rerank", "Constituent reranking (the paper's Table 5)", blocks, data)


def _scores(tallies: list[list[int]]) -> dict[str, Any]:
    return BracketScores.of([BracketCounts(*tally) for tally in tallies]).to_dict()


def _compared(rows: dict[str, list[list[int]]]) -> dict[str, dict[str, Any]]:
    def p_value(*names: str) -> float:
        tallies = (BracketCounts(*np.array(rows[name]).T) for name in names)
        ours, theirs = (np.column_stack([t.matched, t.gold + t.system]) for t in tallies)
        return ratio_p_value(ours, theirs)

    found = {name: _scores(tallies) for name, tallies in rows.items()}
    for name, row in ROWS.items():
        if row.features is not None:
            found[name]["p"] = p_value(name, "1-best")
        if row.rival:
            found[name]["p_rival"] = p_value(name, row.rival)
    return found


def _table(part: str, found: dict[str, dict[str, Any]]) -> Table:
    base, rows = found["1-best"], []
    for name, row in ROWS.items():
        own = found[name]
        gain = f"{own['f1'] - base['f1']:+.2f}" if own is not base else None
        rival = row.rival and ROWS[row.rival].title
        tests = (shown_p(own.get("p")), rival, shown_p(own.get("p_rival")))
        rows.append(
            (row.title, own["f1"], own["exact"], gain, *tests, row.paper and str(row.paper))
        )
    columns = (
        "System",
        "F1",
        "exact",
        "F1 gain",
        "p, over 1-best",
        "rival",
        "p, over rival",
        "paper",
    )
    return Table(f"{part}: {base['sentences']:,} sentences", columns, rows)
