"""Contractions: their order, and what need not be built for them."""

import numpy as np
import pytest
import torch

import translator
from translator.ir.interpreter import interpret
from translator.ir.nodes import Contract
from translator.optimize.scope import Scope

both = pytest.mark.parametrize("backend", ["numpy", "torch"])

LORA = {"W": (5, 7), "B": (5, 3), "A": (3, 7), "x": (7,), "alpha": 0.5}
SQUARES = dict.fromkeys("ABCS", (4, 4)) | {"X": (4, 3), "Y": (3, 4)} | dict.fromkeys("bxuv", (4,))
SPD = np.eye(4) + 0.2


def builds_a_matrix(result):
    return any(len(node.free) > 1 for node in result.nodes if isinstance(node, Contract))


@both
@pytest.mark.parametrize(
    "latex",
    [
        "h = B A x",
        "h = W x + B A x",
        r"h = W x + \alpha B A x",
        "h = (W + B A) x",
        r"h = (W - \alpha B A) x",
        r"C = B A, \quad U = W + \alpha C, \quad h = U x",
        r"h_i = \sum_j \sum_k B_{ij} A_{jk} x_k",
        r"h_i = \sum_{j, k} x_k B_{ij} A_{jk}",
    ],
)
def test_a_vector_goes_through_the_matrices_one_at_a_time(rewritten, latex, backend):
    assert not builds_a_matrix(rewritten(latex, LORA, backend))


@pytest.mark.parametrize(
    "latex",
    [
        r"A B C A B C \mathbf{x}",
        r"\mathbf{u}^\top A B \mathbf{v}",
        r"(\mathbf{u} \mathbf{v}^\top) \mathbf{x}",
        r"(I - 2 \mathbf{u} \mathbf{u}^\top) \mathbf{x}",
    ],
)
def test_no_matrix_is_computed_on_the_way_to_a_vector(rewritten, latex):
    result = rewritten(latex, SQUARES)
    assert not builds_a_matrix(result) and not result.heads["Delta"]
    assert all(len(node.free) < 2 for node in result.nodes if getattr(node, "function", "") == "mul")


def test_a_product_that_is_returned_is_used(rewritten):
    result = rewritten(r"C = B A, \quad h = C x", LORA, outputs=["C", "h"])
    assert result.heads["Contract"] == 2


def test_a_plain_sum_of_matrices_is_not_distributed(rewritten):
    assert rewritten(r"(A + B) \mathbf{x}", SQUARES).heads["Contract"] == 1


@pytest.mark.parametrize(
    ("shapes", "first"),
    [([(30, 2), (2, 30), (30, 3)], {"B", "C"}), ([(3, 30), (30, 2), (2, 30)], {"A", "B"})],
)
def test_known_sizes_decide_the_order(rewritten, shapes, first):
    result = rewritten(
        "A B C", dict(zip("ABC", shapes, strict=True)), known=True, roles=dict.fromkeys("ABC", "data")
    )
    inner = [node for node in result.nodes if isinstance(node, Contract)][-1]
    assert {factor.name for factor in inner.factors} == first and not result.heads["choose"]


@both
@pytest.mark.parametrize("sizes", [(9, 2), (2, 9)])
def test_unknown_sizes_leave_the_order_to_the_call(rewritten, sizes, backend):
    result = rewritten(r"Q K^\top V", dict.fromkeys("QKV", sizes), backend)
    assert result.heads["choose"] and " if " in result.code


def test_equal_orders_stay_as_written(rewritten):
    assert not rewritten(r"Y A Y^\top", SQUARES).heads["choose"]


@both
@pytest.mark.parametrize(
    ("latex", "axes"),
    [
        (r"\sum_{i, j} u_i A_{ij} u_j", 2),
        (r"Z_{ik} = \sum_j A_{ij} v_j X_{jk}", 2),
        (r"Z_{ik} = \sum_j \frac{A_{ij} X_{jk}}{v_j}", 2),
        (r"Z_{jk} = \frac{1}{n} \sum_{i=1}^n A_{ij} X_{ik}", 2),
        (r"Z_{il} = \sum_{j, k} A_{ij} X_{jk} Y_{kl}", 2),
        (r"Z_{il} = \sum_{j < i} A_{ij} \sum_k X_{jk} Y_{kl}", 2),
        (r"Z_{ik} = \sum_{j \ne i} A_{ij} X_{jk}", 2),
        (r"Z_{ik} = \sum_{j \le i} A_{ij} X_{jk}", 2),
    ],
)
def test_the_full_product_is_never_built(rewritten, latex, axes, backend):
    result = rewritten(latex, SQUARES, backend)
    assert result.most_axes == axes
    assert all(len(node.factors) <= 2 for node in result.nodes if isinstance(node, Contract))


