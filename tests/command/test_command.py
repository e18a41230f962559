import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from translator import cli
from translator.command import running, terminal

ROOT = Path(__file__).parents[2]
AFFINE = r"y = W^\top x + b"
PAPER = str(ROOT / "examples/paper/main.tex")


class Done(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run_command(*words, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            status = cli.main(words)
        except SystemExit as stop:
            status = stop.code
        return Done(status, *capsys.readouterr())

    return run_command


def define(source, name):
    namespace = {"__name__": "generated"}
    exec(source, namespace)
    return namespace[name]


def test_code_is_all_that_goes_to_standard_output(run):
    done = run(AFFINE, "--name", "layer")
    assert (done.status, done.err) == (0, "")
    assert define(done.out, "layer")(x=np.ones(4), W=np.ones((4, 3)), b=np.ones(3)).tolist() == [5, 5, 5]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_standard_input(run, encoding):
    assert run(stdin="y = γ x\r\n".encode(encoding)) == run("y = γ x")


@pytest.mark.parametrize(
    ("formula", "value"), [("-x", -2), ("-2x", -4), (r"-\frac{x}{2}", -1), ("-x + 1", -1)]
)
def test_a_formula_may_begin_with_a_minus_sign(run, formula, value):
    for words in ([formula, "--name", "f"], ["--name", "f", formula], ["--name=f", "--", formula]):
        assert define(run(*words).out, "f")(x=2.0) == value


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("m n", ["m", "n"]),
        ("3 4", [3, 4]),
        ("(3, n)", [3, "n"]),
        ("3x4", [3, 4]),
        ("5,", [5]),
        ("", []),
        ("()", []),
    ],
)
def test_spellings_of_a_shape(run, text, shape):
    symbols = json.loads(run("y = 2 a", "--shape", f"a={text}", "--json").out)["symbols"]
    assert symbols[0]["shape"] == shape


def test_options_reach_the_translation(run):
    Path("macros.tex").write_text(r"\newcommand{\k}{3}")
    words = (
        r"h = \k W x \\ y = 2 h",
        "--macros",
        "macros.tex",
        "--role",
        "W=data",
        "--return",
        "h",
        "--json",
    )
    result = json.loads(run(*words).out)
    assert (result["version"], result["outputs"]) == (1, ["h"])
    assert {s["name"]: s["role"] for s in result["symbols"]}["W"] == "data"
    assert "class " in run(AFFINE, "--module").out
    assert "ValueError" in run(AFFINE).out and "ValueError" not in run(AFFINE, "--no-checks").out
    assert "solve" in run("A^{-1} b").out and "solve" not in run("A^{-1} b", "--no-optimize").out


def test_an_assumption_is_stated_and_can_be_settled_or_refused(run):
    gelu = r"\mathrm{GELU}(x)"
    assert "warning[assumption]" in run(gelu).err and run(gelu, "--strict").status == 1
    (guess,) = json.loads(run(gelu, "--json").out)["assumptions"]
    settled = run(gelu, "--strict", "--reading", f"{guess['question']}={guess['choices'][-1]}")
    assert (settled.status, settled.err) == (0, "")


def test_what_only_the_optimizer_assumes_is_reported_too(run):
    rule = r"\theta_{t+1} = \theta_t - \frac{\eta}{\sqrt{t}} g_t"
    assert "divide by zero" in run(rule, "--optimizer").err
    (guess,) = json.loads(run(rule, "--optimizer", "--json").out)["assumptions"]
    assert "divide by zero" in guess["message"]


def test_help_can_be_pasted_back_into_the_shell(run):
    advice = re.search(r"--reading '[^']*'", run(r"a \cdot b").err)[0]
    done = run(r"a \cdot b", *shlex.split(advice), "--name", "f")
    assert define(done.out, "f")(np.full(2, 2.0), np.full(2, 3.0)).tolist() == [6, 6]


def test_an_error_as_text_and_as_json(run):
    done = run(r"y = \alhpa x")
    assert (done.status, done.out) == (1, "") and "^^^^^^" in done.err and "\x1b" not in done.err
    error = json.loads(run(r"y = \alhpa x", "--json").out)["error"]
    assert (error["code"], error["start"], error["end"]) == ("unknown-command", 4, 10)


