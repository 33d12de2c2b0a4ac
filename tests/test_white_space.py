"""Line ends are read as wraps or as breaks, and the text can be restored from the output."""

import io
import json
import random
import re
import textwrap

import pytest
from helpers import RELEASED, SAMPLE, parsed
from udtools.validator import Validator

import mstlink

PROSE = " ".join((SAMPLE / "text.txt").read_text("utf-8").split())
COMMANDS = [
    "set an alarm for seven in the morning",
    "play some music from the last decade",
    "what is the weather like in the north",
    "remind me to call the office at noon",
]
SPACES = [*[" "] * 9, "  ", "\t", "\n", "\r\n", "\n\n", " \r\n\r\n\t", "\u00a0", "\v", "\r \n"]
SPACES += [" \u200b ", "\n\u3000\n", "\n\u200e\n\n", "\f", "\r", "\r\r\n"]
WORDS = ["Dogs", "bark.", "cats,", "café", "cafe\u0301", "“so”", "a|b\\s", "—", "ex\u00adit", "🎉"]
WORDS += ["light-\nhouse", "kee- \r\n per", "\n> > so", "\n>"]

pytestmark = pytest.mark.usefixtures("quiet")


def restored(conllu):
    """The text of one document. No space is implied after its last token."""

    def unescaped(value):
        letters = {"s": " ", "t": "\t", "r": "\r", "n": "\n"}
        return re.sub(r"\\(u....|.)", lambda m: letters.get(m[1]) or chr(int(m[1][1:], 16)), value)

    text = implied = ""
    for row in conllu.split("\n"):
        if row and not row.startswith("#"):
            _, form, *_, misc = row.split("\t")
            items = dict(item.split("=") for item in misc.split("|") if "=" in item)
            text += implied + unescaped(items.get("SpacesBefore", ""))
            text += unescaped(items["SpacesInToken"]) if "SpacesInToken" in items else form
            text += unescaped(items.get("SpacesAfter", ""))
            implied = "" if items.keys() & {"SpaceAfter", "SpacesAfter"} else " "
    return text


def ways_to_join(typed):
    return [re.sub(r"-\s+", hyphen, typed) for hyphen in ("", "-")]


def untidy_text(seed, n_words=80):
    generator = random.Random(seed)
    start, end = (generator.choice(["", "\n", *SPACES[8:]]) for _ in range(2))
    words = [generator.choice(WORDS) + generator.choice(SPACES) for _ in range(n_words)]
    return start + "".join(words) + "end" + end


def paragraphs_of(pipeline, text, **options):
    paragraphs = []
    for sentence in pipeline.parse(text, **options):
        if "# newpar" in sentence.comments:
            paragraphs.append([])
        paragraphs[-1].append(sentence.text)
    return list(map(" ".join, paragraphs))


@pytest.mark.parametrize("newlines", ["break", "space", "wrapped", "sentence"])
@pytest.mark.parametrize("seed", range(5))
def test_the_text_is_restored_however_it_is_cut(pipeline, monkeypatch, seed, newlines):
    text = untidy_text(seed)

    def outputs():
        sentences = pipeline.parse(text, newlines=newlines, offsets=True)
        for token in (token for sentence in sentences for token in sentence.tokens):
            assert token.form in ways_to_join(text[token.start : token.end])
        from_file = parsed(pipeline, text, format="text", newlines=newlines, offsets=True)
        return "".join(map(str, sentences)), from_file

    whole = outputs()
    assert list(map(restored, whole)) == [text, text]
    monkeypatch.setattr("mstlink.corpora.formats.chunking.TEXT_CHUNK_BYTES", 20)
    monkeypatch.setattr("mstlink.corpora.formats.chunking.SAMPLE_BYTES", 20)
    monkeypatch.setattr("mstlink.corpora.io.lines.BLOCK_BYTES", 150)
    assert outputs() == whole


@pytest.mark.parametrize("text", ["One.\rTwo.\r\rThree.\r", "One.\n\r", "One. ", "\n\n One."])
def test_the_edges_of_a_file_are_restored(pipeline, text):
    assert restored(parsed(pipeline, text, format="text")) == text


def test_a_byte_order_mark_is_recorded_only_in_a_string(pipeline):
    text = "\ufeffDogs bark.\r\n"
    assert restored(str(pipeline.parse(text)[0])) == text
    assert restored(parsed(pipeline, text)) == text[1:]


@pytest.mark.parametrize("newlines", ["break", "wrapped"])
def test_shards_join_into_the_output_of_one_run(pipeline, tmp_path, newlines):
    text = "\n" * 130 + untidy_text(0, 60) + "\r\n" * 130 + untidy_text(1, 60) + " \n" * 130
    (tmp_path / "in.txt").write_bytes(text.encode())
    options = {"format": "text", "newlines": newlines, "offsets": True}
    pipeline.write_parsed(tmp_path / "in.txt", f"{tmp_path}/out/", shard_size=100, **options)
    shards = [file.read_bytes().decode() for file in sorted(tmp_path.glob("out/*.conllu"))]
    assert len(shards) > 3
    assert "".join(shards) == parsed(pipeline, text, **options)
    assert restored("".join(shards)) == text


