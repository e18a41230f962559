"""Pieces of a document that an equation may draw on."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, eq=False)
class Snippet:
    """Math from elsewhere in a document. Reuse one object across equations: its parse is cached.

    `origin` is cited in the explanation, as in "main.tex:42".
    `helpers` may define what its own equations need.
    """

    latex: str
    origin: str
    helpers: tuple[Snippet, ...] = ()
    labels: tuple[str, ...] = ()  # by which a box may cite it


# What a snippet may supply: shapes; the definition of an undefined symbol; the body of a function;
# the definition of what a box leaves out of its list of inputs; only the spelling of a name.
Offer = Literal["declarations", "definitions", "functions", "unlisted", "words"]
# Nearest first: the first snippet that supplies something wins.
Context = tuple[tuple[Snippet, Offer], ...]
