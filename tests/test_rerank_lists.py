import gzip
import math

import pytest
from helpers import stream
from toy_lists import attachments, bllip

import mstlink
from mstlink.corpora.constituency.nbest import read_lists, with_gold

LOW, HIGH = attachments("We", "boat", "with")
BLLIP = bllip(LOW, HIGH)


def lists(text, **options):
    return list(read_lists(stream(text), **options))


@pytest.mark.parametrize(
    ("text", "gap"),
    [
        (BLLIP, math.log(2)),
        (f"\n{BLLIP}\n\n", math.log(2)),
        (gzip.compress(("\ufeff" + BLLIP.replace("\n", "\r\n")).encode()), math.log(2)),
        (f"-20\t( {LOW} )\n-21\t( {HIGH} )\n\n", 1),
        (f"-9\t-1\t( {LOW} )\n-9\t-2\t( {HIGH} )", 1),
        (f"2\t1\n-20\n(S1 {LOW} )\n-21\n(S1 {HIGH} )\n\n", 1),
    ],
    ids=range(6),
)
def test_layouts_give_natural_logs(text, gap):
    (nbest,) = lists(text)
    assert [tree.label for tree in nbest.trees] == ["S", "S"] and HIGH in nbest.texts[1]
    assert nbest.scores[0] - nbest.scores[1] == pytest.approx(gap)


def test_the_log_base_may_be_given_and_scores_may_be_missing():
    assert lists(BLLIP, log_base="e")[0].scores == [-20, -21]
    with pytest.warns(mstlink.MstlinkWarning, match="no scores"):
        assert lists(f"{LOW}\n{HIGH}\n")[0].scores == [0, -math.log(2)]


def test_failed_and_empty_lists_keep_their_places():
    all_lists = lists(f"\n-Infinity\t(())\n\n-3\t( {LOW} )\n\n\n(())\n\n\n")
    assert [len(nbest.trees) for nbest in all_lists] == [0, 0, 1, 0, 0, 0]
    assert [len(nbest.trees) for nbest in lists(bllip() + BLLIP[:-1] + BLLIP)] == [0, 2, 2]
    with pytest.warns(mstlink.MstlinkWarning, match="no lists"):
        assert lists("") == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BLLIP.replace("2\t", "3\t"), ":1: this list has 2 trees of the 3"),
        (BLLIP.replace("-21", "nan"), ":4: 'nan' is neither"),
        (BLLIP[:-5], ":5: this tree is never closed"),
        ("1\tid\n-20\n\n", ":3: a tree should follow"),
        (bllip(LOW, HIGH.replace("boat", "goat")), ":5: .* word 4 is 'goat', not 'boat'"),
        (f"-1\t{LOW}\n{HIGH}", ":2: this tree has 0 scores"),
        (LOW + HIGH, "more than one tree"),
        ("(" * 100_000, "over 300 deep"),
        ("(S " + "(N a)" * 10_001 + ")", "over 10,000 words"),
    ],
    ids=range(9),
)
def test_broken_lists_are_refused(text, message):
    with pytest.raises(mstlink.InputError, match=message):
        lists(text)


@pytest.mark.parametrize(
    ("gold", "message"),
    [
        ([LOW], ":7: sentence 2 has no gold tree"),
        ([LOW] * 3, ":3: sentence 3 .* has no list"),
        ([LOW, LOW.replace("boat", "goat")], ":7: sentence 2 .'We tied .* is 'boat', not 'goat'"),
    ],
)
def test_lists_must_match_the_gold_trees(gold, message):
    with pytest.raises(mstlink.InputError, match=message):
        list(with_gold(read_lists(stream(BLLIP * 2)), stream("\n".join(gold))))
