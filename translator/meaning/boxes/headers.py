r"""What the lines "Input" and "Output" say: names, shapes, usual values, and at times the result itself.

Input: $x \in \mathbb{R}^n$, step size $\eta = 0.1$   ->   the inputs x and η, a declaration, a default
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from itertools import pairwise

from translator.diagnostics import TranslationError
from translator.meaning.boxes.phrases import add_return, declares, values_in
from translator.meaning.boxes.sentences import read_step
from translator.meaning.boxes.spellings import as_number, respelt
from translator.meaning.boxes.talk import parts_of, symbols_in, words_of
from translator.meaning.choices.questions import Choices
from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.declarations import read_size
from translator.meaning.statements.tidy import tidy
from translator.meaning.vocabulary.habits import is_counter, is_greek
from translator.meaning.vocabulary.names import Name, plain_name, stem_of
from translator.meaning.vocabulary.notation import COMPARISONS, DEFINES, OPERATORS, RELATIONS
from translator.meaning.vocabulary.outline import Cue, Outline
from translator.meaning.vocabulary.surface import (
    at,
    bracket,
    core,
    descend,
    extent,
    has,
    only,
    runs_in,
    scripts_of,
    sign,
    split,
    trimmed,
    unwrap,
)
from translator.syntax.boxes import formula_of
from translator.syntax.boxes.tree import Box, Header, Math, Role, Step, Words
from translator.syntax.tree import Fraction, Item, Number, Run, Scripted

_INTERVALS = ("(", "[", "[)", "(]")


def listed_symbol(item: Item) -> Item:
    r"""`t_{i \in \{0, \dots, N\}}` and `\{t_i\}_{i=0}^N` are t."""
    if group := bracket(item, ("{",)):
        return core(group.body[0])
    return core(item) if has(scripts_of(item)[0], ("in", "=", ":")) else item


def note_length(run: Run, outline: Outline) -> None:
    r"""`\{t_i\}_{i=0}^N` and `t_{i \in \{0, \dots, N\}}` say where t starts and ends."""
    members = [part for part in split(trimmed(run), (",", "<", ">")) if part]
    if (
        has(run, ("dots",))
        and len(stems := {stem_of(only(m)) for m in members if not has(m, ("dots",))}) == 1
    ):
        (stem,), ends = stems, [read_size(scripts_of(member[0])[0]) for member in (members[0], members[-1])]
        outline.lengths += [(stem, ends[0], ends[1])] if stem and ends[0] and ends[1] else []
        return
    item = only(trimmed(run))
    (sub, sup), name = scripts_of(item), stem_of(item and listed_symbol(item))
    values = split(sub, ("=", "in"))[1:]
    listed = split(unwrap(values[0], ("{",)), (",", ":")) if values else [()]
    first, last = read_size(listed[0]), read_size(sup or (listed[-1] if listed[1:] else ()))
    if name and first and last:
        outline.lengths.append((name, first, last))


def add_header(header: Header, box: Box, outline: Outline) -> None:
    """Its words only describe.

    Its formulas name symbols, declare their shapes, or give their usual values.
    """
    if header.role is Role.OTHER and header.title.lower().split()[0] in LETTERS.setter:
        read_step(Step(header.span, (Words(header.span, "set"), *header.pieces)), box, outline)
        return
    for before, piece in pairwise((None, *header.pieces)):
        try:
            run = tidy(respelt(formula_of([piece], box)), [], Choices()) if type(piece) is Math else ()
        except TranslationError:
            continue
        restricts = type(before) is Words and before.text.endswith("that")
        named = outline.outputs if header.role is Role.OUTPUT else outline.inputs
        named += [] if restricts else map(listed_symbol, symbols_in(run))
        note_length(run, outline)
        if declares(run):
            outline.add(Cue.STEP, extent(run), run)
        elif not restricts and named is outline.inputs:
            outline.defaults += _defaults_in(run)
            for declaration in _numbers_in(run):
                outline.add(Cue.STEP, extent(run), declaration)


def _numbers_in(run: Run) -> Iterator[Run]:
    r"""`e > 0` and `p \in (0, 1]` declare numbers."""
    sides = split(run, COMPARISONS.keys() - {"="} | {"in"})
    if len(sides) < 2 or (has(run, ("in",)) and not bracket(only(sides[1]), _INTERVALS)) or not all(sides):
        return
    for part in split(sides[len(sides) > 2], (",",)):
        name = plain_name(only(part))
        is_plain = name and name.base.islower() and name == Name(name.base)
        if (
            name
            and is_plain
            and not (is_counter(name) or is_greek(name) or name.base in LETTERS.data_argument)
        ):
            yield as_number(part[0])


def add_results(box: Box, outline: Outline) -> None:
    """An output that is no symbol of the box, but is made of them, is returned at its end."""
    headers = [node for node in box.body if type(node) is Header and node.role is Role.OUTPUT]
    if not headers or any(line.cue is Cue.RETURN for line in outline.lines):
        return
    parts = [part for header in headers for part in parts_of(header.pieces, box)]
    values = [value for part in parts if type(part) is tuple for value in values_in(trimmed(part))]
    is_last = headers[-1] is box.body[-1]
    if any(_is_computed(value, outline.assigned, is_last) for value in values):
        chosen = LETTERS.selector.intersection(words_of(parts))
        if chosen:
            outline.doubted.append(headers[-1].span)
        else:
            add_return(parts, headers[-1].span, outline)
    elif is_last and LETTERS.selector.intersection(words_of(parts)):
        outline.doubted.append(headers[-1].span)


def _is_computed(value: Run, assigned: set[Name], is_last: bool) -> bool:
    left, *right = split(value, DEFINES)
    if has(value, RELATIONS - DEFINES) or has(value, ("approx",)) or not left or len(right) > 1:
        return False
    if right and not is_last and stem_of(left[0]) in assigned:
        return False
    expression = right[0] if right else left
    is_symbol = not right and (stem_of(only(left)) or not (is_last or has(left, OPERATORS)))
    return not is_symbol and not assigned.isdisjoint(map(stem_of, descend(expression)))


def _defaults_in(run: Run) -> Iterator[tuple[Item, float]]:
    for part in split(run, (",", ";", "gap")):
        value = _number(part[2:]) if stem_of(at(part, 0)) and sign(at(part, 1)) in DEFINES else None
        if value is not None:
            yield part[0], value


def _number(run: Run) -> float | None:
    """`0.9`, `10^{-8}`, `\\frac{1}{3}`, and products of these."""
    product = -1.0 if sign(at(run, 0)) == "-" else 1.0
    for item in (item for item in run[product < 0 :] if sign(item) not in ("times", "cdot")):
        if type(item) is Number:
            product *= float(item.text)
            continue
        first, *_, last = (_number(inner) for inner in (runs_in(item) or ((), ())) * 2)
        if (
            type(item) not in (Scripted, Fraction)
            or not first
            or not last
            or abs(last) > sys.float_info.max_10_exp
        ):
            return None
        product *= first / last if type(item) is Fraction else abs(first) ** last
    return product if run else None
