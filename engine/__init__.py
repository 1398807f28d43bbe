"""Events, the log, the fold and the pure rules. Imports nothing from the layers above."""
