"""Finds an experiment's files from its options, converting the paper's own data where given."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from mstlink.bench.cells import Cells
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
    **given: Path | None,
) -> Study:
    """`given` has train, dev, test and ood."""
    splits = {}
    if wsj:
        splits = _wsj_splits(wsj, sections, out)
    elif data and not given["train"]:
        splits = {split: data / "ud" / "en_ewt" / f"{split}.conllu" for split in _SPLITS}
        splits |= {"ood": gum} if (gum := data / "ud/en_gum/test.conllu").exists() else {}
    splits |= {split: file for split in (*_SPLITS, "ood") if (file := given[split])}
    if not set(_SPLITS) <= set(splits):
        raise UsageError("Give --data, or --wsj, or all of --train, --dev and --test.")
    texts = [*([_converted("bllip", files_in(bllip), out)] if bllip else [])]
    texts += corpus_of(data, corpus) if corpus or not bllip else []
    return Study(out, splits, texts, punct or ("ptb" if wsj else "ud"), clusters, jobs)


def _wsj_splits(wsj: Path, sections: str, out: Path) -> dict[str, Path]:
    parts = wsj_files(wsj, sections).items()
    return {split: _converted(f"wsj-{split}", files, out) for split, files in parts}


def wsj_files(wsj: Path, sections: str) -> dict[str, list[Path]]:
    """The files of train, dev and test."""
    if not re.fullmatch(r"\d+-\d+,\d+-\d+,\d+-\d+", sections):
        raise UsageError(f"sections is {sections!r}. Give three ranges, such as {WSJ_SECTIONS}.")
    found = ((re.match(r"wsj_(\d{4})\.mrg", file.name.lower()), file) for file in files_in(wsj))
    numbered, splits = [(int(match[1]), file) for match, file in found if match], {}
    for split, span in zip(_SPLITS, sections.split(","), strict=True):
        first, last = map(int, span.split("-"))
        files = [file for number, file in numbered if first <= number <= last]
        if not files:
            cause = f"there is no file from wsj_{first:04}.mrg to wsj_{last:04}.mrg here"
            raise InputError(str(wsj), None, cause, "Check the folder, or set --sections")
        splits[split] = files
    return splits


def _converted(name: str, files: Sequence[Path], out: Path) -> Path:
    cells = Cells(out / name, files, {})
    cells.get("conversion", partial(convert, files, cells.folder / "trees.conllu"))
    return cells.folder / "trees.conllu"
