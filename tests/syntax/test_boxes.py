"""Algorithm boxes of all three packages give one tree."""

import pytest

import translator
from translator.syntax import read_macros, to_latex
from translator.syntax.boxes import formula_of, is_box, parse_box, tree


def sketch(latex, preamble=""):
    return _body(parse_box(latex, read_macros(preamble)).body)


def _body(nodes):
    return "; ".join(map(_node, nodes))


def _node(node):
    match node:
        case tree.Step():
            return _pieces(node.pieces)
        case tree.Header():
            return f"{node.role.name}({_pieces(node.pieces)})"
        case tree.If():
            return "If" + "".join(f"({_pieces(b.condition or ())}){{{_body(b.body)}}}" for b in node.branches)
    head = next((getattr(node, part) for part in ("head", "condition", "value") if hasattr(node, part)), ())
    name = "DoWhile" if isinstance(node, tree.Repeat) and not node.until else type(node).__name__
    return f"{name}({_pieces(head)})" + (f"{{{_body(node.body)}}}" if hasattr(node, "body") else "")


def _pieces(pieces):
    return " ".join(map(_piece, pieces))


def _piece(piece):
    match piece:
        case tree.Words():
            return piece.text
        case tree.Math():
            return f"${piece.latex}$"
        case tree.Call():
            return f"{_pieces(piece.name)}[{_pieces(piece.arguments)}]"
        case tree.Reference():
            return f"@{piece.label}"
        case tree.Unknown():
            return f"?{piece.command}"
    return "//"


DIALECTS = {
    "algorithmic": r"""\begin{algorithm}[t] \caption{Sum of $x$} \label{alg:sum} \begin{algorithmic}[1]
        \REQUIRE $x$ \ENSURE $s$ \STATE Set $s = 0$ \label{line:one} \COMMENT{a start}
        \FOR[all]{$i = 1$ \TO $n$} \IF{$a$} \STATE $u$ \ELSIF{$b$} \STATE \textbf{break}
        \ELSE \STATE $v$ \ENDIF \ENDFOR \WHILE{$c$} \REPEAT \STATE $w$ \UNTIL{done} \ENDWHILE
        \RETURN $s$
        \end{algorithmic} \end{algorithm}""",
    "algpseudocode": r"""\begin{algorithm} \begin{algorithmic} \Require $x$ \Ensure $s$
        \State Set $s = 0$ \label{line:one} \Comment{a start}
        \For{$i = 1$ to $n$} \If{$a$} \State $u$ \ElsIf{$b$} \State break \Else \State $v$ \EndIf \EndFor
        \While{$c$} \Repeat \State $w$ \Until{done} \EndWhile \State \Return $s$
        \end{algorithmic} \caption{Sum of $x$\label{alg:sum}} \end{algorithm}""",
    "algorithm2e": r"""\begin{algorithm} \DontPrintSemicolon \SetKwInOut{In}{Inputs} \SetKw{Stop}{break}
        \In{$x$} \KwResult{$s$} Set $s = 0$ \tcp*[r]{a start}
        \For(\tcp*[h]{all}){$i = 1$ \KwTo $n$}{ \uIf{$a$}{$u$\;} \lElseIf{$b$}{\Stop}

        \Else{$v$} } \While{$c$}{\Repeat{done}{$w$}} \Return{$s$}\;
        \caption{Sum of $x$} \label{alg:sum} \end{algorithm}""",
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_three_packages_agree(dialect):
    box = parse_box(DIALECTS[dialect])
    assert (_pieces(box.caption), box.label) == ("Sum of $x$", "alg:sum")
    assert _body(box.body) == (
        "INPUT($x$); OUTPUT($s$); Set $s = 0$; For($i = 1$ to $n$){If($a$){$u$}($b$){Break()}(){$v$}}; "
        "While($c$){Repeat(done){$w$}}; Return($s$)"
    )


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (
            r"\Procedure{F}{$x$} \State $y \gets$ \Call{G}{$x$, 2} \EndProcedure",
            r"Procedure(F[$x$]){$y \gets$ G[$x$ , 2]}",
        ),
        (r"\Loop \State $a$ \Statex \quad $+ b$ \EndLoop", "Loop(){$a$; $+ b$}"),
        (r"\STATE {\bf Parameters}: $a$ \STATE \textbf{given} $b$", "PARAMETER($a$); INPUT($b$)"),
        (r"\STATE Output the $y$ \\ of Eq.~\eqref{e} \odd", r"Output the $y$ // of Eq. @e ?\odd"),
        (r"\REQUIRE $x$ \[ y = 2 x \]", "INPUT($x$); $y = 2 x$"),
        (
            r"\STATE $a$ // a remark $b$ \STATE \# another \STATE $c$ \hfill $\triangleright$ one more",
            "$a$; $c$",
        ),
        (
            r"\STATE Keep $p$\% of the \# of $n$ // $k$ \STATE y = 2\^{}p",
            "Keep $p$ % of the # of $n$ // $k$; y = 2^p",
        ),
        (r"\State def f($x$): \State \quad return $x$ \State $y$", "Procedure(f( $x$ )){Return($x$)}; $y$"),
        (
            r"\State \textbf{if} $a$: \State ~~$u$ \State \textbf{else}: \State ~~$v$ \State $w$",
            "If($a$){$u$}(){$v$}; $w$",
        ),
        (
            r"\State \textbf{for} $i$ \textbf{do} \State $u$ \State \textbf{end for} \State $w$",
            "For($i$){$u$}; $w$",
        ),
        (r"\State For large $n$: \State $u$", "For large $n$ :; $u$"),
        (r"\ForEach{$v$}{\eIf{$a$}{$u$}{$w$}}", "For($v$){If($a$){$u$}(){$w$}}"),
        ("```latex\n\\STATE $a$\n```", "$a$"),
    ],
)
def test_lines(latex, expected):
    assert is_box(latex) and sketch(latex) == expected


