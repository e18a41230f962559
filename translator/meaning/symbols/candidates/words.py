r"""Letters set side by side: one name (`lrate`, `step\_num`, `\Delta W`) or a product (`BAx`).

2 l r a t e + B A x   ->   2 lrate + B A x
"""

from __future__ import annotations

import re
from collections.abc import Container
from dataclasses import dataclass, field, replace
from itertools import pairwise
from string import ascii_lowercase

from translator.meaning.choices.questions import Choices, Effect, Topic
from translator.meaning.choices.weights import LETTERS, Features, features
from translator.meaning.operators import is_known
from translator.meaning.statements.rows import is_prose
from translator.meaning.vocabulary.names import stem_of
from translator.meaning.vocabulary.notation import ADDITIVE, BREAKS, DEFINES, is_transpose
from translator.meaning.vocabulary.surface import (
    at,
    bracket,
    core,
    extent,
    fold_case,
    has,
    is_letter,
    last_of,
    only,
    rebuild,
    runs_in,
    scripts_of,
    show,
    sign,
    spell,
    word,
)
from translator.syntax.tree import Accent, Group, Item, Letter, Number, Run, Scripted, Sign, Word

_PRONOUNCEABLE = re.compile(r"[A-Za-z][a-z]*[aeiou][a-z]+|[AEIOUaeiou][a-z]+|[A-Za-z][a-z]+[aeiouy]")
_CAMEL_CASE = re.compile(r"[A-Z]*([A-Z][a-z]{2,})+[A-Z]*[a-z]?")
_DIMENSIONS = re.compile(r"(?<=[A-Za-z]{3})\d([dD]|x\d)\Z")  # as in Conv2d and Conv3x3
WORD_OR_PRODUCT = Topic("the letters {}", Effect.TERMS)
WORD_IN_SCRIPT = Topic("the letters {} in a script", Effect.TERMS)
TYPED_LABEL = Topic("the letters {} after an underscore", Effect.TERMS)
_MAX_DECLARED, _MAX_WORD, _MAX_INDICES = 24, 60, 5
NAME, PRODUCT = "one name", "a product"
_STARTS_STATEMENT = BREAKS | {"where", "and", "with", ",", ";"}


def _font_of(item: Item) -> str:
    base = core(item)
    return base.font if type(base) is Letter else ""


def _piece(item: Item | None, font: str = "") -> str:
    """What an item would add to a word in this typeface."""
    base = item and core(item)
    if type(base) is Letter:
        return base.text if len(base.text) == 1 and base.font == font else ""
    if type(base) is Number:
        return base.text if base.text.isdigit() else ""
    return "_" if sign(base) == "_" else ""


def _word_end(run: Run, start: int, font: str = "") -> int:
    end, first = start + 1, run[start]
    if type(first) is not Letter or not _piece(first, font):
        return end
    while end < len(run) and type(run[end - 1]) is not Scripted and _piece(run[end], font):
        if not (getattr(core(run[end]), "tight", False) or sign(core(run[end])) == "_"):
            break
        end += 1
    return end


