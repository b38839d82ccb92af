"""Checks run code that a model wrote, so the contract's limits hold for them too."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from dwch._support.ignored_files import LOCK_FILES
from dwch._support.listings import fresh_listings
from dwch.builtin_plugins.safe.contract.path_policy import POLICY_NAME, is_only_outside
from dwch.builtin_plugins.safe.contract.storage import AUDIT, open_folder
from dwch.builtin_plugins.safe.events import CommandRan
from dwch.builtin_plugins.safe.privacy.withheld import Withheld
from dwch.builtin_plugins.safe.scripts import checkouts
from dwch.builtin_plugins.safe.scripts.monitor import ScriptMonitor
from dwch.hookspecs import OWN_FOLDER, Access, DwchError, FileChange, Git, Harness, PathPolicy, Vault


class _Monitor(ScriptMonitor):
    def __init__(self, harness: Harness, checkpoint: str, paths: Collection[str]) -> None:
        super().__init__(harness, {"checkpoint": checkpoint, "checkouts": vars(checkouts.look(harness))})
        self._paths = paths

    def changed(self) -> list[FileChange]:
        return [file for file in super().changed() if file.path in self._paths]


def after_checks(harness: Harness, checkpoint: str, files: Sequence[FileChange], since: str) -> dict[str, str]:
    """A new file stays, as reports are such files."""
    audit, reasons = (open_folder(harness) or harness.store) / AUDIT, dict[str, str]()
    # dwch itself may write its own files while the checks run.
    files = [each for each in files if harness.root / each.path != audit and not each.path.startswith(f"{OWN_FOLDER}/")]
    if protected := {file.path for file in files if file.before and _is_protected(harness, file)}:
        with fresh_listings():
            changes = _Monitor(harness, checkpoint, protected).put_back_forbidden()
        fate = f"it stays ({changes.fault})" if changes.fault else "it was put back"
        reasons = {path: f"{reason}; {fate}" for path, reason in changes.refused.items()}
        for run in harness.journal.read(CommandRan, since=since) if reasons else ():
            if run.ok:
                harness.journal.record(replace(run, ok=False, output="\n".join(changes.notes())))
    if vault := harness.find(Vault):
        vault.account_for([file for file in files if file.path not in protected])
    return reasons


def _is_protected(harness: Harness, file: FileChange) -> bool:
    """`--allow` is not for ignored data, nor for what tools write anew: a lock file, or an untracked report."""
    try:
        refusal = harness.judge(file.path, Access.WRITE)
    except DwchError:  # such as a conftest that a check has changed
        return True
    is_source = file.path in harness.get(Git).tracked(harness.root) and not file.path.endswith(LOCK_FILES)
    if not refusal or not is_only_outside(refusal) or is_source:
        return bool(refusal)
    others = harness.derive(hide=lambda record: isinstance(record, PathPolicy) and record.name == POLICY_NAME)
    return bool(others.judge(file.path, Access.WRITE)) or not (file.after or Withheld(harness).is_ignored(file.path))
