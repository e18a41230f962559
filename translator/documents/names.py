"""A distinct, telling name for each equation's function."""

from __future__ import annotations

import builtins
import re
import unicodedata

from translator.ir.reserved import RESERVED

_TAKEN = RESERVED | set(dir(builtins)) | {"l"}  # linters refuse "l", which looks like 1
_NAMELESS = "formula"
_LABEL_PREFIX = re.compile(r"\A(?:[a-z]{1,3}:|(?:eqn?|equ|equation|formula)(?:[:_. -]+|(?=\d)))", re.I)
_WORD_BREAK = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_MAX_LENGTH = 40


def function_name(default: str, is_function: bool, label: str | None, number: int, used: set[str]) -> str:
    """The paper's own word for the function, or else its label, or else its left side; then a number."""
    from_label = _identifier(label or "")
    choices = [default, from_label] if is_function else [from_label, default]
    choices = [name for name in choices if name and name != _NAMELESS]
    numbered = f"{choices[0].rstrip('_')}_eq{number}" if choices else f"equation_{number}"
    name = next((name for name in choices if name not in used and name not in _TAKEN), numbered)
    while name in used:
        name += "_"
    used.add(name)
    return name


def _identifier(label: str) -> str:
    plain = unicodedata.normalize("NFKD", _LABEL_PREFIX.sub("", label)).encode("ascii", "ignore").decode()
    name = "_".join(re.findall("[a-z0-9]+", _WORD_BREAK.sub("_", plain).lower()))
    return name if re.match("[a-z].*[a-z]", name) and len(name) <= _MAX_LENGTH else ""
