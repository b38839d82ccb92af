"""The ignored files that no script may change unnoticed: conftests, dwch's own and the `.env` files."""

from collections.abc import Iterable

from dwch.hookspecs import OWN_FOLDER
from dwch.hookspecs.constants import is_folder_conftest


def sensitive(paths: Iterable[str], *, env_files: bool) -> list[str]:
    return sorted(path for path in paths if is_sensitive(path) and (env_files or not _is_env_file(path)))


def is_sensitive(path: str) -> bool:
    return is_folder_conftest(path) or _is_env_file(path) or path.startswith(f"{OWN_FOLDER}/")


def _is_env_file(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return name == ".env" or name.startswith(".env.")
