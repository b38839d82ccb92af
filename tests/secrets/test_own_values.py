"""A model can read what its tests have written to ignored files, but not what was there. Every value is made up."""

import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from dwch.hookspecs import Check, CheckResult, Masks, hookimpl
from support import block, file

OLD, OWN = "Kqzv Mwxh owes 4821", "order 17 costs 12.50"


def store(place, *values, table="notes"):
    place.parent.mkdir(exist_ok=True)
    if place.suffix == ".json":
        place.write_text(json.dumps([*(json.loads(place.read_text()) if place.exists() else ()), *values], indent=1))
        return
    with closing(sqlite3.connect(place, isolation_level=None)) as database:
        database.execute(f"CREATE TABLE IF NOT EXISTS {table} (value)")
        database.executemany(f"INSERT INTO {table} VALUES (?)", [(value,) for value in values])


def output(project, text):
    return project.harness().get(Masks).output(text).replace("[dwch-masked:withheld-line]", "#")


@pytest.fixture
def project(dwch_project):
    return dwch_project({".gitignore": "var/\n.coverage\n*.tfstate\nwp-config.php\n", "a.py": "a = 1\n"})


def verify(project, work, printed=""):
    def run(context):
        work()
        return CheckResult(not printed, printed)

    class Writer:
        @hookimpl
        def dwch_verify_checks(self):
            return [Check("write", run)]

    if not project.plugins:
        project.run("ask", "Change it", "a.py").expect(0)
        project.apply(file("a.py", "a = 2\n")).expect(0)
    project.plugins[:] = [Writer()]
    project.run("verify").expect(1 if printed else 0)
    return project.clipboard


@pytest.mark.parametrize("name", ["state.json", "shop.sqlite3"])
def test_only_what_the_checks_have_added_is_readable(project, name):
    store(place := project.root / "var" / name, OLD)
    printed = f"E   assert ['{OLD}', '{OWN}'] == []"
    for work in (lambda: store(place, OWN), lambda: store(place, "another one 18")):
        assert f"['[dwch-masked:withheld-line]', '{OWN}']" in verify(project, work, printed)
    store(place, "Trbn will leave")
    assert output(project, f"{OWN}, Trbn will leave") == f"{OWN}, #"


def test_a_snapshot_stays_readable_beside_the_new_file_that_has_its_values(project):
    def update():
        store(project.root / "var/state.json", OWN)
        project.write({"a.snap": f"total: '{OWN}'\n"})

    verify(project, update)
    project.apply(block("CALL", "read a.snap\n")).expect(0)
    assert OWN in project.clipboard


@pytest.mark.parametrize("original", ["stays", "is deleted", "is emptied"])
def test_a_check_does_not_own_what_it_took_from_another_file(project, original):
    store(source := project.root / "var/people.json", OLD)

    def copy():
        store(project.root / "var/shop.db", OLD)
        {"stays": source.stat, "is deleted": source.unlink, "is emptied": lambda: source.write_text("[]")}[original]()

    assert "Kqzv" not in verify(project, copy, f"E   KeyError: '{OLD}'")
    assert output(project, OLD) == "#"


def test_the_names_and_paths_that_tools_keep_in_a_database_are_no_secrets(project):
    store(place := project.root / "var/db.sqlite3", "0012_alter_user_first_name", table="django_migrations")
    store(place, "change_order", table="auth_permission")
    store(place, OLD, 13800130000)
    store(project.root / ".coverage", code := str(project.root / "a.py"), table="file")
    store(project.root / "var/settings.json", ".venv/bin/python")
    failure = f'.venv/bin/python: File "{code}" in 0012_alter_user_first_name: no shop.change_order'
    assert output(project, f"{failure} for {OLD} at 13800130000") == f"{failure} for # at #"


@pytest.mark.parametrize("state", ["locked", "left by a crash", "cut short"])
def test_a_database_in_any_state_is_read_and_left_alone(project, tmp_path, state):
    store(place := project.root / "var/shop.db", OLD, *(f"{number:500}" for number in range(100)))
    with closing(sqlite3.connect(place, isolation_level=None)) as database:
        if state == "cut short":
            os.truncate(place, place.stat().st_size - 4096)
        else:
            database.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL")
            database.execute("UPDATE notes SET value = value || ' euros' WHERE rowid = 1")
        if state == "left by a crash":
            shutil.copytree(place.parent, tmp_path / "crashed")
            database.close()
            shutil.copytree(tmp_path / "crashed", place.parent, dirs_exist_ok=True)
        files = {each.name: each.stat().st_mtime_ns for each in place.parent.iterdir()}
        assert output(project, OLD if state == "cut short" else f"{OLD} euros") == "#"
        assert {each.name: each.stat().st_mtime_ns for each in place.parent.iterdir()} == files


def test_the_rows_of_a_database_that_a_check_has_deleted_stay_masked(project):
    store(place := project.root / "var/shop.db", OLD)
    verify(project, lambda: (project.write({"dump.txt": f"name: {OLD}\n"}), place.unlink()))
    project.apply(block("CALL", "read dump.txt\n")).expect(0)
    assert "Kqzv" not in project.clipboard and "name: [dwch-masked" in project.clipboard


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("terraform.tfstate", json.dumps([*[{"id": "a" * 30}] * 2000, {"password": "kq7Zv-mw4Xh"}], indent=2)),
        ("wp-config.php", "<?php\ndefine('DB_PASSWORD', 'kq7Zv-mw4Xh');\n"),
    ],
    ids=["far down", "in code"],
)
def test_a_credential_files_password_is_masked_in_typed_text(project, path, content):
    project.write({path: content})
    assert "kq7Zv" not in project.harness().get(Masks).text("Why is kq7Zv-mw4Xh refused?", "")


def test_data_that_is_too_large_to_copy_does_not_hide_a_checks_values(project):
    project.run("config", "set", "--user", "checkpoints.max_untracked_mib", "1").expect(0)
    project.run("config", "set", "--user", "processes.writable", '["var"]').expect(0)
    project.write({"var/large.bin": b"\0" * 2**21})
    verify(project, lambda: store(project.root / "var/state.json", OWN))
    assert output(project, OWN) == OWN
