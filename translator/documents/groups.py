"""The macros in force as a LaTeX document is read. As in TeX, a definition ends with its group."""

from __future__ import annotations

from dataclasses import dataclass, field

from translator.documents.definitions import Definition
from translator.documents.pieces import DISPLAYS, Scope

_MAX_GROUPS = 255  # as in TeX
_DOLLARS = ("$", "$$")
_MATH = frozenset((*_DOLLARS, r"\[", r"\(", "math", *DISPLAYS))


@dataclass
class _Group:
    """`hidden` holds what its definitions replaced. They outlast a group that is not `binding`."""

    name: str
    scope: Scope
    binding: bool
    in_math: bool
    hidden: dict[str, Definition | None] = field(default_factory=dict)


class Groups:
    def __init__(self) -> None:
        self.scope = Scope()
        self.definitions: dict[str, Definition] = {}
        self._open: list[_Group] = []

    @property
    def in_math(self) -> bool:
        return bool(self._open) and self._open[-1].in_math

    def open(self, name: str, binding: bool = True) -> None:
        """A formula is read with the macros at its end, so no group within one is binding."""
        if len(self._open) < _MAX_GROUPS:
            in_math = self.in_math or name.rstrip("*") in _MATH
            self._open.append(_Group(name, self.scope, binding and not self.in_math, in_math))

    def close(self, name: str) -> None:
        """Close the innermost group of this name, and whatever was left open in it."""
        for depth in range(len(self._open) - 1, -1, -1):
            group = self._open[depth]
            if group.name == name:
                while len(self._open) > depth + 1:
                    self._abandon()
                self._end(group)
                return
            if name == "{" and group.name not in _DOLLARS:
                return  # a stray brace ends no environment

    def dollars(self, mark: str) -> None:
        innermost = self._open[-1].name if self._open else ""
        if innermost not in _DOLLARS:
            self.open(mark)
            return
        self.close(innermost)
        if (innermost, mark) == ("$", "$$"):  # two formulas that touch
            self.open("$")

    def end_paragraph(self) -> None:
        """No formula spans one, so a dollar sign that is still open was a stray one."""
        while self._open and self._open[-1].name in _DOLLARS:
            self._abandon()

    def define(self, definition: Definition, everywhere: bool) -> None:
        if everywhere:
            for group in self._open:
                group.hidden.pop(definition.name, None)
        elif self._open:
            self._open[-1].hidden.setdefault(definition.name, self.definitions.get(definition.name))
        self.definitions[definition.name] = definition

    def add_to_scope(self, text: str, name: str, certain: bool, everywhere: bool) -> None:
        self.scope = self.scope.extended(text, name, certain)
        for group in self._open if everywhere else ():
            group.scope = group.scope.extended(text, name, certain)

    def _end(self, group: _Group) -> None:
        if not group.binding:
            self._abandon()
            return
        self._open.pop()
        self.scope = group.scope
        for name, definition in group.hidden.items():
            if definition:
                self.definitions[name] = definition
            else:
                del self.definitions[name]

    def _abandon(self) -> None:
        """The definitions of the innermost group pass to the one around it."""
        hidden = self._open.pop().hidden
        if self._open and hidden:
            self._open[-1].hidden = hidden | self._open[-1].hidden
