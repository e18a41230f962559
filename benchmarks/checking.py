"""How well `Formula.check` does on the corpus: false alarms, planted slips, and time.

Right code is each formula's own reference, which owes nothing to the generated code. A slip is one edit to
Python source, of a reference or of generated code, so it owes nothing to the changes that the checker tries
on its IR. An edit counts if the code still runs on the corpus's inputs, and gives other finite numbers there.

    python -m benchmarks.checking [--match TEXT] [--seed N] [--verbose]
"""

import argparse
import ast
import copy
import importlib
import inspect
import math
import random
import re
import statistics
import sys
import time
import warnings
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import translator
from benchmarks.measuring import Target, table

TESTS = Path(__file__).parents[1] / "tests"


def corpus():
    sys.path.insert(0, str(TESTS))
    return importlib.import_module("corpus.cases").load()


# Right code


def name_of(formula, key):
    try:
        return formula.symbol(key).name
    except KeyError:
        return None


def as_code(formula, case, expect):
    """A reference, with the formula's names for its arguments. It is for one sample, and refuses more."""
    sample = case.sample(0)
    takes = {symbol.name for symbol in formula.symbols if symbol in formula.inputs or symbol.role == "size"}
    keys = {name: key for key in sample if (name := name_of(formula, key)) in takes}
    data = [key for key in keys.values() if formula.symbol(key).role in ("data", "index")]

    def reference(*arguments):
        values = sample | dict(zip(keys.values(), arguments, strict=True))
        values = {
            key: np.array(value) if isinstance(value, tuple) else value for key, value in values.items()
        }
        if any(is_a_batch(values[key], formula.symbol(key).rank, sample[key]) for key in data):
            raise ValueError("one sample at a time")
        result = expect(*copy.deepcopy(list(values.values())))
        return (
            {name_of(formula, key): part for key, part in result.items()}
            if isinstance(result, dict)
            else result
        )

    reference.__signature__ = inspect.Signature(
        [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in keys]
    )
    return reference


def is_a_batch(value, rank, example):
    shape = np.shape(value)
    return shape != np.shape(example) and math.prod(shape[: max(len(shape) - rank, 0)]) > 1


def results(code, formula, case, seed):
    named = {name_of(formula, key): value for key, value in case.sample(seed).items()}
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        result = code(*(named[name] for name in inspect.signature(code).parameters))
    parts = result.values() if isinstance(result, dict) else result
    return [np.asarray(part, float) for part in (parts if isinstance(result, dict | tuple) else [result])]


def same(first, second):
    return first.shape == second.shape and np.allclose(first, second, rtol=1e-6, atol=1e-10)


def read_rightly(case):
    """The formula, from its LaTeX alone or with shapes, if either gives the reference's numbers."""
    sample = case.sample(0)
    expected = case.expect(*copy.deepcopy(list(sample.values())))
    bare = {"outputs": list(expected) if isinstance(expected, dict) else []}
    shapes = {key: np.shape(value) for key, value in sample.items() if not callable(value)}
    roles = {key: "function" for key in sample if key not in shapes} | dict.fromkeys(case.batch, "data")
    shaped = bare | {"shapes": shapes, "roles": roles}
    for options in (bare, shaped):
        try:
            formula = translator.translate(case.latex, **options)
            ours = results(formula.compile(), formula, case, 0)
        except (ValueError, KeyError):
            continue
        theirs = results(as_code(formula, case, case.expect), formula, case, 0)
        if all(any(same(part, other) for other in ours) for part in theirs):
            return formula
    return None


# Slips: each edit takes a node of Python syntax, and gives the sources that may replace it


def calls(node, *names):
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "attr", getattr(function, "id", None)) in names


def renamed(node, pairs):
    for old, new in pairs.items():
        if calls(node, old):
            head = ast.unparse(node.func)
            yield head.removesuffix(old) + new + ast.unparse(node).removeprefix(head)


def sides(node, *operators):
    is_one = isinstance(node, ast.BinOp) and isinstance(node.op, operators)
    return (f"({ast.unparse(node.left)})", f"({ast.unparse(node.right)})") if is_one else ()


