"""Recurrences in a formula: when they run over a whole sequence, and what they then give."""

import numpy as np
import pytest
from scipy.signal import lfilter

import translator

rng = np.random.default_rng(3)
X, x, r = rng.normal(size=(5, 4)), rng.normal(size=6), rng.normal(size=6)
W, U, layers = rng.normal(size=(3, 4)), rng.normal(size=(3, 3)), rng.normal(size=(2, 4, 4))
STEP = r"h_t = \tanh(W x_t + U h_{t-1})"


def elman(inputs, h=np.zeros(3)):  # noqa: B008
    return np.stack([h := np.tanh(W @ row + U @ h) for row in inputs])


def returns(rewards, discount):
    return np.array([rewards[t:] @ discount ** np.arange(len(rewards) - t) for t in range(len(rewards))])


def state_space(u, A, B, C):
    state, outputs = np.zeros(3), []
    for row in u:
        outputs.append(C @ state)
        state = A @ state + B @ row
    return outputs


def dense_sums(values):
    found = []
    for value in values:
        found.append(value + 0.5 * sum(found))
    return found


def newton_schulz(G, count):
    G = G / np.linalg.norm(G)
    for _ in range(count):
        G = 1.5 * G - 0.5 * G @ G.T @ G
    return G


def residual_stack(h, inner, outer, gains):
    for W_1, W_2, gain in zip(inner, outer, gains, strict=True):
        h = h + gain * (W_2 @ np.tanh(W_1 @ h))
    return h


def kalman(observations, F, H):
    mean, P, means = np.zeros(3), np.eye(3), []
    for z in observations:
        mean, P = F @ mean, F @ P @ F.T
        K = P @ H.T @ np.linalg.inv(H @ P @ H.T + np.eye(4))
        mean, P = mean + K @ (z - H @ mean), P - K @ H @ P
        means.append(mean)
    return means


def chained(first, step, count):
    return [first, *(first := step(first, n) for n in range(1, count))]


STACK = (
    r"h^{(0)} = x, h^{(l)} = h^{(l-1)} + g^{(l)} \odot (W_2^{(l)} \tanh(W_1^{(l)} h^{(l-1)})), y = h^{(L)}"
)
KALMAN = r"""\hat{x}_{k|k-1} = F \hat{x}_{k-1|k-1} \\ P_{k|k-1} = F P_{k-1|k-1} F^\top \\
    K_k = P_{k|k-1} H^\top (H P_{k|k-1} H^\top + I)^{-1} \\ P_{k|k} = P_{k|k-1} - K_k H P_{k|k-1} \\
    \hat{x}_{k|k} = \hat{x}_{k|k-1} + K_k (z_k - H \hat{x}_{k|k-1})"""
