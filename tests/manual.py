"""Turns a page of the manual into the shell script that a reader would type."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
TUTORIAL = ROOT / "docs" / "tutorial.md"
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"[#%] (\w+\.(?:yaml|tex))\n")
BASH = ("bash", "-euo", "pipefail", "-c")


def script_of(page):
    """The `sh` and `python` blocks in order. A snippet may use the names of the one before it.

    Any other block is saved as a file if its first line is a comment that names one.
    """
    script = []
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "sh":
            script.append(code)
        elif language == "python" and script and script[-1].startswith("python - <<'SNIPPET'"):
            script[-1] = script[-1].removesuffix("SNIPPET\n") + code + "SNIPPET\n"
        elif language == "python":
            script.append(f"python - <<'SNIPPET'\n{code}SNIPPET\n")
        elif name := FILE_NAME.match(code):
            script.append(f"cat > {name[1]} <<'FILE'\n{code}FILE\n")
    return "".join(script)
