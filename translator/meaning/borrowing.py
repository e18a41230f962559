"""What an equation takes from its document: shapes, definitions and functions that it lacks."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from weakref import WeakKeyDictionary

from translator.diagnostics import TranslationError
from translator.ir.functions import BY_SPELLING
from translator.meaning.choices.questions import Choices
from translator.meaning.choices.weights import LETTERS
from translator.meaning.operators import SPELLINGS
from translator.meaning.snippets import Context, Offer, Snippet
from translator.meaning.statements.clauses import NO_LINE, Clauses, Equation
from translator.meaning.statements.declarations import Declaration
from translator.meaning.statements.derivatives import is_derivative_name, parts_of
from translator.meaning.statements.rows import is_range
from translator.meaning.symbols.heads import argument_items, head_of, overload
from translator.meaning.symbols.mentions import Piece, Place, mention_of
from translator.meaning.symbols.preparation import prepare
from translator.meaning.vocabulary.givens import Signature
from translator.meaning.vocabulary.habits import is_word
from translator.meaning.vocabulary.names import COUNTER, Name, label, stem_of
from translator.meaning.vocabulary.notation import OPERATORS, bound_by, is_expectation, reduction_of
from translator.meaning.vocabulary.surface import (
    Phrase,
    at,
    bracket,
    core,
    descend,
    has,
    moved,
    only,
    runs_in,
    runs_within,
    scripts_of,
    shifted,
    sign,
    whole_number,
    word,
)
from translator.syntax import Macros, parse
from translator.syntax.tree import Group, Item, Run, Scripted, Word

_LENDING = ("definitions", "functions", "unlisted")
_MAX_DEFINITIONS = 10
_ROUNDS = 3  # a borrowed definition may borrow in turn
_parsed: WeakKeyDictionary[Snippet, Clauses] = WeakKeyDictionary()
_lock = threading.Lock()


@dataclass
class Borrowed:
    """`text` continues the equation's own, and the spans of what is borrowed point into it."""

    text: str = ""
    equations: list[Equation] = field(default_factory=list)
    spare: list[Equation] = field(default_factory=list)  # needed only if a derivative is computed
    declarations: list[Declaration] = field(default_factory=list)
    signatures: list[Signature] = field(default_factory=list)


def _clauses_of(snippet: Snippet, macros: Macros | None) -> Clauses:
    with _lock:
        found = _parsed.get(snippet)
    if found is None:
        try:
            found = prepare(parse(snippet.latex, macros).items, (), Choices())
        except TranslationError:
            found = Clauses()
        with _lock:
            _parsed[snippet] = found
    return found


def defined_words(context: Context, macros: Macros | None) -> frozenset[str]:
    """So that the `wkv` which one display defines is no product in the next."""
    snippets = (snippet for snippet, offer in context if offer != "declarations")
    firsts = (
        core(e.members[0][0]) for s in snippets for e in _clauses_of(s, macros).equations if e.relations
    )
    return frozenset(item.text for item in firsts if type(item) is Word)


def _is_no_label(piece: Piece) -> bool:
    text = label(piece.run)
    if piece.place is Place.RAISED:
        return text == "2" or text in LETTERS.plain_transpose
    return piece.place is Place.SUB and (text in LETTERS.sure_index or piece.variable == Name(COUNTER))


def _identity(item: Item, following: Item | None) -> Name | None:
    """A symbol without the scripts that may be indices or a square. A function has a detail."""
    mention = mention_of(item)
    if mention is None:
        return None
    dropped = {number for number, piece in enumerate(mention.pieces) if _is_no_label(piece)}
    name = mention.name(dropped)
    name = name._replace(font="") if name.font == "bold" else name
    call = bracket(following, ("(", "["))
    return name._replace(detail=f"call {overload(name, call).detail}") if call else name


def _is_scaled_complement(item: Item, following: Item | None) -> bool:
    """`T_i (1 - a_i)` is no call of a T that another page defines."""
    group = bracket(following)
    indexed = label(scripts_of(item)[0]) in LETTERS.sure_index
    return indexed and group is not None and whole_number(group.body[:1]) == 1 and has(group.body, ("-",))


def _mentioned(runs: list[Run]) -> set[Name]:
    found: set[Name | None] = set()
    functions: set[Name | None] = set()  # surely so, and therefore no values
    pending = list(runs)
    while pending:
        run = pending.pop()
        for position, item in enumerate(run):
            symbol = stem_of(item) is not None
            after = None if _is_scaled_complement(item, at(run, position + 1)) else at(run, position + 1)
            found.update((_identity(item, None), _identity(item, after)) if symbol else ())
            if symbol and (group := bracket(at(run, position + 1))) and has(group.body, (",", ";", "mid")):
                functions.add(_identity(item, None))
            pending += scripts_of(item)[1:] if symbol else runs_in(item)
    return {name for name in found - functions if name}


