"""What each command of the three packages is. A paper's own keywords come as marks: see `box_marks`."""

from __future__ import annotations

from enum import Enum, auto

from translator.syntax import commands as c
from translator.syntax.boxes.tree import Role, Style


def _each(names: str, value: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), value)


class Line(Enum):
    """What a command that starts a line does."""

    STEP = auto()
    UNNUMBERED = auto()
    RETURN = auto()
    ITEM = auto()
    HEADER = auto()
    OPEN = auto()
    CLOSE = auto()
    ELSE_IF = auto()
    ELSE = auto()
    IF_ELSE = auto()
    REPEAT = auto()
    UNTIL = auto()


# Blocks, by the words that they open with.
OPENERS = {
    **_each(r"\For \FOR \lFor \uFor \ForPar \ParFor \PARFOR", "for"),
    **_each(r"\ForAll \FORALL \ForEach \FOREACH \lForEach \lForAll", "for each"),
    **_each(r"\While \WHILE \lWhile", "while"),
    **_each(r"\If \IF \uIf \lIf", "if"),
    **_each(r"\Loop \LOOP", "loop"),
    **_each(r"\Procedure \Function \PROCEDURE \FUNCTION", "procedure"),
    r"\Begin": "begin",
    r"\Switch": "switch",
    **_each(r"\Case \uCase \lCase", "case"),
}
WITHOUT_HEAD = ("loop", "begin")
PROCEDURES = ("procedure", "function", "def", "func", "fn", "proc", "subroutine", "method", "algorithm")
_ENDS = "For ForAll ForEach ParFor While If Loop Procedure Function"

# Each header's title, or the macro that holds it if the paper has defined that.
HEADERS = {
    **dict.fromkeys((r"\Require", r"\REQUIRE"), ("Require", r"\algorithmicrequire")),
    **dict.fromkeys((r"\Ensure", r"\ENSURE"), ("Ensure", r"\algorithmicensure")),
    **dict.fromkeys((r"\KwIn", r"\Input", r"\INPUT"), ("Input", r"\algorithmicinput")),
    **dict.fromkeys((r"\KwOut", r"\Output", r"\OUTPUT"), ("Output", r"\algorithmicoutput")),
    r"\KwData": ("Data", ""),
    r"\KwResult": ("Result", ""),
}
ROLES = {
    Role.PARAMETER: r"(?:(?:hyper[- ]?|algorithm |model )?param(?:eter)?s?|constants?|settings?)",
    Role.INPUT: r"(?:inputs?|requires?|required|given|data|arguments?)",
    Role.OUTPUT: r"(?:outputs?|ensures?|results?)",
}

LINES = {
    **dict.fromkeys((r"\State", r"\STATE"), Line.STEP),
    **dict.fromkeys((r"\Statex", r"\STATEX"), Line.UNNUMBERED),
    r"\RETURN": Line.RETURN,
    r"\item": Line.ITEM,
    **dict.fromkeys((*HEADERS, r"\@header"), Line.HEADER),
    **dict.fromkeys((*OPENERS, r"\@headed", r"\@block", r"\@open"), Line.OPEN),
    **{rf"\{end}": Line.CLOSE for name in _ENDS.split() for end in (f"End{name}", f"END{name.upper()}")},
    r"\@close": Line.CLOSE,
    **dict.fromkeys((r"\ElsIf", r"\ELSIF", r"\ElseIf", r"\ELSEIF", r"\uElseIf", r"\lElseIf"), Line.ELSE_IF),
    **dict.fromkeys((r"\Else", r"\ELSE", r"\uElse", r"\lElse"), Line.ELSE),
    **dict.fromkeys((r"\eIf", r"\leIf"), Line.IF_ELSE),
    **dict.fromkeys((r"\Repeat", r"\REPEAT", r"\lRepeat", r"\@repeat"), Line.REPEAT),
    **dict.fromkeys((r"\Until", r"\UNTIL"), Line.UNTIL),
}
COMMENTS = frozenset((r"\Comment", r"\COMMENT", r"\tcp", r"\tcc", r"\algorithmiccomment", r"\@comment"))
KEYWORDS = {
    **_each(r"\To \TO \KwTo", "to"),
    **_each(r"\Return \KwRet", "return"),
    **_each(r"\Print \PRINT", "print"),
    **{rf"\{word.upper()}": word for word in ("and", "or", "xor", "not", "true", "false")},
    **{
        rf"\algorithmic{word}": word
        for word in "if then else for do while repeat until loop end return to and or not true false".split()  # noqa: SIM905
    },
    r"\algorithmicforall": "for all",
}
# Keywords that no package has, for a box that was pasted without its preamble.
USUAL_KEYWORDS = {
    **_each(r"\Break \BREAK \KwBreak", "break"),
    **_each(r"\Continue \CONTINUE", "continue"),
    **_each(r"\And", "and"),
    **_each(r"\Or", "or"),
}
# Papers redefine these to change how they look, and conference styles give some another use.
FIXED = frozenset((*LINES, *COMMENTS, *KEYWORDS, r"\Call", r"\caption", r"\captionof")) - {
    name for name in HEADERS if name.lower() in (r"\input", r"\output")
}

