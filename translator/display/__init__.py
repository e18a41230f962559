"""Formulas as HTML: MathML, the table of symbols, and highlighted code."""

from __future__ import annotations

from translator.display import parts
from translator.meaning.analysis import Analysis
from translator.syntax import Macros


def formula_html(latex: str, macros: Macros | None, analysis: Analysis, code: str) -> str:
    body = [
        parts.stylesheet("formula.css"),
        parts.drawn(latex, macros, analysis) or "",
        parts.symbol_table(analysis),
        parts.remarks(analysis, macros),
        parts.function(analysis.program.name, code, code) if code else "",
    ]
    # The second and third classes keep a notebook's MathJax from typesetting the LaTeX in the code.
    return f'<div class="tex2tensor tex2jax_ignore mathjax_ignore">{"".join(body)}</div>'
