"""Which of a paper's macros must be expanded while the paper is read."""

from __future__ import annotations

import re

from translator.documents.definitions import DEFINERS, Definition, Effect
from translator.documents.pieces import DISPLAY_NAME, DISPLAYS
from translator.documents.switches import Switches

BARE_DISPLAY = re.compile(rf"\\(end)?({'|'.join(DISPLAYS)})(?![a-zA-Z])")

_STRUCTURE = re.compile(
    rf"\\(?:begin|end)\s*\{{(?:{DISPLAY_NAME}|algorithm\w*\*?)\}}|(?<!\\)\\[\[\]]|\$\$"
    r"|\\(?:input|include|(?:sub)?import|(?:sub)*section|(?:if|not|set)(?:toggle|bool)|(?:set)?boolean"
    r"|(?:toggle|bool)(?:true|false))(?![a-zA-Z])"
)
_DEFINES = re.compile(rf"\\(?:{'|'.join(DEFINERS)})\*?\s*\{{?(?:\\[a-zA-Z]+(?![a-zA-Z@])|#)")
_NAME = re.compile(r"\\[a-zA-Z]+")
_DELIMITERS = ("\\[", "\\]", "\\(", "\\)")


def effect_of(definition: Definition, switches: Switches) -> Effect:
    name, body = definition.name, definition.body
    if body is None or definition.effect is Effect.HIDES:
        return definition.effect
    if name in _DELIMITERS:
        return Effect.NONE if name in body else Effect.STRUCTURE
    if name.lstrip("\\").rstrip("*") in DISPLAYS or _STRUCTURE.match(name) or name.startswith("algorithm"):
        return Effect.NONE
    commands = _NAME.findall(body)
    if not name.startswith("\\") and r"\comment" in commands and r"\endcomment" in definition.closing:
        return Effect.HIDES
    used = [switches.definitions[command] for command in commands if command in switches.definitions]
    drops_argument = (
        definition.delimiters and not body.strip() and name.startswith("\\") and name != r"\label"
    )
    if (
        drops_argument
        or _STRUCTURE.search(body)
        or BARE_DISPLAY.search(body)
        or any(other.effect is Effect.STRUCTURE and other.body for other in used)
        or any(switches.concerns(command[1:]) for command in commands)
    ):
        return Effect.STRUCTURE
    # A macro that redefines itself, or wraps its own earlier meaning, would never end.
    defines = _DEFINES.search(body) or any(other.effect is Effect.DEFINES for other in used)
    return Effect.DEFINES if defines and name not in commands else Effect.NONE
