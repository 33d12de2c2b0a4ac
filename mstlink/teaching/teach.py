"""Checks the inputs of teaching, plans it, and puts its record in the model."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Unpack

from mstlink.corpora.errors import InputError, UsageError
from mstlink.corpora.io.extensions import check_model_name
from mstlink.corpora.io.files import PathLike, as_sources, path_of
from mstlink.corpora.io.outputs import check_writable, is_written_in_place
from mstlink.log import log
from mstlink.pipelines.geometry import check_installed
from mstlink.pipelines.pipeline import Pipeline
from mstlink.stages.text.language import Language
from mstlink.teaching.options import TeachingKeywords, TeachingOptions
from mstlink.teaching.plan import Sizes, plan_for
from mstlink.teaching.raw_text import checked_size, raw_files
from mstlink.teaching.treebanks import Treebanks
from mstlink.teaching.work_folder import work_folder_at
from mstlink.training.splits import kept_files
from mstlink.training.text.known_words import read_lexicon


def teach(
    treebank: PathLike | Sequence[PathLike],
    raw_text: PathLike | Sequence[PathLike],
    output: PathLike,
    dev: PathLike | None = None,
    **options: Unpack[TeachingKeywords],
) -> Pipeline:
    """Trains a fast model on a treebank, and on raw text that a large neural teacher has parsed.

    It needs the extra `geometry`. If a run is stopped, the same call carries on.

    Parameters
    ----------
    treebank : path, or a list of them
        Files or folders, as for `train`. The model writes the conventions of the first.
    raw_text : path, or a list of them
        Files or folders of plain text in the same language. A million words is a good start.
    output : path
        The model file to write.
    dev : path, optional
        Held-out trees. By default, the first folder's dev file, or else a part of that treebank.
    **options
        The flags of `mstlink teach`, with `_` in place of `-`. The commonest are `hours`, the time
        to fit the work into; `teacher`, a Hugging Face encoder's name or a trained teacher's file;
        and `work_folder`, where the teacher and the other results of each step are then kept.

    Returns
    -------
    Pipeline
        The model that was written. Its `info()["teaching"]` has the plan and the dev scores.

    Examples
    --------
    >>> mstlink.teach("train.conllu", "text.txt", "taught.mstlink", hours=1)  # doctest: +SKIP
    """
    settings = TeachingOptions(**options)
    check_installed(encoder=True)
    paths, files = _paths(treebank), raw_files(raw_text)
    _check_output(output, [*kept_files(paths), dev, *files], settings)
    treebanks = Treebanks.read(paths, dev, settings.encoding)
    language = Language.of(sentence.text for sentence in treebanks.sentences())
    raw_bytes = sum(checked_size(file, language, settings.encoding) for file in files)
    if not raw_bytes:
        raise InputError(str(files[0]), None, "there is no text here", "Give plain text")
    if settings.lexicon is not None:
        read_lexicon(settings.lexicon, settings.encoding, treebanks.train[0])
    from mstlink.teaching.measuring import sizes_of
    from mstlink.teaching.steps import Teaching

    folder = settings.work_folder or Path(output).with_name(f".{Path(output).name}.teaching")
    with work_folder_at(folder) as work:
        sources = [*paths, dev and Path(dev), settings.encoding]
        written = work.step("treebanks", sources, treebanks.write, "Preparing the treebanks")

        def measure(path: Path) -> None:
            path.write_text(json.dumps(sizes_of(treebanks, raw_bytes, settings)._asdict()))

        # The machine is measured once, so that a resumed run has the same plan.
        teacher = Path(settings.teacher)
        inputs = [written, files, teacher if teacher.exists() else str(settings.teacher)]
        measured = work.step("sizes.json", inputs, measure, "Opening the teacher")
        sizes = Sizes(**json.loads(measured.path.read_text()))
        plan = plan_for(sizes, settings)
        log.info(plan.summary(sizes, settings))
        teaching = Teaching(
            work=work,
            treebanks=written,
            repeats=treebanks.repeats,
            raw_text=files,
            plan=plan,
            options=settings,
        )
        student, raw_words, scores = teaching.run()
        student = student.compact(settings.max_size)
        scores["student"] = teaching.scores(student)
        record = asdict(plan) | {
            "teacher": _last_name(settings.teacher),
            "treebanks": list(zip(treebanks.names, map(len, treebanks.train), strict=True)),
            "raw_words": raw_words,
            "held_out_words": len(treebanks.dev) if treebanks.is_held_out else 0,
            "dev": scores,
        }
        metadata = {**student.metadata, "licence": settings.licence, "teaching": record}
        credit = settings.credit
        metadata["credit"] = [credit] if isinstance(credit, str) else list(credit)
        metadata["training"] = metadata["training"] | {"files": treebanks.names}
        student = replace(student, metadata=metadata)
        student.save(output)
        log.info(_table(scores))
        if settings.work_folder is None:
            work.clear()
    if settings.work_folder is None and Path(folder).exists() and not any(Path(folder).iterdir()):
        Path(folder).rmdir()
    return student


def _paths(treebank: PathLike | Sequence[PathLike]) -> list[Path]:
    paths = list(map(path_of, as_sources(treebank)))
    if not paths or any(path is None or path.is_fifo() for path in paths):
        raise UsageError("The treebank is read more than once. Give files, not a pipe.")
    return [path for path in paths if path]


def _check_output(
    output: PathLike, inputs: Sequence[PathLike | None], options: TeachingOptions
) -> None:
    check_model_name(output)
    if output == "-" or is_written_in_place(output):
        raise UsageError("Teaching takes long, and keeps its work beside the model. Name a file.")
    check_writable(output, [*inputs, options.lexicon, options.teacher])


def _last_name(teacher: PathLike) -> str:
    """A name on the hub stays whole. A work folder's teacher is known by that folder."""
    path = Path(os.path.normpath(teacher))
    if path.name == "teacher.mstlink":
        return "/".join(path.parts[-2:])
    return path.name if path.exists() else str(teacher)


def _table(scores: dict[str, dict[str, Any]]) -> str:
    lines = ["On dev, from gold tokens:", f"  {'':10}{'UPOS':>8}{'FEATS':>8}{'UAS':>8}{'LAS':>8}"]
    for name, values in scores.items():
        lines.append(f"  {name:10}" + "".join(f"{value:8.2f}" for value in values.values()))
    return "\n".join(lines)
