"""`manage.py test`, with the real Django."""

import os
import sys
from importlib.util import find_spec

import pytest

from checks.helpers import replied
from checks.runners.sample_projects import run
from dwch.hookspecs import DwchError

MANAGE = """import os
os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
from django.core.management import execute_from_command_line
execute_from_command_line()
"""
SETTINGS = 'INSTALLED_APPS = ["shop"]\nDATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}\n'
TESTS = """from django.test import TestCase
from shop.models import Item
class T(TestCase):
    def test_good(self):
        Item.objects.create()
    def test_bad(self):
        self.fail("wrong sum")
"""
SITE = {
    "manage.py": MANAGE,
    "settings.py": SETTINGS,
    "shop/__init__.py": "",
    "shop/models.py": "from django.db import models\nclass Item(models.Model): ...\n",
    "shop/tests.py": TESTS,
    "tests/test_b.py": TESTS,
}


@pytest.mark.skipif(not find_spec("django"), reason="needs Django")
def test_django_names_each_test_and_selects_some(dwch_project):
    project = dwch_project({f"site/{path}": text for path, text in SITE.items()})
    project.env["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), project.env["PATH"]])
    whole = run(project.harness()).tests
    assert whole.passed == {"site/shop/tests.py::T::test_good", "site/tests/test_b.py::T::test_good"}
    assert "wrong sum" in whole.failed["site/shop/tests.py::T::test_bad"]
    some = run(project.harness(), tests=("site/shop/tests.py::T::test_good",))
    assert (some.ok, len(some.tests.passed)) == (True, 1)


@pytest.mark.skipif(not find_spec("django"), reason="needs Django")
@pytest.mark.parametrize(("option", "code"), [("--keepdb", 0), ("", 2)])
def test_a_test_database_that_exists_is_kept(dwch_project, tmp_path, option, code):
    (kept := tmp_path / "kept.db").touch()
    files = {
        "settings.py": SETTINGS.replace("}}", f', "TEST": {{"NAME": {str(kept)!r}}}}}}}'),
        "Makefile": f"test:\n\tpython manage.py test {option}\n",
        "shop/management/commands/sync.py": "X = 1\n",
    }
    project = dwch_project(
        SITE | files | dict.fromkeys(("shop/tests.py", "tests/test_b.py"), TESTS.split("    def test_bad")[0])
    )
    project.env["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), project.env["PATH"]])
    result = replied(project, {"shop/management/commands/sync.py": "X = 2\n"}).run("verify").expect(code)
    assert kept.exists() and ("--keepdb` in verify.commands" in result.stderr) == bool(code)


@pytest.mark.skipif(not find_spec("django"), reason="needs Django")
def test_a_test_database_that_a_crash_has_left_stops_nothing(dwch_project, tmp_path):
    files = {
        "settings.py": SETTINGS.replace("}}", f', "TEST": {{"NAME": {str(tmp_path / "left.db")!r}}}}}}}'),
        "shop/tests.py": TESTS.split("    def test_bad")[0] + "    def test_crash(self):\n        import crash\n",
        "crash.py": "import os\nos._exit(9)\n",
    }
    project = dwch_project(SITE | files)
    project.env["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), project.env["PATH"]])
    assert not run(project.harness()).ok and (tmp_path / "left.db").exists()
    project.write({"crash.py": ""})
    assert "shop/tests.py::T::test_crash" in run(project.harness()).tests.passed
    (tmp_path / "left.db").touch()
    with pytest.raises(DwchError, match="exists already"):
        run(project.harness())
