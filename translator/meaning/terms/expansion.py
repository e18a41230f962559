"""Definitions put in order, with local functions written out and each index tied to its binder.

f(x) = x^2, y = \\sum_i f(a_i)   ->   y = Fold(SUM, i, Power(Subscript(a, Var i), 2))
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from translator.diagnostics import Span, error
from translator.limits import MAX_TERM_DEPTH, MAX_TERMS
from translator.meaning.choices.weights import LETTERS
from translator.meaning.terms.binders import EVERY_INPUT
from translator.meaning.terms.environments import Environment, Passed, Sample
from translator.meaning.terms.ordering import Schedule
from translator.meaning.terms.sources import Sources
from translator.meaning.terms.variables import Variables, as_series, is_series, variables_of
from translator.meaning.vocabulary.control import Duty
from translator.meaning.vocabulary.definitions import Assignment, Definition
from translator.meaning.vocabulary.habits import is_constant, is_greek, is_parameter, this_step
from translator.meaning.vocabulary.names import COUNTER, SUPPLIED, Name, position_of
from translator.meaning.vocabulary.surface import Kind
from translator.meaning.vocabulary.terms import (
    Argument,
    Derivative,
    Evaluated,
    Fold,
    Folding,
    FunctionCall,
    Index,
    Indexing,
    Inlined,
    Integral,
    Join,
    Joining,
    Moment,
    Noise,
    Num,
    Op,
    Ref,
    Subscript,
    Term,
    Var,
    applies,
    apply,
    free_indices,
    is_sample,
    parts,
    refs_in,
    walk,
)


class Expander:
    """`alone` are the ranks of each function's parameters when it is read by itself, if they are kept."""

    def __init__(
        self, schedule: Schedule, alone: Mapping[Definition, Mapping[Name, int]] | None = None
    ) -> None:
        self.schedule, self._alone = schedule, alone or {}
        self.arguments: list[tuple[Definition, Name, Term]] = []  # each use of one, written out
        self.widened: list[Span] = []  # averages that have become ones over every input
        self._calls: Counter[Definition] = Counter()
        self._sources = Sources(schedule.order)
        self._count = self._depth = 0
        self.variables = Variables(self)
        self._needs = self._contextual_needs()
        folds = (term for d in schedule.order for term in d.terms if type(term) is Fold)
        self._counts = {ref.name for fold in folds for i in fold.indices for ref in _sizes_in(i)}

    def _contextual_needs(self) -> dict[Definition, set[Name]]:
        """For each definition, the names in it that a call or a binder around its use may give a meaning."""
        terms = {definition: definition.terms for definition in self.schedule.order}
        contextual: set[Name] = set()
        for definition, inside in terms.items():
            for term in inside:
                if type(term) is Fold:
                    contextual.update(n for index in term.indices for n in index.sampled or (index.name,))
                elif type(term) is FunctionCall and (callee := self.schedule.callee(term, definition)):
                    contextual.update(callee.parameters or ())
                contextual.update(variables_of(term))
            contextual.update(index.name for index in definition.ranges)
        needs: dict[Definition, set[Name]] = defaultdict(set)
        for definition, inside in terms.items() if contextual else ():
            names = {term.name for term in inside if isinstance(term, Ref | FunctionCall)}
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
            bound |= {t.variable for t in inside if type(t) is Integral} - {
                r.name for t in inside if type(t) is Integral for r in refs_in(*t.args[1:])
            }
            needs[definition] = found - bound - own
        return needs

    def assignments(self, wanted: list[Definition]) -> list[Assignment]:
        """The wanted definitions and those that they read, in order."""
        done: dict[Name, Assignment] = {}
        pending = [self.schedule.versioned[definition] for definition in wanted]
        while pending:
            if (name := pending.pop()) not in done and name in self.schedule.parts:
                done[name] = assignment = self._assignment(name, self.schedule.parts[name])
                pending += [term.name for term in assignment.terms if type(term) is Ref]
                conditions = (region.control.condition for region in assignment.definition.regions)
                pending += filter(None, [assignment.definition.partner, *conditions])
        order = dict.fromkeys(self.schedule.versioned[definition] for definition in self.schedule.order)
        return [*self.variables.perturbations, *(done[name] for name in order if name in done)]

    def _assignment(self, name: Name, pieces: list[Definition]) -> Assignment:
        first = pieces[0]
        seen: Environment = {}
        mentioned = {t.name for part in pieces for t in walk(*part.positions) if type(t) is Ref}
        ranges = {
            index.name: index for part in reversed(pieces) for index in part.ranges if index.name in mentioned
        }
        indices = self._bind(tuple(ranges.values()), seen, first)
        expanded = [
            (tuple(self.term(p, seen, part) for p in part.positions), self.term(part.body, seen, part))
            for part in pieces
        ]
        collects = first.counters[-1:] if first.duty is Duty.COLLECT else []
        return Assignment(name, first, (*collects, *indices), expanded)

    def _bind(self, indices: tuple[Index, ...], seen: Environment, user: Definition) -> tuple[Index, ...]:
        r"""A bound sees the indices before its own. In `\sum_{t=1}^{t}` it is the outer t."""
        fresh = []
        for number, index in enumerate(indices):
            later = {other.name for other in indices[number + 1 :]}
            if any(ref.name in later for ref in refs_in(*index.bounds)):
                raise error(
                    "not-supported",
                    "this bound uses an index that comes after it",
                    index.span,
                    "write two sums",
                )
            low, high = (bound and self.term(bound, seen, user) for bound in (index.low, index.high))
            fresh.append(new := replace(index, low=low, high=high))
            seen.update(dict.fromkeys(index.sampled, Sample(new)))
            seen.update(dict.fromkeys([*map(position_of, index.sampled)] or [index.name], new))
        return tuple(fresh)

    def term(self, term: Term, seen: Environment, user: Definition) -> Term:
        self._count += 1
        self._depth += 1
        if self._count > MAX_TERMS or self._depth > MAX_TERM_DEPTH:
            problem = "long" if self._count > MAX_TERMS else "deeply nested"
            message = f"the formula is too {problem} once its products and functions are written out"
            raise error("limit", message, term.span, "split it into named steps")
        result = self._expand(term, seen, user)
        self._depth -= 1
        return result

    def _expand(self, term: Term, seen: Environment, user: Definition) -> Term:
        """Every use gets terms of its own, since the same text may have other ranks there."""
        match term:
            case Ref():
                return self._reference(term, seen, user)
            case Num():
                return Num(term.span, term.value)
            case Var():
                return Var(term.span, term.index)
            case FunctionCall():
                return self._call(term, (), seen, user)
            case Fold():
                return self._fold(term, seen, user)
            case Derivative() | Evaluated() | Integral():
                return self.variables.expand(term, seen, user)
            case Subscript() if inlined := self._indexed(term, seen, user):
                return inlined
            case Moment():
                seen = {name: value for name, value in seen.items() if not isinstance(value, Sample)}
        assert isinstance(term, Op)
        return replace(term, args=self._each(term.args, seen, user))

    def _fold(self, term: Fold, seen: Environment, user: Definition) -> Term:
        inner = dict(seen)
        indices = self._bind(term.indices, inner, user)
        conditions = self._each(term.conditions, inner, user)
        fold = replace(term, indices=indices, conditions=conditions, body=self.term(term.body, inner, user))
        if is_series(fold):
            return self.variables.expand(as_series(term), seen, user)
        drawn = indices[0].sampled if term.reduction is Folding.MEAN and len(indices) == 1 else ()
        if not drawn or indices[0] in free_indices(fold.body):
            return fold
        passed = (arg for call in walk(fold.body) if type(call) is FunctionCall for arg in call.args)
        arguments = tuple(arg.name for arg in passed if type(arg) is Ref and not is_greek(arg.name))
        if EVERY_INPUT in drawn and not set(arguments) <= set(drawn):  # the m of E[R(m)] is no count
            wider = replace(term.indices[0], sampled=(*drawn, *arguments))
            return self._fold(replace(term, indices=(wider,)), seen, user)
        if EVERY_INPUT in drawn:  # as in E[E_x[...]], where the inner one has taken every input
            return (
                fold.body if any(type(t) is Fold and t.indices[0].sampled for t in walk(fold.body)) else fold
            )
        self.widened.append(term.body.span)
        return self._fold(
            replace(term, indices=(replace(term.indices[0], sampled=(EVERY_INPUT,)),)), seen, user
        )

    def _each(self, terms: Iterable[Term], seen: Environment, user: Definition) -> tuple[Term, ...]:
        return tuple([self.term(term, seen, user) for term in terms])

    def _reference(self, ref: Ref, seen: Environment, user: Definition) -> Term:
        span, meaning = ref.span, seen.get(ref.name)
        if isinstance(meaning, Index):
            return Var(span, meaning)
        if isinstance(meaning, Passed):
            return self._argument(ref, meaning)
        found = self.schedule.resolve(ref.name, user)
        drawn = _is_drawn(ref.name) and ref.name not in self._counts
        if meaning is None and not found and EVERY_INPUT in seen and drawn:
            meaning = seen[EVERY_INPUT]
        if meaning is None and not found and ref.name.kind is not Kind.COUNT:
            meaning = _drawn_with(ref.name, seen)
        if meaning is None and not found and ref.name.kind is Kind.DERIVATIVE and ref.name.detail:
            meaning = next((value for value in reversed(seen.values()) if isinstance(value, Sample)), None)
        if meaning is None and found and self._is_inlined(found[0], seen):
            if found[0].positions:
                return self.term(_listed(ref, found[0]), seen, user)
            return self.term(found[0].body, seen, found[0])
        if not found and meaning is None and (variance := self.schedule.variance(ref.name)):
            return apply(span, "sqrt", self._reference(Ref(span, variance), seen, user))
        whole = Ref(span, self.schedule.versioned[found[0]] if found else ref.name, ref.look)
        if not isinstance(meaning, Sample):
            return whole
        if not found and (stack := self._sources.stack(ref.name, meaning.over)) != ref.name:
            whole = Ref(span, stack)
        return Subscript(span, (whole, Var(span, meaning.over)), Indexing.SAMPLE)

    def _argument(self, ref: Ref, given: Passed) -> Term:
        term = self.term(given.term, given.seen, given.user)
        if given.callee is None:
            return term
        self.arguments.append((given.callee, ref.name, term))
        rank = self._alone.get(given.callee, {}).get(ref.name, 0)
        return Argument(term.span, (term,), given.site, ref.name, rank) if rank else term

    def needs(self, definition: Definition, name: Name) -> bool:
        return name in self._needs[definition]

    def _is_inlined(self, definition: Definition, seen: Environment) -> bool:
        if definition.regions or type(definition.body) is Noise:  # it has one value, at its own place
            return False
        return EVERY_INPUT in seen or not self._needs[definition].isdisjoint(seen)

    def _indexed(self, term: Subscript, seen: Environment, user: Definition) -> Term | None:
        """An element of a definition that has to be written out here."""
        base, positions = term.args[0], term.args[1:]
        if type(base) is FunctionCall:
            callee = self.schedule.callee(base, user)
            return self._call(base, positions, seen, user) if callee and callee.positions else None
        if type(base) is not Ref or base.name in seen:
            return None
        found = self.schedule.resolve(base.name, user)
        if not found and (variance := self.schedule.variance(base.name)):
            element = replace(term, args=(Ref(base.span, variance), *positions))
            return apply(term.span, "sqrt", self.term(element, seen, user))
        if not found and EVERY_INPUT in seen:
            array = self._reference(base, seen, user)
            before = parts(array) if is_sample(array) else (array,)
            return replace(term, args=(*before, *self._each(positions, seen, user)))
        if (
            not found
            or not found[0].positions
            or not (found[0].is_function or self._is_inlined(found[0], seen))
        ):
            return None
        return self._written_out(found[0], {}, positions, seen, user, term.span)

    def _call(
        self, call: FunctionCall, positions: tuple[Term, ...], seen: Environment, user: Definition
    ) -> Term:
        if type(given := seen.get(call.name)) is Passed:
            return self._call_of_argument(call, given, seen, user)
        callee = self.schedule.callee(call, user)
        if callee is None:
            name = call.name._replace(version=SUPPLIED)
            members = [parts(arg) if _is_tuple(arg) else (arg,) for arg in call.args]
            passed = self._each((member for group in members for member in group), seen, user)
            groups = tuple(map(len, members)) if len(passed) > len(members) else ()
            return FunctionCall(call.span, tuple(map(self._as_passed, passed)), name, groups)
        joined = (Join(arg.span, parts(arg), Joining.COMMA) if _is_tuple(arg) else arg for arg in call.args)
        arguments = dict(zip(callee.parameters or (), joined, strict=False))
        self._check_arguments_matter(callee, arguments)
        if callee.positions and not positions:
            return self.term(_listed(call, callee), seen, user)
        self._calls[callee] += 1
        for name in self._measured(callee) if self._calls[callee] > 1 else ():
            arguments.setdefault(name, Ref(call.span, name._replace(version=SUPPLIED - self._calls[callee])))
        return self._written_out(callee, arguments, positions, seen, user, call.span)

    def _check_arguments_matter(self, callee: Definition, arguments: dict[Name, Term]) -> None:
        r"""`L(\theta) = \log p_\theta(x)` does not say what `L(\theta')` is."""
        changed = {name for name, term in arguments.items() if type(term) is not Ref or term.name != name}
        ignored = changed - self._needs[callee]
        used = {term.name for term in walk(callee.body) if isinstance(term, Ref | FunctionCall)}
        labels, stems = {name.sub for name in used}, {name.stem for name in used if callee.borrowed}
        for name in ignored if any(not isinstance(t, Num) for t in walk(callee.body)) else ():
            if ignored == changed or name.python in labels or name in stems:
                message = f"the definition of {callee.name.python} does not say how {name.python} enters it"
                help = "write the argument on the right side too"
                raise error("not-supported", message, callee.span, help)

    def _call_of_argument(
        self, call: FunctionCall, given: Passed, seen: Environment, user: Definition
    ) -> Term:
        """`L(D) = D(x)` is called as `L(G)`, or as `L(D_k)`."""
        function, *positions = parts(given.term) if type(given.term) is Subscript else (given.term,)
        if type(function) is not Ref:
            message = f"{call.name.python} is called, so it must be given the name of a function"
            raise error("not-supported", message, given.term.span)
        outer = {name: value for name, value in seen.items() if name != call.name}
        outer |= {name: value for name, value in given.seen.items() if name == function.name}
        result = self._call(replace(call, name=function.name), (), outer, user)
        members = self._each(positions, given.seen, given.user)
        return Subscript(call.span, (result, *members), Indexing.FAMILY) if members else result

    def _as_passed(self, argument: Term) -> Term:
        """In `L(G) + G(x)`, L is given the function G."""
        passes_function = type(argument) is Ref and argument.name in self.schedule.supplied
        return (
            Ref(argument.span, argument.name._replace(version=SUPPLIED))
            if type(argument) is Ref and passes_function
            else argument
        )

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
            sizes += parts(term) if applies(term, "sqrt") else []
        names = (size.name for size in sizes if type(size) is Ref and size.name.base in LETTERS.own_size)
        return [name for name in dict.fromkeys(names) if not self.schedule.resolve(name, function)]

    def _written_out(
        self, definition: Definition, arguments: dict[Name, Term], positions: tuple[Term, ...],
        seen: Environment, user: Definition, span: Span,
    ) -> Term:  # fmt: skip
        letters = [position.name for position in definition.positions if type(position) is Ref]
        if not len(set(letters)) == len(definition.positions) == len(positions):
            raise _not_whole(definition, span)
        given = arguments | dict(zip(letters, positions, strict=True))
        changed = {
            name: term for name, term in given.items() if not (type(term) is Ref and term.name == name)
        }
        site = self._count
        inner = seen | {
            name: Passed(term, seen, user, definition if name in definition.arguments else None, site)
            for name, term in changed.items()
        }
        body = self.term(definition.body, inner, definition)
        return Inlined(span, (body,), site) if definition in self._alone else body


