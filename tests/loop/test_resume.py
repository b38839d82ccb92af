from itertools import count

import pytest

from loop.chatting import committed, reply_to, replying, solution
from support import block, file, plan


class Interrupter:
    """Presses Ctrl-C just after the journal's n-th entry."""

    def __init__(self):
        self.left = -1

    def dwch_observe(self):
        self.left -= 1
        if self.left == 0:
            raise KeyboardInterrupt


def model(project):
    """Answers whatever is on the clipboard, so it does not matter where the loop takes up."""
    for _ in range(20):
        prompt = project.clipboard
        if "found a BUG" in prompt:
            text = solution("a")
        elif "the answer is 42" in prompt and "Write a" not in prompt:
            text = solution("a", "x = 0  # BUG\n")
        elif "Write a" in prompt:
            text = block("CALL", "grep answer notes.txt\n")
        else:
            text = file(".harness/plan.toml", plan("a"))
        project.clipboard = reply_to(prompt, text)
        yield


@pytest.mark.parametrize("stride", [1, 2, 3])
def test_ctrl_c_after_any_event_loses_nothing(workspace, attend, stride):
    """Each run gets a little further than the one before, and the strides make them stop at different events."""
    interrupter = Interrupter()
    project = workspace(plugins=[interrupter])
    project.run("start", "Build it").expect(0)
    journal = project.harness().journal
    interrupter.left, before = stride, None
    for run in count():
        result = attend(project, model(project), "watch", "--yes")
        if result.code != 130:
            break
        assert run < 60
        progress = len(journal.entries("sent", "change", "commit"))
        allowance = stride if progress != before else allowance + 1  # noqa: F821
        interrupter.left, before = allowance, progress
    result.expect(0)
    assert run > 4
    assert committed(project) == ["planning", "a"]
    assert project.read("a.py") == "x = 1\n"
    assert project.git("status", "--porcelain") == ""


def test_the_prompt_is_offered_again_with_the_same_ticket(workspace, attend):
    project = workspace("a")
    project.run("next").expect(0)
    prompt, project.clipboard = project.clipboard, "something else"
    attend(project, ()).expect(130)
    assert project.clipboard == prompt


def test_a_reply_that_is_already_waiting_is_taken(workspace, attend):
    project = workspace("a")
    project.run("next").expect(0)
    project.clipboard = reply_to(project.clipboard, solution("a"))
    attend(project, ()).expect(0)
    assert committed(project) == ["a"]


def test_a_prompt_whose_file_was_deleted_is_made_again(workspace, attend):
    project = workspace("a")
    project.run("next").expect(0)
    project.clipboard = ""
    for saved in project.root.glob("steps/prompts/*"):
        saved.unlink()
    attend(project, replying(project, solution("a"))).expect(0)
