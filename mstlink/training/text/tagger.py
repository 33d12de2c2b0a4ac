"""Trains the linear tagger."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mstlink.corpora.formats.columns import TAG_FIELDS
from mstlink.corpora.treebank import Treebank
from mstlink.features.program import padded
from mstlink.kernels.common.joint_keys import joint_keys
from mstlink.kernels.linear.backoff import Backoff
from mstlink.stages.common.classifier import Classifier
from mstlink.stages.common.containers import by_frequency
from mstlink.stages.common.whole_tags import tag_components
from mstlink.stages.text.encoder import Encoder
from mstlink.stages.text.tagger import Tagger
from mstlink.training.candidates import (
    BackoffLevel,
    ambiguity_classes,
    frequencies,
    learn_candidates,
)
from mstlink.training.classifiers import fit_classifier, table_bits
from mstlink.training.reading import encoded, for_tagger
from mstlink.training.text.retyping import copies_of

_EPOCHS = 6
_MAX_CANDIDATES = 24
_MAX_SHARED = 128
_MIN_WORD_COUNT = 20  # a rarer word also gets the candidate tags of its suffixes
_MIN_TAG_SHARE = 0.004  # so that the commonest words, whose other tags are slips, need no scoring


def train_tagger(encoder: Encoder, gold: Treebank, templates: Sequence[str], seed: int) -> Tagger:
    """Retyped copies teach the classifier too, but the tag dictionaries do not count them."""
    words = for_tagger(encoder, encoded(encoder, gold))
    copies, origins = copies_of(encoder, gold, seed)
    items = for_tagger(encoder, copies)
    fields = [words.column(name) for name in TAG_FIELDS]
    examples, classes = by_frequency(joint_keys(column.hashes() for column in fields))
    tags = {name: words.column(name)[examples].strings() for name in TAG_FIELDS}
    rare = frequencies(words["lower"]) <= 10
    levels = [
        BackoffLevel("lower", min_count=_MIN_WORD_COUNT, min_share=_MIN_TAG_SHARE),
        BackoffLevel("suffix4 casing", min_count=50, examples=rare, max_classes=10),
        BackoffLevel("suffix3 casing", min_count=100, examples=rare, max_classes=12),
        BackoffLevel("suffix2 casing", min_count=200, examples=rare, max_classes=16),
        BackoffLevel("suffix1 casing", min_count=400, examples=rare, max_classes=20),
        BackoffLevel("shape", min_count=400, examples=rare),
        BackoffLevel("casing", min_count=1),
    ]
    if "listed" in words:
        listed = rare & (words["listed"] != 0)
        levels.insert(1, BackoffLevel("listed casing", 1 << 30, examples=listed, max_classes=6))
    table, candidates = learn_candidates(levels, words, classes)
    tag_sets, known = ambiguity_classes(words["lower"], words["tag"], share=0.03)
    assert encoder.known_words
    counts = encoder.known_words.counts
    items["known"] = known[origins]
    items["usual"] = np.maximum(counts.table.find(items["lower"]), 0) % counts.n_usages
    components = tag_components(tags, np.bincount(classes).tolist())
    classifier = Classifier(
        templates,
        class_components=components,
        candidate_classes=candidates,
        bits=table_bits(len(words) * 80, max_bits=22),
        shared=min(padded(int(components.items.max()) + 1, 16), _MAX_SHARED),
        max_candidates=_MAX_CANDIDATES,
        history={name: words[name][examples] for name in ("upos", "tag")},
    )
    lists = Backoff(table).lists(items)
    classifier = fit_classifier(classifier, items, lists, classes[origins], _EPOCHS, seed)
    return Tagger(tags, classifier, table, tag_sets, counts)
