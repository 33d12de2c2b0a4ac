"""The two promises: released files still open, and released names still work.

Nothing in released/ may change, but that interface.txt grows. A new format version gets a folder
of its own. The models were trained on the folder's input.conllu, and the reranker on toy_lists.py.
"""

import re
import shutil
from itertools import product

import interface
import pytest
from helpers import BIRDS, RELEASED, conllu, parsed, stream

import mstlink
from mstlink.storage.modelfile import model_digest, model_file_parts

PROBABILITY = re.compile(r"(?<=Prob=)[\d.]+|(?<=prob = )\S+")


VERSIONS = [RELEASED, RELEASED.with_name("2")]
each_version = pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)


def text_of(name, folder=RELEASED):
    return (folder / name).read_text("utf-8")


@pytest.mark.parametrize(
    ("folder", "name"),
    [*product(VERSIONS, ["pipeline", "compacted"]), (VERSIONS[1], "accurate")],
)
def test_a_pipeline_gives_the_same_trees_and_probabilities(folder, name):
    model = mstlink.load(folder / f"{name}.mstlink")
    assert model.info()["format_version"] == int(folder.name)
    found = parsed(model, text_of("input.txt", folder), confidence=True)
    expected = text_of(f"{name}.out", folder)
    assert PROBABILITY.sub("", found) == PROBABILITY.sub("", expected)
    ours, theirs = (list(map(float, PROBABILITY.findall(text))) for text in (found, expected))
    assert ours == pytest.approx(theirs, abs=1e-3) and ours


@pytest.mark.parametrize("name", ["parser", "encoder"])
def test_a_parser_gives_the_same_trees(name, monkeypatch):
    if name != "parser":  # in 32-bit floats on any machine
        monkeypatch.setattr("mstlink.neural.precision._is_native", lambda kind: False)
    model = mstlink.load(RELEASED / f"{name}.mstlink")
    assert parsed(model, text_of("input.conllu")) == text_of(f"{name}.out")


def test_a_distance_parser_gives_the_same_geometry(monkeypatch):
    """Its trees can tie exactly, and then the machine's rounding chooses among them."""
    monkeypatch.setattr("mstlink.neural.precision._is_native", lambda kind: False)
    model = mstlink.load(RELEASED / "bilstm.mstlink")
    depths = [d for own in model.embed(RELEASED / "input.conllu") for d in own.distances[0, 1:]]
    assert depths == pytest.approx(list(map(float, text_of("bilstm.depths").split())), abs=1e-3)
    found = stream(parsed(model, text_of("input.conllu")))
    assert mstlink.evaluate(RELEASED / "bilstm.out", found).las > 95


@pytest.mark.parametrize("name", ["bilstm", "encoder", "parser", "pipeline", "reranker"])
def test_a_model_written_again_has_the_same_bytes(name):
    """Finished shards record their model's digest, so not even the order of fields may change."""
    path = RELEASED / f"{name}.mstlink"
    model = mstlink.Reranker.load(path) if name == "reranker" else mstlink.load(path)
    assert b"".join(model_file_parts(model)) == path.read_bytes()


def test_a_model_of_version_2_written_again_has_the_same_bytes():
    path = VERSIONS[1] / "pipeline.mstlink"
    assert b"".join(model_file_parts(mstlink.load(path))) == path.read_bytes()


def test_composed_vectors_are_the_same():
    vector = mstlink.Links.load(VERSIONS[1] / "links").composed_vector("boat", "unseen", offset=-2)
    expected = list(map(float, text_of("composed.out", VERSIONS[1]).split()))
    assert vector.tolist() == pytest.approx(expected, abs=1e-5) and any(expected)


def test_a_compacted_model_keeps_its_digest():
    digest = model_digest(mstlink.load(RELEASED / "compacted.mstlink"))
    assert digest.startswith("c55e234e0628ce5a9006fb47")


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
