"""Which spaces and line breaks may part two statements, and which are only layout."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from translator.syntax.commands import CONNECTIVES, INFIXES, OPERATORS, RELATIONS
from translator.syntax.tree import Accent, Group, Item, Letter, Run, Scripted, Sign, Word, sign_of

# Each kind of spacing as it was written, the weakest first, and the sign that it becomes. An "edge"
# is where an aligned block begins or ends, and a "double" space is too narrow for a gap.
_SPACING = {
    "newline": "gap",
    "double": "gap",
    "edge": "gap",
    "tab": "gap",
    "gap": "gap",
    "break": "break",
    "paragraph": "display",
    "display": "display",
}
_STRENGTH = {name: strength for strength, name in enumerate(_SPACING)}
_CONTINUED = RELATIONS | OPERATORS | frozenset(CONNECTIVES.values()) - {"otherwise"}
_IN_A_MEMBER = frozenset("+-/")
_DEFINITIONS = frozenset(("=", ":=", "leftarrow"))


def without_spacing(items: Sequence[Item], listing: bool = False) -> Run:
    r"""A nested run. With `listing`, a wide space between two operands is a comma: `[a \quad b]`."""
    kept = [item for item in items if not (isinstance(item, Sign) and item.text in _SPACING)]
    if not listing or len(kept) == len(items):
        return tuple(kept)
    infixes = INFIXES.intersection(map(sign_of, kept))
    if infixes <= _IN_A_MEMBER and not any(sign_of(item) in ("break", "tab") for item in items):
        members = _with_commas(items, ("gap", "double"))
        commas = [after for item, after in pairwise(members) if sign_of(item) == ","]
        # A single such space may only set a factor apart.
        if commas[1:] or (commas and sign_of(commas[0]) == "-"):
            return members
    return tuple(kept) if infixes else _with_commas(items, ("gap",))


def _with_commas(items: Sequence[Item], spaces: tuple[str, ...]) -> Run:
    listed: list[Item] = []
    for at, item in enumerate(items):
        if sign_of(item) not in _SPACING:
            is_apart = listed and sign_of(items[at - 1]) in spaces and sign_of(listed[-1]) not in INFIXES
            if is_apart and _starts_member(items[at : at + 2]):
                listed.append(Sign(items[at - 1].span, ","))
            listed.append(item)
    return tuple(listed)


def _starts_member(items: Sequence[Item]) -> bool:
    """An operand, or a minus that stands close to one."""
    if sign_of(items[0]) == "-":
        return sign_of(items[-1]) not in _SPACING
    return sign_of(items[0]) not in INFIXES


def with_statement_breaks(items: Run) -> Run:
    """The top-level run, with one sign for each stretch of spacing that could part two statements."""
    kept: list[Item] = []
    spacing: Sign | None = None
    defining = False  # the row so far holds a definition
    for at, item in enumerate(items):
        text = sign_of(item)
        if isinstance(item, Sign) and text in _SPACING:
            if spacing is None or _STRENGTH[text] > _STRENGTH[spacing.text]:
                spacing = item
            continue
        if spacing and kept and (name := _split_name(kept[-1], spacing, items[at : at + 2])):
            kept[-1], spacing = name, None
            continue
        if spacing and kept and _parts(spacing.text, sign_of(kept[-1]), items, at, defining):
            kept.append(Sign(spacing.span, _SPACING[spacing.text]))
        defining = defining or text in _DEFINITIONS
        spacing = None
        kept.append(item)
    return tuple(kept)


def _split_name(before: Item, spacing: Sign, after: Run) -> Word | None:
    r"""A function's name that an alignment point cuts in two: `\mathrm{Atten}&\mathrm{tion}(X)`."""
    match before, spacing.text, after:
        case Word() as first, "tab", (Word() as second, Group(open="(")):
            touching = first.span.end == spacing.span.start and spacing.span.end == second.span.start
            if touching and second.text.islower():
                return Word(first.span.to(second.span), first.text + second.text)
    return None


def _parts(spacing: str, before: str, items: Run, at: int, defining: bool) -> bool:
    if _SPACING[spacing] != "gap":
        return True
    if before in _CONTINUED or (spacing != "gap" and sign_of(items[at]) in RELATIONS):
        return False
    if spacing not in ("newline", "double"):
        return True
    # TeX sees a space, but a line that begins with "name =" after a whole definition is a new row.
    first = items[at]
    named = isinstance(first.base if isinstance(first, Scripted) else first, Letter | Word | Accent)
    return defining and named and next(filter(None, map(sign_of, items[at : at + 3])), "") in _DEFINITIONS
