r"""A name before a bracket: a call, or a product. And the letters that may be functions that we know.

f(x + 1)  ->  a call;      \alpha (1 - p)  ->  a product;      \sigma(z)  ->  the logistic function
"""

from __future__ import annotations

from string import digits

from translator.meaning.choices.questions import Effect, Topic
from translator.meaning.choices.weights import FREE, LETTERS, Features, features
from translator.meaning.statements.calculus import is_lag
from translator.meaning.symbols.lexicon import Lexicon
from translator.meaning.symbols.occurrences import EquationFacts
from translator.meaning.vocabulary.habits import is_capital, is_greek, is_model, is_word
from translator.meaning.vocabulary.names import GRADIENT, Name, label, plain_name, stem_of
from translator.meaning.vocabulary.notation import (
    ADDITIVE,
    ARGUMENT_SEPARATORS,
    CALL_BRACKETS,
    OPERATORS,
    RELATIONS,
    is_binder,
    is_expectation,
    may_be_transpose,
    reduction_of,
    uses,
)
from translator.meaning.vocabulary.surface import (
    Kind,
    at,
    bracket,
    core,
    descend,
    fold_case,
    has,
    is_letter,
    only,
    scripts_of,
    sign,
    spell,
    split,
    whole_number,
    word,
)
from translator.meaning.vocabulary.terms import Folding
from translator.syntax.tree import Fraction, Group, Item, Number, Root, Run

BRACKET = Topic("the bracket after {}", Effect.TERMS)
FUNCTION = Topic("{}", Effect.TERMS)
_CALL, _PRODUCT = "a call", "a product"
_LOGISTIC, _SUPPLIED = "the logistic function", "a function to supply"


def is_call(
    lexicon: Lexicon,
    name: Name,
    group: Group,
    raised: bool,
    transposed: bool = False,
    indexed: bool = False,
    turned: bool = False,
) -> bool:
    """`raised` says that the name or the bracket has a power, and `indexed` that both have indices.

    The name may be `transposed`, and the bracket `turned`.
    """
    stated, body = lexicon.stated, group.body
    function = name in stated.functions or (
        lexicon.function_name(name, group) in lexicon.functions and name not in stated.arrays
    )
    if function or not body:
        return function or is_word(name)
    lone, lettered = _is_lone(body), name.letter in LETTERS.function
    operand = name in lexicon.text.operands and not (lone and lettered)
    operand = operand and not ((lettered or is_capital(name)) and name in lexicon.text.only_passed)
    complement = type(body[0]) is Number and has(body, ADDITIVE)
    has_argument = lone or name in lexicon.text.applied or _is_nested(body)
    is_weight = name.base in LETTERS.weight or name.font == "bold"
    is_at_a_point = name.font == "bold" and not is_capital(name) and is_letter(only(body), LETTERS.point)
    joins = {"parallel"} if name.base in LETTERS.named_weight else set()
    present = features(
        "call",
        base=True,
        has_value=name in stated.arrays or name in lexicon.values,
        has_role=name in stated.values,
        calls_as_data=name in stated.data and has_argument and not is_weight,
        several_arguments=has(body, (ARGUMENT_SEPARATORS | RELATIONS) - joins),
        gradient=name.kind is Kind.DERIVATIVE and not name.detail and name.base.startswith(GRADIENT),
        has_its_point=name.kind is Kind.DERIVATIVE and name.detail.strip(digits),
        operand=operand,
        transposed=transposed and not is_at_a_point and not (lone and _has_same_call(lexicon, name, group)),
        earlier_step=name.font == "bold" and _is_step_of_others(lexicon, body),
        weighs_square=raised and has(body, ADDITIVE) and lexicon.count_indices(name),
        two_elements=indexed and not (lone and is_capital(name) and not is_weight),
        raised_matrix=raised and name.base in LETTERS.greek_matrix,
        complement=complement and is_greek(name) and (name.sub or raised) and not is_model(name),
        power_before_number=complement and raised and not is_greek(name),
        applied=name in lexicon.text.applied and not name.font and not lone,
        lone_argument=lone,
        density=name.base in LETTERS.density
        and group.span in lexicon.text.under_logarithms
        and not complement,
        of_outcomes=name.base in LETTERS.density and reduction_of(body[0], None) is Folding.EACH,
        after_mean=name.base in LETTERS.logistic and _scales_noise(lexicon, group),
        convolved=is_lag(group, lexicon.text.items),
        kernel=name.base in LETTERS.kernel and not (name.font or raised) and _is_offset(lexicon, body),
        differenced=not raised and _is_differenced(lexicon, name),
        perturbed=name.base in LETTERS.perturbed_function and not name.font and _is_perturbed(body),
        robust=name.base in LETTERS.robust_loss
        and name.sub not in LETTERS.index
        and not raised
        and not complement
        and _is_whole_summand(lexicon, group),
        stationary=name.base in LETTERS.stationary_kernel
        and not (name.font or raised)
        and _is_separation(body),
        labelled_loss=name.base in LETTERS.loss_function
        and not name.font
        and (name.sub or name.sup).isupper(),
        deviation=name.letter in LETTERS.deviation and not lone and _is_deviation_at(name, raised),
        optimised=_is_optimised_function(lexicon, name),
        labelled_by_function=Name(name.sub) in stated.functions and not name.font,
        function_letter=lettered or name.font in ("cal", "bb") or is_model(name),
    )
    present += _by_name(name, body, raised)
    present += _before_transpose(name, body) if turned else FREE
    question = BRACKET.about(name.python)
    if lexicon.choices.whether(question, group.span, _CALL, _PRODUCT, present):
        return True
    is_stated = name in stated.arrays | stated.values | lexicon.values
    if operand and stem_of(only(body)) and lone and not (raised or is_weight or is_stated or transposed):
        lexicon.choices.assume(question, group.span, _PRODUCT)  # it may be a function and a value at once
    return False


