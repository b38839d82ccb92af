"""What a release stored opens whole. `make_workspace.py` made the archive, and shows what happened in it."""

import json
import runpy
import tarfile
from pathlib import Path

import pytest

from support import file


@pytest.fixture
def project(dwch_project):
    project = dwch_project(git=False)
    with tarfile.open(Path(__file__).with_name("1.0.0.tar.xz")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Python has it since 3.11.4
        archive.extractall(project.root.parent)
    return project


def less_new_keys(now, then):
    """A later release may report more."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: less_new_keys(value, then[key]) for key, value in now.items() if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(less_new_keys, now, then))
    return now


def test_each_report_says_what_the_release_said(project):
    reports = json.loads((project.root.parent / "reports.json").read_text("utf-8"))
    assert len(reports) == 8
    for line, then in reports.items():
        result = project.run(*line.split(), "--json").expect(0)
        assert "damaged" not in result.stderr
        assert less_new_keys(result.json, then) == then, line


def test_every_entry_of_the_journal_decodes(project):
    journal = project.harness().journal
    kinds = runpy.run_path(str(Path(__file__).parents[2] / "scripts/reference.py"))["event_kinds"]()
    stored = journal.entries()
    assert len(stored) > 40
    assert [event.at for event in journal.read(*kinds)] == [entry.at for entry in stored]


def test_the_plan_goes_on_under_its_rule_and_its_contract(project):
    project.run("next").expect(0)
    assert "Never use tabs" in project.clipboard and "B = 2" in project.clipboard
    project.apply(file("notes.txt", "lost\n"), "--no-continue", "--force", "--yes").expect(1, "contract")
    project.run("verify").expect(0)
    project.run("done").expect(0)
    project.run("next").expect(0)
    project.apply(file("c.py", "C = 3\n"), "--yes").expect(0)
    project.run("verify").expect(0)
    project.run("done").expect(0, "closed")
    assert [project.git("show", f"HEAD:{name}.py") for name in "abc"] == ["A = 1\n", "B = 2\n", "C = 3\n"]
    assert project.read("notes.txt") == "kept\n"


def test_the_kept_blocks_still_wait(project):
    project.apply(file("b.py", "B = 3\n"), "--continue", "--yes").expect(0)
    assert (project.read("extra.py"), project.read("b.py")) == ("KEPT = 1\n", "B = 3\n")


def test_each_way_back_works(project):
    project.run("undo").expect(0)
    assert project.read("b.py") == "B = (\n"
    project.run("checkpoint", "restore", "halfway", "--yes").expect(0)
    assert project.read("draft.txt") == "only in a checkpoint\n"
    assert not (project.root / "b.py").exists()
    project.run("rollback", "--yes").expect(0, "rolled back task a")
    assert not (project.root / "a.py").exists()
