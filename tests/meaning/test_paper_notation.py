"""Notation that real papers use, against references written with loops."""

import math

import numpy as np
import pytest
import scipy.stats
import torch

import translator

RNG = np.random.default_rng(0)
TOKENS = RNG.uniform(1, 2, 6)
NODES, WEIGHTS = RNG.normal(size=(5, 3)), RNG.normal(size=(4, 3))
GRAPH = (RNG.random((5, 5)) < 0.4) | np.eye(5, k=1, dtype=bool) | np.eye(5, k=-4, dtype=bool)
X, Y = RNG.normal(size=(7, 3)), RNG.normal(size=7)


def run(latex, **values):
    return translator.translate(latex).compile()(**values)


def inputs(latex):
    return {symbol.name: symbol.rank for symbol in translator.translate(latex).inputs}


def score(token, others):
    """It depends on the order of the others, and on their number."""
    return token + sum((n + 1) * others[..., n] for n in range(others.shape[-1]))


@pytest.mark.parametrize(
    ("context", "picked"),
    [
        ("x_{<t}", lambda t: TOKENS[:t]),
        (r"x_{\le t}", lambda t: TOKENS[: t + 1]),
        ("x_{>t}", lambda t: TOKENS[t + 1 :]),
        ("x_{1:t-1}", lambda t: TOKENS[:t]),
        ("x_{t:T}", lambda t: TOKENS[t:]),
        ("x_{-t}", lambda t: np.delete(TOKENS, t)),
        (r"x_1, \dots, x_{t-1}", lambda t: TOKENS[:t]),
        (r"\{x_1, \dots, x_{t-1}\}", lambda t: TOKENS[:t]),
        (r"x_{t-2}, \dots, x_{t-1}", lambda t: TOKENS[max(t - 2, 0) : t]),
    ],
)
@pytest.mark.parametrize("backend", ["numpy", "torch"])
def test_a_function_sees_only_its_part_of_the_sequence(context, picked, backend):
    function = translator.translate(rf"L = \sum_{{t=1}}^T \log p(x_t \mid {context})").compile(backend)
    wanted = sum(math.log(score(TOKENS[t], picked(t))) for t in range(len(TOKENS)))
    batch = np.stack([TOKENS, TOKENS])
    found = function(x=torch.from_numpy(batch) if backend == "torch" else batch, p=score)
    np.testing.assert_allclose(found, [wanted, wanted])


def test_a_prefix_is_a_name_where_nothing_counts():
    assert len(inputs(r"r_t = \log p(x_t \mid x_{<t})")) == 3


@pytest.mark.parametrize(
    ("latex", "reduce"),
    [
        (r"a_v = \max\{W h_u \mid u \in \mathcal{N}(v)\}", np.max),
        (r"a_v = \mathrm{MEAN}(\{W h_u : u \in \mathcal{N}(v)\})", np.mean),
        (r"a_v = \mathrm{SUM}(\{W h_u, \forall u \in \mathcal{N}(v)\})", np.sum),
    ],
)
def test_a_set_of_neighbours_is_reduced_entry_by_entry(latex, reduce):
    wanted = [reduce(NODES[row] @ WEIGHTS.T, axis=0) for row in GRAPH]
    np.testing.assert_allclose(run(latex, h=NODES, W=WEIGHTS, N=GRAPH), wanted)


def test_a_supplied_function_gets_each_set_of_neighbours():
    latex = r"a_v = \mathrm{AGG}(\{h_u : u \in \mathcal{N}(v)\})"
    found = run(latex, h=NODES, N=GRAPH, AGG=lambda rows: rows[..., 0, :] * rows.shape[-2])
    np.testing.assert_allclose(found, [NODES[row][0] * row.sum() for row in GRAPH])


