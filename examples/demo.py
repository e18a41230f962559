"""Translate a linear layer, and run it on a batch."""

import numpy as np

import translator

formula = translator.translate(r"y = W^\top x + b")
print(formula.explain())

rng = np.random.default_rng(0)
x, W, b = rng.normal(size=(2, 4)), rng.normal(size=(4, 3)), rng.normal(size=3)
print(f"\nA batch of two samples gives\n{formula.compile()(x=x, W=W, b=b)}")
