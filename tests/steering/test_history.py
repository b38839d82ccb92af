"""A model reads git's history, and nothing that is hidden from it."""

import shlex
import sys

import pytest

from dwch.hookspecs import WEB
from dwch.testing import Project
from systems import ON_WINDOWS

NO_PATH = "holds a colon" if ON_WINDOWS else "neither a commit nor a path"

TOKEN = "ghp_" + "Zq81xLm40pWv7Rt2KsB9yN3cQ5dF6gH7jK8m"
HIDDEN = ("heliotrope", "quince", "saffron", TOKEN)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Its files were private from the start, or are withheld now, or were renamed to a private name."""
    files = {
        "a.py": f"x = 1\nkey = '{TOKEN}'\n",
        ".env": "heliotrope\n",
        "plans.txt": "quince\n",
        "old.txt": "saffron\n",
    }
    project = Project(tmp_path_factory.mktemp("history"), {**files, "gone.txt": "harmless\n"})
    project.write({"a.py": "x = 1\ny = 2\n", ".env": "heliotrope 2\n", "plans.txt": "quince 2\n"})
    project.git("mv", "old.txt", "between.txt")
    project.commit("Add y\n\nIt was missing.")
    project.git("mv", "between.txt", ".env.local")
    project.git("rm", "-q", "gone.txt")
    project.write({".aiignore": "plans.txt\n", "g.txt": "计算商品的价格和税率，然后返回结果\n".encode("gbk")})
    project.commit("Hide things")
    project.write({"a.py": "x = 1\ny = 2\nz = 3\n", ".env": "heliotrope 3\n", "plans.txt": "quince 3\n"})
    return project


def call(project, line):
    outcome = project.harness().answer(shlex.split(line), WEB)
    assert [word for word in HIDDEN if word in repr(outcome)] == []
    return outcome.error if outcome.code else outcome.text


@pytest.mark.parametrize(
    ("line", "wanted", "unwanted"),
    [
        ("git log --oneline -2", "Test: Add y", "by hand"),
        ("git log -n 5 -- a.py", "It was missing.", "Hide things"),
        ("git log HEAD~1..HEAD", "Hide things", "Add y"),
        ("git log --grep 'ADD Y' --format=%H", "Add y", "by hand"),
        ("git log -p", "+y = 2", "old.txt"),
        ("git log --stat --all", "deleted gone.txt", "plans.txt"),
        ("git log -S 'y = 2'", "Add y", "by hand"),
        ("git log -S helio", "no commits match", "Test"),
        ("git log -S ghp_Zq8", "no commits match", "Test"),
        ("git show", "+计算商品的价格", "y = 2"),
        ("git show HEAD~1 -- a.py", "-key = '[dwch-masked:", "left out"),
        ("git show HEAD~2", "no model may read them: 3", ".env"),
        ("git show HEAD~2:gone.txt", "harmless", "error"),
        ("git show HEAD~2:a.py", "x = 1", "y = 2"),
        ("git diff", "+z = 3", "+y = 2"),
        ("git diff --cached", "no differences", "z = 3"),
        ("git diff HEAD~2 .", "+y = 2\n+z = 3", "plans.txt\n+++"),
        ("git diff HEAD~2...HEAD~1 --stat", "changed a.py +1 -1", "gone.txt"),
        ("git blame -L 2,3 a.py", "Add y\n     2 y = 2\nnot committed\n     3 z = 3", "x = 1"),
        ("git blame HEAD~2 -- a.py", "2 key = '[dwch-masked:", "y = 2"),
    ],
)
def test_what_a_model_gets(project, line, wanted, unwanted):
    text = call(project, line)
    assert wanted in text and unwanted not in text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("git show HEAD:.env", "private"),
        ("git show HEAD:./plans.txt", "withheld"),
        ("git show HEAD~2:old.txt", "renamed to a file that no model may read"),
        ("git show :plans.txt", NO_PATH),
        ("git show HEAD:plans.txt HEAD", NO_PATH),
        ("git show HEAD:../clipboard", "outside the project"),
        ("git show HEAD:", "is empty"),
        ("git log -p .env", "private"),
        ("git log -L 1,2:.env", "no option -L"),
        ("git log ':(glob)**'", NO_PATH),
        ("git blame plans.txt", "withheld"),
        ("git blame -L /ghp_Z/ HEAD~2 a.py", "line numbers"),
        ("git blame --contents ../clipboard a.py", "no option --contents"),
        ("git diff --no-index a.py ../clipboard", "no option --no-index"),
        ("git diff ../clipboard", "outside the project"),
        ("git diff --output=written", "no option --output"),
        ("git diff --ext-diff", "no option --ext-diff"),
        ("git -c core.pager=less log", "No such option"),
        ("git commit", "No such command"),
    ],
)
def test_what_a_model_is_refused(project, line, cause):
    assert cause in call(project, line)
    assert not (project.root / "written").exists()


def test_a_blob_cannot_be_read_by_its_id(project):
    assert "neither a commit" in call(project, f"git show {project.git('rev-parse', 'HEAD:.env')}")


def test_no_program_of_gits_settings_runs(dwch_project):
    project = dwch_project({"a.txt": "one\n", ".gitattributes": "*.txt diff=mine\n"})
    program = shlex.join([sys.executable.replace("\\", "/"), "-c", "open('ran', 'w')"])
    for name in ("diff.external", "diff.mine.textconv", "diff.mine.command", "core.pager"):
        project.git("config", name, program)
    project.write({"a.txt": "two\n"})
    for line in ("git log -p", "git log -S one", "git show", "git diff", "git blame HEAD a.txt"):
        assert "one" in call(project, line) or "by hand" in call(project, line)
    assert not (project.root / "ran").exists()


def test_a_project_in_a_folder_shows_nothing_from_around_it(dwch_project):
    project = dwch_project({"app/.harness/config.toml": "", "app/a.txt": "inside\n", "other.txt": "quince\n"})
    project.write({"other.txt": "quince 2\n"})
    project.commit("Change the other")
    for argv in (["log", "-p"], ["show", "HEAD~1"], ["show", "HEAD:a.txt"], ["blame", "a.txt"]):
        result = project.run("git", *argv, cwd="app").expect(0, "inside")
        assert "quince" not in result.stdout and "other" not in result.stdout
    project.run("git", "show", "HEAD:other.txt", cwd="app").expect(2, "has no file")


@pytest.mark.parametrize(
    ("words", "encoding"),
    [("计算商品的价格", "gbk"), ("設定を読み込む", "cp932"), ("Ставка налога", "cp1251"), ("the rate", "utf-16")],
)
def test_a_search_finds_text_in_any_encoding(dwch_project, words, encoding):
    project = dwch_project({"m.c": "int a;\n".encode(encoding)})
    for subject, text in (("Add it", f"// {words}\nint a;\n"), ("Keep it", f"// {words}\nint b;\n"), ("Drop it", "")):
        project.write({"m.c": text.encode(encoding)})
        project.commit(subject)
    found = call(project, f"git log -S '{words}'")
    assert "Add it" in found and "Drop it" in found and "Keep it" not in found


def test_a_search_uses_the_named_encoding_and_reaches_the_last_file_of_a_large_commit(dwch_project):
    project = dwch_project({".gitattributes": "*.c encoding=koi8-r\n"})
    project.write({f"f{number}.txt": f"{number}\n" for number in range(210)} | {"z.c": "// Я\n".encode("koi8-r")})
    project.commit("Add many")
    assert "Add many" in call(project, "git log -S Я")
