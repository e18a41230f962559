"""Where one statement ends and the next begins."""

from __future__ import annotations

import re

from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.operators import is_known
from translator.meaning.ranks.rows import cost
from translator.meaning.vocabulary.names import label, stem_of
from translator.meaning.vocabulary.notation import (
    BREAKS,
    CONNECTIVES,
    DEFINES,
    OPERATORS,
    PUNCTUATION,
    RELATIONS,
    reduction_of,
)
from translator.meaning.vocabulary.surface import (
    at,
    bracket,
    core,
    extent,
    has,
    is_letter,
    show,
    sign,
    spell,
    split,
    unwrap,
    whole_number,
    word,
)
from translator.syntax.tree import Group, Item, Letter, Number, Run, Scripted, Sign, Table, Word

_NAME = re.compile(r"\w[\w.\- ]*(\[\d+\])?")
CAPTION = Topic("the text {}", Effect.TERMS)
SPACE = Topic("the space before {}", Effect.TERMS)
MINUS = Topic("the minus on both sides of a line break", Effect.NUMBERS)
_ARROWS = ("to", "implies")
_MAX_WORDS = 3  # in words


def is_prose(item: Item) -> bool:
    if type(item) is not Word:
        return False
    words = item.text.lower().split()
    sentence = len(words) > _MAX_WORDS or (
        not LETTERS.prose.isdisjoint(words) and item.text not in LETTERS.prose_or_name
    )
    return sentence or not _NAME.fullmatch(item.text)


def without_loose_stops(run: Run) -> Run:
    r"""The stop of `\text{s.t}.` ends no sentence."""
    pairs = zip((None, *run), run, strict=False)
    return tuple([item for before, item in pairs if sign(item) != "." or sign(before) != "st"])


def open_systems(run: Run) -> Run:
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


def rows_of(run: Run, choices: Choices) -> list[Run]:
    rows: list[list[Item]] = []
    end = -1
    displayed = True
    for row in split(run, BREAKS):
        displayed |= sign(at(run, end)) == "display"
        broken, end = sign(at(run, end)) == "break", end + len(row) + 1
        row = _without_heading(row)
        announces = not rows and has(run[end:], DEFINES) and _is_title(row, at(run, end + 1))
        if not row or announces or (rows and (_is_tag(row) or _is_caption(rows[-1], row, choices))):
            continue
        if rows and _names_a_domain(row):
            choices.note(f"not computed, since it says where the formula holds: {show(row)}")
            continue
        if rows and _continues(rows[-1], row, displayed):
            _append(rows[-1], row, choices)
        elif (
            rows
            and not displayed
            and _may_be_factor(rows[-1], row)
            and _is_factor(rows[-1], row, broken, choices)
        ):
            rows[-1] += row
        else:
            rows.append(list(row))
        displayed = False
    return [tuple(row) for row in rows]


def _without_heading(row: Run) -> Run:
    r"""`\text{Reward model}:` only announces what follows."""
    return () if len(row) == 2 and type(row[0]) is Word and sign(row[1]) == ":" else row


def _append(above: list[Item], row: Run, choices: Choices) -> None:
    """An operator may be repeated across the break, and a relation may follow a comma."""
    first = sign(row[0])
    if sign(above[-1]) in (",", ".") and first in RELATIONS:
        above.pop()
    repeated = bool(first and above) and first == sign(above[-1])
    if repeated and first == "-":
        repeated = choices.whether(
            MINUS.about(),
            row[0].span,
            "one sign, repeated",
            "two signs",
            features("space", repeated_minus=True),
        )
    above += row[1:] if repeated else row


def _is_factor(above: list[Item], row: Run, broken: bool, choices: Choices) -> bool:
    present = features(
        "space", base=True, long_equation=broken and any(sign(item) in RELATIONS for item in above)
    )
    return choices.whether(
        SPACE.about(show(row[:3])), extent(row), "a product", "the end of a statement", present
    )


def _is_caption(above: list[Item], row: Run, choices: Choices) -> bool:
    """A lone word that is set apart from a finished equation."""
    words = [item for item in row if sign(item) not in PUNCTUATION]
    finished = any(sign(item) in DEFINES for item in above) and sign(above[-1]) in ("", *PUNCTUATION)
    if (
        len(words) != 1
        or type(words[0]) is not Word
        or is_prose(words[0])
        or not finished
        or is_known(word(above[-1]))
    ):
        return False
    return choices.whether(
        CAPTION.about(words[0].text), extent(row), "a caption", "a symbol", cost("space.caption")
    )


def _names_a_domain(row: Run) -> bool:
    r"""`in \Omega` or `on \partial \Omega`, whose word may be typed as two letters."""
    *words, domain = [item for item in row if sign(item) not in ("partial", *PUNCTUATION)] or row
    return label(tuple(words)) in LETTERS.preposition and is_letter(core(domain), LETTERS.domain)


def _is_title(row: Run, following: Item | None) -> bool:
    """Words that stand apart before the first equation, and are no part of it."""
    named = len(row) == 1 and type(row[0]) is Word and not is_known(word(row[0])) and row[0].text.istitle()
    return (named or _is_tag(row)) and following is not None and stem_of(following) is not None


def _is_tag(row: Run) -> bool:
    group = bracket(row[0]) if len(row) == 1 or (len(row) == 2 and sign(row[1]) in (".", ",")) else None
    if group is None or not group.body:
        return False
    is_caption = any(type(item) is Word and item.text.startswith("-") for item in group.body)
    return (
        is_caption or whole_number(group.body) is not None or all(type(item) is Word for item in group.body)
    )


