"""Rules that torch.optim lacks, each against its steps in plain PyTorch, and texts that are no optimizer."""

import random

import pytest
import torch
from optimizers.boxes import box, parameters, take_steps

import translator
from translator.runtime import load_optimizer


class ByHand(torch.optim.Optimizer):
    """`rule(p, g, state, t)` gives the parameter's next value."""

    def __init__(self, params, rule):
        super().__init__(params, {})
        self.rule, self.count = rule, 0

    @torch.no_grad()
    def step(self):
        self.count += 1
        for p in self.param_groups[0]["params"]:
            p.copy_(self.rule(p.clone(), p.grad.clone(), self.state[p], self.count))


def lion(p, g, state, t):
    m = state.get("m", 0)
    state["m"] = 0.9 * m + 0.1 * g
    return p - 0.1 * torch.sign(0.6 * m + 0.4 * g)


def shampoo(p, g, state, t):
    def root(matrix):
        values, vectors = torch.linalg.eigh(matrix)
        return vectors * values**-0.25 @ vectors.T

    for key, factor in (("L", g), ("R", g.T)):
        state[key] = state.get(key, 0.5 * torch.eye(len(factor), dtype=g.dtype)) + factor @ factor.T
    return p - 0.1 * root(state["L"]) @ g @ root(state["R"])


def lookahead(p, g, state, t):
    slow, fast = state.setdefault("slow", p), p - 0.1 * g
    if t % 3 == 0:
        fast = state["slow"] = slow + 0.5 * (fast - slow)
    return fast


RULES = {
    "Lion": (
        r"\theta_t = \theta_{t-1} - \eta \, \mathrm{sign}(\beta_1 m_{t-1} + (1 - \beta_1) g_t) \\"
        r"m_t = \beta_2 m_{t-1} + (1 - \beta_2) g_t",
        {"eta": 0.1, "beta_1": 0.6, "beta_2": 0.9},
        lion,
    ),
    "LARS, whose norms run over the whole tensor": (
        r"w_{t+1} = w_t - \eta \frac{\|w_t\|}{\|g_t\| + \lambda \|w_t\|} g_t",
        {"eta": 0.1, "lambda_": 0.2},
        lambda p, g, state, t: p - 0.1 * p.norm() / (g.norm() + 0.2 * p.norm()) * g,
    ),
    "Shampoo": (
        box(
            r"\eta, \epsilon$, and $\theta_0 \in \mathbb{R}^{m \times n}",
            r"L_0 = \epsilon I_m, \; R_0 = \epsilon I_n",
            r"L_t = L_{t-1} + g_t g_t^\top",
            r"R_t = R_{t-1} + g_t^\top g_t",
            r"\theta_t = \theta_{t-1} - \eta L_t^{-1/4} g_t R_t^{-1/4}",
        ),
        {"eta": 0.1, "epsilon": 0.5},
        shampoo,
    ),
    "Lookahead, by a branch on the counter": (
        box(
            r"\eta, \alpha, k, \theta_0",
            r"\phi \gets \theta_0",
            r"\theta_t \gets \theta_{t-1} - \eta g_t",
            r"\If{$t \bmod k = 0$}",
            r"\phi \gets \phi + \alpha (\theta_t - \phi)",
            r"\theta_t \gets \phi",
            r"\EndIf",
        ),
        {"eta": 0.1, "alpha": 0.5, "k": 3},
        lookahead,
    ),
    "the mean gradient of a batch": (
        r"""\While{not converged} \State Sample a batch of $m$ pairs $\{(x^{(i)}, y^{(i)})\}_{i=1}^m$
        \State $g \gets \frac{1}{m} \nabla_\theta \sum_i L(f(x^{(i)}; \theta), y^{(i)}) + \lambda \theta$
        \State $\theta \gets \theta - \epsilon g$ \EndWhile""",
        {"epsilon": 0.1, "lambda_": 0.2},
        lambda p, g, state, t: p - 0.1 * (g + 0.2 * p),
    ),
    "a box of one step, with a gradient by name": (
        r"""\Require $x_k$, $m_k$ \State $m_{k+1} \gets m_k + \mathrm{stochasticGradient}(x_k)$
        \State $x_{k+1} \gets x_k - \delta m_{k+1}$""",
        {"delta": 0.1},
        lambda p, g, state, t: p - 0.1 * state.setdefault("m", torch.zeros_like(p)).add_(g),
    ),
    "Adagrad, by its sum": (
        r"\theta_{t+1} = \theta_t - \frac{\eta}{\sqrt{\sum_{s=1}^t g_s^2}} g_t",
        {"eta": 0.1},
        lambda p, g, state, t: p - 0.1 * g / state.setdefault("s", torch.zeros_like(p)).add_(g * g).sqrt(),
    ),
    "the gradient before this one": (
        r"x_{t+1} = x_t - 2 \eta g_t + \eta g_{t-1}",
        {"eta": 0.1},
        lambda p, g, state, t: p - 0.2 * g + 0.1 * (state.get("g", 0), state.update(g=g))[0],
    ),
    "a start from the first gradient": (
        r"""\State $v_0 \gets g_1^2$ \For{$t=1$ to $T$}
        \State $\theta_t \gets \theta_{t-1} - \eta g_t / v_{t-1}$
        \State $v_t \gets v_{t-1}$ \EndFor""",
        {"eta": 0.1},
        lambda p, g, state, t: p - 0.1 * g / state.setdefault("v", g * g),
    ),
    "a start that reads the gradient which the loop defines": (
        box(
            r"\eta, \epsilon_1", r"G = \|g_1\|", r"\theta_t \gets \theta_{t-1} - \eta g_t / (G + \epsilon_1)"
        ),
        {"eta": 0.1, "epsilon_1": 0.5},
        lambda p, g, state, t: p - 0.1 * g / (state.setdefault("G", g.norm()) + 0.5),
    ),
    "layer by layer": (
        r"""\For{$t=1$ to $T$} \For{each layer $l$} \State $g_t^l \gets \nabla_l L(w_t)$
        \State $w_{t+1}^l \gets w_t^l - \eta g_t^l / \|g_t^l\|$ \EndFor \EndFor""",
        {"eta": 0.1},
        lambda p, g, state, t: p - 0.1 * g / g.norm(),
    ),
    "a supplied projection": (
        r"x_{k+1} = \mathrm{project}(x_k - \frac{\eta}{\sqrt{k + 1}} \nabla f(x_k))",
        {"eta": 0.1, "project": torch.tanh},
        lambda p, g, state, t: torch.tanh(p - 0.1 / t**0.5 * g),
    ),
}


