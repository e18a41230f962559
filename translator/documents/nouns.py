"""The rank that a noun implies for the symbol that it describes.

$h_i$ is the hidden state of token $i$      a vector
the scalar reward $r_t$                     a scalar
"""

from __future__ import annotations

import re

from translator.syntax.commands import SMALL_GREEK

_SMALL = rf"(?:[a-z]|\\(?:{'|'.join(SMALL_GREEK)})\b)"
_SCRIPT = r"(?:\w|\\[a-zA-Z]+|\{[^{}]*\})"
_LAYER = r"\^(?:[lkt]|\{\(?[^{}()T]{1,8}\)\})"  # no power and no transpose
_SYMBOL = re.compile(
    rf"(?:{_SMALL}|\\(?:hat|tilde|bar)\s*\{{{_SMALL}\}})'?(?:{_LAYER})?(?P<sub>_{_SCRIPT})?(?:{_LAYER})?"
)
_ONE_INDEX = re.compile(r"_\{?[ijkntuv]\}?")
_ENTRY = re.compile(r"_\{[ijkmnt],? ?[ijkmnt]\}")

_WORDS = r"(?:(?!(?:of|in|on|for|to|with|by|between|from|and|or|that|the|an?) )[\w-]+ )"
_IS_THE = r",? (?:is|be|denotes?|represents?) (?:an?|the|its) "
_VECTOR = r"(?:vector|embedding|(?:hidden|latent|feature|node|vector) (?:state|representation)|RGB colou?r)"
_ENDS = r"(?= ?(?:[.,;:()]|\Z|(?:of|for|at|in|with|that|which|and|from|after)\b))"
# After these the symbol is a part, or a property, of what the noun names.
_OF_A_PART = re.compile(r"\b(?:element|entry|entries|component|coordinate|dimension|index|norm|length)s?\b")

_AFTER = {
    "scalar": re.compile(rf"{_IS_THE}{_WORDS}{{0,2}}scalar(?: (?!field|function|product)\w+){{0,2}}{_ENDS}"),
    "vector": re.compile(rf"{_IS_THE}{_WORDS}{{0,3}}{_VECTOR}{_ENDS}"),
}
_BEFORE = {
    "scalar": re.compile(r"(?<!or )\bscalars? (?:(?!field|function|product|and|or|of)\w+ )?\Z"),
    "vector": re.compile(rf"(?<!or )\b(?:{_VECTOR}(?P<plural>s)?) \Z"),
}


def kind_by_noun(latex: str, left: str, right: str) -> str:
    """Either "scalar" or "vector", for a small letter; or else nothing."""
    symbol = _SYMBOL.fullmatch(latex)
    if symbol is None or _ENTRY.fullmatch(symbol["sub"] or "") or right.startswith("-"):
        return ""
    for kind, after in _AFTER.items():
        if (found := after.match(right)) and not _OF_A_PART.search(found[0]):
            return kind
    if _BEFORE["scalar"].search(left):
        return "scalar"
    found = _BEFORE["vector"].search(left)
    if found is None or _OF_A_PART.search(left[-40:]):
        return ""
    is_member = bool(_ONE_INDEX.fullmatch(symbol["sub"] or ""))
    # "the vectors $h$" are a matrix, and "the vector $v_i$" may be v itself.
    if found["plural"]:
        return "vector" if is_member else ""
    return "" if is_member and re.search(r"\b(?:the|an?) vector \Z", left) else "vector"
