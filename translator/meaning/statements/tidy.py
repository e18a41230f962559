"""One form for spellings that mean the same: accents over scripts, braces, derivatives."""

from __future__ import annotations

from dataclasses import replace

from translator.meaning.choices.questions import Choices
from translator.meaning.choices.weights import LETTERS
from translator.meaning.operators import is_known
from translator.meaning.statements.compounds import join_compounds
from translator.meaning.statements.counted import with_sets_counted
from translator.meaning.statements.derivatives import name_derivatives
from translator.meaning.statements.liberties import as_meant
from translator.meaning.statements.quantities import name_quantities
from translator.meaning.vocabulary.names import stem_of
from translator.meaning.vocabulary.notation import (
    ADDITIVE,
    ARGUMENT_SEPARATORS,
    OPERATORS,
    RELATIONS,
    SET_OPERATORS,
    is_binder,
)
from translator.meaning.vocabulary.surface import (
    as_item,
    at,
    bottom_up,
    bracket,
    core,
    descend,
    has,
    last_of,
    only,
    scripts_of,
    sign,
    whole_number,
    word,
)
from translator.syntax.tree import Accent, Brace, Group, Item, Letter, Number, Run, Scripted, Sign, Word


def tidy(run: Run, braces: list[Brace], choices: Choices) -> Run:
    """Braces are taken off and added to `braces`, since their labels may be shapes."""

    def change(items: Run) -> Run:
        if all(map(_is_plain, items)):
            return items  # as most scripts and their bases are
        tidied: list[Item] = []
        meant = as_meant(with_sets_counted(_with_empty_arguments(items)), choices)
        for position, item in enumerate(meant):
            if type(item) is Brace:
                braces.append(item)
                whole = len(item.body) == 1 or _is_call(item.body) or _is_open(item.body)
                tidied += item.body if whole else [Group(item.span, "", item.body)]
            elif (
                type(item) is Letter
                and item.font == "cal"
                and item.text in LETTERS.index - LETTERS.norm_space
            ):
                tidied.append(replace(item, font=""))  # caught by the font in \mathcal{N(i)}
            elif type(item) is Scripted and item.sub and item.sub[1:] and sign(item.sub[0]) == "forall":
                tidied.append(replace(item, sub=item.sub[1:]))
            elif type(item) is Word and _completes(last_of(tuple(tidied[-1:])), item):
                tidied[-1] = Word(tidied[-1].span.to(item.span), word(tidied[-1]) + item.text)
            elif (
                type(item) is Word
                and item.text == "mod"
                and tidied
                and not sign(tidied[-1])
                and not _is_pair(at(meant, position + 1))
            ):
                tidied.append(Sign(item.span, "mod"))
            elif type(item) is Word and item.text.endswith("!") and item.text[:-1].isidentifier():
                tidied += [Word(item.span, item.text[:-1]), Sign(item.span, "!")]
            elif type(item) is Group and not item.open and (len(item.body) == 1 or _is_call(item.body)):
                tidied += item.body
            else:
                tidied.append(_scripts_outside(item))
        return name_derivatives(name_quantities(join_compounds(tuple(tidied))), run)

    tidied = bottom_up(run, change)
    numbered = any(whole_number(_number_and_letter(item)[:1]) == 1 for item in descend(tidied))
    return bottom_up(tidied, _with_commas) if numbered else tidied


def _is_plain(item: Item) -> bool:
    if type(item) is Sign:
        return item.text in ADDITIVE
    return isinstance(item, (Letter, Number)) and not item.font


def _with_empty_arguments(run: Run) -> Run:
    r"""In `f(x, \emptyset)` the sign names the value that stands for "no condition"."""
    if not has(run, ("emptyset",)):
        return run
    label = stem_of(run[0]) if len(run) == 3 and sign(run[1]) in ("=", "!=") else None
    if label and label.is_just(LETTERS.grouping):  # the class "no object"
        return (*run[:2], Word(run[2].span, "emptyset"))
    if has(run, RELATIONS | SET_OPERATORS):
        return run
    listed = [sign(before) in ARGUMENT_SEPARATORS for before in (None, *run[:-1])]
    return tuple(
        Word(item.span, "emptyset") if sign(item) == "emptyset" and after else item
        for item, after in zip(run, listed, strict=True)
    )


