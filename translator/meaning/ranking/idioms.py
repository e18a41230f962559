"""Turns of phrase that say something about ranks."""

from __future__ import annotations

from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.terms import (
    Call,
    Op,
    Ref,
    Term,
    free_indices,
    is_op,
    symbol_of,
    walk,
)


def has_bold_weights(term: Op) -> bool:
    """Beside a bold vector of weights, a plain b is one number."""
    products = (arg for arg in term.args if type(arg) is Op and arg.op == "product")
    return any(
        type(right := product.args[1]) is Ref and right.name.stem == Name("w", "bold") for product in products
    )


def attended_values(body: Term) -> Term | None:
    r"""The values in `\sum_j \alpha_{ij} v_j`, which are vectors unless something says otherwise."""
    if type(body) is not Op or body.op != "product" or not is_op(body.args[1], "index"):
        return None
    weights, values = symbol_of(body.args[0]), symbol_of(body.args[1])
    computed = any(
        type(t) is Call or is_op(t, "softmax") or is_op(t, "apply", "exp") for t in walk(body.args[0])
    )
    scores = weights.name.base == "alpha" if weights else computed and len(free_indices(body.args[0])) > 1
    return body.args[1] if scores and values and values.name.base in ("v", "h", "value") else None


def is_gate(term: Term) -> bool:
    """Some papers write ⊗ for the product with a gate."""
    if type(term) is Op and term.op == "product":
        return is_gate(term.args[1])
    return (
        type(term) is Op
        and term.op == "apply"
        and term.option in ("sigmoid", "silu", "gelu", "gelu_tanh", "relu", "maximum")
    )
