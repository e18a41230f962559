"""Text that cannot be read gets a code, the smallest useful span, and help."""

import pytest
from syntax.sketch import refusal, sketch

from translator.limits import MAX_CHARACTERS, MAX_DEPTH
from translator.syntax import parse


@pytest.mark.parametrize(
    ("latex", "marked", "message"),
    [
        (r"\frac{a}{b", "{", "{ is never closed"),
        (r"\frac{a}", r"\frac", r"\frac lacks an argument"),
        (r"\frac{}{b}", r"\frac{}", "an argument is empty"),
        ("(a+b)(a-b", "(", "( is never closed"),
        ("a + b]", "]", "] closes nothing"),
        ("a + b}", "}", "} closes nothing"),
        ("(a + b]", "]", "( is closed by ]"),
        (r"\frac{(a}{b)}", "(", "( is never closed"),
        (r"$(a$ $b)$", "(", "( is never closed"),
        ("$a + b", "$", "$ is never closed"),
        ("$$a + b$", "$$", "$$ is never closed"),
        ("x^2^3", "^", "double superscript"),
        ("x_i^2_j", "_", "double subscript"),
        ("^2", "^", "this script has nothing to attach to"),
        ("x^", "^", "^ lacks an argument"),
        (r"a \over b \over c", r"\over", r"a second \over in one group"),
        (r"\left x \right)", r"\left", r"\left is not followed by a delimiter"),
        (r"\not x", r"\not x", r"\not is not followed by a relation"),
        (r"\begin{cases} x & x > 0", r"\begin{cases}", r"\begin{cases} is never closed"),
        (r"\begin{align} x \end{cases}", r"\end{cases}", r"\begin{align} is closed by \end{cases}"),
        (r"x \end{align}", r"\end{align}", r"\end{align} closes nothing"),
        (
            r"\begin{pmatrix} a & b \\ c \end{pmatrix}",
            "c",
            "the rows of this matrix differ in length: 2 and 1",
        ),
        (r"\begin{pmatrix} (a & b) \end{pmatrix}", "(", "( is never closed"),
        (r"\begin{cases}\end{cases}", r"\begin{cases}\end{cases}", "this environment has no rows"),
        ("2 3", "2 3", "two numbers stand side by side"),
        ("1.2.3", "1.2.3", "two numbers stand side by side"),
        ("x + 😀", "😀", "the character U+1F600 (grinning face) has no meaning in a formula"),
        ("x + \\", "\\", "the text ends in a backslash"),
        (r"\newcommand{x}{y} x", r"\newcommand", r"\newcommand is not followed by the command to define"),
        (r"\def\f(#1){#1} \f[x]", r"\f", r"this use of \f does not match its definition"),
    ],
)
def test_malformed(latex, marked, message):
    found = refusal(latex)
    assert (found.code, latex[found.start : found.end], found.message) == ("malformed", marked, message)


@pytest.mark.parametrize(
    ("latex", "fix"),
    [
        ("x^10", "^{10}"),
        ("x^-1.", "^{-1}"),
        ("x^0.5", "^{0.5}"),
        ("x_12", "_{12}"),
        ("e^(a+b)", "^{(...)}"),
        (r"\sqrt25", "{"),
    ],
)
def test_what_tex_would_misread_for_lack_of_braces(latex, fix):
    assert fix in refusal(latex).help


@pytest.mark.parametrize("latex", ["", " \n", "% remark", "$$ $$", r"\label{a} \\", r"\def\a{b}"])
def test_empty(latex):
    assert refusal(latex).code == "empty"


@pytest.mark.parametrize(
    ("typed", "nearest"),
    [(r"\alhpa", r"\alpha"), (r"\mathbff", r"\mathbf"), (r"\sofmax", r"\softmax"), (r"\dmodle", r"\dmodel")],
)
def test_an_unknown_command_names_the_nearest(typed, nearest):
    found = refusal(f"1 + {typed}", r"\def\dmodel{d}")
    assert (found.code, found.start) == ("unknown-command", 4)
    assert f"did you mean {nearest}?" in found.help


@pytest.mark.parametrize(
    "name", [r"\input", r"\kbordermatrix", r"\circledcirc", r"\cancel", r"\begin{tikzcd}"]
)
def test_known_but_not_supported(name):
    found = refusal(f"a {name}{{b}}")
    assert found.code == "not-supported" and name.removeprefix(r"\begin").strip("{}") in found.message


@pytest.mark.parametrize(
    "latex",
    [
        "\beta x",
        "\frac{a}{b}",
        "W^\top x",
        "\alpha",
        "\vec x",
        "2 \times 3",
        "\nabla L",
        "a + \nu",
        "\rho",
        "f: a \to b",
    ],
)
def test_a_lost_backslash(latex):
    found = refusal(latex)
    assert found.code == "lost-backslash" and "raw" in found.help


@pytest.mark.parametrize(
    "latex", ["a = 1 \\\\\n\to_t = 2", "a = 1,\nu = 2", "\nu = 2", "a +\ne^x", "a\t+\tb\r\n"]
)
def test_real_tabs_and_line_breaks_are_not_lost_backslashes(latex):
    assert sketch(latex) == sketch(latex.replace("\t", " ").replace("\n", "\n "))


NESTS = [
    ("(", ")"),
    ("x^{", "}"),
    (r"\frac{1}{", "}"),
    (r"\hat{", "}"),
    (r"\left|1+", r"\right|"),
    ("|1+", "|"),
]


@pytest.mark.parametrize(("opener", "closer"), NESTS)
def test_nesting_works_up_to_the_limit(opener, closer):
    assert len(parse(opener * MAX_DEPTH + "x" + closer * MAX_DEPTH).items) == 1
    for depth in (MAX_DEPTH + 1, 3_000):
        assert refusal(opener * depth + "x" + closer * depth).code == "limit"


@pytest.mark.parametrize(
    "latex",
    [
        "x" * (MAX_CHARACTERS + 1),
        "{" * 3_000,
        r"\text{" * 3_000,
        r"\hat" * 3_000 + " x",
        r"\begin{aligned}" * 3_000,
        r"\def\a{\a x} \a",
        r"\def\a{\b} \def\b{\a} x^\a",
        r"\def\a#1{\a{#1#1}} \a{x}",
        r"\def\a{xxxxxxxxxx} \def\b#1{#1#1#1#1#1#1#1#1#1#1} \b{\b{\b{\b{\b{\b{\a}}}}}}",
    ],
    ids=lambda latex: latex[:20],
)
def test_limits(latex):
    assert refusal(latex).code == "limit"


def test_a_long_sum_stays_flat():
    assert len(parse(" + ".join([r"\vx"] * 5_000)).items) == 9_999
