"""The wording and place of errors, and that every assumption can be settled."""

import pytest

import translator


def failure(latex, **options):
    with pytest.raises(translator.TranslationError) as caught:
        translator.translate(latex, **options).code()
    return caught.value.diagnostic


@pytest.mark.parametrize(
    ("latex", "kind"),
    [
        (r"\|x + y\| \le \|x\| + \|y\|", "an inequality"),
        (r"\int f(x) \, dx", "an indefinite integral, or one over several variables"),
        (r"\lim_{n \to \infty} x_n", "a limit"),
        (r"\theta^* = \arg\min_\theta L(\theta)", "an optimisation problem"),
        (r"\mathrm{d}x = f(x) \, \mathrm{d}t", "a differential equation"),
        (r"z \sim \mathcal{N}(0, 1)", "a statement about a distribution"),
        (r"p(x) \propto e^{-x}", "a proportionality"),
        (r"x^2 + y^2 = 1", "an equation to solve or a constraint"),
        (r"f(2 x) = f(x)", "a property of an unknown function"),
    ],
)
def test_what_is_no_computation_is_named(latex, kind):
    found = failure(latex)
    assert (found.code, found.message) == ("not-a-computation", f"this is {kind}, not a computation")


@pytest.mark.parametrize(
    ("latex", "code", "message", "marked"),
    [
        (r"y = a \pm b", "not-a-computation", r"\pm has no single value", r"\pm"),
        (r"y = a +", "malformed", "an operand is missing", "+"),
        (r"y = \nabla (x^2)", "not-supported", "this derivative names no variable", r"\nabla (x^2)"),
        (
            r"x_1 + x_3 + \dots + x_n",
            "not-supported",
            "the terms around the dots do not count in steps of 1",
            "x_1",
        ),
        (r"z + \text{f('x')}", "not-supported", "cannot compute with this text", None),
        (r"a = b + 1 \\ b = 2 a", "cycle", "these definitions need each other: a → b → a", "b = 2 a"),
        (
            r"2 x, x \in \mathbb{R}^3, x \in \mathbb{R}^4",
            "shape-mismatch",
            "x has two shapes: (3) and (4)",
            None,
        ),
        (
            r"\sum_{i,j} x_{ij}, x \in \mathbb{R}^n",
            "shape-mismatch",
            "cannot take so many indices of x_{ij} (a vector)",
            "x_{ij}",
        ),
        (
            r"a + b, a \in \mathbb{R}^n, b \in \mathbb{R}^m",
            "shape-mismatch",
            "cannot add a (n) and b (m)",
            "a + b",
        ),
        (
            r"\det A, A \in \mathbb{R}^{2 \times 3}",
            "shape-mismatch",
            "cannot take the determinant of A (2 × 3)",
            r"\det A",
        ),
    ],
)
def test_wording_and_place(latex, code, message, marked):
    found = failure(latex)
    assert (found.code, found.message) == (code, message)
    assert marked in (None, latex[found.start : found.end])


def test_the_place_is_found_through_a_macro():
    latex = r"\newcommand{\layer}[1]{W #1} y = \layer{x}"
    found = failure(latex, shapes={"W": (3, 4), "x": (5,)})
    assert latex[found.start : found.end] == r"\layer{x}"


@pytest.mark.parametrize(
    ("latex", "shapes", "help"),
    [
        ("W x", {"W": (4, 3), "x": (4,)}, r"W^\top x fits"),
        (r"Q K", {"Q": (5, 4), "K": (7, 4)}, r"Q K^\top fits"),
        (
            r"W^\top x + b",
            {"W": (4, 3), "x": (32, 4), "b": (3,)},
            "if the first axis of x is a batch, leave it out",
        ),
    ],
)
def test_help_names_the_fix(latex, shapes, help):
    assert help in failure(latex, shapes=shapes).help


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"shapes": {"Z": (3,)}}, "unknown-key"),
        ({"outputs": ["x"]}, "unknown-key"),
        ({"readings": {"no such question": "yes"}}, "unknown-key"),
        ({"readings": {"W x": "sideways"}}, "bad-option"),
        ({"shapes": {"W": (3, -1)}}, "bad-option"),
        ({"shapes": {"W": 3}}, "bad-option"),
        ({"roles": {"W": "weight"}}, "bad-option"),
        ({"outputs": "y"}, "bad-option"),
        ({"name": "f(); g"}, "bad-option"),
        ({"name": "np"}, "bad-option"),
    ],
)
def test_bad_options(options, code):
    assert failure("y = W x", **options).code == code


DOUBTFUL = [
    r"a \cdot b",
    r"\sum_i w_i x_i",
    r"\mathrm{LeakyReLU}(x)",
    r"1/2 x",
    r"h = \sigma(W x)",
    r"p_i = \sigma(\mathbf{z})_i",
    r"V \mathrm{softmax}(K^\top Q)",
    r"\mathrm{std}(x)",
    r"\exp(t \mathbf{A})",
    r"\|\mathbf{A}\|_1",
    r"\mathbb{E}[x y]",
    r"w \leftarrow w - b \\ b \leftarrow b - w",
]


@pytest.mark.parametrize("latex", DOUBTFUL)
def test_every_choice_can_be_taken_and_gives_other_code(latex):
    guesses = translator.translate(latex).assumptions
    assert guesses
    assert failure(latex, strict=True) == guesses[0]
    for guess in guesses:
        assert repr(guess.question) in guess.help
        settled = [translator.translate(latex, readings={guess.question: choice}) for choice in guess.choices]
        assert all(guess.question not in [other.question for other in each.assumptions] for each in settled)
        assert len({each.code() for each in settled}) == len(guess.choices)
    translator.translate(latex, readings={guess.question: guess.choices[0] for guess in guesses}, strict=True)


@pytest.mark.parametrize(
    "latex",
    [
        r"y = W x + b",
        r"\mathrm{softmax}(Q K^\top / \sqrt{d_k}) V",
        r"\log \sum_i e^{z_i}",
        r"h_t = z_t \odot h_{t-1} + \tanh(W x_t)",
    ],
)
def test_plain_formulas_carry_no_assumption(latex):
    assert translator.translate(latex).assumptions == ()


def test_a_reading_found_after_a_clash_is_an_assumption():
    formula = translator.translate("[A; B]", shapes={"A": (2, 5), "B": (3, 5)})
    assert formula.outputs[0].shape == (5, 5)
    assert [guess.choices[0] for guess in formula.assumptions] == ["first"]


def test_a_fault_of_ours_is_a_diagnostic(monkeypatch):
    monkeypatch.setattr("translator.formula.analyse", lambda *_: [][0])
    with pytest.raises(translator.TranslationError) as caught:
        translator.translate("y = x")
    assert caught.value.diagnostic.code == "internal"
    assert isinstance(caught.value.__cause__, IndexError)
