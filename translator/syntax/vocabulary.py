"""Every built-in command, gathered from the tables."""

from __future__ import annotations

from translator.syntax import commands as c

MATH_DELIMITERS = {"$": "$", "$$": "$$", r"\[": r"\]", r"\(": r"\)"}

# Style files redefine these to adjust the page, never to change what a formula means.
FIXED = frozenset(
    {
        r"\begin",
        r"\end",
        r"\[",
        r"\]",
        r"\(",
        r"\)",
        r"\left",
        r"\right",
        r"\frac",
        r"\sqrt",
        r"\text",
        "\\\\",
    }
    | {r"\label", r"\tag", r"\ref", r"\eqref", r"\cite", r"\footnote", r"\theequation", r"\nonumber"}
    | {r"\tiny", r"\scriptsize", r"\footnotesize", r"\small", r"\normalsize", r"\large", r"\Large"}
)

TAKE_ARGUMENTS = frozenset(
    {r"\sqrt", r"\substack", r"\xrightarrow", r"\xleftarrow", r"\hspace", r"\intertext", r"\shortintertext"}
    | {*c.ACCENTS, *c.FRACTIONS, *c.STACKS, *c.BASE_FIRST_STACKS, *c.BRACES, *c.OPERATOR_NAMES}
    | {*c.MATH_FONTS, *c.TEXT_FONTS, *c.MATH_WRAPPERS, *c.TEXT_WRAPPERS}
)

BUILT_IN = frozenset(
    {
        r"\not",
        r"\par",
        r"\eqno",
        r"\leqno",
        *FIXED,
        *TAKE_ARGUMENTS,
        *c.LETTERS,
        *c.WORDS,
        *c.SIGNS,
        *c.MARKS,
        *c.FONT_SWITCHES,
    }
    | {*c.OPENERS, *c.CLOSERS, *c.BARS, *c.SIZES, *c.SPACES, *c.KERNS, *c.LINE_BREAKS, *c.IGNORED, *c.REFUSED}
)
