"""Small tools for looking at and rewriting the surface tree."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace
from enum import IntEnum, auto
from itertools import pairwise

from translator.diagnostics import NOWHERE, Span
from translator.frozen import by_value
from translator.meaning.choices.weights import LETTERS
from translator.syntax import to_latex
from translator.syntax.tree import (
    Accent,
    Binomial,
    Brace,
    Fraction,
    Group,
    Item,
    Letter,
    Number,
    Root,
    Run,
    Scripted,
    Sign,
    Table,
    Word,
)

CONJUGATE = "conjugate"  # the sign that ends the superscript of what is conjugated
COUNTER = "k#"  # an index that we introduce; no typed letter can clash with it
_JOINTS = {"sum": "+", "prod": "cdot", "prod_reversed": "cdot", "bigodot": "odot"}
_MAX_DIGITS = 17  # beyond these a number is a float


class Kind(IntEnum):
    """What a name stands for, where that is not simply its letters."""

    PLAIN = 0
    DERIVATIVE = auto()  # of a function that is not given; `detail` spells its arguments
    COUNT = auto()  # the size of a set
    SET = auto()  # passed as a boolean mask
    ENTRY = auto()  # stride[0]; `detail` names the tuple
    RESULT = auto()  # of a statement that names none
    ANY = auto()  # a size written as a dot


@by_value
class Phrase(Word):
    r"""Several items that are one name, such as `\nabla_\theta L`. `detail` tells equal texts apart."""

    items: Run = ()
    kind: Kind = Kind.PLAIN
    detail: str = ""


def sign(item: Item | None) -> str:
    return item.text if type(item) is Sign else ""


def core(item: Item) -> Item:
    """The item without its scripts."""
    return item.base if type(item) is Scripted else item


def word(item: Item | None) -> str:
    """A word as function tables spell it, scripts aside; "" for anything else."""
    base = item.base if type(item) is Scripted else item
    return fold_case(base.text) if type(base) is Word else ""


def fold_case(text: str) -> str:
    if text == "LN":  # a layer norm, not a logarithm
        return "layernorm"
    return text.lower().replace(" ", "").replace("-", "").replace("_", "")


def bracket(item: Item | None, opens: Container[str] = ("(",)) -> Group | None:
    """The group that an item is, scripts aside, if it opens with one of `opens`."""
    base = item.base if type(item) is Scripted else item
    return base if type(base) is Group and base.open in opens else None


def at(run: Run, position: int) -> Item | None:
    return run[position] if 0 <= position < len(run) else None


def last_of(run: Run) -> Item | None:
    return run[-1] if run else None


def extent(run: Run, default: Span = NOWHERE) -> Span:
    return run[0].span.to(run[-1].span) if run else default


def has(run: Run, signs: Container[str]) -> bool:
    for item in run:  # noqa: SIM110  a generator takes twice as long, and every pass asks this
        if type(item) is Sign and item.text in signs:
            return True
    return False


def split(run: Run, signs: Container[str]) -> list[Run]:
    parts, start = [], 0
    for position, item in enumerate(run):
        if type(item) is Sign and item.text in signs:
            parts.append(run[start:position])
            start = position + 1
    return [*parts, run[start:]]


def with_commas(parts: Iterable[Run], span: Span | None = None) -> Run:
    """The parts as a list. Without a `span`, each comma takes that of the part before it."""
    return tuple(item for part in parts for item in (*part, Sign(span or extent(part), ",")))[:-1]


def unwrap(run: Run, opens: Container[str] = ("", "(")) -> Run:
    while len(run) == 1 and type(run[0]) is Group and run[0].open in opens:
        run = run[0].body
    return run


def trimmed(run: Run) -> Run:
    """Without the punctuation and the breaks at its ends."""
    inner = [
        n for n, item in enumerate(run) if sign(item) not in (",", ";", ".", ":", "gap", "break", "display")
    ]
    return run[inner[0] : inner[-1] + 1] if inner else ()


def whole_number(run: Run) -> int | None:
    if len(run) == 1 and type(run[0]) is Number and run[0].text.isdigit() and len(run[0].text) <= _MAX_DIGITS:
        return int(run[0].text)
    return None


def is_imaginary(item: Item | None) -> bool:
    """Whether it is a number such as 2j, scripts aside."""
    base = item and core(item)
    return type(base) is Number and base.text[-1] in LETTERS.imaginary


def runs_in(item: Item) -> tuple[Run, ...]:
    if type(item) is Scripted:
        return ((item.base,), item.sub or (), item.sup or ())
    if isinstance(item, (Group, Accent, Brace)):
        return (item.body,)
    if type(item) is Fraction:
        return (item.numerator, item.denominator)
    if type(item) is Root:
        return (item.body, item.degree or ())
    if type(item) is Binomial:
        return (item.top, item.bottom)
    if type(item) is Table:
        return tuple(cell for row in item.rows for cell in row)
    return ()


LEAVES = (Letter, Sign, Number, Word)


def descend(run: Run) -> Iterator[Item]:
    """Every item at any depth, parents first."""
    pending = list(reversed(run))
    while pending:
        item = pending.pop()
        yield item
        if not isinstance(item, LEAVES):
            for inner in reversed(runs_in(item)):
                pending.extend(reversed(inner))


def rebuild(item: Item, change: Callable[[Run], Run]) -> Item:
    """The item with `change` applied to each run directly inside it."""
    if isinstance(item, LEAVES):
        return item
    if isinstance(item, Scripted):
        base = as_item(change((item.base,)), item.base.span)
        return Scripted(item.span, base, item.sub and change(item.sub), item.sup and change(item.sup))
    if isinstance(item, Group):
        return Group(item.span, item.open, change(item.body))
    if isinstance(item, Fraction):
        return Fraction(item.span, change(item.numerator), change(item.denominator))
    if isinstance(item, Root):
        return Root(item.span, change(item.body), item.degree and change(item.degree))
    if isinstance(item, Binomial):
        return Binomial(item.span, change(item.top), change(item.bottom))
    if isinstance(item, Table):
        return Table(item.span, item.kind, tuple(tuple(map(change, row)) for row in item.rows))
    return replace(item, body=change(item.body))


def moved(span: Span, by: int) -> Span:
    return Span(span.start + by, span.end + by)


def shifted(run: Run, by: int) -> Run:
    """As if it stood later in the text."""
    items = (rebuild(item, lambda inner: shifted(inner, by)) for item in run)
    return tuple(replace(item, span=moved(item.span, by)) for item in items)


def runs_within(run: Run) -> Iterator[Run]:
    """The run itself, and every run at any depth inside it."""
    yield run
    for item in descend(run):
        yield from runs_in(item)


def scripts_of(item: Item | None) -> tuple[Run, Run]:
    """The subscript and the superscript, each empty if it is missing."""
    return (item.sub or (), item.sup or ()) if type(item) is Scripted else ((), ())


def only(run: Run) -> Item | None:
    return run[0] if len(run) == 1 else None


def is_letter(item: Item | None, letters: Container[str]) -> bool:
    return type(item) is Letter and item.text in letters


def bottom_up(run: Run, change: Callable[[Run], Run]) -> Run:
    def changed(items: Run) -> Run:
        return change(tuple([item if isinstance(item, LEAVES) else rebuild(item, changed) for item in items]))

    return changed(run)


def as_item(run: Run, span: Span) -> Item:
    return run[0] if len(run) == 1 and type(run[0]) is not Scripted else Group(span, "", run)


def spell(run: Run | None) -> str:
    """A text that is equal for runs that differ only in their spans."""
    return " ".join(map(_spell_item, run or ()))


def _spell_item(item: Item) -> str:
    if isinstance(item, Letter):
        return item.text if item.font in ("", "roman") else f"{item.font}:{item.text}"
    if isinstance(item, Phrase):
        return item.text + item.detail
    if isinstance(item, Sign | Number | Word):
        return item.text
    mark = getattr(item, "open", "") or getattr(item, "name", "")
    return f"{type(item).__name__}{mark}<{'|'.join(map(spell, runs_in(item)))}>"


def show(run: Run) -> str:
    """The run as LaTeX, for people."""

    def written(items: Run) -> Run:
        return tuple(part for item in _with_dots(items) for part in _as_written(item))

    return to_latex(run if all(type(item) is Letter for item in run) else bottom_up(run, written))


def _with_dots(run: Run) -> Run:
    """A list, sum or product over our own counter, as its first and last members."""
    for position, (binder, body) in enumerate(pairwise(run)):
        sub, sup = scripts_of(binder)
        if type(body) is Group and sub[2:] and is_letter(sub[0], (COUNTER,)) and sup:
            joint = Sign(binder.span, _JOINTS.get(sign(core(binder)), ","))
            first, last = (_with_counter(body.body, end) for end in (sub[2:], sup))
            listed = (*first, joint, Sign(binder.span, "dots"), joint, *last)
            return (*run[:position], *listed, *_with_dots(run[position + 2 :]))
    return run


def _with_counter(run: Run, value: Run) -> Run:
    def put(items: Run) -> Run:
        return tuple(part for item in items for part in (value if is_letter(item, (COUNTER,)) else (item,)))

    return bottom_up(run, put)


def _as_written(item: Item) -> Run:
    if isinstance(item, Phrase):
        return item.items
    if sign(item) == CONJUGATE:
        return (Sign(item.span, "*"),)
    if isinstance(item, Accent) and item.name in LETTERS.increment:
        return (Letter(item.span, item.name), *item.body)
    return (item,)