def test_each_document_is_restored_and_the_validator_accepts_it(pipeline):
    texts = [untidy_text(seed, 9).replace("e\u0301", "é") for seed in range(12)]
    lines = "".join(json.dumps({"text": text}) + "\n" for text in [" \n", *texts])
    conllu = parsed(pipeline, lines)
    assert list(map(restored, re.split("# newdoc.*\n", conllu)[1:])) == texts
    report = io.StringIO()
    state = Validator(lang="ud", level=2, output=report).validate_file_handle(io.StringIO(conllu))
    assert state.passed(), report.getvalue()


@pytest.mark.parametrize("width", [36, 50, 72, 100])
def test_wrapped_lines_are_joined_but_not_a_heading_or_a_list(pipeline, width):
    paragraph = PROSE[: PROSE.index(".", 500) + 1]
    items = [f"* {command}" for command in COMMANDS]
    text = "\n".join(["A heading", textwrap.fill(paragraph, width), *items])
    assert paragraphs_of(pipeline, text) == ["A heading", paragraph, *items]


@pytest.mark.parametrize(
    "lines",
    [
        COMMANDS,
        [*COMMANDS[:3], "is it going to rain?"],
        [command.capitalize() for command in COMMANDS],
        [f"{command.capitalize()} and tell me when it is done" for command in COMMANDS * 2],
        [f"{command.capitalize()} and tell me when it is done." for command in COMMANDS],
    ],
)
def test_the_lines_of_a_list_are_not_joined(pipeline, lines):
    assert paragraphs_of(pipeline, "\n".join(lines)) == lines


def test_a_wrapped_line_may_be_followed_by_a_capital(pipeline):
    text = "After a long delay the boat was finally unloaded at the port of\nRotterdam."
    assert paragraphs_of(pipeline, text) == [text.replace("\n", " ")]


def test_an_old_model_reads_line_ends_and_records_spaces_as_a_new_one_does():
    released = mstlink.load(RELEASED / "pipeline.mstlink")
    text = "\n".join(COMMANDS) + "  \n\n"
    assert paragraphs_of(released, text) == COMMANDS
    assert restored(parsed(released, text)) == text


@pytest.mark.parametrize("newlines", ["break", "space", "sentence"])
@pytest.mark.parametrize("kind", ["string", "file", "documents", "jsonl"])
def test_a_long_text_in_pieces_gives_what_it_gives_whole(pipeline, monkeypatch, newlines, kind):
    text = f"\n {PROSE[:1500]}\r\n\r\n{untidy_text(1)}\n{PROSE.replace('. ', '.  é', 9)}\n\n"
    texts = ["", "Go.", text, " ", text, "Stop.", ""]
    options = {"newlines": newlines, "offsets": True, "jobs": 2}

    def output():
        if kind == "string":
            return pipeline.parse_to_conllu(text, **options)
        if kind == "documents":
            documents = pipeline.parse_documents(enumerate(texts), **options)
            return [[(str(s), s.doc_id) for s in document] for document in documents]
        lines = "".join(json.dumps({"text": each}) + "\n" for each in texts)
        return parsed(pipeline, text if kind == "file" else lines, **options)

    whole = output()
    monkeypatch.setattr("mstlink.stages.text.pieces.PIECE_BYTES", 200)
    monkeypatch.setattr("mstlink.stages.text.pieces._CONTEXT_BYTES", 300)
    monkeypatch.setattr("mstlink.pipelines.chunk_pipeline.PIECE_BYTES", 200)
    assert output() == whole


def test_a_long_paragraph_is_parsed_in_batches_of_a_bounded_size(pipeline):
    sentences = pipeline.parse(f"{PROSE} " * (500_000 // len(PROSE)), until="tokenizer")
    assert max(len(sentence._batch) for sentence in sentences) < 20_000
    assert sum("# newpar" in sentence.comments for sentence in sentences) == 1


def test_text_without_punctuation_gets_no_overlong_sentence(pipeline):
    words = " ".join(COMMANDS * 100).split()
    sentences = pipeline.parse(" ".join(words))
    assert [form for sentence in sentences for form in sentence.forms] == words
    assert 2 < min(map(len, sentences[:-1])) <= max(map(len, sentences)) <= 250


def test_a_sentence_on_each_line_is_never_split(pipeline):
    lines = ["The dog barked. The cat slept.", "She left, he said"]
    for model in (pipeline, mstlink.load(RELEASED / "pipeline.mstlink")):
        assert len(model.parse("\n\n".join(lines))) > 2
        sentences = model.parse("\n\n".join(lines), newlines="sentence")
        assert [sentence.text for sentence in sentences] == lines
        assert sentences[1].forms == ["She", "left", ",", "he", "said"]
