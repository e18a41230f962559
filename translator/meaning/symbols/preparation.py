"""From the surface tree to clauses, through the rewrites that come before any symbol is known."""

from __future__ import annotations

from collections.abc import Container

from translator.meaning.choices.questions import Choices
from translator.meaning.statements.clauses import Clauses, split_clauses
from translator.meaning.statements.declarations import from_brace
from translator.meaning.statements.ellipses import continue_patterns
from translator.meaning.statements.objectives import take_objectives
from translator.meaning.statements.regrouping import regroup
from translator.meaning.statements.tidy import tidy
from translator.meaning.symbols.candidates.primes import primes_as_transposes
from translator.meaning.symbols.candidates.words import Words
from translator.meaning.vocabulary.surface import descend, sign
from translator.syntax.tree import Brace, Run


def prepare(run: Run, keyed: Container[str], choices: Choices) -> Clauses:
    words = Words(choices, keyed)
    words.survey(run)
    braces: list[Brace] = []
    run = primes_as_transposes(regroup(tidy(words.join(run), braces), choices), choices)
    if any(sign(item) == "dots" for item in descend(run)):
        run = continue_patterns(run)
    clauses = split_clauses(run, choices)
    take_objectives(clauses, choices)
    clauses.declarations += filter(None, map(from_brace, braces))
    return clauses
