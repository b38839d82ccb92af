"""A program destroys withheld data that no checkpoint holds. Every value here is made up."""

import sys

import pytest

from dwch.builtin_plugins.checkpoints.ignored import choice
from dwch.builtin_plugins.secrets import tracing
from dwch.hookspecs import Masks, Processes
from hosts.agent import Agent
from support import block, file
from systems import PYTHON

ROWS = "name,phone\n" + "".join(f"Kqzv Mwxh {number},{13800130000 + number:060}\n" for number in range(15_000))
CONVERT = """
import csv, json, os, sys
with open("data/people.csv") as source:
    rows = [json.dumps(row) + "\\n" for row in csv.DictReader(source)][:50]
open("people [1].jsonl", "w").writelines(rows)
open("a.txt", "a").write(rows[7])
print(*rows[:3])
os.remove("data/people.csv") if "remove" in sys.argv else open("data/people.csv", "w").close()
sys.exit("check" in sys.argv)
"""
RECREATE = """
import os, sqlite3, sys
os.remove("data/test.db")
with sqlite3.connect("data/test.db") as database:
    database.execute("create table cart as select zeroblob(?) as items", [int(open("a.txt").read())])
sys.exit(f"AssertionError: the cart has {1 + 2} items")
"""


def make(dwch_project, code, data, check=()):
    files = {".gitignore": "data/\n", "a.txt": "1\n", "job.py": code}
    if check:
        files[".harness/config.toml"] = f"[[verify.commands]]\nname = 'job'\ncommand = {[sys.executable, *check]}\n"
    project = dwch_project(files)
    (project.home / "config.toml").write_text("[checkpoints]\nmax_untracked_mib = 1\n[processes]\nwritable = ['.']\n")
    project.write(data)
    return project


def later_answers(project):
    shown = ""
    for reply in (
        block("CALL", "read a.txt\ngrep phone\ndiff\nrecall phone\n"),
        block("RUN", "cat *.jsonl; cat a.txt\n"),
    ):
        project.apply(reply, *(["--yes"] if "RUN" in reply else []))
        shown += project.clipboard
    return shown


@pytest.mark.parametrize("how", ["script", "check"])
def test_the_rows_reach_no_model(dwch_project, how):
    project = make(dwch_project, CONVERT, {"data/people.csv": ROWS}, ["job.py", "check"] if "check" in how else ())
    project.run("ask", "Convert it", "a.txt").expect(0)
    project.apply(file("a.txt", "a public line\n")).expect(0)
    result = (
        project.run("verify") if "check" in how else project.apply(block("RUN", f"{PYTHON} job.py {how}\n"), "--yes")
    )
    assert "Kqzv" not in project.clipboard and "[dwch-masked:withheld-line]" in project.clipboard
    assert result.stderr.count("may hold its data") == 1
    assert project.harness().readable(["people [1].jsonl"]) == []
    shown = later_answers(project)
    assert "Kqzv" not in shown and "a public line" in shown
    project.run("read", "people [1].jsonl:5-6", "--clipboard").expect(0)
    assert "Kqzv Mwxh 5" in project.clipboard


def test_a_hosts_shell_is_covered_and_the_next_one_is_not_masked(dwch_project):
    project = make(dwch_project, CONVERT, {"data/people.csv": ROWS})
    (agent := Agent(project)).prompt()
    call = agent.before("Bash", command="python job.py")
    printed = project.harness().get(Processes).run([sys.executable, "job.py", "remove"]).output
    assert "Kqzv" in printed and "withheld-line" in (answer := repr(vars(call.end(printed)))) and "Kqzv" not in answer
    assert "withheld" in repr(vars(agent.before("Read", file_path="people [1].jsonl")))
    assert "withheld-line" not in repr(vars(agent.before("Bash", command="ls").end("an ordinary line")))


def test_a_suite_that_recreates_its_database_does_not_blind_the_model(dwch_project):
    project = make(dwch_project, RECREATE, {"data/test.db": b"SQLite format 3\0" + bytes(3_000_000)}, ["job.py"])
    project.run("ask", "Mend it", "a.txt").expect(0)
    readable = []
    for size in (2_900_000, 1_200_000, 1_100_000):  # the second run stops early
        project.apply(file("a.txt", f"{size}\n")).expect(0)
        project.run("verify").expect(1)
        readable.append("the cart has 3 items" in project.clipboard)
    assert readable == [True, False, True]


@pytest.mark.parametrize("why", ["the folder is crowded", "the copy is too large to note its lines"])
def test_a_copy_of_small_files_is_withheld_too(dwch_project, monkeypatch, why):
    monkeypatch.setattr(*((choice, "MOST_FILES", 1) if "crowded" in why else (tracing, "MAX_FILE_BYTES", 10)))
    code = "import os; open('all.txt', 'w').write(open('data/9.txt').read().upper()); os.remove('data/9.txt')"
    project = make(dwch_project, code, {f"data/{number}.txt": f"Kqzv Mwxh owes {number}\n" for number in range(10)})
    project.run("ask", "Join them", "a.txt").expect(0)
    project.apply(block("RUN", f"{PYTHON} job.py\n"), "--yes").expect(0)
    assert project.harness().readable(["all.txt", "a.txt"]) == ["a.txt"]


