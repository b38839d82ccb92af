from contextlib import ExitStack

import pytest

import browsing
from support import check_command

# Prompts show the command, so its message is in two halves: whole, it can only come from a failure.
_NO_BUG = (
    "import glob, sys; "
    "sys.exit(any('BUG' in open(f).read() for f in glob.glob('*.py')) and 'found a' ' BUG' or print('1 passed'))"
)


@pytest.fixture
def workspace(dwch_project):
    """Make a project whose one check fails while a Python file says BUG."""

    def make(files=None):
        project = dwch_project(files or {"notes.txt": "the answer is 42\n"})
        project.run("init").expect(0)
        project.write({".harness/config.toml": check_command("tests", _NO_BUG)})
        project.commit()
        return project

    return make


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda project, *argv: servers.enter_context(browsing.running(project.root, project.env, *argv))


@pytest.fixture(scope="module")  # while Playwright is open, its event loop runs in this thread and no other can
def browser():
    if not browsing.CHROMIUM:
        pytest.skip("Chromium is not installed")
    with browsing.chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Open an address in a new tab. The tabs of a test share a window, and none may have a script that fails."""
    people, windows = [], []

    def open_tab(server, **options):
        if options or not windows:
            windows.append(browsing.new_window(browser, **options))
        people.append(browsing.Person(windows[-1], server.address))
        return people[-1]

    yield open_tab
    for window in windows:
        window.close()
    assert [fault for person in people for fault in person.faults] == []
