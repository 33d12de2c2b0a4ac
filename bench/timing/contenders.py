"""The systems that the speed benchmark times: trained, scored, and ready to run."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

import mstlink
from mstlink.bench.accuracy import score
from mstlink.bench.cells import Cells
from mstlink.bench.process import MSTLINK, Usage, measure
from mstlink.corpora.errors import warn

_PEERS = Path(__file__).parent.parent / "peers"
# UDPipe 1's published UAS and LAS on EWT in UD 2.5, from gold tags and from raw text.
_PUBLISHED = {"tagged": (88.1, 86.2), "text": (80.2, 77.0)}


@dataclass(frozen=True)
class Contender:
    name: str
    input: str  # tagged or text
    command: Callable[[Path, Path], Sequence[object]]  # for an input and an output
    model: Path | None = None
    training: str | None = None
    accuracy: tuple[float, float] | None = None
    is_peer: bool = False
    cores: int = 1


def ours(cells: Cells, treebank: Path, links: Path | None) -> Iterator[Contender]:
    train, dev, test = (treebank / f"{split}.conllu" for split in ("train", "dev", "test"))

    def made(name: str, input: str, *making: object) -> Contender:
        model = cells.folder / f"{input}-{name.replace(' ', '-').replace(',', '')}.mstlink"

        def make() -> tuple[float, float, float]:
            seconds = measure([*MSTLINK, *making, "-o", model], cores=1)["seconds"]
            scores = score(mstlink.load(model), test, "raw" if input == "text" else "gold")
            return seconds, scores["uas"], scores["las"]

        seconds, uas, las = cells.get(model.stem, make)
        training = f"{seconds:.0f} s" if making[0] == "train" else None
        return Contender(f"mstlink {name}", input, _parse(model, 1), model, training, (uas, las))

    for input, tags in (("tagged", "gold"), ("text", "predicted")):
        training = ("train", train, "--dev", dev, "--tags", tags)
        yield (default := made("default", input, *training))
        assert default.model
        threads = _parse(default.model, 2)
        yield replace(default, name="mstlink default, 2 threads", command=threads, cores=2)
        yield made("fast", input, *training, "--preset", "fast")
        if input == "tagged":
            yield made("non-projective", input, *training, "--decoder", "nonprojective")
        else:
            yield made("compacted", input, "compact", default.model)
        if links:
            yield made("with links", input, *training, "--links", links)


def _parse(model: Path, jobs: int) -> Callable[[Path, Path], Sequence[object]]:
    return lambda source, out: [*MSTLINK, "parse", "-m", model, source, "-o", out, "--jobs", jobs]


def peers(cells: Cells, treebank: Path, udpipe_model: Path | None) -> Iterator[Contender]:
    if find_spec("ufal") and find_spec("ufal.udpipe"):
        yield from _udpipe(
            *((udpipe_model, None) if udpipe_model else _brief_udpipe(cells, treebank))
        )
    else:
        warn("UDPipe is not installed, so there are no ratios to it. Install the extra `peers`.")
    if find_spec("spacy") and find_spec("en_core_web_sm"):
        script = (sys.executable, _PEERS / "run_spacy.py")
        yield Contender("spaCy small", "text", lambda *files: [*script, *files], is_peer=True)


def _udpipe(model: Path, training: str | None) -> Iterator[Contender]:
    def run(*options: str) -> Callable[[Path, Path], Sequence[object]]:
        script = (sys.executable, _PEERS / "run_udpipe.py", "parse", model)
        return lambda source, out: [*script, source, out, *options]

    for input, format in (("tagged", "conllu"), ("text", "text")):
        spent = training if input == "text" else None
        yield Contender("UDPipe", input, run(format), model, spent, _PUBLISHED[input], is_peer=True)
    yield Contender("UDPipe greedy", "tagged", run("conllu", "beam_search=1"), model, is_peer=True)


def _brief_udpipe(cells: Cells, treebank: Path) -> tuple[Path, str]:
    """One pass over a quarter of the treebank: good for timing, and not for accuracy."""
    quarter, model = cells.folder / "quarter.conllu", cells.folder / "brief.udpipe"

    def train() -> Usage:
        sentences = list(mstlink.read(treebank / "train.conllu"))[::4]
        quarter.write_text("".join(map(str, sentences)), "utf-8")
        return measure([sys.executable, _PEERS / "run_udpipe.py", "train", quarter, model], cores=1)

    return model, f"{cells.get('udpipe', train)['seconds']:.0f} s, for one pass over a quarter"
