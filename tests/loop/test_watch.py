import pytest

from checks.helpers import config, python, suite
from dwch.hookspecs.events import Verified
from loop.chatting import committed, reply_to, replying, solution, ticket_line
from support import block, edit, file, plan

CONTRACT = "<!-- section: contract -->"


def chats(project):
    return len(project.harness().journal.entries("chat.opened"))


def test_a_plan_is_frozen_and_carried_out_in_one_chat(workspace, attend):
    project, prompts = workspace(), []
    project.run("start", "Build it").expect(0)
    replies = [file(".harness/plan.toml", plan("a", "b")), solution("a"), solution("b")]
    result = attend(project, replying(project, *replies, prompts=prompts), answers=["y"])
    result.expect(0, "Freeze this plan", "1 of 2 done", "a.py +1 -0", "✓ tests", "of 100,000 tokens", "now: Paste")
    assert committed(project) == ["planning", "a", "b"]
    assert [CONTRACT in prompt for prompt in prompts] == [True, False, False]
    assert chats(project) == 1
    assert project.harness().journal.entries("phase.opened")[-1].data["goal"] == "Build it"
    assert "\x1b" not in result.stderr
    assert project.git("status", "--porcelain") == ""
    attend(project, ()).expect(0, "finished")


def test_a_plan_is_not_frozen_unasked(workspace, attend):
    project = workspace()
    project.run("start", "Build it").expect(0)
    attend(project, replying(project, file(".harness/plan.toml", plan("a")))).expect(1, "not frozen", "--yes")
    assert committed(project) == []
    attend(project, replying(project, solution("a")), "watch", "--yes").expect(0)
    assert committed(project) == ["planning", "a"]


@pytest.mark.parametrize(
    "files, tally",
    [({}, "untested"), (suite(), "partial"), (config(python("tests", "print('1 passed')")), "verified")],
)
def test_the_last_line_says_how_much_a_pass_was_worth(dwch_project, attend, files, tally):
    project = dwch_project({"a.py": "x = 0\n"} | files)
    attend(project, replying(project, solution("a")), "ask", "Set x", "a.py", "--watch").expect(0, f": 1 {tally}")


def test_an_edit_between_the_checks_and_the_commit_is_not_committed(dwch_project, attend):
    class Editor:
        def dwch_observe(self, harness, entry):
            if entry.kind == Verified.kind:
                (harness.root / "a.py").write_bytes(b"x = 2\n")

    project = dwch_project({"a.py": "x = 0\n"}, plugins=[Editor()])
    attend(project, replying(project, solution("a")), "ask", "Set x", "a.py", "--watch").expect(2, "changed since")
    assert project.git("show", "HEAD:a.py") == "x = 0\n"


def test_ask_watch_makes_one_commit(dwch_project, attend):
    project = dwch_project({"a.py": "x = 0\n"})
    attend(project, replying(project, solution("a")), "ask", "Set x", "a.py", "--watch").expect(0, "Open a new chat")
    assert project.git("log", "--format=%s").splitlines() == ["Set x", "by hand"]


def test_with_no_phase_it_says_what_to_do(workspace, attend):
    attend(workspace(), ()).expect(2, "dwch start")


def test_calls_change_no_task_state(workspace, attend):
    project, prompts = workspace("a"), []
    state = project.read(".harness/state.toml")
    attend(project, replying(project, block("CALL", "read notes.txt\n"), prompts=prompts)).expect(130, "the answers")
    assert "the answer is 42" in prompts[1]
    assert project.read(".harness/state.toml") == state


def test_a_reply_that_changes_nothing_does_not_end_the_watch(workspace, attend):
    project, prompts = workspace("a"), []
    same = file("notes.txt", "the answer is 42\n")
    attend(project, replying(project, same, solution("a"), prompts=prompts)).expect(0)
    assert "changed no file" in prompts[1]


