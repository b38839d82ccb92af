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


def run(folder, script):
    (folder / "script").write_text(script, "utf-8")
    line = f"{AS_OLD}; & '{RUNNER}' '{folder / 'script'}'; exit $LASTEXITCODE"
    command = ["pwsh", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command", line]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)


@pytest.mark.parametrize("argument", ["""'{"a":1}'""", "$json", "--data=$json", "x,$json", "-d:$json"])
def test_a_program_never_starts_with_an_argument_that_lost_its_quotes(tmp_path, argument):
    ran = run(tmp_path, f"""$json = '{{"a":1}}'\n{SHOW} {argument}\n'went on'""")
    assert (ran.returncode, ran.stdout) == (1, "") and "would drop the double quotes" in ran.stderr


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
