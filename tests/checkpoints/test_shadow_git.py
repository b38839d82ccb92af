"""The default backend."""

import pytest

from dwch.hookspecs import DwchError
from dwch.testing.backends import BackendConformance

MANY = {f"many/{number}": str(number) for number in range(150)}


class TestShadowGit(BackendConformance):
    backend = "shadow-git"

    def test_gets_over_a_corrupt_index_and_a_stale_lock(self):
        first = self.save(MANY)
        (self.folder / "index").write_bytes(b"torn")
        (self.folder / "index.lock").touch()
        assert self.save(MANY) == first

    def test_ignores_the_git_variables_of_a_calling_hook(self, tmp_path):
        self.project.env |= {"GIT_INDEX_FILE": str(tmp_path / "index"), "GIT_DIR": str(self.root / ".git")}
        assert self.contents(self.save({"a": "x"}), "a") == {"a": b"x"}
        assert not (tmp_path / "index").exists()

    def test_takes_no_option_for_a_snapshot(self):
        with pytest.raises(DwchError, match="is not in"):
            self.snapshots.diff(self.save({}), "--output=x")
