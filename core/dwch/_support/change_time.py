"""The time at which anything about a file last changed, on Windows. Python gives the time of creation in its place."""

import ctypes
import os
import sys
import time
from ctypes import wintypes

assert sys.platform == "win32"

_READ_ATTRIBUTES, _SHARE_ALL, _OPEN_EXISTING = 0x80, 0x7, 3
_FOLDERS_AND_LINKS_TOO = 0x02000000 | 0x00200000  # FILE_FLAG_BACKUP_SEMANTICS and FILE_FLAG_OPEN_REPARSE_POINT
_NO_HANDLE = wintypes.HANDLE(-1).value
_FILE_BASIC_INFO = 0
_TICKS_BEFORE_1970, _NANOSECONDS_A_TICK = 116_444_736_000_000_000, 100


class _BasicInfo(ctypes.Structure):
    _fields_ = (
        ("created", wintypes.LARGE_INTEGER),
        ("accessed", wintypes.LARGE_INTEGER),
        ("written", wintypes.LARGE_INTEGER),
        ("changed", wintypes.LARGE_INTEGER),
        ("attributes", wintypes.DWORD),
    )


# pywin32 has these too, but it would make four `datetime` objects for each file of the project.
_kernel = ctypes.WinDLL("kernel32")
_open, _ask, _close = _kernel.CreateFileW, _kernel.GetFileInformationByHandleEx, _kernel.CloseHandle
_WORD, _POINTER = wintypes.DWORD, wintypes.LPVOID
_open.argtypes = (wintypes.LPCWSTR, _WORD, _WORD, _POINTER, _WORD, _WORD, wintypes.HANDLE)
_open.restype = wintypes.HANDLE
_ask.argtypes = (wintypes.HANDLE, ctypes.c_int, _POINTER, _WORD)
_close.argtypes = (wintypes.HANDLE,)


def lstat(path: os.PathLike[str] | str) -> os.stat_result:
    """`os.lstat`, with `st_ctime` as on other systems. If none is known, as on FAT, the file has just changed."""
    status = os.lstat(path)
    changed = _changed_at(os.fspath(path)) or time.time_ns()
    fields, named = status.__reduce__()[1]
    return os.stat_result(
        (*fields[:-1], changed // 10**9), named | {"st_ctime": changed / 10**9, "st_ctime_ns": changed}
    )


def _changed_at(path: str) -> int | None:
    """A folder's listing has this time too, but Windows updates that copy late."""
    handle = _open(path, _READ_ATTRIBUTES, _SHARE_ALL, None, _OPEN_EXISTING, _FOLDERS_AND_LINKS_TOO, None)
    if handle == _NO_HANDLE:
        return None
    info = _BasicInfo()
    try:
        known = _ask(handle, _FILE_BASIC_INFO, ctypes.byref(info), ctypes.sizeof(info)) and info.changed
    finally:
        _close(handle)
    return (info.changed - _TICKS_BEFORE_1970) * _NANOSECONDS_A_TICK if known else None
