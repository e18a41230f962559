"""What the page shows of one formula, as JSON. Only fields whose names end in `html` hold markup."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from translator.command.records import diagnostic
from translator.diagnostics import Diagnostic, TranslationError, contained
from translator.display import parts
from translator.documents.doubts import before_repair
from translator.documents.settings import Entry
from translator.formula import Formula
from translator.meaning import Symbol
from translator.meaning.analysis import shape_text
from translator.python_trees import module_tree
from translator.syntax import read_macros
from translator.web import recipes
from translator.web.drawing import drawn
from translator.web.job import Job, run
from translator.web.state import Style

Json = dict[str, Any]

_IN_THE_TABLE = ("shapes", "roles")
_LINES_OF_AN_ALTERNATIVE = 2


def formula_view(asked: Job, style: Style, files: recipes.Files) -> Json:
    job, result = run(asked)
    formula = result if isinstance(result, Formula) else None
    failure = None if isinstance(result, Formula) else result
    code, further = "", list[Diagnostic]()
    if formula:
        try:
            with contained(job.latex):
                code, further = _code(formula, style)
        except TranslationError as refusal:
            failure = refusal
    # A correction that does not fit leaves the table in place, so that it can be put right there.
    tabled = formula or _without(job, *_IN_THE_TABLE, "readings", "examples", "strict")
    shown = _before_helpers(code)
    return {
        "latex": job.latex,
        "drawn_html": _drawn(job, formula),
        "error": _diagnostic(failure.diagnostic) if failure else None,
        "symbols": [_symbol(symbol, tabled, job) for symbol in tabled.symbols] if tabled else [],
        "questions": _questions(job, result),
        "warnings": [diagnostic(guess) for guess in further],
        "notes_html": _notes(formula) if formula else [],
        "corrections": [_correction(e) | {"used": e in job.corrections} for e in asked.corrections],
        "inherited": [_correction(entry) for entry in job.inherited],
        "name": formula.name if formula else "",
        "code": code,
        "code_html": _highlighted(shown),
        "helpers_html": _highlighted(code[len(shown) :]),
        "command": recipes.command(job, style, files),
        "python": recipes.python(job, style, files),
    }


def alternatives_view(asked: Job, style: Style) -> Json:
    """Each with what it would change. They take longer than the formula, so the page asks for them after."""
    _, formula = run(asked)
    if not isinstance(formula, Formula):
        return {"alternatives": []}
    shapes, lines = _shapes(formula), _lines(formula, style)
    found = []
    for answers, other in formula._alternatives:
        new_lines = [line for line in _lines(other, style) if line not in lines]
        found.append({
            "answers": answers,
            "shapes": [shape for shape in _shapes(other) if shape not in shapes],
            "code_html": _highlighted("\n".join(new_lines[-_LINES_OF_AN_ALTERNATIVE:])),
        })  # fmt: skip
    return {"alternatives": found}


def _code(formula: Formula, style: Style) -> tuple[str, list[Diagnostic]]:
    """With what this form assumes beyond the formula's own assumptions."""
    if style.form == "optimizer":
        source, further = formula._optimizer_source(style.optimize)
        return source, list(further)
    is_module = style.form == "module"
    return formula.code(style.backend, module=is_module, checks=style.checks, optimize=style.optimize), []


def _without(job: Job, *keys: str) -> Formula | None:
    dropped = [entry for entry in job.corrections if entry.key in keys]
    result = run(job.without(dropped)).result if dropped else None
    return result if isinstance(result, Formula) else None


def _drawn(job: Job, formula: Formula | None) -> str | None:
    if formula:
        return drawn(formula._latex, formula._macros, formula._analysis)
    macros = job.macros
    for entry in job.corrections:
        with suppress(TranslationError):
            macros = read_macros(entry.value, macros) if entry.key == "macros" else macros
    return drawn(job.latex, macros)


def _notes(formula: Formula) -> list[str]:
    return [parts._note(note, formula._macros) for note in formula._analysis.notes]


def _diagnostic(found: Diagnostic) -> Json:
    notes = [{"start": note.span.start, "end": note.span.end, "text": note.text} for note in found._notes]
    return diagnostic(found) | {"notes": notes}


def _correction(entry: Entry) -> Json:
    return {"key": entry.key, "subject": entry.subject, "value": entry.value}


def _symbol(symbol: Symbol, formula: Formula, job: Job) -> Json:
    subjects = {key: _subject(symbol, formula, job, key) for key in _IN_THE_TABLE}
    return {
        "name": symbol.name,
        "role": symbol.role,
        "shape": symbol.shape,
        "shape_text": shape_text(symbol),
        "reason": symbol.reason,
        # A symbol that was made random is no argument any more, but that choice can be changed again.
        "part": None if subjects["roles"] else _part(symbol, formula),
        "subjects": {key: subject or symbol.name for key, subject in subjects.items()},
    }


def _part(symbol: Symbol, formula: Formula) -> str | None:
    """What the table says in place of a role, where the user has none to choose."""
    if symbol.role == "random":
        return "generator"
    if symbol in formula.inputs or symbol.role == "size":
        return None
    return "result" if symbol in formula.outputs else "step"


def _subject(symbol: Symbol, formula: Formula, job: Job, key: str) -> str | None:
    r"""An edit replaces the entry that the symbol has, however that spells it: `\gamma` or `gamma`."""
    for entry in (*job.corrections, *job.inherited):
        with suppress(KeyError, TranslationError):
            if entry.key == key and entry.subject and formula.symbol(entry.subject) == symbol:
                return entry.subject
    return None


def _questions(job: Job, result: Formula | TranslationError) -> list[Json]:
    """The open assumptions, and those that were settled, which keep their place and their other answers."""
    answers = {entry.subject: entry.value for entry in job.corrections if entry.key == "readings"}
    still_open = result.assumptions if isinstance(result, Formula) else (result.diagnostic,)
    unsettled = _without(job, "readings", "strict")
    before = {guess.question: guess for guess in unsettled.assumptions} if unsettled else {}
    now = {guess.question: guess for guess in still_open if guess.question}
    mended = job.equation._source.repair if job.equation else None
    found = []
    for question, guess in (before | now).items():
        if question in now or question in answers:
            placed = before_repair(guess, mended) if mended else guess
            choices = dict.fromkeys([*before.get(question, guess).choices, *guess.choices])
            taken = answers.get(question, guess.choices[0])
            record = diagnostic(replace(placed, choices=tuple(choices | {taken: None})))
            found.append(record | {"taken": taken, "settled": question in answers})
    return found


def _shapes(formula: Formula) -> list[str]:
    return [f"{symbol.name}: {shape_text(symbol)}" for symbol in formula.inputs if shape_text(symbol) != "-"]


def _lines(formula: Formula, style: Style) -> list[str]:
    """The function's arithmetic. A blank line parts it from the preparing of the arguments."""
    try:
        code = formula.code(style.backend, checks=False, optimize=style.optimize)
    except TranslationError:
        return []
    body = re.split(r":\n(?= )", parts._definition(formula.name, code), maxsplit=1)[-1]
    return [line.partition("  #")[0].strip() for line in body.split("\n\n", 1)[-1].splitlines()]


def _before_helpers(code: str) -> str:
    """A module ends with its private helpers, which are the same for every formula. The page folds them."""
    public = [node for node in module_tree(code).body if not getattr(node, "name", "_").startswith("_")]
    return "".join(line + "\n" for line in code.split("\n")[: public[-1].end_lineno]) if public else code


def _highlighted(code: str) -> str:
    return highlight(code, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)) if code else ""
