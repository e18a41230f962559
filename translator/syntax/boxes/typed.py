r"""Blocks that are typed out as steps, and shown by their indentation or by a line that ends them.

\State \textbf{if} $x > 0$:            \If{$x > 0$}
\State \quad $y \gets x$                 \State $y \gets x$ \EndIf
"""

from __future__ import annotations

import re
from typing import NamedTuple

from translator.diagnostics import Span
from translator.syntax.boxes.commands import PROCEDURES
from translator.syntax.boxes.steps import text_of, without_keywords
from translator.syntax.boxes.tree import (
    Block,
    Body,
    Branch,
    For,
    If,
    Loop,
    Node,
    Pieces,
    Procedure,
    Step,
    While,
    Words,
)

_OPENERS = ("for", "for each", "foreach", "for all", "forall", "while", "if", "def", "function", "procedure")
_BRANCHES = ("else", "else if", "elif", "elseif")


class Row(NamedTuple):
    indent: float
    node: Node


def nested(rows: list[Row]) -> Body:
    """A line that looks like an opener, but shows no extent, stays a step."""
    nodes: list[Node] = []
    at = 0
    while at < len(rows):
        is_indented = at + 1 < len(rows) and rows[at + 1].indent > rows[at].indent
        keyword, head = _opening(rows[at].node, is_indented)
        continues = keyword in _BRANCHES and bool(nodes) and isinstance(nodes[-1], If)
        end = _end_of_body(rows, at) if keyword in _OPENERS or continues else at + 1
        if end == at + 1:
            nodes.append(rows[at].node)
            at += 1
            continue
        body = nested(rows[at + 1 : end])
        span = rows[at].node.span.to(body[-1].span)
        if keyword == "if" or continues:
            before = nodes.pop() if continues else None
            earlier = before.branches if isinstance(before, If) else ()
            nodes.append(conditional(*earlier, Branch(span, None if keyword == "else" else head, body)))
        else:
            nodes.append(block(span, keyword, head, body))
        ended = end < len(rows) and _is_end(rows[end].node) and rows[end].indent >= rows[at].indent
        at = end + 1 if ended else end
    return tuple(nodes)


def _opening(node: Node, is_indented: bool = False) -> tuple[str, Pieces]:
    """A line opens something if it ends in "do", "then", "else" or a colon, or if the next is indented."""
    if not isinstance(node, Step):
        return "", ()
    last = node.pieces[-1]
    ends = isinstance(last, Words) and re.search(r"(?:\b(?:do|then|else)|:)$", last.text, re.I)
    return without_keywords(node.pieces) if ends or is_indented else ("", ())


def _is_end(node: Node) -> bool:
    only_words = isinstance(node, Step) and all(isinstance(piece, Words) for piece in node.pieces)
    text = text_of(node.pieces).lower() if isinstance(node, Step) and only_words else ""
    return bool(re.fullmatch(r"end ?(?:for|while|if|function|procedure)?[.;]?", text))


def _end_of_body(rows: list[Row], opener: int) -> int:
    end = opener + 1
    while end < len(rows) and rows[end].indent > rows[opener].indent:
        end += 1
    if end > opener + 1:
        return end
    depth = 0
    for at in range(opener + 1, min(len(rows), opener + 200)):
        keyword = _opening(rows[at].node)[0]
        if not depth and (_is_end(rows[at].node) or keyword in _BRANCHES):
            return at
        if keyword in _OPENERS:
            depth += 1
        elif _is_end(rows[at].node):
            depth -= 1
    return opener + 1


def block(span: Span, title: str, head: Pieces, body: Body) -> Node:
    """The node for a block that opens with these words."""
    words = title.replace("for", " for ").split()
    if "for" in words[:2] and head:
        return For(span, head, body, each="each" in words or "all" in words)
    if title == "while":
        return While(span, head, body)
    if title in ("loop", "forever", "loop forever", "repeat forever") and not head:
        return Loop(span, body)
    return Procedure(span, head, body) if title in PROCEDURES else Block(span, title, head, body)


def conditional(*branches: Branch) -> If:
    return If(branches[0].span.to(branches[-1].span), branches)
