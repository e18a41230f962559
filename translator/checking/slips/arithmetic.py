"""Slips in arithmetic, element by element. A rule takes a node, and gives what code might have in its place.

sqrt(v + epsilon)   gives   sqrt(v) + epsilon,   sqrt(v - epsilon),   sqrt(v),   v + epsilon, ...
"""

from __future__ import annotations

from collections.abc import Iterator

from translator.checking.programs import arguments_of, number_in
from translator.checking.slips.slip import Change, apply, negated, swapped_in, text, unsigned, without
from translator.ir.functions import FUNCTIONS
from translator.ir.nodes import Apply, Const, Contract, Node, Read
from translator.ir.walk import children

# Each is mistaken for the others in its row.
_LOOKALIKES = [
    row.split()
    for row in (
        "log log2 log10 log1p",
        "exp expm1",
        "log exp",
        "sqrt rsqrt cbrt abs",
        "sin cos tan tanh",
        "sinh cosh tanh",
        "arcsin arccos arctan",
        "sigmoid tanh relu softplus log_sigmoid",
        "relu gelu gelu_tanh silu elu selu mish relu6 softplus abs",
        "erf erfc normal_cdf tanh",
        "gamma lgamma digamma factorial",
        "floor ceil round trunc",
        "abs sign",
        "sinc sinc_unnormalised",
        "maximum minimum",
        "and or",
        "eq ne",
        "floordiv div mod",
    )
]
_INCLUSIVE = {"lt": "le", "le": "lt", "gt": "ge", "ge": "gt"}
_REVERSED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_SLIPPED_IN = {
    "sqrt": "has an extra square root",
    "abs": "has an extra abs",
    "exp": "has an extra exp",
    "log": "has an extra log",
    "relu": "is clipped at 0",
    "sigmoid": "has an extra sigmoid",
    "tanh": "has an extra tanh",
}


def _is_small(node: Node) -> bool:
    """A name or a number that may be an ε."""
    number = number_in(node)
    return (isinstance(node, Read) and not node.axes) if number is None else 0 < number < 0.01


def epsilon_and_root(node: Node) -> Iterator[Change]:
    terms = arguments_of((arguments_of(node, "sqrt") or (None,))[0], "add")
    for place, term in reversed(list(enumerate(terms))):
        if _is_small(term):
            root = apply("sqrt", apply("add", *without(terms, place)))
            yield Change(f"{text(term)} is added outside the square root", apply("add", root, term))
    for root, term in _in_either_order(arguments_of(node, "add")):
        if _is_small(term) and (inner := arguments_of(root, "sqrt")):
            yield Change(
                f"{text(term)} is added inside the square root", apply("sqrt", apply("add", *inner, term))
            )


def _in_either_order(parts: tuple[Node, ...]) -> list[tuple[Node, Node]]:
    return [(parts[0], parts[1]), (parts[1], parts[0])] if len(parts) == 2 else []


def signs(node: Node) -> Iterator[Change]:
    terms = arguments_of(node, "add")
    for place, term in reversed(list(enumerate(terms))):
        flipped = apply("add", *swapped_in(terms, place, negated(term)))
        yield Change(f"the sign of {text(unsigned(term))} in {text(node)} is flipped", flipped)
    if isinstance(node, Const) and node.value < 0:
        yield Change(f"the minus sign of {text(node)} is left out", Const(-node.value))
    if inner := arguments_of(node, "neg"):
        yield Change(f"the minus sign of {text(node)} is left out", inner[0])


def whole_signs(node: Node) -> Iterator[Change]:
    yield Change(f"the sign of {text(node)} is flipped", negated(node))


def missing_factors(node: Node) -> Iterator[Change]:
    factors = arguments_of(node, "mul")
    for place, factor in enumerate(factors):
        yield Change(f"the factor {text(factor)} is missing", apply("mul", *without(factors, place)))
    # 2 π is one constant in code.
    numbers = [factor for factor in factors if isinstance(factor, Const)]
    if 1 < len(numbers) < len(factors):
        rest = apply("mul", *(factor for factor in factors if factor not in numbers))
        yield Change(f"the factor {text(apply('mul', *numbers))} is missing", rest)
    if fraction := arguments_of(node, "div"):
        top, bottom = fraction
        yield Change(f"the division by {text(bottom)} is missing", top)
        yield Change(f"the factor {text(top)} is missing", apply("div", Const(1), bottom))


def missing_terms(node: Node) -> Iterator[Change]:
    terms = arguments_of(node, "add")
    for place, term in enumerate(terms):
        rest = apply("add", *without(terms, place))
        yield Change(f"the term {text(unsigned(term))} is missing from {text(node)}", rest)


def complements(node: Node) -> Iterator[Change]:
    for one, term in _in_either_order(arguments_of(node, "add")):
        for share in arguments_of(term, "neg") if number_in(one) == 1 else ():
            yield Change(f"{text(share)} is used in place of {text(node)}", share)


