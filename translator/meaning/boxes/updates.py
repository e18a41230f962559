r"""A box as an optimizer sees it: the gradient of a batch's loss is given, and there is always a loop.

g \gets \frac{1}{m} \nabla_\theta \sum_i L(f(x_i; \theta), y_i)   ->   g ← ∇L(θ)
"""

from __future__ import annotations

from dataclasses import replace

from translator.diagnostics import Span
from translator.meaning.boxes.spellings import as_number, is_projection
from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.derivatives import is_d
from translator.meaning.vocabulary.names import Name, stem_of
from translator.meaning.vocabulary.notation import (
    ADDITIVE,
    ARGUMENT_SEPARATORS,
    DEFINES,
    SEPARATORS,
    is_binder,
    is_expectation,
    names_in,
)
from translator.meaning.vocabulary.outline import LOOPS, Cue, Guess, Line, Outline
from translator.meaning.vocabulary.surface import (
    at,
    bottom_up,
    bracket,
    core,
    descend,
    extent,
    has,
    is_letter,
    only,
    runs_within,
    scripts_of,
    show,
    sign,
    spell,
    split,
    trimmed,
    unwrap,
    whole_number,
    word,
)
from translator.syntax.tree import Fraction, Group, Item, Run, Scripted, Sign, Word


def as_update_rule(box: Outline) -> Outline:
    """Its `guesses` are only those that are new."""
    outline = replace(box, lines=list(box.lines), guesses=[], lengths=[])
    outline.rewrite(lambda run: with_plain_gradients(_unprojected(run, outline), box))
    outline.lines += _numbers(box)
    if _is_one_step(outline):
        steps = [line for line in outline.lines if line.cue is not Cue.RETURN]
        span = extent(outline.items)
        outline.inputs = []  # the states of one step are no arguments of all
        outline.lines = [Line(Cue.LOOP, span), *steps, Line(Cue.END, span)]
    return outline


def _is_one_step(outline: Outline) -> bool:
    """It has no loop, or only such as follow the gradient and take none."""
    blocks = [n for n, line in enumerate(outline.lines) if line.cue in (*LOOPS, Cue.PROCEDURE)]
    runs = ((n, run) for n, line in enumerate(outline.lines) for run in line.runs)
    gradients = [n for n, run in runs if any(sign(item) in ("nabla", "partial") for item in descend(run))]
    return not blocks or max(gradients, default=blocks[0]) < blocks[0]


def _numbers(box: Outline) -> list[Line]:
    """Declares the settings to be numbers, though they could be arrays in a function."""
    stems = ((item, stem_of(item)) for item in descend(box.items))
    items = [item for item, stem in stems if stem and stem.is_just(LETTERS.hyperparameter)]
    bases = {id(item.base) for item in items if type(item) is Scripted}
    varying = box.assigned | {stem_of(item) for item in items if names_in(scripts_of(item)[0])}
    settings = (item for item in items if id(item) not in bases and stem_of(item) not in varying)
    unraised = (
        replace(item, sup=None) if type(item) is Scripted and item.sub else core(item) for item in settings
    )
    return [
        Line(Cue.STEP, item.span, (as_number(item),)) for item in {spell((i,)): i for i in unraised}.values()
    ]


def _unprojected(run: Run, outline: Outline) -> Run:
    """A projection of the new value onto a set that only has a name is left to the caller."""
    left, *right = split(trimmed(run), DEFINES)
    if len(right) != 1 or len(right[0]) != 2 or not is_projection(right[0][0]):
        return run
    (projection, call), onto = right[0], scripts_of(right[0][0])[0]
    if type(call) is not Group or not stem_of(only(onto)):
        return run
    answer = "all of space: to keep to a smaller set, project after each step"
    outline.guesses.append(Guess(f"the set {show(onto)}", projection.span, answer))
    return (*run[: len(left) + 1], *split(call.body, (",",))[0])


