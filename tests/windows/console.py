"""A person at a console of Windows. A process has one console at most, so this file runs as the owner of a new one."""

import json
import os
import subprocess
import sys
import time


class Console:
    def __init__(self, project, *argv):
        command = [sys.executable, __file__, sys.executable, "-m", "dwch", *argv]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        flags = subprocess.CREATE_NO_WINDOW
        self._owner = subprocess.Popen(command, cwd=project.root, env=project.env, creationflags=flags, **pipes)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._owner.communicate()

    def type(self, text):
        self._ask("type", text)

    def interrupt(self):
        self._ask("interrupt")

    def wait(self):
        return self._ask("wait")

    def see(self, text):
        """A wide character takes two cells, so spaces do not count."""
        self.until(lambda: text.replace(" ", "") in self._ask("screen").replace(" ", ""))

    def until(self, condition):
        """The limit only ends a test that hangs."""
        limit = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < limit, " ".join(self._ask("screen").split())
            time.sleep(0.2)

    def _ask(self, *request):
        print(json.dumps(request), file=self._owner.stdin, flush=True)
        return json.loads(self._owner.stdout.readline())


def _serve(command):
    import msvcrt

    import win32api
    import win32console

    def key(character):
        event = win32console.PyINPUT_RECORDType(win32console.KEY_EVENT)
        event.KeyDown, event.RepeatCount, event.Char = True, 1, character
        return event

    def screen():
        size = cells.GetConsoleScreenBufferInfo()["Size"]
        return cells.ReadConsoleOutputCharacter(size.X * size.Y, win32console.PyCOORDType(0, 0))

    stdin, stdout = (os.open(name, os.O_RDWR) for name in ("CONIN$", "CONOUT$"))
    keys, cells = (win32console.PyConsoleScreenBufferType(msvcrt.get_osfhandle(each)) for each in (stdin, stdout))
    win32api.SetConsoleCtrlHandler(None, False)  # a background job inherits that Ctrl-C is ignored
    win32api.SetConsoleCtrlHandler(lambda _: True, True)
    dwch = subprocess.Popen(command, stdin=stdin, stdout=stdout, stderr=stdout)
    actions = {
        "type": lambda text: keys.WriteConsoleInput(list(map(key, text))),
        "interrupt": lambda: win32api.GenerateConsoleCtrlEvent(0, 0),
        "wait": lambda: dwch.wait(120),
        "screen": screen,
    }
    try:
        for name, *arguments in map(json.loads, sys.stdin):
            print(json.dumps(actions[name](*arguments)), flush=True)
    finally:
        dwch.kill()


if __name__ == "__main__":
    _serve(sys.argv[1:])
