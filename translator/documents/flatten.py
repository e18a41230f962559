r"""A LaTeX project as one text: includes read, conditionals decided, hidden environments shown.

Comments shrink to a bare "%", as they still keep a line from ending a paragraph. Definitions
leave the text for `scopes`. Macros that only math needs are left to the formula's own expander.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from translator.documents.conditionals import Conditionals
from translator.documents.definitions import DEFINERS, Arguments, Definition, read_definition
from translator.documents.files import Files
from translator.documents.pieces import DISPLAY_NAME, DISPLAYS, Place, Scope

_MAX_NESTING = 40
_EXPANSION_ALLOWANCE = 1_000_000  # characters, beyond ten for each one read from a file

_VERBATIM = r"[BL]?[vV]erbatim\*?|lstlisting|minted|comment|alltt|filecontents\*?|tcblisting|pycode"
_NOT_TEXT = re.compile(
    rf"""\\begin\s*\{{(?P<block>{_VERBATIM})\}}.*?(?:\\end\s*\{{(?P=block)\}}|\Z)
    | \\(?:url|href|path)\{{[^{{}}\n]*\}}
    | \\(?:lstinline(?:\[[^\]\n]{{0,200}}\])?|mintinline\{{\w*\}})\{{[^{{}}\n]*\}}
    | \\(?:verb\*?|lstinline(?:\[[^\]\n]{{0,200}}\])?)(?P<mark>[^a-zA-Z\s{{])[^\n]{{0,500}}?(?P=mark)
    | (?P<escape>\\[\\%])
    | (?P<comment>%[^\n]*)""",
    re.S | re.X,
)
_COMMAND = re.compile(
    r"\\(?:(?P<side>begin|end)\s*\{(?P<environment>[^{}\\]*)\}|(?P<name>[a-zA-Z@]+)|.)", re.S
)
_STRUCTURE = re.compile(
    rf"\\(?:begin|end)\s*\{{{DISPLAY_NAME}\}}|(?<!\\)\\[\[\]]|\$\$"
    r"|\\(?:input|include|(?:sub)*section|iftoggle)(?![a-zA-Z])"
)
_BARE_DISPLAY = re.compile(rf"\\(end)?({'|'.join(DISPLAYS)})(?![a-zA-Z])")
_NAME = re.compile(r"\\[a-zA-Z]+")
_INTERNAL = re.compile(r"\\[a-zA-Z]*@")
_BARE_FILE = re.compile(r"[ \t]*([^\s{}\\%]+)")
_DELIMITERS = ("\\[", "\\]", "\\(", "\\)")
# Package names whose local copies only rebuild what a formula's reader knows already.
_STANDARD_PACKAGES = re.compile(r"ams\w+|bm|mathtools|physics|natbib|hyperref|fancyhdr|algorithm\w*|url")


@dataclass
class Flat:
    """`places` and `scopes` say what holds from an offset on. An `exact` place moves with each new line."""

    text: str = ""
    places: list[tuple[int, Place, bool]] = field(default_factory=list)
    scopes: list[tuple[int, Scope]] = field(default_factory=lambda: [(0, Scope())])
    definitions: dict[str, Definition] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


class _Input:
    """A file or an expansion being read. The text before `done` has been passed on or dropped."""

    def __init__(self, text: str, place: Place, exact: bool) -> None:
        self.text = text
        self.arguments = Arguments(text)
        self.place = place
        self.exact = exact
        self.done = 0

    def advance(self, position: int) -> None:
        if self.exact:
            lines = self.text.count("\n", self.done, position)
            self.place = Place(self.place.file, self.place.line + lines)
        self.done = position


def flatten(files: Files, main: str, text: str) -> Flat:
    return _Flattener(files, main).run(text)


class _Flattener:
    def __init__(self, files: Files, main: str) -> None:
        self._files = files
        self._main = main
        self._flat = Flat()
        self._chunks: list[str] = []
        self._length = 0
        self._open_files: list[str] = []
        self._packages: set[str] = set()
        self._in_package = False
        self._nesting = 0
        self._allowance = _EXPANSION_ALLOWANCE
        self._structural: dict[str, Definition] = {}
        self._groups: list[tuple[str, Scope]] = []
        self._conditionals = Conditionals(self._flat.definitions)
        self._toggles: dict[str, bool] = {}
        # A handler takes the position after its command. It returns where to go on, or None to keep the text.
        self._handlers: dict[str, Callable[[_Input, str, int], int | None]] = {
            **dict.fromkeys(DEFINERS, self._define),
            **dict.fromkeys(("input", "include", "subfile", "import", "subimport"), self._include),
            **dict.fromkeys(("usepackage", "RequirePackage", "documentclass"), self._load),
            **dict.fromkeys(("toggletrue", "togglefalse", "newtoggle"), self._set_toggle),
            **dict.fromkeys(("begingroup", "endgroup"), self._group),
            **dict.fromkeys(("else", "fi"), self._branch),
            "iftoggle": self._choose,
            "newif": self._new_flag,
            "endinput": lambda source, name, position: len(source.text),
        }

    def run(self, text: str) -> Flat:
        self._read_file(self._main, text)
        self._flat.text = "".join(self._chunks)
        return self._flat

    def _read_file(self, name: str, text: str) -> None:
        self._allowance += 10 * len(text)
        self._open_files.append(name)
        self._read(_NOT_TEXT.sub(_blank, text + "\n" * (not text.endswith("\n"))), Place(name, 1), exact=True)
        self._open_files.pop()

    def _read(self, text: str, place: Place, exact: bool) -> None:
        if self._nesting >= _MAX_NESTING:
            self._warn(place, "includes or macros are nested too deeply; the rest of them is left out")
            return
        self._nesting += 1
        source = _Input(text, place, exact)
        position = 0
        while command := _COMMAND.search(text, position):
            position = command.end()
            name = command["environment"] if command["side"] else command[0][1:]
            if handler := self._handler(command):
                self._emit(source, command.start())
                if (after := handler(source, name, position)) is not None:
                    source.advance(position := after)
        self._emit(source, len(text))
        self._nesting -= 1

    def _handler(self, command: re.Match[str]) -> Callable[[_Input, str, int], int | None] | None:
        if command["side"]:
            return self._begin if command["side"] == "begin" else self._end
        name = command["name"] or ""
        if name in self._handlers:
            return self._handlers[name]
        if command[0] in self._structural and not self._in_package:
            return self._expand
        return self._branch if name.startswith("if") or name.endswith(("true", "false")) else None

    def _emit(self, source: _Input, end: int) -> None:
        if end > source.done and not self._in_package:
            self._flat.places.append((self._length, source.place, source.exact))
            self._chunks.append(source.text[source.done : end])
            self._length += end - source.done
        source.advance(end)

    def _warn(self, place: Place, message: str) -> None:
        if (warning := f"{place}: {message}") not in self._flat.warnings[-20:]:
            self._flat.warnings.append(warning)

    # Files

    def _include(self, source: _Input, command: str, position: int) -> int | None:
        name = ""
        bare = _BARE_FILE.match(source.text, position)
        if bare and command == "input":
            name, position = bare[1], bare.end()
        else:
            for _ in range(2 if command.endswith("import") else 1):
                if not (found := source.arguments.required(position)):
                    return None
                name, position = posixpath.join(name, found[0].strip().strip('"')), found[1]
        name = _NAME.sub(self._constant, name).replace("{}", "")
        path = self._find(source, name + ".tex") or self._find(source, name)
        if path in self._open_files:
            self._warn(source.place, f"{name} includes itself, and is read once")
        elif path:
            self._read_file(path, self._files.read(path))
        elif not self._in_package:
            self._warn(source.place, f"{name} is not in the document's folder, and is left out")
        return position

    def _constant(self, command: re.Match[str]) -> str:
        definition = self._flat.definitions.get(command[0])
        return definition.body if definition and definition.body and not definition.delimiters else command[0]

    def _load(self, source: _Input, command: str, position: int) -> int | None:
        found = source.arguments.required(source.arguments.optional(position)[1])
        if not found:
            return None
        outer, self._in_package = self._in_package, True
        for name in map(str.strip, found[0].replace("%", "").split(",")):
            path = self._find(source, name + (".cls" if command == "documentclass" else ".sty"))
            if path and path not in self._packages and not _STANDARD_PACKAGES.fullmatch(name):
                self._packages.add(path)
                self._read_file(path, self._files.read(path))
        self._in_package = outer
        return found[1]

    def _find(self, source: _Input, name: str) -> str | None:
        folders = (posixpath.dirname(file) for file in (self._main, source.place.file))
        return next(filter(None, (self._files.find(posixpath.join(f, name)) for f in folders)), None)

    # Macros

    def _define(self, source: _Input, command: str, position: int) -> int | None:
        found = read_definition(command, source.text, source.arguments, position)
        if not found:
            return None
        definition, end = found
        text = source.text[source.done : end]
        if "@" in definition.name or (self._in_package and _INTERNAL.search(text)):
            return end  # LaTeX's internals: a style's own \small or \section says nothing about math
        if command == "providecommand" and definition.name in self._flat.definitions:
            return end
        self._flat.definitions[definition.name] = definition
        self._structural.pop(definition.name, None)
        flags, alias = self._conditionals.flags, (definition.body or "") if command == "let" else ""
        if alias[1:] in flags:
            flags[definition.name[1:]] = flags[alias[1:]]
            return end
        if alias in self._structural:
            self._structural[definition.name] = self._structural[alias]
        elif self._hides_structure(definition):
            self._structural[definition.name] = definition
        self._enter(Scope(text, self._scope))
        if command in ("gdef", "xdef") or source.text.endswith("\\global", 0, source.done):
            self._groups = [(name, Scope(text, scope)) for name, scope in self._groups]
        return end

    def _hides_structure(self, definition: Definition) -> bool:
        """Whether a macro holds a display, a file, a heading or a switch, or drops its argument."""
        name, body = definition.name, definition.body
        if body is not None and name in _DELIMITERS:
            return name not in body
        if body is None or name.lstrip("\\").rstrip("*") in DISPLAYS or _STRUCTURE.match(name):
            return False
        commands = _NAME.findall(body)
        return bool(
            _STRUCTURE.search(body)
            or _BARE_DISPLAY.search(body)
            or any(self._structural[command].body for command in commands if command in self._structural)
            or any(self._conditionals.concerns(command[1:]) for command in commands)
            or (definition.delimiters and not body.strip() and name.startswith("\\") and name != "\\label")
        )

    def _expand(self, source: _Input, name: str, position: int) -> int | None:
        return self._use(self._structural["\\" + name], source, position)

    def _use(self, definition: Definition, source: _Input, position: int) -> int | None:
        found = definition.expand(source.arguments, position) if self._allowance > 0 else None
        self._allowance -= len(found[0]) + 20 if found else 10_000
        if self._allowance <= 0:
            self._warn(source.place, f"{definition.name} expands without end, and is left as written")
        if not found:
            return None
        self._read_code(found[0], source)
        return found[1]

    def _read_code(self, code: str, source: _Input) -> None:
        shown = _BARE_DISPLAY.sub(lambda bare: f"\\{bare[1] or 'begin'}{{{bare[2]}}}", code)
        self._read(shown + " ", source.place, exact=False)

    # Groups: a definition inside an environment ends with it.

    @property
    def _scope(self) -> Scope:
        return self._flat.scopes[-1][1]

    def _enter(self, scope: Scope) -> None:
        if scope is not self._scope:
            self._flat.scopes.append((self._length, scope))

    def _begin(self, source: _Input, name: str, position: int) -> int | None:
        if name in self._structural:
            return self._use(self._structural[name], source, position)
        if name != "document" and len(self._groups) < _MAX_NESTING:
            self._groups.append((name, self._scope))
        return None

    def _end(self, source: _Input, name: str, position: int) -> int | None:
        if name == "document":
            return len(source.text)
        if name in self._structural:
            self._read_code(self._structural[name].closing, source)
            return position
        if self._groups and self._groups[-1][0] == name:
            self._enter(self._groups.pop()[1])
        return None

    def _group(self, source: _Input, command: str, position: int) -> int:
        (self._begin if command == "begingroup" else self._end)(source, "", position)
        return position

    # Conditionals

    def _new_flag(self, source: _Input, command: str, position: int) -> int | None:
        if found := source.arguments.required(position):
            self._conditionals.flags[found[0][1:]] = False
        return found[1] if found else None

    def _branch(self, source: _Input, command: str, position: int) -> int | None:
        if command in ("else", "fi"):
            return self._conditionals.leave(command, source.text, position)
        if command.startswith("if"):
            return self._conditionals.enter(command, source.text, position)
        # A package sets its flags by options, which we do not follow.
        return self._conditionals.set_flag(command, position, certain=not self._in_package)

    def _set_toggle(self, source: _Input, command: str, position: int) -> int | None:
        if found := source.arguments.required(position):
            self._toggles[found[0]] = command == "toggletrue"
        return found[1] if found else None

    def _choose(self, source: _Input, command: str, position: int) -> int | None:
        name = source.arguments.required(position)
        yes = source.arguments.required(name[1]) if name and name[0] in self._toggles else None
        no = source.arguments.required(yes[1]) if yes else None
        if not (name and yes and no):
            return None
        branch, end = yes if self._toggles[name[0]] else no
        source.advance(end - len(branch) - 1)
        self._read(branch, source.place, source.exact)
        return end


def _blank(found: re.Match[str]) -> str:
    if found["escape"]:
        return found[0]
    return "%" if found["comment"] else "{}" + "%\n" * found[0].count("\n")
