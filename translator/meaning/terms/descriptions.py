"""Names for left sides that only describe the result."""

from __future__ import annotations

from dataclasses import replace

from translator.meaning.statements.clauses import Equation
from translator.meaning.symbols.heads import head_of, target_of
from translator.meaning.vocabulary.names import Name, identifier, plain_name, stem_of
from translator.meaning.vocabulary.notation import ADDITIVE
from translator.meaning.vocabulary.surface import (
    Kind,
    Phrase,
    bottom_up,
    bracket,
    core,
    extent,
    has,
    scripts_of,
    sign,
    spell,
)
from translator.syntax.tree import Run, Scripted

RESULT = Name("result", kind=Kind.RESULT)


_BRACKET_NAMES = {"||": "norm", "<": "inner", "|": "size"}


def name_descriptions(equations: list[Equation]) -> None:
    r"""A left side such as `\mathbb{E}[x]` becomes a name if another equation uses it."""
    for equation in equations if len(equations) > 1 else ():
        left = equation.members[0]
        if target_of(equation) != 0 or head_of(left) or len(left) > 3 or has(left, ADDITIVE | {","}):
            continue
        phrase = Phrase(extent(left), describe(left), left, detail=spell(left))
        for other in equations:
            replaced = [bottom_up(member, _Replacer(phrase)) for member in other.members]
            if other is not equation and replaced != other.members:
                other.members[:] = replaced
                equation.members[0] = (phrase,)


class _Replacer:
    def __init__(self, phrase: Phrase) -> None:
        self.phrase = phrase

    def __call__(self, run: Run) -> Run:
        width, position = len(self.phrase.items), 0
        while position + width <= len(run):
            window = run[position : position + width]
            sub, sup = scripts_of(window[-1])
            raised = bool(sup) and not sub and type(self.phrase.items[-1]) is not Scripted
            if spell((*window[:-1], core(window[-1])) if raised else window) == self.phrase.detail:
                name = replace(self.phrase, span=extent(window))
                run = (
                    *run[:position],
                    Scripted(name.span, name, None, sup) if raised else name,
                    *run[position + width :],
                )
            position += 1
        return run


def describe(left: Run) -> str:
    r"""A name for what a left side describes: `\log p(y \mid x)` is log_p."""
    if sign(left[0]) == "-" and left[1:] and describe(left[1:]) != RESULT.base:
        return f"neg_{describe(left[1:])}"
    group = bracket(left[0], _BRACKET_NAMES) if len(left) == 1 else None
    if group:
        return _BRACKET_NAMES[group.open]
    if len(left) == 2 and (inner := bracket(left[1], ("[",))) and len(inner.body) == 1:
        left = (left[0], *inner.body)
    names = [name.python.rstrip("_") for item in left if (name := plain_name(item))]
    simple = (
        0 < len(names) <= 3
        and not has(left, ADDITIVE)
        and (len(names) > 1 or left[1:] or type(left[0]) is Scripted)
    )
    return identifier("_".join(names)) if simple and stem_of(left[0]) else RESULT.base
