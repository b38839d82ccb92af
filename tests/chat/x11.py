"""A real X server of the test's own, with a real clipboard."""

import shutil
import subprocess
import time

import pytest

needs_x11 = pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xclip")), reason="needs Xvfb and xclip")


def auto(project, **variables):
    """Have dwch look for a clipboard, where there is nothing to find but what `variables` name."""
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SSH_CONNECTION", "SSH_TTY", "TMUX"):
        project.env.pop(name, None)
    project.env |= {"DWCH_CLIPBOARD": "auto", **variables}


class Display:
    def __init__(self):
        command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "64x64x8"]
        self._server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.name = f":{self._server.stdout.readline().decode().strip()}"
        self._xclip = ["xclip", "-display", self.name, "-selection", "clipboard"]
        self._owners = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        for process in (*self._owners, self._server):
            with process:
                process.terminate()

    def copy(self, content, *options):
        """Returns when the clipboard holds the content, or has held it."""
        raw = content if isinstance(content, bytes) else content.encode()
        # Without -quiet, xclip returns before it owns the clipboard. With it, xclip runs until the next copy.
        command = [*self._xclip, "-in", "-quiet", *options]
        owner = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self._owners.append(owner)
        with owner.stdin:
            owner.stdin.write(raw)
        limit = time.monotonic() + 60  # it only ends a test that hangs
        while owner.poll() is None and self._read(*options) != raw:
            assert time.monotonic() < limit
        assert not owner.returncode

    def paste(self):
        return self._read().decode(errors="replace")

    def _read(self, *options):
        return subprocess.run([*self._xclip, "-out", *options], capture_output=True, timeout=60).stdout
