import numpy as np
import pytest

import translator


def bodies(document):
    return [equation.latex for equation in document.equations]


@pytest.mark.parametrize(
    "text",
    [
        "$$y = 2 x$$",
        r"\[ y = 2 x \]",
        r"\begin{equation*} y = 2 x \end{equation*}",
        r"\begin {displaymath} y = 2 x \end {displaymath}",
        r"\begin{subequations}\begin{gather} y = 2 x \end{gather}\end{subequations}",
        r"\begin{empheq}[box=\fbox]{align} y = 2 x \end{empheq}",
        "Text.\n\n$y = 2 x$.\n\nText.",
        r"Text \begin{center} \(y = 2 x\) \end{center} text.",
        r"\newcommand{\be}{\begin{equation}} \newcommand{\ee}{\end{equation}} \be y = 2 x \ee",
        r"\def\bea#1\eea{\begin{align}#1\end{align}} \bea y = 2 x \eea",
        r"\newcommand{\eqn}[2][a]{\begin{equation}\label{#1}#2\end{equation}} \eqn{y = 2 x}",
        r"\newcommand{\inner}[1]{\[#1\]} \newcommand{\outer}[1]{\inner{#1}} \outer{y = 2 x}",
        r"\newenvironment{eq}{\begin{equation}}{\end{equation}} \begin{eq} y = 2 x \end{eq}",
        r"\newenvironment{eq}{\equation}{\endequation} \begin{eq} y = 2 x \end{eq}",
        r"\NewEnviron{eq}{\begin{equation}\BODY\end{equation}} \begin{eq} y = 2 x \end{eq}",
        r"\NewDocumentCommand{\eq}{m}{$$#1$$} \eq{y = 2 x}",
        r"\let\be\equation \let\ee\endequation \be y = 2 x \ee",
    ],
)
def test_a_display_is_found(tex, text):
    assert bodies(tex(text)) == ["y = 2 x"]


@pytest.mark.parametrize(
    "text",
    [
        "% $$ a = b $$\n",
        r"It costs \$5, or \$\$6.",
        r"A line\\[2pt] and another.",
        r"Inline $a = b$$c = d$ only.",
        r"\verb|$$| and \url{http://example.org/%20$$} and \lstinline{$$}",
        r"\begin{verbatim} $$ a = b $$ \end{verbatim}",
        r"\begin{lstlisting}[language=sh] echo $$ % \end{lstlisting}",
        r"\begin{comment} $$ a = b $$ \end{comment}",
        r"\iffalse \ifx a b \else \fi $$ a \iff b $$ \fi",
        r"\iftrue \else $$ a = b $$ \fi",
        "\\if0 $$ a = b $$ \\fi",
        r"\newif\ifdraft \ifdraft $$ a = b $$ \fi",
        r"\newif\iffinal \finaltrue \iffinal \else $$ a = b $$ \fi",
        r"\newif\iflong \newcommand{\extra}[1]{\iflong #1\fi} \extra{$$ a = b $$}",
        r"\newif\ifshort \newcommand{\brief}{\shorttrue} \brief \ifshort \else $$ a = b $$ \fi",
        r"\def\version{2} \ifnum\version=1 $$ a = b $$ \fi",
        r"\ifdefined\draft $$ a = b $$ \fi \ifx\draft\undefined \else $$ a = b $$ \fi",
        r"\newtoggle{long} \iftoggle{long}{$$ a = b $$}{}",
        r"\newcommand{\cut}[1]{} \cut{$$ a = b $$}",
        r"\newcommand{\unused}{$$ a = b $$}",
        r"\begin{tabular}{>{$}c<{$}} a \end{tabular}",
        "\\begin{tabular}{c}\n\n$a = b$\n\n\\end{tabular}",
        "An odd $ sign.\n\n",
    ],
)
def test_what_is_not_a_display_leaves_the_next_one_whole(tex, text):
    assert bodies(tex(text + " Then $$y = 2 x$$")) == ["y = 2 x"]


