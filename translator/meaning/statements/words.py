r"""Letters set side by side: one name (`lrate`, `step\_num`, `\Delta W`) or a product (`BAx`)."""

from __future__ import annotations

import re
from collections.abc import Container
from dataclasses import dataclass, field

from translator.meaning.vocabulary.conventions import SHORT_WORDS, SMALL_GREEK
from translator.meaning.vocabulary.known import OPERATORS, is_known
from translator.meaning.vocabulary.readings import Readings
from translator.meaning.vocabulary.surface import (
    LEAVES,
    at,
    bracket,
    core,
    extent,
    fold_case,
    rebuild,
    runs_in,
    sign,
    spell,
    word,
)
from translator.syntax.tree import Accent, Item, Letter, Number, Run, Scripted, Word

_PRONOUNCEABLE = re.compile(r"[A-Za-z][a-z]*[aeiou][a-z]+|[AEIOUaeiou][a-z]+|[A-Za-z][a-z]+[aeiouy]")
_CAMEL_CASE = re.compile(r"[A-Z]*([A-Z][a-z]{2,})+[A-Z]*[a-z]?")
_DEFINES = ("=", ":=", "leftarrow", "approx")
_STARTS_STATEMENT = ("break", "display", "gap", "where", "and", "with", ",", ";")


def _piece(item: Item | None) -> str:
    """What an item would add to a word."""
    base = item and core(item)
    if type(base) is Letter:
        return base.text if len(base.text) == 1 and not base.font else ""
    if type(base) is Number:
        return base.text if base.text.isdigit() else ""
    return "_" if sign(base) == "_" else ""


def _word_end(run: Run, start: int) -> int:
    end = start + 1
    while end < len(run) and type(run[end - 1]) is not Scripted and _piece(run[end]):
        if not (getattr(core(run[end]), "tight", False) or sign(core(run[end])) == "_"):
            break
        end += 1
    return end


def _starts_word(item: Item) -> bool:
    return type(item) is Letter and len(item.text) == 1 and not item.font


