"""Where floating point bites: half precision, and matrices that are singular or have repeated eigenvalues."""

import jax
import numpy as np
import pytest
import scipy.linalg
import torch
from backends.running import BACKENDS, call

import translator

backends = pytest.mark.parametrize("backend", BACKENDS)
ROOT = r"Y = \Sigma^{1/2}"
ROOT_OF_PRODUCT = r"Y = (A B)^{1/2}, \quad A, B \in \mathbb{R}^{n \times n}"
random = np.random.default_rng(0).normal


@pytest.mark.parametrize(
    ("latex", "reference"),
    [
        (r"y_i = x_i \sin(i)", lambda i: np.sin(i)),
        (r"a_i = i / 3, \quad y_i = x_i \cos(a_i)", lambda i: np.cos(i / 3)),
        (r"y_i = \cos(i x_i)", lambda i: np.cos(i)),
        (r"y_i = (-1)^i x_i", lambda i: (-1.0) ** i),
    ],
)
def test_positions_are_not_counted_in_half_precision(latex, reference):
    formula, wanted = translator.translate(latex), reference(np.arange(3000))
    results = [
        formula.compile("torch")(torch.ones(3000, dtype=torch.bfloat16)),
        formula.compile("jax")(jax.numpy.ones(3000, jax.numpy.bfloat16)),
        formula.compile("numpy")(np.ones(3000, np.float16)),
    ]
    for found in results:
        assert str(found.dtype).endswith("float16")
        np.testing.assert_allclose(found.tolist(), wanted, atol=0.01)


def test_a_label_is_compared_in_full():
    picked = translator.translate(r"s = \sum_i \sum_c \mathbb{1}[y_i = c] \, p_{ic}^2").compile("torch")
    found = picked(y=torch.tensor([701]), p=torch.ones(1, 1000, dtype=torch.bfloat16))
    assert (found.item(), found.dtype) == (1, torch.bfloat16)


def test_a_constant_near_one_is_not_rounded_to_it():
    function = translator.translate(r"\mathbf{y} = \mathbf{x} / \sqrt{1 - \beta}").compile("torch")
    found = function(torch.ones(2, dtype=torch.bfloat16), 0.9999)
    assert (found.tolist(), found.dtype) == ([100, 100], torch.bfloat16)


@pytest.mark.parametrize(
    "latex",
    [
        *(r"\mathrm{median}(A)", r"\log \det A", r"\det A", r"\log |\det A|", r"A^{-1} A^\top", "A^{-1}"),
        *("A^{-2}", r"A^\dagger", "A^{1/2}", r"\|A\|_2", r"\|A\|_*", r"\mathrm{expm}(A)"),
    ],
)
def test_linear_algebra_takes_bfloat16(latex):
    function, A = translator.translate(latex).compile("torch"), torch.eye(3) + 0.25
    torch.testing.assert_close(function(A.bfloat16()), function(A).bfloat16(), atol=0.02, rtol=0.02)


@backends
def test_a_pseudo_inverse_in_single_precision_drops_the_noise(backend):
    X = np.outer([1, 2, 3.1], [0.3, 0.7, 1.1])
    (found,) = call(translator.translate(r"X^\dagger").compile(backend), backend, {"X": X.astype("f")})
    np.testing.assert_allclose(found, X.T / (X**2).sum(), rtol=1e-4)


@backends
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_root_of_a_singular_covariance(backend, dtype):
    first, second = (np.cov(random(size=(6, 3))).astype(dtype) for _ in range(2))
    tolerance = 50 * np.finfo(dtype).eps ** 0.5
    (root,) = call(translator.translate(ROOT).compile(backend), backend, {"Sigma": first})
    np.testing.assert_allclose(root @ root, first, atol=tolerance)
    (root,) = call(translator.translate(ROOT_OF_PRODUCT).compile(backend), backend, {"A": first, "B": second})
    np.testing.assert_allclose(root @ root, first @ second, atol=tolerance)
    assert root.dtype == dtype


@backends
@pytest.mark.parametrize("matrix", [[[1.0, 1], [0, 1]], [[0.0, 1], [0, 0]], [[-1.0, 0], [0, 4]]])
def test_a_root_that_eigenvalues_cannot_give_is_nan(backend, matrix):
    function = translator.translate(ROOT_OF_PRODUCT).compile(backend)
    assert np.isnan(call(function, backend, {"A": np.array(matrix), "B": np.eye(2)})[0]).all()


@pytest.mark.parametrize("latex", [ROOT, ROOT_OF_PRODUCT])
@pytest.mark.parametrize("spectrum", [[1, 1, 1], [1, 1, 4], [1, 2, 4], [1, 1 + 1e-9, 3]])
def test_a_root_has_a_gradient_where_eigenvalues_repeat(latex, spectrum):
    turn = np.linalg.qr(random(size=(3, 3)))[0] if spectrum[-1] > 1 else np.eye(3)
    matrix, weights = turn * spectrum @ turn.T, np.cov(random(size=(3, 5)))
    root = scipy.linalg.sqrtm(matrix).real
    wanted = scipy.linalg.solve_sylvester(root, root, weights)
    formula = translator.translate(latex)

    def total(backend, convert):
        others = [convert(np.eye(3))] * (len(formula.inputs) - 1)
        return lambda matrix: (formula.compile(backend)(matrix, *others) * convert(weights)).sum()

    np.testing.assert_allclose(
        torch.func.grad(total("torch", torch.tensor))(torch.tensor(matrix)), wanted, 1e-6
    )
    with jax.enable_x64():
        np.testing.assert_allclose(jax.jit(jax.grad(total("jax", np.array)))(matrix), wanted, 1e-6)


def test_the_second_derivative_of_a_root_is_right_or_nan():
    function = translator.translate(ROOT).compile("torch")
    distinct = torch.tensor(np.cov(random(size=(3, 9))), requires_grad=True)
    assert torch.autograd.gradgradcheck(lambda matrix: function(matrix + matrix.T), distinct)
    hessian = torch.autograd.functional.hessian(lambda matrix: function(matrix).sum(), torch.eye(2))
    assert hessian.isnan().any()


def test_a_layer_with_a_root_starts_finite_and_stays_so():
    layer = translator.translate(r"y = W^{-1/2} x").module(n=3)
    optimizer, x = torch.optim.SGD(layer.parameters(), 0.01), torch.tensor([1.0, 2, 3])
    for _ in range(3):
        optimizer.zero_grad()
        layer(x).sum().backward()
        optimizer.step()
    assert layer(x).sum() < 6
