"""Runs a `manage.py`, whose tests then report as those of `unittest_main` do."""

from __future__ import annotations

import os
import runpy
import sys
import unittest
from typing import Any

from .reporting import VARIABLE, Report
from .unittest_main import Result, Runner

_ORIGINAL = unittest.TextTestRunner


class DjangoRunner(Runner):
    request = ""

    def run(self, test: Any) -> Any:
        """Nothing is reported earlier, because a project's own `TEST_RUNNER` may never come here."""
        unittest.TextTestRunner = _ORIGINAL  # type: ignore[misc]
        Result.report, self.resultclass = Report(self.request), Result
        return super().run(test)


if __name__ == "__main__":
    DjangoRunner.request = os.environ.pop(VARIABLE)
    # Django takes this class when it loads, and only `manage.py` knows what must happen before that.
    unittest.TextTestRunner = DjangoRunner  # type: ignore[misc]
    del sys.argv[0]
    sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
    runpy.run_path(sys.argv[0], run_name="__main__")
