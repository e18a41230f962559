"""What each construct becomes in the surface tree."""

import pytest
from syntax.sketch import sketch

from translator.syntax import parse, to_latex

SYMBOLS = {
    r"y = W^\top x + b": "y = W^{top} x + b",
    r"\alpha \varepsilon \Sigma \ell \varGamma \upmu": "alpha varepsilon Sigma ell Gamma mu",
    r"2x + 0.5 - .25 + 1e-6 + 3E4": "2 x + 0.5 - 0.25 + 1e-6 + 3e4",
    r"1\mathrm{e}{-5} + 1e{-5} + 1\text{e-}5 + 2e^x": "1e-5 + 1e-5 + 1e-5 + 2 e^{x}",
    r"10{,}000 + 10\,000 + 2\,x": "10000 + 10000 + 2 x",
    "10,000 + f(1,100)": "10000 + f («1 , 100»",
    r"x \geq": "x >=",
    "x = 1.": "x = 1 .",
    r"1...n, 1..n, a \cdots b, a \cdot\cdot\cdot b, a . . . b": (
        "1 dots n , 1 dots n , a dots b , a dots b , a dots b"
    ),
    r"a := b =: c \coloneqq d \triangleq e {:}= f": "a := b =: c := d := e := f",
    r"a <= b >= c != d == e -> f": "a <= b >= c != d = e to f",
    r"n!= 6": "n ! = 6",
    r"a \not= b \not\in c \not\le d": "a != b notin c relation d",
    r"a \stackrel{\text{def}}{=} b \overset{\Delta}{=} c \overset{(\eqref{x}\odd)}{\le} d": (
        "a := b := c <= d"
    ),
    r"a \xrightarrow[x]{\text{iid}} b": "a to b",
    r"a \bmod n + b \pmod{m}": "a mod n + b («mod m»",
    r"A \mathbin{@} B \ast C \div D": "A @ B * C / D",
    r"step\_num": "s t e p _ n u m",
}
FONTS = {
    r"\mathbf{x} \bm y {\bf z} \textbf{w} \boldsymbol\mu": "bold:x bold:y bold:z bold:w bold:mu",
    r"\mathcal{L} \mathbb R \mathds{1} \mathfrak g \mathsf{T} \mathrm d \mathit{x}": (
        "cal:L bb:R bb:1 frak:g sans:T roman:d x"
    ),
    r"\bm{\mathcal{X}} \mathcal{\bm X} \boldsymbol{\mathit{a}} \mathbf{\mathrm{a}}": (
        "cal:X cal:X bold:a bold:a"
    ),
    r"\rm{soft}\max(QK) \bf a \\ b": "'softmax' («Q K» bold:a break b",
    r"\mathrm{Atten}&\mathrm{tion}(X) = {\rm l1\_{ratio}}": "'Attention' («X» = 'l1_ratio'",
    r"{\bf a} b {\cal D} c": "bold:a b cal:D c",
    r"\mathbf{Wx} + \mathbf{QK}^T": "bold:W bold:x + bold:Q bold:K^{T}",
    r"\mathbf{x_i} + \mathbf{\hat{D}}": "bold:x_{i} + hat«bold:D»",
    r"\mathbf{x_i}^T": "group«bold:x_{i}»^{T}",
    r"\mathrm{head_i} + {\rm margin} + \mathit{lr} + \mathrm{kl\_div}": (
        "'head'_{i} + 'margin' + 'lr' + 'kl_div'"
    ),
    r"\mathrm{top-k} + \mathrm{a-b} + \mathrm{d x}": "'top-k' + roman:a - roman:b + roman:d roman:x",
    r"\operatorname{E} \operatorname*{\mathbf{soft}max} \operatorname{Top-K}": "roman:E 'softmax' 'Top-K'",
    r"\arg\max_i \mathrm{arg\,max}_i \text{arg max}_i \operatorname*{arg\,max}_i": " ".join(
        ["'argmax'_{i}"] * 4
    ),
    r"\underset{i}{\arg\min} \arg\underset{i}{\min} \mathop{\arg\min}\limits_i": " ".join(
        ["'argmin'_{i}"] * 3
    ),
}
TEXT = {
    r"\text{max\_val} \text{vec1} \text{const.} \text{stride[0]}": "'max_val' 'vec1' 'const.' 'stride[0]'",
    r"a \text{, where } b \text{ and } c \text{ for } d \text{ s.t. } e": "a , where b and c for d st e",
    r"c \text{ for all } d": "c forall d",
    r"\text{where head}_i": "where 'head'_{i}",
    r"x \text{ is the sigmoid, and } y \text{ otherwise.}": "x 'is the sigmoid' , and y otherwise .",
    r"\text{if $x > 0$ or \(y\)}": "if x > 0 or y",
    r"W_{\text{if}} + b_{\mathrm{or}} + W_{if}": "W_{'if'} + b_{'or'} + W_{i f}",
    r"y = x, where x > 0": "y = x , where x > 0",
    r"{\rm for\ all}\ i": "forall i",
    r"\text{softmax(}x\text{)} \text{-} \text{12}": "'softmax' («x» - roman:12",
    r"\text{손실} + \text{coûte} + \text{α}": "'손실' + 'coûte' + roman:alpha",
    r"\mbox{\small\textbf{out}} \scalebox{0.8}{$a + b$}": "'out' a + b",
    r"Let $x = 1$, where $y = 2$.": "x = 1 display , where display y = 2 display .",
}
STRUCTURE = {
    r"x_i^2 + x^2_i + x'' + x_i' + x'_i + f'^2": (
        "x_{i}^{2} + x_{i}^{2} + x^{prime prime} + x_{i}^{prime} + x_{i}^{prime} + f^{prime 2}"
    ),
    r"x^{'} + x^{\prime} + x_{i}^{} + W{}^\top + W{^\top}": (
        "x^{prime} + x^{prime} + x_{i} + W^{top} + W^{top}"
    ),
    r"h_0 + b_ix + k^+ + z^- = v^\frac32": "h_{0} + b_{i} x + k^{+} + z^{-} = v^{frac«3 ; 2»}",
    r"x_\text{new} + \hat\mathbf x + \mathbf\hat{x}": "x_{'new'} + hat«bold:x» + hat«bold:x»",
    r"{w}_{1} {x_i}^2 {a + b} {} {{c}}": "w_{1} group«x_{i}»^{2} group«a + b» c",
    r"\frac 3 m \dfrac12 {p + 1 \over q} {n \choose k}": (
        "frac«3 ; m» frac«1 ; 2» frac«p + 1 ; q» binom«n ; k»"
    ),
    r"\left( a \over b \right) \textcolor{red}{a \over b} c": "(«frac«a ; b»» frac«a ; b» c",
    r"A^{-1}{}^T + W^Q_i{}^T + x_i{}^2": "group«A^{- 1}»^{T} + group«W_{i}^{Q}»^{T} + x_{i}^{2}",
    r"\sqrt m \sqrt[3]{x} \sqrt(a + b)": "root«m» root3«x» root«a + b»",
    r"\widehat{m_t} \overline{x} \overset{\sim}{y}": "hat«m_{t}» bar«x» tilde«y»",
    r"\mathcal<H>_<b,t,:> + \frac<\hat<x>><2>": "cal:H_{b , t , :} + frac«hat«x» ; 2»",
    r"\overset{n}{\underset{i=1}{\sum}} x": "sum_{i = 1}^{n} x",
    r"\sum\limits_{\substack{i=1 \\ i \ne j}}": "sum_{i = 1 , i != j}",
    r"\sum_{\begin{subarray}{l} i, \\ j \end{subarray}}": "sum_{i , j}",
    r"\underbrace{W}_{m \times n}^\top \overbrace{x}^\text{in}": "brace«W ; m times n»^{top} brace«x ; 'in'»",
    r"\underbrace{a}_{\odd{(} \bf} b \underbrace{c}_{x^1^2} \underbrace{d}": (
        "brace«a ; » b brace«c ; » brace«d ; »"
    ),
    r"\textcolor{red}{a + b} c {\color{red} a + b} c \boxed{a + b}^2": "a + b c a + b c group«a + b»^{2}",
}
DELIMITERS = {
    r"\left( a \right) \bigl[ b \bigr] \{ c \} \langle d \rangle": "(«a» [«b» {«c» <«d»",
    r"\lfloor a \rfloor \lceil b \rceil \llbracket c \rrbracket f()": "floor«a» ceil«b» [[«c» f («»",
    r"{\bigl (} a {\bigr )} \big{(} b \big{)} \textcolor{red}{(} c \textcolor{red}{)}": "(«a» («b» («c»",
    r"\left< a, b \right> + <c, d> + x^{<t>} + y_{<t}": "<«a , b» + <«c , d» + x^{<«t»} + y_{< t}",
    r"a < b, c > d": "a < b , c > d",
    r"\mid a - b \mid + \left\lfloor x \right\rceil": "|«a - b» + round«x»",
    r"t \in [0, 1)": "t in [)«0 , 1»",
    r"[a \quad b] + [a + \quad b]": "[«a , b» + [«a + b»",
    "|1 - |t||": "|«1 - |«t»»",
    "||a| - |b||": "|«|«a» - |«b»»",
    "|a||b| + |a|b|c|": "|«a» |«b» + |«a» b |«c»",
    "|2|x| - 1|": "|«2 |«x» - 1»",
    "a|b| - c|d|": "a |«b» - c |«d»",
    "|-x|": "|«- x»",
    r"||x||_2^2 + \left|\left| y \right|\right| + ||a||||b||": "||«x»_{2}^{2} + ||«y» + ||«a» ||«b»",
    r"\|x - \|y\| z\| + \lVert x \| + \|\cdot\|": "||«x - ||«y» z» + ||«x» + ||«cdot»",
    r"p(y|x) + p(y \lvert x) + p\left(y \middle| x\right)": " + ".join(["p («y mid x»"] * 3),
    r"p(a \mid b \mid c) + \mid x \mid": "p («a mid b mid c» + |«x»",
    r"\{x | |x| < 1\}": "{«x mid |«x» < 1»",
    r"E_{x|y, z|w}": "E_{x mid y , z mid w}",
    r"D(P||Q) + D(P \| Q)": "D («P parallel Q» + D («P parallel Q»",
    r"[a \| b \| c] + [a \|b\| c]": "[«a parallel b parallel c» + [«a ||«b» c»",
    "[a || b || c] + (a |b| c |d| e)": "[«a parallel b parallel c» + («a |«b» c |«d» e»",
    r"\Vert_{k=1}^K h_k": "parallel_{k = 1}^{K} h_{k}",
    r"\left. f \right|_{x=0}": "f mid_{x = 0}",
}
ENVIRONMENTS = {
    r"\begin{pmatrix} a & b \\ c & d \\ \end{pmatrix}": "matrix«a & b // c & d»",
    r"\begin{bmatrix*}[r] a \quad -b \end{bmatrix*}": "matrix«a & - b»",
    r"\pmatrix{a & b \cr c & d}": "matrix«a & b // c & d»",
    r"\left\{ \begin{matrix} & a && x > 0 \\ & b && p \end{matrix} \right\}": "cases«a & x > 0 // b & p»",
    r"\left[ \begin{array}{c} a > 0 \\ b > 0 \end{array} \right]": "[«a > 0 , b > 0»",
    r"\begin{bmatrix}[1.5] a & b \end{bmatrix}": "matrix«a & b»",
    r"\begin{pmatrix}[c|c] a & b \end{pmatrix}": "matrix«a & b»",
    r"\begin{pmatrix}[2] & b \end{pmatrix}": "matrix«[«2» & b»",
    r"\begin{vmatrix} a \\ b \end{vmatrix}": "|«matrix«a // b»»",
    r"\left[{\begin{array}{c|c} a & b \\ \hline -c & d \end{array}}\right]^T": "matrix«a & b // - c & d»^{T}",
    r"\det(\begin{bmatrix} a \end{bmatrix})": "'det' («matrix«a»»",
    r"\left| \begin{matrix} a & b \end{matrix} \right|": "|«matrix«a & b»»",
    r"\begin{bmatrix} a & \dots & b \\ \vdots \\ c & & d \end{bmatrix}": (
        "matrix«a & dots & b // dots // c &  & d»"
    ),
    r"\left( \begin{array}{l} a \\ + b \end{array} \right)": "(«a + b»",
    r"\begin{cases} a, & \text{if } x > 0 \\[2pt] b & \text{else} \end{cases}": (
        "cases«a , & if x > 0 // b & otherwise»"
    ),
    r"\begin{dcases*} a & if $x > 0$ \\ b & otherwise \end{dcases*}": "cases«a & if x > 0 // b & otherwise»",
    r"\begin{cases} a \quad x > 0 \\ |b| \quad -x > 0 \end{cases}": "cases«a & x > 0 // |«b» & - x > 0»",
    r"\left\{ {\begin{array}{ll} a & p \\ b & q \end{array}} \right. + c": "cases«a & p // b & q» + c",
    r"\begin{cases} \begin{aligned} a & p \\ b & q \end{aligned} \end{cases}": "cases«a & p // b & q»",
    r"\begin{cases} 1 & \begin{aligned} a \\ + b \end{aligned} \end{cases}": "cases«1 & a + b»",
    r"\begin{cases} \begin{aligned} &a \\ &+ b \end{aligned} & p \end{cases}": "cases«a + b & p»",
    r"\left. \begin{aligned} a &= 1 \\ b &= 2 \end{aligned} \right\}": "a = 1 break b = 2",
    r"\begin{align*} a &= b & c &= d \\ &\quad + e \end{align*}": "a = b gap c = d break + e",
    r"\begin{eqnarray} a &=& b \end{eqnarray} \begin{alignat}{2} c &= d \end{alignat}": "a = b display c = d",
    r"\begin{aligned}[t] y &= \left( a \right. \\ &\left. + b \right) \end{aligned}": "y = («a + b»",
    r"\begin{aligned} [a] &= b \\ [c] &= d \end{aligned}": "[«a» = b break [«c» = d",
    r"{\displaystyle {\begin{aligned}a&=b\\c&=d\end{aligned}}}": "a = b break c = d",
    r"a = b, \qquad c = d \;\;\; e = f \, g \hspace{2cm} h": "a = b , gap c = d gap e = f g gap h",
    "$$a = b$$\n\\[c = d\\]\n\ne = f": "a = b display c = d display e = f",
    "\\begin{align}\na &= b\n\n+ c\n\\end{align}": "a = b + c",
    "a = b\n\\hat{c}_t = d\n+ e\nf": "a = b gap hat«c»_{t} = d + e f",
    "a = b\n\\Delta W = d": "a = b gap Delta W = d",
    "$$a = b\nc = d$$": "a = b c = d",
    "a = b\n\\sum_i x_i = d": "a = b sum_{i} x_{i} = d",
}
CASES = SYMBOLS | FONTS | TEXT | STRUCTURE | DELIMITERS | ENVIRONMENTS