@dataclass
class Words:
    """`keyed` are the spellings that the options name: each is one symbol."""

    readings: Readings
    keyed: Container[str]
    alone: set[str] = field(default_factory=set)
    defined: set[str] = field(default_factory=set)

    def survey(self, run: Run, top: bool = True) -> None:
        position = 0
        while position < len(run):
            item = run[position]
            end = _word_end(run, position) if _starts_word(item) else position + 1
            base = core(item)
            if end > position + 1:
                opens = position == 0 or sign(run[position - 1]) in _STARTS_STATEMENT
                after = end + bool(bracket(at(run, end)))
                if top and opens and sign(at(run, after)) in _DEFINES:
                    self.defined.add("".join(map(_piece, run[position:end])))
            elif type(base) is Letter and (base.text != "Delta" or not _takes_delta(run, position)):
                self.alone.add(base.text)
            group = bracket(at(run, end)) if word(item) == "exp" else None
            if group and spell(group.body[:1]) == "Delta" and len(group.body) == 2:
                self.alone.add("Delta")  # a step size, as in exp(ΔA)
            if not isinstance(run[end - 1], LEAVES):
                last = run[end - 1]
                for inner in runs_in(last)[2 * (type(last) is Scripted and type(last.base) is Letter) :]:
                    self.survey(inner, top=False)
            position = end

    def join(self, run: Run, script: bool = False) -> Run:
        joined: list[Item] = []
        position = 0
        while position < len(run):
            item = run[position]
            end = _word_end(run, position) if _starts_word(item) else position + 1
            if end > position + 1:
                joined += map(self._inside, self._letters(run[position:end], at(run, end), script))
            elif self._is_difference(run, position):
                end += 1
                joined.append(self._inside(_difference(item, run[position + 1])))
            else:
                joined.append(self._inside(item))
            position = end
        return tuple(joined)

    def _inside(self, item: Item) -> Item:
        if type(item) is Scripted:
            base = rebuild(item.base, self.join)
            power = type(base) is not Letter or base.text == "e"
            sub, sup = item.sub and self.join(item.sub, True), item.sup and self.join(item.sup, not power)
            return Scripted(item.span, base, sub, sup)
        return rebuild(item, self.join)

    def _letters(self, letters: Run, following: Item | None, script: bool) -> Run:
        text = "".join(map(_piece, letters))
        called = bracket(following, ("(", "[", "{")) is not None
        prefixed = (
            called and not is_known(fold_case(text)) and text[1:] in OPERATORS and text not in self.keyed
        )
        if not prefixed and self._is_word(text, letters, called, script):
            return (_as_word(text, letters),)
        if called and len(text) == len(letters):
            for start in range(1, len(text) - 2):
                if is_known(fold_case(text[start:])):
                    return (*letters[:start], _as_word(text[start:], letters[start:]))
        return letters

    def _is_word(self, text: str, letters: Run, called: bool, script: bool) -> bool:
        if text in self.keyed or "_" in text or (is_known(fold_case(text)) and (called or len(text) > 2)):
            return True
        if script:
            if text in SHORT_WORDS:
                return len(text) > 2 or not (text.islower() or text.isupper())
            return len(text) > 3 and _sounds_like_word(text) and sum(c in self.alone for c in set(text)) < 2
        if any(letter in self.keyed for letter in text) and all(
            c in self.alone or c in self.keyed for c in text
        ):
            return len(text) > 3 and _sounds_like_word(text)
        if (
            len(text) == 2
            and text[0] == "d"
            and any(len(name) == 2 and name[0] == "d" for name in self.defined)
        ):
            return True  # dW, in a backward pass
        familiar = all(letter in self.alone for letter in text)
        if text in SMALL_GREEK or text in SHORT_WORDS:
            return not familiar or len(text) > 2
        if text[-1].isdigit() or (len(text) > 3 and _sounds_like_word(text)):
            return True
        if text in self.defined:
            return len(text) > 2 or text.isupper() or text.islower()
        if familiar or len(text) < 3:
            return False
        if called and text.isupper():
            costs = {"one name": 0, "a product": 30}
        elif _sounds_like_word(text) and not any(letter in self.alone for letter in text):
            costs = (
                {"one name": 0, "a product": 15} if text[1] in "aeiou" else {"a product": 0, "one name": 25}
            )
        else:
            return False
        return self.readings.ask(f"the letters {text}", costs, extent(letters)) == "one name"

    def _is_difference(self, run: Run, position: int) -> bool:
        item = run[position]
        if type(item) is not Letter or item.text not in ("Delta", "delta") or not _takes_delta(run, position):
            return False
        following = core(run[position + 1])
        if f"{item.text}_{getattr(following, 'text', '')}" in self.keyed:
            return True
        if item.text in self.keyed or (bracket(at(run, position + 2)) and spell((following,)) in ("f", "g")):
            return False
        if item.text == "delta":  # a correction to a count, as in N - δN
            return spell(run[position + 1 :]) == "N"
        return "Delta" not in self.alone


def _sounds_like_word(text: str) -> bool:
    return bool(_PRONOUNCEABLE.fullmatch(text) or _CAMEL_CASE.fullmatch(text))


def _takes_delta(run: Run, position: int) -> bool:
    following = at(run, position + 1)
    return (
        type(run[position]) is Letter
        and following is not None
        and isinstance(core(following), Letter | Accent)
    )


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
    if len(run) == 2 and type(first) is Letter and first.text in ("Delta", "delta"):
        return f"{first.text}_{getattr(last, 'text', '')}"
    if len(run) == 1 and type(last) is Letter:
        return last.text
    return "".join(map(_piece, run)) if all(map(_piece, run)) and Scripted not in map(type, run[:-1]) else ""
