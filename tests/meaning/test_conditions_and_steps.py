"""Quantifiers, definitions in pieces or in steps, and lists of neighbours."""

import numpy as np
import pytest
import scipy.stats
from meaning.trying import functions, inputs, is_assumed, run
from numpy.testing import assert_allclose, assert_array_equal

import translator

RNG = np.random.default_rng(3)
x, y, H = RNG.normal(size=6), RNG.normal(size=4) / 2, RNG.normal(size=(6, 3))
NEAR = (RNG.random((6, 6)) < 0.4) & ~np.eye(6, dtype=bool) | np.roll(np.eye(6, dtype=bool), 1, axis=1)


def case(condition):
    return rf"c_i = \begin{{cases}} 1 & {condition} \\ 0 & \text{{otherwise}} \end{{cases}}"


@pytest.mark.parametrize(
    ("condition", "wanted"),
    [
        (r"\text{if } \forall j, x_i \ge y_j", [all(a >= y) for a in x]),
        (r"x_i \ge y_j \text{ for all } j", [all(a >= y) for a in x]),
        (r"\exists j : x_i \ge y_j", [any(a >= y) for a in x]),
        (r"\text{if } x_i \ge y_j \text{ for some } j", [any(a >= y) for a in x]),
        (r"x_i > x_j, \forall j \ne i", x == x.max()),
        (
            r"\text{if there exists } j \in N(i) \text{ such that } x_i > x_j",
            [any(a > x[row]) for a, row in zip(x, NEAR, strict=True)],
        ),
        (r"x_i \ge 0, \forall i", x >= 0),
    ],
)
def test_a_quantifier_in_a_case(condition, wanted):
    values = {"x": x, "y": y, "N": NEAR}
    assert 0 < sum(wanted) < len(wanted)
    assert_array_equal(
        run(case(condition), **{name: values[name] for name in inputs(case(condition))}), wanted
    )


@pytest.mark.parametrize(
    "test", [r"[\exists j : x_j > 0]", r"\{\exists j : x_j > 0\}", r"_{\exists j, x_j > 0}"]
)
def test_a_quantifier_in_an_indicator(test):
    assert_array_equal(run(rf"\mathbb{{1}}{test}", x=np.stack([x, -abs(x)])), [1, 0])


def test_a_quantifier_under_a_sum():
    assert_allclose(run(r"\sum_{i : \forall j, x_i > y_j} x_i", x=x, y=y), x[x > y.max()].sum())


def test_any_is_neither_all_nor_some():
    with pytest.raises(translator.TranslationError, match="for every j, or for one"):
        translator.translate(case(r"\text{for any } j, y_j > x_i"))


def test_a_condition_negated_in_words():
    assert_array_equal(run(case(r"\text{if not } x_i > 0"), x=x), x <= 0)


@pytest.mark.parametrize(
    "latex",
    [
        r"f(x) = 2x \text{ if } x < 0, \quad f(x) = x^2 \text{ if } x \ge 0",
        r"f = 2x, \quad x < 0 \\ f = x^2, \quad x \ge 0",
        r"f = 2x \text{ for } x < 0 \\ f = x^2 \text{ otherwise}",
    ],
)
def test_one_name_under_several_conditions(latex):
    assert_allclose(run(latex, x=x), [2 * a if a < 0 else a * a for a in x])


def test_one_name_without_conditions_is_still_defined_twice():
    with pytest.raises(translator.TranslationError, match="defined twice"):
        translator.translate(r"f = 2x, a = 1 \\ f = x^2, b = 2")


@pytest.mark.parametrize("arrow", [r"\rightarrow", r"\Rightarrow"])
def test_an_arrow_leads_to_the_definition_that_holds(arrow):
    latex = rf"L = a + b {arrow} L = a + \lambda b"
    assert run(latex, a=1.0, b=2.0, lambda_=0.25) == 1.5
    assert "an arrow leads on" in translator.translate(latex).explain()


