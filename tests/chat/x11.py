"""A real X server of the test's own, with a real clipboard."""

import os
import shutil
import subprocess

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

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        with self._server:
            self._server.terminate()

    def copy(self, content, *options):
        raw = content if isinstance(content, bytes) else content.encode()
        self._xclip("-in", *options, input=raw, stdout=subprocess.DEVNULL, check=True)

    def paste(self):
        return self._xclip("-out", stdout=subprocess.PIPE).stdout.decode(errors="replace")

    def _xclip(self, *args, **options):
        env = os.environ | {"DISPLAY": self.name}
        command = ["xclip", "-selection", "clipboard", *args]
        return subprocess.run(command, env=env, stderr=subprocess.DEVNULL, timeout=60, **options)