@dataclass
class Words:
    """`keyed` are the spellings that the options name: each is one symbol."""

    choices: Choices
    keyed: Container[str]
    elsewhere: Container[str] = ()  # words that the document defines
    alone: set[str] = field(default_factory=set)  # letters that also stand by themselves
    values: set[str] = field(default_factory=set)  # of those, the ones that no letter follows somewhere
    declared: set[str] = field(default_factory=set)
    acronyms: set[str] = field(default_factory=set)
    partners: set[str] = field(default_factory=set)
    defined: set[str] = field(default_factory=set)
    increments: set[str] = field(default_factory=set)  # pairs such as dx, outside fractions and integrals

    def survey(self, run: Run, top: bool = True) -> None:
        position = 0
        while position < len(run):
            if isinstance(run[position], (Sign, Number)):
                position += 1
                continue
            end, base = _word_end(run, position), core(run[position])
            if end > position + 1:
                text, defined = (
                    "".join(map(_piece, run[position:end])),
                    top and _is_defined(run, position, end),
                )
                self.defined.update([text] if defined else [])
                self.partners.update(LETTERS.partnered & {text})
                free = end - position < len(run) and all(sign(core(item)) != "int" for item in run)
                self.increments.update([text] if free and _is_differential(text) else [])
                self.acronyms.update(
                    [text] if text.isupper() and (defined or text in LETTERS.short_word) else []
                )
            elif (
                end == position + 1
                and type(base) is Letter
                and not _is_increment(run, position, LETTERS.difference)
            ):
                self.alone.add(base.text)
                self.values.update([] if _is_increment(run, position, LETTERS.increment) else [base.text])
                self.declared.update([base.text] if top and _is_declared(run, position) else [])
            is_increment = top and _is_increment(run, position, LETTERS.increment)
            if is_increment and _is_defined(run, position, end + 1):
                self.defined.add(_increment_text(run[position : end + 1]))
            exponent = bracket(at(run, end)) if word(base) == "exp" else None
            if exponent and len(exponent.body) == 2 and is_letter(exponent.body[0], LETTERS.difference):
                self.alone |= LETTERS.difference  # a step size, as in exp(ΔA)
            last = run[end - 1]
            # A letter's own scripts hold indices and labels, but its exponent holds symbols.
            for inner in runs_in(last)[2:] if type(core(last)) is Letter else runs_in(last):
                self.survey(inner, top=False)
            position = end

    def join(self, run: Run, script: bool = False) -> Run:
        joined: list[Item] = []
        position = 0
        while position < len(run):
            item = run[position]
            if isinstance(item, (Sign, Number)):
                joined.append(item)
                position += 1
                continue
            end = _word_end(run, position)
            if end > position + 1:
                joined += map(
                    self._inside,
                    self._letters(run[position:end], at(run, end), script, at(run, position - 1)),
                )
            elif labelled := self._typed_label(run, position):
                end = _word_end(run, position + 1)
                joined.append(self._inside(labelled))
            elif accented := _accented_word(item, bracket(at(run, end))):
                joined.append(self._inside(accented))
            elif styled := self._styled_word(run, position):
                end = _word_end(run, position, _font_of(item))
                joined.append(self._inside(styled))
            elif self._is_difference(run, position):
                end += 1
                joined.append(self._inside(_difference(item, run[position + 1])))
            else:
                joined.append(self._inside(item))
            position = end
        return tuple(joined)

    def _typed_label(self, run: Run, start: int) -> Item | None:
        """`y_pred` is typed for `y_{pred}`, though TeX lowers only the p."""
        item, following = run[start], at(run, start + 1)
        first = only(scripts_of(item)[0])
        if type(item) is not Scripted or item.sup or type(item.base) is not Letter:
            return None
        if type(first) is not Letter or type(following) is not Letter:
            return None
        if not first.span.end == item.span.end == following.span.start:  # no brace and no space between
            return None
        letters = run[start + 1 : _word_end(run, start + 1)]
        tail, (below, above) = "".join(map(_piece, letters)), scripts_of(letters[-1])
        text = _piece(first) + tail
        if below or len(text) < 3 or not text.islower() or is_known(tail):
            return None
        is_word = text in LETTERS.short_word or (len(text) > 3 and _sounds_like_word(text))
        span = first.span.to(core(letters[-1]).span)
        present = features("typed_label", base=True, word=is_word)
        if not self.choices.whether(TYPED_LABEL.about(text), span, "one label", PRODUCT, present):
            return None
        return Scripted(item.span.to(letters[-1].span), item.base, (Word(span, text),), above or None)

    def _styled_word(self, run: Run, start: int) -> Item | None:
        r"""`\mathbf{MLP}(x)` and `\mathcal{KL}(p, q)` have names, but `\mathbf{Wx}` is a product."""
        font = _font_of(run[start])
        end = _word_end(run, start, font) if font in ("bold", "cal") else start
        if end < start + 2:
            return None
        letters, call = run[start:end], bracket(at(run, end))
        text = "".join(_piece(letter, font) for letter in letters)
        is_long, is_adjoint = len(text) > 2, _is_differential(text) and text[1].isupper()
        if not (is_long or call or is_adjoint):
            return None
        present = features(
            "styled_word",
            base=True,
            keyed=text in self.keyed,
            function=is_known(fold_case(text)) and (call or text.islower()),
            pronounceable=len(text) > 3 and _sounds_like_word(text),
            short_word=text in LETTERS.short_word,
            called=call and (is_long or font == "cal"),
            defined=is_long and _is_defined(run, start, end),
            adjoint=is_adjoint,
            alphabetical=is_long and text.lower() in ascii_lowercase,
            before_sum=call and text.isupper() and has(call.body, ADDITIVE),
            weights=not LETTERS.named_weight.isdisjoint(text[0] + text[-1]),
        )
        is_name = self.choices.whether(WORD_OR_PRODUCT.about(text), extent(letters), NAME, PRODUCT, present)
        if is_name and is_adjoint:  # it keeps the face of its capital
            return _difference(*letters)
        return _as_word(text, letters) if is_name else None

    def _inside(self, item: Item) -> Item:
        if type(item) is Scripted:
            base = rebuild(item.base, self.join)
            power = type(base) is not Letter or base.text in LETTERS.euler
            sub, sup = item.sub and self.join(item.sub, True), item.sup and self.join(item.sup, not power)
            return Scripted(item.span, base, sub, sup)
        return rebuild(item, self.join)

    def _letters(self, letters: Run, following: Item | None, script: bool, before: Item | None) -> Run:
        text, call = "".join(map(_piece, letters)), bracket(following, ("(", "[", "{"))
        known = is_known(fold_case(text)) and (call is not None or len(text) > 2)
        stated = features("word", keyed=text in self.keyed, underscore="_" in text, function=known)
        if script:
            question, present = WORD_IN_SCRIPT.about(text), stated + self._in_script(text)
            present += features("word_in_script", of_set=sign(before) in ("in", "notin") and len(text) > 2)
        else:
            question, present = WORD_OR_PRODUCT.about(text), stated + self._in_line(text, call)
            present += self._scripted(text, letters[-1], call)
            is_phase = (
                text[0] in LETTERS.imaginary and text[1:].isdigit() and is_letter(following, LETTERS.circle)
            )
            present += features("word", phase=is_phase)
        if self.choices.whether(question, extent(letters), NAME, PRODUCT, present):
            return (_as_word(text, letters),)
        # `xlog(x)` is x times a function.
        for start in range(1, len(text) - 2) if call and len(text) == len(letters) else ():
            if is_known(fold_case(text[start:])):
                return (*letters[:start], _as_word(text[start:], letters[start:]))
        return letters

    def _scripted(self, text: str, last: Item, call: Group | None) -> Features:
        sub, sup = scripts_of(last)
        labelled = len(sub) > _MAX_INDICES or type(only(sub)) is Word
        return features(
            "word",
            labelled_capitals=labelled and call and text.isupper() and len(text) == 2,
            statistic=text in LETTERS.sum_of_squares
            and bool(sub)
            and not sup
            and self.alone.isdisjoint(text[0]),
            doubled=text == text[0].lower() * 2 and bracket(only(sup)) and text[0] not in self.alone,
            transposed=text.isupper()
            and (is_transpose(only(sup)) or is_letter(only(sup), LETTERS.transpose)),
        )

    def _in_script(self, text: str) -> Features:
        one_case = text.islower() or text.isupper()
        return features(
            "word_in_script",
            base=True,
            long=len(text) > _MAX_INDICES,
            short_word=text in LETTERS.short_word and (len(text) > 2 or not one_case),
            alphabet=any(first + second in text for first, second in pairwise(sorted(LETTERS.sure_index))),
            pronounceable=len(text) > 3
            and _sounds_like_word(text)
            and len(self.alone.intersection(text)) < 2,
        )

    def _in_line(self, text: str, call: Group | None) -> Features:
        given = [letter in self.keyed or letter in self.declared for letter in text]
        familiar = all(stated or letter in self.alone for letter, stated in zip(text, given, strict=True))
        strange, one_case = self.alone.isdisjoint(text), text.islower() or text.isupper()
        syllable = len(text) == 3 and strange and _sounds_like_word(text)
        spoken = syllable and text[1] in LETTERS.vowel
        capitals = call is not None and text.isupper() and not familiar
        return features(
            "word",
            base=True,
            short_word=text in LETTERS.short_word or text in LETTERS.small_greek,
            pronounceable=len(text) > 3 and _sounds_like_word(text),
            syllable=spoken,
            odd_syllable=syllable and not spoken,
            known_elsewhere=text in self.elsewhere and (len(text) > 2 or (strange and text.islower())),
            averaged=text.isupper()
            and any(name.endswith(text) and name[0].islower() for name in self.defined),
            beside_partner=text in LETTERS.partnered and len(self.partners) > 1,
            ends_in_digit=text[-1].isdigit(),
            defined=text in self.defined and (len(text) > 2 or one_case),
            differential=_is_differential(text) and any(map(_is_differential, self.defined)),
            increments=_is_differential(text) and strange and len(self.increments) > 1,
            called_syllable=call and not (spoken or familiar) and _is_called_word(text, call),
            called_capitals=capitals and (len(text) > 2 or (strange and call and _is_argument(call))),
            beside_acronyms=len(text) > 2 and text.isupper() and strange and self.acronyms - {text},
            before_function=call and text[1:] in LETTERS.prefix_function and not is_known(fold_case(text)),
            mixed_pair=len(text) == 2 and not one_case and text not in LETTERS.short_word,
            familiar_pair=len(text) == 2 and familiar,
            letters_given=familiar
            and (all(given) or (any(given) and len(text) <= 3))
            and text not in self.keyed,
        )

    def _is_difference(self, run: Run, position: int) -> bool:
        if not _is_increment(run, position, LETTERS.increment):
            return False
        delta, following = spell(run[position : position + 1]).rpartition(":")[2], core(run[position + 1])
        text = _increment_text(run[position : position + 2])
        present = features(
            "difference",
            base=True,
            capital=delta in LETTERS.difference,
            keyed=text in self.keyed,
            defined=text in self.defined,
            varied=_follows_its_letter(run, position) and delta not in self.values,
            corrected_count=position + 2 == len(run) and is_letter(run[-1], LETTERS.corrected_count),
            stands_alone=delta in self.keyed or (delta in self.alone and delta in LETTERS.difference),
            before_call=bracket(at(run, position + 2)) and is_letter(following, LETTERS.differenced_function),
        )
        pair = (run[position], following)
        return self.choices.whether(WORD_OR_PRODUCT.about(show(pair)), extent(pair), NAME, PRODUCT, present)


