"""Layers under PyTorch's transforms, precisions and devices."""

import copy
import subprocess
import sys

import pytest
import torch
from layers.formulas import COLUMN, LAYER_NORM
from torch._subclasses.fake_tensor import FakeTensorMode

import translator

# Each takes an input of shape (..., 5, 4). Between them they make every kind of tensor inside.
LAYERS = {
    "linear": (COLUMN, {}, {"n": 4, "m": 3}),
    "layer norm": (LAYER_NORM, {}, {"d": 4, "epsilon": 1e-5}),
    "attention": (
        r"Y = \mathrm{softmax}(X W_Q (X W_K)^\top / \sqrt{d_k}) X W_V",
        {"W_Q": "d d_k", "W_V": "d d_v"},
        {"d": 4, "d_k": 3, "d_v": 2},
    ),
    "identity": (r"Y = X^\top X + \lambda I", {}, {"lambda_": 0.5}),
    "mask": (r"Y_{ij} = X_{ij} - \max_{k \ne j} X_{ik}", {}, {}),
    "range and scalar": (r"Y_{ij} = X_{ij} \sin(i) / \sqrt{\lambda}", {}, {"lambda_": 0.5}),
    "constants": (r"Y_{ij} = \begin{cases} 0.5 & X_{ij} > 0 \\ 0.25 & \text{otherwise} \end{cases}", {}, {}),
    "distances": (
        r"Z = X U, D_{ij} = \sum_k (Z_{ik} - W_{jk})^2 / 99",
        {"W": "m d", "U": "n d"},
        {"m": 99, "d": 80, "n": 4},
    ),
    "discounted": (r"Y_{ij} = \sum_{k > j} \gamma^{k-j} X_{ik}", {}, {"gamma": 0.5}),
    "causal": (r"Y_{ie} = \sum_{j \le i} \gamma^{i-j} \sum_d X_{id} X_{jd} X_{je} / 8", {}, {"gamma": 0.5}),
    "mixture": (r"y_i = \log \sum_j X_{ij}^2 \exp(X_{ij})", {}, {}),
    "tiles": (r"Y_{ij} = \sum_k \tanh(X_{ik} + X_{jk})", {}, {}),
    "batch norm": (
        r"Y_{ij} = \frac{X_{ij} - \mu_j}{\sqrt{\frac{1}{m} \sum_{k=1}^m (X_{kj} - \mu_j)^2 + 1}},"
        r"\quad \mu_j = \frac{1}{m} \sum_{i=1}^m X_{ij}",
        {},
        {},
    ),
    "literal": (r"Y = X \begin{pmatrix} 1 \\ 2 \\ 3 \\ 4.5 \end{pmatrix}", {}, {}),
}
every_layer = pytest.mark.parametrize("name", LAYERS)
cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def build(name, **place):
    latex, shapes, values = LAYERS[name]
    torch.manual_seed(0)
    roles = {"X": "data"} if "X" in latex else {}
    return translator.translate(latex, shapes=shapes, roles=roles).module(**values, **place)


@every_layer
def test_compiles_without_a_graph_break(name):
    torch.compiler.reset()
    layer = build(name)
    compiled = torch.compile(layer, fullgraph=True, backend="aot_eager")
    for x in (torch.randn(2, 5, 4), torch.randn(3, 5, 4)):
        torch.testing.assert_close(compiled(x), layer(x))


def test_the_linear_layer_trains_through_the_default_compiler():
    layer, x = build("linear"), torch.randn(5, 4)
    torch.compile(layer, fullgraph=True)(x).sum().backward()
    torch.testing.assert_close(layer.W.grad, x.sum(0).expand(3, 4))


