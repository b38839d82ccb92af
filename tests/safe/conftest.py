import json

import pytest

from dwch.hookspecs import Actor

FILES = {"src/a.txt": "old\n", "test/t.txt": "old\n", "docs/d.txt": "old\n", ".gitignore": ".env\nbuild/\n"}


@pytest.fixture
def project(dwch_project):
    """A task is open, and its chat has seen the files."""
    project = dwch_project(FILES)
    project.write({".env": "COLOUR=red\n"})
    project.run("ask", "Do the work", *FILES).expect(0)
    return project


@pytest.fixture
def start(project):
    return lambda *options: project.run("safe", "start", "Tidy up", "--goal", "整理 the files", *options).expect(0)


@pytest.fixture
def configure(project):
    """Write the `[safe]` table of the user's settings, or of the project's."""

    def write(text, *, committed=False):
        (project.root / ".harness" if committed else project.home).joinpath("config.toml").write_text(f"[safe]\n{text}")

    return write


@pytest.fixture
def as_model(project):
    def call(*argv, answers=None, **scope):
        return project.harness(answers=answers).derive(actor=Actor.MODEL, **scope).invoke(*argv)

    return call


@pytest.fixture
def audited(project):
    """The data of the entries of one kind in `audit.jsonl`."""

    def read(kind):
        entries = map(json.loads, project.read(".git/dwch/audit.jsonl").splitlines())
        return [entry["data"] for entry in entries if entry["kind"] == kind]

    return read
