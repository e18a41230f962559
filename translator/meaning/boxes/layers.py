r"""A rule that treats each layer's weights alone is read for one layer.

for each layer l: x^{(l)} \gets x^{(l)} - g^{(l)} / \|g^{(l)}\|   ->   x ← x - g / ‖g‖
"""

from __future__ import annotations

from dataclasses import replace

from translator.meaning.choices.weights import LETTERS
from translator.meaning.vocabulary.names import plain_name, stem_of
from translator.meaning.vocabulary.notation import DEFINES
from translator.meaning.vocabulary.outline import Cue, Guess, Outline
from translator.meaning.vocabulary.surface import (
    bottom_up,
    core,
    descend,
    is_letter,
    only,
    scripts_of,
    sign,
    spell,
    split,
    unwrap,
)
from translator.syntax.tree import Item, Run, Scripted


def for_one_layer(outline: Outline) -> None:
    items = list(descend(outline.items))
    if all(sign(item) != "nabla" for item in items):
        return
    targets = (split(line.runs[0], DEFINES)[0] for line in outline.lines if line.cue is Cue.STEP)
    raised = (item for target in targets if (item := only(target)) and _layer_of(item))
    updated = next((item for item in raised if (s := stem_of(item)) and s.letter in LETTERS.optimised), None)
    letter = updated and _layer_of(updated)
    if not updated or not letter:
        return
    heads = [line for line in outline.lines if line.cue is Cue.FOR and _binds(line.runs[0], letter)]
    # Anywhere but in a superscript of its own, the letter could tell the layers apart or join them.
    uses = sum(is_letter(item, (letter,)) for item in items) - len(heads)
    variables = [sub for item in items if sign(core(item)) == "nabla" and (sub := scripts_of(item)[0])]
    if uses != sum(_layer_of(item) == letter for item in items) + sum(
        spell(sub) == letter for sub in variables
    ):
        return

    def unraised(run: Run) -> Run:
        return tuple(_without_layer(item, letter) for item in run)

    for head in heads:
        outline.unwrap(head)
    outline.rewrite(lambda run: bottom_up(run, unraised))
    outline.inputs = list(unraised(tuple(outline.inputs)))
    outline.guesses.append(Guess(f"the letter {letter}", updated.span, "one layer, which is updated alone"))


def _layer_of(item: Item) -> str:
    name = plain_name(only(unwrap(scripts_of(item)[1]))) if stem_of(item) else None
    return name.base if name and name.is_just(LETTERS.layer_number) else ""


def _binds(head: Run, letter: str) -> bool:
    return is_letter(scripts_of(head[0])[0][0], (letter,))


def _without_layer(item: Item, letter: str) -> Item:
    if type(item) is Scripted and _layer_of(item) == letter:
        return replace(item, sup=None) if item.sub else item.base
    return core(item) if sign(core(item)) == "nabla" and spell(scripts_of(item)[0]) == letter else item
