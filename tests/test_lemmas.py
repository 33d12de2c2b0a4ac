"""Lemmas are ranked by how well they are known: from the treebank, raw text and a lexicon."""

import codecs
import gzip
import random

import numpy as np
import pytest
from helpers import SAMPLE

import mstlink
from mstlink.corpora.arrays import bounds_of
from mstlink.corpora.treebank import Treebank
from mstlink.features.templates import Template
from mstlink.kernels.words.words import Words
from mstlink.stages.common.ranker import Ranker
from mstlink.storage.modelfile import model_digest
from mstlink.storage.weights import Weights
from mstlink.training.text.known_words import read_lexicon

TRAIN = SAMPLE / "train.conllu"
LEXICON = "geese\tgoose\tNOUN\ncafés\tcafé\n"


def test_the_ranker_picks_the_candidate_with_the_highest_sum():
    generator = np.random.default_rng(1)
    words = Words({}, bounds_of([30]))
    candidates = Words({}, bounds_of(generator.integers(5, size=30)))
    words["a"] = generator.integers(1 << 32, size=30, dtype=np.uint32)
    candidates["b"] = generator.integers(1 << 32, size=len(candidates), dtype=np.uint32)
    values = generator.integers(-100, 100, 1 << 10, np.int8)
    ranker = Ranker(["c.b", "w.a c.b", "c.b w-1.a"], 10, Weights(values, np.ones(1, np.float32)))

    def score(word, row):
        total = 0
        for template in map(Template.parse, ranker.templates):
            key = template.seed
            for index, atom in enumerate(template.atoms):
                value = candidates["b"][row] if atom.role == "c" else words["a"][word + atom.offset]
                key += int(value) * template.multiplier(index)
            total += int(values[key % (1 << 32) >> 22])
        return total

    rows = [range(*candidates.bounds[word : word + 2]) for word in range(30)]
    naive = [max(rows[w], key=lambda row, w=w: score(w, row), default=-1) for w in range(1, 30)]
    assert ranker.kernel().predict(words, candidates)[1:].tolist() == naive


@pytest.fixture(scope="module")
def language(tmp_path_factory):
    """Made-up verbs, half of whose lemmas end in an e that the past tense hides."""
    generator = random.Random(1)
    letters = ("bdfgklmnprst", "aiou") * 2 + ("kmnprt",)
    stems = list(dict.fromkeys("".join(map(generator.choice, letters)) for _ in range(500)))
    lemmas = {f"{stem}ed": stem + generator.choice(["", "e"]) for stem in stems}
    pairs = list(lemmas.items())
    rows = [(form, lemma, "VERB") for form, lemma in pairs[:400]]
    rows += [(f"{form}s", f"{form}s", "NUM") for form in ("1", "2")] + [("1,000", "1000", "NUM")]
    sentences = [("They", *row) for row in rows] + [
        ("The", f"a{form}", f"a{form}", "NOUN") for form, _ in pairs[:100]
    ]
    folder = tmp_path_factory.mktemp("language")
    generator.shuffle(sentences)
    (folder / "train.conllu").write_text(
        "".join(
            f"1\t{first}\t{first.lower()}\tPRON\t_\t_\t2\tdep\t_\t_\n"
            f"2\t{form}\t{lemma}\t{tag}\t_\t_\t0\troot\t_\t_\n\n"
            for first, form, lemma, tag in sentences
        )
    )
    (folder / "text.txt").write_text(" ".join([*lemmas.values()] * 4))
    (folder / "lemmas.tsv").write_text("".join(f"{x}\t{x}\tVERB\n" for x in lemmas.values()))
    (folder / "few.tsv").write_text("wented\tgo\tVERB\nwented\twent\tNOUN\nbaked\tBacon\n")
    return folder, dict(pairs[400:])


def trained(folder, **options):
    return mstlink.train(folder / "train.conllu", epochs=1, last_epoch=True, **options)


