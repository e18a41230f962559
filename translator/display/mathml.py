"""The surface tree as MathML Core, which browsers draw with no script or download.

Drawing the tree, not the text, shows what was read, and leaves no way for the text to become markup.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Callable
from html import escape

from translator.syntax import tree

# The caption to set under some items that are one symbol, or None.
Caption = Callable[[tree.Run], "str | None"]


def _table(pairs: str) -> dict[str, str]:
    words = pairs.split()
    return dict(zip(words[::2], words[1::2], strict=True))


_LETTERS = _table("""epsilon ϵ  varepsilon ε  phi ϕ  varphi φ  vartheta ϑ  varkappa ϰ  varpi ϖ  varrho ϱ
    varsigma ς  lambda λ  Lambda Λ  ell ℓ  hbar ℏ  aleph ℵ""")
_OPERATORS = _table("""- −  pm ±  cdot ⋅  times ×  * ∗  odot ⊙  circ ∘  otimes ⊗  oplus ⊕  oslash ⊘  star ⋆
    cup ∪  cap ∩  setminus ∖  land ∧  lor ∨  lnot ¬  forall ∀  exists ∃  := ≔  =: ≕  != ≠  <= ≤  >= ≥
    approx ≈  sim ∼  propto ∝  equiv ≡  in ∈  notin ∉  subset ⊂  leftarrow ←  to →  mapsto ↦  implies ⇒
    mid ∣  parallel ∥  sum ∑  prod ∏  int ∫  bigcup ⋃  bigcap ⋂  bigoplus ⨁  bigotimes ⨂
    bigodot ⨀""")
_ORDINARY = _table(
    "dots …  infty ∞  top ⊤  dagger †  angle ∠  nabla ∇  partial ∂  emptyset ∅  _ _  / /  . .  # #"
)
_OTHER_RELATIONS = _table(r"""\succ ≻  \prec ≺  \succeq ⪰  \preceq ⪯  \ll ≪  \gg ≫
    \perp ⊥  \bot ⊥  \ni ∋  \supset ⊃  \supseteq ⊇  \lesssim ≲  \gtrsim ≳
    \uparrow ↑  \downarrow ↓  \leftrightarrow ↔  \mp ∓  \iff ⇔""")
_CONNECTIVES = {word: word for word in ("where", "and", "with", "or", "if", "otherwise", "for", "mod")}
_CONNECTIVES["st"] = "s.t."
_ACCENTS = _table("""hat ˆ  tilde ˜  bar ¯  vec →  dot ˙  ddot ¨  check ˇ  breve ˘  overrightarrow →
    overleftarrow ←""")
_BRACKETS = _table("( ()  [ []  { {}  | ||  || ‖‖  < ⟨⟩  floor ⌊⌋  ceil ⌈⌉  [[ ⟦⟧  round ⌊⌉  [) [)  (] (]")
_FONTS = {"bold": "BOLD", "cal": "SCRIPT", "bb": "DOUBLE-STRUCK", "frak": "FRAKTUR", "sans": "SANS-SERIF"}
_BIG = ("sum", "prod", "bigcup", "bigcap", "bigoplus", "bigotimes", "bigodot")
_WORDS_WITH_LIMITS = ("max", "min", "lim", "sup", "inf", "argmax", "argmin")
_THIN_SPACE = '<mspace width="0.17em"></mspace>'
_UPRIGHT = ' mathvariant="normal"'


def mathml(items: tree.Run, latex: str, caption: Caption | None = None) -> str:
    """One <math> element for each line of the formula."""
    lines: list[list[tree.Item]] = [[]]
    for item in items:
        if _sign(item) in ("break", "display"):
            lines.append([])
        else:
            lines[-1].append(item)
    drawing = _Drawing(latex)
    return "".join(
        f'<math displaystyle="true" class="{"continued" * _continues(line)}">'
        f"{drawing.run(tuple(line), caption)}</math>"
        for line in lines
        if line
    )


def _continues(line: list[tree.Item]) -> bool:
    return _sign(line[0]) in ("=", ":=", "+", "-", "<=", ">=", "approx", "equiv", "propto", "cdot", "times")


def _sign(item: tree.Item) -> str:
    return item.text if isinstance(item, tree.Sign) else ""


def _base(item: tree.Item) -> tree.Item:
    return item.base if isinstance(item, tree.Scripted) else item


class _Drawing:
    def __init__(self, latex: str) -> None:
        self._latex = latex

    def run(self, items: tree.Run, caption: Caption | None = None) -> str:
        parts = []
        start = 0
        while start < len(items):
            end, text = _captioned(items, start, caption) if caption else (start + 1, None)
            first = items[start]
            if text is None:
                drawn = self._item(first, caption)
            else:
                under = f'<mtext class="shape">{escape(text)}</mtext>'
                drawn = f'<munder class="symbol">{self.run(items[start:end])}{under}</munder>'
            if start and _needs_space(items[start - 1], first):
                parts.append(_THIN_SPACE)
            if _sign(first) in ("-", "+") and start and _sign(items[start - 1]) not in ("", *_ORDINARY, "!"):
                drawn = drawn.replace("<mo>", '<mo form="prefix">')
            parts.append(drawn)
            start = end
        return f"<mrow>{''.join(parts)}</mrow>"

    def _item(self, item: tree.Item, caption: Caption | None) -> str:
        match item:
            case tree.Letter(text=text, font=font):
                letter = _LETTERS.get(text) or _greek(text)
                upright = font == "roman" or (not font and len(text) > 1 and text[0].isupper())
                return f"<mi{_UPRIGHT * upright}>{escape(_styled(letter, font))}</mi>"
            case tree.Word(text=text):
                return f"<mtext>{escape(text)}</mtext>"
            case tree.Number(text=text, font=font):
                return f"<mn>{escape(''.join(_styled(digit, font) for digit in text))}</mn>"
            case tree.Sign():
                return self._sign(item)
            case tree.Accent(name="underline"):
                return f'<munder accentunder="true">{self.run(item.body)}<mo>_</mo></munder>'
            case tree.Accent() if item.name not in _ACCENTS:
                return f'<mstyle mathcolor="{escape(item.name)}">{self.run(item.body)}</mstyle>'
            case tree.Accent():
                mark = f'<mo stretchy="false">{_ACCENTS[item.name]}</mo>'
                return f'<mover accent="true" class="{item.name}">{self.run(item.body)}{mark}</mover>'
            case tree.Scripted():
                return self._scripted(item, caption)
            case tree.Group():
                body = self.run(item.body, caption)
                return _fenced(body, _BRACKETS[item.open], _is_tall(body)) if item.open else body
            case tree.Fraction():
                return (
                    f"<mfrac>{self.run(item.numerator, caption)}{self.run(item.denominator, caption)}</mfrac>"
                )
            case tree.Binomial():
                return _fenced(
                    f'<mfrac linethickness="0">{self.run(item.top)}{self.run(item.bottom)}</mfrac>', "()"
                )
            case tree.Root(degree=None):
                return f"<msqrt>{self.run(item.body, caption)}</msqrt>"
            case tree.Root():
                return f"<mroot>{self.run(item.body, caption)}{self.run(item.degree or ())}</mroot>"
            case tree.Brace():
                braced = f"<munder>{self.run(item.body, caption)}<mo>⏟</mo></munder>"
                return f"<munder>{braced}{self.run(item.label)}</munder>"
            case tree.Table():
                rows = ("".join(f"<mtd>{self.run(cell, caption)}</mtd>" for cell in row) for row in item.rows)
                table = f'<mtable class="{item.kind}"><mtr>{"</mtr><mtr>".join(rows)}</mtr></mtable>'
                return _fenced(table, ("{", "") if item.kind == "cases" else "[]")

    def _sign(self, sign: tree.Sign) -> str:
        if sign.text == "gap":
            return '<mspace width="1em"></mspace>'
        if sign.text in _CONNECTIVES:
            return f"<mtext>\u00a0{_CONNECTIVES[sign.text]}\u00a0</mtext>"
        if sign.text == "prime":
            return '<mo class="prime" lspace="0" rspace="0">′</mo>'
        if sign.text in _ORDINARY:
            return f"<mi{_UPRIGHT}>{_ORDINARY[sign.text]}</mi>"
        written = self._latex[sign.span.start : sign.span.end].strip()
        # The tree has one name for all rare relations, so only the text tells which this is.
        fallback = written if sign.text == "relation" else _OPERATORS.get(sign.text, sign.text)
        rigid = ' stretchy="false"' * (sign.text in ("mid", "parallel", "to", "leftarrow"))
        return f"<mo{rigid}>{escape(_OTHER_RELATIONS.get(written, fallback))}</mo>"

    def _scripted(self, item: tree.Scripted, caption: Caption | None) -> str:
        base = item.base
        limits = _sign(base) in _BIG or (isinstance(base, tree.Word) and base.text in _WORDS_WITH_LIMITS)
        below, above = ("under", "over") if limits else ("sub", "sup")
        tag = "m" + below * (item.sub is not None) + above * (item.sup is not None)
        scripts = "".join(self.run(script) for script in (item.sub, item.sup) if script is not None)
        drawn = self._item(base, caption)
        return f"<{tag}>{drawn}{scripts}</{tag}>" if scripts else drawn


def _captioned(items: tree.Run, start: int, caption: Caption) -> tuple[int, str | None]:
    """The end of the symbol at `start`, which may be a word of several letters, and its caption."""
    if not isinstance(_base(items[start]), tree.Letter | tree.Word | tree.Accent):
        return start + 1, None
    end = start + 1
    while end < min(len(items), start + 30) and (
        _sign(items[end]) == "_" or getattr(_base(items[end]), "tight", False)
    ):
        end += 1
    if end > start + 1 and (text := caption(items[start:end])):
        return end, text
    return start + 1, caption(items[start : start + 1])


def _needs_space(left: tree.Item, right: tree.Item) -> bool:
    if _sign(left) or _sign(right) or isinstance(_base(right), tree.Group):
        return False
    return isinstance(_base(left), tree.Word) or isinstance(_base(right), tree.Word)


def _is_tall(drawn: str) -> bool:
    return any(tag in drawn for tag in ("<mfrac", "<mtable", "∑", "∏", "∫"))


def _fenced(body: str, brackets: str | tuple[str, str], tall: bool = True) -> str:
    rigid = ' stretchy="false"' * (not tall)
    left, right = (f'<mo lspace="0" rspace="0"{rigid}>{bracket}</mo>' for bracket in brackets)
    return f"<mrow>{left}{body}{right}</mrow>"


def _greek(name: str) -> str:
    try:
        return unicodedata.lookup(f"GREEK {'CAPITAL' if name[0].isupper() else 'SMALL'} LETTER {name}")
    except KeyError:
        return name


def _styled(letter: str, font: tree.Font) -> str:
    """Browsers ignore mathvariant, so a font is spelt with Unicode's mathematical letters."""
    if font not in _FONTS or len(letter) != 1:
        return letter
    words = [
        w for w in unicodedata.name(letter, "").split() if w not in ("LATIN", "GREEK", "LETTER", "LUNATE")
    ]
    style = _FONTS[font] + " ITALIC" * (font == "bold" and not letter.isascii() and letter.islower())
    # A few, such as ℝ and ℒ, were in Unicode before the rest, under shorter names.
    for prefix in (f"MATHEMATICAL {style}", style, style.replace("FRAKTUR", "BLACK-LETTER")):
        try:
            return unicodedata.lookup(" ".join([prefix, *words]))
        except KeyError:
            continue
    return letter