def test_a_table_of_differences_starts_at_the_most_negative():
    formula = translator.translate(r"e_{ij} = q_i^\top k_j + q_i^\top r_{i-j}")
    table = RNG.normal(size=(len(NODES) + len(X) - 1, 3))
    wanted = [[q @ (k + table[i - j + len(X) - 1]) for j, k in enumerate(X)] for i, q in enumerate(NODES)]
    np.testing.assert_allclose(formula.compile()(q=NODES, k=X, r=table), wanted)
    assert "table of every difference" in formula.assumptions[0].message
    with pytest.raises(ValueError, match="r has shape"):
        formula.compile()(q=NODES, k=X, r=table[:-1])


def test_a_pair_among_the_arguments_is_a_tuple():
    def loss(w, pair):
        return ((w * pair[0]).sum(-1) - pair[1]) ** 2

    found = run(r"L = \frac{1}{n} \sum_{i=1}^n \ell(w; (x_i, y_i))", w=NODES[0], x=X, y=Y, ell=loss)
    assert found == pytest.approx(np.mean((X @ NODES[0] - Y) ** 2))


def test_a_target_has_a_value_for_each_sample():
    found = run(r"L = \mathbb{E}_{s}[(y - V(s))^2]", s=X, y=Y, V=lambda s: s.sum(-1))
    assert found == pytest.approx(np.mean((Y - X.sum(1)) ** 2))


def test_a_declaration_of_what_is_drawn_is_of_one_sample():
    found = run(r"L = \mathbb{E}_{x \sim p}[(w^\top x)^2], x \in \mathbb{R}^d", x=X, w=NODES[0])
    assert found == pytest.approx(np.mean((X @ NODES[0]) ** 2))


def test_a_condition_filters_the_samples():
    latex = r"S_a = \{C \in S, r(C) \le a\}, b = \sum_{C \in S_a} \ell(C)"
    found = run(latex, C=X, a=0.0, r=lambda c: c[..., 0], ell=lambda c: c[..., 1])
    assert found == pytest.approx(X[X[:, 0] <= 0, 1].sum())


def test_a_function_of_a_matrix_may_speak_of_its_rows():
    latex = r"C(Z) = \frac{1}{n-1} \sum_{i=1}^n (z_i - \bar z)(z_i - \bar z)^T, y = C(A) - C(B)"
    np.testing.assert_allclose(run(latex, A=X, B=NODES), np.cov(X.T) - np.cov(NODES.T))


def test_the_variances_of_a_bold_sigma_stand_on_a_diagonal():
    latex = r"p = \mathcal{N}(\mathbf{x}; \boldsymbol\mu, \boldsymbol\sigma^2 \mathbf{I})"
    found = run(latex, x=X[0], mu=X[1], sigma=TOKENS[:3])
    assert found == pytest.approx(scipy.stats.norm.pdf(X[0], X[1], TOKENS[:3]).prod())


@pytest.mark.parametrize(
    ("latex", "values", "wanted"),
    [
        (r"y = \Sigma_i x_i w_i", {"x": Y, "w": Y + 1}, Y @ (Y + 1)),
        (r"b = 1 - \frac{1}{t^c}", {"t": 4, "c": 0.5}, 0.5),
        (r"y_i = 2 x_{1i} + x_{2i}", {"x_1": Y, "x_2": -Y}, Y),
        (r"\log s = z, y = s x", {"z": 1.0, "x": 2.0}, 2 * math.e),
        (r"\sum_{k=1}^N |\hat{d}_k - d_k|", {"d_hat": Y, "d": 0 * Y}, abs(Y).sum()),
        (r"M = \lceil H/m \rceil C K (m + R - 1)", {"H": 5, "m": 2, "C": 3, "K": 4, "R": 3}, 144),
        (r"y = \sigma_t (e^h - 1)", {"sigma_t": 2.0, "h": 1.0}, 2 * (math.e - 1)),
        (r"\sum_{i,j} \mathbb{1}_{ij}^{\text{obj}} x_i", {"indicator_obj": X, "x": Y}, Y @ X.sum(1)),
        (r"\begin{bmatrix} a & \\ & b \end{bmatrix}", {"a": 1.0, "b": 2.0}, np.diag([1, 2])),
        (r"y = \text{ReLU(tanh}(x))", {"x": Y}, np.maximum(np.tanh(Y), 0)),
        (r"x_{(2)} + \mathrm{median}(x)", {"x": Y}, np.sort(Y)[1] + np.median(Y)),
    ],
)
def test_values(latex, values, wanted):
    np.testing.assert_allclose(run(latex, **values), wanted)