def test_the_last_line_of_a_block_may_reassign_its_input():
    latex = r"x' = \mathrm{Attn}(x) + x \\ x = \mathrm{MLP}(x') + x'"
    middle = np.sin(H) + H
    assert_allclose(run(latex, x=H, Attn=np.sin, MLP=np.tanh), np.tanh(middle) + middle)
    assert is_assumed(latex, "a new value")


def test_arithmetic_that_needs_itself_is_still_a_cycle():
    with pytest.raises(translator.TranslationError, match="need each other"):
        translator.translate(r"y = x + f(z) \\ x = y - f(z)")


def test_a_layer_takes_its_settings_and_then_its_input():
    latex = r"y = \mathrm{Linear}(a, b)(x_t)"
    assert run(latex, a=2.0, b=3.0, x_t=5.0, Linear=lambda a, b, x: a * x + b) == 13


def test_a_node_joins_its_neighbours():
    latex = (
        r"\mathbf{z}_v = \text{mean}(\{\mathbf{h}_v\} \cup \{\mathbf{h}_u, \forall u \in \mathcal{N}(v)\})"
    )
    assert_allclose(run(latex, h=H, N=NEAR), [np.mean([H[v], *H[NEAR[v]]], axis=0) for v in range(6)])


def test_neighbours_with_a_number_of_their_own():
    latex = r"\mathbf{a}_v = \max(\{\tanh(\mathbf{h}_{u_i}), \forall u_i \in \mathcal{N}(v)\})"
    assert_allclose(run(latex, h=H, N=NEAR), [np.tanh(H[row]).max(axis=0) for row in NEAR])


def test_arguments_listed_after_a_bar():
    latex = r"\mathbf{g} = \mathrm{Concat}(\tanh(\mathbf{h}_k) \mid k = 1, \ldots, K)"
    assert_allclose(run(latex, h=H), np.tanh(H).ravel())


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
    "latex",
    [r"[a \; b]^\top", r"W [a ~ b]", r"(x_1 \; x_2 \; \cdots \; x_n)^T", r"[x_1 ~ x_2 ~ \dots ~ x_n]"],
)
def test_a_list_without_commas(latex):
    values = {"a": x[:2], "b": x[2:], "x": x, "W": np.eye(6)}
    assert_allclose(run(latex, **{name: values[name] for name in inputs(latex)}), x)


@pytest.mark.parametrize("latex", [r"c [a b]", r"2 [a b]", r"2 (a \; b)", r"[ab]", r"[a b]^1"])
def test_a_bracket_that_holds_a_product(latex):
    values = {"a": 3.0, "b": 5.0, "c": 2.0}
    assert run(latex, **{name: values[name] for name in inputs(latex)}) in (15, 30)


def test_members_picked_by_a_list_of_positions():
    latex = r"[x_{i_1}, x_{i_2}, \dots, x_{i_p}]"
    assert_allclose(run(latex, x=x, i=np.array([4, 0, 2])), x[[4, 0, 2]])


def test_a_chain_inside_a_case():
    latex = r"y = \begin{cases} x + x = 2x & x > 0 \\ 0 & \text{otherwise} \end{cases}"
    assert_allclose(run(latex, x=x), 2 * np.maximum(x, 0))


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
    assert_allclose(run(latex, **{name: values[name] for name in inputs(latex)}), wanted)


def test_a_clipped_dot_is_a_number_beside_a_hadamard_product():
    latex = r"\mathbf{c} = \mathbf{a} \circ \max(0, \mathbf{n} \cdot \mathbf{l})"
    assert_allclose(run(latex, a=x, n=H[0], l=H[0] + 0.1), x * (H[0] @ (H[0] + 0.1)))


def test_the_best_of_a_count_in_brackets():
    latex = r"q = \arg\min_{v \in [V]} \| \mathbf{z}_v - \mathbf{f} \|_2"
    assert run(latex, z=H, f=H[4] + 0.01) == 4


