"""The grammar, its stored tables, and the tables of commands."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from lark.exceptions import GrammarError

from translator.diagnostics import TranslationError
from translator.syntax import commands, parse, tables, to_latex
from translator.syntax.builder import Builder
from translator.syntax.vocabulary import BUILT_IN

GRAMMAR = (Path(__file__).parents[2] / "grammar/latex.lark").read_text(encoding="utf-8")


def test_the_grammar_has_no_conflicts_and_its_stored_tables_are_current():
    refresh = "run: python -m translator.syntax.refresh"
    assert tables.compile_grammar(GRAMMAR) == tables.stored_tables(), refresh


@pytest.mark.parametrize("rule", ["%extend atom: atom LETTER", "%extend item: LETTER"])
def test_a_conflict_would_be_refused(rule):
    with pytest.raises(GrammarError, match=r"Shift/Reduce|Reduce/Reduce"):
        tables.compile_grammar(f"{GRAMMAR}\n{rule}\n")


def test_refreshing_writes_the_stored_tables(monkeypatch):
    written = {}
    monkeypatch.setattr(Path, "write_text", lambda path, text, encoding: written.update({path: text}))
    runpy.run_module("translator.syntax.refresh", run_name="__main__")
    ((path, text),) = written.items()
    assert (path.name, text) == ("tables.json", path.read_text(encoding="utf-8"))


def test_rules_and_builders_match():
    builders = {name for name in vars(Builder) if not name.startswith("_")}
    assert {rule.builder for rule in tables.stored_tables().rules} - {""} == builders


def test_parsing_does_not_import_lark():
    script = "import sys, translator.syntax as s; s.parse('x'); sys.exit('lark' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_every_built_in_command_is_read_or_refused_by_name():
    def code(command):
        try:
            parse(f"a {command}{{x}}{{y}}{{z}} b")
        except TranslationError as failure:
            return failure.diagnostic.code

    assert [command for command in sorted(BUILT_IN) if code(command) == "unknown-command"] == []


def test_every_sign_prints_as_a_spelling_of_itself():
    for spelling, name in commands.SIGNS.items():
        items = parse(f"aa {spelling} b = c").items
        assert items[2].text == parse(to_latex(items)).items[2].text == name
