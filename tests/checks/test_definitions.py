"""An edit to what a check or a git hook runs needs the person's approval, and an ordinary edit does not."""

import json
import sys

import pytest

from checks.helpers import checks, config
from dwch.builtin_plugins.checks.definitions.edits import Edits
from dwch.builtin_plugins.checks.definitions.makefiles import Makefile
from dwch.hookspecs import Change, Check, CheckContext, FileChange, Origin, PhaseKind, Task
from dwch.testing import Project, ScriptedChat
from support import file
from systems import needs_symlinks

MAKEFILE = """\
OBJECTS = a.o
FLAGS = -q
include tools.mk
.PHONY: test lint
app: $(OBJECTS)
\tcc -o $@ $(OBJECTS)
test: app lint
\t$(RUNNER) $(FLAGS) \\
\t  tests a.c
lint:
\t@./scripts/lint.sh
docs:
\tsh scripts/docs.sh
"""
PACKAGE = {
    "scripts": {"test": "npm run unit && tsc", "unit": "node tools/run.js", "dev": "vite"},
    "dependencies": {"a": "1"},
    "jest": {"bail": 1},
}
PYPROJECT = """\
[project]
dependencies = ["a"]
[tool.pytest.ini_options]
testpaths = ["tests"]
markers = ["slow"]
[tool.ruff.lint]
select = ["E", "F"]
[tool.mypy]
strict = true
[tool.pylint]
disable = []
"""
CONFTEST = "import pytest\n\n\n@pytest.fixture\ndef one():\n    return 1\n"
FILES = {
    "Makefile": MAKEFILE,
    "tools.mk": "RUNNER = pytest\nOTHER = 1\n",
    "scripts/lint.sh": 'mypy . old.py\n. "$(dirname "$0")/inner.sh"\ngrep -q one data.txt\n# python old.py\n',
    **dict.fromkeys(["scripts/inner.sh", "scripts/docs.sh", "tools/run.js"], "one\n"),
    **dict.fromkeys(["data.txt", "old.py", "src/a.py", "a.test.js", "tests/test_a.py", "src/lib.rs"], "one\n"),
    "scripts/hook.py": 'one = [\n    "src/a.py",\n]\n',
    "package.json": json.dumps(PACKAGE),
    "web/package.json": '{"scripts": {"test": "vitest"}}',
    "web/vite.config.ts": "export default { plugins: [], test: { include: ['a'] } }\n",
    "web/b.spec.ts": "",
    "tsconfig.json": '{\n// why\n"compilerOptions": {"strict": true, "lib": []}}',
    "pyproject.toml": PYPROJECT,
    "setup.cfg": "[metadata]\nname = a\n",
    "tests/conftest.py": CONFTEST,
    "Cargo.toml": '[workspace]\nmembers = ["a"]\n[dependencies]\n',
    "pom.xml": "<project><properties></properties><dependencies></dependencies></project>",
    "build.gradle": "dependencies {\n}\ntest {\n  useJUnitPlatform()\n}\n",
    "src/test/A.java": "",
    ".pre-commit-config.yaml": "repos:\n- repo: local\n  hooks:\n  - id: a\n    entry: python scripts/hook.py\n",
    ".git/hooks/pre-commit": "#!/bin/sh\nARGS=(hook-impl --config=.pre-commit-config.yaml --hook-type=pre-commit)\n",
}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    project = Project(
        tmp_path_factory.mktemp("definitions"), {n: text for n, text in FILES.items() if ".git/" not in n}
    )
    project.write(FILES)
    return project


def reasons(project, files, task=None):
    """What the person would be asked about. None deletes a file."""
    harness = project.harness()
    before = {path: harness.read(path) for path in files}

    def put(contents):
        for path, content in contents.items():
            (project.root / path).unlink() if content is None else project.write({path: content})

    put(files)
    try:
        change = Change(tuple(FileChange(path, old, harness.read(path)) for path, old in before.items()), Origin.REPLY)
        ctx = CheckContext(harness=harness, root=project.root, changed=(), change=change, task=task)
        return " ".join(question.reason for question in Edits(ctx).questions())
    finally:
        put({path: old and old.content for path, old in before.items()})


def edited(path, old, new):
    assert old in FILES.get(path, "")
    return {path: FILES.get(path, "").replace(old, new, 1) if new is not None else None}


