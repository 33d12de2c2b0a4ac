import shlex
import shutil
from contextlib import chdir
from importlib import resources
from tempfile import TemporaryDirectory

import click

import mstlink
from mstlink.corpora.io.outputs import check_output

_STEPS = (
    "train train.conllu --dev dev.conllu -o base.mstlink",
    "build-link-embeddings text.txt -m base.mstlink -o links --method svd --min-count 2",
    "train train.conllu --dev dev.conllu --links links -o links.mstlink",
    "parse -m links.mstlink --retag test.conllu -o parsed.conllu",
    "evaluate test.conllu parsed.conllu",
)
_SENTENCE = "The old keeper found a small boat near the harbour."


@click.command("demo")
def command() -> None:
    """Run the main job on a small built-in sample, and show two languages."""
    check_output("-", [])
    click.echo("The sample is tiny and model-labelled: its scores say nothing about real data.")
    sample = resources.files("mstlink") / "sample"
    with resources.as_file(sample) as source, TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(source, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        for step in _STEPS:
            click.echo(f"\n$ mstlink {step}")
            click.get_current_context().find_root().command.main(
                shlex.split(step), standalone_mode=False
            )
    click.echo("\nThe English model needs no training:")
    click.echo(f"\n$ echo {shlex.quote(_SENTENCE)} | mstlink parse")
    sentences = mstlink.load().parse(_SENTENCE)
    click.echo("".join(map(str, sentences)), nl=False)
    click.echo(f"$ echo {shlex.quote(_SENTENCE)} | mstlink parse | mstlink view")
    mstlink.view(sentences)
    others = [model for model in mstlink.installed_models() if "en" not in model.codes]
    if not others:
        click.echo("\nFor more languages, run `pip install ./models` in a clone of mstlink.")
        return
    model = others[0]
    click.echo(f"\nNor does the {model.language} one. `mstlink models` lists them all.")
    command = f"mstlink parse -m {model.codes[0]} | mstlink view"
    click.echo(f"\n$ echo {shlex.quote(model.sample)} | {command}")
    mstlink.view(mstlink.load(model.name).parse(model.sample))
