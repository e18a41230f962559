import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_benchmark_checks_its_values_and_prints_tables():
    command = [sys.executable, "-m", "benchmarks", "kernels", "growth", "--match", "causal sum"]
    lines = subprocess.check_output(command, cwd=ROOT, encoding="utf-8").splitlines()
    assert sum(line.startswith("| causal sum") for line in lines) == 4
    assert any(line.startswith("| NumPy: literal over generated") for line in lines)
