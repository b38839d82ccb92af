"""Finding the project's files that could hold secrets, whether git ignores them or not."""

import os
import posixpath
import re
import zlib
from collections.abc import Mapping

from msgspec import Struct

from dwch._support.folders import is_real_folder
from dwch._support.lazy_regex import lazy_regex
from dwch._support.listing_memory import Entries
from dwch._support.listings import entries
from dwch._support.sensitive_names import IGNORE_FILES
from dwch.hookspecs import FOLDER_CONFTEST, OWN_FOLDER, Harness

_ENV_FILE = re.compile(r"\.env(?:rc|[._~-].*)?|\.flaskenv|\.dev\.vars|\.renviron", re.IGNORECASE)
_TEMPLATE = re.compile(r"(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist|schema)(?:\.env)?\Z", re.IGNORECASE)
_SETTINGS_STARTS = (".", "_netrc", "id_", "credentials", "secret", "kubeconfig", "local_settings")
_SETTINGS_ENDINGS = (
    *(".cfg", ".conf", ".ini", ".json", ".properties", ".tfvars", ".toml", ".yaml", ".yml"),
    *(".key", ".pem", ".kubeconfig", ".ovpn", ".tfstate", ".tfstate.backup", "wp-config.php"),
)
_CREDENTIAL_FOLDERS = (".aws", ".azure", ".kube", ".m2", ".ssh", "secrets")
_CODE_ENDINGS = (
    *(".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".css", ".scss"),
    *(".py", ".pyx", ".rb", ".php", ".lua", ".go", ".rs", ".java", ".kt", ".scala", ".cs", ".swift", ".dart"),
    *(".c", ".h", ".cc", ".cpp", ".hpp"),
)
_TABLE_ENDINGS = (".csv", ".tsv", ".jsonl", ".ndjson", ".sql", ".sqlite", ".sqlite3", ".db")
DOCUMENTS = (".xlsx", ".xlsm", ".docx", ".pptx")
_LOG = lazy_regex(r"(?i)(?<![a-z])(?:logs?|out(?:put)?|err(?:ors?)?|results?|reports?|junit|failures?|tmp)(?![a-z])")
_NOT_THE_PROJECTS = frozenset({".git", "node_modules", "site-packages", "__pycache__"})
RULE_NAMES = IGNORE_FILES | {".git", ".gitattributes", ".gitignore", FOLDER_CONFTEST}
_TOOL_FOLDER_MARKS = frozenset({"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"})
# A tool copies the project's own files to these folders, so there the copy is no secret and the original is no copy.
_OUTPUT_FOLDERS = frozenset(
    {OWN_FOLDER, ".next", ".nuxt", "_build", "bin", "build", "dist", "obj", "out", "target", "vendor"}
    | {".hypothesis", "htmlcov", "lcov-report"}
)


class Candidates(Struct):
    """Paths are relative to the project."""

    env_files: list[str] = []
    settings_files: list[str] = []
    """Those whose names suggest settings or keys."""
    other_files: list[str] = []
    built_files: list[str] = []
    rule_files: list[str] = []
    """What can change the verdict on a file in another folder: lists, conftests, symlinks and nested repositories."""

    def add(self, other: "Candidates") -> None:
        self.env_files += other.env_files
        self.settings_files += other.settings_files
        self.other_files += other.other_files
        self.built_files += other.built_files
        self.rule_files += other.rule_files


def find_candidates(harness: Harness) -> Candidates:
    """Outside a repository it stays in the top folder, which could be the person's whole home."""
    found, root, pending = Candidates(), harness.project.as_posix().rstrip("/") + "/", [""]
    deep = harness.in_repository
    while pending:
        folder = pending.pop()
        own, inner = _sorted(folder, entries(root + folder))
        found.add(own)
        pending += inner if deep else ()
    return found


def _sorted(folder: str, listing: Entries) -> tuple[Candidates, list[str]]:
    """One folder's files and folders. A loop sorts a listing only once."""
    key = Candidates, folder
    if key not in listing.notes:
        own = Candidates()
        listing.notes[key] = own, sort_into(own, folder, listing)
    known: tuple[Candidates, list[str]] = listing.notes[key]
    return known


def sort_into(found: Candidates, folder: str, listing: Mapping[str, os.DirEntry[str]]) -> list[str]:
    """Add one folder's files, and return its folders. Installed packages and caches are left out."""
    if folder and not _TOOL_FOLDER_MARKS.isdisjoint(listing):
        return []
    is_output, inner = _is_output(folder), []
    for name, entry in listing.items():
        if name.lower() in RULE_NAMES or entry.is_symlink():
            found.rule_files.append(folder + name)
        if is_real_folder(entry):
            if name not in _NOT_THE_PROJECTS:
                inner.append(f"{folder}{name}/")
        elif name.endswith(".env") or (name[0] == "." and is_env_file(name)):  # most names need no call
            if not _TEMPLATE.search(name):
                found.env_files.append(folder + name)
        elif is_output:
            found.built_files.append(folder + name)
        else:
            (found.settings_files if _suggests_settings(folder[:-1], name) else found.other_files).append(folder + name)
    return inner


def checksum(listing: Entries) -> int:
    """Unlike a folder's stamp, it stays the same when an editor saves a file by replacing it."""
    return zlib.crc32(os.fsencode("\0".join(sorted(listing.names))))


def is_env_file(name: str) -> bool:
    return name.endswith(".env") or bool(_ENV_FILE.fullmatch(name))


def is_settings(path: str) -> bool:
    return _suggests_settings(*posixpath.split(path))


def is_code(path: str) -> bool:
    return path.endswith(_CODE_ENDINGS)


def is_table(path: str) -> bool:
    return unpacked_name(path).endswith((*_TABLE_ENDINGS, *DOCUMENTS))


def unpacked_name(path: str) -> str:
    """In lower case. It tells the format of the text in a file, which may be compressed."""
    return path.lower().removesuffix(".gz")


def is_log(path: str) -> bool:
    """Whether its name suggests a log or a report. A table is data under any name."""
    return bool(_LOG.search(path)) and not is_table(path)


def is_built(path: str) -> bool:
    return _is_output(posixpath.dirname(path) + "/")


def _is_output(folder: str) -> bool:
    return ".egg-info/" in folder or not _OUTPUT_FOLDERS.isdisjoint(folder.split("/"))


def _suggests_settings(folder: str, name: str) -> bool:
    by_name = name.endswith(_SETTINGS_ENDINGS) or name.startswith(_SETTINGS_STARTS)
    return (by_name or folder.endswith(_CREDENTIAL_FOLDERS)) and name != ".gitignore"
