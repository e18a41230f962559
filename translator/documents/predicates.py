"""What a sentence says of a formula, alone or in a list.

$a$ and $b$ denote the ReLU and the sigmoid, respectively.      $a$ is the ReLU.  $b$ is the sigmoid.
Each row of $X$ is a vector.                                    nothing of $X$
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from translator.documents.pieces import Math
from translator.documents.prose import words

REACH = 100  # characters of prose on each side of a formula
_MAX_LISTED = 8
_JOINT = re.compile(r" ?(?:,|,? and) ?")
_PLURAL_VERB = re.compile(
    r",? (?:respectively,? )?(?:are|(?:to )?(?:denote|represent|indicate|be)|refer to|stand for|mean) "
    r"(?:respectively )?"
)
_VERB = re.compile(r" (?:is|denotes|represents|refers|stands|indicates|means|has)\b")
_MODIFIERS = r"(?:(?!(?:and|where|with|that|which|let|then|so|while|but|since|because|as|is|are) )[\w-]+ )"
# After these a formula is no subject, or is one of a supposition.
_NO_SUBJECT = re.compile(
    rf"\b(?:(?:of|between) {_MODIFIERS}{{0,4}}"
    rf"|(?:in|(?<!now )on|to|from|by|over|at|for) (?:(?:the|an?) {_MODIFIERS}{{1,3}})?"
    r"|if |when(?:ever)? |unless |whether )\Z",
    re.I,
)
_GOES_ON = re.compile(r"[-+^_/]|\\(?:circ|times|cdot)\b")
_CLAUSE_END = re.compile(r"[.;:](?: |\Z)|,? respectively|, (?:and |where |with )?\Z")
_OPERATION = re.compile(r"(?:the )?(?:addition|sum|product|multiplication)\Z")
_ELEMENTWISE = re.compile(r"\b\w+[- ]?wise ")
_PLURALS = {"matrices": "matrix", "vectors": "vector", "scalars": "scalar", "constants": "constant"} | {
    "hyperparameters": "hyperparameter",
    "hyper-parameters": "hyperparameter",
    **{f"{noun}s": noun for noun in ("network", "convolution", "function", "MLP", "encoder", "image")},
}


def words_before(formulas: Sequence[Math], number: int) -> str:
    section = formulas[number].section
    is_first = not number or formulas[number - 1].section is not section
    return words((section.opening if is_first else formulas[number - 1].after)[-REACH:])


def words_after(formulas: Sequence[Math], number: int) -> str:
    """The words after a formula, as they would read if it were the sentence's only subject."""
    first = last = number
    while number - first < _MAX_LISTED and first and _is_listed_with_next(formulas, first - 1):
        first -= 1
    while last - number < _MAX_LISTED and _is_listed_with_next(formulas, last):
        last += 1
    own = words(formulas[number].after[:REACH])
    after = words(formulas[last].after[: 3 * REACH]) if first < last else own
    verb = _PLURAL_VERB.match(after)
    if first == last or not verb:
        is_second_of_a_pair = first < number and words_before(formulas, first).endswith("between ")
        if _VERB.match(own) and (is_second_of_a_pair or _NO_SUBJECT.search(words_before(formulas, number))):
            return ""
        return own + _continuation(formulas, number, own)
    if _NO_SUBJECT.search(words_before(formulas, first)):
        return ""
    end = _CLAUSE_END.search(after, verb.end())
    parts = re.split(r",? and |, ", after[verb.end() : end.start() if end else None].strip())
    if len(parts) == last - first + 1 and (end or len(after) < 3 * REACH):
        return _described(_completed(parts, number - first))
    if "respectively" in after.partition(". ")[0]:
        return ""  # the descriptions cannot be dealt out
    noun = re.fullmatch(r"(.*?)(\S+)", parts[0])
    return _described(noun[1] + _PLURALS[noun[2]]) if noun and noun[2] in _PLURALS else ""


def _continuation(formulas: Sequence[Math], number: int, own: str) -> str:
    """In "the ELU function $+ 1$", the next formula is part of the description."""
    following = formulas[number + 1].latex if number + 1 < len(formulas) else ""
    return following[:REACH] if _GOES_ON.match(following) and not own.endswith((" and ", ", ")) else ""


def _is_listed_with_next(formulas: Sequence[Math], number: int) -> bool:
    if number + 1 >= len(formulas) or len(formulas[number].after) > 12:
        return False
    pair = formulas[number : number + 2]
    plain = not any(math.display or re.search(r"=|\\in\b", math.latex) for math in pair)
    return plain and pair[0].section is pair[1].section and bool(_JOINT.fullmatch(words(pair[0].after)))


def _completed(parts: list[str], at: int) -> str:
    """In "element-wise addition and multiplication", both are element by element."""
    adjective = _ELEMENTWISE.search(parts[0])
    if adjective and _OPERATION.match(parts[at]):
        return adjective[0] + parts[at].removeprefix("the ")
    return parts[at]


def _described(description: str) -> str:
    return f" is the {re.sub(r'^(?:an?|the) ', '', description)}."
