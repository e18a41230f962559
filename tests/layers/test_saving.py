"""Compiled functions and layers can be copied, saved and inspected."""

import copy
import gc
import inspect
import linecache
import pickle
import subprocess
import sys
import traceback

import numpy as np
import pytest
import torch
from layers.formulas import COLUMN

import translator
from translator import runtime

# Written in format 1. Every later release must open them: never regenerate these.
OLD_FUNCTION = b"ctranslator.runtime\n_restore_function\n(I1\nVdef f(x):\\u000a    return 2 * x\nVf\ntR."
OLD_LAYER = (
    b"ctranslator.runtime\n_restore_layer\n(I1\nVimport torch\\u000aclass Twice(torch.nn.Module):\\u000a"
    b"    def forward(self, x):\\u000a        return 2 * x\ntR."
)


def test_format_1_opens():
    assert pickle.loads(OLD_FUNCTION)(3) == 6
    assert pickle.loads(OLD_LAYER).forward(3) == 6


def test_a_later_format_is_refused_with_advice():
    with pytest.raises(ValueError, match="upgrade"):
        pickle.loads(OLD_FUNCTION.replace(b"(I1", b"(I%d" % (runtime.FORMAT + 1)))


def test_a_copy_has_its_own_parameters():
    layer = translator.translate(COLUMN).module(n=4, m=3)
    twin = copy.deepcopy(layer)
    assert type(twin) is type(layer) and twin.W is not layer.W and torch.equal(twin.W, layer.W)


def test_layers_functions_and_results_open_in_a_new_process(tmp_path):
    model = torch.nn.Sequential(translator.translate(COLUMN).module(n=4, m=3), torch.nn.Tanh())
    function, x = translator.translate("u = 2 x, v = 3 x").compile("torch"), torch.randn(4)
    torch.save((model, function, x, function(model(x).detach())), tmp_path / "saved")
    script = (
        "import torch; model, function, x, result = torch.load('saved', weights_only=False);"
        "torch.testing.assert_close(function(model(x)).v, result.v)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0


def test_source_and_signature_can_be_inspected():
    formula = translator.translate(COLUMN, name="linear")
    function = copy.deepcopy(formula.compile())
    assert function.__name__ == "linear" and list(inspect.signature(function).parameters) == ["x", "W", "b"]
    assert inspect.getsource(function) in formula.code()
    assert inspect.getsource(type(formula.module(n=4, m=3))) in formula.code("torch", module=True)


def test_a_traceback_shows_the_generated_line():
    with pytest.raises(ValueError) as caught:
        translator.translate(COLUMN).compile()(x=np.ones(5), W=np.ones((3, 4)), b=np.ones(3))
    gc.collect()
    assert "raise ValueError(f" in "".join(traceback.format_tb(caught.tb))


def test_the_lines_of_a_dropped_function_are_forgotten():
    filename = inspect.unwrap(translator.translate("y = 12345 x").compile()).__code__.co_filename
    gc.collect()
    assert filename not in linecache.cache


@pytest.mark.parametrize("backend", ["torch", "jax"])
def test_a_missing_extra_is_named_with_its_install_command(backend, monkeypatch):
    monkeypatch.setitem(sys.modules, backend, None)
    with pytest.raises(ImportError, match=rf"pip install 'tex2tensor\[{backend}\]'"):
        translator.translate("y = 2 x").compile(backend)
