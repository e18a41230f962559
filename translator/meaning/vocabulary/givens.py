"""What declarations, keys and examples state about a formula's symbols. All three are the same constraint."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from translator.diagnostics import NOWHERE, Span
from translator.ir.nodes import Role
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.polynomials import Poly
from translator.meaning.vocabulary.surface import Kind
from translator.syntax.tree import Run

Shape = tuple[Poly, ...]
Ends: TypeAlias = tuple[Poly, Poly]  # the first position and the last
ANY_SIZE = Poly.of(Name("", kind=Kind.ANY))


class Given(NamedTuple):
    """The shape of the last axes; `stacked` more come before them, in a family."""

    shape: Shape
    kinds: tuple[int, ...]
    reason: str
    span: Span = NOWHERE
    stacked: int = 0
    row: bool = False
    origin: str = ""  # set if it is borrowed, and so gives way to the equation


class Signature(NamedTuple):
    subject: Run
    arguments: tuple[Shape | None, ...]
    result: Shape | None
    span: Span
    origin: str = ""
    complexes: tuple[bool, ...] = ()  # for each argument, and then the result

    @property
    def is_pointwise(self) -> bool:
        """A function of one real number is applied to arrays element by element."""
        return self.arguments == ((),) and self.result == ()


@dataclass
class Givens:
    shapes: dict[Name, list[Given]] = field(default_factory=lambda: defaultdict(list))
    signatures: dict[Name, Signature] = field(default_factory=dict)
    roles: dict[Name, Role] = field(default_factory=dict)
    keyed: dict[str, Name] = field(default_factory=dict)  # by the key's text
    logs: dict[Name, str] = field(default_factory=dict)  # passed as logarithms, each with its key
    calls: dict[Name, str] = field(default_factory=dict)  # arrays that stand for calls, each with its text
    sizes: set[Name] = field(default_factory=set)
    scalar_arguments: set[Name] = field(default_factory=set)  # passed, so never read from a shape
    ends: dict[Name, list[Ends]] = field(default_factory=dict)  # of an input's first axes
    runs_in_order: bool = False  # the text is a box, or has loops
    defaults: dict[Name, float] = field(default_factory=dict)  # of inputs that may be left out
    complexes: set[Name] = field(default_factory=set)
    optimised: set[Name] = field(default_factory=set)  # the variables of an objective
    sampled: set[Name] = field(default_factory=set)
    numbered_samples: set[Name] = field(default_factory=set)  # written x^{(i)}
    gradients: set[Name] = field(default_factory=set)  # by all the parameters, of a call
    variables: dict[Name, Name] = field(default_factory=dict)  # what each supplied gradient is taken by
    numbers: set[Name] = field(default_factory=set)  # capitals that are likelier numbers than matrices
    directions: set[Name] = field(default_factory=set)  # plain letters that are likelier vectors
    matrices: set[Name] = field(default_factory=set)  # small letters that are likelier matrices
    unused: dict[Name, Span] = field(default_factory=dict)  # declared, but in no computation

    def shapes_of(self, name: Name) -> list[Given]:
        return self.shapes.get(name.original, []) if self.shapes else []

    def signature_of(self, name: Name) -> Signature | None:
        return self.signatures.get(name._replace(version=0, detail=""))

    def is_row(self, name: Name) -> bool:
        """Declared 1 × h, or undeclared in a text that declares such rows."""
        everyone = (given for stated in self.shapes.values() for given in stated)
        return any(given.row for given in self.shapes_of(name) or everyone)
