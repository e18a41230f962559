r"""One name that is defined several times, each under a condition.

f(x) = x if x > 0, f(x) = 0 otherwise   ->   f(x) = cases(x if x > 0; 0 otherwise)
"""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from translator.meaning.vocabulary.notation import COMPARISONS, RELATIONS
from translator.meaning.vocabulary.surface import extent, has, spell, split
from translator.syntax.tree import Run, Sign, Table

Piece: TypeAlias = tuple[str, Run]  # a statement, with the connective before it


class _Case(NamedTuple):
    left: Run
    value: Run
    condition: Run


def with_cases_joined(pieces: list[Piece]) -> list[Piece]:
    joined: list[Piece] = []
    position = 0
    while position < len(pieces):
        cases = _cases_from(pieces, position)
        if len(cases) < 2:
            joined.append(pieces[position])
            position += 1
            continue
        span = extent(cases[0].value).to(extent(cases[-1].condition))
        table = Table(span, "cases", tuple((case.value, case.condition) for case in cases))
        joined.append((pieces[position][0], (*cases[0].left, Sign(span, "="), table)))
        position += 2 * len(cases)
    return joined


def _cases_from(pieces: list[Piece], start: int) -> list[_Case]:
    cases: list[_Case] = []
    for position in range(start, len(pieces) - 1, 2):
        case = _case(pieces[position][1], *pieces[position + 1])
        if case is None or (cases and spell(case.left) != spell(cases[0].left)):
            break
        cases.append(case)
    return cases


def _case(definition: Run, lead: str, condition: Run) -> _Case | None:
    sides = split(definition, ("=", ":="))
    if len(sides) != 2 or not all(sides) or has(sides[0] + sides[1], RELATIONS):
        return None
    if lead == "otherwise" and not condition:
        return _Case(sides[0], sides[1], (Sign(extent(sides[1]), lead),))
    tests = COMPARISONS.keys() if lead in ("if", "for") else COMPARISONS.keys() - {"=", "equiv"}
    return _Case(sides[0], sides[1], condition) if has(condition, tests) else None
