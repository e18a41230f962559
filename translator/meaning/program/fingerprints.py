"""A value that is equal for two programs if they compute the same from the same inputs."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import fields, is_dataclass

from translator.diagnostics import Span
from translator.ir.nodes import Axis, Node, Program


def fingerprint(program: Program) -> Hashable:
    """Nodes and axes compare by identity, so each is numbered in the order in which it is met."""
    numbers: dict[int, int] = {}

    def mark(value: object) -> Hashable:
        if isinstance(value, Span):
            return None
        if isinstance(value, tuple | list):
            return tuple(map(mark, value))
        if not is_dataclass(value):
            return value
        if isinstance(value, Node | Axis):
            if id(value) in numbers:
                return numbers[id(value)]
            numbers[id(value)] = len(numbers)
        return type(value).__name__, *(mark(getattr(value, part.name)) for part in fields(value) if part.init)

    return mark(program)
