"""Downloading a tokenizer, giving up quickly where the network is blocked."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread

from huggingface_hub import get_session
from tokenizers import Tokenizer

from dwch.hookspecs import DwchError, Terminal

CONNECT_SECONDS = 3
_STALL_SECONDS = 30
_MAX_BYTES = 128 * 2**20


def download(ui: Terminal, url: str, token: str) -> bytes:
    """The content of a sound tokenizer file.

    `hf_hub_download` is avoided: it takes its time limits from the environment, and retries past them.
    """
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    content = bytearray()
    try:
        session = get_session()
        _within(CONNECT_SECONDS, lambda: session.head(url, headers=headers, follow_redirects=False))
        with session.stream("GET", url, headers=headers, timeout=_STALL_SECONDS, follow_redirects=True) as response:
            if response.status_code != 200:
                raise DwchError(f"the server answered {response.status_code} {response.reason_phrase}")
            with ui.progress("downloading the tokenizer", int(response.headers.get("content-length", 0))) as advance:
                for chunk in response.iter_bytes():
                    content += chunk
                    advance(len(chunk))
                    if len(content) > _MAX_BYTES:
                        raise DwchError(f"it is over {_MAX_BYTES >> 20} MiB")
    except Exception as error:  # the hub's HTTP library, and so the kinds of error, vary with its version
        raise DwchError(str(error) or type(error).__name__) from None
    try:
        Tokenizer.from_str(content.decode())
    except Exception:
        raise DwchError("what came back is not a tokenizer") from None
    return bytes(content)


def _within(seconds: float, request: Callable[[], object]) -> None:
    """One limit over name look-up, every address and the handshake, which a socket's own limit does not give."""
    answer: Future[object] = Future()

    def attempt() -> None:
        try:
            answer.set_result(request())
        except Exception as error:
            answer.set_exception(error)

    Thread(target=attempt, daemon=True).start()
    try:
        answer.result(seconds)
    except TimeoutError:
        raise DwchError(f"no answer in {seconds} s") from None
