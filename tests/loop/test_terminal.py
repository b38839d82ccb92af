"""Watch as a process of its own, at a real terminal."""

import os
import select
import signal

import pytest

from loop.chatting import COMMAND, committed, launch, reply_to, solution, ticket_line, until
from support import block, file
from systems import needs_terminal, windows_lacks
from workflow.helpers import deviation


class Tty:
    """A person at a pseudo-terminal."""

    def __init__(self, project, *argv):
        self._master, slave = os.openpty()
        project.env |= {"TERM": "xterm", "COLUMNS": "120"}
        streams = {"stdin": slave, "stdout": slave, "stderr": slave}
        # A background job inherits SIG_IGN.
        self.process = launch(
            project, *argv, **streams, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        )
        self.slave, self._unread = slave, b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.process:
            self.process.kill()
        os.close(self._master)
        os.close(self.slave)

    def see(self, text):
        while text.encode() not in self._unread:
            assert select.select([self._master], [], [], 60)[0], self._unread.decode()
            self._unread += os.read(self._master, 65536)
        seen, _, self._unread = self._unread.partition(text.encode())
        return seen.decode()

    def type(self, text):
        os.write(self._master, text.encode())

    def paste(self, text):
        self.type("\x1b[200~" + text.replace("\n", "\r") + "\x1b[201~")


LISTENING = "\x1b[?2004h"


@needs_terminal
def test_keys_at_a_terminal(workspace):
    import termios

    project = workspace("a", "b")
    with Tty(project, "watch", "--review") as tty:
        assert "\a" in tty.see(LISTENING)
        first = project.clipboard
        tty.type("s")
        tty.see("say>")
        tty.type("--call it y @gone.txt\n")
        tty.see("no such file")
        tty.see("--call it y @gone.txt")  # the words are back in the editor
        tty.type("\x17\n")
        tty.see("q quit")
        assert "--call it y" in project.clipboard
        assert ticket_line(project.clipboard) != ticket_line(first)

        # Pasted into the terminal itself, its letters are not keys.
        tty.paste(reply_to(project.clipboard, solution("a", "quick = 'yes'\n")))
        assert "+quick = 'yes'" in tty.see('Commit "task a: applied and verified"?')
        tty.type("y")
        tty.see("q quit")
        tty.see(LISTENING)
        assert committed(project) == ["a"]

        prompt, project.clipboard = project.clipboard, "something else"
        tty.type("c")
        tty.see(LISTENING)
        assert project.clipboard == prompt
        tty.type("q")
        tty.see("resumes")
        assert tty.process.wait(120) == 130
        assert termios.tcgetattr(tty.slave)[3] & termios.ECHO


@needs_terminal
def test_a_day_with_one_typed_command(workspace):
    project, lines = workspace(), [f"line_{n} = {n}\n" for n in range(30)]
    project.write({"a.py": "".join(lines)})
    project.commit()
    with Tty(project, "watch") as tty:

        def press(keys, then):
            tty.type(keys)
            seen = tty.see(then)
            return seen + (tty.see(LISTENING) if then != "goal>" else "")

        def copy(prompt, text, then):
            project.clipboard = reply_to(prompt, text)
            return tty.see(then)

        # One hunk of three is kept.
        tty.see("goal>")
        press("Mend @a.py\r", "q quit")
        assert "line_29" in project.clipboard
        press("r", "wait for your review")
        changed = ["one = 1\n", *lines[:15], "two = 2\n", *lines[15:], "three = 3\n"]
        copy(project.clipboard, file("a.py", "".join(changed)), "y yes")
        for key, then in (("r", "1 of 3"), ("n", "2 of 3"), ("y", "3 of 3"), ("n", "y yes")):
            tty.type(key)
            tty.see(then)
        press("y", "goal>")
        assert project.git("show", "HEAD:a.py") == "".join(changed[1:-1])

        # The first reply fails, and the chat's Regenerate button gives another.
        assert "same chat" in press("Add b\r", "q quit")
        prompt = project.clipboard
        assert "in a review" in prompt
        copy(prompt, solution("b", "x = 1  # BUG\n") + solution("extra"), "Paste the failure")
        copy(prompt, solution("b"), "Type a number")
        press("1\n", "goal>")
        assert project.git("show", "HEAD:b.py") == "x = 1\n"
        assert not (project.root / "extra.py").exists()

        # The letters of a traceback are neither keys nor lines of their own.
        traceback = 'Traceback (most recent call last):\n  File "b.py", line 1\n    quit(v)\nNameError: v'
        tty.paste(traceback)
        tty.see("NameError")
        tty.paste("a line of the log\n" * 400)
        tty.see("400 lines goes out")
        press("\r", "q quit")
        assert traceback in project.clipboard
        assert "a line of the log" in project.clipboard
        copy(project.clipboard, solution("b", "v = 1\n") + block("COMMIT", "Define v\n"), "goal>")
        assert "+v = 1" in press("\x0f", "goal>")
        tty.type("\x04")
        assert tty.process.wait(60) == 0
    assert project.git("log", "-3", "--format=%s").splitlines() == ["Define v", "Add b", "Mend a.py"]
    assert len(project.harness().journal.entries("chat.opened")) == 1


