"""The words and habits of algorithm boxes, each against the same steps in plain Python."""

import numpy as np
import pytest
from meaning.boxes import box

import translator

rng = np.random.default_rng(7)
A, b, x = rng.normal(size=(4, 4)) + 5 * np.eye(4), rng.normal(size=4), rng.normal(size=5)
X = rng.normal(size=(3, 5))


def iterated(step, state, inputs):
    for value in inputs:
        state = step(state, value)
    return state


def looping(*lines, head="$t = 1$ to $T$"):
    return (f"For{{{head}}}", *lines, "EndFor")


ROWS = {
    "a result that is a formula": (
        [r"$u \gets 2 a$, $v \gets a + 1$", r"\textbf{Result:} $u v$"],
        {"a": 3.0},
        24,
    ),
    "a result in words": (
        [r"$r \gets 2 a$", r"$s \gets r + 1$", r"\textbf{stop} with result $r$."],
        {"a": 3.0},
        6,
    ),
    "a result with dots": (
        [*looping(r"$q_i \gets 2 a_i$", head="$i=1$ to $n$"), r"\Return $q_1, \dots, q_n$"],
        {"a": x},
        2 * x,
    ),
    "a parameter that is returned without its step": (
        [*looping(r"$\theta_t \gets \theta_{t-1} - \nabla f(\theta_{t-1})$"), r"\Return $\theta$"],
        {"theta_0": x, "T": 3, "grad_f": np.sin},
        iterated(lambda s, _: s - np.sin(s), x, range(3)),
    ),
    "several sentences": (
        [r"Choose $\rho \in (0, 1)$; Set $y \gets \rho a$ and then return $y + 1$"],
        {"rho": 0.5, "a": 3.0},
        2.5,
    ),
    "a branch in one line": (
        [r"$s \gets 0$", *looping(r"if $x_t < 0$ then stop else $s \gets s + x_t$")],
        {"x": np.array([1.0, 2, -1, 5])},
        3,
    ),
    "a condition that is spelt out": (
        [r"If{it is large, i.e., $a > 1$}", r"$a \gets 1$", "EndIf", r"\Return $a$"],
        {"a": np.array([0.5, 3])},
        [0.5, 1],
    ),
    "a flag": (
        ["If{not verbose}", r"$a \gets -a$", "EndIf", r"\Return $a$"],
        {"a": 2.0, "verbose": False},
        -2,
    ),
    "bubble sort, with a swap and truth values": (
        [
            "Repeat",
            r"Initialize $sorted = true$.",
            *looping(
                "If{$x_i > x_{i+1}$}",
                "Swap $x_i$ and $x_{i+1}$",
                "$sorted = false$",
                "EndIf",
                head="$i=1$ to $m-1$",
            ),
            "Until{$sorted$ is $true$}",
            r"\Return $x$",
        ],
        {"x": x},
        np.sort(x),
    ),
    "insertion sort, whose while loop has no counter": (
        [
            *looping(
                r"$key \gets A[j]$, $i \gets j - 1$",
                "While{$i > 0$ and $A[i] > key$}",
                r"$A[i+1] \gets A[i]$",
                r"$i \gets i - 1$",
                "EndWhile",
                r"$A[i+1] \gets key$",
                head="$j = 2$ to $n$",
            ),
            r"\Return $A$",
        ],
        {"A": x},
        np.sort(x),
    ),
    "square brackets that count from 1": (
        [r"$m \gets A[1]$", *looping(r"$m \gets m - A[i]$", head="$i=2$ to $n$"), r"\Return $m A[n]$"],
        {"A": x},
        (x[0] - x[1:].sum()) * x[-1],
    ),
    "a position that is a fixed variable": (
        [r"$j \gets 2$", r"\Return $x_j \sum_{i=1}^n x_i$"],
        {"x": x},
        x[1] * x.sum(),
    ),
    "a table in round brackets": (
        [
            *looping(r"$F(s, 1) \gets p_s$", head="$s=1$ to $N$"),
            *looping(
                *looping(r"$F(s, t) \gets F(s, t-1) b_{s,t}$", head="$s=1$ to $N$"), head="$t=2$ to $T$"
            ),
            r"\Return $\sum_{s=1}^N F(s, T)$",
        ],
        {"p": x[:3], "b": X},
        x[:3] @ X[:, 1:].prod(1),
    ),
    "for every": (
        [r"for every $i$, set $c_i := \min_j |x_i - \mu_j|$."],
        {"x": x, "mu": b},
        abs(x[:, None] - b).min(1),
    ),
    "data from a distribution with a name": (
        [r"$s \gets 0$", *looping(r"Sample $x \sim \mathcal{D}$", r"$s \gets \tanh(s + x)$")],
        {"x": x},
        iterated(lambda s, value: np.tanh(s + value), 0, x),
    ),
    "data in a while loop": (
        [r"$s \gets 0$", "While{$s < 4$}", "Draw a point $x$", r"$s \gets s + x$", "EndWhile"],
        {"x": np.array([1.0, 2, 3, 4])},
        6,
    ),
    "a start that is left open": (
        [r"$y \gets$ initial guess", *looping(r"$y \gets y / 2$", head="$k = 1 ~~ to ~~ K$")],
        {"y": 8.0, "K": 2},
        2,
    ),
    "starts without a step, and with t = 0": (
        [r"$m = 1$, $v_{t=0} \gets 2$", *looping(r"$m_t = \beta_{1t} m_{t-1}$", "$v_t = v_{t-1} + m_t$")],
        {"beta_1": x},
        2 + np.cumprod(x).sum(),
    ),
    "a counter that is never advanced": (
        ["$t = 0$", "While{$t < T$}", r"$y_{t+1} \gets y_t + t$", "EndWhile"],
        {"y_0": 1.0, "T": 4},
        7,
    ),
    "a gradient in the condition": (
        [r"While{$|\nabla f(x)| > 0.1$}", r"$x \gets x - \nabla f(x) / 2$", "EndWhile"],
        {"x": 1.0, "grad_f": lambda x: x},
        1 / 16,
    ),
    "a gradient at an input and at a variable": (
        [r"$y \gets x - \nabla_x L(x)$", r"\Return $y - \nabla_x L(y)$"],
        {"x": x, "grad_x_L": np.sin},
        x - np.sin(x) - np.sin(x - np.sin(x)),
    ),
    "a subgradient": (
        looping(r"$g \in \partial f(x)$", r"$x \gets x - g$"),
        {"x": x, "grad_f": np.sign, "T": 1},
        x - np.sign(x),
    ),
    "a backslash": (
        [r"$y \gets A^\top \backslash (A \backslash b)$"],
        {"A": A, "b": b},
        np.linalg.solve(A @ A.T, b),
    ),
    "an inverse that is assigned": (
        [r"$H^{-1} \gets 2 H^{-1}$", r"$y \gets H^{-1} b$"],
        {"H": A, "b": b},
        2 * np.linalg.solve(A, b),
    ),
    "a shape before the arrow": ([r"$B : (m, n) \gets 2 X$", r"\Return $B^\top$"], {"X": X}, 2 * X.T),
    "time that moves by a step size": (
        [
            r"$t = 0$",
            *looping(r"$X_{t+h} = X_t + h u_t(X_t)$", r"$t \gets t + h$", head="$i=1$ to $n$"),
            r"\Return $X_1$",
        ],
        {"X": x, "h": 0.25, "n": 4, "u": lambda x, t: np.sin(x + t)},
        iterated(lambda s, t: s + 0.25 * np.sin(s + t), x, np.arange(4) / 4),
    ),
    "a copy for each client": (
        looping(
            *looping(r"$w_{t+1}^k \gets \tanh(k w_t)$", head="each client $k = 1, \\dots, K$"),
            r"$w_{t+1} \gets \sum_{k=1}^K p_k w_{t+1}^k$",
        ),
        {"w_1": 0.3, "p": b, "T": 2},
        iterated(lambda w, _: b @ np.tanh(np.arange(1, 5) * w), 0.3, range(2)),
    ),
    "inner steps that begin anew": (
        looping(
            r"$\theta_{t,0} \gets \phi_{t-1}$",
            *looping(r"$\theta_{t,i} \gets \sin(\theta_{t,i-1})$", head="$i = 1$ to $k$"),
            r"$\phi_t \gets (\phi_{t-1} + \theta_{t,k}) / 2$",
        ),
        {"phi_0": 1.0, "k": 2, "T": 3},
        iterated(lambda phi, _: (phi + np.sin(np.sin(phi))) / 2, 1.0, range(3)),
    ),
    "an inner loop that begins after the outer one's place": (
        [
            *looping("$v_i = a_i$", head="$i = 1$ to $n$"),
            *looping(
                "$q_i = 2 v_i$", *looping("$v_j = v_j - q_i$", head="$j = i+1$ to $n$"), head="$i = 1$ to $n$"
            ),
            r"\Return $q$",
        ],
        {"a": x},
        np.linalg.solve(np.tri(5) - np.eye(5) / 2, x),
    ),
    "a fixed element of an array that is changed": (
        [r"$c \gets x_1$", *looping(r"$x_i \gets c x_i$", head="$i = 1$ to $n$"), r"\Return $x$"],
        {"x": x},
        x[0] * x,
    ),
    "a loop over the first elements only": (
        [
            r"Require $x \in \mathbb{R}^n$, $k$",
            *looping(r"$x_i \gets 2 x_i$", head="$i = 1$ to $k$"),
            r"\Return $x$",
        ],
        {"x": x, "k": 2},
        x * [2, 2, 1, 1, 1],
    ),
    "the last element, after another loop has changed it": (
        [
            *looping("$v_i = a_i$", head="$i = 1$ to $n$"),
            *looping("$v_i = v_i + v_{i-1}$", head="$i = 2$ to $n$"),
            r"\Return $v_n$",
        ],
        {"a": x},
        x.sum(),
    ),
    "a counter of two letters": (looping(r"$y \gets y + ep$", head="$ep = 1$ to $K$"), {"y": 0.0, "K": 3}, 6),
    "Python's range": (looping(r"$y \gets y + k$", head="$k$ in range$(K)$"), {"y": 0.0, "K": 4}, 6),
    "a condition in the head of a loop": (
        looping(r"$y \gets y + j$", head=r"$j = 1, \dots, K$, $j \neq 2$"),
        {"y": 0.0, "K": 4},
        8,
    ),
    "a result for all members": (
        [r"$h_v \gets 2 a_v$ for all $v \in V$", r"\Return $h_v + 1$ for all $v \in V$"],
        {"a": x},
        2 * x + 1,
    ),
    "two stages that take turns in one array": (
        looping(
            "$s_{2i-1} = f(y)$", "$s_{2i} = f(s_{2i-1})$", r"$y \gets y + s_{2i}$", head="$i = 1$ to $M$"
        ),
        {"y": 0.5, "f": np.sin, "M": 2},
        iterated(lambda y, _: y + np.sin(np.sin(y)), 0.5, range(2)),
    ),
    "shorthands": (
        ["$a = b = 1$", r"$a \mathrel{+}= c - 1$", r"$b \mathrel{*}= a + 1$; $b{+}{+}$", r"\Return $b$"],
        {"c": 5.0},
        7,
    ),
    "a stride in a list": (
        looping(r"$y \gets y + h t$", head=r"$t = 0, h, 2h, \dots, 1 - h$"),
        {"y": 0.0, "h": 0.1},
        0.45,
    ),
    "a stride in words": (
        [
            r"Require $c_0, \dots, c_T$",
            *looping(r"$y \gets y c_t + c_{t-S}$", head="$t = T$ down to $S$ step $S$"),
        ],
        {"y": 1.0, "c": x, "S": 2},
        (x[4] + x[2]) * x[2] + x[0],
    ),
    "a loop without an end, that is left": (
        [
            *looping(
                "$y_{k+1} = y_k / 2$",
                r"if $y_{k+1} < 1$ then exit loop",
                "$z_{k+1} = y_{k+1}$",
                head=r"$k = 0, 1, \dots$",
            ),
            r"\Return $y_{k+1}$",
        ],
        {"y_0": np.array([6.0, 20.0])},
        [0.75, 0.625],
    ),
    "a sum and a maximum over the steps so far": (
        looping(r"$y_{t+1} = y_t / \sum_{i=1}^t a_i^2 + \max_{i \le t} y_i$"),
        {"y_1": 1.0, "a": np.array([1.0, 2.0])},
        2 / 5 + 2,
    ),
    "a table that is filled from its own entries": (
        [
            "$D_{0,0} = 0$",
            *looping(r"$D_{i,0} = \infty$", head="$i = 1$ to $n$"),
            *looping(r"$D_{0,j} = \infty$", head="$j = 1$ to $m$"),
            *looping(
                *looping(
                    r"$D_{i,j} = |x_i - y_j| + \min(D_{i-1,j-1}, D_{i-1,j}, D_{i,j-1})$",
                    head="$j = 1$ to $m$",
                ),
                head="$i = 1$ to $n$",
            ),
            r"\Return $D_{n,m}$",
        ],
        {"x": np.array([0.0, 1, 3]), "y": np.array([0.0, 1.5, 1, 2])},
        1.5,
    ),
    "a start that an outer loop renews": (
        [
            *looping(*looping(r"$y_t = \sin(y_{t-1} + s_i)$"), r"$y_0 \gets y_T$", head="$i = 1$ to $L$"),
            r"\Return $y_T$",
        ],
        {"y_0": 0.5, "s": b, "T": 2},
        iterated(lambda y, s: np.sin(y + s), 0.5, np.repeat(b, 2)),
    ),
    "a square that is assigned": (
        looping("$s_t^2 = s_{t-1}^2 + g_t^2$", r"$y_t = y_{t-1} + s_t$"),
        {"s_0": 3.0, "g": np.array([4.0, 12.0])},
        18,
    ),
    "a block that only its indentation shows": (
        [r"\textbf{while} $y > 1$", r"\quad $y \gets y / 2$", r"\Return $y$"],
        {"y": 6.0},
        0.75,
    ),
}


