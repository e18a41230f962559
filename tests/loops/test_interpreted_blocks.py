"""The interpreter is the reference for loops too, so it is held to loops written out in NumPy."""

import numpy as np
import pytest
from loops.programs import CASES, drawing

from translator import TranslationError
from translator.ir.interpreter import interpret
from translator.symbolic import to_sympy


@pytest.mark.parametrize("steps", [5, 1, 0])
@pytest.mark.parametrize("name", CASES)
def test_blocks_are_run_as_written(name, steps):
    case = CASES[name]
    for seed in range(3):
        values = case.values(seed=seed, T=steps)
        if name == "for_each" and not steps:
            continue  # An empty softmax has no value.
        results = interpret(case.program, values).values()
        for ours, wanted in zip(results, case.reference(**values), strict=True):
            assert ours.shape == np.shape(wanted)
            np.testing.assert_allclose(ours, wanted)


def test_an_input_that_is_left_out_takes_its_default():
    case = CASES["elman"]
    values = case.values() | {"h_0": np.zeros(3)}
    ours = interpret(case.program, {name: value for name, value in values.items() if name != "h_0"})
    np.testing.assert_allclose(ours["h"], case.reference(**values)[0])


def test_each_step_draws_afresh_from_the_generator():
    ours = interpret(drawing("normal"), {"x": np.ones(3), "T": 4, "rng": np.random.default_rng(5)})
    wanted = np.random.default_rng(5).standard_normal((4, 3))
    np.testing.assert_allclose(ours["draws"], wanted)
    np.testing.assert_allclose(ours["total"], 1 + wanted.sum(0))


def test_sympy_refuses_a_loop():
    with pytest.raises(TranslationError, match="SymPy cannot take a loop") as raised:
        to_sympy(CASES["elman"].program)
    assert raised.value.diagnostic.code == "not-supported"
