"""A PowerShell script cannot make a withheld file public. Every value here is made up."""

import os

import pytest

from support import block
from systems import windows

pytestmark = windows

NOTES = "".join(f"Step {number} of the merger with Kqzv\n" for number in range(20))


@pytest.fixture
def project(dwch_project):
    project = dwch_project({".gitignore": "private/\n", "a.txt": "one\n"})
    project.write({"private/notes.txt": NOTES})
    os.utime(project.root / "private/notes.txt", (1e9, 1e9))
    project.run("ask", "Tidy", "a.txt").expect(0)
    return project


@pytest.mark.parametrize("then", ["", "New-Item private/notes.txt", "git add notes.txt"])
def test_a_moved_file_goes_back(project, then):
    project.apply(block("RUN", f"Move-Item private/notes.txt notes.txt\n{then}\n"), "--yes").expect(1, "put back")
    assert project.read("private/notes.txt") == NOTES
    assert not (project.root / "notes.txt").exists() and "notes.txt" not in project.git("ls-files")


def test_a_copy_stays_masked_after_its_original_is_deleted(project):
    script = "Get-Content private/notes.txt -First 5 | Tee-Object copy.txt\nRemove-Item private/notes.txt\n"
    project.apply(block("RUN", script), "--yes").expect(0)
    assert "dwch-masked" in project.clipboard and "Kqzv" not in project.clipboard
    project.apply(block("CALL", "read copy.txt\n"))
    assert "dwch-masked" in project.clipboard and "Kqzv" not in project.clipboard
