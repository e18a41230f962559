"""What each written symbol is."""