def _accented_word(item: Item, call: Group | None) -> Item | None:
    r"""`\overrightarrow{GRU}` or `\hat{sd}`."""
    accent = core(item)
    if type(accent) is not Accent or not 1 < len(accent.body) == _word_end(accent.body, 0):
        return None
    if accent.name != "hat" and not (call and len(accent.body) > 2):
        return None
    named = replace(accent, body=(_as_word("".join(map(_piece, accent.body)), accent.body),))
    return replace(item, base=named) if type(item) is Scripted else named


def _is_called_word(text: str, call: Group) -> bool:
    """`sim(u, v)` or `mlp(x)`, but not `xyp(x, y)` or `abf(x)`."""
    is_argument = has(call.body, (",",)) or stem_of(only(call.body)) is not None
    weighs_arguments = set(text[:-1]) <= {stem.base for item in call.body if (stem := stem_of(item))}
    is_function = text[-1] in LETTERS.function or weighs_arguments
    return (
        len(text) == 3
        and text.isalpha()
        and text[1:].islower()
        and is_argument
        and not is_function
        and text not in ascii_lowercase
    )


def _is_argument(group: Group) -> bool:
    """Several things, or another call."""
    return has(group.body, (",",)) or (
        bracket(last_of(group.body)) is not None and not any(map(sign, group.body))
    )


