"""Withheld text is found wherever it stands in a large file, or in a log. Every value here is made up."""

import csv
import gzip
import io
import json
import os
import random
import sqlite3
import zipfile
from contextlib import closing

import pytest

from dwch.builtin_plugins.secrets import blocks, copies, scanning
from dwch.builtin_plugins.secrets.cells import header_and_cells
from dwch.builtin_plugins.secrets.lines import distinctive_lines
from dwch.builtin_plugins.secrets.originals import Original, Originals
from dwch.builtin_plugins.secrets.sieve import Sieve
from dwch.builtin_plugins.secrets.withheld import Kind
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
    monkeypatch.setattr(scanning, "_FEW_BYTES", 0)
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


@pytest.mark.parametrize("limit", ["bytes", "files"])
def test_past_a_limit_only_public_lines_are_sent_until_the_person_decides(project, monkeypatch, limit):
    if limit == "bytes":
        project.run("config", "set", "--user", "secrets.max_search_mib", "1").expect(0)
    for module in (copies, scanning) if limit == "files" else ():
        monkeypatch.setattr(module, "MOST_LISTED", 3)
    files = {f"private/big/{name}.csv": TABLE * 50 for name in "abc"}
    project.write({**files, "private/z.txt": "Trbn will leave\n", "end.txt": f"{LAST}\n"})
    assert output(project, f"private/\nE   ValueError: {LAST}\nthe port is taken") == "private/\nE   #\n#"
    result = project.run("ask", "Tidy", "end.txt").expect(0)
    assert "Kqzv" not in project.clipboard and "most of it in private/" in result.stderr
    project.run("config", "set", "--user", "secrets.skip_paths", '["/private/big/"]').expect(0)
    assert output(project, "Trbn will leave\nthe port is taken") == "#\nthe port is taken"


def test_one_pass_serves_an_output_and_the_uncommitted_files(project, monkeypatch):
    monkeypatch.setattr(scanning, "_MANY_BYTES", 0)
    passes, scan = [], scanning.FileSearch._scan
    monkeypatch.setattr(scanning.FileSearch, "_scan", lambda *given: passes.append(1) or scan(*given))
    copies = {f"{number}.txt": f"{TABLE.splitlines()[number]}\nand a line of its own\n" for number in (7, 8, 9)}
    project.write({"private/people.csv": TABLE, **copies})
    project.run("ask", "Tidy", "7.txt", "8.txt:1-1", "9.txt").expect(0)
    assert "Kqzv" not in project.clipboard and len(passes) == 1


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("people.json", json.dumps([{"full_name": f"Kqzv Mwxh{n:07}", "town": "张三丰村"} for n in range(300)])),
        ("local.yml", "full_name: 'Kqzv Mwxh0000299'  # the owner\r\ntown: 张三丰村\n"),
        ("dump.sql", "INSERT INTO t (full_name) VALUES (1, 'Kqzv Mwxh0000299', '张三丰村');\n"),
        ("out/people.txt", "Kqzv Mwxh0000299\n张三丰村\n"),
        ("holes.txt", "x\n" * 3000 + "\0" * 99 + "Kqzv Mwxh0000299\n张三丰村\n"),
    ],
    ids=lambda value: value[:10],
)
def test_a_value_is_masked_without_its_line(project, path, content):
    project.write({f"private/{path}": content})
    assert output(project, "no full_name Kqzv Mwxh0000299 in 张三丰村") == "no full_name # in #"


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_the_texts_in_a_database_are_masked(project, journal):
    project.write({"private/a.txt": ""})
    with closing(sqlite3.connect(project.root / "private/shop #1.db", isolation_level=None)) as database:
        database.execute(f"PRAGMA journal_mode = {journal}")
        database.execute('CREATE TABLE "the people" (id, full_name)')
        database.execute("""INSERT INTO "the people" VALUES (1, 'Kqzv Mwxh')""")
        files = os.listdir(project.root / "private")
        assert output(project, "full_name (1, 'Kqzv Mwxh')") == "full_name (1, '#')"
        assert os.listdir(project.root / "private") == files


@pytest.mark.parametrize("path", ["sales-report.txt", "tmp/notes.md", "results/q3.txt"])
def test_a_word_makes_no_document_a_tools_log(project, path):
    write_old(project, f"private/{path}", text := "Kqzv failed to pay, as expected\n  Mwxh will be dismissed in May\n")
    assert output(project, text) == "#\n  #\n"


@pytest.mark.parametrize("path", ["tests.log", "output.txt"])
def test_a_logged_failure_stays_readable_and_the_data_beside_it_does_not(project, path):
    write_old(project, f"private/{path}", f"Mwxh will be dismissed in May\n{FAILURE}\nKqzv owes us 4821\n")
    assert output(project, f"{FAILURE}\nKqzv owes us 4821\nMwxh will be dismissed in May") == f"{FAILURE}\n#\n#"


