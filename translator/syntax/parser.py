"""Run the grammar's LALR tables over the terminals, building the tree as each rule is reduced."""

from __future__ import annotations

from functools import cache
from typing import Any

from translator.diagnostics import NOWHERE, TranslationError, error
from translator.syntax.builder import Builder
from translator.syntax.delimiters import pair_delimiters
from translator.syntax.tables import END_OF_INPUT, stored_tables
from translator.syntax.terminals import CLOSING, SCRIPTS, Terminal
from translator.syntax.tree import Run, Sign

_tables = cache(stored_tables)
_END = Terminal(END_OF_INPUT, Sign(NOWHERE, ""))


def parse_terminals(terminals: list[Terminal]) -> Run:
    """The top-level run, with its spacing still as it was written."""
    terminals = [*pair_delimiters(terminals), _END]
    start, accept, rules, actions = _tables()
    builder = Builder()
    states = [start]
    values: list[Any] = []
    for at, (kind, leaf, _, _) in enumerate(terminals):
        while states[-1] != accept:
            action = actions[states[-1]].get(kind)
            if action is None:
                raise _unexpected(terminals, at)
            if action >= 0:
                states.append(action)
                values.append(leaf)
                break
            origin, length, name = rules[~action]
            if name:
                first = len(values) - length
                values[first:] = [getattr(builder, name)(*values[first:])]
                states[first + 1 :] = [actions[states[first]][origin]]
            else:
                states[-1] = actions[states[-2]][origin]
    return tuple(values[0])


def _unexpected(terminals: list[Terminal], at: int) -> TranslationError:
    """Delimiters are paired and arguments present, which leaves few ways to break the grammar."""
    kind, leaf, _, _ = terminals[at]
    if kind in SCRIPTS and at and terminals[at - 1].kind in (*CLOSING, "PRIMES"):
        what, example = (
            ("subscript", "{x_a}_b or x_{a,b}") if kind == "SUB" else ("superscript", "{x^a}^b or x^{a^b}")
        )
        return error("malformed", f"double {what}", leaf.span, f"say which is meant with braces: {example}")
    if kind in SCRIPTS:
        return error("malformed", "this script has nothing to attach to", leaf.span)
    if kind in ("OVER", "CHOOSE"):
        return error(
            "malformed", f"a second \\{kind.lower()} in one group", leaf.span, "put braces around each"
        )
    return error(
        "malformed",
        "the formula cannot be read from here on",
        terminals[at - (kind == END_OF_INPUT)].leaf.span,
    )
