import pytest

from models.server import ScriptedServer


@pytest.fixture
def server():
    with ScriptedServer() as server:
        yield server
