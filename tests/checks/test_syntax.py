"""`compile` blames a task for the syntax errors that it added, in every format that dwch can parse."""

import json
import shutil
from types import SimpleNamespace

import pytest

from checks.helpers import judge
from dwch.builtin_plugins.checks.syntax import check
from dwch.hookspecs import Change, FileChange, Language, Origin, SyntaxFault, Verifier
from dwch.testing import Project
from support import file
from systems import BIN, program


def notebook(*sources, language="python"):
    cell = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": []}
    cells = [cell | {"source": source.splitlines(keepends=True)} for source in sources]
    metadata = {"language_info": {"name": language}}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}, indent=1)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("syntax"))


@pytest.fixture
def complaint(shared, monkeypatch):
    """What the parsers alone say of a file's new content."""
    monkeypatch.setattr(check, "parses_elsewhere", lambda *_: False)

    def complaint(path, after, before=None):
        if before is not None:
            shared.write({path: before})
        try:
            return judge(shared, {path: after}, only="compile").reports[0].output
        finally:
            (shared.root / path).unlink()

    return complaint


BROKEN = {
    "a.ts": ("let a = 1;\nconst x = {{ ;\n", 2),
    "b.ts": ("let a = 1;\nconst x = ;\n", 2),
    "a.tsx": ("const a = <div>\n", 1),
    "a.jsx": ("const a = <p>Q&A</p>;\nconst b = a & ;\n", 2),
    "a.js": ("function f() {\n  return 1;\n", 1),
    "a.vue": ('<template><a/></template>\n<script setup lang="ts">\nconst a: number = ;\n</script>\n', 3),
    "b.vue": ("<script>\nconst a = <a/>\nconst b = ;\n</script>\n", 3),
    "a.svelte": ('<script type="application/ld+json">{"a": 1}</script>\n<script>\nconst b = ;\n</script>\n', 3),
    "a.go": ("package a\n\nvar x = = 1\n", 3),
    "a.rs": ("fn f() {\n    let a = 1\n    let b = 2;\n}\n", 2),
    "A.java": ("class A {\n  int a = 1\n}\n", 2),
    "a.c": ("int f(void) {\n  return g(1;\n}\n", 3),
    "a.kt": ("val a = 1\nfun f() {\n  g(1)\n", 2),
    "b.kt": ("val a = 1\nval b = = 2\n", 2),
    "c.kt": ('val a = "${b("}")}"\nval c = "d\nval e = 1\n', 2),
    "d.kt": ("val a = 1\n/* all of src/*.kt */\n", 2),
    "a.kts": ("val a =\nval b = 2\n", 1),
    "a.pyi": ("def f(: ...\n", 1),
    "a.json": ('{\n"a": 1,\n\u201cb\u201d: 2}\n', 3),
    "package.json": ('{\n// why\n"a": 1}', 2),
    "tsconfig.json": ('{\n/* a\nb */ "a": [,]}', 3),
    "a.json5": ("{a: 1,\nb c}", 2),
    "a.jsonl": ('{"a": 1}\n{"a"\n', 2),
    "a.toml": ("a = 1\nb = \n", 2),
    "twice.toml": ("[a]\n[a]\n", 2),
    "a.yml": ("a:\n  b: 1\n c: ${{ x }}\n", 3),
    "pom.xml": ("<a>\n<b>\n</a>\n", 3),
    "utf16.json": ('{\r\n"名": }'.encode("utf-16"), 2),
    "a.ipynb": ('{"cells": [\n', 2),
    "b.ipynb": (notebook("a = 1", "%time a\nb = = 2"), 19),
    "c.ipynb": ('{"cells": 3}', 1),
    "tests/test_invalid_input.py": ("def (\n", 1),
}
VALID = {
    "variance.ts": "export interface Box<in out T> { value: T }\n",
    "text.jsx": 'const a = <a href="/s?a=1&b=2">Terms & Conditions, Q&A &amp; {b && c}</a>;\n',
    "text.tsx": "const a = (b: C & D) => <p>Q&A</p>;\n",
    "text.vue": "<script>\nconst a = <p>Q&A</p>\n</script>\n",
    "keywords.jsx": 'const a = <Fade in timeout={1}><track default src="a" /><this.B class="c" /></Fade>;\n',
    "names.ts": "interface A {\n  a: [symbol: string]\n  in_stock: 1\n  abstract: 2\n}\nif (a < unique.length) {}\n",
    "attributes.js": 'import a from "a" assert { type: "json" };\nexport * from "b" with { type: "json" };\n',
    "New.java": "class A { A() { f(); super(); switch (a) { case D.E(var r) -> {} case B _, C _ -> {} } } }",
    "jsx.vue": "<script>\nexport default { render() { return <a>it's</a> } }\n</script>\n",
    "coffee.svelte": '<script lang="coffee">\nf = (a) -> a\n</script>\n',
    "flow.js": "// @flow\nfunction f(a: ?number): void {}\n",
    "macros.c": "API(int) f() PURE {\n#if A\n  if (a) {\n#else\n  if (b) {\n#endif\n  EACH(x) g('(', \"{\");\n}}\n",
    "misread.kt": "fun f() {\n  val in1 = g()\n  in1.close()\n  Guard().apply { open(a) }\n}\n",
    "literals.kt": (
        "fun `it's (odd`() {\n  in1.f('(', '\\'', '\"') /* { /* [ */ ( */\n"
        '  in1.f("\\${(\\" ${g { "}" }} $", """\\${"""("""}\n"["""", $$"${ $${a}", $$"""${""") // )\n}\n'
    ),
    "objective.h": "@interface A : NSObject\n- (void)run:(int)a; // :)\n@end\n",
    "tsconfig.build.json": '{\n// why\n"paths": {"@/*": ["a//b/*",],},\n}',
    ".vscode/launch.json": "/* nothing yet */",
    "a.json5": "{a: 'b', c: 0x1F,}",
    "bom.json": b'\xef\xbb\xbf{"a": ' + b"1" * 5000 + b"}\r\n",
    "deep.json": "[" * 5000 + "]" * 5000,
    "Cargo.toml": 'a = {\n  b = "c",\n}\n',
    "tags.yaml": "a: !Ref b\n---\nc: !!python/name:os.system\n",
    "chart/templates/a.yaml": "{{- if .Values.a }}\nb: {{ .Values.b }}\n{{- end }}\n",
    "gbk.xml": '<?xml version="1.0" encoding="GBK"?>\n<a>计算商品的价格和税率</a>\n'.encode("gbk"),
    "entities.xml": '<!DOCTYPE a SYSTEM "a.dtd">\n<x:a>&nbsp;</x:a>\n',
    "qt.ts": '<?xml version="1.0"?>\n<TS version="2.1"/>\n',
    "video.ts": b"G@\0\x10\0\0\xb0\r",
    "magics.ipynb": notebook("%matplotlib inline\n!ls\nawait f()", "%%bash\nls | wc -l", "type A = int"),
    "r.ipynb": notebook("x <- function(a) { a }", language="R"),
    "tests/data/invalid.json": "{",
    "testdata/a.go": "func {",
    "endless.c": "/* " * 50_000,
    "notes.txt": "{",
}


