"""Clocks, memory meters and the tables that they are printed in."""

import math
import statistics
import time
import tracemalloc
from typing import NamedTuple

MIN_ROUNDS = 3


class Target(NamedTuple):
    measure: str
    result: float
    limit: float | None
    at_most: bool = True
    unit: str = "×"

    def cells(self):
        if self.limit is None:
            return [self.measure, f"{figure(self.result)}{self.unit}", "none", ""]
        met = self.result <= self.limit if self.at_most else self.result >= self.limit
        limit = f"{'≤' if self.at_most else '≥'} {self.limit:g}{self.unit}"
        return [self.measure, f"{figure(self.result)}{self.unit}", limit, "yes" if met else "**no**"]


def figure(value):
    if value is None:
        return "too large"
    return f"{value:.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def table(header, rows):
    for cells in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(cells)} |")
    print()


def geometric_mean(values):
    return math.exp(sum(map(math.log, values)) / len(values))


def race(jobs, seconds, *, wait=None):
    """The time of one call of each job, round by round. They take turns, so a busy spell slows all alike.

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

    calls = [math.ceil(0.002 / max(timed(job, 1), 1e-7)) for job in jobs]
    times = [[] for _ in jobs]
    spent = [0.0] * len(jobs)
    # Each job has an equal share of the time, so a slow one does not cost a fast one its turns.
    while waiting := [
        n for n in range(len(jobs)) if spent[n] < seconds / len(jobs) or len(times[n]) < MIN_ROUNDS
    ]:
        for n in waiting:
            times[n].append(timed(jobs[n], calls[n]))
            spent[n] += times[n][-1] * calls[n]
    return times


def ratio(first, second):
    """The median ratio within a round. One lucky run on either side would sway a ratio of best times."""
    return statistics.median(a / b for a, b in zip(first, second, strict=False))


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
