"""Clocks, memory meters and the tables that they are printed in."""

import math
import time
import tracemalloc
from typing import NamedTuple


class Target(NamedTuple):
    measure: str
    result: float
    limit: float
    at_most: bool = True
    unit: str = "×"

    def cells(self):
        met = self.result <= self.limit if self.at_most else self.result >= self.limit
        limit = f"{'≤' if self.at_most else '≥'} {self.limit:g}{self.unit}"
        return [self.measure, f"{figure(self.result)}{self.unit}", limit, "yes" if met else "**no**"]


def figure(value):
    return f"{value:.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def table(header, rows):
    for cells in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(cells)} |")
    print()


def geometric_mean(values):
    return math.exp(sum(map(math.log, values)) / len(values))


def fastest(jobs, seconds, *, wait=None):
    """The least time of one call of each job. They take turns, so that a busy spell slows all alike.

    It is processor time, which other work on the machine disturbs least, unless there is a GPU to `wait` for.
    """

    def now():
        if wait is None:
            return time.process_time()
        wait()
        return time.perf_counter()

    def timed(job, calls):
        start = now()
        for _ in range(calls):
            job()
        return (now() - start) / calls

    best = [min(timed(job, 1), timed(job, 1)) for job in jobs]
    calls = [math.ceil(0.002 / max(once, 1e-7)) for once in best]
    spent = [0.0] * len(jobs)
    # Each job has an equal share of the time, so a slow one does not cost a fast one its turns.
    while waiting := [place for place in range(len(jobs)) if spent[place] < seconds / len(jobs)]:
        for place in waiting:
            once = timed(jobs[place], calls[place])
            best[place] = min(best[place], once)
            spent[place] += once * calls[place]
    return best


def numpy_peak(job):
    """The most bytes that a call holds at once, its result included."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def torch_peak(job, device):
    import torch

    if device == "cuda":
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        job()
        return torch.cuda.max_memory_allocated() - before
    with torch.autograd.profiler.profile(profile_memory=True) as profile:
        job()
    events = [event for event in profile.kineto_results.events() if event.name() == "[memory]"]
    held = peak = 0
    for event in sorted(events, key=lambda event: event.start_ns()):
        held += event.nbytes()
        peak = max(peak, held)
    return peak
