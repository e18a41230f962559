"""Text as converters and chats hand it over, and TeX as papers write it, reads as the tidy text does."""

import pytest
from syntax.sketch import refusal, sketch

from translator.syntax import parse, repair, to_latex

PASTED = {
    r"\frac{u\_{1}}{u\_2}": r"\frac{u_1}{u_2}",
    r"\sum\_i \theta\_i \mathbf{h}\_{t-1}": r"\sum_i \theta_i \mathbf{h}_{t-1}",
    r"\mathbb{E}\[x^\*\] \- 2": r"\mathbb{E}[x^*] - 2",
    r"y = \\frac{a}{b} \\\\ z = \\alpha": r"y = \frac{a}{b} \\ z = \alpha",
    r"\max\\{x, 0\\} \\, z": r"\max\{x, 0\} z",
    r"x &lt; 0 &amp; y": r"x < 0 & y",
    "```latex\na = 1\nb = 2\n```": "a = 1\nb = 2",
    "~~~\n$$y = 2 x$$\n~~~\n": "y = 2 x",
    "Here it is:\n```tex\ny = 2 x\n```": r"Here it is: \[ y = 2 x \]",
    "`y = 2 x`": "y = 2 x",
    "$`y = 2 x`$": "y = 2 x",
    "> $$\n> y = 2 x\n> $$": "y = 2 x",
    "[\ny = 2 x\n]": "y = 2 x",
    "[\r\na = 1\r\n]\r\n\r\n[\r\nb = 2\r\n]": "$$a = 1$$ $$b = 2$$",
    "[ y = 2 x ]": "y = 2 x",
    "[\ny ;=; \\exp!\\left( a , x \\right) + \\mathbf{h}*{t}\n]": r"y = \exp(a x) + \mathbf{h}_t",
    r"\max\left{ x, 0 \right}": r"\max\{x, 0\}",
    r"\mathrm { l o g } ( 1 0 u ) + 0 . 5 x ^ { 1 2 } + 1 e - 5": r"\log(10 u) + 0.5 x^{12} + 1e-5",
    r"\operatorname* { m a x } _ { i } \mathrm { F F N } ( x )": r"\max_i \mathrm{FFN}(x)",
    r"\mathrm{l n}(u) + \text{s o f t m a x}(u)": r"\ln(u) + \text{softmax}(u)",
}
NUMBERED = [
    "y = b    (3)",
    "y = b\t(3)",
    "y = b\n(12a)",
    r"y = b \qquad (A.1)",
    r"y = b \quad (*)",
    "(3) y = b",
    r"y = b \eqno(1)",
    r"$$y = b \leqno{(1.2)}$$",
]
NUMBERS = {
    "y = b, (3)": "y = b,",
    "0{,}5 + 3{,}14 + 0{,}001 + 1234{,}567": "0.5 + 3.14 + 0.001 + 1234.567",
    "y = 0,5 x": "y = 0.5 x",
    r"1{,}000{,}000 + 10\ 000 + 3.141\,59": "1000000 + 10000 + 3.14159",
    r"1.e-3 + 1./x + 2. \cdot x + 1e−3": r"1e-3 + 1/x + 2 \cdot x + 1e-3",
    r"\max(0,1-x) + A_{1{,}2}, i = 0,1": r"\max(0, 1 - x) + A_{1, 2}, i = 0, 1",
}
UNTIDY = {
    r"{\mathrm mean(r)} + \mathrm dx + W^\mathrm Tab": r"{\mathrm{mean}(r)} + \mathrm{d}x + W^{\mathrm{T}}ab",
    r"\raisebox{1pt}[0pt][0pt]{$x$} \parbox[t][2cm][c]{3cm}{$z$} \mathmakebox[1em][l]{w}": "x z w",
    r"a \ensurestackMath{\stackon[1pt]{=}{\scriptstyle\Delta}} b": "a := b",
    r"{\small \frac{a}{b}.}": r"\frac{a}{b}.",
    r"I\!R + 1\!\!1 + 1\hspace{-0.3em}1": r"\mathbb{R} + \mathbb{1} + \mathbb{1}",
    r"\epsilon_11_n": r"\epsilon_1 1_n",
    r"\begin{bmatrix} a && b \\ c && d \end{bmatrix}": r"\begin{bmatrix} a & b \\ c & d \end{bmatrix}",
    r"\sum_j \mid x_j \mid": r"\sum_j |x_j|",
    r"\text{Encoder} \quad z = f(x) \\ \text{Second step} & y = z && \text{one pass}": r"z = f(x) \\ y = z",
    r"\mathrm{GAE}(\gamma, 0): \quad A = r \caption[a]{Words}": "A = r",
    r"y = \textcolor{red}{a x} + x + {\color{blue} b}": "y = a x + x + b",
    r"{\color{blue} c} = 2 h \\ k = 3 c": r"c = 2 h \\ k = 3 c",
}
SAME = {**PASTED, **dict.fromkeys(NUMBERED, "y = b"), **NUMBERS, **UNTIDY}


@pytest.mark.parametrize("latex", SAME)
def test_it_reads_as_the_tidy_text(latex):
    assert sketch(latex) == sketch(SAME[latex])


