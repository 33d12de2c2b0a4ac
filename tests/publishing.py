"""Small models with descriptions, and other distributions laid out as pip would install them."""

from dataclasses import replace

from helpers import SAMPLE

from mstlink.__main__ import run
from mstlink.stages.text.language import Language

ENGLISH = (SAMPLE / "text.txt").read_text("utf-8")
ENGLISH_SAMPLE = "The keeper sleeps."
FRENCH = (
    "Le vieux gardien monta dans la tour pour allumer la lampe. Il regarda longtemps les bateaux "
    "qui rentraient au port, puis il redescendit préparer son repas. Dehors, le vent soufflait "
    "toujours, et les vagues frappaient les rochers.\n"
)
FRENCH_SAMPLE = "Le gardien dort."


def distribution(site, package):
    """The package's folder."""
    info = site / f"{package}-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[mstlink.models]\nmodels = {package}\n")
    (site / package).mkdir()
    (site / package / "__init__.py").write_text("raise RuntimeError('it need not be imported')\n")
    return site / package


def publish_french(site, pipeline, *options, name="french-test"):
    """The model's file. It has French words, and otherwise is the given pipeline."""
    file = distribution(site, name.replace("-", "_")) / "fr.mstlink"
    replace(pipeline, language=Language.of([FRENCH] * 300)).save(file)
    described = ["--name", name, "--language", "french", "--sample", FRENCH_SAMPLE]
    assert run(["describe", str(file), *described, *map(str, options)]) == 0
    return file


def describe_as_english(folder, pipeline):
    """The model's file. It has the sample's words, and otherwise is the given pipeline."""
    file = folder / "en.mstlink"
    replace(pipeline, language=Language.of([ENGLISH] * 20, "English")).save(file)
    described = ["--name", "english-test", "--language", "english", "--sample", ENGLISH_SAMPLE]
    assert run(["describe", str(file), *described]) == 0
    return file
