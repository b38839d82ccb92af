"""The settings that name servers and grant models. All of them are the user's alone."""

from dataclasses import dataclass, field
from typing import Any

from dwch.builtin_plugins.models.keys import as_in_environment
from dwch.hookspecs import WEB, DwchError, Setting


@dataclass
class Server:
    """A `[providers.NAME]` table."""

    base_url: str
    api_key_env: str = ""
    timeout_seconds: float = 900
    retries: int = 5
    max_tokens: int | None = None
    refuses_long_chats: bool = False
    extra_body: dict[str, Any] = field(default_factory=dict)

    @property
    def key_variable(self) -> str:
        return as_in_environment(self.api_key_env)


def _name_fault(model: str) -> str | None:
    """Why a text cannot be a model's name, which is also one line of the allowlist."""
    provider, _, rest = model.partition("/")
    sound = provider and rest and model.isprintable() and " " not in model and not model.startswith(("#", "-"))
    return None if sound or model == WEB else f"{model!r} is not of the form PROVIDER/MODEL"


def require_name(model: str) -> None:
    if fault := _name_fault(model):
        raise DwchError(fault, hint="dwch model list")


def _server_fault(servers: dict[str, Server]) -> str | None:
    for name, server in servers.items():
        if name == WEB or "/" in name or _name_fault(f"{name}/model"):
            return f"{name!r} cannot be the name of a provider"
        if not server.base_url.startswith(("http://", "https://")):
            return f"the base_url of '{name}' must start with http:// or https://"
        if server.api_key_env and not server.api_key_env.isidentifier():  # not quoted, as it may be the key
            return f"the api_key_env of '{name}' must be the name of an environment variable, not the key"
        if not (server.timeout_seconds > 0 and server.retries >= 0):
            return f"'{name}' needs a timeout_seconds above 0, and retries of 0 or more"
    return None


PROVIDERS = Setting(
    "providers",
    dict[str, Server],
    {},
    "OpenAI-compatible servers: a table each, with `base_url` and optionally `api_key_env`, `timeout_seconds`, "
    "`retries`, `max_tokens`, `refuses_long_chats` and `extra_body`.",
    user_only=True,
    validate=_server_fault,
)
DEFAULT_MODEL = Setting(
    "default_model",
    str,
    "",
    "A PROVIDER/MODEL that is allowed in every project. No command chooses it automatically.",
    user_only=True,
    validate=lambda model: _name_fault(model) if model else None,
)
ALLOWLIST_PATH = Setting(
    "allowlist_path",
    str,
    "",
    "The path of the model allowlist. If it is empty, the list is in the git directory.",
    user_only=True,
)
