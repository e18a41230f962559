r"""A star, a bar, an H or a dagger: a conjugate, a conjugate transpose, or what it means among real numbers.

z^* -> a label, or z's conjugate      \bar{z} -> a mean, or z's conjugate      A^\dagger -> pinv(A), or A^H
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property

from translator.meaning.choices.questions import Choices, Effect, Question, Topic
from translator.meaning.choices.weights import FREE, LETTERS, features
from translator.meaning.ranks.rows import cost
from translator.meaning.statements.clauses import Equation
from translator.meaning.symbols.operands import (
    Operand,
    apply_changes,
    conjugated,
    operands_in,
    operands_of,
)
from translator.meaning.vocabulary.habits import is_capital, is_greek
from translator.meaning.vocabulary.names import Name, plain_name, stem_of
from translator.meaning.vocabulary.notation import ADDITIVE, is_transpose, names_in
from translator.meaning.vocabulary.surface import (
    at,
    bracket,
    core,
    has,
    is_letter,
    last_of,
    only,
    scripts_of,
    show,
    sign,
    spell,
    whole_number,
)
from translator.syntax.tree import Accent, Group, Item, Letter, Run, Scripted, Word

MARK = Topic("the {}", Effect.TERMS)
_CONJUGATE, _ADJOINT, _LABEL = "the conjugate", "the conjugate transpose", "a label"


class Mark(Enum):
    STAR = "star"
    BAR = "bar"
    HERMITIAN = "raised letter"
    DAGGER = "dagger"


def mark_of(item: Item) -> Mark | None:
    base, sup = core(item), scripts_of(item)[1]
    if sign(base) or bracket(base, ("||",)):  # a starred norm is a dual one
        return None
    if sign(last_of(sup)) == "dagger" and len(sup) == 1:
        return Mark.DAGGER
    if is_letter(last_of(sup), LETTERS.hermitian) and (len(sup) == 1 or stem_of(sup[-2]) is None):
        return Mark.HERMITIAN
    if sign(at(sup, 0)) in ("*", "star"):
        return Mark.STAR
    return Mark.BAR if type(base) is Accent and base.name == "bar" else None


def is_surely_adjoint(item: Item) -> bool:
    r"""`^{\mathsf H}`."""
    return mark_of(item) is Mark.HERMITIAN and is_transpose(scripts_of(item)[1][-1])


def letters_of(item: Item) -> set[Name]:
    """Those of its operands, without a bar."""
    stems = (stem_of(operand.item) for operand in operands_in((core(item),)))
    return {stem._replace(accents=tuple(a for a in stem.accents if a != "bar")) for stem in stems if stem}


@dataclass
class Conjugates:
    """`named` are the items that are defined, declared or keyed. `ranks` are those that are stated."""

    equations: list[Equation]
    choices: Choices
    named: list[Item]
    keys: set[str]
    ranks: Mapping[Name, int]
    sizes: set[Name]
    is_complex: bool
    complex_letters: set[Name]

    def read(self, *marks: Mark) -> set[Name]:
        """Returns the letters that these marks conjugate."""
        changes: dict[int, Callable[[Item], Run]] = {}
        letters: set[Name] = set()
        readers = {
            Mark.STAR: self._star,
            Mark.BAR: self._bar,
            Mark.HERMITIAN: self._letter,
            Mark.DAGGER: self._dagger,
        }
        for operand in self._operands:
            mark = mark_of(operand.item)
            if (
                mark in marks
                and not self._is_named(operand.item, mark)
                and (change := readers[mark](operand))
            ):
                changes[id(operand.item)] = change
                letters |= letters_of(operand.item)
        apply_changes(self.equations, changes)
        return letters

    @cached_property
    def _operands(self) -> list[Operand]:
        return operands_of(self.equations)

    @cached_property
    def _unmarked(self) -> dict[Name | None, list[Item]]:
        found = defaultdict(list)
        for item in (operand.item for operand in self._operands if not mark_of(operand.item)):
            found[stem_of(item)].append(item)
        return found

    @cached_property
    def _moduli(self) -> set[Name | None]:
        """The letters whose absolute value is squared."""
        squares = (found.item for found in self._operands if whole_number(scripts_of(found.item)[1]) == 2)
        return {stem_of(at(bars.body, 0)) for item in squares if (bars := bracket(item, ("|",)))}

    @cached_property
    def _in_both_orders(self) -> set[Name | None]:
        """`v v^*` beside `v^* v`, which for numbers would be the same."""
        stars = [found for found in self._operands if mark_of(found.item) is Mark.STAR]
        before, after = (
            {stem_of(s.item) for s in stars if stem_of(s.near(side)) == stem_of(s.item)} for side in (-1, 1)
        )
        return before & after - {None}

    @cached_property
    def _defines_a_dagger(self) -> bool:
        """On a small letter: a capital's would only describe its pseudo-inverse."""
        lefts = (only(equation.members[0]) for equation in self.equations if equation.relations)
        stems = (stem_of(left) for left in lefts if left and mark_of(left) is Mark.DAGGER)
        return any(stem and not is_capital(stem) for stem in stems)

    @cached_property
    def _has_transposes(self) -> bool:
        return any(_is_transposed(found.item) for found in self._operands)

    @cached_property
    def _has_hermitians(self) -> bool:
        return any(mark_of(found.item) is Mark.HERMITIAN for found in self._operands)

    def _is_named(self, item: Item, mark: Mark) -> bool:
        stem = stem_of(item)
        if stem is None or is_surely_adjoint(item):
            return False
        python = stem._replace(sup="" if mark is Mark.BAR else mark.value).python
        return python in self.keys or any(stem_of(o) == stem and mark_of(o) is mark for o in self.named)

    def _whether(self, operand: Operand, yes: str, no: str, *present: str) -> bool:
        question = _question(operand.item, "kind of conjugate" if no == _CONJUGATE else "")
        return self.choices.whether(question, operand.item.span, yes, no, present)

    def _plain_uses(self, item: Item) -> list[Item]:
        """Where its letter stands without the mark."""
        return [use for letter in letters_of(item) for use in self._unmarked.get(letter, ())]

    def _of_complex_values(self, item: Item) -> tuple[str, ...]:
        letters = letters_of(item)
        keyed = any(stem_of(other) in letters and not mark_of(other) for other in self.named)
        namesakes = {other.sub for use in self._plain_uses(item) if (other := plain_name(use))}
        name = plain_name(item)
        return features(
            "conjugate",
            base=True,
            complex_text=self.is_complex,
            of_complex=not letters.isdisjoint(self.complex_letters),
            only_named_plain=name and keyed and self.keys and namesakes.isdisjoint({"", name.sub}),
        )

    def _star(self, operand: Operand) -> Callable[[Item], Run] | None:
        item, (sub, sup) = operand.item, scripts_of(operand.item)
        present = self._of_complex_values(item) + features(
            "conjugate",
            star_beside_letter=_meets_its_letter(operand),
            lagged=operand.is_factor and has(sub, ADDITIVE) and len(names_in(sub)) > 1,
            of_signal=stem_of(item) and bracket(operand.near(1), ("[",)),
            beside_modulus=operand.is_factor and stem_of(item) and stem_of(item) in self._moduli,
            of_bracket=stem_of(item) is None,
            optimum=any(stem.letter in LETTERS.optimum for stem in letters_of(item)),
        )
        if not self._whether(operand, _CONJUGATE, _LABEL, *present):
            return None
        turns = len(sup) == 1 and self._whether(operand, _ADJOINT, _CONJUGATE, *self._of_turning(operand))
        return lambda item: conjugated(item, scripts_of(item)[1][1:], turns)

    def _of_turning(self, operand: Operand) -> tuple[str, ...]:
        item, letters, after = operand.item, letters_of(operand.item), stem_of(operand.near(1))
        ranks = [self.ranks.get(stem) for stem in letters]
        bold = any(stem.font == "bold" for stem in letters)
        array = all(map(is_capital, letters)) or (stem_of(item) and (bold or all(ranks)))
        indexed = bool(scripts_of(item)[0]) and not bold
        return features(
            "adjoint",
            base=True,
            array=array or (after and (is_capital(after) or after.font or self.ranks.get(after))),
            both_orders=stem_of(item) in self._in_both_orders,
            scalar=all(rank == 0 for rank in ranks),
            element=indexed or (bracket(operand.near(1), ("(", "[")) and not bold),
            pointwise=has(tuple(filter(None, operand.neighbours)), ("odot", "circ")),
            other_transposes=self._has_transposes,
        )

    def _bar(self, operand: Operand) -> Callable[[Item], Run] | None:
        item, uses = operand.item, self._plain_uses(operand.item)
        sub, letters = spell(scripts_of(item)[0]), letters_of(item)
        indices = len(names_in(scripts_of(item)[0]))
        present = self._of_complex_values(item) + features(
            "conjugate",
            bar_beside_letter=_meets_its_letter(operand)
            and all(stem.base in LETTERS.complex_number for stem in letters),
            of_factor=not (uses and stem_of(item))
            and _covers_its_index(item)
            and _meets_another_element(operand),
            averages=stem_of(item)
            and not bracket(operand.near(1), ("[",))
            and any(len(names_in(scripts_of(use)[0])) > indices for use in uses)
            and all(spell(scripts_of(use)[0]) != sub for use in uses),
            of_power=_is_a_power(item),
            own_capital=stem_of(item) and not uses and all(map(is_capital, letters)),
            centres=sign(operand.near(-1)) == "-"
            and stem_of(operand.near(-2)) in letters
            and all(self.ranks.get(stem) != 0 for stem in letters),
        )
        return _without_bar if self._whether(operand, _CONJUGATE, "a mean or a label", *present) else None

    def _letter(self, operand: Operand) -> Callable[[Item], Run] | None:
        item, letters = operand.item, letters_of(operand.item)
        stem, raised = stem_of(item), stem_of(scripts_of(item)[1][-1])
        siblings = (scripts_of(use)[1] for use in self._plain_uses(item) if not _is_transposed(use))
        present = features(
            "hermitian",
            base=True,
            complex_text=self.is_complex,
            used=operand.is_factor or stem is None or self._plain_uses(item),
            beside_letter=_meets_its_letter(operand),
            bold=any(letter.font == "bold" for letter in letters),
            weight=stem and stem.base in LETTERS.named_weight,
            siblings=stem and any(type(only(sup)) is Letter for sup in siblings),
            exponent=raised in self.sizes or all(is_greek(n) and not n.font for n in letters),
        )
        if is_surely_adjoint(item) or self._whether(operand, _ADJOINT, "a label or a power", *present):
            return _adjoint
        return None

    def _dagger(self, operand: Operand) -> Callable[[Item], Run] | None:
        letters = letters_of(operand.item)
        ranks = (self.ranks.get(stem, 2 if is_capital(stem) else 1) for stem in letters)
        present = features(
            "dagger",
            base=True,
            complex_text=self.is_complex,
            of_vector=operand.is_factor and all(rank < 2 for rank in ranks),
            unitary=all(stem.base in LETTERS.unitary for stem in letters),
            beside_letter=_meets_its_letter(operand),
            other_adjoint=self._has_hermitians,
        )
        answers = {"the pseudo-inverse": FREE, _ADJOINT: present}
        if stem_of(operand.item) and self._defines_a_dagger:
            answers[_LABEL] = cost("dagger.defined")
        answer = self.choices.ask(_question(operand.item), operand.item.span, answers)
        return {_ADJOINT: _adjoint, _LABEL: _dagger_as_label}.get(answer)


