"""Notation as written in a hurry: plain letters for names, ranks left to the reader, odd punctuation."""

import math

import numpy as np
import pytest
import scipy.special
import scipy.stats
from backends.running import call

import translator

RNG = np.random.default_rng(1)
A, B, W = RNG.normal(size=(5, 3)), RNG.normal(size=(5, 3)), RNG.normal(size=(4, 3))
U, V, SCORES = RNG.normal(size=3), RNG.normal(size=3), RNG.normal(size=6)
CHANCES, LABELS = RNG.uniform(0.1, 0.9, 6), np.array([0.0, 1, 1, 0, 1, 0])


def run(latex, **values):
    return translator.translate(latex).compile()(**values)


def inputs(latex):
    return {symbol.name: symbol.rank for symbol in translator.translate(latex).inputs}


def functions(latex):
    return {symbol.name for symbol in translator.translate(latex).inputs if symbol.role == "function"}


def is_assumed(latex, words):
    return any(words in assumption.message for assumption in translator.translate(latex).assumptions)


@pytest.mark.parametrize(
    ("latex", "names"),
    [
        (r"y = \mathbf{MLP}(x)", {"MLP"}),
        (r"y = \mathcal{NN}(x)", {"NN"}),
        (r"y = Conv2d(x)", {"Conv2d"}),
        (r"s = sim(u, v)", {"sim"}),
        (r"y = \text{Self-Attention}(x)", {"Self_Attention"}),
        (r"y = Bi-LSTM(x)", {"Bi_LSTM"}),
        (r"h = \overrightarrow{GRU}(x)", {"GRU_right"}),
        (r"\mathbf{y} = \mathbf{Wx}", set()),
        (r"z = abf(x)", {"f"}),
    ],
)
def test_letters_before_a_bracket_are_one_name_where_they_spell_one(latex, names):
    assert functions(latex) == names


