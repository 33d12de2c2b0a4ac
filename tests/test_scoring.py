import json
import random
from itertools import pairwise

import numpy as np
import pytest
from helpers import DOGS, conllu, stream
from official import assert_official_scores

import mstlink
from mstlink.corpora.evaluation.bootstrap import p_value


def random_cuts(prob, size, rng):
    return pairwise([0, *(i for i in range(1, size) if rng.random() < prob), size])


def random_analysis(text, rng):
    """The text cut anywhere into tokens and sentences, with multiword tokens and random trees."""
    tokens = [text[start:end] for start, end in random_cuts(0.7, len(text), rng)]
    rows = []
    for start, end in random_cuts(0.3, len(tokens), rng):
        number = 0
        for token in tokens[start:end]:
            words = [token] if rng.random() < 0.7 else rng.choices("abAB", k=rng.randint(2, 3))
            if len(words) > 1:
                rows.append(f"{number + 1}-{number + len(words)}\t{token}" + "\t_" * 8)
            for word in words:
                head = rng.randint(1, number) if number else 0
                number += 1
                cells = [rng.choice(options) for options in ("ab_", "XY", "XY")]
                cells += [rng.choice(["_", "Case=Nom", "Case=Nom|Typo=Yes"]), str(head)]
                cells += [rng.choice(["obl", "obl:tmod", "obj"]), "_", "_"]
                rows.append("\t".join([str(number), word, *cells]))
        rows.append("")
    return "\n".join(rows) + "\n"


@pytest.mark.parametrize("seed", range(60))
def test_any_two_tokenisations_score_as_in_conll_2018(seed):
    rng = random.Random(seed)
    text = "".join(rng.choices("ab", k=40))
    assert_official_scores(random_analysis(text, rng), random_analysis(text, rng))


@pytest.mark.parametrize(
    ("punct", "words", "uas", "las"),
    [("ud", 5, 40, 40), ("conllx", 3, 200 / 3, 100 / 3), ("ptb", 3, 100 / 3, 0)],
)
def test_punctuation_conventions(punct, words, uas, las):
    gold = conllu("``/``/3/p %/NN/3/obl rose/VB/0/root a/DT/3/obl ././3/p")
    system = conllu("``/``/3/p %/NN/1/obl rose/VB/0/root:x a/DT/1/obl ././4/p")
    scores = mstlink.evaluate(stream(gold), stream(system), punct=punct)
    assert (scores.scored_words, scores.punct) == (words, punct)
    assert (scores.uas, scores.las) == pytest.approx((uas, las))
    assert f"Convention: {punct}" in str(scores)


def test_files_of_different_texts_are_refused():
    with pytest.raises(mstlink.InputError, match=r":3: found 'rats' where .*:3 has 'cats'"):
        mstlink.evaluate(stream(conllu(DOGS)), stream(conllu(DOGS.replace("cats", "rats"))))
    with pytest.raises(mstlink.InputError, match="the end of the file"):
        mstlink.evaluate(stream(conllu(DOGS, DOGS)), stream(conllu(DOGS)))


def test_the_bootstrap_matches_plain_resampling():
    rng = np.random.default_rng(0)
    gains = rng.integers(-3, 5, 40)
    gains[rng.random(40) >= 0.5] = 0
    naive = (rng.choice(gains, (50_000, 40)).sum(axis=1) <= 0).mean()
    assert 0.01 < naive < 0.9
    assert p_value(gains) == pytest.approx(naive, abs=0.01)


def test_one_system_against_another(cli, tmp_path):
    wrong = DOGS.replace("cats/NOUN/2", "cats/NOUN/1")
    for name, errors in (("gold", 0), ("system", 1), ("other", 3)):
        (tmp_path / name).write_text(conllu(*[wrong] * errors, *[DOGS] * (10 - errors)))
    scores = json.loads(cli("evaluate", "gold", "system", "--against", "other", "--json").out)
    assert (scores["uas"], scores["against"]["uas"]) == (97.5, 92.5)
    assert scores["against"]["p_uas"] == pytest.approx(0.8**10, abs=0.002)  # neither gain is drawn
    assert "+5.00  p = 0.11" in cli("evaluate", "gold", "system", "--against", "other").out
