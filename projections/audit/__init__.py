"""DuckDB views straight from the log, and what `audit` and `sql` make of them."""
