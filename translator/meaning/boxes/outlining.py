"""From the tree of a box to its outline."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import reduce
from itertools import takewhile

from translator.diagnostics import Span
from translator.meaning.boxes.citing import write_out_citations
from translator.meaning.boxes.clocks import without_clocks
from translator.meaning.boxes.headers import add_header, add_results, listed_symbol, note_length
from translator.meaning.boxes.heads import (
    add_for,
    add_while,
    condition_in,
    end_in,
    with_words_apart,
    words_cannot_be_tested,
)
from translator.meaning.boxes.layers import for_one_layer
from translator.meaning.boxes.naming import (
    assign_roots,
    declare_each_step,
    drop_stray_steps,
    name_assigned_powers,
    name_local_copies,
)
from translator.meaning.boxes.outside import receive_from_outside
from translator.meaning.boxes.phrases import add_return, in_words
from translator.meaning.boxes.sentences import read_step, without_aside
from translator.meaning.boxes.strides import close_stride
from translator.meaning.boxes.talk import Part, cut_at, parts_of, words_of
from translator.meaning.choices.weights import LETTERS
from translator.meaning.snippets import Context
from translator.meaning.vocabulary.outline import Cue, Guess, Outline
from translator.meaning.vocabulary.surface import at, bracket, split, trimmed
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
    Pieces,
    Procedure,
    Repeat,
    Return,
    Step,
    While,
    Words,
)
from translator.syntax.tree import Group, Sign

_PASSES = (
    receive_from_outside,
    for_one_layer,
    without_clocks,
    name_local_copies,
    name_assigned_powers,
    drop_stray_steps,
    assign_roots,
    declare_each_step,
)


def outline_of(box: Box, context: Context) -> Outline:
    outline = Outline()
    _add_body(box.body, box, outline)
    write_out_citations(outline, box, context)
    add_results(box, outline)
    for each in _PASSES:
        each(outline)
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
            add_header(node, box, outline)
        case Step():
            read_step(node, box, outline)
        case Return():
            add_return(parts_of(without_aside(node.value, outline), box), node.span, outline)
        case Break() | Continue():
            outline.add(Cue.BREAK if type(node) is Break else Cue.CONTINUE, node.span)
        case If():
            _add_branches(node.branches, box, outline)
        case Block():
            raise in_words(node.head[0].span if node.head else node.span)
        case _:
            _add_block(node, box, outline)


def _add_block(node: For | While | Repeat | Loop | Procedure, box: Box, outline: Outline) -> None:
    stride = None
    until: list[Part] = []
    if type(node) is For:
        head, until = cut_at(_parts_in(node.head, box, outline), re.compile(r"\buntil\b", re.I))
        stride = add_for(head, node.span, outline)
    elif type(node) is Procedure:
        _add_procedure_head(node.head, node.span, box, outline)
    elif type(node) is While:
        stride = add_while(_parts_in(node.condition, box, outline), node.span, outline)
    else:
        outline.add(Cue.LOOP, node.span)
    if until and (condition := end_in(until, outline)):
        outline.add(Cue.UNTIL, node.span, condition)
    _add_body(node.body, box, outline)
    if stride:
        close_stride(stride, node.span, outline)
    if type(node) is Repeat and (condition := end_in(_parts_in(node.condition, box, outline), outline)):
        negated = (Sign(node.span, "lnot"), Group(node.span, "(", condition))
        outline.add(Cue.UNTIL, node.span, condition if node.until else negated)
    outline.add(Cue.END, node.span)


def _parts_in(pieces: Pieces, box: Box, outline: Outline) -> list[Part]:
    return with_words_apart(parts_of(without_aside(pieces, outline), box))


def _add_branches(branches: Sequence[Branch], box: Box, outline: Outline) -> None:
    first, *others = branches
    if first.condition is None:
        _add_body(first.body, box, outline)
        return
    parts = _parts_in(first.condition, box, outline)
    only_stops = not others and [type(node) for node in first.body] == [Break]
    if only_stops and words_of(parts) and not end_in(parts, outline):
        outline.guesses.append(Guess("the early stop", first.span, "never taken, since its test is in words"))
        return
    condition = condition_in(parts)
    if condition is None:
        spans = (piece.span for piece in first.condition)
        raise words_cannot_be_tested(reduce(Span.to, spans) if first.condition else first.span)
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
        note_length(part, outline)
    name = tuple(takewhile(lambda item: not bracket(item), run))
    outline.add(Cue.PROCEDURE, span, name, *((listed_symbol(part[0]),) for part in parameters if part))
