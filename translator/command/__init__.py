"""The parts of the command: its options, its runs, its streams, and its JSON."""