def test_a_log_a_cache_or_a_film_changes_nothing(dwch_project):
    paths = ["data/server.log", "data/cache/rows.csv", "data/film.mp4"]
    code = f"import os; list(map(os.remove, {paths})); open('new.txt', 'w'); print('removed', 1, 'file')"
    project = make(dwch_project, code, dict.fromkeys(paths, ROWS))
    project.run("ask", "Tidy up", "a.txt").expect(0)
    project.apply(block("RUN", f"{PYTHON} job.py\n"), "--yes").expect(0)
    assert "removed 1 file" in project.clipboard and project.harness().readable(["new.txt"])


def test_a_file_that_only_gets_another_ignored_name_is_not_lost(dwch_project):
    project = make(dwch_project, "", {"data/people.csv": ROWS})
    project.run("ask", "Tidy up", "a.txt").expect(0)
    project.apply(block("RUN", "mv data/people.csv data/new.csv; echo 'x = 1' > new.py\n"), "--yes").expect(0)
    assert project.harness().readable(["new.py", "data/new.csv"]) == ["new.py"]


def test_the_output_of_the_next_turn_is_not_masked(dwch_project):
    project = make(dwch_project, "", {"data/people.csv": ROWS})
    project.run("ask", "Tidy up", "a.txt").expect(0)
    project.apply(block("RUN", "rm data/people.csv\n"), "--yes").expect(0)
    project.apply(file("b.py", "def f(:\n")).expect(0)
    project.run("verify").expect(1)
    assert "b.py:1" in project.clipboard and "dwch-masked" not in project.clipboard


def test_a_row_that_looks_like_a_verdict_stays_masked_in_the_saved_report(dwch_project):
    rows = ROWS.replace(",0000", " whose payment failed,0000")
    project = make(dwch_project, CONVERT, {"data/people.csv": rows}, ["job.py", "check"])
    project.run("ask", "Convert it", "a.txt").expect(0)
    project.apply(file("a.txt", "a public line\n")).expect(0)
    project.run("verify").expect(1)
    assert "Kqzv Mwxh 1 whose" in (project.root / ".git/dwch/spread.json").read_text()


@pytest.mark.parametrize("rows", [ROWS, ROWS[:4000]], ids=["large", "small"])
@pytest.mark.parametrize("path", ["people.txt", "../background.output"])
def test_a_read_does_not_show_what_a_program_in_the_background_has_copied(dwch_project, rows, path):
    project = make(dwch_project, "", {"data/people.csv": rows})
    (agent := Agent(project)).prompt()
    agent.before("Bash", command="python job.py", run_in_background=True).end({})
    project.write({"data/people.csv": "", path: (copied := "".join(rows.splitlines(True)[1:4]))})
    shown = agent.before("Read", file_path=str((project.root / path).resolve())).end(copied).updatedToolOutput
    assert shown and "Kqzv" not in shown


@pytest.mark.parametrize(
    ("write", "is_lost"),
    [
        ("open(path, 'w').write(text.lower() + 'one more row')", True),
        ("open(path, 'w').write(text.replace('Kqzv Mwxh 1,', 'Anon Ymou 1,'))", True),
        ("open(path, 'a').write('one more row')", False),
        ("data = open(path, 'rb').read(); open(path, 'wb').write(data)", False),
    ],
    ids=["longer", "same size", "added to", "same bytes"],
)
def test_a_large_text_that_is_rewritten_is_lost_and_one_that_only_grows_is_not(dwch_project, write, is_lost):
    code = (
        f"text = open(path := 'data/people.csv').read(); print(text.split(chr(10))[2]); {write}; print(7, 'rows done')"
    )
    project = make(dwch_project, code, {"data/people.csv": ROWS})
    project.run("ask", "Change the names", "a.txt").expect(0)
    project.apply(block("RUN", f"{PYTHON} job.py\n"), "--yes").expect(0)
    assert "Kqzv" not in project.clipboard and ("7 rows done" not in project.clipboard) == is_lost


@pytest.mark.parametrize("rows", [ROWS, ROWS[:4000]], ids=["large", "small"])
def test_a_contracts_command_is_covered_outside_a_task(dwch_project, rows):
    project = make(dwch_project, CONVERT, {"data/people.csv": rows})
    project.run("safe", "start", "T", "--goal", "Convert", "--accept", f"{PYTHON} job.py check").expect(0)
    (agent := Agent(project)).prompt()
    assert "Kqzv" not in str(answer := agent.stop().data) and "dwch-masked" in str(answer)
    assert "Kqzv" not in project.run("safe", "audit", "--markdown").stdout
    assert "Kqzv" not in project.harness().get(Masks).text(project.read("a.txt"), "a.txt")


def test_the_audit_quotes_no_file_that_the_person_has_deleted_since(dwch_project):
    project = make(dwch_project, "print(open('data/people.csv').read())", {"data/people.csv": ROWS[:400]})
    project.run("safe", "start", "T", "--goal", "Look", "--accept", f"{PYTHON} job.py").expect(0)
    project.run("ask", "Look at it", "a.txt").expect(0)
    project.apply(block("RUN", f"{PYTHON} job.py\n"), "--yes").expect(0)
    project.run("safe", "verify").expect(0)
    (project.root / "data/people.csv").unlink()
    project.apply(block("CALL", "safe audit\n"), "--yes").expect(0)
    shown = project.clipboard + project.run("safe", "audit", "--markdown").stdout
    assert "Kqzv" not in shown and "dwch-masked" in shown
