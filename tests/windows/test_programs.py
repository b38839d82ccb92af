import json
import os
import subprocess
import sys
import time
from importlib.resources import files

import psutil
import pytest

from checks.helpers import config, python
from dwch._support.stdio import StdioTerminal
from dwch.builtin_plugins.processes.windows.batch_files import through_cmd
from dwch.hookspecs import DwchError, Processes, read_text
from systems import windows, wine_lacks
from windows.console import Console

SHIM = f'@"{sys.executable}" -S -c "import json, sys; print(json.dumps(sys.argv[1:]))" %*\r\n'
FAIL = f"& '{sys.executable}' -S -c 'raise SystemExit(3)'"
NOISY = f"& '{sys.executable}' -S -c 'import sys; print(1); print(2, file=sys.stderr)'"
# The middle process ends, so nothing links the sleeper to the program.
ORPHAN = """
import os, subprocess, sys, time
sleeper = "import os, time; open('pid.tmp', 'w').write(str(os.getpid())); os.rename('pid.tmp', 'pid'); time.sleep(90)"
start = "import subprocess, sys; subprocess.Popen([sys.executable, '-S', '-c', sys.argv[1]], creationflags=8)"
subprocess.run([sys.executable, "-S", "-c", start, sleeper])
while not os.path.exists("pid"):
    time.sleep(0.01)
"""


def run(project, command, **options):
    return project.harness().get(Processes).run(command, **options)


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


def test_cmd_finds_every_argument_inside_quotes():
    _, env = through_cmd(["C:/my tools/x.cmd", "-q", "a|b", "", '"&calc&"', "dir name\\", '\\"', "%PATH%"], {})
    quoted = r'"C:\my tools\x.cmd" -q "a|b" "" """&calc&""" "dir name\\" "\\""" "%PATH%"'
    assert list(env.values()) == [quoted]


@pytest.mark.parametrize("argument", ["a\nb", "a\rb", "x" * 9000], ids=["LF", "CR", "long"])
def test_what_cmd_would_cut_short_is_refused(argument):
    with pytest.raises(ValueError, match="a batch file cannot take"):
        through_cmd(["x.cmd", argument], {})


@pytest.mark.parametrize(
    ("text", "among"),
    [("Accès refusé.", ["cp850", "cp1252"]), ("Отказано в доступе.", ["cp866", "cp1251"]), ("拒绝", ["cp936"])],
)
def test_text_in_either_code_page_or_in_utf_8_is_read(text, among):
    for encoding in (*among, "utf-8"):
        assert read_text(text.encode(encoding), among=among).string == text


@windows
def test_output_in_the_code_page_of_the_console_is_readable(dwch_project):
    text = next(each for each in ("Accès refusé.", "拒绝访问。", "Отказано", "?") if can_encode(each, "oem"))
    code = f"import sys; sys.stdout.buffer.write({text!a}.encode('oem'))"
    assert run(dwch_project(), [sys.executable, "-S", "-c", code]).output == text


def can_encode(text, encoding):
    return text.encode(encoding, "replace").decode(encoding) == text


@windows
def test_an_argument_stays_text_through_a_batch_file(dwch_project):
    project = dwch_project({".gitignore": "node_modules\n"})
    project.write({"node_modules/.bin/tool": "#!/bin/sh\n", "node_modules/.bin/tool.cmd": SHIM})
    arguments = ["left|right", "a & echo b > leak", "(x)^", "!OS!", "", "two words\\", '"&echo c>leak&"', "中 文"]
    assert json.loads(run(project, ["tool", *arguments]).output) == arguments
    assert not (project.root / "leak").exists()
    with pytest.raises(DwchError, match="line break"):
        run(project, ["tool", "a\necho b"])


@windows
@wine_lacks("cmd.exe's rule that a line is expanded only once")
def test_a_variable_in_an_argument_is_not_expanded(dwch_project):
    assert json.loads(run(dwch_project({"tool.cmd": SHIM}), ["./tool", "%OS%", "100%"]).output) == ["%OS%", "100%"]


@windows
def test_the_project_cannot_supply_git_or_powershell(dwch_project, monkeypatch):
    project = dwch_project({f"{name}.cmd": "@echo > ran\r\n" for name in ("git", "pwsh", "powershell")})
    monkeypatch.chdir(project.root)
    project.run("ask", "Go").expect(0)
    assert run(project, "'fine'").output == "fine\n"
    assert not (project.root / "ran").exists()


@windows
@pytest.mark.parametrize("rest", ["", "time.sleep(90)"], ids=["finished", "timed out"])
def test_no_descendant_outlives_a_program(dwch_project, rest):
    project = dwch_project()
    ran = run(project, [sys.executable, "-c", ORPHAN + rest], timeout=1, overtime=lambda: waits(project, rest))
    assert ran.timed_out == bool(rest)
    wait_until(lambda: not psutil.pid_exists(int(project.read("pid"))))