def test_both_branches_of_an_undecided_conditional_are_read(tex):
    assert bodies(tex(r"\ifvmode \[a\] \else \[b\] \fi \ifnum\day>1 \[c\] \else \[d\] \fi")) == list("abcd")


def test_display_delimiters_redefined_as_brackets(tex):
    (equation,) = tex(r"\def\[{\left[} \def\]{\right]} $$ y = 2 \[ x + 1 \] $$").equations
    assert equation.formula.compile()(x=2.0) == 6


def test_only_the_body_is_read(tex):
    assert bodies(tex(r"\title{\[a\]} \begin{document} \[b\] \end{document} \[c\]")) == ["b"]


def test_comments_and_conditionals_inside_a_display(tex):
    (equation,) = tex("\\[ y = 2 x % first\n% second\n \\iffalse + 5 \\fi + 1 \\]").equations
    assert equation.formula.compile()(x=3.0) == 7


def test_files_lines_and_labels(write):
    main = write(
        {
            "main.tex": "\\def\\dir{parts}\n\\input{\\dir/a}\n\\[ z = 1 + u \\]\n\\input parts/c.tex\n",
            "parts/a.tex": "\\begin{verbatim}\n\n\\end{verbatim}\n"
            "\\[ a = 2 u \\label{first} \\]\n\\include{b}",
            "parts/b.tex": "\\iffalse\n\n\\fi\n\\[ b = 3 u \\]\n\\endinput\n\\[ c = 4 u \\]",
            "parts/c.tex": "\\newcommand{\\eq}[1]{\n\\[#1\\]}\n\\eq{d = 5\nu}\n\\[ e = 6 u \\]",
        }
    )
    assert [(e.file, e.line, e.label) for e in translator.read(main).equations] == [
        ("parts/a.tex", 4, "first"),
        ("parts/b.tex", 4, None),
        ("main.tex", 3, None),
        ("parts/c.tex", 3, None),
        ("parts/c.tex", 5, None),
    ]


def test_macros_come_from_local_packages_but_their_internals_do_not(write):
    style = r"\def\k{3} \def\k@b{4} \renewcommand{\quad}{\@space} \[ a = b \]"
    main = write({"main.tex": r"\usepackage[x]{amsmath, own} \[ y = \k x \quad \]", "own.sty": style})
    (equation,) = translator.read(main).equations
    assert equation.formula.compile()(x=1.0) == 3


def test_a_macro_means_what_it_does_at_that_point(tex):
    text = r"""\def\k{2} \[ a = \k x \] \section{} \begin{figure} \def\k{9} \end{figure} \[ b = \k x \]
        \section{} \renewcommand{\k}{3} \providecommand{\k}{8} \[ c = \k x \]"""
    assert [e.formula.compile()(x=1.0) for e in tex(text).equations] == [2, 2, 3]


def test_a_bad_macro_spoils_only_the_equations_that_use_it(tex):
    spoilt, sound = tex(r"\def\loop{\loop x} \def\k{2} \[ a = \loop \] \section{} \[ b = \k x \]").equations
    assert spoilt.error and sound.formula.compile()(x=1.0) == 2


def test_the_callers_macros_win(tex):
    (equation,) = tex(r"\newcommand{\k}{2} \[ y = \k x \]", macros=r"\newcommand{\k}{5}").equations
    assert equation.formula.compile()(x=1.0) == 5


@pytest.mark.parametrize("opener", ["$$", r"\[", r"\begin{equation}"])
def test_an_unclosed_display_is_an_error_of_its_own(tex, opener):
    text = opener + " a = b\n\n" + r"\begin{equation} y = 2 x \end{equation} \[ z = 3 u \]"
    broken, *rest = tex(text).equations
    assert broken.error.diagnostic.code == "malformed"
    assert [e.formula.compile()(np.array(1.0)) for e in rest] == [2, 3]


