"""What a sum runs over, where its positions start, and how far its body reaches."""

import numpy as np
import pytest
import scipy.fft
import scipy.linalg
import scipy.spatial
import scipy.stats
from meaning.trying import inputs, is_assumed, run, run_on
from numpy.testing import assert_allclose

import translator

RNG = np.random.default_rng(0)
x, y, z = RNG.uniform(0.2, 2, (3, 7))
p = RNG.dirichlet(np.ones(7))
A, X, Y = RNG.normal(size=(7, 7)), RNG.normal(size=(7, 3)), RNG.normal(size=(7, 3))
alpha, beta, lambda_, R = 0.3, 0.6, 0.4, range(7)
VALUES = {"x": x, "y": y, "z": z, "p": p, "A": A, "X": X, "Y": Y, "n": 7, "k": 3, "m": 2}
VALUES |= {"alpha": alpha, "beta": beta, "lambda_": lambda_, "tau": 0.7}


def value_of(latex):
    return run_on(latex, VALUES)


@pytest.mark.parametrize(
    ("latex", "wanted"),
    [
        (r"\sum_{1 \le i \ne j \le n} A_{ij}", A.sum() - np.trace(A)),
        (r"\sum_{n \ge i > j \ge 1} A_{ij}", np.tril(A, -1).sum()),
        (r"\sum_{i < j = 1}^n A_{ij}", np.triu(A, 1).sum()),
        (r"\sum_{i=1}^n \sum_{j \ne i = 1}^n A_{ij}", A.sum() - np.trace(A)),
        (r"\sum_{i=1}^n \sum_{j=1 \ne i}^n A_{ij}", A.sum() - np.trace(A)),
        (r"\sum_{i=1}^n \sum_{j(\ne i)} A_{ij}", A.sum() - np.trace(A)),
        (r"\sum_{i=1}^n \sum_{j=1 (j \ne i)}^n A_{ij}", A.sum() - np.trace(A)),
        (r"\sum_{i=1}^n \sum_{1 \le j \ne i \le n} A_{ij}", A.sum() - np.trace(A)),
        (r"\sum_{i \ne j \in [n]} A_{ij}", A.sum() - np.trace(A)),
        (
            r"\sum_{i < j < l} x_i y_j z_l",
            sum(x[i] * y[j] * z[k] for i in R for j in R for k in R if i < j < k),
        ),
        (
            r"\sum_{i \ne j \ne l} x_i y_j z_l",
            sum(x[i] * y[j] * z[k] for i in R for j in R for k in R if len({i, j, k}) == 3),
        ),
        (r"\sum_{|i - j| \le 1} A_{ij}", sum(A[i, j] for i in R for j in R if abs(i - j) <= 1)),
        (r"\sum_{A_{ij} > 0} A_{ij}", A[A > 0].sum()),
    ],
)
def test_chains_under_a_sum(latex, wanted):
    assert_allclose(value_of(latex), wanted, atol=1e-12)


@pytest.mark.parametrize(
    ("latex", "wanted"),
    [
        (r"\sum_{i \ne 1} x_i", x[1:].sum()),
        (r"\sum_{i} \mathbb{1}[i \le k] x_i", x[:3].sum()),
        (r"\sum_{i > k} x_i", x[3:].sum()),
        (r"\sum_{i} (-1)^{i+1} x_i", sum((-1) ** i * x[i] for i in R)),
        (r"s_i = (n - i + 1) p_i", p * np.arange(7, 0, -1)),
        (r"s_i = \frac{i - 0.5}{n} x_i", x * (np.arange(7) + 0.5) / 7),
        (
            r"s_i = \min_{j \ge i} \frac{n}{j} p_j",
            np.array([min(7 / (j + 1) * p[j] for j in range(i, 7)) for i in R]),
        ),
    ],
)
def test_where_an_index_without_a_range_starts(latex, wanted):
    assert_allclose(value_of(latex), wanted, atol=1e-12)


@pytest.mark.parametrize(
    ("latex", "wanted"),
    [
        (r"\sum_{i \le k} x_i / \sum_i x_i", x[:3].sum() / x.sum()),
        (r"\frac{\sum_{i=1}^n x_i^2}{\sum_j x_j}", x @ x / x.sum()),
        (r"\frac{1}{n-2m}\sum_{i=m+1}^{n-m} x_{(i)}", np.sort(x)[2:-2].mean()),
        (r"\sum_{i=m}^{n-m-1} x_i", x[2:-2].sum()),
        (r"\sum_{i : y_i \in [0.5, 1]} x_i", x[(y >= 0.5) & (y <= 1)].sum()),
        (r"\sum_{i : y_i \notin [0.5, 1]} x_i", x[~((y >= 0.5) & (y <= 1))].sum()),
        (r"\sum_{\{i : y_i > 1\}} x_i", x[y > 1].sum()),
        (r"s_j = \sum_{i \ne j} A_{ij}", A.sum(0) - np.diag(A)),
        (r"s_i = \sum_{i < j} A_{ij}", np.triu(A, 1).sum(1)),
        (r"s_i = \sum_{|j - i| \le 1} x_j", np.convolve(x, np.ones(3), "same")),
    ],
)
def test_ends_and_conditions(latex, wanted):
    assert_allclose(value_of(latex), wanted, atol=1e-12)


