"""The person's text editor."""

import subprocess
from collections.abc import Mapping
from pathlib import Path


def open_editor(git: str, file: Path, env: Mapping[str, str], cwd: Path) -> None:
    """Git knows which editor that is, and how to start it on each system. With `--edit` it reads no file itself."""
    subprocess.run([git, "config", "--file", str(file), "--edit"], cwd=cwd, env=env, check=False)
