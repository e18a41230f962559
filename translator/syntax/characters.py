"""Unicode mathematics, spelt as LaTeX."""

from __future__ import annotations

import unicodedata

from translator.syntax.commands import LETTERS
from translator.syntax.tokens import LOWERED, RAISED

_SYMBOLS = [r"−", r"-", r"–", r"-", r"‐", r"-", r"‑", r"-", r"±", r"\pm", r"∓", r"\mp", r"×", r"\times", r"⨯", r"\times", r"·", r"\cdot", r"⋅", r"\cdot", r"∙", r"\cdot", r"•", r"\cdot", r"∗", r"*", r"÷", r"/", r"∕", r"/", r"⁄", r"/", r"⊙", r"\odot", r"∘", r"\circ", r"◦", r"\circ", r"⊗", r"\otimes", r"⊕", r"\oplus", r"⊘", r"\oslash", r"⊛", r"\circledast", r"⋆", r"\star", r"√", r"\sqrt", r"∛", r"\sqrt[3]", r"∪", r"\cup", r"∩", r"\cap", r"∖", r"\setminus", r"∧", r"\land", r"∨", r"\lor", r"¬", r"\lnot", r"∅", r"\emptyset", r"∀", r"\forall", r"∃", r"\exists", r"≔", r"\coloneqq", r"≕", r"\eqqcolon", r"≜", r"\triangleq", r"≝", r"\triangleq", r"≐", r"\doteq", r"≠", r"\ne", r"≤", r"\le", r"⩽", r"\le", r"≥", r"\ge", r"⩾", r"\ge", r"≈", r"\approx", r"≃", r"\simeq", r"≅", r"\cong", r"∼", r"\sim", r"∝", r"\propto", r"≡", r"\equiv", r"∈", r"\in", r"∊", r"\in", r"∉", r"\notin", r"⊂", r"\subset", r"⊆", r"\subseteq", r"←", r"\gets", r"⟵", r"\gets", r"→", r"\to", r"⟶", r"\to", r"↦", r"\mapsto", r"⇒", r"\implies", r"⟹", r"\implies", r"⇔", r"\iff", r"⟺", r"\iff", r"∴", r"\therefore", r"≪", r"\ll", r"≫", r"\gg", r"≻", r"\succ", r"≺", r"\prec", r"⊥", r"\perp", r"⟂", r"\perp", r"∣", r"|", r"│", r"|", r"∥", r"\|", r"‖", r"\|", r"∶", r":", r"…", r"\dots", r"⋯", r"\dots", r"⋮", r"\dots", r"⋱", r"\dots", r"∞", r"\infty", r"⊤", r"\top", r"⊺", r"\top", r"†", r"\dagger", r"′", r"'", r"’", r"'", r"″", r"''", r"∇", r"\nabla", r"∂", r"\partial", r"∑", r"\sum", r"∏", r"\prod", r"∫", r"\int", r"⋃", r"\bigcup", r"⋂", r"\bigcap", r"⨁", r"\bigoplus", r"⨂", r"\bigotimes", r"⨀", r"\bigodot", r"⟨", r"\langle", r"⟩", r"\rangle", r"〈", r"\langle", r"〉", r"\rangle", r"⌊", r"\lfloor", r"⌋", r"\rfloor", r"⌈", r"\lceil", r"⌉", r"\rceil", r"⟦", r"\llbracket", r"⟧", r"\rrbracket", r"ℓ", r"\ell", r"ℏ", r"\hbar", r"∆", r"\Delta", r"。", r".", r"ε", r"\varepsilon", r"ϵ", r"\epsilon", r"φ", r"\varphi", r"ϕ", r"\phi", r"ϑ", r"\vartheta", r"ϱ", r"\varrho", r"ς", r"\varsigma", r"λ", r"\lambda", r"Λ", r"\Lambda", r"𝜖", r"\epsilon", r"𝜙", r"\phi", r"𝛜", r"\bm\epsilon", r"𝛟", r"\bm\phi", r"𝝐", r"\bm\epsilon", r"𝝓", r"\bm\phi", r"½", r"\frac12", r"⅓", r"\frac13", r"⅔", r"\frac23", r"¼", r"\frac14", r"¾", r"\frac34"]
_SPELLINGS = dict(zip(_SYMBOLS[::2], _SYMBOLS[1::2], strict=True))
_COMBINING = {
    "\u0302": r"\hat",
    "\u0303": r"\tilde",
    "\u0304": r"\bar",
    "\u0305": r"\bar",
    "\u0306": r"\breve",
    "\u0307": r"\dot",
    "\u0308": r"\ddot",
    "\u030c": r"\check",
    "\u0338": r"\not",
    "\u20d7": r"\vec",
}
# Words in the Unicode name of a styled letter, the strongest first.
_STYLES = {
    "DOUBLE-STRUCK": r"\mathbb",
    "SCRIPT": r"\mathcal",
    "FRAKTUR": r"\mathfrak",
    "BLACK-LETTER": r"\mathfrak",
    "SANS-SERIF": r"\mathsf",
    "BOLD": r"\mathbf",
}


def latex_for(text: str) -> str | None:
    """The LaTeX for one token outside ASCII, or None if it is not mathematics."""
    if text in _SPELLINGS:
        return _SPELLINGS[text]
    if text[0] in RAISED or text[0] in LOWERED:
        return f"{'^' if text[0] in RAISED else '_'}{{{unicodedata.normalize('NFKC', text)}}}"
    parts = unicodedata.normalize("NFD", text)
    if len(parts) > 1:
        accent = _COMBINING.get(parts[-1])
        return accent and f"{accent}{{{parts[:-1]}}}"
    words = unicodedata.name(text, "").split()
    plain = unicodedata.normalize("NFKC", text)
    if plain != text and len(plain) == 1 and "CIRCLED" not in words and "MODIFIER" not in words:
        style = next((command for word, command in _STYLES.items() if word in words), None)
        return f"{style}{{{plain}}}" if style else plain
    if words[:1] == ["GREEK"]:
        command = "\\" + (words[-1].capitalize() if "CAPITAL" in words else words[-1].lower())
        return command if command in LETTERS else None
    return None
