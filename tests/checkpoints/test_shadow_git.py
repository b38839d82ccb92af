"""The default backend."""

import json
import os
import random
import shutil
import time
from pathlib import Path

import pytest

from dwch.builtin_plugins.checkpoints.shadow_git import packing, repository
from dwch.hookspecs import DwchError
from dwch.testing.backends import BackendConformance
from systems import ON_WINDOWS

MANY = {f"many/{number}": str(number) for number in range(150)}
NAMES = ["a", "a.b", "a0", "é 中", "x^{tree}", "@{1}", *(() if ON_WINDOWS else ("line\nbreak", "end\r", "a:b"))]


class TestShadowGit(BackendConformance):
    backend = "shadow-git"

    @pytest.mark.parametrize("damage", [lambda text: text[:40], lambda text: text.replace('"tree":"', '"tree":"0')])
    def test_gets_over_a_corrupt_cache(self, damage):
        first = self.save(MANY)
        cache = self.folder / "latest.json"
        cache.write_text(damage(cache.read_text()))
        assert self.save(MANY) == first

    def test_passes_over_a_cache_in_an_earlier_form(self):
        self.save(MANY | {"gone": "x"})
        cache = self.folder / "latest.json"
        stored = json.loads(cache.read_text())
        cache.write_text(json.dumps(stored | {"stamps": dict.fromkeys(MANY, 12345)}))
        assert self.contents(self.save(MANY | {"many/7": "8"}), "many/7", "gone") == {"many/7": b"8"}

    def test_sees_an_edit_that_keeps_the_size_and_the_time(self, monkeypatch):
        monkeypatch.setattr("dwch._support.stamps.CLOCK_TICK_SECONDS", -1000)
        self.save(MANY)
        place = self.root / "many/7"
        status = place.stat()
        time.sleep(0.05)  # a tick of the file system's clock
        place.write_text("8")
        os.utime(place, ns=(status.st_atime_ns, status.st_mtime_ns))
        assert self.contents(self.save({}, *MANY), "many/7") == {"many/7": b"8"}

    def test_reads_only_what_changed_and_gets_what_reading_all_would(self, monkeypatch):
        monkeypatch.setattr("dwch._support.stamps.CLOCK_TICK_SECONDS", -1000)
        first = self.save(MANY | {"one/x": "1", "two/x": "2", "file": "x", "folder/x": "x"})
        for old, new in (("one", "three"), ("two", "one"), ("file", "moved"), ("folder", "file")):
            (self.root / old).rename(self.root / new)
        paths, read, inner = [*MANY, "one/x", "three/x", "moved", "file/x"], [], packing.read
        monkeypatch.setattr(packing, "read", lambda place, file: read.append(Path(place)) or inner(place, file))
        second = self.save({"many/7": "longer"}, *paths)
        assert set(read) == {self.root / path for path in ("file/x", "many/7", "moved", "one/x", "three/x")}
        assert self.save({}, *paths) == second != first
        assert len(read) == 5
        (self.folder / "latest.json").unlink()
        assert self.save({}, *paths) == second

    def test_batches_and_huge_files_change_nothing(self, monkeypatch):
        files = {"a": b"1", "b/c": b"2", "huge": b"line\r\n" * 20, "z": b"3"}
        whole = self.save(files)
        self.snapshots.drop([whole])
        monkeypatch.setattr(repository, "_FEW_FILES", 0)
        monkeypatch.setattr(packing, "_BATCH_BYTES", 20)
        assert self.save(files) == whole
        assert self.contents(whole, *files) == files

    def test_writes_the_objects_that_git_would(self, monkeypatch):
        monkeypatch.setattr("dwch._support.stamps.CLOCK_TICK_SECONDS", -1000)
        monkeypatch.setattr(repository, "_FEW_FILES", 20)
        chance, steady = random.Random(1), list(MANY)[:21]
        self.save({path: MANY[path] for path in steady})
        for turn in range(8):
            shutil.rmtree(self.root / "new", ignore_errors=True)
            paths = {"/".join(["new", *chance.choices(NAMES, k=chance.randint(1, 3))]) for _ in range(12)}
            leaves = (path for path in paths if not any(other.startswith(f"{path}/") for other in paths))
            files = {path: (path + "!" * turn).encode() for path in leaves}
            written = self.save(files, *steady)
            assert self.contents(written, *paths) == files
            (self.folder / "latest.json").unlink()
            assert self.save({}, *files, *steady) == written

    def test_ignores_the_git_variables_of_a_calling_hook(self, tmp_path):
        self.project.env |= {"GIT_INDEX_FILE": str(tmp_path / "index"), "GIT_DIR": str(self.root / ".git")}
        assert self.contents(self.save({"a": "x"}), "a") == {"a": b"x"}
        assert not (tmp_path / "index").exists()

    def test_takes_no_option_for_a_snapshot(self):
        with pytest.raises(DwchError, match="is not in"):
            self.snapshots.diff(self.save({}), "--output=x")