@pytest.mark.parametrize(
    "rest", ["", "````\nNew file `b.py`:\n```python\nx = 1\n```\n", "````\n### Delete notes.txt\nIt is old.\n"]
)
def test_a_reply_that_is_not_whole_is_committed_only_with_its_rest(workspace, attend, rest):
    project = workspace()

    def person():
        project.clipboard = f"````text\n{ticket_line(project.clipboard)}\n{solution('a')}{rest}"
        yield
        assert not (project.root / "a.py").exists()
        paste_back = project.clipboard
        for answer in ("I am not sure.\n", solution("b")):
            project.clipboard = reply_to(paste_back, answer)
            yield

    attend(project, person(), "ask", "Write both", "--watch", "--yes").expect(0, "still kept")
    assert project.git("show", "--format=", "--name-only", "--", "*.py").split() == ["a.py", "b.py"]


def test_a_file_in_a_plain_fence_is_asked_for_as_a_block(workspace, attend):
    project, prompts = workspace("a"), []
    plain = "Here is a.py:\n```python\nx = 1\n```\n"
    attend(project, replying(project, plain, solution("a"), prompts=prompts)).expect(0, "Here is a.py")
    assert "code fence for a.py" in prompts[1]


def test_the_sound_blocks_of_a_cut_off_reply_need_not_be_sent_again(workspace, attend):
    project = workspace()

    def person():
        project.clipboard = f"{ticket_line(project.clipboard)}\n{solution('a')}<<<FILE:b.py>>>\nx ="
        yield
        assert not (project.root / "a.py").exists()
        yield from replying(project, block("CALL", "read notes.txt\n"), solution("b"))

    attend(project, person(), "ask", "Write both", "--watch").expect(0)
    assert project.git("show", "--format=", "--name-only", "--", "*.py").split() == ["a.py", "b.py"]


def test_answers_ride_along_with_the_next_task(workspace, attend):
    project, prompts = workspace("a", "b"), []
    attend(project, replying(project, solution("a") + block("CALL", "grep answer notes.txt\n"), prompts=prompts))
    assert "the answer is 42" in prompts[1]
    assert "Write b" in prompts[1]


def test_the_third_failure_in_a_row_hands_over_to_a_new_chat(workspace, attend):
    project, prompts = workspace("a"), []
    tries = [solution("a", f"x = {n}  # BUG\n") for n in range(4)]
    attend(project, replying(project, *tries, solution("a"), prompts=prompts)).expect(0, "3 failures in a row")
    assert [CONTRACT in prompt for prompt in prompts] == [True, False, False, True, False]
    assert all("found a BUG" in prompt for prompt in prompts[1:])
    assert "x = 2  # BUG" in prompts[3]


def test_a_full_chat_hands_over_with_the_answers(workspace, attend):
    project, prompts = workspace("a", settings="[chat]\nmax_tokens = 8000\n"), []
    wordy = "Let me think. " * 2500 + "\n" + block("CALL", "grep answer notes.txt\n")
    attend(project, replying(project, wordy, solution("a"), prompts=prompts)).expect(0, "nearly full")
    assert CONTRACT in prompts[1]
    assert "the answer is 42" in prompts[1]
    assert chats(project) == 2


def test_it_follows_a_task_that_was_finished_by_hand(workspace, attend):
    project = workspace("a", "b")

    def person():
        project.apply(solution("a")).expect(0)
        project.clipboard = ""
        project.run("verify").expect(0)
        project.run("done").expect(0)
        yield from range(4)
        yield from replying(project, solution("b"))

    attend(project, person()).expect(0)
    assert committed(project) == ["a", "b"]


def test_it_stops_on_another_branch_and_the_reply_is_not_lost(workspace, attend):
    project = workspace("a")

    def person():
        project.git("switch", "--quiet", "--create", "other")
        yield from replying(project, solution("a"))

    attend(project, person()).expect(2, "main", "other")
    assert not (project.root / "a.py").exists()
    project.git("switch", "--quiet", "main")
    attend(project, ()).expect(0)


def test_review_shows_the_diff_and_waits(workspace, attend):
    project = workspace("a")
    attend(project, replying(project, solution("a")), "watch", "--review", answers=["n"]).expect(1, "+x = 1")
    assert committed(project) == []
    attend(project, (), "watch", "--review", answers=["y"]).expect(0, "+x = 1")
    assert committed(project) == ["a"]