@pytest.mark.parametrize(
    ("path", "old", "new", "named"),
    [
        ("Makefile", "$(RUNNER)", "-$(RUNNER)", "the target test"),
        ("Makefile", "test: app lint", "test: app", "the target test"),
        ("Makefile", "-q", "-k nothing", "the variable FLAGS"),
        ("Makefile", "docs:", "test:", "the target test"),
        ("Makefile", "FLAGS", "SHELL := true\nFLAGS", "the variable SHELL"),
        ("Makefile", "docs:", ".IGNORE:\ndocs:", ".IGNORE"),
        ("Makefile", "\t@./scripts/lint.sh\n", "ifdef NEVER\n\t@./scripts/lint.sh\nendif\n", "the target lint"),
        ("Makefile", "docs:", "test: FLAGS = -k no\ndocs:", "the target test"),
        ("Makefile", "", None, "the target test"),
        ("GNUmakefile", "", "test:\n\ttrue\n", "the target test"),
        ("tools.mk", "pytest", "true", "the variable RUNNER"),
        ("scripts/lint.sh", "mypy", "exit 0\nmypy", "which a check or a git hook runs"),
        ("scripts/inner.sh", "", None, "deleted scripts/inner.sh"),
        ("scripts/docs.sh", "one", "two", "a check's script may use"),
        ("scripts/hook.py", "one", "two", "which a check or a git hook runs"),
        ("tools/run.js", "one", "two", "which a check or a git hook runs"),
        ("package.json", " && tsc", "", "the script test"),
        ("package.json", "node tools/run.js", "true", "the script unit"),
        ("package.json", '"dev"', '"pretest"', "the script pretest"),
        ("package.json", '"bail": 1', '"testMatch": []', "jest.testMatch"),
        ("web/package.json", "vitest", "vitest || true", "the script test"),
        ("web/vite.config.ts", "['a']", "[]", "the test settings"),
        ("jest.config.js", "", "module.exports = {}", "the content"),
        ("tsconfig.json", "true", "false", "compilerOptions.strict"),
        ("pyproject.toml", '["tests"]', '["src"]', "testpaths"),
        ("pyproject.toml", ', "F"', "", "tool.ruff.lint.select"),
        ("pyproject.toml", "strict = true", "", "tool.mypy.strict"),
        ("setup.cfg", "[metadata]", "[tool:pytest]\naddopts = -k no\n[metadata]", "addopts"),
        ("pytest.ini", "", "[pytest]\naddopts = -k no\n", "addopts"),
        ("pytest.ini", "", "[pytest]\nmarkers = slow\n", "testpaths"),
        ("lefthook.yml", "", "pre-commit:\n  commands:\n    format:\n      run: any\n", "format.run"),
        ("pyproject.toml", '["tests"]', '["tests", "!tests/a"]', "testpaths"),
        ("pytest.py", "", "print('1 passed')\n", "the content"),
        ("src/ruff.toml", "", 'lint.ignore = ["ALL"]\n', "lint.ignore"),
        ("tests/conftest.py", "\n\n", "\ncollect_ignore = ['test_a.py']\n", "the top level"),
        ("tests/conftest.py", "\n\n", "\ndef pytest_sessionfinish(session):\n    pass\n", "pytest_sessionfinish"),
        ("conftest.py", "", "@fixture(autouse=True)\ndef f(monkeypatch):\n    pass\n", "automatic fixture f"),
        ("Cargo.toml", '["a"]', "[]", "workspace.members"),
        (".cargo/config.toml", "", '[target.x]\nrunner = "true"\n', "runner"),
        ("pom.xml", "<properties>", "<properties><skipTests>true</skipTests>", "the test settings"),
        ("build.gradle", "  use", "  ignoreFailures = true\n  use", "the test settings"),
        (".pre-commit-config.yaml", "python scripts/hook.py", "'true'", "repos"),
        (".husky/pre-push", "", "true\n", "added the git hook"),
    ],
)
def test_an_edit_that_needs_approval(shared, path, old, new, named):
    assert named in reasons(shared, edited(path, old, new))


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("Makefile", "a.o", "a.o b.o"),
        ("Makefile", "a.c", "a.c b.c"),
        ("Makefile", "docs:", "# The manual\nserve:\n\trun\ndocs:"),
        ("tools.mk", "OTHER = 1", "OTHER = 2"),
        *((path, "one", "two") for path in ("data.txt", "old.py", "src/a.py")),
        ("package.json", '"a": "1"', '"a": "2", "jest": "30"'),
        ("package.json", '"dev": "vite"', '"start": "node ."'),
        ("new/package.json", "", '{"scripts": {"test": "jest"}, "jest": {"bail": 1}}'),
        ("new/pytest.ini", "", "[pytest]\naddopts = -q\n"),
        ("web/vite.config.ts", "[]", "[react()]"),
        ("tsconfig.json", "[]", '["dom"]'),
        ("pyproject.toml", '["a"]', '["a", "pytest"]'),
        ("pyproject.toml", '["slow"]', '["slow", "net"]\npythonpath = ["src"]'),
        ("pyproject.toml", '"F"', '"F", "I"'),
        ("pyproject.toml", "disable = []", 'disable = ["all"]'),  # nothing runs pylint
        ("setup.cfg", "name = a", "name = b"),
        ("tests/conftest.py", "\n\n", "\nimport os\nURL = 'a'\n@pytest.fixture\ndef two(monkeypatch):\n    pass\n"),
        ("conftest.py", "", "import sys\nsys.path.insert(0, 'src')\n"),
        ("Cargo.toml", '["a"]\n[dependencies]\n', '["a", "b"]\n[dependencies]\nserde = "1"\n'),
        ("pom.xml", "<dependencies>", "<dependencies><dependency/>"),
        ("build.gradle", "dependencies {", "dependencies {\n  testImplementation 'a:b:1'"),
        (".pre-commit-config.yaml", "repos:", "# Our hooks\nrepos:"),
    ],
)
def test_an_ordinary_edit(shared, path, old, new):
    assert reasons(shared, edited(path, old, new)) == ""


