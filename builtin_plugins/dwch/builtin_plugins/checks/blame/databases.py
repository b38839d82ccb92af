"""Whether the confinement may be why SQLite failed. Its message names no file, and a wrong path gives the same one."""

import sys

from dwch._support.sqlite_messages import cannot_write
from dwch.builtin_plugins.checks.packages.imports import holding
from dwch.builtin_plugins.checks.paths import CODE
from dwch.builtin_plugins.checks.suites import detection
from dwch.hookspecs import Harness, Setting, name_some

_CONFINE = "processes.confine"
# How code reaches the home folder, or a folder of the system's data. These are patterns for `git grep`.
_OUTSIDE = (
    r"expanduser|Path\.home\(\)|home_?dir\(\)|User(Config|Home)Dir|\"user\.home\"|SpecialFolder",
    r"(platform|app)dirs|get_app_dir|env-paths|dirs::|ProjectDirs|XDG_(DATA|CONFIG|STATE)_HOME",
    r"(env|ENV|environ|get|var)[[(][\"']HOME[\"']|env\.HOME([^A-Z_]|$)|\$HOME[\"'/]",
    r"[\"'`](~/[^\"'`]*\.(db|sqlite)3?[\"'`]|(sqlite[a-z0-9+]*:/*|file:)?/(var/lib|srv|opt|(home|Users)/[^/]+)/)",
)


class Databases:
    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._files: list[str] | None = None

    def doubt(self, output: str) -> str:
        """Nothing if no code of the project leads out of it."""
        if not cannot_write(output) or not self._is_confined():
            return ""
        if self._files is None:
            found = holding(detection.survey(self._harness), *_OUTSIDE)
            self._files = [path for path in found if CODE.search(path) and not path.endswith(".sh")]
        if not self._files:
            return ""
        return (
            f"SQLite cannot write a database, which may lie outside the project (see {name_some(self._files, 2)}); "
            "if it does, add its folder to processes.writable in your own settings"
        )

    def _is_confined(self) -> bool:
        settings = (each for each in self._harness.records(Setting) if each.name == _CONFINE)
        return sys.platform != "win32" and any(map(self._harness.setting, settings))