RNN = {"x": X, "W": W, "U": U}
ROWS = {
    "a start": (STEP + ", h_0 = 0", {}, RNN, elman(X)),
    "a start that is passed": (STEP, {"scan": "t"}, RNN | {"h_0": X[0, :3]}, elman(X, X[0, :3])),
    "a sum over the states": (STEP + r" \\ y = \sum_s h_s", {}, RNN, elman(X).sum(0)),
    "the last state": (STEP + r", h_0 = 0 \\ y = 2 h_T", {}, RNN, 2 * elman(X)[-1]),
    "the shape of one step": (STEP, {"scan": "t", "shapes": {"x_t": "4"}}, RNN, elman(X)),
    "both directions": (
        r"f_t = \tanh(W x_t + U f_{t-1}) \\ g_t = \tanh(W x_t + U g_{t+1}) \\ y_t = f_t + g_t",
        {"scan": "t"},
        RNN,
        elman(X) + elman(X[::-1])[::-1],
    ),
    "a start from the sequence": (
        r"y_0 = x_0, y_t = 0.7 y_{t-1} + 0.3 x_t",
        {},
        {"x": x},
        lfilter([0.3], [1, -0.7], x, zi=[0.7 * x[0]])[0],
    ),
    "backwards from a start": (r"G_T = r_T, G_t = r_t + 0.9 G_{t+1}", {}, {"r": r}, returns(r, 0.9)),
    "backwards from zero": (r"G_T = 0, G_t = r_{t+1} + 0.9 G_{t+1}", {}, {"r": r}, returns(r, 0.9)),
    "two lags": (
        r"F_1 = 1, F_2 = 1, F_n = F_{n-1} + F_{n-2}, n = 3, \dots, N",
        {},
        {"N": 6},
        [1, 1, 2, 3, 5, 8],
    ),
    "a filter": (r"y[n] = x[n] + 0.2 x[n-1] - 0.5 y[n-2]", {}, {"x": x}, lfilter([1, 0.2], [1, 0, 0.5], x)),
    "a filter of any order": (
        r"y[n] = \sum_{k=0}^M b_k x[n-k] - \sum_{k=1}^N a_k y[n-k]",
        {},
        {"x": x, "b": r[:4], "a": r[4:]},
        lfilter(r[:4], [1, *r[4:]], x),
    ),
    "all earlier steps": (
        r"y_t = x_t + \frac12 \sum_{s=1}^{t-1} y_s",
        {"scan": "t"},
        {"x": x},
        dense_sums(x),
    ),
    "an output before the step": (
        r"s_{k+1} = A s_k + B u_k \\ y_k = C s_k",
        {"scan": "k"},
        {"u": X, "A": U, "B": W, "C": W.T},
        state_space(X, U, W, W.T),
    ),
    "layers": (
        r"h^0 = x, h^{l+1} = \tanh(W^l h^l), y = h^L",
        {},
        {"x": X[0], "W": layers},
        np.tanh(layers[1] @ np.tanh(layers[0] @ X[0])),
    ),
    "an iteration": (
        r"X_0 = G / \|G\|_F, X_{k+1} = 1.5 X_k - 0.5 X_k X_k^\top X_k, k = 0, \dots, K-1, O = X_K",
        {},
        {"G": X, "K": 3},
        newton_schulz(X, 3),
    ),
    "no range": (r"z_0 = c, z_{n+1} = z_n^2 + c", {}, {"c": 0.5, "steps": 2}, [0.75, 1.0625]),
    "the step on the second axis": (
        r"c_{i,t} = c_{i,t-1} + x_{i,t}",
        {"scan": "t"},
        {"x": X},
        X.cumsum(1),
    ),
    "numbered weights and a gain for each layer": (
        STACK,
        {},
        {"x": X[0], "W_1": layers[:, :3], "W_2": layers[:, :, 1:], "g": X[1:3]},
        residual_stack(X[0], layers[:, :3], layers[:, :, 1:], X[1:3]),
    ),
    "a start before position 0": (
        r"s_{-1} = 0, s_k = 0.5 s_{k-1} + u_k",
        {},
        {"u": x},
        lfilter([1], [1, -0.5], x),
    ),
    "a label that is a constant too": (
        r"G_T^\lambda = r_T, G_t^\lambda = r_t + \lambda G_{t+1}^\lambda",
        {},
        {"r": r, "lambda_": 0.9},
        returns(r, 0.9),
    ),
    "estimates and predictions": (
        KALMAN,
        {"scan": "k", "outputs": [r"\hat{x}_{k|k}"]},
        {"z": X, "F": U, "H": W.T, "P_0": np.eye(3)},
        kalman(X, U, W.T),
    ),
    "the last of the layers' inputs": (
        r"\delta^L = z^L, \delta^l = (U^\top \delta^{l+1}) \odot z^l",
        {},
        {"z": W.T, "U": U},
        chained(W.T[-1], lambda later, n: U.T @ later * W.T[-1 - n], 4)[::-1],
    ),
    "positions in round brackets": (
        r"\alpha_1(j) = b_{1,j}, \alpha_t(j) = \sum_i \alpha_{t-1}(i) a_{ij} b_{t,j}",
        {},
        {"b": W.T, "a": U},
        chained(W.T[0], lambda earlier, n: earlier @ U * W.T[n], 4),
    ),
    "a forecast": (
        r"s_0 = 0, s_t = 0.5 s_{t-1} + x_t, f_{t+1} = 2 s_t",
        {},
        {"x": x},
        lfilter([2], [1, -0.5], x),
    ),
    "brackets that another equation repeats": (
        r"v[t] = 0.5 v[t-1] + x[t], y[t] = 2 v[t]",
        {},
        {"x": x},
        lfilter([2], [1, -0.5], x),
    ),
    "a joined input": (
        r"h_t = \tanh(W [h_{t-1}, x_t])",
        {"scan": "t"},
        {"x": X, "W": np.hstack([U, W])},
        elman(X),
    ),
    "steps in round brackets": (
        r"\mathbf{h}(n) = \tanh(W \mathbf{u}(n) + U \mathbf{h}(n-1)), \mathbf{h}(0) = 0",
        {},
        {"u": X, "W": W, "U": U},
        elman(X),
    ),
    "a function of the step in round brackets": (
        r"y(n) = y(n-1) + f(n)^2, y(0) = 0, n = 1, \dots, N",
        {},
        {"f": lambda n: 2 * n, "N": 3},
        [4, 20, 56],
    ),
    "the last state alone as a cue": (STEP + r", y = 2 h_T", {}, RNN, 2 * elman(X)[-1]),
    "stages without the letter": (
        r"u = W x_t, v = u + U h_{t-1}, h_t = \tanh(v)",
        {"scan": "t"},
        RNN,
        elman(X),
    ),
    "a chain of starts": (
        r"a_0 = b_0 = 1, a_t = a_{t-1} + x_t, b_t = b_{t-1} r_t, y_t = a_t - b_t",
        {},
        {"x": x, "r": r},
        1 + x.cumsum() - r.cumprod(),
    ),
    "a sum from the start": (
        r"e^{(k+1)} = U e^{(k)}, e = \sum_{k=0}^K \alpha_k e^{(k)}",
        {},
        {"e_0": W[:, 0], "U": U, "alpha": x[:3]},
        (x[0] * np.eye(3) + x[1] * U + x[2] * U @ U) @ W[:, 0],
    ),
    "an end that the range names": (
        r"v_s = r_s + 0.9 v_{s+1}, v_{n+1} = 2, s = 1, \dots, n",
        {},
        {"r": r},
        returns(np.append(r, 2), 0.9)[:-1],
    ),
    "a start among cases": (
        r"G_t = \begin{cases} r_t + 0.9 G_{t+1} & t < T \\ 2 r_T & t = T \end{cases}",
        {"scan": "t"},
        {"r": r},
        returns(r * [1, 1, 1, 1, 1, 2], 0.9),
    ),
    "a start that copies the next": (
        r"v_{k+1} = v_k + 2 v_{k-1}, v_{-1} = v_0",
        {},
        {"v_0": 1.0, "steps": 3},
        [3, 5, 11],
    ),
    "a sum that leaves out the last state": (
        r"s_{t+1} = s_t + u_t, J = \sum_{t=0}^{T-1} s_t u_t",
        {},
        {"s_0": 2.0, "u": x},
        (2 + x.cumsum() - x) @ x,
    ),
    "a start from the end of an array": (
        r"b_n = a_n, b_k = a_k + z b_{k+1}, k = n-1, \dots, 0, p = b_0",
        {},
        {"a": x, "z": 0.7},
        np.polyval(x[::-1], 0.7),
    ),
    "a lag that is an argument": (
        r"s_t = x_t + 0.5 s_{t-m} - 0.2 s_{t-1}",
        {"scan": "t"},
        {"x": x, "m": 3},
        lfilter([1], [1, 0.2, 0, -0.5], x),
    ),
    "a sum of what follows from the states": (
        STEP + r", o_t = 2 h_t, y = \sum_t o_t",
        {},
        RNN,
        2 * elman(X).sum(0),
    ),
    "a bias for each layer of columns": (
        r"A^{[0]} = X, A^{[l]} = W^{[l]} A^{[l-1]} + b^{[l]}, Y = A^{[L]}",
        {},
        {"X": X.T, "W": layers, "b": X[:2]},
        layers[1] @ (layers[0] @ X.T + X[0, :, None]) + X[1, :, None],
    ),
    "a range that goes on": (r"z_0 = 8, z_{k+1} = z_k / 2, k = 0, 1, \dots", {}, {"steps": 3}, [4, 2, 1]),
    "one that goes back": (
        r"G_t = r_t + 0.9 G_{t+1}, t = T, T-1, \dots",
        {"scan": "t"},
        {"r": r},
        returns(r, 0.9),
    ),
    "no state": (r"y = W x_t", {"scan": "t"}, {"x": X, "W": W}, X @ W.T),
    "a function of the state's letter": (
        r"f(x) = x^2 - a, x_{n+1} = x_n - f(x_n) / f'(x_n)",
        {"scan": "n"},
        {"a": 2.0, "x_0": 1.0, "steps": 2},
        [3 / 2, 17 / 12],
    ),
    "half steps": (
        r"p_0 = 1, p_{n+1/2} = 2 p_n, p_{n+1} = p_{n+\frac12} + p_n",
        {},
        {"steps": 3},
        [3, 9, 27],
    ),
    "half a step back": (r"v_{n+1/2} = v_{n-1/2} + x_n", {"scan": "n"}, {"x": x}, x.cumsum()),
    "an update": (r"s \leftarrow s + x_t^2", {"scan": "t"}, {"s": 1.0, "x": x}, 1 + x @ x),
}