def test_a_function_of_several_inputs_and_outputs_compiles_whole():
    function = translator.translate(r"u = a^\top b, \quad v = \sqrt{\alpha} (a + b)").compile("torch")
    values = {"a": torch.randn(2, 1, 4), "b": torch.randn(3, 4), "alpha": 2.0}
    compiled = torch.compile(function, fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(compiled(**values), function(**values))


def test_any_number_of_formulas_compile_in_one_process():
    for factor in range(2, 12):
        function = translator.translate(f"y = {factor} x").compile("torch")
        assert torch.compile(function, fullgraph=True, backend="eager")(torch.ones(1)) == factor


@every_layer
def test_exports_with_a_dynamic_batch(name):
    layer, x = build(name), torch.randn(7, 5, 4)
    batch = ({0: torch.export.Dim("batch")},)
    exported = torch.export.export(layer, (torch.randn(3, 5, 4),), dynamic_shapes=batch)
    torch.testing.assert_close(exported.module()(x), layer(x))


def test_several_batched_inputs_export_with_a_dynamic_batch():
    layer = translator.translate(r"\mathrm{softmax}(Q K^\top) V").module()
    batch = {0: torch.export.Dim("batch")}
    exported = torch.export.export(layer, tuple(torch.randn(3, 2, 5, 4)), dynamic_shapes=(batch,) * 3)
    inputs = torch.randn(3, 7, 5, 4)
    torch.testing.assert_close(exported.module()(*inputs), layer(*inputs))


@every_layer
@pytest.mark.filterwarnings("ignore:There is a performance drop")
def test_vmap_equals_a_batch(name):
    layer, x = build(name), torch.randn(3, 5, 4)
    torch.testing.assert_close(torch.vmap(layer)(x), layer(x))


def test_vmap_maps_a_solve():
    function = translator.translate(r"A^{-1} b", roles={"A": "data", "b": "data"}).compile("torch")
    A, b = torch.randn(3, 4, 4) + 5 * torch.eye(4), torch.randn(3, 4)
    torch.testing.assert_close(torch.vmap(function)(A, b), torch.linalg.solve(A, b))


@every_layer
def test_bfloat16_and_autocast(name):
    layer, x = build(name), torch.randn(2, 5, 4)
    wanted = layer(x)
    with torch.autocast("cpu"):
        torch.testing.assert_close(layer(x).float(), wanted, atol=0.1, rtol=0.05)
    torch.testing.assert_close(layer.bfloat16()(x.bfloat16()), wanted.bfloat16(), atol=0.1, rtol=0.05)


@every_layer
def test_new_tensors_follow_the_device_and_no_value_is_read(name):
    # Fake tensors refuse to mix devices, and meta tensors have no values to read.
    with FakeTensorMode():
        result = build(name, device="meta", dtype=torch.half)(torch.empty(2, 5, 4, device="meta").half())
    assert (result.device.type, result.dtype) == ("meta", torch.half)


def test_a_layer_without_tensors_still_follows_its_device():
    layer = translator.translate(r"p_i = \sin(i)", shapes={"p": "n"}).module(n=5)
    result = layer.to("meta", torch.half)()
    assert (result.device.type, result.dtype, result.shape) == ("meta", torch.half, (5,))


@cuda
@every_layer
def test_cuda_agrees_with_the_cpu(name):
    layer, x = build(name), torch.randn(2, 5, 4, requires_grad=True)
    results = [layer(x), copy.deepcopy(layer).cuda()(x.cuda()).cpu()]
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)
    if results[0].requires_grad:
        torch.testing.assert_close(
            *(torch.autograd.grad(y.square().sum(), x) for y in results), atol=1e-3, rtol=1e-3
        )


@cuda
@every_layer
def test_cuda_never_waits_for_the_host(name):
    layer, x = build(name, device="cuda"), torch.randn(2, 5, 4, device="cuda")
    torch.cuda.set_sync_debug_mode("error")
    try:
        assert layer(x).is_cuda
    finally:
        torch.cuda.set_sync_debug_mode("default")


WORKER = """
import os, sys, torch
rank, folder = int(sys.argv[1]), sys.argv[2]
os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
torch.distributed.init_process_group("gloo", init_method=f"file://{folder}/store", rank=rank, world_size=2)
layer, x = torch.load(f"{folder}/job", weights_only=False)
shared = torch.nn.parallel.DistributedDataParallel(layer)
shared(x.chunk(2)[rank]).square().mean().backward()
torch.save([parameter.grad for parameter in layer.parameters()], f"{folder}/gradients{rank}")
torch.distributed.destroy_process_group()
"""


def test_two_processes_find_the_gradients_of_one(tmp_path):
    layer, x = build("attention"), torch.randn(6, 5, 4)
    torch.save((layer, x), tmp_path / "job")
    workers = [
        subprocess.Popen([sys.executable, "-c", WORKER, str(rank), str(tmp_path)]) for rank in range(2)
    ]
    try:
        assert [worker.wait(timeout=180) for worker in workers] == [0, 0]
    finally:
        for worker in workers:
            worker.kill()
    layer(x).square().mean().backward()
    for rank in range(2):
        torch.testing.assert_close(
            torch.load(tmp_path / f"gradients{rank}"), [p.grad for p in layer.parameters()]
        )
