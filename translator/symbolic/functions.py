"""The table of functions in SymPy, read from each row's NumPy spelling."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache, reduce
from types import SimpleNamespace
from typing import Any

import sympy

from translator.ir.functions import FUNCTIONS

_NAMED = {math.pi: sympy.pi, math.e: sympy.E, math.inf: sympy.oo}
_MAX_DENOMINATOR = 100


def constant(value: float) -> Any:
    if abs(value) in _NAMED:
        return _NAMED[abs(value)] * (1 if value > 0 else -1)
    if math.isnan(value):
        return sympy.nan
    simple = Fraction(value).limit_denominator(_MAX_DENOMINATOR)
    return sympy.Rational(simple) if simple == value or float(simple) == value else sympy.Float(value)


def where(condition: Any, value: Any, otherwise: Any) -> Any:
    return sympy.Piecewise((value, as_condition(condition)), (otherwise, True))


def as_condition(value: Any) -> Any:
    """An element of a boolean input is a number to SymPy."""
    return sympy.Ne(value, 0) if isinstance(value, sympy.Expr) else value


def _sigmoid(x: Any) -> Any:
    return 1 / (1 + sympy.exp(-x))


_SAME_NAME = "sign floor sqrt exp log sin cos tan sinh cosh tanh"
_NUMPY = SimpleNamespace(
    **{name: getattr(sympy, name) for name in _SAME_NAME.split()},
    **{
        f"arc{name}": getattr(sympy, f"a{name}")
        for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")
    },
    abs=sympy.Abs,
    conj=sympy.conjugate,
    real=sympy.re,
    imag=sympy.im,
    angle=sympy.arg,
    hypot=lambda x, y: sympy.sqrt(x**2 + y**2),
    ceil=sympy.ceiling,
    trunc=lambda x: sympy.sign(x) * sympy.floor(sympy.Abs(x)),
    maximum=sympy.Max,
    minimum=sympy.Min,
    clip=lambda x, low, high: sympy.Min(sympy.Max(x, low), high),
    where=where,
    cbrt=lambda x: sympy.real_root(x, 3),
    expm1=lambda x: sympy.exp(x) - 1,
    log1p=lambda x: sympy.log(1 + x),
    log2=lambda x: sympy.log(x, 2),
    log10=lambda x: sympy.log(x, 10),
    logaddexp=lambda x, y: sympy.log(sympy.exp(x) + sympy.exp(y)),
    sinc=lambda x: sympy.sinc(sympy.pi * x),
)
_SPECIAL = SimpleNamespace(
    **{name: getattr(sympy, name) for name in ("erf", "erfc", "erfinv", "gamma", "digamma", "beta")},
    gammaln=lambda x: sympy.log(sympy.Abs(sympy.gamma(x))),
    binom=sympy.binomial,
    **{f"{letter}v": getattr(sympy, f"bessel{letter}") for letter in "jyik"},
    gammainc=lambda s, x: sympy.lowergamma(s, x) / sympy.gamma(s),
    gammaincc=lambda s, x: sympy.uppergamma(s, x) / sympy.gamma(s),
    log_ndtr=lambda x: sympy.log(sympy.erfc(-x / sympy.sqrt(2)) / 2),
    expit=_sigmoid,
    log_expit=lambda x: sympy.log(_sigmoid(x)),
    logit=lambda p: sympy.log(p / (1 - p)),
    ndtr=lambda x: (1 + sympy.erf(x / sympy.sqrt(2))) / 2,
    ndtri=lambda p: sympy.sqrt(2) * sympy.erfinv(2 * p - 1),
)
_MODULES = {"np": _NUMPY, "scipy": SimpleNamespace(special=_SPECIAL), "math": sympy}

# Where Python's operators mean something else to SymPy. None where SymPy has no such thing.
_OVERRIDES: dict[str, Callable[..., Any] | None] = {
    "add": sympy.Add,
    "mul": sympy.Mul,
    "eq": sympy.Eq,
    "ne": sympy.Ne,
    "nonzero": lambda x: sympy.Ne(x, 0),
    "and": lambda *parts: sympy.And(*map(as_condition, parts)),
    "or": lambda *parts: sympy.Or(*map(as_condition, parts)),
    "not": lambda x: sympy.Not(as_condition(x)),
    "indicator": lambda x: where(x, 1, 0),
    "factorial": sympy.factorial,
    "imaginary": lambda x: sympy.I * x,
    "ones_like": lambda x: sympy.S.One,
    "trigamma": sympy.trigamma,
    "polygamma": sympy.polygamma,
    **dict.fromkeys(("stop_gradient", "gcd", "lcm")),  # SymPy's gcd of two symbols is 1.
}


@cache
def function(name: str) -> Callable[..., Any] | None:
    """None if SymPy cannot express the function."""
    if name in _OVERRIDES:
        return _OVERRIDES[name]
    row = FUNCTIONS[name]
    if not row.numpy:
        return None
    parameters = "abc"[: row.arity]
    spelt = eval(f"lambda {', '.join(parameters)}: {row.code('numpy').format(*parameters)}", dict(_MODULES))
    try:
        spelt(*sympy.symbols(list(parameters)))
    except AttributeError:
        return None
    return (lambda *arguments: reduce(spelt, arguments)) if row.arity == 2 else spelt
