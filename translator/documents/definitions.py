"""Where a macro definition starts and ends, and enough of its meaning to expand it in prose."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum, auto

from translator.documents.pieces import Place
from translator.syntax.box_marks import BLOCK_DEFINERS, KEYWORDS

# What follows each command, and its name: "[" is an optional argument, "{" a required one.
_SIGNATURES = {
    **dict.fromkeys(("newcommand", "renewcommand", "providecommand", "DeclareRobustCommand"), "[[{"),
    **dict.fromkeys(("newrobustcmd", "renewrobustcmd", "newmathcommand", "renewmathcommand"), "[[{"),
    **dict.fromkeys(("newenvironment", "renewenvironment"), "[[{{"),
    **dict.fromkeys(("NewDocumentCommand", "RenewDocumentCommand", "DeclareDocumentCommand"), "{{"),
    "ProvideDocumentCommand": "{{",
    "NewDocumentEnvironment": "{{{",
    "NewEnviron": "[[{",
    **dict.fromkeys(("algnewcommand", "algrenewcommand"), "[[{"),
    **{name[1:]: "{" * keyword.arguments for name, keyword in KEYWORDS.items()},
    "DeclareMathOperator": "{",
    "DeclareMathAlphabet": "{{{{",
    "DeclarePairedDelimiter": "{{",
    "DeclarePairedDelimiterX": "[{{{",
    "DeclarePairedDelimiterXPP": "[{{{{{",
}
_PRIMITIVES = ("def", "gdef", "edef", "xdef")
DEFINERS = frozenset((*_SIGNATURES, *_PRIMITIVES, "let", *(name[1:] for name in BLOCK_DEFINERS)))

_SPACE = r"(?:[ \t\n]|%\n)*"
_SKIP = re.compile(_SPACE)
_TOKEN = re.compile(r"\\[a-zA-Z@]+|\\.|[^}]", re.S)
_BRACES = re.compile(r"\\.|[{}\]]", re.S)
_LET = re.compile(rf"{_SPACE}(\\[a-zA-Z@]+|\\.){_SPACE}=?{_SPACE}({_TOKEN.pattern})", re.S)
_DEF = re.compile(rf"{_SPACE}(\\[a-zA-Z@]+|\\.|~)\s*([^{{}}]{{0,200}})(?=\{{)", re.S)
_DEFINER = re.compile(r"\\([a-zA-Z]+|.)", re.S)
_PARAMETER = re.compile(r"#([1-9#])")
_ENDS_IN_COMMAND = re.compile(r"\\[a-zA-Z@]+\Z")
_MAX_ARGUMENT = 200_000


class Arguments:
    """Reads TeX arguments from one text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._unclosed: set[int] = set()

    def required(self, position: int) -> tuple[str, int] | None:
        """A braced group's content or one token, and the position after it."""
        start = self.skip(position)
        if self._text.startswith("{", start):
            return self._until("}", start)
        token = _TOKEN.match(self._text, start)
        return (token[0], token.end()) if token else None

    def several(self, position: int, count: int) -> list[tuple[str, int]] | None:
        """So many required arguments in a row."""
        found = []
        for _ in range(count):
            if not (argument := self.required(position)):
                return None
            found.append(argument)
            position = argument[1]
        return found

    def optional(self, position: int) -> tuple[str | None, int]:
        start = self.skip(position)
        found = self._until("]", start) if self._text.startswith("[", start) else None
        return found or (None, position)

    def delimited(self, position: int, delimiter: str) -> tuple[str, int] | None:
        boundary = "(?![a-zA-Z])" * delimiter[-1].isalpha()
        found = re.compile(re.escape(delimiter) + boundary).search(
            self._text, position, position + _MAX_ARGUMENT
        )
        return (self._text[position : found.start()], found.end()) if found else None

    def skip(self, position: int) -> int:
        space = _SKIP.match(self._text, position)
        return space.end() if space else position

    def _until(self, closer: str, start: int) -> tuple[str, int] | None:
        if start in self._unclosed:
            return None
        opened = []
        limit = len(self._text) if closer == "}" else start + 1_000
        for token in _BRACES.finditer(self._text, start + 1, limit):
            if token[0] == "{":
                opened.append(token.start())
            elif token[0] == closer and not opened:
                return self._text[start + 1 : token.start()], token.end()
            elif token[0] == "}":
                if not opened:
                    return None
                opened.pop()
        if closer == "}":
            self._unclosed.update(opened)  # so that many open braces cost one scan in all
        return None