@pytest.mark.parametrize("path", BROKEN)
def test_an_error_is_named_with_its_line(complaint, path):
    content, line = BROKEN[path]
    assert f"{path}:{line}: " in complaint(path, content)


@pytest.mark.parametrize("path", VALID)
def test_no_false_alarm(complaint, path):
    assert complaint(path, VALID[path]) == ""


@pytest.mark.parametrize(
    ("path", "old", "good", "bad"),
    [
        ("a.ts", "let a = ;\n", "let b = 1;\n", "let b = ;\n"),
        ("a.kt", "val a = ;\n", "val b = 1\n", "val b = ;\n"),
        ("a.py", "print 'a'\n", "b = 1\n", "b = = 1\n"),
        ("a.toml", "a = \n", "b = 1\n", "b = = 1\n"),
        ("a.jsonl", "{\n", "1\n", "[\n"),
    ],
)
def test_an_old_error_neither_blocks_nor_hides_a_new_one(complaint, path, old, good, bad):
    assert complaint(path, good + old, old) == ""
    assert complaint(path, good + old.replace("a", "renamed"), old) == ""
    output = complaint(path, bad + old, old)
    assert f"{path}:1: " in output and f"{path}:2: " not in output


@pytest.mark.parametrize(
    ("path", "before", "after", "why"),
    [
        ("old.toml", "a = \nb = 1\n", "a = \nb = = 2\n", "changed below a syntax error that it had before"),
        ("above.toml", "b = 1\na = \n", "b = 2\na = \n", ""),
        ("large.go", "", "func {" + " " * 2**20, "too large"),
        ("deep.yaml", "", "[" * 600, "nested too deeply"),
    ],
    ids=["below", "above", "large", "deep"],
)
def test_what_no_parser_has_read_makes_the_pass_partial(shared, path, before, after, why):
    shared.write({path: before})
    (report,) = judge(shared, {path: after}, only="compile").reports
    assert report.ok and report.caveats == ((f"not checked, as it is {why}: {path}",) if why else ())


COMPONENT = "<template>\n  <div>{{ a }}</div>\n</template>\n<script>\nlet a = 1\n</script>\n"
BROKEN_MARKUP = COMPONENT.replace("{{ a }}", "<p>{{ f(b }}")


@pytest.mark.parametrize("path", ["App.vue", "App.svelte"])
@pytest.mark.parametrize("after, is_partial", [(BROKEN_MARKUP, True), (COMPONENT.replace("1", "2\n"), False)])
def test_changed_markup_that_no_compiler_has_read_makes_the_pass_partial(shared, path, after, is_partial):
    shared.write({path: COMPONENT})
    (report,) = judge(shared, {path: after}, only="compile").reports
    assert report.ok and ("has no compiler installed" in "".join(report.caveats)) == is_partial


