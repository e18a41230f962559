"""Unicode mathematics, spelt as LaTeX."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from translator.syntax.commands import LETTERS
from translator.syntax.tokens import LOWERED, RAISED

_SYMBOLS = r"""
    − -  – -  ‐ -  ‑ -  ± \pm  ∓ \mp  × \times  ⨯ \times  · \cdot  ⋅ \cdot  ∙ \cdot  • \cdot  ∗ *
    ÷ /  ∕ /  ⁄ /  ⊙ \odot  ∘ \circ  ◦ \circ  ⊗ \otimes  ⊕ \oplus  ⊘ \oslash  ⊛ \circledast  ⋆ \star
    √ \sqrt  ∛ \sqrt[3]  ∪ \cup  ∩ \cap  ∖ \setminus  ∧ \land  ∨ \lor  ¬ \lnot  ∅ \emptyset
    ∀ \forall  ∃ \exists  ≔ \coloneqq  ≕ \eqqcolon  ≜ \triangleq  ≝ \triangleq  ≐ \doteq  ≠ \ne
    ≤ \le  ⩽ \le  ≥ \ge  ⩾ \ge  ≈ \approx  ≃ \simeq  ≅ \cong  ∼ \sim  ∝ \propto  ≡ \equiv  ∈ \in
    ∊ \in  ∉ \notin  ⊂ \subset  ⊆ \subseteq  ← \gets  ⟵ \gets  → \to  ⟶ \to  ↦ \mapsto  ⇒ \implies
    ⟹ \implies  ⇔ \iff  ⟺ \iff  ∴ \therefore  ≪ \ll  ≫ \gg  ≻ \succ  ≺ \prec  ⊥ \perp  ⟂ \perp  ∣ |
    │ |  ∥ \|  ‖ \|  ∶ :  … \dots  ⋯ \dots  ⋮ \dots  ⋱ \dots  ∞ \infty  ⊤ \top  ⊺ \top  † \dagger
    ′ '  ’ '  ″ ''  ∇ \nabla  ∂ \partial  ∑ \sum  ∏ \prod  ∫ \int  ⋃ \bigcup  ⋂ \bigcap  ⨁ \bigoplus
    ⨂ \bigotimes  ⨀ \bigodot  ⟨ \langle  ⟩ \rangle  〈 \langle  〉 \rangle  ⌊ \lfloor  ⌋ \rfloor
    ⌈ \lceil  ⌉ \rceil  ⟦ \llbracket  ⟧ \rrbracket  ℓ \ell  ℏ \hbar  ∆ \Delta  。 .  ε \varepsilon
    ϵ \epsilon  φ \varphi  ϕ \phi  ϑ \vartheta  ϱ \varrho  ς \varsigma  λ \lambda  Λ \Lambda
    𝜖 \epsilon  𝜙 \phi  𝛜 \bm\epsilon  𝛟 \bm\phi  𝝐 \bm\epsilon  𝝓 \bm\phi  ½ \frac12  ⅓ \frac13
    ⅔ \frac23  ¼ \frac14  ¾ \frac34
"""
_SPELLINGS: dict[str, str] = dict(re.findall(r"(\S) (\S+)", _SYMBOLS))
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


@lru_cache(maxsize=1024)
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
