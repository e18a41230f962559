"""Real inputs as evidence: which of their axes are the batch, and so what their ranks are.

x: (8, 3, 32, 32) and alpha: (8,), with one batch axis   ->   x has 3 axes; alpha is a scalar, and data
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Number
from typing import cast

from translator.diagnostics import Span, error
from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import Features, features
from translator.meaning.ranks.rows import cost

BATCH_AXES = Topic("the batch axes of the examples", Effect.TERMS, ", or give batch_axes")
_AS_USUAL = "whatever the usual ranks leave"


@dataclass
class Examples:
    """`shapes` are by key.

    `parameters` are the keys that are parameters when the formula is read without them.
    """

    shapes: dict[str, tuple[int, ...]]
    batch_axes: int | None
    parameters: set[str] = field(default_factory=set)
    complexes: set[str] = field(default_factory=set)

    def batched(self, choices: Choices, span: Span) -> dict[str, int] | None:
        """The number of batch axes in each example; None if the ranks are left to the formula."""
        samples = {
            text: shape for text, shape in self.shapes.items() if shape and text not in self.parameters
        }
        count = self.batch_axes
        if count is None:
            counts = range(max(map(len, samples.values()), default=0) + 1)
            answers = {_AS_USUAL: cost("examples.usual")} | {
                str(n): _sharing(list(samples.values()), n) for n in counts
            }
            answer = choices.ask(BATCH_AXES.about(), span, answers)
            if answer == _AS_USUAL:
                return None
            count = int(answer)
        return {text: count if len(samples.get(text, ())) >= count else 0 for text in self.shapes}


def _sharing(shapes: list[tuple[int, ...]], count: int) -> Features:
    shared = all(len(shape) >= count for shape in shapes) and len({shape[:count] for shape in shapes}) == 1
    one_number_each = count and len({len(shape) for shape in shapes}) > 1 and count == min(map(len, shapes))
    return features("examples", shared=shared, one_number_each=shared and one_number_each)


def read_examples(examples: Mapping[str, object], batch_axes: int | None) -> Examples:
    if batch_axes is not None:
        if isinstance(batch_axes, bool) or not isinstance(batch_axes, Integral) or batch_axes < 0:
            raise error("bad-option", f"batch_axes must be a whole number from 0, not {batch_axes!r}")
        if not examples:
            raise error(
                "bad-option",
                "batch_axes counts the axes of examples, and none is given",
                help="give examples too",
            )
    shapes = {text: _shape_of(text, example) for text, example in examples.items() if not callable(example)}
    dtypes = {text: str(getattr(example, "dtype", type(example))) for text, example in examples.items()}
    return Examples(shapes, batch_axes, complexes={text for text in shapes if "complex" in dtypes[text]})


def _shape_of(text: str, example: object) -> tuple[int, ...]:
    if isinstance(example, Number):
        return ()
    sizes = getattr(example, "shape", example)
    if isinstance(sizes, str):
        sizes = [
            int(size) if size.isdecimal() else size
            for size in re.split(r"[\s,×]+", sizes.strip(" ()"))
            if size
        ]
    whole = isinstance(sizes, Sequence) and all(
        isinstance(size, Integral) and int(size) > 0 for size in sizes
    )
    if not whole:
        help = f"give an array that is not empty, or its shape, as in examples={{{text!r}: (8, 3)}}"
        raise error("bad-option", f"cannot read the example of {text}", help=help)
    return tuple(map(int, cast(Sequence[int], sizes)))
