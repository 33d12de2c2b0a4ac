"""Finds the edit scripts that turn a treebank's words into their lemmas."""

from __future__ import annotations

from difflib import SequenceMatcher
from itertools import starmap
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from mstlink.corpora.arrays import Ints, Mask
from mstlink.corpora.column import Column
from mstlink.kernels.common.joint_keys import joint_keys
from mstlink.kernels.text.casing import LOWER_CASE, with_casing
from mstlink.kernels.words.words import Words
from mstlink.stages.text.edit_scripts import EditScripts
from mstlink.training.candidates import BackoffLevel, frequencies

_RARE = 5


class EditScript(NamedTuple):
    lower: bool = False  # whether the word is first put in lower case
    cut_front: int = 0
    cut_back: int = 0
    prefix: str = ""
    suffix: str = ""


def script_between(source: str, target: str) -> EditScript:
    """The script that keeps the longest stretch of `source`, favouring its start."""
    start = target_start = 0
    size = len(commonprefix([source, target]))
    if size < 3 and size < len(source):
        match = SequenceMatcher(a=source[:100], b=target[:100], autojunk=False).find_longest_match()
        if match.size >= 3:
            start, target_start, size = match
    return EditScript(
        cut_front=start,
        cut_back=len(source) - start - size,
        prefix=target[:target_start],
        suffix=target[target_start + size :],
    )


def scripts_between(sources: Column, targets: Column) -> tuple[EditScripts, Ints]:
    """The scripts, and the number of the one that turns each source into its target, case aside."""
    lower = np.full(len(sources), LOWER_CASE)
    sources, targets = with_casing(sources, lower), with_casing(targets, lower)
    _, examples, pairs = np.unique(
        joint_keys([sources.hashes(), targets.hashes()]), return_index=True, return_inverse=True
    )
    distinct = list(zip(sources[examples].strings(), targets[examples].strings(), strict=True))
    found = starmap(script_between, distinct)
    numbers = {EditScript(): 0}
    scripts = [numbers.setdefault(script, len(numbers)) for script in found]
    cuts = [(script.lower, script.cut_front, script.cut_back) for script in numbers]
    affixes = [affix for script in numbers for affix in (script.prefix, script.suffix)]
    return EditScripts(np.array(cuts, np.int32), affixes), np.array(scripts, np.int32)[pairs]


def affix_levels(
    scripts: EditScripts, gold: Ints, examples: Mask, tag: str, min_share: float = 0
) -> list[BackoffLevel]:
    """The levels at which a new word finds its candidate scripts. `tag` ends each key."""
    front, back = scripts.cuts[gold, 1], scripts.cuts[gold, 2]
    prefixed = examples & (front > 0)
    levels = [
        BackoffLevel(f"prefix2 suffix1{tag}", min_count=1 << 30, examples=prefixed, max_classes=3)
    ]
    for size in range(6, 0, -1):
        # A script is a candidate only for a suffix that contains all that it cuts.
        fits = examples & (back <= size) & (front == 0)
        levels.append(
            BackoffLevel(
                f"suffix{size}{tag}",
                min_count=60,
                examples=fits,
                max_classes=8,
                min_share=min_share,
            )
        )
    uncut = examples & (back + front == 0)
    return [*levels, BackoffLevel(f"casing{tag}", min_count=1, examples=uncut, max_classes=3)]


def rare_words(words: Words) -> Mask:
    """The words that are the most like those that training has not seen."""
    rare: Mask = frequencies(words["lower"]) <= 4 * _RARE
    return rare
