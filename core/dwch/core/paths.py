"""Which paths may be read or written: the kernel's own rules, then the plugins' policies."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from dwch._support.listings import is_alias, shared_listings
from dwch._support.paths import escape_fault, portability_fault, spelling
from dwch.core.guards import guarded
from dwch.hookspecs import Access, Consent, DwchError, Harness, Origin, PathPolicy, Refusal

_BY_A_MODEL = (Origin.REPLY, Origin.EXECUTOR)


@shared_listings()
def readable(harness: Harness, paths: Iterable[str]) -> list[str]:
    judge, candidates, allowed = PathJudge(harness), list(paths), []
    judge.prepare(candidates)
    for path in candidates:
        try:
            if not judge(path, Access.READ, Origin.REPLY):
                allowed.append(path)
        except DwchError as error:  # an unusable conftest hides its own folder, and no more
            harness.ui.warn(str(error))
    return allowed


class PathJudge:
    """It remembers folders, so make a new one for each batch of paths."""

    def __init__(self, harness: Harness, vacated: Iterable[str] = ()) -> None:
        self.vacated = set(vacated)
        """Paths whose files the change removes, so that another letter case of their names is free."""
        self._harness = harness
        self._root = f"{harness.root}{os.sep}"
        self._listed_root = f"{harness.root.as_posix()}/"
        self._aliased_folders = {"": False}
        self._policies: dict[str, list[PathPolicy]] = {}

    def __call__(self, path: str, access: Access, origin: Origin) -> Refusal | None:
        from_model = access is Access.WRITE and origin in _BY_A_MODEL
        if fault := escape_fault(path) or (from_model and portability_fault(path)):
            return Refusal(f"the path '{path}' {fault}", path=path)
        real = self._resolve(path) if from_model or access is Access.READ else path
        if from_model and real != path and real in self.vacated and real == spelling(self._harness.root, path):
            real = path
        if from_model and real and real != path and real.casefold() == path.casefold():
            return Refusal(f"the path '{path}' differs from '{real}' only in case", path=path)
        if real is None or (from_model and real != path):
            return Refusal(f"the path '{path}' passes through a symlink", path=path)
        for name in (path,) if real == path else (path, real):
            parts = f"/{name.lower()}/"
            if "/.git/" in parts or "/git~1/" in parts:  # the second is its short name on Windows
                return Refusal("a .git directory is off limits", path=path)
            if origin is not Origin.HARNESS and (refusal := self._ask_policies(name, access, origin)):
                return Refusal(refusal.reason, path=path, evidence=refusal.evidence, mendable=refusal.mendable)
        return None

    def prepare(self, paths: list[str]) -> None:
        """A fault here is not reported, as it comes up again when a path is judged."""
        with suppress(DwchError):
            for policy in self._harness.records(PathPolicy) if paths else ():
                if policy.prepare:
                    guarded(self._harness, policy, policy.prepare, paths)

    def _resolve(self, path: str) -> str | None:
        """Where a path really is under the root, or None if a symlink leads out."""
        if not self._has_alias(path):
            return path
        real = os.path.realpath(self._root + path)
        return real.removeprefix(self._root).replace(os.sep, "/") if real.startswith(self._root) else None

    def _has_alias(self, path: str) -> bool:
        folder, slash, name = path.rpartition("/")
        if folder not in self._aliased_folders:
            self._aliased_folders[folder] = self._has_alias(folder)
        return self._aliased_folders[folder] or is_alias(self._listed_root + folder + slash, name)

    def _ask_policies(self, path: str, access: Access, origin: Origin) -> Refusal | None:
        folder = path.rpartition("/")[0]
        if folder not in self._policies:
            self._policies[folder] = [
                policy
                for policy in self._harness.records(PathPolicy, [path])
                if not policy.subtree or f"{folder}/".casefold().startswith(policy.subtree.strip("/").casefold() + "/")
            ]
        for policy in self._policies[folder]:
            if origin in policy.origins and (verdict := guarded(self._harness, policy, policy.judge, path, access)):
                if policy.waivable and access is Access.READ and path in self._consented:
                    continue
                return verdict if isinstance(verdict, Refusal) else Refusal(f"'{policy.name}' refuses it: {verdict}")
        return None

    @cached_property
    def _consented(self) -> set[str]:
        consent = self._harness.find(Consent)
        return consent.covered() if consent else set()
