"""Finds the installed models: the English one, and those of the entry point `mstlink.models`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

from mstlink.corpora.errors import InputError, warn
from mstlink.corpora.io.files import PathLike
from mstlink.languages.description import InstalledModel, read_description
from mstlink.languages.treebanks import KnownLanguage, known_language, training_lines
from mstlink.stages.text.language import is_clearly_better

_ENGLISH = Path(__file__).parent.with_name("english") / "en.mstlink"
_PUBLISHED = ("de", "es", "fi", "fr", "it", "ja", "nl", "pt", "ru", "uk")
_NAME = re.compile(r"[A-Za-z][\w.-]*(?<!\.mstlink)")


def installed_models() -> list[InstalledModel]:
    """Lists the models that `load` finds by name, without loading any.

    A package whose models cannot be read gets a `MstlinkWarning`, and the others are still listed.

    Returns
    -------
    list of InstalledModel
        The English model, and then the others in the order of their names.

    Examples
    --------
    >>> [model.name for model in mstlink.installed_models() if "en" in model.codes][0]
    'english-ud2.16'
    """
    models = {}
    for model in [_english(), *sorted(_published(), key=lambda model: (model.name, model.path))]:
        if model.name in models:
            warn(f"{model.path} is left out, since another model is called {model.name}.")
        else:
            models[model.name] = model
    return list(models.values())


def fitting_model(
    text: str, models: Iterable[InstalledModel] | None = None
) -> InstalledModel | None:
    """Finds the model whose language a text is plainly in, without loading any.

    Parameters
    ----------
    text : str
        A sentence or more of prose. A few thousand characters are enough.
    models : iterable of InstalledModel, optional
        Those to choose among. By default, all that are installed.

    Returns
    -------
    InstalledModel or None
        None if the text is too short, is mixed, or is in another language.

    Examples
    --------
    >>> mstlink.fitting_model("She said that they would come back after the meeting.").language
    'English'
    """
    best: dict[str, tuple[float, InstalledModel]] = {}
    for model in installed_models() if models is None else models:
        if model.vocabulary and model.language not in best:
            best[model.language] = (model.vocabulary.fit(text), model)
    ranked = sorted(best.values(), key=lambda pair: -pair[0])
    if ranked and is_clearly_better(ranked[0][0], ranked[1][0] if len(ranked) > 1 else 0):
        return ranked[0][1]
    return None


def named_model(name: PathLike | None) -> InstalledModel | None:
    """None unless it is an installed model's name, and no file's. No name means English."""
    if name is None:
        return _english()
    if not _is_name(name):
        return None
    wanted = str(name).lower()
    english = _english()
    if wanted in english.names:  # which spares the search
        return english
    models = [model for model in installed_models() if wanted in model.names]
    models = [model for model in models if wanted == model.name] or models
    if len(models) > 1:
        others = ", ".join(model.name for model in models[1:])
        warn(f"{name} is taken to mean {models[0].name}, and not {others}. Give the full name.")
    return models[0] if models else None


def model_path(path: PathLike | None) -> PathLike:
    """The file of the installed model that has this name. Any other path stays as it is."""
    if path is None:
        return _ENGLISH
    model = named_model(path)
    return model.path if model else path


def existing_model_path(path: PathLike | None) -> PathLike:
    """The same, but a language that has no model is refused, with the way to get one."""
    file = model_path(path)
    if not _is_name(file):
        return file
    language = known_language(str(file).partition("-")[0])
    if language is None and (Path(file).exists() or not str(file).replace("_", "").isalpha()):
        return file  # most likely a path, whose fault the reader will name
    models = installed_models()
    cause = "there is no such file, and no installed model has this name"
    remedy = f"Choose from {', '.join(model.name for model in models)}"
    is_installed = language and any(language.name.lower() in model.names for model in models)
    if language and language.codes[0] in _PUBLISHED and not is_installed:
        cause = f"the {language.name} model is not installed"
        remedy = (
            "In a clone of mstlink, run:\n    pip install ./models\nThat adds all the languages"
        )
    elif not is_installed:
        language = language or KnownLanguage("LANGUAGE", "TREEBANK", ())
        remedy += f", or train a model:\n{training_lines(language)}Then give that file's name"
    raise InputError(str(file), None, cause, remedy)


def _is_name(path: PathLike) -> bool:
    """A pipe or a device counts as a file, but a folder of texts that is called `de` does not."""
    if not (isinstance(path, str) and len(path) < 200 and _NAME.fullmatch(path)):
        return False
    return Path(path).is_dir() or not Path(path).exists()


def _english() -> InstalledModel:
    return read_description(_ENGLISH.with_suffix(".json"))


def _published() -> Iterator[InstalledModel]:
    """Each entry point names a package that holds models. The package itself is not imported."""
    from importlib.metadata import entry_points  # too slow for the start of every command

    for package in sorted({entry.value for entry in entry_points(group="mstlink.models")}):
        try:
            folders = getattr(find_spec(package), "submodule_search_locations", None) or ()
        except (ImportError, ValueError):
            folders = ()
        files = [file for folder in folders for file in Path(folder).glob("*.mstlink")]
        if not files:
            warn(f"The package {package} should hold models, but has none. Install it again.")
        for file in files:
            try:
                yield read_description(file.with_suffix(".json"))
            except InputError as error:
                warn(f"A model is left out. {error}")
