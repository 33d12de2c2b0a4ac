import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers import SAMPLE, stream
from test_modelfile import with_header
from toy_lists import attachments, bllip, lists_and_gold

import mstlink
from mstlink.corpora.constituency.conversion import dependencies
from mstlink.corpora.constituency.nbest import read_lists, with_gold
from mstlink.rerank.atoms import Nodes
from mstlink.rerank.consensus import SCORE_SCALE, consensus
from mstlink.rerank.examples import Examples
from mstlink.rerank.features import FAMILIES, FeatureExtractor, templates_for
from mstlink.rerank.forest import Forest
from mstlink.rerank.learner import Objective
from mstlink.rerank.link_atoms import LinkAtoms, link_tables

LISTS, GOLD = lists_and_gold()
LOW, HIGH = attachments("Sailors", "sail", "with")
FLAT = "(S (PRP Sailors) (VBD tied) (NP (DT the) (CC sail) (IN with) (NN rope)) (. .))"
KEEPER = "(S (NP (DT The) (NN keeper)) (VP (VBD lit) (NP (DT the) (NN lamp))) (. .))"


def trees_of(*texts):
    return next(read_lists(stream(bllip(*texts)))).trees


@pytest.fixture
def trained(cli):
    Path("train.nbest").write_text(LISTS)
    Path("train.mrg").write_text(GOLD)
    assert cli("rerank", "train", "train.nbest", "--gold", "train.mrg", "-o", "m").status == 0


def test_shared_subtrees_give_each_tree_its_own_features(links):
    tables = link_tables(mstlink.Links.load(links), FAMILIES)
    extract = FeatureExtractor(templates_for(FAMILIES, tables), tables)
    trees = trees_of(LOW, HIGH, FLAT)
    # Some atoms read the first tree's tags, so each tree is counted in a forest with the first.
    keys, _, counts = extract(trees)
    for column, tree in enumerate(trees):
        forest = Forest.of([trees[0], tree])
        fired, _, edges = extract.fired(forest)
        first, expected = (
            Counter(fired[in_tree > 0]) for in_tree in forest.membership[forest.parents[edges]].T
        )
        expected.subtract(first)
        actual = dict(zip(keys, counts[:, column], strict=True))
        assert {k: n for k, n in actual.items() if n} == {k: n for k, n in expected.items() if n}


def test_links_are_those_of_the_head_rules(links):
    loaded = mstlink.Links.load(links)
    trees = trees_of(KEEPER)
    forest = Forest.of(trees)
    nodes = Nodes(forest)
    words = dependencies(trees[0])
    rows = LinkAtoms(link_tables(loaded, ["bits"])).rows(nodes)["bits"]
    heads, children = nodes.position[forest.heads[forest.parents]], nodes.position[forest.children]
    is_known = {(h, c): row >= 0 for h, c, row in zip(heads, children, rows, strict=True) if h != c}
    assert any(is_known.values()) and is_known == {
        (word.head, child): (forest.words[word.head], word.form) in loaded.index
        for child, word in enumerate(words, 1)
    }


def test_keys_are_pinned():
    templates = ["c.is_phrase c.rule", "is_modifier c.head_tree c.word distance"]
    keys, _, _ = FeatureExtractor(templates, {})(trees_of(LOW, HIGH.replace("VP", "VÉ")))
    assert keys[[0, -1]].tolist() == [159743440562559427, 17336947790088878246]


