r"""What a box assigns at a place in brackets is an array, wherever it stands.

for s: V(s) \gets R(s) + V(s)   ->   V[s] ← R(s) + V[s]
"""

from __future__ import annotations

from translator.meaning.statements.clauses import Equation
from translator.meaning.symbols.candidates.brackets import subscripted
from translator.meaning.vocabulary.names import Name, plain_name
from translator.meaning.vocabulary.notation import bound_by, names_in
from translator.meaning.vocabulary.outline import Cue, Outline
from translator.meaning.vocabulary.surface import at, bottom_up, bracket, has, scripts_of
from translator.syntax.tree import Item, Run


def subscript_tables(outline: Outline, equations: list[Equation]) -> None:
    heads = (e.members[0] for e in equations if outline.lines[e.line].cue in (Cue.FOR, Cue.FOR_DOWN))
    counters = {name for head in heads for name in bound_by(scripts_of(head[0])[0])}
    tables = {name for equation in equations if (name := _table_of(equation, counters))}

    def change(run: Run) -> Run:
        changed: list[Item] = []
        for item in run:
            group = bracket(item, ("(", "["))
            if group and changed and plain_name(changed[-1]) in tables:
                changed[-1] = subscripted(changed[-1], item, group.body)
            else:
                changed.append(item)
        return tuple(changed)

    for equation in equations if tables else ():
        equation.members[:] = [bottom_up(member, change) for member in equation.members]


def _table_of(equation: Equation, counters: set[Name]) -> Name | None:
    target = equation.members[0]
    name, group = plain_name(at(target, 0)), bracket(at(target, 1), ("(", "["))
    if not equation.relations or len(target) != 2 or not name or not group or has(group.body, ("mid",)):
        return None
    updates = any(name in names_in(member) for member in equation.members[1:])
    is_placed = has(group.body, (":",)) or bool(names_in(group.body) & counters)
    return name if (updates or is_placed) and not _holds_values(group.body, counters) else None


def _holds_values(run: Run, counters: set[Name]) -> bool:
    r"""`L(\theta_t)` and `E[g^2]` are no places."""
    return any(
        (name := plain_name(item))
        and name not in counters
        and (name.font or name.sup or name.accents or name.sub)
        for item in run
    )
