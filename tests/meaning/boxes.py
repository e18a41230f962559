"""Algorithm boxes from their lines."""


def box(*lines):
    blocks = ("For", "End", "If", "Els", "While", "Repeat", "Until", "Procedure", "Require", "Ensure", "Loop")
    body = " ".join(f"\\{line}" if line.startswith(blocks) else rf"\State {line}" for line in lines)
    return rf"\begin{{algorithmic}} {body} \end{{algorithmic}}"
