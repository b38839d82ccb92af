import pytest

from loop.chatting import ticket_line
from support import block, edit, file

X1, X2, X3 = "x = 1\n", "x = 2\n", "x = 3\n"
A = {"a.py": X1}
INSERT = edit("a.py", X1, X1 + "y = 2\n")
LINES = "".join(f"x{n} = {n}\n" for n in range(60))


def test_a_reply_lands_once(asked):
    project = asked(A)
    project.apply(INSERT).expect(0)
    project.apply(INSERT).expect(1, "already")
    project.apply(f"Once more:\n{INSERT}{file('b.py', X1)}").expect(1, "already")
    project.run("undo").expect(0)
    project.apply(INSERT, "--no-continue").expect(0)
    project.git("checkout", "a.py")
    project.apply(INSERT).expect(0)
    project.run("done", "--yes")
    project.commit()
    project.run("abandon", "--yes")
    project.run("ask", "Another", "a.py").expect(0)
    project.apply(INSERT).expect(1, "already")
    project.apply(INSERT, "--force").expect(0)
    assert project.read("a.py").count("y = 2") == 2


def test_an_old_reply_does_not_take_back_a_newer_one(asked):
    project = asked(A)
    project.apply(file("a.py", X1)).expect(0, "nothing changed")
    project.apply(file("a.py", X2)).expect(0)
    project.apply("Again:\n" + file("a.py", X2)).expect(1, "already")
    project.apply(file("a.py", X3)).expect(0)
    project.apply(file("a.py", X2)).expect(1, "already")
    project.apply("On reflection:\n" + file("a.py", X2)).expect(0)


def test_no_operation_touches_unseen_uncommitted_content(asked):
    project = asked({"a.py": X1, "b.py": X1, "c.py": X1, ".gitignore": "*.local\n"}, unshown=["a.py", "b.py", "c.py"])
    project.git("update-index", "--assume-unchanged", "c.py")
    project.write(dict.fromkeys(["a.py", "b.py", "c.py", "заметки.md"], X1 + "mine\n") | {"k.local": "private\n"})
    project.git("add", "b.py")
    reply = edit("a.py", X1, X2) + block("MOVE:b.py:d.py") + block("DELETE:c.py")
    faults = project.apply(reply + file("заметки.md", X2) + file("k.local", X2), "--json").expect(1).json["faults"]
    assert {fault.partition(":")[0] for fault in faults} == {"a.py", "b.py", "c.py", "заметки.md", "k.local"}
    assert "mine" in project.clipboard
    assert "private" not in project.clipboard
    project.apply("Seen.\n" + reply).expect(0)


def test_a_reply_has_not_seen_the_prompts_that_follow_its_ticket(asked):
    project = asked(A)
    ticket = ticket_line(project.clipboard) + "\n"
    project.write({"a.py": X1 + "mine = 1\n"})
    project.apply(ticket + file("a.py", X2)).expect(1, "a.py")
    assert "mine = 1" in project.clipboard
    project.apply(f"{ticket}Regenerated, without the paste-back.\n{file('a.py', X3)}").expect(1, "a.py")
    assert "mine = 1" in project.read("a.py")
    project.apply(ticket_line(project.clipboard) + "\n" + file("a.py", X3 + "mine = 1\n")).expect(0)


def test_no_file_block_replaces_a_committed_file_that_was_never_shown(asked):
    project = asked(A | {"empty.py": ""}, unshown=["a.py", "empty.py"])
    project.apply(file("empty.py", X1)).expect(0)
    for _ in range(2):
        project.apply(file("a.py", X2)).expect(1, "was not shown")
        assert project.read("a.py") == X1
    assert X1 in project.clipboard
    project.apply(file("a.py", X1 + X2)).expect(0)


@pytest.mark.parametrize(("first", "path"), [(edit("a.py", X1, X2), "a.py"), (block("MOVE:a.py:b.py"), "b.py")])
def test_to_edit_or_move_a_file_is_not_to_see_it(asked, first, path):
    project = asked({"a.py": X1 + "kept = 1\n"}, unshown=["a.py"])
    project.apply(first).expect(0)
    project.apply(file(path, X3)).expect(1, "was not shown")


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_nothing_replaces_a_file_outside_a_sparse_checkout(asked, index):
    project = asked({"here/a.py": X1, "away/b.py": X1}, unshown=["away/b.py"])
    project.git("sparse-checkout", "set", index, "here")
    for reply in (file("away/b.py", X2), block("MOVE:here/a.py:away/b.py")):
        project.apply(reply).expect(1, "outside the sparse checkout")
    assert not (project.root / "away").exists()


