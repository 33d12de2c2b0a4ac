"""`mstlink serve`, over a real socket: UDPipe's interface, /parse, and other origins."""

import json
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode

import pytest
from helpers import SAMPLE, parsed, sentences_of, with_cells
from publishing import FRENCH, publish_french
from servers import ALL_STAGES, FORM, answer_on, command

import mstlink

TEXT = "The keeper  found a boat. She slept.\n\nThe 🐕 crossed the naïve river.\n"
HOSTILE = 'She saw "</script>" \\ and <b>&amp; a=b&c \u2028 %41 + more.'
FRIEND = "https://friend.example"


@pytest.fixture(scope="module")
def server(model, tmp_path_factory):
    bare = tmp_path_factory.mktemp("bare") / "bare.mstlink"
    mstlink.train(SAMPLE / "train.conllu", tags="gold", epochs=1).save(bare)
    options = ["--jobs", 2, "--allow-origin", "HTTPS://Friend.example:443/"]
    with command("-m", model, "-m", bare, "-m", "english", *options) as (client, process):
        yield client
        process.terminate()
        # Whatever the tests have sent, neither it nor a warning about it is logged.
        assert process.communicate() == ("", "") and process.returncode == 0


def result(server, **parameters):
    return server.process(**parameters).json["result"]


def multipart(fields, disposition="", boundary="===============123=="):
    """By default, as UDPipe's own client writes it."""
    parts = [
        f'--{boundary}\r\nContent-Disposition: form-data; name="{name}"{disposition}\r\n'
        'Content-Type: text/plain; charset="utf-8"\r\nMIME-Version: 1.0\r\n'
        f"Content-Transfer-Encoding: 8bit\r\n\r\n{value}\r\n"
        for name, value in fields.items()
    ]
    body = "".join([*parts, f"--{boundary}--\r\n"]).encode(errors="surrogateescape")
    return body, {"Content-Type": f'multipart/form-data; boundary="{boundary}"'}


def test_models_and_health(server):
    stages = ["tokenizer", "tagger", "parser"]
    assert server.ask("/models").json == {
        "models": {"sample": stages, "bare": ["parser"], "english": stages},
        "default_model": "sample",
    }
    assert server.ask("/models", "").json == server.ask("/models").json
    health = server.ask("/health").json
    assert (health["status"], health["max_size"]) == ("ok", 10_000_000)


@pytest.mark.parametrize("text", [TEXT, TEXT.replace("\n", "\r\n"), HOSTILE, "", " \n"])
def test_every_way_to_send_a_text_gives_the_commands_output(server, pipeline, text):
    fields = {"input": "conllu", "output": "conllu", "data": text, **ALL_STAGES}
    answers = [
        server.ask("/process?" + urlencode(fields)),
        server.process(**fields),
        server.ask("/process", *multipart(fields)),
        server.ask("/process", *multipart(fields, '; filename="a.txt"')),
        server.ask("/process?tokenizer&tagger&parser", *multipart({"data": text})),
    ]
    for answer in answers:
        assert list(answer.json) == ["model", "acknowledgements", "result"]
        assert answer.json["result"] == parsed(pipeline, text, format="text")


def test_a_form_need_not_percent_encode_its_letters(server):
    answer = server.ask("/process", "tokenizer&data=naïve שלום".encode(), FORM)
    assert "# text = naïve שלום\n" in answer.json["result"]


def test_model_chooses_among_those_given_at_the_start(server, model):
    answer = server.process(model="english", data=TEXT, **ALL_STAGES).json
    assert answer["model"] == "english" and "CC BY-SA" in answer["acknowledgements"][1]
    assert answer["result"] == parsed(mstlink.load(), TEXT)
    assert server.process(model="", data="").json["model"] == "sample"
    assert "Choose from sample, bare, english" in server.process(model=model, data="").refusal()


@pytest.mark.parametrize("name", ["en", "eng", "English", "english-ewt-ud-2.15-241121", "en_ewt"])
def test_udpipes_names_for_a_language_get_its_model(server, name):
    assert server.process(model=name, data="").json["model"] == "english"


def test_a_stage_takes_any_value_but_none_skips_it(server):
    def asked(**stages):
        return result(server, data=TEXT, **stages)

    assert asked(tokenizer="yes", tagger="1", parser="beam_search=5") == asked(**ALL_STAGES)
    assert asked(tokenizer="", tagger="", parser="none") == asked(tokenizer="", tagger="")
    assert asked(tokenizer="ranges=1", tagger="none", parser="none") == asked(tokenizer="ranges")


