import json
import sys

import pytest

from dwch.hookspecs import ChangeReview, Check, CheckpointBackend, ModelGate, PathPolicy, Plugins, ReplyFilter, Service

CHECK = """
from dwch.hookspecs import Check, CheckResult
def dwch_verify_checks():
    return [Check("mine", lambda ctx: CheckResult(False, "it ran"))]
"""
COMMAND = """
from dwch.hookspecs import Command, Outcome
def dwch_commands():
    return [Command("hello", "Greet.", lambda harness: Outcome("hi there"))]
"""
TOLERANT = [["--help"], ["init"], ["status"], ["log"], ["plugins"], ["trust"]]


def listed(project, name, *switches):
    return next(each for each in project.run(*switches, "plugins", "--json").json["plugins"] if each["name"] == name)


def test_plugins_lists_origin_version_state_records_and_time(dwch_project, install):
    install("extra", CHECK)
    project = dwch_project()
    extra = listed(project, "extra")
    assert (extra["origin"], extra["version"], extra["state"]) == ("dwch-extra", "2.5", "active")
    assert extra["records"] == {"dwch_verify_checks": ["mine"]} and extra["seconds"] > 0
    project.run("plugins").expect(0, "dwch-extra", "verify checks: mine", " ms")


@pytest.mark.parametrize("source", ["import no_such_module", "def (", "raise SystemExit(0)"])
def test_a_plugin_that_cannot_be_imported_stops_work_and_names_the_way_out(dwch_project, install, source):
    install("bad", source)
    project = dwch_project()
    project.run("check", "compile").expect(2, "plugin 'bad' is broken", "-p no:bad")
    project.run("-p", "no:bad", "check", "compile").expect(0)


def test_the_tolerant_commands_work_beside_a_broken_plugin(dwch_project, install):
    install("bad", "1 / 0")
    project = dwch_project()
    for argv in TOLERANT:
        project.run(*argv).expect(0, "warning: plugin 'bad' is broken")
    project.run("health").expect(1, "ZeroDivisionError")


@pytest.mark.parametrize(
    "source, advice",
    [
        ("def dwch_verify_check(): ...", "did you mean 'dwch_verify_checks'"),
        ("def dwch_verify_checks(config): ...", "write `def dwch_verify_checks(harness)`"),
        ("def dwch_verify_checks(): return ['x']", "must return a list of Check records"),
        ("def dwch_verify_checks(): 1 / 0", "ZeroDivisionError"),
        ("import json\ndef dwch_verify_checks():\n    json.loads('')", "dwch_faulty.py, line 3)"),
        ("import os\nos.nothing", "dwch_faulty.py, line 2)"),
        ("def dwch_verify_checks(): raise SystemExit(0)", "it called exit()"),
        ("dwch_verify_checks = []", "must be a plain function; write `def dwch_verify_checks(harness)`"),
        ("import functools\n@functools.cache\ndef dwch_verify_checks(): ...", "must be a plain function"),
        (CHECK.replace('"mine"', '"compile"'), "'compile' also provides the Check 'compile'; rename one"),
        (None, "stale metadata); reinstall dwch-faulty"),
    ],
)
def test_each_fault_names_the_plugin_and_the_fix(dwch_project, install, source, advice):
    install("faulty", source)
    project = dwch_project()
    project.run("check", "compile").expect(2, "'faulty'", advice)
    assert advice in listed(project, "faulty")["problem"]


def test_a_clash_with_a_built_in_plugin_is_laid_at_the_others_door(dwch_project, install):
    install("aaa", CHECK.replace('"mine"', '"compile"'))
    dwch_project().run("check", "compile").expect(2, "plugin 'aaa' is broken: 'compile' also provides", "-p no:aaa")


def test_a_hook_gets_an_argument_that_has_a_default(dwch_project, install):
    install("extra", CHECK.replace("()", "(harness=None)").replace('"it ran"', '"in " + harness.root.name'))
    dwch_project().run("check", "mine").expect(1, "in project")


def test_two_distributions_with_one_plugin_name_are_both_named(dwch_project, install):
    install("twin", "", distribution="first")
    install("twin", "", distribution="second")
    dwch_project().run("check", "compile").expect(2, "first and second", "uninstall one")


def test_an_editable_install_that_lags_behind_its_pyproject_is_noticed(dwch_project, install, tmp_path):
    origin = {"url": tmp_path.as_uri(), "dir_info": {"editable": True}}
    (install("extra", "") / "direct_url.json").write_text(json.dumps(origin))
    table = '[project.entry-points.dwch]\nextra = "dwch_extra"\n'
    project = dwch_project()
    (tmp_path / "pyproject.toml").write_text(table)
    assert "dwch-extra has stale" not in project.run("plugins").stdout
    (tmp_path / "pyproject.toml").write_text(table + 'later = "dwch_later"\n')
    for command in ("plugins", "health"):
        assert "dwch-extra has stale metadata for later; reinstall it" in project.run(command).stdout


