"""Installs the four clients from their makers' npm packages into a folder, and prints where their commands are."""

import shutil
import subprocess
import sys
from pathlib import Path

PACKAGES = (
    "@anthropic-ai/claude-code@2.1.358",
    "@openai/codex@0.177.4",
    "@xai-official/grok@1.0.41",
    "@google/gemini-cli@0.72.0",
)
UNPACK = "process.stdout.write(require('zlib').brotliDecompressSync(require('fs').readFileSync(process.argv[1])))"


def install(folder):
    """None of the packages' own scripts is run, so nothing is written outside the folder."""
    commands, modules, receipt = folder / "bin", folder / "node_modules", folder / "installed"
    if receipt.exists() and tuple(receipt.read_text().split()) == PACKAGES:
        return commands
    shutil.rmtree(commands, ignore_errors=True)
    commands.mkdir(parents=True)
    npm = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", folder]
    subprocess.run([*npm, *PACKAGES], stdout=sys.stderr, check=True)
    (commands / "node").symlink_to(shutil.which("node"))
    (commands / "claude").symlink_to(min(modules.glob("@anthropic-ai/claude-code-linux-*")) / "claude")
    (commands / "codex").symlink_to(modules / "@openai/codex/bin/codex.js")
    (commands / "gemini").symlink_to(modules / "@google/gemini-cli/bundle/gemini.js")
    with (commands / "grok").open("wb") as grok:
        packed = min(modules.glob("@xai-official/grok-linux-*")) / "bin/grok.br"
        subprocess.run(["node", "-e", UNPACK, packed], stdout=grok, check=True)
    (commands / "grok").chmod(0o755)
    receipt.write_text("\n".join(PACKAGES))
    return commands


if __name__ == "__main__":
    print(install(Path(sys.argv[1]).resolve()))
