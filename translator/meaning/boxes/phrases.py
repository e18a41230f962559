r"""The sentences in words that we can carry out. Any other is an error that points at it.

Initialize $m$ to zero   ->   m ← 0            Draw $u$ from $\mathcal{N}(0, I)$   ->   u ∼ N(0, I)
Swap $a$ and $b$         ->   a, b ← b, a      Stop with the result $r$            ->   return r
"""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple, cast

from translator.diagnostics import Span, TranslationError, error
from translator.meaning.boxes.talk import (
    Part,
    Talk,
    cut_at,
    is_statement,
    span_of,
    symbols_in,
    whole_of,
    words_of,
)
from translator.meaning.choices.weights import LETTERS
from translator.meaning.statements.declarations import from_signature, space
from translator.meaning.vocabulary.names import Name, plain_name, stem_of
from translator.meaning.vocabulary.notation import DEFINES, RELATIONS, listing_range
from translator.meaning.vocabulary.outline import Cue, Line, Outline
from translator.meaning.vocabulary.surface import at, bracket, core, has, only, sign, split, trimmed, unwrap
from translator.syntax.tree import Item, Number, Run, Scripted, Sign, Word

_NUMBERS = {"zero": "0", "zeros": "0", "zeroes": "0", "one": "1", "ones": "1"}
_FOR_ALL = re.compile(r"\bfor (?:all|each|every)\b")
_WHERE = re.compile(r"\b(?:where|such that|s\.t\.)")


def with_settings(parts: list[Part]) -> list[Part]:
    """`set x to y`, and `initialise m and v to zero`."""
    if not LETTERS.setter.intersection(words_of(parts[:1])[:1]):
        return parts
    found: list[Part] = []
    names: list[Item] = []
    rest = list(parts)
    while rest:
        part = rest.pop(0)
        if names and type(part) is Talk and (value := _value_set(part, rest)):
            found += [(name, Sign(name.span, "leftarrow"), *value) for name in names]
            names = []
        else:
            names += symbols_in(part) if type(part) is tuple and not is_statement(part) else []
            found.append(part)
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


def add_return(parts: list[Part], span: Span, outline: Outline) -> None:
    """Words may say what the values are. Those that pick among them are not carried out."""
    values: list[Run] = []
    parts, meaning = cut_at(_for_all(parts, span, outline), _WHERE)
    for part in meaning:
        if type(part) is tuple and is_statement(part):
            outline.add(Cue.STEP, span, part)
    if meaning and not any(type(part) is tuple and is_statement(part) for part in meaning):
        outline.doubted.append(span_of(meaning))
    for number, part in enumerate(parts):
        if type(part) is tuple:
            values += values_in(trimmed(part))
        elif values and LETTERS.qualifier.intersection(words_of([part])):
            outline.doubted.append(span_of(parts[number:]))
            break
        elif LETTERS.selector.intersection(words_of([part])):
            outline.doubted.append(span_of([part]))
    outline.add(Cue.RETURN, span, *values)


def _for_all(parts: list[Part], span: Span, outline: Outline) -> list[Part]:
    r"""`$h_v$ for all $v \in V$` is one array, which is assigned first."""
    before, after = cut_at(parts, _FOR_ALL)
    values, ranges = ([trimmed(part) for part in side if type(part) is tuple] for side in (before, after))
    if len(values) != 1 or len(ranges) != 1 or is_statement(values[0]) or not plain_name(at(ranges[0], 0)):
        return parts
    result = Word(span, "result")
    element = Scripted(span, result, ranges[0][:1], None)
    outline.add(Cue.STEP, span, (element, Sign(span, "="), *values[0], Sign(span, "forall"), *ranges[0]))
    return [(result,)]


def values_in(run: Run) -> list[Run]:
    r"""`(a, b)` is two values, and `q_1, \dots, q_n` is the one array q."""
    if not run:
        return []
    name, *listing = split(run, DEFINES)
    if (
        len(listing) == 1
        and bracket(only(listing[0]), ("{",))
        and stem_of(only(whole := values_in(listing[0])[0]))
    ):
        return [(*run[: len(name) + 1], *whole)] if len(values_in(listing[0])) == 1 else [run]
    members = bracket(only(run), ("{", "(")) if listing_range(run[0]) else None
    if members and all(stem_of(item) or sign(item) == "," for item in unwrap(members.body)):
        return [(core(item),) for item in symbols_in(run)]
    inner = unwrap(run, ("", "(", "{"))
    listed = [part for part in split(inner if has(inner, (",",)) else run, (",",)) if part]
    if not has(inner, ("dots",)):
        return [(whole_of(part[0]),) if only(part) else part for part in listed]
    stems = {stem_of(only(part)) for part in listed if not has(part, ("dots",))}
    return [(core(inner[0]),)] if len(stems) == 1 and all(stems) else [run]


class _Sentence(NamedTuple):
    parts: list[Part]
    span: Span
    outline: Outline

    @property
    def words(self) -> list[str]:
        return words_of(self.parts)

    @property
    def verb(self) -> str:
        return next((word for word in self.words if word not in LETTERS.at_random), "")

    @property
    def runs(self) -> list[Run]:
        return [run for part in self.parts if type(part) is tuple and (run := trimmed(part))]


def read_phrase(parts: list[Part], span: Span, outline: Outline) -> None:
    """A sentence that holds no assignment."""
    sentence = _Sentence(parts, span, outline)
    for run in filter(declares, sentence.runs):
        outline.add(Cue.STEP, span, run)
    is_guarded = LETTERS.guard.intersection(sentence.words) - LETTERS.at_random
    if is_guarded or not any(read(sentence) for read in _PHRASES):
        raise in_words(span)


def _nothing(sentence: _Sentence) -> bool:
    return not sentence.words and not sentence.runs


