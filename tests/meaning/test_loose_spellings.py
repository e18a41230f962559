"""Names, numbers, norms and arguments that do not mean what they literally say."""

import numpy as np
import pytest
import scipy.stats
from meaning.trying import functions, inputs, is_assumed, run, run_on
from numpy.testing import assert_allclose

import translator

RNG = np.random.default_rng(3)
x, y, H = RNG.normal(size=6), RNG.normal(size=4) / 2, RNG.normal(size=(6, 3))


def test_a_layer_takes_its_settings_and_then_its_input():
    latex = r"y = \mathrm{Linear}(a, b)(x_t)"
    assert run(latex, a=2.0, b=3.0, x_t=5.0, Linear=lambda a, b, x: a * x + b) == 13


def test_the_empty_set_as_a_class():
    classes = np.array([0, 3, 1, 3, 2, 0])
    assert_allclose(
        run(r"\sum_i \mathbb{1}_{c_i \ne \varnothing} x_i", c=classes, emptyset=3, x=x), x[classes != 3].sum()
    )


@pytest.mark.parametrize("domain", [r"\text{in } \Omega", r"on \: \Gamma_3", r"\text{in } \partial \Omega"])
def test_the_domain_after_a_formula_is_no_factor(domain):
    assert run(rf"q = -k u \quad {domain}", k=2.0, u=3.0) == -6


def test_an_index_on_one_left_side_is_one_on_the_next():
    latex = r"A_{nk} = x_n y_k, \quad B_n = 2 x_n"
    result = run(latex, x=x, y=y)
    assert_allclose(result.A, np.outer(x, y))
    assert_allclose(result.B, 2 * x)


def test_positions_that_mix_indices_get_an_axis_each():
    latex = r"P_{i+k} = x_i y_k"
    assert_allclose(run(latex, x=x, y=y), np.outer(x, y))
    assert is_assumed(latex, "not the written positions")


def test_a_vector_and_its_elements_share_their_step():
    latex = r"\boldsymbol{\omega}_t = \tanh(\mathbf{u}_t), "
    latex += r"\mathbf{c}_t = \sum_i \omega_{t,i} \mathbf{p}_{t,i}"
    assert_allclose(run(latex, u_t=x, p_t=H), np.tanh(x) @ H)


@pytest.mark.parametrize(
    ("latex", "names"),
    [
        (r"f(x + \delta x) - f(x)", {"x", "delta_x", "f"}),
        (r"x + \delta x + \delta^2", {"x", "delta"}),
        (r"y + \delta x", {"x", "y", "delta"}),
        (r"w - \triangle w", {"w", "Delta_w"}),
        (r"l = x - x^{(i)}_0", {"x", "x_0_i"}),
        (r"w_j = w_0 w_m^{s_j}", {"w_0", "w_m", "s"}),
        (r"v = 2 bb^{(k)}", {"bb_k"}),
    ],
)
def test_what_is_one_name(latex, names):
    assert set(inputs(latex)) == names


def test_a_triangle_between_sets_is_refused():
    with pytest.raises(translator.TranslationError, match="no single agreed meaning"):
        translator.translate(r"|A \triangle B|")


def test_a_bold_name_before_an_earlier_step_is_a_function():
    assert functions(r"\mathbf{k}(n) = \mathbf{P}(n-1) \mathbf{x}(n)") == {"P", "x"}
    assert functions(r"\mathbf{y} = \mathbf{P}(n-1) \mathbf{x}") == set()


def test_a_transposed_call_is_the_same_call():
    latex = r"\mathbf{a}^\top(\gamma) \mathbf{R} \mathbf{a}(\gamma)"
    assert_allclose(run(latex, gamma=0.5, R=H @ H.T, a=lambda g: g * x), x @ H @ H.T @ x / 4)


@pytest.mark.parametrize(
    ("latex", "wanted"),
    [
        (r"y = \exp^{-a^2 / 2}", np.exp(-4.5)),
        (r"y = 2 a \quad (\epsilon\text{-Prediction})", 6),
        (r"\log(f_p(a)) = \log(a) + 1", np.log(3) + 1),
        (r"N_l = a b^l, \quad b = \sqrt{a + 1}", 3 * 2**4),
        (r"\frac{G^2}{H + a} - \frac{(G + H)^2}{H + 1}", 4 / 8 - 49 / 6),
    ],
)
def test_loose_spellings(latex, wanted):
    values = {"a": 3.0, "l": 4, "G": 2.0, "H": 5.0}
    assert_allclose(run_on(latex, values), wanted)


