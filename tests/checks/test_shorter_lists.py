"""A list of the source that gets shorter while a test goes through it needs the person's approval."""

import pytest

from checks.helpers import config, judge, module, python, replied, report, suite
from dwch.builtin_plugins.checks.blame import shorter_lists
from dwch.builtin_plugins.checks.suites.detection import survey
from dwch.hookspecs import Change, CheckContext, FileChange, FileState, Origin, Task
from dwch.testing import Project

LOOP = "def test_a():\n    for name in m.FORMATS:\n        assert name\n"
CALL = LOOP.replace("FORMATS", "formats()")


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("lists"))


@pytest.fixture
def reasons(shared):
    def reasons(path, source, others, goal="Make the change"):
        """In `source`, the task deletes what stands in `«»`, and adds what stands in `‹›`."""
        parts = source.translate(str.maketrans("«»‹›", "\0\0\1\1"))
        before = "".join(parts.split("\1")[::2]).replace("\0", "")
        after = "".join(parts.split("\0")[::2]).replace("\1", "")
        shared.write(files := {path: after, **others})
        harness = shared.harness()
        change = Change((FileChange(path, FileState(before.encode()), harness.read(path)),), Origin.REPLY)
        ctx = CheckContext(harness=harness, root=shared.root, changed=(), change=change, task=Task(id="a", title=goal))
        try:
            found = shorter_lists.questions(ctx, survey(harness), shorter_lists.find(ctx), "")
            return [question.reason for _, question in found]
        finally:
            for name in files:
                (shared.root / name).unlink()

    return reasons


@pytest.mark.parametrize(
    "source, test",
    [
        ("FORMATS = ['json'«, 'xml'»]", LOOP),
        ("FORMATS = [«'xml'»]", LOOP),
        ("FORMATS = (\n    'json',\n    ‹# ›'xml',\n)", LOOP),
        ("FORMATS = {«'xml': f(1, 2), »'json': f(1, «2»‹3›)}", LOOP),
        ("FORMATS = {'text': ['json'«, 'xml'»], 'other': []}", LOOP),
        ("FORMATS = 'json« xml» csv'.split()", LOOP),
        ("FORMATS: Final[set[str]] = frozenset(('json'«, 'xml'»))", LOOP),
        ("class A:\n    FORMATS = ['json'«, 'xml'»]", LOOP),
        ("FORMATS = TEXT« + XML»", LOOP),
        ("FORMATS = {}\nFORMATS['json'] = 1\n«FORMATS['xml'] = 2\n»", LOOP),
        ("class FORMATS(Enum):\n    JSON = 1\n«    XML = 2\n»", LOOP),
        ("def formats():\n    return ['json'«, 'xml'»]", CALL),
        ("_A = ['json'«, 'xml'»]\nALL = [*_A]\ndef formats():\n    return sorted(ALL)", CALL),
        ("FORMATS = ['json'«, 'xml'»]", "from m import FORMATS as F\nassert all(f(n) for n in F)"),
        ("FORMATS = ['json'«, 'xml'»]", "names = sorted(m.FORMATS)\nfor name in names: ..."),
        ("FORMATS = ['json'«, 'xml'»]", "@mark.parametrize(\n    'name',\n    m.FORMATS,\n)\ndef test_a(name): ..."),
    ],
)
def test_a_lost_entry_in_python(reasons, source, test):
    (reason,) = reasons("m.py", source, {"test_m.py": test})
    assert reason.startswith("test_m.py goes through") and "xml" in reason.lower() and "json" not in reason.lower()


