r"""One array slid along another: cross-correlation, and full, causal and circular convolution.

(h * x)_t   ->   \sum_k h_k x_{t-k}, over the k that keep both in bounds
"""

from __future__ import annotations

from translator.ir.nodes import Const, Contract, Node, Position, Reduce, Take
from translator.meaning.choices.weights import FREE, features
from translator.meaning.operators.entry import Operator, TermKey, rows
from translator.meaning.operators.reductions import MEANING_OF
from translator.meaning.shapes.elaborator import Elaborator
from translator.meaning.shapes.values import Axes, Value, call, negate
from translator.meaning.vocabulary.kinds import COLUMN, MATRIX, VECTORS
from translator.meaning.vocabulary.terms import Builtin


def _correlate(context: Elaborator, term: Builtin) -> Value:
    """The first operand slides over the second, unflipped, wherever it fits."""
    weights, signal = context.operands(term)
    question = MEANING_OF.about(context.quote(term.span))
    context.choices.assume(question, term.span, "a cross-correlation without padding")
    pairs = list(zip(weights.shape, signal.shape, strict=True))
    if not all(
        context.sizes.require(width, length, "a kernel is wider than its input") for width, length in pairs
    ):
        raise context.mismatch(
            "slide {} over {}", term.span, list(zip(term.args, (weights, signal), strict=True))
        )

    def at(axes: Axes) -> Node:
        window, operand = context.axes(weights.shape), context.whole(signal)
        node = operand.value
        for along, place, offset in zip(operand.core, axes, window, strict=True):
            node = Take(node, along, call("add", Position(place), Position(offset)))
        return Contract((weights.at(window), node), window)

    return Value(tuple(length - width + 1 for width, length in pairs), at)


def _convolve(context: Elaborator, term: Builtin) -> Value:
    """The full one has every overlap; the others are as long as their second operand."""
    kernel, signal = context.operands(term)
    (width,), (length,) = kernel.shape, signal.shape

    def at(axes: Axes) -> Node:
        lag, along, end = context.axis(width), context.axis(length), context.size_node(length)
        place = call("add", Position(axes[0]), negate(Position(lag)))
        if term.function == "circular convolution":
            return Contract(
                (kernel.at((lag,)), Take(signal.at((along,)), along, call("mod", place, end))), (lag,)
            )
        product = call("mul", kernel.at((lag,)), Take(signal.at((along,)), along, place, clamp=True))
        return Reduce(
            "sum", product, (lag,), call("and", call("ge", place, Const(0)), call("lt", place, end))
        )

    return Value((width + length - 1 if term.function == "full convolution" else length,), at)


CONVOLUTIONS = ("full convolution", "causal convolution", "circular convolution")
_WINDOWS = rows(
    ((k, k, k), "", features("whole", window_not_matrix=k != MATRIX)) for k in (COLUMN, MATRIX, 3)
)
_SEQUENCES = rows(((a, b, b), "", FREE) for a in VECTORS for b in VECTORS)
ENTRIES: dict[TermKey, Operator] = {
    "correlate": Operator(_WINDOWS, _correlate),
    **dict.fromkeys(CONVOLUTIONS, Operator(_SEQUENCES, _convolve, verb="convolve {} and {}")),
}
