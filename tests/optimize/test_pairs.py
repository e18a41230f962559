"""Functions of all pairs of rows: distances by matrix products, and tiles for the rest."""

import tracemalloc

import numpy as np
import pytest
import torch
from backends.running import BACKENDS, call

import translator

both = pytest.mark.parametrize("backend", ["numpy", "torch"])
DISTANCES = r"D_{ij} = \|\mathbf{x}_i - \mathbf{y}_j\|"
ADDITIVE = r"e_{ij} = \mathbf{v}^\top \tanh(W \mathbf{x}_i + \mathbf{y}_j)"
random = np.random.default_rng(0).normal


def points(rows, columns, depth):
    return {
        **dict.fromkeys("xX", (rows, depth)),
        **dict.fromkeys("yYS", (columns, depth)),
        **dict.fromkeys("zlv", (depth,)),
        "W": (depth, depth),
        "A": (rows, columns),
    }


@both
@pytest.mark.parametrize("sizes", [(4, 5, 3), (4, 5, 6), (50, 60, 13)], ids=["flat", "few", "many"])
@pytest.mark.parametrize(
    ("latex", "kernel"),
    [
        (DISTANCES, "squared_distances"),
        (r"D_{ij} = \|\mathbf{x}_i - \mathbf{x}_j\|", "squared_distances"),
        (r"D_{ij} = \frac{1}{d} \sum_{k=1}^d (Y_{jk} - X_{ik})^2", "squared_distances"),
        (r"D_{ij} = (\mathbf{x}_i - \mathbf{y}_j)^\top (\mathbf{x}_i - \mathbf{y}_j)", "squared_distances"),
        (r"D_{ij} = \|W (\mathbf{x}_i + \mathbf{z} - \mathbf{y}_j)\|^2", "squared_distances"),
        (r"\sum_{i,j} A_{ij} \|\mathbf{x}_i - \mathbf{y}_j\|^2", "squared_distances"),
        (r"\arg\min_j \|\mathbf{z} - \mathbf{y}_j\|", "squared_distances"),
        (r"D_{ij} = \sum_k \frac{(X_{ik} - Y_{jk})^2}{2 l_k^2}", "squared_distances"),
        (r"D_{ij} = \sum_k l_k (X_{ik} - Y_{jk})^2", "difference_products"),
        (
            r"D_{ij} = (\mathbf{x}_i - \mathbf{y}_j)^\top W (\mathbf{x}_i - \mathbf{y}_j)",
            "difference_products",
        ),
        (r"D_{ij} = \sum_k S_{jk} (X_{ik} - Y_{jk})^2", "weighted_distances"),
        (r"D_{ij} = \sum_k X_{ik} (X_{ik} - Y_{jk})^2", "weighted_distances"),
    ],
)
def test_no_array_of_differences_is_built(rewritten, latex, kernel, sizes, backend):
    result = rewritten(latex, points(*sizes), backend)
    assert result.heads[kernel] and result.most_axes == 2


@pytest.mark.parametrize(
    ("latex", "options"),
    [
        (r"d_i = \|\mathbf{x}_i - \tanh(\mathbf{x}_i)\|^2", {}),
        (r"\sum_j \|\mathbf{y}_j - \mathbf{z}\|^2", {}),
        (r"D_{ij} = \sum_k (X_{ik} - Y_{jk})^3", {}),
        (r"D_{ij} = \sum_k \frac{(X_{ik} - Y_{jk})^2}{X_{ik} + Y_{jk}}", {}),
        (DISTANCES, {"shapes": {"x": (4, 6), "y": (5, 6)}}),  # too small to gain
    ],
)
def test_near_misses_of_distances(rewritten, latex, options):
    heads = rewritten(latex, points(4, 5, 6), **options).heads
    assert not {"squared_distances", "weighted_distances", "difference_products"} & set(heads)


def test_only_a_root_that_can_be_of_zero_is_guarded(rewritten):
    square = r"\|\mathbf{x}_i - \mathbf{y}_j\|^2"
    assert rewritten(rf"D_{{ij}} = \sqrt{{5 {square}}}", points(4, 5, 6)).heads["relu"]
    assert not rewritten(rf"D_{{ij}} = \sqrt{{5 + {square}}}", points(4, 5, 6)).heads["relu"]


def test_the_nearest_needs_no_root(rewritten):
    sizes = points(4, 5, 6)
    assert not rewritten(r"k_i = \arg\min_j \|\mathbf{x}_i - \mathbf{y}_j\|", sizes).heads["sqrt"]
    assert rewritten(r"k_i = \arg\min_j (\|\mathbf{x}_i - \mathbf{y}_j\| + A_{ij})", sizes).heads["sqrt"]


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("outlier", [1000, 1e9, np.inf, np.nan])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_near_points_far_from_the_origin_keep_their_digits(backend, outlier):
    x = (1000 + 0.01 * random(size=(80, 16))).astype("f")
    y = np.concatenate([np.full((1, 16), outlier, "f"), x])
    (found,) = call(translator.translate(DISTANCES).compile(backend), backend, {"x": x, "y": y})
    np.testing.assert_allclose(found[:, 1:], np.linalg.norm(x[:, None] - x, axis=-1), rtol=1e-4)


