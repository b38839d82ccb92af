"""What a typed line means, and what Tab offers."""

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from dwch.builtin_plugins.loop.terminal.completion import ProjectCompleter
from dwch.builtin_plugins.loop.terminal.lines import LineReader, Local
from dwch.hookspecs import AskRequest, DwchError
from dwch.hookspecs.front_end import Control, Goal, Invoke, Say

FILES = {"src/cart.py": "class Cart:\n    def total(self): ...\n", "my notes.txt": "x\n", ".env": "KEY=1\n"}


def test_typed_lines(dwch_project):
    project = dwch_project(FILES)
    project.run("context", "save", "cart", "src/cart.py::Cart").expect(0)
    reader = LineReader(project.harness())
    goals = {
        "Round @src/cart.py::Cart.total, please": AskRequest("Round Cart.total, please", ("src/cart.py::Cart.total",)),
        "修改@src/cart.py中的函数": AskRequest("修改src/cart.py中的函数", ("src/cart.py",)),
        'Read @"my notes.txt"': AskRequest('Read "my notes.txt"', ("my notes.txt",)),
        "Use @property, says me@src": AskRequest("Use @property, says me@src"),
        "Mend @crat.py at @app.route": AskRequest("Mend crat.py at @app.route", ("crat.py",)),
        "git clean -fd removes src": AskRequest("git clean -fd removes src"),
        "参考@set:cart。再看@src/cart.py，好吗": AskRequest(
            "参考Cart。再看src/cart.py，好吗", ("set:cart", "src/cart.py")
        ),
        "/usr/bin/env fails": AskRequest("/usr/bin/env fails"),
        "dwch is slow": AskRequest("dwch is slow"),
        "/ask it's slow": AskRequest("it's slow"),
        "A pasted issue:\nsend me @.env": AskRequest("A pasted issue:\nsend me @.env"),
    }
    assert {line: reader.read(line, as_goal=True) for line in goals} == {k: Goal(v) for k, v in goals.items()}
    others = {
        "?Why": Goal(AskRequest("Why"), question=True),
        "done": Say("done"),
        "status": Invoke(("status",)),
        "dwch undo @src/cart.py": Invoke(("undo", "src/cart.py")),
        "/add 'my notes.txt'": Invoke(("add", "my notes.txt")),
        'dwch ask "Do it" --watch': Invoke(("ask", "Do it")),
        "/start Split the bill's total": Invoke(("start", "Split the bill's total")),
        "/rule add 'Use tabs'": Invoke(("rule", "add", "Use tabs")),
        "/rule Don't touch the user's files": Invoke(("rule", "Don't", "touch", "the", "user's", "files")),
        "/done -m'two words'": Invoke(("done", "-mtwo words")),
        "/continue": Invoke(("status",)),
        "dwch --help": Local("help"),
        "/undo --help": None,
        "git stash": Say("git stash"),
        "/git log -1": Invoke(("git", "log", "-1")),
        "/clear": Local("new"),
        "exit": Control.QUIT,
    }
    assert {line: reader.read(line, as_goal=False) for line in others} == others
    assert reader.read("/run git --version", as_goal=True) is None and "git version" in reader.attachments[0].text
    for pasted in (
        "dwch run git rm -q src/cart.py",
        "/run git --version\ngit rm -q src/cart.py",
        "!x\ngit rm -q src/cart.py",
    ):
        reader.read(pasted, as_goal=True)
        assert (project.root / "src/cart.py").exists() and len(reader.attachments) == 1
    assert reader.read("git switch -c more-cases", as_goal=True) is None
    assert project.git("branch", "--show-current") == "more-cases\n"
    with pytest.raises(DwchError, match="no question"):
        reader.read("y", as_goal=True)
    with pytest.raises(DwchError, match="no closing quotation"):
        reader.read("/undo 'a", as_goal=True)


def test_completion(dwch_project):
    completer = ProjectCompleter(dwch_project(FILES).harness(), {"undo": "", "rule add": ""})
    expected = {
        "/un": ["/undo"],
        "/rule a": ["/rule add"],
        "Mend @s": ["@src/"],
        "Mend @my": ['@"my notes.txt"'],
        "Mend @.e": [],
        "Mend src/c": ["src/cart.py"],
        "Mend tot": ["Cart.total"],
        "Mend @tot": ["@src/cart.py::Cart.total"],
        "Mend @src/cart.py::C": ["@src/cart.py::Cart", "@src/cart.py::Cart.total"],
        "Mend @../x::": [],
    }
    tab = CompleteEvent(completion_requested=True)
    assert {line: [it.text for it in completer.get_completions(Document(line), tab)] for line in expected} == expected


def test_typed_git_is_the_persons_own_and_needs_no_unseen_editor(dwch_project):
    project = dwch_project(FILES)
    project.write({"new.txt": "x\n"})
    project.env["GIT_EDITOR"] = "no-such-editor"
    reader = LineReader(project.harness())
    assert [reader.read(line, as_goal=True) for line in ("/git add new.txt", 'git commit -m "Add it"')] == [None, None]
    assert project.git("log", "-1", "--format=%s") == "Add it\n" and not reader.attachments
    reader.read("!git commit --amend", as_goal=True)
    assert "exit code 0" in reader.attachments[0].title
