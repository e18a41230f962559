"""A superscript of letters or digits: a power, a label, an index or a transpose."""

from __future__ import annotations

from typing import TYPE_CHECKING

from translator.meaning.symbols.mentions import Mention, Piece
from translator.meaning.symbols.scopes import Scope
from translator.meaning.vocabulary.conventions import (
    CONSTANT_WORDS,
    MODEL_LABELS,
    POWER_LETTERS,
    POWER_WORDS,
    SMALL_GREEK,
    WEIGHT_LETTERS,
)
from translator.meaning.vocabulary.names import Name, stem_of
from translator.meaning.vocabulary.notation import ADDITIVE
from translator.meaning.vocabulary.surface import descend, fold_case, has, show, whole_number
from translator.syntax.tree import Group, Root, Run, Scripted, Word

if TYPE_CHECKING:
    from translator.meaning.symbols.lexicon import Lexicon


def find_variances(lexicon: Lexicon) -> set[Name]:
    r"""`\sigma^2` is one symbol if it is defined or keyed, or only in `\sqrt{\sigma^2 + \epsilon}`."""
    found = {name._replace(sup=name.sup[:-3]) for name in lexicon.named if name.sup.endswith("sq")}
    sigmas = [
        m for m in lexicon.survey.mentions.values() if m.stem.letter == "sigma" and m.name().sup == "sq"
    ]
    if sigmas:
        items = [i for scope in lexicon.survey.scopes for run in scope.equation.members for i in descend(run)]
        rooted = {
            id(i)
            for root in items
            if isinstance(root, Root | Group) and _is_smoothed(root.body)
            for i in root.body
        }
        heads = [head.arguments for scope in lexicon.survey.scopes for head in scope.heads if head.arguments]
        rooted.update(id(item) for group in heads for item in group.body)
        for mention in sigmas:
            root = mention.name()._replace(sup="")
            if id(mention.item) in rooted and root not in lexicon.survey.written | lexicon.named:
                found.add(root)
    return found


def _is_smoothed(run: Run) -> bool:
    return (
        len(run) == 3
        and has(run, ("+",))
        and any((stem_of(item) or Name("")).letter == "epsilon" for item in run)
    )


def raised_reading(
    lexicon: Lexicon, mention: Mention, position: int, chosen: set[int], scope: Scope, defining: bool
) -> str:
    piece = mention.pieces[position]
    whole, without = mention.name(chosen), mention.name(chosen | {position})
    number = whole_number(piece.run)
    if number == 2 and any(
        name == without or (chosen and name.stem == without) for name in lexicon.variances
    ):
        return "a label"
    if piece.variable == Name("T") and not defining:
        student = (
            mention.name()._replace(sup="S") in lexicon.survey.written and not mention.stem.base.isupper()
        )
        if student:  # p^T beside p^S: a teacher and a student
            return "a label"
        return _letter_t(lexicon, mention, without)
    counted = not piece.names.isdisjoint(scope.indices) and piece.variable is not None
    if whole in lexicon.named and not (counted and piece.variable in scope.bound):
        return (
            "an index"
            if counted and lexicon.survey.slots and defining and _is_summed(lexicon, piece)
            else "a label"
        )
    if number is not None:
        return "a label" if number == 0 or defining or is_numbered(lexicon, mention) else "a power"
    other = "an index" if counted and type(piece.run[0]) is not Scripted else "a label"
    if defining:
        return other
    if other == "a label" and without in lexicon.survey.keys and whole not in lexicon.survey.keys:
        return "a power"
    lean = _lean_to_power(lexicon, mention, piece, chosen, scope)
    if abs(lean) >= 40:
        return "a power" if lean > 0 else other
    costs = {"a power": max(-lean, 0), other: max(lean, 0)}
    return lexicon.readings.ask(
        f"the superscript of {show((mention.item,))}", costs, mention.item.span, retry=True
    )


def _is_summed(lexicon: Lexicon, piece: Piece) -> bool:
    return any(piece.variable in scope.bound for scope in lexicon.survey.scopes)


