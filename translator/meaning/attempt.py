"""One pass from the surface tree to a program, under one set of answers."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from translator.diagnostics import NOWHERE, Span, TranslationError, error
from translator.meaning.borrowing import Borrowed
from translator.meaning.choices.questions import CAP, Answers, Choices, Effect, Topic
from translator.meaning.choices.weights import FREE, LETTERS, Features, weigh
from translator.meaning.flow.planning import Plan, plan_box, plan_recurrences, plan_updates
from translator.meaning.operators import entry_of
from translator.meaning.operators.calls import indexed_in, only_handed_on
from translator.meaning.program.assembly import Assembler, Assembly
from translator.meaning.program.complexes import type_inputs
from translator.meaning.program.fitting import check_examples, check_roles
from translator.meaning.program.logarithms import pass_logarithms
from translator.meaning.program.usage import Usage
from translator.meaning.ranks.clashes import rank_error
from translator.meaning.ranks.directions import directions_in
from translator.meaning.ranks.faces import BOLD_CAPITALS, face_of
from translator.meaning.ranks.gradients import liken_gradients
from translator.meaning.ranks.network import best_solution
from translator.meaning.ranks.numbers import numbers_among_capitals
from translator.meaning.ranks.problem import RankProblem
from translator.meaning.ranks.rivals import record_rivals
from translator.meaning.ranks.rows import cost
from translator.meaning.ranks.scores import small_matrices
from translator.meaning.ranks.solver import Solution
from translator.meaning.ranks.verdict import (
    Charge,
    Ranked,
    Strain,
    charges_in,
    ranked_by,
    with_open_results,
    without_needless_ranks,
)
from translator.meaning.shapes.elaborator import Elaborator
from translator.meaning.statements.clauses import CONDITION, INEQUALITY, SENTENCE, Clauses, not_a_computation
from translator.meaning.symbols.candidates.brackets import subscript_brackets, subscript_starts
from translator.meaning.symbols.candidates.differentials import open_derivatives
from translator.meaning.symbols.candidates.times import subscript_steps
from translator.meaning.symbols.complexes import read_complex_notation
from translator.meaning.symbols.keys import Keys
from translator.meaning.symbols.lexicon import Lexicon
from translator.meaning.symbols.midway import name_midway_values
from translator.meaning.symbols.occurrences import Occurrences
from translator.meaning.symbols.preparation import prepare, prepare_box, with_draws
from translator.meaning.symbols.stating import Matcher, stated_by, with_context
from translator.meaning.symbols.stepping import (
    recurrence_letter,
    scanned_letter,
    updated_letter,
    with_gradient_calls,
    with_variable_subscripts,
)
from translator.meaning.symbols.writing_out import write_out
from translator.meaning.terms.binders import AVERAGE, CONDITION_MET, OVER_EVERY_INPUT
from translator.meaning.terms.composition import ranks_to_keep
from translator.meaning.terms.definitions import read_definitions
from translator.meaning.terms.descriptions import name_descriptions
from translator.meaning.terms.expansion import Expander
from translator.meaning.terms.given_calls import with_calls_as_arrays
from translator.meaning.terms.ordering import Schedule
from translator.meaning.terms.reassigning import with_reassignments
from translator.meaning.vocabulary.control import Duty
from translator.meaning.vocabulary.definitions import Assignment, Definition, all_terms
from translator.meaning.vocabulary.givens import Givens
from translator.meaning.vocabulary.names import STEPS, Name, plain_name
from translator.meaning.vocabulary.outline import Outline
from translator.meaning.vocabulary.surface import Kind, extent
from translator.meaning.vocabulary.terms import Ref, Subscript, parts
from translator.syntax.tree import Run

UPDATES = Topic("the updates of {}", Effect.NUMBERS)
WORDS = Topic("the words {}", Effect.NUMBERS)
SHAPE = Topic("the shape of {}, although it is a bold capital", Effect.NUMBERS)
GUESS = Topic("{}", Effect.NUMBERS)
DRAW = Topic("the draw of {}", Effect.NUMBERS)
UNUSED = Topic("the {}", Effect.NUMBERS)
_MAX_READ, _MAX_QUOTED, _MAX_TAIL = 480, 60, 17  # characters of a quotation


@dataclass(frozen=True)
class Task:
    """What every reading of one text starts from."""

    latex: str
    items: Run
    keys: Keys
    title: str | None = None
    borrowed: Borrowed = field(default_factory=Borrowed)
    outline: Outline | None = None  # of an algorithm box
    as_loop: bool = False  # a formula of one step is to be repeated, with the same inputs at each step
    words: frozenset[str] = frozenset()  # names of several letters that its document defines

    def prepared(self, choices: Choices) -> Clauses:
        if self.outline:
            return prepare_box(self.outline, self.keys.spellings(), choices)
        return prepare(self.items, self.keys.spellings(), choices, self.words)

    @cached_property
    def _source(self) -> str:
        return self.latex + self.borrowed.text

    def quote(self, span: Span) -> str:
        text = " ".join(self._source[span.start : min(span.end, span.start + _MAX_READ)].split())
        return (
            text
            if len(text) <= _MAX_QUOTED
            else f"{text[: _MAX_QUOTED - _MAX_TAIL - 3]} … {text[-_MAX_TAIL:]}"
        )


class Attempt:
    """Has either its `assembly` or its `failure`."""

    assembly: Assembly
    usage: Usage
    lenders: frozenset[str]
    is_objective: bool

    def __init__(self, task: Task, given: Answers, forced: Answers) -> None:
        self.task, self.choices = task, Choices(given, forced)
        self.failure: TranslationError | None = None
        self._solved: tuple[RankProblem, Solution] | None = None
        self._unused: Features = FREE
        try:
            self._run()
        except TranslationError as failure:
            self.failure = failure

    def _run(self) -> None:
        task, choices = self.task, self.choices
        own = task.prepared(choices)
        clauses = _with_borrowed(with_draws(own, task.keys), task)
        lexicon = self._lexicon(clauses)
        plan = self._plan(clauses, lexicon)
        schedule = Schedule(plan.definitions) if plan else self._schedule(self._definitions(lexicon))
        self._account_for_remarks(clauses, lexicon)
        results = plan.results if plan else schedule.default_results()
        self._account_for_elements([] if plan else results, lexicon)
        self._account_for_draws([] if plan else schedule.definitions, clauses.sampled)
        expander = Expander(schedule)
        assignments = expander.assignments(results)
        matcher = Matcher(clauses, lexicon, schedule.definitions, assignments)
        matcher.obey(task.keys, Span(0, len(task.latex)))
        givens = matcher.givens
        if plan:
            givens.defaults = plan.defaults
            givens.ends, givens.runs_in_order = plan.ends, True
            axes = (ends for own in plan.ends.values() for ends in own)
            givens.sizes.update(name for ends in axes for end in ends for name in end.names)
            givens.scalar_arguments.add(STEPS)
        if task.keys.outputs:
            results = [_requested(text, givens, schedule, plan) for text in task.keys.outputs]
            schedule = Schedule(plan.definitions) if plan else schedule
            expander = Expander(schedule)
            assignments = expander.assignments(results)
        for span in expander.widened:
            choices.assume(AVERAGE.about(task.quote(span)), span, OVER_EVERY_INPUT)
        if alone := ranks_to_keep(expander, assignments, partial(self._trial, givens)):
            assignments = Expander(schedule, alone).assignments(results)
        returned = {schedule.versioned[definition] for definition in results}
        trial = partial(self._trial, givens)
        assignments = with_calls_as_arrays(assignments, returned, givens, trial, task.quote)
        givens.directions = directions_in(assignments, givens, choices)
        givens.matrices = small_matrices(assignments)
        givens.numbers = numbers_among_capitals(assignments, givens, choices)
        problem, written = self._rank(assignments, givens)
        ranked = with_open_results(
            without_needless_ranks(written, problem, assignments), problem, assignments
        )
        context = Elaborator(assignments, ranked, givens, choices, task.quote, entry_of)
        self.usage = Usage(assignments, ranked, problem)
        self._cite(schedule.reached_from(results))
        outputs = list(dict.fromkeys(schedule.versioned[definition] for definition in results))
        self.assembly = Assembler(context, assignments, self.usage, problem, written, lexicon).assemble(
            task.latex, task.title, outputs
        )
        self.assembly.sequences = plan.sequences(outputs) if plan else {}
        self._describe_objectives(results, own.constraints)
        self.is_objective = any(definition.goal for definition in results)
        check_roles(self.assembly, givens)
        if task.keys.examples.shapes:
            check_examples(self.assembly, context, self.usage, task.keys.examples)
        type_inputs(self.assembly, givens, assignments)
        if task.keys.logs:
            pass_logarithms(self.assembly, givens, task.keys.logs)
        self._account_for_givens(givens, lexicon)

    def _lexicon(self, clauses: Clauses) -> Lexicon:
        keys, outline = self.task.keys, self.task.outline
        read_complex_notation(clauses, keys, self.choices)
        stated = stated_by(clauses, keys)
        functions = {name for item in (outline.functions if outline else ()) if (name := plain_name(item))}
        write_out(clauses.equations, self.choices, in_box=outline is not None)
        functions |= open_derivatives(clauses.equations, self.task.borrowed.spare, stated, self.choices)
        subscript_steps(
            clauses.equations, keys.scan.name if keys.scan else None, stated.functions, self.choices
        )
        for equation in clauses.equations:
            subscript_brackets(equation, stated.arrays, stated.functions | functions, self.choices)
        subscript_starts(clauses.equations)
        name_descriptions([] if outline else clauses.equations)
        text = Occurrences(clauses.equations)
        looping = self._count_steps(clauses, text)
        gradients = {name for name in keys.with_role("function") if name.kind is Kind.DERIVATIVE}
        if looping:
            name_midway_values(clauses.equations)
        if looping or gradients:
            functions |= with_gradient_calls(clauses.equations, gradients, looping)
            functions |= (
                with_variable_subscripts(clauses.equations, outline, self.choices) if outline else set()
            )
            text = Occurrences(clauses.equations)
        keys.recognise(text.written | {mention.stem for mention in text.mentions})
        text.stated = with_context(stated_by(clauses, keys), clauses, text.called)
        text.stated.functions |= functions
        text.stated.declared |= outline.given if outline else set()
        return Lexicon(text, self.choices)

    def _count_steps(self, clauses: Clauses, text: Occurrences) -> bool:
        """Give every equation the letters of the loops, and say whether there are any loops."""
        task, own = self.task, [equation for equation in clauses.equations if not equation.origin]
        if task.outline:
            for equation in clauses.equations[len(own) :]:
                equation.counters = frozenset(name for other in own for name in other.counters)
            return True
        letter = scanned_letter(task.keys.scan, text) or recurrence_letter(text, self.choices)
        letter = letter or (updated_letter(text) if task.as_loop else None)
        for equation in clauses.equations if letter else ():
            equation.counters = frozenset(filter(None, [letter]))
        return letter is not None

    def _definitions(self, lexicon: Lexicon) -> list[Definition]:
        return [
            d
            for number, eq in enumerate(lexicon.text.equations)
            for d in read_definitions(lexicon, eq, number)
        ]

    def _plan(self, clauses: Clauses, lexicon: Lexicon) -> Plan | None:
        """None if the text has no loops or branches."""
        if outline := self.task.outline:
            for span in outline.passed_over:
                self.choices.note(f"not computed, since it is a remark: {self.task.quote(span)}")
            for span in outline.doubted:
                self.choices.assume(
                    WORDS.about(self.task.quote(span)), span, "a remark, which computes nothing"
                )
            for guess in outline.guesses:
                self.choices.assume(GUESS.about(guess.subject), guess.span, guess.answer)
            for origin, span in outline.origins:
                self.choices.note(f"from {origin}: {self.task.quote(span)}")
            return plan_box(outline, lexicon, self.task.as_loop)
        for letter in clauses.equations[0].counters if clauses.equations else ():
            if self.task.as_loop:
                return plan_updates(self._definitions(lexicon), letter, lexicon, constant=True)
            return plan_recurrences(self._definitions(lexicon), letter, clauses.ranges, lexicon)
        return None

    def _schedule(self, definitions: list[Definition]) -> Schedule:
        # Of `y = f(x), where y_i = ...`, the second says more.
        spelled_out = {d.name for d in definitions if d.positions and not d.assigns and not d.borrowed}
        restated = [d for d in definitions if d.name in spelled_out and not d.positions and not d.assigns]
        for definition in restated:
            self.choices.note(
                f"not computed, since its elements are defined too: {self.task.quote(definition.span)}"
            )
        kept = [definition for definition in definitions if definition not in restated]
        schedule = Schedule(with_reassignments(kept, self.choices))
        for first, second in schedule.crossed_updates():
            question = UPDATES.about(f"{first.name.python} and {second.name.python}")
            self.choices.assume(question, second.span, "in order, so that the second sees the new value")
        return schedule

    def _problem(self, assignments: list[Assignment], givens: Givens, choices: Choices) -> RankProblem:
        problem = RankProblem(givens, choices, self.task.quote, entry_of)
        problem.opaque = only_handed_on(assignments)
        problem.indexed = indexed_in(assignments)
        _forget_idle_shapes(givens, problem.opaque, assignments)
        for assignment in assignments:
            problem.add(assignment)
        liken_gradients(problem)
        return problem

    def _trial(self, givens: Givens, assignments: list[Assignment]) -> Ranked | None:
        """Ranks that leave no mark on this reading."""
        problem = self._problem(assignments, givens, Choices(self.choices.given, self.choices.forced))
        solution = best_solution(problem.constraints)
        if not isinstance(solution, Solution):
            return None
        return without_needless_ranks(ranked_by(problem, solution), problem, assignments)

    def _rank(self, assignments: list[Assignment], givens: Givens) -> tuple[RankProblem, Ranked]:
        problem = self._problem(assignments, givens, self.choices)
        solution = best_solution(problem.constraints)
        if not isinstance(solution, Solution):
            raise rank_error(problem, solution, assignments[-1].definition.span if assignments else NOWHERE)
        self._solved = problem, solution
        ranked = ranked_by(problem, solution)
        for name, kind in ranked.symbols.items():
            for given in (given for given in givens.shapes_of(name) if given.origin):
                if kind not in given.kinds:
                    raise error("shape-mismatch", "a declaration from elsewhere does not fit", given.span)
                self.choices.note(f"from {given.origin}: {self.task.quote(given.span)}")
                if face_of(name) in BOLD_CAPITALS and len(given.shape) < 2:
                    self.choices.assume(SHAPE.about(name.python), NOWHERE, f"that at {given.origin}")
        return problem, ranked

    def _account_for_remarks(self, own: Clauses, lexicon: Lexicon) -> None:
        """Nothing is passed over in silence. A condition on an index could change the result."""
        indices = {name for eq in lexicon.text.equations for name in eq.indices}
        for run, kind in own.remarks:
            if not run or extent(run) in map(extent, lexicon.conditions_used):
                continue
            span = extent(run)
            if kind == CONDITION or (kind == INEQUALITY and not indices.isdisjoint(map(plain_name, run))):
                self.choices.assume(CONDITION_MET.about(self.task.quote(span)), span, "true")
            else:
                self.choices.note(f"not computed, since it is {kind}: {self.task.quote(span)}")

    def _account_for_elements(self, results: list[Definition], lexicon: Lexicon) -> None:
        """Beside a sum over the x_i, `x_0 = 0` may have been meant to change x."""
        for result in results if len(results) > 1 else ():
            array = result.name._replace(sub="")
            if result.name.sub.isdigit() and lexicon.count_indices(array):
                answer = f"a result of its own, which changes no element of {array.python}"
                self.choices.assume(GUESS.about(result.name.python), result.span, answer)

    def _account_for_draws(self, definitions: list[Definition], sampled: list[Name]) -> None:
        r"""In `y_i = x_i + \epsilon`, with ε drawn, each i may have been meant to have its own."""
        for definition in (definition for definition in definitions if sampled and definition.positions):
            arrays = {parts(term)[0] for term in definition.terms if type(term) is Subscript}
            for ref in (term for term in definition.terms if type(term) is Ref and term not in arrays):
                if ref.name in sampled and ref.name.letter in LETTERS.noise and not ref.name.font:
                    answer = f"one for all of {definition.name.python}; give it the same indices for one each"
                    self.choices.assume(DRAW.about(ref.name.python), ref.span, answer)

    def _account_for_givens(self, givens: Givens, lexicon: Lexicon) -> None:
        """A declaration or a key that names nothing computed may have been meant for something that is."""
        if not self.assembly.outputs:
            return
        for name, span in givens.unused.items():
            if (
                name not in lexicon.text.written | givens.sizes | lexicon.text.sizes
                and name not in lexicon.spellings
            ):
                self._unused += cost("search.unused")
                self.choices.assume(
                    UNUSED.about(f"declaration of {name.python}"), span, "of nothing that is computed"
                )
        for text in self.task.keys.by_text.keys() - givens.keyed.keys():
            self.choices.note(f"{text} has an option, but only stands in what is not computed")

    def _describe_objectives(self, results: list[Definition], constraints: list[Run]) -> None:
        for goal in (definition.goal for definition in results if definition.goal):
            left_out = "; ".join(self.task.quote(extent(run)) for run in constraints)
            remark = f"this is the objective, to be {goal}" + (
                f", with these constraints left out: {left_out}" if left_out else ""
            )
            self.choices.note(remark)
            self.assembly.program = replace(
                self.assembly.program, remarks=(f"{remark[0].upper()}{remark[1:]}.",)
            )

    def _cite(self, used: set[Definition]) -> None:
        borrowed, spans = self.task.borrowed, {definition.span for definition in used}
        cited = [(signature.origin, signature.span) for signature in borrowed.signatures]
        lent = [(equation.origin, equation.span) for equation in borrowed.equations if equation.span in spans]
        self.lenders = frozenset(origin for origin, _ in lent)
        for origin, span in cited + lent:
            self.choices.note(f"from {origin}: {self.task.quote(span)}")

    @property
    def cost(self) -> int:
        return self.choices.cost() + weigh(self._unused) + (self._solved[1].cost if self._solved else 0)

    @property
    def is_at_fault(self) -> bool:
        return self.failure is not None and self.failure.diagnostic.start <= len(self.task.latex)

    @cached_property
    def charges(self) -> list[Charge]:
        """The costs of the ranks."""
        return list(charges_in(*self._solved)) if self._solved else []

    @cached_property
    def _strain(self) -> Strain:
        # Where all is element by element, any ranks would do, so their cost says nothing.
        pointwise = not self.failure and all(map(self.usage.ranked.is_pointwise, self.usage.terms))
        return Strain([] if pointwise else self.charges)

    def strain(self, spans: list[Span]) -> int:
        return self._strain.within(spans) + weigh(self._unused)

    def price_rank_rivals(self, within: int = CAP) -> None:
        for question in [
            question for question in self.choices.doubts if question.topic.effect is Effect.RANKS
        ]:
            del self.choices.doubts[question]
        if self._solved:
            record_rivals(*self._solved, within)


def _forget_idle_shapes(givens: Givens, opaque: set[Name], assignments: list[Assignment]) -> None:
    """What another page says of a symbol that is only handed on is no reason to check it."""
    used = {term.name for term in all_terms(assignments) if type(term) is Ref}
    for name in opaque & givens.shapes.keys():
        givens.shapes[name] = [
            given
            for given in givens.shapes[name]
            if not given.origin or any(used.intersection(size.names) for size in given.shape)
        ]


def _with_borrowed(own: Clauses, task: Task) -> Clauses:
    declares = bool(own.declarations or own.signatures)
    if not own.equations and (own.remarks or not declares):
        run, kind = own.remarks[0] if own.remarks else ((), "a range or a remark")
        if not declares or kind != SENTENCE:
            raise not_a_computation(kind, extent(run, Span(0, len(task.latex))))
    borrowed = task.borrowed
    return replace(
        own,
        equations=[replace(e, members=list(e.members)) for e in (*own.equations, *borrowed.equations)],
        declarations=own.declarations + borrowed.declarations,
        signatures=borrowed.signatures + own.signatures,
    )


def _requested(text: str, givens: Givens, schedule: Schedule, plan: Plan | None) -> Definition:
    name = givens.keyed.get(text)
    found = [definition for definition in schedule.definitions if definition.name == name]
    if plan and name:  # `h_t` stands for the whole sequence
        stepped = any(
            d.name.original == name and d.duty is Duty.VALUE and d.regions for d in plan.definitions
        )
        found = list(filter(None, [plan.result(plan.owners.get(name, name) if stepped else name)]))
    if not found:
        defined = ", ".join(dict.fromkeys(definition.name.python for definition in schedule.definitions))
        raise error(
            "unknown-key", f"the formula does not define {text}", help=f"it defines {defined or 'nothing'}"
        )
    return found[-1]
