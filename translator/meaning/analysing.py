"""`analyse`: from a text and its options to an Analysis."""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from functools import partial

from translator.diagnostics import NOWHERE, Note, TranslationError, error
from translator.ir.nodes import Program
from translator.ir.reserved import RESERVED
from translator.limits import stack_room
from translator.meaning.analysis import Analysis, Options, Symbol
from translator.meaning.attempt import Attempt, Task
from translator.meaning.borrowing import borrow, defined_words
from translator.meaning.boxes.outlining import outline_of
from translator.meaning.boxes.spellings import respelt
from translator.meaning.boxes.updates import as_update_rule
from translator.meaning.choices.questions import Answers, Choices
from translator.meaning.rivals import Rivals
from translator.meaning.settling import Settled, best_reading, budget_of, settle
from translator.meaning.snippets import Context
from translator.meaning.symbols.examples import Examples
from translator.meaning.symbols.keys import Keys, read_key
from translator.meaning.vocabulary.habits import is_parameter
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.surface import show
from translator.syntax import Macros, parse
from translator.syntax.boxes import is_box, parse_box


def analyse(latex: str, options: Options, macros: Macros | None, context: Context) -> Analysis:
    box = parse_box(latex, macros) if is_box(latex) else None
    outline = outline_of(box, context) if box else None
    items, macros = (outline.items, box.macros) if box and outline else parse(latex, macros)
    _check_name(options.name)
    task = Task(latex, items, Keys(options, macros), options.name, outline=outline)
    if context:
        task = replace(task, words=defined_words(context, macros))
        own = task.prepared(Choices(options.readings))
        listed = outline.given if outline else set()
        cited = outline.cited if outline else ""
        borrowed = borrow(
            own, context, macros, len(latex + cited), task.keys.names() | listed, far=not outline
        )
        task = replace(task, borrowed=replace(borrowed, text=cited + borrowed.text))
    if task.keys.examples.shapes:
        task.keys.examples.parameters = _parameters(task, options.readings)
    settled = settle(task, options.readings)
    analysis = _analysis(settled, macros)
    analysis = replace(analysis, lenders=settled.attempt.lenders, is_objective=settled.attempt.is_objective)
    _check_readings(settled.attempt.choices, analysis)
    if options.strict and analysis.assumptions:
        raise TranslationError(analysis.assumptions[0])
    return replace(analysis, is_strict=options.strict)


def _parameters(task: Task, given: Answers) -> set[str]:
    """The examples without batch axes: those that are parameters when the formula is read alone."""
    keys = copy(task.keys)
    keys.examples = Examples({}, None)
    unaided = best_reading(replace(task, keys=keys), given, budget_of(task)).attempt
    if unaided.failure:
        return {
            text for text in task.keys.examples.shapes if is_parameter(keys.by_text[text].name or Name(""))
        }
    symbols = {text: unaided.assembly.symbol(keys.by_text[text]) for text in task.keys.examples.shapes}
    return {text for text, symbol in symbols.items() if symbol and symbol.role == "parameter"}


def _analysis(settled: Settled, macros: Macros | None) -> Analysis:
    assembly = settled.attempt.assembly

    def symbol(key: str) -> Symbol:
        read = read_key(key, macros)
        if settled.attempt.task.outline and respelt(read.run) != read.run:
            read = read_key(show(respelt(read.run)), macros)
        if found := assembly.symbol(read):
            return found
        raise KeyError(key)

    symbols, notes = tuple(assembly.symbols.values()), tuple(settled.attempt.choices.notes)
    rivals = Rivals(settled, partial(_analysis, macros=macros))
    return Analysis(
        assembly.program,
        symbols,
        assembly.inputs,
        assembly.outputs,
        notes,
        symbol,
        rivals,
        partial(_as_loop, settled.attempt),
    )


def _as_loop(attempt: Attempt) -> Program:
    """Its `remarks` are the guesses that it takes beyond the formula's own."""
    outline = attempt.task.outline and as_update_rule(attempt.task.outline)
    keys = copy(attempt.task.keys)
    keys.outputs = ()
    with stack_room():
        task = replace(attempt.task, keys=keys, outline=outline, as_loop=True)
        program = settle(task, {**attempt.choices.forced, **attempt.choices.given}).attempt.assembly.program
    guesses = outline.guesses if outline else []
    return replace(program, remarks=tuple(f"{guess.subject}: taken as {guess.answer}" for guess in guesses))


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


def _check_readings(choices: Choices, analysis: Analysis) -> None:
    offered = choices.offered() if choices.given else {}
    for question, answer in choices.given.items():
        if question not in offered:
            notes = tuple(
                Note(NOWHERE, f"an open question: {guess.question}") for guess in analysis.assumptions
            )
            help = "copy the question from an assumption"
            raise error("unknown-key", f"the formula raises no question {question!r}", help=help, notes=notes)
        if answer not in tuple(offered[question]):
            help = f"choose from: {', '.join(offered[question])}"
            raise error("bad-option", f"{answer!r} does not answer {question!r}", help=help)
