r"""A box that is set as one aligned formula, as in PyTorch's manual, turned into the lines of algorithmic.

&\textbf{if} \: \lambda \neq 0 \\ &\hspace{5mm} g \gets g + \lambda x
->   \State \textbf{if} $\lambda \neq 0$ \State \hspace{5mm} $g \gets g + \lambda x$
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from translator.syntax.tokens import Token, primitives, tokenize

_BREAK = re.compile(r"\\\\(?:\[[^\]]*\])?")
# Frames, alignment, and remarks in brackets.
_IDLE = re.compile(r"\\(?:begin|end)\{\w+\*?\}|\\rule(?:\{[^{}]*\}){2}|(?<!\\)&|\\text\{ *\([^{}]*\) *\}")
_SPACE = r"(?:\s|\\[:,;])*"
_INDENT = re.compile(rf"{_SPACE}((?:\\hspace\{{[^{{}}]*\}}|\\q?quad\b)?){_SPACE}")
_KEYWORDS = "inputs?|outputs?|initiali[sz]e|for|while|to|do|if|then|else(?: ?if)?|end ?[a-z]*|return"
_KEYWORD = re.compile(rf"\\(?:text)?bf\{{ *({_KEYWORDS}) *:? *\}}(?:{_SPACE}:)?|^(if|else)\b")
_ASSIGNS = re.compile(r"\\leftarrow|\\gets|(?<!_\{\w)=")


def as_lines(text: str) -> list[Token]:
    """Every token keeps its place in the text."""
    text = _blanked(_IDLE, text)
    joined = _blanked(_BREAK, text)
    starts = list(_line_starts(text))
    tokens: list[Token] = []
    for indent, end in zip(starts, [*(later.start() for later in starts[1:]), len(text)], strict=True):
        tokens += [*_written(r"\State", indent.end(), indent.end()), *_typed(text, *indent.span(1))]
        done = indent.end()
        for keyword in _KEYWORD.finditer(joined[done:end]):
            first, last = (indent.end() + place for place in keyword.span())
            tokens += _formula(joined, done, first)
            tokens += _written(rf"\textbf{{{keyword[1] or keyword[2]}}} ", first, last)
            done = last
        tokens += _formula(joined, done, end)
    return tokens


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: " " * len(found[0]), text)


def _line_starts(text: str) -> Iterator[re.Match[str]]:
    """The indentation of each. A row with neither a keyword nor an assignment goes on with the last."""
    breaks = list(_BREAK.finditer(text))
    ends = [*(found.start() for found in breaks), len(text)]
    for start, end in zip([0, *(found.end() for found in breaks)], ends, strict=True):
        indent = _INDENT.match(text, start, end)
        if indent and (not start or _KEYWORD.match(row := text[indent.end() : end]) or _ASSIGNS.search(row)):
            yield indent


def _formula(text: str, start: int, end: int) -> list[Token]:
    inner = _typed(text, start, end) if text[start:end].strip() else []
    return [*_written("$", start, start), *inner, *_written("$ ", end, end)] if inner else []


def _typed(text: str, start: int, end: int) -> list[Token]:
    tokens = tokenize(text[start:end])
    return [
        token._replace(start=token.start + start, end=token.end + start) for token in tokens if token.text
    ]


def _written(latex: str, start: int, end: int) -> list[Token]:
    return [token._replace(start=start, end=end) for token in primitives(latex)]