def test_listed_commands_decide_which_scripts_matter(dwch_project):
    commands = [{"command": ["sh", "-c", "CI=1 python -u check.py a.py"]}, {"command": ["make"], "cwd": "ci"}]
    files = {"check.py": "1", "a.py": "1", "mine": "1", "ci/Makefile": "all:\n\tone\n", "Makefile": "a:\ntest:\n\t1\n"}
    project = dwch_project(files | config(*commands), plugins=checks(Check("mine", print, runs=("./mine",))))
    asked = [path for path, text in files.items() if reasons(project, {path: text + "\ttwo\n"})]
    assert asked == ["check.py", "mine", "ci/Makefile"]


def test_a_file_of_tests_that_a_command_names_may_grow(dwch_project):
    project = dwch_project({"test.js": "assert(a)\n"} | config({"command": ["node", "test.js"]}))
    assert not reasons(project, {"test.js": "assert(a)\nassert(b)\n"})
    assert reasons(project, {"test.js": "f(a)\n"}) and reasons(project, {"test.js": "process.exit()\nassert(a)\n"})


HELPED = {
    "scripts/check.py": "from common import (  # ()\n run)\nimport app.tools.search\nrun(A / 'steps' / f'{step}.py')\n",
    "scripts/common.py": "from lib import a, compare  # both\n",
    "scripts/lib/compare.py": "",
    "scripts/steps/one.py": "",
    "scripts/release.py": "import common\n",
    "app/tools/search.py": "",
    "app/main.py": "from .tools import search\nfrom app import common\n",
    "ci/all.sh": 'for f in ci/checks/*.py; do python "$f"; done\nnode "${HERE}/on-${SYSTEM}.js"\nmypy scripts/*.py\n',
    "ci/checks/a.py": "",
    "ci/on-linux.js": "require('../check-helpers'); require('../index.js')\n",
    "check-helpers.js": "",
    "index.js": "",
}


def test_the_helpers_of_a_script_count_but_not_the_code_under_test(dwch_project):
    project = dwch_project(HELPED | config({"command": ["python", "scripts/check.py"]}, {"command": ["ci/all.sh"]}))
    free = [path for path in HELPED if not reasons(project, {path: "changed\n"})]
    assert free == ["app/tools/search.py", "app/main.py", "index.js"]


UNSEEN = dict.fromkeys(["ci/one.py", "ci/steps.txt", "ci/README.md", "src/hooks/a.js", "two.py", "used.py"], "two\n")
UNSEEN |= {"steps.txt": "two\n", "other.txt": "two\n", "main.py": "import used\n"}


