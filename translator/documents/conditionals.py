"""TeX's conditionals, where a document's own switches decide them. Of any other, both branches are read."""

from __future__ import annotations

import operator
import re
from collections.abc import Mapping

from translator.documents.definitions import Definition

_COMMAND = re.compile(r"\\newif\s*\\[a-zA-Z@]+|\\([a-zA-Z@]+|.)", re.S)
_NAME = r"\s*(\\[a-zA-Z]+)(?![a-zA-Z@])"
_NUMBER = r"\s*(\\[a-zA-Z]+|\d{1,9})"
_TESTS = {
    "if": re.compile(r"\s*[01]\s"),  # "\if0", an idiom for \iffalse
    "ifdefined": re.compile(_NAME),
    "ifx": re.compile(_NAME + r"\s*\\undefined\b"),
    "ifnum": re.compile(rf"{_NUMBER}\s*([<=>]){_NUMBER}"),
}
_COMPARISONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_TAKE_ARGUMENTS = ("iff", "ifthenelse", "iftoggle", "ifbool")


class Conditionals:
    """Each method that takes a position returns where reading goes on, or None to keep the text."""

    def __init__(self, definitions: Mapping[str, Definition]) -> None:
        self.flags = {"iftrue": True, "iffalse": False}
        self._definitions = definitions
        self._open: list[bool] = []  # whether we decided each

    def concerns(self, command: str) -> bool:
        """Whether the command tests or sets a flag."""
        return command in self.flags or _flag_of(command) in self.flags

    def set_flag(self, command: str, position: int, certain: bool) -> int | None:
        flag = _flag_of(command)
        if flag not in self.flags:
            return None
        if certain and all(self._open):
            self.flags[flag] = command.endswith("true")
        else:
            del self.flags[flag]
        return position

    def enter(self, command: str, text: str, position: int) -> int | None:
        value = self.flags.get(command)
        test = _TESTS[command].match(text, position) if command in _TESTS else None
        if test:
            value, position = self._decide(command, test), test.end()
        if value is None:
            if test or self._is_conditional(command, text, position):
                self._open.append(False)
            return None
        if not value:
            stop, position = self._skip(text, position, ("else", "fi"))
            if stop != "else":
                return position
        self._open.append(True)
        return position

    def leave(self, command: str, text: str, position: int) -> int | None:
        decided = bool(self._open) and self._open[-1]
        if self._open and (decided or command == "fi"):
            self._open.pop()
        if decided and command == "else":
            return self._skip(text, position, ("fi",))[1]
        return position if decided else None

    def _decide(self, command: str, test: re.Match[str]) -> bool | None:
        if command == "if":
            return False
        if command != "ifnum":
            return (test[1] in self._definitions) == (command == "ifdefined")
        left, right = (self._number(side) for side in (test[1], test[3]))
        return None if left is None or right is None else bool(_COMPARISONS[test[2]](left, right))

    def _number(self, text: str) -> int | None:
        if text in self._definitions:
            text = (self._definitions[text].body or "").strip()
        return int(text) if re.fullmatch(r"\d{1,9}", text) else None

    def _skip(self, text: str, position: int, stops: tuple[str, ...]) -> tuple[str, int]:
        depth = 0
        for command in _COMMAND.finditer(text, position):
            name = command[1] or ""
            if not depth and name in stops:
                return name, command.end()
            depth += self._is_conditional(name, text, command.end()) - (name == "fi")
        return "", len(text)

    def _is_conditional(self, name: str, text: str, position: int) -> bool:
        if name in self.flags:
            return True
        takes_arguments = name in _TAKE_ARGUMENTS or text.startswith("{", position)
        return name.startswith("if") and not takes_arguments and "\\" + name not in self._definitions


def _flag_of(command: str) -> str:
    stem = command.removesuffix("true").removesuffix("false")
    return "if" + stem if stem != command else ""
