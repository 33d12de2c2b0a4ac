"""The manual's examples run, and its links lead somewhere.

Every `sh` and `python` block runs, page by page, in a copy of the sample. A block that cannot run
there has `<!-- not run: REASON -->` on the line before it.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import interface
import pytest
from helpers import RELEASED, ROOT, SAMPLE

import mstlink
from mstlink.__main__ import run

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted((ROOT / "docs").rglob("*.md")),
]
BLOCK = re.compile(r"^(<!-- not run: .+ -->\n)?```(\w*)\n((?s:.*?))^```$", re.MULTILINE)
PRINTED = {
    "README.md": ["# text = Dogs chase cats.", "['Dogs', 'chase', 'cats', '.']"],
    "docs/features.md": ["boat(5) is under found(3)"],
    "docs/input.md": ["# sent_id = 1-2", "\tABC-12\t", "# newdoc id = r1", "# meta::stars = 5"],
    "docs/papers.md": ["Labeled Accuracy", "# sent_id = test-1", "DSpr"],
    "docs/parsing.md": [
        "english en eng",
        "[2, 0, 4, 2, 7, 7, 4, 2] nmod",
        "HeadProb=",
        "# rank = 3",
        "+ 4 left ─nsubj─> 1 Ann",
    ],
    "docs/python.md": [
        "[2, 3, 0, 5, 3, 3]",
        "find a boat 19 23",
        "r1 find ['The keeper', 'a small boat']",
        "('boat', 'obj')",
    ],
    "docs/search.md": [
        "The old [S keeper] [V lit] the [O lamp].",
        "meta.genre\twords\tper_million",
        "'doc_id': 'first'",
    ],
    "docs/training.md": ["LAS", "Against the other system"],
    "docs/tutorial.md": [
        "Harbour Inn 5 room is clean",
        "Police find car\nPolice arrest driver\ngovernor sign bill\ncompany make batteries\n"
        "company hire engineers\ncompany hire chemists\n",
        "0\tfiction\t",
        "boat obj found",
    ],
}


def examples_of(page):
    """The language and code of each block that is to run."""
    blocks = BLOCK.findall(page.read_text("utf-8"))
    return [(language, code) for skip, language, code in blocks if not skip and language != "text"]


def run_shell(code):
    """A plain `mstlink` command runs in this process, which saves importing its libraries again."""
    for line in code.replace("\\\n", "").splitlines():
        if line.startswith("mstlink ") and not re.search(r"[|<>*$&;]", line):
            assert run(shlex.split(line, comments=True)[1:]) == 0, line
        else:
            subprocess.run(["bash", "-e", "-o", "pipefail", "-c", line], check=True)


WITH_EXAMPLES = {page.relative_to(ROOT).as_posix() for page in PAGES if examples_of(page)}


@pytest.mark.parametrize("page", sorted(WITH_EXAMPLES | set(PRINTED)))
def test_the_examples_run(page, tmp_path, monkeypatch, capfd):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {}
    for language, code in examples_of(ROOT / page):
        assert language in ("sh", "python"), "Mark each block as sh, python or text."
        if language == "sh":
            run_shell(code)
        else:
            exec(code, names)
    out = capfd.readouterr().out
    assert [text for text in PRINTED.get(page, []) if text not in out] == []


def test_links_between_pages_lead_somewhere():
    def leads(page, path, anchor):
        target = page.parent / path if path else page
        if not (anchor and target.exists()):
            return target.exists()
        headings = re.findall("^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
        return anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]

    pattern = r"\]\((?!https:)([^#)]*)#?([^)]*)\)"
    links = [(p, *to) for p in PAGES for to in re.findall(pattern, p.read_text("utf-8"))]
    assert links and [link for link in links if not leads(*link)] == []


def test_every_public_name_is_in_the_reference():
    words = set(re.findall(r"\w+", (ROOT / "docs/python.md").read_text("utf-8")))
    assert set(mstlink.__all__) <= words


def test_the_manual_shows_every_released_name():
    released = (RELEASED.parent / "interface.txt").read_text().splitlines()
    assert set(released) - set(interface.in_manual(released)) == set()


def test_the_paths_in_the_design_exist():
    pattern = r"`((?:mstlink|corpora|embeddings|features|bench|models|tests)/[\w./]*)`"
    paths = re.findall(pattern, (ROOT / "docs/design.md").read_text("utf-8"))
    assert paths and [path for path in paths if not (ROOT / path).exists()] == []
