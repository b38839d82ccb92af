"""What differs between systems: how to make a program, and marks for what not every system has."""

import ctypes
import os
import shutil
import sys
from pathlib import Path

import pytest

ON_WINDOWS = os.name == "nt"
ON_WINE = ON_WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")
PYTHON = f"{'& ' * ON_WINDOWS}'{sys.executable}'"
"""This Python, as the first word of a line for either shell."""
BIN = "Scripts" if ON_WINDOWS else "bin"
"""The folder of a virtual environment's programs."""
# On Windows, the one on the PATH starts WSL.
BASH = shutil.which("bash", path=Path(shutil.which("git")).parents[1] / "bin" if ON_WINDOWS else None)

_PRELUDE = f"""#!{"/python" if ON_WINDOWS else sys.executable} -S
import os, sys
sys.stdout.reconfigure(newline="")
def read(path): return open(path, encoding="utf-8").read()
def write(path, text="", mode="w"):
    with open(path, mode, encoding="utf-8", newline="") as file: file.write(text)
"""


def python_script(path, code):
    """A script that git can start. Its code has `os`, `sys`, `read(path)` and `write(path, text, mode)`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(f"{_PRELUDE}{code}\n".encode())
    path.chmod(0o755)


def program(path, code):
    """A `python_script` that any program can start. On Windows a batch file goes beside it, as npm's do."""
    python_script(path, code)
    if ON_WINDOWS:
        path.with_name(f"{path.name}.cmd").write_text(f'@"{sys.executable}" -S "{path}" %*\n', "oem")


def by_shell(posix, powershell):
    return powershell if ON_WINDOWS else posix


def windows_lacks(what):
    return pytest.mark.skipif(ON_WINDOWS, reason=f"Windows lacks {what}")


def wine_lacks(what):
    return pytest.mark.skipif(ON_WINE, reason=f"Wine lacks {what}")


windows = pytest.mark.skipif(not ON_WINDOWS, reason="needs Windows")
needs_symlinks = windows_lacks("symlinks for users with no privilege")
needs_modes = windows_lacks("POSIX permissions")
needs_pipes = windows_lacks("named pipes among its files")
needs_signals = windows_lacks("signals that one process can send to another")
needs_terminal = windows_lacks("POSIX pseudo-terminals")
needs_bash = pytest.mark.skipif(not BASH, reason="this system lacks bash, which Git for Windows has")
needs_git_submodule = wine_lacks("the shell of Git for Windows, which runs `git submodule`")
