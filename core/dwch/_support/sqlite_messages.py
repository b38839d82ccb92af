"""What SQLite says if it may not write. Neither message names the file."""

READ_ONLY = "attempt to write a readonly database"
_CANNOT_OPEN = "unable to open database"


def cannot_write(output: str) -> bool:
    return READ_ONLY in output or _CANNOT_OPEN in output