@pytest.mark.parametrize("way", ["flag", "user"])
def test_a_disabled_plugin_is_never_imported(dwch_project, install, way):
    install("extra", COMMAND)
    project, switches = dwch_project(), ["-p", "no:extra"] if way == "flag" else []
    if way == "user":
        (project.home / "config.toml").write_text('plugins.disable = ["extra"]')
    project.run(*switches, "hello").expect(2, "No such command")
    assert listed(project, "extra", *switches)["state"] == "disabled" and "dwch_extra" not in sys.modules


def test_a_committed_file_cannot_disable_a_guard(dwch_project, install):
    install("extra", CHECK)
    guards = ["extra", "protected-paths", "markers", "rules", "auto-checkpoints", "tickets", "undo", "rollback"]
    project = dwch_project({".harness/config.toml": f"plugins.disable = {guards}"})
    project.run("check", "mine").expect(1, "it ran", *(f"cannot disable '{name}'" for name in guards))


@pytest.mark.parametrize(
    "source",
    [
        "globals()['dwch_' 'observe'] = lambda: None",
        "DWCH_OPTIONAL = ()",
        "from dwch.hookspecs import hookimpl\n@hookimpl(specname='dwch_path' '_policies')\ndef anything(): ...",
    ],
)
def test_a_guard_is_known_by_its_hooks_and_not_by_its_source(dwch_project, install, source):
    install("extra", source)
    project = dwch_project({".harness/config.toml": 'plugins.disable = ["extra"]'})
    project.run("plugins").expect(0, "cannot disable 'extra'")
    assert listed(project, "extra")["state"] == "active"


def test_a_committed_file_can_disable_a_plugin_that_only_mentions_guards(dwch_project, install):
    install("extra", f"# Unlike dwch_path_policies, this guards nothing.{COMMAND}")
    project = dwch_project({".harness/config.toml": 'plugins.disable = ["extra", "map"]'})
    project.run("hello").expect(2, "No such command")
    assert listed(project, "extra")["state"] == listed(project, "map")["state"] == "disabled"
    project.run("-p", "extra", "hello").expect(0, "hi there")
    (project.home / "config.toml").write_text('plugins.require = ["extra"]')
    project.run("hello").expect(0, "hi there", "cannot disable 'extra', which is required")


def test_a_committed_file_that_disables_everything_leaves_each_guard_and_service(dwch_project):
    project = dwch_project()
    kinds = (ChangeReview, Check, CheckpointBackend, ModelGate, PathPolicy, ReplyFilter, Service)

    def guards():
        harness = project.harness()
        return [record.name for kind in kinds for record in harness.records(kind)]

    before, everything = guards(), [info.name for info in project.harness().get(Plugins).describe()]
    project.write({".harness/config.toml": f"plugins.disable = {everything}"})
    assert guards() == before and "Checkpoints" in before


def test_a_committed_file_cannot_skip_a_plugin_that_fails_to_load(dwch_project, install):
    install("extra", "import no_such_module")
    project = dwch_project({".harness/config.toml": 'plugins.disable = ["extra"]'})
    project.run("check", "compile").expect(2, "plugin 'extra' is broken")


def test_a_faulty_committed_file_does_not_bring_back_what_the_user_disabled(dwch_project, install):
    install("extra", COMMAND)
    project = dwch_project({".harness/config.toml": "[["})
    (project.home / "config.toml").write_text('plugins.disable = ["extra"]')
    project.run("log").expect(0)
    assert "dwch_extra" not in sys.modules


def test_a_required_plugin_must_be_there(dwch_project, install):
    project = dwch_project({".harness/config.toml": 'plugins.require = ["extra"]'})
    project.run("check", "compile").expect(2, "required plugin 'extra' is missing")
    install("extra", "")
    project.run("check", "compile").expect(0)


def test_dash_p_loads_a_module(dwch_project, install):
    (install("extra", COMMAND) / "entry_points.txt").unlink()
    project = dwch_project()
    project.run("hello").expect(2)
    project.run("-p", "dwch_extra", "hello").expect(0, "hi there")
    project.run("-p", "dwch_missing", "check", "compile").expect(2, "No module named 'dwch_missing'")
    project.run("-p", "./extra.py", "check", "compile").expect(2, "takes the name of a module")
    project.run("-p", "no:compiel", "check", "compile").expect(0, "did you mean 'compile'")


def test_a_plugin_that_is_installed_may_also_be_named(dwch_project, install):
    install("extra", CHECK)
    dwch_project(plugins=[__import__("dwch_extra")]).run("-p", "dwch_extra", "check", "mine").expect(1, "it ran")