def test_a_stale_reply_stays_stale_after_its_paste_back(asked):
    project = asked(A)
    project.write({"a.py": X1 + "mine\n"})
    project.commit()
    for _ in range(2):
        project.apply(file("a.py", X2)).expect(1, "has changed since")
    project.apply(file("a.py", X2 + "mine\n")).expect(0)


@pytest.mark.parametrize("has_ticket", [False, True])
def test_a_stale_file_drops_the_persons_new_lines_only_with_their_yes(asked, has_ticket):
    project = asked(A)
    project.write({"a.py": X1 + "mine\n"})
    project.apply(file("a.py", X2)).expect(1, "has changed since")
    ticket = project.clipboard.rstrip().rpartition(" ")[2] + "\n" if has_ticket else ""
    project.apply(file("a.py", X2 + "mine\n"), "--dry-run").expect(0)
    regenerated = ticket + file("a.py", X2 + "other\n")
    project.apply(regenerated, answers=["n"]).expect(1, "would lose uncommitted lines")
    assert project.read("a.py") == X1 + "mine\n"
    project.apply(regenerated, answers=["y"]).expect(0)


def test_an_edit_does_not_make_a_stale_file_known(asked):
    project = asked(A)
    project.write({"a.py": X1 + "mine\n"})
    project.commit()
    project.apply(edit("a.py", X1, X2)).expect(0)
    project.apply(block("DELETE:a.py")).expect(1, "has changed since")
    project.apply(file("a.py", X3), "--force").expect(0)
    project.apply(file("a.py", X1)).expect(0)


def test_a_file_seen_in_part_takes_edits_until_it_is_seen_whole(asked):
    project = asked({"a.py": LINES}, unshown=["a.py"])
    project.apply(block("CALL", "read a.py:1-30\n")).expect(0)
    project.apply(edit("a.py", "x1 = 1\n", "x1 = 2\n")).expect(0)
    project.apply(file("a.py", LINES), "--dry-run").expect(1, "only in part")
    project.apply(block("CALL", "read a.py:1-30\nread a.py:31-60\n")).expect(0)
    project.apply(file("a.py", LINES)).expect(0)


def test_own_work_is_known_through_moves_and_new_chats(asked):
    project = asked(A | {"b.py": X1}, unshown=["b.py"])
    project.apply(block("MOVE:a.py:c.py") + edit("b.py", X1, X2)).expect(0)
    project.apply(file("c.py", X2) + edit("b.py", X2, X3)).expect(0)
    project.run("abandon", "--yes").expect(0)
    project.run("-p", "no:relevant-files", "ask", "Another").expect(0)
    project.apply(edit("c.py", X2, X3)).expect(0)


@pytest.mark.parametrize(
    ("flags", "answers", "code"), [([], None, 1), ([], ["n"], 1), ([], ["y"], 0), (["-y"], None, 0)]
)
def test_emptying_a_long_file_needs_approval(asked, flags, answers, code):
    project = asked({"a.py": LINES})
    project.apply(file("a.py", X1), *flags, answers=answers).expect(code, "a.py would lose most")
    assert project.read("a.py") == (LINES if code else X1)


def test_force_overrides_doubts_but_no_policy(asked):
    project = asked({"a.py": "a()\nb()\n"})
    project.apply(file("a.py", "# rest unchanged\n")).expect(1, "placeholder")
    project.apply(file("a.py", "# rest unchanged\n") + file(".env", "K=1\n"), "--force").expect(1, ".env")
    project.apply(file("a.py", "# rest unchanged\n"), "--force").expect(0)


UTIL = "def slug(text):\n    return text.lower()\n"


@pytest.mark.parametrize("path", ["util.py", "pkg/util.py", "repo/src/pkg/util.py"])
def test_a_file_that_lost_or_gained_a_folder_is_refused_until_the_model_confirms_it(asked, path):
    project = asked({"src/pkg/util.py": UTIL})
    reply = file(path, UTIL.replace("lower", "upper"))
    for _ in range(2):
        project.apply(reply).expect(1, "much like src/pkg/util.py")
    assert "src/pkg/util.py" in project.clipboard
    project.apply("Both are meant.\n" + reply).expect(0)


def test_a_namesake_alone_is_no_lost_folder(asked):
    project = asked({"src/util.py": UTIL, "src/b.py": UTIL})
    project.apply(
        file("util.py", X1) + file("lib/util.py", UTIL) + file("b.py", UTIL) + block("DELETE:src/b.py")
    ).expect(0)
