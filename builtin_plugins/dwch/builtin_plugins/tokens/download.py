"""Downloading a tokenizer, giving up quickly where the network is blocked."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

from huggingface_hub import get_session
from tokenizers import Tokenizer

from dwch.builtin_plugins.tokens.settings import MAX_TOKENIZER_BYTES
from dwch.hookspecs import DwchError, Terminal

T = TypeVar("T")

CONNECT_SECONDS = 3
_STALL_SECONDS = 30
_DOWNLOAD_SECONDS = 600
_LOG_IN = (
    "if the repository is gated, run `hf auth login` (for a mirror, set HF_TOKEN) and then `dwch init`; "
    "or set HF_ENDPOINT to a mirror"
)


class _DeniedError(DwchError):
    """The server may want a key."""


def download(ui: Terminal, url: str, find_token: Callable[[], str]) -> bytes:
    """The content of a sound tokenizer file.

    `hf_hub_download` is avoided: it takes its time limits from the environment, and retries past them.
    """
    try:
        content = _fetch_with_key_if_asked(ui, url, find_token)
    except DwchError:
        raise
    except Exception as error:  # the hub's HTTP library, and so the kinds of error, vary with its version
        raise DwchError(str(error) or type(error).__name__) from None
    try:
        Tokenizer.from_str(content.decode())
    except Exception:
        raise DwchError("what came back is not a tokenizer") from None
    return content


def _fetch_with_key_if_asked(ui: Terminal, url: str, find_token: Callable[[], str]) -> bytes:
    try:
        return _fetch(ui, url, {})
    except _DeniedError:
        if not (token := _within(CONNECT_SECONDS, find_token)):  # the library may ask the hub to renew it
            raise
    return _fetch(ui, url, {"Authorization": f"Bearer {token}"})


def _fetch(ui: Terminal, url: str, headers: dict[str, str]) -> bytes:
    session = get_session()
    _within(CONNECT_SECONDS, lambda: session.head(url, headers=headers, follow_redirects=False))
    content = bytearray()
    deadline = time.monotonic() + _DOWNLOAD_SECONDS
    with session.stream("GET", url, headers=headers, timeout=_STALL_SECONDS, follow_redirects=True) as response:
        if response.status_code != 200:
            cause = f"the server answered {response.status_code} {response.reason_phrase}"
            raise _DeniedError(cause, hint=_LOG_IN) if response.status_code in (401, 403) else DwchError(cause)
        with ui.progress("downloading the tokenizer", int(response.headers.get("content-length", 0))) as advance:
            for chunk in response.iter_bytes():
                content += chunk
                advance(len(chunk))
                if len(content) > MAX_TOKENIZER_BYTES:
                    raise DwchError(f"it is over the limit of {MAX_TOKENIZER_BYTES >> 20} MiB")
                if time.monotonic() > deadline:
                    raise DwchError(f"it did not arrive within {_DOWNLOAD_SECONDS} s")
    return bytes(content)


def _within(seconds: float, request: Callable[[], T]) -> T:
    """One limit over name look-up, every address and the handshake, which a socket's own limit does not give."""
    answer: Future[T] = Future()

    def attempt() -> None:
        try:
            answer.set_result(request())
        except Exception as error:
            answer.set_exception(error)

    Thread(target=attempt, daemon=True).start()
    try:
        return answer.result(seconds)
    except TimeoutError:
        raise DwchError(f"no answer in {seconds} s") from None
