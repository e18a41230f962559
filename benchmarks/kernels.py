"""Generated code, with its checks on, against an expert's and against the literal form."""

from functools import partial

import numpy as np
import torch

import translator
from benchmarks.measuring import Target, figure, geometric_mean, numpy_peak, race, ratio, table, torch_peak
from benchmarks.rows import ROWS

SECONDS = 1.2
# Below this, a ratio of peaks says more about the meter than about the code.
SMALLEST_PEAK = 2**16


def draw(row):
    random, values = np.random.default_rng(0), {}
    for name, shape in row.inputs.items():
        values[name] = random.standard_normal(shape, np.float32) if isinstance(shape, tuple) else shape
        if name == row.well_conditioned:
            values[name] = np.eye(shape[0], dtype=np.float32) + values[name] / shape[0]
    return values


def measure(row, library, device):
    """The generated code's time, its time and memory over the expert's, and the literal time over its own."""
    formula, values = translator.translate(row.latex), draw(row)
    on_gpu = library == "torch" and device == "cuda"
    if library == "torch":
        values = {name: torch.from_numpy(x).to(device) if np.ndim(x) else x for name, x in values.items()}
    jobs = [
        partial(formula.compile(library), **values),
        partial(getattr(row, library), *values.values()),
        partial(formula.compile(library, optimize=False), **values),
    ]
    expected, *others = (np.asarray(job().cpu() if on_gpu else job()) for job in (jobs[1], jobs[0], jobs[2]))
    for found in others:
        np.testing.assert_allclose(found, expected, atol=2e-3 * max(abs(expected).max(), 1), err_msg=row.name)
    ours, expert, literal = race(jobs, SECONDS, wait=torch.cuda.synchronize if on_gpu else None)
    meter = numpy_peak if library == "numpy" else partial(torch_peak, device=device)
    peak, expert_peak = (max(meter(job), SMALLEST_PEAK) for job in jobs[:2])
    return min(ours), ratio(ours, expert), peak / expert_peak, ratio(literal, ours)


def run(options):
    torch.set_num_threads(1)
    device = "cuda" if torch.cuda.is_available() and not options.cpu else "cpu"
    titles = {
        "torch": f"PyTorch, {torch.cuda.get_device_name()}" if device == "cuda" else "PyTorch",
        "numpy": "NumPy",
    }
    slowdowns, gains, peaks = [], [], []
    for library, title in titles.items():
        cells = []
        for row in ROWS:
            if getattr(row, library) and options.match in row.name:
                time, slowdown, peak, gain = measure(row, library, device)
                if library not in row.extra:
                    slowdowns.append(slowdown)
                    gains.append(gain)
                    peaks.append(peak)
                name = f"{row.name} †" if library in row.extra else row.name
                cells.append([name, *map(figure, (time * 1e3, slowdown, peak, gain))])
        table(
            [title, "Generated, ms", "Time over expert's", "Memory over expert's", "Literal over generated"],
            cells,
        )
    if not slowdowns:
        return []
    return [
        Target("Generated over expert code, geometric mean", geometric_mean(slowdowns), 1.05),
        Target("Generated over expert code, worst row", max(slowdowns), 1.25),
        Target("Peak memory over expert code, worst row", max(peaks), 1.2),
        Target("Literal over generated code, geometric mean", geometric_mean(gains), 2.5, at_most=False),
    ]
