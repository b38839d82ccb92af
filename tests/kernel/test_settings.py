import json
import os

import pytest

from dwch.hookspecs import DwchError, Setting
from dwch.hookspecs.toml import MAX_TOML_BYTES
from systems import needs_pipes, needs_symlinks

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
        pytest.param("a = " + "[" * 3000 + "]" * 3000, "32", id="deep"),
        pytest.param("#" * (MAX_TOML_BYTES + 1), "over the limit", id="large"),
        pytest.param(f"plugins.disable = {['a'] * 201}", "at most 200", id="many names"),
        (b"# caf\xe9", "not UTF-8"),
    ],
)
def test_a_faulty_file_is_named(dwch_project, text, cause):
    project = make(dwch_project, text)
    project.run("status").expect(2, "config.toml", cause)
    project.run("log").expect(0)


def test_a_committed_value_that_changes_nothing_gets_no_warning(dwch_project):
    assert "ignored" not in make(dwch_project, "[toy]\npower = false\ncap = 10").run("status").expect(0).stderr


def test_a_flood_of_unknown_keys_gets_few_warnings(dwch_project):
    project = make(dwch_project, "".join(f"key{number} = 1\n" for number in range(5000)))
    assert project.run("status").expect(0, "'key0'", "more keys").stderr.count("unknown key") == 20


def test_a_table_for_a_folder_that_cannot_exist_is_passed_over(dwch_project):
    project = make(dwch_project, "", '[projects."~nobody-at-all/x".toy]\nsize = 4\n[projects."a\\u0000".toy]')
    assert project.harness().setting(SIZE) == 1


@pytest.mark.parametrize("own", [False, True])
@pytest.mark.parametrize(
    "make_file",
    [
        pytest.param(lambda path: path.symlink_to("/dev/zero"), marks=needs_symlinks),
        pytest.param(lambda path: os.mkfifo(path), marks=needs_pipes),
        os.mkdir,
    ],
)
def test_settings_must_be_a_regular_file(dwch_project, own, make_file):
    project = dwch_project({".harness/notes.md": ""})
    make_file((project.home if own else project.root / ".harness") / "config.toml")
    project.run("check", "compile").expect(2, "config.toml is")


@needs_symlinks
@pytest.mark.parametrize(("link", "target"), [(".harness/config.toml", "../open/config.toml"), (".harness", "open")])
def test_a_symlink_cannot_put_the_settings_where_a_reply_can_write(dwch_project, link, target):
    project = dwch_project({"open/config.toml": ""})
    (project.root / link).parent.mkdir(exist_ok=True)
    (project.root / link).symlink_to(target)
    project.run("status").expect(2, ".harness/config.toml is a symlink")


@needs_symlinks
def test_the_users_own_file_may_be_a_symlink(dwch_project, tmp_path):
    project = dwch_project(plugins=[Toy()])
    (tmp_path / "dotfile").write_text("toy.size = 7")
    (project.home / "config.toml").symlink_to(tmp_path / "dotfile")
    assert project.harness().setting(SIZE) == 7


def test_a_loop_checks_the_settings_again_after_an_edit(dwch_project):
    project = make(dwch_project, "toy.size = 2")
    harness = project.harness()
    assert harness.setting(SIZE) == harness.refreshed().setting(SIZE) == 2
    project.write({".harness/config.toml": 'toy.size = 2\ntoy.cap = "many"'})
    with pytest.raises(DwchError, match=r"toy\.cap"):
        harness.refreshed().setting(SIZE)
