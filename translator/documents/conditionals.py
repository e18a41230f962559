r"""TeX's conditionals, from `\if` to `\fi`. Of one that cannot be decided, both branches are read."""

from __future__ import annotations

import re

from translator.documents.switches import BRANCHING, Switches

_COMMAND = re.compile(r"\\newif\s*\\[a-zA-Z@]+|\\([a-zA-Z@]+|.)", re.S)
# Tests that take their branches as arguments, and so have no \fi.
_TAKES_ARGUMENTS = re.compile(
    r"iff|if(?:def|cs)(?!ined|name).*|if(?:num|dim).+|if(?:undef|str|bool|toggle|blank|inlist|empty|equal).*"
)


class Conditionals:
    """Each method that takes a position returns where reading goes on, or None to keep the text."""

    def __init__(self, switches: Switches) -> None:
        self._switches = switches
        self.open: list[bool] = []  # whether we decided each

    @property
    def certain(self) -> bool:
        """Whether what is being read is sure to be typeset."""
        return all(self.open)

    def enter(self, command: str, text: str, position: int, negated: bool = False) -> int | None:
        value, end = self._switches.primitive_test(command, text, position)
        if value is None:
            if end > position or self._is_conditional(command, text, position):
                self.open.append(False)
            return None
        if value == negated:
            stop, end = self._skip(text, end, ("else", "fi"))
            if stop != "else":
                return end
        self.open.append(True)
        return end

    def leave(self, command: str, text: str, position: int) -> int | None:
        decided = bool(self.open) and self.open[-1]
        if self.open and (decided or command == "fi"):
            self.open.pop()
        if decided and command == "else":
            return self._skip(text, position, ("fi",))[1]
        return position if decided else None

    def _skip(self, text: str, position: int, stops: tuple[str, ...]) -> tuple[str, int]:
        depth = 0
        for command in _COMMAND.finditer(text, position):
            name = command[1] or ""
            if not depth and name in stops:
                return name, command.end()
            if name == "fi":
                depth -= 1
            elif self._is_conditional(name, text, command.end()):
                depth += 1
        return "", len(text)

    def _is_conditional(self, name: str, text: str, position: int) -> bool:
        if name in self._switches.flags:
            return True
        takes_arguments = (
            name in BRANCHING or _TAKES_ARGUMENTS.fullmatch(name) or text.startswith("{", position)
        )
        return name.startswith("if") and not takes_arguments and "\\" + name not in self._switches.definitions
