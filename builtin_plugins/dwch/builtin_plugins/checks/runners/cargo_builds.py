"""Giving a copy of the project the dependencies that Cargo has built already."""

import os
import shutil
import tomllib
from contextlib import suppress
from pathlib import Path

from dwch.hookspecs import Processes, SuiteRun

_PROFILES = ("debug", "release")
_MOST_BYTES = 4 * 2**30


def lend_builds(run: SuiteRun, target: Path) -> None:
    """Only crates from a registry or from git, because those are the same in both places."""
    folder, environment = run.harness.project / run.suite.cwd, run.harness.get(Processes).environment()
    top = next((above for above in (folder, *folder.parents) if (above / "Cargo.lock").is_file()), folder)
    chosen = environment.get("CARGO_BUILD_BUILD_DIR") or environment.get("CARGO_TARGET_DIR")
    built = folder / chosen if chosen else top / "target"
    if target.exists():
        return
    try:
        packages = tomllib.loads((top / "Cargo.lock").read_text(encoding="utf-8"))["package"]
        foreign = {each["name"] for each in packages} - {each["name"] for each in packages if "source" not in each}
        files = [file for profile in _PROFILES for file in _files_of(built / profile, foreign)]
        if sum(file.stat().st_size for file in files) <= _MOST_BYTES:
            for file in files:
                (place := target / file.relative_to(built)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file, place)
    except (OSError, ValueError, LookupError, TypeError):  # half a build could pass for a whole one
        shutil.rmtree(target, ignore_errors=True)


def _files_of(profile: Path, crates: set[str]) -> list[Path]:
    """Each unit of a build has a hash, which ends the names of its files and folders."""
    found: list[Path] = []
    with suppress(FileNotFoundError):
        units = (name.rpartition("-") for name in os.listdir(profile / ".fingerprint"))
        hashes = {unit for crate, _, unit in units if crate in crates}
        for entry in (each for part in (".fingerprint", "build", "deps") for each in profile.glob(f"{part}/*")):
            if entry.name.rpartition("-")[2].partition(".")[0] in hashes:
                found += filter(Path.is_file, [entry, *entry.rglob("*")])
    return found
