"""Defining macros, expanding them, and finding them in a paper."""

import pickle

import pytest
from syntax.sketch import refusal, sketch

from translator.syntax import parse, read_macros


@pytest.mark.parametrize(
    ("preamble", "latex", "expansion"),
    [
        (r"\newcommand{\x}{\mathbf{x}} \newcommand*\y{y}", r"\x + \y", r"\mathbf{x} + y"),
        (r"\newcommand{\f}[2]{#2 - #1}", r"\f{a + b}c \f<d><e>", "c - a + b e - d"),
        (r"\newcommand{\n}[2][2]{\|#2\|_{#1}}", r"\n{x} + \n[1]{y}", r"\|x\|_2 + \|y\|_1"),
        (r"\renewcommand{\vec}[1]{\mathbf{#1}}", r"\vec x", r"\mathbf{x}"),
        (
            r"\def\a{1} \providecommand{\a}{2} \providecommand{\b}{3} \providecommand{\pi}{4}",
            r"\a+\b\pi",
            r"1+3\pi",
        ),
        (r"\def\f#1#2{#1^#2} \def\g(#1,#2){#2/#1}", r"\f ab + \g(c,{d,e})", "a^b + {d,e}/c"),
        (r"\let\old\vec \renewcommand{\vec}[1]{\old{\mathbf{#1}}}", r"\vec x", r"\vec{\mathbf{x}}"),
        (r"\def\a{1} \let\b=\a \def\a{2}", r"\a + \b", "2 + 1"),
        (
            r"\let\e\epsilon \let\epsilon\varepsilon \let\varepsilon\e",
            r"\epsilon\varepsilon",
            r"\varepsilon\epsilon",
        ),
        (r"\DeclareMathOperator*{\amin}{arg\,min}", r"\amin_x", r"\arg\min_x"),
        (r"\DeclarePairedDelimiter\p{(}{)}", r"\p{a} \p*{b} \p[\big]{c}", "(a) (b) (c)"),
        (r"\DeclarePairedDelimiterX{\d}[2]{(}{)}{#1\delimsize\|#2}", r"\d*{P}{Q}", r"(P \| Q)"),
        (r"\NewDocumentCommand{\e}{s o m}{E\IfValueT{#2}{_{#2}}[#3]}", r"\e{x} \e*[p]{y}", "E[x] E_p[y]"),
        (
            r"\newenvironment{m}{\begin{bmatrix}}{\end{bmatrix}}",
            r"\begin{m} a \end{m}",
            r"\begin{bmatrix} a \end{bmatrix}",
        ),
        (r"\def\be{\begin{equation}} \def\ee{\end{equation}}", r"\be a \ee", "a"),
        (
            r"\def\dk{d_k} \let\bs\boldsymbol",
            r"\sqrt\dk + x_\dk + \hat\bs y",
            r"\sqrt{d_k} + x_{d_k} + \hat{\bm y}",
        ),
        (r"\newcommand{\tran}{^{\!\top\!}}", r"A_i\tran", r"A_i^\top"),
        (r"\def\x{\ifmmode x\else $y$\fi\xspace} \def\c#1{\csname #1\endcsname}", r"\x \c{pi}", r"x \pi"),
        (r"\def\m#1{\def\n##1{#1##1}}", r"\m{a} \n{b}", "a b"),
        (r"\def\n{\@ifstar{a}{b}} \def\c{\mathchoice{1}{2}{3}{4}}", r"\n* \n \c", "a b 1"),
        (r"\def\name{Layer Norm}", r"\text{\name}", r"\text{Layer Norm}"),
        (r"\def\gamma{g}", "γ", "γ"),
    ],
)
def test_definitions(preamble, latex, expansion):
    assert sketch(latex, preamble) == sketch(preamble + " " + latex) == sketch(expansion)


@pytest.mark.parametrize(
    ("latex", "usual"),
    [
        (
            r"\vx \vtheta \mW \mSigma \tX \gD \sS \evx",
            r"\bm x \bm\theta \bm W \bm\Sigma \mathsf X \mathcal D \mathbb S x",
        ),
        (r"\R \E \1", r"\mathbb R \mathbb E \mathbf 1"),
        (r"\norm{x}_2 \abs*{y} \floor{z}", r"\|x\|_2 |y| \lfloor z \rfloor"),
        (r"\softmax \argmax \sigmoid", r"\text{softmax} \arg\max \text{sigmoid}"),
    ],
)
def test_widespread_macros_need_no_definition(latex, usual):
    assert sketch(latex) == sketch(usual)


def test_a_definition_beats_the_usual_meaning():
    assert sketch(r"\E \R", r"\newcommand{\E}{e} \providecommand{\R}{r}") == "e r"


def test_definitions_that_only_draw_or_adjust_the_page_are_passed_over():
    preamble = r"""\renewcommand{\small}{\@setfontsize\small\@ixpt\@xpt} \def\label#1{oops}
        \newcommand{\widebar}[1]{\mathpalette\wide@bar{#1}} \def\a{a} \def\a@b{b}"""
    assert sketch(r"\small \widebar{x} \a \label{l}", preamble) == "bar«x» a"


def test_a_paper_is_searched_outside_comments_and_verbatim():
    paper = r"""\documentclass{article} 50\% \def\a{1} % \def\a{2}
        \iffalse \def\a{3} \fi \begin{verbatim} \def\a{4} \end{verbatim}

        Prose } with $ stray { marks. \newcommand{\b}{%
          5}"""
    assert sketch(r"\a + \b", paper) == "1 + 5"


@pytest.mark.parametrize(
    "broken", [r"\newcommand{\bad}{\frac{a}{b}", r"\newcommand{\bad}[x]{a}", r"\def\bad"]
)
def test_a_broken_macro_spoils_only_what_uses_it(broken):
    preamble = rf"\def\a{{1}} {broken} \newcommand{{\b}}{{2}}"
    assert sketch(r"\a + \b", preamble) == "1 + 2"
    assert r"definition of \bad" in refusal(r"\bad", preamble).message


def test_macros_are_layered_and_never_changed():
    base = read_macros(r"\def\a{1}")
    parsed = parse(r"\def\a{2} \def\b{3} \a", base)
    assert (set(base), set(parsed.macros)) == ({r"\a"}, {r"\a", r"\b"})
    assert [parse(r"\a", macros).items[0].text for macros in (base, parsed.macros)] == ["1", "2"]
    assert set(read_macros(r"\def\c{4}", base)) == {r"\a", r"\c"}
    assert pickle.loads(pickle.dumps(base)) == base


def test_errors_point_at_the_use_or_at_the_argument():
    preamble = r"\newcommand{\f}[1]{\oops + #1} \newcommand{\g}[1]{1 + #1}"
    for latex, marked in ((r"a + \f{x} + b", r"\f{x}"), (r"a + \g{x \oops} + b", r"\oops")):
        diagnostic = refusal(latex, preamble)
        assert latex[diagnostic.start : diagnostic.end] == marked
