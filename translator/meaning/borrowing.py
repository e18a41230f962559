"""What an equation takes from its document: shapes, definitions and functions that it lacks."""

from __future__ import annotations

import threading
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

from translator.diagnostics import Span, TranslationError
from translator.ir.functions import BY_SPELLING
from translator.meaning.snippets import Context, Offer, Snippet
from translator.meaning.statements.clauses import Clauses, Equation
from translator.meaning.statements.declarations import Declaration, Signature
from translator.meaning.statements.preparation import prepare
from translator.meaning.symbols.heads import argument_items, head_of, overload
from translator.meaning.symbols.mentions import mention_of
from translator.meaning.vocabulary.conventions import INDEX_LETTERS, SMALL_GREEK
from translator.meaning.vocabulary.known import KNOWN
from translator.meaning.vocabulary.names import COUNTER, Name, stem_of
from translator.meaning.vocabulary.notation import bound_by, reduction_of
from translator.meaning.vocabulary.readings import Readings
from translator.meaning.vocabulary.surface import at, bracket, descend, rebuild, runs_in, word
from translator.syntax import Macros, parse
from translator.syntax.tree import Item, Run, Scripted

_MAX_DEFINITIONS = 10
_ROUNDS = 3  # a borrowed definition may borrow in turn
_parsed: WeakKeyDictionary[Snippet, Clauses] = WeakKeyDictionary()
_lock = threading.Lock()


@dataclass
class Borrowed:
    """`text` continues the equation's own, and the spans of what is borrowed point into it."""

    text: str = ""
    equations: list[Equation] = field(default_factory=list)
    declarations: list[Declaration] = field(default_factory=list)
    signatures: list[Signature] = field(default_factory=list)


def _clauses_of(snippet: Snippet, macros: Macros | None) -> Clauses:
    with _lock:
        found = _parsed.get(snippet)
    if found is None:
        try:
            found = prepare(parse(snippet.latex, macros).items, (), Readings({}, {}))
        except TranslationError:
            found = Clauses()
        with _lock:
            _parsed[snippet] = found
    return found


def _identity(item: Item, following: Item | None) -> Name | None:
    """A symbol without the scripts that may be indices or a square. A function has a detail."""
    mention = mention_of(item)
    if mention is None:
        return None
    dropped = {
        number
        for number, piece in enumerate(mention.pieces)
        if (piece.place == "sub" and piece.variable in (Name("i"), Name("j"), Name(COUNTER)))
        or (piece.place == "raised" and (piece.variable == Name("T") or mention.name().sup == "sq"))
    }
    name = mention.name(dropped)
    name = name._replace(font="") if name.font == "bold" else name
    call = bracket(following, ("(", "["))
    return name._replace(detail=f"call {overload(name, call).detail}") if call else name


def _mentioned(runs: list[Run]) -> set[Name]:
    found: set[Name | None] = set()
    pending = list(runs)
    while pending:
        run = pending.pop()
        for position, item in enumerate(run):
            symbol = stem_of(item) is not None
            found.update((_identity(item, None), _identity(item, at(run, position + 1))) if symbol else ())
            pending += runs_in(item)[2 * symbol :] if type(item) is Scripted or not symbol else ()
    return {name for name in found if name}


def _defines(equation: Equation) -> Name | None:
    head = head_of(equation.members[0]) if equation.relations else None
    return _identity(head.symbol, head.arguments) if head else None


def _sampled_in(equation: Equation) -> set[Name]:
    """The variables, other than indices, that its sums and expectations run over."""
    items = (item for member in equation.members for item in descend(member) if reduction_of(item, item))
    bound = (name for item in items if type(item) is Scripted and item.sub for name in bound_by(item.sub))
    return {name._replace(font="") for name in bound if name.base in ("x", "y", "z", "a", "s")}


