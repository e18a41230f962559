"""The usual meanings of macros that papers use so widely that people paste them without a definition."""

from __future__ import annotations

from translator.syntax.commands import GREEK, WORDS
from translator.syntax.tokens import LATIN

_OPERATORS = """argmax argmin softmax logsoftmax softplus sigmoid relu ReLU GELU gelu Var Cov tr Tr trace diag
    sign sgn rank erf clip logsumexp arcsinh arccosh arctanh sech concat"""
FUNCTION_NAMES = frozenset(
    name.lower() for name in (*WORDS.values(), *_OPERATORS.split(), "mean", "std", "sqrt", "abs", "KL")
)

_BODIES = {
    **{name: rf"\operatorname{{{name}}}" for name in _OPERATORS.split()},
    **{name: rf"\mathbb{{{name[0]}}}" for name in ("R", "RR", "Reals", "N", "NN", "Z", "ZZ", "E", "EE")},
    **dict.fromkeys(("reals", "real"), r"\mathbb{R}"),
    "1": r"\mathbf{1}",
    "vone": r"\mathbf{1}",
    "vzero": r"\mathbf{0}",
    "eps": r"\epsilon",
    "Ls": r"\mathcal{L}",
    "KL": r"D_{\mathrm{KL}}",
    "defeq": r"\coloneqq",
    "eqdef": r"\coloneqq",
    "half": r"\frac{1}{2}",
    **{name: rf"\begin{{{name}}} #1 \end{{{name}}}" for name in ("cases", "matrix", "pmatrix")},
    **dict.fromkeys(("dd", "dif"), r"\mathrm{d}"),
    "num": "#1",
    "shortminus": "-",
    "pmod": r"(\bmod #1)",
    "textsubscript": r"_{\text{#1}}",
    "textsuperscript": r"^{\text{#1}}",
}
PAIRED = {
    r"\norm": r"\lVert #1 \rVert",
    r"\abs": r"\lvert #1 \rvert",
    r"\floor": r"\lfloor #1 \rfloor",
    r"\ceil": r"\lceil #1 \rceil",
    r"\rbr": "(#1)",
    r"\sbr": "[#1]",
    r"\cbr": r"\{#1\}",
}

_SMALL = frozenset(name for name in (*LATIN, *GREEK) if name.islower())
_CAPITAL = frozenset(name for name in (*LATIN, *GREEK) if not name.islower())
# A prefix and a letter: \vx, \mW, \tX, \mSigma.
_FAMILIES = (
    ("v", _SMALL, r"\mathbf"),
    ("rv", _SMALL, r"\mathbf"),
    ("m", _CAPITAL, r"\mathbf"),
    ("rm", _CAPITAL, r"\mathbf"),
    ("b", _SMALL | _CAPITAL, r"\mathbf"),
    ("t", _CAPITAL, r"\mathsf"),
    ("g", _CAPITAL, r"\mathcal"),
    ("c", _CAPITAL, r"\mathcal"),
    ("cal", _CAPITAL, r"\mathcal"),
    ("s", _CAPITAL, r"\mathbb"),
    ("bb", _CAPITAL, r"\mathbb"),
    ("ev", _SMALL, ""),
    ("em", _CAPITAL, ""),
    ("et", _CAPITAL, r"\mathsf"),
)
# A letter and a suffix: \Xcal, \Rbb.
_SUFFIXES = (
    ("cal", _CAPITAL, r"\mathcal"),
    ("bb", _CAPITAL, r"\mathbb"),
    ("bf", _SMALL | _CAPITAL, r"\mathbf"),
)

NAMES = (*(f"\\{name}" for name in _BODIES), *PAIRED)


def default_body(command: str) -> str | None:
    """The replacement text of an undefined command, if it has a usual one. It takes #1 at most."""
    name = command[1:]
    spellings = [(name.removeprefix(prefix), letters, font) for prefix, letters, font in _FAMILIES]
    spellings += [(name.removesuffix(suffix), letters, font) for suffix, letters, font in _SUFFIXES]
    for letter, letters, font in spellings:
        if letter != name and letter in letters:
            return font + "{" + (letter if letter in LATIN else f"\\{letter}") + "}"
    return PAIRED.get(command) or _BODIES.get(name)
