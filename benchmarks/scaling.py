"""How translation time grows with the number of statements."""

from functools import partial

import translator
from benchmarks.measuring import Target, figure, race, ratio, table


def network(layers):
    rows = [rf"h_{{{n}}} = \tanh(W_{{{n}}} h_{{{n - 1}}} + b_{{{n}}})" for n in range(1, layers + 1)]
    return r" \\ ".join(rows)


def build(latex):
    return translator.translate(latex).compile("numpy")


def run(options):
    counts = (20, 200)
    times = race([partial(build, network(count)) for count in counts], 4)
    cells = [[str(count), figure(min(time) * 1e3)] for count, time in zip(counts, times, strict=True)]
    table(["Statements", "LaTeX to callable, ms"], cells)
    return [Target("200 statements over 20", ratio(times[1], times[0]), 15)]