def test_what_a_script_wrote_is_shown_as_changed(workspace, attend):
    project = workspace("a")
    reply = solution("a") + block("RUN", "echo x > lock.txt\n")
    attend(project, replying(project, reply), answers=["y"]).expect(0, "a.py +1 -0", "lock.txt +1 -0")


def test_yes_approves_no_script(workspace, attend):
    project = workspace("a")
    attend(project, replying(project, block("RUN", "echo x > ran.txt\n")), "watch", "--yes").expect(130)
    assert not (project.root / "ran.txt").exists()
    assert "did not run" in project.clipboard


def test_with_no_clipboard_and_no_terminal_it_does_not_wait_for_ever(workspace, attend):
    project = workspace("a")
    project.env["DWCH_CLIPBOARD"] = "none"
    attend(project, ()).expect(2, "DWCH_CLIPBOARD is none", "--from-file")


@pytest.mark.parametrize("ids", ["a", "ab"])
def test_a_plan_correction_leads_on_to_a_new_plan(workspace, attend, ids):
    project, prompts = workspace(*ids), []
    correction = file(".harness/deviations/a.toml", '[[deviation]]\ntype = "plan-correction"\nreason = "It takes c"\n')
    replies = [correction, file(".harness/plan.toml", plan("c", version=2)), solution("c")]
    attend(project, replying(project, *replies, prompts=prompts), "watch", "--yes").expect(0)
    assert "It takes c" in prompts[1]
    assert committed(project) == ["planning", "c"]


def test_planning_goes_on_until_there_is_a_plan(workspace, attend):
    project, prompts = workspace(), []
    project.run("start", "Build it").expect(0)
    replies = [file("design.md", "# Design\n"), file(".harness/plan.toml", plan("a")), solution("a")]
    attend(project, replying(project, *replies, prompts=prompts), "watch", "--yes").expect(0)
    assert "Send .harness/plan.toml" in prompts[1]
    assert committed(project) == ["planning", "a"]
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("refused", "words", "lands"),
    [
        (file("node_modules/x.js", "x\n"), "Then that file is not needed.\n", True),
        (file("node_modules/x.js", "x\n"), "Where else can it go?\n", False),
        (edit("notes.txt", "no such line\n", "x\n"), "I need to see that file.\n", False),
    ],
)
def test_kept_blocks_land_alone_once_the_model_gives_up_a_forbidden_path(workspace, attend, refused, words, lands):
    project = workspace("a")
    attend(project, replying(project, solution("a") + refused, words)).expect(0 if lands else 130, words.strip())
    assert (project.root / "a.py").exists() == lands
    assert committed(project) == (["a"] if lands else [])


def test_a_watched_question_ends_with_its_answer_and_a_review_waits(workspace, attend):
    project = workspace()
    answering = replying(project, "Because of the cache.\n")
    attend(project, answering, "ask", "-q", "Why?", "--watch").expect(0, "Because of the cache.", "--continue")
    asking = ("ask", "Drop the cache", "--continue", "--review")
    attend(project, replying(project, solution("a")), *asking, answers=["n"]).expect(1, "+x = 1", "same chat")
    attend(project, iter(()), "watch", answers=["y"]).expect(0, 'Commit "Drop the cache"?')
    assert project.git("log", "-1", "--format=%s") == "Drop the cache\n"


def test_the_first_goal_takes_the_arguments_of_ask(workspace, attend):
    project = workspace()
    project.write({"notes.txt": "the answer is 43\n"})
    attend(project, (), "watch", "Finish it", "--nope").expect(2, "No such option")
    attend(project, (), "watch", "--diff", "Finish it", "notes.txt", "--run", "git status").expect(130)
    assert all(text in project.clipboard for text in ("+the answer is 43", "`git status`", "\nFinish it\n"))


def test_words_can_be_watched(workspace, attend):
    project = workspace("a")
    project.run("next").expect(0)
    attend(project, replying(project, solution("a")), "say", "Keep it short", "--watch").expect(0)
    assert committed(project) == ["a"]
