import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import torch

import translator
from translator.cli import main
from translator.display import parts
from translator.documents import equation as equation_module
from translator.documents.report import report

PAPER = Path(__file__).parents[2] / "examples/paper"
BOX = r"""\begin{algorithm} \caption{Doubling} \label{alg:twice} \begin{algorithmic} \Require $a$
\State $s \gets a + 1$ \State $s \gets s^2$ \State \Return $s$ \end{algorithmic} \end{algorithm}"""


def run(source):
    namespace = {"__name__": "paper"}
    exec(compile(source.encode(), "paper.py", "exec"), namespace)
    return namespace


@pytest.mark.parametrize(("backend", "array"), [("numpy", np.asarray), ("torch", torch.from_numpy)])
def test_the_example_paper_gives_its_model(backend, array):
    module = run(translator.read(PAPER).code(backend))
    rng = np.random.default_rng(0)
    x, gamma, U, V, W, q = (rng.normal(size=s) for s in [(5, 4), 4, (6, 4), (6, 4), (4, 6), 4])
    normed = gamma * (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 0.1)
    H = x + (np.tanh(normed @ V.T) / (1 + np.exp(-normed @ U.T))) @ W.T
    weights = np.exp(H @ q / 2)

    arguments = {"x": x, "gamma": gamma, "U": U, "V": V, "W": W}
    np.testing.assert_allclose(module["block"](**{k: array(v) for k, v in arguments.items()}, epsilon=0.1), H)
    np.testing.assert_allclose(module["pool"](H=array(H), q=array(q)), weights @ H / weights.sum())


def test_functions_have_telling_and_distinct_names(tex):
    displays = [
        r"\mathrm{Scale}(x) = 2 x \label{eq:3}",
        r"y = 3 x \label{eq:hiddenState-update}",
        r"\alpha = 4 x \label{eqn:weights}",
        r"y = 5 x \label{eq:sum}",
        r"y = 6 x",
        r"\mathrm{Scale}(x) = 7 x \label{eq:rescale}",
    ]
    document = tex(r"\section{}".join(rf"\[ {display} \]" for display in displays))
    names = [equation.formula.name for equation in document.equations]
    assert names == ["scale", "hidden_state_update", "weights", "y", "y_eq5", "rescale"]
    module = run(document.code())
    assert [module[name](x=1.0) for name in names] == [2, 3, 4, 5, 6, 7]


def test_the_module_accounts_for_every_equation(tex):
    text = "\\[ y = 2 x \\label{eq:a} \\]\n\\[ \\int p(x) dx \\label{eq:b} \\]\n\\[ u \\in \\mathbb{R}^n \\]"
    source = tex(text + r" \[ \mathrm{GELU}(v) \]").code()
    assert "Equation 1 (eq:a), main.tex:1" in source
    assert re.search(r"# - Equation 2 \(eq:b\), main\.tex:2: .*integral", source)
    assert re.search(r"# - Equation 3, main\.tex:3: .*nothing to compute", source)
    assert re.search(r'"""Equation 4, main\.tex:3\n    Assumed: .*(?i:gelu)', source)


def test_the_papers_words_cannot_become_code(tex):
    text = '\\title{coding: rot13} \\[ y = 2 x \\label{a"""\nraise SystemExit} \\]'
    text += "\\[ \\int \\label{b\nraise SystemExit} \\]"
    document = tex(text)
    assert run(document.code())[document.equations[0].formula.name](x=1.0) == 2


def test_a_fault_of_ours_stops_one_equation_only(tex, monkeypatch):
    translate = equation_module.translate_in_context

    def faulty(latex, *rest):
        return translate(latex, *rest) if "y" in latex else 1 / 0

    monkeypatch.setattr(equation_module, "translate_in_context", faulty)
    broken, sound = tex(r"\[ z = 3 u \] \[ y = 2 x \]").equations
    assert broken.error.diagnostic.code == "internal"
    assert "ZeroDivisionError" in str(broken.error) and sound.formula.compile()(x=1.0) == 2


