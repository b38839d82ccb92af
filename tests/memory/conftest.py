import pytest

from dwch.hookspecs import Brief, Prompt
from dwch.testing import ScriptedChat


@pytest.fixture
def project(dwch_project):
    return dwch_project({".harness/config.toml": "", "README.md": "# Shop\n"})


@pytest.fixture
def bootstrap(project):
    """Sends a bootstrap, and gives the message."""

    def send(*sections, new_chat=True, **brief):
        prompt = Prompt(sections, brief=Brief(**brief), new_chat=new_chat)
        return project.harness().send(prompt, ScriptedChat())[0]

    return send
