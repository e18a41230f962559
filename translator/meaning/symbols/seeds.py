"""The first signs that a letter which nothing binds is an index."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from translator.meaning.statements.derivatives import is_derivative
from translator.meaning.symbols.heads import (
    argument_items,
)
from translator.meaning.symbols.mentions import Mention, Piece
from translator.meaning.symbols.scopes import Scope, is_class_label, letters_in, may_count
from translator.meaning.vocabulary.conventions import (
    ELEMENT_INDICES,
    INDEX_LETTERS,
    LENGTH_LETTERS,
    SIZE_LETTERS,
    SURE_INDICES,
)
from translator.meaning.vocabulary.known import is_known
from translator.meaning.vocabulary.names import Name, label, plain_name
from translator.meaning.vocabulary.notation import (
    names_in,
)
from translator.meaning.vocabulary.surface import at, bracket, descend, runs_in, sign, word
from translator.syntax.tree import Number

if TYPE_CHECKING:
    from translator.meaning.symbols.survey import Survey


def seeds_of(survey: Survey, scope: Scope) -> set[Name]:
    seeds: set[Name] = set()
    # In `L_i = -f_{y_i}` only the label has the i, and a batch of labels does the same job.
    carriers = (m for m in scope.right if id(m) not in survey.class_labels and not survey.is_keyed(m))
    pieces = [piece for mention in carriers for piece in mention.pieces]
    on_right = {name for piece in pieces if not is_class_label(piece.variable) for name in piece.names}
    in_arguments = {id(i) for head in scope.heads if head.arguments for i in descend(head.arguments.body)}
    for mention in scope.left:
        if id(mention.item) not in in_arguments and id(mention) not in survey.nested:
            seeds.update(_free_on_left(survey, mention, scope, on_right))
    passed: dict[Name, bool] = {}
    for mention in (*scope.right, *scope.left):
        whole = any(
            sign(at(piece.run, 0)) in (":", "cdot") and len(piece.run) == 1 for piece in mention.pieces
        )
        for position, piece in enumerate(mention.pieces):
            keyed = mention.name({position}) in survey.keys and mention.name() not in survey.keys
            keyed = keyed and piece.place != "raised" and mention.name({position}) not in survey.bare
            if piece.place == "bracket" and _is_only_a_number(mention, piece, scope, on_right):
                continue
            if piece.place == "bracket" or ((whole or keyed) and piece.place != "mark"):
                seeds.update(name for name in letters_in(piece) if piece.variable or may_count(name, scope))
            elif (
                piece.variable and id(mention) not in survey.nested and _picks(survey, mention, piece, scope)
            ):
                if piece.variable not in passed:
                    passed[piece.variable] = _only_names_arguments(survey, piece.variable, scope)
                seeds.update(
                    [piece.variable] * (piece.variable in survey.defined or not passed[piece.variable])
                )
        only_key = [key for key in survey.keys if key.stem == mention.stem] == [mention.stem]
        if len(mention.pieces) > 1 and only_key and mention.stem not in survey.bare:
            seeds.update(p.variable for p in mention.pieces if p.variable and p.place == "sub")
    return seeds


def _is_only_a_number(mention: Mention, piece: Piece, scope: Scope, on_right: set[Name]) -> bool:
    """In `w[n] = \\cos(n)`, n is the function's argument."""
    alone = len(mention.pieces) == 1 and any(mention.item is head.symbol for head in scope.heads)
    return alone and piece.names.isdisjoint(on_right | scope.in_bounds) and not scope.bound


