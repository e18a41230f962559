"""Definitions put in order, with local functions written out and each index tied to its binder."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from translator.diagnostics import Span, error
from translator.limits import MAX_TERM_DEPTH, MAX_TERMS
from translator.meaning.reading.binders import EVERY_INPUT
from translator.meaning.reading.ordering import Schedule
from translator.meaning.statements.derivatives import is_derivative
from translator.meaning.symbols.faces import is_constant, is_parameter
from translator.meaning.vocabulary.names import Name, join_labels
from translator.meaning.vocabulary.terms import (
    Call,
    Definition,
    Fold,
    Index,
    Num,
    Op,
    Ref,
    Term,
    Var,
    apply,
    is_op,
    walk,
)

SUPPLIED = -1  # the version of a function that the caller gives, apart from any value of that name


@dataclass(eq=False)
class Assignment:
    """`name[positions] = body`, where the positions use the free `indices`. Several parts interleave."""

    name: Name
    definition: Definition
    indices: tuple[Index, ...]
    parts: list[tuple[tuple[Term, ...], Term]]


class _Argument(NamedTuple):
    term: Term
    scope: Environment
    user: Definition


class _Sample(NamedTuple):
    over: Index


Environment: TypeAlias = dict[Name, "Index | _Argument | _Sample"]


class Expander:
    def __init__(self, schedule: Schedule) -> None:
        self.schedule = schedule
        self._calls: Counter[Definition] = Counter()
        self._sources: dict[Name, Name] = {}
        self._count = self._depth = 0
        self._needs = self._contextual_needs()

    def _contextual_needs(self) -> dict[Definition, set[Name]]:
        """For each definition, the names in it that a call or a binder around its use may give a meaning."""
        terms = {d: list(walk(d.body)) for d in self.schedule.order}
        contextual: set[Name] = set()
        for definition, inside in terms.items():
            for term in inside:
                if type(term) is Fold:
                    contextual.update(n for index in term.indices for n in index.sampled or (index.name,))
                elif type(term) is Call and (callee := self.schedule.callee(term, definition)):
                    contextual.update(callee.parameters or ())
            contextual.update(index.name for index in definition.ranges)
        needs: dict[Definition, set[Name]] = defaultdict(set)
        for definition, inside in terms.items() if contextual else ():
            names = {term.name for term in inside if isinstance(term, Ref | Call)}
            found = names & contextual
            for name in names:
                for used in self.schedule.resolve(name, definition):
                    found |= needs[used]
            bound = {
                n
                for t in inside
                if type(t) is Fold
                for index in t.indices
                for n in index.sampled or (index.name,)
            }
            own = {term.name for term in walk(*definition.positions) if type(term) is Ref}
            needs[definition] = found - bound - own
        return needs

    def assignments(self, wanted: list[Definition]) -> list[Assignment]:
        """The wanted definitions and those that they read, in order."""
        done: dict[Name, Assignment] = {}
        needed = {self.schedule.versioned[definition] for definition in wanted}
        for definition in reversed(self.schedule.order):
            name = self.schedule.versioned[definition]
            if name in needed and name not in done:
                done[name] = self._assignment(name, self.schedule.parts[name])
                terms = (term for positions, body in done[name].parts for term in walk(*positions, body))
                needed.update(term.name for term in terms if type(term) is Ref)
        return list(reversed(done.values()))

    def _assignment(self, name: Name, parts: list[Definition]) -> Assignment:
        first = parts[0]
        scope: Environment = {}
        mentioned = {t.name for part in parts for t in walk(*part.positions) if type(t) is Ref}
        ranges = {
            index.name: index for part in reversed(parts) for index in part.ranges if index.name in mentioned
        }
        indices = self._bind(tuple(ranges.values()), scope, first)
        expanded = [
            (tuple(self.term(p, scope, part) for p in part.positions), self.term(part.body, scope, part))
            for part in parts
        ]
        return Assignment(name, first, indices, expanded)

    def _bind(self, indices: tuple[Index, ...], scope: Environment, user: Definition) -> tuple[Index, ...]:
        fresh = tuple(
            Index(index.span, index.name, sampled=index.sampled, group=index.group) for index in indices
        )
        outer = dict(scope)
        for index in fresh:
            for name in index.sampled or (index.name,):
                scope[name] = _Sample(index) if index.sampled else index
        for old, new in zip(indices, fresh, strict=True):
            # In `\sum_{t=1}^{t}` the bound is the outer t.
            seen = {name: value for name, value in scope.items() if value is not new} | (
                {new.name: outer[new.name]} if new.name in outer else {}
            )
            new.low, new.high = (bound and self.term(bound, seen, user) for bound in (old.low, old.high))
        return fresh

    def term(self, term: Term, scope: Environment, user: Definition) -> Term:
        self._count += 1
        self._depth += 1
        if self._count > MAX_TERMS or self._depth > MAX_TERM_DEPTH:
            problem = "long" if self._count > MAX_TERMS else "deeply nested"
            message = f"the formula is too {problem} once its products and functions are written out"
            raise error("limit", message, term.span, "split it into named steps")
        result = self._expand(term, scope, user)
        self._depth -= 1
        return result

    def _expand(self, term: Term, scope: Environment, user: Definition) -> Term:
        if type(term) is Op:
            if term.op == "index" and (inlined := self._indexed(term, scope, user)):
                return inlined
            if term.op == "moment":
                scope = {name: value for name, value in scope.items() if not isinstance(value, _Sample)}
            return Op(
                term.span, term.op, tuple([self.term(arg, scope, user) for arg in term.args]), term.option
            )
        if type(term) is Ref:
            return self._reference(term, scope, user)
        if type(term) is Num:
            return Num(term.span, term.value)
        if type(term) is Call:
            return self._call(term, (), scope, user)
        assert type(term) is Fold
        inner = dict(scope)
        indices = self._bind(term.indices, inner, user)
        conditions = tuple(self.term(condition, inner, user) for condition in term.conditions)
        return Fold(term.span, term.reduction, indices, conditions, self.term(term.body, inner, user))

    def _reference(self, ref: Ref, scope: Environment, user: Definition) -> Term:
        span, meaning = ref.span, scope.get(ref.name)
        if isinstance(meaning, Index):
            return Var(span, meaning)
        if isinstance(meaning, _Argument):
            return self.term(*meaning)
        found = self.schedule.resolve(ref.name, user)
        if meaning is None and not found and EVERY_INPUT in scope and _is_drawn(ref.name):
            meaning = scope[EVERY_INPUT]
        if meaning is None and not found and is_derivative(ref.name) and ref.name.detail != "∂":
            meaning = next((value for value in reversed(scope.values()) if isinstance(value, _Sample)), None)
        if meaning is None and found and self._is_inlined(found[0], scope):
            if found[0].positions:
                raise _not_whole(found[0], span)
            return self.term(found[0].body, scope, found[0])
        if not found and meaning is None and (variance := self.schedule.variance(ref.name)):
            return apply(span, "sqrt", self._reference(Ref(span, variance), scope, user))
        whole = Ref(span, self.schedule.versioned[found[0]] if found else ref.name, ref.look)
        if not isinstance(meaning, _Sample):
            return whole
        source = meaning.over.group
        if source and not found and self._sources.setdefault(ref.name, source) != source:
            # Samples of x from two distributions are two inputs.
            whole = Ref(span, ref.name._replace(sub=join_labels((ref.name.sub, source.python))))
        return Op(span, "index", (whole, Var(span, meaning.over)), "sample")

    def _is_inlined(self, definition: Definition, scope: Environment) -> bool:
        return EVERY_INPUT in scope or not self._needs[definition].isdisjoint(scope)

    def _indexed(self, term: Op, scope: Environment, user: Definition) -> Term | None:
        """An element of a definition that has to be written out here."""
        base, positions = term.args[0], term.args[1:]
        if type(base) is Call:
            callee = self.schedule.callee(base, user)
            return self._call(base, positions, scope, user) if callee and callee.positions else None
        if type(base) is not Ref or base.name in scope:
            return None
        found = self.schedule.resolve(base.name, user)
        if not found and (variance := self.schedule.variance(base.name)):
            element = Op(term.span, "index", (Ref(base.span, variance), *positions), term.option)
            return apply(term.span, "sqrt", self.term(element, scope, user))
        if not found and EVERY_INPUT in scope:
            array = self._reference(base, scope, user)
            before = array.args if type(array) is Op and is_op(array, "index", "sample") else (array,)
            return Op(
                term.span, "index", (*before, *(self.term(p, scope, user) for p in positions)), term.option
            )
        if (
            not found
            or not found[0].positions
            or not (found[0].is_function or self._is_inlined(found[0], scope))
        ):
            return None
        return self._written_out(found[0], {}, positions, scope, user, term.span)

    def _call(self, call: Call, positions: tuple[Term, ...], scope: Environment, user: Definition) -> Term:
        callee = self.schedule.callee(call, user)
        if callee is None:
            name = call.name._replace(version=SUPPLIED)
            return Call(call.span, name, tuple(self.term(arg, scope, user) for arg in call.args))
        arguments = dict(zip(callee.parameters or (), call.args, strict=False))
        if callee.positions and not positions:
            raise _not_whole(callee, call.span)
        self._calls[callee] += 1
        for name in self._measured(callee) if self._calls[callee] > 1 else ():
            arguments.setdefault(name, Ref(call.span, name._replace(version=SUPPLIED - self._calls[callee])))
        return self._written_out(callee, arguments, positions, scope, user, call.span)

    def _measured(self, function: Definition) -> list[Name]:
        """The sizes that a function reads from its arguments, which may differ from call to call."""
        helpers = [
            used
            for used in self.schedule.uses[function]
            if not self._needs[used].isdisjoint(function.leading)
        ]
        sizes: list[Term | None] = []
        for term in walk(function.body, *(helper.body for helper in helpers)):
            sizes += [index.high for index in term.indices] if type(term) is Fold else []
            sizes += term.args if type(term) is Op and term.option == "sqrt" else []
        names = (size.name for size in sizes if type(size) is Ref and size.name.base in ("d", "D", "n", "N"))
        return [name for name in dict.fromkeys(names) if not self.schedule.resolve(name, function)]

    def _written_out(
        self, definition: Definition, arguments: dict[Name, Term], positions: tuple[Term, ...],
        scope: Environment, user: Definition, span: Span,
    ) -> Term:  # fmt: skip
        letters = [position.name for position in definition.positions if type(position) is Ref]
        if not len(set(letters)) == len(definition.positions) == len(positions):
            raise _not_whole(definition, span)
        given = arguments | dict(zip(letters, positions, strict=True))
        changed = {
            name: term for name, term in given.items() if not (type(term) is Ref and term.name == name)
        }
        inner = scope | {name: _Argument(term, scope, user) for name, term in changed.items()}
        return self.term(definition.body, inner, definition)


def _is_drawn(name: Name) -> bool:
    return not is_constant(name) and not is_parameter(name) and name.letter != "mu" and not name.detail


def _not_whole(definition: Definition, span: Span) -> Exception:
    message = f"{definition.name.python} is defined element by element, and cannot be used whole here"
    return error("not-supported", message, span, "write it with the same indices as in its definition")
