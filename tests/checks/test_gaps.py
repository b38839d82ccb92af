"""A pass is partial if the tests of the change did not pass, although nothing blocks it."""

from types import SimpleNamespace

import pytest

from checks.helpers import UNITTEST, config, judge, module, python, report, suite
from dwch.builtin_plugins.checks.suites import gaps
from dwch.hookspecs import Change, FileChange, FileState, Origin, SuiteResult, Survey

OK, SKIPPED = module(ok="pass"), module(idle="self.skipTest('no numpy')")
BASE, CHANGE = {"m.py": "X = 1\n", "test_far.py": OK}, {"m.py": "X = 2\n"}
IDLE = "dwch did not see these tests run: "
TEST = "def test_a(): pass\n"
MIXIN = f"class Base:\n    {TEST}"


@pytest.mark.parametrize(
    ("files", "change", "idle"),
    [
        ({"test_m.py": SKIPPED}, CHANGE, "test_m.py"),
        ({}, {"elsewhere/test_new.py": module(new="assert False")}, "elsewhere/test_new.py"),
        ({}, {"test_far.py": module(ok="pass", new="self.skipTest('later')")}, "test_far.py::T::test_new"),
        ({"test_m.py": OK, "live/test_m.py": OK, "test_windows.py": f"import m\n{SKIPPED}"}, CHANGE, ""),
    ],
    ids=["all are skipped", "not collected", "a new one is skipped", "others have passed"],
)
def test_tests_of_the_change_that_did_not_run(dwch_project, files, change, idle):
    passed = report(judge(dwch_project(BASE | suite() | files), change), "tests")
    assert passed.ok and passed.caveats == ((IDLE + idle,) if idle else ())


def test_another_command_may_run_the_new_test(dwch_project):
    second = {"name": "live", "command": [*UNITTEST, "discover", "-s", "live"]}
    project = dwch_project(BASE | config({"name": "tests", "command": UNITTEST}, second, python("lint", "pass")))
    verdict = judge(project, {"live/test_new.py": OK, "lost/test_new.py": OK})
    assert [caveat for each in verdict.reports for caveat in each.caveats] == [f"{IDLE}lost/test_new.py"]


def test_a_break_behind_an_old_failure_is_not_verified(dwch_project):
    code = "import os\ndef total():\n    os.environ['UNSET']\n    return {}\n"
    project = dwch_project(BASE | suite() | {"m.py": code.format(3), "test_a.py": module(a="assert m.total() == 3")})
    passed = report(judge(project, {"m.py": code.format(4)}), "tests")
    assert passed.ok and passed.caveats == (
        "tests of the changed code fail, and are not counted: test_a.py::T::test_a",
    )


def context(tmp_path, files, changed):
    files = {changed: "def total(): pass\n", **files}
    change = Change((FileChange(changed, None, FileState(files[changed].encode())),), Origin.REPLY)
    survey = Survey(harness=None, files=list(files), text=lambda path: files.get(path, ""))
    return SimpleNamespace(root=tmp_path, change=change, changed=(changed,)), survey


@pytest.mark.parametrize(
    ("changed", "files", "test", "why", "is_near"),
    [
        ("shop/money.py", {"test_a.py": "import shop\nshop.total()"}, "test_a.py::t", "", True),
        ("shop/money.py", {"test_a.py": "from shop import (\n    total,\n)"}, "test_a.py::t", "", True),
        ("shop/money.py", {"test_a.py": "import os\nmoney = total = 1"}, "test_a.py::t", "test_a.py:2: E", False),
        ("app.py", {"test_a.py": ""}, "test_a.py::t", '  File "{root}/app.py", line 3, in f', True),
        ("app.py", {"test_a.py": ""}, "test_a.py::t", "/lib/flask/app.py:3: in f", False),
        ("views.py", {"test_a.py": "", "conftest.py": "import a", "a.py": "import views"}, "test_a.py::t", "", True),
        ("sound.py", {"test_a.py": "import a", "a.py": "import sound"}, "test_a.py::t", "", False),
        ("sound.py", {"test_a.py": "subprocess.run(['shop'], env={})"}, "test_a.py::t", "", True),
        ("rates.json", {"test_a.py": "open('rates.json')"}, "test_a.py::t", "", True),
        ("src/cart.ts", {"a.test.ts": "import {\n  x,\n} from './src/cart.js'"}, "a.test.ts::t", "", True),
        ("a/x.go", {"a/y_test.go": "func TestNew(", "b/y_test.go": "func TestNew("}, "m/a::TestNew/1", "", True),
        ("a/x.go", {"a/y_test.go": "func TestNew(", "b/y_test.go": "func TestNew("}, "m/b::TestNew", "", False),
        ("src/main/Cart.java", {"src/test/ShopTest.java": "new Cart()"}, "com.x.ShopTest$In::t", "", True),
        ("src/lib.rs", {"tests/it.rs": "use shop::total;"}, "it/tests/it.rs::t", "", True),
        ("app.py", {}, "(coverage)", "app.py:3", False),
    ],
)
def test_which_old_failures_concern_a_change(tmp_path, changed, files, test, why, is_near):
    ctx, survey = context(tmp_path, files | {"test_sound.py": TEST}, changed)
    assert bool(gaps.old_failures(ctx, survey, {test: why.format(root=tmp_path)}, ["test_sound.py::t"])) == is_near


@pytest.mark.parametrize(
    ("changed", "files", "passed", "is_idle"),
    [
        ("a.test.js", {"a.test.js": "it('a', f)"}, "test_b.py::t", True),
        ("a.test.js", {"a.test.js": "it('a', f)"}, "A title::a", False),
        ("test_utils.py", {}, "test_b.py::t", False),
        ("tests/fixtures/test_a.py", {"tests/fixtures/test_a.py": TEST}, "test_b.py::t", False),
        ("a_test.go", {"a_test.go": "func TestA(", "go.mod": ""}, "x.org/m/v2::TestA", False),
        ("a_test.go", {"a_test.go": "func TestA(", "b_test.go": "func TestB(", "go.mod": ""}, "m::TestB", True),
        ("t/ATests.cs", {"t/ATests.cs": "class Cases {\n[Fact]"}, "Shop.Cases::Adds", False),
        ("a.py", {"other/test_a.py": TEST}, "test_b.py::t", False),
        ("a.py", {"live/test_a.py": TEST}, "test_b.py::t", True),
        (
            "a.py",
            {"test_a.py": MIXIN, "test_c.py": "import test_a\nclass TestC(test_a.Base): ..."},
            "test_c.py::t",
            False,
        ),
        ("a.py", {"test_a.py": MIXIN, "test_c.py": "from test_a import Base"}, "test_c.py::t", True),
    ],
)
def test_which_files_a_run_should_have_held(tmp_path, changed, files, passed, is_idle):
    ctx, survey = context(tmp_path, files | {"test_b.py": TEST}, changed)
    run = SimpleNamespace(counted=True, tests=SuiteResult(passed=frozenset({passed})))
    assert bool(gaps.idle_tests(ctx, survey, [run], {"", "other"})) == is_idle