def _inputs(sentence: _Sentence) -> bool:
    title = sentence.parts[0]
    is_titled = type(title) is Talk and title.bold and not LETTERS.giver.isdisjoint(title.words)
    if sentence.runs and (is_titled or sentence.verb in LETTERS.setter | LETTERS.giver):
        note_inputs(sentence.parts, sentence.outline)
        return True
    return False


def _draw(sentence: _Sentence) -> bool:
    """`draw $u$ from $D$`."""
    runs, before = sentence.runs, words_of(sentence.parts[:-1])
    is_plain = len(runs) == 2 and before[-1:] == ["from"] and len(before) == len(sentence.words)
    if is_plain and sentence.verb in LETTERS.drawer and runs[0] not in _counts(sentence.parts):
        sentence.outline.add(Cue.STEP, sentence.span, (*runs[0], Sign(sentence.span, "sim"), *runs[1]))
        return True
    return False


def _counts(parts: list[Part]) -> list[Run]:
    """The m of `a batch of $m$ examples`."""
    counted = (run for run, after in pairwise(parts) if words_of([after])[:1] and type(run) is tuple
               and words_of([after])[0] not in LETTERS.connective | LETTERS.qualifier)  # fmt: skip
    return [run for run in counted if (name := plain_name(only(run))) and name == Name(name.base)]


def _receipt(sentence: _Sentence) -> bool:
    verb, counts = sentence.verb, _counts(sentence.parts)
    is_gradient = verb in LETTERS.verb and LETTERS.gradient_word.intersection(sentence.words)
    cites = any(type(part) is Talk and part.label for part in sentence.parts)
    if cites or not (verb in LETTERS.receiver or (is_gradient and sentence.runs)):
        return False
    if not sentence.runs:
        sentence.outline.passed_over.append(sentence.span)
    runs = [run for run in sentence.runs if run not in counts and not has(run, (":",))]
    received = (whole_of(item) for run in runs[: 1 if is_gradient else None] for item in listed_in(run))
    sentence.outline.add(Cue.RECEIVE, sentence.span, *((item,) for item in received))
    return True


def listed_in(run: Run) -> list[Item]:
    r"""The members of `\{(x_i, y_i)\}_{i=1}^m` are the arrays x and y. A function is nothing to receive."""
    if bracket(at(run, 1)) or sign(core(run[0])):
        return []
    return [core(item) if bracket(run[0], ("{",)) else item for item in symbols_in(run)]


def _swap(sentence: _Sentence) -> bool:
    if sentence.verb not in LETTERS.swapper or len(sentence.runs) != 2:
        return False
    (first, second), span = sentence.runs, sentence.span
    comma = Sign(span, ",")
    sentence.outline.add(
        Cue.STEP, span, (*first, comma, *second, Sign(span, "leftarrow"), *second, comma, *first)
    )
    return True


def _leaving(sentence: _Sentence) -> bool:
    if sentence.runs or sentence.verb not in LETTERS.leaver:
        return False
    sentence.outline.add(Cue.BREAK, sentence.span)
    return True


def _citation(sentence: _Sentence) -> bool:
    """`compute $y$ by Eq. (3)`. Without the reference, the document's nearest definition of y is meant."""
    labels = tuple(part.label for part in sentence.parts if type(part) is Talk and part.label)
    if sentence.verb not in LETTERS.verb or not (labels or sentence.runs):
        return False
    wanted: list[Run] = []
    for part in sentence.parts:
        if wanted and LETTERS.qualifier.intersection(words_of([part])):
            break
        wanted += [trimmed(part)] if type(part) is tuple else []
    sentence.outline.lines.append(Line(Cue.CITE, sentence.span, tuple(filter(None, wanted)), labels))
    return True


def _transfer(sentence: _Sentence) -> bool:
    """Moving a value between memories or machines leaves it as it is."""
    if sentence.verb not in LETTERS.mover:
        return False
    sentence.outline.doubted.append(sentence.span)
    return True


def _heading(sentence: _Sentence) -> bool:
    talk = [part for part in sentence.parts if type(part) is Talk and part.words]
    if not talk or not (
        all(part.bold for part in talk) or (not sentence.runs and talk[-1].text.endswith(":"))
    ):
        return False
    sentence.outline.doubted.append(span_of(sentence.parts))
    return True


def _gloss(sentence: _Sentence) -> bool:
    r"""`$x \in \mathbb{R}^n$ is the input`. Without a declaration, the words may be a definition."""
    if type(sentence.parts[0]) is not tuple or not sentence.runs:
        return False
    if declares(sentence.runs[0]):
        sentence.outline.passed_over.append(sentence.span)
    elif [word for word in sentence.words if word != "and"][:1] in (["is"], ["are"]):
        sentence.outline.doubted.append(sentence.span)
    else:
        return False
    return True


_PHRASES: tuple[Callable[[_Sentence], bool], ...] = (
    _nothing, _inputs, _draw, _receipt, _swap, _leaving, _heading, _citation, _transfer, _gloss,
)  # fmt: skip


def note_inputs(parts: list[Part], outline: Outline) -> None:
    outline.inputs += [item for part in parts if type(part) is tuple for item in symbols_in(part)]


def declares(run: Run) -> bool:
    sides = split(run, ("in",))
    subjects = split(sides[0], (",",))
    are_names = all(stem_of(at(part, 0)) and not has(part, RELATIONS) for part in subjects)
    is_shape = len(sides) == 2 and are_names and space(trimmed(sides[1])) is not None
    return is_shape or from_signature(run) is not None


def in_words(span: Span) -> TranslationError:
    help = r"write it as an assignment, such as x \gets \text{project}(x), and supply that function"
    return error("not-supported", "cannot carry out a step that is given in words", span, help)
