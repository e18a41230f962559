"""Whatever the text, the outcome is code that compiles or a TranslationError."""

from collections import Counter
from itertools import cycle

from hunting.effort import SEED, scaled
from hunting.mutations import TARGETS, mutants, outcome


def test_mutants_of_good_formulas():
    outcomes = Counter()
    for latex, target in zip(mutants(scaled(1_500), SEED), cycle(TARGETS)):
        try:
            outcomes[outcome(latex, [target])] += 1
        except Exception as failure:
            raise AssertionError(f"failed on {latex!r}") from failure
    # Mutants that all died in the parser would say nothing about the later passes.
    assert outcomes["code"] > outcomes.total() / 20
