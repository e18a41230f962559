"""A sample of the benchmark that plants slips in the corpus."""

import importlib
from pathlib import Path

from corpus.cases import load

NAMES = (
    "torch-soft-margin",
    "gat-layer",
    "ddim-step",
    "cs231n-softmax-loss",
    "conv-channels",
    "gp-posterior",
)


def test_references_pass_and_planted_slips_are_caught(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    benchmark = importlib.import_module("benchmarks.checking")
    right, wrong = benchmark.measure([load()[name] for name in NAMES])
    assert [outcome.ok for outcome in right["generated"] + right["reference"]] == [True] * 2 * len(NAMES)
    assert len(wrong) >= len(NAMES) and all(outcome.is_caught for outcome in wrong)
    assert sum(outcome.is_named for outcome in wrong) > len(wrong) / 2
