r"""When two spellings are one symbol, and when one spelling is two. No others are ever merged.

x_i beside \mathbf{x}   ->   one array;      N_k beside a size N   ->   two symbols
"""

from __future__ import annotations

from functools import cached_property
from typing import TypeAlias

from translator.diagnostics import Span
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.symbols.candidates.indices import Indices
from translator.meaning.symbols.mentions import Mention, Place
from translator.meaning.symbols.occurrences import EquationFacts
from translator.meaning.vocabulary.habits import is_word
from translator.meaning.vocabulary.names import Name, stem_of
from translator.meaning.vocabulary.notation import is_binder
from translator.meaning.vocabulary.surface import descend, has, scripts_of
from translator.syntax.tree import Letter, Scripted

PLAIN_TWIN = Topic("the plain {}", Effect.TERMS)
WHOLE = Topic("{} without its index", Effect.TERMS)
ELEMENTS = Topic("the elements {}", Effect.TERMS)

Indexed: TypeAlias = tuple[Name, int]  # a name without its indices, and their number


def _raised_indices(mention: Mention, eq: EquationFacts) -> set[int]:
    letters = eq.indices - eq.equation.counters
    return {n for n, p in enumerate(mention.pieces) if p.place is Place.RAISED and p.variable in letters}


class Twins:
    def __init__(self, indices: Indices) -> None:
        self.text, self.choices = indices.text, indices.choices
        self._index_letters = {name for eq in self.text.equations for name in eq.bound}
        self._bold_indices: dict[Name, int] = {}
        self.namesakes: dict[Indexed, Name] = {}  # arrays that keep their subscript in their name
        if indices.axes or any(eq.indices for eq in self.text.equations):
            self._find_namesakes(indices)

    def _find_namesakes(self, indices: Indices) -> None:
        defined: dict[Indexed, Name] = {}
        clashes: list[list[Indexed]] = []
        for eq in self.text.equations:
            uses: dict[Mention, Indexed] = {}
            for mention in eq.mentions:
                chosen = indices.index_pieces(mention, eq)
                if chosen:
                    self._note(mention, (mention.name(chosen), len(chosen)), eq)
                chosen |= _raised_indices(mention, eq)
                uses[mention] = mention.name(chosen), len(chosen)
            heads = [mention for mention in eq.left if any(mention.item is head.symbol for head in eq.heads)]
            for mention in heads:
                is_state = any(mention.slot(n) in indices.state_slots for n in range(len(mention.pieces)))
                own_name = uses[mention][0]._replace(detail="steps") if is_state else mention.name()
                defined.setdefault(uses[mention], own_name)
            # In `L = \sum_i L_i`, a definition reads its own letter with other indices: it is no update.
            read = {uses[mention] for mention in eq.right}
            own = [uses[mention] for mention in heads if uses[mention] not in read]
            clashes += [
                [use, *others] for use in own if (others := sorted(r for r in read if r[0] == use[0]))
            ]
        for alike in clashes:
            indexed = [use for use in alike if use[1] and use in defined]
            self.namesakes.update((use, defined[use]) for use in indexed[:1])

    def _note(self, mention: Mention, use: Indexed, eq: EquationFacts) -> None:
        name, count = use
        if name.font == "bold":
            self._bold_indices[name] = count
        is_size = (
            name in self.text.sizes and name.base in LETTERS.size | LETTERS.element_index and not name.font
        )
        is_size = is_size and name not in self.text.stated.keys and name not in eq.indices
        is_size = is_size and name not in self._only_tested
        is_value = name in eq.values and not name.font
        is_value = is_value or (
            name.is_just(LETTERS.sample_count) and name in self.text.values - self.text.arguments
        )
        is_value = is_value or (name in self.text.compared and name in eq.values | eq.in_bounds)
        if is_size or name in self._index_letters or (is_value and self._is_apart(name, mention)):
            self.namesakes.setdefault(use, mention.name())

    @cached_property
    def _in_parts(self) -> set[Name]:
        """The bold y of `y_{<t}` or `y_{1:t}`, whose members are the plain y_t."""
        return {m.stem for m in self.text.mentions if any(has(p.run, ("<", "<=", ":")) for p in m.pieces)}

    @cached_property
    def _only_tested(self) -> set[Name]:
        r"""The c of `\sum_{j \ne c_i}`, which stands under a sum only with its subscript."""
        scripts = (script for item in self.text.items if is_binder(item) for script in scripts_of(item))
        items = [item for script in scripts for item in descend(script)]
        bases = {id(item.base) for item in items if type(item) is Scripted and item.sub}
        letters = [
            (name, id(item) in bases) for item in items if type(item) is Letter and (name := stem_of(item))
        ]
        tested = {name for name, is_base in letters if is_base and name.base not in LETTERS.size}
        return (
            tested
            - {name for name, is_base in letters if not is_base}
            - self.text.stated.sizes
            - self.text.values
        )

    def _is_apart(self, name: Name, mention: Mention) -> bool:
        """`n_k / n`: the whole letter may be a number of its own."""
        stated = self.text.stated
        counts = LETTERS.length if len(mention.pieces) < 2 else LETTERS.length & LETTERS.sample_count
        present = features(
            "twin",
            apart=True,
            count=name.base in counts and name not in stated.declared,
            unlisted=self.text.is_box and name not in stated.declared | self.text.defined,
            compared=name in self.text.compared,
            both_keyed={name, mention.name()} <= stated.keys,
        )
        question = WHOLE.about(name.python)
        return self.choices.whether(question, mention.item.span, "a symbol of its own", "the array", present)

    def array_of(self, name: Name, count: int, span: Span) -> Name:
        r"""`x_i` is an element of `\mathbf{x}`, and `w_{ij}` one of `\mathbf{W}`."""
        if (name, count) in self.namesakes:
            return self.namesakes[name, count]
        is_whole = name in self.text.bare or name in self.text.whole - self.text.stated.random
        twin = None if name.font or is_whole else self._whole_twin(name, count)
        if twin is None:
            return name
        answer, present = f"entries of the whole {twin.python}", features("twin", elements=True)
        return (
            twin
            if self.choices.whether(ELEMENTS.about(name.python), span, answer, "another array", present)
            else name
        )

    def _whole_twin(self, name: Name, count: int) -> Name | None:
        twins = [name._replace(font="bold")]
        if 0 < self._bold_indices.get(twins[0], 0) < count:
            return twins[0]  # x_{ij} is an element of a bold x_i
        if count == 1 and twins[0] in self._in_parts:
            return twins[0]
        if count > 1 and not is_word(name):
            capital = name._replace(base=name.base.capitalize())
            twins.append(capital._replace(font="bold"))
            is_total = name.base in LETTERS.table and capital.is_just(LETTERS.count_capital)  # n_{ij} and N
            twins += [capital] if capital in self.text.stated.arrays or not is_total else []
        whole = (twin for twin in twins if twin in self.text.whole and twin not in self.text.sizes)
        return next((twin for twin in whole if not self._is_total_of(twin, name)), None)

    def _is_total_of(self, twin: Name, name: Name) -> bool:
        r"""`W = \sum_{i,j} w_{ij}` has no entries."""
        definers = (eq for eq in self.text.equations if eq.bound and [m.name() for m in eq.left] == [twin])
        return twin in self.text.defined and any(
            twin not in eq.values and any(m.stem == name for m in eq.right) for eq in definers
        )

    def in_bold(self, name: Name, span: Span) -> Name:
        r"""Authors drop the bold here and there: `|\Sigma|` beside `\boldsymbol{\Sigma}^{-1}`."""
        text = self.text
        if (
            name.font
            or (bold := name._replace(font="bold")) not in text.bare
            or name in text.named
            or name in text.called
        ):
            return name
        unusual = name in text.sizes or (len(name.base) == 1 and name.base not in LETTERS.loses_bold)
        present = features("twin", plain=True, own_meaning=unusual)
        return (
            bold
            if self.choices.whether(
                PLAIN_TWIN.about(name.python), span, "the bold one", "another symbol", present
            )
            else name
        )
