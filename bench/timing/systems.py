"""The systems in the race: trained, scored, and ready to run."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import mstlink
from mstlink.bench.accuracy import score, text_of
from mstlink.bench.process import MSTLINK, Usage, measure
from mstlink.bench.result_cache import ResultCache
from mstlink.corpora.errors import InputError, UsageError

_PEERS = Path(__file__).parent.parent / "peers"
_UDPIPE = (sys.executable, _PEERS / "run_udpipe.py")
_SPACY = (sys.executable, _PEERS / "run_spacy.py")
UDPIPE_WORDS = 50_000  # to train on
_CALLS = """
import pathlib, sys, timeit, mstlink
pipeline = mstlink.load(sys.argv[1])
for line in pathlib.Path(sys.argv[2]).read_text("utf-8").splitlines():
    print(timeit.timeit(lambda: pipeline.parse(line), number=1))
"""


@dataclass(frozen=True)
class System:
    name: str
    parse: Callable[[Path, Path], Sequence[object]]  # the command for an input and an output
    calls: Sequence[object] | None  # given a file, it prints the seconds of a call on each line
    model: Path | None = None
    training_seconds: float | None = None
    accuracy: tuple[float, float] | None = None
    is_peer: bool = False
    cores: int = 1


@dataclass(frozen=True)
class Splits:
    train: Path
    dev: Path | None
    test: Path

    @classmethod
    def in_folder(cls, folder: Path) -> Splits:
        """A treebank with no training set trains on its dev set."""
        train, dev, test = (
            min(folder.glob(f"*{split}.conllu*"), default=None)
            for split in ("train", "dev", "test")
        )
        if not train:
            train, dev = dev, None
        if not (train and test):
            cause = "there is no test.conllu here, or neither train.conllu nor dev.conllu"
            raise InputError(str(folder), None, cause, "Give a treebank's folder")
        return cls(train, dev, test)


def ours(
    cache: ResultCache, name: str, model: Path, test: Path, training_seconds: float | None = None
) -> System:
    scores = cache.get(f"scores of {name}", lambda: score(mstlink.load(model), test, "raw"))
    calls = (sys.executable, "-c", _CALLS, model)
    return System(name, _parse(model, 1), calls, model, training_seconds, _accuracy(scores))


def on_two_threads(system: System) -> System:
    assert system.model
    return System(f"{system.name}, 2 threads", _parse(system.model, 2), None, cores=2)


def preset(cache: ResultCache, name: str, splits: Splits) -> System:
    model = cache.folder / f"{name}.mstlink"
    dev = ("--dev", splits.dev) if splits.dev else ()
    command = [*MSTLINK, "train", splits.train, *dev, "--preset", name, "--jobs", 1, "-o", model]
    usage = cache.get(f"training of {name}", partial(measure, command, cores=1))
    return ours(cache, f"{name} preset", model, splits.test, usage["cpu_seconds"])


def _parse(model: Path, jobs: int) -> Callable[[Path, Path], Sequence[object]]:
    options = ("--format", "text", "--newlines", "break", "--jobs", jobs)
    return lambda source, out: [*MSTLINK, "parse", "-m", model, source, "-o", out, *options]


def _accuracy(scores: dict[str, Any]) -> tuple[float, float]:
    return scores["uas"], scores["las"]


def spacy(model: str) -> System:
    """`model` is a package's name or a folder."""
    is_package = model.isidentifier() and find_spec(model)
    if not (find_spec("spacy") and (is_package or Path(model).is_dir())):
        raise UsageError(f"spaCy or its model {model} is not installed. Install both.")
    return System(
        f"spaCy {version('spacy')}, {Path(model).name}",
        lambda source, out: [*_SPACY, "parse", model, source, out],
        (*_SPACY, "calls", model),
        is_peer=True,
    )


def check_udpipe() -> None:
    if not (find_spec("ufal") and find_spec("ufal.udpipe")):
        raise UsageError("UDPipe is not installed. Install the extra `peers`, or pass --no-udpipe.")


def udpipe(cache: ResultCache, splits: Splits, given: Path | None) -> System:
    """Only a model that is `given` is scored. One that is trained here is good for timing alone."""
    model = given or cache.folder / "brief.udpipe"

    def parse(source: Path, out: Path) -> Sequence[object]:
        return [*_UDPIPE, "parse", model, source, out]

    def train() -> Usage:
        sentences = list(mstlink.read(splits.train))
        step = max(round(sum(map(len, sentences)) / UDPIPE_WORDS), 1)
        part = cache.folder / "brief.conllu"
        part.write_text("".join(map(str, sentences[::step])), "utf-8")
        return measure([*_UDPIPE, "train", part, model], cores=1)

    def scores() -> dict[str, Any]:
        text, parsed = cache.folder / "test.txt", cache.folder / "test.conllu"
        text.write_text(text_of(splits.test), "utf-8")
        measure(parse(text, parsed))
        return mstlink.evaluate(splits.test, parsed).to_dict()

    if not given:
        cache.get("training of UDPipe", train)
    return System(
        f"UDPipe {'.'.join(version('ufal.udpipe').split('.')[:2])}",
        parse,
        (*_UDPIPE, "calls", model),
        given,
        accuracy=_accuracy(cache.get("scores of UDPipe", scores)) if given else None,
        is_peer=True,
    )
