"""What a report was measured on: the code, the treebanks' release and the models' names."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import mstlink
from mstlink.corpora.errors import InputError, warn
from mstlink.corpora.io.outputs import atomic_file
from mstlink.reports.report import Report

_ROOT = Path(mstlink.__file__).resolve().parent.parent
# A treebank's README is no guide, since it often names an earlier release than its own.
_RELEASE_FOLDER = re.compile(r"ud-(?:treebanks-)?v?(\d+\.\d+)")


def code_name(commit: str | None) -> str:
    """The version, and the commit if one is given or the code is in a clone."""
    commit = commit or _commit_of(_ROOT)
    return f"mstlink {mstlink.__version__}" + (f", commit {commit}" if commit else "")


def _commit_of(root: Path) -> str | None:
    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(root), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    if not (root / ".git").exists():  # git would look in the folders above
        return None
    try:
        commit = git("rev-parse", "--short", "HEAD")
        changes = git("status", "--porcelain", "--untracked-files=no", "--", ":!docs", ":!*.md")
    except (OSError, subprocess.CalledProcessError):
        return None
    return f"{commit} with changes" if changes else commit


def check_same_code(out: Path, code: str) -> None:
    """Saved results would otherwise be reported under a commit that did not make them."""
    record = out / "code.txt"
    if not record.exists():
        with atomic_file(record) as stream:
            stream.write(f"{code}\n".encode())
    elif (earlier := record.read_text("utf-8").strip()) != code:
        cause = f"this folder holds results of {earlier}, and this is {code}"
        remedy = "Choose another with -o. If what they measure is unchanged, delete code.txt there"
        raise InputError(str(out), None, cause, remedy)


def release_of(treebank: Path) -> str | None:
    """By the nearest folder above it with a name such as ud-2.16 or ud-treebanks-v2.16."""
    matches = map(_RELEASE_FOLDER.fullmatch, reversed(treebank.resolve().parts))
    return next((f"UD {match[1]}" for match in matches if match), None)


def with_origin(
    report: Report, code: str, treebanks: Sequence[Path], release: str | None
) -> Report:
    """`treebanks` are the files or folders whose release is looked for, unless it is given."""
    if treebanks and not release:
        releases = dict.fromkeys(map(release_of, treebanks))
        if None in releases:
            warn("The report does not name the treebanks' release. Give it with --release.")
        else:
            release = " and ".join(map(str, releases))
    line = f"Code: {code}."
    if treebanks or release:
        line += f" Treebank release: {(release or 'not stated').rstrip('.')}."
    data = {"origin": {"code": code, "release": release}, **report.data}
    return replace(report, blocks=[line, *report.blocks], data=data)


def model_name(model: Path) -> str:
    """An installed model's full name, or else the file's."""
    names = {installed.path.resolve(): installed.name for installed in mstlink.installed_models()}
    return names.get(model.resolve(), model.name)
