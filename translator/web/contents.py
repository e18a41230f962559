"""A paper's equations and boxes by section, as JSON."""

from __future__ import annotations

from itertools import groupby

from translator.documents import Equation, overview
from translator.documents.document import NOT_COMPUTATIONS
from translator.web.drawing import drawn
from translator.web.paper import Snapshot
from translator.web.views import Json


def contents(paper: Snapshot) -> Json:
    document = paper.document
    by_section = groupby(_in_reading_order(paper), key=lambda equation: equation._source.math.section)
    return {
        "title": document._title or document._name,
        "summary": overview.summary(document) if document._all else "It has no display equations.",
        "warnings": document._warnings,
        "settings": paper.settings.file,
        "sections": [
            {"title": section.title, "entries": [_entry(equation, paper) for equation in group]}
            for section, group in by_section
        ],
    }


def _in_reading_order(paper: Snapshot) -> list[Equation]:
    """A document keeps its boxes apart, after its equations."""
    surroundings = paper.document._surroundings
    places = {math: float(position) for position, math in enumerate(surroundings._math)}
    order = [places[equation._source.math] for equation in paper.document.equations]
    order += [box.first - 0.5 for box in surroundings._boxes]
    placed = dict(zip(paper.document._all, order, strict=True))
    return sorted(placed, key=placed.__getitem__)


def _entry(equation: Equation, paper: Snapshot) -> Json:
    source, mended = equation._source, equation._source.repair
    return {
        "id": overview.short_name(equation),
        "title": f"{source.noun} {source.number}",
        "label": equation.label,
        "place": str(source.math.place),
        "kind": equation.kind,
        "status": _status(equation),
        "is_corrected": bool(paper.own(equation)),
        "drawn_html": drawn(mended.text if mended else equation.latex, source.macros),
    }


def _status(equation: Equation) -> str:
    if equation._computes:
        return "guessed" if equation._formula.assumptions else "translated"
    return (
        "failed" if equation.error and equation.error.diagnostic.code not in NOT_COMPUTATIONS else "skipped"
    )
