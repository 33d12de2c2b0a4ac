"""From a treebank to a neural pipeline."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from mstlink.corpora.column import Column
from mstlink.corpora.errors import InputError, counted
from mstlink.corpora.formats.columns import TAG_FIELDS
from mstlink.corpora.io.files import PathLike, Source, last_component, name_of
from mstlink.corpora.treebank import Treebank
from mstlink.embeddings.word2vec import read_vectors
from mstlink.geometry.architecture import ENCODER_ARCHITECTURE, SIZES, TRAINED_LAYERS
from mstlink.loading import load, load_geometry
from mstlink.log import log
from mstlink.pipelines.geometry import GeometryPipeline, check_installed
from mstlink.pipelines.stages import Stages
from mstlink.stages.common.whole_tags import WholeTags, tag_columns, whole_tags
from mstlink.stages.text.encoder import WORD_FIELDS, Encoder
from mstlink.stages.text.language import Language
from mstlink.training import treebank_stats
from mstlink.training.blank_columns import with_blanks_filled
from mstlink.training.checkpoint import checkpoint_in
from mstlink.training.geometry.options import GeometryKeywords, GeometryOptions
from mstlink.training.reading import as_read
from mstlink.training.splits import training_files

_UNRECORDED_OPTIONS = ("device", "jobs", "format", "encoding", "licence", "checkpoint")
_FILE_OPTIONS = ("word_vectors", "tagger_from", "init")


def train_geometry(
    treebank: Source | Sequence[Source],
    dev: Source | None = None,
    **options: Unpack[GeometryKeywords],
) -> GeometryPipeline:
    """Trains a neural parser and labeller (Kádár et al. 2021) on a treebank's words and tags.

    It needs PyTorch, which comes with the extra `geometry`.

    Parameters
    ----------
    treebank : path, binary stream, or a list of them
        The training trees.
    dev : path or binary stream, optional
        Trees on which the best epoch is chosen. Without them, the last epoch is kept.
    **options
        The flags of `mstlink geometry train`, as keywords; docs/papers.md describes them.
        The commonest are `epochs`; `scorer` ("distance" or "biaffine"); `size` ("small" or
        "paper"); `encoder`, a Hugging Face model to use instead of the BiLSTM; `device`; and
        `tagger_from`, a model whose tokenizer and tagger let the new one parse raw text.

    Returns
    -------
    GeometryPipeline
        A `Pipeline` that also has `embed`.

    Examples
    --------
    >>> neural = mstlink.train_geometry("train.conllu", epochs=1, jobs=1)
    >>> neural.info()["training"]["epoch"]
    1
    """
    settings = GeometryOptions(**options).settled()
    sources, dev = training_files(treebank, dev)
    check_installed(settings.has_encoder)
    from mstlink.training.descent import as_arrays
    from mstlink.training.geometry.learning import Learner

    file_format = settings.format, settings.encoding
    gold = treebank_stats.without_long_sentences(Treebank.read(sources, *file_format))
    gold = with_blanks_filled(gold)
    gold_dev = (
        treebank_stats.without_long_sentences(Treebank.read([dev], *file_format)) if dev else None
    )
    log.info(f"Read {counted(len(gold.sentences), 'sentence')}, {counted(len(gold), 'word')}")
    stages = _stages(gold, settings)
    tag_cells = {name: gold[name] for name in TAG_FIELDS}
    gold = as_read(stages, gold, retag=False)
    tags = None
    if settings.has_encoder and tag_columns(whole_tags(tag_cells)):  # which reads no tags
        gold, tags = gold.with_columns(tag_cells), whole_tags(tag_cells)
    labels = gold["label"].distinct()[0].strings()
    network, network_fields = _network(gold, labels, tags, stages, settings)
    recorded = {
        name: value for name, value in vars(settings).items() if name not in _UNRECORDED_OPTIONS
    }
    files = {name: Path(recorded[name]) for name in _FILE_OPTIONS if recorded[name]}
    with checkpoint_in(settings.checkpoint, [gold, gold_dev], recorded | files) as checkpoint:
        prepared_dev = gold_dev and as_read(stages, gold_dev, retag=False)
        best = Learner(network, gold, labels, tags, settings).fit(prepared_dev, checkpoint)
    if network.tagger:
        network.tagger = network.tagger.folded()
    recorded |= {name: file.name for name, file in files.items()}
    if settings.encoder and Path(settings.encoder).exists():
        recorded["encoder"] = last_component(settings.encoder)
    training = {"sentences": len(gold.sentences), "words": len(gold), "epoch": best["epoch"]}
    training["files"] = [Path(name_of(source)).name for source in sources]
    metadata = {"options": recorded, "training": training, "licence": settings.licence}
    if dev:
        metadata["dev"] = {"file": Path(name_of(dev)).name, "uas": best["uas"], "las": best["las"]}
    return GeometryPipeline(
        **stages.by_name(),
        labels=labels,
        tags=tags,
        tensors=as_arrays(network.state_dict()),
        metadata=metadata,
        language=Language.of(sentence.text for sentence in gold.sentences),
        **network_fields,
    )


def _stages(gold: Treebank, options: GeometryOptions) -> Stages:
    blank_fields = (
        WORD_FIELDS[1:] if options.has_encoder else treebank_stats.blank_fields(gold, tagging=False)
    )
    tagsets = treebank_stats.tagsets_of(gold)
    if not options.tagger_from:
        return Stages(encoder=Encoder(tagsets, blank_fields, normalises=True))
    base = load(options.tagger_from)
    if base.tagger is None:
        remedy = "Give one trained without --tags gold"
        raise InputError(str(options.tagger_from), None, "this model has no tagger", remedy)
    encoder = replace(base.encoder, tagsets=tagsets, blank_fields=blank_fields)
    return replace(Stages(**base.by_name()), encoder=encoder)


def _vector_words(words: Sequence[str], stages: Stages) -> list[str]:
    """Each word as the model spells it, unless a commoner word is spelled the same."""
    spellings = stages.encoder.spelled(Column.of(words)).strings()
    firsts = dict(zip(reversed(spellings), reversed(words), strict=True))
    owners = {word: spelling for spelling, word in firsts.items()}
    return [owners.get(word, "") for word in words]


def _network(
    gold: Treebank,
    labels: Sequence[str],
    tags: WholeTags | None,
    stages: Stages,
    options: GeometryOptions,
) -> tuple[Any, dict[str, Any]]:
    """The untrained network, and what a model file must hold to build it again."""
    import torch

    from mstlink.geometry.bilstm import BiLSTM, vocabularies_of
    from mstlink.geometry.layers import TagLayer
    from mstlink.geometry.network import Network
    from mstlink.geometry.predicting import device_named

    device = device_named(options.device)
    torch.manual_seed(options.seed % (1 << 62))
    torch.set_num_threads(options.jobs or torch.get_num_threads())
    architecture = ENCODER_ARCHITECTURE if options.has_encoder else SIZES[options.size][0]
    architecture = replace(architecture, scorer=options.scorer, metric=options.metric)
    reader: Any
    vocabularies = {}
    description = None
    start = None if options.init is None else load_with_encoder(options.init)
    if options.has_encoder:
        from mstlink.geometry.pretrained_encoder import PretrainedEncoder

        if start and start.pretrained:
            reader = PretrainedEncoder(start.pretrained)
        else:
            reader = PretrainedEncoder.fetch(str(options.encoder), options.encoder_layers)
        reader.freeze(reader.model.config.num_hidden_layers - TRAINED_LAYERS)
        description = reader.description
    else:
        vocabularies = vocabularies_of(gold)
        vectors = None
        if options.word_vectors:
            words, vectors = read_vectors(options.word_vectors, options.max_vectors)
            vocabularies["pretrained"] = _vector_words(words, stages)
            architecture = replace(architecture, pretrained_dim=vectors.shape[1])
        reader = BiLSTM(architecture, vocabularies, options.hyperparameters)
        if vectors is not None:
            reader.set_pretrained(vectors)
    tagger = TagLayer(reader.width, tags) if tags else None
    is_teacher = options.has_encoder and options.scorer == "biaffine"
    splitter = torch.nn.Linear(reader.width, 2) if is_teacher else None
    network = Network(reader, architecture, len(labels), options.hyperparameters, tagger, splitter)
    if start:
        _copy_weights(start, network, labels)
    return network.to(device), {
        "architecture": architecture,
        "vocabularies": vocabularies,
        "pretrained": description,
    }


def load_with_encoder(path: PathLike) -> GeometryPipeline:
    model = load_geometry(path)
    if model.pretrained is None:
        cause = "this model has no pretrained encoder"
        raise InputError(str(path), None, cause, "Give one that was trained with --encoder")
    return model


def _copy_weights(start: GeometryPipeline, network: Any, labels: Sequence[str]) -> None:
    """All that the two networks share. Tags differ between treebanks, and are learned anew."""
    tensors = network.state_dict()  # which share their memory with the network
    for name, array in start.float_tensors().items():
        if name == "labeller.form":
            for number, label in enumerate(labels):
                if label in start.labels:
                    tensors[name].numpy()[:, number] = array[:, start.labels.index(label)]
        elif name in tensors and not name.startswith("tagger."):
            tensors[name].numpy()[...] = array
