"""A checkpoint resumes where it stopped, in this release and in later ones."""

import copy
import io
import pickle
import subprocess
import sys

import pytest
import torch
from optimizers import boxes
from optimizers.boxes import ADAMW, ADAMW_CONSTANTS, TORCH_CONSTANTS, parameters, take_steps

import translator

# Written in format 1. Every later release must open them: never regenerate these.
OLD_PICKLE = (
    b"ctranslator.runtime\n_restore_optimizer\n(I1\nVimport torch\\u000aclass Old(torch.optim.Optimizer):"
    b"\\u000a    def step(self):\\u000a        return self.defaults['lr']\ntR(dVdefaults\n(dVlr\nI3\nssb."
)
OLD_STATE_DICT = {
    "state": {0: {"step": 3, "m": torch.tensor([0.5, -1.0]), "v": torch.tensor([2.0, 4.0])}},
    "param_groups": [
        {"lr": 0.1, "beta_1": 0.8, "beta_2": 0.9, "epsilon": 1e-3, "lambda_": 0.2, "params": [0]}
    ],
}
OLD_KEYS = [
    (boxes.ADADELTA, {"s", "u"}),
    (r"x_{k+1} = x_k - \alpha \nabla f(x_k) + \beta (x_k - x_{k-1})", {"x_previous"}),
    (r"\mathbf{v} \gets \mu \mathbf{v} - \eta \mathbf{g}, \quad \theta \gets \theta + \mathbf{v}", {"v"}),
    (r"\hat{v}_t = \max(\hat{v}_{t-1}, g_t^2) \\ w_t = w_{t-1} - \eta g_t / \sqrt{\hat{v}_t}", {"v_hat"}),
]


def adamw(params):
    return translator.translate(ADAMW).optimizer(params, **ADAMW_CONSTANTS)


def test_a_pickle_of_format_1_opens():
    assert pickle.loads(OLD_PICKLE).step() == 3


def test_a_state_dict_of_format_1_resumes():
    ours = translator.translate(ADAMW).optimizer(parameters([(2,)]), **dict.fromkeys(ADAMW_CONSTANTS, 0.5))
    ours.load_state_dict(copy.deepcopy(OLD_STATE_DICT))
    (p,) = parameters([(2,)])
    theirs, old = torch.optim.AdamW([p], **TORCH_CONSTANTS), OLD_STATE_DICT["state"][0]
    theirs.state[p] = {
        "step": torch.tensor(3.0),
        "exp_avg": old["m"].double(),
        "exp_avg_sq": old["v"].double(),
    }
    torch.testing.assert_close(take_steps(ours, range(3)), take_steps(theirs, range(3)))


@pytest.mark.parametrize(("latex", "keys"), OLD_KEYS)
def test_states_keep_the_keys_of_format_1(latex, keys):
    optimizer = boxes.with_any_constants(translator.translate(latex), parameters())
    take_steps(optimizer, [0])
    assert set(optimizer.state_dict()["state"][0]) == {"step", *keys}


def test_a_state_dict_holds_only_tensors_and_numbers():
    first, saved = adamw(parameters()), io.BytesIO()
    stopped = take_steps(first, range(3))
    torch.save(first.state_dict(), saved)
    second = adamw(copy.deepcopy(stopped))
    second.load_state_dict(torch.load(io.BytesIO(saved.getvalue()), weights_only=True))
    torch.testing.assert_close(
        take_steps(second, range(3, 6)), take_steps(first, range(3, 6)), rtol=0, atol=0
    )


def test_the_state_dict_of_another_optimizer_is_refused_and_nothing_is_lost():
    ours, theirs = adamw(parameters()), torch.optim.AdamW(parameters(), **TORCH_CONSTANTS)
    take_steps(ours, range(2)), take_steps(theirs, range(2))
    with pytest.raises(ValueError, match=r"another optimizer.*beta_1"):
        ours.load_state_dict(theirs.state_dict())
    torch.testing.assert_close(take_steps(ours, [2]), take_steps(theirs, [2]))


def test_a_copy_has_its_own_parameters_and_keeps_its_functions():
    formula = translator.translate(r"\theta \gets \mathrm{project}(\theta - \eta \nabla_\theta L)")
    first = formula.optimizer(parameters(), eta=0.5, project=torch.tanh)
    second = copy.deepcopy(first)
    torch.testing.assert_close(take_steps(first, range(2)), take_steps(second, range(2)))
    assert first.param_groups[0]["params"][0] is not second.param_groups[0]["params"][0]


def test_a_whole_optimizer_opens_in_a_new_process(tmp_path):
    optimizer = adamw(parameters())
    for p in take_steps(optimizer, range(2)):
        p.grad = torch.ones_like(p)
    saved = copy.deepcopy(optimizer)
    optimizer.step()
    torch.save((saved, optimizer.param_groups[0]["params"]), tmp_path / "saved")
    script = (
        "import torch; optimizer, expected = torch.load('saved', weights_only=False)\n"
        "params = optimizer.param_groups[0]['params']\n"
        "for p in params: p.grad = torch.ones_like(p)\n"
        "optimizer.step(); torch.testing.assert_close(params, expected)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0
