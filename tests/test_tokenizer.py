"""Tokens, words and sentences, as a trained tokenizer finds them."""

import random
import re

import numpy as np
import pytest
from helpers import SAMPLE, stream

import mstlink
from mstlink.corpora.batch import Batch
from mstlink.corpora.column import Column
from mstlink.corpora.formats.format import Chunk
from mstlink.corpora.formats.text import TEXT
from mstlink.corpora.reading import read
from mstlink.engine.sentence_ends import add_context
from mstlink.engine.tokenizer import gaps_of, tokens_of
from mstlink.runs.parse_options import ParseOptions
from mstlink.stages.common.containers import KeyTable
from mstlink.stages.text.known_words import KnownWords, WordCounts
from mstlink.stages.text.normalised_text import NormalisedText, as_typed
from mstlink.training.text.abbreviations import NAME, NUMBER, find_abbreviations, follower_of
from mstlink.training.text.cut_evidence import evidence_of
from mstlink.training.text.hyphenated_clitics import hyphenated_clitics
from mstlink.training.text.perturbed_text import Perturber
from mstlink.training.text.running_text import GoldText, RunningText, SpacedToken
from mstlink.training.text.tokenizing import train_tokenizer

INVISIBLE = "\u00ad\u200b\u200e\u2060"
DELETE_INVISIBLE = dict.fromkeys(map(ord, INVISIBLE))
NO_WORDS = KnownWords(WordCounts(KeyTable.of(np.zeros(0))))


def running_text(*sentences):
    """Each sentence is a string of tokens, with | between a token's words and ¶ for a paragraph.

    A token that its words do not spell comes before them, as in del=de|el.
    """
    lines = []
    for sentence in sentences:
        lines += ["# newpar"] * sentence.startswith("¶")
        number = 1
        for token in sentence.lstrip("¶").split():
            form, _, words = token.rpartition("=")
            words = words.split("|")
            if len(words) > 1:
                form = form or "".join(words)
                lines.append(f"{number}-{number + len(words) - 1}\t{form}" + "\t_" * 8)
            for at, word in enumerate(words):
                tag = "DET" if word == "a" else "_"
                lines.append(f"{number + at}\t{word}\t_\t{tag}" + "\t_" * 6)
            number += len(words)
        lines.append("")
    return RunningText.of(list(read(stream("\n".join(lines) + "\n"))), no_spaces=False)


def test_the_paragraphs_of_a_treebank_are_kept():
    text = running_text("¶Hello", "¶It rains .", "It pours .", "¶Bye")
    assert GoldText.of(text.passages[0]).tokens.data == b"Hello\nIt rains. It pours.\nBye\n"


def test_a_short_word_before_a_clitic_keeps_its_case():
    text = running_text(
        *["it|'ll go", "they|'ll go", "John|'ll go", "is|n't it", "does|n't it"] * 6
    )
    tokenizer = train_tokenizer(text, NO_WORDS, no_spaces=False, seed=0)
    words = tokenizer.expand(Column.of(["It'll", "go", "Isn't", "it"]), np.array([0, 2, 4], "i4"))
    assert words.strings() == ["It\t'll", "go", "Is\tn't", "it"]


def test_tokens_of_one_kind_may_differ_in_shape():
    groups = [
        ["http://a.org/b", "https://www.Example.com/2024/x-y.html"],
        ["ann@a.org", "Bob.Lee2@b.co.uk"],
        ["1/2/2001", "10/12/01"],
        ["10:30"],
        ["!!", "!!!!!"],
        ["!"],
        ["word"],
    ]
    forms = Column.of([piece for group in groups for form in group for piece in (form, " ")])[::2]
    tokens = tokens_of(forms, np.array([0, len(forms)], np.int32))
    add_context(tokens, forms.data, KeyTable.of(np.array([1])), NO_WORDS.counts)
    kinds = tokens["kind"].tolist()
    numbers = [list(dict.fromkeys(kinds)).index(kind) for kind in kinds]
    assert numbers == [number for number, group in enumerate(groups) for _ in group]


