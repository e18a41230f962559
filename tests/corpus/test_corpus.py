"""Real formulas give their references' values, from the LaTeX alone and with shapes."""

from pathlib import Path

import pytest
from corpus.cases import load
from corpus.scoring import outcome

CASES = load()
# Each line is a mode, a case, and how it falls short. None may be wrong without a warning.
LINES = Path(__file__).with_name("shortfalls.txt").read_text().splitlines()
SHORTFALLS = {(mode, name): how for mode, name, how in map(str.split, LINES)}


@pytest.mark.parametrize("mode", ["bare", "shaped"])
@pytest.mark.parametrize("name", CASES)
def test_formula(name, mode):
    assert outcome(CASES[name], mode) == SHORTFALLS.get((mode, name), "right") != "silently-wrong"
