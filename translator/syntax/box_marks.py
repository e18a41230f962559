r"""What a formula's reader knows of algorithm boxes: how to tell one, and the commands that define keywords.

A keyword becomes a macro whose body is a mark, such as `\@header{Input}`, which `boxes` reads.
"""

from __future__ import annotations

import re
from typing import NamedTuple

ENVIRONMENT = r"(?:algorithm(?:2e|ic)?|procedure|function)\*?"
_BOX = (
    rf"(?m)^(?:[^%\n\\]|\\.)*?\\(?:begin\s*\{{{ENVIRONMENT}\}}"
    r"|(?:State|STATE|EndFor|ENDFOR|EndWhile|ENDWHILE|KwIn|KwData|KwTo|Require|REQUIRE)(?![a-zA-Z])"
    r"|(?:For|ForEach|While|Repeat)\s*\{.*\}\s*\{)"
)
_HINT = re.compile(
    r"\\(?:begin\s*\{(?:algo|proc|func)|S[tT][aA][tT][eE]|E[nN][dD][FW]|Kw|Re[qp]|REQ|For|While)"
)


def is_box(text: str) -> bool:
    """Whether a text is an algorithm box, whole or without its environment."""
    return _has_box_commands(text) or is_aligned_box(text)


def _has_box_commands(text: str) -> bool:
    return bool(_HINT.search(text) and re.search(_BOX, text))


def is_aligned_box(text: str) -> bool:
    """It is one formula, with the keywords of a loop in bold."""
    has_loop = r"\textbf{do}" in text and (r"\textbf{for}" in text or r"\textbf{while}" in text)
    return has_loop and r"\begin{align" in text and not _has_box_commands(text)


def is_box_environment(name: str) -> bool:
    return bool(re.fullmatch(ENVIRONMENT, name))


class Keyword(NamedTuple):
    """After the keyword's name come `arguments` more, which are #1, #2, ... in its `body`.

    `brackets` stand around the braced argument that a use of it may have.
    """

    arguments: int
    body: str
    brackets: str = ""


# algorithm2e's.
KEYWORDS = {
    r"\SetKw": Keyword(1, r"\textbf{#1} "),
    r"\SetKwInOut": Keyword(1, r"\@header{#1}"),
    r"\SetKwInput": Keyword(1, r"\@header{#1}"),
    r"\SetKwData": Keyword(1, r"\textsf{#1}", "()"),
    r"\SetKwFunction": Keyword(1, r"\textsc{#1}", "()"),
    r"\SetKwArray": Keyword(1, r"\textsf{#1}", "[]"),
    r"\SetKwComment": Keyword(2, r"\@comment"),
    r"\SetKwProg": Keyword(3, r"\@headed{#1}"),
    r"\SetKwFor": Keyword(3, r"\@headed{#1}"),
    r"\SetKwRepeat": Keyword(2, r"\@repeat{#2}"),
    r"\SetKwBlock": Keyword(2, r"\@block{#1}"),
}
# algorithmicx's commands that define both ends of a block.
BLOCK_DEFINERS = (r"\algdef", r"\algblock", r"\algblockx", r"\algblockdefx")
