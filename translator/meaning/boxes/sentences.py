r"""One step of a box. Its words are a known phrase, or name the formula beside them, or are an error.

Initialize $m$ to zero and $v_0 = 0$   ->   m ← 0,  v_0 = 0
"""

from __future__ import annotations

import re
from functools import reduce
from typing import cast

from translator.diagnostics import Span, TranslationError, error
from translator.meaning.boxes.talk import Part, Talk, is_statement, parts_of, symbols_in
from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.declarations import from_signature, space
from translator.meaning.vocabulary.notation import DEFINES
from translator.meaning.vocabulary.outline import Cue, Outline
from translator.meaning.vocabulary.surface import extent, has, sign, split, trimmed
from translator.syntax.boxes.tree import Box, Pieces, Step, Words
from translator.syntax.tree import Item, Number, Run, Sign

_SIGNS = {
    "where": "where", "with": "where", "if": "if", "else": "otherwise", "otherwise": "otherwise",
    "for": "for", "for all": "forall", "for each": "forall", "for every": "forall", "such that": "where",
}  # fmt: skip
_NUMBERS = {"zero": "0", "zeros": "0", "one": "1", "ones": "1"}


def read_step(step: Step, box: Box, outline: Outline) -> None:
    parts = parts_of(_without_aside(step.pieces, outline), box)
    parts = _with_settings(parts)
    if any(type(part) is tuple and is_statement(part) for part in parts):
        _add_statements(_joined(parts, outline), step.span, outline)
    elif parts:
        _read_words(parts, step.span, outline)


def _without_aside(pieces: Pieces, outline: Outline) -> Pieces:
    """A remark in brackets, at the end of the line."""
    for number, piece in enumerate(pieces):
        opens = type(piece) is Words and re.match(r"[.,]? ?\([^\W\d_]+[ .]", piece.text)
        last = pieces[-1]
        if number and opens and type(last) is Words and last.text.rstrip(".;,").endswith(")"):
            outline.passed_over.append(piece.span.to(last.span))
            return pieces[:number]
    return pieces


def _with_settings(parts: list[Part]) -> list[Part]:
    """`set x to y`, and `initialise m and v to zero`."""
    if not parts or type(first := parts[0]) is not Talk or not LETTERS.setter.intersection(first.words[:1]):
        return parts
    found: list[Part] = []
    names: list[Item] = []
    rest = list(parts)
    while rest:
        part = rest.pop(0)
        value = _value_set(part, rest) if names and type(part) is Talk else ()
        if value:
            found += [(name, Sign(name.span, "leftarrow"), *value) for name in names]
        names = (
            []
            if value
            else names + (symbols_in(part) if type(part) is tuple and not is_statement(part) else [])
        )
        found += [] if value else [part]
    return found


def _value_set(talk: Talk, rest: list[Part]) -> Run:
    lead, *words = talk.words or [""]
    if lead not in ("to", "as", "with", "at"):
        return ()
    numbers = [_NUMBERS[word] for word in words if word in _NUMBERS] + re.findall(r"\d+(?:\.\d+)?", talk.text)
    if numbers:
        return (Number(talk.span, numbers[0]),)
    following = rest[0] if rest and not words else None
    return cast(Run, rest.pop(0)) if type(following) is tuple and not is_statement(following) else ()


def _joined(parts: list[Part], outline: Outline) -> Run:
    """The statements as one run. Other formulas belong to the talk, unless a connective leads to them."""
    run: list[Item] = []
    talk: list[Part] = []  # since the last statement
    for part in parts:
        said = " ".join(word for near in talk if type(near) is Talk for word in near.words)
        connected = bool(run) and said in _SIGNS and all(type(near) is Talk for near in talk)
        if isinstance(part, Talk) or not (connected or is_statement(part) or has(part, ("forall", "in"))):
            talk.append(part)
            continue
        if connected:
            run.append(Sign(extent(part), _SIGNS[said]))
        else:
            _check_label(talk, bool(run), outline)
            run += [Sign(extent(part), "display")] if run else []
        run += part
        talk = []
    trailing = [part for part in talk if type(part) is not Talk or part.words]
    if [part.words for part in trailing if type(part) is Talk] == [["otherwise"]]:
        return (*run, Sign(_span_of(trailing), "otherwise"))
    _note_inputs(trailing, outline)
    if any(type(part) is Talk for part in trailing) and not _only_lists(trailing):
        outline.doubted.append(_span_of(trailing))
    return tuple(run)


