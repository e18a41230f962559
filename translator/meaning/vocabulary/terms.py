"""Terms: the formula with its structure settled, before any rank is known."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from translator.diagnostics import Span
from translator.meaning.vocabulary.names import Name


@dataclass(eq=False, slots=True)
class Num:
    span: Span
    value: int | float


@dataclass(eq=False, slots=True)
class Ref:
    """A symbol. `look` is the name as written here, if that differs: `x` in `x_i` for a bold x."""

    span: Span
    name: Name
    look: Name | None = None


@dataclass(eq=False, slots=True)
class Index:
    """A bound or free index. It runs over the samples of `sampled`, or the members of the set `group`."""

    span: Span
    name: Name
    low: Term | None = None
    high: Term | None = None
    sampled: tuple[Name, ...] = ()
    group: Name | None = None


@dataclass(eq=False, slots=True)
class Var:
    """A use of an index. Until definitions are expanded, these are Refs."""

    span: Span
    index: Index


@dataclass(eq=False, slots=True)
class Op:
    """`op` names a row of the rank rules and of the elaborator. For "index", the array comes first."""

    span: Span
    op: str
    args: tuple[Term, ...] = ()
    option: str = ""


@dataclass(eq=False, slots=True)
class Call:
    """A function defined in the formula, or one that the caller supplies."""

    span: Span
    name: Name
    args: tuple[Term, ...]


@dataclass(eq=False, slots=True)
class Fold:
    """A sum or its like. The reduction "each" lists its values, as a part of a "join"."""

    span: Span
    reduction: str
    indices: tuple[Index, ...]
    conditions: tuple[Term, ...]
    body: Term


Term: TypeAlias = Num | Ref | Var | Op | Call | Fold


@dataclass(eq=False)
class Definition:
    """`name[positions](parameters) = body`. `ranges` bound the indices that are free in `positions`.

    `parameters` is None unless the definition can be called with other arguments.
    """

    span: Span
    name: Name
    body: Term
    positions: tuple[Term, ...] = ()
    parameters: tuple[Name, ...] | None = None
    ranges: tuple[Index, ...] = ()
    assigns: bool = False
    is_function: bool = False
    alias: bool = False  # one more name for the definition before it, so no output of its own
    leading: tuple[Name, ...] = ()  # the arguments on the left side, which come first in the signature
    title: str = ""  # a better name for the generated function
    look: Name | None = None  # the name as written, if its typeface says anything about the result
    borrowed: bool = False  # taken from the document, so never an output


def parts(term: Term) -> tuple[Term, ...]:
    if isinstance(term, Op | Call):
        return term.args
    if isinstance(term, Fold):
        bounds = (bound for index in term.indices for bound in (index.low, index.high) if bound)
        return (*bounds, *term.conditions, term.body)
    return ()


def walk(*terms: Term) -> Iterator[Term]:
    pending = list(reversed(terms))
    while pending:
        term = pending.pop()
        yield term
        pending.extend(reversed(parts(term)))


def apply(span: Span, function: str, *args: Term) -> Op:
    return Op(span, "apply", args, function)


def is_op(term: Term, op: str, option: str | None = None) -> bool:
    return type(term) is Op and term.op == op and option in (None, term.option)


def symbol_of(term: Term) -> Ref | None:
    """The symbol that a term is, apart from indices and transposes."""
    while type(term) is Op and term.op in ("index", "transpose"):
        term = term.args[0]
    return term if type(term) is Ref else None


def number_of(term: Term) -> float | None:
    """The value of a literal number, a negated one or a fraction of them."""
    if type(term) is Num:
        return term.value
    if type(term) is Op and term.op in ("neg", "div"):
        first, last = number_of(term.args[0]), number_of(term.args[-1])
        if first is not None and last is not None:
            return -first if term.op == "neg" else first / last if last else None
    return None


def free_indices(term: Term) -> list[Index]:
    terms = list(walk(term))
    bound = {index for inner in terms if type(inner) is Fold for index in inner.indices}
    return list(dict.fromkeys(t.index for t in terms if type(t) is Var and t.index not in bound))
