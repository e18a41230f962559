"""What each built-in command is. New notation is a new entry here."""

from __future__ import annotations

from translator.syntax.tree import Font


def _by_spelling(meanings: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, spellings in meanings.items() for spelling in spellings.split()}


def _own_names(names: str) -> dict[str, str]:
    return {f"\\{name}": name for name in names.split()}


_SMALL_GREEK = """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda
    mu nu xi omicron pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega"""
_CAPITAL_GREEK = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
SMALL_GREEK = tuple(_SMALL_GREEK.split())
GREEK = (*SMALL_GREEK, *_CAPITAL_GREEK.split())

LETTERS = {
    **_own_names(f"{_SMALL_GREEK} {_CAPITAL_GREEK} ell hbar aleph"),
    **{f"\\up{name}": name for name in SMALL_GREEK},
    **{f"\\var{name}": name for name in _CAPITAL_GREEK.split()},
    r"\imath": "i",
    r"\jmath": "j",
}

WORDS = _own_names(
    """arccos arcsin arctan arg cos cosh cot coth csc deg det digamma dim exp gcd hom inf ker lg lim liminf
    limsup ln log max min Pr sec sin sinh sup tan tanh Re Im"""
)

# The first spelling of each is the one that is printed.
SIGN_SPELLINGS = {
    "+": "+",
    "-": "-",
    "pm": r"\pm \mp",
    "cdot": r"\cdot \cdotp \bullet \centerdot",
    "times": r"\times",
    "*": r"* \ast",
    "/": r"/ \div \slash",
    "odot": r"\odot",
    "circ": r"\circ",
    "otimes": r"\otimes",
    "oplus": r"\oplus",
    "oslash": r"\oslash",
    "star": r"\star",
    "convolve": r"\circledast",
    "@": "@",
    "mod": r"\bmod \mod",
    "!": "!",
    "%": r"\%",
    "cup": r"\cup",
    "cap": r"\cap",
    "setminus": r"\setminus \backslash \smallsetminus",
    "land": r"\land \wedge \&",
    "lor": r"\lor \vee",
    "lnot": r"\lnot \neg",
    "emptyset": r"\emptyset \varnothing",
    "forall": r"\forall",
    "exists": r"\exists",
    "#": r"\#",
    "=": "=",
    ":=": r":= \coloneqq \coloneq \Coloneqq \colonequals \triangleq \doteq",
    "=:": r"=: \eqqcolon \eqcolon",
    "!=": r"\ne \neq",
    "<": r"< \lt",
    ">": r"> \gt",
    "<=": r"\le \leq \leqslant \leqq",
    ">=": r"\ge \geq \geqslant \geqq",
    "approx": r"\approx \simeq \cong \approxeq \thickapprox",
    "sim": r"\sim \thicksim",
    "propto": r"\propto \varpropto",
    "equiv": r"\equiv",
    "in": r"\in \isin",
    "notin": r"\notin",
    "subset": r"\subset \subseteq \subsetneq",
    "leftarrow": r"\leftarrow \gets \longleftarrow",
    "to": r"\to \rightarrow \longrightarrow",
    "mapsto": r"\mapsto \longmapsto",
    "implies": r"""\implies \iff \impliedby \Rightarrow \Leftarrow \Leftrightarrow \Longrightarrow
        \Longleftarrow \Longleftrightarrow \therefore \because""",
    "uparrow": r"\uparrow",
    "downarrow": r"\downarrow",
    "relation": r"""\bowtie \succ \prec \succeq \preceq \succcurlyeq \preccurlyeq \ll \gg \perp \bot \ni
        \supset \supseteq \lessapprox \gtrapprox \lesssim \gtrsim \asymp \models \vdash \nmid \nleq \ngeq
        \nsim \nearrow \searrow \leftrightarrow \longleftrightarrow \leftrightharpoons
        \rightleftharpoons \rightleftarrows \leftrightarrows \hookrightarrow \rightsquigarrow \leadsto
        \hookleftarrow""",
    ",": ",",
    ";": ";",
    ":": r": \colon \vcentcolon",
    ".": r". \ldotp",
    "mid": r"\mid",
    "parallel": r"\parallel",
    "dots": r"\dots \ldots \cdots \vdots \ddots \hdots \dotsc \dotsb \dotsm \dotsi \dotso \iddots",
    "infty": r"\infty",
    "top": r"\top \intercal",
    "dagger": r"\dagger \dag",
    "prime": r"\prime",
    "angle": r"\angle \measuredangle",
    "nabla": r"\nabla \triangledown \bigtriangledown",
    "partial": r"\partial",
    "_": r"\_ \textunderscore",
    "sum": r"\sum",
    "prod": r"\prod",
    "int": r"\int \iint \iiint \oint \intop",
    "bigcup": r"\bigcup",
    "bigcap": r"\bigcap",
    "bigoplus": r"\bigoplus",
    "bigotimes": r"\bigotimes",
    "bigodot": r"\bigodot",
}
SIGNS = _by_spelling(SIGN_SPELLINGS)
# Marks that a Markdown converter escaped. TeX has no use for these commands in a formula.
ESCAPED = {"\\" + mark: mark for mark in "*+-=<^"}
# Two signs typed side by side that are one relation.
DIGRAPHS = {":=": ":=", "=:": "=:", "<=": "<=", ">=": ">=", "==": "=", "!=": "!=", "->": "to"}
NEGATIONS = {"=": "!=", "in": "notin", "equiv": "!="}

