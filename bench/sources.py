"""Finds an experiment's files from its options, converting the paper's own data where given."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from mstlink.bench.result_cache import ResultCache
from mstlink.bench.study import Study
from mstlink.corpora.constituency.conversion import convert
from mstlink.corpora.errors import InputError, UsageError
from mstlink.corpora.io.files import files_in

WSJ_SECTIONS = "0200-2199,2200-2299,2300-2399"
_SPLITS = ("train", "dev", "test")


def corpus_of(data: Path | None, corpus: Sequence[Path]) -> list[Path]:
    if not (corpus or data):
        raise UsageError("No raw text was given. Pass --corpus or --data.")
    return [file for path in corpus or [Path(data or "") / "text"] for file in files_in(path)]


def study_of(
    *,
    data: Path | None,
    out: Path,
    corpus: Sequence[Path],
    wsj: Path | None,
    sections: str,
    bllip: Path | None,
    punct: str | None,
    clusters: int,
    jobs: int,
    **split_files: Path | None,
) -> Study:
    """`split_files` has the options train, dev, test and ood."""
    splits = {}
    if wsj:
        splits = _wsj_splits(wsj, sections, out)
    elif data and not split_files["train"]:
        splits = {split: data / "ud" / "en_ewt" / f"{split}.conllu" for split in _SPLITS}
        for split, name in (("ood", "test"), ("ood-dev", "dev")):
            gum = data / "ud" / "en_gum" / f"{name}.conllu"
            if gum.exists() and not split_files["ood"]:
                splits[split] = gum
    splits |= {split: file for split in (*_SPLITS, "ood") if (file := split_files[split])}
    if not set(_SPLITS) <= set(splits):
        raise UsageError("Give --data, or --wsj, or all of --train, --dev and --test.")
    texts = []
    if bllip:
        texts.append(_converted("bllip", files_in(bllip), out))
    if corpus or not bllip:
        texts += corpus_of(data, corpus)
    return Study(out, splits, texts, punct or ("ptb" if wsj else "ud"), clusters, jobs)


def _wsj_splits(wsj: Path, sections: str, out: Path) -> dict[str, Path]:
    parts = wsj_files(wsj, sections).items()
    return {split: _converted(f"wsj-{split}", files, out) for split, files in parts}


def wsj_files(wsj: Path, sections: str) -> dict[str, list[Path]]:
    """The files of train, dev and test."""
    if not re.fullmatch(r"\d+-\d+,\d+-\d+,\d+-\d+", sections):
        raise UsageError(f"sections is {sections!r}. Give three ranges, such as {WSJ_SECTIONS}.")
    matches = ((re.match(r"wsj_(\d{4})\.mrg", file.name.lower()), file) for file in files_in(wsj))
    numbered = [(int(match[1]), file) for match, file in matches if match]
    splits = {}
    for split, span in zip(_SPLITS, sections.split(","), strict=True):
        first, last = map(int, span.split("-"))
        files = [file for number, file in numbered if first <= number <= last]
        if not files:
            cause = f"there is no file from wsj_{first:04}.mrg to wsj_{last:04}.mrg here"
            raise InputError(str(wsj), None, cause, "Check the folder, or set --sections")
        splits[split] = files
    return splits


def _converted(name: str, files: Sequence[Path], out: Path) -> Path:
    cache = ResultCache(out / name, files, {})
    cache.get("conversion", partial(convert, files, cache.folder / "trees.conllu"))
    return cache.folder / "trees.conllu"
