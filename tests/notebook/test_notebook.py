import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

import translator
from translator.display.parts import drawn

TOUR = Path(__file__).parents[2] / "examples/notebook/tour.ipynb"


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    instance = InteractiveShell.instance()
    instance.run_line_magic("load_ext", "translator")
    yield instance
    instance.restore_sys_module_state()
    InteractiveShell.clear_instance()


def test_the_example_notebook_runs(shell, monkeypatch):
    monkeypatch.chdir(TOUR.parent)
    for cell in json.loads(TOUR.read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            shell.run_cell("".join(cell["source"])).raise_error()
    Q, K, V, attended = (shell.user_ns[name] for name in ("Q", "K", "V", "attended"))
    weights = np.exp(Q @ K.T / np.sqrt(8))
    np.testing.assert_allclose(attended, weights @ V / weights.sum(1, keepdims=True))


def test_the_magic_takes_latex_on_its_line_and_shows_the_formula(shell):
    shell.user_ns["x"] = "not for the options"
    with capture_output() as captured:
        shell.run_cell(
            "%%tex2tensor --name f --backend torch --shape \\hat{x}=3\ny = 2 \\hat{x}"
        ).raise_error()
    assert shell.user_ns["f"](torch.ones(3)).tolist() == [2, 2, 2]
    assert "(…, 3)" in captured.outputs[0].data["text/html"]


def test_the_magic_defines_a_layer(shell):
    shell.run_cell_magic("tex2tensor", "--module --name Layer --shape 'W=m n'", "y = W x")
    assert shell.user_ns["Layer"](m=3, n=4)(torch.ones(5, 4)).shape == (5, 3)


def test_the_magic_defines_an_optimizer(shell):
    shell.run_cell_magic("tex2tensor", "--optimizer --name Descent", r"\theta_t = \theta_{t-1} - \eta g_t")
    weight = torch.ones(3, requires_grad=True)
    weight.grad = torch.tensor([1.0, 2.0, 4.0])
    shell.user_ns["Descent"]([weight], eta=0.5).step()
    assert weight.tolist() == [0.5, 0, -1]


def test_the_magic_reads_in_a_papers_context(shell, capsys):
    shell.run_cell_magic(
        "tex2tensor", f"--file '{TOUR.parent.parent / 'paper'}' --explain", r"u = \Gate(\vect{x})"
    )
    assert "model.tex" in capsys.readouterr().out and callable(shell.user_ns["u"])


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("%%tex2tensor\ny = \\alhpa x", "error[unknown-command]"),
        ("import translator; translator.translate('x^2^3')", "error[malformed]"),
        ("%%tex2tensor --backend fortran\ny = x", "fortran"),
        ("%%tex2tensor --name 'f\ny = x", "quotation"),
    ],
)
def test_an_error_shows_without_a_traceback(shell, capsys, cell, message):
    assert not shell.run_cell(cell).success
    shown = "".join(capsys.readouterr())
    assert message in shown and "Traceback" not in shown and ".py" not in shown


def test_each_symbols_shape_stands_under_it():
    html = translator.translate(r"y = W^\top x + b", shapes={"W": "n m"})._repr_html_()
    math = ElementTree.fromstring(re.search("<math.*</math>", html)[0])
    captions = {"".join(symbol.itertext()) for symbol in math.iter("munder")}
    assert captions == {"y(…, m)", "W⊤(n, m)ᵀ", "x(…, n)", "b(m,)"}
    assert html.index("<math") < html.index("<table") < html.index("<pre")


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\mathbf{x} \bm\alpha \mathcal{L} \mathcal{A} \mathbb{R} \mathbf{1} \lambda \Sigma", "𝐱𝜶ℒ𝒜ℝ𝟏λΣ"),
        (r"\sum_{i=1}^n \|x_i\|^2 \ll \sqrt[3]{a}", "∑i=1n‖xi‖2≪a3"),
        (r"\begin{cases} -1 & a < b \\ \text{x\&y} & a \ge b \end{cases}", "{−1a<bx&ya≥b"),
        (r"\underbrace{\hat{a}}_{n} \binom{n}{k}", "aˆ⏟n(nk)"),
    ],
)
def test_mathml_is_well_formed_and_has_every_glyph(latex, text):
    assert "".join(ElementTree.fromstring(drawn(latex, None)).itertext()) == text
