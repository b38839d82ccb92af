"""Asking a language's own tools before a grammar's complaint blocks a change."""

from contextlib import suppress
from pathlib import Path

from dwch.builtin_plugins.checks.formatting.running import formatters_for, run_formatter
from dwch.hookspecs import DwchError, Harness, Processes

_TYPESCRIPT_SUFFIXES = (".ts", ".mts", ".cts", ".tsx")
# Each is given no configuration of the project, which would be code. pnpm keeps a parser beside the tool that needs it.
_ASK_PACKAGES = """
const [path] = process.argv.slice(1), source = require('fs').readFileSync(0, 'utf8');
const {createRequire} = require('module'), here = createRequire(path);
function load(name, ...users) {
  for (const user of users) try { return createRequire(here.resolve(user))(name) } catch {}
  return here(name);
}
const typed = /\\.[cm]?tsx?$/.test(path), jsx = !/\\.[cm]?ts$/.test(path);
const parsers = [
  () => {
    const ts = load('typescript');
    if (typed) return !ts.createSourceFile(path, source, ts.ScriptTarget.Latest).parseDiagnostics.length;
    const options = {fileName: 'a.jsx', reportDiagnostics: true, compilerOptions: {jsx: 'preserve', target: 'esnext'}};
    return !ts.transpileModule(source, options).diagnostics.length;
  },
  () => load('esbuild', 'vite', 'tsx').transformSync(source, {loader: (typed ? 'ts' : 'js') + (jsx ? 'x' : '')}),
  () => {
    const plugins = ['decorators', 'exportDefaultFrom', ...(typed ? ['typescript'] : []), ...(jsx ? ['jsx'] : [])];
    return load('@babel/parser', '@babel/core').parse(source, {sourceType: 'unambiguous', plugins});
  },
];
process.exit(parsers.some(parses => { try { return parses() } catch {} }) ? 0 : 1);
"""
# Node has had a parser of TypeScript since 22.13. It refuses some valid syntax only after parsing it.
_ASK_NODE = (
    "try { require('module').stripTypeScriptTypes(require('fs').readFileSync(0, 'utf8')) }"
    "catch (error) { process.exit(error.code === 'ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX' ? 0 : 1) }"
)
_NODE_SUFFIXES = (".js", ".mjs", ".cjs")
_SECONDS = 60


def parses_elsewhere(harness: Harness, file: Path, text: str) -> bool:
    """Any installed formatter will do, whether or not the project uses it: none formats a file that it cannot parse."""
    commands = []
    if file.suffix in (*_TYPESCRIPT_SUFFIXES, *_NODE_SUFFIXES, ".jsx"):
        commands.append(["node", "-e", _ASK_PACKAGES, str(file)])
    if file.suffix in _TYPESCRIPT_SUFFIXES:
        commands.append(["node", "-e", _ASK_NODE])
    if file.suffix in (".rb", ".rake"):
        commands.append(["ruby", "-c"])
    if file.suffix in _NODE_SUFFIXES:
        commands += [["node", "--check", f"--input-type={kind}", "-"] for kind in ("module", "commonjs")]
    for command in commands:
        with suppress(DwchError):  # it is not installed
            if harness.get(Processes).run(command, label="compile", stdin=text.encode(), timeout=_SECONDS).code == 0:
                return True
    for formatter in formatters_for(harness, file):
        with suppress(DwchError):
            folder = formatter.configured(harness, file) or file.parent
            # A formatter returns a file that it is told to ignore as it is, so this one needs some formatting.
            untidy = f"{text}\n\n\n"
            if run_formatter(harness, formatter, folder, file, untidy) not in (None, untidy):
                return True
    return False
