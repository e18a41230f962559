"""Splitting a text into its statements: equations, declarations, ranges and remarks."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise

from translator.diagnostics import Span, TranslationError, error
from translator.meaning.statements.declarations import (
    Declaration,
    Signature,
    from_bars,
    from_signature,
    space,
)
from translator.meaning.statements.rows import OPERATORS, is_prose, is_range, open_systems, pieces_of, rows_of
from translator.meaning.vocabulary.conventions import INDEX_LETTERS
from translator.meaning.vocabulary.known import NOT_COMPUTATIONS
from translator.meaning.vocabulary.names import Name, plain_name, stem_of
from translator.meaning.vocabulary.notation import (
    COMPARISONS,
    DEFINES,
    RELATIONS,
    variables_in,
)
from translator.meaning.vocabulary.readings import Readings
from translator.meaning.vocabulary.surface import (
    at,
    bracket,
    core,
    extent,
    has,
    sign,
    spell,
    split,
    whole_number,
    word,
)
from translator.syntax.tree import Fraction, Group, Item, Letter, Run, Sign, Word

_CONDITIONAL = ("if", "for", "forall", "otherwise", "st")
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
    """Members joined by `relations`; a bare expression has one. `origin` is set if it is borrowed."""

    members: list[Run]
    relations: list[str]
    ranges: list[Run] = field(default_factory=list)
    origin: str = ""

    @property
    def span(self) -> Span:
        return extent(self.members[0]).to(extent(self.members[-1]))


@dataclass
class Clauses:
    equations: list[Equation] = field(default_factory=list)
    declarations: list[Declaration] = field(default_factory=list)
    signatures: list[Signature] = field(default_factory=list)
    sampled: list[Name] = field(default_factory=list)
    remarks: list[tuple[Run, str]] = field(default_factory=list)  # each with what kind of statement it is


def not_a_computation(kind: str, span: Span) -> TranslationError:
    help = "give a definition or an expression, such as y = W x + b"
    return error("not-a-computation", f"this is {kind}, not a computation", span, help)


def split_clauses(run: Run, readings: Readings) -> Clauses:
    clauses = Clauses()
    for row in rows_of(open_systems(run), readings):
        for lead, piece in pieces_of(row):
            _classify(lead, piece, clauses)
    return clauses


def _without_prose(piece: Run) -> Run:
    """Words before or after an equation are a remark on it."""
    while piece and (is_prose(piece[0]) or (type(piece[0]) is Word and sign(at(piece, 1)) == ":")):
        piece = piece[1 + (sign(at(piece, 1)) == ":") :]
    while len(piece) > 1 and is_prose(piece[-1]) and not sign(piece[-2]):
        piece = piece[:-1]
    return piece


def _classify(lead: str, piece: Run, clauses: Clauses) -> None:
    if signature := from_signature(piece):
        clauses.signatures.append(signature)
        return
    if any(map(is_prose, piece)) and not has(piece, RELATIONS) and not has(piece, OPERATORS):
        clauses.remarks.append((piece, "a sentence"))
        return
    whole, piece = piece, _without_prose(piece)
    sides = split(piece, ("in",))
    if len(sides) == 2 and (shape := space(split(sides[1], RELATIONS)[0])) is not None:
        members = split(sides[0], DEFINES)
        subjects = split(members[0], (",",))
        named = all(
            stem_of(at(subject, 0)) and (len(subject) == 1 or (len(subject) == 2 and bracket(subject[1])))
            for subject in subjects
        )
        clauses.declarations += [
            Declaration(subject, shape, extent(piece)) for subject in subjects if subject
        ]
        defined = split(sides[1], DEFINES)[1:]
        if len(members) == 1 and not defined and (named or len(subjects) > 1):
            return
        piece = sides[0] + sides[1][len(split(sides[1], DEFINES)[0]) :]
    if any(_is_differential(item, after) for item, after in pairwise(piece)) and not any(
        sign(core(i)) == "int" for i in piece
    ):
        raise not_a_computation("a differential equation", extent(whole))
    if lead == "st" or word(at(piece, 0)) in NOT_COMPUTATIONS:
        kind = NOT_COMPUTATIONS.get(word(at(piece, 0)), "an optimisation problem")
        raise not_a_computation(kind, extent(whole))
    if (
        is_range(piece)
        or (lead in _CONDITIONAL and clauses.equations)
        or (clauses.equations and _bounds(piece))
    ):
        for equation in clauses.equations[-8:]:
            equation.ranges.append(piece)
        if lead in ("if", "otherwise"):
            clauses.remarks.append((piece, "a condition"))
    elif piece:
        _add_statement(piece, clauses)
        if lead == "or" and len(clauses.equations) > 1:
            _merge_restatement(clauses.equations)


def _merge_restatement(equations: list[Equation]) -> None:
    """`L = a, or L = b` is a chain."""
    first, second = equations[-2:]
    if first.relations and second.relations and spell(first.members[0]) == spell(second.members[0]):
        first.members += equations.pop().members[1:]
        first.relations += second.relations


def _is_differential(item: Item, following: Item) -> bool:
    upright = type(item) is Letter and item.text == "d" and item.font == "roman"
    return (upright and stem_of(following) is not None) or word(following) == "dt"


def _bounds(piece: Run) -> bool:
    r"""`1 \le i \le n` or `i \in [n]`."""
    sides = split(piece, ("<", "<=", "in"))
    names = variables_in(sides[len(sides) == 3]) if len(sides) == 3 or has(piece, ("in",)) else []
    return bool(names) and all(name.base in INDEX_LETTERS and not name.font for name in names)


def _add_statement(piece: Run, clauses: Clauses) -> None:
    piece = _without_arrow(piece)
    members = split(piece, RELATIONS)
    relations = [sign(item) for item in piece if sign(item) in RELATIONS]
    if relations == ["="] and (declaration := from_bars(members[0], members[1])):
        clauses.declarations.append(declaration)
        return
    # In `a = b \le c` the definition stands, and the rest is a claim about it.
    count = next((n for n, relation in enumerate(relations) if relation not in DEFINES), len(relations))
    if count < len(relations):
        relation = relations[count]
        if relation == "sim":
            clauses.sampled += variables_in(members[0])
        kind = "an inequality" if relation in COMPARISONS else _STATED.get(relation, "a relation")
        clauses.remarks.append((piece, kind))
        for equation in clauses.equations[-8:] if relation in COMPARISONS and not count else ():
            equation.ranges.append(piece)
        bounded = (
            relation == "in"
            and bool(members[0])
            and type(members[0][0]) is Fraction
            and not clauses.equations
        )
        if (count == 0 and not bounded) or (
            relation in COMPARISONS and whole_number(members[count + 1]) is None
        ):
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


def _without_arrow(piece: Run) -> Run:
    r"""`x \to f(x) = ...` defines f, and `x \mapsto 2x` is its right side."""
    if sign(at(piece, 1)) == ":" and stem_of(piece[0]) and sign(at(piece, 3)) == "mapsto":
        argument = piece[2] if bracket(piece[2]) else Group(piece[2].span, "(", piece[2:3])
        return (piece[0], argument, Sign(piece[3].span, "="), *piece[4:])
    variable = bool(piece) and (plain_name(piece[0]) is not None or type(core(piece[0])) is Group)
    arrow = sign(at(piece, 1))
    return piece[2:] if variable and (arrow == "mapsto" or (arrow == "to" and has(piece, DEFINES))) else piece