class Effect(Enum):
    """Why a macro must be expanded while the document is read, and not left to a formula's own reader."""

    NONE = auto()
    STRUCTURE = auto()  # it holds a display, a box, a file, a heading or a switch, or drops its argument
    DEFINES = auto()  # it defines other macros, which matters only outside a formula
    HIDES = auto()  # an environment whose contents are not typeset


@dataclass(frozen=True)
class Definition:
    r"""`name` is "\foo", or "foo" for an environment, whose `closing` is the code for its end.

    `delimiters` has one entry per parameter: the text that ends it, or "" for an ordinary argument.
    `body` is None for a kind of definition that only math can use. An alias is made by `\let`.
    """

    name: str
    body: str | None = None
    delimiters: tuple[str, ...] = ()
    default: str | None = None
    closing: str = ""
    is_alias: bool = False
    effect: Effect = Effect.NONE
    place: Place | None = None  # of the body, if that holds a whole algorithm box

    def expand(self, arguments: Arguments, position: int) -> tuple[str, int] | None:
        """The body with the arguments at `position` put in, and the position after them."""
        values = {"#": "#"}
        for number, delimiter in enumerate(self.delimiters, 1):
            if number == 1 and self.default is not None:
                given, position = arguments.optional(position)
                values["1"] = self.default if given is None else given
                continue
            found = arguments.delimited(position, delimiter) if delimiter else arguments.required(position)
            if found is None:
                return None
            values[str(number)], position = found

        def substitute(parameter: re.Match[str]) -> str:
            # The space keeps an argument's first letter from lengthening the command before it.
            before = parameter.string[max(parameter.start() - 40, 0) : parameter.start()]
            space = " " if _ENDS_IN_COMMAND.search(before) else ""
            return space + values.get(parameter[1], "")

        return _PARAMETER.sub(substitute, self.body or ""), position


def read_definition(
    command: str, text: str, arguments: Arguments, start: int
) -> tuple[Definition, int] | None:
    """The definition whose defining `command` ends at `start`, and the position after it."""
    if command == "let":
        let = _LET.match(text, start)
        return (Definition(let[1], let[2], is_alias=True), let.end()) if let else None
    if command in _PRIMITIVES:
        head = _DEF.match(text, start)
        body = arguments.required(head.end()) if head else None
        if not head or not body:
            return None
        prefix, *delimiters = (part.strip() for part in re.split("#[1-9]", head[2]))
        return Definition(head[1], None if prefix else body[0], tuple(delimiters)), body[1]

    if "\\" + command in BLOCK_DEFINERS:
        while text.startswith(("{", "["), ahead := arguments.skip(start)) and "\n\n" not in text[start:ahead]:
            end = (
                (arguments.required(start) or ("", start))[1]
                if text[ahead] == "{"
                else arguments.optional(start)[1]
            )
            if end == start:
                return None
            start = end
        return Definition(command), start

    start = arguments.skip(start)
    named = arguments.required(start + text.startswith("*", start))
    if named is None:
        return None
    name, position = named[0].strip(), named[1]
    parts: list[str | None] = []
    for kind in _SIGNATURES[command]:
        found = arguments.optional(position) if kind == "[" else arguments.required(position)
        if found is None:
            return None
        parts.append(found[0])
        position = found[1]
    return _from_parts(command, name, parts), position


def _from_parts(command: str, name: str, parts: list[str | None]) -> Definition:
    if "\\" + command in KEYWORDS:
        return Definition("\\" + name)
    if "Document" in command:
        kinds = (parts[0] or "").replace(" ", "").replace("+", "")
        closing = parts[2] or "" if len(parts) > 2 else ""
        return Definition(name, None if kinds.strip("m") else parts[1], ("",) * len(kinds), None, closing)
    if not _SIGNATURES[command].startswith("[[{"):
        return Definition(name)
    count, default, body, *rest = parts
    delimiters = ("",) * (int(count) if count in tuple("123456789") else 0)
    closing = rest[0] or "" if rest else ""
    if command == "NewEnviron":
        body, shown, closing = (body or "").partition("\\BODY")
        if not shown:
            return Definition(name, body, delimiters, default, effect=Effect.HIDES)
    return Definition(name, body, delimiters, default, closing)


def split_definitions(latex: str) -> tuple[list[str], str]:
    """The definitions in a formula, and the rest of it."""
    arguments = Arguments(latex)
    definitions, rest, done = [], [], 0
    for command in _DEFINER.finditer(latex):
        if command.start() < done or command[1] not in DEFINERS:
            continue
        if found := read_definition(command[1], latex, arguments, command.end()):
            definitions.append(latex[command.start() : found[1]])
            rest.append(latex[done : command.start()])
            done = found[1]
    return definitions, "".join(rest) + latex[done:]