@pytest.mark.parametrize("name", ROWS)
def test_value(name):
    latex, options, inputs, expected = ROWS[name]
    np.testing.assert_allclose(translator.translate(latex, **options).compile()(**inputs), expected)


@pytest.mark.parametrize("latex", [STEP, STEP + r", \quad t = 1, \dots, T"])
def test_without_a_cue_it_is_one_step_and_the_loop_an_alternative(latex):
    formula = translator.translate(latex, strict=True)
    assert [symbol.name for symbol in formula.inputs] == ["x_t", "h_tm1", "W", "U"]
    assert any(
        other.readings.get("the recurrence in t") == "the whole sequence" for other in formula.alternatives()
    )


def test_a_step_stands_for_its_sequence_whose_length_is_its_letters_capital():
    formula = translator.translate(STEP, scan="t")
    assert formula.symbol("h_t") == formula.outputs[0]
    assert formula.symbol("x").shape[0] == formula.symbol("h").shape[0] == "T"


def test_what_each_layer_has_of_its_own_is_a_parameter():
    assert [symbol.name for symbol in translator.translate(STACK).inputs if symbol.role == "data"] == ["x"]


def test_an_assumption_on_a_sequence_says_what_one_step_is():
    (guess,) = translator.translate(r"s_0 = 0, s_t = 0.5 s_{t-1} + z_t").assumptions
    assert guess.message.endswith("so z_t is a scalar")


