import pytest

from dwch.builtin_plugins.loop import waiting
from dwch.builtin_plugins.loop.terminal import front_end
from loop.page import Page
from support import check_command, develop

# Prompts show the command, so its message is in two halves: whole, it can only come from a failure.
_NO_BUG = (
    "import glob, sys; "
    "sys.exit(any('BUG' in open(f).read() for f in glob.glob('*.py')) and 'found a' ' BUG' or print('1 passed'))"
)


@pytest.fixture
def workspace(dwch_project):
    """Make a project whose one check fails while a file says BUG. With task ids, their phase is open."""

    def make(*ids, settings="", plugins=()):
        project = dwch_project({"notes.txt": "the answer is 42\n"}, plugins=plugins)
        project.run("init").expect(0)
        project.write({".harness/config.toml": settings + "\n" + check_command("tests", _NO_BUG)})
        project.commit()
        return develop(project, *ids) if ids else project

    return make


@pytest.fixture
def page():
    return Page()


@pytest.fixture
def attend(monkeypatch):
    """Run a command while a generator plays the person. It steps whenever watch pauses; its end is Ctrl-C."""

    def run(project, person, *argv, answers=None):
        clock = _Clock(iter(person))
        monkeypatch.setattr(waiting, "time", clock)
        monkeypatch.setattr(front_end, "time", clock)
        return project.run(*argv or ["watch"], answers=answers)

    return run


class _Clock:
    def __init__(self, person):
        self._person = person
        self._now = 1

    def monotonic(self):
        return self._now

    def sleep(self, _):
        self._now += 1
        if next(self._person, self) is self:
            raise KeyboardInterrupt
