r"""Terms: the formula with its structure settled, before any rank is known.

    W^\top x + b   ->   Add(Product(Transpose(Ref W), Ref x), Ref b)

Terms are frozen and compare by identity. Each class of `Op` has its entry in `operators`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import Enum, auto
from typing import TypeAlias

from translator.diagnostics import Span
from translator.frozen import by_identity
from translator.meaning.vocabulary.names import Name


class Folding(Enum):
    """A value is the IR's name for it, where the IR has one."""

    SUM = "sum"
    PRODUCT = "prod"  # in order, for matrices
    POINTWISE_PRODUCT = "pointwise prod"
    MAX = "max"
    MIN = "min"
    ARGMAX = "argmax"
    ARGMIN = "argmin"
    MEAN = "mean"
    VARIANCE = "var"
    DEVIATION = "std"
    MEDIAN = "median"
    LOGSUMEXP = "logsumexp"
    EACH = "each"  # lists its values, as a part of a Join
    CONCAT = "concat"


POSITIONS = (Folding.ARGMAX, Folding.ARGMIN)
EXTREMES = (Folding.MAX, Folding.MIN, *POSITIONS)
AVERAGES = (Folding.MEAN, Folding.VARIANCE)


class Times(Enum):
    """The sign of a product."""

    NONE = auto()
    DOT = auto()
    CROSS = auto()
    STAR = auto()
    AT = auto()
    HADAMARD = auto()
    TENSOR = auto()
    POINTWISE = auto()  # not written, but part of what a known function does


class Indexing(Enum):
    WRITTEN = auto()
    FROM_ZERO = auto()  # x[i]
    SAMPLE = auto()  # not written: a variable under an expectation
    FAMILY = auto()  # f_i(x)
    RANKED = auto()  # x_{(k)}, which counts from 1 even where k is an argument
    PADDED = auto()  # zero before the array's start


class Joining(Enum):
    COMMA = auto()
    SEMICOLON = auto()
    CONCAT = auto()
    ROW = auto()
    COLUMN = auto()
    ENTRIES = auto()  # each part is one entry of the first axis
    TUPLE = auto()  # in round brackets, as one of a function's arguments


class NormKind(Enum):
    PLAIN = auto()
    FROBENIUS = auto()
    NUCLEAR = auto()
    MAX = auto()
    MIXED = auto()  # one order along each axis of a matrix


@by_identity
class Num:
    span: Span
    value: int | float


@by_identity
class Ref:
    """A symbol. `look` is the name as written here, if that differs: `x` in `x_i` for a bold x."""

    span: Span
    name: Name
    look: Name | None = None


@by_identity
class Index:
    """A bound or free index. It runs over the samples of `sampled`, or the members of the set `group`."""

    span: Span
    name: Name
    low: Term | None = None
    high: Term | None = None
    sampled: tuple[Name, ...] = ()
    group: Name | None = None
    endless: bool = False  # its upper bound is written as infinite
    two_sided: bool = False  # and so is its lower one
    given: frozenset[Name] = frozenset()  # what the distribution of its samples depends on

    @property
    def bounds(self) -> list[Term]:
        return [bound for bound in (self.low, self.high) if bound]


@by_identity
class Var:
    """A use of an index. Until definitions are expanded, these are Refs."""

    span: Span
    index: Index


@by_identity
class Fold:
    """A sum or its like."""

    span: Span
    reduction: Folding
    indices: tuple[Index, ...]
    conditions: tuple[Term, ...]
    body: Term
    backwards: bool = False


@by_identity
class Op:
    span: Span
    args: tuple[Term, ...] = ()


class Add(Op):
    """Any number of terms. A difference has a Neg."""


class Neg(Op):
    """A minus sign."""


class Divide(Op):
    """Element by element."""


class Transpose(Op):
    """Of the last two axes."""


class Conjugate(Op):
    """Of each element."""


class Bars(Op):
    """An absolute value, a length or a determinant."""


class Identity(Op):
    """With its size, if that is written."""


class Ones(Op):
    """With its length, if that is written."""


class WholeAxis(Op):
    """A colon as a position."""


class Slice(Op):
    """A first and a last position."""


@by_identity
class FunctionCall(Op):
    """A function defined in the formula, or one that the caller supplies.

    `groups` counts the terms in each argument, if any is a tuple.
    """

    name: Name = Name("")
    groups: tuple[int, ...] = ()


@by_identity
class Elementwise(Op):
    """A row of `ir.functions`."""

    function: str = ""


@by_identity
class Builtin(Op):
    """A function of whole arrays that only its own entry looks into, such as a trace."""

    function: str = ""


@by_identity
class Product(Op):
    sign: Times = Times.NONE


@by_identity
class Power(Op):
    pointwise: bool = False


@by_identity
class Subscript(Op):
    """An array, then its positions."""

    style: Indexing = Indexing.WRITTEN


@by_identity
class Join(Op):
    style: Joining = Joining.CONCAT


