"""The examples in the README and the manual run, and say the truth."""

import math
import re
import runpy
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg
import scipy.special
import scipy.stats
import torch

import translator
from translator import limits
from translator.diagnostics import ASSUMPTION, ERROR_CODES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LIBRARIES = {
    "np": np,
    "math": math,
    "scipy": scipy,
    "expit": scipy.special.expit,
    "softmax": scipy.special.softmax,
}
# Unequal, so that a wrong axis cannot pass. Later axes are shorter, so that least squares has one answer.
LENGTHS = (7, 5, 4, 3, 6, 2, 8, 9)


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


EXAMPLES = [
    tuple(part.strip() for part in line.split("⇒"))
    for page in PAGES
    for block in blocks(text_of(page), "examples")
    for line in block.splitlines()
]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in text_of(page)], ids=lambda page: page.name
)
def test_python_examples_run(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    namespace = {"__name__": "__main__"}
    for block in blocks(text_of(page), "python"):
        exec(compile(block, page.name, "exec"), namespace)
    assert len(namespace) > 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", text_of(page), flags=re.DOTALL)
    targets = [target for target in re.findall(r"\]\(([^)#]+)", prose) if "://" not in target]
    assert [target for target in targets if not (page.parent / target).exists()] == []


def draw(formula, rng):
    lengths = {}

    def length(size):
        for name in re.findall(r"[A-Za-z]\w*", str(size)):
            lengths.setdefault(name, LENGTHS[len(lengths)])
        return eval(str(size), {}, lengths)

    values = {}
    for symbol in formula.inputs:
        shape = tuple(map(length, symbol.shape)) if symbol.shape != ("rows", "columns") else (3, 4)
        if symbol.role == "index":
            values[symbol.name] = 1
        elif "mask" in symbol.reason:
            values[symbol.name] = rng.random(shape) < 0.5
        elif re.search(rf"_{{\w+, {symbol.name}_", formula.code()):
            values[symbol.name] = rng.integers(3, size=shape)
        else:
            values[symbol.name] = rng.uniform(0.5, 2, size=shape) if shape else float(rng.uniform(0.5, 2))
    return values


def call(function, values, backend):
    convert = torch.from_numpy if backend == "torch" else np.array
    return np.asarray(
        function(**{k: convert(v) if isinstance(v, np.ndarray) else v for k, v in values.items()})
    )


@pytest.mark.parametrize("backend", ["numpy", "torch"])
@pytest.mark.parametrize(("latex", "reference"), EXAMPLES)
def test_notation_examples(latex, reference, backend):
    formula = translator.translate(latex)
    function, rng = formula.compile(backend), np.random.default_rng(0)
    first = draw(formula, rng)
    data = [symbol.name for symbol in formula.inputs if symbol.role == "data"]
    samples = [
        first | {name: value for name, value in draw(formula, rng).items() if name in data} for _ in range(3)
    ]
    expected = [np.asarray(eval(reference, LIBRARIES | sample)) * 1.0 for sample in samples]
    np.testing.assert_allclose(call(function, samples[0], backend), expected[0], rtol=1e-7, atol=1e-12)
    if data:
        batch = first | {name: np.stack([sample[name] for sample in samples]) for name in data}
        result = call(function, batch, backend)
        assert result.shape == (3, *expected[0].shape)
        np.testing.assert_allclose(result, np.stack(expected), rtol=1e-7, atol=1e-12)


def table(text, heading):
    section = text.split(f"## {heading}\n")[1].split("\n## ")[0]
    return [
        [cell.strip() for cell in row.split("|")[1:-1]] for row in re.findall(r"^\|.*", section, re.MULTILINE)
    ][2:]


def test_every_code_is_listed_and_its_example_raises_it():
    rows = table(text_of("docs/errors.md"), "Codes")
    assert [code.strip("`") for code, _, _ in rows] == [*ERROR_CODES, ASSUMPTION]
    for code, _, example in (row for row in rows if row[2]):
        with pytest.raises(translator.TranslationError) as caught:
            translator.translate(example.strip("`")).code()
        assert caught.value.diagnostic.code == code.strip("`")


def test_the_sample_error_is_word_for_word():
    (shown,) = blocks(text_of("docs/errors.md"), "text")
    with pytest.raises(translator.TranslationError) as caught:
        translator.translate(shown.splitlines()[1].strip())
    assert f"{caught.value}\n" == shown


def test_the_limits_are_those_of_the_code():
    stated = [
        int(match[0].replace(",", ""))
        for _, value in table(text_of("docs/errors.md"), "Limits")
        if (match := re.match(r"[\d,]+\b", value))
    ]
    names = "CHARACTERS DEPTH EXPANDED_TOKENS TERMS TERM_DEPTH SCRIPT_PIECES ATTEMPTS TABLE_ROWS"
    assert stated == [getattr(limits, f"MAX_{name}") for name in names.split()]


@pytest.mark.parametrize(("latex", "name"), re.findall(r"`([^`]+)` → `(\w+)`", text_of("docs/api.md")))
def test_names(latex, name):
    formula = translator.translate(latex if "=" in latex else f"2 {latex}")
    assert formula.symbols[0].name == name


def test_the_readme_shows_the_code_that_is_generated():
    (shown,) = blocks(text_of("README.md"), "py")
    (command,) = re.findall(
        r"^\$ tex2tensor '(.*)' --backend torch --no-checks$", text_of("README.md"), re.MULTILINE
    )
    assert shown in translator.translate(command).code("torch", checks=False)


def test_the_demo_runs(capsys):
    runpy.run_path(str(ROOT / "examples/demo.py"))
    assert "parameter" in capsys.readouterr().out
