r"""What has a value for each sample, although the expectation does not name it.

\mathbb{E}_{s,a}[(y - Q(s, a))^2]   ->   s, a and y are stacks of samples
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from translator.diagnostics import Span
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.symbols.lexicon import Resolved
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.surface import descend
from translator.syntax.tree import Run

if TYPE_CHECKING:
    from translator.meaning.terms.reader import Reader

TARGET = Topic("the {} under the expectation", Effect.TERMS)


def drawn_too(reader: Reader, samples: tuple[Name, ...], body: Run, span: Span) -> tuple[Name, ...]:
    lexicon, eq, inside = reader.lexicon, reader.eq, {id(item) for item in descend(body)}
    uses = [(id(m.item) in inside, lexicon.resolve(m.item, eq)) for m in eq.right if m.stem.base]
    taken = (
        {use.name for within, use in uses if not within} | eq.bound | eq.samples | {*samples, *reader.bound}
    )
    taken |= lexicon.text.arguments | {name.stem for name in lexicon.text.called} | lexicon.stated.arrays
    steps = {letter for _, use in uses if use.name in samples for letter in _letters(use)}
    drawn = []
    for name, use in {use.name: use for _, use in uses if use.name not in taken}.items():
        present = features(
            "target",
            sampled=name.base in LETTERS.sample_target and not use.positions and not name.font,
            same_steps=name.base in LETTERS.of_each_step and not steps.isdisjoint(_letters(use)),
        )
        question = TARGET.about(name.python)
        if not present or lexicon.is_given(name):
            continue
        if reader.choices.whether(question, span, "one for each sample", "one for all", present):
            drawn.append(name)
    return tuple(drawn)


def _letters(use: Resolved) -> set[Name]:
    return {name for piece in use.positions for name in piece.names}
