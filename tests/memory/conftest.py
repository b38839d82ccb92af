import pytest

from dwch.hookspecs import Brief, Prompt


@pytest.fixture
def project(dwch_project):
    return dwch_project({".harness/config.toml": "", "README.md": "# Shop\n"})


@pytest.fixture
def bootstrap(project):
    """Sends a bootstrap, and gives the message."""

    def send(*sections, new_chat=True, **brief):
        prompt = Prompt(sections, brief=Brief(**brief), new_chat=new_chat)
        harness = project.harness()
        return harness.send(prompt, harness.connect())[0]

    return send
