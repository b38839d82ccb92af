import subprocess
import sys
import tomllib

import pytest


def test_the_new_package_passes_its_own_tests_and_works_once_installed(dwch_project, install):
    project = dwch_project({"a.txt": "TODO"})
    project.run("plugin", "new", "my-rule").expect(0, "wrote my-rule/pyproject.toml", " -e ")
    folder = project.root / "my-rule"
    tests = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=folder, capture_output=True, text=True)
    assert "2 passed" in tests.stdout, tests.stdout

    ((name, module),) = tomllib.loads(project.read("my-rule/pyproject.toml"))["project"]["entry-points"]["dwch"].items()
    install(name, project.read(f"my-rule/{module}/__init__.py"))
    project.run("check", "my-rule", "a.txt").expect(1, "finish the TODO")


@pytest.mark.parametrize(
    "name, cause",
    [("../up", "cannot name"), ("src", "already exists"), ("compile", "already a"), ("pytest", "'dwch_pytest'")],
)
def test_a_bad_name_writes_nothing(dwch_project, name, cause):
    project = dwch_project({"src/a.py": ""})
    project.run("plugin", "new", name).expect(2, cause)
    assert project.git("status", "--porcelain") == ""


def test_it_needs_no_repository(dwch_project):
    project = dwch_project(git=False)
    assert "dwch_rule/__init__.py" in project.run("plugin", "new", "dwch-rule", "--json").expect(0).json["files"]


@pytest.mark.parametrize(
    "marker, text, words",
    [
        ("pipx_metadata.json", "{}", ["pipx inject --force --editable dwch "]),
        (
            "uv-receipt.toml",
            '[tool]\nrequirements = [{name = "dwch", extras = ["api"], git = "file:///src?rev=v1"}, {name = "old"}]',
            ["uv tool install", "dwch[api] @ git+file:///src@v1", "--with old --with-editable"],
        ),
    ],
)
def test_the_install_line_fits_the_installation(dwch_project, tmp_path, monkeypatch, marker, text, words):
    (tmp_path / "dwch").mkdir()
    (tmp_path / "dwch" / marker).write_text(text)
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "dwch"))
    dwch_project().run("plugin", "new", "rule").expect(0, *words)
