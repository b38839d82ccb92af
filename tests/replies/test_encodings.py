import codecs

import pytest

from dwch.builtin_plugins.replies.guards import guessed_encoding
from dwch.hookspecs import Outlines, Refusal, read_text
from support import edit, file
from systems import wine_lacks

TEXTS = {
    "gbk": "计算商品的价格和税率，然后返回结果",
    "cp932": "商品の価格と税率を計算して、結果を返します",
    "cp1251": "Привет, мир: ставка налога на прибыль",
    "euc_kr": "상품의 가격과 세율을 계산하여 결과를 반환합니다",
    "utf-16-be": "\ufeff\u010a\u0a00\u0a0d 价格 and more",
    "utf-32-le": "\ufeff价格 and more",
}
needs_iconv = wine_lacks("a git with iconv, which converts `working-tree-encoding`")
RUSSIAN = f"// {TEXTS['cp1251']}\n"


@pytest.mark.parametrize("encoding", TEXTS)
def test_a_file_keeps_its_encoding(resolve, encoding):
    text = TEXTS[encoding]
    line = text.removeprefix("\ufeff")
    files = {"a.txt": f"{text}\r\nx = 1\r\n".encode(encoding)}
    wanted = {"a.txt": f"{text}\r\n{line[-3:]}\r\n".encode(encoding)}
    assert resolve(edit("a.txt", f"{line}\nx = 1\n", f"{line}\n{line[-3:]}\n"), files).raw == wanted
    assert resolve(file("a.txt", f"{line}\n{line[-3:]}\n"), files).raw == wanted


@pytest.mark.parametrize("odd", [b"\x87\x90", b"\xfa\x5c"])
def test_bytes_that_a_codec_would_not_give_back_stay(resolve, odd):
    head = TEXTS["cp932"].encode("cp932") + odd + b"\n"
    assert head.decode("cp932").encode("cp932") != head
    for reply in (edit("a.txt", "x\n", "y\n"), file("a.txt", head.decode("cp932") + "y\n")):
        assert resolve(reply, {"a.txt": head + b"x\n"}).raw == {"a.txt": head + b"y\n"}


@pytest.mark.parametrize(
    "head", ["é 你好\n".encode() + b"\xff\x81\n", codecs.BOM_UTF8 + b"\xff\n", b"\x81\x8d\x90\x98\n"]
)
def test_a_stray_byte_stays(resolve, head):
    assert resolve(edit("a.txt", "x\n", "y\n"), {"a.txt": head + b"x\n"}).raw == {"a.txt": head + b"y\n"}


def test_a_file_with_a_stray_byte_is_shown_and_edited_as_utf_8(asked):
    project = asked({"a.txt": "价格\n".encode() + b"caf\xe9\n"})
    assert "价格\ncaf\ufffd\n" in project.clipboard
    project.apply(edit("a.txt", "价格\n", "税率\n")).expect(0)
    assert (project.root / "a.txt").read_bytes() == "税率\n".encode() + b"caf\xe9\n"


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (f"x\n{TEXTS['gbk']}\n".encode("gbk"), "a.txt is read as gb18030, which is a guess (byte 0xbc in line 2"),
        (f"{TEXTS['gbk']}\n".encode() + b"\xe4\xb8\n", "which is a guess (byte 0xe4 in line 2 is not utf-8)"),
        ("价格\n".encode() + b"caf\xe9\n", "a.txt shows \ufffd for bad bytes (byte 0xe9 in line 2 is not utf-8)"),
    ],
    ids=["gbk", "cut utf-8", "stray byte"],
)
def test_the_person_and_the_model_are_told_of_each_doubt(dwch_project, content, said):
    project = dwch_project({"a.txt": content})
    result = project.run("ask", "Change it", "a.txt").expect(0)
    assert result.stderr.count(said) == project.clipboard.count(said) == 1
    assert said in project.harness().answer(["grep", ".", "a.txt"]).text


@pytest.mark.parametrize(
    ("files", "encoding", "tail"),
    [
        ({".gitattributes": "*.txt encoding=GBK\n", ".editorconfig": "[*]\ncharset = utf-8\n"}, "gbk", b""),
        ({".editorconfig": "[*]\ncharset = utf-8\n"}, "utf-8", b"\x93quoted\x94\n"),
    ],
    ids=["gitattributes", "editorconfig"],
)
def test_the_project_settles_a_wrong_guess(asked, files, encoding, tail):
    line = "好" * 40 + "\n"
    content = line.encode(encoding) + tail
    assert line not in read_text(content).string
    project = asked({"a.txt": content} | files)
    assert line in project.clipboard
    assert "a guess" not in project.clipboard
    project.run("grep", "好好").expect(0, "a.txt:1:好")
    project.apply(edit("a.txt", line, "价格\n")).expect(0)
    assert (project.root / "a.txt").read_bytes() == "价格\n".encode(encoding) + tail