@pytest.mark.parametrize("latex", CASES)
def test_the_tree(latex):
    assert sketch(latex) == CASES[latex]


@pytest.mark.parametrize("latex", [latex for latex in CASES if "display" not in CASES[latex]])
def test_printed_latex_reads_back_as_the_same_tree(latex):
    assert sketch(to_latex(parse(latex).items)) == CASES[latex]


@pytest.mark.parametrize(
    ("latex", "tidy"),
    [
        (r"{\bf W}_{ i , j }^{\intercal}", r"\mathbf{W}_{i,j}^\top"),
        (r"\bm\mu^{\prime}+{\rm lr}\cdot-x", r"\boldsymbol{\mu}' + \text{lr} \cdot -x"),
        (r"\left\Vert{x}\right\Vert_{2}", r"\|x\|_2"),
        (r"f\left(x,y\right)\leqslant\dfrac{1}{n}", r"f(x, y) \le \frac{1}{n}"),
    ],
)
def test_printed_latex_is_tidy(latex, tidy):
    assert to_latex(parse(latex).items) == tidy


@pytest.mark.parametrize(
    ("untidy", "tidy"),
    [
        ("\ufeffy\u00a0=\u2009W\u200bx\r\n", "y = W x"),
        ("a % remark\r+ b % ends in \\", "a + b"),
        ("𝐲 = 𝐖ᵀ𝑥 − 𝛃", r"\mathbf{y} = \mathbf{W}^T x - \bm\beta"),
        (
            "x ∈ ℝⁿ, ℒ ≔ 𝔼‖γ ⊙ x̂ − ŷ‖₂²",
            r"x \in \mathbb{R}^n, \mathcal{L} := \mathbb{E} \|\gamma \odot \hat x - \hat y\|_2^2",
        ),
        (
            "∑ᵢ₌₁ⁿ xᵢ⁻¹ · √λ + ½ µ′ ≠ 𝟙",
            r"\sum_{i=1}^n x_i^{-1} \cdot \sqrt\lambda + \frac12 \mu' \ne \mathbb{1}",
        ),
        ("W^⊤ \\left⟨ a，b \\right⟩ ϵ ε", r"W^\top \langle a, b \rangle \epsilon \varepsilon"),
        (r"\begin{equation}\label{a_b}\small y \kern-2pt = \phantom{-} x\,\tag*{3}\end{equation}", "y = x"),
        (r"\( \smash[b]{y} \mathrel{=} \! x \addtocounter{equation}{1}\tag{\theequation} \)", "y = x"),
    ],
)
def test_spellings_agree(untidy, tidy):
    assert sketch(untidy) == sketch(tidy)


def test_letters_are_tight_only_as_typed():
    def tight(latex):
        return [item.tight for item in parse(latex).items]

    assert tight("lr2x W {x}y") == [False, True, True, True, False, False, False]
    assert tight(r"\def\W{W}\def\lr{lr} \W\lr") == [False, False, True]


@pytest.mark.parametrize(
    "part",
    [
        r"\mathbf{W}_{ij}^\top",
        r"\frac{a}{\sqrt[3]{b}}",
        r"\left( a \right)",
        r"\hat<x>",
        r"\text{out}",
        r"\operatorname{tr}",
        r"\begin{pmatrix} a \end{pmatrix}",
        r"\norm{x}",
        "||x||",
        "𝐱ᵢ",
    ],
)
def test_an_item_spans_its_own_text(part):
    latex = f"1 + {part} + 2"
    span = parse(latex).items[2].span
    assert latex[span.start : span.end] == part
