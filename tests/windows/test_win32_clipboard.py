"""These tests use the real clipboard, and put its text back."""

import subprocess
import sys

import pytest
from filelock import FileLock

from chat.x11 import auto
from dwch.builtin_plugins.chat.backends.detection import find_backends
from dwch.hookspecs import DwchError
from loop.chatting import reply_to
from support import edit
from systems import windows
from windows.console import Console

pytestmark = windows

HOLDER = """
import sys, time, win32clipboard, win32gui
win32clipboard.OpenClipboard(win32gui.CreateWindow("STATIC", "", 0, 0, 0, 0, 0, 0, 0, 0, None))
print(flush=True)
sys.stdin.read()
time.sleep(1.1)
win32clipboard.CloseClipboard()
"""


@pytest.fixture
def project(dwch_project):
    project = dwch_project({"a.txt": "一 naïve 🙂\r\n"})
    auto(project)
    return project


@pytest.fixture
def board(project, tmp_path_factory):
    (board,) = find_backends(project.harness())
    with FileLock(tmp_path_factory.getbasetemp().parent / "clipboard.lock"):  # all workers have the same clipboard
        before = board.read()
        yield board
        board.write(before)


def test_chinese_text_goes_out_and_comes_back(project, board):
    project.run("ask", "改成二", "a.txt").expect(0, "copied")
    assert "改成二" in board.read().decode() and "一 naïve 🙂" in board.read().decode()
    board.write(edit("a.txt", "一 naïve 🙂\n", "二\n").replace("\n", "\r\n").encode())
    project.run("apply").expect(0)
    assert project.read("a.txt") == "二\r\n"


def test_watch_carries_a_chinese_change_at_a_console(project, board):
    with Console(project, "watch", "--review") as console:
        console.see("goal>")
        console.type("改成三\b二 @a.txt\r")
        console.see("q quit")
        assert "改成二" in board.read().decode()
        console.type("s")
        console.see("Esc goes back")
        console.type("quit soon\r请快一点")  # the letters of a paste come together, and are no keys
        console.see("请快一点")
        console.type("\r")
        console.until(lambda: "quit soon\n请快一点" in board.read().decode().replace("\r", ""))
        reply = reply_to(board.read().decode(), edit("a.txt", "一 naïve 🙂\n", "二\n"))
        board.write(reply.replace("\n", "\r\n").encode())
        console.see("y yes")
        console.type("y")
        console.until(lambda: project.git("log", "-1", "--format=%s").startswith("改成二"))
    assert project.read("a.txt") == "二\r\n"


def test_what_is_not_text_counts_as_empty(board):
    import win32clipboard

    board.write(b"old")
    win32clipboard.OpenClipboard()
    win32clipboard.EmptyClipboard()
    win32clipboard.SetClipboardData(win32clipboard.RegisterClipboardFormat("PNG"), b"\x89PNG")
    win32clipboard.CloseClipboard()
    assert board.read() == b""


def test_a_clipboard_that_another_program_has_open(board):
    assert board.copy(b"old")
    with subprocess.Popen([sys.executable, "-c", HOLDER], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        assert board.read() == b"old"
        with pytest.raises(DwchError, match="another program"):
            board.write(b"new")
        holder.stdin.close()
        assert board.copy(b"new")
