"""Who may be reached, and who decides."""

import subprocess
import sys

import pytest

from dwch.hookspecs import Access, Actor, RefusedError
from models.asking import ask


def allowlist(project):
    return project.root / ".git/dwch/model-allowlist.md"


def allowed(project):
    return {each["model"]: each["allowed"] for each in project.run("model", "list", "--json").json["models"]}


def configure(project, text):
    settings = project.home / "config.toml"
    settings.write_text(text + (settings.read_text() if settings.exists() else ""))


def test_an_unauthorised_model_causes_no_connection(dwch_project, server):
    project = server.serve(dwch_project(), "other")
    with pytest.raises(RefusedError, match="dwch model authorize local/coder"):
        ask(project.harness())
    assert server.connections == 0


def test_authorising_and_revoking_can_be_repeated(dwch_project, server):
    project = server.serve(dwch_project(), "org/coder:7b", "org/coder:7b")
    assert allowlist(project).read_text().count("local/org/coder:7b") == 1
    assert allowed(project) == {"web": "built in", "local/org/coder:7b": "authorised"}
    project.run("model", "revoke", "local/org/coder:7b").expect(0, "revoked")
    project.run("model", "revoke", "local/org/coder:7b").expect(0, "was not authorised")
    assert allowed(project) == {"web": "built in"}


def test_the_default_model_and_web_need_no_entry_and_stay(dwch_project, server):
    project = server.serve(dwch_project())
    configure(project, 'default_model = "local/coder"\n')
    server.script("coder", "hi")
    assert ask(project.harness()).text == "hi"
    project.run("model", "revoke", "local/coder").expect(1, "cannot be revoked")
    project.run("model", "revoke", "web").expect(1, "cannot be revoked")


def test_a_committed_file_grants_nothing(dwch_project, server):
    committed = 'default_model = "local/coder"\nallowlist_path = "list.md"\n[providers.own]\nbase_url = "http://"\n'
    project = server.serve(dwch_project({".harness/config.toml": committed, "list.md": "local/coder\n"}))
    listing = project.run("model", "list", "--json").expect(0, "is ignored").json
    assert [each["model"] for each in listing["models"]] == ["web"]
    assert "own" not in listing["providers"]


def test_a_file_written_by_hand_keeps_its_comments(dwch_project):
    project = dwch_project({"models.md": "# ours\r\n- a/one\r\n\r\na/two\r\n# a/three\r\na/one"})
    configure(project, 'allowlist_path = "models.md"\n')
    project.run("model", "authorize", "a/four").expect(0, "no provider 'a'")
    project.run("model", "revoke", "a/one").expect(0)
    assert project.read("models.md") == "# ours\n\na/two\n# a/three\n- a/four\n"
    assert "only the person" in project.harness().judge("models.md", Access.WRITE).reason


@pytest.mark.parametrize("verb", ["authorize", "revoke"])
def test_a_model_cannot_change_the_list(dwch_project, verb):
    outcome = dwch_project().harness().derive(actor=Actor.MODEL, yes=True).invoke("model", verb, "a/b")
    assert (outcome.code, outcome.error) == (1, f"only the person can use `model {verb}`")


@pytest.mark.parametrize("name", ["coder", "a/", "/b", "a/b\nc/d", "a/b c", "#a/b"])
def test_a_malformed_name_is_a_usage_error(dwch_project, name):
    project = dwch_project()
    project.run("model", "authorize", name).expect(2, "PROVIDER/MODEL")
    assert not allowlist(project).exists()


def test_a_newer_format_allows_nothing(dwch_project, server):
    project = server.serve(dwch_project(), "coder")
    allowlist(project).write_text(allowlist(project).read_text().replace("format 1", "format 2"))
    with pytest.raises(RefusedError, match="newer dwch"):
        ask(project.harness())


def test_concurrent_changes_lose_no_line(dwch_project, server):
    project = server.serve(dwch_project(), "old")
    lines = [["revoke", "local/old"], *(["authorize", f"local/m{number}"] for number in range(5))]
    running = [
        subprocess.Popen([sys.executable, "-m", "dwch", "model", *line], cwd=project.root, env=project.env)
        for line in lines
    ]
    assert [process.wait() for process in running] == [0] * len(lines)
    assert set(allowed(project)) == {"web", *(f"local/m{number}" for number in range(5))}
