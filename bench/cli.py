"""`mstlink bench`. An experiment's module is loaded when it is run, since it needs the extras."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, TypeAlias

import click

from mstlink.bench.origin import check_same_code, code_name, with_origin
from mstlink.bench.sources import WSJ_SECTIONS, corpus_of, study_of
from mstlink.bench.study import FAMILIES, ROWS
from mstlink.corpora.errors import UsageError
from mstlink.corpora.evaluation.scoring import CONVENTIONS
from mstlink.corpora.io.outputs import check_output, make_folder
from mstlink.corpora.options import byte_size, check_choice, listed
from mstlink.geometry.architecture import SIZES
from mstlink.languages.installed import existing_model_path
from mstlink.log import log
from mstlink.reports.report import Report, check_matplotlib
from mstlink.training.presets import PRESETS


class _InputFile(click.Path):
    """A file that the printed report must not be appended to."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        check_output("-", [value])
        return super().convert(value, param, ctx)


class _Model(_InputFile):
    """A model's file, or the name of an installed one."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(existing_model_path(value), param, ctx)


_Outcome: TypeAlias = tuple[Report, Sequence[Path]]  # with the treebanks that it was measured on
_Experiment: TypeAlias = Callable[..., _Outcome]
_MODEL = _Model(exists=True, dir_okay=False, path_type=Path)
_FILE = _InputFile(exists=True, dir_okay=False, path_type=Path)
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_GEOMETRY_PARTS = ("grid", "full", "linear")
_COUNT = click.IntRange(1)
_data = click.option("--data", type=_FOLDER, help="Holds ud/en_ewt, ud/en_gum and text/.")
_all_data = click.option(
    "--data", type=_FOLDER, required=True, help="Holds ud/NAME/train, dev and test.conllu."
)
_out = click.option(
    "-o",
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder for reports and saved results. A stopped run resumes from it.",
)
_commit = click.option(
    "--commit",
    envvar="MSTLINK_COMMIT",
    show_envvar=True,
    help="The code's commit, for the report.  [default: the clone's, if this is one]",
)
_release = click.option(
    "--release",
    help="The treebanks' release, for the report.  [default: by a folder such as ud-2.16]",
)
_model = click.option(
    "-m", "--model", type=_MODEL, default="english", help="An installed model's name, or a file."
)
_corpus = click.option(
    "--corpus",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    help="Raw text: a file or a folder of them; may be repeated.",
)
_jobs = click.option("--jobs", type=_COUNT, default=1, help="Threads.")
_preset = click.option("--preset", type=click.Choice(list(PRESETS)), default="default")
_epochs = click.option(
    "--epochs", type=_COUNT, help="The parser's epochs.  [default: the preset's]"
)


def _study_options(function: Callable[..., None]) -> Callable[..., None]:
    decorators = [
        _data,
        *(
            click.option(f"--{name}", type=_FILE, help="A treebank.")
            for name in ("train", "dev", "test")
        ),
        click.option("--ood", type=_FILE, help="A test set from another domain."),
        _corpus,
        click.option("--wsj", type=_FOLDER, help="Penn Treebank files, in place of the treebanks."),
        click.option(
            "--sections", default=WSJ_SECTIONS, help="WSJ file numbers for train, dev and test."
        ),
        click.option("--bllip", type=_FOLDER, help="Bracketed files, whose words are the corpus."),
        click.option(
            "--punct", type=click.Choice(list(CONVENTIONS)), help="[default: ud; ptb for WSJ]"
        ),
        click.option(
            "--clusters", type=_COUNT, default=1000, help="How many word and link clusters."
        ),
        _jobs,
    ]
    for decorator in reversed(decorators):
        function = decorator(function)
    return function


def _rows(text: str) -> list[str]:
    for row in listed(text):
        check_choice("rows", row, ROWS)
    return listed(text)


def _publish(report: Report, out: Path) -> None:
    report.write(out)
    click.echo(report.markdown(), nl=False)
    log.info(f"Wrote {out / report.name}.md, .json and .html")


def _experiment(*, resumes: bool) -> Callable[[_Experiment], Callable[..., None]]:
    """Adds the options that all share, and writes the report. One that `resumes` is given `out`."""

    def decorate(function: _Experiment) -> Callable[..., None]:
        @_out
        @_release
        @_commit
        @wraps(function)
        def run(out: Path, release: str | None, commit: str | None, **options: Any) -> None:
            code = code_name(commit)
            make_folder(out)
            if resumes:
                check_same_code(out, code)
                options["out"] = out
            report, treebanks = function(**options)
            _publish(with_origin(report, code, treebanks, release), out)

        return run

    return decorate


@click.group("bench")
def command() -> None:
    """Run an experiment, and write its report."""
    check_matplotlib()
    check_output("-", [])


@command.command()
@click.argument("treebank", type=_FOLDER)
@_data
@_corpus
@_model
@click.option(
    "--presets",
    default="default,fast,accurate",
    help="Also train these on TREEBANK and time them, or none.",
)
@click.option("--spacy-model", metavar="NAME", multiple=True, help="A package or folder to time.")
@click.option("--udpipe/--no-udpipe", default=True, help="Time UDPipe 1.")
@click.option("--udpipe-model", type=_FILE, help="Time and score this, and train none for UDPipe.")
@click.option("--words", type=_COUNT, default=300_000, help="How many words to parse.")
@click.option("--rounds", type=_COUNT, default=3, help="How many rounds to time.")
@_experiment(resumes=True)
def speed(
    treebank: Path, data: Path | None, corpus: tuple[Path, ...], presets: str, **options: Any
) -> _Outcome:
    """Time a model beside UDPipe 1 and spaCy. TREEBANK and the corpus are in its language."""
    from mstlink.bench.timing.speed import SpeedBenchmark

    names = [] if presets == "none" else listed(presets)
    for name in names:
        check_choice("presets", name, PRESETS)
    race = SpeedBenchmark(treebank, corpus_of(data, corpus), presets=names, **options)
    return race.report(), [treebank]


@command.command()
@_all_data
@_jobs
@_experiment(resumes=True)
def accuracy(data: Path, out: Path, jobs: int) -> _Outcome:
    """Score the default options on every treebank."""
    from mstlink.bench.accuracy import report

    return report(data, out, jobs), [data / "ud"]


@command.command()
@click.argument("models", metavar="MODEL...", nargs=-1, required=True, type=_MODEL)
@click.option("--gold", type=_FILE, multiple=True, required=True, help="May be repeated.")
@_experiment(resumes=False)
def score(models: tuple[Path, ...], gold: tuple[Path, ...]) -> _Outcome:
    """Score trained pipelines on treebanks, from their raw text and from their tokens."""
    from mstlink.bench.accuracy import compare

    return compare(models, gold), gold


@command.command("well-formed")
@click.argument("treebanks", metavar="TREEBANK...", nargs=-1, required=True, type=_FOLDER)
@click.option(
    "-m",
    "--model",
    type=(str, _FILE),
    multiple=True,
    metavar="NAME MODEL",
    help="Use this model for the TREEBANK folder of this name, and train none; may be repeated.",
)
@click.option("--split", type=click.Choice(["dev", "test"]), default="test")
@_experiment(resumes=True)
def well_formed(
    treebanks: tuple[Path, ...], model: tuple[tuple[str, Path], ...], split: str, out: Path
) -> _Outcome:
    """The UD validator's errors. Each folder's name starts with its language, as in en_ewt."""
    from mstlink.bench.well_formed import report

    models: dict[str, list[Path]] = {folder.resolve().name: [] for folder in treebanks}
    for name, path in model:
        check_choice("model", name, models)
        if path.stem in [other.stem for other in models[name]]:
            raise UsageError(f"Two models for {name} are called {path.stem}. Rename one.")
        models[name].append(path)
    return report(treebanks, models, split, out), treebanks


@command.command()
@click.argument("models", metavar="MODEL...", nargs=-1, required=True, type=_MODEL)
@click.option("--gold", type=_FILE, required=True, help="A treebank.")
@_experiment(resumes=False)
def retyping(models: tuple[Path, ...], gold: Path) -> _Outcome:
    """What typography, bracket escapes and changes of case cost trained pipelines."""
    from mstlink.bench.retyping import report

    return report(models, gold), [gold]


@command.command()
@_study_options
@_preset
@_epochs
@click.option("--rows", default=",".join(ROWS), help="The systems to train.")
@click.option("--seeds", type=_COUNT, help="[default: 3; 1 for mstparser, which is not random]")
@_experiment(resumes=True)
def uas(preset: str, epochs: int | None, rows: str, seeds: int | None, **options: Any) -> _Outcome:
    """What links and clusters add (the paper's Tables 3 and 4)."""
    from mstlink.bench.uas import report

    seeds = seeds or (3 if PRESETS[preset].shuffle else 1)
    study = study_of(**options)
    return report(study, preset, _rows(rows), seeds, epochs), list(study.splits.values())


@command.command("feature-counts")
@_study_options
@_preset
@_epochs
@click.option("--rows", default=",".join(FAMILIES), help="The families to count.")
@click.option("--words", type=_COUNT, default=300_000, help="How many words to time parsing on.")
@_experiment(resumes=True)
def feature_counts(
    preset: str, epochs: int | None, rows: str, words: int, **options: Any
) -> _Outcome:
    """Each family's features and costs (the paper's Table 2)."""
    from mstlink.bench.feature_counts import report

    study = study_of(**options)
    return report(study, preset, _rows(rows), epochs, words), [study.splits["train"]]


@command.command()
@_data
@_corpus
@_model
@click.option("--requests", type=_COUNT, default=1000, help="How many small requests to time.")
@click.option("--size", default="2MB", help="The text in a large request.")
@click.option("--rounds", type=_COUNT, default=3, help="How often to time a large request.")
@click.option("--clients", type=_COUNT, default=50, help="How many call at once.")
@click.option("--seconds", type=_COUNT, default=60, help="For how long they call.")
@_experiment(resumes=False)
def serve(data: Path | None, corpus: tuple[Path, ...], size: str, **options: Any) -> _Outcome:
    """The server's latency, its speed, and its memory under many clients."""
    from mstlink.bench.timing.serve import ServerBenchmark

    texts = corpus_of(data, corpus)
    return ServerBenchmark(texts, size=byte_size("size", size), **options).report(), []


@command.command()
@_all_data
@click.option("--treebanks", default="en_ewt,tr_imst,hu_szeged", help="Folder names under ud/.")
@click.option("--english-gold", type=_FILE, help="Also score the English model, on this test set.")
@_jobs
@_experiment(resumes=True)
def confidence(
    data: Path, out: Path, treebanks: str, english_gold: Path | None, jobs: int
) -> _Outcome:
    """Calibration, k-best oracles and fine-tuning."""
    from mstlink.bench.confidence import report

    sources = [data / "ud", *filter(None, [english_gold])]
    return report(data, out, listed(treebanks), english_gold, jobs), sources


@command.command()
@_all_data
@click.option("--parts", default=",".join(_GEOMETRY_PARTS), help="Which experiments to run.")
@click.option(
    "--size",
    type=click.Choice(list(SIZES)),
    default="small",
    help="The network size in the full runs.",
)
@click.option("--epochs", type=_COUNT, help="For the full runs.  [default: the size's]")
@click.option("--grid-epochs", type=_COUNT, help="For Table 1's runs.  [default: the small size's]")
@click.option("--word-vectors", type=_FILE, help="Pretrained vectors for the English runs.")
@click.option("--device", help="[default: a GPU, if there is one]")
@click.option("--jobs", type=_COUNT, default=1, help="Runs at a time, of one thread each.")
@_experiment(resumes=True)
def geometry(parts: str, **options: Any) -> _Outcome:
    """The structure-preserving parser (Kádár et al.'s Tables 1 and 2)."""
    from mstlink.bench.geometry import GeometryExperiment

    for part in listed(parts):
        check_choice("parts", part, _GEOMETRY_PARTS)
    return GeometryExperiment(**options).report(listed(parts)), [options["data"] / "ud"]


@command.command()
@click.option("--data", type=_FOLDER, help="Holds wsj-sample/, and ud/en_ewt and text/ for links.")
@click.option("--wsj", type=_FOLDER, help="Penn Treebank files, for the standard split.")
@click.option("--sections", default=WSJ_SECTIONS, help="WSJ file numbers for train, dev and test.")
@click.option("--nbest", type=_FOLDER, help="Holds lists for each gold file, under its name.")
@click.option("--links", type=_FOLDER, help="Use these Collins-style links, and build none.")
@click.option("--treebank", type=_FILE, help="Trains the tokenizer that reads the corpus.")
@_corpus
@_jobs
@_experiment(resumes=True)
def rerank(**options: Any) -> _Outcome:
    """What links add to a constituent reranker (the paper's Table 5)."""
    from mstlink.bench.reranking.data import plan_and_links
    from mstlink.bench.reranking.report import report

    plan, links = plan_and_links(**options)
    return report(plan, links, options["out"]), list(plan.lists)
