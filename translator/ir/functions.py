"""The one table of functions that work element by element. Adding a function is adding a row."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial, reduce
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

    `slopes` has the derivative by each argument, or "?" where there is no closed form. It is Python
    arithmetic on the arguments `x`, `y`, `z` and the value `f`, and calls rows by their names.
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
    result: Literal["real", "same", "boolean", "complex"] = "real"
    safe: tuple[float | None, ...] = ()
    slopes: tuple[str, ...] = ()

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


def _row(name: str, spellings: str, numpy: str, slopes: str, **fields: Any) -> Function:
    """`slopes` has one entry for each argument, with semicolons between them."""
    each = tuple(slopes.split("; "))
    return Function(name, len(each), tuple(spellings.split()), numpy=numpy, slopes=each, **fields)


def _operator(name: str, code: str, slopes: str, **fields: Any) -> Function:
    """A row that is spelt alike for arrays and for Python numbers."""
    return _row(name, "", code, slopes, python=code, **fields)


def _condition(name: str, code: str) -> Function:
    return _operator(name, code, "; ".join("0" * code.count("{")), result="boolean")


def _standard(name: str, spellings: str, slope: str, safe: float | None = None, **fields: Any) -> Function:
    """A row that every library has under its NumPy name."""
    short = name.replace("arc", "a")
    fields |= {"torch": f"torch.{short}", "python": f"math.{short}", "safe": () if safe is None else (safe,)}
    return _row(name, f"{name} {spellings}", f"np.{name}", slope, **fields)


def _activation(name: str, spellings: str, numpy: str, slopes: str, **fields: Any) -> Function:
    """A row that torch.nn.functional and jax.nn have under this name, unless `fields` say otherwise."""
    return _row(name, spellings, numpy, slopes, **{"torch": f"F.{name}", "jax": f"jax.nn.{name}", **fields})


def _bessel(letter: str, slope: str) -> Function:
    """Of an order and x. The slope is made from the functions of the orders `{below}` and `{above}`."""
    name, function = f"bessel_{letter}", f"scipy.special.{letter}v"
    slope = slope.format(below=f"{name}(x - 1, y)", above=f"{name}(x + 1, y)")
    on_the_host = f"_bessel({function}, {{0}}, {{1}})"
    return _row(name, "", function, f"?; {slope}", torch=on_the_host, jax=on_the_host, safe=(None, 1))


def _helper(name: str, spellings: str, slopes: str, **fields: Any) -> Function:
    """A row that NumPy has under its name, but only for other dtypes than the arguments'."""
    return _row(name, spellings, f"_{name}", slopes, **fields)


_GELU_GATE = "sigmoid(sqrt(8 / pi) * (x + 0.044715 * x**3))"

