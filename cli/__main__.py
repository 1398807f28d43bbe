"""`python -m lorelog.cli`."""

from lorelog.cli.main import main

main()