@pytest.mark.parametrize(
    ("latex", "wanted"),
    [
        (r"4 \cdot \text{number of heads}", {"number_of_heads": 0}),
        (r"\Sigma = RSS^TR^T", {"R": 2, "S": 2}),
        (r"z_i = \tanh(W s_{i-1} + U c_i)", {"s_im1": 1, "c_i": 1, "W": 2, "U": 2}),
        (r"\text{(Neumann)} \quad q = -h", {"h": 0}),
        (r"y = \Sigma_k^{-1} \mathbf{x}", {"Sigma_k": 2, "x": 1}),
    ],
)
def test_inputs(latex, wanted):
    assert inputs(latex) == wanted


def test_what_an_objective_is_over_may_be_a_function():
    latex = r"\pi = \arg\max_\pi \mathbb{E}_{s \sim D}[Q(s, \pi(s))]"
    found = run(latex, s=X, pi=np.tanh, Q=lambda s, a: (s * a).sum(-1))
    assert found == pytest.approx((X * np.tanh(X)).sum(1).mean())


@pytest.mark.parametrize(
    ("latex", "message"),
    [
        (r"L(\theta) = \log p_\theta(x), d = L(\theta') - L(\theta)", "does not say how theta enters"),
        (r"y = G(u)(x)", "cannot call the result of a call"),
        (r"\mathrm{softmax}(S, \text{dim} = 0)", "takes no keyword dim"),
        (r"\|P - Q\|_{TV}", "the norm TV is not supported"),
        (r"z \leftarrow x \\ \text{for } i = 1, \dots, N: \\ z \leftarrow f(z)", "which lines this loop"),
    ],
)
def test_refusals(latex, message):
    with pytest.raises(translator.TranslationError, match=message):
        translator.translate(latex)


CLUSTERS = np.arange(7) % 2 == np.arange(2)[:, None]


@pytest.mark.parametrize("x", ["x", "x_i"])
def test_a_sum_over_one_of_several_sets_takes_only_its_members(x):
    centres = NODES[:2]
    found = run(rf"J = \sum_{{k=1}}^K \sum_{{{x} \in C_k}} \|{x} - \mu_k\|^2", C_k=CLUSTERS, x=X, mu=centres)
    assert found == pytest.approx(sum(((X[i] - centres[i % 2]) ** 2).sum() for i in range(7)))


def test_two_members_of_one_set_are_every_pair():
    found = run(r"S = \sum_k \sum_{x, y \in C_k} \|x - y\|", C_k=CLUSTERS, x=X, y=X)
    pairs = [(i, j) for i in range(7) for j in range(7) if i % 2 == j % 2]
    assert found == pytest.approx(sum(np.linalg.norm(X[i] - X[j]) for i, j in pairs))


@pytest.mark.parametrize("latex", [r"\frac{p}{\|p\|} \cdot \frac{z}{\|z\|}", r"\cos\langle p, z \rangle"])
def test_spellings_of_a_cosine(latex):
    found = run(latex, p=X[0], z=X[1])
    assert found == pytest.approx(torch.cosine_similarity(*torch.tensor(X[:2]), dim=0).item())


def test_a_bracketed_index_on_a_call_is_a_position():
    assert run(r"g(x)^{(i)}", x=X[0], g=np.exp, i=2) == pytest.approx(math.exp(X[0, 2]))


TIMES, RATINGS = np.arange(7.0), RNG.normal(size=(5, 4))


