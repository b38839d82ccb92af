"""What dwch remembers of a command's last runs. It only saves time and questions, so it may be lost."""

from contextlib import suppress

import msgspec

from dwch.hookspecs import Cache, Harness, Suite, digest

_SPACE = "suites-1"


class Memory(msgspec.Struct):
    failed: list[str] = []
    """The tests that were last sent to the model."""
    began: float = 0
    """The time at which the task began to which `broken` and `wanted` belong."""
    broken: list[str] = []
    """The tests that this task is known to have broken."""
    wanted: list[str] = []
    """The failures that the person has told this task to mend."""
    seconds: float | None = None
    """How long the whole suite took."""
    skipped: list[str] = []
    """The tests that were skipped before a task, and have not run since."""


def recall(harness: Harness, suite: Suite, began: float) -> Memory:
    cache, key, memory = harness.find(Cache), _key(suite), Memory()
    with suppress(KeyError, ValueError):
        memory = msgspec.json.decode(cache.get(_SPACE, [key])[key], type=Memory) if cache else memory
    return memory if memory.began == began else msgspec.structs.replace(memory, began=began, broken=[], wanted=[])


def keep(harness: Harness, suite: Suite, memory: Memory) -> None:
    if cache := harness.find(Cache):
        with suppress(UnicodeError):  # a test's name can hold a lone surrogate
            cache.put(_SPACE, {_key(suite): msgspec.json.encode(memory)})


def _key(suite: Suite) -> str:
    return digest(repr((suite.command, suite.cwd)))
