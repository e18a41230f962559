"""Generated code, with its checks on, against an expert's and against the literal form."""

from functools import partial
from typing import NamedTuple

import numpy as np
import torch

import translator
from benchmarks.measuring import Target, figure, geometric_mean, numpy_peak, race, ratio, table, torch_peak
from benchmarks.rows import ROWS

SECONDS = 1.2
# Below this, a ratio of peaks says more about the meter than about the code.
SMALLEST_PEAK = 2**16


class Way(NamedTuple):
    """A library, and for PyTorch a device and whether gradients are taken too."""

    title: str
    library: str
    device: str = "cpu"
    backward: bool = False

    def arguments(self, values):
        if self.library == "numpy":
            return values
        tensors = {name: torch.from_numpy(x).to(self.device) for name, x in values.items() if np.ndim(x)}
        for tensor in tensors.values():
            tensor.requires_grad_(self.backward and tensor.is_floating_point())
        return values | tensors

    def job(self, function, *arguments, **keywords):
        leaves = [x for x in (*arguments, *keywords.values()) if getattr(x, "requires_grad", False)]

        def with_gradients():
            result = function(*arguments, **keywords)
            torch.autograd.grad(result, leaves, result.detach())
            return result.detach()

        return with_gradients if self.backward else partial(function, *arguments, **keywords)

    def race(self, jobs, seconds):
        return race(jobs, seconds, wait=torch.cuda.synchronize if self.device == "cuda" else None)

    def peak(self, job):
        return max(
            numpy_peak(job) if self.library == "numpy" else torch_peak(job, self.device), SMALLEST_PEAK
        )


def ways(options):
    torch.set_num_threads(1)
    device = "cuda" if torch.cuda.is_available() and not options.cpu else "cpu"
    title = f"PyTorch, {torch.cuda.get_device_name()}" if device == "cuda" else "PyTorch"
    both = Way(f"{title}, with gradients", "torch", device, backward=True)
    return [Way(title, "torch", device), both, Way("NumPy", "numpy")]


def measure(row, way):
    """The generated code's time, its time and memory over the expert's, and the literal time over its own."""
    formula, values = translator.translate(row.latex), way.arguments(row.draw())
    jobs = [
        way.job(formula.compile(way.library), **values),
        way.job(getattr(row, way.library), *values.values()),
    ]
    if row.literal_fits:
        jobs.append(way.job(formula.compile(way.library, optimize=False), **values))
    found, expected = (np.asarray(job().cpu() if way.device == "cuda" else job()) for job in jobs[:2])
    np.testing.assert_allclose(found, expected, atol=2e-3 * max(abs(expected).max(), 1), err_msg=row.name)
    with np.errstate(all="ignore"):  # Some literal forms overflow.
        ours, expert, *literal = way.race(jobs, SECONDS)
    gain = ratio(*literal, ours) if literal else None
    return min(ours), ratio(ours, expert), way.peak(jobs[0]) / way.peak(jobs[1]), gain


def run(options):
    rows, targets = [row for row in ROWS if options.match in row.name], []
    for way in ways(options) if rows else ():
        times, slowdowns, peaks, gains = zip(*(measure(row, way) for row in rows), strict=True)
        figures = zip(rows, np.multiply(times, 1e3), slowdowns, peaks, gains, strict=True)
        table(
            [
                way.title,
                "Generated, ms",
                "Time over expert's",
                "Memory over expert's",
                "Literal over generated",
            ],
            [[row.name, *map(figure, numbers)] for row, *numbers in figures],
        )
        targets += [
            Target(f"{way.title}: time over expert's, geometric mean", geometric_mean(slowdowns), 1.15),
            Target(f"{way.title}: time over expert's, worst row", max(slowdowns), 2),
            # NumPy's code keeps the paper's steps, and so holds more arrays than code that works in place.
            Target(
                f"{way.title}: memory over expert's, worst row",
                max(peaks),
                2 if way.library == "torch" else None,
            ),
            Target(
                f"{way.title}: literal over generated, geometric mean",
                geometric_mean([gain for gain in gains if gain] or [1]),
                2.5,
                at_most=False,
            ),
        ]
    return targets
