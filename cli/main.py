"""The `lorelog` program. Start-up is most of what a user waits for, so each way in imports only what it needs."""

import gc
import sys


def main() -> None:
    # Imports make many objects and no garbage; frozen, they are also skipped by the collection at exit.
    gc.set_threshold(100_000)
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="surrogateescape" if stream is sys.stdin else "backslashreplace")
    try:
        if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
            # msgspec takes these backports if they are installed, and with them `inspect`: a sixth of a hook's time.
            sys.modules["typing_extensions"] = None  # type: ignore[assignment]
            from lorelog.cli import hook

            del sys.modules["typing_extensions"]
            hook.main(sys.argv[2:])
        else:
            from lorelog.cli import app

            app.run()
    finally:
        gc.freeze()