def _is_defined(run: Run, start: int, end: int) -> bool:
    opens = start == 0 or sign(run[start - 1]) in _STARTS_STATEMENT
    return opens and sign(at(run, end + 1 if bracket(at(run, end)) else end)) in DEFINES


def _is_declared(run: Run, position: int) -> bool:
    r"""In a list of letters before `\in`."""
    for after in range(position + 1, min(position + _MAX_DECLARED, len(run)), 2):
        if sign(run[after]) != ",":
            return sign(run[after]) == "in"
    return False


def _is_differential(text: str) -> bool:
    """dW, in a backward pass."""
    return len(text) == 2 and text[0] in LETTERS.differential


def _sounds_like_word(text: str) -> bool:
    text = _DIMENSIONS.sub("", text)
    return len(text) <= _MAX_WORD and bool(_PRONOUNCEABLE.fullmatch(text) or _CAMEL_CASE.fullmatch(text))


def _is_quantity(run: Run, position: int) -> bool:
    r"""The word in `\Delta \mathrm{Acc}`."""
    following = run[position + 1]
    is_value = type(core(following)) is Word and not (
        is_known(word(following)) or bracket(at(run, position + 2))
    )
    return is_value and is_letter(run[position], LETTERS.difference) and not is_prose(core(following))


def _is_increment(run: Run, position: int, letters: Container[str]) -> bool:
    following = at(run, position + 1)
    return (
        is_letter(run[position], letters)
        and following is not None
        and (isinstance(core(following), Letter | Accent) or _is_quantity(run, position))
    )


