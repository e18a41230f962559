"""The questions of a reading as text, for whoever works on the weights."""

from __future__ import annotations

from collections.abc import Iterable

from translator.meaning.choices.questions import Choices, Doubt
from translator.meaning.choices.weights import FREE, WEIGHTS, Features


def questions_table(choices: Choices, ranks: Iterable[tuple[str, int, Features]], total: int) -> str:
    """`ranks` are the costs of the rank solution, each with the text that it falls on."""
    lines = []
    for question, doubts in choices.doubts.items():
        lines.append(str(question))
        rows = (
            _row(doubt, answer)
            for doubt in doubts
            for answer in sorted(doubt.costs, key=doubt.costs.__getitem__)
        )
        lines += dict.fromkeys(rows)
    lines += [
        "",
        "ranks",
        *(f"    {price:4}  {text:24} {_listed(present)}".rstrip() for text, price, present in ranks),
    ]
    return "\n".join([*lines, "", f"total {total}"])


def _row(doubt: Doubt, answer: str) -> str:
    mark = "*" if answer == doubt.answer else " "
    return (
        f"  {mark} {doubt.costs[answer]:4}  {answer:24} {_listed(doubt.features.get(answer, FREE))}".rstrip()
    )


def _listed(present: Features) -> str:
    return ", ".join(f"{name} {WEIGHTS[name]}" for name in present)
