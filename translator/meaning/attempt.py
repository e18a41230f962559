"""One pass from clauses to a program, under one set of answers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from translator.diagnostics import Span, error
from translator.meaning.borrowing import Borrowed
from translator.meaning.finishing.assembly import Assembler, Assembly
from translator.meaning.finishing.rivals import record_rivals
from translator.meaning.finishing.roles import Usage
from translator.meaning.finishing.verdict import ranked_by, without_needless_ranks
from translator.meaning.ranking.clashes import rank_error
from translator.meaning.ranking.network import best_solution
from translator.meaning.ranking.problem import RankProblem
from translator.meaning.ranking.solver import Solution
from translator.meaning.reading.definitions import read_definitions
from translator.meaning.reading.descriptions import name_descriptions
from translator.meaning.reading.expansion import Expander
from translator.meaning.reading.ordering import Schedule
from translator.meaning.shaping.elaborator import Elaborator
from translator.meaning.statements.clauses import Clauses, not_a_computation
from translator.meaning.statements.derivatives import is_derivative, subject_of
from translator.meaning.symbols.brackets import subscript_brackets
from translator.meaning.symbols.givens import Givens, earlier_step
from translator.meaning.symbols.heads import head_of
from translator.meaning.symbols.keys import Keys
from translator.meaning.symbols.lexicon import Evidence, Lexicon
from translator.meaning.symbols.mentions import mention_of
from translator.meaning.symbols.survey import Survey
from translator.meaning.vocabulary.names import plain_name
from translator.meaning.vocabulary.readings import Readings
from translator.meaning.vocabulary.surface import Phrase, core, extent
from translator.meaning.vocabulary.terms import Call, Definition, Ref, walk

_QUOTED = 60


class Attempt:
    def __init__(self, latex: str, borrowed: Borrowed, keys: Keys, readings: Readings) -> None:
        self.latex, self.borrowed, self.keys, self.readings = latex, borrowed, keys, readings
        self.quote = _quoter(latex + borrowed.text)
        self.problem: RankProblem | None = None
        self.solution: Solution | None = None
        self.usage: Usage | None = None

    def run(self, own: Clauses, title: str | None) -> Assembly:
        clauses = self._combined(own)
        lexicon = self._lexicon(clauses)
        definitions = [d for scope in lexicon.survey.scopes for d in read_definitions(lexicon, scope)]
        self._account_for(own, lexicon)
        _tell_results_apart(definitions)
        definitions = self._without_restatements(definitions)
        schedule = Schedule(definitions)
        _refuse_known_derivatives(schedule, lexicon)
        for first, second in schedule.crossed_updates():
            question = f"the updates of {first.name.python} and {second.name.python}"
            self.readings.assume(question, "in order, so that the second sees the new value", second.span)
        expander = Expander(schedule)
        results = _default_results(schedule)
        assignments = expander.assignments(results)
        used = walk(
            *(term for a in assignments for positions, body in a.parts for term in (*positions, body))
        )
        bounds = walk(
            *(bound for d in definitions for index in d.ranges for bound in (index.low, index.high) if bound)
        )
        names = {
            t.name._replace(version=0): t.name.python for t in (*used, *bounds) if isinstance(t, Ref | Call)
        }
        names |= {definition.name: definition.name.python for definition in definitions}
        givens = Givens(clauses, self.keys, lexicon, definitions, names)
        if self.keys.outputs:
            results = [_requested(text, givens, schedule) for text in self.keys.outputs]
            assignments = Expander(schedule).assignments(results)
        problem = self.problem = RankProblem(givens, self.readings, self.quote)
        for assignment in assignments:
            problem.add(assignment)
        solution = self.solution = best_solution(problem)
        if solution is None:
            raise rank_error(problem, assignments)
        written = ranked_by(problem, solution)
        for given, fits in givens.review_borrowed(written.symbols):
            if not fits:
                raise error("shape-mismatch", "a declaration from elsewhere does not fit", given.span)
            self.readings.note(f"from {given.origin}: {self.quote(given.span)}")
        ranked = without_needless_ranks(written, problem, assignments)
        context = Elaborator(assignments, ranked, givens, self.readings, self.quote)
        self.usage = Usage(assignments, ranked, givens)
        self._cite(schedule, results)
        outputs = list(dict.fromkeys(schedule.versioned[definition] for definition in results))
        return Assembler(context, assignments, self.usage, problem, written, lexicon).assemble(
            self.latex, title, outputs
        )

    def find_rivals(self, succeeded: bool) -> None:
        if self.problem and self.solution:
            record_rivals(self.problem, self.solution, self.usage if succeeded else None)

    def _combined(self, own: Clauses) -> Clauses:
        if not own.equations and (own.remarks or not (own.declarations or own.signatures)):
            run, kind = own.remarks[0] if own.remarks else ((), "a range or a remark")
            if not (own.declarations or own.signatures) or kind != "a sentence":
                raise not_a_computation(kind, extent(run, Span(0, len(self.latex))))
        equations = [replace(e, members=list(e.members)) for e in (*own.equations, *self.borrowed.equations)]
        declarations, signatures = (
            own.declarations + self.borrowed.declarations,
            self.borrowed.signatures + own.signatures,
        )
        return replace(own, equations=equations, declarations=declarations, signatures=signatures)

    def _account_for(self, own: Clauses, lexicon: Lexicon) -> None:
        """Nothing is passed over in silence. A condition on an index could change the result."""
        indices = {name for scope in lexicon.survey.scopes for name in scope.indices}
        for run, kind in own.remarks:
            if not run or any(run is used for used in lexicon.conditions_used):
                continue
            compared = {plain_name(item) for item in run} if kind == "an inequality" else set()
            if kind == "a condition" or not indices.isdisjoint(compared):
                self.readings.assume(f"the condition {self.quote(extent(run))}", "true", extent(run))
            else:
                self.readings.note(f"not computed, since it is {kind}: {self.quote(extent(run))}")

    def _without_restatements(self, definitions: list[Definition]) -> list[Definition]:
        """Of `y = f(x), where y_i = ...`, the second says more."""
        spelled_out = {d.name for d in definitions if d.positions and not d.assigns and not d.borrowed}
        restated = [d for d in definitions if d.name in spelled_out and not d.positions and not d.assigns]
        for definition in restated:
            self.readings.note(
                f"not computed, since its elements are defined too: {self.quote(definition.span)}"
            )
        return [definition for definition in definitions if definition not in restated]

    def _lexicon(self, clauses: Clauses) -> Lexicon:
        heads = [
            (head, d.origin)
            for d in clauses.declarations
            if (head := head_of(d.subject)) and not head.arguments
        ]
        subjects = [
            (mention.name(), origin) for head, origin in heads if (mention := mention_of(head.symbol))
        ]
        declared = {name for name, origin in subjects if not origin}
        signed = {name for signature in clauses.signatures if (name := plain_name(signature.subject[0]))}
        arrays, functions = declared | self.keys.names("array"), signed | self.keys.names("function")
        name_descriptions(clauses.equations)
        for equation in clauses.equations:
            subscript_brackets(equation, lambda name: False if name in functions else name in arrays or None)
        survey = Survey(clauses.equations, self.keys, declared)
        shapes = [declaration.shape for declaration in clauses.declarations] + list(self.keys.shapes.values())
        sizes = {name for shape in shapes for size in shape for name in size.names}
        declared |= {name for name, _ in subjects if name not in survey.called or name.base.isupper()}
        evidence = Evidence(declared | self.keys.names("array"), signed | self.keys.names("function"), sizes)
        return Lexicon(survey, evidence, self.readings)

    def _cite(self, schedule: Schedule, results: list[Definition]) -> None:
        reached, pending = set(results), list(results)
        while pending:
            found = [used for used in schedule.uses[pending.pop()] if used not in reached]
            reached.update(found)
            pending += found
        for signature in self.borrowed.signatures:
            self.readings.note(f"from {signature.origin}: {self.quote(signature.span)}")
        for equation in self.borrowed.equations:
            if any(definition.span == equation.span for definition in reached):
                self.readings.note(f"from {equation.origin}: {self.quote(equation.span)}")


def _quoter(source: str) -> Callable[[Span], str]:
    def quote(span: Span) -> str:
        text = " ".join(source[span.start : min(span.end, span.start + 8 * _QUOTED)].split())
        return text if len(text) <= _QUOTED else f"{text[: _QUOTED - 20]} … {text[-17:]}"

    return quote


def _tell_results_apart(definitions: list[Definition]) -> None:
    """Several bare expressions are several results."""
    for number, definition in enumerate(definitions):
        if definition.name.detail == "unnamed":
            definition.name = definition.name._replace(detail=f"unnamed {number}")


def _default_results(schedule: Schedule) -> list[Definition]:
    """Definitions that nothing else uses, and recurrent state."""
    wanted, inputs = set(schedule.results()), schedule.inputs()
    latest = {definition.name: definition for definition in schedule.definitions if not definition.borrowed}
    wanted.update(d for name, d in latest.items() if not inputs.isdisjoint(earlier_step(name)))
    return [definition for definition in schedule.definitions if definition in wanted]


def _requested(text: str, givens: Givens, schedule: Schedule) -> Definition:
    name = givens.keyed.get(text)
    found = [definition for definition in schedule.definitions if definition.name == name]
    if not found:
        defined = ", ".join(dict.fromkeys(definition.name.python for definition in schedule.definitions))
        raise error(
            "unknown-key", f"the formula does not define {text}", help=f"it defines {defined or 'nothing'}"
        )
    return found[-1]


def _refuse_known_derivatives(schedule: Schedule, lexicon: Lexicon) -> None:
    """A derivative is an input only if the function is not given; we do not differentiate."""
    defined = {d.name._replace(detail="") for d in schedule.definitions if not d.borrowed and not d.assigns}
    for name in sorted(filter(is_derivative, schedule.inputs())):
        mention, _ = lexicon.spellings.get(name, (None, None))
        phrase = mention and core(mention.item)
        subject = subject_of(phrase) if isinstance(phrase, Phrase) else None
        if phrase and subject in defined and subject and name not in lexicon.survey.keys:
            help = "translate it alone and use autograd, or give this derivative's shape to pass it in"
            raise error("not-supported", f"cannot differentiate {subject.python}", phrase.span, help)