CONNECTIVES = {
    "where": "where",
    "and": "and",
    "with": "with",
    "w.p.": "with",
    "or": "or",
    "if": "if",
    "when": "if",
    "whenever": "if",
    "else if": "if",
    "otherwise": "otherwise",
    "else": "otherwise",
    "elsewhere": "otherwise",
    "o.w.": "otherwise",
    "o.w": "otherwise",
    "o/w": "otherwise",
    "for": "for",
    "for all": "forall",
    "for each": "forall",
    "for every": "forall",
    "for any": "for",
    "s.t.": "st",
    "s.t": "st",
    "subject to": "st",
    "such that": "st",
    "iff": "implies",
    "if and only if": "implies",
}

RELATIONS = frozenset(
    {"=", ":=", "=:", "!=", "<", ">", "<=", ">=", "approx", "sim", "propto", "equiv", "in", "notin"}
    | {"subset", "leftarrow", "to", "mapsto", "implies", "uparrow", "downarrow", "relation"}
)
OPERATORS = frozenset(
    {"+", "-", "pm", "cdot", "times", "*", "/", "odot", "circ", "otimes", "oplus", "oslash", "star", "@"}
    | {"convolve", "mod", "cup", "cap", "setminus", "land", "lor"}
)
SEPARATORS = frozenset({",", ";", ":", ".", *CONNECTIVES.values()})
SCRIPTED_SIGNS = frozenset({"sum", "prod", "int", "nabla", "partial", "bigcup", "bigcap"})
INFIXES = RELATIONS | OPERATORS | SEPARATORS

# Delimiters go by the name of their Group.
OPENERS = _by_spelling(
    {
        "(": r"( \lparen \lgroup",
        "[": r"[ \lbrack",
        "{": r"\{ \lbrace",
        "<": r"\langle",
        "floor": r"\lfloor",
        "ceil": r"\lceil",
        "[[": r"\llbracket",
    }
)
CLOSERS = _by_spelling(
    {
        "(": r") \rparen \rgroup",
        "[": r"] \rbrack",
        "{": r"\} \rbrace",
        "<": r"\rangle",
        "floor": r"\rfloor",
        "ceil": r"\rceil",
        "[[": r"\rrbracket",
    }
)
# Each bar, and the side that it is written for. An "infix" bar opens no pair after an operand.
BARS = {
    "|": ("|", ""),
    r"\vert": ("|", ""),
    r"\lvert": ("|", "left"),
    r"\rvert": ("|", "right"),
    r"\mid": ("|", "infix"),
    r"\|": ("||", ""),
    r"\Vert": ("||", ""),
    r"\lVert": ("||", "left"),
    r"\rVert": ("||", "right"),
    r"\parallel": ("||", "infix"),
}
SIZES = {
    r"\left": "left",
    r"\right": "right",
    r"\mleft": "left",
    r"\mright": "right",
    r"\middle": "infix",
    r"\delimsize": "",
    **{
        f"\\{size}{suffix}": side
        for size in ("big", "Big", "bigg", "Bigg")
        for suffix, side in (("", ""), ("l", "left"), ("r", "right"), ("m", "infix"))
    },
}