REFERENCES = frozenset((r"\ref", r"\eqref", r"\cref", r"\Cref", r"\autoref", r"\Eqref"))
LISTINGS = frozenset(("lstlisting", "minted", "verbatim", "Verbatim", r"\lstinputlisting", r"\inputminted"))
STYLES = {
    **dict.fromkeys((r"\textbf", r"\bf", r"\bfseries", r"\KwSty"), Style.BOLD),
    **dict.fromkeys((r"\texttt", r"\tt", r"\ttfamily"), Style.CODE),
    **dict.fromkeys((r"\textsc", r"\sc", r"\scshape", r"\textsf", r"\sf", r"\textproc"), Style.NAME),
    **dict.fromkeys((r"\textnormal", r"\normalfont", r"\textrm", r"\rm"), Style.PLAIN),
}
# Layout, and the arguments that go with it, as in `commands.IGNORED`. Any argument after those is shown.
LAYOUT = {
    **{name: "" for name in (*c.TEXT_FONTS, *c.FONT_SWITCHES) if name not in STYLES},
    **c.IGNORED,
    **c.TEXT_WRAPPERS,
    **c.MATH_WRAPPERS,
    **_each(
        r"""\DontPrintSemicolon \PrintSemicolon \SetAlgoLined \SetAlgoVlined \SetAlgoNoLine \SetAlgoNoEnd
        \SetAlgoShortEnd \SetAlgoLongEnd \LinesNumbered \LinesNotNumbered \LinesNumberedHidden \SetLine
        \SetNoFillComment \SetFillComment \SetSideCommentLeft \SetSideCommentRight \NoCaptionOfAlgo
        \Indp \Indm \Indpp \Indmm \nl \nonl \ShowLn \dontprintsemicolon \algstore \hrule \hrulefill \underline
        \uline \hl \FuncSty \DataSty \ArgSty \frenchspacing \sloppy \null \textbullet \ensuremath""",
        "",
    ),
    **_each(
        r"""\SetEndCharOfAlgoLine \SetCommentSty \SetKwSty \SetArgSty \SetFuncSty \SetDataSty \SetAlFnt
        \SetAlCapSty \SetAlCapFnt \SetAlCapNameFnt \SetAlgoSkip \SetVlineSkip \SetNlSkip \IncMargin
        \DecMargin \RestyleAlgo \ResetInOut \algsetup \setstretch \linespread \captionsetup \algrestore
        \setlist""",
        "m",
    ),
    **_each(r"\SetInd \floatname \algrenewtext \multicolumn", "mm"),
    **_each(r"\SetNlSty \SetAlgorithmName", "mmm"),
    r"\SetKwIF": "m" * 8,
    r"\algtext": "*m",
}
LENGTHS = frozenset((*c.KERNS, r"\itemindent", r"\parindent", r"\baselineskip", r"\itemsep", r"\leftskip"))
CHARACTERS = {
    **{"\\" + mark: mark for mark in "_%&#${}"},
    **_each(r"\dots \ldots \textellipsis", "..."),
    **_each(r"\textless", "<"),
    **_each(r"\textgreater", ">"),
    r"\textunderscore": "_",
    r"\textasciicircum": "^",
    r"\S": "§",
    **dict.fromkeys(("\\" + accent for accent in "'\"`^~"), ""),
}
# The arguments of each environment that only lays a box out. Any other environment takes an optional one.
ENVIRONMENTS = {
    **_each("spacing multicols adjustbox", "m"),
    **_each("tabular varwidth", "om"),
    "tabularx": "mom",
    "minipage": "ooom",
    "adjustwidth": "mm",
    "wrapfigure": "omom",
}
