"""A document as one HTML page that needs no script and no network."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from html import escape
from itertools import groupby
from typing import NamedTuple

from translator.diagnostics import Diagnostic, TranslationError, contained
from translator.display import parts
from translator.documents.document import NOT_COMPUTATIONS, Document
from translator.documents.equation import Equation
from translator.documents.overview import counted, signature
from translator.documents.pieces import Section
from translator.version import VERSION

_STATUS = {
    "translated": "translated",
    "guessed": "translated with assumptions",
    "skipped": "not a computation",
    "failed": "not translated",
}
_LIBRARIES = {"numpy": "NumPy", "torch": "PyTorch", "jax": "JAX"}
_ALGORITHMS = Section("Algorithms")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_OPEN_CONTENTS = 16  # equations; a longer list starts folded


class _Entry(NamedTuple):
    equation: Equation
    status: str
    code: str = ""
    bare_code: str = ""
    literal_code: Callable[[], str] | None = None
    reason: Diagnostic | None = None


def report(
    document: Document, backend: str, checks: bool, optimize: bool, shown: Sequence[Equation] | None = None
) -> str:
    """Of all its equations and boxes, or of those `shown`."""
    entries = [
        _entry(equation, backend, checks, optimize)
        for equation in (document._all if shown is None else shown)
    ]
    boxes = sum(entry.equation._source.is_box for entry in entries)
    contents = counted(len(entries) - boxes, "display equation") + (
        f" and {counted(boxes, 'algorithm')}" if boxes else ""
    )
    title = escape(document._title or document._name)
    page = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title>{parts.stylesheet('formula.css')}{parts.stylesheet('report.css')}",
        f'</head><body class="tex2tensor"><h1>{title}</h1>',
        f'<div class="muted">{contents} in {escape(document._name)}, '
        f"as {_LIBRARIES[backend]} code. In a shape, “…” stands for any batch axes.</div>",
        _summary(entries),
        *(f'<p class="assumed"><b>Warning:</b> {escape(warning)}</p>' for warning in document._warnings),
        _contents(entries),
    ]
    for section, group in groupby(entries, key=lambda entry: _section(entry.equation)):
        page += [f"<h2>{escape(section.title)}</h2>"] if section.title else []
        page += map(_article, group)
    page.append(f"<footer>Made by tex2tensor {VERSION}. Equations are drawn as they were read.</footer>")
    return "\n".join(page) + "\n</body></html>\n"


def _section(equation: Equation) -> Section:
    return _ALGORITHMS if equation._source.is_box else equation._source.math.section


def _anchor(equation: Equation) -> str:
    return f"{equation._source.noun.lower()}-{equation._source.number}"


def _entry(equation: Equation, backend: str, checks: bool, optimize: bool) -> _Entry:
    try:
        code, bare = (equation._code(backend, with_checks, optimize) for with_checks in (checks, False))
    except TranslationError as failure:
        status = "skipped" if failure.diagnostic.code in NOT_COMPUTATIONS else "failed"
        return _Entry(equation, status, reason=failure.diagnostic)
    return _Entry(
        equation,
        "guessed" if equation._formula.assumptions else "translated",
        code,
        bare,
        lambda: equation._code(backend, False, False),
    )


def _summary(entries: list[_Entry]) -> str:
    counts = Counter(entry.status for entry in entries)
    present = [status for status in _STATUS if counts[status]]
    bar = "".join(f'<span class="{status}" style="flex: {counts[status]}"></span>' for status in present)
    legend = "".join(
        f'<span class="{status}"><b>{counts[status]}</b> {_STATUS[status]}</span>' for status in present
    )
    return f'<div class="meter">{bar}</div><p class="legend">{legend}</p>'


def _contents(entries: list[_Entry]) -> str:
    rows = []
    for equation, status, *_, reason in entries:
        name = f"{equation._source.noun}&nbsp;{equation._source.number}"
        result = escape(reason.message) if reason else f"<code>{escape(signature(equation._formula))}</code>"
        rows.append(
            f'<tr class="{status}"><td><a href="#{_anchor(equation)}">{name}</a></td>'
            f"<td>{escape(equation.label or '')}</td><td>{equation.kind}</td>"
            f'<td class="status">{_STATUS[status]}</td><td>{result}</td></tr>'
        )
    table = f'<table class="contents">{"".join(rows)}</table>'
    return (
        f"<details{' open' * (len(rows) <= _OPEN_CONTENTS)}><summary>All equations</summary>{table}</details>"
    )


def _article(entry: _Entry) -> str:
    equation, reason = entry.equation, entry.reason
    analysis = equation.formula._analysis if equation.formula else None
    origin, mended = equation._source, equation._source.repair
    drawn = None
    # A fault in drawing one equation must not cost the report. Its LaTeX is shown instead.
    with suppress(TranslationError), contained():
        drawn = parts.drawn(mended.text if mended else equation.latex, origin.macros, analysis)
    source = _source(equation.latex, reason)
    body = [drawn or source]
    if reason:
        body.append(parts.diagnostic(reason, reason.code, "refused"))
        body.append(parts.symbol_table(analysis) if analysis else "")
    elif analysis:
        reading = parts.symbol_table(analysis) + parts.remarks(analysis, origin.macros)
        code = parts.function(analysis.program.name, entry.bare_code, entry.code, entry.literal_code)
        body.append(f'<div class="columns"><div>{reading}</div><div>{code}</div></div>')
    body.append(parts.folded("LaTeX", source) if drawn else "")
    label = f"<code>{escape(equation.label)}</code>" if equation.label else ""
    return (
        f'<article id="{_anchor(equation)}" class="{entry.status}"><header>'
        f'<h3>{origin.noun} {origin.number}</h3>{label}<span class="kind">{equation.kind}</span>'
        f'<span class="muted">{escape(str(origin.math.place))}</span>'
        f'<span class="status">{_STATUS[entry.status]}</span></header>{"".join(body)}</article>'
    )


def _source(latex: str, reason: Diagnostic | None) -> str:
    start, end = (reason.start, reason.end) if reason else (0, 0)
    marked = f"<mark>{escape(latex[start:end])}</mark>" if end > start else ""
    return f'<pre class="source">{escape(latex[:start])}{marked}{escape(latex[max(start, end) :])}</pre>'
