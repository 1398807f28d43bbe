"""python docs/images/report.py: take the screenshots of the audit page, from the demo's story. Needs Chromium."""

import os
import subprocess
import tempfile
from pathlib import Path

from lorelog import Memory, demo

DARK, LIGHT = 0, 1  # as Blink numbers them
SHOTS = {"light": ("", LIGHT, 840), "dark": ("#dreams", DARK, 900)}

with tempfile.TemporaryDirectory(prefix="lorelog-") as temporary:
    folder = Path(temporary)
    demo.build(folder)
    with Memory.open(folder / "project", folder / "home") as memory:
        memory.audit(html=folder / "audit.html")
    for name, (anchor, scheme, height) in SHOTS.items():
        image = Path(__file__).resolve().with_name(f"report-{name}.png")
        # Chromium's screenshot of a scrolled page is blank, and that of a scrolled frame is not.
        frame = f'<iframe src="audit.html{anchor}" style="position:fixed;inset:0;width:100%;height:100%;border:0">'
        (folder / "frame.html").write_text(f"{frame}</iframe>", encoding="utf-8")
        command = [
            "chromium", "--headless", *["--no-sandbox"] * (os.geteuid() == 0), "--disable-lcd-text",
            "--hide-scrollbars", "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={folder}/profile", f"--screenshot={image}",
            f"--window-size=1200,{height}", f"--blink-settings=preferredColorScheme={scheme}", f"{folder}/frame.html",
        ]  # fmt: skip
        subprocess.run(command, check=True, capture_output=True)
        print(image)
