"""Where positions start, and sets of them."""

import math

import numpy as np
import pytest
from meaning.trying import CHANCES, LABELS, SCORES, A, U, is_assumed, run

import translator


@pytest.mark.parametrize(
    "latex",
    [
        r"c = |\{k \in [n] : y_k > 0\}|",
        r"c = |\{k : 1 \le k \le n, y_k > 0\}|",
        r"c = \sum_k [y_k > 0] [k \in \{1, \dots, n\}]",
    ],
)
def test_a_range_in_a_condition_takes_in_the_first_position(latex):
    assert run(latex, y=np.array([1.0, -1, 2, 3]), n=4) == 3


@pytest.mark.parametrize(
    ("latex", "values", "wanted"),
    [
        (r"S_i = \{j \in [1, m] \mid y_{ij} > 0\}", {"y": A}, A > 0),
        (
            r"\mathcal{N}(i) = \{j : j \ne i, \|\mathbf{x}_i - \mathbf{x}_j\| < r\}",
            {"x": A, "r": 2.0},
            [[i != j and math.dist(A[i], A[j]) < 2 for j in range(5)] for i in range(5)],
        ),
        (
            r"P(i) = \{p \in A(i) : y_p = y_i\}",
            {"y": LABELS, "A": np.tri(6, dtype=bool)},
            [[p <= i and LABELS[p] == LABELS[i] for p in range(6)] for i in range(6)],
        ),
    ],
)
def test_a_set_of_positions_is_a_mask(latex, values, wanted):
    np.testing.assert_array_equal(run(latex, **values), wanted)


def test_a_set_of_points_is_refused():
    with pytest.raises(translator.TranslationError, match="this is a set"):
        translator.translate(r"C = \{x : f(x) > 0\}")


def test_the_first_position_that_meets_a_condition():
    latex, chances = r"k = \min \{t : \sum_{i=1}^t p_i \ge \alpha\}", np.array([0.4, 0.3, 0.2, 0.1])
    assert run(latex, p=chances, alpha=0.8) == 3
    assert is_assumed(latex, "counted from 1")
    assert run(r"k = \inf \{t \ge 0 : p_t < a\}", p=chances, a=0.25) == 2
    assert run(r"k = \max \{j \in [n] : j p_j > a\}", p=chances, a=0.5) == 3


def test_a_label_is_compared_with_the_labels_of_the_samples():
    assert run(r"n_y = \sum_i \mathbb{1}[y_i = y]", y_i=np.array([2, 0, 2, 1, 2]), y=2) == 3


@pytest.mark.parametrize(
    ("latex", "values", "wanted"),
    [
        (r"\sum_k x_k / k", {"x": SCORES}, sum(x / k for k, x in enumerate(SCORES, 1))),
        (r"\sum_i x_i / \log_2(i + 1)", {"x": SCORES}, (SCORES / np.log2(np.arange(2, 8))).sum()),
        (r"\sum_t \gamma^{t-1} r_t", {"r": SCORES, "gamma": 0.5}, np.polyval(SCORES[::-1], 0.5)),
        (r"\sum_t \gamma^t r_t", {"r": SCORES, "gamma": 0.5}, np.polyval(SCORES[::-1], 0.5)),
        (r"\sum_k k (k - 1) p_k", {"p": CHANCES}, sum(k * (k - 1) * p for k, p in enumerate(CHANCES))),
        (r"\sum_k k p_k", {"p": CHANCES}, sum(k * p for k, p in enumerate(CHANCES))),
    ],
)
def test_an_index_without_a_range_starts_where_the_formula_needs_it(latex, values, wanted):
    assert run(latex, **values) == pytest.approx(wanted)


def test_the_first_value_of_an_index_can_be_chosen():
    formula = translator.translate(r"\sum_k k p_k", readings={"the first value of k": "1"})
    assert formula.compile()(p=CHANCES) == pytest.approx(sum(k * p for k, p in enumerate(CHANCES, 1)))
    assert is_assumed(r"\sum_t \gamma^{T-t} r_t", "the first value of t")


def test_a_starred_position_picks_its_member():
    latex = r"k^* = \arg\min_k \|\mathbf{z} - \mathbf{e}_k\|, \quad \mathbf{q} = \mathbf{e}_{k^*}"
    np.testing.assert_allclose(run(latex, z=U, e=A), min(A, key=lambda row: math.dist(row, U)))


def test_a_position_is_among_the_largest_if_its_value_is():
    largest = np.argsort(SCORES)[-2:]
    wanted = [position in largest for position in range(6)]
    np.testing.assert_array_equal(run(r"m_i = [w_i \in \text{Top-}K(w)]", w=SCORES, K=2), wanted)
    assert [run(r"m_i = [i \in \text{TopK}(w, k)]", w=SCORES, i=i, k=2) for i in range(6)] == wanted


@pytest.mark.parametrize(
    ("latex", "values", "wanted"),
    [
        (r"X_k = \sum_{n=0}^{N-1} x_n e^{-j2\pi kn/N}", {"x": SCORES}, np.fft.fft(SCORES)),
        (r"y = \phi + \phi^2 + \dots + \phi^h", {"phi": 2.0, "h": 3}, 14),
        (r"S = \sum_{t=1}^T \mathbf{x}_t \mathbf{x}_t'", {"x": A}, A.T @ A),
        (
            r"\mathbf{y} = \mathrm{sign}(\mathbf{z}) \max(|\mathbf{z}| - \tau, 0)",
            {"z": SCORES, "tau": 0.5},
            SCORES - SCORES.clip(-0.5, 0.5),
        ),
        (
            r"E = \frac{\sum_{t=n+1}^{n+h} |y_t - p_t|}{\sum_{t=2}^n |y_t - y_{t-1}|}",
            {"y": SCORES, "p": CHANCES, "h": 2},
            abs(SCORES - CHANCES)[4:].sum() / abs(np.diff(SCORES[:4])).sum(),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_signals_and_series(latex, values, wanted):
    np.testing.assert_allclose(run(latex, **values), wanted)


@pytest.mark.parametrize(
    ("latex", "values", "wanted"),
    [
        (r"p = \frac{c + 1}{N + |V|}", {"c": 2.0, "N": 7.0, "n_V": 5}, 0.25),
        (r"y = \frac{1}{|D|} \sum_i x_i", {"x": SCORES, "n_D": 6}, SCORES.mean()),
        (r"y = \frac{1}{|S|} \sum_{i \in \mathcal{S}} x_i", {"x": SCORES}, SCORES.mean()),
        (r"d = \frac{2 |E|}{|V| (|V| - 1)}", {"n_E": 3, "n_V": 4}, 0.5),
        (r"L = \frac{1}{|x|} \sum_t f(x_t)", {"x": SCORES, "f": np.exp}, np.exp(SCORES).mean()),
        (r"y = \log |A| + \sum_i x_i", {"A": np.diag([2.0, 3]), "x": SCORES}, math.log(6) + SCORES.sum()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bars_count_a_set_where_they_average_or_smooth(latex, values, wanted):
    assert run(latex, **values) == pytest.approx(wanted)
