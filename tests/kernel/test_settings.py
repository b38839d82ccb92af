import json

import pytest

from dwch.hookspecs import Setting

SIZE = Setting("toy.size", int, 1, "")
POWER = Setting("toy.power", bool, False, "", user_only=True)
CAP = Setting("toy.cap", int, 10, "", tighten=min)


class Toy:
    def dwch_settings(self):
        return [SIZE, POWER, CAP]


def make(dwch_project, project_file, user_file=""):
    project = dwch_project({".harness/config.toml": project_file}, plugins=[Toy()])
    (project.home / "config.toml").write_text(user_file.replace("ROOT", json.dumps(str(project.root))))
    return project


@pytest.mark.parametrize(
    ("project_file", "user_file", "size"),
    [
        ("", "", 1),
        ("", "toy.size = 2", 2),
        ("toy.size = 3", "toy.size = 2", 3),
        ("toy.size = 3", "[projects.ROOT.toy]\nsize = 4", 4),
        ("toy.size = 3", '[projects."/elsewhere".toy]\nsize = 4', 3),
        ("\ufeff# é\r\n[toy]\r\nsize = 5\r\n", "", 5),
        ("[toy]\r\nsize = 6\r\n".encode("utf-16"), "", 6),
    ],
)
def test_later_places_win(dwch_project, project_file, user_file, size):
    assert make(dwch_project, project_file, user_file).harness().setting(SIZE) == size


def test_a_committed_file_can_only_tighten(dwch_project):
    project = make(dwch_project, "[toy]\npower = true\ncap = 99")
    assert (project.harness().setting(POWER), project.harness().setting(CAP)) == (False, 10)
    project.run("status").expect(0, "toy.power is ignored", "toy.cap is ignored")
    project.write({".harness/config.toml": "toy.cap = 3"})
    assert project.harness().setting(CAP) == 3


@pytest.mark.parametrize(
    ("text", "suggestion"),
    [
        ("[bootstrap]\nmax_token = 5", "bootstrap.max_tokens"),
        ("[botstrap]\nmax_tokens = 5", "bootstrap.max_tokens"),
        ('[[verify.commands]]\ncommand = ["true"]\nrequird = false', "required"),
    ],
)
def test_a_misspelt_key_gets_a_suggestion(dwch_project, text, suggestion):
    make(dwch_project, text).run("status").expect(0, f"did you mean '{suggestion}'")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[bootstrap]\nmax_tokens = "many"', "bootstrap.max_tokens"),
        ("[bootstrap]\nmax_tokens = true", "bootstrap.max_tokens"),
        ('[context]\nessential = "AGENTS.md"', "context.essential"),
        ('[[verify.commands]]\ncommand = "pytest -q"', "command"),
        ('[paths]\nsteps = "../out"', "paths.steps"),
        ('[harness]\nversion = "2.0.0"', "upgrade dwch"),
        ("bootstrap = 5", "must be a table"),
        ("[[", "not valid TOML"),
        (b"# caf\xe9", "not UTF-8"),
    ],
)
def test_a_faulty_file_is_named(dwch_project, text, cause):
    project = make(dwch_project, text)
    project.run("status").expect(2, ".harness/config.toml", cause)
    project.run("log").expect(0)
