"""What `ask` takes, and the text that it makes."""

import pytest
from markdown_it import MarkdownIt

from dwch.hookspecs import AskRequest, Workflow
from support import block, edit, file

BIG = "".join(f"def f{n}():\n    return {n}\n\n\n" for n in range(400))
FILES = {"big.py": BIG, "ui/a.css": "a { top: 17px }\n", "a.txt": "first words\n", "b.txt": "second words\n"}


@pytest.fixture
def project(dwch_project):
    return dwch_project(FILES)


def finish(project, reply):
    project.apply(reply).expect(0)
    project.run("verify").expect(0)
    project.run("done").expect(0)


@pytest.mark.parametrize(
    ("argument", "wanted", "row"),
    [
        ("big.py::f200", "return 200\n", "big.py  lines 801-802"),
        ("big.py:5-6", "return 1\n", "big.py  lines 5-6"),
        ("big.py:1597-", "return 399\n", "big.py  lines 1597-1600"),
        ("ui/*.css", "17px", "whole     ui/a.css"),
    ],
)
def test_only_what_is_named(project, argument, wanted, row):
    project.run("ask", "Tidy f390", "--only", argument).expect(0, row)
    assert wanted in project.clipboard and "return 390\n" not in project.clipboard


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("big.py::f2000", "did you mean 'f200'"),
        ("big.py::", "names no symbol"),
        ("big.py:9000-9001", "it has 1600 in all"),
        ("css/a.css", "did you mean ui/a.css"),
        ("*.css", "**/*.css"),
        ("set:none", "no saved set"),
    ],
)
def test_a_bad_argument_opens_no_task(project, argument, cause):
    project.run("ask", "Tidy", argument).expect(2, cause)
    assert project.harness().get(Workflow).phase() is None


def test_the_choices_last_and_a_symbol_is_found_again(project):
    project.run("ask", "Tidy f390", "--only", "--budget", "3000", "../big.py::f200", cwd="ui").expect(0)
    project.write({"big.py": "import os\n" * 50 + BIG})
    project.run("next").expect(0, "big.py  lines 851-852", "of 3,000 tokens")
    assert "return 390\n" not in project.clipboard


def test_a_range_of_a_withheld_file_names_it_and_a_glob_does_not(dwch_project):
    project = dwch_project({".aiignore": "kept.txt\n", "kept.txt": "one\ntwo words\n", "b.txt": "b\n"})
    project.run("ask", "Look", "--question", "*.txt").expect(0, "withheld unless you name each one: kept.txt")
    assert "two words" not in project.clipboard
    project.run("ask", "Look", "kept.txt:2").expect(0)
    assert "two words" in project.clipboard


@pytest.mark.parametrize("command", [["ask"], ["ask", "--question"]])
def test_the_task_stands_last_and_asks_for_its_language(project, command):
    project.run(*command, "让 f3 返回零", "big.py").expect(0)
    assert "让 f3 返回零" in project.clipboard[-520:] and "in the language of their words" in project.clipboard[-520:]


def test_a_goal_to_plan_stands_last_too(project):
    project.run("init").expect(0)
    project.run("start", "A peculiar counter").expect(0)
    project.run("next", "--say", "and keep it small").expect(0)
    assert "and keep it small" in project.clipboard[-520:].partition("A peculiar counter")[2]


def test_code_and_markers_stand_in_fences(dwch_project):
    project = dwch_project({"m.py": "class A:\n    def __eq__(s, o): ...\n", "r.md": "````\n__text__\n````\n"})
    project.run("ask", "Tidy", "m.py", "r.md").expect(0)
    prompts = [project.clipboard]
    project.apply(block("CALL", "read m.py:2-2 r.md\ngrep __\n")).expect(0)
    for prompt in (*prompts, project.clipboard):
        prose = "\n".join(token.content for token in MarkdownIt().parse(prompt) if token.type != "fence")
        assert "__eq__" in prompt and "__text__" in prompt
        assert [text for text in ("__eq__", "__text__", "<<<END>>>\n") if text in prose] == []


def test_the_next_goal_gets_only_what_the_chat_lacks(project):
    project.run("ask", "Change a", "--only", "a.txt", "big.py:1-40").expect(0)
    chat = project.harness().chat
    finish(project, edit("a.txt", "first words\n", "other words\n"))
    project.run("ask", "Change a", "--continue", "--only", "a.txt", "b.txt", "big.py::f3").expect(0, "the same chat")
    assert project.harness().chat == chat
    assert "second words" in project.clipboard and "Change a" in project.clipboard
    assert [text for text in ("other words", "return 3", "How to answer") if text in project.clipboard] == []
    finish(project, file("a.txt", "last words\n"))


def test_a_prompt_that_was_never_answered_does_not_count(project):
    project.run("ask", "Never pasted", "--only", "a.txt").expect(0)
    project.run("abandon", "--yes").expect(0)
    project.run("ask", "Change a", "--continue", "--only", "a.txt").expect(0, "no chat to continue", "a new chat")
    finish(project, file("a.txt", "two\n"))
    for _ in range(2):
        project.run("ask", "Change b", "--continue", "--only", "b.txt").expect(0, "the same chat")
        assert "second words" in project.clipboard
        project.run("abandon", "--yes").expect(0)


def test_a_chat_without_room_is_not_continued(dwch_project):
    project = dwch_project({**FILES, ".harness/config.toml": "chat.max_tokens = 2500"})
    project.run("ask", "Change a", "--only", "a.txt").expect(0)
    finish(project, "A long answer. " * 100 + "\n" + file("a.txt", "two\n"))
    project.run("ask", "Change b", "--continue").expect(0, "nearly full", "a new chat")
    assert "How to answer" in project.clipboard


def test_a_question_can_follow_the_last(project):
    first = project.run("ask", "--question", "Why?", "--only", "a.txt", "--json").json
    second = project.run("ask", "--question", "--continue", "And b?", "--only", "a.txt", "b.txt", "--json").json
    assert first["chat"] == second["chat"]
    assert "second words" in project.clipboard and "first words" not in project.clipboard


def test_the_service_takes_a_request_or_a_plain_goal(project):
    workflow = project.harness().get(Workflow)
    assert workflow.question("Why?", ["a.txt"]).paste.brief.paths == ("a.txt",)
    brief = workflow.ask(AskRequest("Tidy", ("big.py::f1",), only=True, budget=5000), ["b.txt"]).paste.brief
    assert (brief.paths, brief.parts, brief.only, brief.budget) == (("b.txt",), (("big.py", (5, 6)),), True, 5000)


def test_the_person_learns_that_a_file_in_the_goal_is_withheld(dwch_project):
    project = dwch_project({".gitignore": "local.cfg\n.env\n", "a.py": ""})
    project.write({"local.cfg": "port = 5000\n", ".env": "A=1\n"})
    said = project.run("ask", "把local.cfg的端口写进 a.py, not into .env.").expect(0).stderr
    assert said.count("is withheld") == said.count("dwch context add local.cfg") == 1
    assert "5000" not in project.clipboard
    project.run("context", "add", "local.cfg").expect(0)
    assert "port = 5000" in project.clipboard
