"""From the tree of a box to its outline."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise, takewhile

from translator.diagnostics import Span, TranslationError, error
from translator.meaning.boxes.heads import add_for, condition_of
from translator.meaning.boxes.sentences import declares, in_words, read_step
from translator.meaning.boxes.talk import parts_of, symbols_in
from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.declarations import read_size
from translator.meaning.statements.tidy import tidy
from translator.meaning.vocabulary.names import stem_of
from translator.meaning.vocabulary.notation import DEFINES
from translator.meaning.vocabulary.outline import Cue, Outline
from translator.meaning.vocabulary.surface import (
    at,
    bracket,
    core,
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
from translator.syntax.boxes import formula_of, tree
from translator.syntax.boxes.tree import (
    Block,
    Body,
    Box,
    Branch,
    Break,
    Continue,
    For,
    Header,
    If,
    Loop,
    Math,
    Pieces,
    Procedure,
    Repeat,
    Return,
    Step,
    While,
    Words,
)
from translator.syntax.tree import Fraction, Group, Item, Number, Run, Scripted, Sign


def outline_of(box: Box) -> Outline:
    outline = Outline()
    _add_body(box.body, box, outline)
    return outline


def _add_body(body: Body, box: Box, outline: Outline) -> None:
    """A procedure that is typed out as "def f(x):" runs to its return."""
    typed = False
    for node in body:
        lead = node.pieces[0] if type(node) is Step else None
        if type(node) is Step and type(lead) is Words and lead.text.lower() in LETTERS.procedure:
            _add_procedure_head(node.pieces[1:], node.span, box, outline)
            typed = True
        else:
            _add_node(node, box, outline)
        if typed and (type(node) is Return or node is body[-1]):
            outline.add(Cue.END, node.span)
            typed = False


def _add_node(node: tree.Node, box: Box, outline: Outline) -> None:
    match node:
        case Header():
            _add_header(node, box, outline)
        case Step():
            read_step(node, box, outline)
        case Return():
            runs = [part for part in parts_of(node.value, box) if type(part) is tuple]
            values = (value for run in runs for value in _values_in(trimmed(run)))
            outline.add(Cue.RETURN, node.span, *values)
        case Break() | Continue():
            outline.add(Cue.BREAK if type(node) is Break else Cue.CONTINUE, node.span)
        case If():
            _add_branches(node.branches, box, outline)
        case Block():
            raise in_words(node.head[0].span if node.head else node.span)
        case _:
            _add_block(node, box, outline)


def _values_in(run: Run) -> list[Run]:
    listed = unwrap(run) if has(unwrap(run), (",",)) and not has(unwrap(run), ("dots",)) else run
    return [run] if has(listed, ("dots",)) else [part for part in split(listed, (",",)) if part]


def _add_block(node: For | While | Repeat | Loop | Procedure, box: Box, outline: Outline) -> None:
    condition = condition_of(node.condition, box) if isinstance(node, While | Repeat) else None
    if type(node) is For:
        add_for(node.head, node.span, box, outline)
    elif type(node) is Procedure:
        _add_procedure_head(node.head, node.span, box, outline)
    elif type(node) is While and condition:
        outline.add(Cue.WHILE, node.span, condition)
    else:
        outline.add(Cue.LOOP, node.span)
    _add_body(node.body, box, outline)
    if type(node) is Repeat and condition:
        negated = (Sign(node.span, "lnot"), Group(node.span, "(", condition))
        outline.add(Cue.UNTIL, node.span, condition if node.until else negated)
    outline.add(Cue.END, node.span)


def _add_branches(branches: Sequence[Branch], box: Box, outline: Outline) -> None:
    first, *others = branches
    if first.condition is None:
        _add_body(first.body, box, outline)
        return
    condition = condition_of(first.condition, box)
    if condition is None:
        help = r"write it as a comparison, such as \text{done}(x) = 1, and supply that function"
        span = reduce(Span.to, (piece.span for piece in first.condition), first.condition[0].span)
        raise error("not-supported", "cannot test a condition that is given in words", span, help)
    outline.add(Cue.IF, first.span, condition)
    _add_body(first.body, box, outline)
    if others:
        outline.add(Cue.ELSE, others[0].span)
        _add_branches(others, box, outline)
    outline.add(Cue.END, first.span)


def _add_procedure_head(pieces: Pieces, span: Span, box: Box, outline: Outline) -> None:
    run = trimmed(formula_of(pieces, box))
    group = next((found for item in run if (found := bracket(item))), None)
    parameters = [trimmed(part) for part in split(group.body, (",", ";"))] if group and group.body else []
    outline.functions += [part[0] for part in parameters if bracket(at(part, 1))]
    for part in parameters:
        _note_length(part, outline)
    name = tuple(takewhile(lambda item: not bracket(item), run))
    outline.add(Cue.PROCEDURE, span, name, *((_without_range(part[0]),) for part in parameters if part))


def _without_range(item: Item) -> Item:
    r"""`t_{i \in \{0, \dots, N\}}` and `\{t_i\}_{i=0}^N` are t."""
    if group := bracket(item, ("{",)):
        return core(group.body[0])
    return core(item) if has(scripts_of(item)[0], ("in", "=", ":")) else item


def _note_length(run: Run, outline: Outline) -> None:
    r"""`\{t_i\}_{i=0}^N` and `t_{i \in \{0, \dots, N\}}` say where t starts and ends."""
    item = only(trimmed(run))
    (sub, sup), name = scripts_of(item), stem_of(item and _without_range(item))
    values = split(sub, ("=", "in"))[1:]
    listed = split(unwrap(values[0], ("{",)), (",", ":")) if values else [()]
    first, last = read_size(listed[0]), read_size(sup or (listed[-1] if listed[1:] else ()))
    if name and first and last:
        outline.lengths.append((name, first, last))


def _add_header(header: Header, box: Box, outline: Outline) -> None:
    """Its words only describe.

    Its formulas name symbols, declare their shapes, or give their usual values.
    """
    if header.role is tree.Role.OTHER and header.title.lower().split()[0] in LETTERS.setter:
        read_step(Step(header.span, (Words(header.span, "set"), *header.pieces)), box, outline)
        return
    for before, piece in pairwise((None, *header.pieces)):
        try:
            run = tidy(formula_of([piece], box), []) if type(piece) is Math else ()
        except TranslationError:
            continue
        restricts = type(before) is Words and before.text.endswith("that")
        named = outline.outputs if header.role is tree.Role.OUTPUT else outline.inputs
        named += [] if restricts else map(_without_range, symbols_in(run))
        _note_length(run, outline)
        if declares(run):
            outline.add(Cue.STEP, extent(run), run)
        elif not restricts and named is outline.inputs:
            outline.defaults += _defaults_in(run)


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
