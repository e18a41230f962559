"""Splitting a text into its statements: equations, declarations, ranges and remarks."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import pairwise

from translator.diagnostics import Span, TranslationError, error
from translator.meaning.conventions import INDEX_LETTERS, PROSE
from translator.meaning.declarations import Declaration, Signature, from_bars, from_signature, space
from translator.meaning.known import NOT_COMPUTATIONS
from translator.meaning.names import Name, plain_name, stem_of
from translator.meaning.notation import (
    ADDITIVE,
    BREAKS,
    COMPARISONS,
    CONNECTIVES,
    DEFINES,
    MULTIPLICATIVE,
    RELATIONS,
    reduction_of,
    variables_in,
)
from translator.meaning.readings import Readings
from translator.meaning.surface import (
    at,
    bracket,
    core,
    extent,
    has,
    show,
    sign,
    spell,
    split,
    whole_number,
    word,
)
from translator.syntax.tree import Group, Item, Letter, Number, Run, Sign, Table, Word

_NAME = re.compile(r"\w[\w.\- ]*(\[\d+\])?")
_OPERATORS = ADDITIVE | MULTIPLICATIVE | {"oplus"}
_CONDITIONAL = ("if", "for", "forall", "otherwise", "st")
_STATED = {
    "sim": "a statement about a distribution", "propto": "a proportionality", "in": "a statement of membership",
    "notin": "a statement of membership", "subset": "a statement about sets", "to": "a limit or a map",
    "relation": "a relation",
}  # fmt: skip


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


def is_prose(item: Item) -> bool:
    if type(item) is not Word:
        return False
    words = item.text.lower().split()
    sentence = len(words) > 3 or (not PROSE.isdisjoint(words) and item.text not in ("a", "in"))
    return sentence or not _NAME.fullmatch(item.text)


def not_a_computation(kind: str, span: Span) -> TranslationError:
    help = "give a definition or an expression, such as y = W x + b"
    return error("not-a-computation", f"this is {kind}, not a computation", span, help)


def split_clauses(run: Run, readings: Readings) -> Clauses:
    clauses = Clauses()
    for row in _rows(_open_systems(run), readings):
        for lead, piece in _pieces(row):
            _classify(lead, piece, clauses)
    return clauses


def _open_systems(run: Run) -> Run:
    """Equations under one big brace are just several statements."""
    opened: list[Item] = []
    for position, item in enumerate(run):
        alone = position == 0 or sign(run[position - 1]) in BREAKS | CONNECTIVES
        if alone and type(item) is Table and item.kind == "cases" and _is_system(item):
            for row in item.rows:
                opened += [
                    *(i for cell in row for i in (*cell, Sign(item.span, "gap"))),
                    Sign(item.span, "break"),
                ]
        else:
            opened.append(item)
    return tuple(opened)


def _is_system(table: Table) -> bool:
    return all(has(row[0], DEFINES) or sign(at(row[-1], 0)) in DEFINES for row in table.rows) and not any(
        has(row[0], ("if", "for")) for row in table.rows
    )


def _rows(run: Run, readings: Readings) -> list[Run]:
    rows: list[list[Item]] = []
    end = -1
    displayed = True
    for row in split(run, BREAKS):
        displayed |= sign(at(run, end)) == "display"
        broken, end = sign(at(run, end)) == "break", end + len(row) + 1
        if not row or (rows and _is_tag(row)):
            continue
        if rows and _continues(rows[-1], row, displayed):
            if sign(rows[-1][-1]) in (",", ".") and sign(row[0]) in RELATIONS:
                rows[-1].pop()
            repeated = (
                sign(row[0]) and sign(row[0]) == sign(at(tuple(rows[-1][-1:]), 0)) and sign(row[0]) != "-"
            )
            rows[-1] += row[bool(repeated) :]
        elif rows and not displayed and _may_be_factor(rows[-1], row):
            if not broken:
                readings.assume(f"the space before {show(row[:3])}", "a product", extent(row))
            rows[-1] += row
        else:
            rows.append(list(row))
        displayed = False
    return [tuple(row) for row in rows]


def _is_tag(row: Run) -> bool:
    group = bracket(row[0]) if len(row) == 1 or (len(row) == 2 and sign(row[1]) in (".", ",")) else None
    if group is None or not group.body:
        return False
    return whole_number(group.body) is not None or all(type(item) is Word for item in group.body)


def _continues(above: list[Item], row: Run, displayed: bool) -> bool:
    last, first = sign(above[-1]), sign(row[0])
    if len(above) == 2 and sign(above[0]) == "or" and is_prose(above[1]):
        return True
    if last in _OPERATORS or last in RELATIONS or last in CONNECTIVES or reduction_of(above[-1], row[0]):
        return True
    if type(above[-1]) is Number and above[-1].font and bracket(row[0], ("(", "[", "{")):
        return True
    if first == "-" and (displayed or last in (",", ".", ";")):
        return False
    return first in _OPERATORS or first in RELATIONS or (last == "," and not has(row, RELATIONS))


def _may_be_factor(above: list[Item], row: Run) -> bool:
    ended = sign(above[-1]) in (",", ".", ";") or any(map(is_prose, (above[-1], *row)))
    opens = sign(row[0]) in CONNECTIVES or sign(row[0]) in (",", ".", ";")
    group = bracket(row[0], ("(", "["))
    return not (ended or opens or has(row, RELATIONS) or (group and has(group.body, RELATIONS)))


def _pieces(row: Run) -> list[tuple[str, Run]]:
    """The statements of a row, each with the connective before it."""
    pieces: list[tuple[str, Run]] = []
    end = -1
    lead = ""
    for phrase in split(row, CONNECTIVES | {";", "."}):
        connective, end = sign(at(row, end)), end + len(phrase) + 1
        lead = lead if connective == "and" or (lead and not pieces) else connective
        if len(phrase) == 1 and type(phrase[0]) is Group and has(phrase[0].body, RELATIONS) and pieces:
            phrase = phrase[0].body
        pieces += [(lead, piece) for piece in _between_commas(phrase)] or [(lead, ())] * (lead == "otherwise")
    return pieces


def _between_commas(phrase: Run) -> list[Run]:
    comma = Sign(extent(phrase), ",")
    pieces: list[Run] = []
    waiting: Run = ()
    parts = [part for part in split(phrase, (",",)) if part]
    for position, part in enumerate(parts):
        listed = any(has(near, ("dots",)) for near in parts[max(position - 1, 0) : position + 3])
        counted = whole_number(part) is not None
        if has(part, RELATIONS):
            pieces.append(waiting + part)
            waiting = ()
        elif (
            pieces
            and not waiting
            and (listed or counted)
            and _is_range(pieces[-1] + (Sign(comma.span, "dots"),))
        ):
            pieces[-1] += (comma, *part)
        elif pieces and not waiting and _lacks_values(pieces[-1]):
            pieces[-1] += (comma, *part)
        elif any(map(is_prose, part)):
            listed_names = not has(waiting, _OPERATORS) and not is_prose(part[0])
            pieces += [waiting + part] if listed_names else [piece for piece in (waiting[:-1], part) if piece]
            waiting = ()
        else:
            waiting += (*part, comma)
    return [*pieces, waiting[:-1]] if waiting else pieces


def _lacks_values(piece: Run) -> bool:
    """`a, b = x` may go on with the value of b."""
    sides = split(piece, DEFINES)
    return len(sides) > 1 and len(split(sides[0], (",",))) > len(split(sides[-1], (",",)))


def _is_range(piece: Run) -> bool:
    """`i = 1, ..., n`."""
    sides = split(piece, ("=",))
    letters = [item for item in sides[0] if sign(item) != ","]
    plain = all(type(item) is Letter and not item.font for item in letters)
    start = split(sides[-1], (",", "dots", ":"))[0]
    numbers = all(whole_number((item,)) is not None or sign(item) or type(item) is Letter for item in start)
    return len(sides) == 2 and plain and numbers and len(start) <= 3 and has(sides[1], ("dots", ",", ":"))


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
    if any(map(is_prose, piece)) and not has(piece, RELATIONS) and not has(piece, _OPERATORS):
        clauses.remarks.append((piece, "a sentence"))
        return
    whole, piece = piece, _without_prose(piece)
    sides = split(piece, ("in",))
    if len(sides) == 2 and (shape := space(split(sides[1], RELATIONS)[0])) is not None:
        members = split(sides[0], DEFINES)
        subjects = split(members[0], (",",))
        named = all(stem_of(at(subject, 0)) and (len(subject) == 1 or (len(subject) == 2 and bracket(subject[1]))) for subject in subjects)
        clauses.declarations += [
            Declaration(subject, shape, extent(piece)) for subject in subjects if subject
        ]
        defined = split(sides[1], DEFINES)[1:]
        if len(members) == 1 and not defined and (named or len(subjects) > 1):
            return
        piece = sides[0] + sides[1][len(split(sides[1], DEFINES)[0]) :]
    if any(_is_differential(item, after) for item, after in pairwise(piece)) and not any(sign(core(i)) == "int" for i in piece):
        raise not_a_computation("a differential equation", extent(whole))
    if lead == "st" or word(at(piece, 0)) in NOT_COMPUTATIONS:
        kind = NOT_COMPUTATIONS.get(word(at(piece, 0)), "an optimisation problem")
        raise not_a_computation(kind, extent(whole))
    if (
        _is_range(piece)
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
        if count == 0 or (relation in COMPARISONS and whole_number(members[count + 1]) is None):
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
