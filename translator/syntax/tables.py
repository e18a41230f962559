"""The LALR tables that Lark makes of the grammar.

Importing Lark and analysing the grammar take longer than the rest of a cold start, so the tables
are stored in the package. The grammar itself, grammar/latex.lark, is needed only to rebuild them.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, NamedTuple

END_OF_INPUT = "$END"
STORED = Path(__file__).with_name("tables.json")


class Rule(NamedTuple):
    origin: str
    length: int
    builder: str  # empty if the rule passes its only child on


class Tables(NamedTuple):
    """An action is a state to shift to or, if negative, `~n` to reduce by rule n."""

    start: int
    accept: int
    rules: list[Rule]
    actions: list[dict[str, int]]


def stored_tables() -> Tables:
    stored = json.loads(STORED.read_text(encoding="utf-8"))
    return Tables(**stored | {"rules": [Rule(*rule) for rule in stored["rules"]]})


def compile_grammar(grammar: str) -> Tables:
    """Have Lark analyse the grammar, refusing any conflict, and number its states reproducibly."""
    from lark import Lark
    from lark.lexer import Lexer

    class NoLexer(Lexer):
        def __init__(self, configuration: object) -> None:
            pass

        def lex(self, *arguments: Any) -> Any:
            return iter(())

    lark = Lark(grammar, parser="lalr", lexer=NoLexer, strict=True)
    table = lark.parse_interactive("").parser_state.parse_conf.parse_table
    states = [table.start_states["start"]]
    actions = []
    for state in states:  # grows as new states are reached
        row = {}
        for symbol, (_, target) in sorted(table.states[state].items(), key=lambda entry: entry[0]):
            if isinstance(target, int) and target not in states:
                states.append(target)
            row[str(symbol)] = states.index(target) if isinstance(target, int) else ~lark.rules.index(target)
        actions.append(row)
    rules = [
        Rule(
            str(rule.origin.name),
            len(rule.expansion),
            str(rule.alias or ("" if rule.options.expand1 else rule.origin.name)),
        )
        for rule in lark.rules
    ]
    return Tables(0, states.index(table.end_states["start"]), rules, actions)
