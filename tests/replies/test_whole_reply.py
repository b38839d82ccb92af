import pytest

from support import block, edit, file

FILES = {
    "a.py": "x = 1\n",
    "old.py": "def helper():\n    return 1\n",
    "run.sh": "echo hi\n",
    "README.md": "# A\n",
    "requirements.txt": "flask\n",
    "conf/app.yaml": "port: 1\n",
}
EDIT = edit("a.py", "x = 1\n", "x = 2\n")
SOUND = f"````text\n<<<REPLY:7f>>>\n{EDIT}````\n"
START, STOP, END = "<<<REPLY:7f>>>\n<<<START>>>\n", "<<<STOP>>>\n", "<<<END>>>\n"
DIFF = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x = 1\n+x = 2\n"


def fence(label, body="y = 1\n"):
    return f"```{label}\n{body}```\n"


@pytest.mark.parametrize(
    "change",
    [
        "New file `b.py`:\n\n" + fence("python"),
        "b.py\n" + fence(""),
        "**src/b.py** (new)\n" + fence("py"),
        "### 2. Nuevo archivo: b.py\nDefine una constante.\n" + fence("python"),
        "然后新建b.py文件：\n" + fence("python"),
        "Создайте файл b.py со следующим содержимым:\n" + fence("python"),
        "1. Create `b.py`:\n   ```python\n   y = 1\n   ```\n",
        "Dockerfile\n" + fence("dockerfile", "FROM x\n"),
        "Add `main.nim` too:\n" + fence("nim", "echo 1\n"),
        "`pkg/__init__.py`\n" + fence("", ""),
        fence("python:b.py"),
        fence('python title="b.py"'),
        fence("python", "# b.py\ny = 1\n"),
        fence("js", "// File: src/b.js\nlet y;\n"),
        fence("html", "<!-- b.html -->\n<p>\n"),
        fence("python") + "Save that as b.py.\n",
        "Add to requirements.txt:\n" + fence("", "requests\n"),
        "In `conf/app.yaml`, set the port:\n" + fence("yaml", "port: 2\n"),
        "run.sh\n" + fence("bash", "echo bye\n"),
        "Also add this to `a.py`:\n" + fence("python"),
        "In old.py replace\n" + fence("python", "    return 1\n") + "with\n" + fence("python", "    return 2\n"),
        fence("diff", "-    return 1\n+    return 2\n"),
        fence("sh", "cat > b.py <<'EOF'\ny = 1\nEOF\n"),
        fence("sh", "git rm old.py\n"),
        fence("", "mv old.py new.py\n"),
        "<write_to_file>\n<path>b.py</path>\n<content>\ny = 1\n</content>\n</write_to_file>\n",
        '<file path="b.py">\ny = 1\n</file>\n',
        '{"path": "b.py", "content": "y = 1"}\n',
        "=== FILE: b.py ===\ny = 1\n",
        "b.py:\ny = 1\n",
        "New file b.py:\n\n    y = 1\n",
        "New file b.py:\npython\nCopy\ny = 1\n",
        "Create `App.vue`:\n" + fence("html", "<template/>\n"),
        "Add this to `.gitignore`:\n" + fence("bash", "build/\n"),
        "old.py becomes\n" + fence("python3.12", "def helper():\n    return 2\n"),
        "------- SEARCH\nx\n=======\ny\n+++++++ REPLACE\n",
        "### Delete `old.py`\n\nNothing uses it now.\n",
        "### Poista old.py\nSitä ei tarvita.\n",
        "**old.py を削除**\n",
        "That is the edit. Also delete old.py.\n",
        "- Удалите файл `old.py`\n",
        "- `old.py` → `new.py`\n",
        "Finally, delete the file `old.py` because it is no longer needed.\n",
        "`old.py` is now obsolete and should be removed from the repository.\n",
        "Por último, elimina el archivo `old.py`, que ya no se usa.\n",
        "另外，`old.py` 已经不再需要，请删掉。\n",
        "请删除不再使用的 `old.py`。\n",
        "### Files to delete\n\n- `old.py`\n",
        "- ~~old.py~~\n",
        "Then run `git rm old.py`.\n",
        "Also add `numpy` to `requirements.txt`.\n",
        "In `a.py`, change the rest to this:\n" + fence("python"),
        "Add this to the README:\n" + fence("markdown", "## More\n"),
        "Put this at the top of `old.py`:\n" + fence("python", "# Copyright\n"),
        fence("sh", "echo numpy >> requirements.txt\n"),
        fence("sh", "touch pkg/__init__.py\n"),
        fence("python") + "Put that in old.py.\n",
        fence("python") + "把上面的代码放到 `old.py` 里。\n",
        "In old.py, change `return 1` to `return not 2`.\n",
        "- Replace `return 1` in `old.py` with `return 2`\n",
        "Add `import os` to `old.py`.\n",
        "在 old.py 中，把 `return 1` 改为 `return 2`。\n",
    ],
)
def test_a_change_in_the_prose_refuses_the_reply(resolve, change):
    for reply in (SOUND + change + "Done.\n", change + SOUND, EDIT + change, f"````text\n{EDIT}{change}````\n"):
        resolved = resolve(reply, FILES)
        assert "is outside the blocks" in resolved.objections, reply
        assert resolved.written == {"a.py": "x = 2\n"}


