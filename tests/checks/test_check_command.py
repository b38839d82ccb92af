from checks.helpers import checks
from dwch.hookspecs import Check, CheckResult

SEEN = checks(Check("seen", lambda ctx: CheckResult(True, " ".join(ctx.changed))))
FILES = {"a.py": "", "src/b.py": "def (", "src/skip.log": "", ".gitignore": "*.log", ".harness/notes.md": ""}


def test_it_takes_files_folders_or_the_whole_project(dwch_project):
    project = dwch_project(FILES, plugins=SEEN)

    def seen(*paths, cwd=""):
        return project.run("check", "seen", *paths, "--json", cwd=cwd).expect(0).json["checks"][0]["output"]

    assert seen() == seen(cwd="src") == ".gitignore a.py src/b.py"
    assert seen(".", "../a.py", "skip.log", cwd="src") == "src/b.py a.py src/skip.log"


def test_a_failure_is_shown_and_changes_nothing(dwch_project):
    project = dwch_project(FILES)
    project.run("check", "compile", "src").expect(1, "compile: FAIL(1)", "src/b.py:1: SyntaxError")
    assert project.git("status", "--porcelain") == "" and project.clipboard == ""


def test_bad_arguments_are_named(dwch_project):
    project = dwch_project(FILES)
    project.run("check", "compile", "nope.py").expect(2, "no file or folder nope.py")
    project.run("check", "compile", "..").expect(2, "outside the project")
    project.run("check", "compiel").expect(2, "did you mean 'compile'")
    project.run("check", "ruff", ".gitignore").expect(2, "does not apply")
