"""Notation as written in a hurry: plain letters for names, ranks left to the reader, odd punctuation."""

import math

import numpy as np
import pytest
import scipy.special
import scipy.stats
from meaning.trying import CHANCES, LABELS, SCORES, A, B, U, V, W, functions, inputs, is_assumed, run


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


def test_a_condition_may_have_a_row_of_its_own():
    latex = r"y = \begin{cases} x + 1 \\ & \text{if } x > 0 \\ 0 & \text{otherwise} \end{cases}"
    assert (run(latex, x=2.0), run(latex, x=-2.0)) == (3.0, 0.0)


def test_raised_steps_are_no_powers():
    assert run(r"c^t = \sum_{t'=0}^{t-1} a^{t'}", a=SCORES) == pytest.approx(SCORES.sum())
    found = run(r"L = \sum_{m=1}^M \|d^m - \hat{d}^m\|", d=A, d_hat=B)
    assert found == pytest.approx(sum(map(math.dist, A, B)))


def test_a_written_first_power_numbers_a_list():
    assert inputs(r"y = f([x^1; x^2; \dots; x^N])") == {"x": 2, "f": 0}
    np.testing.assert_allclose(run(r"y = [x, x^2, \dots, x^N]", x=2.0, N=3), [2, 4, 8])
    np.testing.assert_allclose(run(r"y = [1, x^1, \dots, x^N]", x=2.0, N=3), [1, 2, 4, 8])


@pytest.mark.parametrize(("when", "otherwise"), [("si ", "sinon"), ("falls ", "sonst"), ("如果", "其他")])
def test_cases_in_other_languages(when, otherwise):
    latex = rf"y = \begin{{cases}} x & \text{{{when}}} x > 0 \\ 1 & \text{{{otherwise}}} \end{{cases}}"
    assert (run(latex, x=2.0), run(latex, x=-2.0)) == (2.0, 1.0)


def test_an_objective_may_be_spelt_out_after_a_list_of_solutions():
    latex = r"\{\hat{q}_k\}_{k=1}^P = \arg\min_q L \quad \text{where} \quad L = \sum_i (q_i - p_i)^2"
    assert run(latex, q=U, p=V) == pytest.approx(math.dist(U, V) ** 2)
