"""No mask is written over a real value."""

import pytest

from dwch.hookspecs import Change, FileChange, FileState, Origin, Refusal

SECRET = "gh" + "p_" + "a1B2c3D4e5F6" * 3
MASK = "[dwch-masked:github-token]"
SOURCE = f'TOKEN = "{SECRET}"\nRETRIES = 1\n'


def opened(dwch_project, files):
    project = dwch_project(files)
    project.run("ask", "Retry more often", *files).expect(0)
    return project


@pytest.mark.parametrize("flags", [(), ("--force", "--yes")])
@pytest.mark.parametrize(
    "reply",
    [
        f'<<<FILE:b.py>>>\nTOKEN = "{MASK}"\nRETRIES = 2\n<<<END>>>\n<<<DELETE:a.py>>>\n<<<END>>>\n',
        '<<<FILE:a.py>>>\nTOKEN = "<DWCH_MASKED>"\nRETRIES = 2\n<<<END>>>\n',
    ],
    ids=["elsewhere", "restyled"],
)
def test_writing_a_mask_is_refused_with_a_paste_back(dwch_project, reply, flags):
    project = opened(dwch_project, {"a.py": SOURCE})
    assert MASK in project.clipboard
    project.apply(reply, *flags).expect(1, "line 1 would write a mask")
    assert project.read("a.py") == SOURCE
    assert "EDIT" in project.clipboard
    assert SECRET not in project.clipboard


def test_an_edit_beside_the_secret_lands(dwch_project):
    project = opened(dwch_project, {"a.py": SOURCE})
    project.apply("<<<EDIT:a.py>>>\n<<<FIND>>>\nRETRIES = 1\n<<<REPLACE>>>\nRETRIES = 2\n<<<END>>>\n").expect(0)
    assert project.read("a.py") == SOURCE.replace("= 1", "= 2")


def test_a_file_that_quotes_a_mask_can_be_changed_but_not_lose_its_secret(dwch_project):
    project = opened(dwch_project, {"a.md": f"Masks look like {MASK}\n", "b.md": f"{MASK}\n{SECRET}\n"})
    project.apply(f"<<<FILE:a.md>>>\nA mask is {MASK}\n<<<END>>>\n").expect(0)
    project.apply(f"<<<FILE:b.md>>>\nIt is {MASK}\n<<<END>>>\n").expect(1, "would write a mask")


def test_a_script_with_a_mask_is_not_run(dwch_project):
    project = opened(dwch_project, {"a.py": SOURCE})
    project.apply(f"<<<RUN>>>\necho '{MASK}' > a.py\n<<<END>>>\n", "--yes").expect(1, "would use a mask")
    assert project.read("a.py") == SOURCE


HIDDEN, FIRST, SECOND = "[dwch-masked:password]", "Kq7" + "zv4821", "Mw3" + "xh%409"
LINE, SEEN = f'password = "{FIRST}"\n', f'password = "{HIDDEN}"\n'
SECTIONS = "[dev]\npassword = {}\nport = 1\n[live]\npassword = {}\nport = 2\n"


def edit(path, find, replacement):
    return f"<<<EDIT:{path}>>>\n<<<FIND>>>\n{find}<<<REPLACE>>>\n{replacement}<<<END>>>\n"


def whole(path, body):
    return f"<<<FILE:{path}>>>\n{body}<<<END>>>\n"


@pytest.mark.parametrize(
    ("path", "old", "reply", "new"),
    [
        ("a.py", SOURCE, whole("a.py", f'TOKEN = "{MASK}"\nRETRIES = 2\n'), SOURCE.replace("= 1", "= 2")),
        (
            "a.py",
            f'DB = "mysql://ana:{SECOND}@db/crm"\r\n',
            edit("a.py", "db/crm\n", "db/crm2\n"),
            f'DB = "mysql://ana:{SECOND}@db/crm2"\r\n',
        ),
        ("a.py", LINE, edit("a.py", SEEN, 'password = environ["PW"]\n'), 'password = environ["PW"]\n'),
        ("a.py", LINE, edit("a.py", SEEN, f"if True:\n    {SEEN}"), f"if True:\n    {LINE}"),
        (
            "a.ini",
            SECTIONS.format(FIRST, SECOND),
            whole("a.ini", SECTIONS.format(HIDDEN, HIDDEN).replace("= 2", "= 3")),
            SECTIONS.format(FIRST, SECOND).replace("= 2", "= 3"),
        ),
        (
            "a.ini",
            SECTIONS.format(FIRST, SECOND),
            edit("a.ini", f"[live]\npassword = {HIDDEN}\n", f"[prod]\npassword = {HIDDEN}\n"),
            SECTIONS.format(FIRST, SECOND).replace("[live]", "[prod]"),
        ),
        ("tests/test_a.py", LINE, whole("tests/test_a.py", 'password = "other"\n'), 'password = "other"\n'),
    ],
    ids=["kept", "part of a line", "removed", "indented", "two values", "one of two", "a test's sample"],
)
def test_a_line_with_a_mask_can_be_changed_with_no_question(dwch_project, path, old, reply, new):
    project = opened(dwch_project, {path: old.encode()})
    project.apply(reply).expect(0)
    assert (project.root / path).read_bytes() == new.encode()


