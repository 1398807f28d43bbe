"""Writes commands.md and the table of calls in python.md from the program itself. Run it with `make docs`."""

import inspect
import re
from pathlib import Path

import lorelog
from lorelog.cli import app

HERE = Path(__file__).parent
# What the use cases stand on, and what hooks and the browser need: not promised to programs.
INTERNAL = {"record_served", "related", "serve", "decide", "sync_if_auto"}
INTERNAL_MODULES = {"lorelog.workspace", "lorelog.outline"}


def commands() -> str:
    root = app.build()
    lines = [
        "# Commands",
        "",
        "`lorelog [-C DIR] COMMAND`. [Everyday use](everyday.md#in-scripts) has what they all share.",
    ]
    for panel, names in app.PANELS.items():
        lines += ["", f"## {panel}"]
        for name in names:
            command = root.get_command(None, name)
            params = [param for param in command.params if not param.hidden]
            arguments = [_spelled(param) for param in params if param.param_type_name == "argument"]
            lines += ["", f"### `{' '.join([name, *arguments])}`", "", inspect.cleandoc(command.help)]
            if params:
                lines += ["", "| | |", "|---|---|"]
                lines += [_row(f"`{_spelled(param)}`", param.help or "") for param in params]
    return "\n".join(lines) + "\n"


def _spelled(param) -> str:
    if param.param_type_name == "argument":
        name = param.metavar or param.name.upper()
        return name if param.required or name.startswith("[") else f"[{name}]"
    value = "" if param.is_flag else param.metavar or "|".join(getattr(param.type, "choices", ())) or "VALUE"
    return f"{', '.join([*param.opts, *param.secondary_opts])} {value}".strip()


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def calls() -> dict[str, object]:
    found = inspect.getmembers(lorelog.Memory, inspect.isfunction)
    public = {name: call for name, call in found if name[0] != "_" and name not in INTERNAL}
    return {name: call for name, call in public.items() if call.__module__ not in INTERNAL_MODULES}


def python() -> str:
    rows = ["| Call | Returns | Does |", "|---|---|---|"]
    for name, call in calls().items():
        signature = inspect.signature(call)
        bare = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()][1:]
        result = re.sub(r"[\w.]+\.|'", "", inspect.formatannotation(signature.return_annotation))
        result = result.replace("Literal[workspace, global]", "str")
        rows.append(_row(f"`{name}{inspect.Signature(bare)}`", f"`{result}`", call.__doc__.partition("\n")[0]))
    page = (HERE / "python.md").read_text(encoding="utf-8")
    return re.sub(r"\| Call \|.*?\n(?=\n)", lambda _: "\n".join(rows) + "\n", page, count=1, flags=re.DOTALL)


if __name__ == "__main__":
    for name, text in {"commands.md": commands(), "python.md": python()}.items():
        (HERE / name).write_text(text, encoding="utf-8")
