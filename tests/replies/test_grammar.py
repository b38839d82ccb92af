import pytest

from dwch.hookspecs import MAX_BLOCKS, MAX_FILE_BYTES
from support import block, edit, file

X1, X2 = "x = 1\n", "x = 2\n"
A = file("a.py", X1)
B = file("b.py", X2)


def prefixed(prefix, text):
    return "".join(prefix + line for line in text.splitlines(keepends=True))


@pytest.mark.parametrize(
    ("reply", "repair"),
    [
        (f"Here:\n\n````text\n{A}````\nMore?", ""),
        (f"text\nCopy\nDownload\n{A}", ""),
        (f"<<<FILE: ./a.py >>>  \n{X1}<<<END>>>", ""),
        (f"\ufeff{A}".replace("\n", "\r\n"), ""),
        (f"I use `<<<FILE:path>>>` blocks, closed by `<<<END>>>`.\n{A}", ""),
        (f"`<<<FILE:path>>>` is what I use, and <<<EDIT:path>>> elsewhere.\n{A}", ""),
        (f"{A}It now strips the `</think>` tag, and </think> too.\n", ""),
        (f"textCopyDownload{A}", "label"),
        (f"pythonCopy code{A}", "label"),
        (f"text复制下载{A}", "label"),
        (f"````text{A}````", "label"),
        (f"**<<<FILE:a.py>>>**\n{X1}**<<<END>>>**\n", "decoration"),
        (f"`<<<FILE:a.py>>>`\n{X1}`<<<END>>>`\n", "decoration"),
        (f"### <<<FILE:a.py>>>\n{X1}### <<<END>>>\n", "decoration"),
        (file("`a.py`", X1), "decoration"),
        (prefixed("    ", A), "indentation"),
        (prefixed("\t", A), "indentation"),
        (prefixed("> ", A), "indentation"),
        (prefixed("\u00a0\u00a0", A), "invisible"),
        (f"1. <<<FILE:a.py>>>\n   {X1}   <<<END>>>\n", "indentation"),
        (f"  <<<FILE:a.py>>>\n{X1}  <<<END>>>\n", "indentation"),
        (f"<\u200b<<FI\u2060LE:a\u200d.py>>>\n{X1}\ufeff<<<E\u200bND>>>\u00a0\n", "invisible"),
        (f"<think>\n{B}</think>\n{A}", "FILE:b.py"),
        (f"<Thinking>{B}</Thinking>{A}", "FILE:b.py"),
        (f"<think>\n<<<FILE:b.py>>>\nhalf a draft\n</think>\n{A}", "FILE:b.py"),
        (f"<think>\n{file('b.py', '</think>' + chr(10))}<<<END>>>\n<<MOVE:a:b>>\n</think>\n{A}", "FILE:b.py"),
        (f"{block('DELETE:b.py')}No, keep it.</think>Here:\n{A}", "DELETE:b.py"),
    ],
)
def test_certain_damage_is_repaired_and_reported(resolve, reply, repair):
    resolved = resolve(reply)
    assert resolved.landed == {"a.py": X1}
    assert repair in " ".join(resolved.reply.repairs)
    assert bool(repair) == bool(resolved.reply.repairs)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (f"{A}<<<FILE:b.py>>>\ndef half(", "FILE:b.py has no END marker: the reply is cut off"),
        (f"{A}<<<FILE:b.p", "damaged marker"),
        (f"{A}<<<FI", "cut off"),
        (f"{A}textCopy<<<FILE:b.py>", "cut off"),
        (f"<<<FILE:a.py>>>\n{X1}{B}", "FILE:a.py has no END marker before <<<FILE:b.py>>>"),
        (f"<<<FILE:a.py>>>\n{X1}<<FILE:b.py>>\n{X2}<<<END>>>\n", "FILE:a.py has no END"),
        (f"<<<FILE:a.py>>>\n{X1}{block('CALL', 'tree' + chr(10))}", "FILE:a.py has no END"),
        (file("a.py", "<<<REPLY:7f>>>\n"), "FILE:a.py has no END"),
        (f"**<<<FILE:a.py>>>**\n{X1}<<<END>>>\n", "decoration of its opener"),
        (f"<<<<FILE:a.py>>>>\n{X1}<<<END>>>\n", "width"),
        (f"<<<FILE:a.py>>>\n{X1}<<<END>>\n", "alone on its line"),
        (file("g.txt", "a\n<<<END>>>\nb\n"), "<<<END>>> outside any block"),
        (edit("a.py", X1, X2) + "<<<FIND>>>\ny\n", "<<<FIND>>> outside any block"),
        (f"  <<<FILE:a.py>>>\n  if x:\ny\n  <<<END>>>\n{B}", "share their indentation"),
        (f"{A}<<MOVE:b.py:c.py>>\n<<END>>\n", "MOVE"),
        (f"{A}<<<delete:b.py>>>\n<<<end>>>\n", "delete:b.py"),
        (f"{A}<<<DELETE b.py>>>\n<<<END>>>\n", "DELETE b.py"),
        (f"{A}<<< DELETE:b.py >>>\n", "DELETE:b.py"),
        (f"{A}<DELETE:b.py>\n", "DELETE:b.py"),
        (f"{A}＜＜＜DELETE：b.py＞＞＞\n", "b.py"),
        (f"{A}&lt;&lt;&lt;DELETE:b.py&gt;&gt;&gt;\n", "b.py"),
        (f"{A}\\<\\<\\<DELETE:b.py\\>\\>\\>\n", "b.py"),
        (f"{A}And then: <<<DELETE:b.py>>> <<<END>>>\n", "b.py"),
        (f"{A}<<<FILE:b.py>>> (new)\n{X2}<<<END>>>\n", "b.py"),
        (f"{A}FILE:b.py>>>\n{X2}<<<END>>>\n", "outside any block"),
        (A + block("CREATE:b.py", X2), "CREATE is not a block"),
        (A + block("SHELL", "ls\n"), "SHELL is not a block"),
        (file("my\\_file.py", X1), "Markdown escapes"),
        ("<<<FILE:pkg/init.py>>>\nx = 1\n<<>>\n", "copy button"),
        ("<<FILE:a.py>> x = 1 <<>>\n", "copy button"),
        (f"<think>\n{A}", "never closes"),
        (f"{A}<think>\nAnd b.py must", "never closes"),
        (f"{A}It prints:\n```\n</think>\n```\n{B}", "may be only drafts"),
        (f"{A}so I drop </think> here\n{B}", "may be only drafts"),
        (f"Look:\n<!-- section: task -->\n{A}", "own prompt"),
        (f"<!-- part 2 of 3 -->\n{A}", "own prompt"),
        (block("DELETE:a.py", "why\n"), "no body"),
        (block("MOVE:a.py"), "two paths"),
        (block("FILE:", X1), "empty"),
    ],
)
def test_what_is_uncertain_is_refused_by_name(resolve, reply, cause):
    assert cause in resolve(reply).faults