def test_every_installed_model_is_offered_and_loaded_at_its_first_use(
    pipeline, tmp_path, monkeypatch
):
    """Their names put these two before any other French model that is installed."""
    first = publish_french(tmp_path, pipeline, name="french-a")
    second = publish_french(tmp_path, pipeline, name="french-b")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with command() as (client, process):
        listed = client.ask("/models").json
        assert listed["default_model"] == "english"
        assert {"french", "french-b"} <= set(listed["models"])
        second.write_text("damaged")
        assert "french-b cannot be loaded" in client.process(model="french-b", data="").refusal(500)
        for name in ("fr", "fra", "french-a", "french-gsd-ud-2.15-241121"):
            form = multipart({"model": name, "data": FRENCH, **ALL_STAGES})
            answer = client.ask("/process", *form).json
            assert (answer["model"], answer["result"]) == ("french", parsed(pipeline, FRENCH))
            first.unlink(missing_ok=True)  # it is read only once
        process.terminate()
        assert str(second) in process.communicate()[1]


def test_each_stage_runs_only_if_it_is_asked_for(server):
    whole = result(server, data=TEXT, **ALL_STAGES)
    tagged = result(server, data=TEXT, tokenizer="", tagger="")
    tokens = result(server, data=TEXT, tokenizer="")
    assert tagged == with_cells(whole, {6: "_", 7: "_"}) != whole
    assert tokens == with_cells(tagged, dict.fromkeys(range(2, 6), "_")) != tagged
    assert result(server, data=tokens) == tokens
    assert result(server, data=tokens, tagger="") == tagged
    assert result(server, data=tokens, tagger="", parser="") == whole


def test_given_tags_are_kept_unless_the_tagger_is_asked_for(server):
    gold = (SAMPLE / "test.conllu").read_text("utf-8")
    odd = with_cells(gold, {3: "SECRET"})
    assert sentences_of(result(server, data=odd, parser=""))[0].upos == ["SECRET"] * 8
    retagged = result(server, data=odd, tagger="")
    assert "SECRET" not in retagged
    assert [s.heads for s in sentences_of(retagged)] == [s.heads for s in sentences_of(gold)]
    assert len(sentences_of(result(server, data=gold, parser="", model="bare"))) > 5


def test_the_tokenizers_options(server):
    text = "\ufeff" + TEXT.replace("\n", "\r\n")
    lines = sentences_of(result(server, data=text, tokenizer="presegmented;ranges"))
    assert [sentence.text[:10] for sentence in lines] == ["The keeper", "The 🐕 cros"]
    assert all(text[t.start : t.end] == t.form for sentence in lines for t in sentence.tokens)
    assert r"SpacesAfter=\s\s" in result(server, data=TEXT, tokenizer="")
    normalised = result(server, data=TEXT, tokenizer="normalized_spaces")
    assert "Spaces" not in normalised and "SpaceAfter=No" in normalised


@pytest.mark.parametrize(
    ("format", "data", "second"),
    [
        ("horizontal", "She slept.  well\n\n#\tNew York\n", ["#", "New", "York"]),
        ("vertical", "She\nslept.\tVBD\nwell\n\n\n#\nNew York", ["#", "New York"]),
        ("vertical", "\ufeffShe\r\nslept. \r\nwell\r\n \r\n#\r\n_\r\n\r\n", ["#", "_"]),
    ],
)
def test_tokenised_input(server, format, data, second):
    sentences = sentences_of(result(server, data=data, input=format, tagger="", parser=""))
    assert [sentence.forms for sentence in sentences] == [["She", "slept.", "well"], second]
    assert all(s.heads.count(0) == 1 and s.comments[0].startswith("# sent_id") for s in sentences)


@pytest.mark.parametrize(
    ("parameters", "named"),
    [
        ({"tokenizer": "ranges;joint_with_parsing"}, "tokenizer option 'joint_with_parsing'"),
        ({"tokenizer": "ranges=0"}, "tokenizer option 'ranges=0'"),
        ({"model": "fr"}, "no model 'fr'"),
        ({"model": "sample-ewt"}, "no model 'sample-ewt'"),
        ({"input": "generic_tokenizer"}, "input format 'generic_tokenizer'"),
        ({"input": "conllu=v1"}, "input format 'conllu=v1'"),
        ({"output": "matxin"}, "output format 'matxin'"),
        ({"parse\r\nX: y": ""}, r"parameter 'parse\r\nX: y'"),
        ({"model": "bare", "tokenizer": ""}, "bare has no tokenizer"),
        ({"model": "bare", "tagger": ""}, "bare has no tagger"),
        ({"data": "She slept.", "parser": ""}, "add the parameter 'tokenizer'"),
        ({"data": "a\n\tb", "input": "vertical"}, "Line 2"),
        ({"data": "a\n\0", "tokenizer": ""}, "Line 2"),
        ({"data": "a\ncafé".encode("latin-1"), "tokenizer": ""}, "not UTF-8: line 2"),
    ],
)
def test_what_we_lack_is_refused_by_name_in_one_line(server, parameters, named):
    message = server.process(**{"data": "", **parameters}).refusal()
    assert named in message and message.count("\n") == 1