def test_a_value_goes_back_only_where_it_is_certain_and_stays_masked(dwch_project):
    files = {"a.py": LINE, "a.ini": SECTIONS.format(FIRST, SECOND), "b.py": f'URL = "mysql://a:{SECOND}@db"\n'}
    project = opened(dwch_project, files)
    for reply, reason in [
        (edit("a.py", SEEN, f"# It was {HIDDEN}\n"), "would write a mask"),
        (whole("a.py", f'word = "{HIDDEN}"\n'), "would write a mask"),
        (whole("a.py", f"{SEEN}mail_{SEEN}"), "would write a mask"),
        (whole("a.ini", f"[live]\npassword = {HIDDEN}\n"), "would write a mask"),
        (whole("a.ini", f"[live]\npassword = {HIDDEN}\n[dev]\npassword = {HIDDEN}\n"), "would write a mask"),
        (whole("b.py", SEEN), "would write a mask"),
        (edit("a.ini", f"password = {HIDDEN}\n", ""), "matches at lines 2, 5"),
        (edit("a.py", f"{SEEN}x = 1\n", ""), "most like the lines from 1"),
    ]:
        project.apply(reply, "--force", "--yes").expect(1, reason)
        assert FIRST not in project.clipboard and SECOND not in project.clipboard
    assert {path: project.read(path) for path in files} == files


def test_the_person_is_asked_before_other_text_takes_the_place_of_a_secret(dwch_project):
    project = opened(dwch_project, {"a.py": LINE})
    for stand_in in ("YOUR_PASSWORD", "你的密码"):
        line = f'password = "{stand_in}"\n'
        for reply in (
            whole("a.py", line),
            edit("a.py", SEEN, line),
            edit("a.py", SEEN, f"DB_{line}"),
            whole("b.py", line) + "<<<DELETE:a.py>>>\n<<<END>>>\n",
        ):
            project.apply(reply, "--force").expect(1, "would lose the secret in line 1")
    assert project.read("a.py") == LINE
    project.apply(whole("a.py", line), "--yes").expect(0)


def test_a_secret_that_is_nowhere_else_is_removed_only_with_approval(dwch_project):
    project = dwch_project({"a.py": "x = 1\n", ".gitignore": ".env\n"})
    project.write({"a.py": LINE})
    project.run("ask", "Read it from the environment", "a.py").expect(0)
    project.apply(reply := edit("a.py", SEEN, 'password = environ["PW"]\n')).expect(1, "No commit and no .env")
    project.write({".env": f"PW={FIRST}\n"})
    project.apply(reply).expect(0)


@pytest.mark.parametrize("path", ["local.toml", "prod.env"])
def test_a_withheld_file_is_no_second_place_for_its_own_secret(dwch_project, path):
    project = dwch_project({".gitignore": f"{path}\n"})
    project.write({path: f"{LINE}port = 1\n"})
    project.run("ask", "Tidy", path).expect(0)
    project.apply(edit(path, SEEN, "")).expect(1, "No commit and no .env")


def test_a_model_may_replace_a_password_that_it_made_up(dwch_project):
    project = opened(dwch_project, {"a.py": "x = 1\n"})
    project.apply(whole("b.py", LINE)).expect(0)
    project.apply(whole("b.py", 'password = "other"\n')).expect(0)


def test_in_a_loop_yes_approves_no_lost_secret(dwch_project, monkeypatch):
    harness = opened(dwch_project, {"a.py": LINE}).harness()
    for name in ("looping", "yes"):
        monkeypatch.setattr(type(harness), name, property(lambda _: True), raising=False)
    file = FileChange("a.py", harness.read("a.py"), FileState(b'password = "xxx"\n'), replaced=True)
    (verdict,) = harness.review(Change((file,), Origin.EXECUTOR))
    assert isinstance(verdict, Refusal) and "would lose the secret" in verdict.reason


@pytest.mark.parametrize(("target", "code"), [("b.yaml", 0), ("b.txt", 1)])
def test_a_move_cannot_bare_a_secret(dwch_project, target, code):
    project = opened(dwch_project, {"a.yml": "password: blue" + "horsestaple\n"})
    project.apply(f"<<<MOVE:a.yml:{target}>>>\n<<<END>>>\n").expect(code)
    assert (project.root / "a.yml").exists() == bool(code)
