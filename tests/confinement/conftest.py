import tempfile

import pytest

from confinement.helpers import CANDIDATES, use
from dwch.builtin_plugins.processes.confinement import means, places


def or_skipped(candidates):
    reason = "this system lacks bubblewrap, Landlock and sandbox-exec"
    return candidates or [pytest.param(None, id="none", marks=pytest.mark.skip(reason=reason))]


@pytest.fixture(params=or_skipped(CANDIDATES), ids=lambda each: each.name + ("" if each.complete else "-alone"))
def any_means(request, monkeypatch):
    return use(request.param, monkeypatch)


@pytest.fixture(params=or_skipped([each for each in CANDIDATES if each.complete]), ids=lambda each: each.name)
def complete_means(request, monkeypatch):
    return use(request.param, monkeypatch)


@pytest.fixture
def make(dwch_project, tmp_path, monkeypatch):
    """A project whose surroundings do not count as temporary, with a home folder that holds one file."""
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(places, "_TEMPORARY", ())
    monkeypatch.setattr(places, "_MACOS_TEMPORARY", ())
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))

    def make(files=None, **options):
        project = dwch_project(files, **options)
        project.user = project.root.parent / "my files"
        project.user.mkdir()
        (project.user / "thesis.txt").write_text("only copy\n")
        project.env |= {"HOME": str(project.user), "TMPDIR": tempfile.tempdir}
        (project.root / ".git/hooks").mkdir(exist_ok=True)
        return project

    return make


@pytest.fixture(params=[None, *(each for each in CANDIDATES if not each.complete)], ids=lambda each: each and each.name)
def weak_means(request, monkeypatch):
    if request.param:
        use(request.param, monkeypatch)
    else:
        monkeypatch.setattr(means, "choose", lambda harness: None)


@pytest.fixture
def no_means(monkeypatch):
    monkeypatch.setattr(means, "choose", lambda harness: None)


@pytest.fixture
def best_means(monkeypatch):
    if not (best := next((each for each in CANDIDATES if each.complete and means.works(each)), None)):
        pytest.skip("this system cannot close a folder inside the project")
    monkeypatch.setattr(means, "choose", lambda harness: best)