def test_malformed_requests(server):
    body, headers = multipart({"data": "She slept.", "tokenizer": ""})
    assert "'data' is missing" in server.ask("/process").refusal()
    assert "two values" in server.ask("/process?data=a&data=b").refusal()
    assert "cut short" in server.ask("/process", body[:-30], headers).refusal()
    assert "malformed" in server.ask("/process", b"secret", headers).refusal()
    assert "boundary" in server.ask("/process", body, {"Content-Type": "multipart/form-data"}).text
    assert "not UTF-8" in server.ask("/process", *multipart({"data": "caf\udce9"})).refusal()
    assert "JSON to /parse" in server.post("/process", data="a").refusal()
    assert "/process" in server.ask("/page.py").refusal(404)
    assert server.ask("/parse").status == 405


def test_a_fault_late_in_a_long_input_still_gets_an_error_status(server):
    good = (SAMPLE / "train.conllu").read_text("utf-8") * 30
    message = server.process(data=good + "1\tbad\n").refusal()
    assert f"Line {len(good.splitlines()) + 1}:" in message
    assert result(server, data=good) == good


def test_parse_gives_words_offsets_and_confidence(server, pipeline):
    text = TEXT.replace("\n", "\r\n") + HOSTILE
    answer = server.post("/parse", text=text, confidence=True).json
    expected = pipeline.parse(text, confidence=True)
    for sentence, record in zip(expected, answer["sentences"], strict=True):
        columns = {name: [word[name] for word in record["words"]] for name in record["words"][0]}
        assert columns == {
            "id": list(range(1, len(sentence) + 1)),
            "form": [text[word["start"] : word["end"]] for word in record["words"]],
            "lemma": sentence.lemmas,
            "upos": sentence.upos,
            "xpos": sentence.xpos,
            "feats": [word.feats for word in sentence],
            "head": sentence.heads,
            "label": sentence.labels,
            "start": [word.start for word in sentence],
            "end": [word.end for word in sentence],
            "head_prob": sentence.head_probs,
            "label_prob": sentence.label_probs,
        }
        assert text[record["start"] : record["end"]].split() == record["text"].split()
        assert record["tree_prob"] == sentence.tree_prob
    assert "_prob" not in server.post("/parse", text=text).text


def test_parse_takes_documents(server):
    documents = [TEXT, {"id": 'a"\n🐕', "text": ""}, {"id": 7, "text": "She slept."}]
    answer = server.post("/parse", documents=documents, model="sample").json
    assert [document["id"] for document in answer["documents"]] == [None, 'a"\n🐕', 7]
    for document, text in zip(answer["documents"], [TEXT, "", "She slept."], strict=True):
        alone = server.post("/parse", text=text, model="sample").json
        assert document["sentences"] == alone["sentences"]
    assert server.post("/parse", documents=[]).json["documents"] == []


def test_a_null_field_is_one_that_is_left_out_and_a_byte_order_mark_is_skipped(server):
    nulls = dict.fromkeys(["documents", "model", "confidence", "newlines"])
    body = json.dumps({"text": TEXT, **nulls}).encode("utf-8-sig")
    assert server.ask("/parse", body).json == server.post("/parse", text=TEXT).json


def test_a_warning_goes_to_the_client_that_caused_it(server):
    for _ in range(2):
        (warning,) = server.post("/parse", text="a " * 300, newlines="sentence").json["warnings"]
        assert "250" in warning
        assert server.post("/parse", text="She slept.").json["warnings"] == []


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ("She slept.", "JSON is malformed"),
        ("[" * 100_000, "Expected `object`, got `array`"),
        ('{"text": "café"}'.encode("latin-1"), "not UTF-8: line 1"),
        ("{}", "either the field 'text'"),
        ('{"text": "a", "documents": []}', "either the field 'text'"),
        ('{"text": ["a"]}', "got `array` - at `$.text`"),
        ('{"text": "a", "confidence": "no"}', "got `str` - at `$.confidence`"),
        ('{"text": "a", "k_best": 2}', "`k_best`. Send a JSON object, with fields from text, "),
        ('{"text": "a", "newlines": "x"}', "newlines is 'x'"),
        ('{"text": "\\ud800 is half an emoji"}', "surrogate"),
        ('{"documents": ["a", 3]}', "got `int` - at `$.documents[1]`"),
        ('{"documents": [{"id": "a"}]}', "field `text` - at `$.documents[0]`"),
        ('{"documents": [{"id": 1.5, "text": ""}]}', "at `$.documents[0].id`"),
        ('{"documents": ["a", "\\u0000"]}', "documents[1]"),
    ],
    ids=lambda value: str(value[:30]),
)
def test_parse_names_what_is_wrong(server, body, named):
    assert named in server.ask("/parse", body).refusal()


