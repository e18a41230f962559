"""The parts of the command: its options, its streams, and its JSON."""