def test_a_mask_still_hides_an_infinity(rewritten):
    X = np.ones((4, 3))
    X[3] = 0
    assert rewritten(r"Z_{ik} = \sum_{j < i} A_{ij} \log X_{jk}", {"A": (4, 4), "X": X}).heads["sum"]


@both
@pytest.mark.parametrize(
    "latex",
    [
        r"A^{-1} \mathbf{b}",
        r"\mathbf{b}^\top A^{-1}",
        r"A^{-\top} \mathbf{b}",
        r"A^{-1} X",
        r"Y A^{-1}",
        r"A^{-1} B \mathbf{b}",
        r"\mathbf{x}^\top A^{-1} \mathbf{x}",
        r"(X^\top X)^{-1} X^\top \mathbf{b}",
        r"P = A^{-1}, \quad z_i = \sum_j P_{ij} b_j",
    ],
)
def test_solve(rewritten, latex, backend):
    heads = rewritten(latex, SQUARES, backend).heads
    assert heads["solve"] and not heads["inverse"]


@pytest.mark.parametrize(
    ("latex", "outputs"),
    [(r"A^{-1} + B", None), (r"A^{-1} \odot B", None), (r"P = A^{-1}, \quad z = P \mathbf{b}", ["P", "z"])],
)
def test_an_inverse_that_is_needed_stays(rewritten, latex, outputs):
    assert not rewritten(latex, SQUARES, outputs=outputs).heads["solve"]


@both
def test_log_determinant(rewritten, backend):
    assert rewritten(r"\log \det A", {"A": SPD}, backend).heads["log_determinant"]
    assert rewritten(r"d = \det(A), \quad y = \ln |d|", SQUARES, backend).heads["log_abs_determinant"]
    assert rewritten(r"\log(1 + \det A)", {"A": SPD}, backend).heads["determinant"]


@both
def test_determinants_in_a_product_are_not_formed(rewritten, backend):
    negative = np.diag([-1.0, 2, 3, 4])
    for latex in (r"\log \frac{\det A}{\det B}", r"\log \sqrt{\det(A B)}", r"\log(c \det A)"):
        assert not rewritten(latex, {"A": negative, "B": SPD @ negative, "c": -2.0}, backend).heads[
            "determinant"
        ]


@both
@pytest.mark.parametrize(
    "latex",
    [
        r"\mathrm{tr}(X Y)",
        r"\mathrm{tr}(X^\top X)",
        r"\mathrm{tr}(2 X Y - A)",
        r"C = X Y, \quad t = \mathrm{tr}(C)",
        r"C = X Y, \quad t = \sum_i C_{ii}",
    ],
)
def test_a_trace_takes_no_full_product(rewritten, latex, backend):
    assert not builds_a_matrix(rewritten(latex, SQUARES, backend))


def test_the_trace_of_a_function_of_a_product_needs_that_product(rewritten):
    assert builds_a_matrix(rewritten(r"\mathrm{tr}((X Y + A)^{-1})", SQUARES))


@both
@pytest.mark.parametrize(
    "latex",
    [
        r"\mathrm{diag}(v) A",
        r"Y \mathrm{diag}(v)",
        r"A \mathrm{diag}(v) B",
        r"D = \mathrm{diag}(v), \quad Z = D^{-1} A D",
        r"D = \mathrm{diag}(\exp(v)), \quad Z = D^{-1/2} A D^{-1/2}",
        r"(\mathrm{diag}(v) + 3 I)^{-1} X",
        r"\mathrm{tr}(\mathrm{diag}(v))",
        r"\det(\mathrm{diag}(v))",
        r"\log \det(\mathrm{diag}(\exp(v)))",
    ],
)
def test_no_diagonal_matrix_is_built(rewritten, latex, backend):
    assert not {"diag", "Delta", "inverse", "symmetric_power", "principal_power"} & set(
        rewritten(latex, SQUARES, backend).heads
    )


