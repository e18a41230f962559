"""Algorithm boxes, each against the same method in plain Python."""

import math

import numpy as np
import pytest
from meaning.boxes import box
from scipy.linalg import solve_triangular
from scipy.special import softmax

import translator

rng = np.random.default_rng(5)
A, b, x = rng.normal(size=(4, 4)) + 5 * np.eye(4), rng.normal(size=4), rng.normal(size=5)


def gauss_seidel(guess, sweeps):
    guess = guess.copy()
    for i in [*range(4)] * sweeps:
        guess[i] += (b[i] - A[i] @ guess) / A[i, i]
    return guess


ROWS = {
    "elements in place": (
        box(
            r"Require $A \in \mathbb{R}^{n \times n}$, $b$, $x$, $K$",
            "For{$k=1$ to $K$}",
            r"For{$i=1,\dots,n$}",
            r"$x_i \gets (b_i - \sum_{j \ne i} A_{ij} x_j) / A_{ii}$",
            "EndFor",
            "EndFor",
            r"\Return $x$",
        ),
        {"A": A, "b": b, "x": x[:4], "K": 2},
        gauss_seidel(x[:4], 2),
    ),
    "a bound that moves": (
        box(
            "For{$i=1$ to $n$}",
            r"$s \gets b_i$",
            "For{$j=1$ to $i-1$}",
            r"$s \gets s - L_{ij} x_j$",
            "EndFor",
            r"$x_i \gets s / L_{ii}$",
            "EndFor",
        ),
        {"L": A, "b": b},
        solve_triangular(A, b, lower=True),
    ),
    "while, with numbered steps": (
        box(
            r"$r_0 \gets b - A x_0$, $p_0 \gets r_0$, $k \gets 0$",
            r"While{$\|r_k\| > 10^{-10}$}",
            r"$x_{k+1} \gets x_k + \alpha_k p_k$, where $\alpha_k = \frac{r_k^\top r_k}{p_k^\top A p_k}$",
            r"$r_{k+1} \gets r_k - \alpha_k A p_k$",
            r"$p_{k+1} \gets r_{k+1} + \frac{r_{k+1}^\top r_{k+1}}{r_k^\top r_k} p_k$",
            r"$k \gets k+1$",
            "EndWhile",
            r"\Return $x_k$",
        ),
        {"A": A @ A.T, "b": b, "x_0": x[:4]},
        np.linalg.solve(A @ A.T, b),
    ),
    "each sample stops on its own": (
        box(
            r"Procedure{Euclid}{$a,b$}",
            r"While{$b \ne 0$}",
            r"$a, b \gets b, a \bmod b$",
            "EndWhile",
            r"\Return $a$",
            "EndProcedure",
        ),
        {"a": np.array([12.0, 35, 7]), "b": np.array([18.0, 21, 0])},
        [6, 7, 7],
    ),
    "repeat": (
        box("Repeat", r"$y \gets x$", r"$x \gets (x + a/x)/2$", r"Until{$|x-y| < 10^{-12}$}", r"\Return $x$"),
        {"x": 1.0, "a": np.array([2.0, 400.0])},
        [math.sqrt(2), 20],
    ),
    "break, and a start in words": (
        box(
            "Initialize $s$ to zero",
            "For{$i=1$ to $n$}",
            "If{$x_i < 0$}",
            r"\textbf{break}",
            "EndIf",
            r"$s \gets s + x_i$",
            "EndFor",
        ),
        {"x": np.array([[1.0, 2, -1, 5], [3, 1, 1, 1]])},
        [3, 6],
    ),
    "an early return": (
        box("For{$i=1$ to $n$}", "If{$x_i > c$}", r"\Return $i$", "EndIf", "EndFor", r"\Return $-1$"),
        {"x": np.array([[1.0, 4, 5], [0, 1, 2]]), "c": 3.0},
        [2, -1],
    ),
    "two loops": (
        box(
            r"$m_0 \gets -\infty$, $d_0 \gets 0$",
            r"For{$j \gets 1, V$}",
            r"$m_j \gets \max(m_{j-1}, x_j)$",
            r"$d_j \gets d_{j-1} e^{m_{j-1}-m_j} + e^{x_j - m_j}$",
            "EndFor",
            r"For{$i \gets 1, V$}",
            r"$y_i \gets e^{x_i - m_V} / d_V$",
            "EndFor",
        ),
        {"x": x},
        softmax(x),
    ),
    "downwards, with branches": (
        box(
            r"$p \gets 0$",
            r"For{$k = n$ downto $0$}",
            "If{$k = 0$}",
            r"$p \gets p z - c_k$",
            "ElsIf{$c_k > 100$}",
            r"$p \gets 0$",
            "Else",
            r"$p \gets p z + c_k$",
            "EndIf",
            "EndFor",
        ),
        {"c": x, "z": 0.7},
        np.polyval(x[::-1], 0.7) - 2 * x[0],
    ),
    "a slice": (
        box(r"Require $v \in \mathbb{R}^5$, $u \in \mathbb{R}^2$", r"$v_{2:3} \gets u$", r"\Return $v$"),
        {"v": x, "u": b[:2]},
        [x[0], *b[:2], *x[3:]],
    ),
    "a procedure": (
        box(
            r"Procedure{Half}{$v$}",
            r"$w \gets v / 2$",
            r"\Return $w + 1$",
            "EndProcedure",
            r"$w \gets$ \Call{Half}{$a$} $+$ \Call{Half}{$3 a$}",
            r"\Return $w$",
        ),
        {"a": 5.0},
        12,
    ),
    "an end in words, and a gradient": (
        box(
            r"Require $\theta_0$, $\eta = 0.25$",
            r"$t \gets 0$",
            "While{not converged}",
            r"$t \gets t + 1$",
            r"$\theta_t \gets \theta_{t-1} - \frac{\eta}{t} \nabla f(\theta_{t-1})$",
            "EndWhile",
            r"\Return $\theta_t$",
        ),
        {"theta_0": x, "grad_f": lambda theta: 2 * theta, "steps": 2},
        x * 0.5 * 0.75,
    ),
    "a schedule is a function of time": (
        box(
            r"Require $y$, times $\{t_i\}_{i=0}^M$",
            "For{$i=1$ to $M$}",
            r"$y \gets y \alpha_{t_i} / \alpha_{t_{i-1}}$",
            "EndFor",
        ),
        {"y": 2.0, "t": np.array([0.1, 0.5, 1.2]), "alpha": np.exp},
        2 * np.exp(1.1),
    ),
    "the members of a set": (
        box(r"$s \gets 0$", r"ForAll{$\mathbf{v} \in B$}", r"$s \gets s + \|\mathbf{v}\|$", "EndFor"),
        {"v": A[:3]},
        np.linalg.norm(A[:3], axis=1).sum(),
    ),
}