# Stand-ins with the interfaces of the real compilers. They also refuse a script, which dwch must not give them.
COMPILERS = {
    "node_modules/vue/package.json": '{"version": "3.5.0"}',
    "node_modules/vue/compiler-sfc.js": "exports.parse = text => ({descriptor: {}, errors: /f\\(b|let/.test(text)"
    " ? [{loc: {start: {line: 2}}, message: 'no end'}] : []})",
    "node_modules/svelte/compiler.js": "exports.parse = text => {"
    " if (/f\\(b|let/.test(text)) throw {start: {line: 2}, message: 'no end\\nmore'} }",
}


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
@pytest.mark.parametrize("path", ["templates/App.vue", "App.svelte"])
def test_the_projects_compiler_reads_the_markup(dwch_project, path):
    project = dwch_project({".gitignore": "node_modules\n"})
    project.write(COMPILERS)
    (report,) = judge(project, {path: COMPONENT}, only="compile").reports
    assert report.ok and not report.caveats
    (report,) = judge(project, {path: BROKEN_MARKUP}, only="compile").reports
    assert report.output == f"{path}:2: no end\n    <div><p>{{{{ f(b }}}}</div>"


def test_a_file_keeps_the_dialect_that_it_had(complaint):
    assert complaint("my.json", '{\n// a\n"a": 2, // b\n}', '{\n// a\n"a": 1}') == ""
    assert "my.json:3: " in complaint("my.json", '{\n// a\n"a" 2}', '{\n// a\n"a": 1}')
    assert "fixtures/a.json:1: " in complaint("fixtures/a.json", '{"a": "{{b}}"', '{"a": "{{b}}"}')


def test_a_moved_file_keeps_its_old_error(dwch_project):
    harness = dwch_project({"new.json": "{"}).harness()
    state = harness.read("new.json")
    files = FileChange("old.json", state, None), FileChange("new.json", None, state, moved_from="old.json")
    assert harness.get(Verifier).run(None, Change(files, Origin.REPLY), only="compile").reports[0].ok


def test_a_plugins_language_gets_the_check(dwch_project):
    def faults(content):
        return [SyntaxFault(row, "no tabs") for row, line in enumerate(content.splitlines(), 1) if b"\t" in line]

    plugin = SimpleNamespace(dwch_languages=lambda: [Language("odd", (".odd",), lambda _: [], faults=faults)])
    verdict = judge(dwch_project(plugins=[plugin]), {"a.odd": "a\nb\tc\n"}, only="compile")
    assert verdict.failures[0].output.startswith("a.odd:2: no tabs")


@pytest.mark.parametrize(
    ("formatter", "ok"),
    [
        ("print(text.replace('\\n\\n\\n', '\\n\\n'), end='')", True),
        ("print(text, end='')", False),
        ("sys.exit(2)", False),
    ],
)
def test_a_formatter_that_parses_the_file_overrules_the_grammar(dwch_project, formatter, ok):
    project = dwch_project()
    program(project.root / ".venv" / BIN / "gofmt", f"text = sys.stdin.read(); {formatter}")
    project.write({".venv/pyvenv.cfg": ""})
    assert judge(project, {"a.go": "package a\n\nsyntax of the future\n"}, only="compile").reports[0].ok is ok


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
@pytest.mark.parametrize(("text", "ok"), [("import a from 'a';\nawait a;\n", True), ("let a = ;\n", False)])
def test_node_gives_its_opinion_without_running_the_file(dwch_project, text, ok):
    project = dwch_project()
    assert check.parses_elsewhere(project.harness(), project.root / "a.js", text) is ok


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
@pytest.mark.parametrize(
    ("package", "code"),
    [
        ("typescript", "exports.transpileModule = text => ({diagnostics: text.match(/bad/) || []})"),
        ("esbuild", "exports.transformSync = (text, {loader}) => /bad/.test(text) ? fail() : loader == 'jsx'"),
        ("@babel/parser", "exports.parse = (text, {plugins}) => /bad/.test(text) ? fail() : plugins.includes('jsx')"),
    ],
)
def test_the_projects_parser_gives_its_opinion_of_jsx(dwch_project, package, code):
    project = dwch_project()
    project.write({f"node_modules/{package}/index.js": code})
    opinions = [check.parses_elsewhere(project.harness(), project.root / "a.jsx", text) for text in ("good", "bad(")]
    assert opinions == [True, False]


def test_the_error_reaches_the_model(dwch_project):
    project = dwch_project()
    project.run("ask", "Add it").expect(0)
    project.apply(file("a.ts", "const x = {{ ;\n")).expect(0)
    project.run("verify").expect(1)
    assert "a.ts:1: " in project.clipboard and "const x = {{ ;" in project.clipboard
