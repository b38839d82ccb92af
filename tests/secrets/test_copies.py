"""A withheld file stays home also where nothing names it. Every value here is made up."""

import base64
import json
import os
import sys

import pytest

from dwch.builtin_plugins.secrets import large_settings, verdicts, withheld
from dwch.builtin_plugins.secrets.lines import LineIndex, distinctive_lines
from dwch.builtin_plugins.secrets.masks import Found, masked
from dwch.hookspecs import Check, CheckResult, Masks, Processes, Prompt, Section, Verifier, hookimpl, read_text
from support import block, file
from systems import PYTHON

DATABASE = "production:\n  host: kqzv.internal\n  account: mwxh-trbn\n"


def sent(project, *sections):
    return "\n".join(section.text for section in project.harness().compose(Prompt(sections)).sections)


@pytest.fixture
def project(dwch_project):
    return dwch_project({".gitignore": "local.yml\n*.log\ndist/\n.env\n", "sample.yml": "production:\n"})


@pytest.mark.parametrize("path", ["local.yml", "deep/.netrc", ".kube/config", "id_rsa.bak", "prod.tfvars"])
@pytest.mark.parametrize("printed", [DATABASE, DATABASE.replace("\n", "\nE   "), repr(DATABASE)])
def test_its_lines_are_masked_in_output(project, path, printed):
    project.write({path: DATABASE})
    text = sent(project, Section("output", printed))
    assert "kqzv" not in text
    assert "mwxh" not in text
    assert "production:" in text


def test_a_copy_is_masked_until_the_person_names_the_original(project):
    project.write({"local.yml": DATABASE, "notes.txt": DATABASE})
    project.run("ask", "Tidy", "notes.txt").expect(0)
    assert "kqzv" not in project.clipboard
    project.run("read", "local.yml", "--clipboard").expect(0)
    assert "kqzv.internal" in project.clipboard


def test_a_copy_over_a_tracked_file_makes_nothing_public(project):
    project.write({"local.yml": DATABASE, "sample.yml": DATABASE})
    text = project.harness().get(Masks).text(DATABASE, "sample.yml")
    assert text == "production:\n" + "  [dwch-masked:withheld-line]\n" * 2


def test_a_credential_from_it_is_masked_alone(project):
    project.write({".netrc": "machine a.invalid login ann password kq7zv-mwxh\n"})
    assert "kq7zv" not in sent(project, Section("output", "could not log in with kq7zv-mwxh"))


@pytest.mark.parametrize("path", ["test.log", "dist/new.yml"])
def test_logs_and_built_files_hide_nothing(project, path):
    project.write({path: DATABASE})
    assert sent(project, Section("output", DATABASE)) == DATABASE


@pytest.mark.parametrize("path", ["people.csv", "notes/launch.txt", "notes/results.tsv", "test-output.txt"])
def test_a_script_cannot_print_a_withheld_file_of_any_name(dwch_project, path):
    project = dwch_project({".gitignore": "notes/\ntest-*\n", ".aiignore": "*.csv\n", "a.txt": "a\n"})
    project.write({path: "name,number\nKqzv Mwxh,4821\n"})
    project.run("ask", "Change it", "a.txt").expect(0)
    project.apply(f"<<<RUN>>>\ncat {path}\n<<<END>>>\n", "--yes").expect(0)
    assert "Kqzv" not in project.clipboard


def test_a_credential_is_masked_however_many_files_there_are(project):
    project.write({f"{number:03}/local.yml": f"number: {number}\n" for number in range(201)})
    project.write({"the/deepest/.netrc": "machine a.invalid login ann password kq7zv-mwxh\n"})
    project.write({"the/last/local.yml": "password: tr8bn-pwlx\n"})
    project.run("ask", "Tidy kq7zv-mwxh and tr8bn-pwlx", "sample.yml").expect(0)
    assert "Tidy [dwch-masked:password] and [dwch-masked:password]" in project.clipboard


