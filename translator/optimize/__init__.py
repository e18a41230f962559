"""Rewrites that make a program faster or more stable, and keep its value up to rounding."""

from __future__ import annotations

from typing import NamedTuple

from translator.ir.nodes import Program
from translator.ir.steps import is_straight
from translator.optimize import (
    activations,
    attention,
    blocks,
    causal_products,
    complexes,
    diagonals,
    distances,
    filters,
    fourier,
    lags,
    logarithms,
    losses,
    masked_sums,
    normalisation,
    order,
    order_at_call,
    pairing,
    positions,
    reductions,
    scalings,
    scans,
    selection,
    sigmoid,
    softmax,
    solve,
    tiles,
    traces,
    weighted,
    windows,
)
from translator.optimize.common import common_subexpressions
from translator.optimize.scope import Rule, Scope


class Rewrite(NamedTuple):
    """The rule is tried at the heads `at`, if any head that it `needs` is there."""

    rule: Rule
    at: tuple[str, ...]
    needs: tuple[str, ...] = ()
    backends: tuple[str, ...] = ("numpy", "torch", "jax")


_PRODUCTS = ("mul", "div")
_OF_MATRICES = (
    "inverse", "matrix_power", "symmetric_power", "principal_power", "trace", "determinant",
    "log_determinant", "log_abs_determinant",
)  # fmt: skip
_NORMALISED = ("layer_norm", "rms_norm", "batch_norm")
_LOSSES = ("cross_entropy", "binary_cross_entropy")
_TORCH = ("torch",)
_EAGER = ("numpy", "torch")  # JAX leaves temporaries to its compiler.

REWRITES = (
    # Stability comes first, while the formula still has the paper's shape.
    Rewrite(fourier.fourier, ("Contract", "mean"), ("imaginary",)),
    Rewrite(lags.lags, ("sum",), ("Take",)),
    Rewrite(sigmoid.sigmoid, (*_PRODUCTS, "pow"), ("exp",)),
    Rewrite(scans.running_means, _PRODUCTS, ("sum",)),
    Rewrite(softmax.softmax, (*_PRODUCTS, "Contract"), ("exp",)),
    Rewrite(weighted.weighted_softmax, _PRODUCTS, ("exp",)),
    Rewrite(logarithms.log_determinant, ("log", "log2", "log10"), ("determinant",)),
    Rewrite(logarithms.logarithms, ("log", "log2", "log10")),
    Rewrite(logarithms.log_softmax, ("add",), ("logsumexp",)),
    # Then the kernels that are recognised by their whole formula.
    Rewrite(losses.cross_entropy, ("Take", "add"), ("log_softmax", "logsumexp"), _TORCH),
    Rewrite(losses.binary_cross_entropy, ("add",), ("log_sigmoid",)),
    Rewrite(losses.signs, ("Contract", "mean", "neg", *_PRODUCTS), _LOSSES),
    Rewrite(selection.selection, ("Take",), ("sort",)),
    Rewrite(activations.gelu, _PRODUCTS, ("tanh", "erf", "normal_cdf")),
    Rewrite(activations.silu, _PRODUCTS, ("sigmoid",), _TORCH),
    Rewrite(normalisation.normalisation, _PRODUCTS, ("sqrt", "rsqrt", "pow"), _TORCH),
    Rewrite(normalisation.weight, _PRODUCTS, _NORMALISED, _TORCH),
    Rewrite(normalisation.bias, ("add",), _NORMALISED, _TORCH),
    # Then every sum becomes a running pass, or contractions of two factors, which later rules look for.
    Rewrite(causal_products.causal_products, ("Contract", "sum"), ("Position",)),
    Rewrite(scans.scans, ("sum", "mean", "prod", "max", "min", "logsumexp"), ("Position",)),
    Rewrite(filters.filters, ("sum",), ("Take",)),
    Rewrite(diagonals.diagonals, ("Contract", *_OF_MATRICES), ("diag", "Delta", "eq")),
    Rewrite(traces.traces, ("trace", "Take", "Read")),
    Rewrite(distances.squared_norms, ("pow",), ("vector_norm",)),
    Rewrite(pairing.pairing, ("Contract", "mean")),
    Rewrite(masked_sums.masked_sums, ("sum", "mean")),
    Rewrite(distances.distances, ("Contract", "mean", "vector_norm"), ("add",)),
    Rewrite(distances.other_norms, ("Contract", "max", "vector_norm"), ("add",), _TORCH),
    Rewrite(distances.nearest, ("min", "max", "argmin", "argmax"), ("squared_distances",)),
    Rewrite(distances.roots, ("sqrt", "pow"), distances.KERNELS),
    Rewrite(softmax.masked_softmax, ("where",), ("softmax", "logsumexp")),
    Rewrite(reductions.means, _PRODUCTS, ("Contract",)),
    Rewrite(reductions.nested_reductions, ("max", "min", "mean", "prod")),
    Rewrite(windows.flipped_weights, ("Contract",), ("Take",)),
    Rewrite(windows.convolution, ("Contract",), ("Take",), _TORCH),
    Rewrite(windows.pooling, ("mean", "max"), ("Take",), _TORCH),
    Rewrite(windows.window_views, ("Take",), ("Position",), _EAGER),
    # Last, what depends on costs.
    Rewrite(order.order, ("Contract",)),
    Rewrite(attention.projected_values, ("Contract",), ("softmax",)),
    Rewrite(attention.attention, ("Contract",), ("softmax",), _TORCH),
    Rewrite(solve.solve, ("Contract",), ("inverse",)),
    Rewrite(order_at_call.order_at_call, ("Contract",)),
    Rewrite(scalings.out_of_an_operand, ("Contract",), _PRODUCTS),
    Rewrite(scalings.into_an_operand, _PRODUCTS, ("Contract",)),
    Rewrite(scalings.number_into_an_operand, _PRODUCTS, ("Contract",), _TORCH),
    Rewrite(positions.positions, ("add",), ("Position",)),
    Rewrite(tiles.tiles, tiles.REDUCTIONS, (), _EAGER),
)

