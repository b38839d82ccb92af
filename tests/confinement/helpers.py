"""Running programs under each means of confinement."""

import shutil
import sys

import pytest
import tomlkit

from dwch.builtin_plugins.processes.confinement import means
from dwch.hookspecs import (
    Processes,
)

CANDIDATES = list(means.candidates(shutil.which("bwrap")))
LARGE = b"\0" * (2**20 + 1)
TWO = {"a.txt": "2\n"}
# It prints the paths that it could write.
TRY = """
import sys
for path in sys.argv[1:]:
    try:
        open(path, "a").close()
        print(path)
    except OSError:
        pass
"""


def use(candidate, monkeypatch):
    if not means.works(candidate):
        pytest.skip(f"this system does not allow {candidate.name}")
    monkeypatch.setattr(means, "choose", lambda harness: candidate)
    return candidate


def confined(harness):
    return harness.get(Processes).confined().get(Processes)


def writable(harness, *paths):
    ran = confined(harness).run([sys.executable, "-S", "-c", TRY, *map(str, paths)])
    assert ran.code == 0, ran.output
    return ran.output.splitlines()


def own_settings(project, **keys):
    (project.home / "config.toml").write_text(tomlkit.dumps({"processes": keys}))


def run_code(project, code):
    return confined(project.harness()).run([sys.executable, "-S", "-c", f"import os, shutil; {code}"])


def kept(project):
    return sorted(path.read_text() for path in project.root.glob(".git/dwch/recovered/check-*/*"))
