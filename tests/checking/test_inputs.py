"""Inputs lie where a practitioner expects them, and a slip still shows there."""

import numpy as np
import pytest
import scipy.stats
import torch
import torch.nn.functional as F
from checking.formulas import check
from numpy.lib.stride_tricks import sliding_window_view

BAND = r"y_{i,j} = \begin{cases} w_{i,j} & |i - j| < s \\ 0 & \text{otherwise} \end{cases}"
CLIP = r"y = \max(a, \min(x, b))"
DECAY = r"y = \eta (1 - \text{epoch} / \text{epochs})^{\gamma}"
DISTANCE = r"y = \sum_i \sqrt{(a_{i,1} - b_{i,1})^2 + (a_{i,2} - b_{i,2})^2}"
HINGE = r"L = \frac{1}{n} \sum_{i \neq y}^n \max(0, 1 - x_y + x_i)^p"
LOCAL = r"y_j = \sum_m v_{j + m - 1} w_{j, m}"
MULTINOMIAL = r"f = n! \prod_i \frac{p_i^{x_i}}{x_i!}"
OFF_DIAGONAL = r"y = \sum_{i \neq j} A_{ij}^2"
POLYAK = r"\phi \leftarrow \rho \phi + (1 - \rho) \theta"
SWITCH = r"L = T_k \|\mathbf{v}_k\| + \lambda (1 - T_k)"
RAMP = r"y = \begin{cases} (x - a) / (b - a) & a \le x \le b \\ 0 & \text{otherwise} \end{cases}"


def polyak(phi, theta, rho):
    phi[:] = rho * phi + (1 - rho) * theta


def polyak_reversed(phi, theta, rho):
    phi[:] = rho * theta + (1 - rho) * phi


def decayed(eta, epoch, epochs, gamma, first=0):
    for step in range(first, epoch):
        eta *= ((epochs - step - 1) / (epochs - step)) ** gamma
    return eta


def ramp(x, a, b):
    assert np.all(a < b)
    return np.where((a <= x) & (x <= b), (x - a) / (b - a), 0)


# A formula, right code, what the report says of it, and the same code with a slip.
CASES = {
    "a width is whole": (
        BAND,
        lambda w, s: np.triu(np.tril(w, s - 1), 1 - s),
        "matches",
        lambda w, s: np.triu(np.tril(w, s), -s),
    ),
    "the ends of a clip are in order": (
        CLIP,
        lambda x, a, b: np.clip(x, a, b),
        "matches",
        lambda x, a, b: np.clip(x, b, a),
    ),
    "the ends of an interval are in order": (RAMP, ramp, "matches", lambda x, a, b: ramp(-x, a, b)),
    "a count has a word for its name": (
        DECAY,
        lambda eta, epoch, epochs, gamma: decayed(eta, epoch, epochs, gamma),
        "epoch is a whole number",
        lambda eta, epoch, epochs, gamma: decayed(eta, epoch, epochs, gamma, first=1),
    ),
    "a vector has no more elements than are picked": (
        DISTANCE,
        lambda a, b: np.linalg.norm(a - b, axis=-1).sum(-1),
        "matches",
        lambda a, b: np.abs(a - b).sum((-2, -1)),
    ),
    "there is a weight for each window": (
        LOCAL,
        lambda v, w: (sliding_window_view(v, w.shape[-1], axis=-1) * w).sum(-1),
        "matches",
        lambda v, w: (sliding_window_view(v, w.shape[-1], axis=-1) * w[..., ::-1]).sum(-1),
    ),
    "code may refuse unusual orders": (
        HINGE,
        lambda x, y, p: F.multi_margin_loss(x, y, p=p),
        "p is 1 or 2",
        lambda x, y, p: F.multi_margin_loss(x, y, p=p, margin=2.0),
    ),
    "counts sum to their total": (
        MULTINOMIAL,
        lambda x, n, p: scipy.stats.multinomial.pmf(x, n, p),
        "counts that sum to n",
        lambda x, n, p: scipy.stats.multinomial.pmf(x, n, p[..., ::-1]),
    ),
    "a matrix is square": (
        OFF_DIAGONAL,
        lambda A: (A**2 * (1 - np.eye(A.shape[-1]))).sum(axis=(-2, -1)),
        "it raises on some sizes",
        lambda A: (A**2 * np.eye(len(A))).sum(),
    ),
    "parameters are arrays": (POLYAK, polyak, "it changes its input phi", polyak_reversed),
    "a constant is a flag": (
        SWITCH,
        lambda v, T, lam: torch.linalg.norm(v, dim=-1) if T == 1 else lam,
        "T_k is 0 or 1",
        lambda v, T, lam: torch.linalg.norm(v, dim=-1) if T == 0 else lam,
    ),
}


@pytest.mark.parametrize("custom", CASES)
def test_code_that_relies_on_a_custom_passes(custom):
    latex, right, words, _ = CASES[custom]
    result = check(latex, right)
    assert result.ok and words in str(result), result


@pytest.mark.parametrize("custom", CASES)
def test_a_slip_shows_within_the_custom(custom):
    latex, _, _, wrong = CASES[custom]
    assert "differs from the formula" in str(check(latex, wrong))


def test_bounds_that_are_given_may_be_in_any_order():
    values = {"a": 2.0, "b": 1.0}
    assert check(CLIP, lambda x, a, b: np.maximum(a, np.minimum(x, b)), values=values)
    assert not check(CLIP, lambda x, a, b: np.clip(x, a, b), values=values)


def test_one_element_says_nothing_of_the_length():
    latex = r"y = \sum_i h_{i,1}"
    assert check(latex, lambda h: h[..., 0].sum(-1))
    assert not check(latex, lambda h: h[..., -1].sum(-1))


def test_a_case_that_needs_a_count_above_one_is_reached():
    latex = r"w[n] = \begin{cases} 2 n & 0 \le n \le N - 1 \\ n & \text{otherwise} \end{cases}"
    assert check(latex, lambda n, N: np.where((n >= 0) & (n <= N - 1), 2 * n, n))
    assert not check(latex, lambda n, N: n)
