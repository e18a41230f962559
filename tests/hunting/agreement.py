"""Hold the interpreter and the generated code to the values that a generated program knows."""

import numpy as np
from backends.running import call

import translator
from translator.ir.interpreter import interpret


def check(program, backends):
    formula = translator.translate(program.latex, **program.options)
    names = {array.key: formula.symbol(array.key).name for array in program.inputs}
    assert sorted(names.values()) == sorted(symbol.name for symbol in formula.inputs), "the inputs differ"
    keys = {formula.symbol(array.key).name: array.key for array, _ in program.statements}
    outputs = [symbol.name for symbol in formula.outputs]

    def by_name(values):
        return {names[key]: value for key, value in values.items()}

    def expected(values):
        results = program.results(values)
        return [results[keys[name]] for name in outputs]

    rng = np.random.default_rng(program.seed)
    sample = program.sample(rng)
    literal = interpret(formula._analysis.program, by_name(sample))
    _compare([literal[name] for name in outputs], expected(sample), "the interpreter")

    # Some data may come without batch axes, and then serves every sample.
    data = [key for key, role in program.options["roles"].items() if role == "data"]
    batched = [key for key in data if rng.random() < 0.75]
    samples = [sample | {key: fresh[key] for key in batched} for fresh in _samples(program, rng)]
    batch = sample | {key: _stacked([one[key] for one in samples], program.batch) for key in batched}
    one_by_one = [_stacked(parts, program.batch) for parts in zip(*map(expected, samples), strict=True)]
    for backend in backends:
        for optimize in (False, True):
            function = formula.compile(backend, optimize=optimize)
            who = f"{backend} with optimize={optimize}"
            _compare(call(function, backend, by_name(sample)), expected(sample), who)
            results = call(function, backend, by_name(batch))
            _compare(
                list(map(_spread, results, one_by_one, expected(sample))), one_by_one, f"{who}, on a batch"
            )


def _samples(program, rng):
    return [program.sample(rng) for _ in np.ndindex(program.batch)]


def _stacked(parts, batch):
    return np.stack(parts).reshape(*batch, *parts[0].shape)


def _spread(result, batch, sample):
    """A result that reads nothing batched has no batch axes."""
    return np.broadcast_to(result, batch.shape) if result.shape == sample.shape else result


def _compare(results, expected, who):
    for result, right in zip(results, expected, strict=True):
        assert np.shape(result) == right.shape, f"{who} gives the wrong shape"
        assert np.allclose(result, right, rtol=1e-7, atol=1e-9), f"{who} gives wrong numbers"
