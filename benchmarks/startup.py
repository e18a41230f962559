"""The command from a cold start, against a SymPy script that prints code for the same formula."""

import os
import subprocess
import sys
import tempfile

from benchmarks.measuring import Target, figure, table

ROUNDS = 5
LATEX = r"\frac{1}{1 + \exp(-z)}"
SCRIPT = """
import sys
from sympy.parsing.latex import parse_latex
from sympy.printing.numpy import NumPyPrinter
print(NumPyPrinter().doprint(parse_latex(sys.argv[1])))
"""
# A child's peak memory starts from its parent's, so a small process stands between this one and it.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - start, peak / (2**20 if sys.platform == "darwin" else 2**10))
"""
COMMANDS = {"tex2tensor": ["-m", "translator", LATEX], "SymPy script": ["-c", SCRIPT, LATEX]}


def run(options):
    samples = {name: [] for name in COMMANDS}
    with tempfile.TemporaryDirectory() as cache:
        # The first round compiles both sides to bytecode, as installing them does.
        environment = os.environ | {"PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
        for _ in range(ROUNDS):
            for name, arguments in COMMANDS.items():
                output = subprocess.check_output([sys.executable, "-c", METER, *arguments], env=environment)
                samples[name].append(tuple(map(float, output.split())))
    (ours, memory), (theirs, _) = best = [min(taken) for taken in samples.values()]
    cells = [
        [name, figure(time * 1e3), figure(peak)] for name, (time, peak) in zip(COMMANDS, best, strict=True)
    ]
    table(["Cold start", "Time, ms", "Peak memory, MB"], cells)
    return [
        Target("Cold start, times faster than SymPy", theirs / ours, 4, at_most=False),
        Target("Memory of the command", memory, 60, unit=" MB"),
    ]
