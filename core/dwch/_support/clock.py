"""The clock of the journal. Its times order the entries and name the chats, so two must not share one."""

import sys
from datetime import UTC, datetime, timedelta

_WINDOWS_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)


def precise_now() -> datetime:
    if sys.platform == "win32":  # before Python 3.13, `datetime.now` moves there in steps of 15.6 ms
        import ctypes

        tenths = ctypes.c_uint64()
        ctypes.windll.kernel32.GetSystemTimePreciseAsFileTime(ctypes.byref(tenths))
        return _WINDOWS_EPOCH + timedelta(microseconds=tenths.value // 10)
    return datetime.now(UTC)


def timestamp() -> str:
    """The present, as a text that can be compared with an entry's `at`."""
    return precise_now().isoformat(timespec="microseconds")


def seconds(moment: str) -> float:
    """A `timestamp`, as the times of files are given."""
    return datetime.fromisoformat(moment).timestamp()