@pytest.mark.parametrize(
    ("latex", "wanted"),
    [
        (r"\prod_i x_i \prod_j y_j", x.prod() * y.prod()),
        (r"\prod_{i=1}^n x_i \prod_{i=1}^n y_i", x.prod() * y.prod()),
        (r"\prod_{i=1}^n x_i \prod_{j=1}^i y_j", x.prod() * y.cumprod().prod()),
        (r"\prod_i \prod_j A_{ij} \prod_l z_l", A.prod() * z.prod()),
        (r"\prod_i x_i \log \sum_j y_j", x.prod() * np.log(y.sum())),
        (r"\prod_{y_i > 1} x_i \prod_{y_i \le 1} (1 + x_i)", x[y > 1].prod() * (1 + x[y <= 1]).prod()),
        (r"\log \sum_i x_i / n", np.log(x.mean())),
        (r"\log \sum_i e^{\beta x_i} / \beta", np.log(np.exp(beta * x).sum()) / beta),
        (r"\sum_i \exp -x_i^2 / 2", np.exp(-x * x / 2).sum()),
        (r"\sin (2k+1) \alpha", np.sin(7 * alpha)),
        (r"\mathbb{E}^2[x]", x.mean() ** 2),
        (r"(A^\top A + \lambda)^{-1} x", np.linalg.solve(A.T @ A + lambda_ * np.eye(7), x)),
    ],
)
def test_how_far_a_body_or_an_argument_reaches(latex, wanted):
    assert_allclose(value_of(latex), wanted, atol=1e-12)


@pytest.mark.parametrize(
    ("latex", "wanted"),
    [
        (r"j = \arg\max_{1 \le i \le n} x_i \\ s = \sum_{i=1}^j y_i", y[: x.argmax() + 1].sum()),
        (r"j = \arg\max_{1 \le i \le n} x_i \\ s = \max_{1 \le i \le n, i \ne j} x_i", np.sort(x)[-2]),
        (r"j = \arg\max_i x_i \\ s = \max_{i \ne j} x_i", np.sort(x)[-2]),
        (r"j = \arg\max_i x_i \\ s = \sum_{i=1}^n \delta_{ij} y_i", y[x.argmax()]),
        (
            r"s = \sum_{i=1}^n \sum_{j=1}^3 \mathbb{1}[\arg\max_l X_{il} = j] Y_{ij}",
            Y[np.arange(7), X.argmax(1)].sum(),
        ),
        (r"s = \sum_{i=1, i \ne k}^n x_i - x_k", x.sum() - 2 * x[3]),
        (r"s = \sum_{i=1}^n (\delta_{ik} - p_i) x_i + x_k", 2 * x[3] - p @ x),
        (r"s = x_{\lceil n/2 \rceil} + \sum_{i=1}^n x_i", x[3] + x.sum()),
        (r"\#\{i : x_i > 1\}", (x > 1).sum()),
        (r"|\{(i,j) : 1 \le i < j \le n, x_i > x_j\}|", np.triu(x[:, None] > x, 1).sum()),
        (r"s = -k \bmod m", 1),
    ],
)
def test_an_index_meets_a_position_counted_from_zero(latex, wanted):
    assert_allclose(value_of(latex), wanted, atol=1e-12)


@pytest.mark.parametrize(
    ("latex", "words"),
    [
        (r"\max_i (i/n - x_i)", "first value of i"),
        (r"s = 1 / (2 \pi) \alpha", "after the slash"),
        (r"\sum_{i > k} x_i", "first value of i"),
        (r"\prod_{i=1}^n x_i / \beta", "reach"),
        (r"(A^\top A + \lambda)^{-1} x", "times the identity"),
        (r"j = \arg\max_{1 \le i \le n} x_i \\ s = j / n", "counted from 0"),
        (r"w_i \propto \exp(-\beta x_i)", "add up to 1"),
    ],
)
def test_what_could_go_either_way_is_assumed(latex, words):
    assert is_assumed(latex, words)


@pytest.mark.parametrize(
    ("condition", "wanted"),
    [(r"0.5 < \beta, \alpha < 1", 0), (r"0 < \beta, \alpha < 1", 1), (r"0.5 < \beta \land \alpha < 1", 1)],
)
def test_two_symbols_between_two_ends_are_each_bounded(condition, wanted):
    assert value_of(rf"s = \mathbb{{1}}[{condition}]") == wanted


def test_a_number_under_a_determinant_shifts_the_diagonal():
    assert_allclose(value_of(r"\det(\alpha + A)"), np.linalg.det(alpha * np.eye(7) + A))
    assert_allclose(value_of(r"\mathrm{tr}((\alpha + A) A)"), np.trace((alpha + A) @ A))


