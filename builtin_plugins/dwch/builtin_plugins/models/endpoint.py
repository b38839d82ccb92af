"""Single requests to a server, through the `openai` package.

They run as tasks that can be cancelled: keep-alive lines would put off a read timeout for ever.
"""

from __future__ import annotations

import asyncio
import ssl
import time
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import openai
from openai.types.chat import ChatCompletionMessageParam

from dwch.builtin_plugins.models.completion import Completion, TransientError, explain
from dwch.builtin_plugins.models.settings import PROVIDERS
from dwch.hookspecs import DwchError, Harness

T = TypeVar("T")

TICK_SECONDS = 0.05
_CONNECT_SECONDS = 10
_LIST_SECONDS = 5
_QUOTED_CHARACTERS = 500
_TRANSIENT = frozenset({408, 429, 500, 502, 503, 504})


class Endpoint:
    def __init__(self, harness: Harness, name: str) -> None:
        self.server = harness.setting(PROVIDERS)[name]
        self._name = name
        self._settings_file = harness.home / "config.toml"
        variable = self.server.api_key_env
        self._key = harness.env.get(variable, "").strip() if variable else ""
        if variable and not (self._key and self._key.isascii() and self._key.isprintable()):
            raise DwchError(f"the provider '{name}' needs its key in ${variable}", hint=f"set {variable}")

    def models(self) -> list[str]:
        async def fetch(client: openai.AsyncOpenAI) -> list[str]:
            return [model.id for model in (await client.models.list(extra_headers=self._headers)).data]

        deadline = time.monotonic() + _LIST_SECONDS
        try:
            return self._run(fetch, lambda: time.monotonic() >= deadline)
        except TimeoutError:
            raise DwchError(f"{self._name}: no answer within {_LIST_SECONDS} s") from None

    def complete(
        self, model: str, messages: Sequence[ChatCompletionMessageParam], into: Completion, expired: Callable[[], bool]
    ) -> None:
        """Stream a reply. It raises `TimeoutError` once `expired` says so."""

        async def stream(client: openai.AsyncOpenAI) -> None:
            async with client.chat.completions.with_streaming_response.create(
                model=model,
                messages=messages,
                stream=True,
                stream_options={"include_usage": True},
                max_tokens=self.server.max_tokens or openai.omit,
                extra_body=self.server.extra_body,
                extra_headers=self._headers,
            ) as response:
                if response.headers.get("content-type", "").startswith("application/json"):  # it does not stream
                    into.take(await response.read())
                    into.ended = True
                    return
                async for received in response.iter_bytes():
                    into.feed(received)
                    if into.ended:
                        return
                into.feed(b"\n")
                # `transformers serve` sends no [DONE]. Usage comes last, and a chunked body that broke off has raised.
                into.ended |= bool(into.usage) and response.headers.get("transfer-encoding") == "chunked"

        self._run(stream, expired)

    @property
    def _headers(self) -> Mapping[str, str | openai.Omit]:
        """The package would fill these from OPENAI_* variables, which are meant for another server."""
        unwanted = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.omit)
        return {**unwanted, "Authorization": f"Bearer {self._key}" if self._key else openai.omit}

    def _client(self) -> openai.AsyncOpenAI:
        url = self.server.base_url
        # Loading the certificate authorities takes longer than a request to a local server, which needs none.
        verify = url.startswith("https://") or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        return openai.AsyncOpenAI(
            base_url=url,
            api_key=self._key or "none",
            max_retries=0,
            timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=openai.DefaultAsyncHttpxClient(verify=verify),
        )

    def _run(self, request: Callable[[openai.AsyncOpenAI], Coroutine[Any, Any, T]], expired: Callable[[], bool]) -> T:
        async def attempt() -> T:
            try:
                async with self._client() as client:
                    return await request(client)
            except Exception as error:  # a broken stream raises the errors of whichever HTTP library is underneath
                raise self._failure(error) from None

        async def supervise() -> T:
            task = asyncio.create_task(attempt())
            while not task.done():
                if expired():
                    raise TimeoutError  # leaving the loop cancels the task, which closes the connection
                await asyncio.wait([task], timeout=TICK_SECONDS)
            return task.result()

        return asyncio.run(supervise())

    def _failure(self, error: Exception) -> DwchError:
        if isinstance(error, openai.APIStatusError):
            status = error.status_code
            message = self._quote(f"HTTP {status}: {explain(error.body or error.response.reason_phrase)}")
            if status in _TRANSIENT:
                return TransientError(message, wait=_retry_after(error.response.headers.get("retry-after", "")))
            if status == 401 and self._key:
                return DwchError(message, hint=f"check the key in ${self.server.api_key_env}")
            return DwchError(message, hint=f"check the model's name, and the provider in {self._settings_file}")
        if isinstance(error, DwchError):
            return type(error)(self._quote(str(error)))
        cause = error.__cause__ or error
        return TransientError(self._quote(f"the connection failed: {str(cause) or type(cause).__name__}"))

    def _quote(self, text: str) -> str:
        """Servers echo a key that they reject."""
        masked = text.replace(self._key, "[key]") if self._key else text
        return f"{self._name}: {masked[:_QUOTED_CHARACTERS]}"


def _retry_after(header: str) -> float | None:
    """The header holds seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return None