def test_clients_at_once_get_their_own_answers(server, pipeline):
    paragraph = (SAMPLE / "text.txt").read_text("utf-8")
    texts = [f"Boat {number} sank.\n" + paragraph * (number % 3) for number in range(16)]
    texts += [paragraph * 20, TEXT + " " * 600_000 + TEXT]  # a medium one and a large one
    with ThreadPoolExecutor(len(texts)) as pool:
        results = pool.map(lambda text: result(server, data=text, **ALL_STAGES), texts)
    assert list(results) == [parsed(pipeline, text, format="text") for text in texts]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": FRIEND + ".other.example"}, 403),
        ({"Origin": "http://localhost:1", "Host": "localhost:2"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),  # as from an <img>
        ({"Origin": "http://rebound.example", "Host": "rebound.example"}, 403),
        ({"Origin": "http://localhost:2", "Host": "localhost:2"}, 200),
        ({"Origin": "https://proxy.example", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Origin": FRIEND, "Sec-Fetch-Site": "cross-site"}, 200),
        ({"Host": "friend.example"}, 200),
        ({"Host": "[::1]:8001"}, 200),
    ],
)
def test_only_named_origins_may_call(server, headers, status):
    answer = server.ask("/process?data=", headers=headers)
    assert answer.status == status and (status == 200 or "--allow-origin" in answer.text)
    allowed = FRIEND if headers.get("Origin") == FRIEND else None
    assert answer.headers["Access-Control-Allow-Origin"] == allowed


def test_a_named_origin_gets_preflights_and_errors_and_anyone_may_link_to_the_page(server):
    asks = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "content-type",
    }
    for answer, status in [
        (server.ask("/parse", headers={"Origin": FRIEND, **asks}, method="OPTIONS"), 200),
        (server.ask("/parse", "", {"Origin": FRIEND}), 400),
    ]:
        assert (answer.status, answer.headers["Access-Control-Allow-Origin"]) == (status, FRIEND)
        assert answer.headers["X-Content-Type-Options"] == "nosniff"
    assert server.ask("/", headers={"Sec-Fetch-Site": "cross-site"}).status == 200


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 0)])
def test_a_signal_lets_the_requests_in_hand_finish_unless_ctrl_c_comes_twice(model, number, status):
    body = json.dumps({"text": "She slept."})
    with command("-m", model) as (client, process):
        with socket.create_connection(("127.0.0.1", client.port)) as idle:
            unfinished, last = (client.begin(body[:5], len(body)) for _ in range(2))
            client.wait_for_waiting(2)
            process.send_signal(number)
            assert idle.recv(1) == b""  # the server has begun to stop
        unfinished.sendall(body[5:].encode())
        assert answer_on(unfinished).json["sentences"][0]["text"] == "She slept."
        process.send_signal(number)
        if status:
            process.wait(120)
        last.close()
        assert process.communicate() == ("", "") and process.returncode == status


def test_a_client_that_never_reads_does_not_keep_the_server_from_stopping(model):
    echoed = json.dumps({"documents": [{"id": "a" * 9_000_000, "text": ""}]})
    with (
        command("-m", model, "--idle-seconds", 2) as (client, process),
        client.begin(echoed) as deaf,
    ):
        assert deaf.recv(12) == b"HTTP/1.1 200"
        process.terminate()
        assert process.wait(120) == 0


def test_mistakes_at_the_start_are_named(cli, model):
    Path("sample").symlink_to(model)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for options, named in [
            ([], f"port {port}: Address already in use. Choose another"),
            (["-m", "sample"], "Two models are called sample"),
            (["--allow-origin", "example.org"], "a scheme and a host"),
            (["--host", ""], "--host is empty"),
            (["--max-size", "big"], "max_size"),
            (["--max-waiting", 0], "max_waiting"),
            (["--idle-seconds", "nan"], "idle_seconds"),
        ]:
            status, out, err = cli("serve", "-m", model, "--port", port, *options)
            assert status and not out and named in err


def test_every_address_that_parses_can_add_enhanced_dependencies(server):
    fields = {"text": "She slept and left.", "model": "sample"}
    (sentence,) = server.post("/parse", **fields, enhanced=True).json["sentences"]
    assert sentence["words"][0]["deps"] == [{"head": head, "label": "nsubj"} for head in (2, 4)]
    assert "deps" not in server.post("/parse", **fields).text
    page = server.post("/page/parse", **fields, newlines="auto", enhanced=True).text
    udpipe = result(server, data=fields["text"], tokenizer="", parser="enhanced")
    assert "\t2:nsubj|4:nsubj\t" in page and "\t2:nsubj|4:nsubj\t" in udpipe