def _span_of(parts: list[Part]) -> Span:
    return reduce(Span.to, (part.span if type(part) is Talk else extent(cast(Run, part)) for part in parts))


def _words_of(parts: list[Part]) -> list[str]:
    return [word for part in parts if type(part) is Talk for word in part.words]


def _only_lists(parts: list[Part]) -> bool:
    return set(_words_of(parts)) <= {"and"}


def _note_inputs(parts: list[Part], outline: Outline) -> None:
    outline.inputs += [item for part in parts if type(part) is tuple for item in symbols_in(part)]


def _check_label(talk: list[Part], follows: bool, outline: Outline) -> None:
    """Words before a formula only name it, unless they say when or how often it is carried out."""
    words = [word for word in _words_of(talk) if word not in ("and", "then")]
    titled = any(type(part) is Talk and (part.bold or part.text.endswith(":")) for part in talk)
    if LETTERS.guard.intersection(words):
        raise in_words(_span_of(talk))
    if LETTERS.setter.intersection(words[:1]) or follows:
        _note_inputs(talk, outline)
    if words and not (titled or LETTERS.verb.intersection(words[:3])):
        outline.doubted.append(_span_of(talk))


def _add_statements(run: Run, span: Span, outline: Outline) -> None:
    """`A if c, else B` is a branch."""
    statement, *conditions = split(run, ("if",))
    if len(conditions) != 1 or not is_statement(statement):
        outline.add(Cue.STEP, span, run)
        return
    condition, *others = (trimmed(part) for part in split(conditions[0], ("otherwise",)))
    if others and not others[-1]:  # the other value stands before "otherwise"
        condition, *others = split(condition, (",", ";", "display"))
    if not others and sum(sign(item) in DEFINES for item in statement) > 1:
        raise in_words(span)
    outline.add(Cue.IF, span, condition)
    outline.add(Cue.STEP, span, statement)
    for other in others:
        target = split(statement, DEFINES | {"sim"})[0]
        outline.add(Cue.ELSE, span)
        outline.add(Cue.STEP, span, other if is_statement(other) else (*target, Sign(span, "="), *other))
    outline.add(Cue.END, span)


def _read_words(parts: list[Part], span: Span, outline: Outline) -> None:
    """A line that assigns nothing: it names inputs, or declares them, or heads the lines below."""
    words, runs = _words_of(parts), [part for part in parts if type(part) is tuple]
    talk = [part for part in parts if type(part) is Talk and part.words]
    verb, declarations = next(iter(words), ""), [run for run in runs if declares(run)]
    for run in declarations:
        outline.add(Cue.STEP, span, run)
    if LETTERS.guard.intersection(words) - {"randomly", "random"}:
        raise in_words(span)
    if runs and verb in LETTERS.setter | LETTERS.giver:
        _note_inputs(parts, outline)
    elif runs and (verb in LETTERS.receiver or (verb in LETTERS.verb and "gradient" in words)):
        received = [item for item in symbols_in(runs[0]) if not has(runs[0], (":",))]
        outline.add(Cue.RECEIVE, span, *((item,) for item in received))
    elif talk and (all(part.bold for part in talk) or (not runs and talk[-1].text.endswith(":"))):
        outline.doubted.append(_span_of(parts))
    elif declarations == runs[:1] != [] and type(parts[0]) is tuple:
        outline.passed_over.append(span)
    elif words or runs:
        raise in_words(span)


def declares(run: Run) -> bool:
    sides = split(run, ("in",))
    return from_signature(run) is not None or (len(sides) == 2 and space(trimmed(sides[1])) is not None)


def in_words(span: Span) -> TranslationError:
    help = r"write it as an assignment, such as x \gets \text{project}(x), and supply that function"
    return error("not-supported", "cannot carry out a step that is given in words", span, help)
