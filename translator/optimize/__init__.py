"""Rewrites that make a program faster or more stable, and keep its value up to rounding."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import NamedTuple

from translator.ir.nodes import Program
from translator.optimize.common import common_subexpressions
from translator.optimize.scope import Rule, Scope


class Rewrite(NamedTuple):
    """The rule "file.function" is tried at the heads `at`, if any head that it `needs` is there."""

    rule: str
    at: tuple[str, ...]
    needs: tuple[str, ...] = ()
    backends: tuple[str, ...] = ("numpy", "torch", "jax")


_PRODUCTS = ("mul", "div")
_OF_MATRICES = (
    "inverse", "matrix_power", "symmetric_power", "principal_power", "trace", "determinant",
    "log_determinant", "log_abs_determinant",
)  # fmt: skip
_TORCH = ("torch",)

REWRITES = (
    # Stability comes first, while the formula still has the paper's shape.
    Rewrite("sigmoid.sigmoid", (*_PRODUCTS, "pow"), ("exp",)),
    Rewrite("softmax.softmax", (*_PRODUCTS, "Contract"), ("exp",)),
    Rewrite("logarithms.logarithms", ("log", "log2", "log10")),
    Rewrite("logarithms.log_softmax", ("add",), ("logsumexp",)),
    Rewrite("activations.gelu", _PRODUCTS, ("tanh", "erf", "normal_cdf")),
    Rewrite("activations.silu", _PRODUCTS, ("sigmoid",), _TORCH),
    Rewrite("layer_norm.layer_norm", _PRODUCTS, ("mean", "Contract", "layer_norm"), _TORCH),
    Rewrite("layer_norm.layer_norm_bias", ("add",), ("affine_layer_norm",), _TORCH),
    # Then every sum becomes contractions of two factors, which the later rules look for.
    Rewrite("scans.scans", ("sum", "mean", "prod", "max", "min", "logsumexp"), ("Position",)),
    Rewrite("diagonals.diagonals", ("Contract", *_OF_MATRICES), ("diag", "Delta", "eq")),
    Rewrite("traces.traces", ("trace", "Take", "Read")),
    Rewrite("pairing.pairing", ("Contract", "mean")),
    Rewrite("masked_sums.masked_sums", ("sum", "mean")),
    Rewrite("softmax.masked_softmax", ("where",), ("softmax", "logsumexp")),
    Rewrite("reductions.means", _PRODUCTS, ("Contract",)),
    Rewrite("reductions.nested_reductions", ("max", "min", "mean", "prod")),
    Rewrite("windows.flipped_weights", ("Contract",), ("Take",)),
    Rewrite("windows.convolution", ("Contract",), ("Take",), _TORCH),
    Rewrite("windows.pooling", ("mean", "max"), ("Take",), _TORCH),
    Rewrite("windows.window_views", ("Take",), ("Position",), ("numpy", "torch")),
    Rewrite("order.order", ("Contract",)),
    Rewrite("attention.attention", ("Contract",), ("softmax",), _TORCH),
    Rewrite("solve.solve", ("Contract",), ("inverse",)),
    Rewrite("order_at_call.order_at_call", ("Contract",)),
)


@cache
def load(rule: str) -> Rule:
    """A rule's file is imported when a formula first needs it, which keeps the command quick to start."""
    file, function = rule.split(".")
    found: Rule = getattr(import_module(f"{__name__}.{file}"), function)
    return found


def optimize(program: Program, backend: str) -> Program:
    scope = Scope(program)
    for rule, at, needs, backends in REWRITES:
        present = scope.nodes.keys()
        if not present.isdisjoint(at) and backend in backends and not (needs and present.isdisjoint(needs)):
            scope = scope.rewritten(at, load(rule))
    return common_subexpressions(scope)