@pytest.mark.parametrize("name", ROWS)
def test_value(name):
    lines, inputs, expected = ROWS[name]
    np.testing.assert_allclose(translator.translate(box(*lines)).compile()(**inputs), expected, atol=1e-9)


@pytest.mark.parametrize(
    "line", [r"Draw $u$ from $\mathcal{N}(3, 4)$.", r"$u \gets$ sample from $\mathcal{N}(3, 4)$"]
)
def test_a_draw_in_words(line):
    function = translator.translate(box(line, r"\Return $a + u$")).compile()
    drawn = function(a=np.zeros(4000), rng=np.random.default_rng(0))
    np.testing.assert_allclose([drawn.mean(), drawn.std()], [3, 2], atol=0.15)


@pytest.mark.parametrize(
    ("line", "quoted"),
    [
        (r"\Return $v$ with the lowest loss", "lowest"),
        (r"\textbf{Output:} $v$, chosen at random", "random"),
        (r"\Return $v^*$", "v_star"),
        ("Send $v$ to the server", "Send"),
        (r"While{$v > 1$} \State $v \gets v / 2$ \If{converged} \State break \EndIf \EndWhile", "early stop"),
        (r"$v \gets v + 1$; sort the buffer $B$", "buffer"),
    ],
)
def test_words_that_may_do_more_are_an_assumption(line, quoted):
    (guess,) = translator.translate(box(r"$v \gets 2 v$", line)).assumptions
    assert quoted in guess.question


