from typing import Any

import click

import mstlink
from mstlink.cli.shared import encoding_option, format_option, options_of
from mstlink.corpora.io.extensions import check_model_name
from mstlink.corpora.io.outputs import check_writable
from mstlink.languages.installed import model_path
from mstlink.log import log
from mstlink.training.checkpoint import checkpoint_beside
from mstlink.training.network.sizes import NETWORK_SIZES
from mstlink.training.options import (
    DECODERS,
    LINK_FEATURES,
    PARTS,
    TAGS,
    VECTOR_FEATURES,
    TrainingOptions,
)
from mstlink.training.presets import PRESETS
from mstlink.training.splits import kept_files

option = options_of(TrainingOptions)


@click.command("train")
@click.argument("treebank", metavar="TRAIN...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="MODEL", required=True, help="The model file to write.")
@click.option(
    "--dev",
    metavar="DEV",
    help="Keep the epoch that scores best on this treebank.  [default: hold out part of TRAIN]",
)
@option("--preset", "A ready-made set of features and settings.", type=click.Choice(list(PRESETS)))
@option(
    "--tags",
    "With gold, train only the parser and labeller, on TRAIN's tags.",
    type=click.Choice(TAGS),
)
@option(
    "--parts",
    f"The parts of a tree to score, from {','.join(PARTS)}.  [default: the preset's]",
    metavar="LIST",
)
@option(
    "--decoder",
    "Whether arcs may cross; auto decides from how many do in TRAIN.",
    type=click.Choice(DECODERS),
)
@option(
    "--epochs", "The number of the parser's passes over TRAIN.  [default: the preset's]", type=int
)
@option("--k", "How many of the highest-scoring trees each update learns from.")
@option(
    "--min-count",
    "Use only the features that occur at least this often in the gold trees.",
    type=int,
)
@option("--seed", "The random seed. The same seed gives the same model.")
@option("--jobs", "The number of threads; 0 for one per core. It never changes the model.")
@option("--tokenizer-from", "Copy this model's tokenizer.", metavar="MODEL")
@option("--no-spaces", "The language is written without spaces.", is_flag=True)
@option("--licence", "A licence to record in the model.")
@option("--folds", "First cross-validate over this many folds.", type=int)
@option("--brown", "Use these Brown clusters, in the tagger too.", metavar="PATHS")
@option("--word-vectors", "Use these vectors: a word2vec or fastText text file.", metavar="FILE")
@option(
    "--vector-features",
    f"The word-vector features to use, from {','.join(VECTOR_FEATURES)}.",
    metavar="LIST",
)
@option("--max-vectors", "Read at most this many word vectors.")
@option("--links", "Use the link embeddings in this folder.", metavar="DIR")
@option(
    "--link-features",
    f"The link features to use, from {','.join(LINK_FEATURES)}.  "
    "[default: composed; counts for a folder without composed vectors]",
    metavar="LIST",
)
@option(
    "--max-links",
    "Keep only this many of the commonest links, or words with composed vectors.",
    type=int,
)
@option("--bucket-width", "The width of the buckets into which a vector's values are put.")
@option("--bucket-value", "The value of a bucket feature; Bansal (2015) uses 1.")
@option("--standardise/--no-standardise", "Scale each dimension before bucketing.")
@option("--bit-prefixes", "Prefix lengths of the bit-string features.", metavar="LIST")
@click.option(
    "--raw-text",
    metavar="PATH",
    multiple=True,
    help="Learn abbreviations and known words from this plain text. It may be repeated.",
)
@option("--lexicon", "Known lemmas: form, lemma and optional UPOS, between tabs.", metavar="FILE")
@option("--templates", "Add the feature templates in this file.", metavar="FILE")
@option("--partial", "Allow _ for a head or a label, and learn from the rest.", is_flag=True)
@option("--init", "Fine-tune this model, unless that lowers its held-out LAS.", metavar="MODEL")
@click.option(
    "--silver",
    metavar="PATH",
    multiple=True,
    help="First learn from these automatically parsed trees. It may be repeated.",
)
@option("--silver-words", "Read at most this many words of the --silver trees.", type=int)
@option("--silver-epochs", "The number of passes over the --silver trees.", type=int)
@option(
    "--network-size",
    "The size of --preset accurate's network.",
    type=click.Choice(list(NETWORK_SIZES)),
)
@option(
    "--network-epochs",
    "The number of the network's passes over TRAIN; with --init, 0 leaves the network as it is.  "
    "[default: by the size of TRAIN]",
    type=int,
)
@option("--device", "Where the network trains, such as cpu or cuda:1.  [default: a GPU, if any]")
@option("--last-epoch", "Keep the last epoch, and hold out no sentences.", is_flag=True)
@option(
    "--punct-loss/--no-punct-loss", "Whether a punctuation mark's wrong head counts as a mistake."
)
@format_option
@encoding_option
def command(treebank: tuple[str, ...], output: str, **options: Any) -> None:
    """Train a tokenizer, tagger, lemmatizer and parser.

    If training is stopped, the same command resumes it.
    """
    dev = options.pop("dev")
    for name in ("silver", "raw_text"):  # which may be repeated, so click gives () for none
        options[name] = options[name] or None
    files = TrainingOptions(**options).files()
    resources = [*files, *map(model_path, files)]  # `de` may be a folder or a model
    check_writable(output, inputs=[*kept_files(treebank), dev, *resources])
    check_model_name(output)
    with checkpoint_beside(output) as checkpoint:
        mstlink.train(treebank, dev, checkpoint=checkpoint, **options).save(output)
    log.info(f"Wrote {output}")
