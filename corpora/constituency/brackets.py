"""Reads constituent trees in the Penn Treebank's brackets."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from mstlink.corpora.errors import InputError
from mstlink.corpora.io.files import Source, name_of
from mstlink.corpora.io.lines import numbered_lines

MAX_DEPTH = 300
MAX_WORDS = 10_000
_ATOM = r"[^() \t\v\f\r]"
# A whole (TAG word), an opening bracket with its label, a closing bracket, or a loose word.
_TOKEN = re.compile(rf"\({_ATOM}*(?: {_ATOM}+\))?|\)|{_ATOM}+")
_CATEGORY = re.compile(r"-\w+-|.[^-=#|^]*")  # without function tags and indices
_WRAPPERS = ("", "TOP", "ROOT", "S1")


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    """A phrase and its children, or, with no children, a tag and its one word."""

    label: str
    words: tuple[str, ...]
    children: tuple[Node, ...] = ()


_Items: TypeAlias = list["str | Node | None"]  # a bracket's label, then its contents


class TreeParser:
    """Reads one line at a time, and yields the trees that end on it. An empty tree is None.

    Trees lose their traces, function tags and outer bracket. With `verbatim` they keep them, and
    the outer bracket is named TOP. Equal subtrees are one object, until `forget` is called.
    """

    def __init__(self, path: str, verbatim: bool = False) -> None:
        self.path = path
        self.verbatim = verbatim
        self.start = 0  # the line on which the latest tree starts
        self.open: list[_Items] = []  # the brackets that are not yet closed
        self._subtrees: dict[object, Node | None] = {}

    def forget(self) -> None:
        self._subtrees.clear()

    def feed(self, line: int, text: str) -> Iterator[Node | None]:
        """Lines that start with `*` outside a tree are notices, and skipped."""
        stack = self.open
        subtrees = self._subtrees
        if not stack and text.startswith("*"):
            return
        for token in _TOKEN.findall(text):
            if not stack:
                self.start = line
                if token[0] != "(":
                    cause = f"{token[:20]!r} stands outside any tree"
                    remedy = "Give Penn Treebank trees, with paired brackets"
                    raise InputError(self.path, line, cause, remedy)
            if token[-1] == ")":
                key = tuple(stack.pop()) if token == ")" else token
                node = subtrees.get(key)
                if node is None:
                    items = key[1:-1].split(" ") if isinstance(key, str) else key
                    node = subtrees[key] = self._node(list(items), line)
                if stack:
                    stack[-1].append(node)
                else:
                    yield node
            elif token[0] != "(":
                stack[-1].append(token)
            elif len(stack) < MAX_DEPTH:
                stack.append([token[1:]] if token != "(" else [])
            else:
                raise self._unclosed(f"this tree's brackets are over {MAX_DEPTH} deep")

    def finish(self) -> None:
        if self.open:
            raise self._unclosed("this tree is never closed")

    def _unclosed(self, cause: str) -> InputError:
        return InputError(self.path, self.start, cause, "Close each of its brackets")

    def _node(self, items: _Items, line: int) -> Node | None:
        label = items.pop(0) if items and isinstance(items[0], str) else ""
        assert isinstance(label, str)
        if len(items) == 1 and isinstance(items[0], str):
            return None if label == "-NONE-" and not self.verbatim else Node(label, (items[0],))
        children = []
        words: list[str] = []
        for item in filter(None, items):
            if isinstance(item, str):
                cause = f"a word in {label[:20] or 'a bracket'} has no tag of its own"
                remedy = "Write each word as (TAG word), as .mrg files do"
                raise InputError(self.path, line, cause, remedy)
            children.append(item)
            words += item.words
        if not children:
            return None
        if not label and self.open:
            raise self._unclosed(
                "this tree holds a bracket with no label, which may start the next tree"
            )
        if len(words) > MAX_WORDS:
            cause = f"this tree has over {MAX_WORDS:,} words"
            raise InputError(self.path, self.start, cause, "Give a tree for each sentence")
        if label in _WRAPPERS:
            if len(children) == 1 and not self.verbatim:
                return children[0]
            label = "TOP"
        elif not self.verbatim and (category := _CATEGORY.match(label)):
            label = category[0]
        return Node(label, tuple(words), tuple(children))


def read_trees(
    source: Source, encoding: str | None = None, verbatim: bool = False
) -> Iterator[tuple[int, Node | None]]:
    """Each tree's first line, and the tree as `TreeParser` gives it."""
    parser = TreeParser(name_of(source), verbatim)
    for line, text in numbered_lines(source, encoding):
        for tree in parser.feed(line, text):
            parser.forget()
            yield parser.start, tree
    parser.finish()