def waits(project, rest):
    return not rest or not (project.root / "pid").exists()


@windows
def test_ctrl_c_ends_the_tree(dwch_project):
    project = dwch_project(config(python("family", ORPHAN + "time.sleep(90)")))
    with Console(project, "check", "family") as console:
        wait_until((project.root / "pid").exists)
        console.interrupt()
        assert console.wait() == 130
    wait_until(lambda: not psutil.pid_exists(int(project.read("pid"))))


@windows
def test_killing_dwch_ends_the_tree(dwch_project):
    project = dwch_project(config(python("family", ORPHAN + "time.sleep(90)")))
    with subprocess.Popen([sys.executable, "-m", "dwch", "check", "family"], cwd=project.root, env=project.env) as dwch:
        wait_until((project.root / "pid").exists)
        dwch.kill()
    wait_until(lambda: not psutil.pid_exists(int(project.read("pid"))))


@windows
@pytest.mark.parametrize(
    ("script", "code", "output"),
    [
        (f"'a'; {FAIL}; 'b'", 3, "a\n"),
        (f"foreach ($n in 1, 2) {{\n  $n\n  {FAIL} # a comment\n}}", 3, "1\n"),
        (f"function f {{ $x = {FAIL}; 'b' }}\nf", 3, ""),
        (f"{FAIL} 2>&1 | Out-Null\n'b'", 3, ""),
        (
            f"{FAIL}\nif ($LASTEXITCODE) {{ Write-Output handled }}\n{FAIL}\nif (-not $?) {{ 'too' }}",
            0,
            "handled\ntoo\n",
        ),
        ("Remove-Item gone -ErrorAction SilentlyContinue\nWrite-Output @'\né 中文\n'@", 0, "é 中文\n"),
        (f"{FAIL}\nif ($LASTEXITCODE) {{ Remove-Item gone -ErrorAction Ignore; 'b' }}", 0, "b\n"),
        ("'a'\nthrow 'broken'\n'b'", 1, "a\nthrow 'broken'\nbroken\n"),
    ],
    ids=["line", "loop", "function", "pipeline", "handled", "silenced", "silenced later", "thrown"],
)
def test_a_script_stops_at_its_first_unhandled_failure(dwch_project, script, code, output):
    ran = run(dwch_project(git=False), script)
    assert (ran.code, ran.output) == (code, output)


@windows
@pytest.mark.parametrize(
    ("script", "output"),
    [
        (f"if ($x = {NOISY} 2>$null) {{ $x }}", "1\n"),
        (f"foreach ($x in {NOISY} 2>$null) {{ $x }}", "1\n"),
        (f"function f {{ return {NOISY} 2>$null }}\nf", "1\n"),
        ("if (-not (Get-Item gone 2>$null)) { 'gone' }", "gone\n"),
        ("Get-Item gone 2>$null\nif (-not $?) { 'gone' }", "gone\n"),
        ("Get-Item . *>$null; if ($?) { 'here' }", "here\n"),
    ],
    ids=["if", "foreach", "return", "cmdlet", "failure is read", "success is read"],
)
def test_redirected_errors_are_no_failure_but_later_ones_are(dwch_project, script, output):
    ran = run(dwch_project(git=False), f"{script}\nGet-Item missing\n'went on'")
    assert ran.code == 1 and ran.output.startswith(f"{output}Get-Item missing\n") and "went on" not in ran.output


@windows
def test_a_script_keeps_the_text_of_a_file(dwch_project):
    project = dwch_project({"a.txt": "é 中 🙂\n"}, git=False)
    ran = run(project, "(Get-Content a.txt) -replace '中', '文' | Set-Content b.txt\nGet-Content b.txt > c.txt")
    assert ran.code == 0 and (project.root / "c.txt").read_text("utf-8-sig") == "é 文 🙂\n"


def test_powershell_5_reads_the_runner_alike_in_every_code_page():
    scripts = [each for each in files("dwch.builtin_plugins.processes.windows").iterdir() if each.name.endswith(".ps1")]
    assert scripts and all(each.read_bytes().isascii() for each in scripts)


@windows
@pytest.mark.parametrize("line", ["Get-Item missing", "no-such-program", "echo )"])
def test_a_script_that_powershell_cannot_run_says_why(dwch_project, line):
    project = dwch_project(git=False)
    ran = run(project, f"{line}\nNew-Item after")
    assert ran.code == 1 and line in ran.output and not (project.root / "after").exists()


def test_the_null_device_is_not_a_person():
    with open(os.devnull) as stdin, open(os.devnull, "w") as screen:
        assert not StdioTerminal(stdin, screen, screen, {}).interactive
