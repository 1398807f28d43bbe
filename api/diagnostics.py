"""Diagnostics through structlog, which is imported only when they are switched on. Never pass remembered text."""

import os
import sys
from functools import cache
from typing import Any


def diagnose(event: str, **fields: object) -> None:
    """Write a line to `LORELOG_LOG_FILE` or stderr, if that or `LORELOG_LOG=debug` is set."""
    path = os.environ.get("LORELOG_LOG_FILE")
    if path or os.environ.get("LORELOG_LOG", "").strip().lower() == "debug":
        line = _logger().debug(event, pid=os.getpid(), **fields) + "\n"
        try:
            if path:
                with open(path, "a", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                    file.write(line)
            else:
                sys.stderr.write(line)
        except OSError:
            pass  # diagnostics must not fail the operation that they describe


@cache
def _logger() -> Any:
    import structlog

    steps = structlog.processors
    processors = [steps.add_log_level, steps.TimeStamper(fmt="iso"), steps.JSONRenderer(default=str)]
    return structlog.wrap_logger(structlog.ReturnLogger(), processors=processors)  # type: ignore[arg-type]
