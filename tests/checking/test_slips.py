"""Wrong code is caught, and the diagnosis names what is wrong with it."""

import ast
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from checking.formulas import AFFINE, ATTENTION, KL, NORM, check
from scipy.special import expit, softmax

import translator
from translator.checking.slips import catalogue, fitting
from translator.frozen import by_identity
from translator.ir.blocks import Carry, Scan
from translator.ir.interpreter import interpret
from translator.ir.nodes import Apply, Axis, Const, Input, Node, Output, Program, Read, Statement


def norm(spread):
    return lambda x, gamma, beta, epsilon: gamma * (x - x.mean()) / spread(x, epsilon) + beta


def attention(scale, axis=-1):
    return lambda q, k, v: softmax(q @ k.T / scale(q, v), axis) @ v


SLIPS = {
    "the variance is unbiased (divided by d - 1)": (NORM, norm(lambda x, e: np.sqrt(x.var(ddof=1) + e))),
    "epsilon is added outside the square root": (NORM, norm(lambda x, e: x.std() + e)),
    "unbiased (divided by d - 1), and epsilon is added outside": (NORM, norm(lambda x, e: x.std(ddof=1) + e)),
    "the term epsilon is missing": (NORM, norm(lambda x, e: x.std())),
    "the constant epsilon in v + epsilon is 1e-05": (NORM, norm(lambda x, e: np.sqrt(x.var() + 1e-5))),
    "the division by sqrt(d_k) is missing": (ATTENTION, attention(lambda q, v: 1)),
    "sqrt is missing": (ATTENTION, attention(lambda q, v: q.shape[1])),
    "V.shape[-1] is used in place of d_k": (ATTENTION, attention(lambda q, v: v.shape[1] ** 0.5)),
    "runs over the other axis": (ATTENTION, attention(lambda q, v: q.shape[1] ** 0.5, 0)),
    "runs over every axis": (ATTENTION, attention(lambda q, v: q.shape[1] ** 0.5, None)),
    "W is transposed": (AFFINE, lambda x, W, b: x @ W + b),
    "A is transposed": (
        r"D_{ii} = \sum_j A_{ij} \\ Y = D^{-1/2} A X",
        lambda A, X: A.T @ X / np.sqrt(A.sum(1, keepdims=True)),
    ),
    "the sign of b": (AFFINE, lambda x, W, b: W @ x - b),
    "has an extra factor of 1 / sqrt(n)": (AFFINE, lambda x, W, b: W @ x / len(x) ** 0.5 + b),
    "an extra term, 0.25, is added": (AFFINE, lambda x, W, b: W @ x + b + 0.25),
    "is a mean": (KL, lambda p, q: np.mean(p * np.log(p / q))),
    "log2 is used in place of log": (KL, lambda p, q: np.sum(p * np.log2(p / q))),
    "p and q are swapped": (KL, lambda p, q: np.sum(q * np.log(q / p))),
    "the last sum is missing": (KL, lambda p, q: p * np.log(p / q)),
    "lacks its first term": (KL, lambda p, q: np.sum((p * np.log(p / q))[1:])),
    "a bound is off by one": (r"y_i = \sum_{j=1}^{i} x_j", lambda x: np.cumsum(x) - x),
    "x > 0 in place of x >= 0": (r"y = \mathbb{1}[x \ge 0]", lambda x: 1.0 * (x > 0)),
    "x > tau in place of x >= tau": (r"y = \mathbb{1}[x \ge \tau]", lambda x, tau: 1.0 * (x > tau)),
    "minimum is missing": (r"y = \min(\max(x, 0), 6)", lambda x: np.maximum(x, 0)),
    "abs is missing": (r"L = \sum_i |y_i - w_i|", lambda y, w: np.sum(y - w)),
    "the exponent in x ** 2 is 3": (r"L = \sum_i x_i^2", lambda x: np.sum(x**3)),
    "a bracket is misplaced": (r"y = \alpha (u + v)", lambda u, v, alpha: alpha * u + v),
    "1 - sqrt(alpha) for": (
        r"y = \sqrt{1 - \alpha} x",
        lambda x, alpha: (1 - alpha**0.5) * x,
    ),
    "the factor I is missing": (r"Y = X^\top X + \lambda I", lambda X, lam: X.T @ X + lam),
    "r multiplies U·h afterwards": (r"y = h + U (r \odot h)", lambda h, U, r: h + r * (U @ h)),
    "sigmoid": (r"L = -\sum_i y_i \log p_i", lambda y, p: -np.sum(y * np.log(expit(p)))),
    "the exponent in 10 ** -6 is -5": (r"y = x / \sqrt{x^2 + 10^{-6}}", lambda x: x / np.sqrt(x**2 + 1e-5)),
}


@pytest.mark.parametrize("words", SLIPS)
def test_the_slip_is_named(words):
    result = check(*SLIPS[words], backend="numpy")
    assert not result.ok
    assert result.diagnosis.startswith("It matches if ") and words in result.diagnosis


def test_a_slip_that_fits_only_roughly_is_not_named():
    result = check(r"y = \tanh(x)", lambda x: x / np.sqrt(1 + x**2))
    assert not result and result.diagnosis.startswith("No small change")


def test_another_reading_is_owned_up_to_and_its_flag_works():
    def code(x):
        return F.gelu(x, approximate="tanh")

    diagnosis = check(r"y = \mathrm{GELU}(x)", code).diagnosis
    question, answer = re.search(r"ambiguous.*--reading '(.*)=(.*)'", diagnosis).groups()
    assert translator.translate(r"y = \mathrm{GELU}(x)", readings={question: answer}).check(code)


