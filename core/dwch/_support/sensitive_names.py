"""The names that give a sensitive file away."""

import re
from functools import lru_cache

from dwch._support.lazy_regex import lazy_regex

IGNORE_FILES = frozenset(
    {".aiignore", ".aiexclude", ".aiderignore", ".agentignore", ".augmentignore", ".claudeignore", ".clineignore"}
    | {".codeiumignore", ".continueignore", ".copilotignore", ".cursorignore", ".geminiignore", ".kilocodeignore"}
    | {".kiroignore", ".llmignore", ".qwenignore", ".rooignore", ".tabnineignore", ".windsurfignore"}
)
"""Other assistants' lists of files to stay away from. All are written as a `.gitignore` is."""

ENCRYPTING = lazy_regex(r"crypt|sops|strongbox|vault|secret|gpg|pgp|openssl|(?<![a-z])r?age(?![a-z])", re.IGNORECASE)
"""Found in the name or the command of a git filter that encrypts."""

COOKIE_FILE = lazy_regex(
    r"(?:.*[._-])?(?:cookies?(?:[._-]?(?:jar|\d+))?|storage[._-]?state)\.(?:json|txt|pkl|pickle)", re.IGNORECASE
)
"""The name of a file in which a browser or a crawler keeps its session."""

_ENV_TEMPLATE = re.compile(r"\.env(?:\.[^/]+)?\.(?:example|sample|template|tmpl|tpl|dist|schema)", re.IGNORECASE)
_CREDENTIAL_NAME = re.compile(
    r"""(?ix)
    [._]netrc | \.(?:envrc|flaskenv|npmrc|pypirc|pgpass|my\.cnf|mylogin\.cnf|htpasswd|git-credentials|dockercfg)
    | \.(?:s3cfg|boto|vault-token|vault[-_]pass(?:word)?(?:\.txt)?|terraformrc|dev\.vars|authinfo|secrets?|env[-_].+)
    | \.(?:bash|zsh|psql|mysql|python)_history | pgpass\.conf | kubeconfig | (?:key|keystore)\.properties
    | \.(?:databrickscfg|pg_service\.conf|renviron|sentryclirc|rediscli_history|msmtprc|fetchmailrc|smbcredentials)
    | auth\.json | local\.settings\.json | wp-config\.php | rclone\.conf | [^/]*firebase-adminsdk[^/]*\.json
    | id_(?:rsa|dsa|ecdsa|ed25519)(?:[-_][\w-]+)? | ssh_host_\w+_key
    | \.?(?:credentials|secrets?)(?:\.[\w-]+)?\.(?:json|ya?ml|toml|ini) | credentials\.(?:csv|xml)
    | (?:client_secret|service[-_]?account|application_default_credentials)[^/]*\.json
    """
)
_CREDENTIAL_ENDINGS = (
    *(".env", ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".kdbx", ".keytab", ".ovpn"),
    *(".kubeconfig", ".tfstate", ".tfstate.backup"),
)
_CREDENTIAL_PLACE = lazy_regex(
    r"""(?ix) (?:^|/) (?:
    \.(?:ssh|gnupg|aws|azure|secrets)/.+ | \.docker/config\.json | \.kube/config | \.m2/settings(?:-security)?\.xml
    | \.(?:cargo|gem)/credentials | \.auth/.+\.json
    | \.composer/auth\.json | \.config/(?:gcloud/.+|gh/hosts\.yml|rclone/rclone\.conf)
    )\Z"""
)
_BACKUP = re.compile(r"(?:~|\.(?:bak|backup|old|orig|save|copy|\d{1,8})){1,4}\Z", re.IGNORECASE)
_SAMPLE = lazy_regex(r"(?:^|[._-])(?:example|sample|template)(?:[._-]|\Z)", re.IGNORECASE)


def is_env_template(name: str) -> bool:
    return bool(_ENV_TEMPLATE.fullmatch(name))


def is_picture(path: str) -> bool:
    """Whether a host would show it to its model as it is. A PDF counts."""
    return path.lower().endswith((".pdf", ".png", ".jpg", ".jpeg", ".gif", ".webp"))


def holds_credentials(path: str, *, tracked: bool) -> bool:
    """Whether it is a well-known credential file, or a backup of one. A template counts until git tracks it."""
    by_name = _name_holds_credentials(path.rpartition("/")[2], tracked)
    if by_name is not None:
        return by_name
    return (path.startswith(".") or "/." in path) and bool(_CREDENTIAL_PLACE.search(_BACKUP.sub("", path)))


@lru_cache(maxsize=1024)  # most files of a large project share their name with others
def _name_holds_credentials(name: str, tracked: bool) -> bool | None:
    """None if the name alone does not tell."""
    if name.startswith(".") and is_env_template(name):
        return not tracked
    if name.endswith((".tfvars", ".tfvars.json", ".yarnrc.yml")):  # teams commit those that hold no credentials
        return None if tracked else True
    if not tracked and COOKIE_FILE.fullmatch(name):  # a tracked one may hold the words of a cookie banner
        return True
    if name.lower().endswith(_CREDENTIAL_ENDINGS) or _CREDENTIAL_NAME.fullmatch(name):
        return not (tracked and _SAMPLE.search(name))
    original = _BACKUP.sub("", name)
    return None if original == name else _name_holds_credentials(original, tracked)
