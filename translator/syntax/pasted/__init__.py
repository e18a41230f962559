"""Text as chats, Markdown converters, OCR and PDF viewers hand it over.

Each step keeps every character's offset, so that spans still point into what the user gave.
"""

from __future__ import annotations

from translator.syntax.pasted.backslashes import refuse_lost_backslash
from translator.syntax.pasted.markup import without_markup
from translator.syntax.pasted.ocr import closed_up
from translator.syntax.pasted.pdf import refuse_lost_scripts


def as_typed(text: str) -> str:
    """The LaTeX that the author typed. Raises TranslationError if part of it is gone for good."""
    refuse_lost_backslash(text)
    text = closed_up(without_markup(text))
    refuse_lost_scripts(text)
    return text
