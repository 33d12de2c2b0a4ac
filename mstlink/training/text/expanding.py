"""Trains the expander of multiword tokens.

A treebank splits its typos too: `horses` for `horse's`. So it takes more than one example to cut a
run of letters into its own letters, and many words to make an edit productive.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from random import Random
from typing import NamedTuple

import numpy as np

from mstlink.corpora.arrays import Array
from mstlink.corpora.column import Column
from mstlink.engine.expander import MAX_FRONT
from mstlink.engine.tokenizer import tokens_of
from mstlink.features.templates import built_in
from mstlink.kernels.common.joint_keys import joint_keys
from mstlink.kernels.text.spelling import hash_uncased
from mstlink.kernels.words.words import Words
from mstlink.stages.common.containers import KeyTable, Lists
from mstlink.stages.common.ranker import Ranker
from mstlink.stages.text.expander import Expander, TokenMemory
from mstlink.stages.text.known_words import KnownWords
from mstlink.training.classifiers import fit_ranker, table_bits
from mstlink.training.text.analyses import (
    NO_EDIT,
    Analysis,
    Edit,
    analyses_of,
    clitic_edit,
    productive_edits,
    unstressed,
    with_rows,
)
from mstlink.training.text.cut_evidence import MIN_CUTS, MIN_SHARE
from mstlink.training.text.running_text import GoldText, RunningText

_EPOCHS = 6
_FOLDS = 10
_MIN_CUTS_IN_CONTEXT, _ODDS_IN_CONTEXT = 2, 5  # for a doubtful token to be cut before some word
_FUNCTION_TAGS = ("ADP", "AUX", "DET", "PART", "PRON", "SCONJ")
_MAX_INVENTED = 900
_MIN_ATTESTED_HOSTS, _MIN_ATTESTED_LENGTH, _MAX_CLITIC_LENGTH = 4, 4, 3
_GRADES = (1, 2, 4, 10)  # of counts


class _Token(NamedTuple):
    """In lower case."""

    form: str
    words: str  # between tabs
    following: str


def train_expander(
    text: RunningText, raw_tokens: Column, known_words: KnownWords, seed: int
) -> Expander:
    original = GoldText.of([*chain.from_iterable(text.passages)])
    tokens, words, tags = (
        tokens_of(original.tokens, original.paragraph_bounds),
        text.words,
        text.tags,
    )
    forms = [form.lower() for form in tokens.column("form").strings()]
    gold = list(map(_Token, forms, map(str.lower, words.strings()), [*forms[1:], ""]))
    analyses = analyses_of({token[:2] for token in gold if "\t" in token.words})
    productive = productive_edits(analyses, Counter(token[:2] for token in gold))
    attested = _attested(gold, tags, productive, raw_tokens)
    productive |= {clitic_edit(clitic) for _, clitic in attested}
    productive = with_rows(productive, set(forms))
    seen = {edit for analysis in analyses.values() for edit in analysis[:2]}
    edits = [NO_EDIT, *sorted((productive | seen) - {NO_EDIT})]
    numbers = {edit: number for number, edit in enumerate(edits)}
    kinds = [numbers.get(edit.last_clitic(), numbers[edit]) for edit in edits]
    raw_pairs = _pairs(raw_tokens, {form for form, _ in analyses})
    learner = _MemoryLearner(analyses, numbers, {NO_EDIT, *productive}, raw_pairs)
    affixes, affix_edits = _affix_table(productive, numbers)
    expander = Expander(
        cuts=np.array([len(edit.cut) for edit in edits], np.int32),
        texts=[edit.text for edit in edits],
        kinds=np.array(kinds, np.int32),
        affixes=affixes,
        affix_edits=affix_edits,
        plain_letters=_plain_letters() if any(a.plained for a in analyses.values()) else None,
        memory=learner.memory(gold, tags),
        known_words=known_words,
        ranker=Ranker(built_in("raw_text")["expander"], 12),
    )
    # Each fold's candidates come from the other folds, or no token would be new to the ranker.
    bounds = np.linspace(0, len(gold), _FOLDS + 1).astype(int).tolist()
    memories = [
        learner.memory([*gold[:start], *gold[end:]], [*tags[:start], *tags[end:]])
        for start, end in pairwise(bounds)
    ]
    invented = _invented(gold, tags, productive, expander.plain_letters is not None, seed)
    invented += [_Token(host + clitic, f"{host}\t{clitic}", "") for host, clitic in attested]
    Random(seed).shuffle(invented)
    n_without_memory = len(invented) // 2
    invented += _cut_within_one_fold(gold, bounds)
    gold += invented
    # A third get a capital, and half are seen with no memory of their hosts.
    typed = [t.form if i % 3 else t.form.capitalize() for i, t in enumerate(invented)]
    all_forms = Column.join([original.tokens, Column.of(typed)])
    tokens = Words(
        {"form": all_forms}, np.append(tokens.bounds, np.arange(bounds[-1] + 1, len(gold) + 1))
    )
    stage = expander.stage()
    candidates, candidate_words = stage.listed(
        tokens,
        [*memories, learner.memory([], []), expander.memory],
        [*bounds, bounds[-1] + n_without_memory, len(gold)],
    )
    owners = np.repeat(np.arange(len(gold)), np.diff(candidates.bounds)).tolist()
    pairs = zip(owners, candidate_words, strict=True)
    is_gold = np.array([gold[token].words == found.lower() for token, found in pairs], bool)
    ranker = replace(expander.ranker, bits=table_bits(len(candidates) * 16, max_bits=18))
    return replace(expander, ranker=fit_ranker(ranker, tokens, candidates, is_gold, _EPOCHS, seed))


@dataclass(frozen=True)
class _MemoryLearner:
    analyses: Mapping[tuple[str, str], Analysis]
    numbers: Mapping[Edit, int]
    productive: set[Edit]
    raw_pairs: Counter[tuple[str, str]]  # of a token and the next

    def memory(self, gold: Sequence[_Token], tags: Sequence[str]) -> TokenMemory:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for (form, words), count in Counter(token[:2] for token in gold).items():
            counts[form][words] = count
        # A token that is never cut matters only if an edit fits it.
        affixes = self._affixes()
        kept = {
            form: ways
            for form, ways in counts.items()
            if set(ways) != {form} or form.startswith(affixes[0]) or form.endswith(affixes[1])
        }
        doubtful = {form for form, ways in kept.items() if self._is_doubtful(form, ways)}
        lists = [
            self._list(form, {form: ways[form]} if form in doubtful else ways)
            for form, ways in kept.items()
        ]
        word_tags = _commonest_tags(gold, tags)
        contexts = list(self._contexts(gold, doubtful, word_tags))
        lists += [self._list(form, kept[form]) for form, _ in contexts]
        keys = [_hashes(list(kept)), joint_keys(_hashes([c[i] for c in contexts]) for i in (0, 1))]
        table = KeyTable.of(np.concatenate(keys, dtype=np.uint64))
        hosts = KeyTable.of(_hashes(list(word_tags)), Column.of(word_tags.values()).hashes() >> 16)
        return TokenMemory(table, Lists.of(lists), hosts)

    def _affixes(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        edits = self.productive - {NO_EDIT}
        fronts = tuple(edit.cut for edit in edits if edit.is_front)
        return fronts, tuple(edit.cut for edit in edits if not edit.is_front)

    def _is_doubtful(self, form: str, ways: Counter[str]) -> bool:
        """Whether a run of letters is only ever cut into those letters, on little evidence."""
        cuts = [words for words in ways if "\t" in words]
        if not (cuts and form.isalpha()):
            return False
        for words in cuts:
            front, back, _ = self.analyses[form, words]
            if words.replace("\t", "") != form or {front, back} <= self.productive:
                return False
        n_cuts = sum(ways[words] for words in cuts)
        return n_cuts < max(MIN_CUTS, MIN_SHARE * ways.total())

    def _list(self, form: str, ways: Mapping[str, int]) -> list[int]:
        items = [_grade(ways.get(form, 0))]
        for words, count in ways.items():
            if "\t" in words:
                front, back, plained = self.analyses[form, words]
                items += [self.numbers[front], self.numbers[back], plained, _grade(count)]
        return items

    def _contexts(
        self, gold: Sequence[_Token], doubtful: set[str], word_tags: Mapping[str, str]
    ) -> Iterator[tuple[str, str]]:
        """Each doubtful token with each function word before which it is cut.

        `it's` speaks for cutting `its`, and in raw text `its` speaks against it.
        """
        cuts, wholes = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        for form, words, following in gold:
            if (letters := form.replace("'", "")) in doubtful:
                (cuts if "\t" in words else wholes)[letters, following] += 1
        for (form, following), count in self.raw_pairs.items():
            if (letters := form.replace("'", "")) in doubtful:
                (wholes if form == letters else cuts)[letters, following] += count
        for context, count in cuts.items():
            is_usual = count >= _MIN_CUTS_IN_CONTEXT + _ODDS_IN_CONTEXT * wholes[context]
            if is_usual and word_tags.get(context[1]) in _FUNCTION_TAGS:
                yield context


def _cut_within_one_fold(gold: Sequence[_Token], bounds: Sequence[int]) -> list[_Token]:
    """Multiword tokens that recur, but in no other fold, so that they never count as seen."""
    counts = Counter(token.form for token in gold)
    tokens = []
    for start, end in pairwise(bounds):
        cuts = Counter(token[:2] for token in gold[start:end] if "\t" in token.words)
        for (form, words), count in cuts.items():
            if 1 < count == counts[form]:
                tokens.append(_Token(form, words, ""))
    return tokens


def _attested(
    gold: Sequence[_Token], tags: Sequence[str], edits: set[Edit], raw_tokens: Column
) -> list[tuple[str, str]]:
    """Hosts and clitics that raw text joins with no mark, though the treebank may never do so.

    If it has `hacer|lo` and the pronoun `nos`, then `hacernos` and its like make `nos` a clitic.
    """
    hosts, clitic_tags, words = set(), set(), set()
    for token, token_tags in zip(gold, tags, strict=True):
        host, _, clitic = token.words.partition("\t")
        if token.form == host + clitic and clitic_edit(clitic) in edits:
            if token.form.isalpha() and len(clitic) > 1 and len(host) >= _MIN_ATTESTED_LENGTH:
                hosts.add(host)
                clitic_tags.add(token_tags.rpartition("\t")[2])
        elif token.words.isalpha() and 1 < len(token.words) <= _MAX_CLITIC_LENGTH:
            words.add((token.words, token_tags))
    raw_words = {form.lower() for form in raw_tokens.distinct()[0].strings()} if hosts else set()
    pairs = []
    for clitic in sorted({word for word, tag in words if tag in clitic_tags}):
        found = [(host, clitic) for host in sorted(hosts) if host + clitic in raw_words]
        if len(found) >= _MIN_ATTESTED_HOSTS:
            pairs += found
    return pairs


def _invented(
    gold: Sequence[_Token], tags: Sequence[str], edits: set[Edit], plains: bool, seed: int
) -> list[_Token]:
    """What a small treebank seldom shows of clitics that are written with no mark.

    A function word takes none, and nor does a string that is no word. Any form of a verb may take
    one if it then gets an accent.
    """
    clitics = sorted(edit.cut for edit in edits if edit.is_clitic and edit.cut.isalpha())
    random, seen = Random(seed), {token.form for token in gold}
    tokens = []
    for word, tag in _commonest_tags(gold, tags).items() if clitics else ():
        clitic = random.choice(clitics)
        stressed = unicodedata.normalize("NFC", re.sub("([aeiou])", "\\1\u0301", word, count=1))
        if tag in _FUNCTION_TAGS and word + clitic not in seen:
            tokens.append(_Token(word + clitic, word + clitic, ""))
        elif tag == "VERB" and plains and word.isascii() and stressed != word:
            tokens.append(_Token(stressed + clitic, f"{word}\t{clitic}", ""))
            no_word = stressed + word[0] + clitic
            tokens.append(_Token(no_word, no_word, ""))
    return random.sample(tokens, min(len(tokens), _MAX_INVENTED))


def _pairs(tokens: Column, firsts: set[str]) -> Counter[tuple[str, str]]:
    """Of two tokens in a row, in lower case."""
    chosen = np.flatnonzero(np.isin(hash_uncased(tokens[:-1]), _hashes(list(firsts))))
    forms, following = (map(str.lower, tokens[chosen + i].strings()) for i in (0, 1))
    return Counter(zip(forms, following, strict=True))


def _commonest_tags(gold: Sequence[_Token], tags: Sequence[str]) -> dict[str, str]:
    counts = Counter[tuple[str, str]]()
    tokens = Counter(zip((token.words for token in gold), tags, strict=True))
    for (words, word_tags), count in tokens.items():
        for pair in zip(words.split("\t"), word_tags.split("\t"), strict=True):
            counts[pair] += count
    return dict(pair for pair, _ in reversed(counts.most_common()))


def _affix_table(edits: set[Edit], numbers: Mapping[Edit, int]) -> tuple[KeyTable, Lists]:
    """It lists each affix, and each shorter one on the way to it from the token's edge."""
    lists: dict[tuple[int, int], list[int]] = {}
    for edit in sorted(edits):
        word = Words.of_forms(Column.of([edit.cut]))
        name, side = ("prefix", 0) if edit.is_front else ("suffix", MAX_FRONT)
        keys = [(side + i, int(word[f"{name}{i + 1}"][0])) for i in range(len(edit.cut))]
        for key in keys:
            lists.setdefault(key, [])
        lists[keys[-1]].append(numbers[edit])
    keys_array = np.array(list(lists), np.uint32).reshape(-1, 2)
    return KeyTable.of(joint_keys(keys_array.T)), Lists.of(list(lists.values()))


def _plain_letters() -> KeyTable:
    """The letters with an accent that marks stress, and the same letters without it."""
    plain = {}
    for code in range(0xC0, 0x500):
        if (letter := unstressed(chr(code))) != chr(code):
            plain[code] = ord(letter)
    return KeyTable.of(np.array(list(plain)), np.array(list(plain.values())))


def _grade(count: int) -> int:
    return sum(count >= least for least in _GRADES)


def _hashes(words: Sequence[str]) -> Array:
    return hash_uncased(Column.of(words))
