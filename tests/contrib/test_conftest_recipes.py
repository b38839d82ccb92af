from pathlib import Path

import pytest

RECIPES = Path(__file__).parents[2] / "contrib" / "conftests"


def file(path, text):
    return f"<<<FILE:{path}>>>\n{text}\n<<<END>>>\n"


@pytest.fixture
def asking(dwch_project):
    def make(recipe, files, place=".harness/conftest.py"):
        project = dwch_project(files)
        project.run("init", "--local").expect(0)
        project.write({place: (RECIPES / f"{recipe}.py").read_bytes()})
        project.run("trust", "--yes").expect(0)
        project.run("ask", "Do the work", *files).expect(0)
        return project

    return make


def test_frozen_migrations(asking):
    project = asking("frozen_migrations", {"apps/shop/migrations/0001.sql": "a\n"}, "apps/dwch_conftest.py")
    project.apply(file("apps/shop/migrations/0001.sql", "b")).expect(1, "frozen")
    project.apply(file("apps/shop/migrations/0002.sql", "b")).expect(0)


def test_tests_with_source(asking):
    project = asking("tests_with_source", {"src/a.txt": "a\n"})
    project.apply(file("src/a.txt", "b")).expect(0)
    project.run("verify").expect(1)
    assert "no test did" in project.clipboard
    project.apply(file("tests/a.txt", "b")).expect(0)
    project.run("verify").expect(0)


def test_ask_before_skipping_tests(asking):
    project = asking("ask_before_skipping_tests", {"a.test.js": "it.skip('old')\n"})
    project.apply(file("a.test.js", "it.skip('old')\nit('new')")).expect(0)
    project.apply(file("a.test.js", "it.skip('old')\nit.skip('new')")).expect(1, "switches off a test")


def test_hide_internal_hosts(asking):
    project = asking("hide_internal_hosts", {"hosts.txt": "db = db1.eu.corp.example\n"})
    assert "db = hidden-host.invalid" in project.clipboard
    assert "corp.example" not in project.clipboard
    project.apply(file("hosts.txt", "db = hidden-host.invalid\nport = 1")).expect(1, "hides a real name")
