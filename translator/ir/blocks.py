r"""Loops, branches and draws: what a block holds beside statements.

    h_t = \tanh(U h_{t-1} + x_t), h_0 = 0   ->   Scan(t, body=(h_t = tanh(U h_tm1 + x[t]),),
                                                      carries=(Carry(h_tm1, start=0, update=h_t),),
                                                      collected=(Collected(h, source=h_t),))

Every name is assigned once in the whole program. A block sees all that was assigned before it, and what it
assigns is seen outside only through its carries, collections and merges.
"""

from __future__ import annotations

from typing import Literal, TypeAlias

from translator.diagnostics import NOWHERE, Span
from translator.frozen import by_value
from translator.ir.nodes import Axis, Node, Statement


@by_value
class Carry:
    """A state. The body reads it as `name`, and what follows the loop as `final`.

    `start` and `update` are over `axes`, and may be constant along them. Both may lack the batch axes. All
    updates are worked out at the end of a step, at once, so one may read another's `name`.
    """

    name: str
    axes: tuple[Axis, ...]
    start: Node
    update: Node
    final: str


@by_value
class Collected:
    """`source` at every step, stacked first, in the order of the axis even if the loop runs backwards."""

    name: str
    source: str


@by_value
class Scan:
    """One step for each position along `axis`. In the body it is fixed: statements vary along it unlisted."""

    axis: Axis
    body: Block
    carries: tuple[Carry, ...]
    collected: tuple[Collected, ...] = ()
    backwards: bool = False
    span: Span = NOWHERE


@by_value
class While:
    """`condition` is a boolean scalar, and may read the carries. Each sample stops on its own."""

    condition: Node
    body: Block
    carries: tuple[Carry, ...]
    span: Span = NOWHERE


@by_value
class Merge:
    """`name[axes]` after a branch. Each value may read what its own block has assigned."""

    name: str
    axes: tuple[Axis, ...]
    then: Node
    otherwise: Node


@by_value
class If:
    """`condition` is a boolean scalar, and holds for each sample on its own."""

    condition: Node
    then: Block
    otherwise: Block
    merges: tuple[Merge, ...]
    span: Span = NOWHERE


# The standard ones, to be shifted and scaled by statements. Only "beta" has parameters.
Distribution: TypeAlias = Literal["normal", "uniform", "gumbel", "beta"]


@by_value
class Draw:
    """`name[axes]`, independent for each element, each sample of the batch and each step of a loop.

    It comes from the input whose role is "random". The batch is that of all the data inputs together.
    """

    name: str
    axes: tuple[Axis, ...]
    distribution: Distribution
    parameters: tuple[Node, ...] = ()
    span: Span = NOWHERE


Step: TypeAlias = Statement | Draw | Scan | While | If
Block: TypeAlias = tuple[Step, ...]
