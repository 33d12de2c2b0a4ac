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
from mstlink.corpora.io.outputs import check_output, check_writable, open_output
from mstlink.loading import load_geometry
from mstlink.neural.architecture import METRICS, SCORERS, SIZES
from mstlink.runs.progress import log
from mstlink.tools.report import check_matplotlib
from mstlink.training.checkpoint import beside
from mstlink.training.neural.options import LOSSES, GeometryOptions

option = options_of(GeometryOptions)
_model = click.option("-m", "--model", metavar="MODEL", required=True, help="By `geometry train`.")
_COLUMNS_PER_STEP = 5


@click.group("geometry")
def command() -> None:
    """The neural parser that embeds trees in a vector space."""


@command.command()
@click.argument("treebank", metavar="TRAIN...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="MODEL", required=True, help="The model file to write.")
@click.option("--dev", metavar="DEV", help="Chooses the epoch. Without it, the last is kept.")
@option("--scorer", "biaffine is the baseline.", type=click.Choice(SCORERS))
@option("--metric", "Between vectors.", type=click.Choice(METRICS))
@option("--loss", "[default: ce]", type=click.Choice(LOSSES))
@option("--mae-weight", "Of the MAE loss beside another.  [default: by size and loss]", type=float)
@option("--margin", "Of the triplet loss.")
@option("--temperature", "Of the softmax over heads.  [default: ce 0.2; mle 1]", type=float)
@option("--size", "small suits a CPU.", type=click.Choice(list(SIZES)))
@option("--encoder", "A Hugging Face model or folder, in the BiLSTM's place.", metavar="NAME")
@option("--encoder-layers", "Keep only its lowest layers, for speed.", type=int)
@option("--word-vectors", "A word2vec or fastText text file.", metavar="FILE")
@option("--max-vectors", "Read only the first vectors of the file.")
@option("--tagger-from", "Borrow this model's tokenizer and tagger, to read text.", metavar="MODEL")
@option("--epochs", "[default: 24; paper 120; with an encoder 4]", type=int)
@option("--device", "Such as cpu or cuda:1.  [default: a GPU, if there is one]")
@option("--seed", "On one machine's CPU, the same seed gives the same model.")
@option("--jobs", "Threads.  [default: PyTorch's]", type=int)
@option("--licence", "The model's licence, to record in it.")
@format_option
@encoding_option
def train(treebank: tuple[str, ...], output: str, dev: str | None, **options: Any) -> None:
    """Train a parser and labeller. After a stop, the same command resumes."""
    check_writable(output, [*treebank, dev, options["word_vectors"], options["tagger_from"]])
    with beside(output) as checkpoint:
        mstlink.train_geometry(treebank, dev, checkpoint=checkpoint, **options).save(output)
    log.info(f"Wrote {output}")


@command.command()
@click.argument("inputs", metavar="[INPUT...]", nargs=-1)
@_model
@click.option("-o", "--output", metavar="OUT", default="-", help="- is standard output.")
@corpus_options
def embed(inputs: tuple[str, ...], model: str, output: str, **options: Any) -> None:
    """Write each word's vector and the predicted tree distances: a line of JSON a sentence."""
    check_output(output, [model, *inputs])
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
@_model
@click.option("--retag", is_flag=True, help="Use the model's own tagger.")
@click.option("-o", "--output", metavar="PAGE", help="Also write an HTML page with the plots.")
@json_option
def report(gold: str, model: str, retag: bool, output: str | None, as_json: bool) -> None:
    """Score a model: UAS, LAS, DSpr, box plots of its distances, and its error map."""
    if output:
        check_matplotlib()
        check_writable(output, [model, gold])
    found = mstlink.report_geometry(model, gold, retag)
    if output:
        from mstlink.tools.geometry_page import page_of

        with open_output(output) as stream:
            stream.write(page_of(found).encode())
    click.echo(json.dumps(found) if as_json else _text(found))


def _text(found: dict[str, Any]) -> str:
    lines = [f"UAS  {found['uas']:6.2f}", f"LAS  {found['las']:6.2f}"]
    if found["dspr"] is not None:
        lines += [f"DSpr {found['dspr']:6.3f}", "", "True distance, median predicted, and its box"]
        furthest = max(box["percentiles"][-1] for box in found["boxes"])
        scale = min(_COLUMNS_PER_STEP, 80 / max(furthest, 1))
        for box in found["boxes"]:
            low, first, middle, third, high = (round(p * scale) for p in box["percentiles"])
            drawn = " " * low + "-" * (first - low) + "=" * (middle - first) + "|"
            drawn += "=" * (third - middle) + "-" * (high - third)
            lines.append(f"{box['distance']:4} {box['percentiles'][2]:6.2f}  {drawn}")
    return "\n".join([*lines, "", error_map_text(found["error_map"])])
