"""The rank of every term and the reading of every operator."""
