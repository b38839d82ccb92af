"""The selection that dwch asks for, and the file of events that it reads."""

from __future__ import annotations

import json
import os
import sys
from types import ModuleType

VARIABLE = "DWCH_TEST_REQUEST"


class Report:
    def __init__(self, request_path: str) -> None:
        with open(request_path, encoding="utf-8") as file:
            request = json.load(file)
        self.listing: bool = request["listing"]
        self._root: str = request["root"]
        self._project: str = request["project"]
        self._wanted = {*request["tests"], *request["files"]}
        self._skipped = set(request["skip"])
        self._paths = {test.partition("::")[0] for test in self._wanted}
        self._folders = {above for path in self._paths for above in _ancestry(path)}
        # Opened now, because a test may replace `open`, or change the folder.
        self._events = os.open(request["events"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        self._write, self._dumps = os.write, json.dumps
        self.tell("begun")  # an exit with 0 while the tests load must not pass for success

    def tell(self, event: str, test: str = "", **fields: object) -> None:
        self._write(self._events, self._dumps({"event": event, "test": test, **fields}).encode() + b"\n")

    def tell_strays(self) -> None:
        """Name the code that did not come from the folder under test, so that dwch can compare the two."""
        for name, module in list(sys.modules.items()):
            # `getattr` would make a lazy module load.
            file = (
                object.__getattribute__(module, "__dict__").get("__file__")
                if issubclass(type(module), ModuleType)
                else ""
            )
            if not isinstance(file, str):
                continue
            if "site-packages" in file or not file.startswith((self._root + os.sep, self._project + os.sep)):
                if "." not in name:
                    self.tell("installed", name, file=file)
            elif not file.startswith(self._root + os.sep):
                self.tell("stray", file[len(self._project) + 1 :])  # in a copy, as through an editable install

    def relative(self, path: object) -> str:
        """A path as an id has it."""
        try:
            return os.path.relpath(str(path), self._root).replace(os.sep, "/")
        except ValueError:  # another drive
            return str(path)

    def selects(self, test: str) -> bool:
        names = _ancestry(test)
        return self._skipped.isdisjoint(names) and (not self._wanted or not self._wanted.isdisjoint(names))

    def needs(self, path: str) -> bool:
        """Whether a file or a folder may hold a selected test."""
        if path in self._skipped:
            return False
        return not self._wanted or path in self._folders or not self._paths.isdisjoint(_ancestry(path))


def _ancestry(test: str) -> list[str]:
    """An id, and the ids of all that holds it: its folders, its file, its class, and its function."""
    function = test[: test.index("[", test.index("::"))] if "[" in test.partition("::")[2] else test
    path, *names = function.split("::")
    folders = path.split("/")
    above = ["/".join(folders[:depth]) for depth in range(1, len(folders))]
    return [*above, *("::".join([path, *names[:depth]]) for depth in range(len(names) + 1)), test]
