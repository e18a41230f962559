"""One text to translate, with the user's corrections."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from translator.diagnostics import TranslationError, contained
from translator.documents import Equation
from translator.documents.settings import Entry, macros_in, with_entries
from translator.formula import Formula, translate_in_context
from translator.meaning import Options
from translator.syntax import Macros, read_macros


@dataclass(frozen=True)
class Job:
    """`translate` takes options and further macros. `inherited` is from the top of the settings file."""

    latex: str
    macros: Macros | None
    translate: Callable[[Options, str], Formula]
    corrections: Sequence[Entry]
    inherited: Sequence[Entry] = ()
    equation: Equation | None = None

    def attempt(self) -> Formula | TranslationError:
        entries = [*self.inherited, *self.corrections]
        try:
            with contained(self.latex):
                formula = self.translate(with_entries(Options(), entries), macros_in(list(self.corrections)))
                _ = formula.assumptions  # they come lazily, and can fail too
        except TranslationError as failure:
            return failure
        return formula

    def without(self, dropped: Sequence[Entry]) -> Job:
        return replace(self, corrections=[entry for entry in self.corrections if entry not in dropped])


class Outcome(NamedTuple):
    """`job` has only the corrections that were used."""

    job: Job
    result: Formula | TranslationError


def job_alone(latex: str, corrections: Sequence[Entry], preamble: str) -> Job:
    known = read_macros(preamble) if preamble else None

    def translate(options: Options, macros: str) -> Formula:
        return translate_in_context(latex, options, read_macros(macros, known) if macros else known, ())

    return Job(latex, known, translate, corrections)


def run(job: Job) -> Outcome:
    """While a formula is edited its symbols come and go, so a correction for one that is absent waits."""
    result = job.attempt()
    if not (isinstance(result, TranslationError) and result.diagnostic.code == "unknown-key"):
        return Outcome(job, result)
    message = result.diagnostic.message
    absent = [entry for entry in job.corrections if _is_blamed(entry, message)]
    return run(job.without(absent)) if absent else Outcome(job, result)


def _is_blamed(entry: Entry, message: str) -> bool:
    """The message ends with the symbol, or with the question in quotes."""
    subject = entry.value if entry.key == "scan" else entry.subject
    spelt = repr(subject) if entry.key == "readings" else subject
    return subject is not None and message.endswith(f" {spelt}")
