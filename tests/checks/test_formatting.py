"""The project's formatter runs on a task's files before the checks."""

import os
import shutil
import sys
from types import SimpleNamespace

import pytest

from checks.helpers import config
from dwch.hookspecs import Change, FileChange, Formatter, Formatting, Origin
from support import edit, file
from systems import BIN, program

RUFF = {"ruff.toml": 'line-length = 50\n[lint]\nselect = ["E"]\n[format]\nquote-style = "double"\n'}
LONG = "value = max(1111111111, 2222222222, 3333333333, 4444444444, 0XFF)\n"


def formatted(project, files):
    """Write the files as a task would, and format them."""
    harness = project.harness()
    before = {path: harness.read(path) for path in files}
    project.write(files)
    change = Change(tuple(FileChange(path, state, harness.read(path)) for path, state in before.items()), Origin.REPLY)
    harness.get(Formatting).apply(change)
    return [(project.root / path).read_bytes() for path in files]


def with_formatter(dwch_project, code):
    record = Formatter(
        "mine", (".txt",), lambda harness, _: harness.root, lambda *_: [sys.executable, "-S", "-c", code]
    )
    return dwch_project(plugins=[SimpleNamespace(dwch_formatters=lambda: [record])])


def applied(dwch_project):
    project = dwch_project(RUFF | {"m.py": "value = 1\n"})
    project.run("ask", "Change it", "m.py").expect(0)
    project.apply(file("m.py", LONG)).expect(0)
    project.run("verify").expect(0, "formatted m.py")
    return project


def test_it_costs_no_paste_and_no_question(dwch_project):
    project = applied(dwch_project)
    project.run("done").expect(0)
    assert "    4444444444,\n    0xFF,\n" in project.git("show", "HEAD:m.py")


def test_one_undo_takes_back_the_reply_and_its_formatting(dwch_project):
    project = applied(dwch_project)
    project.run("undo").expect(0)
    assert project.read("m.py") == "value = 1\n"


def test_the_chat_can_go_on_with_a_formatted_file(dwch_project):
    project = applied(dwch_project)
    project.run("say", "Use a smaller number").expect(0)
    assert "    0xFF," in project.clipboard
    project.apply(edit("m.py", "    0xFF,\n", "    1,\n")).expect(0)


SORTED, UNSORTED = "import json\nimport os\n", "import os\nimport json\n"


@pytest.mark.parametrize(
    ("rules", "before", "result"),
    [
        ('select = ["I", "F"]\nextend-fixable = ["F401"]', "import os\n", f"{SORTED}\na=1\n"),
        ('select = ["I"]\n[format]', "import os\n", f"{SORTED}\na = 1\n"),
        ('select = ["I"]\n[format]', "import sys\nimport os\n", f"{UNSORTED}\na = 1\n"),
        ('select = ["F"]', "import os\n", f"{UNSORTED}\na=1\n"),
        ('select = ["I"]\nper-file-ignores = {"a.py" = ["I001"]}', "import os\n", f"{UNSORTED}\na=1\n"),
    ],
)
def test_imports_are_sorted_if_the_project_asks_for_it_and_they_were_before(dwch_project, rules, before, result):
    project = dwch_project({"ruff.toml": f"[lint]\n{rules}\n", "a.py": before})
    assert formatted(project, {"a.py": f"{UNSORTED}\na=1\n"}) == [result.encode()]


def test_a_file_that_was_not_formatted_stays_as_the_model_wrote_it(dwch_project):
    project = dwch_project(RUFF | {"tidy.py": "a = 1\n", "untidy.py": "a=1\n", "empty.py": ""})
    files = dict.fromkeys(["untidy.py", "tidy.py", "empty.py", "-new.py"], "a=2\n") | {"broken.py": "a=(\n"}
    assert formatted(project, files) == [b"a=2\n", b"a = 2\n", b"a = 2\n", b"a = 2\n", b"a=(\n"]


