"""Search by meaning, which the `semantic` extra and `[memory.embedding]` switch on."""