def test_a_value_at_the_first_step_is_no_start():
    formula = translator.translate(r"x_0 = x_t / a \\ x_{t-1} = b x_0 + c x_t")
    assert "x_t" in [symbol.name for symbol in formula.inputs]


def test_a_start_is_required_if_nothing_else_gives_the_shape():
    function = translator.translate(r"\mathbf{v}_{k+1} = \mathbf{v}_k / 2", scan="k").compile()
    with pytest.raises(TypeError, match="v_0"):
        function(steps=2)


@pytest.mark.parametrize(
    ("latex", "options", "message"),
    [
        (r"u_t = u_{t-1} + u_{t+1}", {"scan": "t"}, "both earlier and later"),
        (r"x_{k|k} = 2 x_{k-1|k-1} + x_{k|N}", {"scan": "k"}, "neither an estimate nor its prediction"),
        (r"h_t = h_{t-1} + s x_t, s = \sum_k h_k", {"scan": "t"}, "need each other"),
        (STEP, {"scan": "k"}, "no script of the formula holds k"),
        (r"y = x + \epsilon", {"roles": {"epsilon": "random"}}, "nothing says how epsilon is drawn"),
    ],
)
def test_refusal(latex, options, message):
    with pytest.raises(translator.TranslationError, match=message):
        translator.translate(latex, **options)