@pytest.mark.parametrize(
    "body",
    [
        "",
        "\n\n",
        "a\x0cb\u2028c\x85d \t\n",
        "<think>\nkeep\n</think>\n",
        "<!-- section: task -->\n",
        "`<<<END>>>`\n\n    <<<FILE:x>>>\n    <<<END>>>\n- <<<END>>>\n<<<<END>>>>\nsay <<<END>>>\n",
        "cat <<END\n$x = <<<FILE\n<<>>\n",
        "```sh\nls\n```\n",
        "text\nCopy\nDownload\n\u00a0\u00a0a\u200b &lt;\n",
    ],
)
@pytest.mark.parametrize("path", ["g.md", "g.txt", "g.html", "g.py.j2", "LICENSE"])
def test_text_stays_as_sent(resolve, path, body):
    assert resolve(file(path, body)).written == {path: body}


def test_a_joiner_that_spells_a_name_stays(resolve):
    assert resolve(file("می\u200cخواهم.txt", X1)).written == {"می\u200cخواهم.txt": X1}


@pytest.mark.parametrize(
    "text", ["hunter2<<<", "Which file?", "cat <<END\nx\nEND\n", "<<<SYS>>>", "<file>a</file>", "«Edit» it", "a << b"]
)
def test_a_stray_text_is_no_reply(resolve, text):
    reply = resolve(text).reply
    assert (reply.blocks, reply.faults, reply.ticket) == ((), (), "")


@pytest.mark.parametrize(
    "reply",
    [
        f"````\n<<<REPLY:7f3a>>>\n{A}````",
        f"{A}**<<<REPLY:7f3a>>>**",
        "<<<FILE:a.py>>>\nhalf\n<<<REPLY:7f3a>>>\n",
        "<think>\n<<<REPLY:old>>>\n</think>\n<<<REPLY:7f3a>>>",
    ],
)
def test_the_ticket_is_found_anywhere(resolve, reply):
    assert resolve(reply).reply.ticket == "7f3a"


def test_blocks_closed_by_a_quoted_end_are_not_sound(resolve):
    assert resolve(B + file("g.md", f"Example:\n{A}That is all.\n")).reply.blocks == resolve(B).reply.blocks


def test_limits(resolve):
    assert len(resolve(block("CALL", "tree\n") * MAX_BLOCKS).reply.blocks) == MAX_BLOCKS
    assert f"{MAX_BLOCKS} blocks" in resolve(A * (MAX_BLOCKS + 1)).faults
    assert "10 MiB" in resolve(file("a.txt", "é" * (MAX_FILE_BYTES // 2) + "\n")).faults
