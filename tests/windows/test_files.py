"""Files as Windows has them. What POSIX can also show runs there too."""

import os
import stat
from contextlib import ExitStack
from pathlib import PureWindowsPath

import pytest

from dwch._support import removal
from dwch._support.durable_files import restrict
from dwch._support.folders import link_folder
from dwch._support.paths import is_remote
from dwch.builtin_plugins.authoring.conftests import find_conftests
from dwch.core.locations import is_home_or_system, require_safe_root
from dwch.hookspecs import FOLDER_CONFTEST, OWN_FOLDER, DwchError, Git
from support import block, edit, file
from systems import windows, wine_lacks

BOTH = edit("a.txt", "one\n", "two\n") + edit("Notes.md", "one\n", "two\n")


@pytest.fixture
def project(dwch_project):
    project = dwch_project({"a.txt": "one\n", "Notes.md": "one\n", "Src/b.txt": "one\n"})
    project.run("ask", "Make the change", "a.txt", "Notes.md").expect(0)
    return project


def is_read_only(path):
    return not path.stat().st_mode & stat.S_IWRITE


def test_a_read_only_file_is_changed_and_stays_read_only(project):
    for name in ("a.txt", "Notes.md"):
        (project.root / name).chmod(stat.S_IREAD)
    project.apply(edit("a.txt", "one\n", "two\n") + block("DELETE:Notes.md"), "--yes").expect(0)
    assert project.read("a.txt") == "two\n" and is_read_only(project.root / "a.txt")
    assert not (project.root / "Notes.md").exists()
    project.run("undo", "--yes").expect(0)
    assert project.read("a.txt") == project.read("Notes.md") == "one\n" and is_read_only(project.root / "Notes.md")


@windows
@pytest.mark.parametrize("mode", [stat.S_IREAD, stat.S_IWRITE], ids=["read-only", "writable"])
def test_a_file_that_stays_open_takes_the_whole_change_back(project, mode):
    (project.root / "Notes.md").chmod(mode)
    with open(project.root / "Notes.md"):
        project.apply(BOTH).expect(2, "Notes.md: another program has it open", "undone")
        project.run("status").expect(0)
    assert project.git("status", "--porcelain", "--", ".", ":!.harness") == ""
    assert is_read_only(project.root / "Notes.md") == (mode == stat.S_IREAD)
    project.apply(BOTH).expect(0)


@windows
def test_a_file_that_is_open_for_a_moment_is_waited_for(project, monkeypatch):
    with open(project.root / "Notes.md") as scanner:
        monkeypatch.setattr(removal.time, "sleep", lambda seconds: seconds > 0.1 and scanner.close())
        project.apply(BOTH).expect(0)
    assert project.read("Notes.md") == "two\n"


@windows
def test_a_change_that_cannot_be_taken_back_yet_is_taken_back_later(project, monkeypatch):
    with ExitStack() as held:
        held.enter_context(open(project.root / "Notes.md"))
        monkeypatch.setattr(removal.time, "sleep", lambda _: held.enter_context(open(project.root / "a.txt")))
        project.apply(BOTH).expect(2, "another program has it open")
        monkeypatch.undo()
    project.run("status").expect(0)
    assert project.git("status", "--porcelain", "--", ".", ":!.harness") == ""


@windows
def test_a_file_that_another_program_has_locked_blocks_no_other_change(project):
    import win32file

    project.write({"book.xlsx": "cells"})
    lock = win32file.CreateFile(str(project.root / "book.xlsx"), win32file.GENERIC_WRITE, 0, None, 3, 0, None)
    try:
        project.apply(BOTH).expect(0)
        project.run("verify").expect(0)
        project.run("done").expect(0)
    finally:
        lock.Close()


@windows
@pytest.mark.parametrize(
    ("reply", "real"),
    [(edit("NOTES.md", "one\n", "two\n"), "'Notes.md'"), (file("src/new.txt", "x\n"), "'Src/new.txt'")],
    ids=["file", "folder"],
)
def test_a_model_is_told_the_real_letter_case(project, reply, real):
    project.apply(reply).expect(1, real)
    assert real in project.clipboard


RENAME = block("MOVE:Notes.md:notes.md")


def notes(project):
    """The name on the disk, in git's index and in the last commit."""
    listings = os.listdir(project.root), project.git("ls-files").split(), project.git("ls-tree", "HEAD").split()
    return [name for names in listings for name in names if name.lower() == "notes.md"]


@windows
@pytest.mark.parametrize("then", ["", edit("notes.md", "one\n", "two\n")], ids=["alone", "with an edit"])
def test_a_reply_renames_a_file_to_another_letter_case(project, then):
    project.apply(RENAME + then).expect(0)
    project.run("undo").expect(0)
    assert notes(project) == ["Notes.md"] * 3
    project.run("redo").expect(0)
    project.run("verify").expect(0)
    project.run("done").expect(0)
    assert notes(project) == ["notes.md"] * 3 and project.read("notes.md") == ("two\n" if then else "one\n")
    assert project.git("status", "--porcelain") == ""
    project.run("rollback", "--yes").expect(0)
    assert notes(project) == ["Notes.md"] * 3 and project.read("Notes.md") == "one\n"


@windows
def test_a_failed_change_takes_the_new_letter_case_back(project):
    with open(project.root / "a.txt"):
        project.apply(RENAME + edit("a.txt", "one\n", "two\n")).expect(2, "undone")
    assert notes(project) == ["Notes.md"] * 3 and project.read("Notes.md") == "one\n"


