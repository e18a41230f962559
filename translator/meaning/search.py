"""The search over whole readings: the cheapest first, then its neighbours, within a budget."""

from __future__ import annotations

import heapq
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from translator.diagnostics import NOWHERE, Diagnostic, Note, TranslationError, error
from translator.ir.reserved import RESERVED
from translator.limits import MAX_ATTEMPTS, MAX_CHARACTERS, stack_room
from translator.meaning.analysis import Analysis, Options, Symbol
from translator.meaning.attempt import Attempt
from translator.meaning.borrowing import Borrowed, borrow
from translator.meaning.finishing.assembly import Assembly
from translator.meaning.snippets import Context
from translator.meaning.statements.preparation import prepare
from translator.meaning.symbols.keys import Keys, find, read_key
from translator.meaning.vocabulary.readings import CAP, Readings
from translator.syntax import Macros, parse
from translator.syntax.tree import Run

_WORTH_RETRYING = ("shape-mismatch", "unknown-size")


def analyse(latex: str, options: Options, macros: Macros | None, context: Context) -> Analysis:
    items, macros = parse(latex, macros)
    _check_name(options.name)
    search = _Search(latex, items, options, Keys(options, macros))
    borrowed = Borrowed()
    if context:
        own = prepare(items, search.keys.spellings(), Readings(options.readings, {}))
        borrowed = borrow(own, context, macros, len(latex), search.keys.names())
    attempt, assembly = search.with_context(borrowed)
    analysis = _analysis(attempt, assembly, macros)
    if options.readings:
        analysis.find_assumptions()
        _check_questions(options.readings, attempt.readings)
    if options.strict and analysis.assumptions:
        raise TranslationError(analysis.assumptions[0])
    return analysis


