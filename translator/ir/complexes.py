"""Which operations take complex numbers, and so which inputs of a program must be real."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from dataclasses import replace

from translator.ir.nodes import Apply, Call, Const, Kernel, Node, Program, Read, Reduce, Statement
from translator.ir.walk import children, head


def _heads(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These are real whatever their operands are. No rewrite looks beneath them for a real number.
PARTS = _heads("abs real_part imaginary_part angle eq ne nonzero indicator")
NORMS = _heads("vector_norm frobenius_norm matrix_norm nuclear_norm var log_abs_determinant")
# A real number may have to be made complex first, for the principal value.
BRANCHED = _heads("sqrt rsqrt pow log log2 log10 log1p arcsin arccos arccosh arctanh")
FOURIER = _heads("fourier inverse_fourier")
# A program with one of these expects complex numbers, though no input may be declared so.
OF_COMPLEX = FOURIER | _heads("imaginary conjugate real_part imaginary_part angle")
# These are differentiable as functions of a complex number, in every library.
ANALYTIC = BRANCHED | FOURIER | _heads("""
    add mul neg div where only stop_gradient widen ones_like imaginary
    exp expm1 sin cos tan cot sec csc arctan sinh cosh tanh coth sech csch arcsinh sinc sinc_unnormalised
    Take Contract sum mean prod cumsum cumprod shifted windows choose concatenate stack flatten
    trace diag determinant log_determinant inverse solve matrix_power matrix_exp ordered_product
    Derivative Integral Series
""")  # fmt: skip
SUPPORTED = ANALYTIC | PARTS | NORMS | _heads("conjugate pseudo_inverse cholesky recurrence convolved Call")
IN_SCIPY = _heads("erf erfc gamma factorial digamma normal_cdf bessel_j bessel_y bessel_i bessel_k")
# Given complex arrays, each of these is either right or stopped by its library.
_HARMLESS = SUPPORTED | _heads("""
    erf erfc gamma factorial digamma normal_cdf sign sigmoid silu softsign tanhshrink softmax
    tiled convolution depthwise_convolution average_pool
""")  # fmt: skip


def is_imaginary(node: Node) -> bool:
    return isinstance(node.value, complex) if isinstance(node, Const) else head(node) == "imaginary"


def has_complex_values(program: Program, nodes: Iterable[Node]) -> bool:
    """`nodes` are the program's, which each caller has at hand."""
    declared = any(given.dtype == "complex" for given in program.inputs)
    return declared or any(is_imaginary(node) or head(node) in OF_COMPLEX for node in nodes)


def real_operands(node: Node, taken: frozenset[str] = SUPPORTED) -> tuple[Node, ...]:
    """The children that cannot be complex. `taken` are the operations that take a complex number."""
    if (name := head(node)) not in taken:
        return children(node)
    is_setting = name in ("Take", "vector_norm", "matrix_norm", "matrix_power", "Integral", "Series")
    return children(node)[1:] if is_setting or isinstance(node, Reduce) else ()


def taken_for_real(node: Node) -> tuple[Node, ...]:
    """The children on which the node's code could give a wrong number, if they were complex at the call."""
    if isinstance(node, Apply) and node.function == "pow" and head(node.arguments[0]) in NORMS:
        return children(node.arguments[0])  # a squared norm is printed as a sum of squares
    if isinstance(node, Kernel) and node.name == "causal_product":
        return children(node) if node.operands[3:] else ()
    if isinstance(node, Reduce) and node.reduction == "var" and node.mask:
        return children(node)
    return real_operands(node, _HARMLESS)


def sources_of(
    nodes: Iterable[Node],
    statements: Mapping[str, Statement],
    stops: frozenset[str],
    known: Container[str] = (),
) -> set[str]:
    """The names and supplied functions that could make these complex, short of the heads `stops`.

    The statements that are `known` are not looked into again.
    """
    names: set[str] = set()
    seen: set[Node] = set()
    pending = list(nodes)
    while pending:
        node = pending.pop()
        if isinstance(node, Read):
            if node.name in statements and node.name not in names and node.name not in known:
                pending.append(statements[node.name].value)
            names.add(node.name)
        elif isinstance(node, Call):
            names.add(node.function)
            pending += children(node) if node.link and node not in seen else ()
        elif node not in seen and head(node) not in stops:
            pending += children(node)
        seen.add(node)
    return names


def with_real_inputs(program: Program, names: Iterable[str]) -> Program:
    """The program, whose code is to refuse a complex value for any input among these."""
    chosen = set(names)
    if not chosen:
        return program
    inputs = (
        replace(a, real_only=True) if a.name in chosen and a.dtype == "real" else a for a in program.inputs
    )
    return replace(program, inputs=tuple(inputs))
