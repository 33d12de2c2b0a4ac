"""Models that other distributions publish: their names, their list, and the texts that fit them."""

import json
import subprocess
import sys
import warnings
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import SAMPLE, parsed
from publishing import ENGLISH, FRENCH, distribution, publish_french

import mstlink
from mstlink.stages.text.language import Language


@pytest.fixture
def french(site, pipeline):
    return publish_french(site, pipeline)


@pytest.mark.parametrize("name", ["fr", "fra", "fre", "french", "French", "french-test"])
def test_each_name_loads_the_model(french, cli, name):
    Path(name).mkdir()  # a folder of texts hides no name
    assert mstlink.load(name).language.common_words == mstlink.load(french).language.common_words
    assert mstlink.load("eng").language.name == "English"


def test_commands_take_a_name_and_keep_its_file(french, cli, pipeline):
    Path("in.txt").write_text(FRENCH, "utf-8")
    assert cli("parse", "-m", "fr", "in.txt").out == parsed(pipeline, FRENCH)
    assert cli("info", "french").out == cli("info", french).out
    assert "also an input" in cli("compact", "fr", "-o", french).err
    assert cli("parse", "-m", "fr", "in.txt", "-o", "out/").status == 0
    tuning = "train", SAMPLE / "dev.conllu", "--init", "fr", "--epochs", 1
    assert cli(*tuning, "-o", "tuned").status == 0
    assert "also an input" in cli(*tuning, "-o", french).err


def test_spacy_takes_a_name(french, pipeline):
    spacy = pytest.importorskip("spacy")
    import mstlink.spacy_component  # noqa: F401

    component = spacy.blank("fr").add_pipe("mstlink", config={"model": "fr"})
    assert component.pipeline.info()["labels"] == pipeline.info()["labels"]


@pytest.mark.parametrize("name", ["pl", "pol", "Polish", "polish-ud2.16"])
def test_a_language_without_a_model_gets_the_lines_that_train_one(french, cli, name):
    for command in (["parse", "-m", name, "-"], ["info", name]):
        status, _, err = cli(*command)
        assert status == 1 and "english-test, french-test" in err
        assert "/UD_Polish-PDB\n    mstlink train UD_Polish-PDB -o polish.mstlink\n" in err


def test_other_missing_models_get_advice_that_suits_them(french, cli):
    assert "mstlink train UD_LANGUAGE-TREEBANK" in cli("info", "yoruba").err
    assert cli("info", "french-gsd").err.endswith("Choose from english-test, french-test.\n")
    assert "No such file" in cli("info", "fr.mstlink").err


def test_a_name_that_two_models_share_is_not_taken_silently(site, pipeline, cli):
    publish_french(site, pipeline, name="french-b")
    publish_french(site, pipeline, name="french-a")
    with pytest.warns(mstlink.MstlinkWarning, match="mean french-a, and not french-b"):
        mstlink.load("fr")
    with warnings.catch_warnings(action="error"):
        mstlink.load("french-b")
    assert [" fra " in row for row in cli("models").out.splitlines()[2:]] == [True, False]


def test_the_list_has_scores_sizes_and_licences_and_loads_nothing(site, pipeline, cli):
    Path("parsed").write_text(parsed(pipeline, (SAMPLE / "test.conllu").read_text("utf-8")))
    Path("scores").write_text(cli("evaluate", SAMPLE / "test.conllu", "parsed", "--json").out)
    las = mstlink.evaluate(SAMPLE / "test.conllu", "parsed").las
    licensed = replace(pipeline, metadata={**pipeline.metadata, "licence": "CC0"})
    file = publish_french(site, licensed, "--scores", "fr_test", "scores")
    file.write_bytes(bytes(2_500_000))
    row = cli("models").out.splitlines()[2].split()
    assert row[:5] == ["french-test", "french", "fr", "fra", "fre"]
    assert row[-4:] == [f"{las:.1f}", "fr_test", "2.5", "CC0"]
    records = list(map(json.loads, cli("models", "--json").out.splitlines()))
    assert [record["path"] for record in records] == [
        str(model.path) for model in mstlink.installed_models()
    ]


@pytest.mark.parametrize(
    "change", [None, "{", "[]", {"codes": None}, {"name": "A b"}, {"scores": {"las": "x"}}]
)
def test_a_broken_package_is_named_and_hides_no_other(french, site, change):
    folder = distribution(site, "broken")
    if change:
        (folder / "x.mstlink").touch()
        fields = json.loads(french.with_suffix(".json").read_bytes())
        text = change if isinstance(change, str) else json.dumps(fields | change)
        (folder / "x.json").write_text(text)
    with pytest.warns(mstlink.MstlinkWarning, match=r"package broken|x\.json: .* describe`"):
        assert [model.language for model in mstlink.installed_models()] == ["English", "French"]


def test_describe_names_its_mistakes(cli, model):
    Path("a.mstlink").symlink_to(model)
    Path("scores").write_text("{}")
    for options, named in [
        (["--name", "My model"], "cannot name a model"),
        (["--language", "Yoruba"], "Give its --code"),
        (["--scores", "test", "scores"], "evaluate --json"),
    ]:
        good = ["--name", "a", "--language", "German", "--sample", "Ja."]
        status, _, err = cli("describe", "a.mstlink", *good, *options)
        assert status and named in err and not Path("a.json").exists()


def test_the_refusal_of_another_language_names_the_model_that_fits(french, cli):
    Path("in.txt").write_text(FRENCH, "utf-8")
    status, _, err = cli("parse", "in.txt")
    assert status == 1 and "plainly not English" in err and "Pass -m french-test." in err
    with pytest.warns(mstlink.MstlinkWarning, match="The English model english-test fits"):
        mstlink.load("fr").parse(ENGLISH)
    assert mstlink.fitting_model(FRENCH).name == "french-test"
    assert mstlink.fitting_model("Le gardien dort.") is None
    assert mstlink.fitting_model("Der alte Wärter stieg auf den Turm, um sie anzuzünden.") is None


def test_a_related_language_is_noticed_if_its_model_is_installed(site, pipeline):
    words = Language.of([FRENCH] * 300).common_words.split()
    related = replace(pipeline, language=Language(" ".join(words[1::2]), 1))
    with warnings.catch_warnings(action="error"):
        related.parse(FRENCH)
    publish_french(site, pipeline)
    with pytest.warns(mstlink.MstlinkWarning, match="french-test fits"):
        related.parse(FRENCH)


def test_a_model_of_a_narrow_domain_still_takes_its_own_language(site, pipeline):
    words = mstlink.installed_models()[0].vocabulary.common_words.split()
    narrow = Language(" ".join(words[1:51]), 0.9)
    assert 0.3 < narrow.fit(ENGLISH) < 0.6
    with warnings.catch_warnings(action="error"):
        replace(pipeline, language=narrow).parse(ENGLISH)


def test_english_words_are_not_counted_as_those_of_another_script():
    russian = "старый сторож поднялся наверх, чтобы зажечь лампу перед самым закатом. " * 20
    assert Language.of([russian + "the and with"] * 40).fit("the and with the and with.") == 0


def test_english_is_found_without_a_search_of_the_distributions():
    code = "import mstlink, sys; mstlink.load('en').parse(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, ENGLISH], text=True).split()
    assert "mstlink.languages.installed" in modules and "importlib.metadata" not in modules
