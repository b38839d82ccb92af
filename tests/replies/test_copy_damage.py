import pytest

from support import edit, file

CITE = "\ue200cite\ue202turn0search1\ue201"


def whole(resolve, path, old, sent):
    return resolve(file(path, sent), {} if old is None else {path: old})


@pytest.mark.parametrize(
    ("path", "old", "sent", "meant"),
    [
        ("n.js", None, "[cite_start]const n = 3; [cite: 4]\n", "const n = 3;\n"),
        ("n.py", None, "if a:\n    [cite_start]b()  # why [cite: 4, 5] [cite: 6]\n", "if a:\n    b()  # why\n"),
        ("n.md", None, f"It is fast. {CITE}\nSo {CITE}good.\n", "It is fast.\nSo good.\n"),
        ("n.md", "", "Fast【4:0†source】, safe [citation:2].\n", "Fast, safe.\n"),
        ("n.txt", None, "a :contentReference[oaicite:0]{index=0}\nb citeturn0search1turn0news2\n", "a\nb\n"),
        ("n.md", None, "a[web:1][web:2]\nb.[reference:0]\nc【turn0search1】\n", "a\nb.\nc\n"),
        ("n.md", None, "a [oai_citation:1‡b.org](https://b.invalid)\n", "a\n"),
        ("n.md", None, 'a<grok:render type="x"><argument>3</argument></grok:render>\n', "a\n"),
        ("n.rst", None, "[span_0](start_span)a[span_0](end_span)\n", "a\n"),
        ("c.yaml", "a: 1\nb: 2\n", "1 | a: 1\n2 |\n3 | b:\n4 |   c: 5\n", "a: 1\n\nb:\n  c: 5\n"),
        ("a.py", None, "     1→if a:\n     2→    b()\n", "if a:\n    b()\n"),
        ("pom.xml", None, "```xml\n<project/>\n```\n", "<project/>\n"),
        ("requirements-dev.txt", None, "```\nflask\n```\n", "flask\n"),
        (".gitignore", "a\n", "```gitignore\nb\n```\n", "b\n"),
        ("i.html", None, "```html\n<p>\n```\n", "<p>\n"),
        ("n.txt", None, "```text\na\n```\n", "a\n"),
        ("n.md", None, "```markdown\n# A\n```sh\nls\n```\n```\n", "# A\n```sh\nls\n```\n"),
    ],
)
def test_sure_damage_is_repaired(resolve, path, old, sent, meant):
    resolved = whole(resolve, path, old, sent)
    assert resolved.landed == {path: meant}
    assert resolved.reply.repairs


@pytest.mark.parametrize(
    ("path", "old", "sent", "cause"),
    [
        ("a.py", None, 's = "It is fast [cite: 4]."\n', "citation"),
        ("a.py", None, f'"""\nFast. {CITE}\n"""\n', "citation"),
        ("a.py", None, "1: a = 1\n2: b = 2\n", "line numbers"),
        ("a.py", None, "1. a = 1\n2. b = 2\n", "line numbers"),
        ("a.py", None, "[1] a = 1\n\n[3] b = 2\n", "line numbers"),
        ("a.py", None, "Line 1: a = 1\nLine 2: b = 2\n", "line numbers"),
        ("a.py", None, "1import os\n2import re\n", "line numbers"),
        ("a.py", None, "1\n2\na = 1\nb = 2\n", "line numbers"),
        ("a.md", None, "1: # A\n2:\n3: b\n", "line numbers"),
        ("a.md", None, 'By \ue200entity\ue202["people","Ada"]\ue201.\n', "citation"),
        ("a.xml", None, "1\t<a>\n2\t</a>\n", "line numbers"),
        ("a.md", None, "1 | # A\n2 | b\n", "line numbers"),
        ("a.txt", "a\nb\n", "1  a\n2  c\n", "line numbers"),
        ("c.yaml", "a: 1\nb: 2\n", "1: a: 1\n2: b: 3\n", "line numbers"),
        ("a.py", "a\nb\n", " a\n-b\n+c\n", "signs of a diff"),
        ("a.py", None, "+import os\n+os.sep\n", "signs of a diff"),
        ("a.py", "def f():\n    a\n", "def f():\n    a\n+    b\n", "signs of a diff"),
        ("a.js", "{\n  a;\n}\n", "{\n  - a;\n  + b;\n}\n", "signs of a diff"),
        ("a.js", "a;\nb;\n", "a;\n-b;\n", "signs of a diff"),
        ("a.md", "Old words\n", "- Old words\n+ New words\n", "signs of a diff"),
        ("a.md", "# A\n", "# A\n+New words\n", "signs of a diff"),
        ("a.xml", None, "<a/>\n```\n", "fence"),
        ("a.ini", None, "```ini\n[a]\n", "fence"),
        ("a.md", None, "# A\ntext\n```\n", "fence"),
        ("a.md", "# A\n", "```\n# B\n```\n", "fence"),
    ],
)
def test_likely_damage_is_refused_unless_the_widest_markers_mean_it(resolve, path, old, sent, cause):
    objections = whole(resolve, path, old, sent).objections
    assert cause in objections
    assert f"<<<<<<FILE:{path}>>>>>>" in objections
    meant = resolve(f"<<<<<<FILE:{path}>>>>>>\n{sent}<<<<<<END>>>>>>\n", {} if old is None else {path: old})
    assert meant.landed == {path: sent}


