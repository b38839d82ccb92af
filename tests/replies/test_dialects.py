import textwrap

import pytest

from support import block, file

FILES = {"a.py": "def f():\n    return 0\n\n\ndef g():\n    return 0\n"}
AFTER = {"a.py": "def f():\n    return 0\n\n\ndef g():\n    return 1\n"}
HUNK = "@@ -40,7 +40,9 @@\n def g():\n-    return 0\n+    return 1\n"
DIFF = f"--- a/a.py\n+++ b/a.py\n{HUNK}"


def pair(old, new):
    return f"<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n"


def envelope(sections):
    return f"*** Begin Patch\n{sections}*** End Patch\n"


def fenced(diff):
    return f"```diff\n{diff}```\n"


UPDATE = "*** Update File: a.py\n@@\n def g():\n-    return 0\n+    return 1\n"
PAIR = pair("def g():\n    return 0\n", "def g():\n    return 1\n")


@pytest.mark.parametrize(
    "reply",
    [
        f"Like so:\n\na.py\n```python\n{PAIR}```\n",
        f"```python\na.py\n{PAIR}```\n",
        f"### `a.py`:\n\n{PAIR}",
        f"**File:** a.py\npython\nCopy\nDownload\n{PAIR}",
        textwrap.indent(f"a.py\n```\n{PAIR}```\n", "   "),
        f"a.py\n```\n{pair('def f():' + chr(10), 'def f():' + chr(10))}```\n\n```\n{PAIR}```\n",
        f"a.py\n{PAIR}{block('CALL', 'tree' + chr(10))}",
        block("EDIT:a.py", PAIR),
        block("EDIT:a.py", f"a.py\n```python\n{PAIR}```\n"),
        block("EDIT:a.py", HUNK),
        block("EDIT:a.py", f"```diff\n{DIFF}```\n"),
        f"```diff\n{DIFF}```\n- that is all\n",
        f"Here:\n{DIFF}\nThat is all.\n- one\n- two\n",
        DIFF,
        textwrap.indent(f"```diff\n{DIFF}```\n", "   "),
        f"```\ndiff --git a/a.py b/a.py\nindex 12..34 100644\n{DIFF}```",
        "--- a.py\t2024-01-01\n+++ a.py\t2024-01-02\n@@ ... @@\n\n def g():\n-    return 0\n+    return 1",
        f"a.py\n```diff\n{HUNK}```\n",
        f"### Change to: `a.py`\n\n```python\n{PAIR}```\n",
        f"## 2. Änderung in a.py (nur g)\nDas ändert den Wert.\n```python\n{PAIR}```\n",
        f"**修改a.py文件**\n{PAIR}",
        f"Then change this in `a.py`:\n{PAIR}",
        envelope(UPDATE),
        fenced(envelope(UPDATE.replace("@@\n", ""))),
        f"```bash\napply_patch <<'EOF'\n{envelope(UPDATE)}EOF\n```\n",
        textwrap.indent(fenced(envelope(UPDATE)), "  "),
        envelope("*** Update File: a.py\n@@ def g():\n-    return 0\n+    return 1\n"),
        envelope("*** Update File: a.py\n@@\n def g():\n@@\n-    return 0\n+    return 1\n"),
        envelope("*** Update File: a.py\n@@\n-    return 0\n+    return 1\n*** End of File\n\n"),
        envelope(f"*** Update File: a.py\n{HUNK}"),
        block("EDIT:a.py", envelope(UPDATE)),
    ],
)
def test_dialects_edit(resolve, reply):
    assert resolve(reply, FILES).written == AFTER