@pytest.mark.parametrize(("no_colour", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(run, monkeypatch, no_colour, coloured):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_colour)
    assert ("\x1b[" in run(r"\frac{a").err) == coloured


def test_progress_on_a_terminal_only(run, monkeypatch):
    monkeypatch.setattr(terminal, "_PATIENCE", 0)
    monkeypatch.setenv("TERM", "xterm")
    assert "\r" not in run("--file", PAPER).err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "\requation 1 of 7" in run("--file", PAPER).err


@pytest.mark.parametrize(
    "words",
    [
        [AFFINE, "--backend", "fortran"],
        [AFFINE, "--shape", "W"],
        [AFFINE, "--role", "W=weight"],
        [AFFINE, "--module", "--backend", "jax"],
        [AFFINE, "--list"],
        ["--explian"],
        ["y", "=", "x"],
        ["paper.tex"],
        ["--file", PAPER, "--list", "--equation", "1"],
        ["--file", PAPER, "--shape", "W=m n"],
    ],
)
def test_bad_usage(run, words):
    done = run(*words)
    assert (done.status, done.out) == (2, "") and done.err.startswith("tex2tensor: ")


def test_an_output_file_is_replaced_whole_or_not_at_all(run):
    target = Path("out.py")
    target.write_text("kept")
    target.chmod(0o640)
    assert run(r"\frac{a}{", "-o", "out.py", "--json").status == 1 and target.read_text() == "kept"
    assert run(AFFINE, "-o", "out.py") == (0, "", "") and target.read_text() == run(AFFINE).out
    assert (os.listdir(), target.stat().st_mode & 0o777) == (["out.py"], 0o640)
    assert "cannot write absent/out.py" in run(AFFINE, "-o", "absent/out.py").err


def test_a_paper_is_never_overwritten(run):
    Path("a.md").write_text("$$y = 2 x$$")
    assert run("--file", "a.md", "-o", "./a.md").status == 2 and Path("a.md").read_text() == "$$y = 2 x$$"


def test_an_example_shows_which_axes_are_batch(run):
    result = json.loads(run(r"y = \|x\|^2", "--example", "x=8 3 5", "--batch-axes", "1", "--json").out)
    assert result["symbols"][0]["rank"] == 2 and isinstance(result["readings"], dict)
    assert run("y = 2 x", "--example", "x=n").status == 2


def test_a_fault_of_ours_shows_no_traceback(run, monkeypatch):
    monkeypatch.setattr(running, "translate_in_context", lambda *_: 1 / 0)
    done = run(AFFINE, "--json")
    assert done.status == 1 and done.err.startswith("error[internal]: tex2tensor failed (ZeroDivisionError")
    assert json.loads(done.out)["error"]["code"] == "internal"


@pytest.mark.parametrize(
    "outputs",
    [
        ["-o", "paper/main.tex"],
        ["--html", "paper/../paper/model.tex"],
        ["-o", "link.py"],
        ["--html", "new.html", "-o", "notes.toml"],
        ["-o", "new.html", "--html", "./new.html"],
    ],
)
def test_no_output_replaces_the_paper_its_settings_or_the_other_output(run, outputs):
    shutil.copytree(ROOT / "examples/paper", "paper")
    Path("notes.toml").write_text("strict = false")
    Path("link.py").symlink_to("paper/model.tex")

    def contents():
        return {path: path.read_bytes() for path in Path().rglob("*.*")}

    before = contents()
    assert run("--file", "paper", "--settings", "notes.toml", *outputs).status == 2
    assert contents() == before


def test_kinds_and_boxes_are_listed_and_derivations_can_be_left_out(run):
    Path("a.tex").write_text(
        r"""\begin{proof} \[ u = 3 v \] \end{proof} \section{Model} \[ y = 2 x \] \[ a \le b \]
        \begin{algorithm} \caption{A} \label{alg:a} \begin{verbatim} x = 1 \end{verbatim} \end{algorithm}"""
    )
    rows = [line.split() for line in run("--file", "a.tex", "--list").out.splitlines()[1:]]
    assert [(row[0], row[3]) for row in rows] == [
        ("1", "derivation"),
        ("2", "definition"),
        ("3", "statement"),
        ("A1", "definition"),
    ]
    whole = json.loads(run("--file", "a.tex", "--json").out)
    assert [e["kind"] for e in whole["equations"]] == ["derivation", "definition", "statement"]
    assert [(box["label"], box["line"]) for box in whole["algorithms"]] == [("alg:a", 2)]
    assert re.findall(r"^(def \w|# Deriv)", whole["code"], re.M)[:3] == ["def y", "# Deriv", "def u"]
    kept = run("--file", "a.tex", "--definitions")
    assert "def y(" in kept.out and "def u(" not in kept.out and "1 derivation left out" in kept.err
    for key in ("alg:a", "1", "A1"):
        assert "code listing" in run("--file", "a.tex", "--algorithm", key).err
    assert "choose it with --algorithm" in run("--file", "a.tex", "--equation", "alg:a").err


def test_settings_hold_for_one_equation_too_and_its_flags_win(run):
    Path("notes.toml").write_text("[equations.'eq:pool']\nname = 'attend'")
    chosen = ("--file", PAPER, "--settings", "notes.toml", "--equation", "eq:pool")
    assert "def attend(" in run(*chosen).out and "def other(" in run(*chosen, "--name", "other").out


@pytest.mark.parametrize("stderr", ["os.close(2)", "r, w = os.pipe(); os.close(r); os.dup2(w, 2)"])
def test_a_closed_standard_error_loses_only_the_warnings(stderr):
    start = "os.execv(sys.executable, [sys.executable, '-m', 'translator', 'GELU(x)'])"
    done = subprocess.run(
        [sys.executable, "-c", f"import os, sys; {stderr}; {start}"], stdout=subprocess.PIPE
    )
    assert done.returncode == 0 and done.stdout.startswith(b"import") and b"warning" not in done.stdout


def test_an_interrupt_during_start_up_shows_no_traceback():
    script = """if True:
        import sys
        class Interrupt:
            def find_spec(self, name, *_):
                if name == "translator.syntax":
                    raise KeyboardInterrupt
        sys.meta_path.insert(0, Interrupt())
        from translator.cli import main
        sys.exit(main(["y = 2 x"]))"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")


def test_one_equation_by_label_number_or_name(run):
    row = next(line for line in run("--file", PAPER, "--list").out.splitlines() if "eq:pool" in line)
    assert row.split()[:3] == ["5", "model.tex:33", "eq:pool"]
    first, *others = (run("--file", PAPER, "--equation", key) for key in ("eq:pool", "5", "pool"))
    assert "def pool(" in first.out and others == [first, first]
    assert "did you mean eq:pool?" in run("--file", PAPER, "--equation", "eq:poll").err
    refused = run("--file", PAPER, "--equation", "eq:bound")
    assert refused.status == 1 and "main.tex:30" in refused.err


def test_a_formula_in_a_papers_context(run):
    result = json.loads(run(r"\Gate(\vect{x})", "--file", PAPER, "--json").out)
    assert set(result["inputs"]) == {"x", "U", "V"}


def test_a_whole_paper(run):
    done = run("--file", PAPER, "-o", "model.py", "--html", "report.html")
    assert done == (0, "", "6 of 7 equations translated\n")
    assert callable(define(Path("model.py").read_text(encoding="utf-8"), "block"))
    assert "<math" in Path("report.html").read_text(encoding="utf-8")
    equations = json.loads(run("--file", PAPER, "--json").out)["equations"]
    assert [("code" in e, "error" in e) for e in equations] == [(True, False)] * 6 + [(False, True)]


def test_a_paper_without_code_fails_but_still_gets_its_report(run):
    Path("a.tex").write_text(r"\input{absent} \[ a \le b \]")
    done = run("--file", "a.tex", "-o", "model.py", "--html", "report.html")
    assert done.status == 1 and "warning: a.tex:1: absent" in done.err
    assert sorted(os.listdir()) == ["a.tex", "report.html"]


def test_start_up_is_light_and_any_locale_will_do():
    heavy = (
        "{'numpy', 'sympy', 'torch', 'pygments', 'markdown_it', 'charset_normalizer', 'translator.documents'}"
    )
    script = (
        f"import sys, translator.cli as c; c.main(['y = \\u03b3 x']); assert not {heavy} & set(sys.modules)"
    )
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, env=environment, check=True)
    assert "γ" in done.stdout.decode()


def test_the_package_runs_as_a_module():
    done = subprocess.run([sys.executable, "-m", "translator", "--version"], capture_output=True, check=True)
    assert re.fullmatch(rb"tex2tensor \d+\.\d+\.\d+\s*", done.stdout)


def test_the_manual_names_every_option(run):
    manual = (ROOT / "docs/command.md").read_text(encoding="utf-8")
    assert set(re.findall(r"--[a-z-]+", run("--help").out)) == set(re.findall(r"--[a-z][a-z-]+", manual))


def examples():
    for page in ("command.md", "papers.md"):
        text = (ROOT / "docs" / page).read_text(encoding="utf-8")
        for block in re.findall(r"```console\n(.*?)```", text, re.S):
            for example in re.split(r"^\$ ", block, flags=re.M)[1:]:
                command, _, shown = example.partition("\n")
                yield pytest.param(command, shown, id=command)


@pytest.mark.parametrize(("command", "shown"), list(examples()))
def test_examples_in_the_manual(run, command, shown):
    shutil.copytree(ROOT / "examples/paper", "examples/paper")
    done = run(*shlex.split(command)[1:])
    assert done.status == ("error[" in shown)
    for passage in shown.split("…"):
        assert passage.strip() in done.out + done.err
