"""Where a check may write."""

import os
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePath

from dwch._support.ignored_files import LOCK_FILES, files_under, is_built_file, is_built_folder
from dwch.builtin_plugins.processes.confinement import data, git_hooks, outside
from dwch.builtin_plugins.processes.plugin import WRITABLE
from dwch.hookspecs import CONFIG_FILE, OWN_FOLDER, Git, Harness, ToolCache, Workflow

Rules = Mapping[Path, bool]
"""Whether each path, and what lies below it, is writable. A deeper path comes later, and wins. The rest is not."""

_TEMPORARY = ("/tmp", "/var/tmp", "$TMPDIR", "$TMP", "$TEMP", "$XDG_RUNTIME_DIR")
_MACOS_TEMPORARY = ("/var/folders",)


def allows(rules: Rules, path: Path) -> bool:
    return next((rules[place] for place in (path, *path.parents) if place in rules), False)


class Places:
    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._home = Path(harness.env.get("HOME") or Path.home()).resolve()

    def rules(self, program: str, *, complete: bool, read_only: bool = False) -> Rules:
        """Only a `complete` means can open the whole repository, and then close the neighbours of a subfolder."""
        wanted = self._wanted(
            [PurePath(program).stem], [self._top] if complete else filter(self._is_built, self._beside())
        )
        if read_only:
            trees, widened = (self._top, self._harness.project.resolve(), self._harness.root.resolve()), self.widened
            wanted |= {path: False for path in trees if path not in widened}
        return _fewest(wanted)

    def _wanted(self, programs: Collection[str], in_repository: Iterable[Path]) -> dict[Path, bool]:
        """The caches of the programs are made if they are missing, as the programs themselves could not make them."""
        harness = self._harness
        temporary = (*_TEMPORARY, *(_MACOS_TEMPORARY if sys.platform == "darwin" else ()), tempfile.gettempdir())
        wanted = dict.fromkeys([*self._expand(temporary), *in_repository, harness.project.resolve()], True)
        wanted |= self._caches(programs)
        wanted |= dict.fromkeys(self._own, False)
        wanted |= dict.fromkeys((folder / "lfs" for folder in self._git_folders), True)  # `git status` writes there
        wanted |= dict.fromkeys(data.closed(), False)
        _make(widened := self.widened)
        wanted |= {path: True for path in widened if not any(map(path.is_relative_to, self._never))}
        wanted |= dict.fromkeys(self._never, False)
        wanted[harness.root.resolve()] = True  # an executor's worktree lies inside the store
        wanted.setdefault(harness.root.resolve() / ".git", False)
        return wanted

    def rules_of_a_hook(self, index_folder: Path) -> Rules:
        """Tools such as lint-staged and lefthook write git's objects, refs and hooks."""
        harness = self._harness
        opened = [*self._git_folders, self._top / ".git", harness.project.resolve() / OWN_FOLDER]
        opened += [path for path in self._hook_folders if path.is_relative_to(self._top)]
        wanted = self._wanted([git_hooks.HOOK], [self._top])
        wanted = {path: is_open for path, is_open in wanted.items() if path not in opened}
        return _fewest(wanted | dict.fromkeys([*self._git_folders, index_folder.resolve()], True))

    def rules_of_a_script(self, programs: Collection[str], venv: Path | None) -> Rules:
        """A script may install packages and hooks. A git command would be half done with less than the whole tree."""
        opened = {*self._own, *self._git_configs, *self._hook_folders}.difference(self.git_files)
        wanted = self._wanted(programs, [self._top])
        wanted = {path: is_open for path, is_open in wanted.items() if path not in opened}
        return _fewest(wanted | dict.fromkeys([*self._git_folders, *([venv.resolve()] if venv else ())], True))

    @property
    def git_files(self) -> list[Path]:
        """In a linked worktree or a submodule, `.git` is a file that names the git folder."""
        return list(filter(os.path.isfile, {self._top / ".git", self._harness.root.resolve() / ".git"}))

    @property
    def shared_git_folder(self) -> Path:
        return self._git_paths[2]

    def neighbours(self) -> data.Data:
        """The rest of a repository in whose subfolder the project lies. No checkpoint holds it, but builds go there."""
        if not (beside := [path for path in self._beside() if not self._is_built(path)]):
            return {}
        top = self._top
        opened = [path for path in self.widened if path.is_relative_to(top)]
        names = [self._name(path) for path in beside if not any(map(path.is_relative_to, opened))]
        up = f"{os.path.relpath(top, self._harness.project.resolve())}/"
        found = [up + name for name in names if any(files_under(top, [name], None))]
        return {up: found} if found else {}

    def _beside(self) -> Iterator[Path]:
        """What else the folders above the project hold, up to the top of the repository."""
        project = self._harness.project.resolve()
        own = {project, *project.parents}
        for folder in () if (project / ".git").exists() else project.parents:
            if folder.is_relative_to(self._top) and os.access(folder, os.R_OK):
                yield from (each for each in folder.iterdir() if each.name != ".git" and each not in own)

    def _is_built(self, path: Path) -> bool:
        name = self._name(path)
        return is_built_folder(name) or is_built_file(name) or name.endswith(LOCK_FILES)

    def _name(self, path: Path) -> str:
        return path.relative_to(self._top).as_posix() + "/" * path.is_dir()

    def watched(self, *, complete: bool) -> list[Path]:
        """What decides which programs run later, outside the confinement, and is not closed to a check.

        A `complete` means closes all that exists. Nothing can be mounted on a name that is missing.
        """
        settings = [
            folder / name
            for cache in self._harness.records(ToolCache)
            for folder in (self._cache_folders(cache) if cache.read_only else ())
            for name in cache.read_only
        ]
        widened = self.widened
        settings = [path for path in settings if path not in widened]
        if complete:
            hooks = [path for path in self._hook_folders if not any(map(path.is_relative_to, self._git_folders))]
            return [path for path in (*settings, *hooks) if not os.path.exists(path)]
        harness = self._harness
        files = (CONFIG_FILE, *(workflow.state_files if (workflow := harness.find(Workflow)) else ()))
        own = [*(harness.project / name for name in files if name.startswith(OWN_FOLDER)), harness.home / "config.toml"]
        return [*self._hook_folders, *self._git_configs, *self.git_files, *own, *settings]

    @property
    def widened(self) -> list[Path]:
        harness = self._harness
        return [(harness.project / self._from_home(name)).resolve() for name in harness.setting(WRITABLE)]

    def _cache_folders(self, cache: ToolCache) -> list[Path]:
        return [path for path in self._expand(cache.folders) if not self._home.is_relative_to(path)]

    def _caches(self, programs: Collection[str]) -> dict[Path, bool]:
        rules: dict[Path, bool] = {}
        for cache in self._harness.records(ToolCache):
            folders = self._cache_folders(cache)
            if any(program in programs for program in cache.programs):
                _make([*folders, *self._expand(["$XDG_CACHE_HOME", "~/.cache"])])
            for folder in folders:
                rules |= {folder: True} | {(folder / name).resolve(): False for name in cache.read_only}
        return rules

    def _expand(self, names: Iterable[str]) -> Iterator[Path]:
        """A name may start with `~` or with a variable. It stands for nothing if that variable is not set."""
        for name in names:
            start, _, rest = name.partition("/")
            if name.startswith("~/Library/") and sys.platform != "darwin":
                continue
            if not name.startswith("$"):
                yield self._from_home(name).resolve()
            elif os.path.isabs(value := self._harness.env.get(start[1:], "").partition(os.pathsep)[0]):
                yield Path(value, rest).resolve()

    def _from_home(self, name: str) -> Path:
        return self._home / name[2:] if name == "~" or name.startswith("~/") else Path(name)

    @property
    def _top(self) -> Path:
        """A package in a subfolder builds into the top of its repository, unless that holds the whole home folder."""
        top = self._git_paths[0] if self._git_paths else self._home
        return self._harness.project.resolve() if self._home.is_relative_to(top) else top

    @property
    def _own(self) -> list[Path]:
        """Read-only unless the person's settings name them."""
        return [*self._git_folders, self._top / ".git", self._harness.project.resolve() / OWN_FOLDER]

    @cached_property
    def _never(self) -> list[Path]:
        stores = [folder / "dwch" for folder in self._git_folders]
        own = (*stores, self._harness.home, outside.folder(self._harness))
        return [path.resolve() for path in (*own, *self._hook_folders, *self._git_configs)]

    @property
    def _git_folders(self) -> list[Path]:
        return self._git_paths[1:3]

    @property
    def _hook_folders(self) -> list[Path]:
        return [*self._git_paths[3:], *(folder / "hooks" for folder in self._git_folders)]

    @property
    def _git_configs(self) -> list[Path]:
        return [folder / name for folder in self._git_folders for name in ("config", "config.worktree")]

    @cached_property
    def _git_paths(self) -> list[Path]:
        harness = self._harness
        if not harness.in_repository:
            return []
        wanted = ("--show-toplevel", "--git-dir", "--git-common-dir", "--git-path", "hooks")
        lines = harness.get(Git).run("rev-parse", *wanted, cwd=harness.project).splitlines()
        return [(harness.project / os.fsdecode(line)).resolve() for line in lines]


def _fewest(wanted: Rules) -> Rules:
    rules: dict[Path, bool] = {}
    for path in sorted(wanted, key=lambda path: len(path.parts)):
        # A project can commit `.harness` as a symlink, and a mount would follow it.
        if os.path.exists(path) and not path.is_symlink() and wanted[path] != allows(rules, path):
            rules[path] = wanted[path]
    return rules


def _make(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