@pytest.mark.parametrize(
    "content",
    [
        b"a: b\n" * 60_000 + b"password: kq7zv-mwxh\n",
        ("a: b\n" * 60_000 + "password: kq7zv-mwxh\n").encode("utf-16"),
        b"[" + b"1," * 65_528 + b'{"password": "kq7zv-mwxh"}]',  # a block ends between the name and the value
    ],
    ids=["lines", "utf-16", "one line"],
)
def test_a_large_file_is_searched_once_for_its_credentials(project, monkeypatch, content):
    def save(content, moment):
        project.write({"local.yml": content})
        os.utime(project.root / "local.yml", (moment, moment))

    def shown():
        return sent(project, Section("goal", "Try kq7zv-mwxh or kq8zv-mwxh"))

    save(content, 1e9)
    assert shown().startswith("Try [dwch-masked:password] or kq8zv-mwxh")
    with monkeypatch.context() as patch:
        patch.setattr(large_settings, "detect_distinct", None)
        assert shown().startswith("Try [dwch-masked:password] or kq8zv-mwxh")
    assert not any(b"kq7zv" in file.read_bytes() for file in project.root.parent.rglob("cache-*"))
    save(content.replace(b"7", b"8"), 1e9 + 1)
    assert shown().startswith("Try kq7zv-mwxh or [dwch-masked:password]")


def test_public_files_do_not_use_up_the_search(project, monkeypatch):
    monkeypatch.setattr(withheld, "_JUDGED_AT_ONCE", 2)
    project.write({"a.yml": "", "b.yml": "", "c.yml": "", "deep/local.yml": DATABASE})
    assert "kqzv" not in sent(project, Section("output", DATABASE))


PEOPLE = "".join(f'{number},Kqzv Mwxh,{number * 7919},it\'s "so"\t张三\n' for number in range(3000))
FIRST = PEOPLE.splitlines()[1]


def output(project, text):
    return project.harness().get(Masks).output(text)


@pytest.mark.parametrize("path", ["people.csv", "notes/people.json", "dist/people.csv", "reports/errors.log"])
def test_any_one_line_is_masked_in_output(dwch_project, path):
    project = dwch_project({".gitignore": "notes/\ndist/\n", ".aiignore": "/*.csv\nreports/\n"})
    project.write({path: PEOPLE, ".harness/config.toml": 'safe.private_paths = ["/dist/"]\n'})
    printed = [FIRST, f"2999:{PEOPLE.splitlines()[-1]}", f"E   assert {FIRST!r} == ''", json.dumps([FIRST])]
    mask = "[dwch-masked:withheld-line]"
    expected = ["Start", mask, f"2999:{mask}", f"E   assert '{mask}' == ''", f'["{mask}"]', "1 failed"]
    assert output(project, "\n".join(["Start", *printed, "1 failed"])).split("\n") == expected


@pytest.mark.parametrize(
    ("line", "text", "shown"),
    [
        ("the merger with Kqzv is in May", "assert 'the merger w...qzv is in May' == 1", "assert '#...#' == 1"),
        ("张三丰", "姓名:张三丰。", "姓名:#。"),
        ("x" * 70 + " Kqzv Mwxh" * 50, "x" * 70 + " Kqzv Mwxh Kq", "# Kq"),
        ("kqzvmwxh", "kqzvmwxhing kqzvmwxh", "kqzvmwxhing #"),
        ("=" * 20, "=" * 20, "=" * 20),
        ("else:", "else:", "else:"),
    ],
)
def test_a_line_is_found_however_it_is_printed(line, text, shown):
    places = sorted(LineIndex(distinctive_lines(f"  {line}\r\n")).places(text))
    assert masked(text, (Found(start, end, "x") for start, end, _ in places)).replace("[dwch-masked:x]", "#") == shown


@pytest.mark.parametrize("count", [2, 200])
def test_what_a_public_file_holds_is_not_masked(dwch_project, count):
    code = "".join(f"total = price * {number}\n" for number in range(count))
    project = dwch_project({".gitignore": "*.orig\n", "src/cart.py": f"{code}assert total > 0, 'no total'\n"})
    new = "import decimal\nimport fractions\nimport statistics\n"
    public = f"{code}src/cart.py\nassert total > 0\nimport decimal\n"
    project.write({"cart.py.orig": f"{public}Kqzv Mwxh\n", "new.py": new, "copy.txt": "Kqzv Mwxh\n"})
    assert output(project, f"{public}Kqzv Mwxh") == f"{public}[dwch-masked:withheld-line]"