@pytest.mark.parametrize(
    ("preamble", "latex", "expected"),
    [
        (r"\newcommand{\Do}[1]{\State{\smash{#1}}}", r"\Do{$a$} \Do{$b$} \State", "$a$; $b$"),
        (r"\algnewcommand\Given{\item[\textbf{Input:}]}", r"\Given $x$ \State $y$", "INPUT($x$); $y$"),
        (
            r"\algrenewcommand\algorithmicrequire{\textbf{Hyperparameters:}}",
            r"\Require $a$ \State",
            "PARAMETER($a$)",
        ),
        (
            r"\renewcommand{\Comment}[1]{\hfill #1} \def\AND{\newline}",
            r"\State $a$ \AND $b$ \Comment{c}",
            "$a$ and $b$",
        ),
        (
            r"\algdef{SE}[DOWHILE]{Do}{doWhile}{\algorithmicdo}[1]{\algorithmicwhile\ #1}",
            r"\Do \State $a$ \doWhile{$c$}",
            "DoWhile($c$){$a$}",
        ),
        (
            r"\algdef{S}[FOR]{Each}[1]{\textbf{for each} #1 \algorithmicdo}",
            r"\Each{$v$} \State $a$ \EndFor",
            "For($v$){$a$}",
        ),
        (
            r"\SetKwProg{Fn}{Function}{:}{} \SetKwFunction{F}{Step}",
            r"\Fn{\F{$x$}}{\KwRet $x$}",
            "Procedure(Step ( $x$ )){Return($x$)}",
        ),
        (
            r"\SetKwRepeat{Repeat}{do}{while} \SetKwComment{Note}{// }{}",
            r"\Repeat{$c$}{$a$ \Note{b}}",
            "DoWhile($c$){$a$}",
        ),
        (
            r"\SetKwFor{Par}{for}{in parallel}{} \SetKwBlock{Ever}{Loop}{}",
            r"\Ever{\Par{$i$}{$a$}}",
            "Loop(){For($i$){$a$}}",
        ),
    ],
)
def test_the_papers_definitions_are_obeyed(preamble, latex, expected):
    assert sketch(latex, preamble) == expected


def test_spans_point_into_the_text_and_a_line_is_a_formula():
    latex = r"\State Set $y \gets$ Draw($\vx$, 2)"
    box = parse_box(latex)
    (step,) = box.body
    assert [latex[slice(*piece.span)] for piece in step.pieces] == [
        "Set",
        r"y \gets",
        "Draw(",
        r"\vx",
        ", 2)",
    ]
    items = formula_of(step.pieces[1:], box)
    assert to_latex(items) == r"y \leftarrow \text{Draw}(\mathbf{x}, 2)"
    assert latex[slice(*items[2].span)] == "Draw"


@pytest.mark.parametrize(
    ("latex", "code", "marked"),
    [
        (r"\For{$i$} \State $a$", "malformed", r"\For"),
        (r"\For{$i$} \State $a$ \EndIf", "malformed", r"\EndIf"),
        (r"\State $a$ \EndWhile", "malformed", r"\EndWhile"),
        (r"\State $a \State b", "malformed", "$"),
        (r"\Else{$a$}", "malformed", r"\Else"),
        (r"\begin{algorithm} \begin{lstlisting} x = 1", "not-supported", r"\begin{lstlisting}"),
        (r"\begin{algorithm} \caption{None} \end{algorithm}", "empty", ""),
        (r"\State " + r"\If{$a$}" * 500, "limit", r"\If"),
        (r"\def\a{\State \a} \a", "limit", r"\a"),
    ],
    ids=range(9),
)
def test_a_broken_box_is_refused_at_its_fault(latex, code, marked):
    with pytest.raises(translator.TranslationError) as caught:
        parse_box(latex)
    found = caught.value.diagnostic
    assert (found.code, latex[found.start : found.end]) == (code, marked)


def test_a_formula_is_no_box():
    assert not is_box(r"\text{State} = \Re(x) \forall x % \STATE")
