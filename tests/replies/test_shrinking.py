import pytest

from dwch.builtin_plugins.replies.guards import shrinking
from dwch.hookspecs import Question, Refusal
from dwch.testing import ScriptedChat
from support import edit, file


def jobs(*numbers):
    return "".join(f"def job{n}(data):\n    total = sum(data) + {n}\n    return total * {n}\n\n" for n in numbers)


def sections(*names):
    return "".join(f"## {name}\n\nAbout {name}.\nMore of {name}.\n\n" for name in names)


def verdicts(resolved):
    assert not resolved.faults
    return list(shrinking.judge(resolved.harness, resolved.change))


SEVEN, IGNORED = jobs(*range(7)), "*.pyc\nbuild/\ndata/\n"
STEPS = "".join(f"Turn the knob number {n}.\n" for n in range(30))
GO = "package m\n\nfunc A() {\n\tstart()\n}\n\nfunc B() {\n\tstop()\n}\n"


@pytest.mark.parametrize(
    ("path", "old", "new", "what"),
    [
        ("a.py", SEVEN, jobs(3), "most of its content"),
        ("a.py", SEVEN, "", "most of its content"),
        (".gitignore", IGNORED, ".coverage\n", "most of its content"),
        ("a.py", jobs(*range(40)), jobs(*range(33)), "7 of its definitions"),
        ("a.py", jobs(1, 2), jobs(1), "1 of its definitions"),
        ("a.py", f"{SEVEN}job6([])\n", f"{jobs(*range(6))}job6([])\n", "1 of its definitions"),
        ("a.md", sections(*"abcde"), sections(*"abc"), "2 of its sections"),
        ("a.py", SEVEN, jobs(*range(6)) + "def job6(data):\n    pass\n", "the body of 1"),
        ("a.py", SEVEN, jobs(*range(6)) + 'def job6(data):\n    """One\n    job."""\n    pass\n', "the body of 1"),
        ("a.go", GO, GO.replace("stop()", 'panic("not implemented")'), "the body of 1"),
        ("a.go", GO, GO.replace("\n\tstop()\n", ""), "the body of 1"),
        ("a.md", STEPS, STEPS[: STEPS.index("Turn the knob number 22")] + "Loput ennallaan.\n", "one short new line"),
    ],
)
def test_a_file_that_may_be_only_a_part_is_a_question(resolve, path, old, new, what):
    (verdict,) = verdicts(resolve(file(path, new), {path: old}))
    assert isinstance(verdict, Question) and what in verdict.reason


@pytest.mark.parametrize(
    "reply",
    [
        file("a.py", jobs(*range(6))),
        file("a.py", SEVEN.replace("job", "task")),
        file("a.py", SEVEN + "class Idle:\n    def job1(self):\n        pass\n"),
        file("a.py", "import b\n") + file("b.py", SEVEN),
        file("a.py", jobs(*range(6))) + "I removed `job6`. The rest of the file is unchanged.\n",
        file("a.py", SEVEN.replace("    total = sum(data) + 3\n", "")) + "Everything else stays the same.\n",
        edit("a.py", jobs(*range(6)), ""),
    ],
    ids=["one of seven", "renamed", "a new stub", "moved", "it says so", "one line", "an edit"],
)
def test_an_ordinary_removal_passes(resolve, reply):
    assert not verdicts(resolve(reply, {"a.py": SEVEN}))


@pytest.mark.parametrize(
    ("path", "old", "new", "prose"),
    [
        ("a.py", SEVEN, jobs(*range(6)), "The remaining functions are unchanged, so I left them out."),
        ("a.py", SEVEN, jobs(3), "只显示修改的函数。"),
        (".gitignore", "a\nb\n", "c\nd\n", "Append this to .gitignore."),
        (".gitignore", "a\nb\n", "c\nd\n", "Add these lines to `.gitignore`."),
        ("a.py", SEVEN, jobs(*range(6)), "其余函数已省略。"),
    ],
)
def test_a_file_that_the_reply_calls_a_part_is_refused(resolve, path, old, new, prose):
    assert list(map(type, verdicts(resolve(file(path, new) + prose, {path: old})))) == [Refusal]