@pytest.mark.parametrize(
    ("latex", "values", "wanted"),
    [
        (r"p = \mathbf{softmax}(W x)", {"W": W, "x": U}, scipy.special.softmax(W @ U)),
        (r"a = \mathrm{softmax}(e^t)", {"e_t": SCORES}, scipy.special.softmax(SCORES)),
        (r"S = Q (K)^T", {"Q": A, "K": W}, A @ W.T),
        (r"s = q \cdot k", {"q": U, "k": V}, U @ V),
        (r"c = \frac{u \cdot v}{|u| |v|}", {"u": U, "v": V}, U @ V / math.sqrt((U @ U) * (V @ V))),
        (r"d = {\|u - v\|^2}_2", {"u": U, "v": V}, (U - V) @ (U - V)),
        (r"\delta x = a - b \\ y = 2 \delta x", {"a": 5.0, "b": 1.5}, 7.0),
        (r"a = x + 1 \;\; b = 2 a", {"x": 1.5}, 5.0),
        (r"y = \mathrm{Clip}_{x, \epsilon}(z)", {"x": 1.0, "epsilon": 0.25, "z": 3.0}, 1.25),
        (r"m = \sup_{1 \le i \le n} x_i", {"x": SCORES}, SCORES.max()),
        (r"s = \sum_{u, v} a_{u,v}", {"a": A}, A.sum()),
        (r"\mathrm{nDCG}@K = \frac{\mathrm{DCG}@K}{\mathrm{IDCG}@K}", {"DCG_K": 3.0, "IDCG_K": 4.0}, 0.75),
        (r"mAP = \frac{1}{N} \sum_{i=1}^N AP_i", {"AP": CHANCES}, CHANCES.mean()),
        (r"\min_x \{ F(x) := \|A x\|^2 \} \text{ s.t}. x \ge 0", {"A": A, "x": U}, (A @ U) @ (A @ U)),
        (
            r"L = -\sum y \log p + (1 - y) \log (1 - p)",
            {"y": LABELS, "p": CHANCES},
            -np.log(np.where(LABELS, CHANCES, 1 - CHANCES)).sum(),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_values(latex, values, wanted):
    np.testing.assert_allclose(run(latex, **values), wanted)


@pytest.mark.parametrize(
    ("latex", "values", "wanted"),
    [
        (r"\|X - Y\|_1", {"X": A, "Y": B}, abs(A - B).sum()),
        (r"\|X - Y\|_2^2", {"X": A, "Y": B}, ((A - B) ** 2).sum()),
        (r"\lambda \|W\|_2^2", {"W": W, "lambda_": 0.5}, (W**2).sum() / 2),
    ],
)
def test_an_error_or_a_penalty_is_over_the_entries_and_says_so(latex, values, wanted):
    assert run(latex, **values) == pytest.approx(wanted)
    assert is_assumed(latex, "entries")


@pytest.mark.parametrize(
    ("latex", "name"),
    [
        (r"F = \mathrm{CNN}(I)", "I"),
        (r"R = I_{HR} - I_s", "I_s"),
        (r"Y = 2 I, \quad I \in \mathbb{R}^{3 \times H \times W}", "I"),
    ],
)
def test_an_image_is_no_identity(latex, name):
    assert name in inputs(latex)


def test_an_identity_is_still_one_in_a_density():
    assert "I" not in inputs(r"p = \mathcal{N}(\mathbf{x}; \mathbf{m}, I)")


def test_an_axis_declared_as_one_is_spread():
    latex = (
        r"G = M \odot F, \; F \in \mathbb{R}^{C \times H \times W}, M \in \mathbb{R}^{1 \times H \times W}"
    )
    maps = RNG.normal(size=(2, 5, 3))
    np.testing.assert_allclose(run(latex, M=A[None], F=maps), [A * maps[0], A * maps[1]])


def test_the_extents_of_an_image_are_numbers():
    assert inputs(r"L = \frac{1}{HW} \|X - Y\|_F^2") == {"X": 2, "Y": 2, "H": 0, "W": 0}


@pytest.mark.parametrize(
    "latex", [r"C = S N(d_1) - K e^{-rT} N(d_2)", r"\delta_t = r_t + \gamma V_{t+1} - V_t"]
)
def test_discounted_values_are_numbers(latex):
    assert set(inputs(latex).values()) == {0}


def test_a_discounted_product_of_capitals_is_still_of_matrices():
    assert inputs(r"V_{t+1} = R + \gamma P V_t")["P"] == 2


def test_a_perturbation_has_the_shape_of_its_input():
    found = inputs(r"L = \ell(f(\mathbf{x} + \delta), y)")
    assert found["delta"] == found["x"] == 1


def test_a_model_of_sequences_gets_the_tokens_stacked():
    found = run(r"h = \mathrm{BERT}([\mathbf{x}_1, \dots, \mathbf{x}_n])", x=A, BERT=lambda x: x[..., -1, :])
    np.testing.assert_allclose(found, A[-1])


@pytest.mark.parametrize("context", [r"w_1 \cdots w_{t-1}", "w_{1..t-1}"])
def test_the_words_before_one_are_listed_without_commas(context):
    found = run(rf"L = \sum_t p(w_t \mid {context})", w=CHANCES, p=lambda word, before: word * before.sum(-1))
    assert found == pytest.approx(sum(CHANCES[t] * CHANCES[:t].sum() for t in range(6)))


def test_a_proportional_logarithm_drops_its_constant_and_says_so():
    latex = r"\log p(x) \propto -x^2 / 2"
    assert run(latex, x=3.0) == -4.5
    assert is_assumed(latex, "constants left out")


def test_a_ringed_asterisk_is_a_convolution_to_supply():
    latex = r"y = w \circledast x"
    assert functions(latex) == {"conv"}
    assert is_assumed(latex, "conv")


def test_a_draw_from_a_computed_law_gives_the_law():
    found = run(r"a \sim \pi(s) = \mathrm{softmax}(W s)", W=W, s=U)
    np.testing.assert_allclose(found, scipy.special.softmax(W @ U))


def test_cases_go_on_in_the_next_row():
    latex = r"y = \begin{cases} x + 1 \\ \quad + x^2 & x > 0 \\ 0 & \text{otherwise} \end{cases}"
    assert (run(latex, x=2.0), run(latex, x=-2.0)) == (7.0, 0.0)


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


def test_a_condition_may_have_a_row_of_its_own():
    latex = r"y = \begin{cases} x + 1 \\ & \text{if } x > 0 \\ 0 & \text{otherwise} \end{cases}"
    assert (run(latex, x=2.0), run(latex, x=-2.0)) == (3.0, 0.0)


def test_states_and_actions_of_rollouts_may_be_vectors():
    states, actions = RNG.normal(size=(2, 5, 3)), RNG.normal(size=(2, 5, 4))
    latex = r"J = \frac{1}{N} \sum_{i=1}^N \sum_t r(s_{i,t}, a_{i,t})"
    found = run(latex, s=states, a=actions, r=lambda s, a: s[..., 0] * a[..., 3])
    assert found == pytest.approx((states[:, :, 0] * actions[:, :, 3]).sum() / 2)


@pytest.mark.parametrize(
    ("latex", "values", "wanted"),
    [
        (r"\sum_k x_k / k", {"x": SCORES}, sum(x / k for k, x in enumerate(SCORES, 1))),
        (r"\sum_i x_i / \log_2(i + 1)", {"x": SCORES}, (SCORES / np.log2(np.arange(2, 8))).sum()),
        (r"\sum_t \gamma^{t-1} r_t", {"r": SCORES, "gamma": 0.5}, np.polyval(SCORES[::-1], 0.5)),
        (r"\sum_t \gamma^t r_t", {"r": SCORES, "gamma": 0.5}, np.polyval(SCORES[::-1], 0.5)),
        (r"\sum_k k p_k", {"p": CHANCES}, sum(k * p for k, p in enumerate(CHANCES))),
    ],
)
def test_an_index_without_a_range_starts_where_the_formula_needs_it(latex, values, wanted):
    assert run(latex, **values) == pytest.approx(wanted)


def test_the_first_value_of_an_index_can_be_chosen():
    formula = translator.translate(r"\sum_k k p_k", readings={"the first value of k": "1"})
    assert formula.compile()(p=CHANCES) == pytest.approx(sum(k * p for k, p in enumerate(CHANCES, 1)))
    assert is_assumed(r"\sum_t \gamma^{T-t} r_t", "the first value of t")


@pytest.mark.parametrize(
    "latex",
    [
        r"L_c = \frac{1}{C} \sum_{c=1}^C (y_c - p_c)^2",
        r"L_b = \frac{1}{N_b} \sum_{i=1}^{N_b} (y_i - p_i)^2",
        r"L_t = \frac{1}{T} \sum_{t=1}^T (y_t - p_t)^2 \\ L = L_t",
    ],
)
def test_the_label_of_a_loss_is_no_index(latex):
    assert run(latex, y=LABELS, p=CHANCES) == pytest.approx(np.mean((LABELS - CHANCES) ** 2))


def test_the_letter_of_a_data_set_is_no_power():
    found = run(r"L_s = \frac{1}{n_s} \sum_{i=1}^{n_s} (y_i^s - p_i^s)^2", y_s=LABELS, p_s=CHANCES)
    assert found == pytest.approx(np.mean((LABELS - CHANCES) ** 2))
    assert run(r"m_k = \sum_{i=1}^n x_i^k", x=CHANCES, k=3) == pytest.approx((CHANCES**3).sum())


def test_raised_steps_are_no_powers():
    assert run(r"c^t = \sum_{t'=0}^{t-1} a^{t'}", a=SCORES) == pytest.approx(SCORES.sum())
    found = run(r"L = \sum_{m=1}^M \|d^m - \hat{d}^m\|", d=A, d_hat=B)
    assert found == pytest.approx(sum(map(math.dist, A, B)))


def test_users_and_items_have_a_table_each():
    found = run(r"r_{ui} = b_u + b_i + q_i^\top p_u", b_u=SCORES[:5], b_i=CHANCES[:4], p=A, q=W)
    np.testing.assert_allclose(
        found, [[SCORES[u] + CHANCES[i] + A[u] @ W[i] for i in range(4)] for u in range(5)]
    )
    assert "x" in inputs(r"h_i = \sum_{u \in N(i)} a_{iu} (x_u - x_i)")


def test_a_corrupted_fact_keeps_its_relation():
    latex = r"L = \sum_{(h,r,t) \in S} \sum_{(h',r,t') \in S'} [1 + d(h + r, t) - d(h' + r, t')]_+"
    h, r, t, wrong_h, wrong_t = A, B, A[::-1], W, W[::-1]
    found = run(latex, h=h, r=r, t=t, h_prime=wrong_h, t_prime=wrong_t, d=lambda a, b: abs(a - b).sum(-1))
    margins = (
        1 + abs(h[n] + r[n] - t[n]).sum() - abs(wrong_h[m] + r[n] - wrong_t[m]).sum()
        for n in range(5)
        for m in range(4)
    )
    assert found == pytest.approx(sum(max(margin, 0) for margin in margins))


@pytest.mark.parametrize("function", [r"\sigma", r"\mathrm{softmax}"])
def test_softened_scores_are_compared_as_distributions(function):
    found = run(rf"L = KL({function}(u / T) \| {function}(v / T))", u=U, v=V, T=2.0)
    assert found == pytest.approx(scipy.stats.entropy(np.exp(U / 2), np.exp(V / 2)))


def test_two_predictions_of_one_model_are_compared():
    found = run(r"L = KL(f(x) \| f(x'))", x=U, x_prime=V, f=scipy.special.softmax)
    assert found == pytest.approx(scipy.stats.entropy(np.exp(U), np.exp(V)))


@pytest.mark.parametrize("backend", ["numpy", "torch", "jax"])
def test_a_norm_with_two_orders_is_of_the_rows(backend):
    function = translator.translate(r"\|X\|_{2,1}").compile(backend)
    (found,) = call(function, backend, {"X": np.stack([A, B])})
    np.testing.assert_allclose(found, [sum(math.hypot(*row) for row in X) for X in (A, B)])
    assert is_assumed(r"\|X\|_{2,1}", "rows")


@pytest.mark.parametrize(
    ("latex", "values", "wanted"),
    [
        (r"c = \frac{A \cdot B}{\|A\| \|B\|}", {"A": U, "B": V}, U @ V / math.hypot(*U) / math.hypot(*V)),
        (r"WER = \frac{S + D + I}{N}", {"S": 1.0, "D": 2.0, "I": 3.0, "N": 12.0}, 0.5),
        (r"P = \frac{tp}{tp + fp}", {"tp": 3.0, "fp": 1.0}, 0.75),
        (r"\text{DCG@5} = 2 x \\ y = \text{DCG@5} / \text{IDCG@5}", {"x": 3.0, "IDCG_5": 4.0}, 1.5),
        (r"G = F \otimes \sigma(M(F))", {"F": A, "M": np.sin}, A * scipy.special.expit(np.sin(A))),
        (r"G = M(F) \otimes F", {"F": A, "M": np.sin}, A * np.sin(A)),
        (r"c_i = \tanh(W x_{i-k:i+k})", {"W": W, "x_imk_ipk": U}, np.tanh(W @ U)),
        (r"u = H[p] - H[q]", {"p": 2.0, "q": 3.0, "H": np.square}, -5.0),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_letters_that_a_field_uses_in_its_own_way(latex, values, wanted):
    np.testing.assert_allclose(run(latex, **values), wanted)


def test_a_starred_position_picks_its_member():
    latex = r"k^* = \arg\min_k \|\mathbf{z} - \mathbf{e}_k\|, \quad \mathbf{q} = \mathbf{e}_{k^*}"
    np.testing.assert_allclose(run(latex, z=U, e=A), min(A, key=lambda row: math.dist(row, U)))


def test_a_position_is_among_the_largest_if_its_value_is():
    largest = np.argsort(SCORES)[-2:]
    wanted = [position in largest for position in range(6)]
    np.testing.assert_array_equal(run(r"m_i = [w_i \in \text{Top-}K(w)]", w=SCORES, K=2), wanted)
    assert [run(r"m_i = [i \in \text{TopK}(w, k)]", w=SCORES, i=i, k=2) for i in range(6)] == wanted


def test_a_written_first_power_numbers_a_list():
    assert inputs(r"y = f([x^1; x^2; \dots; x^N])") == {"x": 2, "f": 0}
    np.testing.assert_allclose(run(r"y = [x, x^2, \dots, x^N]", x=2.0, N=3), [2, 4, 8])


def test_a_cosine_of_matrices_is_of_their_rows_and_says_so():
    latex = r"S = \frac{Q K^\top}{\|Q\|_2 \|K\|_2}"
    wanted = [[q @ k / math.hypot(*q) / math.hypot(*k) for k in W] for q in A]
    np.testing.assert_allclose(run(latex, Q=A, K=W), wanted)
    assert is_assumed(latex, "each row")


@pytest.mark.parametrize(("when", "otherwise"), [("si ", "sinon"), ("falls ", "sonst"), ("如果", "其他")])
def test_cases_in_other_languages(when, otherwise):
    latex = rf"y = \begin{{cases}} x & \text{{{when}}} x > 0 \\ 1 & \text{{{otherwise}}} \end{{cases}}"
    assert (run(latex, x=2.0), run(latex, x=-2.0)) == (2.0, 1.0)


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