@pytest.mark.parametrize("body", [r"\a", r"\a\a", r"\a{#1#1}"])
def test_an_endless_macro_in_prose_ends_with_a_warning(tex, body):
    with pytest.warns(UserWarning, match="nested too deeply|without end"):
        document = tex(rf"\def\a#1{{{body}{{}}\iftrue\fi}} \a{{x}} \[ y = 2 x \]")
    assert bodies(document) == ["y = 2 x"]


def factors(document):
    return [equation.formula.compile()(x=1.0) for equation in document.equations]


SHOW = r"\[ y = \k x \]"


@pytest.mark.parametrize(
    "text",
    [
        r"{\def\k{9} words}",
        r"\textbf{\renewcommand{\k}{9}} $\def\k{9}\k$ \(\def\k{9}\) \bgroup\def\k{9}\egroup",
        r"\def\k{9} {\gdef\k{2}}",
        r"\def\k{9} {{\global\def\k{2}}}",
        "\\def\\k{9} An odd $ sign.\n\n \\def\\k{2} and $a$.",
        r"\def\k{9} \documentclass{article} \AtBeginDocument{\def\k{2}} \begin{document} {\def\k{9}}",
        r"\def\k{9} \newcommand{\use}[1]{\renewcommand{\k}{#1}} \use{2}",
        r"\newenvironment{aside}{\def\k{9}}{} \begin{aside} words \end{aside}",
        r"{\def\extra{}} \ifdefined\extra \def\k{9} \fi",
        r"\newboolean{b} \ifthenelse{\boolean{b} \OR \equal{a}{c}}{\def\k{9}}{}",
        r"\def\mode{long} \ifthenelse{\NOT\equal{\mode}{long}}{\def\k{9}}{}",
        r"\newbool{b} \booltrue{b} \ifbool{b}{}{\def\k{9}} \unless\ifb \def\k{9} \fi",
        r"\newtoggle{t} \settoggle{t}{true} \nottoggle{t}{\def\k{9}}{}",
        r"\def\a{u} \let\b\a \ifx\a\b \else \def\k{9} \fi \ifx\a\empty \def\k{9} \fi",
        r"\@ifundefined{k}{\def\k{9}}{} \ifdef{\k}{}{\def\k{9}}",
        r"\expandafter\ifx\csname k\endcsname\relax \def\k{9} \fi \ifxetex \def\k{9} \fi",
        r"\IfFileExists{absent.tex}{\def\k{9}}{} \iffalse \ifdefempty\k{}{} \fi",
        r"\excludecomment{old} \begin{old} \def\k{9} \[ z = 1 \] \end{old}",
        r"\NewEnviron{old}{} \begin{old} \[ z = 1 \] \end{old}",
    ],
)
def test_the_definition_that_tex_would_use_is_used(tex, text):
    assert factors(tex(rf"\def\k{{2}} {text} {SHOW}")) == [2]


def test_a_definition_holds_within_its_own_display(tex):
    assert factors(tex(r"\def\k{2} \[ y = {\def\k{3}\k} x \] \section{} " + SHOW)) == [3, 2]


@pytest.mark.parametrize(
    "include",
    [r"\InputIfFileExists{s/p1}{}{}", r"\subimport*{s/}{p1}", r"\def\part#1{\input{s/p#1}} \part{1}"],
)
def test_other_ways_to_include_a_file(write, include):
    guarded = "\\ifvmode\\endinput\\fi \\[ y = 2 x \\]"
    assert factors(translator.read(write({"main.tex": include, "s/p1.tex": guarded}))) == [2]


def test_the_macros_of_a_package_that_tex_supplies(tex):
    (equation,) = tex(r"\usepackage{physics} \[ y = \vb{a} \vdot \vb{x} \]").equations
    assert equation.formula.compile()(a=np.arange(3.0), x=np.ones(3)) == 3


def test_a_source_that_only_wraps_a_pdf_says_so(tex):
    with pytest.raises(translator.TranslationError, match="only wraps a PDF"):
        tex(r"\begin{document} \includepdf[pages=-]{paper.pdf} \end{document}")
