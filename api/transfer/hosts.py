"""Where Claude Code, Codex and Gemini CLI keep their own memory, and which of it is this project's."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from lorelog.engine.identity import identify
from lorelog.engine.items import check_label
from lorelog.engine.records import Record
from lorelog.projections import documents
from lorelog.projections.outline import sections
from lorelog.projections.parsing import Block, blocks
from lorelog.workspace import ScopeName

# A file, the scope that some of it belongs in, and those records.
Found = tuple[Path, ScopeName, list[Record]]

_ONE_FACT = 2000  # characters: a longer file is taken block by block
_CLAUDE_SLUG = 200  # a longer one is cut here, and ends in a hash


def host_folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).expanduser()


def folders_of(project: Path) -> list[Path]:
    """The folders that a host may have been started in: from this one up to its checkout, and the main checkout."""
    here = project.resolve()
    ours = identify(here)
    above = [folder for folder in (here, *here.parents) if identify(folder) == ours]
    return list(dict.fromkeys([Path(ours.checkout).resolve(), *above]))


def claude(project: Path) -> Iterator[Found]:
    home = host_folder("CLAUDE_CONFIG_DIR", ".claude")
    slugs = (re.sub("[^A-Za-z0-9]", _dashes, str(folder)) for folder in folders_of(project))
    patterns = (slug if len(slug) <= _CLAUDE_SLUG else f"{slug[:_CLAUDE_SLUG]}-*" for slug in slugs)
    folders = [folder for pattern in patterns for folder in sorted(home.glob(f"projects/{pattern}/memory"))]
    for settings in (home / "settings.json", folders_of(project)[0] / ".claude/settings.local.json"):
        with suppress(FileNotFoundError, msgspec.DecodeError):
            named = msgspec.json.decode(settings.read_text("utf-8-sig"), type=dict).get("autoMemoryDirectory")
            if named and isinstance(named, str):
                folders.append(Path(named).expanduser())
    for folder in dict.fromkeys(folders):
        yield from _indexed_folder(folder)


def gemini(project: Path) -> Iterator[Found]:
    home = host_folder("GEMINI_CLI_HOME", "") / ".gemini"
    shared: list[tuple[Path, ScopeName]] = [(home / "GEMINI.md", "global")]
    for path, scope in shared + [(folder / "GEMINI.md", "workspace") for folder in folders_of(project)]:
        if path.is_file():
            yield path, scope, documents.read_document(path)
    for marker in sorted(home.glob("tmp/*/.project_root")):
        if _lies_in(os.fsdecode(marker.read_bytes().strip()), project):
            yield from _indexed_folder(marker.with_name("memory"))


def codex(project: Path) -> Iterator[Found]:
    """One file holds every project's task groups. A group that names no folder is taken as global."""
    path = host_folder("CODEX_HOME", ".codex") / "memories/MEMORY.md"
    if not path.is_file():
        return
    text, saved = documents.load(path)
    groups: list[list[Block]] = []
    for block in blocks(text):
        if block.level == 1 or not groups:
            groups.append([])
        groups[-1].append(block)
    for title, *group in groups:
        if title.level == 1 and title.text.startswith("Task Group:"):
            title.text = title.text.partition(":")[2].strip()
        named = [cwd for block in group for cwd in re.findall(r"(?m)^applies_to:.*?cwd=([^;\n]*)", block.text)]
        folders = [one for cwd in named for one in (cwd, *re.split(r",? (?:and|or|plus) (?:cwd=)?|, (?:cwd=)?", cwd))]
        if not named or any(_lies_in(folder.strip(" `\"'*"), project) for folder in folders):
            for block in group:
                block.text = re.sub(r"(?m)^applies_to:.*", "", block.text).strip()
            outline = sections([block for block in (title, *group) if block.text], titled=False)
            outline = [
                one for one in outline if not (one.topic or "").endswith(("/ rollout_summary_files", "/ keywords"))
            ]
            yield path, "workspace" if named else "global", list(documents.records(outline, path, None, saved))


def _indexed_folder(folder: Path) -> Iterator[Found]:
    """A MEMORY.md that mostly points at the files beside it, each of which holds one fact or one topic."""
    paths = documents.markdown_in(folder)
    for path in paths:
        text, saved = documents.load(path)
        parsed = blocks(text)
        fields = documents.front_matter(parsed)
        if path.name == "MEMORY.md":
            parsed = [block for block in parsed if _target(block, folder) not in paths]
        elif "name" in fields:
            parsed = _fact(parsed, text, fields)
        outline = sections(parsed)
        if path.name == "MEMORY.md":  # the headings of an index say nothing once its pointers are gone
            headings = {block.line for block in parsed if block.level}
            outline = [section for section in outline if section.blocks[0].line not in headings]
        for section in outline:
            section.topic = section.topic or check_label(fields.get("name", "")[:200])
        yield path, "workspace", list(documents.records(outline, path, None, documents.written(fields) or saved))


def _fact(parsed: list[Block], text: str, fields: dict[str, str]) -> list[Block]:
    """A short fact stays one note with its reasons. Of the front matter, only the description says anything."""
    body = parsed[1:]
    whole = "\n".join(text.split("\n")[body[0].line - 1 :]).strip() if body else ""
    if len(body) > 1 and len(whole) <= _ONE_FACT and not any(block.level for block in body):
        body = [Block(whole, body[0].line)]
    description = fields.get("description", "")
    if description[:1] in (">", "|"):  # YAML's mark for a value on the lines below
        lines = re.search(r"(?m)^description:.*\n((?:[ \t]+.*\n?)*)", parsed[0].text)
        description = " ".join(lines[1].split()) if lines else ""
    return body if description in whole else [Block(description, 1), *body]


def _target(block: Block, folder: Path) -> Path | None:
    link = "\n" not in block.text and re.match(r"\[[^]]*\]\(([^)]+)\)", block.text)
    return folder / link[1] if link else None


def _lies_in(folder: str, project: Path) -> bool:
    folder = os.path.expanduser(folder)
    return os.path.isabs(folder) and identify(folder).identity == identify(project).identity


def _dashes(character: re.Match[str]) -> str:
    """JavaScript counts in UTF-16, where an emoji is two."""
    return "--" if ord(character[0]) > 0xFFFF else "-"
