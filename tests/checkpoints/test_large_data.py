"""Large untracked data is never copied in silence, and is never lost for being left out."""

from random import Random

import pytest

from dwch.builtin_plugins.checkpoints.snapshots import large_data
from support import block, file

MIB = 2**20
DATA = Random(0).randbytes(3 * MIB)
MANY = {f"set/{number}.dat": DATA[number << 15 : (number + 1) << 15] for number in range(96)}


@pytest.fixture
def project(dwch_project):
    project = dwch_project({"a": "1\n"})
    (project.home / "config.toml").write_text("[checkpoints]\nmax_untracked_mib = 1\n")
    return project


def stored(project):
    return sum(path.stat().st_size for path in (project.root / ".git/dwch").rglob("*") if path.is_file())


@pytest.mark.parametrize(("data", "name"), [({"data.bin": DATA}, "data.bin"), (MANY, "set/*.dat")], ids=["one", "many"])
def test_it_is_left_out_named_once_and_never_removed(project, data, name):
    project.write(data | {"set/notes.txt": "mine"})
    project.run("checkpoint", "create", "here").expect(0, "checkpoints leave out 3 MiB", name)
    project.run("ask", "Change it", "a").expect(0)
    assert "leave out" not in project.apply(file("a", "2\n")).expect(0).stderr
    assert stored(project) < MIB
    (project.root / "set/notes.txt").unlink()
    (project.home / "config.toml").unlink()
    project.run("checkpoint", "restore", "here", "--yes").expect(0)
    assert (project.read("a"), project.read("set/notes.txt")) == ("1\n", "mine")
    assert {path: (project.root / path).read_bytes() for path in data} == data


def test_what_is_copied_is_named_again_when_it_changes(dwch_project, monkeypatch):
    monkeypatch.setattr(large_data, "WORTH_TELLING", MIB)
    project = dwch_project({"a": "1\n"})
    project.write({"data.bin": DATA})
    project.run("ask", "Change it", "a").expect(0, "checkpoints copy 3 MiB")
    assert "copy 3 MiB" not in project.apply(file("a", "2\n")).expect(0).stderr
    project.write({"data.bin": DATA[::-1]})
    project.apply(file("a", "3\n")).expect(0, "checkpoints copy 3 MiB")


@pytest.mark.parametrize("then", [None, b"small", DATA], ids=["absent", "small", "large"])
def test_a_restore_leaves_large_data_that_differs_and_says_so(project, then):
    project.write({"data.bin": then} if then else {})
    project.run("checkpoint", "create", "here").expect(0)
    project.write({"data.bin": DATA + b"more", "a": "2\n"})
    project.run("checkpoint", "diff", "here").expect(0, "not compared: data.bin")
    project.run("checkpoint", "restore", "here", "--yes").expect(1, "partly restored", "data.bin: is too large")
    assert (project.read("a"), (project.root / "data.bin").read_bytes()) == ("1\n", DATA + b"more")


def test_a_small_file_goes_back_though_its_folder_has_grown(project):
    project.write({"set/0.dat": "first"})
    project.run("checkpoint", "create", "here").expect(0)
    project.write(MANY)
    project.run("checkpoint", "restore", "here", "--yes").expect(1, "set/1.dat")
    assert project.read("set/0.dat") == "first"


@pytest.mark.parametrize("back", [["undo"], ["checkpoint", "restore", "here", "--yes"]], ids=["undo", "restore"])
def test_what_a_reply_replaces_has_a_way_back(project, back):
    project.write({"data.bin": DATA})
    project.run("ask", "Tidy up").expect(0)
    project.run("checkpoint", "create", "here").expect(0)
    project.apply(block("DELETE:data.bin"), "--force", "--yes").expect(0)
    project.run(*back).expect(0)
    assert (project.root / "data.bin").read_bytes() == DATA


def test_what_a_script_deletes_has_a_way_back(project):
    project.write({"data.bin": DATA})
    project.run("ask", "Tidy up").expect(0)
    project.apply(block("RUN", "rm data.bin\n"), "--yes").expect(0)
    project.run("undo").expect(0)
    assert (project.root / "data.bin").read_bytes() == DATA


def test_a_committed_setting_cannot_lower_the_limit(dwch_project):
    project = dwch_project({".harness/config.toml": "[checkpoints]\nmax_untracked_mib = 1\n"})
    project.write({"data.bin": DATA})
    project.run("checkpoint", "create", "here").expect(0)
    assert stored(project) > len(DATA)