@pytest.mark.parametrize(
    ("below", "wanted"),
    [
        (r"i = 1, i \text{ even}", x[1::2].sum()),
        (r"\substack{i = 1 \\ i \text{ is odd}}", x[::2].sum()),
        (r"i = 1, \text{odd } i", x[::2].sum()),
        (r"i = 1, \neg c_i", x[x <= 0].sum()),
    ],
)
def test_a_condition_without_a_relation_under_a_sum(below, wanted):
    latex, values = rf"\sum_{{{below}}}^n x_i", {"x": x, "c": x > 0}
    assert_allclose(run(latex, **{name: values[name] for name in inputs(latex)}), wanted)


@pytest.mark.parametrize(
    "below",
    [r"i = 1, i \text{ prime}", r"i : \text{valid}(i)", "i : m_i", r"i = 1, \text{step } 2", "i = 1:2:n"],
)
def test_what_cannot_be_tested_under_a_sum_is_not_dropped(below):
    with pytest.raises(translator.TranslationError, match=r"cannot test|steps of 1"):
        translator.translate(rf"\sum_{{{below}}} x_i")


@pytest.mark.parametrize(
    ("below", "words"), [(r"\text{positive } i", "the word positive"), (r"i \text{ odd}", "first value of i")]
)
def test_a_doubt_about_words_under_a_sum_is_stated(below, words):
    assert is_assumed(rf"\sum_{{{below}}} x_i", words)


@pytest.mark.parametrize("below", [r"j \sim i", r"i \sim j", r"j : j \sim i", r"j : i \sim j"])
def test_adjacent_nodes_under_a_sum(below):
    assert_allclose(run(rf"y_i = \sum_{{{below}}} \mathbf{{h}}_j", neighbours=NEAR, h=H), NEAR @ H)


def test_a_sum_over_adjacent_pairs():
    wanted = sum((x[i] - x[j]) ** 2 for i, j in zip(*np.nonzero(NEAR), strict=True))
    assert_allclose(run(r"\sum_{i \sim j} (x_i - x_j)^2", edges=NEAR, x=x), wanted)


@pytest.mark.parametrize(
    "latex",
    [case(r"\text{unless } x_i > 0"), case(r"x_i > 0 \text{ but } z_i < 0"), r"a \text{ times } x"],
)
def test_a_little_word_is_no_factor(latex):
    with pytest.raises(translator.TranslationError, match="cannot compute with the word"):
        translator.translate(latex)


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


@pytest.mark.parametrize(
    "point",
    [r"[u, v, 1]^T", r"(u, v, 1)^\top", r"[u \; v \; 1]^T", r"\begin{bmatrix} u \\ v \\ 1 \end{bmatrix}"],
)
def test_homogeneous_coordinates(point):
    assert_allclose(run(f"P {point}", P=H, u=x, v=x**2), np.stack([x, x**2, x**0], 1) @ H.T)


@pytest.mark.parametrize(
    ("latex", "wanted"),
    [
        (r"[\cos t \;\; -\sin t]^T", [np.cos(0.5), -np.sin(0.5)]),
        (r"[\cos t + 1 \quad \sin t \quad e^t]", [np.cos(0.5) + 1, np.sin(0.5), np.exp(0.5)]),
        (r"[\mathbf{x}^T \; 1]^T", [*x, 1]),
        (r"[\mathbf{x}^T \; \mathbf{y}^T]^T", [*x, *y]),
        (r"\exp[-t \;\; t]", np.exp(-0.25)),
        (r"[t \quad - \quad 1]", -0.5),
    ],
)
def test_what_spaces_set_apart(latex, wanted):
    values = {"t": 0.5, "x": x, "y": y}
    assert_allclose(run(latex, **{name: values[name] for name in inputs(latex)}), wanted)


def test_a_binomial_coefficient_typed_as_a_matrix():
    latex = r"\begin{pmatrix} n \\ k \end{pmatrix} p^k (1 - p)^{n - k}"
    assert_allclose(run(latex, k=3, n=9, p=0.3), scipy.stats.binom.pmf(3, 9, 0.3))


def test_capitals_on_a_diagonal_may_be_blocks():
    assert is_assumed(r"\mathrm{diag}(A, B)", "not blocks")
