"""Trains the lemmatizer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from mstlink.corpora.arrays import Array, Hashes, Ints, bounds_of
from mstlink.corpora.column import Column
from mstlink.corpora.formats.columns import TAG_FIELDS
from mstlink.corpora.text.lemma_spelling import kept_kinds, lemma_spelling
from mstlink.corpora.treebank import Treebank
from mstlink.corpora.trees import parents_of
from mstlink.engine.lemma_candidates import JOINERS, LemmaCandidates
from mstlink.engine.lemmatizer import LemmaCapitals
from mstlink.features.templates import built_in
from mstlink.kernels.common.joint_keys import joint_keys
from mstlink.kernels.text.casing import (
    CAPITALISED,
    CAPITALS,
    LOWER_CASE,
    MIXED,
    NO_LETTERS,
    casings_of,
    with_casing,
)
from mstlink.kernels.text.spelling import hash_uncased
from mstlink.kernels.words.words import Words
from mstlink.stages.common.classifier import Classifier
from mstlink.stages.common.containers import Lists
from mstlink.stages.common.ranker import Ranker
from mstlink.stages.text.known_words import KnownWords
from mstlink.stages.text.lemmatizer import LemmaDictionary, Lemmatizer
from mstlink.training.classifiers import fit_classifier, fit_ranker, table_bits
from mstlink.training.text.edit_scripts import scripts_between
from mstlink.training.text.lemma_tables import learn_dictionary, lexicon_of
from mstlink.training.text.retyping import Copies

_EPOCHS = 5
_FOLDS = 5
_LISTED_WORDS = 10  # in training, one word in this many is also in a lexicon


def train_lemmatizer(
    gold: Words, tags: Mapping[str, Column], copies: Copies, known: KnownWords, seed: int
) -> tuple[Lemmatizer, Column]:
    """The lemmatizer, and each word's lemma as a dictionary of the other folds gives it.

    The ranker learns from those candidates too, or no word would ever be new to it. It reads the
    jackknifed `tags`, and the dictionary has the gold ones.
    """
    kept = kept_kinds(gold.column("typed"), gold.column("lemma"))
    gold_words = _spelled(gold, gold.columns(TAG_FIELDS), kept)
    words = _spelled(gold, tags, kept)
    forms, lemmas = words.column("form"), gold.column("lemma")
    lemmas = forms.where(lemmas.is_blank(), lemmas)
    scripts, gold_scripts = scripts_between(forms, lemmas)
    gold_lemmas, gold_casings = hash_uncased(lemmas), casings_of(lemmas)

    def dictionary_of(index: Array) -> LemmaDictionary:
        answers = gold_scripts[index], gold_lemmas[index], gold_casings[index]
        return learn_dictionary(gold_words.select(index), scripts, *answers)

    every = np.arange(len(words), dtype=np.int32)
    folds = np.array_split(every, min(_FOLDS, len(words)))
    fold_bounds = bounds_of(list(map(len, folds))).tolist()
    dictionaries = [
        dictionary_of(np.delete(every, fold) if len(folds) > 1 else every) for fold in folds
    ]
    lexicons = []
    if known.lexicon:
        # A small lexicon shares too few words with the treebank to show what an entry is worth.
        listed = np.flatnonzero(words["uncased"] % _LISTED_WORDS == 0)
        pretended = lexicon_of(forms[listed], lemmas[listed], gold.column("upos")[listed])
        lexicons = [known.lexicon, pretended]

    candidates = LemmaCandidates(scripts, known.counts, lexicons)
    hashes = candidates.by_folds(words, dictionaries, fold_bounds)
    is_gold = hashes == gold_lemmas.repeat(np.diff(candidates.table.bounds))
    ranker = Ranker(built_in("raw_text")["lemmatizer"], table_bits(len(hashes) * 4, max_bits=19))
    ranker = fit_ranker(ranker, words, candidates.table, is_gold, _EPOCHS, seed)

    if lexicons:
        candidates = LemmaCandidates(scripts, known.counts, lexicons[:1])
        candidates.by_folds(words, dictionaries, fold_bounds)
    candidates.put_best(words, ranker.kernel())
    letters = words.column("lemma")
    hashes = hash_uncased(letters)
    keys = joint_keys([hashes, words["upos"]])
    pairs = zip(folds, dictionaries, strict=True)
    usual = np.concatenate([dictionary.casings.find(keys[fold]) for fold, dictionary in pairs])

    origins = copies.origins
    examples = _spelled(copies.words, {name: tags[name][origins] for name in TAG_FIELDS}, kept)
    wanted = gold_casings[origins]
    # Whether a name that is typed in lower case has a capital is for the treebank to say.
    is_copy = np.arange(len(origins)) >= len(words)
    wanted[is_copy & (casings_of(examples.column("form")) == LOWER_CASE)] = -1
    capitals = LemmaCapitals(known.counts)
    casing = _train_casing(capitals, examples, hashes[origins], usual[origins], wanted, seed)
    capitals.describe(words, hashes, usual)
    lemmatizer = Lemmatizer(kept, scripts, dictionary_of(every), ranker, casing)
    return lemmatizer, with_casing(letters, capitals.predict(words, casing.kernel()))


def with_own_lemmas(gold: Treebank) -> Treebank:
    """Each word's lemma, without the parts that come from other words.

    Some treebanks give `reed` in `reed ... uit` the lemma `uit_rijden`, and UD gives `any` in
    `any where` the lemma `anywhere`. The lemmatizer sees no tree, so it would add such parts to
    words that have none.
    """
    forms, lemmas = gold["form"].strings(), gold["lemma"].strings()
    parents = parents_of(gold.heads, gold.bounds)
    for word, label in enumerate(gold["label"].strings()):
        if label == "goeswith" and parents[word] >= 0:
            lemmas[parents[word]] = forms[parents[word]]
        elif label == "compound:prt" and parents[word] >= 0:
            verb, particle = parents[word], forms[word].lower()
            if lemmas[verb].startswith(particle) and not forms[verb].lower().startswith(particle):
                lemmas[verb] = lemmas[verb][len(particle) :].lstrip(JOINERS) or lemmas[verb]
    return gold.with_columns({"lemma": Column.of(lemmas)})


def _spelled(words: Words, tags: Mapping[str, Column], kept: Sequence[str]) -> Words:
    """The words as their lemmas are spelled, with the capitals that were typed."""
    forms = lemma_spelling(words.column("typed"), kept)
    return Words({**tags, "form": forms, "style": words.column("style")}, words.bounds)


def _train_casing(
    capitals: LemmaCapitals, words: Words, lemmas: Hashes, usual: Ints, gold: Ints, seed: int
) -> Classifier:
    """`gold` is the casing of each word's lemma, or -1 to skip the word."""
    lists = capitals.describe(words, lemmas, usual)
    typed = casings_of(words.column("form"))
    as_typed = ((gold == typed) & (gold != LOWER_CASE)) | (gold == NO_LETTERS)
    classifier = Classifier(
        built_in("raw_text")["lemma_casing"],
        class_components=Lists.of([[0], [1, 4], [2, 4], [3, 4]]),  # 4 is to have capitals
        candidate_classes=Lists.of([[LOWER_CASE], [MIXED, LOWER_CASE, CAPITALISED, CAPITALS]]),
        bits=table_bits(len(words) * 2, max_bits=18),
    )
    return fit_classifier(classifier, words, lists, np.where(as_typed, MIXED, gold), _EPOCHS, seed)
