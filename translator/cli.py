"""The tex2tensor command. Nothing is imported until `main` can catch Ctrl-C."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def main(arguments: "Sequence[str] | None" = None) -> int:
    try:
        import gc

        # Modules last as long as the process: looking for garbage among them takes an eighth of a short run.
        is_process = arguments is None and gc.isenabled()
        if is_process:
            gc.disable()
        from translator.command.running import run

        if is_process:
            gc.freeze()
            gc.enable()
        return run(arguments)
    except KeyboardInterrupt:
        return 130
