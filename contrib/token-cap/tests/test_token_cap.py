import pytest

from dwch.hookspecs import Prompt, RefusedError, Section
from dwch.testing import ScriptedChat

PROMPT = Prompt((Section("question", "What is two and two?"),))


@pytest.fixture
def project(dwch_project):
    project = dwch_project(plugins=[ScriptedChat()])
    project.run("model", "authorize", "scripted/chat").expect(0)
    (project.home / "config.toml").write_text("[token_cap]\ndaily = 1000\n")
    return project


def spend(project, tokens):
    project.harness().journal.add("usage", model="scripted/chat", uncached=tokens - 10, cache_read=4, output=6)


def send(project, model="scripted/chat"):
    harness = project.harness()
    return harness.send(PROMPT, harness.connect(model))[1].delivered


def test_requests_stop_at_the_cap_but_a_web_chat_goes_on(project):
    spend(project, 500)
    assert send(project)
    spend(project, 500)
    with pytest.raises(RefusedError, match=r"cap of 1,000 tokens \(1,000 spent\)"):
        send(project)
    assert len(project.plugins[0].prompts) == 1
    assert send(project, "web")


def test_earlier_days_do_not_count(project):
    spend(project, 5000)
    (journal,) = (project.root / ".git/dwch/journal").glob("*.jsonl")
    journal.write_bytes(journal.read_bytes().replace(b'"at":"2', b'"at":"1'))
    assert send(project)


def test_a_committed_file_cannot_raise_the_cap(project):
    project.write({".harness/config.toml": "[token_cap]\ndaily = 9000\n"})
    spend(project, 1000)
    with pytest.raises(RefusedError, match="cap of 1,000"):
        send(project)