@pytest.mark.parametrize("head", ["", "# coding: gbk\n"], ids=["gitattributes", "coding line"])
def test_diffs_outlines_and_old_versions_follow_the_name_too(asked, head):
    old = f"def f(a='{'好' * 40}'):\n"
    content = f"{head}{old}    pass\n".encode("gbk")
    project = asked({"a.py": content, "b.py": f"{head}x\n", ".gitattributes": "" if head else "*.py encoding=gbk\n"})
    assert old[:20] in project.harness().get(Outlines).symbols("a.py")[0].signature
    reply = edit("a.py", "    pass\n", "    return '价格'\n") + edit("b.py", "x\n", "x  # 税率\n")
    diffs = [project.apply(reply, "--dry-run").stdout]
    project.apply(reply).expect(0)
    diffs += [project.run("diff").stdout, project.harness().answer(["git", "diff"]).text]
    for diff in diffs:
        assert f" {old}-    pass\n+    return '价格'\n" in diff
        assert "+x  # 税率\n" in diff
        assert "now in" not in diff
    assert old in project.harness().answer(["git", "show", "HEAD:a.py"]).text


MISREAD = f"# {'好' * 40}\n"
NAMED = {".gitattributes": "*.py encoding=gbk\n"}


def test_the_guards_read_a_file_in_the_named_encoding(asked):
    old = f"{MISREAD}start()\nload(path)\nparse(text)\n"
    project = asked({"a.py": old.encode("gbk")} | NAMED)
    project.apply(file("a.py", f"{MISREAD}start()\n（好好）\n")).expect(1, "`（好好）` looks like a placeholder")
    reply = edit("a.py", MISREAD, f"{MISREAD}prepare()\n")
    project.apply(reply).expect(0)
    project.apply(f"Once more.\n{reply}").expect(1, "a second time")


@pytest.mark.parametrize("files", [NAMED, {}], ids=["named", "guessed"])
def test_an_attached_file_follows_the_name_or_is_called_a_guess(dwch_project, files):
    project = dwch_project({"a.py": MISREAD.encode("gbk")} | files)
    result = project.run("ask", "Explain it", "--only", "--attach", "a.py").expect(0)
    assert (MISREAD in project.clipboard) == bool(files)
    assert ("a guess" in project.clipboard) == ("a guess" in result.stderr) == (not files)


@needs_iconv
@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_a_file_that_git_converts_has_not_changed_its_encoding(asked, encoding):
    attributes = {".gitattributes": f"*.py working-tree-encoding={encoding}\n"}
    project = asked(attributes | {"a.py": f"{MISREAD}x\n".encode(encoding)})
    project.apply(edit("a.py", "x\n", "y\n")).expect(0)
    assert f"+++ b/a.py\n@@ -1,2 +1,2 @@\n {MISREAD}-x\n+y" in project.harness().answer(["git", "diff"]).text


@pytest.mark.parametrize(("named", "code"), [("gbk", 1), ("cp1251", 0), ("utf-8", 0)])
def test_new_text_needs_approval_if_the_file_may_be_utf_8_by_chance(asked, named, code):
    project = asked({"a.c": "// 模式\nx\n".encode("gbk"), ".gitattributes": f"*.c encoding={named}\n"})
    project.apply(edit("a.c", "x\n", "x // 价格\n")).expect(code, "garbled" if code else "a.c")


def test_a_codec_that_is_not_for_files_is_no_name(asked):
    assert "which is a guess" in asked({"a.py": f"# coding: idna\n# {TEXTS['gbk']}\n".encode("gbk")}).clipboard


def test_a_name_that_the_bytes_contradict_is_not_followed(asked):
    project = asked({"a.txt": TEXTS["gbk"].encode("gbk"), ".editorconfig": "[*]\ncharset = utf-8\n"})
    assert TEXTS["gbk"] in project.clipboard
    assert "which is a guess" in project.clipboard


def test_a_line_with_an_unreadable_character_can_be_kept_but_not_rewritten(resolve):
    cut = TEXTS["gbk"].encode("gbk") + b"\xbc"
    shown, files = TEXTS["gbk"] + "\ufffd", {"a.txt": b"x\n" + cut}
    assert resolve(edit("a.txt", f"x\n{shown}\n", f"y\n{shown}\n"), files).raw == {"a.txt": b"y\n" + cut}
    assert "keep such a line" in resolve(file("a.txt", f"x\n{shown}!\n"), files).faults


