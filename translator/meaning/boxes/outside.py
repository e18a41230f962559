r"""Values that come from outside the box: data, and starts that it leaves open.

x \sim \mathcal{D}   ->   RECEIVE x          \theta \gets \text{random weights}   ->   RECEIVE θ
"""

from __future__ import annotations

from translator.meaning.boxes.phrases import listed_in
from translator.meaning.choices.weights import LETTERS
from translator.meaning.vocabulary.names import Name, stem_of
from translator.meaning.vocabulary.notation import DEFINES, SEPARATORS
from translator.meaning.vocabulary.outline import Cue, Line, Outline
from translator.meaning.vocabulary.surface import (
    at,
    bracket,
    core,
    descend,
    extent,
    has,
    last_of,
    sign,
    split,
    trimmed,
    word,
)
from translator.syntax.tree import Group, Run, Sign, Word

_BETWEEN = ("display", "and", ";", "gap")


def receive_from_outside(outline: Outline) -> None:
    variables = outline.assigned
    outline.lines = [new for line in outline.lines for new in _received(line, variables, outline)]


def _received(line: Line, variables: set[Name], outline: Outline) -> list[Line]:
    if line.cue is not Cue.STEP:
        return [line]
    statements = [_as_draw(own) for part in split(line.runs[0], _BETWEEN) if (own := trimmed(part))]
    found = [_from_outside(line._replace(runs=(own,)), variables, outline) for own in statements]
    if all(lines is None for lines in found):
        return [line._replace(runs=(_as_draw(trimmed(line.runs[0])),))]
    kept = ([line._replace(runs=(own,))] for own in statements)
    return [new for lines, own in zip(found, kept, strict=True) for new in (own if lines is None else lines)]


def _from_outside(line: Line, variables: set[Name], outline: Outline) -> list[Line] | None:
    """What stands for a line of one statement. None if it is to be carried out."""
    (run,), span = line.runs, extent(line.runs[0])
    left, *right = split(run, DEFINES)
    if len(right) == 1 and _names_a_source(left, right[0]):
        outline.doubted.append(span)
        return []
    if len(right) == 1 and _is_left_open(right[0]):
        outline.passed_over.append(span)
        return [_receiving(line, left)]
    return [_receiving(line, split(run, ("sim",))[0])] if _is_data(run, variables) else None


def _receiving(line: Line, left: Run) -> Line:
    items = (item for side in split(left, DEFINES) if side for item in listed_in(side))
    return Line(Cue.RECEIVE, line.span, tuple((item,) for item in items))


def _said(run: Run) -> list[str]:
    return run[0].text.lower().split() if run and type(run[0]) is Word else []


def _as_draw(run: Run) -> Run:
    r"""`x \gets \text{sample from } D`."""
    left, *right = split(run, DEFINES)
    words = _said(right[0]) if len(right) == 1 else []
    if words[-1:] == ["from"] and (LETTERS.drawer | LETTERS.at_random).intersection(words) and right[0][1:]:
        return (*left, Sign(run[len(left)].span, "sim"), *right[0][1:])
    return run


def _is_left_open(value: Run) -> bool:
    """Words, such as "initial guess" or "random minibatch of m points"."""
    words = _said(value)
    if type(call := last_of(value)) is Group and call.open == "(" and not call.body:  # as in Init()
        return len(value) > 1 and all(stem_of(item) for item in value[:-1])
    is_call = bracket(at(value, 1)) is not None and len(words) == 1
    return not is_call and not (LETTERS.unspecified | LETTERS.at_random).isdisjoint(words[:2])


def _names_a_source(left: Run, value: Run) -> bool:
    r"""`\nabla f(x) \gets \text{SelectBatch}(x)` says where the gradient comes from."""
    is_gradient = bool(left) and sign(core(left[0])) == "nabla" and bracket(left[-1]) is not None
    return is_gradient and len(value) == 2 and bool(word(value[0])) and bracket(value[1]) is not None


def _is_data(statement: Run, variables: set[Name]) -> bool:
    """It is drawn from a distribution that only has a name, and that nothing in the box changes."""
    left, *right = split(statement, ("sim",))
    if len(right) != 1 or not left or not right[0] or has(right[0], SEPARATORS):
        return False
    source, drawn = right[0], {stem_of(item) for item in descend(left)}
    stem, call = stem_of(source[0]), bracket(at(source, 1))
    if not stem or len(source) > 1 + bool(call):
        return False
    if call and (
        stem.base not in LETTERS.density or any(stem_of(i) not in {None, *drawn} for i in call.body)
    ):
        return False
    return variables.isdisjoint({stem_of(item) for item in descend(source)} - drawn)
