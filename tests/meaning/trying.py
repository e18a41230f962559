"""Arrays with unequal axes, and short ways to run a formula on them."""

import numpy as np

import translator

RNG = np.random.default_rng(1)
A, B, W = RNG.normal(size=(5, 3)), RNG.normal(size=(5, 3)), RNG.normal(size=(4, 3))
U, V, SCORES = RNG.normal(size=3), RNG.normal(size=3), RNG.normal(size=6)
CHANCES, LABELS = RNG.uniform(0.1, 0.9, 6), np.array([0.0, 1, 1, 0, 1, 0])


def run(latex, **values):
    return translator.translate(latex).compile()(**values)


def run_on(latex, values):
    """With those of the values that the formula takes."""
    formula = translator.translate(latex)
    return formula.compile()(**{symbol.name: values[symbol.name] for symbol in formula.inputs})


def inputs(latex):
    return {symbol.name: symbol.rank for symbol in translator.translate(latex).inputs}


def functions(latex):
    return {symbol.name for symbol in translator.translate(latex).inputs if symbol.role == "function"}


def is_assumed(latex, words):
    return any(words in assumption.message for assumption in translator.translate(latex).assumptions)
