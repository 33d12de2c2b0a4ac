"""The two promises: released files still open, and released names still work.

No file in a version's folder may change, and a new format version gets a folder of its own. A line
leaves interface.txt only with an upgrade step in CHANGELOG.md. The models were trained on the
folder's input.conllu, and the reranker on toy_lists.py. english.mstlink is a copy of the default
English model as a user saved it, with most of its weights and tables left out.
"""

import re
import shutil
from itertools import product

import interface
import pytest
from helpers import BIRDS, RELEASED, conllu, parsed, stream

import mstlink
from mstlink.storage.migrations import upgraded
from mstlink.storage.modelfile import VERSION

PROBABILITY = re.compile(r"(?<=Prob=)[\d.]+|(?<=prob = )\S+")


VERSIONS = [RELEASED, RELEASED.with_name("2")]
VERSION_3 = RELEASED.with_name("3")  # of models alone, since links and shards are as in version 2
each_version = pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)


def text_of(name, folder=RELEASED):
    return (folder / name).read_text("utf-8")


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        *product([*VERSIONS, VERSION_3], ["pipeline", "compacted"]),
        *product([VERSIONS[1], VERSION_3], ["accurate"]),
    ],
)
def test_a_pipeline_gives_the_same_trees_and_probabilities(folder, name):
    model = mstlink.load(folder / f"{name}.mstlink")
    assert model.info()["format_version"] == int(folder.name)
    found = parsed(model, text_of("input.txt", folder), confidence=True)
    assert_same_words(found, text_of(f"{name}.out", folder))


def test_a_saved_copy_of_the_english_model_keeps_its_labels():
    model = mstlink.load(VERSIONS[1] / "english.mstlink")
    found = parsed(model, text_of("english.txt", VERSIONS[1]), confidence=True)
    assert_same_words(found, text_of("english.out", VERSIONS[1]))
    assert "\n2-3\twasn't\t" in found
    labels = set(model.info()["labels"])
    assert {"obl:tmod", "obl:npmod"} <= labels and not {"obl:agent", "obl:unmarked"} & labels


def assert_same_words(found, expected):
    """White space and range lines are written as they are today."""
    ours, theirs = (
        [row.split("\t")[:8] for row in text.split("\n") if row.partition("\t")[0].isdigit()]
        for text in (found, expected)
    )
    assert ours == theirs
    ours, theirs = (list(map(float, PROBABILITY.findall(text))) for text in (found, expected))
    assert ours == pytest.approx(theirs, abs=1e-3) and ours


@pytest.mark.parametrize("name", ["parser", "encoder"])
def test_a_parser_gives_the_same_trees(name, monkeypatch):
    if name != "parser":  # in 32-bit floats on any machine
        monkeypatch.setattr("mstlink.geometry.precision._is_native", lambda kind: False)
    model = mstlink.load(RELEASED / f"{name}.mstlink")
    assert parsed(model, text_of("input.conllu")) == text_of(f"{name}.out")


def test_a_distance_parser_gives_the_same_geometry(monkeypatch):
    """Its trees can tie exactly, and then the machine's rounding chooses among them."""
    monkeypatch.setattr("mstlink.geometry.precision._is_native", lambda kind: False)
    model = mstlink.load(RELEASED / "bilstm.mstlink")
    depths = [d for own in model.embed(RELEASED / "input.conllu") for d in own.distances[0, 1:]]
    assert depths == pytest.approx(list(map(float, text_of("bilstm.depths").split())), abs=1e-3)
    found = stream(parsed(model, text_of("input.conllu")))
    assert mstlink.evaluate(RELEASED / "bilstm.out", found).las > 95


@pytest.mark.parametrize("name", ["bilstm", "encoder", "parser", "pipeline", "reranker"])
def test_an_old_model_is_saved_in_the_newest_version(name, tmp_path):
    load = mstlink.Reranker.load if name == "reranker" else mstlink.load
    old = load(RELEASED / f"{name}.mstlink")
    old.save(tmp_path / "new")
    assert load(tmp_path / "new").info() == old.info() | {"format_version": VERSION}
    if name == "pipeline":
        text = text_of("input.txt")
        assert parsed(load(tmp_path / "new"), text) == parsed(old, text)


def test_a_template_of_version_1_keeps_only_the_conditions_that_were_tested():
    texts = ["h.form if:m.mark if:m.long unless:h.mark distance", "m.form if:adjacent"]
    record = upgraded({"@": "Factors", "templates": {"arc": texts}}, version=1)
    assert record["templates"]["arc"] == ["h.form if:m.long unless:h.mark distance", texts[1]]
    newer = upgraded({"@": "Factors", "templates": {"arc": texts}, "every_condition": True}, 2)
    assert newer == {"@": "FactoredModel", "templates": {"arc": texts}}


def test_composed_vectors_are_the_same():
    vector = mstlink.Links.load(VERSIONS[1] / "links").composed_vector("boat", "unseen", offset=-2)
    expected = list(map(float, text_of("composed.out", VERSIONS[1]).split()))
    assert vector.tolist() == pytest.approx(expected, abs=1e-5) and any(expected)


@each_version
def test_a_model_can_still_be_explained_and_fine_tuned(folder):
    pipeline = mstlink.load(folder / "pipeline.mstlink")
    assert pipeline.explain(pipeline.parse("The keeper slept.")[0], 1).reasons
    tuned = mstlink.train(stream(conllu(BIRDS)), init=pipeline)
    assert tuned.info()["earlier_training"][0]["sentences"] == 14


def test_a_reranker_chooses_the_same_trees():
    trees = mstlink.Reranker.load(RELEASED / "reranker.mstlink").rerank(RELEASED / "input.nbest")
    assert list(trees) == text_of("reranker.out").splitlines()


@each_version
def test_links_open_whole_and_take_more_text(folder, tmp_path):
    links = mstlink.Links.load(folder / "links")
    rows = zip(
        links.heads, links.dependents, links.counts, links.rightward, links.bits, strict=True
    )
    lines = text_of("links/links.tsv", folder).splitlines()[1:]
    assert ["\t".join(map(str, row)) for row in rows] == lines
    assert links.vectors.shape == (len(links), 4)
    assert sum(links.by_head.counts) == sum(links.by_dependent.counts) == sum(links.counts)
    shutil.copytree(folder / "links", tmp_path / "links")
    again = stream(text_of("input.conllu"))
    more = mstlink.build_link_embeddings(again, tmp_path / "links", add=True, min_count=1)
    assert {link: more.counts[row] for link, row in more.index.items()} == {
        link: 2 * links.counts[row] for link, row in links.index.items()
    }


def test_clusters_open_whole():
    clusters = mstlink.Clusters.load(RELEASED / "clusters.paths")
    rows = zip(clusters.bits, clusters.words, map(str, clusters.counts), strict=True)
    assert sorted(map("\t".join, rows)) == sorted(text_of("clusters.paths").splitlines())


def test_no_released_command_flag_name_or_argument_is_gone():
    released = set((RELEASED.parent / "interface.txt").read_text().splitlines())
    assert released and released - {*interface.commands(), *interface.library()} == set()
