"""Markdown containers hold text, though a plain parser takes theirs for code. No line moves.

!!! note                    (a blank line)
    $$ y = 2 x $$           $$ y = 2 x $$
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MAX_NESTING = 5
_ADMONITION = re.compile(r"""([ \t]*)(?:(?:!!!|\?\?\?\+?) +\w|===[+!]? +["'])""")  # MkDocs
# MyST's directives that hold Markdown.
_DIRECTIVE = re.compile(
    r"\{(?:admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning|dropdown|toggle"
    r"|margin|sidebar|topic|epigraph|div|container|card|grid[\w-]*|tab[\w-]*|exercise|solution|prf:\w+)\}"
)
_COLON_MATH = re.compile(r"(?ms)^([ \t]*):::+\{math\}(.*?)^[ \t]*:::+[ \t]*$")


def opened(text: str, parser: MarkdownIt) -> str:
    if ":::" in text:
        text = _COLON_MATH.sub(r"\1```{math}\2\1```", text)
    for _ in range(_MAX_NESTING):
        if not (_ADMONITION.search(text) or _DIRECTIVE.search(text)):
            break
        lines = text.split("\n")
        for token in parser.parse(text):
            first, end = token.map or (0, 0)
            if token.type == "fence" and _DIRECTIVE.match(token.info.strip()):
                closed = end - 1 > first and lines[end - 1].strip().startswith(token.markup)
                lines[first] = ""
                lines[end - 1] = "" if closed else lines[end - 1]
            elif token.type == "paragraph_open" and (marker := _ADMONITION.match(lines[first])):
                _dedent_body(lines, first, marker[1])
        if "\n".join(lines) == text:
            break
        text = "\n".join(lines)
    return text


def _dedent_body(lines: list[str], first: int, indent: str) -> None:
    lines[first] = ""
    for number in range(first + 1, len(lines)):
        line = lines[number]
        inner = re.match(rf"{indent}(?: {{4}}|\t)", line)
        if inner:
            lines[number] = indent + line[inner.end() :]
        elif line.strip():
            return