@pytest.mark.parametrize(
    ("reply", "written"),
    [
        ("b.py\n" + pair("", "x\n") + pair("x\n", "y\n"), {"b.py": "y\n"}),
        ("a.py\n" + pair("    return 0\n", "    0\n") * 2, {"a.py": FILES["a.py"].replace("return ", "")}),
        ('--- /dev/null\n+++ "b/\\344\\275\\240.py"\n@@ -0,0 +1 @@\n+x\n', {"你.py": "x\n"}),
        ("--- a/a.py\n+++ /dev/null\n@@ -1,6 +0,0 @@\n-def f():\n", {"a.py": None}),
        ("diff --git a/a.py b/b.py\nrename from a.py\nrename to b.py\n", {"a.py": None, "b.py": FILES["a.py"]}),
        (f"```diff\n{DIFF}--- /dev/null\n+++ b/b.md\n@@\n+```\n+-- a\n```\n", AFTER | {"b.md": "```\n-- a\n"}),
        (fenced("diff --git a/p q/e b/p q/e\nnew file mode 100644\nindex 0000000..e69de29\n"), {"p q/e": ""}),
        (fenced("--- /dev/null\n+++ b/e\n@@ -0,0 +0,0 @@\n"), {"e": ""}),
        (fenced("diff --git a/a.py b/a.py\ndeleted file mode 100644\nindex e69de29..0000000\n"), {"a.py": None}),
        (
            envelope("*** Add File: b.py\n+x\n\n+*** End Patch\n*** Add File: e\n"),
            {"b.py": "x\n\n*** End Patch\n", "e": ""},
        ),
        (envelope("*** Add File: a.py\n+x\n"), {"a.py": "x\n"}),
        (envelope("*** Delete File: a.py\n"), {"a.py": None}),
        (envelope("*** Update File: a.py\n@@\n+x\n"), {"a.py": FILES["a.py"] + "x\n"}),
        (envelope(UPDATE.replace("@@", "*** Move to: b.py\n@@")), {"a.py": None, "b.py": AFTER["a.py"]}),
        (envelope("*** Update File: a.py\n*** Move to: b.py\n"), {"a.py": None, "b.py": FILES["a.py"]}),
    ],
)
def test_dialects_create_delete_and_move(resolve, reply, written):
    assert resolve(reply, FILES).written == written


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (PAIR, "no file name"),
        (f"a.py\n{PAIR}Now the other file, b.py, needs it too:\n{PAIR}", "no file name"),
        (f"a.py\n{PAIR}<<<<<<< SEARCH\nx\n=======\n", "cut off"),
        (f"a.py\n{PAIR}<<<<<<< SEA", "cut off"),
        (f"a.py\n{PAIR}x\n=======\ny\n>>>>>>> REPLACE\n", "no <<<<<<< SEARCH"),
        ("a.py\n" + pair("T\n=======\n", "U\n=======\n"), "3 lines of ======="),
        ("a.py\n" + pair("", "x\n"), "FIND is empty"),
        ("a.py\n" + pair("def f():\n", block("DELETE:a.py")), "stands inside"),
        (block("EDIT:a.py", f"{PAIR}and so on\n"), "in no pair"),
        (block("EDIT:b.py", DIFF), "not an edit of this file"),
        (f"```diff\n{DIFF}", "cut off"),
        (DIFF.removesuffix("+    return 1\n"), "cut off"),
        (DIFF[:-3], "cut off"),
        ("```diff\n--- a/a.py\n+++ b/a.py\n@@\n-def f():\n+def h():\nreturn 0\n-x\n```\n", "begins with no space"),
        ("--- a/a.py\n+++ b/a.py\n@@ -6 +6 @@\n-    return 0\n+    return 1\n", "lines 2, 6"),
        ("--- a/a.py\n+++ b/a.py\n@@ -6,0 +7 @@\n+x\n", "FIND is empty"),
        ("--- /dev/null\n+++ b/a.py\n@@ -0,0 +1 @@\n+x\n", "FIND is empty"),
        (f"--- a/a.py\n+++ b/b.py\n{HUNK}", "two files"),
        ("diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n@@ -0,0 +1 @@\n+a.py\n", "symbolic link"),
        (f"diff --git a/a.py b/a.py\nindex 12..34 120000\n{DIFF}", "symbolic link"),
        (f"diff --git a/a.py b/a.py\nindex 12..34 160000\n{DIFF}", "submodule"),
        ("diff --git a/i b/i\nnew file mode 100644\nBinary files /dev/null and b/i differ\n", "only text"),
        ("diff --git a/b.py b/b.py\nnew file mode 100644\nindex 0000000..7d4290a\n", "no changed line"),
        ("diff --git a/a.py b/b.py\nsimilarity index 80%\nrename from a.py\nrename to b.py\n", "no changed line"),
        ("diff --git a/a.py b/a.py\nnew file mode 100644\n", "FIND is empty"),
        ("--- a/a.py\n+++ b/a.py\n@@ -2 +2 @@\n-def f():\n+def h():\n\n+ a note\n", "or a list"),
        (f"### Change `a.py` and `b.py`\n{PAIR}", "no file name"),
        (f"## a.py\nThis goes with b.py, as agreed.\n{PAIR}", "no file name"),
        (f"*** Begin Patch\n{UPDATE}", "cut off"),
        (f"{UPDATE}*** End Patch\n", "no *** Begin Patch"),
        (envelope(""), "not followed by"),
        (envelope("*** Update File: a.py\n"), "no changed line"),
        (envelope("*** Update File: a.py\n@@\n-    return 0\n+    return 1\n"), "lines 2, 6"),
        (envelope("*** Update File: a.py\n@@ def f():\n+    x = 1\n"), "place is uncertain"),
        (envelope("*** Add File: b.py\n+x\ny\n"), "has no sign"),
        (envelope("*** Delete File: a.py\n*** Copy File: b.py\n"), "has no sign"),
    ],
)
def test_dialects_are_refused_where_uncertain(resolve, reply, cause):
    assert cause in resolve(reply, FILES).faults


