"""One loop for goal after goal: questions, reviews by hunk, commands, and a second loop beside it."""

import codecs
from contextlib import closing
from functools import partial
from types import SimpleNamespace

import pytest

from dwch.builtin_plugins.loop.peers import Peers
from dwch.builtin_plugins.loop.reviewing.diffs import divide, taking_out
from dwch.hookspecs import AskRequest, Change, DwchError, FileChange, FileState, Origin, Preparation, Task
from dwch.hookspecs.front_end import Control, Decision, Goal, Invoke, LoopState, Remark, Review
from loop.chatting import solution
from loop.page import work
from support import file, plan
from workflow.helpers import hook

LINES = "".join(f"line_{n} = {n}\n" for n in range(30))


def goal(text, *paths, question=False, **options):
    return Goal(AskRequest(text, paths, same_chat=True, **options), question)


def subjects(project, count):
    return project.git("log", f"-{count}", "--format=%s").splitlines()


def test_a_question_becomes_a_change_and_the_next_goal_stays_in_its_chat(workspace, page):
    project = workspace(plugins=[page])

    def person():
        assert page.view.state is LoopState.AWAITING_GOAL
        yield goal("Is the answer right?", "notes.txt", question=True)
        chat, answer = project.harness().chat, page.reply(file("notes.txt", "the answer is 43\n"))
        yield page.reply("It is off by one.\n")
        assert page.view.state is LoopState.AWAITING_GOAL
        assert [note.text for note in page.view.notes if note.style == "prose"] == ["It is off by one."]
        yield answer
        assert "no task is open" in page.view.approval.question
        yield page.decide(True)
        assert page.view.diff.closed
        yield goal("A slip of the keys")
        yield goal("Set x")
        assert "same chat" in page.view.now
        assert "slip" not in page.view.to_paste.text
        yield page.reply(solution("a"))
        assert project.harness().chat == chat
        yield Review(diff_id=page.view.diff.id, drop_files=("a.py",))
        yield page.decide(True)
        assert not (project.root / "a.py").exists()

    work(project, page, person(), "--goals").expect(0)
    assert subjects(project, 3) == [
        "Take back a part of the last change to a.py",
        "Set x",
        "Follow up: Is the answer right?",
    ]
    assert "off by one" in project.run("recall", "off by").stdout


def test_a_refused_reply_is_taken_again_once_the_contract_is_wider(workspace, page):
    project = workspace(plugins=[page])
    project.run("safe", "start", "Notes", "--allow", "notes.txt", "--approve", "DELETE").expect(0)

    def person():
        yield goal("Set x")
        reply = page.reply(file("notes.txt", "x is set\n") + solution("a"))
        yield reply
        assert "outside the contract" in page.view.to_paste.text
        yield Invoke(("safe", "widen", "a.py"))
        yield reply
        assert page.view.diff.closed
        yield Invoke(("start", "Plan the rest"))
        assert not page.view.diff
        assert "next task" not in page.view.now
        yield Invoke(("abandon", "--yes"))

    work(project, page, person(), "--goals").expect(0)
    assert {"a.py", "notes.txt"} <= set(project.git("show", "--format=", "--name-only", ":/Set x").split())


def test_a_dropped_hunk_is_verified_again_and_the_chat_is_told(workspace, page):
    project = workspace(settings='[commit]\nmode = "review"\n', plugins=[page])
    project.write({"a.py": LINES + "# BUG\n"})
    project.commit()

    def person():
        yield goal("Mend it", "a.py")
        yield page.reply(file("a.py", "first = 1\n" + LINES) + solution("b"))
        shown = page.view.diff
        added, mended = shown.files[0].hunks
        yield Review(diff_id=shown.id, drop_hunks=(mended.id,), drop_files=("b.py",))
        assert project.read("a.py") == "first = 1\n" + LINES + "# BUG\n"
        assert all(each in page.view.to_paste.text for each in ("found a BUG", "on purpose", "b.py no longer exists"))
        yield Review(diff_id=shown.id, drop_hunks=(added.id,))
        assert "changed since" in page.view.error
        yield Invoke(("undo",))
        assert (page.view.state, page.view.diff.id) == (LoopState.AWAITING_REVIEW, shown.id)
        yield Review(diff_id=shown.id, remarks=(Remark("a.py", 1, "Call it zeroth"),))
        assert "In a.py, line 1:\n> first = 1\n\nCall it zeroth" in page.view.to_paste.text
        yield Control.VERIFY
        project.write({"b.py": "x = 1  # BUG\n"})
        yield page.decide(True)
        assert not page.view.checks[-1].ok

    work(project, page, person(), "--goals").expect(130)
    assert subjects(project, 1) != ["Mend it"]


def test_an_error_ends_nothing_and_an_open_task_can_be_paused_for_a_goal(workspace, page):
    project = workspace(plugins=[page])

    def person():
        page.wants_review = True
        yield goal("Set x", "missing.py")
        assert "missing.py" in page.view.error
        yield goal("Set x")
        yield page.reply(solution("a"))
        yield page.decide(False)
        assert page.view.state is LoopState.AWAITING_REVIEW
        yield goal("Urgent")
        yield Decision(page.view.approval.id, True, "pause")
        assert not (project.root / "a.py").exists()
        yield page.reply(solution("b"))
        yield page.decide(True)
        yield Invoke(("resume",))
        yield Control.VERIFY
        yield page.decide(True)

    work(project, page, person(), "--goals").expect(0)
    assert subjects(project, 2) == ["Set x", "Urgent"]


