"""Which symbols a text has: their names, indices, faces and stated shapes."""