@windows
def test_a_failed_restore_keeps_a_file_that_git_spells_otherwise(project):
    project.run("checkpoint", "create", "here").expect(0)
    (project.root / "Notes.md").rename(project.root / "NOTES.md")
    project.write({"NOTES.md": "mine\n", "a.txt": "mine\n"})
    with open(project.root / "a.txt"):
        project.run("checkpoint", "restore", "here", "--yes").expect(2, "undone")
    assert project.read("NOTES.md") == "mine\n"
    project.run("checkpoint", "restore", "here", "--yes").expect(0)
    assert notes(project) == ["Notes.md"] * 3 and project.read("Notes.md") == "one\n"


@windows
def test_the_person_may_type_any_letter_case(project):
    assert "Src/b.txt" in project.run("read", r"src\B.TXT").expect(0).stdout


@windows
@pytest.mark.parametrize("name", [".ENV", ".env.", ".env ", ".env::$DATA"])
def test_no_other_name_opens_a_private_file(project, name):
    project.write({".env": "COLOUR=ultramarine\n"})
    result = project.run("read", name)
    assert result.code and "ultramarine" not in result.stdout


def test_a_path_on_another_machine_is_known_by_its_spelling():
    remote = [r"\\host\share\a", "//host/share/a", r"\\?\UNC\host\share"]
    paths = [*remote, "a", r"\a", r"D:\a"]
    assert [path for path in paths if is_remote(PureWindowsPath("C:/project"), path)] == remote
    assert not is_remote(PureWindowsPath(r"\\host\share\project"), "a")


@wine_lacks("junctions")
def test_nothing_is_read_written_or_restored_through_a_linked_folder(project, tmp_path):
    (tmp_path / "b.txt").write_bytes(b"outside\n")
    project.run("checkpoint", "create", "before").expect(0)
    removal.delete_folder(project.root / "Src")
    link_folder(project.root / "Src", tmp_path)
    assert "outside" not in project.run("read", "Src/b.txt").stdout
    project.apply(file("Src/new.txt", "x\n")).expect(1)
    project.run("checkpoint", "restore", "before", "--yes")
    removal.delete_folder(project.root)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"b.txt": b"outside\n"}


@wine_lacks("junctions")
def test_a_folder_that_links_to_its_parent_is_walked_once(dwch_project):
    project = dwch_project({"a/b.txt": "", f"a/{FOLDER_CONFTEST}": "", f"{OWN_FOLDER}/config.toml": ""}, git=False)
    link_folder(project.root / "a" / "up", project.root)
    assert find_conftests(project.harness()) == [f"a/{FOLDER_CONFTEST}"]
    assert [path for path in project.harness().get(Git).files() if path.endswith("b.txt")] == ["a/b.txt"]


@pytest.mark.parametrize(
    ("root", "cause"),
    [(r"\\host\share\project", "network share"), ("D:/", "system"), ("C:/Users", "system"), ("C:/Windows/a", "system")],
)
def test_a_place_where_dwch_does_not_write_is_named(root, cause):
    with pytest.raises(DwchError, match=cause):
        require_safe_root(PureWindowsPath(root), {"SYSTEMROOT": r"C:\Windows"})


def test_the_names_of_unix_mean_nothing_on_a_drive():
    assert not is_home_or_system(PureWindowsPath("D:/library"), {})


@wine_lacks("a git with core.longpaths")
def test_a_path_of_over_260_characters_is_committed(project):
    path = "/".join(["folder" * 10] * 4) + "/a.txt"
    result = project.apply(file(path, "deep\n"))
    if os.name == "nt" and result.code:
        result.expect(2, "undone", "LongPathsEnabled")
        project.run("status").expect(0)
    else:
        project.run("verify").expect(0)
        project.run("done").expect(0)
        assert path in project.git("ls-tree", "-r", "HEAD")


def test_with_autocrlf_the_disk_keeps_crlf_and_the_commit_has_lf(dwch_project):
    project = dwch_project()
    project.git("config", "core.autocrlf", "true")
    project.write({"a.txt": "one\r\nend\r\n"})
    project.commit()
    project.run("ask", "Make the change", "a.txt").expect(0)
    project.apply(edit("a.txt", "one\n", "two\n")).expect(0)
    project.run("verify").expect(0)
    project.run("done").expect(0)
    assert (project.read("a.txt"), project.git("show", "HEAD:a.txt")) == ("two\r\nend\r\n", "two\nend\n")
    project.run("rollback", "--yes").expect(0)
    assert project.read("a.txt") == "one\r\nend\r\n" and "a.txt" not in project.git("status", "--porcelain")


@windows
@pytest.mark.parametrize(
    "inherits", [False, pytest.param(True, marks=wine_lacks("a way to stop a folder from inheriting access rules"))]
)
def test_other_users_cannot_open_the_store(project, inherits):
    import win32security as security

    everyone, part = security.CreateWellKnownSid(security.WinWorldSid), security.DACL_SECURITY_INFORMATION
    place = str(project.root / ".git/dwch"), security.SE_FILE_OBJECT
    for folder in () if inherits else (project.root.parent, project.root, project.root / ".git"):
        restrict(folder)

    def rules():
        return security.GetNamedSecurityInfo(*place, part).GetSecurityDescriptorDacl()

    def is_open():
        return everyone in [rules().GetAce(each)[-1] for each in range(rules().GetAceCount())]

    widened = rules()
    widened.AddAccessAllowedAce(security.ACL_REVISION, 0x120089, everyone)  # FILE_GENERIC_READ
    security.SetNamedSecurityInfo(*place, part, None, None, widened, None)
    assert is_open()
    project.apply(BOTH).expect(0)
    assert not is_open()