def test_tokens_cut_elsewhere_are_expanded_into_words(pipeline, tmp_path):
    rows = [("1", "vou"), ("2-3", "ao"), ("2", "a"), ("3", "o"), ("4", "rio")]
    sentence = "".join(f"{number}\t{form}" + "\t_" * 8 + "\n" for number, form in rows)
    (tmp_path / "pt.conllu").write_text(f"{sentence}\n" * 30)
    text = RunningText.of(list(read(tmp_path / "pt.conllu")), no_spaces=False)
    forms, bounds = Column.of(["vou", "ao", "rio"]), np.array([0, 3], np.int32)
    tokenizer = train_tokenizer(text, NO_WORDS, no_spaces=False, seed=0)
    assert tokenizer.expand(forms, bounds).strings() == ["vou", "a\to", "rio"]
    assert pipeline.tokenizer.expand(forms, bounds).strings() == forms.strings()


@pytest.mark.parametrize(
    ("typed", "read_as"),
    [
        ("“Sta\ufb00”—ex\u00adit…", '"Staff"--exit...'),
        ("₽5 €6 -LRB-x-RRB-", "$5 $6 (x)"),
        ("end.¹⁴", "end.††"),
        ("👩🏿\u200d🚀🇯🇵🇰🇷❤\ufe0f 🏽", "☺☺☺☺ ☺"),
        ("5\u00a0kg 日本語", "5\u00a0kg 日本語"),
    ],
)
def test_the_tokenizer_reads_plain_characters(typed, read_as):
    assert NormalisedText.of(typed.encode()).data.decode() == read_as


def test_invisible_characters_make_no_token_and_change_no_cut(pipeline):
    plain = (SAMPLE / "text.txt").read_text()
    generator = random.Random(0)
    typed = "".join(letter + generator.choice([*[""] * 6, *INVISIBLE]) for letter in plain)
    sentences = pipeline.parse(typed, newlines="break")
    visible = [[form.translate(DELETE_INVISIBLE) for form in s.forms] for s in sentences]
    assert visible == [s.forms for s in pipeline.parse(plain, newlines="break")]
    tokens = [token for sentence in sentences for token in sentence.tokens]
    assert [typed[token.start : token.end] for token in tokens] == [token.form for token in tokens]
    assert any(set(token.form) & set(INVISIBLE) for token in tokens)


def test_no_cut_falls_inside_a_character(pipeline):
    text = "a…b ½ ⁇ e\u0301—\ufb03 👨\u200d👩\u200d👧x"
    forms = [form for sentence in pipeline.parse(text) for form in sentence.forms]
    assert "".join(forms) == text.replace(" ", "")
    assert any("👨\u200d👩\u200d👧" in form for form in forms)


@pytest.mark.parametrize(
    ("words", "form", "expected"),
    [
        ("do\tn't", "don’t", "do\tn’t"),
        ("DO\tn't", "DON'T", "DO\tN'T"),
        ("De\tle", "DU", "DE\tLE"),
        ("staff\t's", "\u200bsta\ufb00’\u00ads", "\u200bsta\ufb00\t’\u00ads"),
        ("café\t's", "cafe\u0301’s", "cafe\u0301\t’s"),
        ("of\tfi", "o\ufb03", "of\tfi"),
    ],
)
def test_the_words_of_a_token_keep_its_characters(words, form, expected):
    assert as_typed(words, form) == expected


def test_abbreviations_are_found_by_counting():
    gold = GoldText.of([[[SpacedToken("Hello", " ")]]])
    line = "We met Capt. Reyes by the fig. The fig in Fig. 4 is a fig tree and the fig is old.\n"
    classes = find_abbreviations(gold, [line.encode()] * 9)
    assert {word: follower_of(number) for word, number in classes.items()} == {
        **dict.fromkeys(["Capt", "CAPT", "capt"], NAME),
        **dict.fromkeys(["Fig", "FIG"], NUMBER),
    }


def test_words_that_end_the_sentences_of_the_treebank_are_not_abbreviations():
    sentence = [SpacedToken("Ali", " "), SpacedToken("geldi", ""), SpacedToken(".", " ")]
    assert find_abbreviations(GoldText.of([[sentence] * 20]), []) == {}


