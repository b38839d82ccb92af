"""The contract, and how it is kept.

`contract.json` counts only while a seal in the git directory names its place and its digest. So a contract
cannot arrive with a clone, and one that is edited, deleted or left behind by a new `state_dir` is not lost
silently: it is damaged, and blocks all work. Where a host's shell could rewrite both files, the vault keeps them.
"""

import json
import os
from pathlib import Path
from typing import Any

import msgspec

from dwch.builtin_plugins.safe.events import FORMAT, Contract
from dwch.builtin_plugins.safe.settings import STATE_DIR
from dwch.hookspecs import DwchError, Git, Harness, Vault, convert, digest, parse_stored
from dwch.hookspecs.constants import CONTRACT_SEAL

CONTRACT = "contract.json"
AUDIT = "audit.jsonl"
_OWN_FILES = (CONTRACT, AUDIT, ".gitignore")
START = 'dwch safe start TITLE --goal "…"'


class _Seal(msgspec.Struct, frozen=True):
    folder: str
    digest: str
    next_digest: str = ""
    """Of the version that is about to replace the contract."""


def current(harness: Harness) -> Contract | None:
    """The open contract. It raises `DwchError` if that is damaged."""
    seal = _seal(harness)
    if seal is None:
        return None
    path = harness.project / seal.folder / CONTRACT
    content, fields = _read(harness, path)
    if digest(content) not in (seal.digest, seal.next_digest):
        raise _damaged(path, "was changed after `safe start`")
    return convert(fields, Contract, str(path))


def required(harness: Harness) -> Contract:
    if (contract := current(harness)) is None:
        raise DwchError("no contract is open", hint=START)
    return contract


def open_folder(harness: Harness) -> Path | None:
    """Where the open contract is kept, if there is one."""
    seal = _seal(harness)
    return harness.project / seal.folder if seal else None


def configured_folder(harness: Harness) -> Path | None:
    """Where `state_dir` wants the next contract."""
    setting = harness.setting(STATE_DIR)
    return Path(os.path.normpath(harness.project / Path(setting).expanduser())) if setting else None


def begin(harness: Harness, contract: Contract) -> None:
    """Call it with the lock held."""
    folder = configured_folder(harness) or harness.store
    inside = folder.is_relative_to(harness.project)
    if folder != harness.store:
        _require_own_folder(harness, folder)
        harness.save(folder / ".gitignore", b"*\n", shared=True)  # a growing audit is no change to the project
    content = _encoded(contract.data())
    harness.get(Vault).save(folder / CONTRACT, content)
    harness.get(Vault).save(folder / AUDIT, b"")
    place = folder.relative_to(harness.project) if inside else folder  # the project may be moved
    _save_seal(harness, _Seal(str(place), digest(content)))


def amend(harness: Harness, contract: Contract) -> None:
    """Call it with the lock held. The seal admits both versions meanwhile, so a kill leaves one of them valid."""
    seal, content = _seal(harness), _encoded(contract.data())
    assert seal
    path = harness.project / seal.folder / CONTRACT
    _save_seal(harness, _Seal(seal.folder, digest(_read(harness, path)[0]), digest(content)))
    harness.get(Vault).save(path, content)
    _save_seal(harness, _Seal(seal.folder, digest(content)))


def _save_seal(harness: Harness, seal: _Seal) -> None:
    harness.get(Vault).save(harness.store / CONTRACT_SEAL, _encoded({"version": FORMAT, **msgspec.to_builtins(seal)}))


def _require_own_folder(harness: Harness, folder: Path) -> None:
    """The audit holds programs' output as it was printed, so it must never be part of a commit."""
    inside = folder.is_relative_to(harness.project)
    if inside and folder.resolve() != folder:
        fault = "lies behind a symlink"
    elif folder.exists() and not set(os.listdir(folder)) <= set(_OWN_FILES):
        fault = "holds other files"
    elif inside and harness.get(Git).run("ls-files", "--cached", "--", str(folder), cwd=harness.project):
        fault = "holds files that git tracks"
    else:
        return
    raise DwchError(f"{STATE_DIR.name}: {folder} {fault}", hint="name a folder of its own")


def end(harness: Harness, contract: Contract | None, status: str) -> None:
    """Call it with the lock held. A damaged contract is given as None, and its file is left as evidence."""
    folder = open_folder(harness) if contract else None
    harness.get(Vault).save(harness.store / CONTRACT_SEAL, None)
    if contract and folder:
        harness.get(Vault).save(folder / CONTRACT, _encoded(contract.data() | {"status": status}))


def _seal(harness: Harness) -> _Seal | None:
    if not harness.in_repository or _load(harness, path := harness.store / CONTRACT_SEAL) is None:
        return None
    _, fields = _read(harness, path)
    try:
        return msgspec.convert(fields, _Seal)
    except msgspec.ValidationError:
        raise _damaged(path, "lacks a field") from None


def _load(harness: Harness, path: Path) -> bytes | None:
    vault = harness.get(Vault)
    try:
        return vault.load(path)
    except (DwchError, OSError) as error:
        raise _damaged(path, f"cannot be read ({getattr(error, 'strerror', error)})") from None


def _read(harness: Harness, path: Path) -> tuple[bytes, dict[str, Any]]:
    if (content := _load(harness, path)) is None:
        raise _damaged(path, "is gone")
    if (fields := parse_stored(content, f"the contract in {path}", FORMAT)) is None:
        raise _damaged(path, "is not the JSON that dwch wrote")
    return content, fields


def _damaged(path: Path, fault: str) -> DwchError:
    hint = "put the file back, or give the contract up: dwch safe close --abandon"
    return DwchError(f"the contract is corrupt: {path} {fault}", hint=hint)


def _encoded(fields: dict[str, Any]) -> bytes:
    return json.dumps(fields, indent=2, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
