"""Small things that many tests need."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

HOPLIGHT = str(Path(sys.executable).with_name("hoplight"))


def copy_home(home, parent):
    return Path(shutil.copytree(home, parent / "home", ignore=shutil.ignore_patterns("run")))


def hoplight(home, *arguments, env=None):
    """Run the installed command, as a user would."""
    return subprocess.run(
        [HOPLIGHT, *map(str, arguments)],
        env=os.environ | {"HOPLIGHT_HOME": str(home)} | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )


def write_book(path, title, body, author="Harbour Press", **front_matter):
    """A Markdown file with front matter."""
    import yaml

    path.parent.mkdir(parents=True, exist_ok=True)
    header = yaml.safe_dump({"title": title, "author": author, **front_matter}, allow_unicode=True)
    path.write_text(f"---\n{header}---\n\n{body}\n", encoding="utf-8")
    return path
