"""The memory browser: a list beside a preview, in three tabs."""
