r"""A superscript of letters or digits: a power, a label, an index or a transpose.

\beta^t  ->  a power;      W^Q  ->  a label;      \sum_k W^k  ->  an index;      X^T  ->  a transpose
"""

from __future__ import annotations

from enum import Enum
from functools import cached_property

from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import FREE, LETTERS, Features, features
from translator.meaning.ranks.rows import cost
from translator.meaning.statements.calculus import integrated_over
from translator.meaning.symbols.candidates.exponents import Exponents
from translator.meaning.symbols.candidates.indices import Indices
from translator.meaning.symbols.candidates.positions import is_end_of_sequence
from translator.meaning.symbols.mentions import Mention, Place
from translator.meaning.symbols.occurrences import EquationFacts
from translator.meaning.symbols.raising import RaisedUse, Raising, looks_like_scalar
from translator.meaning.vocabulary.habits import is_greek
from translator.meaning.vocabulary.names import Name, label
from translator.meaning.vocabulary.notation import ADDITIVE
from translator.meaning.vocabulary.surface import has, show, whole_number
from translator.syntax.tree import Scripted

SUPERSCRIPT = Topic("the superscript of {}", Effect.TERMS)


class Raised(Enum):
    LABEL = "a label"
    INDEX = "an index"
    POWER = "a power"
    TRANSPOSE = "a transpose"


class Superscripts:
    def __init__(self, indices: Indices) -> None:
        self.text, self.choices, self._state_slots = indices.text, indices.choices, indices.state_slots
        self.raising = Raising(self.text)
        raised = any(place is Place.RAISED for _, place, _, _ in indices.state_slots)
        self._layer_slots = indices.step_slots if raised else set()

    @cached_property
    def _integrated(self) -> set[Name | None]:
        return integrated_over(self.text.items)

    def read(
        self, mention: Mention, position: int, chosen: set[int], eq: EquationFacts, defining: bool
    ) -> Raised:
        use, text = RaisedUse(mention, position, chosen, eq), self.text
        letter = use.piece.variable
        if letter and letter.is_just(LETTERS.plain_transpose) and not defining:
            answers = self._letter_t(use)
        elif (mention.slot(position) in self._state_slots and self._is_step(use)) or self._is_last_layer(use):
            answers = {Raised.INDEX: cost("position.of_state"), Raised.LABEL: FREE}
        else:
            stepped = not use.piece.names.isdisjoint(eq.equation.counters) and has(use.piece.run, ADDITIVE)
            plain = type(use.piece.run[0]) is not Scripted or (letter is not None and letter.sup == "prime")
            counted = stepped or (letter in eq.indices and plain)
            argument = mention.name(chosen) in text.arguments and letter is not None
            named = (argument or mention.name(chosen) in text.named) and not (counted and letter in eq.bound)
            running = letter and (use.base in eq.bound or use.base in self._integrated)
            answers = {
                Raised.LABEL: features("superscript", named=named, index_as_label=counted, of_running=running)
            }
            if counted:
                answers[Raised.LABEL] += features("superscript", repeated=self._repeats_beside_label(use))
                answers[Raised.INDEX] = features(
                    "superscript", summed_elsewhere=defining and letter in text.bound
                )
            if not defining:
                answers[Raised.POWER] = Exponents(self.raising).features_of(use)
        question = SUPERSCRIPT.about(show((mention.item,)))
        return Raised(self.choices.ask(question, mention.item.span, {a.value: f for a, f in answers.items()}))

    def _repeats_beside_label(self, use: RaisedUse) -> bool:
        """The raised t of `x_t^s - x_t^t`."""
        own, lowered = label(use.piece.run), (piece.variable for piece in use.mention.at(Place.SUB))
        sups = {name.sup for name in self.raising.by_stem[use.mention.stem] if name.sup.isalpha()} - {own}
        labels = [
            sup for sup in sups if Name(sup) not in use.eq.indices and sup not in LETTERS.plain_transpose
        ]
        return use.piece.variable in lowered and any(len(sup) == 1 for sup in labels)

    def _is_step(self, use: RaisedUse) -> bool:
        """Of a state whose steps are raised; a 2 is still its square."""
        counted = not use.piece.names.isdisjoint(use.eq.equation.counters)
        return counted or (is_end_of_sequence(use.piece, self.text) and whole_number(use.piece.run) != 2)

    def _is_last_layer(self, use: RaisedUse) -> bool:
        """`z^L` beside `z^l`, where the states have their steps raised too."""
        stepped = use.mention.slot(use.position) in self._layer_slots and not looks_like_scalar(
            use.mention.stem
        )
        return stepped and bool(use.piece.names) and is_end_of_sequence(use.piece, self.text)

    def _letter_t(self, use: RaisedUse) -> dict[Raised, Features]:
        text, base, name = self.text, use.base, use.mention.name()
        scalar = not base.font and is_greek(base) and base.letter not in LETTERS.transposed_greek
        scalar = scalar or base in text.stated.scalars
        student = any(name._replace(sup=letter) in text.written for letter in LETTERS.student)
        length = use.piece.variable in text.operands or use.piece.variable in text.named
        alone = use.mention not in text.factors
        runs = (run for run in use.eq.runs() if len(run) == 3 and run[2] is use.mention.item)
        scalar = scalar or (
            is_greek(base) and not base.font and any(whole_number(run[:1]) == 1 for run in runs)
        )
        return {
            Raised.TRANSPOSE: features("letter_t", transpose=True),
            Raised.POWER: features(
                "letter_t", of_constant=scalar, length=scalar and length, alone=scalar and alone
            ),
            Raised.LABEL: features("letter_t", teacher=student and not base.base.isupper()),
        }
