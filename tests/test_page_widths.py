"""The page says what its results are of, and shows what matters on a desktop and on a phone."""

import threading
import warnings
from contextlib import ExitStack

import pytest
from browsers import (
    CHROMIUM,
    chromium,
    downloaded,
    expect,
    expect_in_sight,
    opened,
    parse,
    playwright,
    press,
    search,
    show,
)
from helpers import parsed
from publishing import ENGLISH_SAMPLE, FRENCH, FRENCH_SAMPLE, publish_french
from servers import in_thread

import mstlink
from mstlink.languages.description import read_description
from mstlink.server import page as calls
from mstlink.server import workers

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="the page's tests need `chromium` on PATH")
TEXT = "The keeper found a boat. The old dog slept.\n"
SHORT = "She slept.\n"
LONG = "The old dog and " * 12 + "the keeper found a boat.\n"


@pytest.fixture(scope="module")
def server(pipeline, small_english, tmp_path_factory):
    french = publish_french(tmp_path_factory.mktemp("site"), pipeline)
    files = {"english": small_english, "french": french}
    models = {name: read_description(file.with_suffix(".json")) for name, file in files.items()}
    with in_thread(models, max_size=60_000) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver, chromium(driver) as browser:
        yield browser


@pytest.fixture(params=[1200, 390])
def width(request):
    return request.param


@pytest.fixture
def page(browser, server, width):
    with opened(browser, server, width) as page:
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") == width


def expect_error(page, message):
    expect(page.locator("#error")).to_contain_text(message)
    expect_in_sight(page.locator("#error"))


def test_results_say_which_text_and_model_they_are_of(page, pipeline):
    source, stale = page.locator("#source"), page.locator("#stale")
    parse(page, TEXT)
    expect(source).to_have_text(f"English model, on “{TEXT.strip()}”")
    expect(stale).to_be_hidden()
    page.get_by_label("Model").select_option("French")
    expect(stale).to_have_text("These results are of an earlier model.")
    parse(page, "— " * 15_000)
    expect_error(page, "not parsed. The request is over this server's limit of 60,000 bytes")
    expect(stale).to_have_text("These results are of an earlier text and model.")
    expect(source).to_contain_text("English model, on “The keeper")
    assert downloaded(page, "Download CoNLL-U") == parsed(pipeline, TEXT, confidence=True)
    parse(page, SHORT)
    expect(source).to_have_text("French model, on “She slept.”")
    expect(page.locator("#stale, #alert").filter(visible=True)).to_have_count(0)


@pytest.mark.usefixtures("quiet")
def test_each_language_has_a_sample_and_the_right_one_is_offered(page):
    parse(page, FRENCH)
    press(page, "Use the French model")
    expect(page.locator("#source")).to_contain_text("French model, on “Le vieux")
    expect(page.locator("#offer")).to_be_hidden()
    parse(page, "")
    expect(page.locator("article h2")).to_have_text([FRENCH_SAMPLE])
    page.get_by_label("Model").select_option("English")
    expect(page.locator("#text")).to_have_value(ENGLISH_SAMPLE)


def test_failures_are_seen_where_the_user_is_looking(browser, pipeline, width):
    words = "; ".join(f"{name} []" for name in "ABCDEFGH")
    endless = f"pattern {{ {words} }} without {{ Z [] }}"
    with ExitStack() as serving:
        limits = {"max_waiting": 1, "search_seconds": 0.05}
        server = serving.enter_context(in_thread({"m": pipeline}, **limits))
        with opened(browser, server, width) as page:
            parse(page, LONG + SHORT * 45, by_line=True)
            expect(page.locator("article svg")).to_have_count(20)
            search(page, endless)
            expect_error(page, "The search was stopped after 0.05 s")
            expect(page.locator("#summary")).to_have_text("46 sentences")
            with server.begin("{", 2):
                server.wait_for_waiting(1)
                press(page, "Next")
                expect_error(page, "The trees were not drawn. The server is busy")
            server.wait_for_waiting(0)
            page.get_by_role("button", name="Try again").last.click()
            expect(page.locator("article svg")).to_have_count(20)
            expect(page.locator("#alert")).to_be_hidden()
            serving.close()
            press(page, "Next")
            expect_error(page, "The server does not answer")
            expect(page.locator("article .note")).to_have_count(6)


def test_a_cut_answer_and_a_stopped_search_leave_nothing_stale(
    browser, pipeline, width, monkeypatch
):
    gate = threading.Event()

    def held(call):
        gate.wait(120)
        yield "{}"

    async def cut(answer, media_type, send):
        headers = [(b"content-length", b"1000")]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": b"1\tA\n\n", "more_body": True})

    monkeypatch.setattr(calls, "search", held)
    with in_thread({"m": pipeline}) as server, opened(browser, server, width) as page:
        parse(page, TEXT)
        expect(page.locator("article svg")).to_have_count(2)
        try:
            search(page, "pattern { X [] }")
            expect(page.locator("#searched")).to_be_visible()
            press(page, "Stop searching")
        finally:
            gate.set()
        expect(page.locator("#searched")).to_be_hidden()
        monkeypatch.setattr(workers, "_send_file", cut)
        parse(page, SHORT)
        expect_error(page, "The connection broke")
        expect(page.locator("#summary")).to_have_text("2 sentences")
        expect(page.get_by_text("Parsing…")).to_be_hidden()


