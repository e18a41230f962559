"""Pieces of LaTeX that know their own value, and the arithmetic that every notation shares.

A value is a function of one dictionary, which holds the arrays, the sizes and the indices in force.
Nothing here comes from the translator.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

# How tightly a piece holds together. A BIG one, such as a sum over an index, takes whatever follows it.
SUM, BIG, PRODUCT, RUN, SCRIPTED, ATOM = range(6)


class NotReal(Exception):
    """A complex number has met an operation that only real ones have."""


def of_reals(operation):
    def checked(*operands):
        if any(map(np.iscomplexobj, operands)):
            raise NotReal
        return operation(*operands)

    return checked


def softplus(x):
    return np.log(1 + np.exp(x)) if np.iscomplexobj(x) else np.logaddexp(0, x)


BRACKETS = ["({})", r"\left( {} \right)", r"\big( {} \big)", r"\Bigl({}\Bigr)"]
# All are bounded or grow slowly, so that nesting them keeps the numbers comparable.
FUNCTIONS = [
    (np.tanh, [r"\tanh@", r"\mathrm{tanh}@", r"\operatorname{tanh}@"]),
    (np.sin, [r"\sin@", r"\text{sin}@"]),
    (np.cos, [r"\cos@"]),
    (lambda x: 1 / (1 + np.exp(-x)), [r"\sigma@", r"\mathrm{sigmoid}@", r"\sigmoid@"]),
    (of_reals(lambda x: np.maximum(x, 0)), [r"\mathrm{ReLU}@", r"\max(0, #)", r"\max\{#, 0\}"]),
    (softplus, [r"\mathrm{softplus}@", r"\log(1 + \exp@)", r"\ln\left(\exp@ + 1\right)"]),
    (lambda x: -softplus(-x), [r"(\log \sigma@)"]),
    (lambda x: np.exp(np.tanh(x)), [r"\exp(\tanh@)"]),
]


class Term(NamedTuple):
    latex: str
    binding: int
    value: Callable


class Writer:
    """Writes terms, picking each spelling at random."""

    def __init__(self, rng):
        self.pick = rng.choice

    def bracketed(self, latex):
        return self.pick(BRACKETS).format(latex)

    def at_least(self, binding, term):
        return term.latex if term.binding >= binding else self.bracketed(term.latex)

    def combined(self, template, binding, operation, *parts):
        """`parts` are terms, each with the binding that its place, "#" in the template, demands."""
        pieces = template.split("#")
        texts = [self.at_least(least, term) for term, least in parts]
        latex = "".join(piece + text for piece, text in zip(pieces, [*texts, ""], strict=True))
        return Term(latex, binding, lambda at: operation(*(term.value(at) for term, _ in parts)))

    def number(self):
        text = self.pick(["2", "3", "0.5", "1.5", "10"])
        return Term(text, RUN, lambda at: float(text))

    def added(self, left, right):
        template, operation = self.pick([("# + #", np.add), ("# - #", np.subtract), ("#+#", np.add)])
        return self.combined(template, SUM, operation, (left, SUM), (right, BIG))

    def negated(self, term):
        return self.combined("-#", SUM, np.negative, (term, BIG))

    def multiplied(self, left, right, operation=np.multiply, signs=(r"\cdot",)):
        sign = self.pick(["", "", r"\,", *signs])
        if sign in signs:
            return self.combined(f"# {sign} #", PRODUCT, operation, (left, PRODUCT), (right, RUN))
        if right.latex[0].isdigit():
            right = right._replace(binding=SUM)
        binding = BIG if right.binding == BIG else RUN
        return self.combined(f"# {sign} #", binding, operation, (left, RUN), (right, binding))

    def divided(self, top, bottom):
        template = self.pick([r"\frac{#}{#}", r"\dfrac{#}{#}", r"{# \over #}", "# / #"])
        if template == "# / #":
            return self.combined(template, PRODUCT, np.divide, (top, RUN), (bottom, SCRIPTED))
        return self.combined(template, RUN, np.divide, (top, SUM), (bottom, SUM))

    def applied(self, term, square=False):
        """The exponential of a square matrix has two meanings, so it is left out."""
        function, templates = self.pick(FUNCTIONS[:-1] if square else FUNCTIONS)
        template = self.pick(templates).replace("@", self.bracketed("#"))
        return self.combined(template, RUN, function, (term, SUM))

    def power(self, term):
        exponent = self.pick([2, 2, 3])
        template = self.pick([f"#^{exponent}", f"#^{{{exponent}}}"])
        return self.combined(template, SCRIPTED, lambda x: x**exponent, (term, ATOM))

    def positive(self, scalar):
        template, binding, operation, least = self.pick(
            [
                ("1 + #^2", SUM, lambda x: 1 + x**2, ATOM),
                (r"\sqrt{#^2 + 1}", RUN, lambda x: np.sqrt(x**2 + 1), ATOM),
                (r"2 + \left| # \right|", SUM, lambda x: 2 + abs(x), SUM),
                (r"e^{\tanh(#)}", SCRIPTED, lambda x: np.exp(np.tanh(x)), SUM),
            ]
        )
        return self.combined(template, binding, operation, (scalar, least))

    def cases(self, subject, first, second):
        """The subject is an input, so it never ties with the threshold."""
        sign, holds = self.pick([(">", np.greater), ("<", np.less), (r"\ge", np.greater), (r"\leq", np.less)])
        rows = self.pick(
            [r"# & # @ 0.1 \\ # & \text{otherwise}", r"#, & \text{if } # @ 0.1, \\ #, & \text{else}"]
        )
        frame = self.pick([r"\begin{cases} @ \end{cases}", r"\left\{\begin{array}{ll} @ \end{array}\right."])
        template = frame.replace("@", rows.replace("@", sign))
        parts = (first, SUM), (subject, SUM), (second, SUM)
        return self.combined(template, SUM, lambda a, x, b: np.where(of_reals(holds)(x, 0.1), a, b), *parts)
