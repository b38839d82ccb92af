import pytest

from dwch.hookspecs import Category, Change, Command, FileChange, FileState, Origin, Outcome, Question
from support import file

CHANGE = file("src/a.txt", "new\n")
DELETE = "<<<DELETE:docs/d.txt>>>\n<<<END>>>\n"


class Formatter:
    def dwch_commands(self):
        return [Command("reformat", "Rewrite a file.", self.reformat, Category.REQUEST)]

    @staticmethod
    def reformat(harness):
        (harness.root / "src/a.txt").write_bytes(b"formatted\n")
        return Outcome("done")


def test_one_diff_and_one_question_for_a_whole_reply(project, start, audited):
    start()
    reply = CHANGE + file("src/b.txt", "more\n") + DELETE
    project.apply(reply).expect(1, "not approved")
    shown = project.apply(reply, answers=["n"]).expect(1, "+new", "+more", "--- a/docs/d.txt").stderr
    assert shown.count("[y/N]") == 1
    assert project.git("status", "--porcelain") == ""
    project.apply(reply, answers=["y"]).expect(0)
    decisions = [(each["granted"], each["by"]) for each in audited("approval")]
    assert decisions == [(False, "no terminal"), (False, "person"), (True, "person")]


def test_a_reply_cannot_hide_or_forge_a_line(project, start):
    start()
    content = "\x1b[2K\x1b[1Ahidden\n[conceal]seen[/conceal]\n+++ b/other.txt\nabc\u202edef\x08\x85\n"
    shown = project.apply(file("src/b.txt", content), answers=["n"]).stderr
    assert not set(shown) & set("\x1b\u202e\x08\x85")
    assert "+[conceal]seen[/conceal]\n" in shown and "\n+++ b/other.txt" not in shown


@pytest.mark.parametrize(
    ("user", "committed", "flags", "code"),
    [
        ("allow", None, [], 0),
        ("deny", None, ["--yes"], 1),
        ("ask", "allow", [], 1),
        ("allow", "ask", [], 1),
        ("deny", "ask", ["--yes"], 1),
        ("ask", "deny", ["--yes"], 1),
    ],
)
def test_the_stricter_mode_wins(project, start, configure, user, committed, flags, code):
    start()
    configure(f'approval_mode = "{user}"')
    if committed:
        configure(f'approval_mode = "{committed}"', committed=True)
    project.apply(CHANGE, *flags).expect(code)
    assert project.read("src/a.txt") == ("old\n" if code else "new\n")


def test_deny_also_stops_a_models_scripts_and_restores(project, start, configure, as_model):
    configure('approval_mode = "deny"')
    project.run("safe", "checkpoint", "early").expect(0)
    project.apply(CHANGE).expect(0)  # there is no contract yet
    start()
    project.apply("<<<RUN>>>\ngit tag ran\n<<<END>>>\n", "--yes").expect(1, "'deny'")
    assert "'deny'" in as_model("safe", "verify", "git tag ran", yes=True).error
    assert "'deny'" in as_model("safe", "restore", "early", yes=True).error
    assert project.git("tag") == "" and project.read("src/a.txt") == "new\n"


def test_approve_names_the_kinds_to_ask_about(project, start):
    start("--approve", "delete")
    project.apply(CHANGE).expect(0)
    project.apply(DELETE).expect(1, "not approved")


def test_a_mutating_tool_is_asked_about_and_checkpointed(project, start, configure):
    project.plugins.append(Formatter())
    configure('mutating_tools = ["reformat"]', committed=True)
    start()
    project.apply("<<<CALL>>>\ngrep reformat\n<<<END>>>\n").expect(0)
    project.apply('<<<CALL>>>\ndwch re"form"at\n<<<END>>>\n').expect(1, "not approved")
    project.apply("<<<CALL>>>\nreformat\n<<<END>>>\n", answers=["y"]).expect(0, "CALL reformat")
    assert project.read("src/a.txt") == "formatted\n"
    project.run("safe", "restore", "before-tool", "--yes").expect(0)
    assert project.read("src/a.txt") == "old\n"


def test_an_executor_is_held_to_the_paths_and_asked_about_at_the_merge(project, start, tmp_path):
    start("--allow", "src/", "--approve", "DELETE")
    harness = project.harness()

    def verdicts(harness, path, origin):
        return [type(each) for each in harness.review(Change((FileChange(path, None, FileState(b"")),), origin))]

    assert verdicts(harness.derive(root=tmp_path), "src/b.txt", Origin.REPLY) == []
    assert verdicts(harness.derive(root=tmp_path), "b.txt", Origin.REPLY) not in ([], [Question])
    assert verdicts(harness, "src/b.txt", Origin.EXECUTOR) == [Question]
