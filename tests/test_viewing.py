import json
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import BIRDS, DOGS, conllu, sentences_of, stream

import mstlink

HOSTILE = ["<script>alert(1)</script>", '"><img/onerror=x>', "&amp;", "]]>", "\x1b[2J"]
WRONG = "The/DET/3/det birds/NOUN/3/obj sang/VERB/0/root well/ADV/2/advmod ./PUNCT/3/punct"


def hostile():
    rows = (f"{i}\t{w}\t_\t{w}\t_\t_\t{i - 1}\t{w}\t_\t_\n" for i, w in enumerate(HOSTILE, 1))
    return "".join(rows) + "\n"


def test_a_tree_in_the_terminal(cli):
    Path("in").write_text(conllu("A/X/3/a 나는/X/4/b c/X/0/root d/X/3/d"))
    assert cli("view", "in").out.splitlines() == [
        "A 나는 c d",
        "   ╭─> 1 A     X  a",
        " ╭─┼─> 2 나는  X  b",
        " │ ├─● 3 c     X  root",
        " ╰─┴─> 4 d     X  d",
        "",
    ]


def test_markup_and_control_characters_in_words_are_escaped(cli):
    Path("in").write_text(hostile())
    for name in ("out.svg", "OUT.HTML"):
        assert cli("view", "in", "--gold", "in", "-o", name).status == 0
    for svg in (Path("out.svg").read_text(), sentences_of(hostile())[0]._repr_svg_()):
        texts = [node.text for node in ElementTree.fromstring(svg).findall(".//{*}text")]
        assert all(texts.count(word) == 3 for word in HOSTILE[:4])
    tags = set()
    page = HTMLParser()
    page.handle_starttag = lambda tag, _: tags.add(tag)
    page.feed(Path("OUT.HTML").read_text())
    assert "svg" in tags and not tags & {"script", "img", "link"}
    assert "\x1b" not in cli("view", "in").out


def test_wrong_arcs_are_marked(cli):
    Path("gold").write_text(conllu(DOGS, BIRDS))
    Path("in").write_text(conllu(DOGS, WRONG))
    out = cli("view", "in", "--gold", "gold").out
    marks = [line.partition("✗ ")[2] for line in out.splitlines() if "✗" in line]
    assert marks == ["det of birds", "nsubj", "advmod of sang"]
    assert cli("view", "in", "--gold", "gold", "--format", "svg").out.count('class="wrong"') == 2
    assert "Dogs" not in cli("view", "in", "--first", 2).out
    assert "sang" not in cli("view", "in", "--limit", 1).out


def test_details_of_the_mistakes(cli):
    Path("gold").write_text(conllu(DOGS, BIRDS))
    Path("in").write_text(conllu(DOGS, WRONG))
    details = json.loads(cli("evaluate", "gold", "in", "--details", "--json").out)["details"]
    labels = {row.pop("label"): row for row in details["labels"]}
    assert labels["nsubj"] == {"words": 2, "uas": 100, "las": 50, "precision": 100}
    assert labels["obj"] == {"words": 1, "uas": 100, "las": 100, "precision": 50}
    assert [(r["length"], r["words"], r["uas"]) for r in details["arc_lengths"]] == [
        ("root", 2, 100),
        ("1", 5, 60),
        ("2", 2, 100),
    ]
    assert details["sentence_lengths"][0]["las"] == pytest.approx(100 * 6 / 9)
    assert {r["relation"]: r["errors"] for r in details["error_map"]} == {
        "sister": 1,
        "grandparent": 1,
    }
    assert "By arc length" in str(
        mstlink.evaluate("gold", stream(conllu(DOGS, BIRDS)), details=True)
    )


def groups(svg, kind):
    nodes = ElementTree.fromstring(svg).iterfind(f".//{{*}}g[@class='{kind}']")
    return {int(node.get("data-id")): node for node in nodes}


def test_uncertain_arcs_and_marked_words(cli):
    rows = conllu(DOGS).replace("obj\t_\t_", "obj\t_\tHeadProb=0.8999|Mark=O")
    Path("in").write_text(rows.replace("nsubj\t_\t_", "nsubj\t_\tHeadProb=0.9"))
    assert "obj 89%  ◀ O\n" in cli("view", "in").out
    (sentence,) = mstlink.read("in")
    svg = sentence.to_svg()
    assert svg == cli("view", "in", "--format", "svg").out
    assert list(groups(svg, "arc uncertain")) == list(groups(svg, "word marked")) == [3]
    assert sorted(groups(svg, "arc")) == list(groups(svg, "word")) == [1, 2, 4]
    assert list(groups(sentence.to_svg([1, 2]), "word marked")) == [1, 2]
    marked = groups(sentence.to_svg({4: HOSTILE[0]}), "word marked")
    assert list(marked[4].itertext()) == [".", "PUNCT", HOSTILE[0]]
    with pytest.raises(mstlink.UsageError, match="from 1 to 4"):
        sentence.to_svg([0])


@pytest.mark.parametrize(("first", "leftward"), [("כלבים", True), ("كلاب", True), ("Dogs", False)])
def test_a_sentence_is_drawn_in_the_direction_of_its_script(first, leftward):
    (sentence,) = sentences_of(conllu(f"{first}/NOUN/0/root a/X/1/dep"))
    places = [int(word[1].get("x")) for word in groups(sentence.to_svg(), "word").values()]
    assert places == sorted(places, reverse=leftward)