def missing_functions(node: Node) -> Iterator[Change]:
    if not isinstance(node, Apply) or FUNCTIONS[node.function].result == "boolean":
        return
    if node.function == "div" and isinstance(node.arguments[1], Contract):
        for scores in arguments_of(node.arguments[0], "exp"):
            yield Change(f"the softmax of {text(scores)} is missing", scores)
    elif node.function == "pow":
        yield Change(f"the power in {text(node)} is missing", node.arguments[0])
        yield Change(f"the power in {text(node)} is an abs", apply("abs", node.arguments[0]))
    elif node.function in ("maximum", "minimum", "where"):
        for kept in (part for part in node.arguments[-2:] if not isinstance(part, Const)):
            yield Change(f"{node.function} is missing: {text(node)} is always {text(kept)}", kept)
    elif node.function not in ("add", "mul", "div", "neg", "indicator", "stop_gradient"):
        yield Change(f"{node.function} is missing from {text(node)}", node.arguments[0])


def other_operators(node: Node) -> Iterator[Change]:
    parts = children(node)
    if arguments_of(node, "div"):
        yield Change(f"it multiplies by {text(parts[1])} instead of dividing", apply("mul", *parts))
    if arguments_of(node, "div", "pow", "arctan2"):
        assert isinstance(node, Apply)
        yield Change(f"the two sides of {text(node)} are swapped", apply(node.function, *reversed(parts)))
    for place, factor in enumerate(arguments_of(node, "mul")):
        quotient = apply("div", apply("mul", *without(parts, place)), factor)
        yield Change(f"it divides by {text(factor)} instead of multiplying", quotient)
    if arguments_of(node, "mul", "div"):
        yield Change(f"the parts of {text(node)} are added instead", apply("add", *parts))
    if arguments_of(node, "add", "pow"):
        yield Change(f"the parts of {text(node)} are multiplied instead", apply("mul", *parts))


def lookalikes(function: str) -> list[str]:
    rows = (row for row in _LOOKALIKES if function in row)
    return list(dict.fromkeys(name for row in rows for name in row if name != function))


def other_functions(node: Node) -> Iterator[Change]:
    if isinstance(node, Apply):
        for other in lookalikes(node.function):
            yield Change(
                f"{other} is used in place of {node.function} in {text(node)}", apply(other, *node.arguments)
            )


def other_activations(node: Node) -> Iterator[Change]:
    """Papers write relu as max(0, x)."""
    for zero, argument in _in_either_order(arguments_of(node, "maximum")):
        for other in lookalikes("relu") if number_in(zero) == 0 else ():
            yield Change(f"{other} is used in place of {text(node)}", apply(other, argument))


def other_powers(node: Node) -> Iterator[Change]:
    power = arguments_of(node, "pow")
    if power and isinstance(exponent := number_in(power[1]), int):
        for other in (exponent + 1, exponent - 1):
            yield Change(f"the exponent in {text(node)} is {other}", apply("pow", power[0], Const(other)))


def doubled_or_halved(node: Node) -> Iterator[Change]:
    if not isinstance(node, Const):
        for words, factor in (("2", 2), ("1/2", 0.5)):
            yield Change(f"{text(node)} has an extra factor of {words}", apply("mul", Const(factor), node))


def boundaries(node: Node) -> Iterator[Change]:
    if isinstance(node, Apply) and node.function in _INCLUSIVE:
        other = apply(_INCLUSIVE[node.function], *node.arguments)
        yield Change(f"a bound is off by one: {text(other)} in place of {text(node)}", other)


def conditions(node: Node) -> Iterator[Change]:
    if isinstance(node, Apply) and node.function in _REVERSED:
        for function in (_REVERSED[node.function], _INCLUSIVE[_REVERSED[node.function]]):
            yield Change(f"the comparison {text(node)} is reversed", apply(function, *node.arguments))
    if cases := arguments_of(node, "where"):
        yield Change(
            f"the cases of {text(cases[0])} are swapped", apply("where", cases[0], cases[2], cases[1])
        )


def brackets(node: Node) -> Iterator[Change]:
    """a (b + c) for a b + c, f(a + b) for f(a) + b, and the other way round."""
    if not isinstance(node, Apply) or FUNCTIONS[node.function].result == "boolean":
        return
    for place, part in enumerate(node.arguments):
        for new in _regrouped(node, place, part):
            yield Change(f"a bracket is misplaced: {text(new)} for {text(node)}", new)


def _regrouped(node: Apply, place: int, part: Node) -> Iterator[Node]:
    if not isinstance(part, Apply) or FUNCTIONS[part.function].result == "boolean":
        return
    # The outer operation reaches only one operand of the inner one.
    if {node.function, part.function} & {"add", "mul", "div"} and node.function != part.function:
        for inner_place, inner in enumerate(part.arguments):
            moved = apply(node.function, *swapped_in(node.arguments, place, inner))
            yield apply(part.function, *swapped_in(part.arguments, inner_place, moved))
            if len(node.arguments) == 1 and arguments_of(inner, "neg"):  # 1 - sqrt(a) for sqrt(1 - a)
                moved = negated(apply(node.function, unsigned(inner)))
                yield apply(part.function, *swapped_in(part.arguments, inner_place, moved))


def extra_functions(node: Node) -> Iterator[Change]:
    if not isinstance(node, Const):
        yield Change(f"{text(node)} has an extra square", apply("pow", node, Const(2)))
        for function, words in _SLIPPED_IN.items():
            yield Change(f"{text(node)} {words}", apply(function, node))
