"""Generated programs with no shapes given are right, flagged, or refused: never silently wrong."""

import numpy as np
from hunting.effort import examples
from hunting.programs import random_program
from hypothesis import given, strategies

import translator

programs = strategies.randoms(use_true_random=False, note_method_calls=False).map(random_program)


def outcome(program):
    sample = program.sample(np.random.default_rng(program.seed))
    try:
        formula = translator.translate(program.bare)
        values = {formula.symbol(key).name: value for key, value in sample.items()}
        expected = {formula.symbol(key).name: value for key, value in program.results(sample).items()}
    except (translator.TranslationError, KeyError):
        return "refused"
    if values.keys() != {symbol.name for symbol in formula.inputs if symbol.role != "function"}:
        return "other inputs"
    try:
        with np.errstate(all="ignore"):
            results = formula.compile()(**values)
    except ValueError:
        return "refused by the checks"
    pairs = zip(formula.outputs, results if isinstance(results, tuple) else [results], strict=True)
    if all(
        np.shape(ours) == expected[s.name].shape and np.allclose(ours, expected[s.name]) for s, ours in pairs
    ):
        return "right"
    return "flagged" if formula.assumptions else "silently wrong"


@examples(300)
@given(programs)
def test_none_is_silently_wrong(program):
    assert outcome(program) != "silently wrong"
