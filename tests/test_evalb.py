import json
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
    assert cli("evalb", gold, system, "-p", params, "--report").out == result.read_text()
    collins = cli("evalb", gold, system, "-p", data / "evalb-sample/COLLINS.prm", "--report")
    assert cli("evalb", gold, system, "--report") == collins
