import textwrap

import pytest

from support import block, file

FILES = {"a.py": "def f():\n    return 0\n\n\ndef g():\n    return 0\n"}
AFTER = {"a.py": "def f():\n    return 0\n\n\ndef g():\n    return 1\n"}
HUNK = "@@ -40,7 +40,9 @@\n def g():\n-    return 0\n+    return 1\n"
DIFF = f"--- a/a.py\n+++ b/a.py\n{HUNK}"


def pair(old, new):
    return f"<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n"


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
        (f"diff --git a/a.py b/a.py\nold mode 100644\nnew mode 100755\n{DIFF}", "only text"),
    ],
)
def test_dialects_are_refused_where_uncertain(resolve, reply, cause):
    assert cause in resolve(reply, FILES).faults


@pytest.mark.parametrize("aside", [f"```diff\n{DIFF}```\n", f"a.py\n{PAIR}"])
def test_beside_a_native_block_they_are_only_named(resolve, aside):
    resolved = resolve(aside + file("b.py", "x\n"), FILES)
    assert resolved.written == {"b.py": "x\n"}
    assert "ignored" in resolved.reply.repairs[0]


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


@pytest.mark.parametrize("fence", ["```python:b.py", "```python b.py", "```b.py", '```python title="b.py"'])
def test_a_fence_may_name_the_next_file(resolve, fence):
    reply = "a.py\n" + pair("x\n", "y\n") + f"{fence}\n" + pair("y\n", "z\n") + "```\n"
    assert resolve(reply, {"a.py": "x\n", "b.py": "y\n"}).written == {"a.py": "y\n", "b.py": "z\n"}
