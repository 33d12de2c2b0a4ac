"""Writes a lexicon for `mstlink teach`, small enough to go into a model.

Most come from the package spacy-lookups-data, and the Japanese one from unidic-lite.
"""

import gzip
import json
import re
import struct
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path

from mstlink.corpora.io.lines import read_blocks
from mstlink.corpora.io.outputs import atomic_file

Entry = tuple[str, str, str]  # form, lemma and UPOS

_MAX_FORMS = 60_000
_MAX_JAPANESE_FORMS = 90_000
_ITALIAN_TAGS = ("adj", "adv", "noun", "verb")
_UNIDIC_TAGS = {"名詞": "NOUN", "動詞": "VERB", "形容詞": "ADJ", "形状詞": "ADJ", "副詞": "ADV"}
_FORM, _BASE = 8, 10  # among UniDic's features


def write_lexicon(code: str, raw_text: Sequence[Path], path: Path) -> None:
    text = "".join(block.decode() for file in raw_text for _, block in read_blocks(file))
    entries = _japanese(text) if code == "ja" else _commonest(list(_lookups(code)), text)
    with atomic_file(path) as stream:
        stream.writelines(("\t".join(entry) + "\n").encode() for entry in sorted(entries))


def _lookups(code: str) -> Iterator[Entry]:
    tables = {f"_{tag}": tag.upper() for tag in _ITALIAN_TAGS} if code == "it" else {"": "_"}
    for suffix, tag in tables.items():
        file = files("spacy_lookups_data") / "data" / f"{code}_lemma_lookup{suffix}.json.gz"
        for form, lemmas in json.loads(gzip.decompress(file.read_bytes())).items():
            for lemma in [lemmas] if isinstance(lemmas, str) else lemmas:
                if form.isalpha() and lemma.isalpha():
                    yield form.lower(), lemma.lower(), tag
                    yield lemma.lower(), lemma.lower(), tag


def _commonest(entries: list[Entry], text: str) -> set[Entry]:
    """The forms that the text has, and then the other forms of its commonest lemmas."""
    counts = Counter(re.findall(r"[^\W\d_]+", text.lower()))
    lemma_counts, n_forms = Counter[str](), Counter[str]()
    for form, lemma, _ in set(entries):
        lemma_counts[lemma] += counts[form]
        n_forms[lemma] += 1
    scores = Counter[str]()
    for form, lemma, _ in entries:
        scores[form] = max(scores[form], 20 * counts[form] + lemma_counts[lemma] // n_forms[lemma])
    kept = {form for form, _ in scores.most_common(_MAX_FORMS)}
    return {entry for entry in entries if entry[0] in kept}


def _japanese(text: str) -> set[Entry]:
    """The words of MeCab's dictionary that the text has, cheapest first."""
    data = (files("unidic_lite") / "dicdir" / "sys.dic").read_bytes()
    trie_size, tokens_size = struct.unpack_from("<II", data, 24)
    start = 72 + trie_size
    features = start + tokens_size
    costs: dict[Entry, int] = {}
    for *_, cost, offset, _ in struct.iter_unpack("<HHHhII", data[start:features]):
        cells = data[features + offset : data.index(b"\0", features + offset)].decode().split(",")
        form, lemma = cells[_FORM], cells[_BASE]
        if form.isalpha() and lemma.isalpha() and not form.isascii() and len(form) > 1:
            tag = "PROPN" if cells[1] == "固有名詞" else _UNIDIC_TAGS.get(cells[0], "_")
            costs[form, lemma, tag] = min(costs.get((form, lemma, tag), cost), cost)
    forms = {form for form, _, _ in costs}
    seen = {
        part for n in range(2, 9) for i in range(len(text)) if (part := text[i : i + n]) in forms
    }
    ranked = sorted(costs, key=lambda entry: (entry[0] not in seen, costs[entry]))
    kept = set(list(dict.fromkeys(form for form, _, _ in ranked))[:_MAX_JAPANESE_FORMS])
    return {entry for entry in costs if entry[0] in kept}
