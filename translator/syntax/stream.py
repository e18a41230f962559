"""A stream of tokens from which arguments are taken as TeX takes them, without expanding anything."""

from __future__ import annotations

from collections.abc import Sequence

from translator.diagnostics import Span, TranslationError, error
from translator.limits import MAX_DEPTH
from translator.syntax.tokens import BLANKS, Token

_NO_ARGUMENT = frozenset(("", "}", "&", "$", "\\\\", "^", "_", r"\end", r"\right"))


class Stream:
    def __init__(self, tokens: Sequence[Token], length: int) -> None:
        # Reversed, so that taking a token and putting one back both cost nothing. An empty token ends it.
        self.pending = [Token("", length, length), *reversed(tokens)]

    def push(self, tokens: Sequence[Token]) -> None:
        self.pending += reversed(tokens)

    def ahead(self, count: int) -> str:
        """The text of the next few tokens."""
        return "".join([token.text for token in self.pending[: -count - 1 : -1]])

    def skip_text(self, length: int, span: Span) -> Span:
        """Drop the tokens that spell the next `length` characters, and extend the span over them."""
        while length > 0:
            token = self.pending.pop()
            length -= len(token.text)
            span = span.to(token.span)
        return span

    def upcoming(self) -> Token:
        """The next token that is not blank, which stays in the stream while the blanks go."""
        pending = self.pending
        while pending[-1].text in BLANKS:
            pending.pop()
        return pending[-1]

    def accept(self, text: str) -> bool:
        """Take the next token that is not blank if it has this text. Otherwise take nothing."""
        at = -1
        while self.pending[at].text in BLANKS:
            at -= 1
        if self.pending[at].text != text:
            return False
        del self.pending[at:]
        return True

    def argument(self, owner: Token) -> list[Token]:
        """One token, or what stands in braces or in the angle brackets that may replace them."""
        self.require_argument(owner)
        first = self.pending.pop()
        if first.text == "{":
            return self.until("}", first)
        return self.until(">", first, nesting="<") if first.text == "<" else [first]

    def require_argument(self, owner: Token) -> None:
        if self.upcoming().text in _NO_ARGUMENT:
            raise error("malformed", f"{owner.text} lacks an argument", owner.span, "put it in braces: {...}")

    def optional(self, owner: Token) -> list[Token] | None:
        return self.until("]", owner) if self.accept("[") else None

    def skip(self, signature: str, owner: Token) -> None:
        """Drop arguments: "*" is an optional star, "o" an optional argument and "m" a required one."""
        for kind in signature:
            if kind == "*":
                self.accept("*")
            elif kind == "o":
                self.optional(owner)
            else:
                self.argument(owner)

    def until(self, closer: str, opener: Token, nesting: str | None = None) -> list[Token]:
        """The tokens before a closer that is outside braces. The closer is dropped."""
        taken: list[Token] = []
        braces = nested = 0
        while self.pending[-1].text and braces >= 0:
            token = self.pending.pop()
            text = token.text
            if not braces and text == closer:
                if not nested:
                    return taken
                nested -= 1
            elif not braces and text == nesting:
                nested += 1
            braces += (text == "{") - (text == "}")
            taken.append(token)
        raise never_closed(opener, closer)


def never_closed(opener: Token, closer: str) -> TranslationError:
    return error("malformed", f"{opener.text} is never closed", opener.span, f"add the missing {closer}")


def too_deep(span: Span) -> TranslationError:
    message = f"the formula nests more than {MAX_DEPTH} levels deep"
    return error("limit", message, span, "give the inner part a name, in a statement of its own")