def sign(node):
    if parts := sides(node, ast.Add, ast.Sub):
        yield (" - " if isinstance(node.op, ast.Add) else " + ").join(parts)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        yield ast.unparse(node.operand)


def missing_factor(node):
    yield from sides(node, ast.Mult) or sides(node, ast.Div)[:1]


def extra_factor(node):
    if sides(node, ast.Mult, ast.Div, ast.MatMult, ast.Pow) or calls(
        node, "sum", "mean", "exp", "log", "sqrt"
    ):
        yield from (f"2 * ({ast.unparse(node)})", f"({ast.unparse(node)}) / 2")


def missing_term(node):
    yield from sides(node, ast.Add) or sides(node, ast.Sub)[:1]


def operator(node):
    if parts := sides(node, ast.Mult, ast.Div):
        yield (" / " if isinstance(node.op, ast.Mult) else " * ").join(parts)


def sum_or_mean(node):
    yield from renamed(node, {"sum": "mean", "mean": "sum"})


def other_axis(node):
    if calls(node, "sum", "mean", "max", "min", "softmax", "logsumexp", "norm", "cumsum", "var", "prod"):
        source = ast.unparse(node)
        for old, new in (("-1", "-2"), ("-2", "-1"), ("0", "1"), ("1", "0"), ("-1", "0")):
            yield re.sub(rf"(axis=|\(){old}(?=(, keepdims=True)?\)$)", rf"\g<1>{new}", source)


def transpose(node):
    if isinstance(node, ast.Attribute) and node.attr in ("T", "mT"):
        yield ast.unparse(node.value)
    if parts := sides(node, ast.MatMult):
        yield from (f"{parts[0]}.T @ {parts[1]}", f"{parts[0]} @ {parts[1]}.T")


def unbiased(node):
    if calls(node, "var", "std"):
        yield ast.unparse(
            ast.Call(node.func, node.args, [*node.keywords, ast.keyword("ddof", ast.Constant(1))])
        )


def outside_the_root(node):
    if calls(node, "sqrt") and (parts := sides(node.args[0], ast.Add)):
        yield f"{ast.unparse(node.func)}{parts[0]} + {parts[1]}"


def missing_function(node):
    if calls(node, "sqrt", "exp", "log", "abs", "tanh", "expit", "relu", "softmax", "inv") and node.args:
        yield ast.unparse(node.args[0])
    yield from sides(node, ast.Pow)[:1]


def other_function(node):
    pairs = {"log": "log2", "sin": "cos", "cos": "sin", "maximum": "minimum", "minimum": "maximum"}
    yield from renamed(node, pairs | {"max": "min", "min": "max", "tanh": "sin", "floor": "ceil"})
    if calls(node, "expit"):
        yield f"np.tanh({ast.unparse(node.args[0])})"


def other_constant(node):
    operands = (node.left, node.right) if isinstance(node, ast.BinOp) else ()
    for place, operand in enumerate(operands):
        if isinstance(operand, ast.Constant) and type(operand.value) in (int, float):
            changed = [*operands]
            changed[place] = ast.Constant(
                operand.value + 1 if type(operand.value) is int else operand.value * 1.5
            )
            yield ast.unparse(ast.BinOp(changed[0], node.op, changed[1]))


def off_by_one(node):
    source = ast.unparse(node)
    if calls(node, "range") and len(node.args) == 1:
        yield from (f"range(1, {ast.unparse(node.args[0])})", f"range({ast.unparse(node.args[0])} - 1)")
    if calls(node, "arange", "len"):
        yield f"{source} + 1"
    if isinstance(node, ast.Compare):
        yield re.sub(r" ([<>])(=?) ", lambda sign: f" {sign[1]}{'' if sign[2] else '='} ", source, count=1)


