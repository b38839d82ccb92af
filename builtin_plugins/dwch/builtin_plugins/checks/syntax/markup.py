"""Syntax errors in the markup of Vue and Svelte components. Only the project's own compiler knows its dialect."""

import json
import re
from contextlib import suppress
from pathlib import Path

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checks.syntax.data_formats import UncheckedError
from dwch.hookspecs import DwchError, Harness, Processes, SyntaxFault

SUFFIXES = (".vue", ".svelte")
# They start at the margin. An attribute can hold a `>`, as in `generic="T extends List<A>"`.
_BLOCK = lazy_regex(r"""(?ms)^(<(script|style)\b(?>"[^"]*+"|'[^']*+'|[^<>"'])*+(?<!/)>)(.*?)(</\2\s*>)""")
_OTHER_LANGUAGE = lazy_regex(r"""(?m)^<template\b[^>]*\blang=["']?+(?!html)|<%.*%>|\{%.*%\}""")
_MARK = "dwch-faults:"
_SECONDS = 60
_ASK_COMPILER = """
const [path, mark] = process.argv.slice(1), load = require('module').createRequire(path);
const source = require('fs').readFileSync(0, 'utf8');
function svelte() {
  const {parse} = load('svelte/compiler');
  try { parse(source); return [] }
  catch (error) { if (!error.start) throw error; return [[error.start.line, error.message]] }
}
function vue3() {
  const compiler = load('vue/compiler-sfc'), {descriptor: {template}, errors} = compiler.parse(source);
  const placed = (found, above) => found.filter(each => each.loc).map(e => [above + e.loc.start.line, e.message]);
  if (errors.some(each => each.loc) || !template) return placed(errors, 0);
  const compilerOptions = {expressionPlugins: ['typescript']};
  const compiled = compiler.compileTemplate({source: template.content, filename: path, id: 'a', compilerOptions});
  return placed(compiled.errors, template.loc.start.line - 1);
}
function vue2() {
  const compiler = load('vue-template-compiler');
  const {template, errors} = compiler.parseComponent(source, {deindent: false});
  const found = template ? compiler.compile(template.content, {outputSourceRange: true}).errors : [];
  const line = error => source.slice(0, (template ? template.start : 0) + (error.start || 0)).split('\\n').length;
  const unclosed = errors.filter(error => /<template>/.test(error.msg || error));  // the others are not reliable
  return (found.length ? found : unclosed).map(error => [line(error), error.msg || error]);
}
const parse = /svelte$/i.test(path) ? svelte : load('vue/package.json').version.startsWith('2.') ? vue2 : vue3;
console.log(mark + JSON.stringify(parse().slice(0, 20).map(([line, text]) => [line, text.split('\\n')[0]])));
"""


def of(component: str) -> str:
    """What is left without the scripts and the styles."""
    return _BLOCK.sub("", component).strip()


def scripts(component: str) -> str:
    """Only the scripts. Each line keeps its number."""
    kept = ""
    for block in (each for each in _BLOCK.finditer(component) if each[2] == "script"):
        kept += "\n" * (component.count("\n", 0, block.start(3)) - kept.count("\n")) + block[3]
    return kept


def faults(harness: Harness, file: Path, component: str) -> list[SyntaxFault]:
    if _OTHER_LANGUAGE.search(component):
        raise UncheckedError("markup in another language than HTML")
    command, source = ["node", "-e", _ASK_COMPILER, str(file), _MARK], _BLOCK.sub(_emptied, component)
    with suppress(DwchError, ValueError):  # Node or the compiler is not installed
        ran = harness.get(Processes).run(command, label="compile", stdin=source.encode(), timeout=_SECONDS)
        found = json.loads(ran.output.partition(_MARK)[2].partition("\n")[0])
        return [SyntaxFault(line, message) for line, message in sorted(found)]
    raise UncheckedError("markup for which the project has no compiler installed")


def _emptied(block: re.Match[str]) -> str:
    """A script or a style may need a preprocessor. Each line keeps its number."""
    return block[1] + "\n" * block[3].count("\n") + block[4]