@pytest.mark.parametrize("name", ROWS)
def test_value(name):
    latex, inputs, expected = ROWS[name]
    np.testing.assert_allclose(translator.translate(latex).compile()(**inputs), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("line", "quoted"),
    [
        ("Project $v$ onto the ball", "Project"),
        (r"With probability $p$ set $v \gets 0$", "With probability"),
        (r"If{$v$ is feasible} \State $v \gets 0$ \EndIf", "feasible"),
        (r"$v \gets \arg\min_w \|w - v\|$", "min"),
        (r"$\mathrm{update}(v)$", "update"),
    ],
)
def test_a_step_that_cannot_be_carried_out_is_an_error_that_points_at_it(line, quoted):
    latex = box(r"$v \gets 2 v$", line, r"\Return $v$")
    with pytest.raises(translator.TranslationError) as caught:
        translator.translate(latex)
    assert quoted in latex[caught.value.diagnostic.start : caught.value.diagnostic.end]


def test_words_after_a_formula_are_an_assumption():
    (guess,) = translator.translate(box(r"$y \gets 2 x$ and clip it")).assumptions
    assert "clip it" in guess.question


def test_a_drawn_start_is_an_argument_and_later_draws_are_not():
    walk = box(
        r"$x_0 \sim \mathcal{N}(0, I)$",
        "For{$t=1$ to $T$}",
        r"$z \sim \mathcal{N}(0, I)$",
        r"$x_t \gets x_{t-1} + z$",
        "EndFor",
    )
    ends = translator.translate(walk).compile()(x_0=np.zeros((5000, 2)), T=9, rng=np.random.default_rng(0))
    np.testing.assert_allclose(np.cov(ends.T), 9 * np.eye(2), atol=0.6)