def test_matches_are_stepped_through_and_the_place_is_kept(page):
    parse(page, SHORT * 45 + LONG + SHORT * 20 + "She found a boat.", by_line=True)
    expect(page.locator("#summary")).to_have_text("67 sentences")
    search(page, "pattern { B [form=boat] }")
    for button, sentence in [(None, 45), ("Next match", 66), ("Previous match", 45)]:
        if button:
            expect_in_sight(page.get_by_role("button", name=button))
            press(page, button)
        expect_in_sight(page.locator(f"#sentence-{sentence} .current"))
    expect(page.locator("h2 mark")).to_have_text(["boat"])
    expect_in_sight(page.locator("#found-by"))
    for is_on, first in [(True, "46"), (False, "41")]:
        page.get_by_label("Only matching sentences").set_checked(is_on)
        expect(page.locator(".caption b").first).to_have_text(first)
    page.get_by_label("Grew request").fill("")
    expect(page.locator("mark")).to_have_count(0)
    expect(page.get_by_role("spinbutton")).to_have_value("3")
    page.get_by_role("spinbutton").fill("2")
    page.keyboard.press("Enter")
    expect_in_sight(page.locator("#sentence-20"))


def test_a_long_sentence_can_be_fitted_and_its_words_have_their_details_beside_them(page):
    parse(page, LONG, by_line=True)
    words = page.locator("article .word")
    expect(words.first).to_be_visible()
    expect(words.last).not_to_be_in_viewport()
    page.get_by_label("Fit trees").check()
    page.locator("article").scroll_into_view_if_needed()
    expect(words.last).to_be_in_viewport()
    show(page, "Table")
    page.locator("button.word").nth(2).click()
    expect(page.locator(".details li").first).to_be_visible()
    for part in [".chosen", ".details", *(f"tr:has(.chosen) .{c}-cell" for c in ("head", "label"))]:
        expect_in_sight(page.locator(part))


@pytest.mark.usefixtures("quiet")
def test_the_help_fits_the_screen_its_examples_run_and_a_mistake_is_pointed_at(page):
    parse(page, "The old keeper found a small boat in the harbour, and slept.")
    press(page, "Help")
    expect_in_sight(page.locator("#help"))
    for example in page.locator("#examples button").all():
        example.click()
        expect(page.locator("#found-by")).to_have_text(example.get_attribute("value"))
        expect(page.locator("#match")).to_have_text("Match 1")
    for clause in page.locator("#help dt").all_text_contents()[3:]:
        mstlink.search(f"pattern {{ X []; Y []; {clause} }}", [])  # raises if it cannot be read
    search(page, "pattern { V [upos=VERB]; V -[nsubj]-> S; O [upos=NOUN; V -> O }")
    caret = page.locator("#search-error b")
    expect_in_sight(caret)
    above = caret.evaluate("""node => {
        const { x, y, height } = node.getBoundingClientRect();
        const place = document.caretPositionFromPoint(x + 1, y - height / 2);
        return place.offsetNode.data.slice(place.offset, place.offset + 4);
    }""")
    assert above == "; V "


def test_a_request_gets_the_warnings_that_hold_of_the_whole_text(page, pipeline, monkeypatch):
    """It is searched in parts. Only the first has a tense, and only the last an object."""
    # As `serve` does, which this process does not run.
    monkeypatch.setattr("warnings.showwarning", workers.keep_warning)
    warnings.simplefilter("always")
    text = SHORT + "Hello there!\n" * 150 + "Find a boat.\n"
    sentences = pipeline.parse(text, newlines="sentence")
    parse(page, text, by_line=True)
    expect(page.locator("#summary")).to_have_text("152 sentences")
    for request in [
        "pattern { V [upos=VERB] } without { V [Tnse=Past] }",
        "pattern { V [upos=VERB] } without { V [Tense=Pst]; V -[obj]-> O }",
    ]:
        with pytest.warns(mstlink.MstlinkWarning) as caught:
            list(mstlink.search(request, sentences))
        search(page, request)
        expect(page.locator("#search-warnings p")).to_have_text([str(w.message) for w in caught])
        expect_in_sight(page.locator("#search-warnings"))


def test_the_text_survives_a_reload_in_a_box_that_grows_and_there_is_a_dark_theme(page):
    box = page.locator("#text")
    height = box.bounding_box()["height"]
    box.fill(SHORT * 30)
    page.get_by_label("Model").select_option("French")
    page.reload()
    expect(box).to_have_value(SHORT * 30)
    expect(page.get_by_label("Model")).to_have_value("french")
    assert 2 * height < box.bounding_box()["height"] < 350
    page.emulate_media(color_scheme="dark")
    parse(page, SHORT)
    for selector, name, is_light in [
        ("body", "backgroundColor", False),
        ("svg > rect", "fill", False),
        (".word text", "fill", True),
    ]:
        colour = page.locator(selector).first.evaluate(f"node => getComputedStyle(node).{name}")
        assert (int(colour[4:].partition(",")[0]) > 128) == is_light


def test_a_file_is_opened_by_the_button_or_dropped(page):
    for data, error in [
        ("café".encode("latin-1"), "is not plain text in UTF-8"),
        (b"a " * 40_000, "limit of 60,000 bytes"),
        (TEXT.replace("\n", "\r\n").encode("utf-16"), None),
    ]:
        with page.expect_file_chooser() as chooser:
            press(page, "Open a file")
        chooser.value.set_files({"name": "<b>.txt", "mimeType": "text/plain", "buffer": data})
        if error:
            expect_error(page, error)
    expect(page.locator("#source")).to_have_text("English model, on <b>.txt")
    expect(page.locator("#text")).to_have_value(TEXT)
    dropped = page.evaluate_handle("""() => {
        const transfer = new DataTransfer();
        transfer.items.add(new File(["She slept."], "dropped.txt"));
        return transfer;
    }""")
    page.dispatch_event("h1", "drop", {"dataTransfer": dropped})
    expect(page.locator("#source")).to_have_text("English model, on dropped.txt")
    expect(page.locator("article h2")).to_have_text(["She slept."])
