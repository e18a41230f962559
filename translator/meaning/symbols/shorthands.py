r"""Shorthands whose meaning shows only beside the rest of the text, written out.

n_{i\cdot} = \sum_j n_{ij}   ->   n_{i,total2} = \sum_j n_{ij}
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import pairwise

from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.clauses import Equation
from translator.meaning.symbols.mentions import Mention, Place, Slot, mention_of
from translator.meaning.vocabulary.habits import is_capital, is_counter, is_greek
from translator.meaning.vocabulary.names import Name, label, plain_name, stem_of
from translator.meaning.vocabulary.notation import bound_by, is_binder, names_in, reduction_of
from translator.meaning.vocabulary.surface import (
    at,
    bottom_up,
    bracket,
    descend,
    extent,
    is_letter,
    only,
    runs_within,
    scripts_of,
    sign,
    spell,
    unwrap,
    whole_number,
    with_commas,
)
from translator.syntax.tree import Group, Item, Run, Scripted, Sign, Word

_DOTS = ("cdot", "*")


def write_out_shorthands(equations: list[Equation]) -> None:
    _define_inverted(equations)
    _name_margins(equations)
    for equation in equations:
        _part_raised_indices(equation)
        _dot_marginals(equation)
    for equation in equations:
        if any(map(_numbers_a_model, equation.items())):
            equation.members[:] = [_index_models(member) for member in equation.members]


def _left(equation: Equation) -> Item | None:
    return only(equation.members[0]) if len(equation.members) > 1 else None


def _define_inverted(equations: list[Equation]) -> None:
    """`S^{-1} = A + B` defines the S that another statement reads."""
    for equation in equations:
        left = _left(equation)
        if type(left) is not Scripted or not stem_of(left) or spell(left.sup) != "- 1" or equation.goals:
            continue
        plain = replace(left, sup=None) if left.sub else left.base
        name, others = plain_name(plain), [other for other in equations if other is not equation]
        read = (item for other in others for member in other.members[1:] for item in _outermost(member))
        if name in map(plain_name, read) and name not in map(plain_name, map(_left, others)):
            inverses = (
                Scripted(extent(m), Group(extent(m), "(", m), None, left.sup) for m in equation.members[1:]
            )
            equation.members[:] = [(plain,), *((inverse,) for inverse in inverses)]


def _outermost(run: Run) -> list[Item]:
    """Every item but the bases of scripts."""
    items = list(descend(run))
    bases = {id(item.base) for item in items if type(item) is Scripted}
    return [item for item in items if id(item) not in bases]


def _name_margins(equations: list[Equation]) -> None:
    """Where the text defines it by a sum, a dot is no whole axis."""
    margins: set[Slot] = set()
    for equation in equations:
        left = _left(equation)
        head = mention_of(left) if left and any(sign(part) in _DOTS for part in scripts_of(left)[0]) else None
        if (
            head
            and len(head.at(Place.SUB)) > 1
            and any(reduction_of(item, None) for item in equation.members[1])
        ):
            margins.update(_dots(head))
    for equation in equations if margins else ():
        equation.rewrite(partial(_with_totals, margins))


def _dots(mention: Mention) -> dict[Slot, int]:
    return {mention.slot(n): n for n, piece in enumerate(mention.pieces) if sign(only(piece.run)) in _DOTS}


def _with_totals(margins: set[Slot], run: Run) -> Run:
    def named(item: Item) -> Item:
        mention = mention_of(item)
        dots = _dots(mention) if mention else {}
        if type(item) is not Scripted or mention is None or not dots or not margins.issuperset(dots):
            return item
        kept = [
            p.run for n, p in enumerate(mention.pieces) if p.place is Place.SUB and n not in dots.values()
        ]
        total = Word(item.span, "total" + "".join(str(axis + 1) for _, _, axis, _ in dots))
        return replace(item, sub=with_commas([*kept, (total,)], item.span))

    return tuple(map(named, run))


def _part_raised_indices(equation: Equation) -> None:
    r"""`\sum_{h,w} F^{hw}` is `\sum_{h,w} F^{h,w}`, and likewise in `C^{ij} = \sum_k A^{ik} B^{kj}`."""
    items = list(equation.items())
    ranges = [scripts_of(item)[0] for item in items if is_binder(item)]
    bound = {name for sub in ranges for name in bound_by(sub)}
    if not bound:
        return
    if any(whole_number(sub[2:]) == 0 for sub in ranges):  # the powers of a series, but for a capital
        items = [item for item in items if is_capital(stem_of(item) or Name(""))]
    left = _left(equation)
    known = bound | set(filter(is_counter, names_in(scripts_of(left)[1])))
    found = ((item, _raised_letters(item)) for item in items if item is not left)
    chosen = [item for item, letters in found if letters <= known and not letters.isdisjoint(bound)]
    used = set().union(*map(_raised_letters, chosen))
    chosen += [left] if left and _raised_letters(left) and _raised_letters(left) <= used - bound else []

    def parted(item: Item) -> Item:
        if type(item) is not Scripted or item not in chosen:
            return item
        letters = unwrap(item.sup or (), ("(",))
        return replace(item, sup=with_commas((letter,) for letter in letters))

    if chosen:
        equation.rewrite(lambda run: tuple(map(parted, run)))


def _raised_letters(item: Item) -> set[Name | None]:
    """Several different ones, on a symbol that is no usual base of a power."""
    stem, (sub, sup) = stem_of(item), scripts_of(item)
    letters = [plain_name(part) for part in unwrap(sup, ("(",))]
    if not stem or not 1 < len(letters) == len(set(letters)):
        return set()
    is_root = stem.base in LETTERS.root_of_unity and (sub or stem.base.islower())
    return set() if is_root or is_greek(stem) or stem.is_just(LETTERS.power_base) else set(letters)


def _dot_marginals(equation: Equation) -> None:
    r"""Beside `p_{ij}`, the `p_i p_j` of independence are `p_{i \cdot} p_{\cdot j}`."""
    right = equation.members[1:] or equation.members
    cells = [item for member in right for item in descend(member) if _is_in_table(item)]
    if len(cells) < 3:
        return
    spellings = {(stem_of(cell), label(scripts_of(cell)[0]).replace("_", "")) for cell in cells}

    def dotted(run: Run) -> Run:
        items = list(run)
        for position, (row, column) in enumerate(pairwise(run)):
            if type(row) is not Scripted or type(column) is not Scripted or stem_of(row) != stem_of(column):
                continue
            first, second, dot = only(row.sub or ()), only(column.sub or ()), Sign(row.span, "cdot")
            if first and second and (stem_of(row), label((first, second))) in spellings:
                items[position : position + 2] = (
                    replace(row, sub=(first, dot)),
                    replace(column, sub=(dot, second)),
                )
        return tuple(items)

    equation.members[-len(right) :] = [bottom_up(member, dotted) for member in right]


def _is_in_table(item: Item) -> bool:
    return (
        type(item) is Scripted
        and not item.sup
        and is_letter(item.base, LETTERS.table)
        and not getattr(item.base, "font", "")
    )


def _numbers_a_model(item: Item) -> bool:
    inner = only(scripts_of(item)[0])
    return type(inner) is Scripted and bool(inner.sub) and _is_parameters(inner)


def _index_models(member: Run) -> Run:
    r"""In `\min_i Q_{\theta_i}(s, a)`, the θ labels a family of functions, and i picks one."""
    binders = (
        item
        for run in runs_within(member)
        for n, item in enumerate(run)
        if reduction_of(item, at(run, n + 1))
    )
    bound = {name for binder in binders for name in bound_by(scripts_of(binder)[0])}

    def parted(item: Item, following: Item | None) -> Item:
        inner = only(scripts_of(item)[0])
        if not (type(item) is Scripted and type(inner) is Scripted and stem_of(item) and bracket(following)):
            return item
        if not _numbers_a_model(item) or plain_name(only(inner.sub or ())) not in bound:
            return item
        label = replace(inner, sub=None) if inner.sup else inner.base
        return replace(item, sub=(label, Sign(inner.span, ","), *(inner.sub or ())))

    return bottom_up(member, lambda run: tuple(parted(item, at(run, n + 1)) for n, item in enumerate(run)))


def _is_parameters(item: Item) -> bool:
    """With any accent, as a target network's have."""
    stem = stem_of(item)
    return stem is not None and stem.base in LETTERS.model_label
