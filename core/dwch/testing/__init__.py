"""A pytest kit for plugin authors. Installing dwch makes the `dwch_project` fixture available."""

from dwch.testing.chat import ScriptedChat
from dwch.testing.project import Project, Result

__all__ = ["Project", "Result", "ScriptedChat"]
