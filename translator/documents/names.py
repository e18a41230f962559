"""A distinct, telling name for each equation's function."""

from __future__ import annotations

import builtins
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from translator.documents.doubts import amended
from translator.documents.equation import Equation
from translator.formula import Formula
from translator.ir.blocks import Scan
from translator.ir.reserved import RESERVED

_TAKEN = RESERVED | set(dir(builtins)) | {"l"}  # linters refuse "l", which looks like 1
_NAMELESS = "formula"
_LABEL_PREFIX = re.compile(r"\A(?:[a-z]{1,3}:|(?:eqn?|equ|equation|formula)(?:[:_. -]+|(?=\d)))", re.I)
_WORD_BREAK = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_NAMED_FUNCTION = re.compile(r"[a-z]{2}")
_OF_AN_OBJECTIVE = re.compile(r"obj|loss|cost")
_MAX_LENGTH = 40


def with_names(equations: Sequence[Equation]) -> tuple[Equation, ...]:
    """The user's names are handed out first, and those of the equations that yield last."""
    used = {equation._options.name for equation in equations if equation._options.name}
    unnamed = [equation for equation in equations if equation._computes and not equation._options.name]
    names = {equation: _name(equation, used) for equation in sorted(unnamed, key=_yields)}
    return tuple(
        replace(e, formula=amended(e._formula, name=names[e])) if e in names else e for e in equations
    )


def _yields(equation: Equation) -> bool:
    """Programs call a paper's functions by name, so what an earlier release refused takes none of theirs."""
    analysis = equation._formula._analysis
    # A loop that a setting asks for was one step before, under the same name.
    is_loop = not equation._options.scan and any(isinstance(s, Scan) for s in analysis.program.statements)
    is_new = is_loop or analysis.is_objective or equation._source.is_box
    return is_new or equation._source.repair is not None


def _name(equation: Equation, used: set[str]) -> str:
    """The paper's own word for the function, or else its label, or else its left side; then a number."""
    formula, source = equation._formula, equation._source
    from_label = _identifier(equation.label or "")
    if from_label and formula._analysis.is_objective and not _OF_AN_OBJECTIVE.search(from_label):
        from_label += "_objective"  # The label may name the minimiser, which is not what is computed.
    is_telling = _names_a_function(formula) and formula.name != "objective"
    choices = [formula.name, from_label] if is_telling else [from_label, formula.name]
    choices = [name for name in choices if name and name != _NAMELESS]
    mark = "alg" if source.is_box else "eq"
    numbered = (
        f"{choices[0].rstrip('_')}_{mark}{source.number}"
        if choices
        else f"{source.noun.lower()}_{source.number}"
    )
    name = next((name for name in choices if name not in used and name not in _TAKEN), numbered)
    while name in used:
        name += "_"
    used.add(name)
    return name


def _names_a_function(formula: Formula) -> bool:
    """Whether the left side is a word, as in "Attention", and not a letter, as in "h_t" or "alpha"."""
    greek = formula.outputs[0].latex.lstrip("{").startswith("\\" + formula.name.split("_")[0])
    return bool(_NAMED_FUNCTION.match(formula.name)) and not greek


def _identifier(label: str) -> str:
    plain = unicodedata.normalize("NFKD", _LABEL_PREFIX.sub("", label)).encode("ascii", "ignore").decode()
    name = "_".join(re.findall("[a-z0-9]+", _WORD_BREAK.sub("_", plain).lower()))
    return name if re.match("[a-z].*[a-z]", name) and len(name) <= _MAX_LENGTH else ""