def test_the_gradient_matches_finite_differences():
    pairs = with_gold(read_lists(stream(LISTS)), stream(GOLD))
    examples = Examples.of(pairs, FeatureExtractor(templates_for(["config"], {}), {}))
    point, direction = np.random.default_rng(0).normal(0, 0.1, (2, 1 + len(examples.keys)))
    objective = Objective(examples, 3)
    slope = (objective(point + direction / 100)[0] - objective(point - direction / 100)[0]) * 50
    assert objective(point)[1] @ direction == pytest.approx(slope, rel=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_consensus_has_the_highest_expected_f1(seed):
    random = np.random.default_rng(seed)
    brackets, scores = random.random((8, 20)) < 0.5, random.normal(size=8)
    f1 = np.array([[2 * (a & b).sum() / (a.sum() + b.sum()) for b in brackets] for a in brackets])
    assert consensus(brackets, scores) == (f1 @ np.exp(SCORE_SCALE * scores)).argmax()


@pytest.mark.parametrize("choose", ["consensus", "highest"])
def test_apply_corrects_a_tree_and_gives_a_line_for_every_list(cli, trained, choose):
    Path("new").write_text(bllip(LOW, HIGH) + bllip() + bllip("(NN rope)"))
    status, out, err = cli("rerank", "apply", "-m", "m", "new", "--choose", choose)
    assert (status, out) == (0, f"(S1 {HIGH})\n(())\n(S1 (NN rope))\n") and "new:7" in err


def test_a_model_carries_its_links(cli, trained, links):
    arguments = ("train.nbest", "train.nbest", "--gold", "train.mrg", "train.mrg", "--links", links)
    assert cli("rerank", "train", *arguments, "-o", "linked").status == 0
    info = json.loads(cli("info", "linked", "--json").out)
    assert len(info["links"]) == 4 and info["training"]["lists"] == 112
    assert cli("rerank", "apply", "-m", "linked", "train.nbest", "-o", "out").status == 0
    assert mstlink.evalb("train.mrg", "out").f1 == 100


def test_mistakes_get_one_line(cli, trained, model):
    Path("one").write_text(bllip(LOW))
    Path("gold").write_text(LOW)
    train = ("rerank", "train", "one", "--gold", "gold", "-o", "new")
    for arguments, status, message in [
        (("rerank", "apply", "-m", model, "one"), 1, "a parser's model"),
        (("parse", "-m", "m", "one"), 1, "a reranker's model"),
        (train, 1, "nothing to learn"),
        ((*train, "--features", "bits"), 2, "need links"),
        ((*train, "--features", "bats"), 2, "Choose from"),
    ]:
        outcome = cli(*arguments)
        assert outcome.status == status and message in outcome.err and outcome.err.count("\n") == 1
    assert not Path("new").exists()


@pytest.mark.parametrize(
    "change", [{"templates": ["c.colour"]}, {"score_weight": "1"}, {"weights": [1]}, {"links": 3}]
)
def test_a_wrong_header_is_refused(trained, change):
    Path("bad").write_bytes(with_header(Path("m").read_bytes(), lambda top: top.update(change)))
    with pytest.raises(mstlink.InputError, match="not valid"):
        mstlink.Reranker.load("bad")


def test_the_experiment_builds_links_resumes_and_takes_the_standard_split(cli):
    for number in range(10):
        texts = lists_and_gold([f"Crew{number}"])
        for kind, text in zip(("nbest", "mrg"), texts, strict=True):
            Path("wsj-sample", kind).mkdir(parents=True, exist_ok=True)
            Path("wsj-sample", kind, f"wsj_{number:04}.{kind}").write_text(text)
    Path("text").write_text("We tied the boat with rope.\n" * 9)
    sources = ("--treebank", SAMPLE / "train.conllu", "--corpus", "text")
    status, out, _ = cli("bench", "rerank", "--data", ".", *sources, "-o", "out")
    rows = json.loads(Path("out/rerank.json").read_text())["parts"]["All folds"]
    assert status == 0 and (rows["1-best"]["exact"], rows["all"]["exact"]) == (50, 100)
    again = cli("bench", "rerank", "--data", ".", *sources, "-o", "out")
    assert again.out == out and "Working on" not in again.err
    where = ("--wsj", "wsj-sample/mrg", "--nbest", "wsj-sample/nbest", "--sections", "0-6,7-8,9-9")
    standard = cli("bench", "rerank", *where, "--links", "out/collins/links", "-o", "wsj")
    assert "Dev: 16 sentences" in standard.out and "Test: 8 sentences" in standard.out
