from typing import Any

import click

import mstlink
from mstlink.cli.shared import encoding_option, format_option, options_of
from mstlink.corpora.io.outputs import check_writable
from mstlink.runs.progress import log
from mstlink.training.checkpoint import beside
from mstlink.training.options import (
    DECODERS,
    LINK_FEATURES,
    PARTS,
    TAGS,
    VECTOR_FEATURES,
    TrainingOptions,
)
from mstlink.training.presets import PRESETS

option = options_of(TrainingOptions)


@click.command("train")
@click.argument("treebank", metavar="TRAIN...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="MODEL", required=True, help="The model file to write.")
@click.option("--dev", metavar="DEV", help="Chooses the epoch. Without it, a part of TRAIN does.")
@option("--preset", "Templates and settings.", type=click.Choice(list(PRESETS)))
@option("--tags", "gold makes the parser alone, on the file's tags.", type=click.Choice(TAGS))
@option("--parts", f"Some of {','.join(PARTS)}.  [default: the preset's]", metavar="LIST")
@option("--decoder", "auto goes by the share of crossing arcs.", type=click.Choice(DECODERS))
@option("--epochs", "Passes of the parser over TRAIN.  [default: the preset's]", type=int)
@option("--k", "Learn from the k best trees.")
@option("--min-count", "Weigh only features seen this often on gold arcs.", type=int)
@option("--seed", "The same seed gives the same model.")
@option("--jobs", "Threads. They never change the model.")
@option("--tokenizer-from", "Borrow this model's tokenizer.", metavar="MODEL")
@option("--no-spaces", "The language is written without spaces.", is_flag=True)
@option("--licence", "The model's licence, to record in it.")
@option("--folds", "First cross-validate over this many folds.", type=int)
@option("--brown", "Use these Brown clusters, in the tagger too.", metavar="PATHS")
@option("--word-vectors", "Use these vectors: a word2vec or fastText text file.", metavar="FILE")
@option("--vector-features", f"Some of {','.join(VECTOR_FEATURES)}.", metavar="LIST")
@option("--max-vectors", "Read only the first vectors of the file.")
@option("--links", "Use the link embeddings in this folder.", metavar="DIR")
@option("--link-features", f"Some of {','.join(LINK_FEATURES)}.  [default: counts]", metavar="LIST")
@option("--max-links", "Keep only the commonest links, for a smaller model.", type=int)
@option("--bucket-width", "The width of a bucket.")
@option("--bucket-value", "The value of a bucket feature; the paper's is 1.")
@option("--standardise/--no-standardise", "Scale each dimension before bucketing.")
@option("--bit-prefixes", "Prefix lengths of the bit-string features.", metavar="LIST")
@option("--templates", "Add the feature templates in this file.", metavar="FILE")
@option("--partial", "Allow _ for a head or a label, and learn from the rest.", is_flag=True)
@option("--init", "Fine-tune this model's parser and labeller.", metavar="MODEL")
@click.option(
    "--silver", metavar="FILE", multiple=True, help="First learn from these parsed trees."
)
@option("--silver-words", "Read only so many words of them.", type=int)
@option("--silver-epochs", "Passes over them.", type=int)
@option("--last-epoch", "Keep the last epoch, and hold out nothing.", is_flag=True)
@option("--punct-loss/--no-punct-loss", "Whether a wrong head of punctuation is a loss.")
@format_option
@encoding_option
def command(treebank: tuple[str, ...], output: str, **options: Any) -> None:
    """Train a tokenizer, tagger, lemmatizer and parser. After a stop, the same command resumes."""
    dev, options["silver"] = options.pop("dev"), options["silver"] or None
    check_writable(output, inputs=[*treebank, dev, *TrainingOptions(**options).files()])
    with beside(output) as checkpoint:
        mstlink.train(treebank, dev, checkpoint=checkpoint, **options).save(output)
    log.info(f"Wrote {output}")
