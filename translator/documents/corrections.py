"""Which entries of a settings file are for which equation. One that is for none is an error."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from difflib import get_close_matches

from translator.diagnostics import TranslationError
from translator.documents.equation import Source, has_symbol
from translator.documents.outline import outline
from translator.documents.settings import KEYS, Entry, Path, Reach, Settings, with_entries
from translator.formula import Formula
from translator.meaning import Options
from translator.syntax import Macros

Translate = Callable[[Options], Formula]

_FAULTS_OF_AN_OPTION = ("unknown-key", "bad-option")


class Corrections:
    def __init__(self, settings: Settings, sources: Sequence[Source]) -> None:
        self._settings = settings
        self._unused = [entry for entry in settings.general if entry.subject is not None]
        self._own: dict[Source, list[Entry]] = {}
        names: set[str] = set()
        for path, entries in settings.particular.items():
            self._own.setdefault(self._find(path, sources), []).extend(entries)
            for entry in (entry for entry in entries if entry.key == "name"):
                if entry.value in names:
                    raise settings.error(entry.path, "bad-option", f"two functions are named {entry.value}")
                names.add(entry.value)

    def own(self, source: Source) -> list[Entry]:
        return self._own.get(source, [])

    def options(self, latex: str, macros: Macros, translate: Translate, own: list[Entry]) -> Options:
        """The options for one formula. Raises TranslationError if it lacks what one of its `own` names."""
        general = [entry for entry in self._settings.general if entry.subject is None]
        offered = [entry for entry in self._settings.general if entry.subject is not None]
        lenient = [entry for entry in own if entry.key != "strict"]
        if offered:
            mentions = outline(latex, macros).mentions
            base = _attempt(translate, lenient)
            taken = [
                entry for entry in offered if self._is_for(entry, base, lenient, translate, mentions, macros)
            ]
            self._unused = [entry for entry in self._unused if entry not in taken]
            # An equation's own list of results replaces the general one.
            general += [
                e for e in taken if KEYS[e.key].container is not list or all(o.key != e.key for o in own)
            ]
        if own:
            self._check(lenient, translate)
        return with_entries(Options(), [*general, *own])

    def refuse_unused(self) -> None:
        for entry in self._unused:
            verb = "raises the question" if KEYS[entry.key].reach is Reach.QUESTIONS else "has the symbol"
            message = f"no equation that can be translated {verb} {entry.subject}"
            raise self._settings.error(entry.path, "unknown-key", message, "--explain lists what each has")

    def _is_for(
        self,
        entry: Entry,
        base: Formula | TranslationError,
        own: list[Entry],
        translate: Translate,
        mentions: frozenset[str],
        macros: Macros,
    ) -> bool:
        """Trying it tells, but takes a translation, so it is tried only where its subject may be."""
        assert entry.subject is not None
        words = entry.subject.split() if KEYS[entry.key].reach is Reach.QUESTIONS else [entry.subject]
        mentioned = not mentions.isdisjoint(outline(words[-1] if words else "", macros).mentions)
        if not (mentioned or isinstance(base, TranslationError) or _has(base, entry.subject)):
            return False
        tried = _attempt(translate, [entry, *own])
        if isinstance(tried, Formula):
            return True
        fault = tried.diagnostic
        is_its_own = isinstance(base, Formula) or fault != base.diagnostic
        if fault.code == "bad-option" and is_its_own:
            raise self._settings.blamed(entry, fault)
        return is_its_own and fault.code != "unknown-key"

    def _check(self, own: list[Entry], translate: Translate) -> None:
        """The entry at fault is the one without which that error goes."""
        failure = _attempt(translate, own)
        if isinstance(failure, Formula) or failure.diagnostic.code not in _FAULTS_OF_AN_OPTION:
            return
        for entry in own:
            without = _attempt(translate, [other for other in own if other is not entry])
            if isinstance(without, Formula) or without.diagnostic != failure.diagnostic:
                raise self._settings.blamed(entry, failure.diagnostic)

    def _find(self, path: Path, sources: Sequence[Source]) -> Source:
        table, wanted = path
        backwards = sources[::-1]
        known = {
            str(source.number): source for source in backwards if source.is_box == (table == "algorithms")
        }
        known |= {label: source for source in backwards for label in source.math.labels}
        if wanted in known:
            return known[wanted]
        close = [] if wanted.isdigit() else get_close_matches(wanted, known, n=1)
        advice = f"did you mean {close[0]}?" if close else "--list shows those that it has"
        raise self._settings.error(path, "unknown-key", f"the paper has no {table[:-1]} {wanted}", advice)


def _attempt(translate: Translate, entries: list[Entry]) -> Formula | TranslationError:
    try:
        return translate(with_entries(Options(), entries))
    except TranslationError as failure:
        return failure


def _has(formula: Formula, subject: str) -> bool:
    return has_symbol(formula, subject) or any(guess.question == subject for guess in formula.assumptions)