def _continues(above: list[Item], row: Run, displayed: bool) -> bool:
    last, first = sign(above[-1]), sign(row[0])
    if len(above) == 2 and sign(above[0]) == "or" and is_prose(above[1]):
        return True
    if last in OPERATORS or last in RELATIONS or last in CONNECTIVES or reduction_of(above[-1], row[0]):
        return True
    if word(above[-1]).startswith(("minimi", "maximi")):
        return True
    if type(above[-1]) is Number and above[-1].font and bracket(row[0], ("(", "[", "{")):
        return True
    if first == "-" and (displayed or last in (",", ".", ";")):
        return False
    return first in OPERATORS or first in RELATIONS or (last == "," and not has(row, RELATIONS))


def _may_be_factor(above: list[Item], row: Run) -> bool:
    ended = sign(above[-1]) in (",", ".", ";") or any(map(is_prose, (above[-1], *row)))
    opens = sign(row[0]) in CONNECTIVES or sign(row[0]) in (",", ".", ";")
    group = bracket(row[0], ("(", "["))
    return not (ended or opens or has(row, RELATIONS) or (group and has(group.body, RELATIONS)))


def after_last_arrow(row: Run, choices: Choices) -> Run:
    r"""In `L = a \to L = a + b`, the second definition replaces the first."""
    if not has(row, _ARROWS):
        return row
    versions = split(row, _ARROWS)
    lefts = {spell(split(version, DEFINES)[0]) for version in versions}
    if len(lefts) > 1 or not all(has(version, DEFINES) for version in versions):
        return row
    choices.note(f"not computed, since an arrow leads on from it: {show(versions[0])}")
    return versions[-1]


def pieces_of(row: Run) -> list[tuple[str, Run]]:
    """The statements of a row, each with the connective before it."""
    pieces: list[tuple[str, Run]] = []
    end = -1
    lead = ""
    for phrase in split(row, CONNECTIVES | {";", "."}):
        connective, end = sign(at(row, end)), end + len(phrase) + 1
        lead = lead if connective == "and" or (lead and not pieces) else connective
        if len(phrase) == 1 and type(phrase[0]) is Group and has(phrase[0].body, RELATIONS) and pieces:
            phrase = phrase[0].body
        pieces += [(lead, piece) for piece in _between_commas(phrase)]
        if lead == "otherwise" and not phrase:
            pieces.append((lead, ()))
    return pieces


def _between_commas(phrase: Run) -> list[Run]:
    comma = Sign(extent(phrase), ",")
    pieces: list[Run] = []
    waiting: Run = ()
    parts = [part for part in split(phrase, (",",)) if part]
    for position, part in enumerate(parts):
        dotted = any(has(near, ("dots",)) for near in parts[max(position - 1, 0) : position + 3])
        if has(part, RELATIONS):
            pieces += [*_expressions_in(waiting), _names_in(waiting) + part]
            waiting = ()
        elif pieces and not waiting and _takes_more(pieces[-1], dotted or whole_number(part) is not None):
            pieces[-1] += (comma, *part)
        elif any(map(is_prose, part)):
            listed_names = not has(waiting, OPERATORS) and not is_prose(part[0])
            pieces += [waiting + part] if listed_names else [piece for piece in (waiting[:-1], part) if piece]
            waiting = ()
        else:
            waiting += (*part, comma)
    return [*pieces, waiting[:-1]] if waiting else pieces


def _names_in(waiting: Run) -> Run:
    r"""The end of a list that is only names, which `x, y \in S` shares a relation with."""
    start = len(waiting)
    for part in reversed(split(waiting, (",",))[:-1]):
        exponent = (part[0].sup or ()) if type(part[0]) is Scripted else ()
        raised = sign(at(exponent, 0)) == "-" and len(exponent) > 1
        if len(part) > 1 or raised or (stem_of(part[0]) is None and sign(part[0]) != "dots"):
            break
        start -= 2
    return waiting[start:]


def _expressions_in(waiting: Run) -> list[Run]:
    return split(waiting[: len(waiting) - len(_names_in(waiting))], (",",))[:-1]


def _takes_more(piece: Run, counts_on: bool) -> bool:
    """`i = 1` may go on with `, 2`, and `a, b = x` with the value of b."""
    if counts_on and is_range((*piece, Sign(extent(piece), "dots"))):
        return True
    sides = split(piece, DEFINES)
    return len(sides) > 1 and len(split(sides[0], (",",))) > len(split(sides[-1], (",",)))


def is_range(piece: Run) -> bool:
    """`i = 1, ..., n`."""
    sides = split(piece, ("=", "in"))
    letters = [item for item in sides[0] if sign(item) != ","]
    plain = all(type(item) is Letter and not item.font for item in letters)
    start = split(sides[-1], (",", "dots", ":"))[0]
    listed = has(sides[-1], (",",)) and whole_number(start) is not None
    if sign(at(start, 0)) == "-":  # a lag, as in -(M - 1) or -N / 2
        start = unwrap(start[1:])
    numbers = all(whole_number((item,)) is not None or sign(item) or type(item) is Letter for item in start)
    return (
        len(sides) == 2 and plain and numbers and len(start) <= 3 and (has(sides[1], ("dots", ":")) or listed)
    )
