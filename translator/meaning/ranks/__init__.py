"""The rank solver. It knows no operator: each brings its own rows."""
