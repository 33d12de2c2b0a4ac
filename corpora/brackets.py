"""Reads constituent trees in the Penn Treebank's brackets."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from mstlink.corpora.errors import InputError
from mstlink.corpora.files import Source, name_of, read_blocks

MAX_DEPTH = 300
_PIECE = re.compile(r"[()]|[^() \t\v\f\r]+")
_CATEGORY = re.compile(r"-\w+-|.[^-=#|^]*")  # without function tags and indices
_WRAPPERS = ("", "TOP", "ROOT", "S1")


@dataclass(frozen=True)
class Node:
    """A phrase and its children, or a tag and its word."""

    label: str
    children: tuple[Node, ...] = ()
    word: str | None = None


def read_trees(source: Source, encoding: str | None = None) -> Iterator[tuple[int, Node | None]]:
    """Each tree's first line, and the tree without traces, function tags or an outer bracket.

    A tree of no words is None. Lines that start with `*` outside a tree are notices, and skipped.
    """
    open_nodes: list[list[str | Node | None]] = []  # each has its label, then what it holds
    start, path = 0, name_of(source)
    for first_line, block in read_blocks(source, encoding):
        for line, text in enumerate(block.decode().split("\n"), first_line):
            for piece in _PIECE.findall(text if open_nodes or text[:1] != "*" else ""):
                if piece == "(":
                    start = start if open_nodes else line
                    open_nodes.append([])
                    if len(open_nodes) > MAX_DEPTH:
                        cause = f"this tree's brackets are over {MAX_DEPTH} deep"
                        raise InputError(path, start, cause, "Close each of its brackets")
                elif not open_nodes:
                    cause = f"{piece[:20]!r} stands outside any tree"
                    raise InputError(
                        path, line, cause, "Give Penn Treebank trees, with paired brackets"
                    )
                elif piece != ")":
                    open_nodes[-1].append(piece)
                else:
                    node = _node(open_nodes.pop(), not open_nodes, path, line, start)
                    if open_nodes:
                        open_nodes[-1].append(node)
                    else:
                        yield start, node
    if open_nodes:
        raise InputError(path, start, "this tree is never closed", "Add its missing brackets")


def _node(
    items: list[str | Node | None], is_top: bool, path: str, line: int, start: int
) -> Node | None:
    label = items.pop(0) if items and isinstance(items[0], str) else ""
    assert isinstance(label, str)
    if len(items) == 1 and isinstance(items[0], str):
        return None if label == "-NONE-" else Node(label, word=items[0])
    if any(isinstance(item, str) for item in items):
        cause = f"a word in {label or 'a bracket'} has no tag of its own"
        raise InputError(path, line, cause, "Write each word as (TAG word), as .mrg files do")
    children = tuple(item for item in items if isinstance(item, Node))
    if not label and children and not is_top:
        cause = "this tree holds a bracket with no label, which may start the next tree"
        raise InputError(path, start, cause, "Close each of its brackets")
    if len(children) == 1 and label in _WRAPPERS:
        return children[0]
    category = _CATEGORY.match(label)
    return Node(category[0] if category else "TOP", children) if children else None
