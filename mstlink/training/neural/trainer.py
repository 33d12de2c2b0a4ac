"""From a treebank to a neural pipeline."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from mstlink.corpora.errors import InputError, counted
from mstlink.corpora.io.files import Source, all_files, name_of
from mstlink.corpora.treebank import Treebank
from mstlink.embeddings.word2vec import read_vectors
from mstlink.loading import load
from mstlink.neural.architecture import ENCODER_ARCHITECTURE, SIZES
from mstlink.pipelines.neural import GeometryPipeline, check_installed
from mstlink.runs.progress import log
from mstlink.stages.text.preprocessor import WORD_FIELDS, Preprocessor
from mstlink.training import treebank_stats
from mstlink.training.checkpoint import checkpoint_in
from mstlink.training.neural.options import GeometryKeywords, GeometryOptions

_UNRECORDED = ("device", "jobs", "format", "encoding", "licence", "checkpoint")
_FILES = ("word_vectors", "tagger_from")


def train_geometry(
    treebank: Source | Sequence[Source],
    dev: Source | None = None,
    **options: Unpack[GeometryKeywords],
) -> GeometryPipeline:
    """Trains on the treebank's own tags. `GeometryOptions` lists the options."""
    chosen, sources = GeometryOptions(**options).settled(), all_files(treebank)
    check_installed(chosen.encoder is not None)
    from mstlink.training.neural.learning import Learner

    how = chosen.format, chosen.encoding
    gold = treebank_stats.without_long_sentences(Treebank.read(sources, *how))
    gold_dev = treebank_stats.without_long_sentences(Treebank.read([dev], *how)) if dev else None
    log.info(f"Read {counted(len(gold.sentences), 'sentence')}, {counted(len(gold), 'word')}")
    preprocessor, labels = _preprocessor(gold, chosen), gold["label"].distinct()[0].strings()
    network, members = _network(gold, len(labels), chosen)
    recorded = {name: value for name, value in vars(chosen).items() if name not in _UNRECORDED}
    files = {name: Path(recorded[name]) for name in _FILES if recorded[name]}
    with checkpoint_in(chosen.checkpoint, [gold, gold_dev], recorded | files) as checkpoint:
        read_dev = gold_dev and preprocessor.as_read(gold_dev, retag=False)
        best = Learner(network, gold, labels, chosen).fit(read_dev, checkpoint)
    recorded |= {name: file.name for name, file in files.items()}
    if chosen.encoder and Path(chosen.encoder).exists():
        recorded["encoder"] = Path(os.path.normpath(chosen.encoder)).name
    training = {"sentences": len(gold.sentences), "words": len(gold), "epoch": best["epoch"]}
    training["files"] = [Path(name_of(source)).name for source in sources]
    metadata = {"options": recorded, "training": training, "licence": chosen.licence}
    if dev:
        metadata["dev"] = {"file": Path(name_of(dev)).name, "uas": best["uas"], "las": best["las"]}
    return GeometryPipeline(
        preprocessor=preprocessor,
        labels=labels,
        tensors=best["tensors"],
        metadata=metadata,
        **members,
    )


def _preprocessor(gold: Treebank, options: GeometryOptions) -> Preprocessor:
    unread = (
        WORD_FIELDS[1:] if options.encoder else treebank_stats.blank_fields(gold, tagging=False)
    )
    own = {"tagsets": treebank_stats.tagsets_of(gold), "blank_fields": unread}
    lent = load(options.tagger_from).preprocessor if options.tagger_from else Preprocessor({}, ())
    if options.tagger_from and lent.morphology.tagger is None:
        remedy = "Give one trained without --tags gold"
        raise InputError(str(options.tagger_from), None, "this model has no tagger", remedy)
    return replace(lent, **own)  # type: ignore[arg-type]


def _network(gold: Treebank, labels: int, options: GeometryOptions) -> tuple[Any, dict[str, Any]]:
    """The untrained network, and what a model file must hold to build it again."""
    import torch

    from mstlink.neural.bilstm import BiLSTM, vocabularies_of
    from mstlink.neural.network import Network
    from mstlink.neural.predicting import device_named

    device = device_named(options.device)
    torch.manual_seed(options.seed % (1 << 62))
    torch.set_num_threads(options.jobs or torch.get_num_threads())
    architecture = ENCODER_ARCHITECTURE if options.encoder else SIZES[options.size][0]
    architecture = replace(architecture, scorer=options.scorer, metric=options.metric)
    reader: Any
    vocabularies, description = {}, None
    if options.encoder:
        from mstlink.neural.pretrained_encoder import PretrainedEncoder

        reader = PretrainedEncoder.fetch(options.encoder, options.encoder_layers)
        description = reader.description
    else:
        vocabularies, vectors = vocabularies_of(gold), None
        if options.word_vectors:
            words, vectors = read_vectors(options.word_vectors, options.max_vectors)
            vocabularies["pretrained"], architecture = (
                words,
                replace(architecture, pretrained=vectors.shape[1]),
            )
        reader = BiLSTM(architecture, vocabularies, options.hyperparameters)
        if vectors is not None:
            reader.set_pretrained(vectors)
    network = Network(reader, architecture, labels, options.hyperparameters).to(device)
    return network, {
        "architecture": architecture,
        "vocabularies": vocabularies,
        "encoder": description,
    }