def _listed(whole: Term, definition: Definition) -> Term:
    """What is defined entry by entry, as the list of its entries."""
    span = whole.span
    if [type(position) for position in definition.positions] != [Ref] or any(
        i.bounds for i in definition.ranges
    ):
        raise _not_whole(definition, span)
    index = Index(span, Name(COUNTER, detail="entry"))
    entry = Subscript(span, (whole, Ref(span, index.name)))
    return Join(span, (Fold(span, Folding.EACH, (index,), (), entry),), Joining.ENTRIES)


def _sizes_in(index: Index) -> list[Ref]:
    return refs_in(*(bound for bound in index.bounds if not any(type(t) is Subscript for t in walk(bound))))


def _is_tuple(argument: Term) -> bool:
    return type(argument) is Join and argument.style is Joining.TUPLE


def _drawn_with(name: Name, seen: Environment) -> Sample | None:
    """A w_t goes with the t that is drawn, and an s_{t+1} with the s_t."""
    for other in (Name(name.sub), Name(name.sub, font="bold"), this_step(name)) if name.sub else ():
        if type(drawn := seen.get(other)) is Sample:
            return drawn
    return None


def _is_drawn(name: Name) -> bool:
    return (
        not is_constant(name)
        and not is_parameter(name)
        and name.letter not in LETTERS.mean
        and not (name.base in LETTERS.weight and len(name.sub) > 2)  # as w_out and b_out are
        and name.kind in (Kind.PLAIN, Kind.DERIVATIVE)
    )


def _not_whole(definition: Definition, span: Span) -> Exception:
    message = f"{definition.name.python} is defined element by element, and cannot be used whole here"
    return error("not-supported", message, span, "write it with the same indices as in its definition")
