"""Optimizers that are read from a text take the same steps as those of torch.optim."""

import re
from functools import partial

import pytest
import torch
from optimizers import boxes
from optimizers.boxes import ADAMW_CONSTANTS, TORCH_CONSTANTS, parameters, take_steps

import translator
from translator.runtime import load_optimizer

ADAM = {"alpha": 0.1, "beta_1": 0.8, "beta_2": 0.9, "epsilon": 1e-3}
BETAS = {"lr": 0.1, "betas": (0.8, 0.9), "eps": 1e-3}
SGD = partial(torch.optim.SGD, lr=0.1)
CASES = {
    "Adam": (boxes.ADAM, ADAM, partial(torch.optim.Adam, **BETAS)),
    "AdamW": (boxes.ADAMW, ADAMW_CONSTANTS, partial(torch.optim.AdamW, **TORCH_CONSTANTS)),
    "RAdam": (boxes.RADAM, ADAM, partial(torch.optim.RAdam, **BETAS)),
    "Adadelta": (
        boxes.ADADELTA,
        {"rho": 0.8, "epsilon": 1e-3},
        partial(torch.optim.Adadelta, rho=0.8, eps=1e-3),
    ),
    "Adadelta, scaled": (
        boxes.ADADELTA,
        {"rho": 0.8, "epsilon": 1e-3, "lr": 0.5},
        partial(torch.optim.Adadelta, lr=0.5, rho=0.8, eps=1e-3),
    ),
    "Adam as equations": (
        r" \\ ".join(
            [
                *boxes.CORRECTED,
                r"\theta_t = \theta_{t-1} - \frac{\alpha}{\sqrt{\hat{v}_t} + \epsilon} \hat{m}_t",
            ]
        ).replace(r"\gets", "="),
        ADAM,
        partial(torch.optim.Adam, **BETAS),
    ),
    "SGD": (r"\theta \leftarrow \theta - \eta \nabla_\theta L", {"eta": 0.1}, SGD),
    "SGD by partial derivatives": (r"w := w - \alpha \frac{\partial L}{\partial w}", {"alpha": 0.1}, SGD),
    "momentum": (
        r"v_t = \mu v_{t-1} + g_t \\ \theta_t = \theta_{t-1} - \eta v_t",
        {"eta": 0.1, "mu": 0.7},
        partial(SGD, momentum=0.7),
    ),
    "momentum with its start": (
        r"v_t = \mu v_{t-1} + g_t, \quad \theta_t = \theta_{t-1} - \eta v_t, \quad v_0 = 0",
        {"eta": 0.1, "mu": 0.7},
        partial(SGD, momentum=0.7),
    ),
    "heavy ball": (
        r"x_{k+1} = x_k - \alpha \nabla f(x_k) + \beta (x_k - x_{k-1})",
        {"alpha": 0.1, "beta": 0.7},
        partial(SGD, momentum=0.7),
    ),
    "Nesterov, by two sequences of iterates": (
        r"y_{k+1} = x_k - \alpha \nabla f(x_k), \quad x_{k+1} = y_{k+1} + \beta (y_{k+1} - y_k)",
        {"alpha": 0.1, "beta": 0.7},
        partial(SGD, momentum=0.7, nesterov=True),
    ),
    "Adagrad on vectors": (
        r"\mathbf{s}_t = \mathbf{s}_{t-1} + \mathbf{g}_t^2, \quad "
        r"\mathbf{w}_t = \mathbf{w}_{t-1} - \frac{\eta}{\sqrt{\mathbf{s}_t} + \epsilon} \odot \mathbf{g}_t",
        {"eta": 0.1, "epsilon": 1e-3},
        partial(torch.optim.Adagrad, lr=0.1, eps=1e-3),
    ),
    "RMSprop, whose alpha is no step size": (
        r"v \gets \alpha v + (1 - \alpha) g^2 \\ \theta \gets \theta - \gamma g / (\sqrt{v} + \epsilon)",
        {"gamma": 0.1, "alpha": 0.9, "epsilon": 1e-3},
        partial(torch.optim.RMSprop, lr=0.1, alpha=0.9, eps=1e-3),
    ),
    "Adamax": (
        r"m_t = \beta_1 m_{t-1} + (1 - \beta_1) g_t \\ u_t = \max(\beta_2 u_{t-1}, |g_t| + \epsilon) \\"
        r"\theta_t = \theta_{t-1} - \frac{\alpha}{1 - \beta_1^t} \frac{m_t}{u_t}",
        ADAM,
        partial(torch.optim.Adamax, **BETAS),
    ),
}


@pytest.mark.parametrize("optimize", [True, False], ids=["foreach", "per tensor"])
@pytest.mark.parametrize("name", CASES)
def test_the_same_steps_though_gradients_are_missing_at_times(name, optimize):
    latex, constants, theirs = CASES[name]
    source, _ = translator.translate(latex)._optimizer_source(optimize)
    assert ("torch._foreach" in source) == optimize
    ours = load_optimizer(source)(parameters(), **constants)
    assert ours.param_groups[0]["lr"] == theirs(parameters()).param_groups[0]["lr"]
    run = partial(take_steps, steps=range(12), skipped=lambda step, number: number == 1 and step % 3 == 0)
    torch.testing.assert_close(run(ours), run(theirs(parameters())), rtol=1e-10, atol=1e-12)


DECAYING = {"gamma": 0.1, "epsilon": 1e-3, "lambda_": 0.2}
MOMENTS = DECAYING | {"beta_1": 0.8, "beta_2": 0.9}
OPTIONS = {"lr": 0.1, "eps": 1e-3, "weight_decay": 0.2}
DOCUMENTED = [
    (
        "SGD",
        {"gamma": 0.1, "lambda_": 0, "mu": 0.7, "tau": 0.4},
        {"lr": 0.1, "momentum": 0.7, "dampening": 0.4},
    ),
    ("Adam", MOMENTS | {"amsgrad": True}, TORCH_CONSTANTS | {"amsgrad": True}),
    ("AdamW", MOMENTS | {"maximize": True}, TORCH_CONSTANTS | {"maximize": True}),
    ("RAdam", MOMENTS, TORCH_CONSTANTS),
    ("RAdam", MOMENTS | {"decoupled_weight_decay": True}, TORCH_CONSTANTS | {"decoupled_weight_decay": True}),
    ("Adadelta", DECAYING | {"rho": 0.8}, OPTIONS | {"rho": 0.8}),
    (
        "RMSprop",
        DECAYING | {"alpha": 0.8, "mu": 0.5, "centered": True},
        OPTIONS | {"alpha": 0.8, "momentum": 0.5, "centered": True},
    ),
]


@pytest.mark.parametrize(("name", "constants", "options"), DOCUMENTED)
def test_the_box_in_a_docstring_takes_the_steps_of_its_class(name, constants, options):
    theirs = getattr(torch.optim, name)
    latex = re.search(r"\\begin\{aligned\}.*?\\end\{aligned\}", theirs.__doc__, re.DOTALL)[0]
    ours = translator.translate(latex).optimizer(parameters(), **constants)
    torch.testing.assert_close(
        take_steps(ours, range(9)), take_steps(theirs(parameters(), **options), range(9))
    )