def is_numbered(lexicon: Lexicon, mention: Mention) -> bool:
    """`W^2` beside `W^1` is the second of several."""
    first = mention.name()._replace(sup="1")
    return first in lexicon.survey.written or (first._replace(sub="") in lexicon.survey.written)


def _letter_t(lexicon: Lexicon, mention: Mention, name: Name) -> str:
    scalar = not name.font and name.base in SMALL_GREEK and name.letter not in ("theta", "phi", "mu", "beta")
    if Name("T") not in lexicon.operands or not scalar:
        return "a transpose"
    costs = {"a power": 0, "a transpose": 25}
    return lexicon.readings.ask(
        f"the superscript of {show((mention.item,))}", costs, mention.item.span, retry=True
    )


def _lean_to_power(lexicon: Lexicon, mention: Mention, piece: Piece, chosen: set[int], scope: Scope) -> int:
    """Positive for a power, negative for a label or an index."""
    stem, first = mention.stem, piece.run[0]
    raised = next(iter(sorted(piece.names)), Name(""))
    constant = stem.base in SMALL_GREEK and not stem.font and stem.letter not in ("theta", "phi", "mu")
    if type(first) is Scripted and first.sub and (stem_of(first) or stem).letter == "pi":
        return -40
    if type(first) is Scripted and first.sub:
        return 40 if not is_weight(stem) or stem.font == "" else -25
    if piece.names <= lexicon.raised_on_left:
        return -40 if not constant or mention.pieces[1:] else -25
    if isinstance(first, Word):
        valued = raised in lexicon.operands or fold_case(raised.base) in POWER_WORDS | CONSTANT_WORDS
        return 40 if valued or raised in lexicon.survey.keys else -40
    if piece.variable is None and not has(piece.run, ADDITIVE):
        return 25 if piece.names & (lexicon.operands | scope.indices) and not is_weight(stem) else -40
    siblings = {name.sup for name in lexicon.survey.written if name.stem == stem and len(name.sup) == 1}
    valued = any(raised in other.values for other in lexicon.survey.scopes)
    if (
        chosen
        and len({sup for sup in siblings if sup.isalpha()}) > 1
        and not valued
        and raised not in scope.indices
    ):
        return -40  # x_i^s beside x_i^t
    known = raised in lexicon.survey.keys or raised in lexicon.operands
    if raised.base in SMALL_GREEK:
        policy = raised.letter in MODEL_LABELS | {"pi", "mu"} and not known
        return -40 if policy or (raised.letter == "pi" and stem.base.isupper()) else 40
    if stem.font == "cal" or (stem.base in ("W", "U") and raised not in scope.indices):
        return -40
    if raised in scope.indices:
        if stem.base in WEIGHT_LETTERS or (stem.font == "bold" and stem.base.islower()):
            return -40 if stem.base != "w" or stem.font or chosen else -10
        whole = not chosen and not stem.font and len(mention.pieces) == 1 and stem in lexicon.survey.written
        if (constant and not chosen) or (whole and stem.base in ("p", "q", "r")):
            return 40
        sample = raised.base in ("i", "j", "l", "ell", "h") and not any(
            p.variable == raised for p in _others(scope)
        )
        return -15 if sample or chosen else 25
    if is_weight(stem) and not (known and stem.base not in WEIGHT_LETTERS):
        return 15 if stem.base in ("A", "P", "M") and raised.base in ("k", "n", "t") else -40 + 25 * known
    if known or (
        constant and raised.base in POWER_LETTERS | {"i", "j"} and not (chosen and raised.base.isupper())
    ):
        return 40
    if lexicon.carriers[raised] or raised.base not in POWER_LETTERS or raised.base.isupper():
        return -40
    if raised.base in ("p", "n"):
        return 25
    return -10 if raised.base == "t" or (mention.pieces[1:] and not chosen) else 15


def _others(scope: Scope) -> list[Piece]:
    return [piece for mention in scope.right for piece in mention.pieces if piece.place == "sub"]


def is_weight(stem: Name) -> bool:
    return stem.font == "bold" or stem.base in WEIGHT_LETTERS or stem.base[:1].isupper()