def _can_lend(equation: Equation, name: Name) -> bool:
    """Not a value mentioned in passing, an update or an approximation."""
    right, head = equation.members[1:], head_of(equation.members[0])
    if "leftarrow" in equation.relations or "approx" in equation.relations or name in _mentioned(right):
        return False
    if head and head.arguments and not all(argument_items(head.arguments)):
        return False
    if (
        head
        and (exact := BY_SPELLING.get(word(head.symbol), ()))[:1]
        and len(exact) == 1
        and not exact[0].default
    ):
        return False
    if head and word(head.symbol) in KNOWN:
        return False
    counter = name.stem == name and name.base in INDEX_LETTERS - {"c"}
    return not counter and all(any(stem_of(item) for item in descend(member)) for member in right)


def borrow(own: Clauses, context: Context, macros: Macros | None, length: int, keyed: set[Name]) -> Borrowed:
    borrowed = Borrowed()
    offsets: dict[Snippet, int] = {}

    def offset(snippet: Snippet) -> int:
        if snippet not in offsets:
            offsets[snippet] = length + len(borrowed.text) + 1
            borrowed.text += f"\n{snippet.latex}"
        return offsets[snippet]

    results = {name for equation in own.equations if (name := _defines(equation))}
    heads = [
        head for e in own.equations if e.relations and (head := head_of(e.members[0])) and head.arguments
    ]
    settled = results | keyed | _mentioned([head.arguments.body for head in heads if head.arguments])
    settled |= {name._replace(detail="") for name in results}
    wanted = _mentioned([member for e in own.equations for member in e.members[bool(e.relations) :]])
    free = wanted - {name for equation in own.equations for name in _sampled_in(equation)}
    lenders: list[tuple[Snippet, Offer]] = []  # a borrowed function brings its own helpers
    for depth in range(_ROUNDS):
        count = len(borrowed.equations)
        for snippet, offer in (*lenders, *context):
            for equation in _clauses_of(snippet, macros).equations if offer != "declarations" else ():
                name = _defines(equation)
                if (
                    name not in wanted
                    or name in settled
                    or name is None
                    or (offer == "functions" and not name.detail)
                ):
                    continue
                if depth and offer == "functions" and (len(name.base) == 1 or name.base in SMALL_GREEK):
                    continue  # a letter may mean something else that far away
                needs = _mentioned(equation.members[1:])
                if not free.isdisjoint(_sampled_in(equation)):
                    continue  # its y would be a stack, and the equation's y one sample
                if (
                    _can_lend(equation, name)
                    and results.isdisjoint(needs)
                    and len(borrowed.equations) < _MAX_DEFINITIONS
                ):
                    shift = offset(snippet)
                    members, ranges = (
                        [_shifted(run, shift) for run in runs] for runs in (equation.members, equation.ranges)
                    )
                    borrowed.equations.append(Equation(members, equation.relations, ranges, snippet.origin))
                    settled.add(name)
                    lenders += [(near, "definitions") for near in (snippet, *snippet.helpers)]
                    wanted |= needs - _mentioned(equation.members[:1])
        if count == len(borrowed.equations):
            break
    members = [member for equation in (*own.equations, *borrowed.equations) for member in equation.members]
    called = {name._replace(detail="") for name in wanted - settled if name.detail.startswith("call")}
    letters = {stem.base.lower() for member in members for item in descend(member) if (stem := stem_of(item))}
    for snippet, offer in context:
        for declaration in _clauses_of(snippet, macros).declarations if offer == "declarations" else ():
            stem = stem_of(declaration.subject[0])
            if stem and stem.base.lower() in letters:
                shift = offset(snippet)
                span = Span(declaration.span.start + shift, declaration.span.end + shift)
                of_result = _identity(declaration.subject[0], None) in results
                borrowed.declarations.append(
                    replace(declaration, span=span, origin=snippet.origin, of_result=of_result)
                )
        for signature in _clauses_of(snippet, macros).signatures if offer == "declarations" else ():
            name = _identity(signature.subject[0], None)
            if name in called:
                called.discard(name)
                shift = offset(snippet)
                span = Span(signature.span.start + shift, signature.span.end + shift)
                borrowed.signatures.append(replace(signature, span=span, origin=snippet.origin))
    return borrowed


def _shifted(run: Run, by: int) -> Run:
    moved = (rebuild(item, lambda inner: _shifted(inner, by)) for item in run)
    return tuple(replace(item, span=Span(item.span.start + by, item.span.end + by)) for item in moved)
