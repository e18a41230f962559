r"""Declarations made in words, such as "$W$ is an $m \times n$ matrix", rewritten as formulas."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from translator.documents.pieces import Math
from translator.documents.prose import plain
from translator.syntax.commands import GREEK

# "rank" gives no sizes; "function" is a definition; "operator" is a macro that replaces a sign.
Kind = Literal["shape", "rank", "function", "operator"]


class Worded(NamedTuple):
    """A later statement on the same `topic` replaces this one."""

    source: Math
    latex: str
    kind: Kind = "shape"
    topic: str = ""


_REACH = 100  # characters of prose on each side of a formula
_ADJECTIVES = r"(?:(?!(?:of|in|on|for|to|with|by|between|from|and|or|that|the|an?) )[\w-]+ ){0,3}"
_ARRAY = rf"{_ADJECTIVES}(?:matrix|tensor|array|vector)\b"
_IS = r" (?:is|be|denotes?|represents|as) (?:an?|the|some|any|(?:yet )?another) "

_SIZES = re.compile(r"\(?([\w{}\\^' +-]+(?:\\times|×)[\w{}\\^' +×-]+)\)?")
_SYMBOL = re.compile(r"[^=<>,:|()+]{1,60}")
_IS_A = re.compile(_IS)
_HAS_SIZE = re.compile(
    rf",? \(?(?:(?:is|be) (?:an? |the )?(?:{_ARRAY} )?)?(?:of|with|has) (?:size|shape|dimensions?) "
)
_NOUN = re.compile(rf"(?:-dimensional)? {_ARRAY},? ?")
_DIMENSIONAL = re.compile(rf"-dim(?:ensional|\.)? {_ADJECTIVES}vector\b")

# A bold symbol shows its rank, and a doubly indexed one is an entry whatever it is called.
_PLAIN_SYMBOL = re.compile(
    rf"((?:[A-Za-z]|\\(?:{'|'.join(GREEK)}))(?:_\w|_\{{(?![ijkmn]{{2}})[^{{}},]+\}})?)(?:\(\s*\\cdot\s*\))?"
)
_ACTIVATION = r"non-?linearity|(?:activation|non-?linear|transfer) function"
_SIGMOID = re.compile(r"sigmoid|logistic", re.I)
_ONE_OF_MANY = re.compile(r"\b(?:such as|e\.g|like|not|or|arbitrary|example)\b")
_MAYBE_AN_ENTRY = re.compile(r"_\{?[ijk]\}?\Z")  # authors also write "the vector $v_i$" for v itself
_KINDS = {
    "scalar": r"{} \in \mathbb{{R}}",
    "vector": r"{} \in \mathbb{{R}}^{{\cdot}}",
    "matrix": r"{} \in \mathbb{{R}}^{{\cdot \times \cdot}}",
    "activation": r"{} : \mathbb{{R}} \to \mathbb{{R}}",
}
_KIND = (
    r"(?:(?P<scalar>scalar|constant|hyper-?parameter)|(?P<vector>vector)|(?P<matrix>matrix)"
    rf"|(?P<activation>{_ACTIVATION}))"
)
_KIND_BEFORE = re.compile(rf"\b{_KIND}(?(activation),?) \Z")
_KIND_AFTER = re.compile(
    rf"{_IS}{_ADJECTIVES}(?:{_KIND}|sigmoid(?: function)?)"
    r"(?= ?(?:[.,;:()]|\Z|(?:of|with|that|which|for|in|and|such|whose|to)\b))"
)

_MEANS = (
    r" (?:is|be|denot(?:es?|ing)|represents?|refers to|stands for|indicates|means|(?:to )?denote)"
    r" (?:an? |the )?"
)
_ACTIVATIONS = "(?i:leaky ?relu|relu|gelu|elu|silu|swish|softplus|tanh|sigmoid)"
_NAMED_ACTIVATION = re.compile(
    rf"{_MEANS}(?:element-?wise |logistic )*(?P<name>{_ACTIVATIONS})\b(?!-)(?!.{{0,25}} or )"
)
_OPERATORS = (r"\otimes", r"\oplus", r"\circ", r"\star", r"\ast", r"\bullet", r"\circledast", r"\diamond")
_ELEMENTWISE = r"(?:element|entry|point|component|channel)[- ]?wise"
_OPERATIONS = {
    r"\odot": re.compile(rf"{_MEANS}(?:Hadamard|{_ELEMENTWISE} (?:\w+ )?(?:product|multiplication))"),
    "+": re.compile(rf"{_MEANS}{_ELEMENTWISE} (?:\w+ )?(?:addition|sum)"),
    r"\oplus": re.compile(rf"{_MEANS}(?:[\w-]+ )?concatenation"),
}


def worded_declarations(before: Math | None, math: Math) -> Iterator[Worded]:
    """What the words on both sides of an inline formula declare. `before` is its section's last one."""
    left = _words((before.after if before else math.section.opening)[-_REACH:])
    right = _words(math.after[:_REACH])
    if before and not before.display and len(before.after) <= _REACH:
        if _NOUN.fullmatch(left):
            yield from _sized(math, before, left)
        elif _HAS_SIZE.fullmatch(left) or (_IS_A.fullmatch(left) and _NOUN.match(right)):
            yield from _sized(before, math, right)
    if (symbol := _PLAIN_SYMBOL.fullmatch(math.latex)) and not right.startswith("-"):
        named = _NAMED_ACTIVATION.match(right)
        if named and (symbol[1], named["name"].lower()) != (r"\sigma", "sigmoid"):
            body = rf"\operatorname{{{named['name'].replace(' ', '')}}}(v)"
            yield Worded(math, f"{symbol[1]}(v) = {body}", "function", symbol[1])
        else:
            yield from _of_a_kind(math, symbol[1], left, right)
    elif math.latex in _OPERATORS:
        for sign, words in _OPERATIONS.items():
            if words.match(right) and sign != math.latex:
                yield Worded(math, rf"\let{math.latex}{sign}", "operator", math.latex)


def _words(prose: str) -> str:
    return re.sub(r"\s+", " ", plain(prose).replace("*", ""))


def _sized(symbol: Math, sizes: Math, noun: str) -> Iterator[Worded]:
    product = _SIZES.fullmatch(sizes.latex) if len(sizes.latex) <= _REACH else None
    if (product or _DIMENSIONAL.match(noun)) and _SYMBOL.fullmatch(symbol.latex):
        yield Worded(symbol, rf"{symbol.latex} \in \mathbb{{R}}^{{{product[1] if product else sizes.latex}}}")


def _of_a_kind(math: Math, symbol: str, left: str, right: str) -> Iterator[Worded]:
    found = _KIND_AFTER.match(right) if _IS_A.match(right) else _KIND_BEFORE.search(left)
    if found is None or "identity" in left[-20:] + found[0]:
        return
    kind = found.lastgroup
    sentence = left.rpartition(". ")[2][-40:] + re.split(r"\. [A-Z]", right)[0]
    if kind in ("activation", None) and _SIGMOID.search(sentence) and not _ONE_OF_MANY.search(sentence):
        # The usual reading holds again, which this statement says by declaring nothing.
        yield Worded(math, symbol, topic=symbol)
    elif kind == "activation":
        yield Worded(math, _KINDS[kind].format(symbol), topic=symbol)
    elif kind == "scalar" or (kind and not _MAYBE_AN_ENTRY.search(symbol)):
        yield Worded(math, _KINDS[kind].format(symbol), "shape" if kind == "scalar" else "rank")