@pytest.mark.parametrize(
    "prose",
    [
        "Run the tests:\n" + fence("sh", "pytest tests/test_a.py\nrm -rf build/ out.log\n"),
        "Then run `old.py`:\n" + fence("bash", "python old.py > out.txt\n"),
        "Check a.py with:\n" + fence("", "python a.py\n"),
        "Install from requirements.txt:\n" + fence("", "pip install -r requirements.txt\n"),
        "Start `run.sh`:\n" + fence("bash", "./run.sh --fast\n"),
        "Example use of `a.py`:\n" + fence("python", "from a import x\nprint(x)\n"),
        "You can call the helper in old.py like this:\n" + fence("python", "import old\nold.helper()\n"),
        "After this, `a.py` behaves as follows:\n" + fence("python", "assert x == 2\n"),
        "The output of `old.py`:\n" + fence("text", "1\n"),
        "`old.py` now prints:\n" + fence("json", '{"x": 2}\n'),
        "For example:\n" + fence("python"),
        "It uses `os.path` and `response.json()`, e.g. in Node.js:\n" + fence("js", "f()\n"),
        "See https://example.invalid/b.py for this:\n" + fence("python"),
        "The cause is in `old.py`:\n" + fence("python", "def helper():\n    ...\n"),
        "### a.py\nIt was:\n" + fence("python", "x = 1\n") + "Now:\n" + fence("python", "x = 2\n"),
        "In short:\n" + fence("diff", "-x = 1\n+x = 2\n"),
        "The layout:\n" + fence("", "conf/\n  app.yaml\na.py\nold.py\n"),
        "### Changes to `a.py`\n- I removed the old value from a.py.\n",
        "I did not delete old.py. It still imports `a.py`, as run.sh does.\n",
        "### old.py (unchanged)\nIt needs nothing.\n",
        "Files that I read:\n- `old.py`\n- `run.sh` (starts it)\n",
        "`old.py`:\nIt only has helper() in it.\n",
        "Make your own `.env.local`:\n" + fence("bash", "cp .env.example .env.local\n"),
        "Should I delete old.py?\n",
        "- Change `x = 1` to `x = 2`, which old.py reads.\n",
        "Change `port` in `conf/app.yaml` to move the server.\n",
        "To move the server, change `port: 1` to `port: 2` in `conf/app.yaml`.\n",
        "In a.py, change `x = 1` to `x = 2`.\n",
        fence("python", "print(x)\n") + "Then run old.py.\n",
        fence("python", "print(x)\n") + "结果会保存到 `out.csv`。\n",
        fence("python", "print(x)\n") + "The program will save it to `out.csv`.\n",
        fence("yaml", "port: 2\n") + "程序会把它写入 `conf/app.yaml`。\n",
        "This removes the crash in `old.py`.\n",
        "I removed the value that `old.py` relied on by accident.\n",
        "已删除多余的判断，`old.py` 可以正常运行。\n",
        "请运行 `old.py` 验证修改。\n",
        "To use another port, change it in `conf/app.yaml`.\n",
        "## Impact on `old.py`\nIt keeps working.\n",
        "### 对 `old.py` 的影响\n输出会变。\n",
        "### `old.py`\nNo changes needed.\n",
        "The bug is in `a.py`:\n" + fence("python", "x = 1  # <-- too small\n"),
        "**a.py**\n" + fence("python", "# Before\nx = 1\n# After\nx = 2\n"),
        "For example, you can use it from `old.py` like this:\n" + fence("python", "print(x)\n"),
        "Let me update `x` so that `old.py` works.\n",
        "*** Note ***\n---\n| File | Role |\n|---|---|\n| old.py | helper |\n",
    ],
)
def test_what_only_illustrates_costs_nothing(resolve, prose):
    for reply in (SOUND + prose, prose + SOUND, EDIT + prose):
        assert resolve(reply, FILES).landed == {"a.py": "x = 2\n"}, reply


