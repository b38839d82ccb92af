"""Loading plugins: entry points, `-p` modules and trusted conftest files."""

import importlib
import os
import sys
import time
import types
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import importlib_metadata

from dwch._support.failures import describe_failure
from dwch._support.folders import is_link
from dwch._support.listings import exists_in
from dwch.core.plugins.manager import Manager
from dwch.core.plugins.trust import TrustStore
from dwch.core.settings import DISABLE, REQUIRE, Settings
from dwch.hookspecs import (
    CONFIG_FILE,
    FOLDER_CONFTEST,
    PROJECT_CONFTEST,
    DwchError,
    PluginInfo,
    decode,
    did_you_mean,
    digest,
)

_FOLDER_HOOKS = ("dwch_verify_checks", "dwch_path_policies")
# A committed file may disable a plugin that has no hooks but these. Any other hook guards, or serves a guard.
_OPTIONAL_HOOKS = frozenset(
    {"dwch_commands", "dwch_settings", "dwch_probes", "dwch_languages"}
    | {"dwch_bootstrap_layers", "dwch_block_kinds", "dwch_providers"}
)


@dataclass(frozen=True)
class Switches:
    """What the command line says about plugins."""

    plugins: Sequence[str] = ()
    conftests: bool = True
    inline: Mapping[str, object] = field(default_factory=dict)


class Loader:
    """One run's plugins. A plugin that fails is noted, and the commands that need it are stopped later."""

    def __init__(self, project: Path, home: Path, env: Mapping[str, str], switches: Switches) -> None:
        self.manager = Manager()
        self.trust = TrustStore(project, home)
        self.warnings: list[str] = []
        self._project = project
        self._env = env
        self.switches = switches
        self._infos: dict[str, PluginInfo] = {}
        self._sources: dict[str, importlib_metadata.Distribution] = {}
        self._modules: dict[str, str] = {}
        self._conftests: dict[str, bytes] = {}
        by_user = by_project = required = []
        with suppress(DwchError):  # it is reported when a setting is read
            by_user = Settings(project, home, committed=False).get(DISABLE)
            settings = Settings(project, home)
            by_project, required = settings.get(DISABLE), settings.get(REQUIRE)
        self._disabled = {*by_user, *(name[3:] for name in switches.plugins if name.startswith("no:"))}
        self._load_installed()
        for name in sorted(self._infos.keys() & by_project):
            self._disable_for_project(name, needed=name in required or name in switches.plugins)
        for name in switches.plugins:
            if not name.startswith("no:") and name not in self._infos:
                self._load(name, "-p", partial(_import_named, name))
        for name, plugin in switches.inline.items():
            self._load(name, "inline", partial(lambda ready: ready, plugin))
        self._load_conftest(PROJECT_CONFTEST)
        self._check_names(required)

    @property
    def complete(self) -> bool:
        return all(info.state == "active" for info in self._infos.values())

    def describe(self) -> list[PluginInfo]:
        # Reading a distribution's metadata is slow, so it waits until somebody wants to know.
        known = {source: (source.name, source.version) for source in set(self._sources.values())}
        origins = {name: known[source] for name, source in self._sources.items()}
        return [
            replace(info, origin=origins[name][0], version=origins[name][1]) if name in origins else info
            for name, info in self._infos.items()
        ]

    def problems(self) -> list[str]:
        """What stands in the way of all work. A folder's conftest blocks only its folder."""
        return [info.problem for info in self._infos.values() if info.problem and not subtree_of(info.name)]

    def fail(self, name: str, error: BaseException) -> str:
        """Mark a plugin as broken, and return the message that says so."""
        info = self._infos[name]
        cause = describe_failure(error, self._env)
        skip = "--no-conftest" if info.origin == "conftest" else f"-p no:{name}"
        problem = f"plugin '{name}' is broken: {cause}\nFix it, or go without it: dwch {skip} …"
        self._infos[name] = PluginInfo(name=name, origin=info.origin, state="broken", problem=problem)
        return problem

    def conftest_in(self, folder: str) -> str | None:
        """Load a folder's conftest, and give its plugin name. It raises if there is one that cannot be used."""
        name = f"{folder}/{FOLDER_CONFTEST}" if folder else FOLDER_CONFTEST
        if not exists_in(f"{self._project.as_posix()}/{name.removesuffix(FOLDER_CONFTEST)}", FOLDER_CONFTEST):
            return None
        if any(is_link(self._project / above) for above in Path(name).parents[:-1]):
            return None  # a path through a link is also judged where it really is, and that is where trust is kept
        if not self._load_conftest(name):
            return None
        if problem := self._infos[name].problem:
            raise DwchError(problem)
        return name

    def _load_installed(self) -> None:
        points = importlib_metadata.entry_points(group="dwch")
        if not points:
            self.warnings.append("no plugins are installed, not even dwch's own; reinstall dwch")
        # Of two plugins that clash the later one is blamed, so dwch's own come first.
        for point in sorted(points, key=lambda point: (not point.value.startswith("dwch."), point.name)):
            name = point.name
            if name in self._infos and name not in self._disabled:
                owners = " and ".join(sorted(each.dist.name for each in points.select(name=name) if each.dist))
                self.fail(name, DwchError(f"{owners} both install a plugin of that name; uninstall one"))
                continue
            if point.dist:
                self._sources[name] = point.dist
            self._modules[name] = point.module
            self._load(name, "", partial(_import_point, point))

    def _disable_for_project(self, name: str, *, needed: bool) -> None:
        """Only a loaded plugin can say which hooks it has. One that is broken stays so, as it may be a guard."""
        if self._infos[name].state != "active":
            return
        plugin = self.manager.get_plugin(name)
        hooks = {caller.name for caller in self.manager.get_hookcallers(plugin) or ()}
        if needed or not hooks <= _OPTIONAL_HOOKS or not _is_optional(name, self._modules[name]):
            reason = "is required" if needed else "protects your work, or serves a guard"
            self.warnings.append(f"{CONFIG_FILE} cannot disable '{name}', which {reason}; your own settings can")
        else:
            self.manager.unregister(name=name)
            self._infos[name] = replace(self._infos[name], state="disabled")

    def _load_conftest(self, name: str) -> bool:
        """Load a conftest, unless it is loaded with its present content. False if there is no such file."""
        path = self._project / name
        if not os.path.lexists(path):
            return False
        if name in self._disabled or not self.switches.conftests:
            self._infos[name] = PluginInfo(name=name, origin="conftest", state="disabled")
            return True
        try:
            content = self.trust.read(path)
        except (DwchError, OSError) as error:
            self._forget(name)
            self.fail(name, error)
            return True
        if content is None or self._conftests.get(name) == content:
            return content is not None
        self._forget(name)
        if self.trust.allows(path, content):
            self._conftests[name] = content
            self._load(name, "conftest", partial(_import_conftest, path, content))
        else:
            problem = f"{name} is new or changed, and not trusted\nRun `dwch trust`, or skip it: dwch --no-conftest …"
            self._infos[name] = PluginInfo(name=name, origin="conftest", state="untrusted", problem=problem)
        return True

    def _forget(self, conftest: str) -> None:
        self._conftests.pop(conftest, None)
        self.manager.unregister(name=conftest)
        self._infos[conftest] = PluginInfo(name=conftest, origin="conftest", state="disabled")

    def _load(self, name: str, origin: str, load: Callable[[], object]) -> None:
        self._infos[name] = PluginInfo(name=name, origin=origin, state="disabled")
        if name in self._disabled:
            return
        started = time.perf_counter()
        try:
            plugin = load()
            if origin in ("inline", "-p") and self.manager.is_registered(plugin):  # it is installed as well
                del self._infos[name]
                return
            self.manager.register(plugin, name)
        except (Exception, SystemExit) as error:
            self.fail(name, error)
        else:
            self._infos[name] = PluginInfo(name=name, origin=origin, seconds=time.perf_counter() - started)

    def _check_names(self, required: Sequence[str]) -> None:
        for name in sorted(self._disabled - self._infos.keys()):
            if not name.endswith(".py"):
                self.warnings.append(f"there is no plugin '{name}' to disable{did_you_mean(name, self._infos)}")
        for name in required:
            if name not in self._infos and name not in self._disabled:
                problem = f"the required plugin '{name}' is missing\nInstall it, or go without it: dwch -p no:{name} …"
                self._infos[name] = PluginInfo(name=name, origin="", state="missing", problem=problem)


