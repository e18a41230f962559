r"""Undo what Markdown, HTML and chat windows add to a formula, or take from it.

[                           \[ y = \exp\left( a x \right) \]
y = \exp!\left( a , x \right)
]
"""

from __future__ import annotations

import re

from translator.syntax.pasted.edits import replaced
from translator.syntax.vocabulary import BUILT_IN

_FENCE = r"(?ms)^[ \t]*(```+|~~~+)[\w{}+-]*[ \t\r]*$(.*?)\1[`~]*"
_CODE_SPAN = r"(?s)\A(\s*)(`+)([^`]+)\2(?=[\s.,]*\Z)"
_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&nbsp;": " ", "&#39;": "'", "&#x27;": "'"}

# A chat's \[ and \] lose their backslashes. Brackets on lines of their own also lay out a long list.
_OPENING_LINE = r"[ \t]*\[[ \t\r]*\n"
_BRACKETS_ON_LINES = (
    rf"(?ms)^#*{_OPENING_LINE}((?:(?!\n{_OPENING_LINE}).){{1,5000}}?)\n[ \t]*\](?=[ \t\r.,]*$)"
)
_BRACKETS_AROUND_ALL = r"\A\s*[\[(] ([^\n]*) [\])]\s*\Z"
_DEFINES = r"=|\\(?:leftarrow|gets|coloneqq|triangleq|approx)\b"
# So does every other command that is a punctuation mark.
_LOST_IN_A_CHAT = (
    (r"(?<=\S) , |(?<=,) ?,", " "),
    (r";(=|[-+]|\\[a-z]+);", r" \1 "),
    (r"(\\(?:exp|log|ln|sin|cos|tanh?|max|min|sigma)|\\(?:mathrm|text|operatorname)\{\w+\})!", r"\1"),
    (r"!(?=\\left|\\[bB]ig)", ""),
    (r"(?<!\\)\\\r?\n", r"\\\\"),
    (r"(?<!\\operatorname)(?<![\s^_])\*(?=\{)|(?<=\})\*(?=[\w\\])", "_"),  # two underscores made italics
    (r"(?m)^={3,}(?=[ \t\r]*$)", "="),  # a line with "=" made a heading
)


def without_markup(text: str) -> str:
    if "`" in text or "~~~" in text:
        text = _without_fences(text)
    if "\t(" in text:  # a tab before an equation's number is as good as many spaces
        text = re.sub(r"\t(?=\(\d[\w.]{0,8}\)[ \t\r]*$)", "\n", text, flags=re.M)
    if "&" in text:
        for entity, character in _ENTITIES.items():
            text = replaced(entity, character, text) if entity in text else text
    if text.lstrip().startswith("> ") and all(line.lstrip()[:1] in ("", ">") for line in text.splitlines()):
        text = replaced(r"(?m)^[ \t]*>+", "", text)
    if "**$" in text:
        text = replaced(r"(?s)\*\*(\$[^$]*\$)\*\*", "\u200b\u200b\\1", text)
    if "\\\\" in text:
        text = _with_single_backslashes(text)
    if r"\left{" in text and re.search(r"\\right[}.]", text):
        text = replaced(r"\\left(\{)(?![(\[|\\]\w*\})|\\right(\})", r"\\\1\2", text)
    if text.rstrip(" \t\r\n.,")[-2:] in (" ]", " )") or "\n]" in text:
        text = _with_display_brackets(text)
    return text


def _without_fences(text: str) -> str:
    among_prose = bool(re.sub(_FENCE, "", text).strip())
    opener, closer = (r"\[", r"\]") if among_prose else ("", "")
    text = re.sub(_FENCE, lambda fence: _delimited(fence, 2, opener, closer), text)
    text = re.sub(_CODE_SPAN, lambda span: _delimited(span, 3, "", ""), text)
    return replaced(r"(?<=\$)`|`(?=\$)", "", text)


def _delimited(found: re.Match[str], body: int, opener: str, closer: str) -> str:
    """The match, with other delimiters around one of its groups."""
    before, after = found.start(body) - found.start(), found.end() - found.end(body)
    return opener.ljust(before) + found[body] + closer.rjust(after)


def _with_single_backslashes(text: str) -> str:
    r"""JSON and Markdown double every backslash, or only those before a mark, as in `\\{x\\}`."""
    commands = re.findall(r"(\\+)([a-zA-Z]+|.?)", text)
    doubled = ["\\" + name for slashes, name in commands if len(slashes) == 2]
    known = any(len(name) > 2 and name in BUILT_IN for name in doubled) or doubled.count(r"\|") > 1
    if known and all(len(slashes) % 2 == 0 for slashes, _ in commands):
        return replaced(r"\\\\", "\u200b\\\\", text).replace("\\\u200b\\", "\u200b\\\\")
    if r"\{" in doubled and doubled.count(r"\{") == doubled.count(r"\}"):
        text = replaced(r"(?<!\\)\\\\([{}])", r"\\\1", text)
    # A row that opens with a comma defines something. What follows a thin space does not.
    return replaced(r"(?<!\\)\\\\([,;!])(?!(?:(?!\\\\)[^=]){0,300}=)", r"\\\1", text)


def _with_display_brackets(text: str) -> str:
    def on_lines(found: re.Match[str]) -> str:
        continues = re.search(
            r"(?:[=+*/(,-]|\\[a-zA-Z]+)\s*\Z", text[max(found.start() - 40, 0) : found.start()]
        )
        is_display = not continues and ("," not in found[1] or re.search(_DEFINES, found[1]))
        return _delimited(found, 1, r"\[", r"\]") if is_display else found[0]

    whole = re.match(_BRACKETS_AROUND_ALL, text)
    if whole and _holds_a_definition(whole[1]):
        restored = _delimited(whole, 1, r"\[", r"\]")
    else:
        restored = re.sub(_BRACKETS_ON_LINES, on_lines, text)
    if restored != text and not re.search(r"\\[,;!]", text):
        for pattern, template in _LOST_IN_A_CHAT:
            restored = replaced(pattern, template, restored)
    return restored


def _holds_a_definition(inside: str) -> bool:
    """Not so for "[ a ] = [ b ]", whose first bracket closes early."""
    depth = 0
    for character in inside:
        if character in "([":
            depth += 1
        elif character in ")]":
            depth -= 1
            if depth < 0:
                return False
    return bool(re.search(_DEFINES, inside))