# Each edit, with the words by which a diagnosis names that kind of slip.
EDITS = {
    "sign": (sign, r"\bsign\b"),
    "missing factor": (missing_factor, r"(factor|division) .* missing|extra factor"),
    "extra factor": (extra_factor, r"factor|the division by .* missing|the constant"),
    "missing term": (missing_term, r"term .* missing|extra term"),
    "times for divide": (operator, r"instead of (dividing|multiplying)"),
    "sum or mean": (sum_or_mean, r"is a (sum|mean)"),
    "axis": (other_axis, r"\baxis\b"),
    "transpose": (transpose, r"transpose"),
    "unbiased variance": (unbiased, r"unbiased"),
    "outside the root": (outside_the_root, r"outside the square root|bracket"),
    "missing function": (
        missing_function,
        r"(sqrt|exp|log\w*|abs|tanh|sigmoid|maximum|relu|softmax|inverse|power) .*missing",
    ),
    "other function": (other_function, r"in place of"),
    "other constant": (other_constant, r"the (constant|exponent)|extra (factor|term)|off by one"),
    "off by one": (off_by_one, r"off by one"),
}


class Replace(ast.NodeTransformer):
    def __init__(self, place, source):
        self.place, self.source = place, source

    def visit(self, node):
        if getattr(node, "place", None) == self.place:
            return ast.parse(self.source, mode="eval").body
        return self.generic_visit(node)


def edited(function, kind):
    """The source of a function, once for each edit of this kind."""
    nodes = [node for node in ast.walk(function) if isinstance(node, ast.expr)]
    for place, node in enumerate(nodes):
        node.place = place
    for node in nodes:
        for source in EDITS[kind][0](node):
            yield ast.unparse(Replace(node.place, source).visit(copy.deepcopy(function)))


@cache
def syntax_of(file):
    return ast.parse(Path(file).read_text(encoding="utf-8"))


def defined(source, scope):
    scope = dict(scope)
    if source.startswith("lambda"):
        return eval(source, scope)
    exec(source, scope)
    return scope[ast.parse(source).body[0].name]


def originals(formula, case):
    """Right code twice over: its syntax, and a function that makes code to check from an edit of it."""
    body = getattr(case.expect, "__code__", None)
    if body and not body.co_freevars and Path(body.co_filename).is_relative_to(TESTS):
        functions = (
            n for n in ast.walk(syntax_of(body.co_filename)) if isinstance(n, ast.Lambda | ast.FunctionDef)
        )
        names = list(body.co_varnames[: body.co_argcount])
        for node in functions:
            if node.lineno == body.co_firstlineno and [argument.arg for argument in node.args.args] == names:
                scope = case.expect.__globals__
                yield "reference", node, lambda source, s=scope: as_code(formula, case, defined(source, s))
                break
    module = formula.code(checks=False, optimize=False)
    generated = {}
    exec(module, generated)
    (node,) = [node for node in ast.parse(module).body if getattr(node, "name", "") == formula.name]
    yield "generated", node, lambda source: defined(source, generated)


def planted(formula, case, origins, rng, counts):
    """One slip in each of the two sources, of the kind that is rarest so far."""
    for origin, syntax, build in originals(formula, case):
        if origin not in origins:
            continue
        right = [results(build(ast.unparse(syntax)), formula, case, seed) for seed in range(3)]
        kinds = sorted(rng.sample(list(EDITS), len(EDITS)), key=counts.__getitem__)
        edits = ((name, edit) for name in kinds for edit in shuffled(edited(syntax, name), rng))
        for kind, source in edits:
            try:
                wrong = [results(build(source), formula, case, seed) for seed in range(3)]
            except Exception:
                continue
            pairs = [pair for both in zip(right, wrong, strict=True) for pair in zip(*both, strict=True)]
            if all(np.isfinite(part).all() for _, part in pairs) and not all(same(*pair) for pair in pairs):
                counts[kind] += 1
                yield kind, source, build(source)
                break


def shuffled(items, rng):
    items = list(items)
    return rng.sample(items, len(items))


# Measuring