@pytest.mark.parametrize("name", RULES)
def test_the_steps_are_those_of_the_text(name):
    latex, constants, rule = RULES[name]
    shapes = [(3, 4), (5, 2)]
    ours = translator.translate(latex).optimizer(parameters(shapes), **constants)
    torch.testing.assert_close(
        take_steps(ours, range(7)), take_steps(ByHand(parameters(shapes), rule), range(7))
    )


def test_a_projection_onto_a_set_that_only_has_a_name_is_left_out_with_a_warning():
    latex = box(r"\eta", "", r"\theta_t \gets \Pi_{\mathcal{F}, |g_t|}(\theta_{t-1} - \eta g_t)")
    with pytest.warns(UserWarning, match="project after each step"):
        ours = translator.translate(latex).optimizer(parameters(), eta=0.1)
    torch.testing.assert_close(take_steps(ours, [0]), take_steps(torch.optim.SGD(parameters(), 0.1), [0]))


def test_under_strict_a_guess_about_the_rule_is_an_error():
    formula = translator.translate(r"\theta_{t+1} = \theta_t - \frac{\eta}{\sqrt{t}} g_t", strict=True)
    with pytest.raises(translator.TranslationError, match="divide by zero"):
        formula.optimizer(parameters(), eta=0.1)


def test_a_rule_for_matrices_refuses_a_vector():
    latex, constants, _ = RULES["Shampoo"]
    with pytest.raises(ValueError, match=r"for matrices, not \(5,\)"):
        translator.translate(latex).optimizer(parameters([(3, 4), (5,)]), **constants)


def expression(draws, names, depth):
    """As LaTeX and as Python."""
    if not depth:
        return draws.choice([*names, ("a", "a"), ("2", "2")] if draws.random() < 0.3 else names)
    forms = [
        ("({} + {})", "({} + {})"),
        ("({} - {})", "({} - {})"),
        (r"({} \cdot {})", "({} * {})"),
        (r"(a \cdot {} + (1 - a) \cdot {})", "(a * {} + (1 - a) * {})"),
        (r"\frac{{{}}}{{\sqrt{{({})^2 + 1}}}}", "({} / (({}) ** 2 + 1) ** 0.5)"),
        (r"\max({}, {})", "maximum({}, {})"),
        (r"(-{} / 2 - a \cdot {})", "(-{} / 2 - a * {})"),
    ]
    parts = [expression(draws, names, draws.randrange(depth)) for _ in range(2)]
    return tuple(form.format(*own) for form, *own in zip(draws.choice(forms), *parts, strict=True))


@pytest.mark.parametrize("seed", range(25))
def test_random_rules_overwrite_nothing_that_is_still_needed(seed):
    draws = random.Random(seed)
    names = [("g_t", "g"), ("m", "m"), ("v", "v"), (r"\theta_{t-1}", "p")]
    lines = [(name, expression(draws, names, draws.randrange(3))) for name in draws.choices("mv", k=3)]
    change = expression(draws, names, 2)
    latex = box(
        r"\eta, a, \theta_0",
        r"m \gets 0, \; v \gets 1",
        *(rf"{name} \gets {value}" for name, (value, _) in lines),
        rf"\theta_t \gets \theta_{{t-1}} - \eta \cdot (g_t + a \cdot {change[0]})",
    )

    def rule(p, g, state, t):
        def maximum(*pair):
            return torch.maximum(*(x + torch.zeros_like(p) for x in pair))

        state |= {"m": 0, "v": 1} | state | {"p": p, "g": g, "a": 0.3, "maximum": maximum}
        for name, (_, code) in lines:
            state[name] = eval(code, dict(state))
        return p - 0.1 * (g + 0.3 * eval(change[1], dict(state)))

    expected = take_steps(ByHand(parameters(), rule), range(4))
    for optimize in (True, False):
        made = load_optimizer(translator.translate(latex)._optimizer_source(optimize)[0])
        torch.testing.assert_close(take_steps(made(parameters(), eta=0.1, a=0.3), range(4)), expected)


@pytest.mark.parametrize(
    ("latex", "message"),
    [
        ("y = W x + b", "uses no gradient"),
        (r"v = \mu v + \nabla J(\theta - \mu v) \\ \theta = \theta - \eta v", "away from its parameter"),
        (r"x_{k+1} = x_k - H^{-1} \nabla f(x_k)", "needs the array H"),
    ],
)
def test_what_is_no_optimizer_is_refused(latex, message):
    with pytest.raises(translator.TranslationError, match=message):
        translator.translate(latex).optimizer(parameters())
