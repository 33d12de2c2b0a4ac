"""Finds the pronouns that follow a verb with a hyphen and are tokens of their own, as in French.

A treebank of prose has few questions, so it shows `dit|-il` and hardly ever `peux|-tu`.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

from mstlink.training.text.running_text import RunningText

_CLITIC = re.compile(r"(?:-[^\W\d_])?-([^\W\d_]+)")  # a letter may come between, as in `a-t-il`
_WITH_HOST = re.compile(rf"(?<![\w-])([^\W\d_]+)({_CLITIC.pattern})(?![\w-])")
_MIN_CLITICS, _MIN_HOSTS = 3, 3


def hyphenated_clitics(text: RunningText, raw_text: Iterable[bytes]) -> dict[str, list[str]]:
    """Each clitic with the verbs that it follows in raw text, if the treebank cuts several."""
    forms = text.words.strings()
    words = defaultdict(set)
    for form, tag in zip(forms, text.tags, strict=True):
        words[tag].add(form.lower())
    gold = [match[1] for form in words["PRON"] if (match := _CLITIC.fullmatch(form))]
    if len(gold) < _MIN_CLITICS:
        return {}
    verbs, pronouns = words["VERB"] | words["AUX"], {*words["PRON"], *gold}
    hosts = defaultdict(set)
    matches = (_WITH_HOST.findall(block.decode(errors="ignore").lower()) for block in raw_text)
    for host, clitic, pronoun in chain.from_iterable(matches):
        if host in verbs and pronoun in pronouns:
            hosts[clitic].add(host)
    return {
        clitic: sorted(hosts[clitic])
        for clitic in sorted(hosts)
        if len(hosts[clitic]) >= _MIN_HOSTS
    }
