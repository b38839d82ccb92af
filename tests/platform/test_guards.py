"""Guards fail closed; settings and events reach a plugin."""

import sys
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

from dwch.hookspecs import ChangeReview, Command, ModelGate, Outcome, PathPolicy, Refusal, Setting

REPLY = "<<<FILE:a.py>>>\nx = 1\n<<<END>>>\n"


def crash(*_):
    raise RuntimeError("oops")


def asked(dwch_project, **hooks):
    project = dwch_project()
    project.run("ask", "write a.py").expect(0)
    project.plugins.append(SimpleNamespace(**hooks))
    return project


@pytest.mark.parametrize(
    "hook, records, cause",
    [
        ("dwch_path_policies", [PathPolicy("guard", crash)], "oops"),
        (
            "dwch_path_policies",
            [PathPolicy("a", lambda *_: None), PathPolicy("b", lambda *_: Refusal("never"))],
            "never",
        ),
        ("dwch_change_reviews", [ChangeReview("guard", crash)], "oops"),
    ],
)
def test_a_guard_that_raises_or_refuses_stops_the_write(dwch_project, hook, records, cause):
    project = asked(dwch_project, **{hook: lambda: records})
    project.apply(REPLY, "--force", "--yes").expect(1, cause)
    assert not (project.root / "a.py").exists()


@pytest.mark.parametrize("hook", ["dwch_path_policies", "dwch_change_reviews"])
def test_a_guard_that_cannot_be_provided_stops_the_write(dwch_project, hook):
    project = asked(dwch_project, **{hook: lambda: crash()})
    project.apply(REPLY).expect(2, "oops", "-p no:")
    assert not (project.root / "a.py").exists()


def test_a_gate_that_raises_lets_nothing_out(dwch_project):
    project = asked(dwch_project, dwch_model_gates=lambda: [ModelGate("guard", crash)])
    project.clipboard = ""
    assert project.run("next").expect(1, "oops").stdout == project.clipboard == ""


def test_an_observer_sees_the_lifecycle_and_cannot_stop_it(dwch_project):
    kinds = []
    project = asked(dwch_project, dwch_observe=lambda entry: kinds.append(entry.kind) or crash())
    project.apply(REPLY).expect(0, "oops")
    project.run("verify").expect(0)
    project.run("done").expect(0)
    assert {"reply", "change", "verify", "commit", "phase.closed"} <= set(kinds)


def test_an_observer_cannot_end_the_run(dwch_project):
    project = asked(dwch_project, dwch_observe=lambda: sys.exit(0))
    project.apply(REPLY).expect(0, "it called exit()")
    assert project.read("a.py") == "x = 1\n"


@dataclass(frozen=True)
class Limits:
    lines: int = 100


@pytest.mark.parametrize(
    "text, code, shown",
    [
        ("", 0, "Limits(lines=100)"),
        ("[mine.limits]\nlines = 5", 0, "Limits(lines=5)"),
        ("[mine.limits]\nlnes = 5", 0, "did you mean 'lines'"),
        ('"mine.limits" = {lines = 5}', 0, """unknown key '"mine.limits".lines'"""),
        ("[mine.limits]\nlines = 'many'", 2, "mine.limits"),
    ],
)
def test_a_plugin_declares_its_typed_table(dwch_project, text, code, shown):
    setting = Setting("mine.limits", Limits, Limits(), "")
    command = Command("show", "", lambda harness: Outcome(repr(harness.setting(setting))))
    plugin = SimpleNamespace(dwch_settings=lambda: [setting], dwch_commands=lambda: [command])
    dwch_project({".harness/config.toml": text}, plugins=[plugin]).run("show").expect(code, shown)