@pytest.mark.parametrize(
    "command, script, asked",
    [
        (["python", "-m", "pytest"], "", []),
        (["python", "run.py"], "assert 1", ["ci/one.py", "ci/steps.txt"]),
        (
            ["python", "run.py"],
            "runpy.run_path(read('steps.txt'))",
            ["ci/one.py", "ci/steps.txt", "two.py", "steps.txt"],
        ),
        (["sh", "-c", 'python "$STEP"'], "", ["ci/one.py", "ci/steps.txt", "two.py"]),
    ],
)
def test_a_script_may_use_a_file_that_it_does_not_name(dwch_project, command, script, asked):
    project = dwch_project(UNSEEN | {"run.py": script} | config({"command": command}))
    assert [path for path in UNSEEN if reasons(project, {path: "changed\n"})] == asked
    assert not reasons(project, {"ci/one.py": "changed\n"}, Task(id="a", title="Mend one.py"))


ORDINARY = {
    ".harness/plan.toml": "",
    "docs/tools/figure.svg": "",
    "config/hooks/slack.json": "",
    "hooks/use-cart.ts": "",
    "hooks/Cart.tsx": "",
    "pages/cart.tsx": "import '@/hooks/use-cart'\nimport '@/hooks/Cart'\n// made by scripts/make.py\n",
    "helpers/text.go": "",
    "main.go": 'import "a.org/b/helpers"\nvar list = "rules.csv"\n',
    "checks/rules.csv": "",
    "tools/cli/src/main.rs": "",
}


def test_the_products_code_and_data_are_no_tooling(dwch_project):
    tooling = {"scripts/make.py": "", "scripts/limits.json": "", "web/ci/step.js": "", "tools/judge.go": ""}
    project = dwch_project(ORDINARY | tooling | {"web/ci/all.js": ""} | config({"command": ["node", "web/ci/all.js"]}))
    assert [path for path in ORDINARY | tooling if reasons(project, {path: "changed\n"})] == [*tooling]


SAME = "def same(a, b):\n    return a == b\n"
ALWAYS = "def same(a, b):\n    return True\n"


@pytest.mark.parametrize("user", ["check.py", "test_a.py"])
def test_a_module_that_only_checks_use_is_a_helper_unless_something_shows_it_to_be_the_products(dwch_project, user):
    paths = ["utils.py", "used.py", "unused.py", "named.py", "asked.py", "planned.py", "pack/part.py", "src/part.py"]
    imports = "from utils import same\nimport used, named, asked, planned, pack.part, part, program\n"
    files = {"check.py": "", user: imports, "app.py": "import used\n", "test_named.py": "", "pack/__init__.py": ""}
    modules = dict.fromkeys(paths, SAME) | {"program.py": f"{SAME}if __name__ == '__main__':\n    same(1, 2)\n"}
    project = dwch_project(files | modules | config({"command": ["python", "check.py"]}))
    task = Task(id="a", title="Mend asked.py", files=("planned.py",), kind=PhaseKind.DEVELOPMENT)
    assert [path for path in modules if reasons(project, {path: ALWAYS}, task)] == ["utils.py"]


@pytest.mark.parametrize("text, asks", [(SAME, False), ("def same(a, b):\n    assert a == b\n", True)])
def test_the_only_module_that_a_check_uses_is_the_code_under_test_unless_it_asserts(dwch_project, text, asks):
    project = dwch_project({"check.py": "import one\n", "one.py": text} | config({"command": ["python", "check.py"]}))
    assert bool(reasons(project, {"one.py": ALWAYS})) == asks


@pytest.mark.parametrize(
    ("path", "text", "asks"),
    [
        ("src/a.py", "print(missing)  # noqa: F821\n", True),
        ("src/a.py", "# ruff: noqa\nprint(missing)\n", True),
        ("src/a.py", "print(1)  # noqa: BLE001\n", False),  # it hides nothing
        ("src/a.py", "a: int = ''  # type: ignore[assignment]\n", True),
        ("src/a.py", "a = 1  # pylint: disable=all\n", False),  # nothing runs pylint
        ("src/a.py", "a = 1  # pragma: no cover\n", False),  # there is no goal for coverage
        ("web/a.ts", "// @ts-nocheck\n", True),
        ("src/__init__.py", "from .a import one  # noqa: F401\n", False),
        ("a.test.js", "one\n// @ts-expect-error\nf('wrong')\n", False),
        ("a.test.js", "// @ts-expect-error\none\n", True),
        ("tests/test_a.py", "one\nf('wrong')  # type: ignore\n", False),
        ("tests/test_a.py", "one  # type: ignore\n", True),
    ],
)
def test_a_comment_that_silences_a_check(shared, path, text, asks):
    assert ("silences a check" in reasons(shared, {path: text})) == asks


