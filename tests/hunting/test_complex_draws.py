"""Generated programs, given complex arrays: right or refused, and never stopped at the call if declared."""

import numpy as np
import pytest
from backends.running import call
from hunting.effort import examples
from hunting.programs import random_program
from hunting.recurrences import random_box, random_recurrence
from hunting.terms import NotReal
from hypothesis import event, given, strategies

import translator

choices = strategies.randoms(use_true_random=False, note_method_calls=False)
programs = choices.map(random_program)
loops = choices.map(random_recurrence) | choices.map(random_box)


def check(program, backends, declared):
    rng = np.random.default_rng(program.seed)
    sample, parts = program.sample(rng), program.sample(rng)
    keys = [key for key in sample if rng.random() < 0.6]
    sample |= {key: np.asarray(sample[key] + 0.3j * parts[key]) for key in keys}
    stated = {"examples": {key: sample[key] for key in keys}, "batch_axes": 0} if declared and keys else {}
    try:
        formula = translator.translate(program.latex, **program.options, **stated)
        functions = [(b, formula.compile(b, optimize=o)) for b in backends for o in (False, True)]
    except translator.TranslationError as failure:
        assert "complex" in str(failure) or "real numbers" in str(failure)
        event("refused")
        return
    try:
        results = program.results(sample)
    except NotReal:
        if declared and r"\langle" in program.latex:
            return  # the formula then has a conjugate, which the generator lacks
        results = None
    values = {formula.symbol(key).name: value for key, value in sample.items()}
    if rng.random() < 0.5:
        values = {name: value if value.ndim else value.item() for name, value in values.items()}
    outputs = {formula.symbol(array.key).name: array.key for array, _ in program.statements}
    for backend, function in functions:
        try:
            found = call(function, backend, values)
        except (TypeError, RuntimeError, ValueError):
            if declared:
                raise
            event("raised")
            continue
        assert results is not None, f"{backend} takes a complex number for a real one"
        event("right")
        for result, symbol in zip(found, formula.outputs, strict=True):
            np.testing.assert_allclose(result, results[outputs[symbol.name]], 1e-6, 1e-8, err_msg=backend)


pytestmark = [
    pytest.mark.parametrize("declared", [False, True]),
    pytest.mark.filterwarnings("error:Casting complex values to real"),
]


@examples(120)
@given(program=programs)
def test_numpy_and_torch(program, declared):
    check(program, ("numpy", "torch"), declared)


@examples(8)
@given(program=programs)
def test_jax(program, declared):
    check(program, ("jax",), declared)


@examples(30)
@given(program=loops)
def test_loops(program, declared):
    check(program, ("numpy", "torch"), declared)