@pytest.mark.parametrize(
    ("latex", "kept"),
    [
        (r"n\_heads + \text{max\_val}", "n _ h e a d s + 'max_val'"),
        (r"y = \log (2) + f (3)", "y = 'log' («2» + f («3»"),
        (r"y = x (1) + x (2)", "y = x («1» + x («2»"),
        ("[ a ] = [ b ]", "[«a» = [«b»"),
        ("y = [\na, b\n]", "y = [«a , b»"),
        (r"a = 1 \\, b = 2", "a = 1 break , b = 2"),
        (r"\text{minimize} \quad y = x", "'minimize' gap y = x"),
        (r"y = a \cdot \\ \text{scale} \\ z = 1", "y = a cdot break 'scale' break z = 1"),
        ("y = sin(ωt) + λx", "y = s i n («omega t» + lambda x"),
        ("K_{**}", "K_{* *}"),
    ],
)
def test_what_only_looks_untidy_is_kept(latex, kept):
    assert sketch(latex) == kept


@pytest.mark.parametrize(
    ("preamble", "latex", "tidy"),
    [
        (r"\newcommand\V[1][]{\ifthenelse{\equal{#1}{}}{V}{V_{#1}}}", r"\V + \V[s]", "V + V_s"),
        (r"\newcommand\V[1][]{V\ifx\relax#1\relax\else_{#1}\fi}", r"\V + \V[s]", "V + V_s"),
        (r"\newcommand\V[1]{V\if\relax\detokenize{#1}\relax\else_{#1}\fi}", r"\V{} + \V{s}", "V + V_s"),
        (r"\newcommand\V[1]{\ifstrempty{#1}{V}{V_{#1}}}", r"\V{} + \V{s}", "V + V_s"),
        (r"\newcommand\V[1]{\ifnum#1>1 V^{#1}\else V\fi}", r"\V{1} + \V{2}", "V + V^2"),
        (r"\NewDocumentCommand\p{O{p} r()}{#1\left(#2\right)}", r"\p(f(x)) \p[q](y)", "p(f(x)) q(y)"),
        (r"\NewDocumentCommand\D{m g}{\IfValueTF{#2}{#1/#2}{#1}}", r"\D{a} + \D{b}{c}", "a + b/c"),
        (r"\NewDocumentCommand\E{e{_}}{E\IfValueT{#1}{_{#1}}}", r"\E + \E_q", "E + E_q"),
    ],
)
def test_macros_that_test_their_arguments(preamble, latex, tidy):
    assert sketch(latex, preamble) == sketch(tidy)


def test_a_colour_that_alone_tells_symbols_apart_is_kept():
    latex = r"{\color{teal} a_t} = a_t / b \\ c = 1 - \textcolor{teal}{a_t}"
    assert sketch(latex) == "teal«a»_{t} = a_{t} / b break c = 1 - teal«a»_{t}"
    assert sketch(to_latex(parse(latex).items[:1])) == "teal«a»_{t}"


@pytest.mark.parametrize(
    "latex",
    ["mt ← β1 · mt−1", "𝑦 = (𝑥 − 𝜇)2", "softmax(QKT √dk )V", "L = − ∑ N i=1 yi log pi", "r = √(x2 + y2)"],
)
def test_a_pdf_that_lost_its_scripts_is_named(latex):
    found = refusal(latex)
    assert "PDF" in found.message and "LaTeX" in found.help


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        ("y = 1,5 x", "comma"),
        ("y = u + 2,75", "comma"),
        ("0{,}5 + 1{,}500", "comma"),
        ("1{,}000{,}5", "comma"),
        ("y = a x + b (3)", "equation's number"),
        ("x^{1 0}", "two numbers"),
    ],
)
def test_what_is_not_plain_is_refused(latex, cause):
    assert cause in refusal(latex).message


@pytest.mark.parametrize(
    ("latex", "mended"),
    [
        (r"E[\log(1 - D(x)]", r"E[\log(1 - D(x))]"),
        (r"y = \sigma(W x + b.", r"y = \sigma(W x + b)."),
        (r"\frac{(a + b}{2} + g(h(x", r"\frac{(a + b)}{2} + g(h(x))"),
        (r"a = f(x \\ b = 2 a", r"a = f(x) \\ b = 2 a"),
        ("y = f(x)) + 1", "y = f(x) + 1"),
        ("y = (a + b]", "y = (a + b)"),
        (r"y = \frac{a}{b.}", r"y = \frac{a}{b}"),
        ("y = a. + b", "y = a + b"),
        ("y = W.x", r"y = W\cdot x"),
        ("l_{i.j}", "l_{i,j}"),
        (r"y = 2 x\cdot", "y = 2 x"),
    ],
)
def test_a_misprint_is_an_error_whose_help_shows_the_repair(latex, mended):
    assert repair(latex).text == mended
    assert refusal(latex).help == f"did you mean {mended}"


@pytest.mark.parametrize("latex", ["y = a + b) c", "P(y = 1 | x", "y = (a, b]", r"\frac{a}{b", "y = 2 x"])
def test_no_repair_is_offered_unless_it_is_plain(latex):
    assert repair(latex) is None
