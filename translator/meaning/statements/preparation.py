"""From the surface tree to clauses, through the rewrites that need no knowledge of symbols."""

from __future__ import annotations

from collections.abc import Container

from translator.meaning.statements.clauses import Clauses, split_clauses
from translator.meaning.statements.declarations import from_brace
from translator.meaning.statements.ellipses import continue_patterns
from translator.meaning.statements.tidy import primes_as_transposes, tidy
from translator.meaning.statements.words import Words
from translator.meaning.vocabulary.readings import Readings
from translator.meaning.vocabulary.surface import descend, sign
from translator.syntax.tree import Brace, Run


def prepare(run: Run, keyed: Container[str], readings: Readings) -> Clauses:
    words = Words(readings, keyed)
    words.survey(run)
    braces: list[Brace] = []
    run = tidy(words.join(run), braces)
    run = primes_as_transposes(run, readings)
    if any(sign(item) == "dots" for item in descend(run)):
        run = continue_patterns(run)
    clauses = split_clauses(run, readings)
    clauses.declarations += filter(None, map(from_brace, braces))
    return clauses
