"""`dwch rewind`."""

import pytest

from support import block, check_command, develop, file

NO_WRONG_WAY = check_command(
    "direction", "import sys; text = open('a.py').read(); print(text); sys.exit('wrong' in text.lower())"
)


def start(dwch_project, *tasks):
    project = dwch_project()
    project.run("init").expect(0)
    project.write({".harness/config.toml": NO_WRONG_WAY})
    project.commit()
    develop(project, *tasks).run("next").expect(0)
    project.apply("A sound first step.\n" + file("a.py", "x = 1\n")).expect(0)
    project.run("checkpoint", "create", "good").expect(0)
    return project


def test_three_wrong_turns_are_dropped_and_the_task_is_finished(dwch_project):
    project = start(dwch_project, "a")
    old_chat = project.harness().chat
    for number in range(3):
        project.apply("A WRONG idea.\n" + file("a.py", f"x = {number}  # WRONG\n")).expect(0)
        project.run("verify").expect(1)
    project.run("say", "Keep going the WRONG way").expect(0)
    project.write({"stray.txt": "made since"})

    project.run("rewind", "good", "--files", "--yes").expect(0)
    assert "WRONG" not in project.clipboard
    for text in ("Current task: a", "A sound first step.", "touched afterwards: a.py.", "afterwards: direction."):
        assert text in project.clipboard
    assert project.read("a.py") == "x = 1\n"
    assert not (project.root / "stray.txt").exists()
    assert project.harness().chat != old_chat
    assert len(project.harness().journal.entries("reply", chat=old_chat)) == 4

    project.apply(file("a.py", "x = 2\n")).expect(0)
    project.run("verify").expect(0)
    project.run("done").expect(0)
    assert project.git("show", "HEAD:a.py") == "x = 2\n"


def test_without_files_only_the_conversation_goes_back(dwch_project):
    project = start(dwch_project, "a")
    project.apply("Second thoughts.\n" + file("a.py", "x = 'WRONG'\n")).expect(0)
    project.run("verify").expect(1)
    project.run("rewind", "good").expect(0)
    assert "Second thoughts" not in project.clipboard
    assert "verify FAILED" not in project.clipboard
    assert project.read("a.py") == "x = 'WRONG'\n"


def test_it_reopens_a_committed_task_without_rewriting_history(dwch_project):
    project = start(dwch_project, "a", "b")
    for command in ("verify", "done", "next"):
        project.run(command).expect(0)
    head = project.git("rev-parse", "HEAD")
    project.run("rewind", "good", "--files", "--yes").expect(0, "still there")
    assert "Current task: a" in project.clipboard
    assert project.git("rev-parse", "HEAD") == head
    project.apply(file("a.py", "x = 2\n")).expect(0)
    for command in ("verify", "done"):
        project.run(command).expect(0)


def test_a_declined_restore_opens_no_chat(dwch_project):
    project = start(dwch_project, "a")
    project.write({"a.py": "x = 2\n"})
    chat = project.harness().chat
    project.run("rewind", "good", "--files", answers=["n"]).expect(1)
    assert (project.harness().chat, project.read("a.py")) == (chat, "x = 2\n")


@pytest.mark.parametrize(("label", "present"), [("before-apply", False), ("auto-turn", True)])
def test_automatic_checkpoints_mark_either_side_of_a_reply(dwch_project, label, present):
    project = start(dwch_project, "a")
    project.run("rewind", label, "--files", "--yes").expect(0)
    assert ("A sound first step." in project.clipboard) == (project.root / "a.py").exists() == present


def test_a_second_rewind_keeps_what_the_first_carried_over(dwch_project):
    project = start(dwch_project, "a")
    project.run("rewind", "good").expect(0)
    project.apply("A second step.\n" + file("a.py", "x = 2\n")).expect(0)
    project.run("rewind", "auto-turn").expect(0)
    assert project.clipboard.index("A sound first step.") < project.clipboard.index("A second step.")


def test_a_long_conversation_keeps_its_end_within_the_budget(dwch_project):
    project = start(dwch_project, "a")
    project.apply("Many words here.\n" * 3000 + "The last word.\n" + file("a.py", "x = 2\n")).expect(0)
    (project.home / "config.toml").write_text("[bootstrap]\nmax_tokens = 4000\n")
    project.run("rewind", "auto-turn").expect(0)
    assert project.harness().journal.entries("sent")[-1].data["tokens"] <= 4000
    assert "The last word." in project.clipboard
    assert "A sound first step." not in project.clipboard


def test_a_closed_phase_can_still_be_discussed(dwch_project):
    project = start(dwch_project, "a")
    for command in ("verify", "done"):
        project.run(command).expect(0)
    project.run("rewind", "good").expect(0, "has no task")
    assert "A sound first step." in project.clipboard


def test_a_model_can_suggest_it(dwch_project):
    project = start(dwch_project, "a")
    chat = project.harness().chat
    project.apply(block("CALL", "rewind good\n"), "--yes").expect(0)
    assert project.harness().chat != chat
    assert "\n## Current task: a" in project.clipboard