@pytest.mark.parametrize("prose", ["The rest of the file is unchanged.", "其余代码保持不变。"])
def test_a_lost_definition_is_doubted_if_the_reply_says_that_the_rest_stays(resolve, prose):
    assert list(map(type, verdicts(resolve(file("a.py", jobs(*range(6))) + prose, {"a.py": SEVEN})))) == [Question]


@pytest.mark.parametrize(("goal", "code"), [("Remove job2 and job3", 0), ("Call job2 and job3", 1), ("Remove job1", 1)])
def test_the_goal_may_ask_for_a_removal(dwch_project, goal, code):
    project = dwch_project({"a.py": jobs(1, 2, 3)})
    project.run("-p", "no:relevant-files", "ask", goal, "a.py").expect(0)
    project.apply(file("a.py", jobs(1))).expect(code)


@pytest.mark.parametrize(
    "prose",
    [
        "I removed the unused helper. Everything else is unchanged.",
        "已删除未使用的旧函数，其余代码保持不变。",
        "I left out the unused helper, and kept only the relevant ones. If `data` is omitted, the call fails.",
        "Add this to your notes: 省略参数时只显示总数，日志追加到文件。",
    ],
)
def test_ordinary_words_do_not_say_that_a_part_is_shown(resolve, prose):
    assert not verdicts(resolve(file("a.py", jobs(*range(6))) + prose, {"a.py": SEVEN}))


SETTINGS = "".join(f"SETTING_{n} = {n}\n" for n in range(20))
DOCUMENTED = "".join(f"// F{n} works.\n// It is old.\nfunc F{n}() {{\n\tstep{n}()\n}}\n\n" for n in range(3))


@pytest.mark.parametrize(
    ("path", "old", "new", "code"),
    [
        ("a.py", SETTINGS + jobs(1), "SETTING_3 = 5\n", 1),
        ("a.py", "def job1():\n" + "    step()\n" * 50 + SETTINGS, "SETTING_3 = 5\n", 1),
        ("a.py", SETTINGS + jobs(1), SETTINGS, 0),
        ("a.go", "package m\n\n" + DOCUMENTED, "package m\n", 0),
        ("a.md", "# Tool\n" + sections("job1", "job2"), "# Tool\n", 0),
    ],
)
def test_the_goal_excuses_only_the_lines_of_what_it_names(dwch_project, path, old, new, code):
    project = dwch_project({path: old})
    project.run("-p", "no:relevant-files", "ask", "请删除job1、job2、F0、F1和F2", path).expect(0)
    project.apply(file(path, new)).expect(code)


@pytest.mark.parametrize(("kept", "asked"), [(SETTINGS, False), ("", True)])
def test_only_a_conflict_may_go_when_it_is_resolved(resolve, kept, asked):
    old = f"{SETTINGS}<<<<<<< HEAD\n{SEVEN}=======\n{jobs(8)}>>>>>>> other\n"
    assert bool(verdicts(resolve(file("a.py", kept + jobs(8)), {"a.py": old}))) == asked


def test_a_model_that_is_told_can_confirm_what_it_called_a_part(dwch_project):
    reply = file("a.py", jobs(*range(6))) + "Only the relevant functions are included"
    chat = ScriptedChat(f"{reply}.\n", f"{reply}, as the last one is dead.\n")
    project = dwch_project({"a.py": SEVEN}, plugins=[chat])
    project.run("-p", "no:relevant-files", "ask", "Change it", "a.py").expect(0)
    project.run("model", "authorize", "scripted/chat").expect(0)
    project.run("run", "--provider", "scripted", "--model", "chat", "--yes").expect(0)
    assert "shows a part of a.py" in chat.prompts[1]
    assert project.read("a.py") == jobs(*range(6))


def test_yes_in_a_loop_leaves_the_doubt_to_the_model(dwch_project):
    reply = file("a.py", jobs(3))
    chat = ScriptedChat(reply, "The others are dead code.\n" + reply)
    project = dwch_project({"a.py": SEVEN}, plugins=[chat])
    project.run("-p", "no:relevant-files", "ask", "Change it", "a.py").expect(0)
    project.run("model", "authorize", "scripted/chat").expect(0)
    project.run("run", "--provider", "scripted", "--model", "chat", "--yes").expect(0)
    assert "a.py would lose most of its content" in chat.prompts[1]
    assert project.read("a.py") == jobs(3)