# These hold for complex numbers too. Any other rewrite is kept from them.
_OF_COMPLEX_TOO = frozenset({
    fourier.fourier, lags.lags, sigmoid.sigmoid, scans.running_means, softmax.softmax,
    logarithms.log_determinant, activations.silu, causal_products.causal_products, scans.scans,
    filters.filters, diagonals.diagonals, traces.traces, pairing.pairing, masked_sums.masked_sums,
    reductions.means, reductions.nested_reductions, windows.flipped_weights, windows.convolution,
    windows.pooling, windows.window_views, order.order, solve.solve, order_at_call.order_at_call,
    scalings.out_of_an_operand, scalings.into_an_operand, scalings.number_into_an_operand,
    positions.positions, tiles.tiles,
})  # fmt: skip


# A rewrite that recognises a whole formula must see it before a part has moved out of a loop.
_RECOGNISING = REWRITES[: [rewrite.rule for rewrite in REWRITES].index(diagonals.diagonals) + 1]


def optimize(program: Program, backend: str) -> Program:
    if is_straight(program.statements):
        return common_subexpressions(_rewritten(program, backend, REWRITES))
    return blocks.optimized(
        program,
        backend,
        recognise=lambda run: _rewritten(run, backend, _RECOGNISING).program,
        rewrite=lambda run: _rewritten(run, backend, REWRITES).program,
        share=lambda run: common_subexpressions(Scope(run)),
    )


def _rewritten(program: Program, backend: str, rewrites: tuple[Rewrite, ...]) -> Scope:
    scope = Scope(program)
    for rule, at, needs, backends in rewrites:
        present = scope.nodes.keys()
        if not present.isdisjoint(at) and backend in backends and not (needs and present.isdisjoint(needs)):
            careful = complexes.for_any if rule in _OF_COMPLEX_TOO else complexes.for_reals
            scope = scope.rewritten(at, careful(rule))
    return scope