@pytest.mark.parametrize(
    ("law", "mean", "variance"),
    [
        (r"\mathcal{N}(1, 9)", 1, 9),
        (r"\mathcal{N}(0, 3^2 I)", 0, 9),
        ("U[1, 4]", 2.5, 0.75),
        (r"\mathrm{Bernoulli}(0.3)", 0.3, 0.21),
        (r"\mathrm{Gumbel}(0, 1)", np.euler_gamma, np.pi**2 / 6),
        (r"\mathrm{Beta}(2, 3)", 0.4, 0.04),
    ],
)
def test_each_element_is_drawn_on_its_own(law, mean, variance):
    formula = translator.translate(rf"\mathbf{{y}} = \mathbf{{x}} + z, z \sim {law}", roles={"z": "random"})
    drawn = formula.compile()(x=np.zeros((2, 20_000)), rng=np.random.default_rng(0))
    np.testing.assert_allclose(
        [drawn.mean(1), drawn.var(1)], [[mean] * 2, [variance] * 2], rtol=0.06, atol=0.06
    )


def test_a_covariance_and_categories():
    normal = translator.translate(r"z \sim \mathcal{N}(\mu, \Sigma)", roles={"z": "random", "mu": "data"})
    covariance = U @ U.T
    drawn = normal.compile()(mu=np.ones((40_000, 3)), Sigma=covariance, rng=np.random.default_rng(0))
    np.testing.assert_allclose(np.cov(drawn.T), covariance, atol=0.15)
    centred = translator.translate(r"z \sim \mathcal{N}(0, P)", roles={"z": "random"})
    assert centred.symbol("P").rank == 2
    category = translator.translate(r"k \sim \mathrm{Cat}(p)", roles={"k": "random"}).compile()
    drawn = category(p=np.tile([0.1, 0.7, 0.2], (20_000, 1)), rng=np.random.default_rng(0))
    np.testing.assert_allclose(np.bincount(drawn) / 20_000, [0.1, 0.7, 0.2], atol=0.02)


@pytest.mark.parametrize("noise", [r"\xi", r"\xi_t"])
def test_noise_in_a_recurrence_is_drawn_at_each_step(noise):
    latex = rf"x_{{t+1}} = x_t + {noise}, {noise} \sim \mathcal{{N}}(0, 4)"
    walk = translator.translate(latex, scan="t", roles={"xi": "random"}).compile()
    paths = walk(x_0=np.zeros(20_000), steps=3, rng=np.random.default_rng(0))
    np.testing.assert_allclose(paths.var(0), [4, 8, 12], rtol=0.05)


def test_a_noisy_system_is_observed_with_noise_of_its_own():
    latex = (
        r"x_{t+1} = A x_t + w_t, w_t \sim \mathcal{N}(0, Q), y_t = C x_t + v_t, v_t \sim \mathcal{N}(0, R)"
    )
    system = translator.translate(latex, scan="t", roles={"w": "random", "v": "random"}).compile()
    Q, R = U @ U.T, np.diag([1.0, 2, 3, 4])
    y = system(A=U, C=W.T, Q=Q, R=R, x_0=np.zeros((40_000, 3)), steps=2, rng=np.random.default_rng(0))
    for step, expected in enumerate([R, W.T @ Q @ W + R]):
        np.testing.assert_allclose(np.cov(y[:, step].T), expected, atol=0.04 * expected.max())


def test_a_sigma_without_a_square_is_assumed_to_be_the_deviation():
    formula = translator.translate(r"y = x + z, z \sim \mathcal{N}(0, \sigma)", roles={"z": "random"})
    drawn = formula.compile()(x=np.zeros(20_000), sigma=3.0, rng=np.random.default_rng(0))
    assert drawn.std() == pytest.approx(3, rel=0.03)
    assert [guess.question for guess in formula.assumptions] == ["the spread sigma"]


def test_a_drawn_number_makes_the_rank_of_its_data_an_assumption():
    latex = r"y = \lambda u + (1 - \lambda) v, \lambda \sim \mathrm{Beta}(2, 2)"
    guesses = translator.translate(latex, roles={"lambda": "random"}).assumptions
    assert "the rank of u" in [guess.question for guess in guesses]
