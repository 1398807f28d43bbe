"""Makes the screenshots of the browser from the demo. Needs Chromium: `python docs/images/browser.py`."""

import asyncio
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from lorelog import Memory, demo
from lorelog.cli.browser.app import Browser

# Each picture's columns and rows, and the keys that lead to it.
SHOTS = {
    "browser": ((110, 36), "jj"),
    "browser-history": ((110, 28), "2jj"),
    "browser-review": ((110, 16), "3"),
    "browser-narrow": ((56, 20), "/test"),
}
SCALE = 0.75


async def capture(memory: Memory, size: tuple[int, int], keys: str) -> str:
    app = Browser(memory, poll=3600)
    async with app.run_test(size=size) as pilot:
        app.poll()
        for key in keys:
            await pilot.press(key)
            while app.workers:
                await pilot.pause(0.05)
        await pilot.pause(0.1)
        svg = app.export_screenshot(title="lorelog browse")
    # The export would fetch a web font.
    return re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL).replace("Fira Code", "DejaVu Sans Mono")


def photograph(svg: str, out: Path, scratch: Path) -> None:
    width, height = (round(float(n) * SCALE) for n in re.findall(r'viewBox="0 0 (\S+) ([^"]+)"', svg)[0])
    page = scratch / "page.html"
    page.write_text(f'<meta charset="utf-8"><body style="margin:0;width:{width}px">{svg}', encoding="utf-8")
    chromium = shutil.which("chromium") or shutil.which("google-chrome") or "chromium"
    options = [
        "--headless",
        *["--no-sandbox"] * (os.geteuid() == 0),
        "--hide-scrollbars",
        "--disable-lcd-text",
        "--disable-background-networking",
    ]
    options += [f"--user-data-dir={scratch / 'profile'}", "--default-background-color=00000000"]
    options += [f"--window-size={width},{height}", f"--screenshot={out}"]
    subprocess.run([chromium, *options, page.as_uri()], check=True, capture_output=True)


def main() -> None:
    os.environ |= {"TZ": "UTC", "LORELOG_MEMORY": "1"}
    time.tzset()
    with tempfile.TemporaryDirectory() as name:
        demo.build(folder := Path(name))
        with Memory.open(folder / "project", folder / "home") as memory:
            for picture, (size, keys) in SHOTS.items():
                photograph(asyncio.run(capture(memory, size, keys)), Path(__file__).with_name(f"{picture}.png"), folder)


if __name__ == "__main__":
    main()