@pytest.mark.parametrize(
    "reply",
    [
        START + EDIT,
        START + DIFF,
        START + STOP + EDIT,
        f"````text\n{START}{EDIT}````\nDone.",
        f"<think>\n{START}{STOP}</think>\n{START}{EDIT}",
        f"{START}<<<<FILE:b.txt>>>>\n{STOP}<<<<END>>>>\n",
        f"{START}{EDIT}<<<ST",
        f"{START}{EDIT}{STOP}(Part 1 of 2)\n",
        f"```\n{EDIT}",
        f"~~~text\n{EDIT}\n",
        f"````text\n{EDIT}Next is the",
        f"````text{EDIT}",
        f"```\n{EDIT}```\nThe second part\n```\n",
        f"{SOUND}Try it with\n```sh\npyt",
        f"{SOUND}And now the tests:\n",
        f"{EDIT}\n### Tests\n",
        f"{EDIT}b.py",
        f"{EDIT}Now let me update the",
        f"{EDIT}Next, I'll update `old.py`.\n",
        f"{EDIT}接下来修改 `old.py`",
        f"1. Edit `a.py`\n2. Create `b.py`\n\n{EDIT}",
        f"I'll change `a.py` and `old.py`.\n```\n{EDIT}```\n",
        f"{SOUND}**2. The tests**\n",
        f"{SOUND}(Part 1 of 2)\n",
        f"{SOUND}（未完待续）\n",
        f"{SOUND}``",
        "a.py\n```python\n<<<<<<< SEARCH\nx = 1\n=======\nx = 2\n>>>>>>> REPLACE\n",
        DIFF.removesuffix("\n"),
        DIFF.replace("-1 +1", "-1,3 +1,3"),
        DIFF.replace("-1 +1 @@", ""),
        "--- /dev/null\n+++ b/n.txt\n@@ -0,0 +1,30 @@\n+one\n+two\n",
        fence("diff", "--- /dev/null\n+++ b/n.txt\n@@ -0,0 +1,30 @@\n+one\n+two\n"),
        fence("diff", DIFF) + "Continuing:\n" + fence("diff", "+y = 3\n"),
        "diff --git a/n.txt b/n.txt\nnew file mode 100644\n",
        "````text\n" + file("b.html", "<li>a\n````\nContinuing:\n````text\n</li>\n") + "````\n",
        "````\n" + file("b.md", "one\n````\n继续\n````\ntwo\n") + "````\n",
        "```text\n" + file("b.md", "one\n```\n\n```text\ntwo\n") + "```\n",
        "````text\n" + file("b.txt", "one\n````text\ntwo\n") + "````\n",
        "````text\n" + edit("requirements.txt", "flask\n", "a\n````\nWeiter:\n````text\nb\n") + "````\n",
    ],
)
def test_a_reply_that_may_be_cut_off_is_refused(resolve, reply):
    assert "cut off" in resolve(reply, FILES).objections


@pytest.mark.parametrize(
    "reply",
    [
        START + EDIT + STOP,
        START + EDIT.replace(END, STOP),
        f"````text\n{START}{EDIT.replace(END, STOP)}````\nDone.",
        f"<<<REPLY:7f>>> <<<START>>>\n{EDIT}{STOP}",
        START + DIFF.replace("-1 +1", "-1,3 +1,3") + STOP,
        f"{START}a.py\n<<<<<<< SEARCH\nx = 1\n=======\nx = 2\n>>>>>>> REPLACE\n{STOP}",
        f"````text\n{START}{EDIT}{STOP}````\nDone.",
        f"````text\n{START}{DIFF}{STOP}````\n",
        f"I'll change `a.py` and `old.py`.\n{START}{EDIT}**<<<STOP:7f>>>**",
        f"<think>\n{START}</think>\n{EDIT}",
        DIFF,
        DIFF.replace("-1 +1", "-1,3 +1,3") + "\nThat is all.",
        fence("diff", DIFF.replace("-1 +1", "-1,9 +1,9")).strip(),
        f"Here: ````text\n{EDIT}````",
        f"````text<<<REPLY:7f>>>\n{EDIT}````\nDone.",
        f"<think>\n```python\nhalf a thought\n</think>\n{SOUND}",
    ],
)
def test_a_reply_that_shows_its_end_lands(resolve, reply):
    assert resolve(reply, FILES).landed == {"a.py": "x = 2\n"}


@pytest.mark.parametrize(
    "reply",
    [
        START + file("b.txt", f"one\n{STOP}"),
        START + file("b.txt", f"one\n{STOP}") + STOP,
        START + file("b.txt", "one\n<<<START>>>\ntwo\n") + STOP,
        "<<<REPLY:7f>>>\n" + file("b.txt", f"<<<START>>>\none\n{STOP}"),
        f"{START}<<<FILE:b.txt>>>\none\n{STOP}two",
        f"````text\n{START}<<<FILE:b.txt>>>\none\n{STOP}````\n````text\ntwo\n{END}{STOP}````\n",
    ],
)
def test_a_block_that_holds_start_or_stop_is_neither_written_nor_kept(resolve, reply):
    resolved = resolve(reply)
    assert "wider markers" in resolved.faults and not resolved.reply.blocks