def _before_transpose(name: Name, body: Run) -> Features:
    r"""In `Q^h (K^h)^\top`, the bracket only keeps the transpose apart from a label."""
    inner = plain_name(only(body))
    if inner is None or inner.font != name.font or is_greek(name) or is_word(name) or is_word(inner):
        return FREE
    capitals = is_capital(name) and is_capital(inner)
    labelled = (name.sub or name.sup) and (inner.sup or (capitals and inner.sub))
    return features(
        "call",
        transposed_capital=capitals,
        transposed_label=labelled and is_capital(name) == is_capital(inner),
        transposed_partner=name.base == inner.base
        or (name.base.upper() in LETTERS.attention and inner.base.upper() in LETTERS.attention),
    )


def _has_same_call(lexicon: Lexicon, name: Name, group: Group) -> bool:
    r"""`a(\theta)` beside `a^\top(\theta)`."""
    others = (bracket(after) for item, after in lexicon.text.neighbours if plain_name(item) == name)
    return not is_capital(name) and any(other and spell(other.body) == spell(group.body) for other in others)


def _is_step_of_others(lexicon: Lexicon, body: Run) -> bool:
    """The `n - 1` of `P(n - 1) x(n)`."""
    if not (len(body) == 3 and is_letter(body[0], LETTERS.head_step) and type(body[2]) is Number):
        return False
    groups = (bracket(after) for item, after in lexicon.text.neighbours if stem_of(item))
    return sign(body[1]) in ADDITIVE and any(
        group and spell(group.body) == spell(body[:1]) for group in groups
    )


def _scales_noise(lexicon: Lexicon, group: Group) -> bool:
    r"""Whether it is the bracket of `\mu + \sigma (2u - 1)`."""
    stems = filter(None, map(stem_of, group.body))
    if not has(group.body, ADDITIVE) or any(
        is_capital(stem) or stem.base in LETTERS.weight for stem in stems
    ):
        return False
    runs = (run for run in lexicon.text.runs() if group in run[3:])
    befores = (run[run.index(group) - 3 :] for run in runs)
    return any(
        is_letter(mean, LETTERS.mean) and sign(plus) == "+" and is_letter(spread, LETTERS.logistic)
        for mean, plus, spread, *_ in befores
    )


def _is_differenced(lexicon: Lexicon, name: Name) -> bool:
    """`J(x + h) - J(x - h)`."""
    if name.base in LETTERS.named_weight or name.font or is_greek(name):
        return False
    groups = (
        bracket(after)
        for item, after in lexicon.text.neighbours
        if type(after) is Group and plain_name(item) == name
    )
    shifts = [group.body for group in groups if group and sign(at(group.body, 1)) in ADDITIVE]
    if len(shifts) != 2:
        return False
    ahead, behind = shifts
    return sign(ahead[1]) != sign(behind[1]) and spell(ahead[:1] + ahead[2:]) == spell(
        behind[:1] + behind[2:]
    )


def _is_perturbed(body: Run) -> bool:
    r"""`x + \delta` or `x + \sigma \epsilon`."""
    is_shift = stem_of(body[0]) is not None and sign(at(body, 1)) == "+" and not has(body[2:], ADDITIVE)
    return is_shift and any(is_letter(core(item), LETTERS.perturbation) for item in body[2:])


def _is_separation(body: Run) -> bool:
    """`x - x'`."""
    return (
        len(body) == 3
        and sign(body[1]) == "-"
        and stem_of(body[0]) == stem_of(body[2])
        and sign(only(scripts_of(body[2])[1])) == "prime"
    )


