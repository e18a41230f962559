"""Habits of one field or another: losses, images, recommenders, rollouts and distillation."""

import math

import numpy as np
import pytest
import scipy.special
import scipy.stats
from backends.running import call
from meaning.trying import CHANCES, LABELS, RNG, SCORES, A, B, U, V, W, inputs, is_assumed, run

import translator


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
    assert inputs(r"A_t = \gamma A_{t-1} + B C")["C"] == 2


@pytest.mark.parametrize("latex", [r"P = I_s - X X^\top", r"y = \det(I_a + A)"])
def test_an_identity_may_have_any_size_where_the_text_is_algebra(latex):
    assert not any(name.startswith("I") for name in inputs(latex))


def test_a_model_of_sequences_gets_the_tokens_stacked():
    found = run(r"h = \mathrm{BERT}([\mathbf{x}_1, \dots, \mathbf{x}_n])", x=A, BERT=lambda x: x[..., -1, :])
    np.testing.assert_allclose(found, A[-1])


def test_states_and_actions_of_rollouts_may_be_vectors():
    states, actions = RNG.normal(size=(2, 5, 3)), RNG.normal(size=(2, 5, 4))
    latex = r"J = \frac{1}{N} \sum_{i=1}^N \sum_t r(s_{i,t}, a_{i,t})"
    found = run(latex, s=states, a=actions, r=lambda s, a: s[..., 0] * a[..., 3])
    assert found == pytest.approx((states[:, :, 0] * actions[:, :, 3]).sum() / 2)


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


def test_a_cosine_of_matrices_is_of_their_rows_and_says_so():
    latex = r"S = \frac{Q K^\top}{\|Q\|_2 \|K\|_2}"
    wanted = [[q @ k / math.hypot(*q) / math.hypot(*k) for k in W] for q in A]
    np.testing.assert_allclose(run(latex, Q=A, K=W), wanted)
    assert is_assumed(latex, "each row")


def test_the_actions_of_the_others_are_no_power():
    assert run(r"y = Q(a^i, a^{-i})", a_i=5.0, a_mi=2.0, Q=np.subtract) == 3
    assert run(r"y = \min(1, \beta^{-k})", beta=2.0, k=3) == 0.125


def test_a_move_is_passed_as_its_two_ends():
    assert run(r"r = q(y \to x) / q(x \to y)", x=2.0, y=3.0, q=np.power) == 9 / 8


def test_a_perturbation_that_an_attack_is_over_is_an_array():
    assert inputs(r"\max_{\|\delta\|_\infty \le \epsilon} \ell(f(\mathbf{x} + \delta), y)")["delta"] == 1
