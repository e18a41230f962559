"""The one table of functions that work element by element. Adding a function is adding a row."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, reduce
from typing import Any, Literal


@dataclass(frozen=True)
class Function:
    """`spellings` are the names that papers use, in lower case, without spaces, hyphens or underscores.

    Rows that share a spelling are variants: the first is taken, as an assumption whose choices are
    the rows' `variant`s. `default` names a last argument that papers leave out, with its usual values,
    the first of which is assumed. A row of arity 2 folds any further arguments from the left.

    `numpy`, `torch` and `jax` are code with `{0}`, `{1}` for the arguments, or the name of a function that
    takes them in order. `torch` and `jax` may be left out where only the module differs from `numpy`.
    `python` serves when every argument is a plain number, and `torch_numbers` when all but the first are.

    `result` is "same" where integers give an integer. `safe` has, for each argument that can make the
    value or its gradient infinite or NaN, a harmless stand-in for use in a branch that is not taken.
    """

    name: str
    arity: int = 1
    spellings: tuple[str, ...] = ()
    variant: str = ""
    default: tuple[str, tuple[float, ...]] | None = None
    numpy: str = ""
    torch: str = ""
    jax: str = ""
    python: str = ""
    torch_numbers: str = ""
    result: Literal["real", "same", "boolean"] = "real"
    safe: tuple[float | None, ...] = ()

    def code(self, library: str) -> str:
        """The template for "numpy", "torch", "jax", "python" or "torch_numbers"; empty if there is none."""
        code: str = getattr(self, library)
        if not code and library in _MODULES:
            array, special = _MODULES[library]
            code = self.numpy.replace("np.", array).replace("scipy.special.", special)
        if code and "{" not in code:
            code += f"({', '.join(f'{{{n}}}' for n in range(self.arity))})"
        return code


_MODULES = {"torch": ("torch.", "torch.special."), "jax": ("jnp.", "jax.scipy.special.")}


def _row(name: str, spellings: str, numpy: str, arity: int = 1, **fields: Any) -> Function:
    return Function(name, arity, tuple(spellings.split()), numpy=numpy, **fields)


def _operator(name: str, code: str, **fields: Any) -> Function:
    """A row that is spelt alike for arrays and for Python numbers."""
    return _row(name, "", code, code.count("{"), python=code, **fields)


def _standard(name: str, spellings: str, safe: float | None = None) -> Function:
    """A row that every library has under its NumPy name."""
    short = name.replace("arc", "a")
    row = _row(name, f"{name} {spellings}", f"np.{name}", torch=f"torch.{short}", python=f"math.{short}")
    return row if safe is None else replace(row, safe=(safe,))


def _activation(name: str, spellings: str, numpy: str, **fields: Any) -> Function:
    """A row that torch.nn.functional and jax.nn have under this name, unless `fields` say otherwise."""
    return _row(name, spellings, numpy, **{"torch": f"F.{name}", "jax": f"jax.nn.{name}", **fields})


# fmt: off
_ROWS = (
    # Arithmetic
    _operator("add", "{0} + {1}", result="same"),
    _operator("mul", "{0} * {1}", result="same"),
    _operator("neg", "-{0}", result="same"),
    _operator("div", "{0} / {1}", safe=(None, 1)),
    _operator("pow", "{0} ** {1}", safe=(1, None)),
    _operator("floordiv", "{0} // {1}", result="same", safe=(None, 1)),
    _operator("mod", "{0} % {1}", result="same", safe=(None, 1)),
    _row("abs", "abs", "np.abs", python="abs", result="same"),
    _row("sign", "sign sgn signum", "np.sign", result="same"),
    _row("floor", "floor", "np.floor", python="math.floor"),
    _row("ceil", "ceil ceiling", "np.ceil", python="math.ceil"),
    _row("round", "round rint", "np.round"),
    _row("trunc", "trunc", "np.trunc", python="math.trunc"),
    _row("maximum", "", "np.maximum", 2, python="max", torch_numbers="torch.clamp({0}, min={1})",
         result="same"),
    _row("minimum", "", "np.minimum", 2, python="min", torch_numbers="torch.clamp({0}, max={1})",
         result="same"),
    _row("clip", "clip clamp", "np.clip", 3, torch="torch.clamp", torch_numbers="torch.clamp",
         python="min(max({0}, {1}), {2})", result="same"),

    # Conditions
    _operator("eq", "{0} == {1}", result="boolean"),
    _operator("ne", "{0} != {1}", result="boolean"),
    _operator("lt", "{0} < {1}", result="boolean"),
    _operator("le", "{0} <= {1}", result="boolean"),
    _operator("gt", "{0} > {1}", result="boolean"),
    _operator("ge", "{0} >= {1}", result="boolean"),
    _operator("nonzero", "{0} != 0", result="boolean"),
    _operator("and", "{0} & {1}", result="boolean"),
    _operator("or", "{0} | {1}", result="boolean"),
    _row("not", "", "~{0}", python="not {0}", result="boolean"),
    _row("where", "", "np.where", 3, python="{1} if {0} else {2}", result="same"),
    _row("indicator", "", "1.0 * {0}", python="float"),
    _row("stop_gradient", "sg stopgrad stopgradient detach nograd", "{0}", torch="{0}.detach()",
         jax="jax.lax.stop_gradient", python="{0}", result="same"),

    # The value, in at least single precision whatever the inputs have
    _row("widen", "", "{0}", python="{0}"),

    # Of a mask and a value. It has no code, being only a way to pass an operand: see `nodes.Call`.
    _row("only", "", "", 2, result="same"),

    # Elementary functions
    _standard("sqrt", "", safe=1),
    _row("cbrt", "cbrt", "np.cbrt", torch="torch.sign({0}) * torch.abs({0}) ** (1 / 3)", safe=(1,)),
    _row("rsqrt", "rsqrt", "1 / np.sqrt({0})", torch="torch.rsqrt", jax="jax.lax.rsqrt",
         python="1 / math.sqrt({0})", safe=(1,)),
    _standard("exp", "", safe=0),
    _standard("expm1", "", safe=0),
    _standard("log", "ln", safe=1),
    _standard("log2", "", safe=1),
    _standard("log10", "", safe=1),
    _standard("log1p", "", safe=0),
    _row("logaddexp", "logaddexp", "np.logaddexp", 2),
    _standard("sin", ""),
    _standard("cos", ""),
    _standard("tan", ""),
    _row("cot", "cot", "1 / np.tan({0})", python="1 / math.tan({0})", safe=(1,)),
    _row("sec", "sec", "1 / np.cos({0})", python="1 / math.cos({0})"),
    _row("csc", "csc cosec", "1 / np.sin({0})", python="1 / math.sin({0})", safe=(1,)),
    _standard("arcsin", "asin", safe=0),
    _standard("arccos", "acos", safe=0),
    _standard("arctan", "atan"),
    _row("arctan2", "arctan2 atan2", "np.arctan2", 2, torch="torch.atan2", python="math.atan2",
         safe=(None, 1)),
    _standard("sinh", "", safe=0),
    _standard("cosh", "", safe=0),
    _standard("tanh", ""),
    _row("coth", "coth", "1 / np.tanh({0})", python="1 / math.tanh({0})", safe=(1,)),
    _row("sech", "sech", "1 / np.cosh({0})", python="1 / math.cosh({0})", safe=(0,)),
    _row("csch", "csch", "1 / np.sinh({0})", python="1 / math.sinh({0})", safe=(1,)),
    _standard("arcsinh", "asinh arsinh"),
    _standard("arccosh", "acosh arcosh", safe=2),
    _standard("arctanh", "atanh artanh", safe=0),
    _row("sinc", "sinc", "np.sinc", variant="normalised"),
    _row("sinc_unnormalised", "sinc", "np.sinc({0} / math.pi)", variant="unnormalised"),

    # Special functions
    _row("erf", "erf", "scipy.special.erf", torch="torch.erf", python="math.erf"),
    _row("erfc", "erfc", "scipy.special.erfc", torch="torch.erfc", python="math.erfc"),
    _row("erfinv", "erfinv", "scipy.special.erfinv", torch="torch.erfinv", safe=(0,)),
    _row("normal_cdf", "normcdf ndtr", "scipy.special.ndtr"),
    _row("probit", "probit ndtri", "scipy.special.ndtri", safe=(0.5,)),
    _row("logit", "logit", "scipy.special.logit", torch="torch.logit", safe=(0.5,)),
    _row("gamma", "", "scipy.special.gamma", torch="_gamma", python="math.gamma", safe=(1,)),
    _row("factorial", "", "scipy.special.gamma({0} + 1)", torch="_gamma({0} + 1)",
         python="math.gamma({0} + 1)", safe=(1,)),
    _row("lgamma", "lgamma gammaln loggamma", "scipy.special.gammaln", torch="torch.lgamma",
         python="math.lgamma", safe=(1,)),
    _row("digamma", "digamma", "scipy.special.digamma", torch="torch.digamma", safe=(1,)),
    _row("beta", "", "scipy.special.beta", 2, torch="_beta", jax="_beta", safe=(1, 1)),
    _row("binomial", "", "scipy.special.binom", 2, torch="_binomial", jax="_binomial", safe=(1, 1)),

    # Activations
    _activation("sigmoid", "sigmoid logistic expit sigm", "scipy.special.expit", torch="torch.sigmoid"),
    _activation("log_sigmoid", "logsigmoid", "np.minimum({0}, 0) - np.log1p(np.exp(-np.abs({0})))",
                torch="F.logsigmoid"),
    # -y log(sigmoid(x)) - (1 - y) log(1 - sigmoid(x)), of x and y
    _row("binary_cross_entropy", "", "np.maximum({0}, 0) - {0} * {1} + np.log1p(np.exp(-np.abs({0})))", 2,
         torch="_binary_cross_entropy", jax="jax.nn.softplus({0}) - {0} * {1}"),
    _activation("relu", "relu", "np.maximum({0}, 0)", torch="torch.relu", python="max({0}, 0)"),
    _activation("relu6", "relu6", "np.clip({0}, 0, 6)"),
    _activation("leaky_relu", "leakyrelu lrelu", "np.where({0} > 0, {0}, {1} * {0})", arity=2,
                default=("slope", (0.01, 0.2)), torch="", torch_numbers="F.leaky_relu"),
    _activation("elu", "elu", "np.where({0} > 0, {0}, np.expm1(np.minimum({0}, 0)))"),
    _activation("selu", "selu", "1.0507009873554805 * np.where({0} > 0, {0}, "
                "1.6732632423543772 * np.expm1(np.minimum({0}, 0)))"),
    _activation("gelu", "gelu", "{0} * scipy.special.ndtr({0})", variant="exact",
                jax="jax.nn.gelu({0}, approximate=False)"),
    _activation("gelu_tanh", "gelu",
                "0.5 * {0} * (1 + np.tanh(math.sqrt(2 / math.pi) * ({0} + 0.044715 * {0} * {0} * {0})))",
                variant="tanh", torch='F.gelu({0}, approximate="tanh")',
                jax="jax.nn.gelu({0}, approximate=True)"),
    _activation("silu", "silu swish", "{0} * scipy.special.expit({0})"),
    # F.softplus turns linear at 20 unless told otherwise, which float64 would notice.
    _activation("softplus", "softplus", "np.maximum({0}, 0) + np.log1p(np.exp(-np.abs({0})))",
                torch="F.softplus({0}, threshold=40)"),
    _activation("softsign", "softsign", "{0} / (1 + np.abs({0}))", jax="jax.nn.soft_sign"),
    _activation("mish", "mish", "{0} * np.tanh(np.logaddexp({0}, 0))"),
    _activation("hardtanh", "hardtanh", "np.clip({0}, -1, 1)", jax="jax.nn.hard_tanh"),
    _activation("hardsigmoid", "hardsigmoid", "np.clip({0} / 6 + 0.5, 0, 1)", jax="jax.nn.hard_sigmoid"),
    _activation("hardswish", "hardswish hswish", "{0} * np.clip({0} / 6 + 0.5, 0, 1)",
                jax="jax.nn.hard_swish"),
    _activation("tanhshrink", "tanhshrink", "{0} - np.tanh({0})", jax=""),
)
# fmt: on

FUNCTIONS = {row.name: row for row in _ROWS}
BY_SPELLING = {
    spelling: tuple(row for row in _ROWS if spelling in row.spellings)
    for spelling in dict.fromkeys(spelling for row in _ROWS for spelling in row.spellings)
}


def evaluate(name: str, *arguments: Any) -> Any:
    """A row's value on NumPy arrays or scalars. Conditions are NumPy booleans."""
    function = _numpy_function(name)
    return reduce(function, arguments) if FUNCTIONS[name].arity == 2 else function(*arguments)


@cache
def _numpy_function(name: str) -> Callable[..., Any]:
    import math

    import numpy as np
    import scipy.special

    row = FUNCTIONS[name]
    parameters = "abc"[: row.arity]
    source = f"lambda {', '.join(parameters)}: {row.code('numpy').format(*parameters)}"
    function: Callable[..., Any] = eval(source, {"math": math, "np": np, "scipy": scipy})
    return function
