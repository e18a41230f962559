"""The pieces of HTML that a notebook's display and a paper's report share."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from html import escape
from importlib.resources import files

from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from translator.diagnostics import Diagnostic, TranslationError
from translator.display.mathml import Caption, mathml
from translator.limits import stack_room
from translator.meaning.analysis import Analysis, Symbol, shape_text
from translator.python_trees import module_tree
from translator.syntax import Macros, parse, to_latex, tree

_CITATION = re.compile(r"(from .+?:\d+: )([^…]+)", re.S)


@cache
def stylesheet(name: str) -> str:
    return f"<style>{files('translator.display').joinpath(name).read_text(encoding='utf-8')}</style>"


def drawn(latex: str, macros: Macros | None, analysis: Analysis | None = None) -> str | None:
    """The formula as MathML, with `analysis`'s shapes under its symbols; None if it cannot be parsed."""
    with stack_room():
        try:
            items = parse(latex, macros).items
        except TranslationError:
            return None
        return f'<div class="math">{mathml(items, latex, _shapes(analysis) if analysis else None)}</div>'


def _shapes(analysis: Analysis) -> Caption:
    """Captions each symbol where it first stands."""
    seen: set[str] = set()

    def caption(items: tree.Run) -> str | None:
        *head, last = items
        spellings = [last]
        if isinstance(last, tree.Scripted):
            # Without a power or a transpose, then without indices.
            bare = [replace(last, sup=None)] * bool(last.sub and last.sup) + [last.base]
            spellings = [*bare, last] if _is_transposed(last) else [last, *bare]
        for spelling in spellings:
            try:
                symbol = analysis.symbol(to_latex((*head, spelling)))
            except KeyError:
                continue
            if symbol.name in seen or symbol.role in ("function", "size", "index"):
                return None
            seen.add(symbol.name)
            shape = shape_text(symbol).replace("...", "…") + "ᵀ" * _is_transposed(last)
            return shape if symbol.rank else "scalar"
        return None

    return caption


def _is_transposed(item: tree.Item) -> bool:
    mark = item.sup[-1] if isinstance(item, tree.Scripted) and item.sup else None
    return isinstance(mark, tree.Sign | tree.Letter) and mark.text in ("top", "T")


def symbol_table(analysis: Analysis) -> str:
    head = "".join(f"<th>{title}</th>" for title in ("symbol", "role", "shape", "why"))
    rows = "".join(_row(symbol, symbol in analysis.outputs) for symbol in analysis.symbols)
    return f'<table class="symbols"><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table>'


def _row(symbol: Symbol, is_output: bool) -> str:
    role = "result" if is_output else symbol.role
    return (
        f'<tr><td><code>{escape(symbol.name)}</code></td><td class="{role}">{role}</td>'
        f"<td><code>{escape(shape_text(symbol))}</code></td><td>{escape(symbol.reason)}</td></tr>"
    )


def remarks(analysis: Analysis, macros: Macros | None) -> str:
    notes = "".join(f"<li>{_note(note, macros)}</li>" for note in analysis.notes)
    guesses = "".join(diagnostic(guess, "Assumed", "assumed") for guess in analysis.assumptions)
    return guesses + (f'<ul class="notes">{notes}</ul>' if notes else "")


def _note(note: str, macros: Macros | None) -> str:
    cited = _CITATION.fullmatch(note)
    math = drawn(cited[2], macros) if cited else None
    return escape(cited[1]) + math if cited and math else escape(note)


def diagnostic(found: Diagnostic, title: str, kind: str) -> str:
    advice = f"<br><small>{escape(found.help)}</small>" if found.help else ""
    return f'<p class="{kind}"><b>{escape(title)}:</b> {escape(found.message)}{advice}</p>'


def function(name: str, code: str, whole: str, literal: Callable[[], str] | None = None) -> str:
    """The function without the docstring that repeats what stands beside it; then, folded, the module.

    Where a helper took over its arithmetic, the `literal` code is shown in its place.
    """
    shown, remark = _definition(name, code), ""
    if literal and (helpers := _helpers(shown)):
        plain = _definition(name, literal())
        if hidden := sorted(helpers - _helpers(plain)):
            shown = plain
            remark = f'<p class="muted">As written. The module does this in {escape(", ".join(hidden))}.</p>'
    if not shown:
        return _python(whole)
    return _python(shown) + remark + folded("Whole module, ready to copy", _python(whole))


def _definition(name: str, code: str) -> str:
    for node in module_tree(code).body:
        if isinstance(node, ast.FunctionDef) and node.name == name:
            lines, docstring = code.split("\n"), node.body[0]
            return "\n".join(
                lines[node.lineno - 1 : docstring.lineno - 1] + lines[docstring.end_lineno : node.end_lineno]
            )
    return ""


def _helpers(definition: str) -> set[str]:
    """The module's own functions that give it a whole value."""
    return set(re.findall(r"(?:\breturn|=) (_\w+)\(", definition))


def folded(title: str, content: str) -> str:
    return f"<details><summary>{title}</summary>{content}</details>"


def _python(code: str) -> str:
    return f'<pre class="python">{highlight(code, PythonLexer(), HtmlFormatter(nowrap=True))}</pre>'