def _is_whole_summand(lexicon: Lexicon, group: Group) -> bool:
    """A factor that has no index would stand before the sum."""
    runs = (run for run in lexicon.text.runs() if group in run[2:])
    places = ((run, run.index(group)) for run in runs)
    return any(
        is_binder(run[n - 2]) and (n + 1 == len(run) or sign(run[n + 1]) in ADDITIVE) for run, n in places
    )


def _is_offset(lexicon: Lexicon, body: Run) -> bool:
    return any(sign(item) == "-" for item in descend(body)) and uses(body, lexicon.text.bound)


def _is_optimised_function(lexicon: Lexicon, name: Name) -> bool:
    optimised = any(name in eq.equation.optimised for eq in lexicon.text.equations)
    return optimised and not name.font and (not is_greek(name) or name.letter in LETTERS.policy)


def _is_deviation_at(name: Name, raised: bool) -> bool:
    r"""`\sigma_t` and `\sigma_r^2`, unlike `\sigma_g`."""
    return (raised and len(name.sub) == 1) or name.sub.partition("_")[0] in LETTERS.time_label


def _is_lone(body: Run) -> bool:
    """One symbol, number or list, which nobody brackets for a product."""
    stem, item = stem_of(only(body)), only(body)
    listed = type(item) is Group and item.open in ("[", "{")
    return stem.kind is not Kind.DERIVATIVE if stem else listed or type(item) is Number


def _is_nested(body: Run) -> bool:
    return len(body) == 2 and type(body[1]) is Group and stem_of(body[0]) is not None


def _by_name(name: Name, body: Run, raised: bool) -> Features:
    additive = has(body, ADDITIVE)
    if is_word(name) or name.base in LETTERS.capital_greek - LETTERS.greek_matrix:
        small = name.base[0].islower()
        return features(
            "call",
            capitalised_word=not small,
            word=small and fold_case(name.base) not in LETTERS.constant_word,
            word_before_sum=small and additive,
        )
    first = stem_of(body[0])
    if is_greek(name) and not name.font:
        weights = first is not None and first.base in LETTERS.named_weight
        layer = weights and (name.base in LETTERS.error_term or not additive)
        needless = not raised and all(map(stem_of, body)) and not (first and first.kind is Kind.DERIVATIVE)
        is_member = name.sub in LETTERS.index and name.letter not in LETTERS.hyperparameter
        of_call = is_member and len(body) == 2 and first and bracket(body[1])
        of_greek = (
            _is_nested(body) and first and is_greek(first) and name.letter not in LETTERS.hyperparameter
        )
        composes = (of_call or of_greek) and not raised
        is_needless = len(body) > 1 and (layer or needless or composes)
        return features("call", needless=is_needless) + _of_capital(name, body)
    if name.base in LETTERS.weight or name.font == "bold":
        return FREE
    nested = _is_nested(body)
    needless = (
        not (raised or nested or has(body, OPERATORS - {"odot"}) or type(body[0]) is Fraction)
        and name.base.islower()
    )
    weak = name.base in LETTERS.weak_function and not nested and not needless
    return features("call", nested=nested, needless=needless, weak_letter=weak) + _of_capital(name, body)


def _of_capital(name: Name, body: Run) -> Features:
    r"""`P_\Omega(X - M)` projects, `Q(W / s)` quantises, and `F(x^\top \beta)` takes a number."""
    if not is_capital(name) or name.sup:
        return FREE
    first, second = stem_of(body[0]), stem_of(at(body, 1))
    is_inner = len(body) == 2 and may_be_transpose(only(scripts_of(body[0])[1])) and first and second
    return features(
        "call",
        projection=name.base in LETTERS.projector and name.sub in LETTERS.projected_set,
        quantiser=name.base in LETTERS.quantiser and has(body, ("/",)) and not has(body, ADDITIVE),
        tail=name.base in LETTERS.quantiser and type(only(body)) is Root,
        link=is_inner
        and name.base in LETTERS.link
        and not any(is_capital(stem) for stem in (first, second) if stem),
    )


