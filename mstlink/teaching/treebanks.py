"""Brings several treebanks to the conventions of the first, and sets dev sentences aside."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mstlink.corpora.errors import InputError
from mstlink.corpora.io.files import Source, name_of
from mstlink.corpora.io.outputs import atomic_file
from mstlink.corpora.sentence import Sentence
from mstlink.corpora.treebank import Treebank
from mstlink.training.splits import training_files

_RUN, _RUNS_PER_DEV = 5, 15  # sentences are held out in runs, one run of so many
_MAX_DEV_SENTENCES = 500
_MIN_FIRST_SHARE = 0.35
_XPOS, _FEATS, _LABEL = 4, 5, 7  # cells of CoNLL-U


@dataclass(frozen=True)
class Treebanks:
    train: list[Treebank]  # the first sets the conventions
    dev: Treebank
    names: list[str]  # of each treebank's files
    is_held_out: bool  # whether `dev` was a part of the first

    @classmethod
    def read(cls, sources: Sequence[Source], dev: Source | None, encoding: str | None) -> Treebanks:
        first, dev = training_files(sources[0], dev)
        groups = [first, *(training_files(source, "-")[0] for source in sources[1:])]
        train = [Treebank.read(files, encoding=encoding) for files in groups]
        names = [", ".join(map(_name, files)) for files in groups]
        if dev:
            return cls(train, Treebank.read([dev], encoding=encoding), names, False)
        runs = np.arange(len(train[0].sentences)) // _RUN
        if len(runs) < 2 * _RUN:
            cause = "this treebank is too small to hold out any sentences"
            raise InputError(name_of(first[0]), None, cause, "Give more, or pass --dev")
        period = max(_RUNS_PER_DEV, len(runs) // _MAX_DEV_SENTENCES)
        held_out = runs % period == 1
        return cls([train[0].select(~held_out), *train[1:]], train[0].select(held_out), names, True)

    @property
    def n_words(self) -> int:
        return sum(map(len, self.train))

    @property
    def repeats(self) -> int:
        """How often the teacher reads the first treebank, so that the others do not drown it."""
        return max(round(_MIN_FIRST_SHARE * self.n_words / len(self.train[0])), 1)

    @property
    def n_teacher_words(self) -> int:
        return self.n_words + (self.repeats - 1) * len(self.train[0])

    @property
    def sizes(self) -> list[tuple[int, int]]:
        """The sentences and words by which a teacher of these trees is known."""
        n_sentences = sum(len(treebank.sentences) for treebank in self.train)
        n_repeated = (self.repeats - 1) * len(self.train[0].sentences)
        return [(n_sentences, self.n_words), (n_sentences + n_repeated, self.n_teacher_words)]

    def sentences(self) -> Iterator[Sentence]:
        for treebank in self.train:
            yield from treebank.sentences

    def write(self, folder: Path) -> list[str]:
        """`dev.conllu`, and a file for each treebank, whose names it returns."""
        conventions = _Conventions(self.train[0])
        texts: dict[str, Iterator[str]] = {}
        texts["dev.conllu"] = map(Sentence.to_conllu, self.dev.sentences)
        for number, treebank in enumerate(self.train, 1):
            texts[f"train-{number}.conllu"] = conventions.applied(treebank)
        folder.mkdir(exist_ok=True)
        for name, sentences in texts.items():
            with atomic_file(folder / name) as stream:
                stream.write("".join(sentences).encode())
        return list(texts)[1:]


class _Conventions:
    """The XPOS tags, the kinds of features and the subtypes of labels that a treebank has."""

    def __init__(self, treebank: Treebank) -> None:
        self.xpos, self.labels, feats = (
            set(treebank[name].distinct()[0].strings()) for name in ("xpos", "label", "feats")
        )
        self.features = {_feature(item) for cell in feats for item in cell.split("|")}

    def applied(self, treebank: Treebank) -> Iterator[str]:
        """Another set of XPOS tags is left blank, and training then fills it."""
        tags = treebank["xpos"].strings()
        has_same_xpos = 2 * sum(tag in self.xpos for tag in tags) > len(tags)
        for sentence in treebank.sentences:
            rows = [row.split("\t") for row in sentence.to_conllu().split("\n")]
            for cells in rows:
                if not cells[0].isdigit():
                    continue
                if not has_same_xpos:
                    cells[_XPOS] = "_"
                items = [i for i in cells[_FEATS].split("|") if _feature(i) in self.features]
                cells[_FEATS] = "|".join(items) or "_"
                if cells[_LABEL] not in self.labels:
                    cells[_LABEL] = cells[_LABEL].partition(":")[0]
            yield "\n".join(map("\t".join, rows))


def _feature(item: str) -> str:
    return item.partition("=")[0]


def _name(file: Source) -> str:
    """With its folder, which often names the treebank."""
    return "/".join(Path(name_of(file)).absolute().parts[-2:])
