"""How a reading of a case fares against its reference."""

import copy

import numpy as np

import translator


def references(case, values):
    expected = case.expect(*copy.deepcopy(list(values.values())))
    return expected if isinstance(expected, dict) else {"": expected}


def options(case, mode):
    values = case.sample(0)
    chosen = {"outputs": [key for key in references(case, values) if key]}
    if mode == "shaped":
        chosen["shapes"] = {key: np.shape(value) for key, value in values.items() if not callable(value)}
        chosen["roles"] = {key: "function" for key, value in values.items() if callable(value)}
        chosen["roles"] |= dict.fromkeys(case.batch, "data")
    return chosen


def arguments(formula, values):
    def name_of(key):
        try:
            return formula.symbol(key).name
        except KeyError:
            return None

    named = {name_of(key): value for key, value in values.items()}
    return {symbol.name: named[symbol.name] for symbol in formula.inputs if symbol.name in named}


def agrees(result, expected, batched):
    def same(ours, theirs):
        ours, theirs = np.asarray(ours, dtype=complex), np.asarray(theirs, dtype=complex)
        fits = ours.shape == theirs.shape or (batched and ours.shape == theirs.shape[1:])
        return fits and np.allclose(ours, theirs, rtol=1e-6, atol=1e-10)

    results = result if isinstance(result, tuple) else (result,)
    if len(expected) == 1:
        return any(same(ours, expected[0]) for ours in results)
    return all(same(*pair) for pair in zip(results, expected, strict=True))


def read(case, mode, **more):
    """The case's formula, or None if it is refused."""
    try:
        formula = translator.translate(case.latex, **options(case, mode), **more)
        formula.code()
    except translator.TranslationError:
        return None
    return formula


def verdict(case, formula):
    """One of "right", "wrong", "refused", "other-inputs" and "rejects-inputs"."""
    if formula is None:
        return "refused"
    first, function = case.sample(0), formula.compile()
    if len(arguments(formula, first)) < len(formula.inputs):
        return "other-inputs"
    samples = [first | {key: case.sample(seed)[key] for key in case.batch} for seed in range(6)]
    expected = [list(references(case, sample).values()) for sample in samples]
    batch = first | {key: np.stack([sample[key] for sample in samples]) for key in case.batch}
    try:
        right = agrees(function(**arguments(formula, first)), expected[0], batched=False)
        if right and case.batch:
            stacked = [np.stack(values) for values in zip(*expected, strict=True)]
            right = agrees(function(**arguments(formula, batch)), stacked, batched=True)
    except ValueError as error:
        if "shape" not in str(error) and "batch axes" not in str(error):
            raise
        return "rejects-inputs"
    return "right" if right else "wrong"


def is_right(case, formula):
    """For a rival reading, which may pass the reference's functions anything at all."""
    try:
        with np.errstate(all="ignore"):
            return verdict(case, formula) == "right"
    except Exception:
        return False


def outcome(case, mode):
    """A wrong value is excused only by an assumption whose other choice gives the right one."""
    formula = read(case, mode)
    found = verdict(case, formula)
    if found != "wrong":
        return found
    others = ({guess.question: choice} for guess in formula.assumptions for choice in guess.choices[1:])
    excused = any(is_right(case, read(case, mode, readings=answers)) for answers in others)
    return "wrong-under-an-assumption" if excused else "silently-wrong"
