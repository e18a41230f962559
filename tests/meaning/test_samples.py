"""Estimates over samples, moments as states, and stacks that only supplied functions see."""

import numpy as np
import pytest
from meaning.trying import inputs, is_assumed, run
from numpy.testing import assert_allclose

import translator

RNG = np.random.default_rng(4)
X, Y, w = RNG.normal(size=(5, 3)), RNG.normal(size=(5, 2)), RNG.normal(size=5)


def policy(scale):
    return lambda y, x: np.exp(-scale * ((y.sum(-1) - x.sum(-1)) ** 2))


def reward(x, y):
    return x[..., 0] * y[..., 1]


@pytest.mark.parametrize(
    "latex",
    [
        r"\mathbb{E}_{x \sim D, y \sim \pi(y|x)}[r(x, y)] - \beta D_{KL}[\pi(y|x) \| \pi_{ref}(y|x)]",
        r"\mathbb{E}_{x \sim D, y \sim \pi(y|x)}[r(x, y) - \beta \mathrm{KL}(\pi(y|x) \| \pi_{ref}(y|x))]",
    ],
)
def test_a_divergence_is_estimated_on_the_samples(latex):
    new, old = policy(0.3), policy(0.7)
    wanted = np.mean([reward(x, y) - 0.1 * np.log(new(y, x) / old(y, x)) for x, y in zip(X, Y, strict=True)])
    assert_allclose(run(latex, x=X, y=Y, r=reward, beta=0.1, pi=new, pi_ref=old), wanted)
    assert is_assumed(latex, "the divergence")


def test_a_divergence_from_a_law_that_is_not_sampled_is_refused():
    with pytest.raises(translator.TranslationError, match="divergence"):
        translator.translate(r"\mathbb{E}_{y \sim q(y)}[r(y)] - D_{KL}(p(y) \| q(y))")


def test_moments_are_the_state_of_a_recurrence():
    latex = r"\mathbb{E}[\mathbf{x}_{t+1}] = \mathbf{A} \mathbb{E}[\mathbf{x}_t]"
    assert_allclose(run(latex, A=X.T @ X, E_x_t=X[0]), X.T @ X @ X[0])


def test_a_blackboard_v_is_the_variance():
    assert_allclose(run(r"y = \mathbb{V}[x] + 1", x=X), X.var(axis=1) + 1)


def test_one_draw_for_every_entry_is_an_assumption():
    assert is_assumed(r"y_i = x_i + \epsilon, \quad \epsilon \sim \mathcal{N}(0, 1)", "the draw of epsilon")
    assert not is_assumed(r"y_i = x_i + \epsilon_i, \quad \epsilon_i \sim \mathcal{N}(0, 1)", "the draw")


def test_a_gradient_under_a_sum_is_shaped_like_its_variable():
    latex = r"\frac{1}{N} \sum_{j=1}^N w_j \nabla_{x_j} \log p(x_j)"
    assert_allclose(run(latex, w=w, grad_x_log_p=X), w @ X / 5)


def test_each_member_has_one_length():
    latex = r"\sum_{i=1}^G \frac{1}{|o_i|} \sum_{t=1}^{|o_i|} o_{i,t}^2"
    assert_allclose(run(latex, o=X), (X**2).mean(axis=1).sum())
    assert is_assumed(latex, "the length")


def test_experts_give_vectors():
    wanted = sum(gate * result for gate, result in zip(w, X, strict=True))
    assert_allclose(run(r"y = \sum_{i=1}^n G(x)_i E_i(x)", x=1.0, G=lambda _: w, E=lambda _: X), wanted)


def test_an_outcome_in_the_head_may_come_as_a_batch():
    latex = r"p(c \mid x) = \frac{\exp(z_c)}{\sum_j \exp(z_j)}"
    chances = np.exp(w) / np.exp(w).sum()
    assert_allclose(run(latex, c=2, z=w), chances[2])
    assert_allclose(run(latex, c=np.array([4, 0, 1]), z=w), chances[[4, 0, 1]])