def test_start_and_stop_are_content_between_wider_markers_and_in_a_bare_reply(resolve):
    text = f"<<<START>>>\n{STOP}"
    assert resolve(f"{START}<<<<FILE:b.txt>>>>\n{text}<<<<END>>>>\n{STOP}").landed == {"b.txt": text}
    assert resolve(file("b.txt", text)).landed == {"b.txt": text}


def test_the_end_of_a_reply_lands_only_after_its_start(asked):
    project, end = asked(FILES), file("b.py", "y = 1\n") + STOP
    project.apply(end).expect(1, "only the end of a reply")
    project.apply("<<<START>>>\n" + EDIT).expect(1, "cut off")
    project.apply(end).expect(0)
    assert (project.read("a.py"), project.read("b.py")) == ("x = 2\n", "y = 1\n")


def test_a_reply_that_changes_nothing_needs_no_stop_and_shows_no_frame(resolve):
    assert not resolve(START + block("CALL", "tree\n")).objections
    assert resolve(f"{START}Which port?\n{STOP}").reply.prose.strip() == "Which port?"


@pytest.mark.parametrize("outer", ["```", "```text", "````text"])
def test_a_document_keeps_its_own_fences(resolve, outer):
    text = "# Use\n\n```\nplain\n```\nOr:\n```text\nmore\n```\n\n````md\n```sh\nls\n```\n````\n"
    assert resolve(f"{outer}\n{file('use.md', text)}{outer.strip('tex')}\n").landed == {"use.md": text}


def test_a_sample_of_what_the_new_code_writes_is_no_file(resolve):
    sent = file("b.py", "save('out.json')\n")
    assert list(resolve(sent + "It writes `out.json`:\n" + fence("json", "{}\n")).landed) == ["b.py"]
    assert "out.json" in resolve(sent + "Create `out.json`:\n" + fence("json", "{}\n")).objections


def test_a_command_that_deletes_a_folder_is_a_change(asked):
    asked(FILES).apply(EDIT + fence("sh", "rm -r conf\n")).expect(1, "changes conf")


@pytest.mark.parametrize("order", ["Delete app.yaml too.\n", fence("", "conf/\n└── app.yaml  (deleted)\n")])
def test_a_file_to_delete_may_be_named_without_its_folder(asked, order):
    asked(FILES).apply(EDIT + order).expect(1, "delete or rename app.yaml")


def test_a_change_beside_a_call_is_not_passed_over(resolve):
    assert "code fence for b.py" in resolve("b.py\n" + fence("python") + block("CALL", "tree\n")).objections


def test_a_plan_beside_a_call_is_no_change(resolve):
    assert not resolve("I will delete old.py.\n" + block("CALL", "grep helper\n"), FILES).objections


def test_a_private_file_gives_no_hint_of_its_lines(resolve):
    guesses = (SOUND + ".env\n" + fence("", line) for line in ("KEY=1\n", "KEY=2\n"))
    assert len({resolve(guess, FILES | {".env": "KEY=1\n"}).objections for guess in guesses}) == 1


@pytest.mark.parametrize(
    ("path", "head"),
    [
        ("cart.rb", "def self.total(items)"),
        ("cart.rb", "def total items"),
        ("cart.lua", "function M.total(items)"),
        ("cart.cpp", "class Cart final {"),
    ],
)
def test_a_definition_in_a_less_usual_form_is_a_change(resolve, path, head):
    reply = file("new.txt", "x\n") + f"`{path}` needs this one as well:\n```\n{head}\n  sum(items)\nend\n```\n"
    assert f"opens a code fence for {path}" in resolve(reply, {path: "start()\n"}).objections


def test_a_fence_with_no_file_name_is_known_by_its_constant(asked):
    reply = f"{SOUND}And update the timeout to match:\n" + fence("python", "TIMEOUT = 30\n")
    asked(FILES | {"cfg.py": "TIMEOUT = 5\n"}).apply(reply).expect(1, "code fence for cfg.py")


def test_a_fence_with_no_file_name_is_known_by_what_it_defines(asked):
    project, new = asked(FILES), fence("python", "def helper():\n    return 2\n")
    project.apply(f"{SOUND}And update it to match:\n{new}", "--dry-run").expect(1, "code fence for old.py")
    leads = ("For example, a helper of your own:", "The bug showed up because `helper()` effectively does this:")
    use = "Then create a value and print it:\n" + fence("python", "x = helper()\n")
    project.apply(SOUND + "".join(f"{lead}\n{new}" for lead in leads) + use).expect(0)