def test_an_equation_that_one_back_end_refuses_stays_in_the_others(write, capsys):
    settings = {"s.toml": "[equations.1]\nroles = { f = 'function' }"}
    path = write({"a.tex": r"\[ \mathbf{g} = \nabla_{\mathbf{x}} f(\mathbf{x}) \] \[ z = 2 u \]"} | settings)
    document = translator.read(path, settings=path.with_name("s.toml"))
    gradient = run(document.code("torch"))["g"](x=torch.tensor([1.0, 3.0]), f=lambda x: (x**2).sum(-1))
    assert gradient.tolist() == [2, 6]
    assert run(document.code())["z"](3.0) == 6 and "NumPy cannot differentiate f" in document.code()
    for backend, count in (("numpy", 1), ("torch", 2)):
        main(["--file", str(path), "--settings", str(path.with_name("s.toml")), "--backend", backend])
        assert f"{count} of 2 equations" in capsys.readouterr().err


def test_the_report_shows_every_equation_and_stands_alone():
    page = report(translator.read(PAPER), "torch", checks=True, optimize=True)
    articles = re.findall("<article.*?</article>", page, re.S)
    assert len(articles) == 7 and all("<math" in article for article in articles)
    assert "A Gated Block for Classifying Sets" in page and "<h2>Pooling</h2>" in page
    assert "model.tex:4" in articles[0] and "torch" in articles[0] and "inequality" in articles[-1]
    assert not re.search(r"<script|<link|src=|url\(|@import|href=\"[^#]", page)
    for math in re.findall("<math.*?</math>", page):
        ElementTree.fromstring(math)


@pytest.mark.parametrize(
    ("latex", "brackets"),
    [(r"y = \lfloor x \rceil", "⌊⌉"), (r"x \in [0, 1)", "[)"), (r"x \in (0, 1]", "(]")],
)
def test_unlike_brackets_are_drawn(latex, brackets):
    signs = [sign.text for sign in ElementTree.fromstring(parts.drawn(latex, None)).findall(".//{*}mo")]
    assert "".join(sign for sign in signs if sign in "⌊⌉[]()") == brackets


def test_an_equation_that_cannot_be_drawn_is_shown_as_latex(tex, monkeypatch):
    monkeypatch.setattr(parts, "mathml", lambda *_: 1 / 0)
    page = report(tex(r"\[ y = 2 x \]"), "numpy", True, True)
    assert '<pre class="source">y = 2 x</pre>' in page and "<math" not in page


def test_the_papers_words_cannot_become_markup(tex):
    tag = "<img src=x>"
    text = rf"""\title{{{tag}}} \section{{{tag}}} \[ y = 2 x \label{{{tag}}} \] \[ \text{{{tag}}} \le 1 \]
        \[ \unknown {tag} \] \[ z = \text{{{tag}}}(u) \] \input{{{tag}}}"""
    with pytest.warns(UserWarning, match="left out"):
        page = report(tex(text), "numpy", checks=True, optimize=True)
    assert "<img" not in page and "&lt;img" in page


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (r"We define the loss as \[ L = (a + b)^2 \]", "definition"),
        (r"\appendix \section{Details} The layer computes \[ y = 2 x \]", "definition"),
        (r"Expanding, \[ (a + b)^2 = a^2 + 2 a b + b^2 \]", "derivation"),
        (r"\begin{proof} Let \[ y = 2 x \] \end{proof}", "derivation"),
        (r"\appendix \section{Proofs} \subsection{First part} Let \[ y = 2 x \]", "derivation"),
        (r"Substituting $x$ into (3) gives \[ y = 2 x \]", "derivation"),
        (r"\[ y = 2 (x + x) + 1 = 2 x + 2 x + 1 = 4 x + 1 \]", "derivation"),
        (r"For any scale it holds that \[ y = 2 x \]", "derivation"),
        (r"\[ f(a x + b) = a g(x) \]", "derivation"),
        (r"\[ \mathbf{q}^\top \mathbf{k} = 2 x \] and thus the scores agree.", "derivation"),
        (r"\appendix \section{Analysis} Thus the layer is \[ y = \tanh(W x) \]", "definition"),
        (r"The neighbours are \[ N_i = \{ j \mid d_{ij} < r \} \]", "definition"),
        (r"The state is \[ h(t) = f(W h(t - 1) + x(t)) \]", "definition"),
        (r"We minimise \[ -\log p(y) \propto (y - m)^2 \]", "definition"),
        (r"The energy is \[ \mathcal{E}(w) = (w - 1)^2 \]", "definition"),
        (r"We define \[ a \le b \]", "statement"),
        (r"\[ x \in \mathbb{R}^n \]", "statement"),
    ],
)
def test_the_kind_of_an_equation(tex, text, kind):
    assert [equation.kind for equation in tex(text).equations] == [kind]


