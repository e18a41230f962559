"""The tex2tensor command. Nothing is imported until `main` can catch Ctrl-C."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def main(arguments: "Sequence[str] | None" = None) -> int:
    try:
        from translator.command.running import run

        return run(arguments)
    except KeyboardInterrupt:
        return 130
