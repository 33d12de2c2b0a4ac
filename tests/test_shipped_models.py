"""The quality of the models that are shipped. No other file tests what they make of a text."""

import lzma
import tomllib
import warnings
from functools import cache

import pytest
from helpers import ROOT, is_tree, parsed
from official import assert_dev_scores
from publishing import FRENCH
from test_english import GERMAN, JAPANESE, NEVER_REFUSED
from test_limits import assert_ten_thousand_words_get_a_tree
from test_modelfile import longest_probe
from test_pasted_text import (
    EMAIL,
    EMAIL_SENTENCES,
    HYPHENATED,
    TRANSCRIPT,
    assert_natural_lengths,
    words,
)

import mstlink
from mstlink.bench.accuracy import score, text_of
from mstlink.bench.confidence import confidence_scores
from mstlink.bench.well_formed import _validator_errors
from mstlink.languages.description import read_description

RECIPES = tomllib.loads((ROOT / "models" / "recipes.toml").read_text("utf-8"))
FILES = {"en": ROOT / "mstlink" / "english" / "en.mstlink"}
FILES |= {file.stem: file for file in sorted(ROOT.glob("models/mstlink_models/*.mstlink"))}
# A recipe's sample is too short to show its language.
PROSE = {
    "en": "The government said that the new law will not change the lives of most people, but "
    "many of them still want to know more about it before the end of the year.",
    "pt": "O governo disse ontem que a nova lei não vai mudar a vida das pessoas, mas muitas "
    "ainda querem saber mais sobre ela, pois não foi feito nenhum estudo até ao fim do ano.",
    "es": "El gobierno dijo que la nueva ley no cambia la vida de las personas, pero muchas "
    "todavía quieren saber más sobre ella, aunque hay muy poco tiempo hasta el final del año.",
    "fr": "Le gouvernement a dit que la nouvelle loi ne change pas la vie des gens, mais beaucoup "
    "veulent encore en savoir plus sur elle avant la fin de cette année.",
    "it": "Il governo ha detto che la nuova legge non cambia la vita delle persone, ma molti "
    "vogliono ancora sapere di più su questo tema prima della fine dell'anno.",
    "nl": "De regering zei dat de nieuwe wet het leven van de meeste mensen niet zal veranderen, "
    "maar zij willen er voor het einde van het jaar nog meer over weten.",
    "de": "Die Regierung sagte, dass das neue Gesetz das Leben der meisten Menschen nicht ändern "
    "wird, aber viele wollen noch vor dem Ende des Jahres mehr darüber wissen.",
    "ru": "Он сказал, что после этого года жизнь людей уже не будет такой, как была раньше, но "
    "многие ещё хотят знать больше о том, когда это может быть и почему.",
    "uk": "Він сказав, що після цього року життя людей уже не буде таким, як було раніше, але "
    "багато хто ще хоче знати більше про те, коли це може бути і чому.",
    "fi": "Hallitus sanoi, että uusi laki ei muuta ihmisten elämää, mutta monet haluavat vielä "
    "tietää siitä enemmän, koska asia on nyt hyvin tärkeä myös ensi vuoden aikana.",
    "ja": "政府は新しい法律で人々の生活が変わることはないと発表したが、"
    "多くの人は今年中にもっと知りたいと考えている。",
}

each_model = pytest.mark.parametrize("code", FILES)


@cache
def loaded(code):
    return mstlink.load(FILES[code])


def described(code):
    return read_description(FILES[code].with_suffix(".json"))


@pytest.fixture
def english():
    return loaded("en")


def test_each_model_has_a_recipe_and_each_recipe_some_prose():
    assert FILES.keys() <= RECIPES.keys() - {"credits"} == PROSE.keys()


@each_model
def test_the_sample_has_a_verb_as_its_root_and_a_subject(code):
    with warnings.catch_warnings(action="error"):
        (sentence,) = loaded(code).parse(RECIPES[code]["sample"])
    assert is_tree(sentence.heads) and sentence.root.upos == "VERB"
    assert "nsubj" in [child.label for child in sentence.root.children]


@each_model
def test_the_file_is_small_enough(code):
    assert FILES[code].stat().st_size <= (16_000_000 if code == "en" else 7_000_000)


@each_model
def test_the_description_is_that_of_the_recipe_and_of_the_file(code):
    description, model, recipe = described(code), loaded(code), RECIPES[code]
    assert (description.name, description.sample) == (recipe["name"], recipe["sample"])
    assert code in description.codes
    assert list(description.stages) == model.info()["stages"]
    assert description.licence == model.info()["licence"] == "CC BY-SA 4.0"
    assert description.vocabulary.common_words == model.language.common_words


@each_model
def test_the_vocabulary_fits_its_own_language_and_no_other(code):
    models = list(map(described, FILES))
    fitting = [
        other
        for other, text in PROSE.items()
        if mstlink.fitting_model(text, models) == described(code)
    ]
    assert fitting == [code]
    with warnings.catch_warnings(action="error"):
        loaded(code).parse(PROSE[code], until="tokenizer")


@each_model
def test_a_warning_of_another_language_names_the_models_own(code):
    text = PROSE["de" if code == "ja" else "ja"]
    with pytest.warns(mstlink.MstlinkWarning, match=f"plainly not {described(code).language},"):
        loaded(code).parse(text, until="tokenizer")


