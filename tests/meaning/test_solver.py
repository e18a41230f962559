"""The solver against brute force."""

import itertools
import random

import pytest

from translator.meaning.ranks.solver import solve


def random_factors(rng):
    factors = []
    for _ in range(rng.randint(1, 8)):
        scope = tuple(rng.sample(range(6), rng.randint(1, 3)))
        rows = itertools.product(range(3), repeat=len(scope))
        factors.append((scope, {row: rng.randint(0, 9) for row in rows if rng.random() < 0.7}))
    return factors


def every_answer(factors):
    variables = sorted({variable for scope, _ in factors for variable in scope})
    for values in itertools.product(range(3), repeat=len(variables)):
        answer = dict(zip(variables, values, strict=True))
        costs = [table.get(tuple(answer[variable] for variable in scope)) for scope, table in factors]
        if None not in costs:
            yield answer, sum(costs)


@pytest.mark.parametrize("seed", range(60))
def test_the_best_answer_and_every_margin(seed):
    factors = random_factors(random.Random(seed))
    answers, solution = list(every_answer(factors)), solve(factors)
    if not answers:
        assert solution is None
        return
    best = min(cost for _, cost in answers)
    assert solution.cost == best
    assert (solution.values, best) in answers
    margins = {variable: {} for variable in solution.values}
    for answer, cost in sorted(answers, key=lambda pair: -pair[1]):
        for variable, value in answer.items():
            margins[variable][value] = cost - best
    assert solution.margins() == margins
