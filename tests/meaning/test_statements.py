"""From a flat run to equations, declarations and remarks."""

import pytest

from translator.meaning.choices.questions import Choices
from translator.meaning.symbols.preparation import prepare
from translator.meaning.vocabulary.surface import spell
from translator.syntax import parse


def clauses(latex, keyed=()):
    return prepare(parse(latex).items, set(keyed), Choices())


def members(latex, keyed=()):
    return [[spell(member) for member in equation.members] for equation in clauses(latex, keyed).equations]


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        ("BAx", "B A x"),
        ("2 lrate", "2 lrate"),
        (r"step\_num x1", "step_num x1"),
        ("exp(x)", "exp Group(<x>"),
        ("xlog(x)", "x log Group(<x>"),
        ("MSE + abc", "MSE + a b c"),
    ],
)
def test_letters_join_into_words(latex, expected):
    assert members(latex) == [[expected]]


def test_a_key_makes_letters_one_name():
    assert members("ab + c") == [["a b + c"]]
    assert members("ab + c", keyed=["ab"]) == [["ab + c"]]


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"y = a \\ + b", [["y", "a + b"]]),
        (r"y &= a + \\ &\quad b", [["y", "a + b"]]),
        (r"y &= a \\ &= b", [["y", "a", "b"]]),
        (r"y = a, \quad z = b.", [["y", "a"], ["z", "b"]]),
        (r"y = a \text{ where } a = b \text{ and } b = c", [["y", "a"], ["a", "b"], ["b", "c"]]),
        (r"y = a \qquad (3)", [["y", "a"]]),
        (r"a, b = x, y", [["a , b", "x , y"]]),
        (r"y = a \text{ or } y = b", [["y", "a", "b"]]),
        (r"\begin{cases} u = a \\ v = b \end{cases}", [["u", "a"], ["v", "b"]]),
        (r"a + b, \; a, b \in \mathbb{R}^n", [["a + b"]]),
    ],
)
def test_statements_are_split_and_joined(latex, expected):
    assert members(latex) == expected


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"a, b \in \mathbb{R}^{n \times 3}", {"a": ["n", "3"], "b": ["n", "3"]}),
        (r"|W| = (4, 3), |b| = (3,)", {"W": ["4", "3"], "b": ["3"]}),
        (r"W \in \mathbb{R}^{hd_v \times \frac{d}{2}}", {"W": ["d_v*h", "d/2"]}),
        (r"p \in \Delta^{n-1}", {"p": ["n"]}),
        (r"m \in \{0, 1\}^{(N + 1)}", {"m": ["N + 1"]}),
        (r"y = \underbrace{W}_{m \times n} x \in \mathbb{R}^m", {"y": ["m"], "W": ["m", "n"]}),
    ],
)
def test_declarations(latex, expected):
    found = {
        spell(d.subject): [size.text(lambda name: name.python) for size in d.shape]
        for d in clauses(latex).declarations
    }
    assert found == expected


def test_ranges_and_remarks_are_no_equations():
    found = clauses(r"y_i = 2 x_i, \; i = 1, \dots, n, \text{ where } x \text{ is the input}")
    (equation,) = found.equations
    assert len(equation.ranges) == 1
    assert [kind for _, kind in found.remarks] == ["a sentence"]


@pytest.mark.parametrize(
    ("dotted", "explicit"),
    [
        (r"x_1 + x_2 + \dots + x_n", r"\sum_{k=1}^{n} {x_k}"),
        (r"a_2 \cdots a_m", r"\prod_{k=2}^{m} {a_k}"),
    ],
)
def test_dots_become_a_binder(dotted, explicit):
    (((found,),), ((expected,),)) = members(dotted), members(explicit)
    assert found.replace("k#", "k").replace("Group<", "").rstrip(">") == expected.rstrip(">")
