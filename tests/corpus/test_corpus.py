"""Real formulas give their references' values, from the LaTeX alone and with shapes."""

import copy
import importlib
from pathlib import Path

import numpy as np
import pytest
from corpus.cases import CASES

import translator

HERE = Path(__file__).parent
for path in sorted(HERE.glob("formulas_*.py")):
    importlib.import_module(f"corpus.{path.stem}")

# Each line is a mode, a case, and how it falls short. None may be wrong without a warning.
SHORTFALLS = {
    (mode, name): how
    for mode, name, how in map(str.split, (HERE / "shortfalls.txt").read_text().splitlines())
}


def references(case, values):
    expected = case.expect(*copy.deepcopy(list(values.values())))
    return expected if isinstance(expected, dict) else {"": expected}


def options(case, mode):
    values = case.sample(0)
    chosen = {"outputs": [key for key in references(case, values) if key]}
    if mode == "shaped":
        chosen["shapes"] = {key: np.shape(value) for key, value in values.items() if not callable(value)}
        chosen["roles"] = {key: "function" for key, value in values.items() if callable(value)}
        chosen["roles"] |= dict.fromkeys(case.batch, "data")
    return chosen


def arguments(formula, values):
    def name_of(key):
        try:
            return formula.symbol(key).name
        except KeyError:
            return None

    named = {name_of(key): value for key, value in values.items()}
    return {symbol.name: named[symbol.name] for symbol in formula.inputs if symbol.name in named}


def agrees(result, expected, batched):
    def same(ours, theirs):
        ours, theirs = np.asarray(ours, dtype=float), np.asarray(theirs, dtype=float)
        fits = ours.shape == theirs.shape or (batched and ours.shape == theirs.shape[1:])
        return fits and np.allclose(ours, theirs, rtol=1e-6, atol=1e-10)

    results = result if isinstance(result, tuple) else (result,)
    if len(expected) == 1:
        return any(same(ours, expected[0]) for ours in results)
    return all(same(*pair) for pair in zip(results, expected, strict=True))


def outcome(case, mode):
    try:
        formula = translator.translate(case.latex, **options(case, mode))
        function = formula.compile()
    except translator.TranslationError:
        return "refused"
    first = case.sample(0)
    if len(arguments(formula, first)) < len(formula.inputs):
        return "other-inputs"
    samples = [first | {key: case.sample(seed)[key] for key in case.batch} for seed in range(6)]
    expected = [list(references(case, sample).values()) for sample in samples]
    batch = first | {key: np.stack([sample[key] for sample in samples]) for key in case.batch}
    try:
        right = agrees(function(**arguments(formula, first)), expected[0], batched=False)
        if right and case.batch:
            stacked = [np.stack(values) for values in zip(*expected, strict=True)]
            right = agrees(function(**arguments(formula, batch)), stacked, batched=True)
    except ValueError as error:
        assert "shape" in str(error) or "batch axes" in str(error)
        return "rejects-inputs"
    return "right" if right else "wrong-under-an-assumption" if formula.assumptions else "silently-wrong"


@pytest.mark.parametrize("mode", ["bare", "shaped"])
@pytest.mark.parametrize("name", CASES)
def test_formula(name, mode):
    assert outcome(CASES[name], mode) == SHORTFALLS.get((mode, name), "right") != "silently-wrong"
