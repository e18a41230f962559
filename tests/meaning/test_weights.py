"""Letters and costs stand in the weights file, and nowhere else."""

import ast
import re
from pathlib import Path

import pytest

from translator.meaning.choices.weights import FILE, LETTERS, WEIGHTS, entries

ROOT = Path(FILE).parents[1]
TREES = {
    str(path.relative_to(ROOT)): ast.parse(path.read_text(encoding="utf-8")) for path in ROOT.rglob("*.py")
}
NODES = [node for tree in TREES.values() for node in ast.walk(tree)]
ENTRIES = list(entries(FILE.read_text(encoding="utf-8")))
SPELLS_NAMES = "vocabulary/names.py"  # its letters are those of Python names
IR_FUNCTIONS = {"beta", "gamma"}


def letters_in(tree):
    docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    parts = {id(part) for node in ast.walk(tree) if isinstance(node, ast.JoinedStr) for part in node.values}
    for node in ast.walk(tree):
        if (
            isinstance(node, ast.Constant)
            and isinstance(node.value, str)
            and id(node) not in docstrings | parts
        ):
            words = node.value.split()
            if words and all(re.fullmatch("[A-Za-z]", w) or w in LETTERS.named - IR_FUNCTIONS for w in words):
                yield node
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In | ast.NotIn):
            among = node.comparators[0]
            if isinstance(among, ast.Constant) and among.value.isalpha():  # as in `letter in "ijk"`
                yield among


def costs_in(tree):
    """Whole numbers beyond the small ones that count things, unless a constant names a limit or a unit."""
    limits = (
        n
        for n in tree.body
        if isinstance(n, ast.Assign)
        and re.search("MAX|RANKS|CHAR|PER_CENT|HALF_TURN", ast.unparse(n.targets))
    )
    named = {id(node) for limit in limits for node in ast.walk(limit)}
    for node in ast.walk(tree):
        if (
            isinstance(node, ast.Constant)
            and type(node.value) is int
            and node.value > 3
            and id(node) not in named
        ):
            yield node


@pytest.mark.parametrize("find", [letters_in, costs_in])
def test_none_is_in_the_code(find):
    files = {name: tree for name, tree in TREES.items() if name != SPELLS_NAMES}
    assert [f"{name}:{node.lineno}" for name, tree in files.items() for node in find(tree)] == []


def test_planted_ones_are_found():
    tree = ast.parse('cost = 15 if name.base in ("x", "theta") or name.sub in "ijk" else 0')
    assert sorted(node.value for node in letters_in(tree)) == ["ijk", "theta", "x"]
    assert [node.value for node in costs_in(tree)] == [15]


def test_every_line_says_what_it_means():
    assert [entry.key for entry in ENTRIES if not entry.meaning] == []
    assert len({(entry.section, entry.key) for entry in ENTRIES}) == len(ENTRIES)


def test_the_code_and_the_file_have_the_same_lists():
    used = {n.attr for n in NODES if isinstance(n, ast.Attribute) and getattr(n.value, "id", "") == "LETTERS"}
    included = {item[1:] for entry in ENTRIES for item in entry.written if item.startswith("@")}
    assert used | included == set(vars(LETTERS))


def test_the_code_and_the_file_have_the_same_features():
    calls = (n for n in NODES if isinstance(n, ast.Call) and getattr(n.func, "id", "") == "features")
    used = {f"{call.args[0].value}.{keyword.arg}" for call in calls for keyword in call.keywords}
    sections = "|".join({entry.section for entry in ENTRIES} - {"face"})
    texts = (node.value for node in NODES if isinstance(node, ast.Constant) and isinstance(node.value, str))
    used |= {text for text in texts if re.fullmatch(rf"({sections})\.\w+", text)}
    assert used == {name for name in WEIGHTS if not name.startswith("face.")}