def with_plain_gradients(run: Run, box: Outline) -> Run:
    if all(sign(item) != "nabla" and not _names_a_gradient(item, box) for item in descend(run)):
        return run
    variables = {stem for stem in box.assigned if stem.letter in LETTERS.optimised}

    def term_by_term(inner: Run) -> Run:
        changed: list[Item] = []
        end = -1
        for term in split(inner, ADDITIVE | DEFINES | SEPARATORS):
            end += len(term) + 1
            is_target = sign(at(inner, end)) in DEFINES
            changed += [*(term if is_target else _plain_term(term, variables, box)), *inner[end : end + 1]]
        return tuple(changed)

    return bottom_up(run, term_by_term)


def _names_a_gradient(item: Item, box: Outline) -> bool:
    """As a function would, in a box that writes no derivative."""
    is_named = "grad" in word(item) or is_letter(item, LETTERS.gradient)
    return is_named and all(sign(other) not in ("nabla", "partial") for other in descend(box.items))


def _plain_term(term: Run, variables: set[Name], box: Outline) -> Run:
    """Factors that stand before the mean of the gradients stay."""
    if len(term) == 2 and _names_a_gradient(term[0], box) and (call := bracket(term[1])):
        return _gradient_at(call.body, variables, extent(term)) or term
    place = next((n for n, item in enumerate(term) if sign(core(item)) == "nabla"), None)
    if place is None or scripts_of(term[place])[1] or _is_scaled(term[place + 1 :]):
        return term
    start = place
    while start and is_binder(term[start - 1]):
        start -= 1
    is_summed = start < place or is_binder(at(term, place + 1))
    start -= bool(start and is_summed and _is_reciprocal(term[start - 1]))
    by = scripts_of(term[place])[0]
    subject = term[place + 1 :]
    is_simple = len(subject) <= 2 and stem_of(at(subject, 0)) and not any(map(_has_call, subject[1:]))
    gradient = _gradient_at(subject, {s for item in by if (s := stem_of(item))} or variables, extent(term))
    return (
        (*term[:start], *gradient)
        if gradient and (is_summed or not is_simple or _is_labelled(subject, by))
        else term
    )


def _is_scaled(subject: Run) -> bool:
    r"""Other factors may follow the gradient, as in `\nabla f(x) / c`."""
    first = at(subject, 0)
    binds = is_binder(first) or _is_reciprocal(first) or (first and is_expectation(first, at(subject, 1)))
    return not binds and len(subject) > (2 if stem_of(first) else 1)


def _has_call(item: Item) -> bool:
    return any(bracket(inner) for inner in descend(item.body)) if type(item) is Group else False


def _is_labelled(subject: Run, by: Run) -> bool:
    r"""The point is the subscript of the function, as in `L_\theta(x)`."""
    return bool(by) and stem_of(by[0]) in map(stem_of, scripts_of(subject[0])[0])


def _is_reciprocal(item: Item | None) -> bool:
    return type(item) is Fraction and whole_number(item.numerator) == 1 and not is_d(at(item.denominator, 0))


def _gradient_at(subject: Run, variables: set[Name], span: Span) -> Run:
    """Empty unless the subject holds one of the variables, always alike, and only as a whole argument."""
    holders = (group.body for item in descend(subject) if (group := bracket(item)) and item is group)
    scripts = (scripts_of(item)[0] for item in descend(subject) if not is_binder(item))
    arguments = [
        only(unwrap(part, ("",)))
        for run in (subject, *holders, *scripts)
        for part in split(run, ARGUMENT_SEPARATORS)
    ]
    points = [item for item in arguments if item and stem_of(item) in variables]
    if len({stem_of(item) for item in points}) > 1:  # x may be a parameter's name, but beside θ it is data
        points = [
            item for item in points if (stem := stem_of(item)) and stem.letter not in LETTERS.data_argument
        ]
    stems = {stem_of(item) for item in points}
    uses = sum(stem_of(item) in stems for run in runs_within(subject) for item in run if item is core(item))
    if len({spell((item,)) for item in points}) != 1 or uses != len(points) or has(subject, ("mid",)):
        return ()
    return Sign(span, "nabla"), Word(span, "loss"), Group(span, "(", (points[0],))
