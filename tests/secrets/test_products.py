"""What a check writes is treated as what a script writes. Every value here is made up."""

import os

import pytest

from dwch.builtin_plugins.secrets import products, tracing
from dwch.hookspecs import Check, CheckResult, hookimpl
from hosts.agent import Agent
from support import block, file

OLD = "2026-01-02 10:11:12 Kqzv signed in\nMwxh owes us 4821\nKeyError: 'price'\n"
CODE = [f"rate_{number} = kqzv * {number}\n" for number in range(20)]


@pytest.fixture
def project(dwch_project):
    project = dwch_project({".gitignore": "private/\n*.log\n", "a.py": "a = 1\n", "logo.png": b"\0logo"})
    project.write({"private/people.csv": "name,phone\nKqzv Mwxh,13800130000\n", "private/rates.py": "".join(CODE)})
    project.write({"server.log": OLD, "private/scan.pdf": b"%PDF-Kqzv", "private/logo.png": b"\0logo"})
    project.run("ask", "Change it", "a.py").expect(0)
    project.apply(file("a.py", "a = 2\n")).expect(0)
    return project


def verify(project, files, printed=""):
    def write(context):
        project.write(files)
        return CheckResult(not printed, printed)

    class Writer:
        @hookimpl
        def dwch_verify_checks(self):
            return [Check("write", write)]

    project.plugins[:] = [Writer()]
    return project.run("verify")


def shown(project, path):
    project.apply(block("CALL", f"read {path}\n")).expect(0)
    return project.clipboard


def test_a_log_that_the_run_has_made_or_begun_anew_is_its_own_output(project):
    own = "the cart has 3 items\n"
    verify(project, {"server.log": own, "new.log": "the tax is missing\n"}, f"{OLD}{own}the tax is missing")
    assert "Kqzv" not in project.clipboard and "Mwxh" not in project.clipboard
    assert all(line in project.clipboard for line in ("KeyError: 'price'", own, "the tax is missing"))


def test_what_a_server_adds_to_its_log_during_the_run_is_masked(project):
    added = "2027-01-02 10:00:00 Vbnq signed in\nVbnq owes us 17\nValueError: no such price\n"
    verify(project, {"server.log": OLD + added}, added)
    assert "Vbnq" not in project.clipboard and "ValueError: no such price" in project.clipboard


@pytest.mark.parametrize("by", ["check", "script", "shell"])
def test_a_copy_stays_masked_when_the_person_deletes_the_original_later(project, by):
    row = "Kqzv Mwxh,13800130000"
    if by == "check":
        verify(project, {"copy.txt": f"{row}\n"}).expect(0)
    elif by == "script":
        project.apply(block("RUN", "cat private/people.csv | tee copy.txt\n"), "--yes").expect(0)
    else:
        (agent := Agent(project)).prompt()
        agent.shell(lambda: project.write({"copy.txt": f"{row}\n"}))
    (project.root / "private/people.csv").unlink()
    assert "Kqzv" not in shown(project, "copy.txt") and "[dwch-masked:withheld-line]" in project.clipboard


@pytest.mark.parametrize("limit", ["_MOST_NOTED", "_MOST_SEARCHED"])
def test_a_large_new_copy_is_withheld_and_other_large_files_are_not(project, monkeypatch, limit):
    monkeypatch.setattr(tracing, limit, 10)
    copy, other = "Kqzv Mwxh,13800130000\n" + "x\n" * 9000, "an ordinary line\n" * 3000
    verify(project, {"copy.txt": copy, "other.txt": other, "a.py": f"a = 2  # {copy}"})
    assert project.harness().readable(["copy.txt", "other.txt", "a.py"]) == ["other.txt", "a.py"]


def test_a_recent_log_is_masked_if_no_program_has_run(project):
    project.run("say", "Look", "--run", "git grep -h --no-index signed -- server.log").expect(0)
    assert "Kqzv" not in project.clipboard and "[dwch-masked:withheld-line]" in project.clipboard


def test_a_copy_outlasts_the_log_that_a_check_overwrites(project):
    project.write({"notes.txt": OLD})
    for run in ("first", "second"):
        verify(project, {"server.log": f"the {run} run\n"}).expect(0)
    assert "Kqzv" not in shown(project, "notes.txt")


def test_one_cell_or_one_line_of_code_is_masked_in_a_file_that_a_check_wrote(project):
    own = "".join(f"total = price * {number}\n" for number in range(30))
    verify(project, {"made.py": f"{own}call('13800130000')\n{CODE[3]}"}).expect(0)
    text = shown(project, "made.py")
    assert "1380013" not in text and "kqzv" not in text and "price * 29" in text


def test_a_picture_that_a_check_has_copied_is_withheld_unless_it_is_public(project):
    verify(project, {"copy.pdf": b"%PDF-Kqzv", "icon.png": b"\0logo", "plot.png": b"\0plot"}).expect(0)
    os.rename(project.root / "copy.pdf", project.root / "moved.pdf")
    assert project.harness().readable(["moved.pdf", "icon.png", "plot.png"]) == ["icon.png", "plot.png"]
    (agent := Agent(project)).prompt()
    assert "a copy of a withheld file" in repr(vars(agent.before("Read", file_path="moved.pdf")))


def test_a_moved_file_is_masked_although_there_are_too_many_to_watch(project, monkeypatch):
    monkeypatch.setattr(products, "_SURELY_WATCHED", 1)
    project.write({"dist/late.txt": "Trbn will leave in May\n", ".git/info/exclude": "dist/"})
    os.utime(project.root / "dist/late.txt", (1e9, 1e9))
    project.apply(
        block("RUN", "mv dist/late.txt late.txt; cat late.txt; echo 'a new line' > new.txt\n"), "--yes"
    ).expect(0)
    assert "Trbn" not in project.clipboard + shown(project, "late.txt") and "a new line" in shown(project, "new.txt")


def test_the_person_is_asked_before_a_row_that_a_check_put_in_the_tasks_file_is_committed(project):
    verify(project, {"a.py": "a = 2\nsnapshot = 'Kqzv Mwxh,13800130000'\n"})
    project.run("verify")
    result = project.run("commit")
    assert "Kqzv" not in project.git("show", "HEAD:a.py") and "holds lines of a withheld file" in result.stderr
