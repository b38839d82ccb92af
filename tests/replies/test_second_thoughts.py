"""`undo PATH`, `redo`, and a second reply to one prompt."""

import pytest

from loop.chatting import ticket_line
from support import block, edit, file

X1, X2, X3 = "x = 1\n", "x = 2\n", "x = 3\n"


def contents(project, *names):
    return [project.read(name) if (project.root / name).exists() else None for name in names]


def test_undo_of_one_file_goes_back_one_apply_at_a_time_and_redo_returns(asked):
    project = asked({"a.py": X1, "b.py": X1})
    project.run("redo").expect(2, "nothing to redo")
    project.apply(edit("a.py", X1, X2) + edit("b.py", X1, X2)).expect(0)
    project.apply(edit("b.py", X2, X3) + file("pkg/c.py", X1)).expect(0)
    for expected in (X2, X1):
        project.run("undo", "b.py").expect(0, "restored b.py")
        assert contents(project, "a.py", "b.py", "pkg/c.py") == [X2, expected, X1]
    project.run("undo", "b.py").expect(2, "nothing to undo in b.py", "a.py, pkg/c.py")
    project.run("undo", ".", cwd="pkg").expect(0, "removed pkg/c.py")
    project.run("undo").expect(0, "restored a.py")
    assert project.git("status", "--short") == ""
    for expected in ([X2, X1, None], [X2, X1, X1], [X2, X2, X1], [X2, X3, X1]):
        project.run("redo").expect(0)
        assert contents(project, "a.py", "b.py", "pkg/c.py") == expected
    project.run("redo").expect(2, "nothing to redo")
    project.run("undo").expect(0, "restored b.py", "removed pkg/c.py")


def test_both_ends_of_a_move_are_undone_together(asked):
    project = asked({"a.py": X1, "b.py": X1})
    project.apply(block("MOVE:a.py:c.py") + edit("b.py", X1, X2)).expect(0)
    project.run("undo", "c.py").expect(0)
    assert contents(project, "a.py", "b.py", "c.py") == [X1, X2, None]


def test_redo_loses_no_edit_and_redone_work_is_committed(asked):
    project, reply = asked({"a.py": X1}), edit("a.py", X1, X2)
    project.apply(reply).expect(0)
    project.run("undo").expect(0)
    project.write({"a.py": X3})
    project.run("redo").expect(1, "has changed since the undo")
    assert project.read("a.py") == X3
    project.write({"a.py": X1})
    project.run("redo").expect(0)
    project.apply(reply).expect(1, "already been applied")
    project.run("verify").expect(0)
    project.run("done").expect(0)
    assert project.git("show", "HEAD:a.py") == X2


@pytest.fixture
def answered(asked):
    project = asked({"a.py": X1})
    project.ticket = ticket_line(project.clipboard) + "\n"
    project.apply(project.ticket + edit("a.py", X1, X2) + file("extra.py", X1)).expect(0)
    return project


@pytest.mark.parametrize(("flags", "answers"), [(["--yes"], None), (["--replace"], None), ([], ["1"])])
def test_a_regenerated_reply_replaces_the_first_and_what_followed_it(answered, flags, answers):
    answered.apply(file("later.py", X1)).expect(0)
    answered.apply(answered.ticket + edit("a.py", X1, X3), *flags, answers=answers).expect(0, "undid the first")
    assert contents(answered, "a.py", "extra.py", "later.py") == [X3, None, None]


@pytest.mark.parametrize("answers", [None, [""]])
def test_nothing_is_replaced_unasked(answered, answers):
    answered.apply(answered.ticket + file("a.py", X3), answers=answers).expect(1, "--replace")
    assert contents(answered, "a.py", "extra.py") == [X2, X1]


def test_only_a_reply_that_needs_the_first_is_added_unasked(answered):
    answered.apply(answered.ticket + file("other.py", X3)).expect(1, "--no-replace")
    answered.apply(answered.ticket + edit("a.py", X2, X3)).expect(0)
    assert contents(answered, "a.py", "extra.py", "other.py") == [X3, X1, None]


@pytest.mark.parametrize(
    ("text", "flag"),
    [(edit("a.py", X2, X3), "--yes"), (file("b.py", X3), "--yes"), (file("a.py", X3), "--no-replace")],
)
def test_a_reply_that_goes_on_from_the_first_is_added(answered, text, flag):
    answered.apply(answered.ticket + text, flag).expect(0)
    assert answered.read("extra.py") == X1


def test_replacing_loses_no_edit(answered):
    answered.write({"extra.py": "mine = 1\n"})
    answered.apply(answered.ticket + edit("a.py", X1, X3), "--yes").expect(1, "extra.py", "edited after")
    assert contents(answered, "a.py", "extra.py") == [X2, "mine = 1\n"]


def test_a_committed_reply_is_replaced_by_a_new_commit(answered):
    for text in ("", edit("a.py", X1, X3), edit("a.py", X1, "x = 4\n")):
        if text:
            answered.apply(answered.ticket + text, "--yes").expect(0, "its commit stays")
        answered.run("verify").expect(0)
        answered.run("done").expect(0)
    assert contents(answered, "a.py", "extra.py") == ["x = 4\n", None]
    assert answered.git("status", "--short") == ""
    assert len(answered.git("log", "--format=%h").split()) == 4