def test_raw_text_gives_the_model_its_abbreviations(pipeline, tmp_path):
    (tmp_path / "raw.txt").write_text("It is approx. 40 miles.\n" * 9)
    trained = mstlink.train(SAMPLE / "train.conllu", raw_text=tmp_path / "raw.txt", epochs=1)
    key = Column.of(["approx"]).hashes()
    assert trained.tokenizer.abbreviations.find(key)[0] >= 0
    assert pipeline.tokenizer.abbreviations.find(key)[0] < 0


@pytest.mark.parametrize(
    "span",
    [
        "https://my-site.example.org/a_b?x=1&y=2",
        "www.garden-tools.example.org",
        "first.last@uni-town.example.de",
        "src/main.cpp",
    ],
)
def test_a_url_or_a_name_stays_whole_though_the_treebank_has_none(pipeline, span):
    sentences = pipeline.parse(f"She found {span} there.")
    assert [s.forms for s in sentences] == [["She", "found", span, "there", "."]]


def test_sentences_end_without_a_space_where_words_do(tmp_path):
    generator = random.Random(0)
    sentences = [[*generator.choices(["猫", "魚を", "見た", "犬が"], k=5), "。"] for _ in range(60)]
    with (tmp_path / "ja.conllu").open("w") as file:
        for words in sentences:
            for number, word in enumerate(words, 1):
                misc = "_" if word == "。" else "SpaceAfter=No"
                file.write(f"{number}\t{word}" + "\t_" * 7 + f"\t{misc}\n")
            file.write("\n")
    text = RunningText.of(list(read(tmp_path / "ja.conllu")), no_spaces=False)
    chunk = Chunk("犬が魚を見た。猫見た。魚を見た。".encode(), TEXT)
    batch = Batch(
        train_tokenizer(text, NO_WORDS, no_spaces=False, seed=0).tokenize(chunk, ParseOptions())
    )
    assert batch.bounds.tolist() == [0, 4, 7, 10]


def expanded(tokenizer, text):
    forms = Column.of(text.split())
    words = tokenizer.expand(forms, np.array([0, len(forms)], np.int32))
    return " ".join(words.strings()).replace("\t", "|")


def test_a_typo_of_the_treebank_teaches_no_cut():
    nouns = ["dog", "farmer", "teacher", "baker", "driver", "sister"]
    text = running_text(
        *[f"the {noun}|'s hat and the {noun}s left" for noun in nouns] * 3,
        *["the horse|s hat", "it|s a hat", "it|s a dog", "its hat fell", "I do|nt go"] * 2,
        *["I do|nt go", "its dog left"] * 2,
    )
    tokenizer = train_tokenizer(text, NO_WORDS, no_spaces=False, seed=0)
    typed = "the horses left its rival and I dont go the miller's hat"
    assert expanded(tokenizer, typed) == typed.replace("dont", "do|nt").replace("'", "|'")
    assert expanded(tokenizer, "its a hat") == "it|s a hat"


def test_a_multiword_token_is_learned_from_one_passage():
    text = running_text(*["she slept well"] * 40, *["she did|n't sleep"] * 3)
    tokenizer = train_tokenizer(text, NO_WORDS, no_spaces=False, seed=0)
    assert expanded(tokenizer, "he didn't go") == "he did|n't go"


def test_clitics_are_cut_from_new_verbs_and_not_from_nouns():
    verbs = ["hablar", "mirar", "tomar", "llevar", "buscar", "contar", "dejar", "pasar", "usar"]
    nouns = ["cielo", "suelo", "abuelo", "siglo", "pelo", "nombre", "informe", "vuelo", "hilo"]
    sentences = [f"quiere {verb}|{clitic} ya" for verb in verbs for clitic in ("lo", "me")]
    sentences += [f"habla del=de|el {noun} ya" for noun in nouns]
    sentences += [f"quiere {verb} ya" for verb in [*verbs, "dar"]] * 2
    sentences += [f"sigue {v[:-2]}ándolo={v[:-2]}ando|lo ya" for v in verbs[:4]] + ["lo me ya"]
    random.Random(0).shuffle(sentences)
    tokenizer = train_tokenizer(running_text(*sentences), NO_WORDS, no_spaces=False, seed=0)
    assert expanded(tokenizer, "Del modelo quiere dármelo") == "De|el modelo quiere dar|me|lo"