@pytest.mark.parametrize("line", ["Compute $d$ by a line search", r"Compute $d$ by Eq. \eqref{far}"])
def test_a_value_that_nothing_defines_is_an_error(line):
    latex = box(line, r"$v \gets v + d$")
    with pytest.raises(translator.TranslationError) as caught:
        translator.translate(latex)
    assert "Compute" in latex[caught.value.diagnostic.start : caught.value.diagnostic.end]


@pytest.mark.parametrize("line", [r"Compute $d$ by Eq.~\eqref{step}", r"Apply \eqref{step}", "Compute $d$"])
def test_a_step_may_name_an_equation_of_its_paper(line, tmp_path):
    steps = box(*looping(line, r"$y \gets y + d$"), r"\Return $y$")
    (tmp_path / "a.tex").write_text(
        r"\documentclass{article}\begin{document} The step is"
        r"\begin{equation} d = c \sin(y), \quad \text{where } c = y / 2. \label{step}\end{equation}"
        rf"\begin{{algorithm}}{steps}\end{{algorithm}}\end{{document}}"
    )
    (found,) = translator.read(tmp_path / "a.tex").algorithms
    expected = iterated(lambda y, _: y + y / 2 * np.sin(y), x, range(3))
    np.testing.assert_allclose(found.formula.compile()(y=x, T=3), expected)
    assert "from a.tex:1" in found.formula.explain()
