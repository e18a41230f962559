"""Run the sections named on the command line, or all of them."""

import argparse
import os
import platform
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

SECTIONS = (
    "kernels",
    "growth",
    "optimizers",
    "gradients",
    "integrals",
    "checks",
    "translation",
    "startup",
    "scaling",
    "papers",
    "checking",
)


def processor():
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text().splitlines() if listing.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return names[0] if names else platform.processor() or platform.machine()


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of: {', '.join(SECTIONS)}")
    parser.add_argument(
        "--match", default="", help="only the rows of kernels and growth with this text in their name"
    )
    parser.add_argument("--cpu", action="store_true", help="keep PyTorch on the CPU where there is a GPU")
    options = parser.parse_args()
    for name in set(options.sections) - set(SECTIONS):
        parser.error(f"unknown section {name!r}: choose from {', '.join(SECTIONS)}")

    # One core, which must be asked for before the libraries load.
    os.environ.update(dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"))
    os.environ["KINETO_LOG_LEVEL"] = "6"  # the profiler that meters memory is otherwise chatty
    from benchmarks.measuring import table

    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "torch", "sympy", "jaxtyping"))
    print(f"One core of {processor()}; Python {platform.python_version()}, {libraries}.\n")
    targets = []
    for name in options.sections or SECTIONS:
        targets += import_module(f"benchmarks.{name}").run(options)
        sys.stdout.flush()
    table(["Measure", "Result", "Target", "Met"], [target.cells() for target in targets])


if __name__ == "__main__":
    main()
