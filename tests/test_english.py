"""The default model's names, and text that is not English."""

import warnings
from pathlib import Path

import pytest
from helpers import RELEASED, conllu, parsed, stream
from publishing import ENGLISH, FRENCH

import mstlink

pytestmark = pytest.mark.usefixtures("site")
GERMAN = (
    "Der alte Wärter stieg auf den Turm, um die Lampe anzuzünden. Er sah lange den Booten zu, die "
    "in den Hafen zurückkehrten, und ging dann wieder hinunter, weil er noch nichts gegessen "
    "hatte und sich sehr müde fühlte.\n"
)
JAPANESE = "年老いた灯台守は塔に登って明かりをつけた。彼は港に戻る船を長い間眺めていた。\n"
NEVER_REFUSED = {
    "short": "Le gardien dort.\n",
    "mixed": FRENCH + ENGLISH,
    "english after a chunk of french": FRENCH * 300 + ENGLISH * 90,
    "names": "Jean Dupont\nHans von der Leyen\nMaría de la Cruz\n" * 20,
    "keywords": "acer, betula, fagus, quercus, salix, tilia, ulmus, pinus\n" * 20,
    "code": "for (int idx = 0; idx < len; idx++) { buf[idx] = ptr->val; }\n" * 20,
}


@pytest.mark.parametrize("named", [[], ["-m", "english"], ["-m", "english-test"]], ids=str)
def test_no_name_and_both_names_give_the_english_model(cli, pipeline, named):
    Path("in.txt").write_text(ENGLISH)
    assert cli("parse", *named, "in.txt").out == parsed(pipeline, ENGLISH)


def test_a_file_comes_before_a_name(prose_model, cli):
    Path("english").write_bytes(prose_model.read_bytes())
    assert mstlink.load("english").info() == mstlink.load(prose_model).info()
    assert mstlink.load("english").info() != mstlink.load().info()


@pytest.mark.parametrize("text", [FRENCH, GERMAN, JAPANESE], ids=["fr", "de", "ja"])
def test_another_language_is_refused_unless_a_model_is_named(cli, text):
    Path("in.txt").write_text(text, "utf-8")
    for output in ([], ["-o", "out.conllu"], ["-o", "out/"]):
        status, out, error = cli("parse", "in.txt", *output)
        assert (status, out) == (1, "") and "plainly not English" in error and "-m" in error
    assert [path.name for path in Path().iterdir()] == ["in.txt"]
    status, out, error = cli("parse", "-m", "english", "in.txt")
    assert status == 0 and out and "warning: in.txt: this text is plainly not English" in error


@pytest.mark.parametrize("kind", ["text", "words", "documents"])
def test_python_warns_of_another_language(kind):
    english = mstlink.load()
    with pytest.warns(mstlink.MstlinkWarning, match="plainly not English"):
        if kind == "documents":
            list(english.parse_documents([FRENCH]))
        else:
            english.parse(FRENCH if kind == "text" else [FRENCH.split()])


@pytest.mark.parametrize("name", NEVER_REFUSED)
def test_short_or_mixed_text_names_and_code_pass(name):
    with warnings.catch_warnings(action="error"):
        assert mstlink.load().parse(NEVER_REFUSED[name], until="tokenizer", newlines="break")


def test_classes_that_share_a_label_can_be_fine_tuned():
    base = mstlink.load(RELEASED.with_name("2") / "english.mstlink")
    trees = conllu("She/PRON/2/nsubj left/VERB/0/root today/NOUN/2/mine ./PUNCT/2/punct") * 9
    tuned = mstlink.train(stream(trees), init=base, network_epochs=0)
    assert list(tuned.labeller.labels) == [*base.labeller.labels, "mine"]
