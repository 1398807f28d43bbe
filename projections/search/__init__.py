"""Finding items: text analysis, the term index, and ranking."""
