r"""Declarations made in words, such as "$W$ is an $m \times n$ matrix", rewritten as formulas."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from translator.documents.nouns import kind_by_noun
from translator.documents.pieces import Math
from translator.documents.predicates import REACH, words_after, words_before
from translator.documents.prose import words
from translator.syntax.commands import GREEK
from translator.syntax.tree import Letter, Run, sign_of, walk

# "rank" gives no sizes; "function" is a definition; "operator" is a macro that replaces a sign.
# Two hold only in a "where" clause: "sign" is such a macro for a sign that papers use in many ways, and
# "variable" is a letter that would be taken for a constant, or for the sigmoid.
# "supplied" says the same of a call, such as σ(A), and lasts. So does "image", of an I.
Kind = Literal["shape", "rank", "function", "operator", "sign", "variable", "supplied", "image"]


class Worded(NamedTuple):
    """A later statement on the same `topic` replaces this one."""

    source: Math
    latex: str
    kind: Kind = "shape"
    topic: str = ""


_ADJECTIVES = r"(?:(?!(?:of|in|on|for|to|with|by|between|from|and|or|that|the|an?) )[\w-]+ ){0,3}"
_OF_NUMBERS = r"(?! of (?:[\w-]+ )?(?:matrices|blocks|tensors)\b)"
# The sizes of a block matrix count blocks, and those of an array of vectors leave one out.
_ARRAY = rf"{_ADJECTIVES}(?<!block )(?:matrix|tensor|array(?! of vectors)|vector)\b{_OF_NUMBERS}"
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
_KIND_BEFORE = re.compile(rf"(?<!matrix or )(?<!vector or )(?<!scalar or )\b{_KIND}(?(activation),?) \Z")
_KIND_AFTER = re.compile(
    rf"{_IS}{_ADJECTIVES}(?:{_KIND}|sigmoid(?: function)?){_OF_NUMBERS}(?!(?:, | \(){_ARRAY})"
    r"(?= ?(?:[.,;:()]|\Z|(?:of|with|that|which|for|in|and|such|whose|to)\b))"
)

_MEANS = (
    r" (?:is|be|denot(?:es?|ing)|represents?|refers to|stands for|indicates|means|(?:to )?denote)"
    r" (?:an? |the )?"
)
# A description counts only if it is read to its end: "the ELU function plus one" is no ELU.
_ENDS = r" ?(?:[.,;:()\[]|\Z|(?:and|where|which|as|in|here|defined|given|respectively)\b)"
_ACTIVATIONS = {
    "leakyrelu": "leaky[ -]?relu",
    "relu": "relu|rectified linear(?: unit)?|rectifier",
    "tanh": "tanh|hyperbolic tangent",
    **{name: name for name in ("gelu", "elu", "silu", "swish", "softplus", "softmax", "sigmoid")},
}
_NAMED_ACTIVATION = re.compile(
    rf"{_MEANS}(?:(?:element-?wise|logistic|usual|standard) )*(?i:"
    + "|".join(f"(?P<{name}>{spellings})" for name, spellings in _ACTIVATIONS.items())
    + r")\b"
)
# All that may stand between an activation's name and the end of its clause. Anything else may change it.
_ACTIVATION_ENDS = re.compile(
    r"(?: ?(?:\((?:\w*|element-?wise|[A-Z][^()]*\d{4})\)|\[[\d, ]*\]"
    r"|,? ?\b(?:activation|function|non-?linearity|units?|operation"
    r"|operator|(?:(?:which|that) is )?applied|(?:element|point|component)-? ?wise|of its (?:argument|input)"
    r"|(?:used )?(?:here|throughout|(?:as )?in (?:this|our) \w+)|respectively)\b))*"
    r" ?(?:[.;:)]|[,(]? ?(?:(?:and|with) )?\Z|,? ?(?:where|defined|given|as (?:in|defined|usual)|i\.e)\b"
    r"|,? ?(?:and|while) (?:we|(?:[\w-]+ ){1,4}(?:is|are|denotes?))\b)"
)
_ANOTHER_SIGMOID = re.compile(r"\b(?:hard|scaled|shifted|inverse|derivative|log)\b[^.,;]{0,20}(?i:sigmoid)")
_OPERATORS = (r"\otimes", r"\oplus", r"\circ", r"\star", r"\bullet", r"\circledast", r"\diamond")
_COMMON_SIGNS = {r"\cdot": r"\@cdot", r"(\cdot)": r"\@cdot", r"\times": r"\@times"}
_ASTERISKS = ("*", r"\ast")
_ELEMENTWISE = r"(?:element|entry|point|component|channel)[- ]?wise"
_SAME_PRODUCT = r"(?:\(?(?:or )?(?:Hadamard|Schur)\)?|vector|scalar|(?<!channel.wise )matrix)"
_OPERATION_ENDS = (
    r"(?: (?:product|operation|operator))?(?![^.;]{0,25}\b(?:followed|then|plus)\b)"
    rf"(?:{_ENDS}| (?:of|between|with|along|over|on|across|for)\b)"
)
_OPERATIONS = {
    sign: re.compile(rf"{_MEANS}(?:{name}){_OPERATION_ENDS}")
    for sign, name in (
        (r"\odot", rf"Hadamard|{_ELEMENTWISE} (?:{_SAME_PRODUCT} )?(?:product|multiplication)"),
        ("+", rf"{_ELEMENTWISE} (?:\w+ )?(?:addition|sum(?:mation)?)"),
        (r"\oplus", r"(?:[\w-]+ )?concatenation"),
        (r"\circledast", r"(?:(?:\dD|\d-D|standard|spatial|discrete) )?convolution(?:al)?"),
    )
}

# What is counted or measured is one number, though its letter is a capital.
_QUANTITY = r"(?:size|length|dimension(?:ality)?|width|height|depth|count|distance|temperature|rate|radius)"
_QUANTITY_AFTER = re.compile(
    rf" (?:is|be|denotes?|represents) (?:the |an? )?{_ADJECTIVES}"
    rf"(?:number of\b|{_QUANTITY}(?={_ENDS}| (?:of|for)\b))"
)
_QUANTITY_BEFORE = re.compile(rf"\b(?:{_QUANTITY}|number of (?:[\w-]+ ){{0,2}}\w+s),? \Z")
_CAPITAL = re.compile(r"[A-Z](?:_\w|_\{[^{},]+\})?")
_VALUE = re.compile(rf"({_CAPITAL.pattern})\s*=\s*(?![01]\Z)\d[\d.,]*")  # 0 and 1 may be whole matrices
_COSTS = re.compile(
    r"\b(?:complexity|FLOPs|(?:computational|memory) cost|number of (?:\w+ )?(?:parameters|operations))\b"
    r"(?: \S+){0,12} (?:is|are|becomes?|of|to|by|as|then)\Z"
)
# Letters that stand for a constant, and the words that say so.
_CONSTANTS = {
    r"\pi": r"constant|circle|circumference|Archimedes|3\.14",
    "e": r"Euler|natural|exponential|constant|Napier|logarithm",
    "I": r"identity|unit|indicator|eye",
    r"\sigma": r"sigmoid|logistic",
}
_DECLARED_CONSTANT = re.compile(
    r"(\\pi|e|I|\\sigma)\s*(?:\\in\b.*|(?<=sigma)(?P<call>\(\s*(?:\\cdot|[A-Za-z])\s*\)))?", re.S
)

_SCRIPT = r"[_^](?:\w|\\[a-zA-Z]+|\{(?:[^{}]|\{[^{}]*\})*\})"
_LETTER_I = re.compile(
    rf"((?:I|\\(?:mathbf|bm|boldsymbol|textbf)\s*(?:\{{I\}}|I))(?:{_SCRIPT}){{0,2}})\s*(?:\\in\b.*)?", re.S
)
_OPERAND = rf"\s*(?:\\[a-zA-Z]+\s*)?(?:\{{\w\}}|\w)?(?:{_SCRIPT}){{0,2}}\s*"
_EXAMPLE = re.compile(rf"[\[(]?{_OPERAND}(?P<sign>{'|'.join(map(re.escape, _OPERATORS))})\b{_OPERAND}[\])]?")
_IMAGE = r"(?:image|frame|photo(?:graph)?|picture|video)s?"
_IMAGE_AFTER = re.compile(rf"{_IS}{_ADJECTIVES}{_IMAGE}\b")
_IMAGE_BEFORE = re.compile(rf"\b{_IMAGE},? (?:(?:denoted )?(?:as|by) )?\Z")
# Weights multiply, and the other letters left out may be functions that we know.
_CALLABLE_GREEK = r"\\(?:alpha|beta|gamma|delta|eta|theta|kappa|lambda|mu|nu|xi|rho|tau|chi|omega)"
_ARGUMENT = rf"\s*(?:\.|[A-Za-z]|\\[a-zA-Z]+(?:\{{\\?\w+\}})?)(?:{_SCRIPT}){{0,2}}\s*"
_CALLABLE = re.compile(
    rf"(?P<name>(?:(?![WUBIN])[A-Za-z]|{_CALLABLE_GREEK})(?:{_SCRIPT}){{0,2}})\s*(?P<call>\({_ARGUMENT}(?:(?:[,;|]|\\mid){_ARGUMENT})*\))?"
)
_DOT = re.compile(r"\(\s*(?:\\cdot|\.|\\bullet)\s*\)")
_NETWORK = (
    r"(?:(?:sub-?)?network|MLP|perceptron|encoder|decoder|generator|discriminator|critic|classifier|backbone"
    r"|convolution|module|function)s?"
)
_NETWORK_AFTER = re.compile(rf"{_IS}{_ADJECTIVES}{_NETWORK}(?={_ENDS}| (?:that|with|to|for|from)\b)")
_NETWORK_BEFORE = re.compile(rf"\b(?<!of the )(?<!of ){_NETWORK} \Z")


def worded_declarations(formulas: Sequence[Math], number: int) -> Iterator[Worded]:
    """What the words on both sides of an inline formula declare."""
    math = formulas[number]
    before = formulas[number - 1] if number and formulas[number - 1].section is math.section else None
    left = words_before(formulas, number)
    right = words_after(formulas, number)
    if before and not before.display and len(before.after) <= REACH:
        # In "$v$ is a $k$-dimensional vector, $g$ is a scalar", the sizes are those of v.
        is_predicate = _IS_A.fullmatch(words_before(formulas, number - 1)) and left.rstrip().endswith(",")
        if _NOUN.fullmatch(left) and not is_predicate:
            yield from _sized(math, before, left)
        elif _HAS_SIZE.fullmatch(left) or (_IS_A.fullmatch(left) and _NOUN.match(right)):
            yield from _sized(before, math, right) if words_after(formulas, number - 1) else ()
    yield from _function(math, left, right)
    yield from _image(math, left, right)
    yield from _sign_in_example(math, right)
    described = _description(math, left, right)
    yield from described
    if not described and (kind := kind_by_noun(math.latex, left, right)):
        yield Worded(math, _KINDS[kind].format(math.latex), "rank")
    is_explained = any(statement.topic == r"\sigma" for statement in described)
    if (letter := _DECLARED_CONSTANT.fullmatch(math.latex)) and _IS_A.match(right) and not is_explained:
        # "$I$ is the $n \times n$ identity" goes on after its sizes.
        if not re.search(r"[.,;]| and \Z", right) and number + 1 < len(formulas):
            right += words(formulas[number + 1].after[:REACH])
        yield from _not_as_usual(math, letter, right)


def _function(math: Math, left: str, right: str) -> Iterator[Worded]:
    """`$P(\\cdot)$`, `$h(x)$`, or what is called a network, so that a bracket after it is a call."""
    symbol = _CALLABLE.fullmatch(math.latex)
    # Declared, a density would be one function for all its variables.
    is_called = symbol and symbol["call"] and (math.latex[0] not in "pqP" or _DOT.fullmatch(symbol["call"]))
    if symbol and (is_called or _NETWORK_AFTER.match(right) or _NETWORK_BEFORE.search(left)):
        yield Worded(math, rf"{symbol['name']} : \cdot \to \cdot", "rank")


def _image(math: Math, left: str, right: str) -> Iterator[Worded]:
    """An I that is no identity, from here on."""
    letter = _LETTER_I.fullmatch(math.latex)
    if letter and (_IMAGE_AFTER.match(right) or _IMAGE_BEFORE.search(left)):
        yield Worded(math, letter[1], "image", f"image {letter[1]}")


def _description(math: Math, left: str, right: str) -> list[Worded]:
    if (symbol := _PLAIN_SYMBOL.fullmatch(math.latex)) and not right.startswith("-"):
        return _activation(math, symbol[1], right) or list(_of_a_kind(math, symbol[1], left, right))
    if value := _VALUE.fullmatch(math.latex):
        return [Worded(math, _KINDS["scalar"].format(value[1]), "rank")]
    return list(_operation(math, right)) if math.latex in (*_OPERATORS, *_ASTERISKS, *_COMMON_SIGNS) else []


def counted_by(display: Math, items: Run) -> Iterator[Worded]:
    """In a formula for a cost, as in "the complexity is N × D", every plain capital is a number."""
    inside = list(walk(items))
    letters = [item for item in inside if isinstance(item, Letter)]
    has_arrays = any(letter.font == "bold" for letter in letters) or "top" in map(sign_of, inside)
    if not has_arrays and not {"times", "cdot"}.isdisjoint(map(sign_of, inside)):
        capitals = {letter.text for letter in letters if _CAPITAL.fullmatch(letter.text) and not letter.font}
        for capital in sorted(capitals):
            yield Worded(display, _KINDS["scalar"].format(capital), "rank")


def is_about_a_cost(lead: str) -> bool:
    return bool(_COSTS.search(lead))


def _not_as_usual(math: Math, letter: re.Match[str], right: str) -> Iterator[Worded]:
    name = letter[1]
    if re.search(_CONSTANTS[name], right.partition(". ")[0], re.I):
        return
    yield (
        Worded(math, name, "supplied", name)
        if letter["call"]
        else Worded(math, name, "variable", f"variable {name}")
    )


def _activation(math: Math, symbol: str, right: str) -> list[Worded]:
    supplied = [Worded(math, _KINDS["activation"].format(symbol), topic=symbol)]
    named = _NAMED_ACTIVATION.match(right)
    if not named:
        return supplied if _IS_A.match(right) and _ANOTHER_SIGMOID.search(right[:50]) else []
    if not _ACTIVATION_ENDS.match(right, named.end()):
        return supplied if named.lastgroup != "softmax" else []
    if (symbol, named.lastgroup) == (r"\sigma", "sigmoid"):
        return [Worded(math, symbol, topic=symbol)]
    return [Worded(math, rf"{symbol}(v) = \operatorname{{{named.lastgroup}}}(v)", "function", symbol)]


def _sign_in_example(math: Math, right: str) -> Iterator[Worded]:
    r"""`$[a \circ b]$ is their concatenation` explains the sign."""
    if example := _EXAMPLE.fullmatch(math.latex):
        explained = _operation(replace(math, latex=example["sign"]), right)
        yield from (statement._replace(source=math, kind="sign") for statement in explained)


def _operation(math: Math, right: str) -> Iterator[Worded]:
    for sign, description in _OPERATIONS.items():
        # A star already reads as the cross-correlation that deep learning calls a convolution.
        is_read_so = sign == math.latex or (math.latex, sign) == (r"\star", r"\circledast")
        if is_read_so or not description.match(right):
            continue
        if math.latex in _OPERATORS:
            yield Worded(math, rf"\let{math.latex}{sign}", "operator", math.latex)
        elif math.latex in _ASTERISKS:
            yield Worded(math, rf"\def\@ast{{{sign}}}", "operator" if sign == r"\circledast" else "sign", "*")
        else:
            yield Worded(math, rf"\def{_COMMON_SIGNS[math.latex]}{{{sign}}}", "sign", math.latex)


def _sized(symbol: Math, sizes: Math, noun: str) -> Iterator[Worded]:
    product = _SIZES.fullmatch(sizes.latex) if len(sizes.latex) <= REACH else None
    if (product or _DIMENSIONAL.match(noun)) and _SYMBOL.fullmatch(symbol.latex):
        yield Worded(symbol, rf"{symbol.latex} \in \mathbb{{R}}^{{{product[1] if product else sizes.latex}}}")


def _of_a_kind(math: Math, symbol: str, left: str, right: str) -> Iterator[Worded]:
    found = _KIND_AFTER.match(right) if _IS_A.match(right) else _KIND_BEFORE.search(left)
    counted = _QUANTITY_AFTER.match(right) or (not _IS_A.match(right) and _QUANTITY_BEFORE.search(left))
    if found is None and counted and _CAPITAL.fullmatch(symbol):
        yield Worded(math, _KINDS["scalar"].format(symbol), "rank")
    if found is None or "identity" in left[-20:] + found[0] or (symbol == r"\pi" and "constant" in found[0]):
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