def _question(item: Item, about: str = "") -> Question:
    mark, base = mark_of(item), core(item)
    assert mark is not None
    subject = show(base.body if mark is Mark.BAR and type(base) is Accent else (base,))
    return MARK.about(f"{about or mark.value} on {subject}")


def _is_transposed(item: Item) -> bool:
    last = last_of(scripts_of(item)[1])
    letter = is_letter(last, LETTERS.transpose)
    return not sign(core(item)) and (letter or sign(last) in ("top", "dagger"))


def _meets_its_letter(operand: Operand) -> bool:
    """As in `z^* z`, or around a matrix, as in `x^* A x`."""
    item, letters = operand.item, letters_of(operand.item)
    around = [
        operand.near(2 * side) for side in (-1, 1) if is_capital(stem_of(operand.near(side)) or Name(""))
    ]
    return any(
        other and stem_of(other) in letters and spell(scripts_of(other)[0]) == spell(scripts_of(item)[0])
        for other in (*operand.neighbours, *around)
        if other and not mark_of(other)
    )


def _is_a_power(item: Item) -> bool:
    r"""`\overline{|z|^2}` and `\overline{x y^*}` are averages."""
    body = bar.body if type(bar := core(item)) is Accent and not stem_of(item) else ()
    return bracket(only(body), ("|", "||")) is not None or any(mark_of(part) is Mark.STAR for part in body)