def test_weights_in_proportion_add_up_to_one():
    assert_allclose(value_of(r"w_i \propto x_i^\alpha"), x**alpha / (x**alpha).sum())
    with pytest.raises(translator.TranslationError, match="proportionality"):
        translator.translate(r"p(x) \propto e^{-x^2}")


def test_a_set_that_only_selects_is_a_mask():
    assert_allclose(run(r"\sum_{i : y_i \in S} x_i", x=x, S=y > 1), x[y > 1].sum())
    assert inputs(r"\sum_{v_i \in V} x_i").keys() == {"x"}


def test_an_element_that_is_defined_but_never_read_is_assumed():
    assert is_assumed(r"s = \sum_{i=1}^n (x_i - x_{i-1})^2, \quad x_0 = 0", "changes no element of x")


def test_a_minus_may_be_repeated_across_a_line_break():
    assert_allclose(value_of(r"s = \alpha - \\ - \beta"), alpha - beta)
    assert is_assumed(r"s = \alpha - \\ - \beta", "line break")


DOWN = np.sort(x)[::-1]


@pytest.mark.parametrize(
    ("latex", "wanted"),
    [
        (r"H = x_{(1)} - \sum_{i=1}^k x_{(i)}, \quad x_{(1)} \ge \dots \ge x_{(n)}", -DOWN[1:3].sum()),
        (r"H_{ij} = \frac{A_{ij}}{i + j - 1}", A * scipy.linalg.hilbert(7)),
        (r"S = \frac{1}{2} X (3 - X^T X)", 1.5 * X - X @ X.T @ X / 2),
        (r"s = \log \sum_i x_i^2 / \sum_i y_i^2", np.log(x @ x / (y @ y))),
        (r"s_j = (X^T X)^{-1}_{jj}", np.diag(np.linalg.inv(X.T @ X))),
        (r"s = \sum_{n=0}^{N-1} x_n \cos \frac{\pi}{N} (n + \frac{1}{2}) k", scipy.fft.dct(x)[3] / 2),
        (r"s = x \cdot y / \|x\| \cdot \|y\|", 1 - scipy.spatial.distance.cosine(x, y)),
        (r"s[n] = \sum_{m=0}^{N-1} x[m] \, y[(n - m) \bmod N]", scipy.linalg.circulant(y) @ x),
        (r"s = \cos \frac{m}{k} \pi", -0.5),
        (r"s = \sin 2^k \pi \mathbf{x}", np.sin(8 * np.pi * x)),
        (r"\theta = 2 \beta \\ s = \sin (1 - \alpha) \theta", np.sin(0.7 * 1.2)),
        (r"s = \sum_i \log 1 - p_i", np.log(1 - p).sum()),
        (r"s = \alpha \, \mathrm{mod}(k, m)", alpha),
        (r"s_i = \exp x_i / \tau", np.exp(x / 0.7)),
        (r"s = \lambda (1 - \alpha) / 2 \, |x|_2^2", 0.14 * x @ x),
        (r"s = \mathbb{E}_{a \sim p}[x_a - \log p_a]", p @ x + scipy.stats.entropy(p)),
        (r"s = \mathbb{E}_{i \sim D}[x_i - \log p_i]", (x - np.log(p)).mean()),
        (r"s = 1 / (1 + \alpha)(1 + \beta)", 1 / (1.3 * 1.6)),
        (r"s = \sin^2 \alpha x", np.sin(alpha * x) ** 2),
        (r"d_i = x_i - x_{i-1} \\ s = \sum_{i=2}^n d_i y_i", np.diff(x) @ y[1:]),
        (r"s = \mathbb{E} \log (x + y) - \mathbb{E} \log (2 x + y)", np.log((x + y) / (2 * x + y)).mean()),
        (r"s = \sum \sum_{i \ne j} x_i y_j", x.sum() * y.sum() - x @ y),
    ],
)
def test_what_is_printed_loosely(latex, wanted):
    assert_allclose(value_of(latex), wanted)


def test_a_capital_t_in_a_complement_is_a_power():
    assert run(r"s = \frac{1}{1 - \beta^T}", beta=0.5, T=2) == pytest.approx(4 / 3)


def test_a_last_minus_one_may_belong_to_the_sum():
    assert is_assumed(r"D = \sum_i x_i - \log x_i - 1", "reach")
    assert not is_assumed(r"D = \sum_i x_i - 1", "reach")


@pytest.mark.parametrize(
    ("latex", "words"),
    [
        (r"I = y_0 + 4 y_1 + 2 y_2 + 4 y_3 + \dots + 4 y_{n-1} + y_n", "alternate"),
        (r"J = \sum_{i=1}^n w_i |x|_{(i)}", "between bars"),
    ],
)
def test_refusals(latex, words):
    with pytest.raises(translator.TranslationError, match=words):
        translator.translate(latex)


def test_labels_that_only_a_condition_reads_keep_their_letter():
    assert inputs(r"s = \sum_{i : c_i = 1} x_i").keys() == {"c", "x"}
