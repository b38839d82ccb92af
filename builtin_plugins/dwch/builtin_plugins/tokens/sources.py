"""Choosing the tokenizer file, and remembering that it could not be had."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from dwch.builtin_plugins.tokens.settings import FILENAME, HUB, MAX_TOKENIZER_BYTES, SOURCE, URL, may_be_committed
from dwch.hookspecs import DATA_FOLDER, DwchError, Harness, digest

_REPOSITORY = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*(?<!\.json)")
_TRUE = ("1", "ON", "YES", "TRUE")  # as huggingface_hub reads its variables
_RETRY_SECONDS = 7 * 24 * 3600
_MIRROR = "set HF_ENDPOINT to a mirror, or run `dwch init --tokenizer PATH_OR_REPO`"
_OFFLINE = "unset it (HF_ENDPOINT can name a mirror), or set DWCH_TOKENIZER to a tokenizer.json"


@dataclass(frozen=True)
class Place:
    """Where a tokenizer is, or will be once it has been downloaded."""

    path: Path
    url: str = ""
    within: Path | None = None
    """A folder that the file must really be in, wherever its symlinks lead."""


def configured(harness: Harness) -> Place | None:
    """None if the person has chosen to do without."""
    if named := harness.env.get("DWCH_TOKENIZER"):
        return _local(harness.cwd / Path(named).expanduser())
    if source := harness.setting(SOURCE):
        return named_by(harness, source, harness.project)
    copy = own_copy(harness)
    return Place(copy, within=harness.project) if copy.is_file() else _remote(harness, harness.setting(URL))


def own_copy(harness: Harness) -> Path:
    return harness.project / DATA_FOLDER / harness.setting(FILENAME)


def named_by(harness: Harness, source: str, base: Path) -> Place | None:
    if source == "none":
        return None
    if source.startswith(("https://", "http://")):
        return _remote(harness, source)
    local = _local(base / Path(source).expanduser())
    if local.path.exists() or not _REPOSITORY.fullmatch(source):
        return replace(local, within=harness.project if may_be_committed(source) else None)
    return _remote(harness, f"{HUB}/{source}/resolve/main/tokenizer.json")


def obtain(harness: Harness, place: Place, *, insist: bool = False) -> None:
    """Have the file in its place, or raise. A download that has failed lately is tried again only if we `insist`."""
    if place.path.is_file():
        _check(place)
        return
    if not place.url:
        raise DwchError(f"there is no tokenizer at {place.path}", hint="name a tokenizer.json that exists")
    if harness.env.get("HF_HUB_OFFLINE", "").upper() in _TRUE:
        raise DwchError("no tokenizer was downloaded, as HF_HUB_OFFLINE is set", hint=_OFFLINE)
    url = place.url
    if url.startswith(HUB + "/"):
        url = (harness.env.get("HF_ENDPOINT") or HUB).rstrip("/") + url.removeprefix(HUB)
    failure = place.path.with_name(f"{digest(url)[:16]}.failed")  # by address, so that a new mirror is tried at once
    if not insist and failure.is_file() and time.time() - failure.stat().st_mtime < _RETRY_SECONDS:
        raise DwchError(f"the tokenizer could not be downloaded from {url} last time", hint=_MIRROR)

    from dwch.builtin_plugins.tokens.download import download

    try:
        harness.save(place.path, download(harness.ui, url, partial(_token, harness, place, url)))
    except (DwchError, OSError) as error:
        with suppress(OSError):
            harness.save(failure, b"")
        hint = error.hint if isinstance(error, DwchError) else ""
        raise DwchError(f"the tokenizer could not be downloaded from {url}: {error}", hint=hint or _MIRROR) from None
    failure.unlink(missing_ok=True)


def _check(place: Place) -> None:
    if place.within and not place.path.resolve().is_relative_to(place.within.resolve()):
        raise DwchError(f"{place.path} leads out of the project through a symlink", hint="put the file itself there")
    if place.path.stat().st_size > MAX_TOKENIZER_BYTES:
        raise DwchError(f"{place.path} is over the limit of {MAX_TOKENIZER_BYTES >> 20} MiB", hint="replace it")


def _token(harness: Harness, place: Place, url: str) -> str:
    """The person's key. HF_TOKEN is for the hub or its mirror, and the key of `hf auth login` for the hub alone."""
    from huggingface_hub import get_token

    if not place.url.startswith(HUB + "/") or harness.env.get("HF_HUB_DISABLE_IMPLICIT_TOKEN", "").upper() in _TRUE:
        return ""
    if named := harness.env.get("HF_TOKEN", "").strip():
        return named
    return (get_token() or "") if url.startswith(HUB + "/") else ""


def _local(path: Path) -> Place:
    return Place(path / "tokenizer.json" if path.is_dir() else path)


def _remote(harness: Harness, url: str) -> Place:
    return Place(harness.home / "tokenizers" / f"{digest(url)[:16]}.json", url)