def _covers_its_index(item: Item) -> bool:
    r"""`\overline{x_i}` or `\overline{x[n]}`."""
    bar, sub = core(item), scripts_of(item)[0]
    if stem_of(item):
        return bool(names_in(sub)) and sub[-1].span.end <= bar.span.end
    return type(bar) is Accent and len(bar.body) == 2 and bracket(bar.body[1], ("[",)) is not None


def _meets_another_element(operand: Operand) -> bool:
    """But no count, as a group's mean would."""
    indexed = (stem_of(other) for other in operand.neighbours if scripts_of(other)[0])
    signal = bracket(operand.near(-1), ("[",)) or bracket(operand.near(2), ("[",))
    return bool(signal) or any(stem and stem.base not in LETTERS.size for stem in indexed)


def _dagger_as_label(item: Item) -> Run:
    return (
        Scripted(item.span, core(item), scripts_of(item)[0] or None, (Word(item.span, Mark.DAGGER.value),)),
    )


def _adjoint(item: Item) -> Run:
    return conjugated(item, scripts_of(item)[1][:-1], turns=True)


def _without_bar(item: Item) -> Run:
    r"""`\overline{z^a}` is not `\bar{z}^a`, though `tidy` has made them look alike."""
    bar, sup = core(item), scripts_of(item)[1]
    assert type(bar) is Accent
    if stem_of(item) is None:
        inner = conjugated(Group(bar.span, "", bar.body))
        return (replace(item, base=Group(bar.span, "", inner)),) if type(item) is Scripted else inner
    plain = replace(item, base=bar.body[0]) if type(item) is Scripted else bar.body[0]
    if sup and sup[-1].span.end <= bar.span.end:
        return conjugated(Group(item.span, "", (plain,)))
    return conjugated(plain, sup)
