import pytest

from support import file


@pytest.fixture
def finish():
    """Take the current task through apply, verify and done."""

    def run(project, reply, *flags):
        project.apply(reply).expect(0)
        project.run("verify").expect(0)
        return project.run("done", *flags).expect(0)

    return run


@pytest.fixture
def asked(dwch_project):
    """A project with an open `ask`, whose reply has landed."""
    project = dwch_project({"a.py": "x = 1\n", "other.txt": "old\n"})
    project.run("ask", "Double x", "a.py").expect(0)
    project.apply(file("a.py", "x = 2\n")).expect(0)
    return project
