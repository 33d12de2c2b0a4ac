"""Words that are hyphenated at a line's end, quoted emails and transcripts."""

import pytest
from test_white_space import restored


def words(pipeline, text, **options):
    return [" ".join(sentence.forms) for sentence in pipeline.parse(text, **options)]


HYPHENATED = [
    ("The govern-\nment fell.", "The government fell ."),
    ("The govern- \r\n   ment fell.", "The government fell ."),
    ("It is well-\nknown here.", "It is well - known here ."),
    ("It is well\u00ad\nknown here.", "It is wellknown here ."),
    ("We made deoxyribo-\nnucleosides.", "We made deoxyribonucleosides ."),
    ("They left with-\nout a long-\nterm plan.", "They left without a long - term plan ."),
    ("> The govern-\n> ment fell.", "The government fell ."),
]


@pytest.mark.parametrize(("text", "expected"), HYPHENATED)
def test_a_hyphenated_word_is_put_together_if_the_whole_is_likelier(prose_pipeline, text, expected):
    assert words(prose_pipeline, text) == [expected]
    assert restored(prose_pipeline.parse_to_conllu(text)) == text


def test_a_known_word_keeps_its_hyphen_if_its_parts_are_far_commoner(prose_pipeline):
    assert words(prose_pipeline, "They co-\nsign it.") == ["They co - sign it ."]


def test_a_word_that_was_put_together_keeps_its_place_in_the_text(prose_pipeline):
    text = "Café govern-\nments fell. It was un-\nusual.\n\nNext."
    first, second, third = prose_pipeline.parse(text)
    typed = [text[token.start : token.end] for token in first.tokens]
    assert typed == ["Café", "govern-\nments", "fell", "."]
    assert second.text == "It was unusual."
    assert "# sent_id = 2-1" in second.comments and "# sent_id = 5-1" in third.comments


def test_a_line_end_that_ends_a_paragraph_joins_nothing(prose_pipeline):
    assert len(words(prose_pipeline, "The govern-\nment fell.", newlines="break")) == 2


EMAIL = """I agree with you about the venue, and I will book it this
afternoon.
> We could meet in the old library, which has room for all of
> us and is free on Fridays.
>
>> Where shall we hold the meeting? The hall is far too small for
>> 40 people.
"""
EMAIL_SENTENCES = [
    "I agree with you about the venue, and I will book it this afternoon.",
    "We could meet in the old library, which has room for all of us and is free on Fridays.",
    "Where shall we hold the meeting?",
    "The hall is far too small for 40 people.",
]


def test_the_marks_of_a_quoted_email_enter_no_sentence(prose_pipeline):
    assert [sentence.text for sentence in prose_pipeline.parse(EMAIL)] == EMAIL_SENTENCES
    assert restored(prose_pipeline.parse_to_conllu(EMAIL)) == EMAIL


@pytest.mark.parametrize("text", [">100 people came.", "> 5 mg is too much.", ">_< oops"])
def test_a_sign_that_quotes_nothing_stays(prose_pipeline, text):
    assert prose_pipeline.parse(text)[0].text == text


def test_a_line_that_is_one_sentence_keeps_all_its_marks(prose_pipeline):
    assert prose_pipeline.parse("> Go.\n> Stop.", newlines="sentence")[1].text == "> Stop."


TRANSCRIPT = (
    "we got to the station early and bought two coffees i did not think the train would be late "
    "but it was we waited on the platform for almost an hour it was very cold my brother wanted to "
    "go home he said that we should try again the next day i told him that the tickets were not "
    "refundable so we stayed the train finally came at ten there were no seats left "
)


def assert_natural_lengths(sentences):
    lengths = list(map(len, sentences))
    assert 6 < sum(lengths) / len(lengths) < 25 and max(lengths) < 45


def test_a_transcript_is_cut_into_sentences_of_a_natural_length(prose_pipeline):
    assert_natural_lengths(prose_pipeline.parse(TRANSCRIPT * 3, until="tokenizer"))


def test_a_long_transcript_is_cut_in_pieces_as_it_is_whole(prose_pipeline, monkeypatch):
    text = TRANSCRIPT * 500
    in_pieces = prose_pipeline.parse_to_conllu(text, until="tokenizer")
    monkeypatch.setattr("mstlink.pipelines.chunk_pipeline.PIECE_BYTES", 1 << 30)
    assert prose_pipeline.parse_to_conllu(text, until="tokenizer") == in_pieces