@pytest.mark.parametrize(
    ("latex", "values", "expected"),
    [
        (r"\sum_{y \in \{-1, 1\}} \exp(y z)", {"z": 0.3}, 2 * math.cosh(0.3)),
        (r"d = \max_{s \in \{-1, 1\}} \|x - s y\|", {"x": X[0], "y": X[0]}, 2 * np.linalg.norm(X[0])),
        (r"\sum_{x \in X, x > 0} x", {"x": Y}, Y[Y > 0].sum()),
        (r"\sum_{i=1}^n x_i - \sum_{i=n+1}^m x_i", {"x": Y, "n": 3}, Y[:3].sum() - Y[3:].sum()),
        (r"\sum_{i: t_i \le t} d_i", {"t_i": TIMES, "t": 2.5, "d": Y}, Y[:3].sum()),
        (
            r"\sum_{i \in M} x_i - \sum_{i \notin M} x_i",
            {"x": Y, "M": CLUSTERS[0]},
            Y[::2].sum() - Y[1::2].sum(),
        ),
        (r"\sum_c \sum_{i \in c} w_c x_i", {"c": CLUSTERS, "w": np.eye(2)[1], "x": Y}, Y[1::2].sum()),
        (
            r"\sum_{a \in A, b \in B} \|a - b\|",
            {"a": X, "b": NODES},
            sum(np.linalg.norm(a - b) for a in X for b in NODES),
        ),
        (
            r"\sum_{(u,i) \in \mathcal{K}} (r_{ui} - q_i^T p_u)^2",
            {"K": RATINGS > 0, "r": RATINGS, "q": WEIGHTS, "p": NODES},
            sum((RATINGS[u, i] - WEIGHTS[i] @ NODES[u]) ** 2 for u, i in np.argwhere(RATINGS > 0)),
        ),
    ],
)
def test_a_sum_takes_just_what_its_range_says(latex, values, expected):
    assert run(latex, **values) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("latex", "values", "expected"),
    [
        (
            r"\frac{\sum_{i=1}^k s_i}{\sum_{i=1}^d s_i}",
            {"s": TOKENS, "k": 2},
            TOKENS[:2].sum() / TOKENS.sum(),
        ),
        (r"\frac{1}{k} \sum_{i=1}^k x_{(i)}", {"x": Y, "k": 3}, np.mean(sorted(Y)[:3])),
    ],
)
def test_a_sum_of_the_first_few_takes_their_number(latex, values, expected):
    assert run(latex, **values) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("latex", "values"),
    [
        (r"\mathbb{E}_p[f] - \mathbb{E}_q[f]", {"f": Y, "f_q": TOKENS}),
        (r"\mathbb{E}[y - 1 \mid T = 1] - \mathbb{E}[y - 1 \mid T = 0]", {"y": Y, "y_T_0": TOKENS}),
    ],
)
def test_two_distributions_have_samples_of_their_own(latex, values):
    assert run(latex, **values) == pytest.approx(Y.mean() - TOKENS.mean())


def test_a_drawn_letter_is_not_the_free_one():
    found = run(r"A = f(a) - \mathbb{E}_{a \sim \pi}[f(a)]", a=Y[:3], a_pi=X, f=lambda a: a.sum(-1))
    assert found == pytest.approx(Y[:3].sum() - X.sum(1).mean())


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"[x]_0^1", np.clip(Y, 0, 1)),
        (r"[2 x]_{-0.5}^{0.5}", np.clip(2 * Y, -0.5, 0.5)),
        (r"\mathbb{1}_{[0, 1]}(x)", (Y >= 0) & (Y <= 1)),
        (r"\exp -x^2/2", np.exp(-(Y**2) / 2)),
        (r"\sin x / x", np.sinc(Y / np.pi)),
    ],
)
def test_shorthands(latex, expected):
    np.testing.assert_allclose(run(latex, x=Y), expected)


