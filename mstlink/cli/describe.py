import json
from pathlib import Path

import click

import mstlink
from mstlink.corpora.errors import InputError, UsageError, warn
from mstlink.corpora.io.outputs import atomic_file, check_writable
from mstlink.languages.card import card_of
from mstlink.languages.description import NAME, InstalledModel, description_of
from mstlink.languages.treebanks import known_language

_SCORES = ("tokens", "sentences", "words", "upos", "feats", "lemmas", "uas", "las")


@click.command("describe")
@click.argument("model", type=click.Path(path_type=Path))
@click.option("--name", required=True, help="The model's full name, such as german-ud2.16.")
@click.option("--language", required=True, help="The language's name in English.")
@click.option(
    "--code",
    "codes",
    multiple=True,
    help="An ISO 639 code; may be repeated.  [default: the language's, if mstlink knows them]",
)
@click.option("--sample", required=True, help="A sentence in the language.")
@click.option(
    "--scores",
    type=(str, click.Path(path_type=Path)),
    metavar="TEST_SET FILE",
    help="A test set's name, and what `evaluate --json` printed for it.",
)
def command(
    model: Path,
    name: str,
    language: str,
    codes: tuple[str, ...],
    sample: str,
    scores: tuple[str, Path] | None,
) -> None:
    """Write NAME.json and the card NAME.md beside NAME.mstlink, for a package to publish."""
    if model.suffix != ".mstlink":
        raise UsageError(f"{model}: a published model's file must end in .mstlink. Rename it.")
    if known := known_language(language):
        language, codes = known.name.replace("_", " "), codes or known.codes
    if not codes or not language.strip():
        raise UsageError(f"mstlink does not know the language {language!r}. Give its --code.")
    for word in (name, *codes):
        if not NAME.fullmatch(word) or word.endswith(".mstlink"):
            raise UsageError(
                f"{word!r} cannot name a model. Start with a letter, and use only a-z, 0-9, "
                "`-`, `_` and `.`, without the file's extension."
            )
    test_set, scores_file = scores or (None, None)
    outputs = model.with_suffix(".json"), model.with_suffix(".md")
    for output in outputs:
        check_writable(output, [model, scores_file])
    pipeline = mstlink.load(model)
    info = pipeline.info()
    if pipeline.language is None:
        warn(f"{model} had too little text to learn its language's words, so no text will fit it.")
    description = InstalledModel(
        name=name,
        language=language,
        codes=codes,
        sample=sample,
        stages=tuple(info["stages"]),
        test_set=test_set,
        scores=_read_scores(scores_file) if scores_file else {},
        licence=info.get("licence"),
        path=model,
        vocabulary=pipeline.language,
    )
    texts = description_of(description), card_of(description, info)
    for output, text in zip(outputs, texts, strict=True):
        with atomic_file(output) as stream:
            stream.write(text.encode(errors="replace"))


def _read_scores(file: Path) -> dict[str, float]:
    try:
        scores = json.loads(file.read_bytes())
        return {name: round(scores[name], 2) for name in _SCORES}
    except (ValueError, KeyError, TypeError):
        remedy = "Give the output of `mstlink evaluate --json`"
        raise InputError(str(file), None, "this file has no scores", remedy) from None
