"""Reading a streamed chat completion.

The `openai` package's own reader is not used, because it cannot tell a finished stream from one that broke off.
"""

from __future__ import annotations

import re

import msgspec

from dwch.hookspecs import MAX_REPLY_BYTES, Answer, DwchError

# Some servers put the reasoning at the start of the content. Elsewhere it has a field that is never read here.
_REASONING = re.compile(r"\A\s*<(think|thinking)>.*?(?:</\1>|\Z)", re.DOTALL)


class TransientError(DwchError):
    """A failure that another attempt may not meet."""

    def __init__(self, message: str, *, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class _Text(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    delta: _Text | None = None
    message: _Text | None = None
    finish_reason: str | None = None


class _Details(msgspec.Struct):
    cached_tokens: int | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_cache_hit_tokens: int | None = None
    prompt_tokens_details: _Details | None = None


class _Chunk(msgspec.Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: object = None


class Completion:
    """What one attempt has received so far."""

    def __init__(self) -> None:
        self.usage: dict[str, int] = {}
        self.ended = False
        self._parts: list[str] = []
        self._size = 0
        self._finish = ""
        self._partial_line = b""

    def feed(self, received: bytes) -> None:
        """Take the next bytes of an event stream. Lines without data, such as keep-alives, are passed over."""
        *lines, self._partial_line = (self._partial_line + received).split(b"\n")
        for data in (line.removeprefix(b"data:").strip() for line in lines if line.startswith(b"data:")):
            if data == b"[DONE]":
                self.ended = True
            elif data:
                self.take(data)
        if self._size + len(self._partial_line) > MAX_REPLY_BYTES:
            raise DwchError(f"the reply is over the limit of {MAX_REPLY_BYTES >> 20} MiB")

    def take(self, data: bytes) -> None:
        """Take one chunk, or a whole completion."""
        try:
            chunk = msgspec.json.decode(data, type=_Chunk)
        except (msgspec.MsgspecError, UnicodeError) as error:
            raise TransientError(f"the server's answer is not a chat completion: {error}") from None
        if chunk.usage:
            self.usage = _buckets(chunk.usage)
        if chunk.error:
            raise TransientError(f"the server reported an error: {explain(chunk.error)}")
        for choice in chunk.choices or ():
            text = choice.delta or choice.message
            if text and text.content:
                self._parts.append(text.content)
                self._size += len(text.content)
            self._finish = choice.finish_reason or self._finish

    def answer(self) -> Answer:
        text = _REASONING.sub("", "".join(self._parts))
        match self._finish if self.ended else "":
            case "":
                raise TransientError("the stream was cut short")
            case "length":
                return Answer(text, complete=False)
            case "stop" | "tool_calls" if text.strip():
                return Answer(text)
            case "stop" | "tool_calls":
                raise TransientError("the reply was empty")
            case "insufficient_system_resource" | "aborted":
                raise TransientError(f"the server gave up ({self._finish})")
            case _:
                raise DwchError(f"the reply was discarded: its finish_reason is {self._finish!r}")


def explain(error: object) -> str:
    """The words in the body of a server's error."""
    return " ".join(str(error.get("message", error) if isinstance(error, dict) else error).split())


def _buckets(usage: _Usage) -> dict[str, int]:
    details = usage.prompt_tokens_details or _Details()
    cached = usage.prompt_cache_hit_tokens or details.cached_tokens or 0
    uncached = max((usage.prompt_tokens or 0) - cached, 0)
    return {"uncached": uncached, "cache_read": cached, "cache_write": 0, "output": usage.completion_tokens or 0}
