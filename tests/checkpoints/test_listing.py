"""The listing asks git about untracked places only, and must find what two whole walks would."""

import os
import random
import shutil
import sys
import time
from pathlib import Path

import pytest

from dwch._support import git_paths, listings, stamps
from dwch._support.folders import is_real_folder
from dwch._support.listings import program_ended, shared_listings
from dwch.builtin_plugins.checkpoints.snapshots import listing
from dwch.hookspecs import Git, Processes
from systems import ON_WINDOWS

NAMES = ["a", "logs", "x.log", "keep", *(("odd [1]", "[a]") if ON_WINDOWS else (":odd [1]", "*"))]
RULES = ["*.log", "logs/", "logs/*", "/a", "!keep", "!logs/keep", "a/**", "!a/", "*/a/", "keep/"]


def scatter(root, chance, count):
    """Each new file takes the place of any file or folder in its way."""
    for _ in range(count):
        file = root.joinpath(*chance.choices(NAMES, k=chance.randint(1, 3)))
        shutil.rmtree(file, ignore_errors=True)
        for above in file.parents:
            if above.is_file():
                above.unlink()
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("x")


@pytest.mark.parametrize("seed", range(12))
def test_each_untracked_file_is_held_or_ignored_as_git_says(dwch_project, monkeypatch, seed):
    project, chance = dwch_project({"first": ""}), random.Random(seed)
    git = project.harness().get(Git)
    scatter(project.root, chance, 8)
    git.run("add", "-A")
    scatter(project.root, chance, 30)
    project.write({".gitignore": "\n".join(chance.sample(RULES, 4))})
    for folder, rules in {"own": "# mine\n*\n", "some": "*\n!keep\n", "crlf": "*\r\n"}.items():
        project.write({f"{folder}/.gitignore": rules, f"{folder}/keep": "", f"{folder}/in/.gitignore": "!*\n"})
    if seed % 3 == 0:
        monkeypatch.setattr(git_paths, "_ARGUMENT_CHARACTERS", 0)

    found = listing.list_files(project.harness())
    others = git.listing("ls-files", "-z", "--others")
    held = git.listing("ls-files", "-z", "--others", "--exclude-standard")
    assert sorted(found.tracked) == sorted(git.listing("ls-files", "-z"))
    assert sorted(found.untracked) == sorted(held)
    assert [path for path in others if not listing.within(path, found.ignored)] == held
    assert not any(listing.within(path, found.ignored) for path in found.tracked)
    assert git.files() == git.files("")
    with shared_listings():
        from_the_scan = git.dirty()
    assert from_the_scan == git.dirty()


@pytest.fixture(params=["stamps", "a watch"] if sys.platform == "linux" else ["stamps"])
def quick_clock(monkeypatch, request):
    """Its result waits until all stamps have settled."""
    monkeypatch.setattr(listings, "_memory", None)
    monkeypatch.setattr(stamps, "CLOCK_TICK_SECONDS", 0.02)
    if request.param == "stamps" and sys.platform == "linux":
        monkeypatch.setattr("dwch._support.folder_watch._LOCAL", ())
    return lambda: time.sleep(0.03)


def as_in_a_loop(project):
    listings.remember_listings(project.root, project.root / ".git")
    return project.harness().get(Git)


def swap(one, other):
    spare = one.with_name("spare")
    for source, target in ((one, spare), (other, one), (spare, other)):
        if source.exists():
            source.rename(target)


@pytest.mark.parametrize("seed", range(4))
def test_a_loop_finds_what_a_fresh_walk_does(dwch_project, quick_clock, monkeypatch, seed):
    project, chance = dwch_project({"first": ""}), random.Random(seed)
    git = as_in_a_loop(project)
    steps = [
        lambda: scatter(project.root, chance, 1),
        lambda: scatter(project.root, chance, 6),
        lambda: git.run("add", "-A"),
        lambda: git.run("rm", "-rqf", "--cached", "--ignore-unmatch", chance.choice(NAMES)),
        lambda: shutil.rmtree(project.root / chance.choice(NAMES), ignore_errors=True),
        lambda: project.write({".gitignore": "\n".join(chance.sample(RULES, 2))}),
        lambda: swap(*(project.root / name for name in chance.sample(NAMES, 2))),
    ]
    for step in [*steps, *chance.choices(steps, k=10)]:
        step()
        with monkeypatch.context() as outside_a_loop:
            outside_a_loop.setattr(listings, "_memory", None)
            expected = git.inventory()
        assert git.inventory() == expected
        quick_clock()
        git.inventory()


