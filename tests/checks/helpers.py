"""Short ways to configure checks and to ask for a verdict."""

import os
import sys
from types import SimpleNamespace

import pytest
import tomlkit

from dwch.hookspecs import Change, FileChange, Origin, Verifier

PYTEST = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload", "-p", "no:cacheprovider"]
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX scripts or signals")


def config(*commands, **verify):
    return {".harness/config.toml": tomlkit.dumps({"verify": {"commands": list(commands), **verify}})}


def python(name, code, **keys):
    return {"name": name, "command": [sys.executable, "-S", "-c", code], **keys}


def checks(*records):
    return [SimpleNamespace(dwch_verify_checks=lambda: records)]


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def judge(project, files=None, task=None, **options):
    """Write the files as a task would, and run the checks."""
    harness = project.harness()
    before = {path: harness.read(path) for path in files or {}}
    project.write(files or {})
    change = Change(tuple(FileChange(path, state, harness.read(path)) for path, state in before.items()), Origin.REPLY)
    return harness.get(Verifier).run(task, change, **options)


def report(verdict, name):
    return next((each for each in verdict.reports if each.name == name), None)
