"""The terminals of grammar/latex.lark, as the passes before the parser hand them on."""

from __future__ import annotations

from typing import NamedTuple

from translator.syntax.commands import INFIXES, RELATIONS
from translator.syntax.tree import Letter, Number, Sign, Word


class Terminal(NamedTuple):
    """A structural terminal carries a Sign for its span and its name: an accent's, a delimiter's, a table's.

    The kind "BAR" exists only until bars are paired. `side` is the side that a bar is written for.
    """

    kind: str
    leaf: Letter | Word | Number | Sign
    side: str = ""
    colour: str = ""  # of a letter that has one to itself


OPENING = frozenset(("BEGIN", "OPEN", "TABLE"))
CLOSING = frozenset(("END", "CLOSE", "END_TABLE"))
SCRIPTS = frozenset(("SUB", "SUP", "PRIMES"))

_ENDS_OPERAND = frozenset(("LETTER", "WORD", "NUMBER", "PRIMES", *CLOSING))
_STARTS_NO_OPERAND = frozenset(("SPACE", "ROW", "COLUMN", "OVER", "CHOOSE", *CLOSING, *SCRIPTS))
_CLOSING_SIGNS = frozenset(("!", "%", "dots", "infty", "top", "dagger", "prime", "emptyset", "nabla"))


def is_sign(terminal: Terminal, texts: frozenset[str] | tuple[str, ...]) -> bool:
    return terminal.kind == "SIGN" and terminal.leaf.text in texts


def ends_operand(terminal: Terminal) -> bool:
    return terminal.kind in _ENDS_OPERAND or is_sign(terminal, _CLOSING_SIGNS)


def starts_operand(terminal: Terminal) -> bool:
    """A sign that is also an operator, as in -x, does not count."""
    return terminal.kind not in _STARTS_NO_OPERAND and not is_sign(terminal, INFIXES)


class Outline(NamedTuple):
    """What a stretch of terminals holds outside any pair of delimiters."""

    balanced: bool
    statements: bool  # a relation or a line break
    infix: bool  # \over or \choose


def outline(terminals: list[Terminal]) -> Outline:
    depth, statements, infix = 0, False, False
    for kind, leaf, _, _ in terminals:
        if kind in OPENING:
            depth += 1
        elif kind in CLOSING:
            depth -= 1
            if depth < 0:
                break
        elif not depth:
            infix = infix or kind in ("OVER", "CHOOSE")
            if kind == "SIGN" or kind == "SPACE":
                statements = statements or leaf.text in RELATIONS or leaf.text in ("break", "tab", "display")
    return Outline(not depth, statements, infix)
