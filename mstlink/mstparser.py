"""The command line of the Java MSTParser (McDonald, Crammer and Pereira, 2005).

Its options are translated to those of `mstlink.train`, with the `mstparser` preset.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from mstlink.corpora.errors import InputError, UsageError, warn
from mstlink.corpora.evaluation.counting import ScoreCounts
from mstlink.corpora.evaluation.matching import matchings
from mstlink.corpora.evaluation.words import ParsedFile
from mstlink.corpora.io.extensions import check_model_name
from mstlink.corpora.io.files import check_not_input
from mstlink.corpora.io.outputs import check_writable
from mstlink.corpora.options import check_choice
from mstlink.corpora.reading import read_batches
from mstlink.loading import load
from mstlink.training.checkpoint import checkpoint_beside
from mstlink.training.trainer import train

# Each step, in the order that they run, and the file that it needs.
_STEPS = {"train": "train-file", "test": "test-file", "eval": "gold-file"}
_DEFAULTS = {
    "model-name": "dep.model",
    "output-file": "out.txt",
    "iters": "10",
    "training-k": "1",
    "test-k": "1",  # the Java parser finds this many trees but writes only the best, as we do
    "order": "1",
    "decode-type": "proj",
    "loss-type": "punc",
    "format": "",  # detected from the content
    "create-forest": "true",  # there is no cache of features, so this has no effect
    "discourse-mode": "false",
    "relational-features": "false",
}
_COUNTS = ("iters", "training-iterations", "training-k", "test-k")
_PARTS = {"1": ["arc"], "2": ["arc", "sibling"]}
_DECODERS = {"proj": "projective", "non-proj": "nonprojective"}
_FORMATS = {"CONLL": "conllx", "MST": "mst"}
_SYNONYMS = {"training-iterations": "iters"}  # as the Java parser's README calls it
_CHOICES: dict[str, Collection[str]] = {
    "order": _PARTS,
    "decode-type": _DECODERS,
    "loss-type": ("punc", "nopunc"),
    "format": _FORMATS,
    **dict.fromkeys(("create-forest", "discourse-mode", "relational-features"), ("true", "false")),
}
_USE_CONFIDENCE = "`mstlink parse --confidence` gives calibrated probabilities"
_UNSUPPORTED = {
    "discourse-mode:true": "Write the features as templates, for `mstlink train --templates`",
    "relational-features:true": "Write the features as templates, for `mstlink train --templates`",
    "confidence-estimation": _USE_CONFIDENCE,
    "rankEdgesByConfidence": _USE_CONFIDENCE,
}


def run_mstparser(arguments: Sequence[str]) -> str:
    """Trains, parses or scores, given the Java MSTParser's command-line arguments.

    Parameters
    ----------
    arguments : list of str
        One or more of the steps "train", "test" and "eval", and options written "name:value".
        The steps need `train-file`, `test-file` and `gold-file` respectively. Other common options
        are `model-name`, `output-file`, `iters`, `order` and `decode-type`. docs/papers.md
        describes them.

    Returns
    -------
    str
        The lines that the "eval" step prints, or "" without that step.

    Examples
    --------
    >>> mstlink.run_mstparser(["train", "train-file:train.conllu", "iters:1"])
    ''
    >>> arguments = ["test", "test-file:test.conllu", "eval", "gold-file:test.conllu"]
    >>> mstlink.run_mstparser(arguments).splitlines()[0]
    'EVALUATION PERFORMANCE:'
    """
    steps, given = _read_arguments(arguments)
    options = _DEFAULTS | given
    format = _FORMATS.get(options["format"], "auto")
    model = options["model-name"]
    output = options["output-file"]
    inputs = [given.get(name) for name in _STEPS.values()]
    settings: dict[str, Any] = {
        "parts": _PARTS[options["order"]],
        "decoder": _DECODERS[options["decode-type"]],
    }
    if "test" in steps:
        check_writable(output, inputs=inputs)
        check_not_input(output, model)  # which `train` may not have written yet
    if "train" in steps:
        check_model_name(model)
        check_writable(model, inputs=[*inputs, output if "eval" in steps else None])
        with checkpoint_beside(model) as checkpoint:
            train(
                options["train-file"],
                preset="mstparser",
                tags="gold",
                epochs=int(options["iters"]),
                last_epoch=True,
                k=int(options["training-k"]),
                punct_loss=options["loss-type"] == "punc",
                format=format,
                checkpoint=checkpoint,
                **settings,
            ).save(model)
    if "test" in steps:
        pipeline = load(model)
        for java, name in (("order", "parts"), ("decode-type", "decoder")):
            if java in given and pipeline.info()["options"].get(name) != settings[name]:
                warn(f"{model} was not trained with {java}:{given[java]}, so that is ignored.")
        pipeline.write_parsed(options["test-file"], output, format=format)
    return _evaluation(options["gold-file"], output, format) if "eval" in steps else ""


def files_of(arguments: Sequence[str]) -> list[str]:
    """The files that these arguments read or write."""
    steps, given = _read_arguments(arguments)
    options = _DEFAULTS | given
    model = [options["model-name"]] if steps - {"eval"} else []
    return [*(options[_STEPS[step]] for step in steps), *model, options["output-file"]]


def _read_arguments(arguments: Sequence[str]) -> tuple[set[str], dict[str, str]]:
    steps = {word for word in arguments if word in _STEPS}
    known = [*_STEPS.values(), *_DEFAULTS, *_SYNONYMS]
    given = {}
    for argument in (word for word in arguments if word not in _STEPS):
        name, _, value = argument.partition(":")
        if argument in _FORMATS:  # the README's `eval` names the format alone
            name, value = "format", argument
        if remedy := _UNSUPPORTED.get(argument) or _UNSUPPORTED.get(name):
            raise UsageError(f"{name} is not supported. {remedy}.")
        if name not in known:
            raise UsageError(f"There is no option {name!r}. Choose from {', '.join(known)}.")
        if not value:
            raise UsageError(f"{name} has no value. Write {name}:VALUE.")
        if name in _CHOICES:
            check_choice(name, value, _CHOICES[name])
        if name in _COUNTS and not (value.isdecimal() and int(value[:9])):
            raise UsageError(f"{name} is {value!r}. Give a whole number, 1 or more.")
        given[_SYNONYMS.get(name, name)] = value
    if not steps:
        raise UsageError("There is nothing to do. Give train, test or eval.")
    for step, file in _STEPS.items():
        if step in steps and file not in given:
            raise UsageError(f"{step} needs {file}:FILE.")
    return steps, given


def _evaluation(gold_file: str, system_file: str, format: str) -> str:
    gold, system = (ParsedFile(f, read_batches(f, format)) for f in (gold_file, system_file))
    counts = ScoreCounts()
    same_sentences = True
    has_labels = False
    for _, window in matchings(gold, [system], None):
        counts.add(window)
        gold_ends = [word.ends_sentence for word in window.gold]
        system_ends = [word.ends_sentence for word in window.system]
        same_sentences &= gold_ends == system_ends and len(window.pairs) == len(window.gold)
        has_labels |= any(word.label != "_" for word in window.gold)
    if not same_sentences:
        cause = f"its sentences or words are not those of {gold_file}"
        raise InputError(system_file, None, cause, "Use `mstlink evaluate`, which aligns them")
    sizes, attached, labelled = counts.by_sentence().T
    lines = ["EVALUATION PERFORMANCE:", f"Tokens: {sizes.sum()}", f"Correct: {attached.sum()}"]
    measures = {"Unlabeled": attached}
    if has_labels:
        measures["Labeled"] = labelled
    for name, correct in measures.items():
        lines.append(f"{name} Accuracy: {float(correct.sum() / sizes.sum())}")
        lines.append(f"{name} Complete Correct: {float((correct == sizes).mean())}")
    return "\n".join(lines) + "\n"
