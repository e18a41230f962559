r"""Whether a display defines something, or is a step of an argument that happens to compute.

    We define the loss as   L = (a + b)^2                    a definition
    Expanding gives         (a + b)^2 = a^2 + 2ab + b^2      a derivation

Each feature of its place, of the words before it and of its form has a weight, and the sum decides.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from translator.documents import forms
from translator.documents.pieces import Math
from translator.syntax.tree import Run

Kind = Literal["definition", "derivation", "statement"]

_DERIVATION = 3  # the least sum
_NEXT_WORDS = 200  # characters

_PROOF = r"proof|pf$|beweis"
_THEOREM = r"theo|thm|lem|prop|cor|claim|fact|remark|restatable|assum"
_ARGUING_TITLE = r"\b(?:proof|deriv(?:ation|ing)|theorem|lemma|proposition|theoretical|convergence)"
_ALGEBRA = (
    r"\b(?:substitut|plugg|rearrang|expanding|differentiating|simplifying|combining|summing|integrating"
    r"|taking (?:the )?(?:expectation|derivative|gradient|limit|log)|setting .{0,60} to (?:0|zero)"
    r"|implies|chain rule|bounded (?:\w+ )?by|we (?:can )?(?:show|see|verify|deduce)|tells us"
    r"|(?-i:[OPS]DE)\b)"
)
_RESTATING = (
    r"\b(?:it (?:\w+ )?follows|decompose|factoriz|rewrit|corresponds to|equivalent(?:ly)? to"
    r"|identity\b(?! (?:function|ma))|equality\b|so that\b|such that\b)"
)
_CONCLUDING = (
    r"\b(?:hence|as a result|therefore|thus|since|because|consequently|now|note that|noting|observe|recall"
    r"|can be (?:\w+ )?(?:expressed|written|simplified|derived|shown)"
    r"|we (?:\w+ )?(?:have|get|obtain|find)|gives|yields|suppose|assume)\b"
)
_DEFINING = (
    r"\b(?:define[ds]?\b|(?:is|are|be) (?:\w+ )?(?:computed|calculated|updated|estimated)"
    r"|we (?:\w+ )?(?:use|propose|set|employ|adopt|introduce|optimi[sz]e|train|apply|compute))"
)
_PROPERTY = (
    r"\b(?:satisf|holds|for (?:any|all|every)\b|iff\b|(?:in|equi)varian|property|indeed|furthermore"
    r"|one can (?:\w+ )?(?:show|see|verify|prove|check|derive|write|obtain))"
)
_EXPANSION = r"\b(?:Taylor|expan[ds]|solve for|cancel|marginali[sz]|(?:left|right).hand side)"
_RECIPE = r"\b(?:as follows|the following|given by|(?:is|are) then|final)"
_ARGUING_ON = (
    r"\b(?:thus|hence|therefore|implies|follows|proves?|shows|substitut|plugg|equality|contradict|qed)"
)
_OF_A_MODEL = r"\b(?:loss|objective|update|layer|output|algorithm|network|estimator)"


class _Display(NamedTuple):
    math: Math
    lead: str  # the sentence that leads to it
    form: forms.Form


_Feature = Callable[[_Display], bool]


def is_derivation(math: Math, lead: str, items: Run) -> bool:
    display = _Display(math, lead, forms.form_of(items))
    return sum(weight for weight, holds in _FEATURES.values() if holds(display)) >= _DERIVATION


def _inside(pattern: str) -> _Feature:
    return lambda display: any(re.match(pattern, name, re.I) for name in display.math.within)


def _led_by(pattern: str) -> _Feature:
    return lambda display: bool(re.search(pattern, display.lead, re.I))


def _followed_by(pattern: str) -> _Feature:
    return lambda display: bool(re.search(pattern, display.math.after[:_NEXT_WORDS], re.I))


def _formed(test: Callable[[forms.Form], bool]) -> _Feature:
    return lambda display: test(display.form)


def _titled_as_argument(display: _Display) -> bool:
    section = display.math.section
    return any(re.search(_ARGUING_TITLE, title, re.I) for title in (section.title, *section.parents))


_FEATURES: dict[str, tuple[int, _Feature]] = {
    "in a proof": (6, _inside(_PROOF)),
    "in a theorem": (4, _inside(_THEOREM)),
    "in an algorithm": (-4, _inside("algo")),
    "under a heading that announces an argument": (3, _titled_as_argument),
    "in an appendix": (1, lambda display: display.math.section.in_appendix),
    "led by a step of algebra": (2, _led_by(_ALGEBRA)),
    "led by words that restate": (2, _led_by(_RESTATING)),
    "led by a conclusion": (1, _led_by(_CONCLUDING)),
    "led by words that define": (-1, _led_by(_DEFINING)),
    "led by the name of a model's part": (-1, _led_by(_OF_A_MODEL)),
    "led by a property": (3, _led_by(_PROPERTY)),
    "led by an expansion": (2, _led_by(_EXPANSION)),
    "led by a recipe": (-1, _led_by(_RECIPE)),
    "followed by an argument": (2, _followed_by(_ARGUING_ON)),
    "labelled": (-1, lambda display: bool(display.math.labels)),
    "arithmetic on its left": (7, _formed(forms.names_nothing)),
    "a moment or a probability on its left": (4, _formed(forms.describes_a_law)),
    "a chain of two computations": (1, _formed(lambda form: forms.longest_chain(form) > 1)),
    "a chain of three or more": (5, _formed(lambda form: forms.longest_chain(form) > 2)),
    "a chain over several rows": (3, _formed(forms.continues_over_rows)),
    "the chain rule": (5, _formed(forms.is_chain_rule)),
    "a differential equation": (4, _formed(forms.is_rate_of_change)),
    "an optimum over functions": (5, _formed(forms.is_abstract_problem)),
    "an optimum of a named objective": (6, _formed(forms.only_names_its_objective)),
    "a function in terms of itself": (6, _formed(forms.restates_its_function)),
    "a condition on an event": (4, _formed(forms.conditions)),
    "the probability of an event": (4, _formed(forms.has_event)),
    "a derivative on its left": (2, _formed(forms.differentiates)),
    "a normal distribution": (2, _formed(forms.states_a_distribution)),
    "a bound or a proportion": (7, _formed(forms.compares)),
    "an implication": (6, _formed(lambda form: forms.has_sign(form, "implies"))),
    "an integral": (5, _formed(lambda form: forms.has_sign(form, "int"))),
    "something infinite": (3, _formed(lambda form: forms.has_sign(form, "infty"))),
    "no arithmetic": (2, _formed(forms.only_names)),
    "a bare expression": (1, _formed(forms.equates_nothing)),
    "a product on its left": (2, _formed(forms.has_product_on_its_left)),
    "arithmetic in its head": (4, _formed(forms.has_arithmetic_in_its_head)),
    "an order of growth": (3, _formed(forms.has_order_of_growth)),
    "an infinite sum": (2, _formed(forms.has_infinite_sum)),
    "a layer": (-2, _formed(forms.has_layer)),
    "a mean over a data set": (-2, _formed(forms.averages_over_data)),
    "several definitions": (-2, _formed(forms.has_several_definitions)),
    "a defining sign": (-1, _formed(lambda form: forms.has_sign(form, ":=", "leftarrow"))),
}
