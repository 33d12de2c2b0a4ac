from itertools import combinations

import numpy as np
import pytest
from helpers import SAMPLE, stream
from scipy import sparse

import mstlink
from mstlink.embeddings.brown import brown_paths


def naive_brown(bigrams, counts, size):
    """The sets of words that the merges make after every word has entered the window."""

    def quality(clusters):
        member = np.array(
            [[word in cluster for word in range(len(counts))] for cluster in clusters]
        )
        pairs, totals = member @ bigrams @ member.T, member @ counts
        return (pairs * np.log(np.maximum(pairs, 1) / np.outer(totals, totals))).sum()

    def merged(clusters):
        pairs = combinations(clusters, 2)
        return max(
            ([c for c in clusters if c not in p] + [p[0] | p[1]] for p in pairs), key=quality
        )

    clusters = []
    for word in range(len(counts)):
        clusters.append(frozenset([word]))
        if len(clusters) > size:
            clusters = merged(clusters)
    hierarchy = set(clusters)
    while len(clusters) > 1:
        clusters = merged(clusters)
        hierarchy |= set(clusters)
    return hierarchy


@pytest.mark.parametrize("size", [2, 5, 8, 30])
@pytest.mark.parametrize("seed", range(4))
def test_merges_match_a_naive_version(size, seed):
    random = np.random.default_rng(seed)
    bigrams = random.integers(0, 10 ** (2 + seed), (18, 18))
    bigrams[random.random((18, 18)) >= 0.6] = 0
    counts = bigrams.sum(axis=0) + random.integers(1, 50, 18)
    paths = brown_paths(sparse.csr_array(bigrams), counts, size)
    prefixes = {path[:length] for path in paths for length in range(len(path) + 1)}
    under = {frozenset(i for i, p in enumerate(paths) if p.startswith(bits)) for bits in prefixes}
    assert under == naive_brown(bigrams, counts, size)


def test_words_with_the_same_neighbours_share_a_cluster(tmp_path):
    classes = [["the", "a"], ["dog", "cat", "old_hen"], ["runs", "eats"], ["."]]
    random = np.random.default_rng(0)
    text = "".join(" ".join(map(random.choice, classes)) + "\n" for _ in range(300)) + "once .\n"
    built = mstlink.build_brown_clusters(stream(text), tmp_path / "paths", clusters=4)
    loaded = mstlink.Clusters.load(tmp_path / "paths")
    bits = dict(zip(loaded.words, loaded.bits, strict=True))
    assert bits == dict(zip(built.words, built.bits, strict=True)) and "once" not in bits
    assert [len({bits[word] for word in words}) for words in classes] == [1] * 4
    assert len(set(bits.values())) == 4
    assert f"{bits['.']}\t.\t301\n" in (tmp_path / "paths").read_text()


def test_plain_text_needs_a_tokenizer(pipeline, tmp_path):
    with pytest.raises(mstlink.InputError, match="Give a model"):
        mstlink.build_brown_clusters(SAMPLE / "text.txt", tmp_path / "paths")
    assert not list(tmp_path.iterdir())
    clusters = mstlink.build_brown_clusters(SAMPLE / "text.txt", tmp_path / "paths", model=pipeline)
    assert clusters.words[:2] == ["the", "."]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("01\ta\t3\n02\tb\t2\n", ":2: this line is not bits"),
        ("01 a 3\n", ":1: "),
        ("\n", "no words"),
    ],
)
def test_bad_paths_files_are_refused(text, message):
    with pytest.raises(mstlink.InputError, match=message):
        mstlink.Clusters.load(stream(text))