def test_a_clipped_dot_is_a_number_beside_a_hadamard_product():
    latex = r"\mathbf{c} = \mathbf{a} \circ \max(0, \mathbf{n} \cdot \mathbf{l})"
    assert_allclose(run(latex, a=x, n=H[0], l=H[0] + 0.1), x * (H[0] @ (H[0] + 0.1)))


def test_the_best_of_a_count_in_brackets():
    latex = r"q = \arg\min_{v \in [V]} \| \mathbf{z}_v - \mathbf{f} \|_2"
    assert run(latex, z=H, f=H[4] + 0.01) == 4


@pytest.mark.parametrize(
    ("space", "order"), [(r"L^2(\Omega)", 2), (r"L_1(\mu)", 1), (r"L^\infty(D)", np.inf)]
)
def test_the_domain_of_a_norm_is_not_its_order(space, order):
    latex = rf"\|\mathbf{{u}}\|_{{{space}}}"
    assert_allclose(run(latex, u=x), np.linalg.norm(x, order))
    assert is_assumed(latex, "the norm of the space")


def test_the_name_of_a_norm_is_no_matrix():
    with pytest.raises(translator.TranslationError, match="not supported"):
        translator.translate(r"\|\mathbf{u}\|_{\mathrm{TV}}")


def test_a_norm_of_the_real_space_is_euclidean():
    assert_allclose(run(r"\|\mathbf{u}\|_{\mathbb{R}^d}", u=x), np.sqrt(x @ x))


@pytest.mark.parametrize(
    ("latex", "words"),
    [
        (r"y = 100 \times \frac{a}{b} \%", "a hundredth"),
        (r"y = \sum_{i=1}^N x_i, \quad i \in S", "every term"),
    ],
)
def test_a_sign_or_a_set_that_may_mean_more_is_stated(latex, words):
    assert is_assumed(latex, words)


def test_combinations_with_scripts():
    latex = r"\sum_{k=0}^m C_n^k p^k (1 - p)^{n - k}"
    assert_allclose(run(latex, m=3, n=9, p=0.3), scipy.stats.binom.cdf(3, 9, 0.3))
    assert "C_n" in inputs(r"C_n^k + k")


@pytest.mark.parametrize("latex", [r"\mathrm{ReLU}^{(l)}(x)", r"\log^{(2)} x"])
def test_a_bracketed_superscript_of_a_function_is_no_power(latex):
    with pytest.raises(translator.TranslationError, match="cannot read the superscript"):
        translator.translate(latex)


def test_a_raised_ring_may_repeat_a_function():
    assert is_assumed(r"f^{\circ 3}(x)", "not repeated calls")


def test_a_binomial_coefficient_typed_as_a_matrix():
    latex = r"\begin{pmatrix} n \\ k \end{pmatrix} p^k (1 - p)^{n - k}"
    assert_allclose(run(latex, k=3, n=9, p=0.3), scipy.stats.binom.pmf(3, 9, 0.3))


@pytest.mark.parametrize(
    ("latex", "wanted"),
    [
        (r"x + 1e^{-4}", x + 0.0001),
        (r"\mathrm{clip}(0, 1, x)", np.clip(x, 0, 1)),
        (r"\mathrm{clip}(x, 1, -1)", np.clip(x, -1, 1)),
        (r"\mathrm{clip}(x, [-1, 1])", np.clip(x, -1, 1)),
        (r"\mathcal{N}(1, 4; x)", scipy.stats.norm.pdf(x, 1, 2)),
    ],
)
def test_numbers_and_arguments_as_they_are_meant(latex, wanted):
    assert_allclose(run(latex, x=x), wanted)


def test_a_multiple_of_a_power_of_e_may_be_a_power_of_ten():
    assert is_assumed(r"3e^{-4} x", "not a power of ten")


@pytest.mark.parametrize("latex", [r"\mathrm{mean}(X, 0)", r"\mathrm{softmax}(\mathbf{x}, -1)"])
def test_the_number_of_an_axis_is_no_member(latex):
    with pytest.raises(translator.TranslationError, match="no number of an axis"):
        translator.translate(latex)
