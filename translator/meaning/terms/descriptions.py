"""Names for left sides that only describe the result."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.clauses import Equation
from translator.meaning.symbols.heads import head_of, target_of
from translator.meaning.vocabulary.habits import earlier_step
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
    only,
    runs_within,
    scripts_of,
    sign,
    spell,
    word,
)
from translator.syntax.tree import Item, Run, Scripted

RESULT = Name("result", kind=Kind.RESULT)


_BRACKET_NAMES = {"||": "norm", "<": "inner", "|": "size"}


def name_descriptions(equations: list[Equation]) -> None:
    r"""A left side such as `\mathbb{E}[x]` becomes a name if another equation uses it."""
    _name_moments(equations)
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


def _name_moments(equations: list[Equation]) -> None:
    r"""In `\mathbb{E}[x_{t+1}] = A \mathbb{E}[x_t]` the moments are the state, and x itself is never seen."""
    lefts = [equation.members[0] for equation in equations if equation.relations]
    defined = {(stem_of(left[0]), stem_of(of)): of for left in lefts if (of := _moment_of(left))}
    runs = (run for e in equations if defined for member in e.members[1:] for run in runs_within(member))
    for pair in [pair for run in runs for pair in pairwise(run)]:
        of = _moment_of(pair)
        later = defined.get((stem_of(pair[0]), stem_of(of)))
        if of and later and plain_name(of) in earlier_step(plain_name(later) or RESULT):
            phrase = Phrase(extent(pair), describe(pair), pair, detail=spell(pair))
            for equation in equations:
                equation.members[1:] = [bottom_up(run, _Replacer(phrase)) for run in equation.members[1:]]


def _moment_of(run: Run) -> Item | None:
    """The x of `E[x]` or `Var(x)`."""
    stem = plain_name(run[0]) if len(run) == 2 else None
    group = bracket(run[1], ("[", "(")) if stem and not stem.sub else None
    is_moment = stem is not None and (stem.font == "bb" or word(run[0]) in LETTERS.moment_word)
    return only(group.body) if is_moment and group and stem_of(only(group.body)) else None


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