def _defines(equation: Equation) -> Name | None:
    head = head_of(equation.members[0]) if equation.relations else None
    return _identity(head.symbol, head.arguments) if head else None


def _sampled_in(equation: Equation) -> set[Name]:
    """The variables, other than indices, that its sums and expectations run over."""
    items = (item for item in equation.items() if reduction_of(item, item))
    bound = (name for item in items if type(item) is Scripted and item.sub for name in bound_by(item.sub))
    return {name._replace(font="") for name in bound if name.base in LETTERS.drawn}


def _can_lend(equation: Equation, name: Name) -> bool:
    """Not a value mentioned in passing, an update or an approximation."""
    right, head = equation.members[1:], head_of(equation.members[0])
    if (
        equation.goals
        or "leftarrow" in equation.relations
        or "approx" in equation.relations
        or name in _mentioned(right)
    ):
        return False
    if head and head.arguments and not all(argument_items(head.arguments)):
        return False
    if _names_its_parts(name, right[-1]):
        return False
    if head and head.arguments and not _computes_from_arguments(right):
        return False
    if head and head.arguments and is_word(name) and _ignores(head.arguments, right[-1]):
        return False
    spelling = word(head.symbol) if head else ""
    variants = BY_SPELLING.get(spelling, ())
    if spelling in SPELLINGS or (len(variants) == 1 and not variants[0].default):
        return False  # we know it as well as the paper does
    counter = name.is_just(LETTERS.index - LETTERS.constant_index)
    return not counter and all(any(stem_of(item) for item in descend(member)) for member in right)


def _names_its_parts(name: Name, body: Run) -> bool:
    """`X = [X_1, X_2]` divides X, which is still what a caller has."""
    items = list(descend(body))
    numbered = [item for item in items if whole_number(scripts_of(item)[0]) is not None]
    letters = {stem.base for item in items if (stem := stem_of(item))}
    return len(numbered) > 1 and letters == {name.base} and not has(tuple(items), OPERATORS)


def _ignores(arguments: Group, body: Run) -> bool:
    """`RMS(U) = g / v` is a remark on one value, and no way to compute the RMS of another."""
    letters = {stem.base.lower() for item in descend(body) if (stem := stem_of(item))}
    lone = stem_of(only(arguments.body))
    return (
        lone is not None
        and lone.base.lower() not in letters
        and lone.base not in LETTERS.parameter - LETTERS.weight
    )


def _computes_from_arguments(bodies: list[Run]) -> bool:
    r"""`V(s) = \mathbb{E}[R_t \mid s_t = s]` says what V means, but gives no way from s to its value."""
    items = [
        pair for body in bodies for run in runs_within(body) for pair in pairwise((*run, None)) if pair[0]
    ]
    for item, after in items:
        group = bracket(after, ("[", "(")) if item and is_expectation(item, after) else None
        trajectories = (
            item
            and group
            and any(sign(core(part)) in ("dots", ":", "each") for part in descend(scripts_of(item)[0]))
        )
        if trajectories or (group and has(group.body, ("mid",))):
            return False
    return True


def borrow(
    own: Clauses, context: Context, macros: Macros | None, length: int, keyed: set[Name], far: bool
) -> Borrowed:
    """`length` is that of the equation's own text. With `far`, a letter may be a function from any page."""
    borrower = _Borrower(own, macros, length, keyed)
    borrower.note_meanings(snippet for snippet, offer in context if offer in _LENDING)
    _borrow_equations(borrower, context, far)
    borrower.declarations([snippet for snippet, offer in context if offer == "declarations"])
    borrowed, count = borrower.borrowed, len(borrower.borrowed.equations)
    if differentiated := _differentiated(own.equations) - borrower.wanted:
        borrower.wanted |= differentiated
        _borrow_equations(borrower, context, far)
    return replace(borrowed, equations=borrowed.equations[:count], spare=borrowed.equations[count:])


def _differentiated(equations: list[Equation]) -> set[Name]:
    r"""The L of `\nabla L` may be defined as a value or as a function."""
    items = (item for e in equations for member in e.members[bool(e.relations) :] for item in descend(member))
    subjects = [parts_of(item)[1] for item in items if type(item) is Phrase and is_derivative_name(item)]
    named = _mentioned([subject[:-1] if bracket(subject[-1]) else subject for subject in subjects])
    return named | {name._replace(detail="call ") for name in named}


