import gc
import os
import sys

import importlib_metadata
import pytest

from systems import ON_WINE, python_script

# `git clone` and `git fetch` run the line `git-upload-pack 'FOLDER'` in a shell.
SHELL = """
import shlex, subprocess
program, *arguments = shlex.split(sys.argv[2])
sys.exit(subprocess.call(["git", program.removeprefix("git-"), *arguments]))
"""


def pytest_collection_finish():
    """Thousands of collected tests stay alive, and the garbage collector would walk them again and again."""
    gc.freeze()
    gc.set_threshold(10_000)


@pytest.fixture(scope="session", autouse=ON_WINE)
def shell_for_git(tmp_path_factory):
    """Git for Windows brings `sh` with it, and the build of git for Wine does not."""
    folder = tmp_path_factory.mktemp("shell")
    python_script(folder / "sh", SHELL)
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{folder}")
        yield


@pytest.fixture(scope="session", autouse=True)
def plugins_found_once():
    """Finding the installed plugins for each command would take a tenth of the tests' time."""
    find, path = importlib_metadata.entry_points, list(sys.path)
    installed = find(group="dwch")

    def entry_points(**wanted):
        # A test that installs a plugin adds a folder to the path.
        return installed if wanted == {"group": "dwch"} and sys.path == path else find(**wanted)

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(importlib_metadata, "entry_points", entry_points)
        yield
