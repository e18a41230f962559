"""The versions of one variable share a Python name wherever their lifetimes allow, and copies disappear.

    h_tm1 = h_0                          h_t = h_0
    for x_t in x:                        for x_t in x:
        h_t = f(h_tm1, x_t)       ->         h_t = f(h_t, x_t)
        h_tm1 = h_t                      return h_t
    h_T = h_tm1
    return h_T

It works on the finished rows of source, so it knows of every use, whichever rule wrote it.
"""

from __future__ import annotations

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from translator.python_trees import module_tree

Rows = list[tuple[str, str]]  # code, and its comment

_NAME_OR_STRING = re.compile(r'"[^"\n]*"|(?<![\w.])[^\W\d]\w*\b(?!=[^=])')


def coalesced(rows: Rows, arguments: set[str]) -> Rows:
    """`arguments` have their values before the first row, and keep their names."""
    source = "\n".join(code for code, _ in rows)
    body = module_tree(source).body
    lifetimes = _Lifetimes(body)
    names = _shared_names(lifetimes, arguments | lifetimes.at_the_start)
    source = _NAME_OR_STRING.sub(lambda found: names.get(found[0], found[0]), source)
    renamed = [(code, comment) for code, (_, comment) in zip(source.split("\n"), rows, strict=True)]
    return list(_without_idle_rows(module_tree(source).body, renamed))


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _pairs(assignment: ast.Assign) -> list[tuple[ast.expr, ast.expr]]:
    """Each target with its value."""
    (target,), value = assignment.targets, assignment.value
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        return list(zip(target.elts, value.elts, strict=True))
    return [(target, value)]


class _Lifetimes:
    """Two names clash if one is assigned while the other has a different value that is still needed."""

    def __init__(self, body: list[ast.stmt]) -> None:
        self.clashes: defaultdict[str, set[str]] = defaultdict(set)
        self.copies: dict[tuple[str, str], int] = {}  # with how many loops each is in
        self.depths: dict[str, int] = {}  # the same, of where each name is given a value that is no copy
        self.mentions = Counter(n.id for one in body for n in ast.walk(one) if isinstance(n, ast.Name))
        self._after_loops: list[set[str]] = []
        self._in_functions: set[str] = set()
        self.at_the_start = self._before(body, set()) | self._in_functions

    def is_an_alias(self, name: str) -> bool:
        """Whether all that is ever assigned to the name is one copy."""
        return name not in self.depths and sum(target == name for target, _ in self.copies) == 1

    def _before(self, body: Sequence[ast.stmt], live: set[str]) -> set[str]:
        """The names that are needed before the statements, given those that are needed after them."""
        for statement in reversed(body):
            if isinstance(statement, ast.Assign):
                live = self._before_assignment(statement, live)
            elif isinstance(statement, ast.If):
                sides = self._before(statement.body, live) | self._before(statement.orelse, live)
                live = sides | _names(statement.test)
            elif isinstance(statement, ast.For | ast.While):
                live = self._before_loop(statement, live)
            elif isinstance(statement, ast.Break):
                live = self._after_loops[-1]
            else:
                if isinstance(statement, ast.FunctionDef):  # It may be called at any later time.
                    self._in_functions |= _names(statement)
                live = live | _names(statement)
        return live

    def _before_assignment(self, assignment: ast.Assign, live: set[str]) -> set[str]:
        targets = _names(assignment.targets[0])
        for target, value in _pairs(assignment):
            alike = set()
            if isinstance(target, ast.Name) and isinstance(value, ast.Name):
                self.copies[target.id, value.id] = len(self._after_loops)
                alike = {value.id} - targets
            else:
                self.depths.update(dict.fromkeys(_names(target), len(self._after_loops)))
            self._clash(_names(target), (live | targets) - alike)
        return (live - targets) | _names(assignment.value)

    def _before_loop(self, loop: ast.For | ast.While, after: set[str]) -> set[str]:
        targets = _names(loop.target) if isinstance(loop, ast.For) else set()
        self._after_loops.append(after)
        at_the_head = after | (_names(loop.test) if isinstance(loop, ast.While) else set())
        # What a step needs from the one before does not grow with more rounds than one.
        at_the_head |= self._before(loop.body, at_the_head) - targets
        self._clash(targets, self._before(loop.body, at_the_head) | targets)
        self._after_loops.pop()
        return at_the_head | (_names(loop.iter) if isinstance(loop, ast.For) else set())

    def _clash(self, assigned: set[str], live: set[str]) -> None:
        for name in assigned:
            for other in live - {name}:
                self.clashes[name].add(other)
                self.clashes[other].add(name)