def _free_on_left(survey: Survey, mention: Mention, scope: Scope, on_right: set[Name]) -> list[Name]:
    if mention.name() in survey.keys and mention.stem.base:
        return []
    pieces = [piece for piece in mention.pieces if piece.place in ("sub", "paren") and letters_in(piece)]
    used_whole = any(
        mention.stem._replace(base=base, font=font) in survey.bare | survey.declared
        for base in (mention.stem.base, mention.stem.base.upper())
        for font in ("", "bold")
    )
    elsewhere = {tuple(p.variable for p in m.pieces if p.place == "sub") for m in scope.right}
    recombined = len(pieces) > 1 and bool(elsewhere - {(), tuple(p.variable for p in pieces)})
    recombined = recombined and all(
        p.variable in on_right and p.place == "sub" and label(p.run).islower() for p in pieces
    )
    recombined = recombined and not is_derivative(mention.stem)
    scalar = not mention.stem.font and not mention.stem.base.isupper()
    found = []
    for piece in pieces:
        cluster = [p for p in mention.pieces if piece.cluster and p.cluster == piece.cluster]
        if not recombined and not all(may_count(n, scope, False) for p in cluster for n in p.names):
            continue
        for name in letters_in(piece):
            used = name in on_right or name in scope.in_bounds
            valued = name in scope.values and (
                used_whole or len(mention.pieces) > 1 or piece.variable is None
            )
            sure = name.base in SURE_INDICES or type(piece.run[0]) is Number
            signs = (
                recombined,
                sure and (used or valued or (_is_read(survey, mention) and not survey.class_labels)),
                name.base in ELEMENT_INDICES and scalar and name in on_right,
                name in scope.in_bounds and (name.base in INDEX_LETTERS - LENGTH_LETTERS or name in on_right),
                name.base in INDEX_LETTERS and name in scope.values and _is_frequency(name, scope),
                name.base in INDEX_LETTERS and valued and (used_whole or len(pieces) > 1),
            )
            if any(signs):
                found.append(name)
    return found


def _is_read(survey: Survey, mention: Mention) -> bool:
    return any(m.stem == mention.stem for scope in survey.scopes for m in scope.right)


def _picks(survey: Survey, mention: Mention, piece: Piece, scope: Scope) -> bool:
    """An index that nothing binds: the i of a lone `x_i`, or a k that an arg max defines."""
    variable = piece.variable
    assert variable is not None
    if piece.place not in ("sub", "paren") or mention.name() in survey.keys or variable in scope.free:
        return False
    if any(word(at(s.equation.members[-1], 0)) in ("argmax", "argmin") for s in _definers(survey, variable)):
        return True
    if variable.base not in SURE_INDICES or variable.font or mention.name() in survey.defined:
        return False
    worded = mention.stem.base in SIZE_LETTERS and any(len(text) > 2 for text in survey.labels[mention.stem])
    gates = (
        worded
        or survey.labels[mention.stem] & {"f", "o", "h", "g"}
        or any(n.base == "i" for n in survey.defined)
    )
    cluster = [p for p in mention.pieces if piece.cluster and p.cluster == piece.cluster]
    counters = all(name.base in "ijkl" or name in scope.indices for p in cluster for name in p.names)
    return counters and not gates


def _only_names_arguments(survey: Survey, letter: Name, scope: Scope) -> bool:
    """In `r = f(o_i, q)` and `z = x_i + x_j`, the letter only says that a sample is meant."""
    calls = [
        group
        for member in scope.equation.members
        for run in (member, *(run for item in descend(member) for run in runs_in(item)))
        for item, following in pairwise(run)
        if (group := bracket(following))
        and plain_name(item) in survey.called - scope.values
        and not is_known(word(item))
    ]
    passed = {id(item) for group in calls for item in argument_items(group)}
    users = [mention for mention in scope.right if any(letter in piece.names for piece in mention.pieces)]
    if any(mention.stem in survey.keys or mention.stem in survey.bare for mention in users):
        return False
    single = [
        m
        for m in scope.right
        if [p.variable and p.variable.base in SURE_INDICES for p in m.pieces if p.place != "raised"] == [True]
    ]
    singles = set(map(id, single))
    sample = scope.target is not None and (
        len({m.name() for m in single}) > 1 or all(m.stem.font for m in single)
    )
    users = [
        m
        for m in users
        if id(m) not in survey.class_labels and not any(is_class_label(p.variable) for p in m.pieces)
    ]
    return all(id(mention.item) in passed or (sample and id(mention) in singles) for mention in users)


def _definers(survey: Survey, name: Name) -> list[Scope]:
    if name not in survey.defined:
        return []
    return [scope for scope in survey.scopes if any(plain_name(head.symbol) == name for head in scope.heads)]


def _is_frequency(name: Name, scope: Scope) -> bool:
    """The k of a transform, which multiplies the summed index inside a sine or a cosine."""
    for run in (
        run
        for member in scope.equation.members
        for item in descend(member)
        for run in (member, *runs_in(item))
    ):
        for item, following in pairwise(run):
            inside = names_in((following,)) if word(item) in ("sin", "cos") else set()
            if name in inside and not inside.isdisjoint(scope.bound):
                return True
    return False