def subtree_of(plugin: str) -> str:
    """The folder, with a closing slash, to which a plugin is confined: `./` for the top, "" for none."""
    return plugin.removesuffix(FOLDER_CONFTEST) or "./" if plugin.endswith(FOLDER_CONFTEST) else ""


def _is_optional(name: str, module: str) -> bool:
    """A layer or a command can protect work too. So a module, or its package, can list the plugins that do not."""
    while module and not hasattr(sys.modules.get(module), "DWCH_OPTIONAL"):
        module = module.rpartition(".")[0]
    return not module or name in sys.modules[module].DWCH_OPTIONAL


def _import_point(point: importlib_metadata.EntryPoint) -> object:
    try:
        return point.load()
    except ModuleNotFoundError as error:
        if point.dist and f"{point.module}.".startswith(f"{error.name}."):
            raise DwchError(
                f"its module {point.module} is gone (stale metadata); reinstall {point.dist.name}"
            ) from None
        raise


def _import_named(name: str) -> object:
    if name.endswith(".py") or not all(part.isidentifier() for part in name.split(".")):
        raise DwchError("-p takes the name of a module that is installed or on PYTHONPATH")
    return importlib.import_module(name)


def _import_conftest(path: Path, content: bytes) -> object:
    # The trusted bytes are run, not the file: it could change in between, or have a planted .pyc.
    # As text, they are what `dwch trust` showed: in bytes, a coding line could turn a comment into code.
    module = types.ModuleType(f"_dwch_conftest_{digest(str(path))[:16]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(decode(content, path.name), path, "exec", dont_inherit=True), vars(module))
    for name, value in vars(module).items():
        if path.name == FOLDER_CONFTEST and name.startswith("dwch_") and callable(value) and name not in _FOLDER_HOOKS:
            advice = did_you_mean(name, _FOLDER_HOOKS) or f"; move it to {PROJECT_CONFTEST}"
            raise DwchError(f"a folder's conftest supplies only checks and path policies, not '{name}'{advice}")
    return module