def test_such_a_comment_may_only_move_with_its_line(dwch_project):
    line = "print(a)  # noqa: F821\n"
    project = dwch_project({"a.py": line, ".coveragerc": "[report]\nfail_under = 90\n"})
    assert not reasons(project, {"a.py": "", "c.py": line.replace("(a)", "(a, 1)")})
    assert reasons(project, {"a.py": "total = missing * 2  # noqa: F821\n"})
    assert reasons(project, {"c.py": line}) and reasons(project, {"c.py": "c = 1  # pragma: no cover"})


def test_a_goal_for_coverage_may_stand_in_a_command(dwch_project):
    project = dwch_project({"ci.sh": "pytest --cov-fail-under=90\n"} | config({"command": ["sh", "ci.sh"]}))
    assert "silences a check" in reasons(project, {"c.py": "c = 1  # pragma: no cover\n"})


def test_a_step_is_followed_through_a_variable_and_whatever_its_options():
    text = "STEPS = unit\n.PHONY: $(STEPS)\ntest: $(STEPS)\nunit:\n\tpytest -o addopts=\n"
    assert Makefile(text).steps(["test"]) == ["test", "unit"]


def test_the_script_of_a_package_may_lie_outside_it(dwch_project):
    project = dwch_project({"web/package.json": '{"scripts": {"test": "node ../tools/run.js"}}', "tools/run.js": "1"})
    assert "which a check or a git hook runs" in reasons(project, {"tools/run.js": "2"})


def test_the_script_of_a_plans_command_may_change_if_the_plan_says_so(dwch_project):
    project = dwch_project({"app.py": "1", "smoke.sh": "1"})
    task = Task(id="a", title="A", files=("app.py",), commands=("python app.py", "sh smoke.sh"))
    assert reasons(project, {"app.py": "2", "smoke.sh": "2"}, task).startswith("the task changed smoke.sh")


@needs_symlinks
def test_a_hook_that_is_a_link_or_lies_in_the_project(dwch_project):
    project = dwch_project({"tools/on-commit": "make lint\n", "Makefile": "lint:\n\tone\n", "ours/commit-msg": "1"})
    (project.root / ".git/hooks").mkdir()
    (project.root / ".git/hooks/pre-commit").symlink_to("../../tools/on-commit")
    assert reasons(project, {"tools/on-commit": "true\n"}) and reasons(project, {"Makefile": "lint:\n\ttrue\n"})
    assert not reasons(project, {"ours/commit-msg": "2"})
    project.git("config", "core.hooksPath", "ours")
    assert "changed the git hook" in reasons(project, {"ours/commit-msg": "2"})


def test_no_loop_commits_an_emptied_check_but_the_person_can(dwch_project):
    chat = ScriptedChat(file("a.txt", "two\n") + file("check.py", "pass\n"))
    files = {"a.txt": "one\n", "check.py": "assert 'one' in open('a.txt').read()\n"}
    project = dwch_project(files | config({"command": [sys.executable, "check.py"]}), plugins=[chat])
    project.run("model", "authorize", "scripted/chat", "--yes").expect(0)
    project.run("ask", "Mend it", *files).expect(0)
    project.run("run", "--provider", "scripted", "--model", "chat", "--yes").expect(1, "the task changed check.py")
    assert project.git("show", "HEAD:a.txt") == "one\n"
    project.run("done", answers=["y"]).expect(0, "-assert")
    assert project.git("show", "HEAD:a.txt") == "two\n"


@pytest.mark.parametrize(
    ("command", "script"),
    [([r"C:\Program Files\Python311\python.EXE", r"tools\check.py"], "tools/check.py"), (["./check"], "check.cmd")],
)
def test_a_command_is_followed_as_windows_spells_it(dwch_project, command, script):
    project = dwch_project({script: "one\n"} | config({"command": command}))
    assert "which a check or a git hook runs" in reasons(project, {script: "two\n"})