@pytest.mark.parametrize(
    ("ignored", "is_shown"), [("lib/cart.js", True), ("cart.ts.bak", True), ("secrets/cart.js", False)]
)
def test_new_code_stays_public_when_a_tool_copies_it(dwch_project, ignored, is_shown):
    project = dwch_project({".gitignore": f"{ignored}\n", "cart.ts": "let total = 0;\n"})
    line = 'throw new Error("the cart is empty");\n'
    project.write({"cart.ts": line, ignored: line})
    assert (output(project, line) == line) is is_shown


def test_a_public_line_is_not_masked_for_the_withheld_line_inside_it(dwch_project):
    code = [f"total = price * {number} + tax" for number in range(100, 200)]
    project = dwch_project({".gitignore": "*.orig\n", "cart.py": "\n".join(code)})
    project.write({"cart.orig": "\n".join(line[8:19] for line in code)})
    found = "\n".join(f"cart.py:{number}:{line}" for number, line in enumerate(code))
    assert output(project, found) == found


@pytest.mark.parametrize(
    ("source", "path", "is_masked"),
    [
        ("notes/plan.txt", "doc.md", True),
        ("notes/local.yml", "cart.py", True),
        ("staff/rates.py", "cart.py", True),
        ("notes/scratch.py", "doc.md", True),
        ("notes/scratch.py", "cart.py", False),
    ],
)
def test_one_withheld_line_in_a_long_file_is_masked_unless_two_programs_share_it(dwch_project, source, path, is_masked):
    project = dwch_project({".gitignore": "notes/\n", ".aiignore": "staff/\n"})
    lines = [f"host{number} = 'kqzv.internal'\n" for number in range(20)]
    own = "".join(f"total = price * {number}\n" for number in range(30))
    project.write({source: "".join(lines), path: own + lines[3]})
    masks, line = project.harness().get(Masks), "[dwch-masked:withheld-line]\n" if is_masked else lines[3]
    assert masks.text(own + lines[3], path) == masks.output(own + lines[3]) == own + line


def test_a_line_that_the_model_wrote_is_no_secret_although_a_withheld_file_has_it(project):
    project.write({"local.yml": DATABASE + "adapter: postgres\n"})
    project.run("ask", "Add settings", "sample.yml").expect(0)
    project.apply(file("new.yml", text := "adapter: postgres\npool_size: 5\ntimeout: 5000\n")).expect(0)
    assert project.harness().get(Masks).text(text, "new.yml") == output(project, text) == text


@pytest.mark.parametrize("source", ["local.yml", ".env"])
def test_a_check_that_deletes_the_original_leaks_neither_its_output_nor_its_copy(project, source):
    project.write({"local.yml": DATABASE, ".env": "PASSWORD=kqzv-mwxh-4821\n"})

    def take(context):
        text = project.read(source)
        project.write({"copy.txt": text})
        (project.root / source).unlink()
        return CheckResult(False, "error: " + text.replace("PASSWORD=", ""))

    class Taker:
        @hookimpl
        def dwch_verify_checks(self):
            return [Check("take", take)]

    project.run("ask", "Change it", "sample.yml").expect(0)
    project.apply(file("a.txt", "two\n")).expect(0)
    project.plugins.append(Taker())
    project.run("verify").expect(1)
    assert "error: " in project.clipboard and "kqzv" not in project.clipboard
    project.apply(block("CALL", "read copy.txt\n")).expect(0)
    assert "[dwch-masked:" in project.clipboard and "kqzv" not in project.clipboard


def test_a_damaged_note_of_copies_stops_the_prompt(project):
    project.run("ask", "Tidy", "sample.yml").expect(0)
    project.write({".git/dwch/spread.json": "{"})
    result = project.run("next")
    assert result.code and "spread.json is damaged" in result.stderr


