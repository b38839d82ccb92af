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
    project.write({"a.txt": "a" * 80 + "!"})
    project.run("grep", "(a|aa)+$").expect(2, "took too long")


def test_the_whole_search_has_a_limit(project):
    project.write({".harness/config.toml": "[grep]\ntimeout = 1e-9\n"})
    project.run("grep", "total").expect(2, "was stopped", "grep.timeout")


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("a" * 2001, "2,000 characters"),
        ("(?:a{1000}){1000}", "steps"),
        ("a{99999999}", "steps"),
        ("(" * 30 + "a" + ")+" * 30, "steps"),
        ("(" * 900 + ")" * 900, "not a regular expression"),
        (r"[a-\uffff]" * 17, "ranges"),
        ("(?R)", "not a regular expression"),
    ],
    ids=lambda value: value[:20],
)
def test_a_pattern_that_would_fill_the_memory_is_refused(project, pattern, cause):
    project.run("grep", pattern).expect(2, cause)


def test_braces_mean_what_they_mean_in_python(project):
    project.write({"a.py": "name = f'row{e}'\nraw = 'aa'\n"})
    assert project.run("grep", "row{e}", "a.py").stdout == "a.py:1:name = f'row{e}'\n"
    assert project.run("grep", "a{2}", "a.py").stdout == "a.py:2:raw = 'aa'\n"


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gbk", "计算商品的价格和税率"),
        ("shift_jis", "商品の価格と税率を計算する"),
        ("cp1251", "Считает цену товара и ставку налога"),
        ("utf-16", "Größe und Preis"),
    ],
)
def test_files_in_any_encoding_are_shown_searched_and_counted(project, encoding, words):
    text = f"// {words}\nclass G {{ int rate = 1; }}\n"
    project.write({"G.java": text.encode(encoding), "U.java": text})
    project.run("read", "G.java").expect(0, text)
    project.run("grep", words[:4], "G.java").expect(0, f"G.java:1:// {words}")
    first, second = project.run("count", "G.java", "U.java", "--json").json["files"]
    assert first["tokens"] == second["tokens"]
    project.run("ask", "Change the rate", "G.java").expect(0)
    assert text in project.clipboard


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


def test_a_second_search_reads_each_file_as_the_first_did(project, monkeypatch):
    monkeypatch.setattr("dwch._support.stamps.CLOCK_TICK_SECONDS", -1)
    line = "// 计算商品的价格和税率"
    project.write({"a.java": f"{line}\n".encode("gbk"), "b.java": line.encode("utf-16"), "c.java": f"\ufeff{line}"})
    first, second = (project.run("grep", "^// 计算").expect(0, "(binary): src/logo.png") for _ in range(2))
    assert first.stdout == second.stdout == "".join(f"{name}.java:1:{line}\n" for name in "abc")
    project.write({"a.java": line})
    assert project.run("grep", "^// 计算").stdout == first.stdout
