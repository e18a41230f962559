r"""One step of a box, sentence by sentence. Words name the formula beside them, or are a known phrase.

Sample $x$ and set $y \gets f(x)$; if $y > 0$ then stop
->   RECEIVE x,  STEP y ← f(x),  IF y > 0,  BREAK,  END
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import cast

from translator.diagnostics import Span, TranslationError
from translator.meaning.boxes.heads import condition_in, words_cannot_be_tested
from translator.meaning.boxes.phrases import add_return, in_words, note_inputs, read_phrase, with_settings
from translator.meaning.boxes.talk import Part, Talk, cut_at, is_statement, parts_of, span_of, words_of
from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.rows import is_range
from translator.meaning.vocabulary.habits import is_counter
from translator.meaning.vocabulary.names import plain_name
from translator.meaning.vocabulary.notation import DEFINES
from translator.meaning.vocabulary.outline import Cue, Outline
from translator.meaning.vocabulary.surface import extent, has, sign, split, trimmed
from translator.syntax.boxes.tree import Box, Pieces, Step, Words
from translator.syntax.tree import Item, Run, Sign

_SIGNS = {
    "where": "where", "with": "where", "if": "if", "else": "otherwise", "otherwise": "otherwise",
    "for": "for", "for all": "forall", "for each": "forall", "for every": "forall", "such that": "where",
}  # fmt: skip
_BEFORE_A_SENTENCE = re.compile(r"(?:[.;]|\band\b|\bthen\b)[ ,]*(?:then )?(?=([^\W\d_]+))")
_GOING_ON = (["and"], ["or"], ["is"])


def read_step(step: Step, box: Box, outline: Outline) -> None:
    _read_parts(parts_of(without_aside(step.pieces, outline), box), step.span, outline)


def without_aside(pieces: Pieces, outline: Outline) -> Pieces:
    """A remark in brackets, at the end of the line."""
    last = pieces[-1] if pieces else None
    if type(last) is not Words or not last.text.rstrip(".;,").endswith(")"):
        return pieces
    for number, piece in enumerate(pieces[1:], 1):
        if type(piece) is Words and re.match(r"[.,;]? ?\((?:[^\W\d_]+[ .]|[^\W\d_]{4,}\)|$)", piece.text):
            outline.passed_over.append(piece.span.to(last.span))
            return pieces[:number]
    return pieces


def _read_parts(parts: list[Part], span: Span, outline: Outline) -> None:
    if words_of(parts[:1])[:1] == ["if"]:
        _read_conditional(parts, span, outline)
        return
    sentences = list(_sentences(parts))
    for sentence in sentences:
        try:
            _read_sentence(sentence, span_of(sentence) if sentences[1:] else span, outline)
        except TranslationError:
            # Beside a formula, words may only comment on it.
            if not _states(parts) or _states(sentence) or LETTERS.guard.intersection(words_of(sentence)):
                raise
            outline.doubted.append(span_of(sentence))


def _states(parts: list[Part]) -> bool:
    return any(type(part) is tuple and is_statement(part) for part in parts)


def _sentences(parts: list[Part]) -> Iterator[list[Part]]:
    """A new one begins with a verb that we know, after a full stop, a semicolon, "and" or "then"."""
    sentence: list[Part] = []
    for number, part in enumerate(parts):
        has_object = any(type(later) is tuple for later in parts[number:])
        while type(part) is Talk and (start := _start_of_sentence(part, bool(sentence), has_object)):
            before, part = part.halves(*start)
            if any(type(own) is tuple for own in sentence):
                yield [*sentence, before]
                sentence = []
            else:
                sentence.append(before)
        sentence.append(part)
    yield from [sentence] * bool(sentence)


def _start_of_sentence(talk: Talk, follows: bool, has_object: bool) -> tuple[int, int] | None:
    verbs = LETTERS.leaver | (LETTERS.verb | LETTERS.returner if has_object else frozenset())
    found = (match for match in _BEFORE_A_SENTENCE.finditer(talk.text) if match[1].lower() in verbs)
    return next((match.span() for match in found if follows or match.start()), None)


def _read_sentence(parts: list[Part], span: Span, outline: Outline) -> None:
    lead = next(iter(words_of(parts)), "") if type(parts[0]) is Talk or words_of(parts[:1]) else ""
    if lead in LETTERS.returner and any(type(part) is tuple for part in parts):
        add_return(parts, span, outline)
    elif _states(parts := with_settings(parts)):
        ranges, parts = _quantified(parts) if lead == "for" else ((), parts)
        _add_statements((*_joined(parts, outline), *ranges), span, outline)
    else:
        read_phrase(parts, span, outline)


def _read_conditional(parts: list[Part], span: Span, outline: Outline) -> None:
    """`if c then A else B`, all in one line."""
    parts = [cast(Talk, parts[0]).halves(0, len("if"))[1], *parts[1:]]
    condition, then = _after_condition(parts)
    then, otherwise = cut_at(then, re.compile(r"\b(?:else|otherwise)\b[,:]?", re.I))
    if not then:
        raise in_words(span)
    if (run := condition_in(condition)) is None:
        raise words_cannot_be_tested(span_of(condition))
    outline.add(Cue.IF, span, run)
    _read_parts(then, span, outline)
    if otherwise:
        outline.add(Cue.ELSE, span)
        _read_parts(otherwise, span, outline)
    outline.add(Cue.END, span)


def _after_condition(parts: list[Part]) -> tuple[list[Part], list[Part]]:
    """The condition ends at "then", or else at the first words after a formula that do not go on with it."""
    condition, then = cut_at(parts, re.compile(r"\bthen\b[,:]?", re.I))
    starts = (
        n for n, part in enumerate(parts) if n and type(part) is Talk and part.words[:1] not in _GOING_ON
    )
    end = next(starts, len(parts))
    return (condition, then) if then else (parts[:end], parts[end:])


def _quantified(parts: list[Part]) -> tuple[Run, list[Part]]:
    """`for every $i$, set $y_i = x_i$` as the ranges that may follow the statement, and the rest."""
    runs = ((n, part) for n, part in enumerate(parts) if type(part) is tuple)
    end = next((n for n, run in runs if is_statement(run) and not is_range(trimmed(run))), 0)
    if not end or LETTERS.guard.intersection(words_of(parts[:end])) - {"every"}:
        return (), parts
    ranges: list[Item] = []
    for before, run in pairwise(parts[:end]):
        names_a_set = type(before) is Talk and "in" in before.words
        if type(run) is tuple and (name := plain_name(run[0])) and is_counter(name) and not names_a_set:
            ranges += [Sign(extent(run), "forall"), *trimmed(run)]
    return (tuple(ranges), parts[end:]) if ranges else ((), parts)


def _joined(parts: list[Part], outline: Outline) -> Run:
    """The statements as one run. Other formulas belong to the talk, unless a connective leads to them."""
    run: list[Item] = []
    is_announced = not LETTERS.setter.isdisjoint(words_of(parts[:1])[:1])  # as a list of starts
    talk: list[Part] = []  # since the last statement
    for part in parts:
        said = " ".join(words_of(talk))
        connected = bool(run) and said in _SIGNS and all(type(near) is Talk for near in talk)
        if isinstance(part, Talk) or not (connected or is_statement(part) or has(part, ("forall", "in"))):
            talk.append(part)
            continue
        if connected:
            run.append(Sign(extent(part), _SIGNS[said]))
        else:
            _check_label(talk, bool(run), is_announced, outline)
            run += [Sign(extent(part), "display")] if run else []
        run += part
        talk = []
    trailing = [part for part in talk if type(part) is not Talk or part.words]
    if [part.words for part in trailing if type(part) is Talk] == [["otherwise"]]:
        return (*run, Sign(span_of(trailing), "otherwise"))
    note_inputs(trailing, outline)
    if set(words_of(trailing)) - {"and"}:
        outline.doubted.append(span_of(trailing))
    return tuple(run)


def _check_label(talk: list[Part], follows: bool, is_announced: bool, outline: Outline) -> None:
    """Words before a formula only name it, unless they say when or how often it is carried out."""
    words = [word for word in words_of(talk) if word not in ("and", "then")]
    titled = any(type(part) is Talk and (part.bold or part.text.endswith(":")) for part in talk)
    draws = LETTERS.receiver.intersection(words)
    if LETTERS.guard.intersection(words) - (LETTERS.at_random if draws else frozenset()):
        raise in_words(span_of(talk))
    if LETTERS.setter.intersection(words[:1]) or follows:
        note_inputs(talk, outline)
    if words and not (titled or is_announced or LETTERS.verb.intersection(words[:3])):
        outline.doubted.append(span_of(talk))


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
