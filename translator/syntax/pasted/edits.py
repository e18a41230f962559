"""Replacements that move no character."""

from __future__ import annotations

import re

NOTHING = "\u200b"  # an invisible character, which the tokenizer drops


def replaced(pattern: str, template: str, text: str) -> str:
    """As `re.sub`, for a template that is never longer than its match."""
    return re.sub(pattern, lambda found: found.expand(template).ljust(len(found[0]), NOTHING), text)
