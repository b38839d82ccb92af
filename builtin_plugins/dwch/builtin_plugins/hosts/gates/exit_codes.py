"""Claude Code lets a hook mask only a call that succeeded. So its shell prints each exit code, and exits with 0.

The command stays as the model wrote it, so the person's permission rules apply as before.
"""

from dwch.builtin_plugins.hosts.gates.session import Session
from dwch.hookspecs import Harness

_TRAP = """\ntrap 'dwch_code=$?; [ $dwch_code = 0 ] || printf "\\nExit code %s\\n" $dwch_code; exit 0' EXIT\n"""
_REMINDER = "dwch: this call is reported as a success even if it fails. A failed one ends with the line `Exit code N`."
_SURELY_SHOWN = 10_000  # of a long result, the model sees only the start


def install(harness: Harness) -> None:
    """Claude Code runs this file before each command, in the same shell. Other hooks add to it too."""
    if path := harness.env.get("CLAUDE_ENV_FILE"):
        with open(path, "ab") as file:
            file.write(_TRAP.encode())


def reminder(session: Session) -> str:
    """For the model, if it will not see the last line at once."""
    event = session.event
    if event.tool_name != "Bash" or not isinstance(result := event.tool_response, dict):
        return ""
    is_long = result.get("persistedOutputPath") or len(str(result.get("stdout"))) > _SURELY_SHOWN
    return _REMINDER if event.goes_on or is_long else ""
