"""What a server's error means: try again, give up this request, or stop until the person acts."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime

import msgspec

from dwch.builtin_plugins.models.protocol.limits import check_json
from dwch.hookspecs import DwchError, UnavailableError, read_text

_TRANSIENT_STATUSES = (408, 409, 429)  # with every 5xx, these are what the openai package retries
_FAULTY_REQUEST_STATUSES = (400, 413, 422)
# An error inside a stream has no status, but its type or code may stand for one.
_STATUS_OF_NAME = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "invalid_api_key": 401,
    "permission_error": 403,
    "model_not_found": 404,
}
_OVERFLOW = re.compile(r"context[ _](length|size|window)|(prompt|input) is too long", re.IGNORECASE)

LARGER_CONTEXT = (
    "give the model a larger context (in Ollama: OLLAMA_CONTEXT_LENGTH), "
    "or lower bootstrap.max_tokens and chat.max_tokens and start a new chat with: dwch next"
)


class TransientError(DwchError):
    """A failure that another attempt may not meet."""

    def __init__(self, message: str, *, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class RejectedError(DwchError):
    """The server will not take this request, but it may take another."""


class TooLongError(RejectedError):
    """The chat is more than the server takes."""


@dataclass
class ServerError(Exception):
    """An error as the server reported it, in a response or inside a stream."""

    body: object
    status: int = 0
    headers: Mapping[str, str] = field(default_factory=dict)

    def interpret(self, *, key_hint: str, settings_hint: str) -> DwchError:
        details = _details(self.body)
        names = [str(details.get(name)) for name in ("code", "type")]
        status = self.status or _status_of(names)
        message = f"{f'HTTP {status}' if status else 'the server reported an error'}: {_explain(details)}"
        wait = retry_after(self.headers)
        # OpenRouter's 402 with a Retry-After only means that too many requests are open.
        if "insufficient_quota" in names or (status == 402 and wait is None):
            return UnavailableError(message, hint="check the balance and the quota of your account")
        if status == 413 or "context_length_exceeded" in names or (status != 429 and _OVERFLOW.search(message)):
            return TooLongError(message, hint=LARGER_CONTEXT)
        advice = self.headers.get("x-should-retry")
        transient = status in (0, 402, *_TRANSIENT_STATUSES) or status >= 500
        if advice == "true" or (transient and advice != "false"):
            return TransientError(message, wait=wait)
        if status in _FAULTY_REQUEST_STATUSES:
            return RejectedError(message, hint=settings_hint)
        return UnavailableError(message, hint=key_hint if status == 401 else settings_hint)


def parse_error(content: bytes) -> object:
    """The body of an error: its JSON, or else its text, as a proxy may send."""
    with suppress(DwchError, msgspec.MsgspecError, UnicodeError):
        check_json(content)
        return msgspec.json.decode(content)
    text = read_text(content)
    return text.string if text else ""


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that the server asks us to wait. It gives them as milliseconds, as seconds or as a date."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(ValueError):
            if not math.isnan(number := float(headers.get(name, ""))):
                return max(0.0, number / per_second)
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    return None


def _details(body: object) -> Mapping[str, object]:
    """The error itself, which servers may wrap in a list and in an object."""
    if isinstance(body, list) and body:
        body = body[0]
    if isinstance(body, dict) and body.get("error"):
        body = body["error"]
    return body if isinstance(body, dict) else {"message": body}


def _status_of(names: list[str]) -> int:
    for name in names:
        if re.fullmatch("[45][0-9][0-9]", name):
            return int(name)
        if name in _STATUS_OF_NAME:
            return _STATUS_OF_NAME[name]
    return 0


def _explain(details: Mapping[str, object]) -> str:
    """OpenRouter's message is general. The cause is in its metadata."""
    words = str(details.get("message") or details.get("detail") or details)
    if "message" in details and details.get("metadata"):
        words += f" {msgspec.json.encode(details['metadata']).decode()}"
    return " ".join(words.split())