@pytest.mark.parametrize(
    ("before", "hunk", "after"),
    [
        ("a\nb", "-b\n\\ No newline at end of file\n+b\n", "a\nb\n"),
        ("a\nb\n", "-b\n+b\n\\ No newline at end of file\n", "a\nb"),
        ("b\nb", "-b\n\\ No newline\n+c\n\\ No newline\n", "b\nc"),
        ("a\r\nb", "-a\n+c\n b\n\\ Kein Zeilenumbruch am Dateiende\n", "c\r\nb"),
        (None, "+a\n\\ No newline at end of file\n", "a"),
    ],
)
def test_a_diff_sets_the_final_newline(resolve, before, hunk, after):
    diff = f"--- {'a/t' if before else '/dev/null'}\n+++ b/t\n@@\n{hunk}"
    assert resolve(fenced(diff), {"t": before} if before else {}).landed == {"t": after}


@pytest.mark.parametrize("aside", [fenced(DIFF), f"a.py\n{PAIR}", envelope(UPDATE)])
def test_beside_a_native_block_they_are_refused_unless_they_repeat_it(resolve, aside):
    assert "outside the blocks" in resolve(aside + file("b.py", "x\n"), FILES).objections
    assert "outside the blocks" in resolve(aside + file("a.py", "x\n"), FILES).objections
    assert resolve(aside + file("a.py", AFTER["a.py"]), FILES).landed == AFTER


def test_they_are_content_in_a_file_and_drafts_in_reasoning(resolve):
    assert resolve(file("a.patch", DIFF), FILES).written == {"a.patch": DIFF}
    assert not resolve(f"<think>\na.py\n{PAIR}</think>\n", FILES).reply.blocks


@pytest.mark.parametrize("content", ["<think>\nx\n</think>\n", "<think>\n", "Stop.</think>\n", "<<<REPLY:7f3a9c>>>\n"])
def test_tags_and_tickets_in_them_are_content(resolve, content):
    assert resolve("a.txt\n" + pair("a\n", content), {"a.txt": "a\n"}).written == {"a.txt": content}
    diff = f"--- a/a.txt\n+++ b/a.txt\n@@\n-a\n{textwrap.indent(content, ' ')}+b\n"
    assert resolve(diff, {"a.txt": "a\n" + content}).written == {"a.txt": content + "b\n"}


@pytest.mark.parametrize("draft", [f"a.py\n{PAIR}", f"```diff\n{DIFF}```\n"])
def test_their_drafts_are_named(resolve, draft):
    resolved = resolve(f"{draft}</think>\n{file('b.py', 'x' + chr(10))}", FILES)
    assert resolved.written == {"b.py": "x\n"}
    assert resolved.reply.repairs == ("dropped the model's reasoning, with its drafts of EDIT:a.py",)


@pytest.mark.parametrize("tag", [" </think>", "-Stop.</think>", " <think>", " <think>\n+y\n </think>"])
def test_a_tag_in_the_second_half_of_a_split_diff_drops_nothing(resolve, tag):
    split = f"```diff\n{DIFF}```\nContinuing:\n```diff\n{tag}\n+z\n{DIFF.replace('a.py', 'b.py')}```\n"
    assert resolve(split, {"a.py": FILES["a.py"], "b.py": FILES["a.py"]}).objections


def test_nor_do_tags_in_a_patch_that_is_damaged(resolve):
    hunk = "@@\n <think>\n+y\n```\nContinuing:\n```\n </think>\n"
    patch = f"```\n*** Begin Patch\n*** Update File: a.txt\n*** Move to: b.txt\n{hunk}*** End Patch\n```\n"
    assert "has no sign" in resolve(patch, {"a.txt": "<think>\n</think>\n"}).faults


@pytest.mark.parametrize("between", ["so I drop </think> here", "<think>", "It prints:\n```\n</think>\n```"])
def test_a_patch_that_may_be_a_draft_is_refused(resolve, between):
    reply = f"a.py\n{PAIR}{between}\nb.py\n{PAIR}"
    assert "may be only drafts" in resolve(reply, {"a.py": FILES["a.py"], "b.py": FILES["a.py"]}).faults


@pytest.mark.parametrize("fence", ["```python:b.py", "```python b.py", "```b.py", '```python title="b.py"'])
def test_a_fence_may_name_the_next_file(resolve, fence):
    reply = "a.py\n" + pair("x\n", "y\n") + f"{fence}\n" + pair("y\n", "z\n") + "```\n"
    assert resolve(reply, {"a.py": "x\n", "b.py": "y\n"}).written == {"a.py": "y\n", "b.py": "z\n"}


@pytest.mark.parametrize("line", [">>>>>>> REPLACE", "<FIND:name>"])
def test_a_diff_may_add_a_line_that_resembles_a_marker(resolve, line):
    diff = f"```diff\n--- a/a.txt\n+++ b/a.txt\n@@ -1 +1,2 @@\n x\n+{line}\n```\n"
    assert resolve(diff, {"a.txt": "x\n"}).landed == {"a.txt": f"x\n{line}\n"}
