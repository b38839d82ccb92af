"""A stranger's front end: it has no terminal and no clipboard, and uses the public records alone."""

import dataclasses

import pytest

from dwch.hookspecs.front_end import Control, Decision, LoopState, Pasted, Say
from loop.chatting import committed, solution, ticket_line
from loop.page import work
from support import block, file, plan


def test_a_whole_ask_with_a_failure_and_a_review(workspace, page):
    project = workspace(plugins=[page])

    def person():
        assert page.view.state is LoopState.AWAITING_REPLY
        assert page.view.now.startswith("Open a new chat")
        assert "Set x" in page.view.to_paste.text
        assert 0 < page.view.tokens < page.view.max_tokens
        yield page.reply(solution("a", "x = 1  # BUG\n"))
        assert [check.name for check in page.view.checks if not check.ok] == ["tests"]
        assert [file.path for file in page.view.change.files] == ["a.py"]
        assert "found a BUG" in page.view.to_paste.text
        yield page.reply(solution("a"))
        assert [file.after.content for file in page.view.approval.change.files] == [b"x = 1\n"]
        yield page.decide(True)

    work(project, page, person(), "--goal", "Set x", "--review").expect(0, "finished")
    assert project.git("log", "-1", "--format=%s").strip() == "Set x"
    assert page.view.state is LoopState.FINISHED
    with pytest.raises(dataclasses.FrozenInstanceError):
        page.view.now = ""


def test_to_verify_again_is_no_try_of_the_chats(workspace, page):
    project = workspace(plugins=[page])

    def person():
        yield page.reply(solution("a", "x = 1  # BUG\n"))
        for _ in range(3):
            yield Control.VERIFY
            assert "same chat" in page.view.now
        yield page.reply(solution("a", "x = 2  # BUG\n"))
        assert "same chat" in page.view.now
        yield page.reply(solution("a", "x = 3  # BUG\n"))
        assert page.view.now.startswith("Open a new chat")
        yield page.reply(solution("a"))

    work(project, page, person(), "--goal", "Set x").expect(0, "finished")


def test_a_task_follows_to_a_branch_that_was_made_while_it_waited(workspace, page):
    project = workspace(plugins=[page])

    def person():
        project.git("switch", "-qc", "other")
        yield page.reply(solution("a"))
        assert "on 'other'" in page.view.approval.question
        yield page.decide(True)

    work(project, page, person(), "--goal", "Set x").expect(0, "finished")
    assert project.git("log", "--format=%s", "main..other").strip() == "Set x"


def test_a_whole_plan_in_which_a_stale_answer_approves_nothing(workspace, page):
    project = workspace(plugins=[page])
    project.run("start", "Build it").expect(0)

    def person():
        yield page.reply(file(".harness/plan.toml", plan("a")))
        stale = page.decide(True)
        yield page.decide(False)
        assert page.view.state is LoopState.AWAITING_WORDS
        yield stale
        yield Say("Add b")
        assert "Add b" in page.view.to_paste.text
        yield page.reply(file(".harness/plan.toml", plan("a", "b")))
        pending = page.view.approval
        assert "b.py" in pending.detail
        yield from (stale, Decision("", True), None)
        assert page.view.approval == pending
        assert committed(project) == []
        fresh = page.decide(True)
        yield from (fresh, fresh)
        assert (page.view.task.id, page.view.approval) == ("a", None)
        yield page.reply(solution("a"))
        assert page.view.phase.outcomes == {"a": "verified"}
        yield page.reply(solution("b"))

    work(project, page, person()).expect(0)
    assert committed(project) == ["planning", "a", "b"]
    assert sum("no longer open" in note.text for note in page.view.notes) == 4


def test_a_question_of_another_plugin_is_an_approval_and_quitting_grants_nothing(workspace, page):
    project = workspace("a", plugins=[page])

    def person():
        yield page.reply(block("RUN", "echo x > ran.txt\n"))
        assert "echo x > ran.txt" in page.view.approval.detail

    work(project, page, person()).expect(130, "resumes")
    assert not (project.root / "ran.txt").exists()


def test_a_paste_without_the_ticket_needs_an_approval(workspace, page):
    project = workspace("a", plugins=[page])

    def person():
        yield Pasted("a-secret \udcff")
        for body, granted in (("x = 2\n", False), ("x = 3\n", True)):
            assert page.view.state is LoopState.AWAITING_REPLY
            yield Pasted(solution("a", body))
            assert page.view.approval.change.files[0].after.content == body.encode()
            yield page.decide(granted)

    work(project, page, person()).expect(0)
    assert project.read("a.py") == "x = 3\n"
    assert "a-secret" not in repr(page.views)


def test_parts_follow_the_inputs_and_the_receipts(workspace, page):
    project = workspace("a", settings="[chat]\nmax_paste_chars = 1000\n", plugins=[page])

    def person():
        yield Control.NEXT_PART
        assert page.view.to_paste.text.startswith("<!-- part 2 of")
        yield Control.COPY_AGAIN
        for number in range(1, page.view.to_paste.total):
            assert page.view.to_paste.number == number
            yield Pasted(ticket_line(page.view.to_paste.text))
        yield Control.NEXT_PART
        assert "has no part" in page.view.notes[-1].text
        yield page.reply(solution("a"))

    work(project, page, person()).expect(0)


def test_it_follows_other_commands_and_resumes_with_the_same_prompt(workspace, page):
    project = workspace("a", "b", plugins=[page])

    def person():
        yield Control.VERIFY
        assert page.view.notes[-1].text == "there is nothing to verify yet"
        project.apply(solution("a")).expect(0)
        project.run("verify").expect(0)
        project.run("done").expect(0)
        project.clipboard = "my-password"
        yield Control.STATE_CHANGED
        assert page.view.task.id == "b"

    work(project, page, person()).expect(130)
    before = page.view.to_paste
    work(project, page, iter(())).expect(130)
    assert page.view.to_paste == before


def test_a_prompt_is_shown_before_it_is_recorded(workspace, page):
    project, recorded = workspace("a", plugins=[page]), []

    def show(view):
        if view.prompt:
            recorded.append(any(view.prompt.ticket in path.read_text() for path in project.root.glob("steps/*/*.md")))
            assert len(project.harness().journal.entries("sent")) == recorded[-1]

    page.show = show
    work(project, page, iter(())).expect(130)
    assert (recorded[0], recorded[-1]) == (False, True)