def test_text_is_written_as_it_declares(resolve):
    latin, utf8 = "# coding: latin-1\né\n", "# coding: utf-8\né\n"
    assert resolve(file("a.py", latin)).raw == {"a.py": latin.encode("latin-1")}
    files = {"a.py": latin.encode("latin-1")}
    assert resolve(file("a.py", utf8), files).raw == {"a.py": utf8.encode()}
    assert "convert it with a FILE" in resolve(edit("a.py", latin, utf8), files).faults


def test_a_new_character_in_a_guessed_encoding_needs_approval(asked):
    project = asked({"a.c": f"{RUSSIAN}x\n".encode("cp1251")})
    project.apply(edit("a.c", "x\n", "x // мир\n")).expect(0)
    reply = edit("a.c", "x // мир\n", "x // Юг\n")
    project.apply(reply, "--force").expect(1, "cp1251", "Ю")
    project.apply(reply, answers=["y"]).expect(0)
    assert (project.root / "a.c").read_bytes() == f"{RUSSIAN}x // Юг\n".encode("cp1251")


@needs_iconv
def test_an_encoding_that_the_project_names_is_no_guess(asked):
    attributes = {".gitattributes": "*.c working-tree-encoding=CP1251\n"}
    project = asked({"a.c": f"{RUSSIAN}x\n".encode("cp1251"), "b.c": "x\n"} | attributes)
    project.apply(edit("a.c", "x\n", "x // Юг\n") + file("b.c", "x // Юг\n")).expect(0)
    assert (project.root / "a.c").read_bytes() == f"{RUSSIAN}x // Юг\n".encode("cp1251")
    assert (project.root / "b.c").read_bytes() == "x // Юг\n".encode("cp1251")


@needs_iconv
def test_new_files_follow_the_project(asked):
    attributes = "*.bat text eol=crlf\n*.lf eol=lf\n*.rc working-tree-encoding=UTF-16LE-BOM eol=crlf\n"
    attributes += "*.be working-tree-encoding=UTF-16BE\n*.bin -text eol=crlf\n"
    config = "\ufeff# café\r\n[*.{cs,lf}]\r\nend_of_line = CRLF\r\nnonsense\r\n[*.cs]\r\ncharset = utf-8-bom\r\n"
    config += "[*.old]\ncharset = latin1\ninsert_final_newline = false\n"
    project = asked({".gitattributes": attributes, ".editorconfig": config, "own/.editorconfig": "root = true\n"})
    (project.root.parent / ".editorconfig").write_text("[*]\nend_of_line = cr\n")
    wanted = {
        "a.bat": "é\r\n".encode(),
        "a.lf": "é\n".encode(),
        "a.bin": "é\n".encode(),
        "a.rc": "\ufeffé\r\n".encode("utf-16-le"),
        "a.be": "é\n".encode("utf-16-be"),
        "deep/a.cs": "\ufeffé\r\n".encode(),
        "own/b.cs": "é\n".encode(),
        "a.old": b"\xe9",
    }
    project.apply("".join(file(path, "é\n") for path in wanted)).expect(0)
    assert {path: (project.root / path).read_bytes() for path in wanted} == wanted
    project.commit()


JAVA = {"A.java": f"// {TEXTS['gbk']}\n".encode("gbk"), "B.java": "b\n"}


@pytest.mark.parametrize(
    ("path", "reply"), [("B.java", edit("B.java", "b\n", "你好\n")), ("N.java", file("N.java", "你好\n"))]
)
def test_the_first_text_beyond_ascii_follows_the_files_of_its_kind(asked, path, reply):
    project = asked(JAVA)
    project.apply(reply).expect(1, "not approved", "written in gb18030")
    looping = project.harness().derive(yes=True, looping=True)
    (verdict,) = guessed_encoding.judge(looping, looping.resolve(looping.parse(reply)).change)
    assert isinstance(verdict, Refusal)
    project.apply(reply, "--yes").expect(0)
    assert (project.root / path).read_bytes() == "你好\n".encode("gbk")


@pytest.mark.parametrize(
    ("files", "path"),
    [({}, "n.md"), ({"C.java": "// 价格\n"}, "N.java"), ({}, "other/N.java")],
)
def test_one_old_file_does_not_decide_for_all(asked, files, path):
    project = asked(JAVA | files)
    project.apply(file(path, "你好\n")).expect(0)
    assert (project.root / path).read_bytes() == "你好\n".encode()


def test_the_question_about_an_old_encoding_names_the_way_to_utf8(asked):
    project = asked({"a/A.java": JAVA["A.java"], "c/C.java": JAVA["A.java"], "B.java": "b\n"})
    reply, line = edit("B.java", "b\n", "你好\n"), "/B.java encoding=utf-8"
    project.apply(reply).expect(1, f"add `{line}` to .gitattributes")
    project.write({".gitattributes": f"{line}\n"})
    project.apply(reply).expect(0)
    assert (project.root / "B.java").read_bytes() == "你好\n".encode()
