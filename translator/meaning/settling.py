"""The best reading of a text, with as much of its document's context as fits."""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from translator.diagnostics import Diagnostic, TranslationError
from translator.limits import MAX_ATTEMPTS
from translator.meaning.attempt import Attempt, Task
from translator.meaning.borrowing import Borrowed
from translator.meaning.choices.questions import Answers
from translator.meaning.choices.search import is_strained, search
from translator.meaning.ranks.rows import POINTWISE
from translator.meaning.statements.independence import independent_parts
from translator.meaning.vocabulary.surface import extent

_CHARACTERS_SEARCHED = 25_000  # in all further attempts together, so that the search is bounded by size


class Settled(NamedTuple):
    """`repaired` says that the cheapest answers did not work."""

    attempt: Attempt
    repaired: bool


def budget_of(task: Task) -> int:
    return min(
        MAX_ATTEMPTS, _CHARACTERS_SEARCHED // max(extent(task.items).end - extent(task.items).start, 1)
    )


def best_reading(task: Task, given: Answers, budget: int) -> Settled:
    """It has a failure if no reading works."""
    parts = independent_parts(task.items) if budget and _stands_alone(task) else []
    if len(parts) < 2:
        first, best = search(partial(Attempt, task, given), budget)
        return Settled(best, first.failure is not None)
    # Each part has its own budget, so a long text is searched as well as a short one, in linear time.
    first = Attempt(task, given, {})
    if not first.failure and not is_strained(first):
        return Settled(first, False)
    forced: dict[str, str] = {}
    for part in (replace(task, items=items) for items in parts):
        forced |= search(partial(Attempt, part, given), budget_of(part))[1].choices.forced
    whole = Attempt(task, given, forced) if forced else first
    better = not whole.failure and (first.failure or whole.cost < first.cost)
    return Settled(whole if better else first, first.failure is not None)


def _stands_alone(task: Task) -> bool:
    return (
        not (task.keys.by_text or task.keys.scan or task.outline or task.as_loop)
        and task.borrowed == Borrowed()
    )


def settle(task: Task, given: Answers) -> Settled:
    """Context that contradicts the equation is dropped, a little at a time."""
    dropped: list[str] = []
    while True:
        borrowed = task.borrowed
        # A stale declaration of the result is likelier than an unusual reading.
        fresh = [declaration for declaration in borrowed.declarations if not declaration.of_result]
        stale = len(fresh) < len(borrowed.declarations)
        settled = best_reading(task, given, 0 if stale else budget_of(task))
        failure = settled.attempt.failure
        if failure is None and settled.repaired and borrowed.declarations:
            failure = _misfit_of_context(task, given, settled.attempt)
        if failure is None:
            break
        if borrowed == Borrowed():
            raise _with_batch_advice(task, given, failure) from None
        kept = (
            replace(borrowed, declarations=fresh)
            if stale
            else _without_culprits(borrowed, failure.diagnostic)
        )
        dropped += [e.origin for e in borrowed.equations if e not in kept.equations]
        dropped += [d.origin for d in borrowed.declarations if d not in kept.declarations]
        task = replace(task, borrowed=kept)
    if dropped:
        settled.attempt.choices.note(
            f"dropped what does not fit the equation, from {', '.join(dict.fromkeys(dropped))}"
        )
    return settled


def _misfit_of_context(task: Task, given: Answers, repaired: Attempt) -> TranslationError | None:
    """Why the usual reading fails, if only a shape from elsewhere has forced an unusual operator."""
    if POINTWISE not in repaired.choices.forced.values():
        return None
    alone = Attempt(replace(task, borrowed=replace(task.borrowed, declarations=[])), given, {})
    return None if alone.failure else Attempt(task, given, {}).failure


def _without_culprits(borrowed: Borrowed, failure: Diagnostic) -> Borrowed:
    marks = [failure.start, *(note.span.start for note in failure._notes)]
    equations = [e for e in borrowed.equations if not e.span.start <= failure.start < e.span.end]
    blamed = [d for d in borrowed.declarations if any(d.span.start <= mark < d.span.end for mark in marks)]
    if blamed:
        return replace(borrowed, declarations=[d for d in borrowed.declarations if d is not blamed[-1]])
    if len(equations) < len(borrowed.equations):
        return replace(borrowed, equations=equations)
    if borrowed.declarations and failure.code in ("shape-mismatch", "unknown-size"):
        return replace(borrowed, declarations=[])
    return replace(borrowed, equations=[]) if borrowed.equations else Borrowed()


def _with_batch_advice(task: Task, given: Answers, failure: TranslationError) -> TranslationError:
    """Say so if a shape fits once its first axis is taken for a batch."""
    shapes, diagnostic = task.keys.shapes, failure.diagnostic
    arrays = [text for text, shape in shapes.items() if shape and diagnostic.code == "shape-mismatch"]
    alike = [
        [text for text in arrays if shapes[text][0] == size]
        for size in dict.fromkeys(shapes[t][0] for t in arrays)
    ]
    for texts in [*alike, *([text] for text in arrays)][: budget_of(task) // 2]:
        keys = copy(task.keys)
        keys.shapes = shapes | {text: shapes[text][1:] for text in texts}
        attempt = Attempt(replace(task, keys=keys), given, {})
        if attempt.failure:
            continue
        symbols = [attempt.assembly.symbol(keys.by_text[text]) for text in texts]
        if all(symbol and symbol.role == "data" and symbol.rank for symbol in symbols):
            names = " and ".join(texts)
            advice = f"if the first axis of {names} is a batch, leave it out: a shape is one sample's"
            help = f"{diagnostic.help}; or, {advice}" if diagnostic.help.endswith("fits") else advice
            return TranslationError(replace(diagnostic, help=help))
    return failure
