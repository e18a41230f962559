"""What an operator is: its spellings, its rank rows and its elaboration."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias

from translator.diagnostics import Span
from translator.meaning.ranks.looks import SETTINGS, Look, has_matrix
from translator.meaning.ranks.problem import RankProblem
from translator.meaning.ranks.rows import Line, Rule, rule_of
from translator.meaning.shapes.elaborator import Elaborator
from translator.meaning.shapes.values import Value
from translator.meaning.vocabulary.terms import Builtin, Op, Term

TermKey: TypeAlias = type[Term] | str  # a class of term, or the `function` of a Builtin


class Spelling(NamedTuple):
    """How a call of a known name becomes a term. An `arity` of 0 takes any number of arguments."""

    build: Callable[[Span, tuple[Term, ...]], Term]
    arity: int = 1


def plain_look(term: Op, inner: list[Look]) -> Look:
    """Arithmetic on settings is a setting."""
    if not inner or not SETTINGS.issuperset(inner):
        return Look.OTHER
    return Look.CONSTANT if Look.CONSTANT in inner else Look.NUMBER


def looks_like(look: Look) -> Callable[[Op, list[Look]], Look]:
    def unless_setting(term: Op, inner: list[Look]) -> Look:
        plain = plain_look(term, inner)
        return look if plain is Look.OTHER else plain

    return unless_setting


def look_of_matrices(term: Op, inner: list[Look]) -> Look:
    """A matrix if an operand looks like one."""
    return Look.MATRICES if has_matrix(inner) and Look.MAPPED not in inner[1:] else plain_look(term, inner)


@dataclass(frozen=True)
class Operator:
    """`ranks` adds the term's constraints and returns its variable. `verb` has a {} for each operand."""

    ranks: Callable[[RankProblem, Any], int]
    elaborate: Callable[[Elaborator, Any], Value]
    look: Callable[[Any, list[Look]], Look] = plain_look
    verb: str = ""
    spellings: Mapping[str, Spelling] = field(default_factory=dict)  # several names to a key, between spaces


def rows(*lines: Iterable[Line], arrays: int | None = None) -> Callable[[RankProblem, Op], int]:
    """Ranks by fixed rows. Operands after the first `arrays` are scalars, such as an order or a size."""
    priced = cache(lambda: rule_of(line for group in lines for line in group))

    def ranks(problem: RankProblem, term: Op) -> int:
        return by_rule(problem, term, priced(), arrays)

    return ranks


def by_rule(problem: RankProblem, term: Op, priced: Rule, arrays: int | None = None) -> int:
    operands = term.args[:arrays]
    for setting in term.args[len(operands) :]:
        problem.require_scalar(setting, term)
    return problem.relate(term, operands, [problem.visit(operand) for operand in operands], priced)


def builtin(function: str, arity: int = 1) -> Spelling:
    return Spelling(partial(Builtin, function=function), arity)
