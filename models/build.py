"""Teaches the shipped models by recipes.toml, scores them, and writes their cards.

    python models/build.py es de --data DATA --work WORK

A stopped run carries on. README.md says how DATA is laid out.
"""

import json
import logging
import tomllib
from pathlib import Path
from typing import Any

import click
from lexicons import write_lexicon

import mstlink
from mstlink.__main__ import run
from mstlink.bench.accuracy import score
from mstlink.corpora.io.files import files_in
from mstlink.languages.treebanks import known_language

_HERE = Path(__file__).resolve().parent
_RECIPES = tomllib.loads((_HERE / "recipes.toml").read_text("utf-8"))
_CREDITS = _RECIPES.pop("credits")
_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("codes", nargs=-1, type=click.Choice(list(_RECIPES)))
@click.option("--data", required=True, type=_FOLDER, help="The treebanks and the raw text.")
@click.option("--work", required=True, type=_FOLDER, help="Where each step's result is kept.")
@click.option("--ud", type=_FOLDER, help="Train on the full treebanks in this release of UD.")
@click.option("--jobs", default=0, help="The number of threads; 0 for one per core.")
def main(codes: tuple[str, ...], data: Path, work: Path, ud: Path | None, jobs: int) -> None:
    """Build the models of these languages, or of all."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("mstlink").setLevel(logging.INFO)
    for code in codes or _RECIPES:
        home = _HERE.with_name("mstlink") / "english" if code == "en" else _HERE / "mstlink_models"
        file = home / f"{code}.mstlink"
        model = _taught(code, file, data, work, ud, jobs)
        _describe(code, file, score(model, data / _RECIPES[code]["test"], "raw"), work)


def _taught(
    code: str, output: Path, data: Path, work: Path, ud: Path | None, jobs: int
) -> mstlink.Pipeline:
    recipe = _RECIPES[code]
    treebanks = [data / path for path in recipe["treebanks"]]
    if ud and "full" in recipe:
        treebanks = [ud / name for name in recipe["full"]]
    raw_text = [data / path for path in recipe.get("raw_text", ())]
    raw_text = raw_text or files_in(data / "languages" / code / "text")
    work.mkdir(parents=True, exist_ok=True)
    options = {
        "lexicon": _lexicon(code, raw_text, data, work),
        "max_size": "7MB",
        "licence": "CC BY-SA 4.0",
        "credit": [_CREDITS[name] for name in recipe["credits"]],
        "work_folder": work / code,
        "jobs": jobs,
    }
    if "teacher_from" in recipe:
        options["teacher"] = work / recipe["teacher_from"] / "teacher.mstlink"
    return mstlink.teach(treebanks, raw_text, output, **options | recipe.get("options", {}))


def _lexicon(code: str, raw_text: list[Path], data: Path, work: Path) -> Path | None:
    named = _RECIPES[code].get("lexicon")
    if named is not None:
        return data / named if named else None
    file = work / f"{code}.tsv"
    if not file.exists():
        write_lexicon(code, raw_text, file)
    return file


def _describe(code: str, file: Path, scores: dict[str, Any], work: Path) -> None:
    recipe, language = _RECIPES[code], known_language(code)
    assert language
    scores_file = work / f"{code}.json"
    scores_file.write_text(json.dumps(scores))
    names = ["--name", recipe["name"], "--language", language.name, "--sample", recipe["sample"]]
    test_set = Path(recipe["test"]).parent.name
    if run(["describe", str(file), *names, "--scores", test_set, str(scores_file)]):
        raise SystemExit(1)


if __name__ == "__main__":
    main()