def letter_function(lexicon: Lexicon, eq: EquationFacts, name: Name, brackets: Item) -> str:
    """The known function that σ, Γ or B stands for here; "" if it is none."""
    group, choices = bracket(brackets, ("(", "[")), lexicon.choices
    if group is None or name in lexicon.stated.arrays:
        return ""
    count = len(split(group.body, (",", ";")))
    if name.font == "bb" and name == Name(name.base, name.font) and name.base in LETTERS.variance:
        return "var"
    if name.is_just(LETTERS.beta_function) and count == 2:
        present = features("known_letter", beta=True)
        return (
            "beta"
            if choices.whether(
                FUNCTION.about(name.python), group.span, "the beta function", _SUPPLIED, present
            )
            else ""
        )
    if count != 1 or not name.is_just(LETTERS.logistic | LETTERS.gamma_function):
        return ""
    if name in eq.values or name in lexicon.values:
        return _beside_its_value(lexicon, eq, name, group)
    if name.base in LETTERS.gamma_function:
        return "gamma"
    if _scales_noise(lexicon, group):
        return ""
    if not _is_logistic(lexicon, eq, group):
        return ""
    softened = _are_softened(eq)
    letters = {stem.base for item in descend(group.body) if (stem := stem_of(item))}
    if not (scripts_of(brackets)[0] or softened or letters >= LETTERS.queries_and_keys):
        return "sigmoid"
    question = FUNCTION.about(r"\sigma of a vector")
    present = features("known_letter", softmax=True, softened=softened)
    return "softmax" if choices.whether(question, brackets.span, "softmax", _LOGISTIC, present) else "sigmoid"


def _are_softened(eq: EquationFacts) -> bool:
    r"""`KL(\sigma(u / T) \| \sigma(v / T))`, which compares two distributions."""
    lists = (split(run, (",", "parallel")) for run in eq.runs())
    return any(len(sides) == 2 and all(map(_is_softened, sides)) for sides in lists)


def _is_softened(run: Run) -> bool:
    group = bracket(run[1]) if len(run) == 2 and is_letter(run[0], LETTERS.logistic) else None
    last = at(group.body, len(group.body) - 1) if group else None
    if type(last) is Fraction:
        return is_letter(only(last.denominator), LETTERS.temperature)
    return group is not None and has(group.body[-2:], ("/",)) and is_letter(last, LETTERS.temperature)


def _beside_its_value(lexicon: Lexicon, eq: EquationFacts, name: Name, group: Group) -> str:
    complement = type(at(group.body, 0)) is Number and has(group.body, ADDITIVE) and name in eq.values
    if complement or _is_deviation(lexicon, eq):
        return ""
    present = features("known_letter", defined_elsewhere=True, operand=name in eq.values)
    if not lexicon.choices.whether(BRACKET.about(name.python), group.span, _CALL, _PRODUCT, present):
        return ""
    return "gamma" if name.base in LETTERS.gamma_function else "sigmoid"


def _is_deviation(lexicon: Lexicon, eq: EquationFacts) -> bool:
    return any(
        Name(letter) in lexicon.text.called and Name(letter) not in eq.values for letter in LETTERS.mean
    )


def _is_logistic(lexicon: Lexicon, eq: EquationFacts, group: Group) -> bool:
    timed = label(group.body) in LETTERS.time_argument
    layer = any(stem.base in LETTERS.layer_weight for stem in filter(None, map(stem_of, descend(group.body))))
    present = features(
        "known_letter",
        logistic=True,
        beside_mean=_is_deviation(lexicon, eq),
        beside_moment=_has_moments(lexicon, group),
        of_time=timed and Name(label(group.body)) not in lexicon.stated.arrays & lexicon.values,
        of_weights=(stem_of(only(group.body)) or Name("")).base in LETTERS.named_weight
        and _is_divisor(eq, group),
        any_activation=layer and not any(map(_suggests_gates, lexicon.text.items)),
    )
    question = FUNCTION.about(rf"\sigma({label(group.body)})" if timed else r"\sigma")
    return lexicon.choices.whether(question, group.span, _LOGISTIC, _SUPPLIED, present)


def _has_moments(lexicon: Lexicon, argument: Group) -> bool:
    r"""Whether the text takes the mean or the variance of σ's one symbol, or writes `\sigma^2` before it."""
    name, text = plain_name(only(argument.body)), lexicon.text
    if name is None:
        return False
    pairs = (
        (item, after)
        for item, after in text.neighbours
        if (group := bracket(after, CALL_BRACKETS)) and plain_name(only(group.body)) == name
    )
    is_moment = any(
        is_expectation(item, after) or word(item) in LETTERS.moment_word or _is_variance(item)
        for item, after in pairs
    )
    return is_moment or name._replace(accents=("bar",)) in text.written


def _is_variance(item: Item) -> bool:
    return is_letter(core(item), LETTERS.deviation) and whole_number(scripts_of(item)[1]) == 2


def _is_divisor(eq: EquationFacts, group: Group) -> bool:
    """Whether the call with this bracket stands under a fraction's line or after a slash."""
    below = (item.denominator for run in eq.runs() for item in run if type(item) is Fraction)
    slashed = (part for run in eq.runs() for part in split(run, ("/",))[1:])
    return any(item.span == group.span for run in (*below, *slashed) for item in descend(run))


def _suggests_gates(item: Item) -> bool:
    return sign(item) in ("odot", "circ", "*", "otimes") or word(item) in ("log", "tanh")