PIECES = [*"abcdefghijklmnopqrstuvwxyz0123456789" * 2, *"  ,;|\t\"'\\/:{}[]\n\r\xa0\u3000\u2028\x85张三é😀", " " * 12]


@pytest.mark.parametrize("path", ["a.csv", "a.jsonl", "a.txt"])
def test_no_block_is_passed_over_in_which_the_exact_search_finds_something(path):
    choice, passed_over = random.Random(path), 0
    for _ in range(150):
        row = ["".join(choice.choices(PIECES, k=choice.choice([3, 8, 12, 40, 200]))) for _ in range(2)]
        csv.writer(table := io.StringIO()).writerows([["x", "y"], row])
        value = json.dumps({"a": row[0], "b": row[1:]}, ensure_ascii=choice.random() < 0.5)
        text = {"a.csv": table.getvalue(), "a.jsonl": value, "a.txt": " ".join(row)}[path]
        lines, cells = distinctive_lines(text), set(header_and_cells(path, text)[1]) - {""}
        piece = choice.choice(sorted(lines | cells) or ["none"])
        printed = choice.choice([f"E x{piece}y", repr(piece), f"'{piece[:12]}...'", f"{piece}\n" * 3, FAILURE[:70]])
        (sieve := Sieve()).add(printed)
        if sieve.skimmer(choice.choice([10 * len(printed), 10**6])).rules_out(text):
            passed_over += 1
            assert not Originals([Original(path, Kind.IGNORED, lines, cells=cells)]).places(printed)
    assert passed_over > 10


def test_a_large_search_parses_only_the_blocks_that_may_match_and_tells_the_person(project, monkeypatch):
    for name, value in {"_SKIMMED_BYTES": 0, "_SLOW_BYTES": 0, "_BYTES_PER_PATTERN": 1}.items():
        monkeypatch.setattr(scanning, name, value)
    parsed, parse = [], scanning.header_and_cells
    monkeypatch.setattr(scanning, "header_and_cells", lambda *given: parsed.append(1) or parse(*given))
    project.write({"private/people.csv": TABLE, "end.txt": f"{LAST}\n"})
    result = project.run("ask", "Tidy", "end.txt").expect(0)
    assert "Kqzv" not in project.clipboard and len(parsed) == 1 and "MiB of withheld text" in result.stderr


@pytest.mark.parametrize("quote", ["", '"'])
def test_a_row_is_found_in_any_stretch_of_a_skimmed_block(project, monkeypatch, quote):
    monkeypatch.setattr(blocks, "_BLOCK", 5000)
    monkeypatch.setattr(scanning, "_SKIMMED_BYTES", 0)
    monkeypatch.setattr(scanning, "_BYTES_PER_PATTERN", 1)
    project.write({"private/people.csv": TABLE.replace(",Kqzv", f",{quote}Kqzv").replace(",p0", f"\n{quote},p0")})
    names = " ".join(f"Kqzv Mwxh{number:07}" for number in (0, 150, 200, 299))
    assert output(project, names) == "# # # #"


@pytest.mark.parametrize("cut", [0, 20])
def test_a_compressed_table_is_searched_too(project, cut):
    packed = gzip.compress((TABLE + "".join(f"{n},Trbn {n**9}\n" for n in range(999))).encode())
    write_old(project, "private/people.csv.gz", packed[: len(packed) - cut])
    assert output(project, f"{LAST}\nKeyError: 'p0000007@corp.invalid'") == "#\nKeyError: '#'"


@pytest.mark.parametrize(
    "name, part, xml",
    [
        ("a.xlsx", "xl/sharedStrings.xml", "<si><r><t>Kqzv &amp;</t></r><r><t xml:space='preserve'> 张三</t></r></si>"),
        ("a.xlsx", "xl/worksheets/sheet1.xml", "<c><v>7</v></c><c t='inlineStr'><is><t>Kqzv &amp; 张三</t></is></c>"),
        ("a.DOCX", "word/document.xml", "<w:p><w:r><w:tab/><w:t>Kqzv &amp; </w:t><w:t>张三</w:t></w:r></w:p>"),
    ],
    ids=["shared", "inline", "paragraph"],
)
def test_the_text_of_an_office_file_is_masked(project, name, part, xml):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(part, f"<?xml version='1.0'?><all>{xml}</all>")
    write_old(project, f"private/{name}", content.getvalue())
    write_old(project, "private/damaged.xlsx", content.getvalue()[:-9])
    assert output(project, "(7, 'Kqzv & 张三')") == "(7, '#')"