@pytest.mark.parametrize("writer", ["script", "verify", "check"])
def test_data_that_a_program_copied_is_masked_in_a_read_a_search_and_a_diff(dwch_project, writer):
    project = dwch_project({".gitignore": "people.csv\n", "a.txt": "one\n"})
    project.write({"people.csv": PEOPLE})
    copy = [sys.executable, "-c", "open('some.csv', 'wb').write(open('people.csv', 'rb').read()[:3000])"]

    class Copier:
        @hookimpl
        def dwch_verify_checks(self):
            return [Check("copy", lambda context: CheckResult(not context.harness.get(Processes).run(copy).code))]

    project.run("ask", "Sample it", "a.txt").expect(0)
    if writer == "script":
        project.apply(block("RUN", f'{PYTHON} -c "{copy[2]}"\n') + block("CALL", "diff\n"), "--yes").expect(0)
        assert "+[dwch-masked:withheld-line]" in project.clipboard and FIRST not in project.clipboard
    else:
        project.apply(file("a.txt", "two\n")).expect(0)
        project.plugins.append(Copier())
        project.run(*{"verify": ["verify"], "check": ["check", "copy"]}[writer]).expect(0)
    for reply in (
        block("CALL", "read some.csv\ngrep 7919\n"),
        block("MOVE:some.csv:moved.csv", "") + block("CALL", "read moved.csv:2-3\n"),
    ):
        project.apply(reply).expect(0)
        assert "[dwch-masked:withheld-line]" in project.clipboard and FIRST not in project.clipboard


def test_the_output_of_a_git_hook_is_masked_too(project):
    project.write({".aiignore": "*.csv\n", "people.csv": PEOPLE})
    assert "Kqzv" not in project.harness().get(Verifier).explain(f"error: {FIRST}")


def test_a_withheld_file_that_a_program_has_just_written_is_masked(project):
    project.write({".aiignore": "*.csv\n"})
    harness = project.harness()
    masks = harness.get(Masks)
    masks.output("an earlier program's output")
    ran = harness.get(Processes).run("echo 'Kqzv Mwxh,4821' | tee people.csv")
    assert masks.output(ran.output) == "[dwch-masked:withheld-line]\n"


def test_a_plain_setting_does_not_garble_the_goal(project):
    project.write({".env": "MODE=build\nADMIN_PASSWORD=walrus\n"})
    project.run("ask", "Fix the build for walrus").expect(0)
    assert "Fix the build for [dwch-masked:password]" in project.clipboard


def test_output_is_masked_before_it_is_shortened(dwch_project):
    class Failing:
        @hookimpl
        def dwch_verify_checks(self):
            return [Check("login", lambda context: CheckResult(False, "." * 222 + " error: kqzv!mwxh!trbn!lpdf"))]

    project = dwch_project({".gitignore": ".env\n", "a.txt": "a\n"}, plugins=[Failing()])
    project.write({".env": "PASSWORD='kqzv!mwxh!trbn!lpdf'\n"})
    project.run("ask", "Change it", "a.txt").expect(0)
    project.apply("<<<FILE:a.txt>>>\nb\n<<<END>>>\n").expect(0)
    project.run("verify").expect(1)
    assert "error: " in project.clipboard
    assert "kqzv" not in project.clipboard


def test_a_saved_prompt_hides_nothing(dwch_project):
    project = dwch_project()
    project.run("ask", "Mend it").expect(0)
    prompt = next(project.root.glob("steps/prompts/*.md")).read_text(encoding="utf-8")
    assert project.harness().get(Masks).output(prompt) == prompt


def test_what_dwch_has_saved_is_no_withheld_text(dwch_project):
    project = dwch_project({"a.txt": "one\n", ".gitignore": "work/\n"})
    subject = "Lower the default time to live\n"
    project.write({"work/01-x/ask/commit-message.txt": subject, "work/prompts/0123abcd.md": "a prompt\n" * 10_000})
    result = project.run("ask", "Mend it", "--run", f"echo {subject.strip()}").expect(0)
    assert "are masked" not in result.stderr
    assert "dwch-masked" not in project.clipboard


