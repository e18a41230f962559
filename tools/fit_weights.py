"""Fit the weights of translator/meaning/choices/weights.txt to the corpus.

    python tools/fit_weights.py            # score the weights as they stand
    python tools/fit_weights.py --write    # fit them, store them, and score them again

A candidate reading is right if its code gives the reference's numbers. An integer program moves the weights
as little as it can from their written values, so that a right reading costs less than each wrong one.
A formula that is read rightly keeps its lead, so it gains no assumption.
The held-out sources are only scored.
"""

import argparse
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from corpus.cases import HELD_OUT, load
from corpus.scoring import is_right, read

from translator.meaning.choices.questions import CLOSE, Effect
from translator.meaning.choices.weights import FILE, WEIGHTS, entries

LEAD = 3  # by which a right reading should win
REACH = 12  # the most that a weight may move
FACT = 150  # a weight this large stands for a fact
WORTH = 12  # the movement, summed over all weights, that one more right formula is worth
BEST = 3


class Rivalry(NamedTuple):
    """A wrong reading against a right one: how much more it costs, and how that changes with each weight."""

    lead: int
    slopes: Counter
    case: str
    won: bool  # the case is read rightly as it is


def readings_of(case, mode):
    """The readings on offer, best first, each with whether it is right."""
    first = read(case, mode)
    return [
        (formula, is_right(case, formula)) for formula in ([first, *first.alternatives()] if first else [])
    ]


def rivalry(right, wrong, case, won):
    ours, theirs = (formula._analysis.doubts.attempt for formula in (right, wrong))
    slopes = Counter(name for charge in theirs.charges for name in charge.features)
    slopes.subtract(name for charge in ours.charges for name in charge.features)
    for question, (doubt, *_) in ours.choices.doubts.items():
        other = theirs.choices.doubts.get(question, [doubt])[0]
        if question.topic.effect is not Effect.RANKS and other.answer != doubt.answer:
            slopes.update(doubt.features.get(doubt.answer, ()))
            slopes.subtract(other.features.get(other.answer, ()))
    return Rivalry(theirs.cost - ours.cost, slopes, case, won)


def survey():
    """Print the scores, and return the rivalries of the sources that may be fitted."""
    rivalries, scores = [], Counter()
    for case in load().values():
        for mode in ("bare", "shaped"):
            found = readings_of(case, mode)
            place = next((number for number, (_, right) in enumerate(found) if right), None)
            split = "held out" if case.file in HELD_OUT else "fitted"
            scores[split, mode, "cases"] += 1
            scores[split, mode, "right"] += place == 0
            scores[split, mode, "wrong"] += bool(found) and place != 0
            scores[split, mode, "among the best three"] += place in range(1, BEST + 1)
            scores[split, mode, "on offer"] += bool(place)
            if place is not None and split == "fitted":
                wrong = (formula for formula, right in found if not right)
                rivalries += [
                    rivalry(found[place][0], other, f"{mode} {case.name}", not place) for other in wrong
                ]
    for split, mode in dict.fromkeys(key[:2] for key in sorted(scores)):
        counts = (f"{count} {what}" for (*where, what), count in scores.items() if where == [split, mode])
        print(f"{split}, {mode}: {', '.join(counts)}")
    return rivalries


def fit(rivalries, written):
    """The variables are each weight's rise and fall, and for each lost case whether it is given up."""
    used = {name for found in rivalries for name, slope in found.slopes.items() if slope}
    names = sorted(name for name in used if 0 < abs(written[name]) < FACT and not name.startswith("search."))
    lost = sorted({found.case for found in rivalries if not found.won})
    column = {name: number for number, name in enumerate(names)}
    matrix, least = sparse.lil_array((len(rivalries), 2 * len(names) + len(lost))), []
    for row, found in enumerate(rivalries):
        slopes = {name: slope for name, slope in found.slopes.items() if name in column}
        for name, slope in slopes.items():
            matrix[row, column[name]], matrix[row, len(names) + column[name]] = slope, -slope
        if not found.won:
            matrix[row, 2 * len(names) + lost.index(found.case)] = 10 * FACT
        as_written = found.lead + sum(
            slope * (written[name] - WEIGHTS[name]) for name, slope in slopes.items()
        )
        least.append(needed_lead(found) - as_written)
    # No weight changes its sign, since that would change what its line says.
    rises = [REACH if written[name] > 0 else min(REACH, -written[name]) for name in names]
    falls = [REACH if written[name] < 0 else min(REACH, written[name]) for name in names]
    prices = np.array([1] * 2 * len(names) + [WORTH] * len(lost))
    bounds = Bounds(0, [*rises, *falls, *[1] * len(lost)])
    moves = milp(
        prices, constraints=LinearConstraint(matrix.tocsr(), lb=least), integrality=1, bounds=bounds
    ).x
    return written | {
        name: written[name] + round(moves[n] - moves[len(names) + n]) for name, n in column.items()
    }


def needed_lead(found):
    if not found.won:
        return LEAD
    return CLOSE + 1 if found.lead > CLOSE else min(found.lead, LEAD)


def store(fitted):
    lines, section = [], ""
    for line in FILE.read_text(encoding="utf-8").splitlines():
        section = line if line.startswith("[") else section
        for entry in entries(f"{section}\n{line}") if not section.startswith("[letters]") else ():
            values = [str(fitted[name]) for name in entry.features]
            changed = f" | {' '.join(values)}" if values != entry.written else ""
            line = f"{entry.key} = {' '.join(entry.written)}{changed}  # {entry.meaning}"
        lines.append(line)
    FILE.write_text("\n".join(lines) + "\n", encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--write", action="store_true", help="fit the weights and store them")
    write = parser.parse_args().write
    rivalries = survey()
    if write:
        numbers = (entry for entry in entries(FILE.read_text(encoding="utf-8")) if entry.section != "letters")
        written = {
            name: int(value) for e in numbers for name, value in zip(e.features, e.written, strict=True)
        }
        fitted = fit(rivalries, written)
        print(
            "\n".join(
                f"{name}: {written[name]} to {new}" for name, new in fitted.items() if new != written[name]
            )
        )
        store(fitted)
        sys.stdout.flush()
        subprocess.run([sys.executable, __file__], check=True)  # the weights are read once, on import


if __name__ == "__main__":
    main()
