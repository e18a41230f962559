"""Algorithm boxes written for these tests, and a way to run two optimizers on the same gradients."""

import inspect

import torch

from translator.runtime import load_optimizer


def box(given, start, *lines):
    steps = "\n".join(
        line if line.startswith(("\\If", "\\Else", "\\End")) else rf"\State ${line}$" for line in lines
    )
    first = rf"\State ${start}$" if start else ""
    return rf"""\begin{{algorithmic}}
\Require ${given}$
{first}
\For{{$t = 1, 2, \dots$}}
\State $g_t \gets \nabla f(\theta_{{t-1}})$
{steps}
\EndFor
\State \Return $\theta_t$
\end{{algorithmic}}"""


MOMENTS = (
    r"m_t \gets \beta_1 m_{t-1} + (1 - \beta_1) g_t",
    r"v_t \gets \beta_2 v_{t-1} + (1 - \beta_2) g_t^2",
)
CORRECTED = (*MOMENTS, r"\hat{m}_t \gets m_t / (1 - \beta_1^t)", r"\hat{v}_t \gets v_t / (1 - \beta_2^t)")
ZEROS = r"m_0 \gets 0, \; v_0 \gets 0"

ADAM = box(
    r"\alpha, \beta_1, \beta_2, \epsilon, \theta_0",
    ZEROS,
    *CORRECTED,
    r"\theta_t \gets \theta_{t-1} - \alpha \hat{m}_t / (\sqrt{\hat{v}_t} + \epsilon)",
)
ADAMW = box(
    r"\alpha, \beta_1, \beta_2, \epsilon, \lambda, \theta_0",
    ZEROS,
    *CORRECTED,
    r"\theta_t \gets \theta_{t-1} - \alpha (\hat m_t / (\sqrt{\hat v_t} + \epsilon) + \lambda \theta_{t-1})",
)
ADADELTA = box(
    r"\rho, \epsilon, \theta_0",
    r"s_0 \gets 0, \; u_0 \gets 0",
    r"s_t \gets \rho s_{t-1} + (1 - \rho) g_t^2",
    r"d_t \gets -\frac{\sqrt{u_{t-1} + \epsilon}}{\sqrt{s_t + \epsilon}} g_t",
    r"u_t \gets \rho u_{t-1} + (1 - \rho) d_t^2",
    r"\theta_t \gets \theta_{t-1} + d_t",
)
RADAM = box(
    r"\alpha, \beta_1, \beta_2, \epsilon, \theta_0",
    ZEROS + r", \; \rho_\infty \gets 2 / (1 - \beta_2) - 1",
    *MOMENTS,
    r"\hat{m}_t \gets m_t / (1 - \beta_1^t)",
    r"\rho_t \gets \rho_\infty - 2 t \beta_2^t / (1 - \beta_2^t)",
    r"\If{$\rho_t > 5$}",
    r"l_t \gets \sqrt{1 - \beta_2^t} / (\sqrt{v_t} + \epsilon)",
    r"r_t \gets \sqrt{\frac{(\rho_t-4)(\rho_t-2) \rho_\infty}{(\rho_\infty - 4)(\rho_\infty - 2) \rho_t}}",
    r"\theta_t \gets \theta_{t-1} - \alpha r_t \hat{m}_t l_t",
    r"\Else",
    r"\theta_t \gets \theta_{t-1} - \alpha \hat{m}_t",
    r"\EndIf",
)
ADAMW_CONSTANTS = {"alpha": 0.1, "beta_1": 0.8, "beta_2": 0.9, "epsilon": 1e-3, "lambda_": 0.2}
TORCH_CONSTANTS = {"lr": 0.1, "betas": (0.8, 0.9), "eps": 1e-3, "weight_decay": 0.2}
SHAPES = [(3, 4), (5,), (), (2, 3, 2)]


def parameters(shapes=SHAPES, dtype=torch.float64):
    draws = torch.Generator().manual_seed(0)
    return [
        torch.randn(shape, generator=draws, dtype=torch.float64).to(dtype).requires_grad_()
        for shape in shapes
    ]


def take_steps(optimizer, steps, skipped=lambda step, number: False):
    """The same gradients for every optimizer. None may be changed. Returns the parameters."""
    params = [p for group in optimizer.param_groups for p in group["params"]]
    for step in steps:
        draws = torch.Generator().manual_seed(step + 1)
        gradients = [torch.randn(p.shape, generator=draws, dtype=torch.float64).to(p.dtype) for p in params]
        for number, (p, gradient) in enumerate(zip(params, gradients, strict=True)):
            p.grad = None if skipped(step, number) else gradient.clone()
        optimizer.step()
        for p, gradient in zip(params, gradients, strict=True):
            assert p.grad is None or torch.equal(p.grad, gradient)
            if p.grad is not None:
                p.grad.fill_(torch.nan)  # a state that shared its memory would show it
    return params


def with_any_constants(formula, params):
    made = load_optimizer(formula._optimizer_source()[0])
    _, *keywords = inspect.signature(made).parameters
    return made(params, **dict.fromkeys(keywords, 0.5))