def test_a_diagonal_matrix_in_a_sum_stays(rewritten):
    assert rewritten(r"(\mathrm{diag}(v) + A)^{-1}", SQUARES).heads["diag"]


@pytest.mark.parametrize("backend", ["numpy", "torch", "jax"])
@pytest.mark.parametrize("n", [0, 1])
@pytest.mark.parametrize(
    "latex",
    [
        r"(A + X Y) \mathbf{x}",
        r"\mathrm{tr}(X Y)",
        r"\mathrm{diag}(v) X",
        r"Z_{ik} = \sum_{j < i} A_{ij} X_{jk}",
    ],
)
def test_axes_with_one_point_or_none(latex, n, backend):
    formula = translator.translate(latex)
    shapes = {"A": (n, n), "X": (n, 2), "Y": (2, n), "x": (n,), "v": (n,)}
    values = {symbol.name: np.full(shapes[symbol.name], 1.5, np.float32) for symbol in formula.inputs}
    (expected,) = interpret(formula._analysis.program, values).values()
    if backend == "torch":
        values = {name: torch.tensor(value) for name, value in values.items()}
    found = np.asarray(formula.compile(backend)(**values))
    assert found.shape == expected.shape
    np.testing.assert_allclose(found, expected)


SCALED = {
    "u": (5, 3),
    "v": (7, 3),
    "A": np.full((5, 5), 0.5) + np.eye(5),
    "H": (5, 3),
    "W": (3, 2),
    "tau": 0.5,
}


def widest_scaling(result):
    """The most lengths, as against features, that any product or ratio of arrays runs along."""
    lengths = Scope(result.program).lengths
    scalings = [node for node in result.nodes if getattr(node, "function", "") in ("mul", "div")]
    return max(sum(axis.size.name in lengths for axis in node.free) for node in scalings)


@both
@pytest.mark.parametrize(
    "latex",
    [
        r"S_{ij} = \frac{\mathbf{u}_i^\top \mathbf{v}_j}{\|\mathbf{u}_i\| \|\mathbf{v}_j\|}",
        r"S_{ij} = \frac{\sum_k u_{ik} v_{jk}}{\sqrt{\sum_k u_{ik}^2 \sum_k v_{jk}^2}}",
        r"Z = D^{-1/2} A D^{-1/2} H W, \quad D_{ii} = \sum_j A_{ij}",
        r"Z_{if} = \sum_j \frac{A_{ij}}{\sqrt{d_i d_j}} H_{jf}, \quad d_i = \sum_j A_{ij}",
    ],
)
def test_a_scale_goes_to_the_smaller_side(rewritten, latex, backend):
    assert widest_scaling(rewritten(latex, SCALED, backend)) == 1


def test_a_number_moves_only_where_that_gains_enough(rewritten):
    latex = r"S_{ij} = \mathbf{u}_i^\top \mathbf{v}_j / \tau"
    assert "return (u / tau) @ v.mT" in rewritten(latex, SCALED).code
    assert "return u @ v.swapaxes(-1, -2) / tau" in rewritten(latex, SCALED, "numpy").code
    assert "return H @ W / tau" in rewritten(r"H W / \tau", SCALED).code


def test_a_scale_with_both_axes_stays(rewritten):
    latex = r"S_{ij} = \frac{\mathbf{u}_i^\top \mathbf{v}_j}{\|\mathbf{u}_i\| + \|\mathbf{v}_j\|}"
    assert widest_scaling(rewritten(latex, SCALED)) == 2


@both
def test_a_root_of_two_negative_scales(rewritten, backend):
    latex = r"Z_{if} = \sum_j \frac{A_{ij}}{\sqrt{d_i d_j}} H_{jf}, \quad d_i = \sum_j A_{ij}"
    assert widest_scaling(rewritten(latex, SCALED | {"A": -SCALED["A"]}, backend)) == 1


def test_ones_that_cancel_in_positions_go(rewritten):
    code = rewritten(r"y_i = \sum_{j=1}^n (i - j)^2 x_j, \quad i = 1, \dots, n", {"x": (4,)}, "numpy").code
    assert "+ 1" not in code.split("\n\n\n")[1]
    assert "+ 1" in rewritten(r"y = \sum_{j=1}^n j x_j", {"x": (4,)}, "numpy").code.split("\n\n\n")[1]
