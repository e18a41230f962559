"""Functions that the caller supplies. Their results take their ranks from their uses."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from functools import partial

from translator.diagnostics import Note, Span, error
from translator.ir.functions import BY_SPELLING
from translator.ir.nodes import Apply, Call, Operand
from translator.meaning.choices.weights import FREE, LETTERS, Features, features
from translator.meaning.operators.entry import Operator, TermKey
from translator.meaning.operators.folds import open_fold
from translator.meaning.operators.indexing import kept_positions
from translator.meaning.ranks.faces import STATE, VECTOR_LETTER, face_of, prior
from translator.meaning.ranks.looks import PLAIN, Look
from translator.meaning.ranks.network import NUMBER, Constraint
from translator.meaning.ranks.problem import RESULT_RANK, RankProblem
from translator.meaning.ranks.rows import Lines, by_rank, cost, one_of, rule
from translator.meaning.shapes.elaborator import Elaborator
from translator.meaning.shapes.values import Axes, Value
from translator.meaning.vocabulary.definitions import Assignment, all_terms
from translator.meaning.vocabulary.givens import Shape
from translator.meaning.vocabulary.habits import is_capital, is_model, is_parameter, is_word
from translator.meaning.vocabulary.kinds import GRIDS, KINDS, MATRIX, SCALAR, VECTORS, kinds_of, rank_of
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.surface import Kind, fold_case
from translator.meaning.vocabulary.terms import (
    Add,
    Component,
    FunctionCall,
    Indexing,
    Product,
    Ref,
    Subscript,
    Term,
    Transpose,
    Var,
    factors_in,
    free_indices,
    listing_in,
    parts,
    refs_in,
    symbol_of,
)


class _Gives(Enum):
    SCORE = auto()  # one number, as a rule
    SUMMAND = auto()
    ANYTHING = auto()


def _lines(expected: _Gives) -> Lines:
    """The first argument against the result."""
    for argument in KINDS:
        for result in dict.fromkeys((SCALAR, *VECTORS, MATRIX, argument)):
            if expected is _Gives.ANYTHING:
                yield (argument, result), "", _change(argument, result)
            else:
                vector, score = result in VECTORS, expected is _Gives.SCORE
                price = features(
                    "supplied", vector_score=vector and score, vector_summand=vector and not score
                )
                yield (argument, result), "", price + features("supplied", matrix_score=result in GRIDS)


def _change(argument: int, result: int) -> Features:
    if rank_of(argument) == rank_of(result):
        return features("supplied", turned=argument != result)
    small = argument not in GRIDS and result not in GRIDS
    return features("supplied", scalar_or_vector=small, other_rank=not small)


def _is_activation(name: Name) -> bool:
    return fold_case(name.base) in BY_SPELLING or (name.letter in LETTERS.logistic and not is_model(name))


def gives_a_score(call: FunctionCall) -> bool:
    name = call.name
    if name.font == "bold" or (name.base in LETTERS.scalar_if_binary and len(call.args) < 2):
        return False
    if name.base in LETTERS.also_mapping and any(map(_is_weight, call.args)):  # a layer
        return False
    if name.letter in LETTERS.circle and _count_inputs(call) == 1:  # a policy that gives its action
        return False
    return name.letter in LETTERS.scalar_function or fold_case(name.base) in LETTERS.scalar_function


def _is_weight(argument: Term) -> bool:
    return type(argument) is Ref and argument.name.base in LETTERS.named_weight and bool(argument.name.sub)


def _count_inputs(call: FunctionCall) -> int:
    return sum(not (type(arg) is Ref and is_parameter(arg.name)) for arg in call.args)


def _may_give_an_array(call: FunctionCall) -> bool:
    r"""`q_\phi(c)`, unlike `Q(s, a)` and `V(s)`."""
    return is_model(call.name) and call.name.base in LETTERS.density and _count_inputs(call) == 1


def _ranks(problem: RankProblem, call: FunctionCall) -> int:
    variables = [_visit_argument(problem, arg) for arg in call.args]
    name, signature = call.name, problem.givens.signature_of(call.name)
    user, indices = problem.users.get(call), [i for i in free_indices(call) if i not in problem.counters]
    entry = is_entry_of_call(user) and parts(user or call)[0] is call
    if problem.givens.runs_in_order and variables and name.kind is Kind.DERIVATIVE and not entry:
        problem.gradient_calls.add(call)
        return variables[0]
    if len(variables) == 1 and not entry and (signature.is_pointwise if signature else _is_activation(name)):
        problem.pointwise_calls.add(call)
        return variables[0]
    result = problem.results[call] = problem.fresh()
    message = not problem.free.isdisjoint(indices)  # from each neighbour to one node
    expected = _Gives.ANYTHING if not indices or message or type(user) is FunctionCall else _Gives.SUMMAND
    scores = gives_a_score(call) and not (type(user) is FunctionCall and _may_give_an_array(call))
    expected = _Gives.ANYTHING if fold_case(name.base) in LETTERS.network else expected
    expected = _Gives.SCORE if entry or scores else expected
    if indices and not _is_of_tokens(call) and not _is_embedding(name):
        _expect_vectors(problem, call, variables)
    for listing in filter(None, map(listing_in, () if gives_a_score(call) else call.args)):
        problem.prefer(problem.variables[listing], rule(by_rank, cost("supplied.scalar_members"), FREE))
    if signature:
        for variable, shape in (
            *zip(variables, signature.arguments, strict=False),
            (result, signature.result),
        ):
            if shape is not None:
                problem.constraints.append(Constraint((variable,), rule(one_of, kinds_of(len(shape))), call))
    problem.obey(RESULT_RANK.about(name.python), result)
    members = listing_in(call.args[0]) if call.args else None  # a function of a list gives the like of one
    like = [problem.variables[members]] if members else variables[:1] or [NUMBER]
    problem.relate(call, call.args[:1], like, rule(_lines, expected), result)
    first = symbol_of(call.args[0]) if call.args else None
    if problem.is_looping and len(call.args) == 1 and first and first.name.base in LETTERS.time_argument:
        problem.prefer(result, rule(by_rank, FREE, cost("supplied.vector_schedule")))
    if gives_a_score(call) and is_capital(name) and _is_between_vectors(problem, call):
        problem.prefer(result, rule(by_rank, *[cost("supplied.form_without_matrix")] * 2, FREE))
    if _is_expert(problem, call):
        problem.prefer(result, rule(by_rank, cost("supplied.scalar_expert"), FREE))
    if name.font == "bold" and not entry:
        problem.prefer(result, prior(face_of(name).line(0), 0, halved=True))
    _liken_to_first_call(problem, call, [result, *variables])
    return result


def _visit_argument(problem: RankProblem, argument: Term) -> int:
    """In `C(x) f(x_i)`, the whole x is the stack, whatever it looks like. Nor is a state S_t a matrix."""
    if type(argument) is not Ref:
        return problem.visit(argument)
    name = argument.name
    if name in problem.indexed and name.font == "bold":
        return problem.visit_as(argument, None)
    if name in problem.opaque and face_of(name) is STATE and name.base in LETTERS.state_capital:
        return problem.visit_as(argument, VECTOR_LETTER)
    return problem.visit(argument)


def _liken_to_first_call(problem: RankProblem, call: FunctionCall, variables: list[int]) -> None:
    """One function usually gives one rank at every call, and takes members of one rank."""
    is_member = type(user := problem.users.get(call)) is Subscript and user.args[0] is call
    for place, (term, variable) in enumerate(zip((call, *call.args), variables, strict=True)):
        if is_member or (place and type(term) is not Subscript):
            continue
        first = problem.usual.setdefault((call.name, len(call.args), place), variable)
        if first != variable and NUMBER not in (first, variable):
            problem.constraints.append(Constraint((first, variable), rule(_alike, not place), span=call.span))


def _alike(is_result: bool) -> Lines:
    unlike = cost("supplied.unlike_results" if is_result else "supplied.unlike_arguments")
    for first in KINDS:
        for other in KINDS:
            yield (first, other), "", FREE if rank_of(first) == rank_of(other) else unlike


def _is_expert(problem: RankProblem, call: FunctionCall) -> bool:
    r"""The last factor in `\sum_i g_i(x) E_i(x)`."""
    member = problem.users.get(call)
    weighted = problem.users.get(member) if type(member) is Subscript else None
    is_named = call.name.base in LETTERS.expert or fold_case(call.name.base) in LETTERS.network
    return is_named and type(weighted) is Product and weighted.args[1] is member


def _is_between_vectors(problem: RankProblem, call: FunctionCall) -> bool:
    r"""`u^\top K(x) v`."""
    user = problem.users.get(call)
    after_row = type(user) is Product and type(user.args[0]) is Transpose
    return after_row and user is not None and type(problem.users.get(user)) is Product


def is_entry_of_call(term: Term | None) -> bool:
    """`f(x)_i`."""
    return type(term) is Subscript and term.style is not Indexing.FAMILY and not kept_positions(term)


def _is_embedding(name: Name) -> bool:
    """It takes the number of a word."""
    is_table = name.font == "bold" and name.base in LETTERS.embedding_table
    return is_table or not LETTERS.embedding.isdisjoint(map(fold_case, (name.base, name.sub)))


def _is_of_tokens(call: FunctionCall) -> bool:
    r"""`p(x_t \mid x_{<t})`, whose members are more often numbers than vectors."""
    return gives_a_score(call) and any(
        listing and listing.conditions for listing in map(listing_in, call.args)
    )


def _expect_vectors(problem: RankProblem, call: FunctionCall, variables: list[int]) -> None:
    """Beside an index, the axes of the arguments decide what the function sees."""
    compares = len(call.args) == 2 and call.name.base in LETTERS.similarity
    is_triple = {ref.name.base for ref in refs_in(call)} >= LETTERS.triple
    for arg, variable in zip(call.args, variables, strict=True):
        symbol, look = symbol_of(arg), problem.looks[arg]
        is_target = symbol is not None and symbol.name.base in LETTERS.target and not compares
        if is_triple or (compares and symbol and is_capital(symbol.name)):
            problem.prefer(variable, rule(by_rank, cost("supplied.scalar_members"), FREE), arg.span)
        elif look in (*PLAIN, Look.ELEMENT) and not is_target:
            problem.prefer(variable, rule(by_rank, cost("supplied.scalar_argument"), FREE), arg.span)
        elif type(arg) is Add and _is_network(problem, call):
            for member in _members_in(arg):  # as in f(x_i + δ)
                problem.prefer(
                    problem.variables[member], rule(by_rank, cost("supplied.scalar_argument"), FREE)
                )
        elif look is Look.CAPITAL and symbol and _is_plain_state(problem, symbol) and gives_a_score(call):
            prices = (cost("supplied.scalar_argument"), FREE, cost("supplied.matrix_argument"))
            problem.prefer(variable, rule(by_rank, *prices), arg.span)


def _is_network(problem: RankProblem, call: FunctionCall) -> bool:
    name = call.name
    return (
        is_model(name)
        or (is_word(name) and name.base[0].isupper())
        or type(problem.users.get(call)) is FunctionCall
    )


def _members_in(total: Add) -> list[Term]:
    factors = (factor for term in total.args for factor in factors_in(term) if type(factor) is Subscript)
    return [f for f in factors if (symbol := symbol_of(f)) and symbol.name.base in LETTERS.sample_vector]


def _is_plain_state(problem: RankProblem, symbol: Ref) -> bool:
    """The S of `Q(S, a)` is a capital because it is random, not because it is a matrix."""
    return symbol.name in problem.opaque and not symbol.name.font


def only_handed_on(assignments: list[Assignment]) -> set[Name]:
    """The symbols that only supplied functions see, whole or one member at a time."""
    terms = all_terms(assignments)
    handed = {passed_symbol(arg) for term in terms if type(term) is FunctionCall for arg in term.args}
    refs = [term for term in terms if type(term) is Ref]
    used = {ref.name for ref in refs if ref not in handed} | {assignment.name for assignment in assignments}
    return {ref.name for ref in refs} - used


def indexed_in(assignments: list[Assignment]) -> set[Name]:
    """The symbols whose members are written in the face of the whole."""
    terms = all_terms(assignments)
    arrays = (t.args[0] for t in terms if type(t) is Subscript and t.style is Indexing.WRITTEN)
    return {array.name for array in arrays if type(array) is Ref and array.look in (None, array.name)}


def passed_symbol(argument: Term) -> Ref | None:
    if listing := listing_in(argument):
        argument = listing.body
    if type(argument) is Subscript and len(argument.args) == 2 and type(argument.args[1]) is Var:
        argument = argument.args[0]
    return argument if type(argument) is Ref else None


def _elaborate(context: Elaborator, term: FunctionCall) -> Value:
    values, operands = (
        zip(*(_passed(context, arg) for arg in term.args), strict=True) if term.args else ((), ())
    )
    shape = context.fresh_shape(term)
    if all(type(arg) is Ref for arg in term.args):  # the same call has the same shape
        same = (term.name, len(shape), *(ref.name for ref in refs_in(term)))
        shape = context.results.setdefault(same, shape)
    shape = values[0].shape if term in context.ranked.gradient_calls else shape
    context.returned += () if term in context.ranked.gradient_calls else shape
    context.likely += (
        zip(shape, values[0].shape, strict=True) if values and len(shape) == len(values[0].shape) else ()
    )
    names = context.output.names
    if term in context.ranked.pointwise_calls:
        return Value(values[0].shape, lambda axes: Call(names[term.name], (Operand(values[0].at(axes)),)))
    signature = context.givens.signature_of(term.name)
    if signature and not signature.is_pointwise:
        stated = zip((value.shape for value in values), signature.arguments, strict=False)
        for ours, theirs in (*stated, (shape, signature.result)):
            _agree(context, term, ours, theirs or (), signature.span)
    return Value(shape, lambda axes: Call(names[term.name], tuple(o() for o in operands), axes, term.groups))


def part_of_call(context: Elaborator, term: FunctionCall, part: Component) -> Value:
    """One of the results in `h, c = f(x)`."""
    operands = [_passed(context, arg)[1] for arg in term.args]
    shape = context.fresh_shape(part)
    context.returned += shape

    def at(axes: Axes) -> Call:
        name, passed = context.output.names[term.name], tuple(operand() for operand in operands)
        return Call(name, passed, axes, term.groups, part=(part.number, part.count))

    return Value(shape, at)


def _passed(context: Elaborator, argument: Term) -> tuple[Value, Callable[[], Operand]]:
    """Of a list with a condition, the function sees only the members that meet it."""
    listing = listing_in(argument)
    if listing is None or not listing.conditions or len(listing.indices) > 1:
        value = context.value(argument)
        return value, partial(context.whole, value)
    member, mask = open_fold(context, listing)

    def selection() -> Operand:
        own, test = context.axes(member.shape), mask()
        assert test is not None
        return Operand(Apply("only", (test, member.at(own))), (context.index_axis(listing.indices[0]), *own))

    return Value((context.sizes.fresh(), *member.shape), member.at), selection


def _agree(context: Elaborator, term: FunctionCall, ours: Shape, stated: Shape, declaration: Span) -> None:
    if not all(context.sizes.equate(a, context.sizes.use(b)) for a, b in zip(ours, stated, strict=False)):
        wanted, found = context.shape_text(stated), context.shape_text(ours)
        message = f"{term.name.python} is declared with {wanted}, not {found}"
        raise error("shape-mismatch", message, term.span, notes=(Note(declaration, "declared here"),))


ENTRIES: dict[TermKey, Operator] = {FunctionCall: Operator(_ranks, _elaborate, lambda *_: Look.CALL)}
