"""What torch.optim's own classes offer: groups, schedulers, closures and checks."""

import subprocess
import sys

import pytest
import torch
from optimizers.boxes import ADAMW, ADAMW_CONSTANTS, RADAM, TORCH_CONSTANTS, parameters, take_steps

import translator
from translator.cli import main

FORMULA = translator.translate(ADAMW)


def ours(params):
    return FORMULA.optimizer(params, **ADAMW_CONSTANTS)


def theirs(params):
    return torch.optim.AdamW(params, **TORCH_CONSTANTS)


def test_groups_have_their_own_constants():
    def run(make, *options):
        a, b, c, d = parameters()
        optimizer = make([{"params": [a], **options[0]}, {"params": [b, c], **options[1]}])
        take_steps(optimizer, range(3))
        optimizer.add_param_group({"params": d, "lr": 0.3})
        return take_steps(optimizer, range(3, 6))

    expected = run(theirs, {"lr": 0.02}, {"weight_decay": 0})
    torch.testing.assert_close(run(ours, {"alpha": 0.02}, {"lambda_": 0}), expected)


def test_a_scheduler_sets_the_step_size():
    def run(optimizer):
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 8)
        for step in range(6):
            params = take_steps(optimizer, [step])
            schedule.step()
        return params

    torch.testing.assert_close(run(ours(parameters())), run(theirs(parameters())))


def test_a_closure_gives_the_gradient_and_the_loss():
    def run(make):
        params = parameters()
        optimizer = make(params)

        def closure():
            optimizer.zero_grad()
            loss = sum((p**4).sum() for p in params[1:])
            loss.backward()
            return loss

        losses = [optimizer.step(closure) for _ in range(3)]
        assert params[0] not in optimizer.state
        return losses, params

    torch.testing.assert_close(run(ours), run(theirs))


def test_each_parameter_keeps_its_dtype():
    def mixed():
        return [*parameters(dtype=torch.float32), *parameters(dtype=torch.bfloat16)]

    found, expected = (take_steps(make(mixed()), range(3)) for make in (ours, theirs))
    torch.testing.assert_close(found[:4], expected[:4])
    torch.testing.assert_close(found[4:], expected[4:], rtol=0.05, atol=0.02)


def test_what_would_be_ignored_or_wrong_is_an_error():
    with pytest.raises(ValueError, match=r"weight_decay is not an option here.*lambda_"):
        ours([{"params": parameters(), "weight_decay": 0}])
    with pytest.raises(ValueError, match="step size"):
        ours([{"params": parameters(), "lr": -1}])
    with pytest.raises(ValueError, match="complex"):
        ours(parameters(dtype=torch.complex64))
    with pytest.raises(TypeError, match="beta_1"):
        FORMULA.optimizer(parameters(), alpha=0.1)
    table = torch.nn.Embedding(3, 2, sparse=True)
    table(torch.tensor([1])).sum().backward()
    with pytest.raises(RuntimeError, match="sparse"):
        ours(table.parameters()).step()


def test_the_printed_class_stands_alone_and_passes_ruff(tmp_path):
    path = tmp_path / "radam.py"
    assert main([RADAM, "--optimizer", "--name", "RAdam", "-o", str(path)]) == 0
    source, namespace = path.read_text(), {}
    assert "translator" not in source
    exec(source, namespace)
    printed = namespace["RAdam"](parameters(), alpha=0.1, beta_1=0.8, beta_2=0.9, epsilon=1e-3)
    expected = take_steps(torch.optim.RAdam(parameters(), 0.1, (0.8, 0.9), 1e-3), range(9))
    torch.testing.assert_close(take_steps(printed, range(9)), expected)
    rules = ["--isolated", "--line-length", "110", "--select", "E,F,W,I,B,UP,SIM,C4,RET,RUF"]
    subprocess.run([sys.executable, "-m", "ruff", "check", "--no-cache", *rules, path], check=True)


def test_the_command_refuses_another_back_end(capsys):
    assert main([ADAMW, "--optimizer", "--backend", "jax"]) == 2
    assert "--optimizer needs the torch back end" in capsys.readouterr().err