ACCENTS = _by_spelling(
    {
        "hat": r"\hat \widehat \Hat",
        "tilde": r"\tilde \widetilde \Tilde",
        "bar": r"\bar \overline \widebar \Bar",
        "vec": r"\vec \Vec",
        "dot": r"\dot \Dot",
        "ddot": r"\ddot \Ddot",
        "check": r"\check \widecheck \Check",
        "breve": r"\breve \Breve",
        "underline": r"\underline \underbar",
        "overrightarrow": r"\overrightarrow",
        "overleftarrow": r"\overleftarrow",
    }
)
FRACTIONS = _by_spelling(
    {"FRAC": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac", "BINOM": r"\binom \dbinom \tbinom"}
)
MARKS = {r"\over": "OVER", r"\choose": "CHOOSE"}
STACKS = {r"\underset": "_", r"\overset": "^", r"\stackrel": "^", r"\accentset": "^"}
BASE_FIRST_STACKS = {r"\stackon": r"\overset", r"\stackunder": r"\underset"}
BRACES = {r"\underbrace": "_", r"\underbracket": "_", r"\overbrace": "^", r"\overbracket": "^"}
# Set over "=", these and the word "def" make it a definition.
DEFINING_MARKS = frozenset((r"\triangle", r"\Delta", r"\vartriangle", r"\bigtriangleup"))
# Set over anything else, these are accents.
STACKED_ACCENTS = {
    r"\sim": "tilde",
    r"\wedge": "hat",
    r"\to": "vec",
    r"\rightarrow": "vec",
    r"\rightharpoonup": "vec",
    r"\leftarrow": "overleftarrow",
}


def _fonts(*rows: tuple[Font, bool, str]) -> dict[str, tuple[Font, bool]]:
    return {name: (font, words) for font, words, names in rows for name in names.split()}


# The font, and whether letters in a row make a word.
MATH_FONTS = _fonts(
    ("bold", False, r"\mathbf \bm \boldsymbol \pmb \bold \mathbold \mathbfit \symbf \symbfit"),
    ("cal", False, r"\mathcal \mathscr \mathpzc \mathbfcal \EuScript"),
    ("bb", False, r"\mathbb \mathds \mathbbm \vmathbb \Bbb \mathbbold"),
    ("frak", False, r"\mathfrak"),
    ("sans", True, r"\mathsf \mathsfit"),
    ("roman", True, r"\mathrm \mathtt \mathup"),
    ("", True, r"\mathit"),
    ("", False, r"\mathnormal"),
)
FONT_SWITCHES = _fonts(
    ("bold", False, r"\bf \bfseries \boldmath"),
    ("cal", False, r"\cal"),
    ("sans", True, r"\sf \sffamily"),
    ("roman", True, r"\rm \tt \sc \rmfamily \ttfamily \scshape \upshape \normalfont"),
    ("", True, r"\it \em \sl \itshape \slshape"),
)
TEXT_FONTS = _fonts(
    ("roman", True, r"\text \textrm \textnormal \textup \textmd \texttt \textsc \mbox \hbox \fbox"),
    ("bold", True, r"\textbf"),
    ("sans", True, r"\textsf"),
    ("", True, r"\textit \textsl \emph"),
)
OPERATOR_NAMES = frozenset((r"\operatorname", r"\operatornamewithlimits"))

# Widths in eighteenths of a quad. A run of spaces as wide as GAP_WIDTH may part two statements.
GAP_WIDTH = 12
SPACES = {
    **dict.fromkeys((r"\!", r"\negthinspace", r"\negmedspace", r"\negthickspace"), -3),
    **dict.fromkeys((r"\,", r"\thinspace"), 3),
    **dict.fromkeys((r"\:", r"\>", r"\medspace"), 4),
    **dict.fromkeys((r"\;", r"\thickspace"), 5),
    **dict.fromkeys(("\\ ", "~", r"\space", r"\nobreakspace"), 6),
    **dict.fromkeys((r"\enspace", r"\enskip"), 9),
    **dict.fromkeys((r"\quad", r"\qquad", r"\hfill", r"\hfil"), 18),
}
KERNS = frozenset((r"\kern", r"\mkern", r"\hskip", r"\mskip", r"\vskip", r"\raise", r"\lower"))
LINE_BREAKS = frozenset(("\\\\", r"\cr", r"\newline", r"\tabularnewline"))

# Layout, and its arguments: "*" an optional star, "o" an optional argument, "m" a required one.
IGNORED = _by_spelling(
    {
        "": r"""\displaystyle \textstyle \scriptstyle \scriptscriptstyle \limits \nolimits \displaylimits
            \nonumber \notag \tiny \scriptsize \footnotesize \small \normalsize \large \Large \LARGE \huge
            \Huge \ignorespaces \xspace \relax \protect \allowbreak \nobreak \noindent \centering \hline
            \hdashline \toprule \midrule \bottomrule \strut \mathstrut \theequation \qedhere \qed \unskip
            \vfill \smallskip \medskip \bigskip \makeatletter \makeatother \begingroup \endgroup \long \global
            \unboldmath \leavevmode \nonscript \noexpand \/ \- \@ \mathop \mathbin \mathrel \mathord
            \mathopen \mathclose \mathpunct \mathinner \raggedright \raggedleft \blacksquare \normalcolor
            \expandafter \nobreakdash \selectfont \indent \newpage \IEEEeqnarraynumspace \IEEEnonumber
            \IEEEyesnumber \IEEEyessubnumber \IEEEnosubnumber \IEEEstrut""",
        "o": r"\displaybreak \allowdisplaybreaks \linebreak \nolinebreak \pagebreak \footnotemark",
        "m": r"""\ref \eqref \cref \Cref \autoref \phantom \hphantom \vphantom \stepcounter \refstepcounter
            \noalign \cline \mspace \leftroot \uproot \index \raisetag \tikzmark \tikzmarkend \vadjust
            \fontfamily \fontseries \fontshape""",
        "*m": r"\tag \vspace",
        "om": r"\label \color \footnote \usepackage \documentclass \cellcolor \rowcolor \marginpar",
        "*om": r"\caption",
        "mom": r"\captionof",
        "ommmmm": r"\patchcmd",
        "oom": r"\cite \citep \citet",
        "mm": r"\addtocounter \setcounter \setlength \addtolength \settowidth \fontsize",
        "omm": r"\rule",
        "mmm": r"\definecolor",
    }
)
# These show their last argument, after those that are listed.
MATH_WRAPPERS = _by_spelling(
    {
        "": r"""\boxed \Aboxed \ensuremath \mathclap \mathllap \mathrlap \lefteqn \shoveleft \shoveright
            \displaylines \eqalign \vcenter \ensurestackMath \medmath""",
        "o": r"\smash \smashoperator \bbox \mathlarger \mathsmaller \cramped",
        "oo": r"\mathmakebox",
        "m": r"\scaleobj",
        "mm": r"\IEEEeqnarraymulticol",
        "om": r"\textcolor \mathcolor \eqnmark \eqnmarkbox \tikzmarknode",
    }
)
TEXT_WRAPPERS = _by_spelling(
    {
        "": r"\rlap \llap \clap",
        "oo": r"\makebox \framebox",
        "m": r"\adjustbox",
        "om": r"\colorbox",
        "omm": r"\fcolorbox",
        "ooom": r"\parbox",
        "mo": r"\scalebox",
        "moo": r"\raisebox",
        "*mm": r"\resizebox",
    }
)

# Commands that are known, and why they are not translated.
REFUSED = _by_spelling(
    {
        "would read a file": r"\input \include \includegraphics \lstinputlisting",
        "makes a matrix with labels": r"\kbordermatrix \bordermatrix",
        "has no single agreed meaning": r"""\circledcirc \ominus \boxtimes \boxplus \boxdot
            \diamond \square \Box \triangle \vartriangle \bigtriangleup \sqcup \bigsqcup \uplus \coprod
            \bigvee \bigwedge \ddagger \ddag \sharp \clubsuit \spadesuit ?""",
        "strikes a term out": r"\cancel \bcancel \xcancel \cancelto \sout",
        "sets scripts before their base": r"\prescript \sideset",
        "is layout that is not read": r"\genfrac \atop \multicolumn \multirow \ooalign \mathpalette",
    }
)