def _number_and_letter(item: Item) -> Run:
    sub = scripts_of(item)[0]
    return sub if len(sub) == 2 and type(sub[0]) is Number and type(sub[1]) is Letter else ()


def _with_commas(run: Run) -> Run:
    """Beside x_{1i}, the subscript of x_{2i} is no product."""
    return tuple(
        replace(item, sub=(sub[0], Sign(item.span, ","), sub[1]))
        if type(item) is Scripted and (sub := _number_and_letter(item))
        else item
        for item in run
    )


def _is_pair(item: Item | None) -> bool:
    group = bracket(item)
    return group is not None and has(group.body, (",",))


def _is_open(run: Run) -> bool:
    return sign(at(run, 0)) in ADDITIVE or sign(last_of(run)) in OPERATORS or is_binder(last_of(run))


def _completes(before: Item | None, item: Word) -> bool:
    r"""`\text{di}&\text{ag}`, where an alignment has cut a function's name in two."""
    halves = (word(before), word(item))
    return type(before) is Word and is_known("".join(halves)) and not any(map(is_known, halves))


def _is_call(run: Run) -> bool:
    return len(run) == 2 and isinstance(core(run[0]), Word) and type(run[1]) is Group and run[1].open == "("


def _scripts_outside(item: Item) -> Item:
    r"""`\hat{m_t}` is `\hat{m}_t`, `{W^Q}_i` is `W^Q_i`, and `\vec{x}` is a bold x."""
    if type(item) is Accent and len(item.body) == 1:
        inner = item.body[0]
        if item.name == "vec" and type(inner) is Number:
            return replace(inner, span=item.span, font="bold")
        if type(inner) is Scripted and stem_of(inner) and not (item.name == "bar" and _has_power(inner)):
            return replace(inner, span=item.span, base=_scripts_outside(replace(item, body=(inner.base,))))
        if item.name == "vec" and stem_of(inner):
            return _bold(inner, item)
    if type(item) is Scripted and type(twice := _moved_out(item.base)) is Scripted and stem_of(twice):
        comma = (Sign(item.span, ","),) if twice.sub and item.sub else ()
        if not (twice.sup and item.sup):  # \hat{\beta_1}_t
            sub = (*(twice.sub or ()), *comma, *(item.sub or ()))
            return Scripted(item.span, twice.base, sub or None, twice.sup or item.sup)
    if type(item) is Scripted and type(item.base) is Group and not item.base.open:
        inner = item.base.body[0] if len(item.base.body) == 1 else item.base
        if type(inner) is not Scripted:
            return replace(item, base=inner)
        is_norm = bracket(inner, ("|", "||")) is not None
        if (stem_of(inner) or is_norm) and not (inner.sub and item.sub) and not (inner.sup and item.sup):
            return Scripted(item.span, inner.base, inner.sub or item.sub, inner.sup or item.sup)
        if stem_of(inner) and not item.sub and all(sign(mark) == "prime" for mark in inner.sup or ()):
            return Scripted(item.span, inner.base, inner.sub, (inner.sup or ()) + (item.sup or ()))
    return item


def _moved_out(base: Item) -> Item | None:
    """The scripts that stood under an accent, which `rebuild` has wrapped in a group."""
    inner = only(base.body) if type(base) is Group and not base.open else None
    return (
        inner if type(inner) is Scripted and type(inner.base) is Accent and inner.span == base.span else None
    )


def _has_power(item: Scripted) -> bool:
    return type(at(item.sup or (), 0)) is Number


def _bold(item: Item, whole: Item) -> Item:
    if type(item) is Accent:
        return replace(item, span=whole.span, body=(_bold(as_item(item.body, item.span), whole),))
    return Letter(whole.span, item.text, "bold") if type(item) is Letter else item
