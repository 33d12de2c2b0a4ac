import re
import shutil

from helpers import ROOT, SAMPLE


def test_the_python_examples_run(tmp_path, monkeypatch, capsys):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    exec("\n".join(examples), {})
    assert "[2, 3, 0, 5, 3, 3]" in capsys.readouterr().out


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    targets = [(p, to) for p in pages for to in re.findall(r"\]\(([^#)]+)", p.read_text("utf-8"))]
    assert targets and [to for page, to in targets if not (page.parent / to).exists()] == []