@pytest.mark.parametrize(("n_hosts", "expected"), [(8, "buscar|nos"), (2, "buscarnos")])
def test_raw_text_shows_a_clitic_that_the_treebank_never_cuts(n_hosts, expected):
    verbs = ["hablar", "mirar", "tomar", "llevar", "contar", "dejar", "pasar", "usar", "buscar"]
    sentences = [f"quiere {verb}|lo ya" for verb in verbs] + ["lo nos ya"]
    raw = " ".join(f"{verb}nos" for verb in verbs[:n_hosts]).encode() + b"\n"
    tokenizer = train_tokenizer(running_text(*sentences), NO_WORDS, False, 0, lambda: [raw])
    assert expanded(tokenizer, "quiere buscarnos ya") == f"quiere {expected} ya"


@pytest.mark.parametrize(("n_cut", "expected"), [(3, ["-t-il", "-tu"]), (2, [])])
def test_raw_text_adds_the_pronouns_that_follow_a_verb_with_a_hyphen(n_cut, expected):
    words = {"PRON": ["tu", "nous", *["-il", "-ce", "-je"][:n_cut]], "VERB": ["a", "va", "mange"]}
    tagged = [(form, tag) for tag, forms in words.items() for form in forms] + [("bas", "ADJ")]
    forms, tags = zip(*tagged, strict=True)
    text = RunningText([], Column.of(forms), list(tags), False)
    raw = " ".join(f"{verb}-tu {verb}-t-il {verb}-bas" for verb in words["VERB"]) + " va-nous"
    assert list(hyphenated_clitics(text, [raw.encode()])) == expected


def test_one_example_teaches_a_clitic_where_another_often_follows_a_hyphen():
    verbs = ["lava", "chama", "senta", "deita", "torna", "mostra"]
    sentences = [f"ele {verb}-se={verb}|se hoje" for verb in verbs] + ["tu calas-te=calas|te hoje"]
    tokenizer = train_tokenizer(running_text(*sentences * 2), NO_WORDS, False, 0)
    assert expanded(tokenizer, "senta-te hoje") == "senta|te hoje"


def test_copies_get_each_hyphenated_clitic_as_a_token_against_its_verb():
    sentences = [[SpacedToken(form, " ") for form in ["Il", "dort", "ici", "."]]] * 100
    copies = Perturber(sentences, {}, {"-tu": ["peux"]}, 1).copy(sentences)
    hosts = {s[at - 1] for s in copies for at in range(len(s)) if s[at].form == "-tu"}
    assert {("Peux", ""), ("peux", "")} <= hosts


def test_an_abbreviation_in_capitals_after_another_starts_no_sentence():
    gold = GoldText.of([[[SpacedToken("uu", " "), SpacedToken("ya", " ")]]])
    classes = find_abbreviations(gold, [b"en EE. UU. desde ayer\n"] * 9)
    assert follower_of(classes["EE"]) == NAME


@pytest.mark.parametrize(("time", "is_copied"), [(["8"], True), (["8", ":", "30"], False)])
def test_copies_get_whole_times_unless_the_treebank_cuts_them(time, is_copied):
    sentence = [SpacedToken("at", " "), *(SpacedToken(form, "") for form in time)]
    sentences = [[*sentence, SpacedToken(".", " ")]] * 200
    copies = Perturber(sentences, {}, {}, 0).copy(sentences)
    assert any(re.fullmatch(r"\d+:\d\d", form) for s in copies for form, _ in s) == is_copied


def test_letters_are_cut_only_where_the_treebank_often_cuts_that_word():
    def glued(*forms):
        return [SpacedToken(form.strip(), " " * form.endswith(" ")) for form in forms]

    sentences = [glued("I ", "can", "not ", "go ")] * 3 + [glued("I", "m ", "into ", "it ")]
    sentences += [glued("go ", "in", "to ", "it ")] * 3 + [glued("go ", "into ", "it ")] * 3
    evidence = evidence_of(GoldText.of([sentences]), no_spaces=False)
    text = b"cannot Im imperialism into p53 @bob #python snake_case 10km\n"
    after_gaps = [text[offset:].split()[0] for offset in gaps_of(text, *evidence)["offset"]]
    assert after_gaps == [b"not", b"km"]