# fmt: off
_ROWS = (
    # Arithmetic
    _operator("add", "{0} + {1}", "1; 1", result="same"),
    _operator("mul", "{0} * {1}", "y; x", result="same"),
    _operator("neg", "-{0}", "-1", result="same"),
    _operator("div", "{0} / {1}", "1 / y; -x / y**2", safe=(None, 1)),
    _operator("pow", "{0} ** {1}", "y * x ** (y - 1 if y != 0 else 0); f * log(x if x != 0 else 1)",
              safe=(1, None)),
    _operator("floordiv", "{0} // {1}", "0; 0", result="same", safe=(None, 1)),
    _operator("mod", "{0} % {1}", "1; -floor(x / y)", result="same", safe=(None, 1)),
    _row("abs", "abs", "np.abs", "sign(x)", python="abs", result="same"),
    _row("sign", "sign sgn signum", "np.sign", "0", result="same"),
    _row("floor", "floor", "np.floor", "0", python="math.floor"),
    _row("ceil", "ceil ceiling", "np.ceil", "0", python="math.ceil"),
    _row("round", "round rint", "np.round", "0"),
    _row("trunc", "trunc", "np.trunc", "0", python="math.trunc"),
    _row("maximum", "", "np.maximum", "x >= y; y > x", python="max",
         torch_numbers="torch.clamp({0}, min={1})", result="same"),
    _row("minimum", "", "np.minimum", "x <= y; y < x", python="min",
         torch_numbers="torch.clamp({0}, max={1})", result="same"),
    _row("clip", "clip clamp", "np.clip", "x >= y and x <= z; x < y and y <= z; x > z or y > z",
         torch="torch.clamp", torch_numbers="torch.clamp", python="min(max({0}, {1}), {2})", result="same"),
    _helper("gcd", "gcd", "0; 0"),
    _helper("lcm", "lcm", "0; 0"),

    # Conditions
    _condition("eq", "{0} == {1}"),
    _condition("ne", "{0} != {1}"),
    _condition("lt", "{0} < {1}"),
    _condition("le", "{0} <= {1}"),
    _condition("gt", "{0} > {1}"),
    _condition("ge", "{0} >= {1}"),
    _condition("nonzero", "{0} != 0"),
    _condition("and", "{0} & {1}"),
    _condition("or", "{0} | {1}"),
    _row("not", "", "~{0}", "0", python="not {0}", result="boolean"),
    _row("where", "", "np.where", "0; x != 0; x == 0", python="{1} if {0} else {2}", result="same"),
    _row("indicator", "", "1.0 * {0}", "0", python="float"),
    _row("stop_gradient", "sg stopgrad stopgradient detach nograd", "{0}", "0", torch="{0}.detach()",
         jax="jax.lax.stop_gradient", python="{0}", result="same"),
    _row("ones_like", "", "np.ones_like", "0"),

    # The value, in at least single precision whatever the inputs have
    _row("widen", "", "{0}", "1", python="{0}"),

    # Of a mask and a value. It has no code, being only a way to pass an operand: see `nodes.Call`.
    _row("only", "", "", "?; ?", result="same"),

    # Parts of complex numbers. The slopes are those for a real argument.
    _operator("imaginary", "1j * {0}", "imaginary(1)", result="complex"),
    _row("conjugate", "", "np.conj", "1", torch="torch.conj_physical"),
    _row("real_part", "realpart", "np.real", "1"),
    _row("imaginary_part", "imaginarypart", "np.imag", "0", torch="_imag"),
    _row("angle", "complexargument", "np.angle", "0", safe=(1,)),

    # Elementary functions
    _standard("sqrt", "", "1 / (2 * f)", safe=1),
    _row("cbrt", "cbrt", "np.cbrt", "1 / (3 * f**2)", torch="torch.sign({0}) * torch.abs({0}) ** (1 / 3)",
         safe=(1,)),
    _row("rsqrt", "rsqrt", "1 / np.sqrt({0})", "-f**3 / 2", torch="torch.rsqrt", jax="jax.lax.rsqrt",
         python="1 / math.sqrt({0})", safe=(1,)),
    _row("hypot", "hypot", "np.hypot", "x / f; y / f", python="math.hypot", safe=(None, 1)),
    _standard("exp", "", "f", safe=0),
    _standard("expm1", "", "exp(x)", safe=0),
    _standard("log", "ln", "1 / x", safe=1),
    _standard("log10", "lg", "1 / (x * log(10))", safe=1, variant="base 10"),
    _standard("log2", "lg", "1 / (x * log(2))", safe=1, variant="base 2"),
    _standard("log1p", "", "1 / (1 + x)", safe=0),
    _row("logaddexp", "logaddexp", "np.logaddexp", "sigmoid(x - y); sigmoid(y - x)"),
    _standard("sin", "", "cos(x)"),
    _standard("cos", "", "-sin(x)"),
    _standard("tan", "", "1 + f**2"),
    _row("cot", "cot", "1 / np.tan({0})", "-(1 + f**2)", python="1 / math.tan({0})", safe=(1,)),
    _row("sec", "sec", "1 / np.cos({0})", "f * tan(x)", python="1 / math.cos({0})"),
    _row("csc", "csc cosec", "1 / np.sin({0})", "-f * cot(x)", python="1 / math.sin({0})", safe=(1,)),
    _standard("arcsin", "asin", "1 / sqrt(1 - x**2)", safe=0),
    _standard("arccos", "acos", "-1 / sqrt(1 - x**2)", safe=0),
    _standard("arctan", "atan", "1 / (1 + x**2)"),
    _row("arctan2", "arctan2 atan2", "np.arctan2", "y / (x**2 + y**2); -x / (x**2 + y**2)",
         torch="torch.atan2", python="math.atan2", safe=(None, 1)),
    _standard("sinh", "", "cosh(x)", safe=0),
    _standard("cosh", "", "sinh(x)", safe=0),
    _standard("tanh", "", "1 - f**2"),
    _row("coth", "coth", "1 / np.tanh({0})", "1 - f**2", python="1 / math.tanh({0})", safe=(1,)),
    _row("sech", "sech", "1 / np.cosh({0})", "-f * tanh(x)", python="1 / math.cosh({0})", safe=(0,)),
    _row("csch", "csch", "1 / np.sinh({0})", "-f * coth(x)", python="1 / math.sinh({0})", safe=(1,)),
    _standard("arcsinh", "asinh arsinh", "1 / sqrt(x**2 + 1)"),
    _standard("arccosh", "acosh arcosh", "1 / (sqrt(x - 1) * sqrt(x + 1))", safe=2),
    _standard("arctanh", "atanh artanh", "1 / (1 - x**2)", safe=0),
    # Near 0 the slope's quotient cancels, and its series takes over.
    _row("sinc", "sinc", "np.sinc",
         "(cos(pi * x) - f) / x if abs(x) > 1e-3 else pi**4 * x**3 / 30 - pi**2 * x / 3",
         variant="normalised"),
    _row("sinc_unnormalised", "sinc", "np.sinc({0} / math.pi)",
         "(cos(x) - f) / x if abs(x) > 3e-3 else x**3 / 30 - x / 3", variant="unnormalised"),

    # Special functions
    _row("erf", "erf", "scipy.special.erf", "2 / sqrt(pi) * exp(-x**2)", torch="torch.erf",
         python="math.erf"),
    _row("erfc", "erfc", "scipy.special.erfc", "-2 / sqrt(pi) * exp(-x**2)", torch="torch.erfc",
         python="math.erfc"),
    _row("erfinv", "erfinv", "scipy.special.erfinv", "sqrt(pi) / 2 * exp(f**2)", torch="torch.erfinv",
         safe=(0,)),
    _row("erfcinv", "erfcinv", "-scipy.special.ndtri({0} / 2) / math.sqrt(2)", "-sqrt(pi) / 2 * exp(f**2)",
         safe=(1,)),
    _row("normal_pdf", "normpdf", "np.exp(-{0} ** 2 / 2) / math.sqrt(2 * math.pi)", "-x * f"),
    _row("normal_cdf", "normcdf ndtr", "scipy.special.ndtr", "normal_pdf(x)"),
    _row("log_normal_cdf", "logndtr", "scipy.special.log_ndtr", "exp(-x**2 / 2 - f) / sqrt(2 * pi)",
         jax="_log_ndtr"),
    _row("normal_quantile", "probit ndtri norminv", "scipy.special.ndtri", "1 / normal_pdf(f)", safe=(0.5,)),
    _row("logit", "logit", "scipy.special.logit", "1 / (x * (1 - x))", torch="torch.logit", safe=(0.5,)),
    _row("gamma", "", "scipy.special.gamma", "f * digamma(x)", torch="_gamma", python="math.gamma",
         safe=(1,)),
    _row("factorial", "", "scipy.special.gamma({0} + 1)", "f * digamma(x + 1)", torch="_gamma({0} + 1)",
         python="math.gamma({0} + 1)", safe=(1,)),
    _row("lgamma", "lgamma gammaln loggamma", "scipy.special.gammaln", "digamma(x)", torch="torch.lgamma",
         python="math.lgamma", safe=(1,)),
    _row("digamma", "digamma", "scipy.special.digamma", "trigamma(x)", torch="torch.digamma", safe=(1,)),
    _row("trigamma", "trigamma", "_polygamma(1, {0})", "polygamma(2, x)", safe=(1,)),
    _helper("polygamma", "polygamma", "?; polygamma(x + 1, y)", safe=(None, 1)),
    # The incomplete gamma functions of s and x, over gamma(s)
    _row("lower_gamma_ratio", "", "scipy.special.gammainc", "?; y ** (x - 1) * exp(-y - lgamma(x))",
         safe=(1, 1)),
    _row("upper_gamma_ratio", "", "scipy.special.gammaincc", "?; -y ** (x - 1) * exp(-y - lgamma(x))",
         safe=(1, 1)),
    _row("beta", "", "scipy.special.beta",
         "f * (digamma(x) - digamma(x + y)); f * (digamma(y) - digamma(x + y))",
         torch="_beta", jax="_beta", safe=(1, 1)),
    _row("binomial", "", "scipy.special.binom",
         "f * (digamma(x + 1) - digamma(x - y + 1)); f * (digamma(x - y + 1) - digamma(y + 1))",
         torch="_binomial", jax="_binomial", safe=(1, 1)),
    _bessel("j", "({below} - {above}) / 2"),
    _bessel("y", "({below} - {above}) / 2"),
    _bessel("i", "({below} + {above}) / 2"),
    _bessel("k", "-({below} + {above}) / 2"),

    # Activations
    _activation("sigmoid", "sigmoid logistic expit sigm", "scipy.special.expit", "f * (1 - f)",
                torch="torch.sigmoid"),
    _activation("log_sigmoid", "logsigmoid", "np.minimum({0}, 0) - np.log1p(np.exp(-np.abs({0})))",
                "sigmoid(-x)", torch="F.logsigmoid"),
    # -y log(sigmoid(x)) - (1 - y) log(1 - sigmoid(x)), of x and y
    _row("binary_cross_entropy", "", "np.maximum({0}, 0) - {0} * {1} + np.log1p(np.exp(-np.abs({0})))",
         "sigmoid(x) - y; -x", torch="_binary_cross_entropy", jax="jax.nn.softplus({0}) - {0} * {1}"),
    _activation("relu", "relu", "np.maximum({0}, 0)", "x > 0", torch="torch.relu", python="max({0}, 0)"),
    _activation("relu6", "relu6", "np.clip({0}, 0, 6)", "x > 0 and x < 6"),
    _activation("leaky_relu", "leakyrelu lrelu", "np.where({0} > 0, {0}, {1} * {0})",
                "1 if x > 0 else y; minimum(x, 0)",
                default=("slope", (0.01, 0.2)), torch="", torch_numbers="F.leaky_relu"),
    _activation("elu", "elu", "np.where({0} > 0, {0}, np.expm1(np.minimum({0}, 0)))", "exp(-relu(-x))"),
    _activation("selu", "selu", "1.0507009873554805 * np.where({0} > 0, {0}, "
                "1.6732632423543772 * np.expm1(np.minimum({0}, 0)))",
                "1.0507009873554805 * (1 if x > 0 else 1.6732632423543772 * exp(x))"),
    _activation("gelu", "gelu", "{0} * scipy.special.ndtr({0})", "normal_cdf(x) + x * normal_pdf(x)",
                variant="exact", jax="jax.nn.gelu({0}, approximate=False)"),
    _activation("gelu_tanh", "gelu",
                "0.5 * {0} * (1 + np.tanh(math.sqrt(2 / math.pi) * ({0} + 0.044715 * {0} * {0} * {0})))",
                f"{_GELU_GATE} * (1 + (1 - {_GELU_GATE}) * sqrt(8 / pi) * (x + 0.134145 * x**3))",
                variant="tanh", torch='F.gelu({0}, approximate="tanh")',
                jax="jax.nn.gelu({0}, approximate=True)"),
    _activation("silu", "silu swish", "{0} * scipy.special.expit({0})",
                "sigmoid(x) * (1 + x * (1 - sigmoid(x)))"),
    # F.softplus turns linear at 20 unless told otherwise, which float64 would notice.
    _activation("softplus", "softplus", "np.maximum({0}, 0) + np.log1p(np.exp(-np.abs({0})))", "sigmoid(x)",
                torch="F.softplus({0}, threshold=40)"),
    _activation("softsign", "softsign", "{0} / (1 + np.abs({0}))", "1 / (1 + abs(x)) ** 2",
                jax="jax.nn.soft_sign"),
    _activation("mish", "mish", "{0} * np.tanh(np.logaddexp({0}, 0))",
                "tanh(softplus(x)) + x * sigmoid(x) * (1 - tanh(softplus(x)) ** 2)"),
    _activation("hardtanh", "hardtanh", "np.clip({0}, -1, 1)", "abs(x) < 1", jax="jax.nn.hard_tanh"),
    _activation("hardsigmoid", "hardsigmoid", "np.clip({0} / 6 + 0.5, 0, 1)", "(abs(x) < 3) / 6",
                jax="jax.nn.hard_sigmoid"),
    _activation("hardswish", "hardswish hswish", "{0} * np.clip({0} / 6 + 0.5, 0, 1)",
                "hardsigmoid(x) + x * (abs(x) < 3) / 6", jax="jax.nn.hard_swish"),
    _activation("tanhshrink", "tanhshrink", "{0} - np.tanh({0})", "tanh(x) ** 2", jax=""),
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
    names = {"math": math, "np": np, "scipy": scipy, "_polygamma": scipy.special.polygamma}
    names |= {f"_{f.__name__}": partial(_of_whole_numbers, f) for f in (np.gcd, np.lcm)}
    function: Callable[..., Any] = eval(source, names)
    return function


def _of_whole_numbers(function: Callable[..., Any], first: Any, second: Any) -> Any:
    import numpy as np

    is_whole = (first % 1 == 0) & (second % 1 == 0)
    return np.where(is_whole, function(np.asarray(first).astype(int), np.asarray(second).astype(int)), np.nan)
