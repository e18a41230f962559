"""Rewrites that make a program faster or more stable, and keep its value up to rounding."""

from __future__ import annotations

from typing import NamedTuple

from translator.ir.nodes import Program
from translator.optimize.activations import gelu, silu
from translator.optimize.attention import attention
from translator.optimize.common import common_subexpressions
from translator.optimize.diagonals import KERNELS_OF_DIAGONALS, diagonals
from translator.optimize.layer_norm import layer_norm, layer_norm_bias
from translator.optimize.logarithms import log_softmax, logarithms
from translator.optimize.masked_sums import masked_sums
from translator.optimize.order import order
from translator.optimize.order_at_call import order_at_call
from translator.optimize.pairing import pairing
from translator.optimize.reductions import NESTING, means, nested_reductions
from translator.optimize.scans import SCANS, scans
from translator.optimize.scope import Rule, Scope
from translator.optimize.sigmoid import sigmoid
from translator.optimize.softmax import masked_softmax, softmax
from translator.optimize.solve import solve
from translator.optimize.traces import traces
from translator.optimize.windows import convolution, pooling, window_views


class Rewrite(NamedTuple):
    """`rule` is tried at the nodes with the heads `at`, if the program has any of the heads it `needs`."""

    rule: Rule
    at: tuple[str, ...]
    needs: tuple[str, ...] = ()
    backends: tuple[str, ...] = ("numpy", "torch", "jax")


_PRODUCTS = ("mul", "div")
_TORCH = ("torch",)

REWRITES = (
    # Stability comes first, while the formula still has the paper's shape.
    Rewrite(sigmoid, (*_PRODUCTS, "pow"), ("exp",)),
    Rewrite(softmax, (*_PRODUCTS, "Contract"), ("exp",)),
    Rewrite(logarithms, ("log",)),
    Rewrite(log_softmax, ("add",), ("logsumexp",)),
    Rewrite(gelu, _PRODUCTS, ("tanh", "erf", "normal_cdf")),
    Rewrite(silu, _PRODUCTS, ("sigmoid",), _TORCH),
    Rewrite(layer_norm, _PRODUCTS, ("sqrt", "rsqrt", "pow", "layer_norm"), _TORCH),
    Rewrite(layer_norm_bias, ("add",), ("affine_layer_norm",), _TORCH),
    # Then every sum becomes contractions of two factors, which the later rules look for.
    Rewrite(scans, tuple(SCANS)),
    Rewrite(masked_sums, ("sum", "mean")),
    Rewrite(masked_softmax, ("where",), ("softmax", "logsumexp")),
    Rewrite(diagonals, ("Contract", *KERNELS_OF_DIAGONALS), ("diag", "Delta", "eq")),
    Rewrite(traces, ("trace", "Take", "Read")),
    Rewrite(pairing, ("Contract", "mean")),
    Rewrite(means, _PRODUCTS, ("Contract",)),
    Rewrite(nested_reductions, NESTING),
    Rewrite(attention, ("Contract",), ("softmax",), _TORCH),
    Rewrite(convolution, ("Contract",), ("Take",), _TORCH),
    Rewrite(pooling, ("mean", "max"), ("Take",), _TORCH),
    Rewrite(window_views, ("Take",), backends=("numpy", "torch")),
    Rewrite(order, ("Contract",)),
    Rewrite(solve, ("Contract",), ("inverse",)),
    Rewrite(order_at_call, ("Contract",)),
)


def optimize(program: Program, backend: str) -> Program:
    scope = Scope(program)
    for rule, at, needs, backends in REWRITES:
        present = scope.nodes.keys()
        if not present.isdisjoint(at) and backend in backends and not (needs and present.isdisjoint(needs)):
            scope = scope.rewritten(at, rule)
    return common_subexpressions(scope)