@pytest.mark.parametrize(
    ("options", "least", "most"),
    [({}, 0.3, 0.7), ({"raw_text": "text.txt"}, 0.95, 1), ({"lexicon": "lemmas.tsv"}, 0.95, 1)],
)
def test_a_known_word_is_preferred(language, options, least, most, quiet, tmp_path):
    folder, new = language
    trained(folder, **{name: folder / file for name, file in options.items()}).save(tmp_path / "m")
    parsed = mstlink.load(tmp_path / "m").parse([["They", form] for form in new])
    assert least <= np.mean([s.lemmas[1] == new[s.forms[1]] for s in parsed]) <= most


def test_a_small_lexicon_is_followed_and_tags_choose_among_its_entries(language, quiet):
    pipeline = trained(language[0], lexicon=language[0] / "few.tsv")
    parsed = pipeline.parse([["They", "wented"], ["The", "wented"], ["They", "baked"]])
    assert [s.upos[1] for s in parsed[:2]] == ["VERB", "NOUN"]
    assert [s.lemmas[1] for s in parsed] == ["go", "went", "Bacon"]


def test_a_number_does_not_get_the_digits_of_another(language, quiet):
    parsed = trained(language[0]).parse([["They", "1,000"], ["They", "2,000"]])
    assert [s.lemmas[1].replace(",", "") for s in parsed] == ["1000", "2000"]


@pytest.fixture(scope="module")
def gold():
    return Treebank.read([TRAIN])


def digest_of(data, gold, tmp_path):
    (tmp_path / "lexicon.tsv").write_bytes(data)
    return model_digest(read_lexicon(tmp_path / "lexicon.tsv", None, gold))


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + LEXICON.replace("\n", "\r\n").encode(),
        LEXICON.encode("utf-16"),
        gzip.compress(LEXICON.encode(), mtime=0),
        f"# my words\n\nForm\tLemma\tUPOS\n{LEXICON}\t\t\n".encode(),
        'geese \t"goose"\tnoun\t\ncafe\u0301s\tcafé\t_'.encode(),
    ],
)
def test_a_lexicon_as_people_save_it(data, gold, tmp_path):
    assert digest_of(data, gold, tmp_path) == digest_of(LEXICON.encode(), gold, tmp_path)


@pytest.mark.parametrize(
    "data", [b"form\tupos\tlemma\ngeese\tNOUN\tgoose", b"# Lemma\tWord\tPOS\ngoose\tgeese\tNOUN"]
)
def test_a_lexicons_heading_is_followed(data, gold, tmp_path):
    assert digest_of(data, gold, tmp_path) == digest_of(b"geese\tgoose\tNOUN", gold, tmp_path)


def test_a_tag_that_the_treebank_lacks_is_dropped_with_a_warning(gold, tmp_path):
    with pytest.warns(mstlink.MstlinkWarning, match=r"lexicon\.tsv:2: .* 'NNS'"):
        digest = digest_of(f"{LEXICON[:-1]}\tNNS".encode(), gold, tmp_path)
    assert digest == digest_of(LEXICON.encode(), gold, tmp_path)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a\ta\ngeese,goose\n", ":2: this line has no tab"),
        (b"a\tb\tNOUN\td\n", ":1: this line has 4 columns"),
        (b"a\t\tNOUN\n", ":1: this line's form or lemma is empty"),
        (b"geese\tNOUN\tgoose\n", ":1: the lemma is the tag 'NOUN'"),
        (b"# nothing\n", ": there are no entries"),
        (LEXICON.encode("latin-1"), ":2: byte 0xE9 is not UTF-8"),
    ],
)
def test_a_bad_lexicon_is_refused(cli, tmp_path, data, message):
    (tmp_path / "bad.tsv").write_bytes(data)
    status, _, err = cli("train", TRAIN, "--lexicon", "bad.tsv", "-o", "m")
    assert status and f"bad.tsv{message}" in err and not (tmp_path / "m").exists()


@pytest.mark.parametrize("flag", ["--lexicon", "--raw-text"])
def test_known_words_are_refused_where_they_would_have_no_effect(cli, model, flag):
    command = ("train", TRAIN, flag, SAMPLE / "text.txt", "-o", "m")
    status, _, err = cli(*command, "--tags", "gold")
    assert status and f"{flag} serves the stages before the parser" in err
    status, _, err = cli(*command, "--init", model)
    assert status and f"Fine-tuning keeps the model's {flag}" in err


