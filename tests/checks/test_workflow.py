"""The checks as the everyday commands use them."""

from checks.helpers import PYTEST, config, python
from support import file


def test_an_old_failure_neither_blocks_nor_reaches_the_model(dwch_project):
    project = dwch_project({"test_old.py": "def test_old():\n    assert 'ancient' == ''\n", ".gitignore": "*.pyc"})
    project.run("init").expect(0)
    project.write(config({"name": "tests", "command": PYTEST}))
    project.run("verify", "--baseline").expect(0)
    project.run("ask", "Add a test").expect(0)
    project.apply(file("test_new.py", "def test_new():\n    assert 1 + 1 == 3\n")).expect(0)
    for command, code in (("verify", 1), ("fix", 0)):
        project.run(command).expect(code)
        assert "assert (1 + 1) == 3" in project.clipboard and "FAILED test_old" not in project.clipboard
    project.apply(file("test_new.py", "def test_new():\n    assert 1 + 1 == 2\n")).expect(0)
    project.run("verify").expect(0)
    project.run("done").expect(0)


def test_a_formatters_work_is_named_judged_and_committed(dwch_project):
    project = dwch_project()
    project.run("init").expect(0)
    project.write(config(python("format", "open('a.py', 'w').write('x = 1')")))
    project.run("ask", "Add a.py").expect(0)
    project.apply(file("a.py", "x=1\n")).expect(0)
    project.run("verify").expect(0, "the checks changed a.py")
    project.run("done").expect(0)
    assert project.git("show", "HEAD:a.py") == "x = 1"


def test_a_check_that_cannot_start_sends_the_model_nothing(dwch_project):
    project = dwch_project()
    project.run("init").expect(0)
    project.write(config({"name": "tests", "command": ["no-such-tool"]}))
    project.run("ask", "Add a.py").expect(0)
    project.apply(file("a.py", "x = 1\n")).expect(0)
    project.clipboard = ""
    project.run("verify").expect(2, "no-such-tool")
    assert project.clipboard == ""