@pytest.mark.parametrize(
    ("files", "is_formatted"),
    [
        ({}, False),
        ({"pyproject.toml": "[tool.ruff]\nline-length = 100\n"}, False),
        ({"pyproject.toml": "[tool.ruff.format]\n"}, True),
        ({"pyproject.toml": '[tool.ruff.format]\nexclude = ["src/*"]\n'}, False),
        ({".pre-commit-config.yaml": "- id: ruff-format\n"}, True),
        ({".github/workflows/ci.yml": "run: uv run ruff format --check\n"}, True),
        (config({"command": ["ruff", "format", "--check"]}), True),
        (RUFF | config(format=False), False),
    ],
)
def test_only_a_formatter_that_the_project_has_chosen_runs(dwch_project, files, is_formatted):
    assert (formatted(dwch_project(files), {"src/a.py": "a=1\n"}) == [b"a = 1\n"]) is is_formatted


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_file_keeps_its_encoding_and_its_line_endings(dwch_project, encoding):
    def saved(code):
        return f"# 计算商品的价格和税率\r\n{code}\r\n".encode(encoding)

    project = dwch_project(RUFF | {"a.py": saved("a = 1")})
    assert formatted(project, {"a.py": saved("a=2")}) == [saved("a = 2")]


@pytest.mark.parametrize(
    ("code", "result"),
    [
        ("sys.stderr.write('a warning'); out(read().upper())", "A ⚠\n"),
        ("out(b'half'); sys.exit(1)", "a ⚠\n"),
        ("pass", "a ⚠\n"),
        ("out(b'A !\\n')", "a ⚠\n"),
    ],
)
def test_only_a_sound_result_of_a_plugins_formatter_is_taken(dwch_project, code, result):
    project = with_formatter(
        dwch_project, f"import sys; read, out = sys.stdin.buffer.read, sys.stdout.buffer.write; {code}"
    )
    assert formatted(project, {"a.txt": "a ⚠\n"}) == [result.encode()]


def test_a_file_that_the_person_saved_meanwhile_is_left(dwch_project):
    project = with_formatter(dwch_project, "open('a.txt', 'w').write('typed'); print('formatted')")
    (project.home / "config.toml").write_text("[processes]\nconfine = false\n")  # the formatter plays the person
    assert formatted(project, {"a.txt": "a\n"}) == [b"typed"]


def test_a_formatter_that_is_not_installed_stops_nothing(dwch_project):
    project = dwch_project({"biome.json": "{}"})
    project.env["PATH"] = os.path.dirname(shutil.which("git"))
    project.run("ask", "Add it").expect(0)
    project.apply(file("a.js", "let a=1\n")).expect(0)
    project.run("verify").expect(0, "the formatter biome did not run")
    assert "biome" not in project.run("verify").expect(0).stderr


def test_a_hand_edit_is_not_put_down_to_the_formatter_alone(dwch_project):
    project = applied(dwch_project)
    project.write({"m.py": project.read("m.py") + "mine=2\n"})
    project.run("verify").expect(0, "formatted m.py")
    project.run("say", "Go on").expect(0)
    assert "formatter rewrote it, and the person or one of their programs changed it" in project.clipboard


@pytest.mark.parametrize(
    ("sign", "text", "name", "path", "arguments"),
    [
        ("pyproject.toml", "[tool.black]\n", "black", "a.py", "--quiet --stdin-filename={} -"),
        (".prettierrc.json", "{}", "prettier", "a.md", "--stdin-filepath={}"),
        ("biome.json", "{}", "biome", "a.ts", "format --stdin-file-path={}"),
        ("go.mod", "module a\n", "gofmt", "a.go", ""),
        ("Cargo.toml", '[package]\nedition = "2024"\n', "rustfmt", "a.rs", "--edition 2024"),
    ],
)
def test_each_formatter_runs_in_the_folder_of_its_package(dwch_project, sign, text, name, path, arguments):
    project = dwch_project({f"part/{sign}": text})
    project.write({".venv/pyvenv.cfg": ""})
    program(project.root / ".venv" / BIN / name, "print(os.getcwd(), ' '.join(sys.argv[1:]))")
    inside, outside = formatted(project, {f"part/src/{path}": "x\n", path: "x\n"})
    assert inside.decode() == f"{project.root / 'part'} {arguments.format(project.root / 'part/src' / path)}\n"
    assert outside == b"x\n"
