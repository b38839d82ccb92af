"""In everyday projects, the masks hide withheld data in its usual forms, and never the person's own work."""

import base64
import json
import os

import pytest

from dwch.hookspecs import Masks

PEOPLE = [(f"Kqzv Mwxh{number}", f"1380013{number:04}") for number in range(12)]
TABLE = "name,phone\n" + "".join(f"{name},{phone}\n" for name, phone in PEOPLE)
CHINESE = "姓名,电话,地址\n" + "".join(
    f"张三丰,{phone},北京市海淀区中关村大街的第一个路口\n" for _, phone in PEOPLE[:5]
)


def masks(project):
    return project.harness().get(Masks)


@pytest.mark.parametrize(
    ("path", "made", "rules"),
    [
        ("package.json", "package-lock.json", ".gitignore"),
        ("Cargo.toml", "Cargo.lock", ".cursorignore"),
        ("docs/guide.md", "site/guide/index.html", ".gitignore"),
        ("docs/guide.md", "site/search/search_index.json", ".gitignore"),
        ("about.html", "_site/about.html", ".gitignore"),
        ("cart.py", "env/lib/python3.12/decimal.py", ".gitignore"),
    ],
)
def test_what_a_tool_has_made_hides_no_new_line(dwch_project, path, made, rules):
    old, new = "a committed line\n", "the person's new line\n"
    project = dwch_project({rules: f"/{made.partition('/')[0]}\n", path: old})
    project.write({path: old + new, made: new, "env/conda-meta/history": ""})
    assert masks(project).text(old + new, path) == old + new
    assert masks(project).output(new) == new


def test_a_table_in_another_format_is_a_copy_but_code_with_some_of_its_values_is_not(dwch_project):
    project = dwch_project({".gitignore": "people.csv\n"})
    converted = json.dumps([{"name_of_person": name, "phone_number": phone} for name, phone in PEOPLE], indent=2)
    project.write({"people.csv": TABLE, "people.json": converted})
    assert "Kqzv" not in masks(project).text(converted, "people.json") + masks(project).output(converted)
    code = "".join(f"register_the_new_customer(phone={phone!r})\n" for _, phone in PEOPLE)
    project.write({"customers.py": code})
    assert masks(project).text(code, "customers.py") == code


@pytest.mark.parametrize("table", ["people.csv", "out/people.csv"])
def test_one_cell_is_masked_in_the_persons_notes(dwch_project, table):
    project = dwch_project({".gitignore": "people.csv\n"})
    notes = f"Call {PEOPLE[3][1]} about the broken export, and then close the ticket\n"
    project.write({table: TABLE, "notes.md": notes})
    assert PEOPLE[3][1] not in masks(project).text(notes, "notes.md")


def test_a_copy_in_gbk_makes_no_cell_public(dwch_project):
    project = dwch_project({".gitignore": "people.csv\n"})
    for path in ("people.csv", "copy.csv"):
        (project.root / path).write_bytes(CHINESE.encode("gbk"))
    assert "1380013" not in masks(project).output(f"no order for {PEOPLE[1][1]}")


def test_a_public_line_in_gbk_is_not_masked_for_its_backup(dwch_project):
    project = dwch_project({".gitignore": "*.bak\n"})
    for path in ("people.txt", "people.txt.bak"):
        (project.root / path).write_bytes(CHINESE.encode("gbk"))
    project.git("add", "people.txt")
    project.git("commit", "-m", "Add people")
    assert masks(project).output(CHINESE) == CHINESE


@pytest.mark.parametrize(
    "printed",
    [
        base64.encodebytes(TABLE.encode()[:114]).decode() + "1 failed",
        base64.b64encode(f"{TABLE}张".encode()[:-1]).decode(),
    ],
    ids=["whole lines and then a word", "cut inside a character"],
)
def test_a_part_of_a_file_in_base64_is_masked(dwch_project, printed):
    project = dwch_project({".gitignore": "people.csv\n"})
    project.write({"people.csv": TABLE})
    assert masks(project).output(printed).startswith("[dwch-masked:withheld-line]")


@pytest.mark.parametrize("path", [".env", "people.csv"])
def test_base64_in_an_uncommitted_file_is_masked(dwch_project, path):
    project = dwch_project({".gitignore": "people.csv\n.env\n"})
    project.write({"people.csv": TABLE, ".env": "PASSWORD=kqzv-mwxh-4821\n"})
    project.write({"for-ci.txt": (encoded := base64.b64encode(project.read(path).encode()).decode())})
    project.run("ask", "Tidy", "for-ci.txt").expect(0)
    assert encoded[:20] not in project.clipboard and "[dwch-masked:" in project.clipboard


def test_a_long_line_of_an_old_log_is_masked_to_its_end_but_not_when_it_happens_again(dwch_project):
    project = dwch_project({".gitignore": "*.log\n"})
    line = f"2025-03-01 10:00:02 ERROR {'in the handler, ' * 8}Kqzv has no card"
    project.write({"server.log": f"{line}\n", "make.log": "sh: protoc: command not found\n"})
    for log in project.root.glob("*.log"):
        os.utime(log, (0, 0))
    again = f"{line.replace('03-01', '03-02')}\nsh: protoc: command not found"
    assert masks(project).output(f"{line}\n{again}") == f"[dwch-masked:withheld-line]\n{again}"
