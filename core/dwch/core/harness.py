"""The harness that plugins get: a scope, and a front for the rest of the kernel.

The two pipelines are imported on first use, which saves a command such as `status` about 14 ms.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from copy import copy
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

from dwch import hookspecs as api
from dwch._support import durable_files
from dwch._support.paths import find_project, read_state, relative_to_root
from dwch.core import guards, locations, paths
from dwch.core.journal import FileJournal
from dwch.core.plugins.loader import Loader, Switches
from dwch.core.plugins.registry import Registry, load_target
from dwch.core.program import dispatch
from dwch.core.settings import KERNEL_SETTINGS, Settings
from dwch.hookspecs import WEB, Access, Actor, DwchError, Harness, Origin, Record, Service, Setting, did_you_mean

if TYPE_CHECKING:
    from dwch.hookspecs.harness import Scope

T = TypeVar("T")
R = TypeVar("R", bound=Record)


class HarnessImpl(Harness):
    def __init__(self, cwd: Path, env: Mapping[str, str], ui: api.Terminal, switches: Switches) -> None:
        self.project = self.root = find_project(cwd)
        self.env = env
        self.ui = ui
        self.actor = Actor.PERSON
        self.task = self.side_chat = ""
        self.yes = self.looping = False
        self.deadline = None
        self.loader = Loader(self.project, self.home, env, switches)
        self._cancellations: tuple[Event, ...] = (Event(),)
        self._started_in = cwd
        self._locks: dict[Path, AbstractContextManager[object]] = {}
        self._last_checked: dict[Loader, Settings] = {}  # a turn derives some thirty harnesses, which share this
        self._start_afresh(KERNEL_SETTINGS, [])

    def _start_afresh(self, added: Sequence[Record], hidden: Sequence[Callable[[Record], bool]]) -> None:
        self._registry = Registry(self.loader, self, added, hidden)
        self._services: dict[object, Any] = {api.Plugins: self._registry, api.Trust: self.loader.trust}
        self._settings: Settings | None = None
        self._store: Path | None = None

    def start(self, *, tolerant: bool) -> None:
        """What comes before any command: guards must be in place, and no change may be half made."""
        self._restrict_own_folders()
        for kind in (Setting, Service):
            self.records(kind)
        problems = self.loader.problems()
        if problems and not tolerant:
            raise DwchError("\n".join(problems))
        for warning in (*self.loader.warnings, *problems):
            self.ui.warn(warning)
        if not tolerant:
            self._checked_settings()
        if self.in_repository and (self.store / locations.PENDING).exists():
            from dwch.core.inbound import transaction

            transaction.recover(self)

    @property
    def cwd(self) -> Path:
        return self._started_in if self.actor is Actor.PERSON and self.root == self.project else self.root

    @cached_property
    def home(self) -> Path:
        return locations.find_home(self.env)

    @property
    def in_worktree(self) -> bool:
        return self.root != self.project

    @property
    def in_repository(self) -> bool:
        self._store = self._store or locations.find_store(self.project)
        return self._store is not None

    @property
    def store(self) -> Path:
        if not self.in_repository:
            raise DwchError(f"{self.project} is not in a git repository", hint="create one, or go to your project")
        assert self._store
        return self._store

    @property
    def chat(self) -> str:
        return self.side_chat or self.journal.current()

    @property
    def journal(self) -> FileJournal:
        return FileJournal(self)

    def get(self, protocol: Callable[..., T]) -> T:
        if (service := self.find(protocol)) is None:
            disabled = ", ".join(info.name for info in self.loader.describe() if info.state == "disabled")
            hint = f"enable the plugin that offers it (disabled: {disabled})" if disabled else "reinstall dwch"
            raise DwchError(f"this needs the {protocol.__name__} service, which is missing", hint=hint)
        return service

    def find(self, protocol: Callable[..., T]) -> T | None:
        if protocol not in self._services:
            offer = next((service for service in self.records(Service) if service.protocol is protocol), None)
            self._services[protocol] = load_target(offer.factory, self.env)(self) if offer else None
        service: T | None = self._services[protocol]
        return service

    def records(self, kind: type[R], paths: Iterable[str] = ()) -> list[R]:
        return self._registry.records(kind, paths)

    def setting(self, setting: Setting[T]) -> T:
        return self._checked_settings().get(setting)

    def _checked_settings(self) -> Settings:
        if self._settings is None:
            try:
                settings = Settings(self.project, self.home)
                if settings != self._last_checked.get(self.loader):
                    for warning in settings.check(self.records(Setting), complete=self.loader.complete):
                        self.ui.warn(warning)
            except DwchError as error:
                hint = error.hint or "correct that file, then run the command again"
                raise DwchError(str(error), hint=hint) from None
            self._settings = self._last_checked[self.loader] = settings
        return self._settings

    def derive(
        self, *, add: Sequence[Record] = (), hide: Callable[[Record], bool] | None = None, **scope: Unpack[Scope]
    ) -> HarnessImpl:
        derived = copy(self)
        derived.side_chat = scope.pop("chat", self.side_chat)
        derived.root = scope.pop("root", scope.get("project", self.root)).resolve()
        if cancellation := scope.pop("cancellation", None):
            derived._cancellations = (*self._cancellations, cancellation)
        vars(derived).update(scope)
        if derived.project != self.project:  # it has its own conftests and trust
            vars(derived).pop("home", None)
            derived._started_in = derived.project
            derived.loader = Loader(derived.project, derived.home, derived.env, self.loader.switches)
        hidden = [*self._registry.hidden, hide] if hide else self._registry.hidden
        derived._start_afresh([*self._registry.added, *add], hidden)
        return derived

    def refreshed(self) -> HarnessImpl:
        return self.derive()

    def cancel(self) -> None:
        self._cancellations[-1].set()

    @property
    def cancelled(self) -> bool:
        return any(event.is_set() for event in self._cancellations)

    def seconds_left(self) -> float:
        if self.cancelled:
            return 0
        return math.inf if self.deadline is None else max(self.deadline - time.monotonic(), 0)

    def invoke(self, *argv: str) -> api.Outcome:
        return self.answer(argv) if self.actor is Actor.MODEL else dispatch.invoke(self, argv)

    def answer(self, argv: Sequence[str], model: str = "", *, with_data: bool = True) -> api.Outcome:
        from dwch.core.outbound import answers

        return answers.answer(self, argv, model, with_data=with_data)

    def parameters(self, command: api.Command) -> list[api.Parameter]:
        from dwch.core.program import parsing

        return parsing.parameters(self, command)

    def approve(
        self, question: str, *, detail: str = "", diff: str = "", change: api.Change | None = None, risky: bool = False
    ) -> bool:
        return guards.approve(self, question, detail, self.diff(change) if change else diff, change, risky=risky)

    def diff(self, change: api.Change) -> str:
        from dwch._support.conventions import ProjectConventions

        return change.diff(ProjectConventions(self, [file.path for file in change.files]).read)

    def relative(self, argument: str) -> str:
        return relative_to_root(self.root, self.cwd, argument)

    def read(self, path: str) -> api.FileState | None:
        return read_state(self.root, path)

    def judge(self, path: str, access: Access, origin: Origin = Origin.REPLY) -> api.Refusal | None:
        if access == Access.WRITE:
            locations.require_safe_root(self.root, self.env)
        return paths.PathJudge(self)(path, Access(access), origin)

    def readable(self, candidates: Iterable[str], /) -> list[str]:
        return paths.readable(self, candidates)

    def load(self, path: Path, *, limit: int = api.MAX_FILE_BYTES) -> bytes | None:
        return durable_files.load(path, self._tree_of(path), limit=limit)

    def save(self, path: Path, content: bytes, *, shared: bool = False, synced: bool = True) -> None:
        self.make_folder(path.parent)
        durable_files.save(path, content, shared=shared, synced=synced)

    def make_folder(self, path: Path) -> None:
        is_new = not path.is_dir()
        durable_files.make_folder(path, self._tree_of(path))
        if is_new:
            self._restrict_own_folders()

    def _tree_of(self, path: Path) -> Path | None:
        """The working tree whose symlinks could lead a path astray."""
        if path.is_relative_to(self.home) and self.home.is_relative_to(self.project):
            return None  # the user chose that place
        return self.root if path.is_relative_to(self.root) else self.project

    def _restrict_own_folders(self) -> None:
        """They hold prompts and copies of files, some of which only their owner may read."""
        if self.in_repository:
            durable_files.restrict(locations.top_of_store(self.store))
        if not locations.is_home_or_system(self.home.resolve(), self.env):
            durable_files.restrict(self.home)

    def lock(self) -> AbstractContextManager[object]:
        if self.store not in self._locks:
            from filelock import FileLock

            self.make_folder(self.store)
            self._locks.setdefault(self.store, FileLock(self.store / "lock"))
        return self._locks[self.store]

    def connect(self, model: str = WEB) -> api.Channel:
        name, _, rest = model.partition("/")
        providers = {provider.name: provider for provider in self.records(api.Provider)}
        if name not in providers:
            hint = f"the providers are: {', '.join(providers)}" if providers else "enable a plugin that offers one"
            raise DwchError(f"the provider '{name}' is missing{did_you_mean(name, providers)}", hint=hint)
        return providers[name].open(rest)

    def admit(self, model: str) -> None:
        self.gate((), model)

    def gate(self, sections: Iterable[api.Section], model: str = WEB) -> list[api.Section]:
        from dwch.core.outbound import gates

        with guards.recording_refusals(self, "send"):
            return gates.gate(self, model, sections)

    def compose(self, prompt: api.Prompt) -> api.Message:
        from dwch.core.outbound import prompts

        with guards.recording_refusals(self, "send"):
            return prompts.compose(self, prompt.sections, WEB, cut=False)

    def prepare(self, prompt: api.Prompt, model: str = WEB) -> api.Message:
        from dwch.core.outbound import prompts

        return prompts.prepare(self, prompt, model)

    def deliver(
        self, message: api.Message, channel: api.Channel, *, record_first: bool = False
    ) -> tuple[api.Message, api.Delivery]:
        from dwch.core.outbound import prompts

        return prompts.deliver(self, message, channel, record_first=record_first)

    def send(
        self, prompt: api.Prompt, channel: api.Channel, *, record_first: bool = False
    ) -> tuple[api.Message, api.Delivery]:
        with guards.recording_refusals(self.derive(chat=prompt.chat) if prompt.chat else self, "send"):
            message = self.prepare(prompt, channel.model)
        return self.deliver(message, channel, record_first=record_first)

    def parse(self, text: str) -> api.Reply:
        from dwch.core.inbound import replies

        return replies.parse(self, text)

    def resolve(self, reply: api.Reply, *, force: bool = False) -> api.Proposal:
        from dwch.core.inbound import replies

        return replies.resolve(self, reply, force=force)

    def review(self, change: api.Change) -> list[api.Refusal | api.Question]:
        from dwch.core.inbound import landing

        return landing.review(self, change)

    def land(self, change: api.Change) -> api.Entry | None:
        from dwch.core.inbound import landing

        return landing.land(self, change)

    def adopt(self, change: api.Change, checkpoint: str) -> api.Entry:
        from dwch.core.inbound import landing

        return self.journal.announce(self.journal.append(landing.describe(self, change, checkpoint)))