@both
def test_few_dimensions_are_exact_however_wide_the_spread(backend):
    x = np.cumsum(np.ones((500, 2), "f") * [100, 0.01], 0, dtype="f")
    (found,) = call(translator.translate(DISTANCES).compile(backend), backend, {"x": x, "y": x + 0.125})
    np.testing.assert_allclose(found.diagonal(), 0.125 * 2**0.5, rtol=1e-5)


@pytest.mark.parametrize("shape", [(5, 3), (80, 16)])
def test_the_distance_of_a_point_to_itself_has_a_gradient(shape):
    formula = translator.translate(r"\sum_{i,j} \|\mathbf{x}_i - \mathbf{x}_j\|")
    x = torch.tensor(random(size=shape), requires_grad=True)
    gradients = [torch.autograd.grad(formula.compile("torch", optimize=flag)(x), x) for flag in (True, False)]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("shape", [(5, 3), (60, 16)])
@pytest.mark.parametrize("term", ["", "X_{jk}"])
def test_a_kernel_has_its_second_derivative_on_the_diagonal(shape, term):
    formula = translator.translate(rf"\sum_{{i,j}} \exp\left(-\sum_k {term} (Y_{{ik}} - X_{{jk}})^2\right)")
    x, turn = torch.tensor(abs(random(size=(2, *shape))))

    def curvature(optimize):
        function = formula.compile("torch", optimize=optimize)
        return torch.func.jvp(torch.func.grad(lambda y: function(X=x, Y=y)), (x.clone(),), (turn,))

    torch.testing.assert_close(curvature(True), curvature(False))


def test_distances_are_not_taken_in_half_precision():
    function, x = translator.translate(DISTANCES).compile("torch"), torch.randn(80, 16).bfloat16()
    wanted = function(x.float(), x.float() + 0.125)
    with torch.autocast("cpu"):
        torch.testing.assert_close(function(x.float(), x.float() + 0.125), wanted)
    assert not function(x, x).diagonal().any()


@pytest.mark.parametrize(
    ("latex", "is_fused"),
    [
        (r"D_{ij} = \sum_k |X_{ik} - Y_{jk}|", True),
        (r"D_{ij} = \max_k |X_{ik} - Y_{jk}|", True),
        (DISTANCES + "_3", True),
        (r"D_{ij} = \sum_k l_k |X_{ik} - Y_{jk}|", False),
    ],
)
def test_other_norms(rewritten, latex, is_fused):
    assert rewritten(latex, points(4, 5, 6)).heads["distances"] == is_fused


@both
@pytest.mark.parametrize(
    ("latex", "is_tiled"),
    [
        (ADDITIVE, True),
        (r"S_{ij} = \sum_k \min(X_{ik}, Y_{jk})", True),
        (r"C_{ij} = \log \sum_k \exp(X_{ik} + Y_{jk})", True),
        (r"C_{ij} = \max_{k \ne i} (X_{ik} + Y_{jk})", True),
        (r"\sum_{i,j,k} \max(0, A_{ij} - A_{ik})", True),
        (r"T_{ijk} = \tanh(X_{ik} + Y_{jk})", False),
        (r"s_i = \sum_j \tanh(A_{ij} + z_i)", False),
    ],
)
def test_a_temporary_that_is_only_reduced_is_tiled(rewritten, latex, is_tiled, backend):
    assert rewritten(latex, points(4, 5, 4), backend).heads["tiled"] == is_tiled


def test_tiles_give_the_same_values_and_gradients_in_little_memory():
    formula = translator.translate(ADDITIVE)
    values = {
        "x": random(size=(2, 203, 64)),
        "y": random(size=(150, 64)),
        "v": random(size=64),
        "W": np.eye(64),
    }
    function = formula.compile()
    tracemalloc.start()
    found = function(**values)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(
        found, np.tanh(values["x"][:, :, None] + values["y"]) @ values["v"], atol=1e-10
    )
    assert peak < found.nbytes * 64 / 4

    def total(optimize):
        return lambda given: formula.compile("torch", optimize=optimize)(**given).square().sum()

    tensors = {name: torch.tensor(value, requires_grad=True) for name, value in values.items()}
    wanted = torch.func.grad(total(False))(tensors)
    torch.testing.assert_close(torch.func.grad(total(True))(tensors), wanted)
    total(True)(tensors).backward()
    torch.testing.assert_close({name: tensor.grad for name, tensor in tensors.items()}, wanted)