@each_model
def test_the_card_names_the_licence(code):
    card = FILES[code].with_suffix(".md")
    _, _, section = card.read_text("utf-8").partition("\n## Licence\n")
    assert section.strip().startswith(described(code).licence)


@each_model
def test_the_links_have_short_searches(code):
    assert max(map(longest_probe, loaded(code).parser.model.links.values()), default=0) < 300


@each_model
@pytest.mark.usefixtures("quiet")
def test_the_described_scores_are_those_of_the_file(data, code):
    scores, claimed = (
        score(loaded(code), data / RECIPES[code]["test"], "raw"),
        described(code).scores,
    )
    assert "las" in claimed
    assert {name: scores[name] for name in claimed} == pytest.approx(claimed, abs=0.05)


@each_model
@pytest.mark.usefixtures("quiet")
def test_the_validator_finds_few_more_errors_than_in_the_gold_trees(data, code):
    file = data / RECIPES[code]["test"]
    gold = lzma.decompress(file.read_bytes()) if file.suffix == ".xz" else file.read_bytes()
    ours = parsed(loaded(code), text_of(file), format="text", newlines="break").encode()
    errors, in_gold = (_validator_errors(trees, code) for trees in (ours, gold))
    n_words = sum(map(len, mstlink.read(file)))
    excess = errors - in_gold  # kind by kind, or an old treebank's many faults would hide ours
    assert excess.total() <= 5 * n_words / 1000, excess


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("She found a boat.", "2:nsubj 0:root 4:det 2:obj 2:punct"),
        ("Ann came and left.", "2:nsubj 0:root 4:cc 2:conj 2:punct"),
        ("The room is clean.", "2:det 4:nsubj 4:cop 0:root 4:punct"),
        ("Did you read it?", "3:aux 3:nsubj 0:root 3:obj 3:punct"),
        (
            "She saw the keeper's old boat.",
            "2:nsubj 0:root 4:det 7:nmod:poss 4:case 7:amod 2:obj 2:punct",
        ),
    ],
)
def test_plain_english_gets_its_tree(english, text, tree):
    (sentence,) = english.parse(text)
    assert list(map("{}:{}".format, sentence.heads, sentence.labels)) == tree.split()


def test_an_english_verb_gets_its_lemma_and_tags(english):
    out = english.parse_to_conllu("The old keeper found a small boat near the harbour.")
    feats = "Mood=Ind|Number=Sing|Person=3|Tense=Past|VerbForm=Fin"
    assert f"\n4\tfound\tfind\tVERB\tVBD\t{feats}\t0\troot" in out


def test_english_is_written_in_todays_ud(english):
    assert "\n2-3\twasn't\t" in english.parse_to_conllu("She wasn't called by Dr. Lee.")
    labels = set(english.info()["labels"])
    assert {"obl:agent", "obl:unmarked"} <= labels and not {"obl:tmod", "obl:npmod"} & labels


@pytest.mark.parametrize(
    "text",
    [
        "Its tail was long",
        "She lets the dog out",
        "They wrote about imperialism",
        "The gene p53 stops tumours",
        "I sent it to @bob yesterday",
    ],
)
def test_an_english_word_is_not_cut(english, text):
    assert words(english, f"{text}.") == [f"{text} ."]


@pytest.mark.parametrize(("text", "expected"), HYPHENATED)
def test_hyphenated_english_is_put_together(english, text, expected):
    assert words(english, text) == [expected]


def test_an_english_email_and_a_transcript_are_cut_into_sentences(english):
    assert [sentence.text for sentence in english.parse(EMAIL)] == EMAIL_SENTENCES
    assert_natural_lengths(english.parse(TRANSCRIPT * 3, until="tokenizer"))


@pytest.mark.parametrize("text", [FRENCH, GERMAN, JAPANESE], ids=["fr", "de", "ja"])
def test_english_warns_of_another_language(english, text):
    with pytest.warns(mstlink.MstlinkWarning, match="plainly not English"):
        english.parse(text, until="tokenizer")


@pytest.mark.parametrize("name", NEVER_REFUSED)
def test_english_takes_short_or_mixed_text_names_and_code(english, name):
    with warnings.catch_warnings(action="error"):
        assert english.parse(NEVER_REFUSED[name], until="tokenizer", newlines="break")


def test_english_parses_ten_thousand_words_as_one_sentence_in_2_gb(tmp_path):
    clause = "the old keeper found a boat , and she slept"
    assert_ten_thousand_words_get_a_tree(tmp_path, clause, "--confidence", "--k-best", "2")


@pytest.mark.usefixtures("quiet")
def test_english_is_accurate_and_calibrated(data, english):
    """On dev, since the test set is only for reporting."""
    dev = data / "ud-2.16" / "en_ewt" / "dev.conllu"
    minimum = {"words": 98.8, "sentences": 89, "upos": 96, "lemmas": 97, "uas": 90.5, "las": 88.5}
    assert_dev_scores(english, dev, minimum)
    confidence = confidence_scores(english, dev)
    assert confidence["heads"]["ece"] < 2 and confidence["heads"]["auc"] > 0.86
    assert confidence["oracle"] > confidence["uas"] + 3 and english.info()["links"]