def _follows_its_letter(run: Run, position: int) -> bool:
    r"""`x + \delta x`, which is seldom (1 + δ) x."""
    is_added = sign(at(run, position - 1)) in ("+", "-") and position > 1
    ends = position + 2 == len(run) or bool(sign(run[position + 2]))
    return (
        is_added
        and ends
        and spell(run[position - 2 : position - 1]) == spell(run[position + 1 : position + 2])
    )


def _increment_text(pair: Run) -> str:
    return "_".join(getattr(core(item), "text", "") for item in pair)


def _difference(delta: Item, item: Item) -> Item:
    assert isinstance(delta, Letter)
    accent = Accent(delta.span.to(core(item).span), delta.text, (core(item),))
    return (
        Scripted(delta.span.to(item.span), accent, item.sub, item.sup) if type(item) is Scripted else accent
    )


def _as_word(text: str, letters: Run) -> Item:
    last = letters[-1]
    base = Word(letters[0].span.to(core(last).span), text)
    return Scripted(extent(letters), base, last.sub, last.sup) if type(last) is Scripted else base


def spelled_out(run: Run) -> str:
    r"""The letters of a key such as `scale` or `\delta N`, as `Words.keyed` holds them."""
    first, last = run[0], core(run[-1])
    if len(run) == 2 and type(first) is Letter and first.text in LETTERS.increment:
        return _increment_text(run)
    if len(run) == 1 and type(last) is Letter:
        return last.text
    pieces = [_piece(item, _font_of(first)) for item in run]
    is_word = all(pieces) and Scripted not in map(type, run[:-1])
    return "".join(pieces) if is_word else ""