def test_a_waiting_loop_follows_a_new_rule_and_a_rewind(workspace, page):
    project = workspace(plugins=[page])

    def person():
        yield goal("Set x")
        project.run("rule", "add", "Name things in Latin").expect(0)
        yield Control.STATE_CHANGED
        assert "in Latin" in page.view.to_paste.text
        project.run("checkpoint", "create", "before").expect(0)
        yield page.reply(solution("a", "x = 1  # BUG\n"))
        project.run("rewind", "before", "--files", "--yes").expect(0)
        rewound, project.clipboard = project.clipboard, "my-password"
        yield Control.STATE_CHANGED
        assert (page.view.to_paste.text, page.view.diff) == (rewound, None)
        assert "new chat" in page.view.now
        yield page.reply(solution("a"))

    work(project, page, person(), "--goals").expect(0)
    assert subjects(project, 1) == ["Set x"]


def test_a_loop_that_wants_reviews_holds_the_commit_of_another(workspace, page):
    project = workspace("a", plugins=[page])

    def person():
        with closing(Peers(project.harness(), lambda: True)) as other:
            with other.turn(pytest.fail):
                pass
            reply = page.reply(solution("a"))
            yield reply
            approval = page.view.approval
            yield reply  # as when both loops have seen it on the clipboard
            assert page.view.approval == approval
            yield page.decide(True)

    work(project, page, person()).expect(0)
    assert len(project.harness().journal.entries("reply")) == 1


@pytest.mark.parametrize(
    ("encoding", "newline", "start"),
    [("utf-8", "\n", b""), ("gbk", "\r\n", b""), ("utf-16-le", "\r\n", codecs.BOM_UTF16_LE)],
)
def test_the_rest_of_a_file_keeps_its_bytes_when_a_hunk_is_dropped(dwch_project, encoding, newline, start):
    def state(first, last):
        return FileState(start + f"# 说明\n{first}\n{LINES}{last}".replace("\n", newline).encode(encoding))

    change = Change(
        (FileChange("a.py", state("a = 1", "z = '旧'"), state("a = 2\nb = 3", "z = '新'\n")),), Origin.REPLY
    )
    diff = divide(dwch_project({}).harness(), Task(id="a", title="A"), change)
    first, last = (hunk.id for hunk in diff.files[0].hunks)
    assert taking_out(change, diff, (), [first])[0].after == state("a = 1", "z = '新'\n")
    assert taking_out(change, diff, (), [last])[0].after == state("a = 2\nb = 3", "z = '旧'")


def test_a_refused_reply_is_taken_again_after_a_restart_and_a_rollback_clears_the_view(workspace, page):
    project, replies = workspace(plugins=[page]), []
    project.run("safe", "start", "Notes", "--allow", "notes.txt", "--approve", "DELETE").expect(0)

    def before():
        yield goal("Set x")
        replies.append(page.reply(solution("a")))
        yield replies[0]

    def after():
        yield replies[0]
        assert subjects(project, 1) == ["Set x"] and page.view.diff.closed
        yield Invoke(("rollback", "--yes"))
        assert not page.view.diff and not page.view.checks

    work(project, page, before(), "--goals").expect(130)
    project.run("safe", "stop").expect(0)
    work(project, page, after(), "--goals").expect(0)


def test_the_view_shows_a_hook_that_refuses_and_a_plan_that_cannot_start(workspace, page):
    project = workspace(plugins=[page])

    def person():
        yield goal("Set x")
        hook(project, "raise SystemExit('no tabs')")
        yield page.reply(solution("a"))
        assert [(check.name, check.ok) for check in page.view.checks] == [("git-hook", False)]
        hook(project, "")
        yield Control.VERIFY
        yield Invoke(("plan", "Write b"))
        project.write({"notes.txt": "mine\n"})
        yield page.reply(file(".harness/plan.toml", plan("b")))
        yield page.decide(True)
        assert page.view.now == "Deal with the error, then verify to go on."
        project.git("checkout", "notes.txt")
        yield Control.VERIFY
        assert page.view.task.id == "b"

    work(project, page, person(), "--goals").expect(130)


def test_a_restart_asks_for_the_review_and_does_not_offer_a_mended_failure(workspace, page):
    project = workspace(settings='[commit]\nmode = "review"\n', plugins=[page])

    def before():
        yield goal("Set x")
        yield page.reply(solution("a", "x = 1  # BUG\n"))
        project.write({"a.py": "x = 1\n"})
        yield Control.VERIFY

    work(project, page, before(), "--goals").expect(130)
    work(project, page, iter(()), "--goals").expect(130)
    assert page.view.now == 'Commit "Set x"?'


def test_preparations_run_while_the_loop_waits_and_a_faulty_one_stops_nothing(workspace, page):
    ran = []

    def fail():
        raise DwchError("not now")

    def dwch_preparations():
        return [
            Preparation("refused", "goal", fail, order=1),
            Preparation("faulty", "goal", lambda: 1 / 0, order=2),
            *(Preparation(before, before, partial(ran.append, before), order=900) for before in ("goal", "reply")),
        ]

    project = workspace(plugins=[page, SimpleNamespace(dwch_preparations=dwch_preparations)])

    def idle_until(expected):
        while ran != expected:
            assert len(ran) < len(expected)
            yield None

    def person():
        yield from idle_until(["goal"])
        (warning,) = (note.text for note in page.view.notes if "preparation" in note.text)
        assert "'faulty'" in warning and "division by zero" in warning
        yield goal("Set x")
        yield from idle_until(["goal", "reply"])
        yield page.reply(solution("a"))
        yield from idle_until(["goal", "reply", "goal"])
        project.write({"late.py": "def saved_meanwhile():\n    return 41\n"})
        yield goal("Change saved_meanwhile")
        assert "return 41" in page.view.to_paste.text
        yield page.reply(solution("b"))

    work(project, page, person(), "--goals").expect(0)
    assert subjects(project, 2) == ["Change saved_meanwhile", "Set x"]
