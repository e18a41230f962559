r"""Splitting a text into its statements: equations, declarations, ranges and remarks.

y_i = 2 x_i, i = 1, \dots, n, x \in \mathbb{R}^n   ->   an equation with a range, and a declaration
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from translator.diagnostics import Span, TranslationError, error
from translator.meaning.choices.questions import Choices
from translator.meaning.choices.weights import LETTERS
from translator.meaning.operators import is_known
from translator.meaning.statements.declarations import (
    Declaration,
    from_bars,
    from_signature,
    is_complex_space,
    space,
    steps_by_one,
)
from translator.meaning.statements.derivatives import is_derivative_name
from translator.meaning.statements.piecewise import with_cases_joined
from translator.meaning.statements.regrouping import inline_cases, proportion_as_equality
from translator.meaning.statements.rows import (
    after_last_arrow,
    is_prose,
    is_range,
    open_systems,
    pieces_of,
    rows_of,
    without_loose_stops,
)
from translator.meaning.vocabulary.givens import Signature
from translator.meaning.vocabulary.habits import is_counter
from translator.meaning.vocabulary.names import Name, plain_name, stem_of
from translator.meaning.vocabulary.notation import (
    COMPARISONS,
    DEFINES,
    NOT_COMPUTATIONS,
    OPERATORS,
    RELATIONS,
    names_in,
    variables_in,
)
from translator.meaning.vocabulary.surface import (
    at,
    bottom_up,
    bracket,
    core,
    descend,
    extent,
    has,
    is_letter,
    sign,
    spell,
    split,
    unwrap,
    whole_number,
    word,
)
from translator.syntax.tree import Fraction, Group, Item, Letter, Number, Run, Sign, Table, Word

_CONDITIONAL = ("if", "for", "forall", "otherwise")
_MAX_GOVERNED = 8  # equations before a range that it may apply to
NO_LINE = -1
SENTENCE, CONDITION, INEQUALITY = "a sentence", "a condition", "an inequality"
_STATED = {
    "sim": "a statement about a distribution",
    "propto": "a proportionality",
    "in": "a statement of membership",
    "notin": "a statement of membership",
    "subset": "a statement about sets",
    "to": "a limit or a map",
    "relation": "a relation",
}


@dataclass(eq=False)
class Equation:
    """Members joined by `relations`; a bare expression has one. `origin` is set if it is borrowed.

    `counters` are the letters that number the steps of loops, and `labels` those that surely do not.
    """

    members: list[Run]
    relations: list[str]
    ranges: list[Run] = field(default_factory=list)
    origin: str = ""
    goals: dict[int, str] = field(default_factory=dict)  # what is asked of each member that is an objective
    optimised: frozenset[Name] = frozenset()  # what its objectives are over
    explains: bool = False  # it follows a "where"
    line: int = NO_LINE  # of an algorithm box
    counters: frozenset[Name] = frozenset()
    labels: frozenset[Name] = frozenset()
    bounds: frozenset[Name] = frozenset()  # of loops: each has one value, so it is no index

    @property
    def span(self) -> Span:
        return extent(self.members[0]).to(extent(self.members[-1]))

    def items(self) -> Iterator[Item]:
        """Those of all its members, at any depth."""
        return (item for member in self.members for item in descend(member))

    def names_on_left(self) -> set[Name]:
        """A bare expression has none."""
        return names_in(self.members[0]) if self.relations else set()

    def rewrite(self, change: Callable[[Run], Run]) -> None:
        """In place, and the inner runs first."""
        self.members[:] = [bottom_up(member, change) for member in self.members]


@dataclass
class Clauses:
    equations: list[Equation] = field(default_factory=list)
    declarations: list[Declaration] = field(default_factory=list)
    signatures: list[Signature] = field(default_factory=list)
    constraints: list[Run] = field(default_factory=list)  # of an optimisation problem
    sampled: list[Name] = field(default_factory=list)
    draws: list[Equation] = field(default_factory=list)  # remarks, unless a role or a box asks for them
    ranges: list[Run] = field(default_factory=list)
    remarks: list[tuple[Run, str]] = field(default_factory=list)  # each with what kind of statement it is


def not_a_computation(kind: str, span: Span) -> TranslationError:
    help = "give a definition or an expression, such as y = W x + b"
    return error("not-a-computation", f"this is {kind}, not a computation", span, help)


def split_clauses(run: Run, choices: Choices) -> Clauses:
    clauses = Clauses()
    constrained = False  # from "subject to" until "where"
    rows = rows_of(open_systems(without_loose_stops(run)), choices)
    rows = [inline_cases(proportion_as_equality(after_last_arrow(row, choices), choices)) for row in rows]
    for lead, piece in with_cases_joined([piece for row in rows for piece in pieces_of(row)]):
        constrained = lead == "st" or (constrained and lead not in ("where", "with"))
        if not constrained:
            _classify(lead, piece, clauses)
        elif piece and _without_declaration(piece, clauses):
            clauses.constraints.append(piece)
    return clauses


def _without_prose(piece: Run) -> Run:
    """Words before or after an equation are a remark on it."""
    while piece and (is_prose(piece[0]) or (type(piece[0]) is Word and sign(at(piece, 1)) == ":")):
        piece = piece[2:] if sign(at(piece, 1)) == ":" else piece[1:]
    while len(piece) > 1 and is_prose(piece[-1]) and not sign(piece[-2]):
        piece = piece[:-1]
    return piece


def _classify(lead: str, piece: Run, clauses: Clauses) -> None:
    if signature := from_signature(piece):
        clauses.signatures.append(signature)
        return
    if lead == "forall" and variables_in(piece) and not clauses.equations:
        return  # every function holds for all its arguments
    if any(map(is_prose, piece)) and not has(piece, RELATIONS | OPERATORS):
        clauses.remarks.append((piece, SENTENCE))
        return
    span, rest = extent(piece), _without_declaration(_without_prose(piece), clauses)
    if rest is None:
        return
    if clauses.equations and has(unwrap(rest, ("(",)), COMPARISONS):
        rest = unwrap(rest, ("(",))  # a condition in brackets, after the formula
    if _explains_ones(rest):
        clauses.remarks.append((rest, "a reminder of the notation"))
        return
    has_differential = any(_is_differential(*pair) for pair in pairwise(rest)) or _is_stochastic(rest)
    if has_differential and all(sign(core(item)) != "int" for item in rest):
        raise not_a_computation("a differential equation", span)
    if word(at(rest, 0)) in NOT_COMPUTATIONS:
        raise not_a_computation(NOT_COMPUTATIONS[word(rest[0])], span)
    if lead == "for" and is_range(rest) and sign(rest[-1]) == ":":
        help = "write it as an algorithm box, which says where the loop ends"
        raise error("not-supported", "cannot tell which lines this loop repeats", span, help)
    if clauses.equations and _is_strided(rest):
        clauses.remarks.append((rest, "a list of steps"))
    elif is_range(rest) or (clauses.equations and (lead in _CONDITIONAL or _bounds(rest))):
        _govern(rest, clauses)
        if lead in ("if", "otherwise"):
            clauses.remarks.append((rest, CONDITION))
    elif rest:
        count = len(clauses.equations)
        _add_statement(rest, clauses)
        for equation in clauses.equations[count:]:
            equation.explains = lead in ("where", "with")
        if lead == "or" and len(clauses.equations) > 1:
            _merge_restatement(clauses.equations)


def _explains_ones(piece: Run) -> bool:
    r"""`\mathbf{1} = [1, \dots, 1]^\top`."""
    first, listed = at(piece, 0), bracket(at(piece, 2), ("(", "["))
    bold_number = type(first) is Number and bool(first.font)
    return (
        bold_number and sign(at(piece, 1)) in DEFINES and listed is not None and has(listed.body, ("dots",))
    )


def _govern(condition: Run, clauses: Clauses) -> None:
    clauses.ranges.append(condition)
    for equation in clauses.equations[-_MAX_GOVERNED:]:
        equation.ranges.append(condition)


def _without_declaration(piece: Run, clauses: Clauses) -> Run | None:
    r"""Take `\in \mathbb{R}^n` out of a piece. None if that was all it said."""
    sides = split(piece, ("in",))
    shape = space(split(sides[1], RELATIONS)[0]) if len(sides) == 2 else None
    if shape is None:
        return piece
    members, after = split(sides[0], DEFINES), split(sides[1], DEFINES)
    subjects = split(members[0], (",",))
    stated = Declaration((), shape, extent(piece), is_complex=is_complex_space(after[0]))
    clauses.declarations += [replace(stated, subject=subject) for subject in subjects if subject]
    if len(members) == len(after) == 1 and (len(subjects) > 1 or _is_name(subjects[0])):
        return None
    return sides[0] + sides[1][len(after[0]) :]


def _is_name(run: Run) -> bool:
    """`x` or `f(x)`."""
    return stem_of(at(run, 0)) is not None and (
        len(run) == 1 or (len(run) == 2 and bracket(run[1]) is not None)
    )


def _merge_restatement(equations: list[Equation]) -> None:
    """`L = a, or L = b` is a chain."""
    first, second = equations[-2:]
    if first.relations and second.relations and spell(first.members[0]) == spell(second.members[0]):
        first.members += equations.pop().members[1:]
        first.relations += second.relations


def _is_differential(item: Item, following: Item) -> bool:
    upright = type(item) is Letter and item.text in LETTERS.differential and item.font == "roman"
    return (upright and stem_of(following) is not None) or word(following) == "dt"


def _is_stochastic(piece: Run) -> bool:
    """`d z = f d t + g d W`, with an italic d."""
    after = [stem_of(b) for a, b in pairwise(piece) if is_letter(a, LETTERS.differential) and stem_of(b)]
    opens = is_letter(at(piece, 0), LETTERS.differential) and sign(at(piece, 2)) == "="
    return opens and any(stem and stem.is_just(LETTERS.time) for stem in after[1:])


def _is_strided(piece: Run) -> bool:
    r"""`t \in \{t_0, t_0 + \Delta t, \dots\}`."""
    listed = bracket(at(piece, 2), ("{",)) if sign(at(piece, 1)) == "in" else None
    return listed is not None and not steps_by_one(listed.body)


def _bounds(piece: Run) -> bool:
    r"""`1 \le i \le n` or `i \in [n]`."""
    sides = split(piece, ("<", "<=", "in"))
    middle = sides[1] if len(sides) == 3 else sides[0]
    names = variables_in(middle) if len(sides) == 3 or has(piece, ("in",)) else []
    return bool(names) and all(is_counter(name) and not name.font for name in names)


def _add_statement(piece: Run, clauses: Clauses) -> None:
    piece = _without_arrow(piece)
    members = split(piece, RELATIONS)
    relations = [sign(item) for item in piece if sign(item) in RELATIONS]
    if relations[:2] in (["sim", "="], ["sim", ":="]) and _is_computed_law(members[2]):
        members, relations = members[1:], relations[1:]
    if relations == ["="] and (declaration := from_bars(members[0], members[1])):
        clauses.declarations.append(declaration)
        return
    # In `a = b \le c` the definition stands, and the rest is a claim about it.
    count = next((n for n, relation in enumerate(relations) if relation not in DEFINES), len(relations))
    if count < len(relations) and not _note_claim(piece, members, relations[count], count, clauses):
        return
    if relations and not members[0] and len(members) > 1:
        members, relations, count = members[1:], relations[1:], count - 1
    for member, relation in zip(members[: count + 1], [*relations, *relations[-1:]], strict=False):
        if not member:
            raise error(
                "malformed", f"one side of {relation} is empty", extent(piece), "complete the equation"
            )
    members, relations = members[: count + 1], relations[:count]
    if "=:" in relations:
        members, relations = members[::-1], relations[::-1]
    clauses.equations.append(Equation(members, relations))


def _is_computed_law(run: Run) -> bool:
    r"""The right side of `a \sim \pi(s) = \mathrm{softmax}(W s)`, unlike `\mathcal{N}(0, I)`."""
    return is_known(word(at(run, 0))) and word(run[0]) not in LETTERS.distribution


def _note_claim(piece: Run, members: list[Run], relation: str, defining: int, clauses: Clauses) -> bool:
    """Remark on what follows the first `defining` relations, and say whether something is left to compute."""
    if relation == "sim":
        clauses.sampled += variables_in(members[0])
        clauses.draws += [Equation(members, ["sim"])] if len(members) == 2 and all(members) else []
    if relation in COMPARISONS:
        clauses.remarks.append((piece, INEQUALITY))
        if not defining:
            _govern(piece, clauses)
        return bool(defining) and (has(piece, (":=",)) or whole_number(members[defining + 1]) is not None)
    clauses.remarks.append((piece, _STATED.get(relation, "a relation")))
    bounded_fraction = relation == "in" and type(at(members[0], 0)) is Fraction and not clauses.equations
    return bool(defining) or bounded_fraction


def _is_update(piece: Run) -> bool:
    r"""`\theta \to \theta - \eta \nabla L`, or an arrow to cases: neither is a limit."""
    name, value = plain_name(at(piece, 0)), piece[2:]
    if name is None or sign(at(piece, 1)) != "to" or has(value, RELATIONS):
        return False
    computes = any(type(item) is Table or is_derivative_name(item) for item in value)
    return computes and name in map(plain_name, descend(value))


def _without_arrow(piece: Run) -> Run:
    r"""`x \to f(x) = ...` defines f, and `x \mapsto 2x` is its right side."""
    if sign(at(piece, 1)) == ":" and stem_of(piece[0]) and sign(at(piece, 3)) == "mapsto":
        name, _, argument, arrow, *body = piece
        argument = argument if bracket(argument) else Group(argument.span, "(", (argument,))
        return (name, argument, Sign(arrow.span, "="), *body)
    if _is_update(piece):
        return (piece[0], Sign(piece[1].span, "leftarrow"), *piece[2:])
    variable = bool(piece) and (plain_name(piece[0]) is not None or type(core(piece[0])) is Group)
    maps = sign(at(piece, 1)) == "mapsto" or (sign(at(piece, 1)) == "to" and has(piece, DEFINES))
    return piece[2:] if variable and maps else piece
