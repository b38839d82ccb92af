"""Withheld text is found wherever it stands in a large file, or in a log. Every value here is made up."""

import json
import os

import pytest

from dwch.builtin_plugins.secrets import blocks
from dwch.hookspecs import Masks

TABLE = "id,name,mail\n" + "".join(f"{n},Kqzv Mwxh{n:07},p{n:07}@corp.invalid\n" for n in range(300))
LAST = TABLE.splitlines()[-1]
FAILURE = """____ test_total ____
    def test_total():
>       assert total(3) == 0.30000001
E       AssertionError: the total of the cart is not what the customer was shown
E       assert 0.41000001 == 0.30000001
tests/test_cart.py:12: AssertionError
Traceback (most recent call last):
  File "/lib/decimal.py", line 3, in quantize
    return context.round(value)
KeyError: 'price'
1 failed, 3 passed in 0.12s"""


@pytest.fixture
def project(dwch_project, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK", 2000)
    monkeypatch.setattr(blocks, "_FEW_BYTES", 0)
    return dwch_project({".gitignore": "private/\n", "a.txt": "one\n"})


def output(project, text):
    return project.harness().get(Masks).output(text).replace("[dwch-masked:withheld-line]", "#")


def write_old(project, path, content):
    project.write({path: content})
    os.utime(project.root / path, (1e9, 1e9))


def test_the_last_row_of_five_megabytes_is_masked(dwch_project):
    project = dwch_project({".gitignore": "*.csv\n"})
    rows = [f"{number},Kqzv Mwxh{number:07},p{number:07}@corp.invalid" for number in range(120_000)]
    project.write({"people.csv": "\n".join(["id,name,mail", *rows])})
    assert output(project, f"E   ValueError: {rows[-1]}") == "E   ValueError: #"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_no_row_is_lost_between_two_blocks(project, encoding):
    table = TABLE.replace("Kqzv", "北京市海淀区的张三丰")
    project.write({"private/people.csv": table.encode(encoding)})
    for rows in (table.splitlines()[start::3] for start in (1, 2, 3)):
        assert set(output(project, "\n".join(rows)).split("\n")) == {"#"}


def test_the_sieve_passes_each_way_of_printing(project):
    line = 'the "merger"\twith Kqzv 😀 is in May \\ 张三'
    project.write({"private/people.csv": TABLE, "private/plan.txt": f"{TABLE.upper()}{line}\n张三丰\n"})
    printed = {
        repr(line): "'#'",
        ascii("x") + json.dumps(line): "'x'\"#\"",
        "no 张三丰。": "no #。",
        f"'{LAST[:13]}...{LAST[-18:]}'": "'#...#'",
        "mail to p0000299@corp.invalid or p0000300@corp.invalid": "mail to # or p0000300@corp.invalid",
        "297\n298\n299": "#\n#\n#",
    }
    masks = project.harness().get(Masks)
    assert {text: masks.output(text).replace("[dwch-masked:withheld-line]", "#") for text in printed} == printed


@pytest.mark.parametrize("limit", ["_MOST_BYTES", "_MOST_FILES"])
def test_past_a_limit_what_looks_like_the_data_is_masked_and_a_failure_is_not(project, monkeypatch, limit):
    monkeypatch.setattr(blocks, limit, {"_MOST_BYTES": 100, "_MOST_FILES": 1}[limit])
    prose = "".join(f"She told him about the merger on day {number}\n" for number in range(200))
    project.write({"private/people.csv": TABLE, "private/diary.txt": prose, "private/z.txt": "Trbn will leave\n"})
    printed = {
        LAST: "#",
        f"KeyError: 10000{LAST}": "KeyError: #",
        f"E   ValueError: {LAST}": "E   ValueError: #",
        "299  Kqzv Mwxh0000299  p0000299@corp.invalid": "#",
        prose.splitlines()[-1]: "#",
        "Trbn will leave": "#",
        FAILURE: FAILURE,
        "pytest     8.3.2\n-rw-r--r-- 1 ann ann 4 a.txt": "pytest     8.3.2\n-rw-r--r-- 1 ann ann 4 a.txt",
    }
    assert {text: output(project, text) for text in printed} == printed


def test_past_a_limit_a_copy_of_the_end_is_masked_but_not_the_persons_text(project, monkeypatch):
    monkeypatch.setattr(blocks, "_MOST_BYTES", 100)
    notes = "Write to a1@shop.invalid\n"
    project.write({"private/people.csv": TABLE, "end.csv": f"{LAST}\n", "notes.md": notes})
    result = project.run("ask", "Tidy", "end.csv", "notes.md").expect(0)
    assert "Kqzv" not in project.clipboard and notes in project.clipboard
    assert "what looks like it is masked: private/people.csv" in result.stderr


@pytest.mark.parametrize("path", ["sales-report.txt", "tmp/notes.md", "results/q3.txt"])
def test_a_word_makes_no_document_a_tools_log(project, path):
    write_old(project, f"private/{path}", text := "Kqzv failed to pay, as expected\n  Mwxh will be dismissed in May\n")
    assert output(project, text) == "#\n  #\n"


@pytest.mark.parametrize("path", ["tests.log", "output.txt"])
def test_a_logged_failure_stays_readable_and_the_data_beside_it_does_not(project, path):
    write_old(project, f"private/{path}", f"Mwxh will be dismissed in May\n{FAILURE}\nKqzv owes us 4821\n")
    assert output(project, f"{FAILURE}\nKqzv owes us 4821\nMwxh will be dismissed in May") == f"{FAILURE}\n#\n#"