def _stems(name: str) -> set[str]:
    """x, x_new and x_2 are versions of one variable, and so are h_tm1 and h_T."""
    return {name.rstrip("_"), name.rpartition("_")[0]} - {""}


def _shared_names(lifetimes: _Lifetimes, fixed: set[str]) -> dict[str, str]:
    groups: dict[str, frozenset[str]] = {}
    for target, source in sorted(lifetimes.copies, key=lambda copy: -lifetimes.copies[copy]):
        first, second = (groups.get(name, frozenset([name])) for name in (target, source))
        both = first | second
        kept = both & fixed
        # An argument such as h_0 would be a poor name for what comes after it.
        is_apt = len(kept) < 2 and all(name.rstrip("_") in _stems(other) for name in kept for other in both)
        clash = any(not lifetimes.clashes[name].isdisjoint(second) for name in first)
        is_a_version = not _stems(target).isdisjoint(_stems(source)) or lifetimes.is_an_alias(target)
        is_only_copied = lifetimes.mentions[source] == 2
        if is_apt and (is_a_version or is_only_copied) and not clash:
            groups.update(dict.fromkeys(both, both))

    def preference(name: str) -> tuple[bool, bool, int, int, str]:
        is_the_stem = all(name.rstrip("_") in _stems(other) for other in groups[name])
        return name not in fixed, not is_the_stem, -lifetimes.depths.get(name, -1), len(name), name

    return {name: min(group, key=preference) for name, group in groups.items()}


def _without_idle_rows(body: Sequence[ast.stmt], rows: Rows) -> Iterator[tuple[str, str]]:
    """The rows of these statements, without `x = x`, or an `else` that held nothing more."""
    for statement in body:
        code, comment = rows[statement.lineno - 1]
        indent = code[: statement.col_offset]
        if isinstance(statement, ast.Assign):
            yield from ((indent + line, comment) for line in _assignments(statement, code))
        elif isinstance(statement, ast.If | ast.For | ast.While):
            yield code, comment
            yield from list(_without_idle_rows(statement.body, rows)) or [(f"{indent}    pass", "")]
            if otherwise := list(_without_idle_rows(statement.orelse, rows)):
                yield from [(f"{indent}else:", ""), *otherwise]
        elif isinstance(statement, ast.FunctionDef):
            yield from [*rows[statement.lineno - 1 : statement.end_lineno], ("", "")]
        else:
            yield code, comment


def _assignments(assignment: ast.Assign, code: str) -> list[str]:
    """Assignments that happen at once are written one by one, if that changes nothing."""

    def text(node: ast.expr) -> str:
        return code.encode()[node.col_offset : node.end_col_offset].decode()

    pairs = [(target, value) for target, value in _pairs(assignment) if text(target) != text(value)]
    if len(_pairs(assignment)) == 1:
        return [code.lstrip()] * len(pairs)
    lines = []
    while pairs:
        free = [
            pair
            for pair in pairs
            if all(text(pair[0]) not in _names(other[1]) for other in pairs if other is not pair)
        ]
        together = free[:1] or pairs
        lines.append(" = ".join(", ".join(text(pair[side]) for pair in together) for side in (0, 1)))
        pairs = [pair for pair in pairs if pair not in together]
    return lines
