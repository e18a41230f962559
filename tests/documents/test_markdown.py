import json

import pytest

import translator


@pytest.mark.parametrize(
    "text",
    [
        "$$y = 2 x$$",
        "Text\n$$\ny = 2 x\n$$\ntext",
        "$$\n\ny = 2 x\n\n$$",
        "So $$y = 2 x$$ holds.",
        r"So \[ y = 2 x \] holds.",
        r"\\[ y = 2 x \\]",
        "\\begin{equation}\ny = 2 x\n\\end{equation}",
        "```math\ny = 2 x\n```",
        "```{math}\n:label: first\ny = 2 x\n```",
        "Text\n\n$y = 2 x$\n\ntext",
        "$`y = 2 x`$",
        "> $$\n> y = 2 x\n> $$",
        "- item\n\n  $$y = 2 x$$",
        "!!! note\n\n    $$y = 2 x$$",
    ],
)
def test_a_display_is_found(markdown, text):
    assert [e.latex for e in markdown(text).equations] == ["y = 2 x"]


@pytest.mark.parametrize(
    "text",
    [
        "Pay $5 or $6, 7$ or 8$, or $1,000-$2,000.",
        "$5 for a coffee, or $6",
        r"An escaped \$\$ sign.",
        "Rated $$ for price.",
        "```sh\necho $$ a $$\n```",
        "~~~\n$$ a = b $$\n~~~",
        "    echo $$ a $$",
        "Use `$$ a = b $$` or ``$$``.",
        "<!-- $$ a = b $$\n\n-->",
        "<pre>$$ a = b $$</pre>",
        r"As shown in \[12\].",
        "Jekyll writes $$x$$ in a sentence.",
        r"$$\newcommand{\R}{\mathbb{R}}$$",
    ],
)
def test_what_is_not_a_display_leaves_the_next_one_whole(markdown, text):
    assert [e.latex for e in markdown(text + "\n\n$$y = 2 x$$").equations] == ["y = 2 x"]


def test_lines_of_a_formula_are_not_markdown(markdown):
    (equation,) = markdown("$$\ny\n=\n2 x\n\n    - 1\n$$").equations
    assert equation.formula.compile()(x=3.0) == 5


@pytest.mark.parametrize(
    "text",
    [
        r"$$y = 2 x \label{eq-a}$$",
        "$$y = 2 x$$ (eq-a)",
        "$$y = 2 x$$ {#eq-a}",
        "$$y = 2 x$$\n:eqlabel:`eq-a`",
        "```{math}\n:label: eq-a\ny = 2 x\n```",
    ],
)
def test_labels(markdown, text):
    (equation,) = markdown("Text.\n\n" + text).equations
    assert (equation.label, equation.line) == ("eq-a", 3)


@pytest.mark.parametrize(
    "declaration", [r"$\W \in \mathbb{R}^{a \times b}$", r"\\(\W \in \mathbb{R}^{a \times b}\\)"]
)
def test_macros_and_declarations_carry_on_through_a_notebooks_cells(write, declaration):
    cells = [
        {"cell_type": "markdown", "source": r"$\def\W{\mathbf{W}}$ It costs $3. Let " + declaration},
        {"cell_type": "code", "source": ["# $$ a = b $$"]},
        {"cell_type": "markdown", "source": ["Then\n", r"$$y = \W x$$"]},
    ]
    (equation,) = translator.read(write({"a.ipynb": json.dumps({"cells": cells})})).equations
    assert equation.formula.symbol("W").shape == ("a", "b")
    assert equation.line == 2 and "a.ipynb:cell 1:1" in equation.formula.explain()


@pytest.mark.parametrize("text", ["{", "[]", '{"cells": 3}', '{"cells": [{}]}', "[" * 100_000], ids=range(5))
def test_a_broken_notebook_is_named(write, text):
    with pytest.raises(translator.TranslationError, match=r"a\.ipynb is not a notebook"):
        translator.read(write({"a.ipynb": text}))


@pytest.mark.parametrize(
    "text",
    [
        "??? tip\n    Words.\n\n    ```math\n    y = 2 x\n    ```\n",
        '=== "One"\n\n    !!! note\n\n        Words.\n\n        $$ y = 2 x $$\n',
        "````{admonition} Title\nWords.\n```python\n$$ z $$\n```\n$$ y = 2 x $$\n````\n",
        "\n\n\n:::{math}\ny = 2 x\n:::\n",
        "\n\n\n1. > $$\n   > y = 2 x\n   > $$\n",
        "\\newcommand{\\k}{2}\n\n`\\def\\k{9}`\n$$y = \\k x$$\n",
    ],
)
def test_containers_hold_math_and_no_line_moves(markdown, text):
    (equation,) = markdown(text).equations
    opening = next(n for n, line in enumerate(text.split("\n"), 1) if "y =" in line)
    assert equation.formula.compile()(x=1.0) == 2 and opening - 1 <= equation.line <= opening