def _borrow_equations(borrower: _Borrower, context: Context, far: bool) -> None:
    lenders: list[tuple[Snippet, Offer]] = []  # a borrowed function brings its own helpers
    for depth in range(_ROUNDS):
        lent = [
            s
            for s, offer in (*lenders, *context)
            if offer in _LENDING and borrower.equations(s, offer, far and not depth)
        ]
        if not lent:
            break
        lenders += [(near, "definitions") for snippet in lent for near in (snippet, *snippet.helpers)]


class _Borrower:
    def __init__(self, own: Clauses, macros: Macros | None, length: int, keyed: set[Name]) -> None:
        self.own, self.macros, self.length, self.borrowed = own, macros, length, Borrowed()
        self._only_meant: set[Name] = set()
        self._given = (
            {name._replace(font="") for name in keyed}
            if any(e.line != NO_LINE for e in own.equations)
            else set()
        )
        self._offsets: dict[Snippet, int] = {}
        self.results = {name for equation in own.equations if (name := _defines(equation))}
        heads = (head_of(equation.members[0]) for equation in own.equations if equation.relations)
        arguments = _mentioned([head.arguments.body for head in heads if head and head.arguments])
        arguments |= _mentioned(
            [run for equation in own.equations for run in equation.ranges if is_range(run)]
        )
        self.settled = self.results | keyed | arguments | {name._replace(detail="") for name in self.results}
        self.settled |= {name._replace(detail="call ") for name in self.results}
        self.wanted = _mentioned(
            [m for e in own.equations for m in (e.members[1:] if e.relations else e.members)]
        )
        self.free = self.wanted - {name for equation in own.equations for name in _sampled_in(equation)}

    def note_meanings(self, snippets: Iterable[Snippet]) -> None:
        """A function that is told in terms of one which cannot be computed is better supplied itself."""
        equations = (e for snippet in snippets for e in _clauses_of(snippet, self.macros).equations)
        named = ((_defines(e), e.members[1:]) for e in equations)
        self._only_meant = {
            name for name, bodies in named if name and name.detail and not _computes_from_arguments(bodies)
        }

    def _offset(self, snippet: Snippet) -> int:
        if snippet not in self._offsets:
            self._offsets[snippet] = self.length + len(self.borrowed.text) + 1
            self.borrowed.text += f"\n{snippet.latex}"
        return self._offsets[snippet]

    def equations(self, snippet: Snippet, offer: Offer, far: bool) -> bool:
        """Take what the snippet defines and the equation lacks, and say whether there was any."""
        before, settled = len(self.borrowed.equations), set(self.settled)  # a snippet lends all its namesakes
        for equation in _clauses_of(snippet, self.macros).equations:
            name = _defines(equation)
            if name is None or name not in self.wanted or name in (settled if name.detail else self.settled):
                continue
            listed = name._replace(detail="") in self._given or name.stem in self._given
            if listed or (offer == "unlisted" and (name.detail or not self._given)):
                continue
            # A letter may mean something else that far away.
            if offer == "functions" and (not name.detail or not (far or is_word(name))):
                continue
            needs = _mentioned(equation.members[1:])
            # Its y must not be a stack where the equation's y is one sample.
            fits = self.free.isdisjoint(_sampled_in(equation)) and needs.isdisjoint(
                self.results | self._only_meant
            )
            if fits and _can_lend(equation, name) and len(self.borrowed.equations) < _MAX_DEFINITIONS:
                shift = self._offset(snippet)
                members, ranges = (
                    [shifted(run, shift) for run in runs] for runs in (equation.members, equation.ranges)
                )
                self.borrowed.equations.append(Equation(members, equation.relations, ranges, snippet.origin))
                self.settled.add(name)
                self.wanted |= needs - _mentioned(equation.members[:1])
        return len(self.borrowed.equations) > before

    def declarations(self, snippets: list[Snippet]) -> None:
        members = [
            member
            for equation in (*self.own.equations, *self.borrowed.equations)
            for member in equation.members
        ]
        letters = {
            stem.base.lower() for member in members for item in descend(member) if (stem := stem_of(item))
        }
        called = {
            name._replace(detail="") for name in self.wanted - self.settled if name.detail.startswith("call")
        }
        for snippet in snippets:
            clauses = _clauses_of(snippet, self.macros)
            for declaration in clauses.declarations:
                stem = stem_of(declaration.subject[0])
                if stem and stem.base.lower() in letters:
                    span = moved(declaration.span, self._offset(snippet))
                    of_result = _identity(declaration.subject[0], None) in self.results
                    self.borrowed.declarations.append(
                        replace(declaration, span=span, origin=snippet.origin, of_result=of_result)
                    )
            for signature in clauses.signatures:
                if (name := _identity(signature.subject[0], None)) in called:
                    called.discard(name)
                    span = moved(signature.span, self._offset(snippet))
                    self.borrowed.signatures.append(signature._replace(span=span, origin=snippet.origin))