def model_of(folder, sentences):
    """Each sentence is rows of form, lemma, UPOS, FEATS, head and label."""
    text = ""
    for rows in sentences:
        for number, (form, lemma, upos, feats, head, label) in enumerate(rows, 1):
            text += f"{number}\t{form}\t{lemma}\t{upos}\t_\t{feats}\t{head}\t{label}\t_\t_\n"
        text += "\n"
    (folder / "train.conllu").write_text(text)
    return mstlink.train(folder / "train.conllu", epochs=1, tokenizer_from="english")


def test_a_separated_particle_is_not_learned_as_part_of_its_verb(tmp_path, quiet):
    rows = [
        ("Hij", "hij", "PRON", "_", 2, "nsubj"),
        ("reed", "uit_rijden", "VERB", "_", 0, "root"),
        ("uit", "uit", "ADP", "_", 2, "compound:prt"),
        ("uitgereden", "uit_rijden", "VERB", "_", 2, "xcomp"),
    ]
    (sentence,) = model_of(tmp_path, [rows] * 30).parse("Hij reed uitgereden")
    assert list(sentence.lemmas) == ["hij", "rijden", "uit_rijden"]


def test_the_rest_of_a_broken_word_is_not_learned_as_part_of_its_start(tmp_path, quiet):
    rows = [
        ("Go", "go", "VERB", "_", 0, "root"),
        ("any", "anywhere", "ADV", "Typo=Yes", 1, "advmod"),
        ("where", "_", "X", "_", 2, "goeswith"),
    ]
    (sentence,) = model_of(tmp_path, [rows] * 30).parse("Go any")
    assert list(sentence.lemmas) == ["go", "any"]


@pytest.mark.parametrize(("stop", "feats"), [(".", "_"), ("", "Abbr=Yes")])
def test_a_new_abbreviation_does_not_get_the_ending_of_others(tmp_path, quiet, stop, feats):
    starts = [f"{first}{vowel}v" for first in "BDFGKLMNPR" for vowel in "aeiou"]
    sentences = [
        [
            ("In", "in", "ADP", "_", 2, "case"),
            (start + stop, f"{start}ember", "PROPN", feats, 0, "root"),
            (".", ".", "PUNCT", "_", 2, "punct"),
        ]
        for start in starts
    ]
    parsed = model_of(tmp_path, sentences).parse(
        [["In", start + stop, "."] for start in ("Nov", "Sav")]
    )
    assert [sentence.lemmas[1] for sentence in parsed] == ["November", f"Sav{stop}"]


def test_no_ending_is_added_after_a_stop(tmp_path, quiet):
    stems = [f"{first}{vowel}v" for first in "bdfgklmnpr" for vowel in "aeiou"]
    sentences = [
        [(stem, f"{stem}en", "VERB", "_", 0, "root"), (".", ".", "PUNCT", "_", 1, "punct")]
        for stem in stems
    ]
    parsed = model_of(tmp_path, sentences).parse([["sav", "."], ["sav.", "."]])
    assert [(s.upos[0], s.lemmas[0]) for s in parsed] == [("VERB", "saven"), ("VERB", "sav.")]


@pytest.mark.parametrize("joiner", "+#_")
def test_a_lemma_does_not_start_with_a_joiner(tmp_path, quiet, joiner):
    stems = [f"{first}{vowel}v" for first in "bdfgklmnpr" for vowel in "aeiou"]
    sentences = [[(f"{stem}ko", f"{stem}{joiner}ko", "NOUN", "_", 0, "root")] for stem in stems]
    parsed = model_of(tmp_path, sentences).parse([["savko"], ["ko"], [f"{joiner}savko"]])
    expected = [f"sav{joiner}ko", "ko", f"{joiner}sav{joiner}ko"]
    assert [sentence.lemmas[0] for sentence in parsed] == expected
