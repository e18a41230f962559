"""Macro expansion, a token at a time as in TeX, within a budget."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence

from translator.diagnostics import TranslationError, error
from translator.limits import MAX_EXPANDED_TOKENS
from translator.syntax.controls import CONTROLS
from translator.syntax.macros import DEFINERS, NO_VALUE, Definitions, Macro, Macros, Parameter, default_macro
from translator.syntax.stream import Stream
from translator.syntax.tokens import BLANKS, DIGITS, SPACE, Token, placed
from translator.syntax.vocabulary import BUILT_IN, TAKE_ARGUMENTS

_STAR = Token(r"\BooleanTrue", 0, 0)
_LINE_WIDTH = 80
_COST_OF_A_CALL = 16  # in tokens: expanding a macro is slower than copying a token


class Expander(Stream):
    """A stream whose `peek` and `take` see through macros and definitions."""

    def __init__(self, tokens: Sequence[Token], length: int, macros: Macros | None) -> None:
        super().__init__(tokens, length)
        self.definitions = Definitions(macros)
        self._budget = MAX_EXPANDED_TOKENS
        self._tokens = tokens

    def blank_before(self, token: Token) -> int:
        """How wide the white space before a token is in the text. A new line counts as wide."""
        at = bisect_left(self._tokens, token.start, key=lambda other: other.start) - 1
        blank = self._tokens[at] if at >= 0 else token
        if blank.text not in BLANKS:
            return 0
        return blank.end - blank.start if blank.text == SPACE else _LINE_WIDTH

    def peek(self) -> Token:
        while True:
            token = self.pending[-1]
            if token.text[:1] != "\\":
                return token
            if macro := self._macro(token):
                self.push(self._expand(self.pending.pop(), macro))
            elif token.text in DEFINERS:
                self.definitions.read(self.pending.pop(), self)
            elif token.text in CONTROLS:
                self.spend(_COST_OF_A_CALL, token)
                self.push(CONTROLS[token.text](self, self.pending.pop()))
            else:
                return token

    def take(self) -> Token:
        token = self.peek()
        return self.pending.pop() if token.text else token

    def peek_past_blanks(self) -> Token:
        while self.peek().text in BLANKS:
            self.pending.pop()
        return self.pending[-1]

    def open_argument(self, owner: Token) -> Token:
        r"""Expand up to an argument's first token: "{" for `<...>`, and for a macro of several tokens."""
        while macro := self._macro(self.upcoming()):
            use = self.pending.pop()
            tokens = self._expand(use, macro)
            whole = len(tokens) > 1 and tokens[-1].text not in TAKE_ARGUMENTS
            self.push(braced(tokens, use) if whole else tokens)
        self.peek_past_blanks()
        self.require_argument(owner)
        if (first := self.pending[-1]).text == "<":
            tokens = self.argument(owner)
            end = tokens[-1].end + 1 if tokens and tokens[-1].end > first.end else first.end
            self.spend(len(tokens), first)
            self.push([first._replace(text="{"), *tokens, Token("}", end - 1, end)])
        return self.pending[-1]

    def open_environment(self, command: str, use: Token) -> bool:
        """Expand one end of an environment that the user defined, if it is one."""
        macro = self.definitions.table.get(command)
        if macro:
            self.push(self._expand(use, macro))
        return macro is not None

    def spend(self, tokens: int, use: Token) -> None:
        self._budget -= tokens
        if self._budget < 0:
            message = f"expanding {use.text} takes the formula past {MAX_EXPANDED_TOKENS:,} tokens"
            raise error("limit", message, use.span, "check that no macro is defined in terms of itself")

    def _macro(self, token: Token) -> Macro | None:
        text = token.text
        macro = None if token.primitive else self.definitions.table.get(text)
        if macro or text in BUILT_IN or text[:1] != "\\":
            return macro
        return default_macro(text)

    def _expand(self, use: Token, macro: Macro) -> list[Token]:
        if not macro.readable:
            message = f"the definition of {use.text} cannot be read"
            raise error("not-supported", message, use.span, r"define it with \newcommand, in balanced braces")
        arguments: list[list[Token]] = []
        for parameter in macro.parameters:
            self._bind(parameter, use, arguments)
        end = max([use.end, *(argument[-1].end + 1 for argument in arguments if argument)])
        body = placed(macro.body, use._replace(end=max(use.end, min(end, self.pending[-1].start))))
        self.spend(len(body) + _COST_OF_A_CALL + sum(map(len, arguments)), use)
        if not arguments and not any(token.text == "#" for token in body):
            return body
        expansion: list[Token] = []
        tokens = iter(body)
        for token in tokens:
            if token.text == "#":
                token = next(tokens, token)
                if token.text in DIGITS and 0 < int(token.text) <= len(arguments):
                    self.spend(len(arguments[int(token.text) - 1]), use)
                    expansion += arguments[int(token.text) - 1]
                    continue
            expansion.append(token)
        return expansion

    def _bind(self, parameter: Parameter, use: Token, arguments: list[list[Token]]) -> None:
        match parameter.kind:
            case "m":
                arguments.append(self.argument(use))
            case "o":
                given = self.optional(use)
                arguments.append(placed(parameter.tokens, use) if given is None else given)
            case "s":
                mark = parameter.tokens[0].text if parameter.tokens else "*"
                arguments.append(placed([_STAR], use) if self.accept(mark) else [])
            case "d":
                opener, closer, *default = parameter.tokens
                if self.accept(opener.text):
                    arguments.append(self.until(closer.text, use, nesting=opener.text))
                else:
                    arguments.append(placed(default, use))
            case "e":
                given = self.argument(use) if self.accept(parameter.tokens[0].text) else None
                arguments.append(placed(NO_VALUE, use) if given is None else given)
            case "u":
                arguments.append(self.until(parameter.tokens[0].text, use))
                self._expect(parameter.tokens[1:], use)
            case "prefix":
                self._expect(parameter.tokens, use)
            case _:
                self.skip("*o", use)

    def _expect(self, tokens: tuple[Token, ...], use: Token) -> None:
        if not all(self.accept(token.text) for token in tokens):
            raise _misuse(use)


def braced(tokens: list[Token], at: Token) -> list[Token]:
    return [at._replace(text="{"), *tokens, at._replace(text="}")]


def _misuse(use: Token) -> TranslationError:
    return error("malformed", f"this use of {use.text} does not match its definition", use.span)
