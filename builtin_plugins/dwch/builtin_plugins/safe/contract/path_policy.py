"""The contract's path policy."""

import os
from functools import cached_property, lru_cache

from dwch._support.globs import Globs
from dwch._support.listings import shared
from dwch._support.stamps import stamp
from dwch.builtin_plugins.safe.contract import storage
from dwch.builtin_plugins.safe.privacy.withheld import Withheld
from dwch.hookspecs import OWN_FOLDER, Access, Harness, Refusal, Workflow
from dwch.hookspecs.constants import CONTRACT_SEAL

POLICY_NAME = "safe-contract"
_OUTSIDE = "outside the contract"


def is_only_outside(refusal: Refusal) -> bool:
    """The path is not forbidden, but `--allow` does not name it."""
    return refusal.reason.startswith(_OUTSIDE)


@lru_cache(maxsize=1)
def _allowed(globs: tuple[str, ...]) -> Globs:
    """Only a write needs them, and their library takes 15 ms to import."""
    return Globs(globs, any_case=False)


class ContractPolicy:
    """It outlives contracts in a long `watch`, so it looks at the seal for each path and reloads when that is new.

    A corrupt contract is no fault of one path: it raises `DwchError`, which stops the whole command.
    """

    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._store = f"{harness.store}/" if harness.in_repository else ""
        self._load(self._stamp())

    def judge(self, path: str, access: Access) -> Refusal | None:
        if (now := self._stamp()) != self._loaded:
            self._load(now)
        if f"{path}/".casefold().startswith(self._state_folders):
            return Refusal("forbidden: the contract and its audit are kept there")
        if self._contract is None:
            return None
        if glob := self._forbidden.match(path):
            return Refusal(f"the contract forbids '{glob}'")
        if access is Access.READ or not self._contract.allow or _allowed(self._contract.allow).match(path):
            return None
        if f"{path}/".startswith(self._workflow_paths):
            return None
        reason = f"{_OUTSIDE}, which allows writing only to: {', '.join(self._contract.allow)}"
        return Refusal(f"{reason} (only the person can change that, with `dwch safe widen`)")

    def judge_restore(self, path: str, access: Access) -> Refusal | None:
        """Scripts and checks may change ignored data outside `--allow`, so an undo must be able to bring it back."""
        refusal = self.judge(path, access)
        return None if refusal and is_only_outside(refusal) and self._withheld.is_ignored(path) else refusal

    @cached_property
    def _withheld(self) -> Withheld:
        return Withheld(self._harness)

    def _stamp(self) -> str:
        return shared(("seal", self._store), self._read_stamp) if self._store else ""

    def _read_stamp(self) -> str:
        try:
            return stamp(os.stat(self._store + CONTRACT_SEAL))
        except OSError:
            return ""

    def _load(self, seal_stamp: str) -> None:
        harness = self._harness
        self._contract = storage.current(harness)
        folders = [storage.configured_folder(harness), storage.open_folder(harness)]
        self._state_folders = tuple(
            folder.relative_to(harness.project).as_posix().casefold() + "/"
            for folder in folders
            if folder and folder.is_relative_to(harness.project)
        )
        self._forbidden = Globs(self._contract.forbid if self._contract else (), any_case=True)
        self._loaded = seal_stamp

    @cached_property
    def _workflow_paths(self) -> tuple[str, ...]:
        """A plan and its deviations must stay writable, or no planned work could be done under `--allow`."""
        workflow = self._harness.find(Workflow)
        places = [*workflow.state_files, workflow.deviations_folder] if workflow else []
        # These come from a committed file, which must not be able to widen a contract.
        return tuple(place.rstrip("/") + "/" for place in places if place.startswith(f"{OWN_FOLDER}/"))