class Outcome(NamedTuple):
    case: str
    kind: str  # of the slip, or "" for right code
    ok: bool
    is_caught: bool
    diagnosis: str
    seconds: float

    @property
    def is_explained(self):
        return self.is_caught and bool(re.search(r"It matches if|is ambiguous", self.diagnosis))

    @property
    def is_named(self):
        return self.is_explained and bool(re.search(EDITS[self.kind][1], self.diagnosis))


def checked(case, kind, code, source, verbose):
    formula = read_rightly(case)  # afresh, so that no check gains from the one before
    start = time.process_time()
    try:
        result = formula.check(code, backend="numpy")
        ok, report, diagnosis = result.ok, str(result), result.diagnosis
    except translator.TranslationError as refusal:
        ok, report, diagnosis = False, str(refusal), ""
    is_caught = " differs from the formula" in report.partition("\n")[0]
    outcome = Outcome(case.name, kind, ok, is_caught, diagnosis, time.process_time() - start)
    if verbose and not (outcome.is_named if kind else ok):
        heading = f"== {case.name} [{kind or 'right'}] {outcome.seconds:.1f} s"
        print(heading, case.latex, source, report, "", sep="\n", flush=True)
    return outcome


def measure(cases, seed=0, verbose=False):
    """The outcomes for right code, by its origin, and those for slips."""
    right, wrong, counts = defaultdict(list), [], Counter()
    for case in cases:
        if not (formula := read_rightly(case)):
            continue
        right["generated"].append(checked(case, "", formula.compile(), "", verbose))
        right["reference"].append(checked(case, "", as_code(formula, case, case.expect), "", verbose))
        # A slip in a reference that fails anyway would prove nothing.
        origins = [origin for origin, outcomes in right.items() if outcomes[-1].ok]
        for kind, source, code in planted(
            formula, case, origins, random.Random(f"{case.name} {seed}"), counts
        ):
            wrong.append(checked(case, kind, code, source, verbose))
    return right, wrong


def percent(flags):
    return 100 * statistics.fmean(flags)


def timing(right, wrong):
    times = {
        "right code": sorted(o.seconds for o in right["reference"]),
        "a slip": sorted(o.seconds for o in wrong),
    }
    rows = [
        [name, *(f"{s[int(share * (len(s) - 1))]:.2f}" for share in (0.5, 0.95, 1))]
        for name, s in times.items()
    ]
    table(["Seconds to check", "Median", "95th percentile", "Longest"], rows)
    return [
        Target(f"Check: median time on {name}", statistics.median(s), 2, unit=" s")
        for name, s in times.items()
    ]


def run(options):
    """The time alone, on every tenth formula."""
    return timing(*measure(list(corpus().values())[::10]))


def in_full(options):
    cases = [case for name, case in corpus().items() if options.match in name]
    right, wrong = measure(cases, options.seed, options.verbose)
    groups = {kind: [outcome for outcome in wrong if outcome.kind == kind] for kind in EDITS} | {"all": wrong}
    tests = ("is_caught", "is_explained", "is_named")
    rows = [
        [kind, str(len(group)), *(str(sum(getattr(outcome, test) for outcome in group)) for test in tests)]
        for kind, group in groups.items()
    ]
    table(["Slip", "Planted", "Caught", "Explained", "Named as planted"], rows)
    rows = [
        [origin, str(len(group)), ", ".join(outcome.case for outcome in group if not outcome.ok) or "none"]
        for origin, group in right.items()
    ]
    table(["Right code", "Checked", "Those that fail"], rows)
    return [
        Target("Check: references that fail", percent(not o.ok for o in right["reference"]), 1, unit="%"),
        Target("Check: slips caught", percent(o.is_caught for o in wrong), 98, at_most=False, unit="%"),
        Target("Check: slips named", percent(o.is_named for o in wrong), 80, at_most=False, unit="%"),
        *timing(right, wrong),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--match", default="", help="only the formulas with this text in their name")
    parser.add_argument("--seed", type=int, default=0, help="plant other slips")
    parser.add_argument(
        "--verbose", action="store_true", help="show every false alarm, and every slip not named"
    )
    table(["Measure", "Result", "Target", "Met"], [target.cells() for target in in_full(parser.parse_args())])
