import pytest

from dwch.hookspecs import Actor


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [
        (["total"], ["src/cart.py:5:    def total(self):"]),
        (["-rn", r"^TAX = \d$", "src/*.py"], ["src/cart.py:9:TAX = 7"]),
        (["-il", "total"], ["src/cart.py", "src/deep/tax.js"]),
        (["-F", "add(self"], ["src/cart.py:2:    def add(self, item):"]),
        (["-w", "tot"], ["no matches"]),
        (["-m1", "-l", "o", "src"], ["src/cart.py", "and 1 more: narrow the search, or raise --max-count"]),
        (
            ["-C1", "class|TAX"],
            [
                "src/cart.py:1:class Cart:",
                "src/cart.py-2-    def add(self, item):",
                "--",
                "src/cart.py-8-",
                "src/cart.py:9:TAX = 7",
            ],
        ),
    ],
)
def test_grep(project, arguments, lines):
    assert project.run("grep", *arguments).expect(0).stdout.splitlines() == lines


def test_grep_shows_only_the_neighbourhood_in_a_long_line(project):
    project.write({"min.js": "a;" * 50_000 + "购物车" + "b;" * 50_000})
    assert len(project.run("grep", "购物").expect(0, "a;购物车b;").stdout) < 300


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [(["("], 2, "not a regular expression"), (["x", ".env"], 1, ".env"), (["x", ".."], 2, "outside the project")],
)
def test_grep_refuses(project, arguments, code, cause):
    project.run("grep", *arguments).expect(code, cause)


def test_a_pattern_that_would_never_finish_is_stopped(project):
    project.write({"a.txt": "a" * 80 + "!", ".harness/config.toml": "[grep]\ntimeout = 0.5\n"})
    project.run("grep", "(a+)+$").expect(2, "was stopped")


def test_grep_runs_none_of_the_projects_code(project, monkeypatch):
    project.write({"json.py": "raise SystemExit('imported')"})
    monkeypatch.chdir(project.root)
    project.run("grep", "Shop").expect(0, "README.md:1:# Shop")


@pytest.mark.parametrize(
    ("pattern", "paths"),
    [
        ("*", [".gitignore", "README.md"]),
        ("**/*.{py,js}", ["app/[id]/page.js", "src/cart.py", "src/deep/tax.js"]),
        ("src/*/t?x.[a-z]s", ["src/deep/tax.js"]),
        ("src/deep", ["src/deep/tax.js"]),
        ("app/[id]/*", ["app/[id]/page.js"]),
        ("**/" * 50 + "*a" * 50, []),
        (".git/*", []),
    ],
)
def test_glob(project, pattern, paths):
    project.write({"app/[id]/page.js": ""})
    assert [file["path"] for file in project.run("glob", pattern, "--json").expect(0).json["files"]] == paths


def test_glob_has_limits(project):
    project.write({f"many/{n}.txt": "" for n in range(310)})
    assert "and 10 more" in project.harness().derive(actor=Actor.MODEL).invoke("glob", "many/*").text
    project.run("glob", "{a,b}" * 40).expect(2, "over 64 patterns")
    project.run("glob", "../*").expect(2, "outside the project")
