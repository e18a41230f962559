"""Whether a finished reading accepts what the options say: the roles, and the sizes of the examples."""

from __future__ import annotations

from translator.diagnostics import NOWHERE, TranslationError, error
from translator.meaning.program.assembly import CALLED, Assembly
from translator.meaning.program.usage import Usage
from translator.meaning.shapes.elaborator import Elaborator
from translator.meaning.symbols.examples import Examples
from translator.meaning.vocabulary.givens import Givens
from translator.meaning.vocabulary.names import Name
from translator.meaning.vocabulary.polynomials import Poly


def check_roles(assembly: Assembly, givens: Givens) -> None:
    """A role that cannot be obeyed is an error."""
    called = {name.original for name, symbol in assembly.symbols.items() if symbol.reason == CALLED}
    valued = {name.original for name, symbol in assembly.symbols.items() if symbol.reason != CALLED}
    for name, role in givens.roles.items():
        if role == "random" and name in assembly.symbols and assembly.symbols[name] in assembly.inputs:
            help = rf"state its distribution, as in {name.python} \sim \mathcal{{N}}(0, I)"
            raise error("bad-option", f"nothing says how {name.python} is drawn", help=help)
        if role != "function" and name in called - valued:
            message = f"{name.python} is called, so it cannot have the role {role}"
            raise error("bad-option", message, help="name the value of the call, and give that the role")


def check_examples(assembly: Assembly, context: Elaborator, usage: Usage, examples: Examples) -> None:
    """Fixes the sizes, so the program must have been built."""
    batches: dict[str, tuple[int, ...]] = {}
    for text, example in examples.shapes.items():
        name = context.givens.keyed.get(text)
        symbol = assembly.symbols.get(name) if name else None
        if name is None or symbol is None or symbol.role in ("size", "function") or usage.is_handed_on(name):
            continue
        shape = context.shape_of(name)
        batch, own = example[: len(example) - len(shape)], example[len(example) - len(shape) :]
        expected = context.shape_text(shape)
        fits = len(example) >= len(shape) and (symbol.role == "data" or not batch)
        if not fits or not all(
            context.sizes.equate(size, Poly.of(n)) for size, n in zip(shape, own, strict=True)
        ):
            raise _refusal(
                usage,
                name,
                f"the example of {symbol.name} has the shape {example}, where one sample needs {expected}",
            )
        for other, theirs in batches.items():
            if any(a != b and 1 not in (a, b) for a, b in zip(batch[::-1], theirs[::-1], strict=False)):
                raise _refusal(
                    usage,
                    name,
                    f"the batch axes of {symbol.name}, {batch}, do not fit those of {other}, {theirs}",
                )
        batches[symbol.name] = batch
    if why := context.sizes.broken_condition():
        raise error("shape-mismatch", f"the examples do not fit: {why}")


def _refusal(usage: Usage, name: Name, message: str) -> TranslationError:
    span = usage.uses[name][0].span if usage.uses.get(name) else NOWHERE
    return error(
        "shape-mismatch",
        message,
        span,
        "check the examples, and say with batch_axes how many axes are the batch",
    )
