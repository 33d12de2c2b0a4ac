import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, SAMPLE

import mstlink

PAGES = [ROOT / "README.md", ROOT / "mstlink/english/README.md", *(ROOT / "docs").rglob("*.md")]
PRINTED = {
    "tutorial": ["boat obj found", "Against the other system"],
    "python": ["[2, 3, 0, 5, 3, 3]"],
    "alternatives": ["HeadProb=", "# rank = 3", "[2, 0, 4, 2, 7, 7, 4, 2] nmod"],
    "training": ["boat(5) is under found(3)"],
    "toolchain": ["['find', 'boat']", "nsubj", "Labeled Accuracy"],
}


@pytest.mark.parametrize("page", PRINTED)
def test_the_examples_run(page, tmp_path, monkeypatch, capfd):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    text, names = (ROOT / f"docs/{page}.md").read_text("utf-8"), {}
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL):
        if language == "sh":
            subprocess.run(["bash", "-e", "-o", "pipefail", "-c", code], check=True)
        else:
            exec(code, names)
    out = capfd.readouterr().out
    assert [text for text in PRINTED[page] if text not in out] == []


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
