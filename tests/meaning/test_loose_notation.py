"""Notation as written in a hurry: plain letters for names, ranks left to the reader, odd punctuation."""

import math

import numpy as np
import pytest
import scipy.special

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