class _Search:
    def __init__(self, latex: str, items: Run, options: Options, keys: Keys) -> None:
        self.latex, self.items, self.options, self.keys = latex, items, options, keys
        # Long formulas get fewer attempts, so that the whole search is bounded by size.
        self.budget = min(MAX_ATTEMPTS, MAX_CHARACTERS // 8 // len(latex))

    def with_context(self, borrowed: Borrowed) -> tuple[Attempt, Assembly]:
        """Context that contradicts the equation is dropped, a little at a time."""
        dropped: list[str] = []
        while True:
            # A stale declaration of the result is likelier than an unusual reading.
            stale = [d for d in borrowed.declarations if d.of_result]
            try:
                attempt, assembly = self._best(borrowed, 0 if stale else self.budget)
            except TranslationError as failure:
                if borrowed == Borrowed():
                    raise self._with_batch_advice(failure) from None
                fresh = replace(borrowed, declarations=[d for d in borrowed.declarations if d not in stale])
                kept = fresh if stale else _without_culprits(borrowed, failure.diagnostic)
                gone = [e.origin for e in borrowed.equations if e not in kept.equations]
                dropped += gone + [d.origin for d in borrowed.declarations if d not in kept.declarations]
                borrowed = kept
            else:
                if dropped:
                    attempt.readings.note(
                        f"dropped what does not fit the equation, from {', '.join(dict.fromkeys(dropped))}"
                    )
                return attempt, assembly

    def _best(self, borrowed: Borrowed, budget: int) -> tuple[Attempt, Assembly]:
        queue: list[tuple[int, list[tuple[str, str]]]] = [(0, [])]
        seen: set[tuple[tuple[str, str], ...]] = set()
        first: TranslationError | None = None
        for _ in range(budget + 1):
            if not queue:
                break
            spent, forced = heapq.heappop(queue)
            attempt = Attempt(self.latex, borrowed, self.keys, Readings(self.options.readings, dict(forced)))
            try:
                return attempt, self._run(attempt)
            except TranslationError as failure:
                first = first or failure
                borrowed_at_fault = failure.diagnostic.start > len(self.latex)
                if failure.diagnostic.code not in _WORTH_RETRYING or not budget or borrowed_at_fault:
                    continue
            attempt.find_rivals(succeeded=False)
            for cost, change in _changes(attempt.readings):
                further = sorted([*forced, change])
                if spent + cost <= CAP and tuple(further) not in seen:
                    seen.add(tuple(further))
                    heapq.heappush(queue, (spent + cost, further))
        assert first is not None
        raise first

    def _run(self, attempt: Attempt) -> Assembly:
        return attempt.run(prepare(self.items, self.keys.spellings(), attempt.readings), self.options.name)

    def _with_batch_advice(self, failure: TranslationError) -> TranslationError:
        """Say so if a shape fits once its first axis is taken for a batch."""
        shapes = self.keys.shapes
        arrays = [text for text, shape in shapes.items() if shape]
        leading = [
            [text for text in arrays if shapes[text][0] == size]
            for size in dict.fromkeys(shapes[t][0] for t in arrays)
        ]
        suspects = (
            [*leading, *([text] for text in arrays)] if failure.diagnostic.code == "shape-mismatch" else []
        )
        for texts in suspects[: self.budget // 2]:
            self.keys.shapes = {text: shape[text in texts :] for text, shape in shapes.items()}
            attempt = Attempt(self.latex, Borrowed(), self.keys, Readings(self.options.readings, {}))
            try:
                assembly = self._run(attempt)
            except TranslationError:
                continue
            found = [
                find(
                    self.keys.by_text[text], {n: s.name for n, s in assembly.symbols.items()}, assembly.stacks
                )
                for text in texts
            ]
            if all(
                name and assembly.symbols[name].role == "data" and assembly.symbols[name].rank
                for name in found
            ):
                names = " and ".join(texts)
                advice = f"if the first axis of {names} is a batch, leave it out: a shape is one sample's"
                fix = failure.diagnostic.help
                return TranslationError(
                    replace(
                        failure.diagnostic, help=f"{fix}; or, {advice}" if fix.endswith("fits") else advice
                    )
                )
        return failure


def _changes(readings: Readings) -> list[tuple[int, tuple[str, str]]]:
    return [
        (max(cost - doubt.costs[doubt.answer], 1), (doubt.question, answer))
        for doubt in readings.doubts.values()
        if doubt.retry and not readings.settled(doubt.question) and doubt.answer in doubt.costs
        for answer, cost in doubt.costs.items()
        if answer != doubt.answer
    ]


def _without_culprits(borrowed: Borrowed, failure: Diagnostic) -> Borrowed:
    marks = [failure.start, *(note.span.start for note in failure._notes)]
    equations = [e for e in borrowed.equations if not e.span.start <= failure.start < e.span.end]
    blamed = [d for d in borrowed.declarations if any(d.span.start <= mark < d.span.end for mark in marks)]
    if blamed:
        return replace(borrowed, declarations=[d for d in borrowed.declarations if d is not blamed[-1]])
    if len(equations) < len(borrowed.equations):
        return replace(borrowed, equations=equations)
    if borrowed.declarations and failure.code in _WORTH_RETRYING:
        return replace(borrowed, declarations=[])
    return replace(borrowed, equations=[]) if borrowed.equations else Borrowed()


def _analysis(attempt: Attempt, assembly: Assembly, macros: Macros | None) -> Analysis:
    length = len(attempt.latex)

    @cache
    def find_assumptions() -> tuple[Diagnostic, ...]:
        with stack_room():
            attempt.find_rivals(succeeded=True)
        found = [doubt.diagnostic() for doubt in list(attempt.readings.doubts.values()) if doubt.assumed]
        return tuple(_within(diagnostic, length) for diagnostic in sorted(found, key=lambda d: d.start))

    def symbol(key: str) -> Symbol:
        symbols = assembly.symbols
        name = find(
            read_key(key, macros), {name: symbol.name for name, symbol in symbols.items()}, assembly.stacks
        )
        if name is None:
            raise KeyError(key)
        return symbols[name]

    symbols, notes = tuple(assembly.symbols.values()), tuple(attempt.readings.notes)
    return Analysis(
        assembly.program, symbols, assembly.inputs, assembly.outputs, find_assumptions, notes, symbol
    )


def _within(diagnostic: Diagnostic, length: int) -> Diagnostic:
    """What was borrowed from elsewhere has no place in this text."""
    return diagnostic if diagnostic.end <= length else replace(diagnostic, start=0, end=0)


def _check_name(name: str | None) -> None:
    if name is not None and not (isinstance(name, str) and name.isascii() and name.isidentifier()):
        raise error(
            "bad-option",
            f"the name {name!r} is not a Python identifier",
            help="use letters, digits and underscores",
        )
    if name in RESERVED or (name or "").startswith("_"):
        raise error(
            "bad-option", f"the name {name!r} is one that the generated code needs", help="choose another"
        )


def _check_questions(given: Mapping[str, str], readings: Readings) -> None:
    for question in given:
        if question not in readings.doubts and question not in readings.checked:
            open_questions = [doubt.question for doubt in readings.doubts.values() if doubt.assumed]
            notes = tuple(Note(NOWHERE, f"an open question: {text}") for text in open_questions)
            help = "copy the question from an assumption"
            raise error("unknown-key", f"the formula raises no question {question!r}", help=help, notes=notes)
