"""`--check FILE.py:NAME`."""

import json
import sys

import pytest

from translator import cli

AFFINE = r"y = W^\top x + b"
MODEL = """\
import sys
from dataclasses import dataclass

from neighbour import product

print("loading", sys.argv[1:])


@dataclass
class Layer:
    sign: "int"

    def __call__(self, x, W, b):
        return product(x, W) + self.sign * b


good, bad = Layer(1), Layer(-1)


def broken(x, W, b):
    return 1 / 0


if __name__ == "__main__":
    raise SystemExit("training")
"""


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "code").mkdir()
    (tmp_path / "code/model.py").write_text(MODEL)
    (tmp_path / "code/neighbour.py").write_text("def product(x, W):\n    return x @ W\n")
    yield lambda *words: (cli.main(words), *capsys.readouterr())
    sys.modules.pop("neighbour", None)


def test_the_file_runs_as_a_script_would_but_for_its_main_block(run):
    path = list(sys.path)
    status, out, err = run(AFFINE, "--check", "code/model.py:good")
    assert (status, err) == (0, "loading []\n") and out.startswith("Layer matches the formula")
    assert sys.path == path


def test_a_mismatch_is_status_3_and_json_carries_it(run):
    status, out, _ = run(AFFINE, "--check", "code/model.py:bad", "--json")
    found = json.loads(out)["check"]
    assert (status, found["ok"], found["verdict"], found["backend"]) == (3, False, "differs", "numpy")
    assert "the sign of b" in found["diagnosis"] and found["arguments"] == {"x": "x", "W": "W", "b": "b"}
    assert list(found["example"]) == ["input", "code", "formula"]


def test_an_equation_of_a_paper(run, tmp_path):
    (tmp_path / "paper.tex").write_text(rf"\begin{{equation}}\label{{eq:layer}} {AFFINE} \end{{equation}}")
    words = ("--file", "paper.tex", "--check", "code/model.py:bad")
    assert run(*words, "--equation", "eq:layer")[0] == 3
    assert run(*words)[0] == 2


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (None, "ZeroDivisionError"),
        ("import absent_module\n", "ModuleNotFoundError"),
        ("def f(:\n", "SyntaxError"),
    ],
)
def test_an_exception_comes_with_the_users_traceback_alone(run, tmp_path, source, words):
    if source:
        (tmp_path / "code/model.py").write_text(source)
    status, out, err = run(AFFINE, "--check", "code/model.py:broken")
    assert status == 1 and "could not be checked" in out and words in err
    assert err.count("File ") == err.count('File "code/model.py"') == 1


@pytest.mark.parametrize(
    ("target", "status", "words"),
    [
        ("code/model.py", 2, "model.py:layer_norm"),
        ("absent.py:f", 1, "cannot read absent.py"),
        ("code/model.py:god", 1, "it defines Layer, good, bad, broken"),
        ("code/model.py:Layer", 1, "a class that needs arguments"),
        ("code/model.py:good.sign", 1, "neither a function nor a module"),
        ("code/neighbour.py:product", 1, "y(x, W, b) to product(x, W)"),
    ],
)
def test_bad_targets(run, target, status, words):
    found, out, err = run(AFFINE, "--check", target)
    assert (found, out) == (status, "") and words in err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_source_is_decoded_as_python_decodes_it(run, tmp_path, encoding):
    declaration = "# coding: latin-1\r\n" if encoding == "latin-1" else ""
    source = declaration + "def f(x, W, b):  # é\r\n    return x @ W + b\r\n"
    (tmp_path / "my model.py").write_bytes(source.encode(encoding))
    assert run(AFFINE, "--check", "my model.py:f")[0] == 0


def test_the_output_does_not_replace_the_code(run, tmp_path):
    assert run(AFFINE, "--check", "code/model.py:good", "-o", "code/model.py")[0] == 2
    assert (tmp_path / "code/model.py").read_text() == MODEL
