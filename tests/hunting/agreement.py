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

    def by_key(values):
        return {key: values[name] for key, name in names.items()}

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
    _check_dtypes(formula, backends, rng, by_name(sample), lambda values: expected(by_key(values)))


def _check_dtypes(formula, backends, rng, sample, expected):
    """Each input comes as floats, integers or booleans, and means the numbers that it holds."""
    values = {name: _of_any_dtype(rng, value) for name, value in sample.items()}
    # A boolean that is added to attention's scores is refused, since it is surely meant as a mask.
    code = formula.code()
    values |= {name: value * 1.0 for name, value in values.items() if f"_additive({name}," in code}
    with np.errstate(all="ignore"):
        wanted = expected({name: value.astype(float) for name, value in values.items()})
    # Whole numbers land on the poles and ties that random ones miss.
    if all((abs(part) < 1e9).all() for part in wanted):
        for backend in backends:
            optimize = bool(rng.integers(2))
            who = f"{backend} with optimize={optimize} on {[str(value.dtype) for value in values.values()]}"
            _compare(call(formula.compile(backend, optimize=optimize), backend, values), wanted, who)


def _of_any_dtype(rng, value):
    dtype = rng.choice(["float64", "int64", "int8", "uint8", "bool"])
    if abs(value).max() > 1:  # It must stay invertible.
        return value.round().astype(dtype) if dtype.startswith("int") else value
    scaled = {"int64": 3 * value, "int8": 3 * value, "uint8": 3 * abs(value), "bool": value > 0}
    return np.asarray(scaled.get(dtype, value)).astype(dtype)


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
