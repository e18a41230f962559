"""The functions of a module call each other, and give the numbers that each gives alone."""

import ast

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch
from scipy.special import softmax

ATTENTION = r"\mathrm{Attention}(Q, K, V) = \mathrm{softmax}(Q K^\top / \sqrt{d_k}) V"
HEADS = r"""\mathrm{MultiHead}(Q, K, V) = \mathrm{Concat}(\mathrm{head}_1, \ldots, \mathrm{head}_h) W^O \\
\text{where } \mathrm{head}_i = \mathrm{Attention}(Q W^Q_i, K W^K_i, V W^V_i)"""
NORM = r"\mathrm{Norm}(\mathbf{x}) = \mathbf{x} / \sqrt{\sum_i x_i^2 + 1}"
BUMP = r"\mathrm{Bump}(x) = \exp(-x^2) + x"
ARRAYS = {"numpy": np.asarray, "torch": torch.from_numpy, "jax": jnp.asarray}


def norm(x):
    return x / np.sqrt((x**2).sum(-1, keepdims=True) + 1)


def bump(x):
    return np.exp(-(x**2)) + x


def heads(Q, K, V, W_Q, W_K, W_V, W_O):
    each = [softmax(Q @ q @ (K @ k).mT / 2, -1) @ V @ v for q, k, v in zip(W_Q, W_K, W_V, strict=True)]
    return np.concatenate(each, -1) @ W_O


WEIGHTS = {"W_Q": (3, 6, 4), "W_K": (3, 6, 4), "W_V": (3, 6, 2), "W_O": (6, 8)}
# The displays, the function that the last one calls, the shapes of its inputs, and its numbers.
CASES = {
    "over a further axis": (
        [ATTENTION, HEADS], "attention", {"Q": (2, 5, 6), "K": (7, 6), "V": (2, 7, 6), **WEIGHTS}, heads
    ),
    "twice, one inside the other": (
        [NORM, r"\mathbf{y} = \mathrm{Norm}(\mathbf{u} + \mathrm{Norm}(W \mathbf{v}))"],
        "norm", {"u": (3,), "v": (2, 5), "W": (3, 5)}, lambda u, v, W: norm(u + norm(v @ W.T)),
    ),
    "on each element": (
        [BUMP, r"y = \sum_{i=1}^n \sum_{j=1}^m \mathrm{Bump}(a_i - b_j)"],
        "bump", {"a": (2, 3), "b": (4,)}, lambda a, b: bump(a[..., None] - b).sum((1, 2)),
    ),
    "into a variable of the function's name": (
        [BUMP, r"\mathrm{bump} = 3 \, \mathrm{Bump}(u + 1) \label{eq:outer}"],
        "bump", {"u": (2, 3)}, lambda u: 3 * bump(u + 1),
    ),
}  # fmt: skip


def paper(tex, displays, **options):
    return tex("\n\\section{}\n".join(rf"\[ {display} \]" for display in displays), **options)


def last_function(document, backend="numpy", **options):
    """The function, and the names that it calls."""
    source, name = document.code(backend, **options), document.equations[-1].formula.name
    namespace = {"__name__": "paper"}
    exec(source, namespace)
    (function,) = [node for node in ast.parse(source).body if getattr(node, "name", "") == name]
    return namespace[name], {ast.unparse(n.func) for n in ast.walk(function) if isinstance(n, ast.Call)}


@pytest.mark.parametrize(("backend", "optimize"), [("numpy", False), *((name, True) for name in ARRAYS)])
@pytest.mark.parametrize("case", CASES)
def test_a_call_computes_what_it_replaces(tex, case, backend, optimize):
    displays, callee, shapes, reference = CASES[case]
    function, called = last_function(paper(tex, displays), backend, optimize=optimize)
    rng = np.random.default_rng(0)
    values = {name: rng.normal(size=shape) for name, shape in shapes.items()}
    with jax.enable_x64():
        found = function(**{name: ARRAYS[backend](value) for name, value in values.items()})
    assert callee in called
    np.testing.assert_allclose(found, reference(**values), rtol=1e-9)


@pytest.mark.parametrize("name", ["gauss", "term"])
def test_a_function_is_called_by_the_name_that_the_user_gave_it(tex, write, name):
    settings = write({"notes.toml": f'[equations.1]\nname = "{name}"'})
    function, called = last_function(paper(tex, [BUMP, r"y = 3 \, \mathrm{Bump}(u + 1)"], settings=settings))
    assert name in called and function(u=0.5) == pytest.approx(3 * bump(1.5))


def test_a_body_stays_where_a_call_would_lose_digits(tex):
    weights = r"\mathrm{Weights}(\mathbf{z}) = \mathrm{softmax}(2 \mathbf{z} + 1)"
    function, called = last_function(paper(tex, [weights, r"\mathbf{y} = \log \mathrm{Weights}(\mathbf{u})"]))
    assert "weights" not in called
    np.testing.assert_allclose(function(u=np.array([0.0, 1000.0])), [-2000, 0])


def test_a_body_stays_in_a_branch_that_guards_it(tex):
    root = r"\mathrm{Root}(x) = 2 \sqrt{x} + x"
    cases = r"y = \begin{cases} \mathrm{Root}(u) & u > 0 \\ u & \text{otherwise} \end{cases}"
    function, _ = last_function(paper(tex, [root, cases]), "torch")
    u = torch.tensor([-1.0, 4.0], requires_grad=True)
    function(u=u).sum().backward()
    assert u.grad.tolist() == [1, 1.5]


def test_a_call_goes_to_the_definition_in_force(tex):
    again = r"\mathrm{Bump}(x) = \exp(-x^2) + 2 x"
    function, called = last_function(paper(tex, [BUMP, again, r"y = 3 \, \mathrm{Bump}(u + 1)"]))
    assert "bump_eq2" in called and function(u=0.5) == pytest.approx(3 * (bump(1.5) + 1.5))


def test_a_fault_in_linking_leaves_the_body_written_out(tex, monkeypatch):
    monkeypatch.setattr("translator.documents.module.linked", lambda *_: 1 / 0)
    function, called = last_function(paper(tex, [BUMP, r"y = 3 \, \mathrm{Bump}(u + 1)"]))
    assert "bump" not in called and function(u=0.5) == pytest.approx(3 * bump(1.5))
