"""The questions about symbols. Each file lists answers with their features, and never chooses."""
