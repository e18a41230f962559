"""Where a definition's indices and its value's own axes go in the array that it defines."""

from __future__ import annotations

from typing import TYPE_CHECKING

from translator.diagnostics import error
from translator.ir.nodes import Delta, Kernel, Operand, Statement
from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import LETTERS, features
from translator.meaning.shapes.origins import slot_of
from translator.meaning.shapes.values import Value, multiply
from translator.meaning.vocabulary.definitions import Assignment
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.polynomials import ONE, Poly
from translator.meaning.vocabulary.terms import (
    Divide,
    Index,
    Ref,
    Term,
    WholeAxis,
    free_indices,
    refs_in,
    walk,
)

if TYPE_CHECKING:
    from translator.meaning.shapes.elaborator import Elaborator

RANGE_OF = Topic("the range of {}", Effect.NUMBERS)


class Layout:
    def __init__(self, context: Elaborator, assignment: Assignment, values: list[Value]) -> None:
        self.context, self.assignment, self.values = context, assignment, values
        self.places: list[Index | None] = []
        self.woven: int | None = None
        own = list(values[0].shape)
        shape: list[Poly] = []
        for written in zip(*(positions for positions, _ in assignment.parts), strict=False):
            if type(written[0]) is WholeAxis:
                if own:
                    self.places.append(None)
                    shape.append(own.pop(0))
                continue
            axis = len(shape)
            index, step, first = self._position(axis, written)
            found = context.ranges.of[index]
            self.places.append(index)
            shape.append(found.count * step)
            context.needed.append((found.count, written[0]))
            context.origins.fix(
                slot_of(Ref(written[0].span, assignment.name), axis), (found.start or ONE) * step + first
            )
        for (_, body), value in zip(assignment.parts[1:], values[1:], strict=True):
            if self.woven is None or not all(map(context.sizes.equate, value.shape, values[0].shape)):
                raise error("redefinition", f"{assignment.name.python} is defined twice", body.span)
        self.shape = (*shape, *own)

    def _position(self, axis: int, written: tuple[Term, ...]) -> tuple[Index, int, Poly]:
        forms = [self.context.written_form(position) for position in written]
        first = forms[0]
        if (
            first
            and len(first.factors) == 1
            and all(form and form.factors == first.factors for form in forms)
        ):
            ((index, factor),) = first.factors.items()
            offsets = [form.rest.constant for form in forms if form and form.rest.constant is not None]
            if factor == ONE and all(form and form.rest == first.rest for form in forms):
                self._size_by_divisor(index, 1)
                return index, 1, first.rest
            in_turn = sorted(offsets) == [min(offsets, default=0) + n for n in range(len(forms))]
            if factor.constant == len(forms) and in_turn and self.woven is None:
                self.woven = axis
                self.values = [self.values[offsets.index(offset)] for offset in sorted(offsets)]
                self._size_by_divisor(index, len(forms))
                return index, len(forms), Poly.of(min(offsets))
        help = "use plain indices on the left, or define every position, as with 2i and 2i+1"
        raise error("not-supported", "cannot fill an array at these positions", written[0].span, help)

    def _size_by_divisor(self, index: Index, step: int) -> None:
        """In a sinusoid of `2i / d`, with nothing else to end i, d is the length of the axis."""
        context, found = self.context, self.context.ranges.of[index]
        if (
            found.accesses
            or found.partners
            or found.high is not None
            or context.givens.shapes_of(self.assignment.name)
        ):
            return
        for term in walk(self.assignment.bodies[0]):
            if type(term) is not Divide or index not in free_indices(term.args[0]):
                continue
            divisor = term.args[1]
            if (
                type(divisor) is Ref
                and divisor.name.base in LETTERS.dimension
                and (size := context.written_form(divisor))
            ):
                share = step if step > 1 else self._share(index, term, divisor.name)
                context.sizes.equate(found.count * share, context.sizes.use(size.rest))
                return

    def _share(self, index: Index, ratio: Divide, divisor: Name) -> int:
        """Frequencies that another statement uses come one for each pair of the d entries."""
        context, top = self.context, self.context.written_form(ratio.args[0])
        if top is None or abs(top.factors.get(index, ONE).offset) != 2:
            return 1
        others = (
            body
            for other in context.defined.values()
            if other is not self.assignment
            for body in other.bodies
        )
        used = any(ref.name == self.assignment.name for ref in refs_in(*others))
        present = features("half_range", base=True, used_elsewhere=used)
        whole = divisor.python
        halved = context.choices.whether(
            RANGE_OF.about(index.name.python), ratio.span, f"half of {whole}", whole, present
        )
        return 2 if halved else 1

    def statement(self) -> Statement:
        context = self.context
        own = context.axes(self.values[0].shape)
        nodes = [value.at(own) for value in self.values]
        rest, axes, node = list(own), [], nodes[0]
        for place, index in enumerate(self.places):
            axis = context.index_axis(index) if index else rest.pop(0)
            if place == self.woven:
                turn, whole = context.axis(Poly.of(len(nodes))), context.axis(self.shape[place])
                stacked = Kernel("stack", tuple(map(Operand, nodes)), (turn,))
                node, axis = Kernel("flatten", (Operand(stacked, (axis, turn)),), (whole,)), whole
            elif axis in axes:  # a diagonal: the rest is zero
                other = context.axis(self.shape[place])
                plain = len(self.places) == 2 and not own
                node = (
                    Kernel("diag", (Operand(node, (axis,)),), (axis, other))
                    if plain
                    else multiply(node, Delta(axis, other))
                )
                axis = other
            axes.append(axis)
        name = context.output.names[self.assignment.name]
        return Statement(name, (*axes, *rest), node, self.assignment.definition.span)