@by_identity
class Blocks(Op):
    """The cells of a matrix, row by row."""

    width: int = 1


@by_identity
class Component(Op):
    """The share of one name, from 0, in a tuple on the left."""

    number: int = 0
    count: int = 1


@by_identity
class Norm(Op):
    """An operand, and its orders, if it has any."""

    kind: NormKind = NormKind.PLAIN


@by_identity
class Softmax(Op):
    """An operand, and maybe the index that it runs over. `axis` is set if a subscript names it."""

    kernel: str = "softmax"
    axis: int | None = None


@by_identity
class Moment(Op):
    """Of an operand, over its own axis or over those whose sizes follow it."""

    reduction: Folding = Folding.MEAN
    unbiased: bool = False


@by_identity
class Total(Op):
    """Over all the entries of an operand."""

    reduction: Folding = Folding.SUM
    unbiased: bool = False


@by_identity
class Inlined(Op):
    """The body of a local function, written out at the call numbered `site`."""

    site: int = 0


@by_identity
class Argument(Op):
    """What such a call gives for a parameter, which has this `rank` when the function is read alone."""

    site: int = 0
    name: Name = Name("")
    rank: int = 0


@by_identity
class Noise(Op):
    """A draw from one of the IR's standard distributions, with its parameters."""

    distribution: str = ""


@by_identity
class Derivative(Op):
    """Of an operand, by a symbol or an element of one. It is written with a `nabla`, or as a quotient."""

    nabla: bool = False


@by_identity
class Evaluated(Op):
    """A term, then the values that `names` have in it. It is gone once definitions are expanded."""

    names: tuple[Name, ...] = ()


@by_identity
class Integral(Op):
    """An integrand and its two bounds; or a summand and its first position, for a sum without end."""

    variable: Name = Name("")
    site: int = 0


@by_identity
class Running(Op):
    """The variable of the Integral with this `site`."""

    site: int = 0


Term: TypeAlias = Num | Ref | Var | Op | Fold


def parts(term: Term) -> tuple[Term, ...]:
    if isinstance(term, Op):
        return term.args
    if type(term) is Fold:
        return (*(bound for index in term.indices for bound in index.bounds), *term.conditions, term.body)
    return ()


def walk(*terms: Term) -> Iterator[Term]:
    pending = list(reversed(terms))
    while pending:
        term = pending.pop()
        yield term
        if isinstance(term, Op):
            pending += term.args[::-1]
        elif type(term) is Fold:
            pending += parts(term)[::-1]


def with_terms(term: Term, replacement: Callable[[Term], Term | None]) -> Term:
    """With each outermost term that has a replacement replaced. The bounds of indices stay."""
    if found := replacement(term):
        return found
    if isinstance(term, Fold):
        conditions = tuple([with_terms(condition, replacement) for condition in term.conditions])
        return replace(term, conditions=conditions, body=with_terms(term.body, replacement))
    if isinstance(term, Op):
        return replace(term, args=tuple([with_terms(arg, replacement) for arg in term.args]))
    return term


def refs_in(*terms: Term) -> list[Ref]:
    return [term for term in walk(*terms) if type(term) is Ref]


def apply(span: Span, function: str, *args: Term) -> Elementwise:
    return Elementwise(span, args, function)


def applies(term: Term, *functions: str) -> bool:
    return type(term) is Elementwise and term.function in functions


def is_listing(term: Term) -> bool:
    return type(term) is Fold and term.reduction is Folding.EACH


def listing_in(term: Term) -> Fold | None:
    """What a list consists of, if that is one pattern with an index."""
    only = term.args[0] if type(term) is Join and len(term.args) == 1 else None
    return only if type(only) is Fold and is_listing(only) else None


def is_sample(term: Term) -> bool:
    return type(term) is Subscript and term.style is Indexing.SAMPLE


def symbol_of(term: Term) -> Ref | None:
    """The symbol that a term is, apart from indices and transposes."""
    while isinstance(term, (Subscript, Transpose, Conjugate, Argument)):
        term = term.args[0]
    return term if type(term) is Ref else None


def unsigned(term: Term) -> Term:
    return term.args[0] if type(term) is Neg else term


def factors_in(term: Term) -> list[Term]:
    return [factor for arg in term.args for factor in factors_in(arg)] if type(term) is Product else [term]


def number_of(term: Term) -> float | None:
    """The value of a literal number, a negated one or a fraction of them."""
    if type(term) is Num:
        return term.value
    if not isinstance(term, Neg | Divide):
        return None
    numbers = [number_of(arg) for arg in term.args]
    first, last = numbers[0], numbers[-1]
    if first is None or last is None:
        return None
    if type(term) is Neg:
        return -first
    return first / last if last else None


def free_indices(term: Term) -> list[Index]:
    terms = list(walk(term))
    bound = {index for inner in terms if type(inner) is Fold for index in inner.indices}
    return list(dict.fromkeys(t.index for t in terms if type(t) is Var and t.index not in bound))
