"""PowerShell 7, set to pass arguments and to write files as Windows PowerShell 5.1 does."""

import shutil
import subprocess
import sys
from codecs import BOM_UTF8
from importlib.resources import files

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell 7")

RUNNER = files("dwch.builtin_plugins.processes.windows") / "run_script.ps1"
AS_OLD = (
    "$PSNativeCommandArgumentPassing = 'Legacy'; "
    "$PSDefaultParameterValues['*:Encoding'] = [Text.UTF8Encoding]::new($true)"
)
SHOW = f"& '{sys.executable}' -S -c 'import sys; print(sys.argv[1:])'"


def run(folder, script, settings=AS_OLD):
    (folder / "script").write_text(script, "utf-8")
    line = f"{settings}; & '{RUNNER}' '{folder / 'script'}'; exit $LASTEXITCODE"
    command = ["pwsh", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command", line]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)


@pytest.mark.parametrize(
    "line",
    [
        *(f"{SHOW} {argument}" for argument in ["""'{"a":1}'""", "$json", "--data=$json", "x,$json", "-d:$json"]),
        f"$list = 1, $json; {SHOW} @list",
        "$table = @{ a = $json }; git --version @table",
        "& (Get-Command git)[0] $json",
        "./launcher.ps1 $json",
    ],
)
def test_a_program_never_starts_with_an_argument_that_lost_its_quotes(tmp_path, line):
    (tmp_path / "launcher.ps1").write_text(f"{SHOW} $args", "utf-8")
    ran = run(tmp_path, f"""$json = '{{"a":1}}'\n{line}\n'went on'""")
    assert (ran.returncode, ran.stdout) == (1, "") and "would drop the double quotes" in ran.stderr


@pytest.mark.parametrize("argument", ["''", '""', "$empty", "@list"])
def test_a_program_never_starts_without_an_empty_argument(tmp_path, argument):
    ran = run(tmp_path, f"""$empty = ''; $list = 1, ''\n{SHOW} --% "" a\n{SHOW} {argument} b""")
    assert (ran.returncode, ran.stdout) == (1, "['', 'a']\n") and "would drop an empty argument" in ran.stderr


def test_a_new_powershell_is_stopped_only_before_a_batch_file(tmp_path):
    (tmp_path / "tool.cmd").write_text("@echo ran\n")
    (tmp_path / "tool.cmd").chmod(0o755)
    script = f"""{SHOW} '"a"' ''\n./tool.cmd '"a"'"""
    ran = run(tmp_path, script, "$PSNativeCommandArgumentPassing = 'Windows'")
    assert (ran.returncode, ran.stdout) == (1, """['"a"', '']\n""") and "an argument of tool.cmd" in ran.stderr


def test_other_arguments_arrive_as_they_were(tmp_path):
    script = rf"""
        Set-StrictMode -Version Latest; $none = $null
        $one, $list, $json = 'a b', (1, 2), '"x"'
        {SHOW} "c d" $one --n=$one $list @list $none 3,4 "$({SHOW} $list)" '\"e\"'
        function Show($Text) {{ @($Text).Count; $Text }}
        Show $json; Show -Text $list; echo '"y"'; Write-Output $json
        {SHOW} --% "f g"
    """
    ran = run(tmp_path, script)
    arguments = ["c d", "a b", "--n=a b", "1", "2", "1", "2", "3,4", "['1', '2']", '"e"']
    assert ran.stdout.splitlines() == [str(arguments), "1", '"x"', "2", "1", "2", '"y"', '"x"', "['f g']"], ran.stderr


def test_a_command_that_an_expression_names_is_found_once_and_a_splat_reaches_a_function(tmp_path):
    script = """
        function Show($Text) { $Text }
        function Find { Write-Host found; 'Show' }
        $json = '"x"'; $named = @{ Text = $json }; $none = @()
        & (Find) $json @none; Show @named; & { param($Text) $Text } @named
        $missing = 'no-such-branch', '--'; git log @missing; 'went on'
    """
    ran = run(tmp_path, script)
    assert (ran.returncode, ran.stdout.splitlines()) == (128, ["found", '"x"', '"x"', '"x"']), ran.stderr


def test_tee_and_exports_write_plain_utf_8(tmp_path):
    script = """
        Set-StrictMode -Version Latest
        1, 2 | Tee-Object a; 'é' | Tee-Object -FilePath a -Append | Tee-Object -Variable kept | Out-Null; $kept -eq 'é'
        [pscustomobject] @{ n = 'é' } | Export-Csv b -NoTypeInformation
    """
    ran = run(tmp_path, script)
    assert ran.stdout.split() == ["1", "2", "True"], ran.stderr
    assert [(tmp_path / name).read_text("utf-8") for name in "ab"] == ["1\n2\né\n", '"n"\n"é"\n']


def test_a_file_gets_no_byte_order_mark_and_keeps_one_that_it_had(tmp_path):
    (tmp_path / "had").write_bytes(BOM_UTF8 + b"old\n")
    script = """
        Set-StrictMode -Version Latest
        'é' > a; 'é' >> b; 'é' >> b; 'é' | Out-File c; Set-Content d 'é'; 'é' | Add-Content -LiteralPath '[e]'
        (Get-Content d) | Set-Content d, f -NoNewline; 'é' > had; 'é' > own.ps1; 'é' > $null
        Set-Content missing/g 'é'; 'went on'
    """
    ran = run(tmp_path, script)
    assert (ran.returncode, ran.stdout) == (1, "") and "missing" in ran.stderr
    written = {each.name: each.read_text("utf-8") for each in tmp_path.iterdir() if each.name != "script"}
    plain = {"a": "é\n", "b": "é\né\n", "c": "é\n", "d": "é", "[e]": "é\n", "f": "é"}
    assert written == plain | dict.fromkeys(["had", "own.ps1"], "\ufeffé\n")
