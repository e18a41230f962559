"""From LaTeX to a callable, against SymPy's ANTLR parser and lambdify, on formulas that both can read."""

import time
from itertools import count

import numpy as np
import sympy
from sympy.parsing.latex import parse_latex

import translator
from benchmarks.measuring import Target, figure, geometric_mean, table

ROUNDS = 15
# Each round puts another number in place of N, so that no cache on either side has seen the formula.
FORMULAS = {
    "logistic": r"\frac{N}{1 + \exp(-z)}",
    "quadratic root": r"\frac{-b + \sqrt{b^2 - N a c}}{2 a}",
    "Gaussian": r"\frac{1}{s \sqrt{N}} \exp(-\frac{(x - m)^2}{2 s^2})",
    "polynomial": r"a x^3 + b x^2 + c x + N",
    "damped wave": r"a \exp(-k t) \cos(w t + N)",
    "distance": r"\sqrt{(x - a)^2 + (y - b)^2} / N",
}
VALUES = {"a": 0.5, "b": 90.0, "c": 0.1, "k": 0.3, "m": 0.2, "s": 1.5, "t": 0.7, "w": 2.0}
VALUES |= {"x": 0.9, "y": 0.6, "z": 0.8}


def ours(latex):
    formula = translator.translate(latex)
    return formula.compile("numpy"), [symbol.name for symbol in formula.inputs]


def theirs(latex):
    expression = parse_latex(latex)
    symbols = sorted(expression.free_symbols, key=str)
    return sympy.lambdify(symbols, expression, "numpy"), list(map(str, symbols))


def run(options):
    numbers, cells, ratios = count(3), [], []
    for name, template in FORMULAS.items():
        times = {ours: [], theirs: []}
        for _ in range(ROUNDS):
            latex, results = template.replace("N", str(next(numbers))), []
            for route, taken in times.items():
                start = time.process_time()
                function, arguments = route(latex)
                taken.append(time.process_time() - start)
                results.append(function(*(VALUES[argument] for argument in arguments)))
            np.testing.assert_allclose(*results, err_msg=latex)
        here, there = min(times[ours]), min(times[theirs])
        ratios.append(there / here)
        cells.append([name, figure(here * 1e3), figure(there * 1e3), figure(there / here)])
    table(["LaTeX to callable", "tex2tensor, ms", "SymPy, ms", "Times faster"], cells)
    return [Target("LaTeX to callable, times faster than SymPy", geometric_mean(ratios), 5, at_most=False)]
