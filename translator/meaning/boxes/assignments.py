r"""A programmer's shorthands, as plain assignments.

x \mathrel{+}= y   ->   x ← x + (y)          k{+}{+}   ->   k ← k + 1          a = b = 0   ->   a ← 0;  b ← 0
"""

from __future__ import annotations

from translator.meaning.vocabulary.names import stem_of
from translator.meaning.vocabulary.notation import BREAKS, DEFINES
from translator.meaning.vocabulary.surface import at, bracket, extent, only, sign, split, trimmed, unwrap
from translator.syntax.tree import Group, Item, Number, Run, Sign

_OPERATORS = ("+", "-", "*", "/", "times", "cdot")
_BETWEEN = BREAKS | {";", ","}


def written_out(run: Run) -> Run:
    changed: list[Item] = []
    run, end = _with_shared_values(run), -1
    for statement in split(run, _BETWEEN):
        end += len(statement) + 1
        changed += [*_unchained(_compound(statement)), *run[end : end + 1]]
    return tuple(changed)


def _with_shared_values(run: Run) -> Run:
    r"""`m; v \gets 0` is `m, v \gets 0`."""
    left = split(run, DEFINES)[0]
    names = split(left, (";",))
    if len(left) == len(run) or len(names) < 2 or not all(stem_of(only(name)) for name in names):
        return run
    return (*(Sign(item.span, ",") if sign(item) else item for item in left), *run[len(left) :])


def _sign_of(item: Item | None) -> str:
    return sign(only(unwrap((item,), ("",)))) if item else ""


def _compound(statement: Run) -> Run:
    place = next((n for n, item in enumerate(statement) if _sign_of(item)), 0)
    target, operator, following = (
        statement[:place],
        _sign_of(at(statement, place)),
        _sign_of(at(statement, place + 1)),
    )
    is_name = bool(target) and all(stem_of(item) or bracket(item, ("(", "[")) for item in target)
    if not is_name or operator not in _OPERATORS:
        return statement
    span, value = extent(statement), trimmed(statement[place + 2 :])
    if following == operator and operator in ("+", "-") and not value:
        value = (Number(span, "1"),)
    elif following != "=" or not value:
        return statement
    return (*target, Sign(span, "leftarrow"), *target, Sign(span, operator), Group(extent(value), "(", value))


def _unchained(statement: Run) -> Run:
    """Each of several names takes the value."""
    *names, value = split(trimmed(statement), DEFINES - {"approx"})
    if len(names) < 2 or not all(stem_of(only(name)) for name in names) or len(value) != 1:
        return statement
    if type(value[0]) is not Number and not stem_of(value[0]):
        return statement
    span = extent(statement)
    return tuple(
        item for name in names for item in (*name, Sign(span, "leftarrow"), *value, Sign(span, ";"))
    )[:-1]