@pytest.mark.parametrize("backend", ["numpy", "torch"])
def test_a_cross_between_vectors_in_space(backend):
    function = translator.translate(r"c = a \times b, a, b \in \mathbb{R}^3").compile(backend)
    convert = torch.tensor if backend == "torch" else np.array
    np.testing.assert_allclose(function(convert(X), convert(NODES[0])), np.cross(X, NODES[0]))


def test_a_matrix_may_be_defined_by_its_inverse():
    found = run(r"S_N^{-1} = \alpha I + X^\top X, \mathbf{m} = S_N X^\top \mathbf{t}", X=X, t=Y, alpha=0.5)
    np.testing.assert_allclose(found, np.linalg.solve(0.5 * np.eye(3) + X.T @ X, X.T @ Y))


def test_a_condition_in_brackets_is_no_second_result():
    assert run(r"y = x^2 \quad (x > 0)", x=3.0) == 9


def test_a_window_is_cut_short_at_the_ends():
    latex = r"\sum_{t=1}^T \sum_{-c \le j \le c, j \ne 0} w_{t+j} w_t"
    near = [(t, s) for t in range(6) for s in range(6) if 0 < abs(t - s) <= 2]
    assert run(latex, w=TOKENS, c=2) == pytest.approx(sum(TOKENS[t] * TOKENS[s] for t, s in near))


def test_a_sum_may_run_over_functions():
    found = run(r"\sum_{o \in O} a_o o(x)", a=X[0, :2], x=0.3, o=lambda x: np.array([np.sin(x), np.exp(x)]))
    assert found == pytest.approx(X[0, 0] * math.sin(0.3) + X[0, 1] * math.exp(0.3))


def test_a_scaling_law_is_of_numbers():
    assert run(r"E + A / N^\alpha", E=1.5, A=8.0, N=4.0, alpha=0.5) == pytest.approx(5.5)


def test_a_time_that_the_right_side_lacks_is_a_label():
    np.testing.assert_allclose(run(r"A_{i,t} = r_i - \sum_j r_j", r=Y), Y - Y.sum())


def test_an_extreme_runs_over_a_set_that_is_an_argument():
    found = run(r"d(X, Y) = 2 \max_{x \in X} \min_{y \in Y} \|x - y\|", x=X, y=NODES)
    assert found == pytest.approx(2 * max(min(np.linalg.norm(x - y) for y in NODES) for x in X))


def test_a_label_on_the_left_is_no_position_among_those_summed():
    found = run(r"\sigma_p^2 = \sum_i w_i^2 \sigma_i", w=X[0], sigma=X[1])
    assert found == pytest.approx(X[0] ** 2 @ X[1])


def test_a_mask_blends_element_by_element():
    mask, other = X > 0, X[::-1]
    np.testing.assert_allclose(
        run(r"Y = M \cdot X + (1 - M) \cdot Z", M=mask, X=X, Z=other), np.where(mask, X, other)
    )


def test_the_norm_of_a_masked_difference_is_of_its_entries():
    found = run(r"\|M \odot (X - Z)\|_2^2", M=X > 0, X=X, Z=X[::-1])
    assert found == pytest.approx(((X - X[::-1])[X > 0] ** 2).sum())


def test_a_repeated_index_is_summed():
    found = run(r"y_i = W_{ij} x_j + b_i", W=WEIGHTS, x=X[0], b=Y[:4])
    np.testing.assert_allclose(found, WEIGHTS @ X[0] + Y[:4])
    found = run(r"D_{il} = A_{ij} B_{kj} C_{kl}", A=X, B=NODES, C=RATINGS)
    np.testing.assert_allclose(found, X @ NODES.T @ RATINGS)


def test_a_letter_under_a_function_varies_in_a_bare_sum():
    assert run(r"-\sum y \log p", y=Y[:6], p=TOKENS) == pytest.approx(-Y[:6] @ np.log(TOKENS))
    p, q = TOKENS / TOKENS.sum(), np.full(6, 1 / 6)
    assert run(r"\sum p \log \frac{p}{q}", p=p, q=q) == pytest.approx(scipy.stats.entropy(p, q))
