"""Opens models. `RECORDS` lists every class that a pipeline's file may hold."""

from __future__ import annotations

from typing import Any, TypeVar

from mstlink.corpora.batch import batch_of
from mstlink.corpora.errors import InputError
from mstlink.corpora.formats.conll import CONLLU
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.text import TEXT
from mstlink.corpora.io.files import PathLike
from mstlink.features.composed import ComposedTable
from mstlink.features.links import LinkTable
from mstlink.geometry.architecture import Architecture
from mstlink.languages.installed import existing_model_path
from mstlink.pipelines.geometry import GeometryPipeline
from mstlink.pipelines.mst import MstPipeline
from mstlink.pipelines.pipeline import Pipeline
from mstlink.runs.parse_options import ParseOptions
from mstlink.stages.common.candidates import AmbiguityClasses, CandidateTable
from mstlink.stages.common.classifier import Classifier
from mstlink.stages.common.containers import KeyTable, Lists
from mstlink.stages.common.ranker import Ranker
from mstlink.stages.common.word_clusters import WordTable
from mstlink.stages.network.dense import Dense
from mstlink.stages.network.inputs import NetworkInputs
from mstlink.stages.network.network import Network
from mstlink.stages.network.outputs import ArcLayers, LabelLayers, NetworkTagger
from mstlink.stages.parsing.calibration import Calibration
from mstlink.stages.parsing.constraints import LabelConstraints, UsualTags
from mstlink.stages.parsing.factored_model import FactoredModel
from mstlink.stages.parsing.labeller import Labeller
from mstlink.stages.parsing.parser import Parser
from mstlink.stages.parsing.pruner import CoarseModel, Pruner
from mstlink.stages.text.edit_scripts import EditScriptClassifier, EditScripts
from mstlink.stages.text.encoder import Encoder
from mstlink.stages.text.expander import Expander, TokenMemory
from mstlink.stages.text.known_words import KnownWords, WordCounts
from mstlink.stages.text.language import Language
from mstlink.stages.text.lemmatizer import LemmaDictionary, Lemmatizer
from mstlink.stages.text.lexicon import Lexicon
from mstlink.stages.text.protected import Protected
from mstlink.stages.text.tagger import Tagger
from mstlink.stages.text.tokenizer import Tokenizer
from mstlink.storage.modelfile import decode_model, read_model, refusing_invalid
from mstlink.storage.weights import Weights

RECORDS = (
    MstPipeline,
    GeometryPipeline,
    Architecture,
    Encoder,
    Language,
    Tokenizer,
    Tagger,
    Expander,
    TokenMemory,
    Protected,
    EditScriptClassifier,
    EditScripts,
    Lemmatizer,
    LemmaDictionary,
    Lexicon,
    KnownWords,
    WordCounts,
    Ranker,
    Network,
    NetworkInputs,
    Dense,
    NetworkTagger,
    ArcLayers,
    LabelLayers,
    Parser,
    Pruner,
    CoarseModel,
    FactoredModel,
    Labeller,
    LabelConstraints,
    UsualTags,
    Calibration,
    Classifier,
    CandidateTable,
    AmbiguityClasses,
    LinkTable,
    ComposedTable,
    WordTable,
    KeyTable,
    Lists,
    Weights,
)
_TRIAL_SENTENCE = b"1\tA\ta\tX\tX\t_\t_\t_\t_\t_\n2\tb\tb\tX\tX\t_\t_\t_\t_\t_\n\n"
Kind = TypeVar("Kind", bound=Pipeline)


def load(path: PathLike | None = None) -> Pipeline:
    """Opens a model file, or an installed model.

    Parameters
    ----------
    path : str or path, optional
        A file written by `Pipeline.save`, `mstlink train` or `mstlink geometry train`; or a name
        from `installed_models`, such as "en", "english" or "english-ud2.16". A file comes before a
        name. By default, the English model that comes with mstlink.

    Returns
    -------
    Pipeline
        The model, ready to parse.

    Raises
    ------
    InputError
        If the file is missing, damaged, or not a parser's model, or no model has the name.

    Examples
    --------
    >>> pipeline = mstlink.load()
    >>> pipeline.parse("She slept.")[0].upos
    ['PRON', 'VERB', 'PUNCT']
    """
    file = existing_model_path(path)
    return _checked(read_model(file, RECORDS), str(file))


def load_mst(model: Pipeline | PathLike | None) -> MstPipeline:
    return _of_kind(model, MstPipeline, "this is a neural model", "train")


def load_geometry(model: Pipeline | PathLike) -> GeometryPipeline:
    return _of_kind(model, GeometryPipeline, "this is a linear model", "geometry train")


def _of_kind(model: Pipeline | PathLike | None, kind: type[Kind], cause: str, command: str) -> Kind:
    pipeline = model if isinstance(model, Pipeline) else load(model)
    if not isinstance(pipeline, kind):
        name = "<model>" if isinstance(model, Pipeline) else str(model)
        raise InputError(name, None, cause, f"Give one made by `mstlink {command}`")
    return pipeline


def from_bytes(data: bytes) -> Pipeline:
    """Opens the contents of a model file. Pickles refer to this function by its name."""
    return _checked(decode_model(data, "<model>", RECORDS), "<model>")


def _checked(record: Any, path: str) -> Pipeline:
    if not isinstance(record, Pipeline):
        raise InputError(path, None, "this model holds no pipeline", "Train it again")
    with refusing_invalid(path):
        _trial_run(record)
    return record


def _trial_run(pipeline: Pipeline) -> None:
    """Checks that the records fit together, by running them. Each has already checked itself."""
    pipeline.info()
    if isinstance(pipeline, MstPipeline):
        batch = batch_of(Chunk(_TRIAL_SENTENCE, CONLLU))
        has_tagger = pipeline.tagger is not None
        pipeline.annotate(batch, ParseOptions(retag=has_tagger, confidence=True))
        if pipeline.tokenizer is not None:
            pipeline.words_of(Chunk(b"A b. C\n", TEXT))
