"""Bracket scores in the layout of the current EVALB, for the scripts that read it."""

from collections.abc import Sequence

from mstlink.corpora.evaluation.evalb import VALID, BracketCounts, BracketScores, percent, total_of

_HEADING = """\
  Sent.                        Matched  Bracket   Cross        Correct Tag
 ID  Len.  Stat. Recal  Prec.  Bracket gold test Bracket Words  Tags Accracy"""
_RULE = "=" * 76
_SENTENCE = "{:4}  {:3}    {}  {:6.2f} {:6.2f}   {:3}    {:3}  {:3}    {:3}   {:4}  {:4}   {:6.2f}"
_BRACKET_TOTALS = " " * 16 + "{:6.2f} {:6.2f} {:6} {:5} {:5}  {:5}"
_TAG_TOTALS = "  {:5} {:5}   {:6.2f}"


def evalb_report(scores: BracketScores) -> str:
    by_sentence = scores.by_sentence
    rows = [
        _SENTENCE.format(number, counts.length, counts.status, *_cells(counts))
        for number, counts in enumerate(by_sentence, 1)
    ]
    counts = total_of(by_sentence)
    total = _TAG_TOTALS.format(*_cells(counts)[-3:])
    if counts.gold and counts.system:
        total = _BRACKET_TOTALS.format(*_cells(counts)[:-3]) + total
    short = [counts for counts in by_sentence if counts.length <= scores.cutoff]
    summaries = [*_summary("All", by_sentence), *_summary(f"len<={scores.cutoff}", short)]
    return "\n".join([_HEADING, _RULE, *rows, _RULE, total, "=== Summary ===", *summaries])


def _cells(counts: BracketCounts) -> tuple[float, ...]:
    return (
        percent(counts.matched, counts.gold),
        percent(counts.matched, counts.system),
        counts.matched,
        counts.gold,
        counts.system,
        counts.crossing,
        counts.words if counts.status == VALID else 0,
        counts.correct_tags,
        percent(counts.correct_tags, counts.words),
    )


def _summary(title: str, by_sentence: Sequence[BracketCounts]) -> list[str]:
    scores = BracketScores.of(by_sentence)
    crossings = [counts.crossing for counts in by_sentence if counts.status == VALID]
    totals = {
        "Number of sentence": scores.sentences,
        "Number of Error sentence": scores.errors,
        "Number of Skip  sentence": scores.skipped,
        "Number of Valid sentence": len(crossings),
    }
    averages = {
        "Bracketing Recall": scores.recall,
        "Bracketing Precision": scores.precision,
        "Bracketing FMeasure": scores.f1,
        "Complete match": scores.exact,
        "Average crossing": sum(crossings) / (len(crossings) or 1),
        "No crossing": percent(crossings.count(0), len(crossings)),
        "2 or less crossing": percent(sum(count <= 2 for count in crossings), len(crossings)),
        "Tagging accuracy": scores.tagging,
    }
    return [
        f"\n-- {title} --",
        *(f"{name:<26}= {count:6}" for name, count in totals.items()),
        *(f"{name:<26}= {average:6.2f}" for name, average in averages.items()),
    ]