def test_the_example_is_small_and_true():
    lines = str(check(AFFINE, lambda x, W, b: W @ x - b)).splitlines()
    shown = {label.strip(): text for label, _, text in (line.partition(":") for line in lines[2:5])}
    x, W, b = (np.array(ast.literal_eval(part)) for part in re.split(r",? +\w = ", shown["input"])[1:])
    assert W.shape == (2, 2) and all((part == part.round(1)).all() for part in (x, W, b))
    assert np.allclose(ast.literal_eval(shown["code"].strip()), W @ x - b)
    assert np.allclose(ast.literal_eval(shown["formula"].strip()), W @ x + b)


def test_nan_is_never_a_pass():
    assert not check(AFFINE, lambda x, W, b: np.nan * b)
    undefined = check(r"y = \log(-1 - x^2)", lambda x: np.log(-1 - x**2))
    assert not undefined and "could not be checked" in str(undefined)


def test_a_branch_that_is_seldom_taken_is_reached():
    latex = r"y = \begin{cases} x & p = 0 \\ 2 x & p = 1 \\ x / p & \text{otherwise} \end{cases}"
    assert check(latex, lambda x, p: {0: x, 1: 2 * x}.get(float(p), x / p))
    assert not check(latex, lambda x, p: {0: x, 1: 2 * x}.get(float(p), x * p))


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (lambda x: np.sum(x**2) ** 0.5, "does not keep the batch axis"),
        (lambda x: np.sqrt(np.sum(x**2, -1)).sum(), "returns the sum over the batch axis"),
        (lambda x: np.sqrt(np.sum(x**2, -1)).T[..., ::-1] if x.ndim > 1 else np.linalg.norm(x), "mixes"),
    ],
)
def test_wrong_numbers_on_a_batch(code, words):
    result = check(r"y = \|\mathbf{x}\|", code)
    assert not result and "It matches on one sample" in result.diagnosis and words in result.diagnosis


def test_code_for_one_sample_passes_once_its_input_is_said_not_to_be_batched():
    assert translator.translate(r"y = \|\mathbf{x}\|", roles={"x": "parameter"}).check(np.linalg.norm)


@pytest.mark.parametrize(
    ("latex", "code"),
    [
        (
            r"y = \sqrt{\alpha} x + \sqrt{1 - \alpha} z",
            lambda x, z, alpha: alpha**0.75 * x + (1 - alpha) ** 0.5 * z,
        ),
        (r"L = \sum_i (y_i - x_i)^2", lambda x, y: np.sum((y**2 - x) ** 2, -1)),
        (r"y = (1 - t) u + t v", lambda u, v, t: np.cos(t * np.pi / 2) * u + np.sin(t * np.pi / 2) * v),
    ],
)
def test_code_that_is_right_only_at_0_and_1_does_not_pass(latex, code):
    assert not check(latex, code)


def test_code_for_batches_that_reduces_over_the_batch():
    result = check(ATTENTION, lambda q, k, v: (torch.bmm(q, k.mT) / q.shape[2] ** 0.5).softmax(0) @ v)
    assert not result and "batch axis" in result.diagnosis


def test_an_axis_that_is_right_only_on_a_batch_is_a_mismatch_until_a_batch_is_given():
    latex = r"y_j = \sum_i X_{ij}"
    assert not check(latex, lambda X: X.sum(1))
    assert check(latex, lambda X: X.sum(1), values={"X": np.random.default_rng(0).normal(size=(2, 3, 4))})


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (lambda a, b: (a - b) ** 2, "the stop-gradient on b is missing"),
        (lambda a, b: (a.detach() - b) ** 2, "the stop-gradient is misplaced"),
        (lambda a, b: torch.where(a > 99, (a - 99).sqrt(), (a - b.detach()) ** 2), "not finite"),
    ],
)
def test_wrong_gradients(code, words):
    result = check(r"L = (a - \mathrm{sg}[b])^2", code, backend="torch")
    assert not result and words in result.diagnosis


def test_random_code_is_told_so():
    assert "dropout" in check(AFFINE, lambda x, W, b: F.dropout(x @ W.T + b)).diagnosis


def test_a_kind_of_node_that_no_rule_knows_is_passed_over():
    @by_identity
    class Novel(Node):
        pass

    program = translator.translate("y = a - b")._analysis.program
    (statement,) = program.statements
    value = Apply("add", (statement.value, Novel()))
    program = replace(program, statements=(replace(statement, value=value),))
    values = {"a": np.ones(()), "b": np.ones(())}
    phrases = [slip.phrase for slip in (*catalogue.plain(program, values), *catalogue.rare(program, values))]
    assert "the sign of b in a - b is flipped" in phrases
    assert list(fitting.factors_and_terms(program))


def test_slips_reach_into_a_loop():
    time = Axis("t", Const(3))
    step = Statement("h_t", (), Apply("add", (Read("h_tm1"), Read("x", (time,)))))
    loop = Scan(time, (step,), (Carry("h_tm1", (), Const(0.0), Read("h_t"), "h"),))
    program = Program("f", "", (Input("x", "data", (Const(3),)),), (), (), (loop,), (Output("h", "h"),))
    values = {"x": np.array([1.0, 2.0, 4.0])}
    slips = {slip.phrase: slip.program for slip in catalogue.plain(program, values)}
    assert interpret(slips["the sign of x in h_tm1 + x is flipped"], values)["h"] == -7


def test_the_manual_shows_the_report_that_is_printed():
    page = (Path(__file__).parents[2] / "docs/check.md").read_text(encoding="utf-8")
    (code, _), (shown,) = (re.findall(rf"```{kind}\n(.*?)```", page, re.S) for kind in ("python", "text"))
    namespace = {}
    exec(code, namespace)
    assert f"{namespace['result']}\n" == shown
