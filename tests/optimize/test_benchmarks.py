import subprocess
import sys
from pathlib import Path


def test_the_benchmark_checks_its_values_and_prints_tables():
    command = [sys.executable, "-m", "benchmarks", "kernels", "--match", "LoRA"]
    lines = subprocess.check_output(command, cwd=Path(__file__).parents[2], encoding="utf-8").splitlines()
    assert sum(line.startswith("| LoRA") for line in lines) == 4
    assert any(line.startswith("| Literal over generated code") for line in lines)
