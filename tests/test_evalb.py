import json
import re
from pathlib import Path

import numpy as np
import pytest
from helpers import stream
from toy_lists import attachments

import mstlink
from mstlink.corpora.evaluation.bootstrap import ratio_p_value

LOW, HIGH = attachments("We", "boat", "with")


def evalb(gold, system, params=None):
    return mstlink.evalb(stream(gold), stream(system), params=stream(params) if params else None)


def test_an_extra_bracket_costs_precision(cli):
    Path("gold").write_text(f"{HIGH}\n{HIGH}\n")
    Path("system").write_text(f"{LOW}\n{HIGH}\n")
    scores = json.loads(cli("evalb", "gold", "system", "--json").out)
    assert (scores["recall"], scores["exact"]) == (100, 50)
    assert (scores["precision"], scores["f1"]) == pytest.approx((1200 / 13, 96))
    assert "F1          96.00" in cli("evalb", "gold", "system").out


@pytest.mark.parametrize("root", ["", "TOP", "ROOT", "S1"])
def test_what_collins_rules_ignore(root):
    gold = "(S (NP-SBJ=1 (-NONE- *))\n\n (VP-X (VB Go) (PRT (RP on))) (. !))\n"
    assert evalb(gold, f"({root} (S (VP (VB Go) (ADVP (RB on) (. !)))))").exact == 100


def test_equal_brackets_match_one_to_one():
    scores = evalb("(NP (NN rope))", "(NP (NP (NN rope)))")
    assert (scores.recall, scores.precision) == (100, 50)


def test_failures_and_other_words_are_left_out_with_a_warning():
    with pytest.warns(mstlink.MstlinkWarning) as caught:
        scores = evalb(f"{LOW}\n" * 4, f"{LOW}\n\n(())\n{LOW.replace('boat', 'goat')}\n")
    assert (scores.f1, scores.skipped, scores.errors) == (100, 2, 1)
    assert "word 4 is 'goat', not 'boat'" in str(caught[0].message)


def test_a_parameter_file_replaces_the_rules():
    trees = "(A (N a) (N b))", "(C (N a) (N B))"
    assert evalb(*trees, "EQ_WORD b B\n").f1 == 0
    assert evalb(*trees, "# A note\nEQ_WORD b B\nLABELED 0\n").f1 == 100
    assert evalb(*trees, "EQ_WORD b B\nEQ_LABEL A B\nEQ_LABEL C B\n").f1 == 100


def test_the_report_has_f1_and_the_total_of_crossing_brackets(cli):
    gold = "(S (A (N a) (N b)) (N c))\n"
    Path("gold").write_text(gold * 4)
    Path("system").write_text(gold * 3 + "(S (N a) (B (N b) (N c)))\n")
    report = cli("evalb", "gold", "system", "--report").out.splitlines()
    assert report[8] == " " * 17 + "87.50  87.50      7     8     8      1     12    12   100.00"
    assert report.count("Bracketing FMeasure       =  87.50") == 2


QUOTES = "DELETE_LABEL ''\nQUOTE_LABEL ''\nQUOTE_LABEL POS\n"
POSSESSIVE = "(S (NP (NP (NNS dogs) (POS ')) (NN food)) (VP (VBD fell) ('' ')))"
QUOTED = "(S (NP (NP (NNS dogs)) ('' ') (NN food)) (VP (VBD fell) ('' ')))"


@pytest.mark.parametrize("trees", [(POSSESSIVE, QUOTED), (QUOTED, POSSESSIVE)], ids=range(2))
def test_a_quote_that_only_one_tree_deletes_is_put_back(trees):
    scores = evalb(*trees, QUOTES)
    assert (scores.f1, scores.tagging, scores.by_sentence[0].words) == (75, 75, 4)
    with pytest.raises(mstlink.InputError, match="without the deleted words"):
        evalb(*trees, "DELETE_LABEL ''\nQUOTE_LABEL ''\n")
    with pytest.raises(mstlink.InputError, match="without the deleted words"):
        evalb(*(tree.replace(" ')", " 's)") for tree in trees), QUOTES)


@pytest.mark.parametrize(
    ("gold", "system", "params", "message"),
    [
        ("\n", LOW, None, "no trees"),
        (LOW, f"{LOW}\n{LOW}", None, "2 trees, against 1"),
        (LOW, "(S (NN rope))", None, ":1: in sentence 1"),
        (LOW, LOW[:-1], None, "never closed"),
        (LOW, LOW, "\nLABELED yes", ":2: 'LABELED yes' is not a setting"),
        (LOW, LOW, "# A note", "no settings"),
    ],
    ids=range(6),
)
def test_bad_input_is_refused(gold, system, params, message):
    with pytest.raises(mstlink.InputError, match=message):
        evalb(gold, system, params)


def test_the_bootstrap_of_a_ratio_matches_plain_resampling():
    random = np.random.default_rng(0)
    system, baseline = random.integers([0, 5], [5, 9], (2, 30, 2))
    drawn = random.integers(30, size=(20_000, 30))
    a, b = (np.divide(*rows[drawn].sum(axis=1).T) for rows in (system, baseline))
    assert 0.01 < (a <= b).mean() < 0.99
    assert ratio_p_value(system, baseline) == pytest.approx((a <= b).mean(), abs=0.02)


def test_the_sample_of_evalb_is_reproduced(cli, data):
    gold, system, params, result = (
        data / f"evalb-sample/sample.{end}" for end in ("gld", "tst", "prm", "rsl")
    )
    # The sample's result is from an older EVALB. The newer one differs in three ways.
    expected = re.sub(r"(?m)^(.{13}[12] .*)4(     0     0.00)$", r"\g<1>0\2", result.read_text())
    expected = expected.replace("86     98   95     16", "86    98    95      1")
    for precision, f1 in (("90.53", "89.12"), ("85.25", "83.20")):
        line = f"Precision      =  {precision}\n"
        expected = expected.replace(line, f"{line}Bracketing FMeasure       =  {f1}\n")
    assert cli("evalb", gold, system, "-p", params, "--report").out == expected
    collins = cli("evalb", gold, system, "-p", data / "evalb-sample/COLLINS.prm", "--report")
    assert cli("evalb", gold, system, "--report") == collins
