"""What --json prints. Within one version, fields are only ever added."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from translator.diagnostics import Diagnostic
    from translator.documents import Equation
    from translator.formula import Formula

FORMAT_VERSION = 1

_SYMBOL = ("name", "latex", "rank", "shape", "role", "reason")
_DIAGNOSTIC = ("code", "message", "help", "start", "end")


def dump(**fields: object) -> str:
    import json

    return json.dumps({"version": FORMAT_VERSION, **fields}, indent=2) + "\n"


def formula(translated: Formula, code: str | None, further: tuple[Diagnostic, ...] = ()) -> dict[str, object]:
    return {
        "name": translated.name,
        "inputs": [symbol.name for symbol in translated.inputs],
        "outputs": [symbol.name for symbol in translated.outputs],
        "symbols": [_pick(symbol, *_SYMBOL) for symbol in translated.symbols],
        "assumptions": [diagnostic(guess) for guess in translated.assumptions + further],
        "readings": translated.readings,
        "notes": translated._analysis.notes,
        "code": code,
    }


def diagnostic(found: Diagnostic) -> dict[str, object]:
    return _pick(found, *_DIAGNOSTIC, *(("question", "choices") if found.question else ()))


def place(equation: Equation) -> dict[str, object]:
    return {"number": equation._source.number, **_pick(equation, "file", "line", "label", "latex", "kind")}


def _pick(source: object, *names: str) -> dict[str, object]:
    return {name: getattr(source, name) for name in names}