@needs_terminal
def test_keys_copy_the_next_part_and_verify_a_mend_by_hand(workspace):
    project = workspace("a", settings="[chat]\nmax_paste_chars = 1500\n")
    with Tty(project, "watch") as tty:
        tty.see(LISTENING)
        tty.type("n")
        tty.see(LISTENING)
        assert project.clipboard.startswith("<!-- part 2 of")
        tty.type("v")
        assert "nothing to verify" in tty.see(LISTENING)
        project.write({"a.py": "x = 1\n"})
        tty.type("v")
        tty.see("goal>")
        tty.type("\x04")
        assert tty.process.wait(120) == 0
    assert committed(project) == ["a"]


@needs_terminal
def test_no_paste_and_no_early_key_answers_a_question(workspace):
    import termios

    project = workspace("a")
    with Tty(project, "watch", "--review") as tty:
        tty.see(LISTENING)
        # A terminal that does not mark a paste sends its letters together.
        tty.type("quit very soon")
        tty.see("quit very soon")
        tty.type("\x03")
        tty.see("Esc goes back")
        tty.type("\x03")
        tty.see(LISTENING)
        project.clipboard = reply_to(project.clipboard, solution("a"))
        tty.see("wrote a.py")
        tty.type("y")
        tty.see('Commit "task a: applied and verified"?')
        tty.type("\x1b[200~y\x1b[201~\x03")
        assert tty.process.wait(120) == 130
        assert termios.tcgetattr(tty.slave)[3] & termios.ECHO
    project.run("watch").expect(1)  # the review is still owed, although --review is gone
    assert committed(project) == []


@needs_terminal
def test_a_blocked_task_has_no_tick(workspace):
    project = workspace("a")
    with Tty(project, "watch") as tty:
        tty.see(LISTENING)
        project.clipboard = reply_to(project.clipboard, deviation("a", "blocker"))
        tty.see("Write a (not finished)")


@windows_lacks("bash")
@pytest.mark.parametrize(("line", "offered"), [("dwch wa", "watch"), ("dwch watch --r", "--review")])
def test_bash_completion(dwch_project, tmp_path, line, offered):
    import shlex
    import subprocess

    project = dwch_project()
    (tmp_path / "dwch").write_text(f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n')
    (tmp_path / "dwch").chmod(0o755)
    script = f"""eval "$(_DWCH_COMPLETE=source_bash dwch)"
        COMP_WORDS=({line}) COMP_CWORD={line.count(" ")}; _dwch_completion dwch; echo "${{COMPREPLY[@]}}" """
    env = project.env | {"PATH": f"{tmp_path}{os.pathsep}{project.env['PATH']}"}
    done = subprocess.run(["bash", "-c", script], cwd=project.root, env=env, capture_output=True, text=True)
    assert done.stdout.split() == [offered], done.stderr


@needs_terminal
def test_an_edit_keeps_the_reviews_remarks_and_ctrl_c_stops_only_a_command(workspace):
    project = workspace("a")
    project.env["GIT_EDITOR"] = "echo 'y = 2' >>"
    with Tty(project, "watch", "--review") as tty:
        tty.see(LISTENING)
        project.clipboard = reply_to(project.clipboard, solution("a"))
        tty.see("y yes")
        for keys, then in (("r", "1 of 1"), ("m", "remark>"), ("Name it z\r", "q cancel"), ("e", "Paste your words")):
            tty.type(keys)
            tty.see(then)
        seen = tty.see("Paste your words") + tty.see(LISTENING)
        tty.type("!")
        tty.see("say>")
        tty.type("touch began; sleep 100\r")
        until((project.root / "began").exists, tty.process)
        tty.process.send_signal(signal.SIGINT)
        assert "y yes" not in seen + tty.see("Esc goes back")
        assert "Name it z" in project.clipboard and "y = 2" in project.clipboard
