"""A surface tree as one short line, written independently of the printer under test."""

import pytest

from translator.diagnostics import TranslationError
from translator.syntax import parse, read_macros, tree


def sketch(latex, preamble=""):
    """Words are quoted, fonts are prefixes, and a group shows its name: `bold:x («a + b»`."""
    return _run(parse(latex, read_macros(preamble)).items)


def refusal(latex, preamble=""):
    with pytest.raises(TranslationError) as caught:
        parse(latex, read_macros(preamble))
    return caught.value.diagnostic


def _run(items):
    return " ".join(map(_item, items))


def _item(item):
    match item:
        case tree.Letter() | tree.Number():
            return f"{item.font}:{item.text}" if item.font else item.text
        case tree.Word():
            return f"'{item.text}'"
        case tree.Sign():
            return item.text
        case tree.Scripted():
            scripts = [f"{mark}{{{_run(run)}}}" for mark, run in (("_", item.sub), ("^", item.sup)) if run]
            return _item(item.base) + "".join(scripts)
        case tree.Group():
            return f"{item.open or 'group'}«{_run(item.body)}»"
        case tree.Accent():
            return f"{item.name}«{_run(item.body)}»"
        case tree.Fraction():
            return f"frac«{_run(item.numerator)} ; {_run(item.denominator)}»"
        case tree.Binomial():
            return f"binom«{_run(item.top)} ; {_run(item.bottom)}»"
        case tree.Root():
            return f"root{_run(item.degree or ())}«{_run(item.body)}»"
        case tree.Brace():
            return f"brace«{_run(item.body)} ; {_run(item.label)}»"
    return f"{item.kind}«{' // '.join(' & '.join(map(_run, row)) for row in item.rows)}»"