def test_a_loop_sees_a_new_name_although_the_time_of_its_folder_is_set_back(dwch_project, quick_clock):
    project = dwch_project({"deep/er/old.py": ""})
    git, folder = as_in_a_loop(project), project.root / "deep/er"
    quick_clock()
    assert git.dirty() == {}
    before = folder.stat()
    project.write({"deep/er/old.py": "edited", "deep/er/new.py": ""})
    os.utime(folder, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert git.dirty() == {"deep/er/old.py": " M", "deep/er/new.py": "??"}


@pytest.mark.parametrize("moved", ["a/b", "a", "", ".."])
def test_a_loop_sees_a_folder_that_has_taken_the_place_of_another(tmp_path, quick_clock, moved):
    top = tmp_path / "outer/top"
    (top / "a/b/old").mkdir(parents=True)
    listings.remember_listings(top, tmp_path)

    @shared_listings()
    def innermost():
        return [set(listings.entries(f"{top.as_posix()}/{folder}")) for folder in ("", "a/", "a/b/")][-1]

    quick_clock()
    assert innermost() == {"old"}
    (top / moved).resolve().rename(tmp_path / "away")
    (top / "a/b/new").mkdir(parents=True)
    assert innermost() == {"new"}


@pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")
def test_a_watch_names_the_folder_that_changed_or_all_if_events_were_lost(tmp_path):
    from dwch._support.folder_watch import FolderWatch

    (tmp_path / "quiet").mkdir()
    (tmp_path / "link").symlink_to("quiet")
    watch, (top, quiet, link) = FolderWatch(tmp_path), (f"{tmp_path}/{name}" for name in ("", "quiet/", "link/"))
    assert list(map(watch.add, [quiet, top, quiet, link])) == [False, True, True, False]
    (tmp_path / "one").touch()
    assert (watch.changed(), watch.changed()) == ({top}, set())
    for _ in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) // 4 + 1):
        swap(tmp_path / "one", tmp_path / "two")
        swap(tmp_path / "one", tmp_path / "two")
    assert watch.changed() == {top, quiet}


@pytest.mark.parametrize("rule", ["", "outer/", "outer/app/logs/"])
def test_each_file_is_held_or_ignored_in_a_folder_that_git_does_not_track(dwch_project, rule):
    project = dwch_project({".gitignore": rule})
    project.write({"outer/app/a": "", "outer/app/logs/b": ""})
    git = project.harness().derive(root=project.root / "outer/app").get(Git)
    found = git.inventory()
    assert list(found.untracked) == git.files() == git.listing("ls-files", "-z", "--others", "--exclude-standard")
    assert {path for path in ("a", "logs/b") if not listing.within(path, found.ignored)} == set(found.untracked)


def test_a_scan_is_passed_on_only_while_it_is_fresh(dwch_project, monkeypatch):
    project = dwch_project({"a": ""})
    git = project.harness().get(Git)

    def files_after(event):
        with shared_listings() as earlier:
            known = git.files()
        project.write({f"new{len(known)}": ""})
        event()
        with shared_listings(earlier):
            return len(git.files()) - len(known)

    monkeypatch.setattr(listings, "_FRESH_SECONDS", 60)
    assert files_after(lambda: None) == 0
    assert files_after(program_ended) == 1
    assert files_after(lambda: monkeypatch.setattr(listings, "_FRESH_SECONDS", 0)) == 1


def test_a_shared_scan_ends_with_its_block_or_with_a_program(dwch_project):
    project = dwch_project({"a": ""})
    git = project.harness().get(Git)
    with shared_listings():
        assert git.dirty() == {}
        project.write({"b": ""})
        assert "b" not in git.files()
        program_ended()
        assert git.dirty() == {"b": "??"}
    project.write({"c": ""})
    assert git.dirty() == {"b": "??", "c": "??"}


def test_a_remembered_listing_shows_each_new_name_and_kind(tmp_path, quick_clock):
    listings.remember_listings(tmp_path, tmp_path)

    def kinds():
        quick_clock()
        with shared_listings():
            return {name: is_real_folder(entry) for name, entry in listings.entries(f"{tmp_path}/").items()}

    assert kinds() == {}
    (tmp_path / ".env").mkdir()
    assert kinds() == kinds() == {".env": True}
    (tmp_path / ".env").rmdir()
    (tmp_path / ".env").touch()
    assert kinds() == {".env": False}


def test_an_early_look_does_not_hide_what_a_program_then_changes(dwch_project):
    harness = dwch_project({"file": "old"}).harness()
    git = harness.get(Git)
    with shared_listings():
        git.look_ahead()
        assert git.dirty() == {}
        harness.get(Processes).run([sys.executable, "-c", "open('file', 'w').write('newer')"])
        assert git.dirty() == {"file": " M"}