def test_a_copy_that_a_script_made_is_not_committed_unasked(dwch_project):
    project = dwch_project({".gitignore": "people.csv\n", "a.txt": "one\n"})
    project.write({"people.csv": PEOPLE})
    project.run("ask", "Sample it", "a.txt").expect(0)
    project.apply(block("RUN", "cp people.csv sample.csv\n"), "--yes").expect(0)
    project.run("verify").expect(0)
    project.run("done").expect(1, "sample.csv holds lines of a withheld file")


def test_an_uncommitted_copy_is_masked_whoever_made_it(dwch_project):
    prose = "".join(f"Remember to water plant number {number}\n" for number in range(20))
    project = dwch_project({".gitignore": "people.csv\nplan.txt\n", "old.md": prose, "a.py": ""})
    plan = [f"The merger with Kqzv needs step {number}\n" for number in range(20)]
    copies = {
        "notes.txt": f"{prose}{FIRST}\n",
        "old.md": prose + "".join(plan[:2]),
        "staged.txt": "".join(plan),
        "a.py": f'a = """\n{FIRST}\n"""\n',
    }
    project.write({"people.csv": PEOPLE, "plan.txt": "".join(plan), **copies})
    project.git("add", "staged.txt")
    project.run("ask", "Tidy", *copies).expect(0)
    assert "Kqzv" not in project.clipboard and project.clipboard.count("plant number 19") == 2
    project.apply(block("DELETE:notes.txt", "") + block("CALL", "diff\ngrep 7919\n"), "--yes").expect(0)
    assert "-[dwch-masked:withheld-line]" in project.clipboard and "Kqzv" not in project.clipboard


def test_withheld_code_is_masked_in_a_copy_but_a_backup_or_a_build_hides_nothing(dwch_project):
    shown = {
        "cart.py": "backup/cart.py",
        "tax.py": "tax.py.orig",
        "shop.js": "backup/bundle.js",
        "notes.md": "notes.md~",
        "guide.md": "backup/guide.html",
        "prices.csv": "target/prices.csv",
    }
    hidden = {"copy.py": "backup/formula.py", "rates.py": "staff/rates.py"}
    moved = "committed = 'and then moved'\n"
    project = dwch_project({".gitignore": "backup/\ntarget/\n*.orig\n*~\n", ".aiignore": "staff/\n", "old.py": moved})
    files = {path: f"value = 'of {path}', 1\n" for path in shown | hidden}
    project.write(files | {(shown | hidden)[path]: text for path, text in files.items()})
    project.write({"old.py": "", "new.py": moved, "backup/old.py": moved})
    masks = project.harness().get(Masks)
    assert [path for path, text in (files | {"new.py": moved}).items() if masks.text(text, path) != text] == [*hidden]


def test_committed_files_cause_no_search_of_all_withheld_files(project, monkeypatch):
    monkeypatch.setattr(verdicts, "all_withheld", lambda *_: pytest.fail("it is too slow for each read"))
    project.run("ask", "Tidy", "sample.yml", ".gitignore").expect(0)


def test_the_cells_of_a_table_are_masked_but_not_its_header_or_plain_words(dwch_project):
    project = dwch_project({".gitignore": "people.*\n"})
    table = 'full_name;pay;state\n"Kqzv; Mwxh";91234;cancelled\nTrbn Lpdf;88001;timeout error\n张三丰;70502;new\n'
    project.write({"people.csv": table, "people.jsonl": '{"home_mail": "kqzv@mail.invalid"}\n'})
    lines = {
        "KeyError: 'full_name' or 'home_mail' was cancelled after a timeout error at 91234": None,
        "no order of Kqzv; Mwxh or 张三丰 (kqzv@mail.invalid)": "no order of # or # (#)",
        "pay\n91234\n88001\n70502": "pay\n#\n#\n#",
    }
    for line, shown in lines.items():
        assert output(project, line).replace("[dwch-masked:withheld-line]", "#") == (shown or line)


