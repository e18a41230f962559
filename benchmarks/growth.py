"""What ten times the length costs, for each row that is linear or quadratic in one."""

import translator
from benchmarks.kernels import ways
from benchmarks.measuring import Target, figure, ratio, table
from benchmarks.rows import ROWS

SECONDS = 1.0


def measure(row, way):
    """The time and the memory at five times the row's length, over those at half of it."""
    function = translator.translate(row.latex).compile(way.library)
    lengths = (row.length // 2, 5 * row.length)
    jobs = [way.job(function, **way.arguments(row.draw(length))) for length in lengths]
    short, long = way.race(jobs, SECONDS)
    return ratio(long, short), way.peak(jobs[1]) / way.peak(jobs[0])


def run(options):
    rows = [row for row in ROWS if row.length and options.match in row.name]
    chosen = ways(options)[1:]
    cells, excesses = [], []
    for row in rows:
        results = [measure(row, way) for way in chosen]
        due = 10**row.order
        excesses += [(time / due, memory / due) for time, memory in results]
        pairs = [f"{figure(time)}, {figure(memory)}" for time, memory in results]
        cells.append([row.name.partition(",")[0], str(due), *pairs])
    if not rows:
        return []
    table(["Ten times the length: time, memory", "Due", *(way.title for way in chosen)], cells)
    times, peaks = zip(*excesses, strict=True)
    return [
        Target("Ten times the length: time over what is due, worst row", max(times), 2),
        Target("Ten times the length: memory over what is due, worst row", max(peaks), 1.1),
    ]
