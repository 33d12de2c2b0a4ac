"""Bracket scores in EVALB's own layout, for the scripts that read it."""

from collections.abc import Sequence

from mstlink.corpora.evaluation.evalb import VALID, BracketCounts, BracketScores, percent, total_of

_HEADING = """\
  Sent.                        Matched  Bracket   Cross        Correct Tag
 ID  Len.  Stat. Recal  Prec.  Bracket gold test Bracket Words  Tags Accracy"""
_RULE = "=" * 76
_SENTENCE = "{:4}  {:3}    {}  {:6.2f} {:6.2f}   {:3}    {:3}  {:3}    {:3}   {:4}  {:4}   {:6.2f}"
_TOTAL = " " * 16 + "{:6.2f} {:6.2f} {:6} {:6} {:4}  {:5}  {:5} {:5}   {:6.2f}"


def evalb_report(scores: BracketScores) -> str:
    tallies = scores.by_sentence
    rows = [
        _SENTENCE.format(number, tally.length, tally.status, *_cells(tally))
        for number, tally in enumerate(tallies, 1)
    ]
    # Under the crossing brackets, EVALB totals the sentences that have none.
    uncrossed = sum(tally.status == VALID and not tally.crossing for tally in tallies)
    total = _TOTAL.format(*_cells(total_of(tallies)._replace(crossing=uncrossed)))
    short = [tally for tally in tallies if tally.length <= scores.cutoff]
    summaries = [*_summary("All", tallies), *_summary(f"len<={scores.cutoff}", short)]
    return "\n".join([_HEADING, _RULE, *rows, _RULE, total, "=== Summary ===", *summaries])


def _cells(tally: BracketCounts) -> tuple[float, ...]:
    return (
        *(percent(tally.matched, tally.gold), percent(tally.matched, tally.system)),
        *(tally.matched, tally.gold, tally.system, tally.crossing, tally.words, tally.right_tags),
        percent(tally.right_tags, tally.words),
    )


def _summary(title: str, tallies: Sequence[BracketCounts]) -> list[str]:
    scores = BracketScores.of(tallies)
    crossings = [tally.crossing for tally in tallies if tally.status == VALID]
    counts = {
        "Number of sentence": scores.sentences,
        "Number of Error sentence": scores.errors,
        "Number of Skip  sentence": scores.skipped,
        "Number of Valid sentence": len(crossings),
    }
    shares = {
        "Bracketing Recall": scores.recall,
        "Bracketing Precision": scores.precision,
        "Complete match": scores.exact,
        "Average crossing": sum(crossings) / (len(crossings) or 1),
        "No crossing": percent(crossings.count(0), len(crossings)),
        "2 or less crossing": percent(sum(count <= 2 for count in crossings), len(crossings)),
        "Tagging accuracy": scores.tagging,
    }
    return [
        f"\n-- {title} --",
        *(f"{name:<26}= {count:6}" for name, count in counts.items()),
        *(f"{name:<26}= {share:6.2f}" for name, share in shares.items()),
    ]
