"""What is computed from the log and can be thrown away: Markdown, the index, the audit views."""
