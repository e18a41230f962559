"""A step of the AdamW that is read from an algorithm box, against torch.optim's."""

from pathlib import Path

import torch

import translator
from benchmarks.kernels import ways
from benchmarks.measuring import Target, figure, ratio, table

BOX = Path(__file__).parents[1] / "examples/boxes/adamw.tex"
SECONDS = 3
# Small tensors show the cost of Python, and large ones that of each pass over memory.
MODELS = {
    "200 tensors of 16 × 16 and 16": [(16, 16), (16,)] * 100,
    "200 tensors of 256 × 256 and 256": [(256, 256), (256,)] * 100,
}


def parameters(shapes, device):
    torch.manual_seed(0)
    params = [torch.randn(shape, device=device, requires_grad=True) for shape in shapes]
    for p in params:
        p.grad = torch.randn_like(p)
    return params


def measure(formula, shapes, way):
    first, second = (parameters(shapes, way.device) for _ in range(2))
    optimizers = [formula.optimizer(first), torch.optim.AdamW(second, foreach=True)]
    for optimizer in optimizers * 3:
        optimizer.step()
    torch.testing.assert_close(first, second)
    ours, theirs = way.race([optimizer.step for optimizer in optimizers], SECONDS)
    return min(ours) * 1e3, ratio(ours, theirs)


def run(options):
    formula, way = translator.translate(BOX.read_text(encoding="utf-8")), ways(options)[0]
    rows = {name: measure(formula, shapes, way) for name, shapes in MODELS.items()}
    table(
        [f"AdamW step, {way.title}", "Generated, ms", "Time over `AdamW(foreach=True)`"],
        [[name, *map(figure, numbers)] for name, numbers in rows.items()],
    )
    return [Target("AdamW step: time over torch.optim's, worst row", max(r for _, r in rows.values()), 1.25)]