@pytest.mark.parametrize(
    ("path", "old", "sent"),
    [
        ("a.py", None, 'MARKS = ["[cite_start]", "[cite: 4]"]\nP = r"\\[cite: \\d+\\]"\n'),
        ("a.md", None, "Gemini adds `[cite: 4]`. See [1] and 【注意】.\n"),
        ("a.md", "Fast [cite: 4].\n", "Fast [cite: 4]. Safe [cite: 5].\n"),
        ("a.txt", f"a {CITE}\n", f"b {CITE}\n"),
        ("a.md", "one\ntwo\n", "1. one\n2. two\n"),
        ("a.md", "one\ntwo\n", "- one\n- two\n"),
        ("a.md", "one\n\n+ a\n", "- one\n\n+ a\n+ b\n"),
        ("a.md", None, "+ one\n+ two\n\n```diff\n+x\n```\n"),
        ("a.md", None, "n | word\n--|--\n1 | a\n2 | b\n"),
        ("a.tsv", "a\nb\n", "1\ta\n2\tb\n"),
        ("a.txt", "1 | a\n2 | b\n", "1 | a\n2 | c\n"),
        ("a.py", None, "rest = items[reference:3]\n"),
        ("a.txt", None, "1\n2\n3\n"),
        ("a.csv", None, "+49 30,Berlin\n"),
        ("a.yml", None, "1: one\n2: two\n"),
        ("a.yml", "a:\n  b: 1\n", "a:\n- b: 1\n"),
        ("a.py", "d = {\n}\n", "d = {\n    1: 'a',\n    2: 'b',\n}\n"),
        ("a.py", None, 's = """\n+a\n-b\n"""\nt = (a\n     + b)\n'),
        ("a.sql", "select 1;\n", "-- select 1;\n"),
        ("a.h", None, "+ (id)new;\n- (void)run;\n"),
        ("a.rst", None, "+---+\n| a |\n+---+\n\nTitle\n~~~~~\n"),
        ("a.patch", None, "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-a\n+b [cite: 4]\n"),
        ("a.xml", "<a>\n```\n```\n</a>\n", "<b>\n```\n```\n</b>\n"),
        ("a.md", None, "```markdown\n# A\n```\nOr:\n```\nB\n```\n"),
    ],
)
def test_files_that_really_hold_such_text_keep_it(resolve, path, old, sent):
    assert whole(resolve, path, old, sent).landed == {path: sent}


@pytest.mark.parametrize(
    ("path", "replacement", "after"),
    [
        ("a.js", "-b\n+B\n", "a\nB\nc\n"),
        ("a.js", " b\n+B\n", "a\nb\nB\nc\n"),
        ("a.md", f"B {CITE}\n", "a\nB\nc\n"),
        ("a.xml", "```xml\nB\n```\n", "a\nB\nc\n"),
        ("a.md", "```markdown\nB\n```\n", "a\n```markdown\nB\n```\nc\n"),
    ],
)
def test_an_edit_is_repaired_too(resolve, path, replacement, after):
    assert resolve(edit(path, "b\n", replacement), {path: "a\nb\nc\n"}).landed == {path: after}


@pytest.mark.parametrize("replacement", ["2 | b\n3 | B\n", "2 | B\n3 | C\n", "2: b\n", "b\n+B\n"])
def test_and_refused(resolve, replacement):
    assert "the new text has" in resolve(edit("a.js", "b\n", replacement), {"a.js": "a\nb\nc\n"}).objections


@pytest.mark.parametrize("line", ["rest = hosts[web:3]", "a = rows[0][reference:2]", "a = text[cite_start]"])
def test_a_mark_that_may_be_a_subscript_is_never_removed(resolve, line):
    resolved = resolve(file("a.py", f"{line}\n"))
    assert resolved.written == {"a.py": f"{line}\n"}
    assert "wider markers" in resolved.objections