def test_an_old_log_is_masked_but_never_the_reason_for_a_failure(dwch_project):
    project = dwch_project({".gitignore": "*.log\nreports/\n", "a.txt": "a\n"})
    failure = "E   assert '2025-03-01 10:00:00' == 'noon'\n1 failed in a second\n"
    project.write(
        {
            "server.log": "2025-03-01 10:00:01 INFO Kqzv has paid\n2025-03-01 10:00:02 ERROR Kqzv has no card\n",
            "reports/q3.txt": "Kqzv owes us 4821\n",
            "tests.log": failure,
        }
    )
    project.run("ask", "Change it", "a.txt").expect(0)
    script = "cat server.log\ncat reports/q3.txt\ncat tests.log\necho 'the limit is too low' | tee new.log\n"
    project.apply(block("RUN", script), "--yes").expect(0)
    assert "Kqzv" not in project.clipboard and f"{failure}the limit is too low" in project.clipboard


def test_base64_hides_no_secret_in_output(project):
    project.write({".env": "PASSWORD=kqzv-mwxh-4821\n", "local.yml": DATABASE * 3})
    secret = [base64.b64encode(b"ann:kqzv-mwxh-4821").decode(), base64.encodebytes(DATABASE.encode() * 3).decode()]
    plain = base64.b64encode(b"nothing to hide here").decode()
    shown = output(project, f"sent={secret[0]} {plain}\n{secret[1]}1 failed").split()
    assert shown == ["sent=[dwch-masked:password]", plain, "[dwch-masked:withheld-line]", "1", "failed"]


@pytest.mark.parametrize(
    ("start", "replies", "searched"),
    [
        ({}, [file("notes.txt", "Some notes of the model\n")], False),
        ({}, [file("notes.txt", "Some notes\n"), file("notes.txt", "Some notes\nand more of them\n")], False),
        ({"notes.txt": "Notes of the person\n"}, [file("notes.txt", "Notes of the person\nand of the model\n")], True),
        ({"old.txt": "Notes of the person\n"}, [block("MOVE:old.txt:notes.txt")], True),
        ({"notes.txt": "Notes\n"}, [block("DELETE:notes.txt"), file("notes.txt", "Notes of the model\n")], True),
        ({}, [block("RUN", "echo 'Notes of a script' > notes.txt\n")], True),
    ],
)
def test_only_what_the_model_wrote_itself_is_spared_the_full_search(project, start, replies, searched):
    project.write(start)
    project.run("ask", "Take notes", "sample.yml", *start).expect(0)
    for reply in replies:
        project.apply(reply, "--yes").expect(0)
    project.write({".gitignore": "*.bin\n", "data.bin": (text := project.read("notes.txt"))})
    assert ("dwch-masked" in project.harness().get(Masks).text(text, "notes.txt")) is searched


@pytest.mark.parametrize("path", ["local.yml", "notes/people.txt"])
def test_a_copy_is_masked_in_the_encoding_that_the_project_names(dwch_project, path):
    project = dwch_project({".gitignore": "local.yml\nnotes/\n", ".gitattributes": "* encoding=cp1251\n"})
    content = "owner: Даkqzv mwxh-trbn\n".encode("cp1251")
    project.write({path: content, "copy.txt": content})
    assert read_text(content).string != content.decode("cp1251"), "the guess must be wrong"
    project.run("ask", "Tidy", "copy.txt").expect(0)
    assert "kqzv" not in project.clipboard


@pytest.mark.parametrize("is_repository", [True, False])
def test_a_copy_is_masked_in_a_tracked_folder_that_has_gained_a_git_folder(dwch_project, is_repository):
    project = dwch_project({".gitignore": "private/\n", "app/x.py": "x = 1\n"})
    project.write({"private/data.txt": DATABASE, "app/copy.txt": DATABASE})
    project.git("init", "-q", "app") if is_repository else (project.root / "app/.git").mkdir()
    shown = repr(project.harness().answer(["read", "app/copy.txt"]))
    assert "kqzv" not in shown and "app/copy.txt" in shown