@pytest.mark.parametrize(
    "path, source, others",
    [
        ("m.ts", "export const ALL = ['json'«, 'xml'»] as const", {"m.test.ts": "Object.keys(ALL).forEach(f)"}),
        ("m.js", "module.exports = ['json'«, 'xml'»]", {"m.test.js": "const a = require('./m')\nfor (n of a) f(n)"}),
        ("m.go", 'package m\nvar All = []string{"a"«, "xml"»}\n', {"m_test.go": "\tfor _, n := range All {"}),
        ("M.java", "enum M { JSON«, XML»; void f() {} }", {"FormatTest.java": "for (M m : M.values()) {"}),
        ("m.rs", 'const ALL: &[&str] = &["a"«, "xml"»];\n#[cfg(test)]\nmod t { fn t() {\nfor n in ALL {} } }', {}),
        ("all.json", '["json"«, "xml"»]', {"m.py": "FORMATS = load('all.json')", "test_m.py": LOOP}),
    ],
)
def test_a_lost_entry_in_another_language(reasons, path, source, others):
    (reason,) = reasons(path, source, others)
    assert "xml" in reason.lower()


@pytest.mark.parametrize(
    "source, test",
    [
        ("FORMATS = ['json'‹, 'xml'›]", LOOP),
        ("FORMATS = ['json', «'xml'»‹'csv'›]", LOOP),
        ("FORMATS = [«'xml', 'json'»‹\n    \"json\",  # a, b\n    \"xml\",\n›]", LOOP),
        ("FORMATS = [Format('json'«, old=True»), Format('xml')]", LOOP),
        ("‹OLD = ['xml', 'csv']\n›FORMATS = ['json', «'xml', 'csv'»‹*OLD›]", LOOP),
        ("class FORMATS(Enum):\n    JSON = 1\n«    def f(self): ...\n»", LOOP),
        ("FORMATS = ['json'«, 'xml'»]", "def test_a():\n    # for each name in FORMATS\n    assert 'json' in FORMATS"),
        ("FORMATS = ['json'«, 'xml'»]", "FORMATS = [1]\nfor n in FORMATS: ...\nfor n in ['FORMATS']: ..."),
        ("class A:\n    FORMATS: list« | None» = []\n«class B:\n    FORMATS = [1]\n»", LOOP),
        ("class FORMATS(Enum):\n‹    # a; def b\n›    JSON = 1\n«    @property\n    def f(self): ...\n»", LOOP),
        ("FORMATS = load('json'«, strict=True»)", LOOP),
        ("FORMATS = ['json']\nOTHER_FORMATS = ['json'«, 'xml'»]", LOOP),
    ],
)
def test_no_question(reasons, source, test):
    assert not reasons("m.py", source, {"test_m.py": test})


@pytest.mark.parametrize(
    "path, source",
    [
        ("m.js", "export const ALL = [(a) => { «log(a), »f(a) }, function () { return [1«, 2»] }]"),
        ("m.js", "export default {forEach«, unused»}"),
        ("dist/m.js", "export const ALL = [1«, 2»]"),
    ],
)
def test_code_and_built_files_are_no_lists(reasons, path, source):
    assert not reasons(path, source, {"m.test.js": "import m from './m'\nm.forEach(m.ALL.map(f))"})


def test_the_goal_can_ask_for_one_entry_and_not_for_the_next(reasons):
    source, tests = "FORMATS = [('json', read)«, ('xml', read), ('csv', read)»]", {"test_m.py": LOOP}
    assert not reasons("m.py", source, tests, "Drop XML and CSV")
    (reason,) = reasons("m.py", source, tests, "Remove support for XML")
    assert "csv" in reason and "xml" not in reason


def test_the_commit_waits_for_the_person(dwch_project):
    tests = module(all="for name in m.FORMATS: assert name != 'xml'")
    project = dwch_project({"m.py": "FORMATS = ['json', 'xml']\n", "test_m.py": tests} | suite())
    replied(project, {"m.py": "FORMATS = ['json']\n"}).run("verify").expect(0)
    project.run("done").expect(1, "test_m.py goes through FORMATS")


def test_a_command_that_names_no_tests_is_no_way_round(dwch_project):
    project = dwch_project({"m.py": "FORMATS = [1, 2]\n", "test_m.py": LOOP} | config(python("tests", "")))
    assert report(judge(project, {"m.py": "FORMATS = [1]\n"}), "tests").questions
