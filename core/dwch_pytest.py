"""The fixtures that dwch offers to pytest.

This is a top-level module because, finding none in a wheel, pytest takes `core`, `testing` and `__main__` for ours.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from dwch.testing import Project

pytest.register_assert_rewrite("dwch.testing.backends")


@pytest.fixture
def dwch_project(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> Callable[..., Project]:
    """Make throw-away projects: `dwch_project({"a.py": "x = 1\\n"})`. It takes the arguments of `Project`."""
    from dwch.testing import Project  # not above, where every pytest run in the environment would pay for it

    for name in [name for name in os.environ if name.startswith(("GIT_", "DWCH_"))]:
        monkeypatch.delenv(name)

    def make(*args: Any, **kwargs: Any) -> Project:
        return Project(tmp_path_factory.mktemp("dwch"), *args, **kwargs)

    return make
