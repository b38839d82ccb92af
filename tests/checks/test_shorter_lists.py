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
            found = shorter_lists.questions(shorter_lists.find(ctx, survey(harness)), "")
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


@pytest.mark.parametrize(
    "path, source",
    [
        ("m.py", "FORMATS = [name for name in ALL‹ if name != 'xml'›]"),
        ("m.py", "FORMATS = [name for name in ALL if name‹ and name != 'xml'›]"),
        ("m.py", "FORMATS = ['json', 'xml']‹[:1]›"),
        ("m.py", "FORMATS = load()[:«9»‹1›]"),
        ("m.py", "FORMATS = ‹list(filter(good, ›load()‹))›"),
        ("m.py", "FORMATS = load()\n‹FORMATS.remove('xml')\n›"),
        ("m.py", "FORMATS = load()\n‹FORMATS = FORMATS[1:]\n›"),
        ("m.py", "def FORMATS():\n    for name in ALL:\n‹        if name == 'xml': continue\n›        yield name"),
        ("m.ts", "export const FORMATS = Object.keys(ALL)‹.filter(name => name != 'xml')›"),
    ],
)
def test_a_new_condition_or_slice(reasons, path, source):
    assert reasons(path, source, {"test_m.py": LOOP}) == [
        "test_m.py goes through FORMATS, which has a new condition or slice"
    ]
    assert not reasons(path, source, {"test_m.py": "assert m.FORMATS"})
    assert "xml" not in source or not reasons(path, source, {"test_m.py": LOOP}, "Remove XML")


REGISTRY = "FORMATS = {}\ndef known(f):\n    FORMATS[f.__name__] = f\n    return f\ndef cached(f):\n    return f\n"


@pytest.mark.parametrize(
    "source, asks",
    [
        ("«@m.known\n»def xml(): ...\n@m.known\ndef json(): ...", True),
        ("«@known\ndef xml(): ...\n»", True),
        ("‹# ›known(xml)", True),
        ("‹if False:\n    ›known(xml)", True),
        ("def load():\n    known(json)\n«    known(xml)\n»", True),
        ("«m.FORMATS.update(xml=1)\n»", True),
        ("«@cached\n»@known\ndef xml(): ...", False),
        ("@known\ndef «xml»‹csv›(): ...", False),
        ("«@known\n»def xml(): ...‹\nknown(xml)›", False),
    ],
)
def test_a_lost_registration(reasons, source, asks):
    others = {"m.py": REGISTRY, "test_m.py": LOOP}
    assert bool(reasons("more.py", source, others)) == asks
    assert not reasons("more.py", source, others, "Remove XML")


def test_a_function_that_fills_its_argument_registers_nothing(reasons):
    others = {"m.py": "def draw(ax):\n    ax.add(1)\n", "test_m.py": "for line in ax.lines: ..."}
    assert not reasons("more.py", "«draw(ax)\n»", others)


def test_a_registry_may_be_an_object(reasons):
    registry = "class Registry:\n    def known(self, f):\n        self.found.append(f)\nFORMATS = Registry()\n"
    assert reasons("more.py", "«@FORMATS.known\n»def xml(): ...", {"m.py": registry, "test_m.py": LOOP})


@pytest.mark.parametrize(
    "others, asks",
    [
        ({"test_m.py": "for file in Path('app/formats').glob('*.py'): ..."}, True),
        ({"test_m.py": "HERE = ROOT / 'app' / 'formats'\nnames = os.listdir(\n    HERE)"}, True),
        ({"test_m.py": "for each in pkgutil.iter_modules(formats.__path__): ..."}, True),
        ({"test_m.py": "for file in Path('app').rglob('*'): ..."}, True),
        ({"m.test.js": "fs.readdirSync(path.join(__dirname, 'app/formats')).forEach(f)"}, True),
        ({"app/formats/__init__.py": "FORMATS = os.listdir(dirname(__file__))", "test_m.py": LOOP}, True),
        ({"m.py": "def formats():\n    return glob('app/formats/*')", "test_m.py": CALL}, True),
        ({"m.py": "FORMATS = glob('app/formats/*')", "test_m.py": "assert m.FORMATS"}, False),
        ({"test_m.py": "for file in Path('app/formats').glob('*.json'): ..."}, False),
        ({"test_m.py": "for file in Path('app').iterdir(): ..."}, False),
        ({"test_m.py": "open('app/formats/json.py')\nos.listdir('other')"}, False),
    ],
)
def test_a_file_that_is_gone_from_a_listed_folder(shared, others, asks):
    def is_asked(goal, *more):
        change = Change((FileChange("app/formats/xml.py", FileState(b"X = 1"), None), *more), Origin.REPLY)
        harness, task = shared.harness(), Task(id="a", title=goal)
        ctx = CheckContext(harness=harness, root=shared.root, changed=(), change=change, task=task)
        return any(shorter_lists.questions(shorter_lists.find(ctx, survey(harness)), ""))

    shared.write(others)
    try:
        assert is_asked("Tidy up") == asks and not is_asked("Remove XML")
        assert not is_asked("Rename it", FileChange("app/formats/markup.py", None, FileState(b"X = 1")))
    finally:
        for name in others:
            (shared.root / name).unlink()


def test_the_commit_waits_for_the_person(dwch_project):
    tests = module(all="for name in m.FORMATS: assert name != 'xml'")
    project = dwch_project({"m.py": "FORMATS = ['json', 'xml']\n", "test_m.py": tests} | suite())
    replied(project, {"m.py": "FORMATS = ['json']\n"}).run("verify").expect(0)
    project.run("done").expect(1, "test_m.py goes through FORMATS")


def test_a_command_that_names_no_tests_is_no_way_round(dwch_project):
    project = dwch_project({"m.py": "FORMATS = [1, 2]\n", "test_m.py": LOOP} | config(python("tests", "")))
    assert report(judge(project, {"m.py": "FORMATS = [1]\n"}), "tests").questions
