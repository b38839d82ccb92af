"""Git's rules on which files it ignores or filters. Several guards ask, so a `shared_listings` block asks git once."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from dwch._support.git_paths import joined, split
from dwch._support.listings import shared
from dwch.hookspecs import Git

_SETTINGS = r"^(filter\..*|core\.(excludesfile|ignorecase))$"


def ignored_among(git: Git, top: Path, paths: Iterable[str], env: Mapping[str, str] | None = None) -> set[str]:
    """Those that a rule ignores, even if git tracks them. Git refuses a path behind a symlink."""
    # This command takes no literal paths, so `./` keeps a leading colon from being read as an option.
    names, env = joined(f"./{path}" for path in paths), {**(env or {}), "GIT_LITERAL_PATHSPECS": "0"}
    command = ("check-ignore", "-z", "--no-index", "--stdin")
    output = shared(
        (command, top, names, *env.items()), lambda: git.run(*command, stdin=names, env=env, cwd=top, ok=(0, 1))
    )
    return {name.removeprefix("./") for name in split(output)}


def rule_settings(git: Git, top: Path) -> list[str]:
    """Each is a key, a line break and a value."""
    return shared(
        (_SETTINGS, top), lambda: split(git.run("config", "-z", "--get-regexp", _SETTINGS, cwd=top, ok=(0, 1)))
    )


def share_rule_settings(top: Path, settings: list[str]) -> None:
    """Let a new block go on with the answer that an earlier one got."""
    shared((_SETTINGS, top), lambda: settings)
