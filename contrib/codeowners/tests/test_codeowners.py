import pytest

from dwch.hookspecs import Access

CODEOWNERS = """\
# the last match wins
/billing/ @acme/billing   # invoices
/billing/ui/ @Acme/Web @acme/billing
/billing/NOTES.md
/docs/* @acme/docs
/my\\ files/ @acme/docs
"""


@pytest.fixture
def project(dwch_project):
    project = dwch_project({".github/CODEOWNERS": CODEOWNERS, "billing/tax.py": "RATE = 1\n"})
    (project.home / "config.toml").write_text('[codeowners]\nme = ["@acme/web"]\nrequire_owner = true\n')
    return project


def test_the_last_matching_line_decides(project):
    theirs = ["billing/tax.py", "docs/a.md", "my files/a", ".github/CODEOWNERS", "CODEOWNERS"]
    free = ["billing/ui/a.js", "billing/NOTES.md", "docs/deep/a.md", "app.py"]
    harness = project.harness()
    assert [path for path in theirs + free if harness.judge(path, Access.WRITE)] == theirs
    assert harness.readable(theirs) == theirs


def test_the_model_is_told_and_then_held_to_it(project):
    project.run("ask", "Raise the rate", "billing/tax.py").expect(0)
    assert "/billing/: read-only\n/billing/ui/: writable" in project.clipboard
    project.apply("<<<FILE:billing/tax.py>>>\nRATE = 2\n<<<END>>>\n").expect(1, "belongs to @acme/billing")
    assert project.read("billing/tax.py") == "RATE = 1\n"


def test_a_new_file_needs_an_owner(project):
    project.run("ask", "Add two files").expect(0)
    project.apply("<<<FILE:stray.txt>>>\na\n<<<END>>>\n<<<FILE:billing/ui/a.txt>>>\nb\n<<<END>>>\n").expect(0)
    project.run("verify").expect(1)
    assert "stray.txt: no line of CODEOWNERS" in project.clipboard
    assert "a.txt: no line" not in project.clipboard


def test_nothing_is_refused_until_you_name_yourself(dwch_project):
    assert not dwch_project({"CODEOWNERS": CODEOWNERS}).harness().judge("billing/tax.py", Access.WRITE)


def test_an_unreadable_line_stops_writes(project):
    project.write({".github/CODEOWNERS": "[Section]\n"})
    assert ".github/CODEOWNERS:1" in project.harness().judge("app.py", Access.WRITE).reason
