import json
from typing import Any

import click

import mstlink
from mstlink.cli.shared import (
    corpus_options,
    encoding_option,
    format_option,
    json_option,
    options_of,
)
from mstlink.corpora.evaluation.error_analysis import error_map_text
from mstlink.corpora.io.extensions import check_model_name, promised_format
from mstlink.corpora.io.outputs import check_output, check_writable, open_output
from mstlink.geometry.architecture import METRICS, SCORERS, SIZES
from mstlink.languages.installed import model_path
from mstlink.loading import load_geometry
from mstlink.log import log
from mstlink.reports.report import check_matplotlib
from mstlink.training.checkpoint import checkpoint_beside
from mstlink.training.geometry.options import LOSSES, GeometryOptions
from mstlink.training.splits import kept_files

option = options_of(GeometryOptions)
_model_option = click.option(
    "-m", "--model", metavar="MODEL", required=True, help="A model made by `geometry train`."
)
_COLUMNS_PER_STEP = 5


@click.group("geometry")
def command() -> None:
    """Train and inspect the neural parser, which embeds trees in a vector space."""


@command.command()
@click.argument("treebank", metavar="TRAIN...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="MODEL", required=True, help="The model file to write.")
@click.option(
    "--dev",
    metavar="DEV",
    help="Keep the epoch that scores best on this treebank.  [default: the last epoch]",
)
@option(
    "--scorer",
    "Score arcs by tree distance, or with the biaffine baseline.",
    type=click.Choice(SCORERS),
)
@option(
    "--metric",
    "The distance between vectors: L1, or squared Euclidean.",
    type=click.Choice(METRICS),
)
@option("--loss", "The training loss.  [default: ce]", type=click.Choice(LOSSES))
@option(
    "--mae-weight",
    "The weight of the MAE loss when added to another.  [default: by --size and --loss]",
    type=float,
)
@option("--margin", "The margin of the triplet loss.")
@option(
    "--temperature",
    "The temperature of the softmax over heads.  [default: 0.2 for ce; 1 for mle]",
    type=float,
)
@option("--size", "The network's size; small suits a CPU.", type=click.Choice(list(SIZES)))
@option("--encoder", "Replace the BiLSTM with this Hugging Face model or folder.", metavar="NAME")
@option(
    "--encoder-layers", "Keep only this many of the encoder's lowest layers, for speed.", type=int
)
@option("--init", "Start from this model, which was trained with --encoder.", metavar="MODEL")
@option("--word-vectors", "Use these vectors: a word2vec or fastText text file.", metavar="FILE")
@option("--max-vectors", "Read at most this many word vectors.")
@option(
    "--tagger-from", "Copy this model's tokenizer and tagger, to parse raw text.", metavar="MODEL"
)
@option(
    "--epochs",
    "The number of passes over TRAIN.  [default: 24; 120 with --size paper; 4 with --encoder]",
    type=int,
)
@option("--device", "Where to train, such as cpu or cuda:1.  [default: a GPU, if there is one]")
@option("--seed", "The random seed. On one machine's CPU, the same seed gives the same model.")
@option("--jobs", "The number of threads.  [default: PyTorch's]", type=int)
@option("--licence", "A licence to record in the model.")
@format_option
@encoding_option
def train(treebank: tuple[str, ...], output: str, dev: str | None, **options: Any) -> None:
    """Train a parser and labeller. If it is stopped, the same command resumes."""
    tagger = options["tagger_from"] and model_path(options["tagger_from"])
    resources = [options["word_vectors"], options["encoder"], options["init"], tagger]
    check_model_name(output)
    check_writable(output, [*kept_files(treebank), dev, *resources])
    with checkpoint_beside(output) as checkpoint:
        mstlink.train_geometry(treebank, dev, checkpoint=checkpoint, **options).save(output)
    log.info(f"Wrote {output}")


@command.command()
@click.argument("inputs", metavar="[INPUT...]", nargs=-1)
@_model_option
@click.option(
    "-o", "--output", metavar="OUT", default="-", help="The file to write; - is standard output."
)
@corpus_options
def embed(inputs: tuple[str, ...], model: str, output: str, **options: Any) -> None:
    """Write word vectors and predicted tree distances, as one line of JSON for each sentence."""
    promised_format(output, ["jsonl"])
    check_output(output, [model, *(inputs or ["-"])])
    with open_output(output) as stream:
        for sentence, *arrays in load_geometry(model).embed(inputs or "-", **options):
            vectors, distances = (array.astype(float).round(4) for array in arrays)
            record = {
                **{name: getattr(sentence, name) for name in ("forms", "heads", "labels")},
                "vectors": vectors[1:].tolist(),
                "root_vector": vectors[0].tolist(),
                "distances": distances[1:, 1:].tolist(),
                "depths": distances[1:, 0].tolist(),
            }
            stream.write(json.dumps(record, ensure_ascii=False).encode() + b"\n")


@command.command()
@click.argument("gold")
@_model_option
@click.option("--retag", is_flag=True, help="Use the model's predicted tags instead of GOLD's.")
@click.option("-o", "--output", metavar="PAGE", help="Also write an HTML page with the plots.")
@json_option
def report(gold: str, model: str, retag: bool, output: str | None, as_json: bool) -> None:
    """Score a model: UAS, LAS, DSpr, box plots of its distances, and its error map."""
    check_output("-", [model, gold])
    if output:
        promised_format(output, ["html"])
        check_matplotlib()
        check_writable(output, [model, gold])
    results = mstlink.report_geometry(model, gold, retag)
    if output:
        from mstlink.reports.geometry_page import page_of

        with open_output(output) as stream:
            stream.write(page_of(results).encode())
    click.echo(json.dumps(results) if as_json else _report_text(results))


def _report_text(results: dict[str, Any]) -> str:
    lines = [f"UAS  {results['uas']:6.2f}", f"LAS  {results['las']:6.2f}"]
    if results["dspr"] is not None:
        lines += [
            f"DSpr {results['dspr']:6.3f}",
            "",
            "True distance, median predicted, and its box",
        ]
        furthest = max(box["percentiles"][-1] for box in results["boxes"])
        scale = min(_COLUMNS_PER_STEP, 80 / max(furthest, 1))
        for box in results["boxes"]:
            low, lower_quartile, median, upper_quartile, high = (
                round(p * scale) for p in box["percentiles"]
            )
            box_plot = (
                " " * low + "-" * (lower_quartile - low) + "=" * (median - lower_quartile) + "|"
            )
            box_plot += "=" * (upper_quartile - median) + "-" * (high - upper_quartile)
            lines.append(f"{box['distance']:4} {box['percentiles'][2]:6.2f}  {box_plot}")
    return "\n".join([*lines, "", error_map_text(results["error_map"])])
