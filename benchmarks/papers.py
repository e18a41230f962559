"""Reading a paper and writing its module, at a usual length and at ten times that.

`python -m benchmarks.papers PAPER...` times real papers, which the repository cannot hold.
"""

import argparse
import statistics
import tempfile
import warnings
from functools import partial
from pathlib import Path
from time import process_time

import translator
from benchmarks.measuring import Target, figure, race, ratio, table

PER_DISPLAY = 0.1  # seconds
PROSE = "The layer is trained like any other, and we leave its analysis to the appendix. " * 12
# Five displays, one of which is not a computation. @ stands for the section's number.
SECTION = r"""
\section{Model @}
PROSE
Let $\vx \in \R^{n}$ be the input and $W_{@} \in \R^{m \times n}$ the weights.
\begin{equation} \label{eq:layer@} \mathbf{h} = \tanh(W_{@} \vx + \mathbf{b}_{@}) \end{equation}
PROSE
\begin{equation}
  \mathrm{Attention}(Q, K, V) = \mathrm{softmax}\left(\frac{Q K^\top}{@ \sqrt{d_k}}\right) V
\end{equation}
PROSE
\begin{align}
  \mu &= \frac{1}{d} \sum_{i=1}^{d} z_i, \qquad \sigma^2 = \frac{1}{d} \sum_{i=1}^{d} (z_i - \mu)^2 \\
  y &= \gamma \odot \frac{z - \mu}{\sqrt{\sigma^2 + @ \epsilon}} + \beta
\end{align}
PROSE
\[ \mathcal{L} = -\frac{@}{N} \sum_{i=1}^{N} \log \frac{\exp(s_{ii} / \tau)}{\sum_j \exp(s_{ij} / \tau)} \]
where $\tau$ is a temperature. PROSE
\[ \lVert f(u) - f(v) \rVert \le @ \lVert u - v \rVert \]
"""
PREAMBLE = (
    r"\documentclass{article} \newcommand{\R}{\mathbb{R}} \newcommand{\vx}{\mathbf{x}} \begin{document}"
)


def paper(sections):
    body = "".join(SECTION.replace("@", str(number + 1)) for number in range(sections))
    return PREAMBLE + body.replace("PROSE", PROSE) + r"\end{document}"


def build(path):
    document = translator.read(path)
    document.code("torch")
    return document


def run(options):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{sections}.tex") for sections in (8, 80)]
        for path in paths:
            path.write_text(paper(int(path.stem)))
        times = race([partial(build, path) for path in paths], 4)
        cells = []
        for path, time in zip(paths, times, strict=True):
            equations = build(path).equations
            translated = sum(equation.formula is not None for equation in equations)
            cells.append(
                [f"{path.stat().st_size // 1000} kB", str(len(equations)), str(translated), figure(min(time))]
            )
    table(["Paper", "Displays", "Translated", "Time to a module, s"], cells)
    return [
        Target("A usual paper", min(times[0]), 2, unit=" s"),
        Target("Ten times the paper", ratio(times[1], times[0]), 15),
        Target("A display of the long paper", min(times[1]) / len(equations), PER_DISPLAY, unit=" s"),
    ]


def real(paths):
    """Each is read once, as a user would. A box counts as one display."""
    build(Path(__file__).parents[1] / "examples/paper")  # Imports are the start-up's business.
    found = {}
    for path in paths:
        start = process_time()
        document = build(path)
        if displays := len(document.equations) + len(document.algorithms):
            found[path.name] = (displays, process_time() - start)
    each = {name: seconds / displays for name, (displays, seconds) in found.items()}
    slow = sorted((name for name in each if each[name] > PER_DISPLAY), key=each.get, reverse=True)
    rows = [[name, str(found[name][0]), figure(found[name][1]), figure(each[name])] for name in slow]
    displays, seconds = map(sum, zip(*found.values(), strict=True))
    rows.append([f"All {len(found)}", str(displays), figure(seconds), f"{seconds / displays:.3f}"])
    table(["Papers over the target, and all", "Displays", "Time to a module, s", "For each display, s"], rows)
    return [
        Target("A display of the median paper", statistics.median(each.values()), PER_DISPLAY, unit=" s"),
        Target("A display of the slowest paper", max(each.values()), PER_DISPLAY, unit=" s"),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", nargs="+", type=Path, help="files, folders or archives")
    warnings.simplefilter("ignore")
    targets = real(parser.parse_args().papers)
    table(["Measure", "Result", "Target", "Met"], [target.cells() for target in targets])
