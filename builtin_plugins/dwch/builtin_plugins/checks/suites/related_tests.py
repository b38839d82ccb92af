"""Which files of tests are about a changed file, and which tests of a run lie in them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checks.packages.folders import is_ours, upwards
from dwch.builtin_plugins.checks.packages.languages import DOTNET, JVM, language_of
from dwch.builtin_plugins.checks.paths import CODE, TEST_PATH, is_test
from dwch.hookspecs import FileChange, Survey

_DEFINES_A_TEST = lazy_regex(
    r"""(?mx) ^[ \t]*+(?: (?:async\ )?def\ test | func\ Test | (?:it|test|describe)(?:\.\w+)*\(
                        | \#\[[\w:]*test | @\w*Test\b | \[(?:Fact|Theory|Test) )"""
)
_AFFIX = lazy_regex(r"^tests?_|_tests?$|^Test(?=[A-Z])|(?:Tests?|Spec|IT)$")
_IMPORT = lazy_regex(
    r"""(?mx) ^[ \t]*+(?:import|from|use|using)\b[^\n({]*+(?:[({][^(){}]*+[)}])?.* | ^.*\brequire\(.*
            | ["'`][\w@-]*+[./][\w./-]++["'`]"""  # a path or a dotted name, to start it or to patch it
)
_DEFINITION = lazy_regex(r"(?m)^(?>(?:export|default|pub|async) )*+(?:def|class|fn|struct|enum|function|const) (\w+)")
_IN_AN_ID = lazy_regex(r"(?m)^func ((?:Test|Example|Fuzz)\w*)\(|^[\w ]*\bclass (\w+)")
_FOLDER_MODULES = ("__init__", "__main__", "index", "mod")


class RelatedTests:
    def __init__(self, survey: Survey) -> None:
        self._survey = replace(survey, everywhere=True)
        self._imported: dict[str, set[str]] = {}

    def holds_tests(self, path: str) -> bool:
        """A helper, a test's input, or a module of the product with "test" in its name, does not."""
        is_named_so = CODE.search(path) and TEST_PATH.search(posixpath.basename(path)) and is_ours(self._survey, path)
        return bool(is_named_so and _DEFINES_A_TEST.search(self._survey.text(path)))

    def is_inherited(self, path: str, tests: Iterable[str]) -> bool:
        """The tests of a mixin run under the name of each file that has a subclass of it."""
        names = "|".join(re.findall(r"\bclass (\w+)", self._survey.text(path)))
        subclass = re.compile(rf"\bclass \w+(?:\([^()]*| extends )\b(?:{names})\b")
        texts = map(self._survey.text, tests if names else ())
        return any(_module(path) in text and subclass.search(text) for text in texts)

    def named_after(self, source: str) -> list[str]:
        """In Go, the folder must be the same too."""
        found = self._by_name.get((language_of(source), _module(source).strip("_")), [])
        return [path for path in found if not source.endswith(".go") or _share_a_folder(path, source)]

    def users(self, source: FileChange, tests: Iterable[str]) -> list[str]:
        """Those that import or name the file, or take one of its definitions from a package above it."""
        states = filter(None, (source.before, source.after))
        texts = (state.content.decode(errors="replace") for state in states if CODE.search(source.path))
        defined = {name for text in texts for name in _DEFINITION.findall(text)}
        module, folders = _module(source.path), "|".join(re.findall(r"\w+", posixpath.dirname(source.path)))
        member = re.compile(rf"\b(?:{folders})(?:\.|::)(\w+)")

        def is_a_user(path: str) -> bool:
            if source.path.endswith(".go") and path.endswith(".go"):
                return _share_a_folder(path, source.path)
            text = self._survey.text(path)
            if language_of(path) != language_of(source.path):
                return posixpath.basename(source.path) in text
            if not any(name in text for name in (module, *defined)):
                return False
            return not {module, *defined}.isdisjoint([*self._imports(path), *(member.findall(text) if folders else ())])

        return list(filter(is_a_user, tests))

    def reach(self, test: str) -> set[str]:
        """All that a file of tests may import through other files. Modules of one name are not told apart."""
        shared = (posixpath.join(folder, "conftest.py") for folder in upwards(posixpath.dirname(test)))
        pending = [test, *(path for path in shared if path in self._known and test.endswith(".py"))]
        found, names, own = set(pending), set[str](), language_of(test)
        while pending:
            fresh = self._imports(pending.pop()) - names
            names |= fresh
            paths = {path for name in fresh for path in self._by_module.get((own, name), ())} - found
            found |= paths
            pending += paths
        return found

    def files_of(self, test: str) -> list[str]:
        """An id that does not begin with its file names a class, a file's stem, or a function of Go."""
        place, _, name = test.partition("::")
        if place in self._known:
            return [place]
        word = re.findall(r"\w+", place.removesuffix(".rs").partition("$")[0].partition("+")[0])[-1:]
        in_go = [path for path in self._by_word.get(name.partition("/")[0], ()) if self._is_in_package(path, place)]
        return in_go or [path for path in self._by_word.get("".join(word), ()) if not path.endswith(".go")]

    def files_with(self, tests: Collection[str]) -> set[str]:
        return {path for test in tests for path in self.files_of(test)}

    @cached_property
    def files(self) -> list[str]:
        """The code among the tests."""
        return [path for path in self._survey.files if is_test(path) and CODE.search(path)]

    def _imports(self, path: str) -> set[str]:
        """The words of its imports. In Java and its like, a class of the same package needs no import."""
        if path not in self._imported:
            text = self._survey.text(path)
            classes = re.findall(r"\b[A-Z]\w*", text) if language_of(path) in (JVM, DOTNET) else ()
            self._imported[path] = {*re.findall(r"[\w-]+", "\n".join(_IMPORT.findall(text))), *classes}
        return self._imported[path]

    @cached_property
    def _by_module(self) -> dict[tuple[str, str], list[str]]:
        found = defaultdict(list)
        for path in self._survey.files:
            name = posixpath.basename(posixpath.dirname(path)) if path.endswith(".go") else _module(path)
            found[language_of(path), name].append(path)
        return found

    @cached_property
    def _known(self) -> set[str]:
        return set(self._survey.files)

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], list[str]]:
        found = defaultdict(list)
        for path in self.files:
            found[language_of(path), _AFFIX.sub("", _module(path)).strip("_")].append(path)
        return found

    @cached_property
    def _by_word(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.files:
            for word in {_stem(path), *map("".join, _IN_AN_ID.findall(self._survey.text(path)))}:
                found[word].append(path)
        return found

    def _is_in_package(self, path: str, package: str) -> bool:
        folder = posixpath.dirname(path)
        is_top = posixpath.join(folder, "go.mod") in self._known
        return path.endswith(".go") and (is_top or posixpath.basename(package) == posixpath.basename(folder))


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def _module(path: str) -> str:
    folder = posixpath.basename(posixpath.dirname(path))
    return folder if _stem(path) in _FOLDER_MODULES and folder not in ("", "src", "lib") else _stem(path)


def _share_a_folder(one: str, other: str) -> bool:
    return posixpath.dirname(one) == posixpath.dirname(other)