PAIRS = r"L = \sum_i \sum_j A_{ij} f(s_i, a_j)"
A = RNG.normal(size=(5, 4))


@pytest.mark.parametrize("backend", ["numpy", "torch"])
@pytest.mark.parametrize("member", [(), (3,), (2, 3)])
def test_members_that_only_a_function_sees_may_have_any_shape(member, backend):
    torch = pytest.importorskip("torch")
    s, a = RNG.normal(size=(5, *member)), RNG.normal(size=(4, *member))

    def f(s, a):
        return (s * a).reshape(5, 4, -1).sum(-1)

    convert = torch.tensor if backend == "torch" else np.asarray
    got = translator.translate(PAIRS).compile(backend)(A=convert(A), s=convert(s), a=convert(a), f=f)
    assert_allclose(got, sum(A[i, j] * np.sum(s[i] * a[j]) for i in range(5) for j in range(4)))


def test_a_batch_of_such_members_keeps_the_guessed_rank():
    s, a = RNG.normal(size=(5, 5, 3)), RNG.normal(size=(5, 4, 3))
    got = run(PAIRS, A=A, s=s, a=a, f=lambda s, a: (s * a).sum(-1))
    assert_allclose(got, [np.sum(A * (one @ other.T)) for one, other in zip(s, a, strict=True)])


def test_a_stack_of_another_length_is_refused():
    with pytest.raises(ValueError, match=r"s has shape \(7, 3\), expected a stack of 5"):
        run(PAIRS, A=A, s=np.ones((7, 3)), a=np.ones((4, 3)), f=lambda s, a: (s * a).sum(-1))


def test_a_prompt_beside_a_loop_over_tokens_may_be_anything():
    latex = r"\mathbb{E}_{q, o}[\sum_t A_t \pi(o_t \mid q, o_{<t})]"
    assert set(inputs(latex)) == {"q", "o", "A", "pi"}
    got = run(latex, q=X, o=Y, A=Y, pi=lambda token, q, before: token + q.sum(-1) + before.sum(-1))
    assert_allclose(got, np.mean([o @ (np.cumsum(o) + q.sum()) for q, o in zip(X, Y, strict=True)]))


@pytest.mark.parametrize("backend", ["numpy", "torch", "jax"])
def test_a_family_may_be_a_list_of_functions(backend):
    library = pytest.importorskip({"jax": "jax.numpy"}.get(backend, backend))
    critics = [lambda s: (s**2).sum(-1), lambda s: 2 + s.sum(-1)]
    smaller = translator.translate(r"y = \min_{k=1,2} Q_{\bar\theta_k}(\mathbf{s})").compile(backend)
    wanted = [min(critic(state) for critic in critics) for state in X]
    assert_allclose(smaller(library.asarray(X), critics), wanted, rtol=1e-5)


def test_experts_may_be_a_list_of_functions():
    experts = [lambda x, scale=scale: np.tanh(scale * x) for scale in (1, 2)]
    got = run(r"\mathbf{y} = \sum_{i=1}^n g_i E_i(\mathbf{x})", g=Y, x=X, E=experts)
    assert_allclose(got, Y[:, :1] * np.tanh(X) + Y[:, 1:] * np.tanh(2 * X))


def test_an_accented_letter_does_not_extend_a_mean():
    latex = r"-\mathbb{E}_{x \sim p} f(x) + \mathbb{E}_{\hat{x} \sim q}[f(\hat{x})]"
    other = X[:4] + 1
    assert_allclose(
        run(latex, x=X, x_hat=other, f=lambda x: x.sum(-1)), other.sum(1).mean() - X.sum(1).mean()
    )


def test_a_bold_prefix_and_a_plain_member_are_one_sequence():
    latex = r"\sum_t \log p(y_t \mid \mathbf{y}_{<t})"
    got = run(latex, y=w, p=lambda token, before: np.exp(token + before.sum(-1)))
    assert_allclose(got, np.cumsum(w).sum())
