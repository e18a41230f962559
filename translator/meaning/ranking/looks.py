"""What an operand seems to be on the page, which the rank rules take into account."""

from __future__ import annotations

from translator.meaning.ranking.rules import MATRIX_LOOKS
from translator.meaning.symbols.faces import face_of
from translator.meaning.vocabulary.terms import Call, Fold, Num, Op, Ref, Term, Var

_SETTINGS = ("number", "constant")


def look_of(term: Term, inner: list[str]) -> str:
    """`inner` are the looks of the term's operands."""
    if type(term) is Ref:
        return face_of(term.look or term.name).look
    if isinstance(term, Num | Var):
        return "number"
    if type(term) is Call:
        return "call"
    if type(term) is Fold:
        return "matrices" if inner[-1] in MATRIX_LOOKS else "other"
    assert isinstance(term, Op)
    if term.op == "index":
        if term.option == "sample":
            return "lower" if inner[0] == "constant" else inner[0]
        return "element" if inner[0] in ("lower", "lower vector", "word") else inner[0]
    if term.op == "identity":
        return "weight"
    if term.op == "transpose":
        return inner[0] if inner[0] == "weight" else "transposed"
    if inner and all(look in _SETTINGS for look in inner):
        return "constant" if "constant" in inner else "number"
    varying = [look for look in inner if look not in _SETTINGS]
    if term.op == "product" and (len(varying) == 1 or varying[0] == "transposed") and term.option != "otimes":
        return varying[0] if varying[0] not in ("capital", "weight") else "matrices"
    if term.op == "product" and inner[1] == "transposed" and inner[0] in ("lower", "element"):
        return "transposed"
    if term.op == "add" and "number" not in inner and set(varying) <= {"lower", "lower vector", "word"}:
        return varying[0]
    matrices = any(look in MATRIX_LOOKS for look in inner)
    if term.op in ("neg", "pow") or (term.op == "div" and inner[1] in _SETTINGS):
        return inner[0] if term.op == "neg" or inner[0] in (*MATRIX_LOOKS, "vector") else "mapped"
    if term.op == "add":
        if "matrices" in inner or any(type(arg) is Op and arg.op == "identity" for arg in _leaves(term)):
            return "matrices"
        return (
            "matrix sum"
            if matrices
            else "mapped"
            if "number" in inner
            else "vector"
            if "vector" in inner
            else "other"
        )
    if term.op in ("diag", "blocks", "inverse", "pseudo_inverse") or (
        matrices and term.op in ("product", "softmax", "join") and "mapped" not in inner[1:]
    ):
        return "matrices"
    mapped = term.op in ("apply", "bars", "div") or (term.op == "product" and "mapped" in inner)
    return "mapped" if mapped else "other"


def _leaves(term: Op) -> list[Term]:
    """The terms of a sum, without their signs and scalar factors."""
    leaves = []
    for arg in term.args:
        while type(arg) is Op and arg.op in ("neg", "product"):
            arg = arg.args[-1]
        leaves.append(arg)
    return leaves