def test_a_name_that_was_cut_in_two_is_whole(tex):
    (equation,) = tex(r"\[ \mathrm{Rete}\mathrm{ntion} (x) = 2 x \]").equations
    assert equation.formula.name == "retention"


def test_the_report_shows_the_arithmetic_that_a_helper_took_over():
    hidden = 'def f(x):\n    "f"\n    return _fast(x)\n'
    page = parts.function("f", hidden, "", lambda: 'def f(x):\n    "f"\n    return 2 * x\n')
    assert "return 2 * x" in re.sub("<[^>]*>", "", page) and "does this in _fast" in page


def test_a_box_is_found_where_it_was_typed_with_its_context(tex):
    document = tex(
        r"""\SetKwInOut{Given}{Input} \newcommand{\place}{%
        \begin{algorithm} \Given{$x$} $y \gets W x$ \label{line:a} \;
        \caption{A} \label{alg:a} \end{algorithm}} \place Here $W \in \mathbb{R}^{m \times n}$.
        \begin{figure} \begin{algorithmic} \FOR{$i$} \STATE $z$ \end{algorithmic} \end{figure}"""
    )
    first, broken = document.algorithms
    assert (first.line, first.label, broken.line, broken.label) == (2, "alg:a", 4, None)
    assert any("W" in snippet.latex for snippet, _ in first._source.setting.context)
    assert broken.error.diagnostic.code == "malformed" and "Algorithm 2, main.tex:4" in document.code()
    assert 'id="algorithm-2"' in report(document, "numpy", checks=True, optimize=True)


@pytest.mark.parametrize(
    "new",
    [
        r"\[ \min_{\mathbf{w}} \|X \mathbf{w} - \mathbf{y}\|^2 \label{eq:loss} \]",
        r"\[ h_0 = 0, \quad h_t = \tanh(h_{t-1} + x_t) \label{eq:loss} \]",
        r"\[ z = \tanh(2 (u + 1) \label{eq:loss} \]",
        BOX.replace("alg:twice", "alg:loss"),
    ],
    ids=["objective", "loop", "misprint", "box"],
)
def test_what_an_earlier_release_refused_yields_a_contested_name(tex, new):
    def names(text):
        document = tex(text)
        return [equation.formula.name for equation in (*document.algorithms, *document.equations)]

    assert names(new) == ["loss"]
    first, second = names(new + r"\section{} \[ \mathrm{Loss}(v) = 2 v \]")
    assert second == "loss" != first


def test_a_label_does_not_name_an_objective_as_its_minimiser(tex):
    (equation,) = tex(
        r"\[ w^* = \arg\min_{\mathbf{w}} \|X \mathbf{w} - \mathbf{y}\|^2 \label{eq:best} \]"
    ).equations
    assert equation.formula.name == "best_objective"


def test_a_box_is_in_every_output(write, tmp_path, capsys):
    paper = str(write({"main.tex": r"\documentclass{article} \begin{document}" + BOX + r"\end{document}"}))

    def printed(*flags):
        assert main(["--file", paper, *flags]) == 0
        return capsys.readouterr().out

    assert re.search(r"A1 +main.tex:1 +alg:twice +definition +twice\(a\)", printed("--list"))
    assert run(printed())["twice"](a=3.0) == 16
    printed("--html", str(tmp_path / "report.html"))
    assert 'id="algorithm-1" class="translated"' in (tmp_path / "report.html").read_text(encoding="utf-8")
    (record,) = json.loads(printed("--json"))["algorithms"]
    assert (record["label"], record["name"], record["inputs"]) == ("alg:twice", "twice", ["a"])
    assert run(printed("--algorithm", "alg:twice"))["twice"](a=3.0) == 16
