"""Enough of a Makefile's grammar to tell what a target runs."""

import re
from collections import defaultdict
from collections.abc import Collection

NAMES = ("GNUmakefile", "makefile", "Makefile")
DEFAULT_GOAL = ""

_ASSIGNMENT = re.compile(r"(?>(?:export|override|private) +)*+([^\s:#=+?!]++)\s*+(?::{1,3}|[+?!])?=(.*)")
_RULE = re.compile(r"([^:#=]++)::?([^;#]*)(?:;(.*))?")
_REFERENCE = re.compile(r"\$[({](?:call +)?([\w.-]+)")
_CONDITION = re.compile(r"ifn?(?:eq|def)\b|else\b|endif\b")
_INCLUDE = re.compile(r"[-s]?include\s+(.*)")
# These change how every recipe runs.
_SPECIAL_VARIABLES = ("SHELL", ".SHELLFLAGS", "MAKEFLAGS", "PATH", ".RECIPEPREFIX")
_SPECIAL_TARGETS = (".IGNORE", ".ONESHELL", ".DEFAULT")
_MAKES_A_FILE = re.compile(r"\$@|\s-o\s")


class Makefile:
    def __init__(self, text: str) -> None:
        self.recipes: dict[str, list[str]] = defaultdict(list)
        self.prerequisites: dict[str, list[str]] = defaultdict(list)
        self.variables: dict[str, list[str]] = defaultdict(list)
        self.includes: list[str] = []
        self._exported: list[str] = []
        self._conditions: list[str] = []
        self._targets: list[str] = []
        lines = iter(re.sub(r"\\\n[ \t]*", " ", text).split("\n"))
        for line in lines:
            if line.startswith("define "):
                body = iter(lambda: next(lines, "endef").strip(), "endef")
                self.variables["".join(line.split()[1:2])] += body
            elif line.strip() and not line.lstrip().startswith("#"):
                self._read(line)

    def _read(self, line: str) -> None:
        """A line carries the conditions around it, so that it changes when they do."""
        plain, guard = line.strip(), "".join(f"{condition}; " for condition in self._conditions)
        if line.startswith("\t") and self._targets:
            for target in self._targets:
                self.recipes[target].append(guard + plain)
        elif _CONDITION.match(plain):
            last = self._conditions.pop() if self._conditions and not plain.startswith("if") else ""
            self._conditions += [] if plain.startswith("endif") else [f"{last} {plain}".strip()]
        elif found := _ASSIGNMENT.fullmatch(plain):
            self.variables[found[1]].append(guard + found[2].partition(" #")[0].strip())
            self._exported += [found[1]] if plain.startswith("export ") else []
            self._targets = []
        elif found := _INCLUDE.fullmatch(plain):
            self.includes += found[1].split()
        elif found := _RULE.match(plain):
            self._targets = found[1].split()
            for target in self._targets:
                if "=" in found[2]:  # a variable for this target alone
                    self.recipes[target].append(guard + found[2].strip())
                self.prerequisites[target] += found[2].split()
                self.recipes[target] += [guard + found[3].strip()] if found[3] else []

    def steps(self, goals: Collection[str]) -> list[str]:
        """The goals that it defines, and the targets that they run first. A rule that builds a file is no step."""
        first = next((target for target in self.recipes if not target.startswith(".") and "%" not in target), "")
        default = (self.variables.get(".DEFAULT_GOAL") or [first])[-1]
        steps = list(dict.fromkeys(name for goal in sorted(goals) if (name := goal or default) in self.recipes))
        known = set(steps)
        for step in steps:
            for name in self._before(step):
                steps += [] if name in known else [name]
                known.add(name)
        return steps

    def needs(self, target: str) -> list[str]:
        return self._expanded(self.prerequisites[target]).split()

    def _before(self, target: str) -> list[str]:
        named = (name for name in self.needs(target) if name in self.recipes)
        phony = self.needs(".PHONY")
        return [name for name in named if name in phony or not any(map(_MAKES_A_FILE.search, self.recipes[name]))]

    def parts(self, goals: Collection[str], variables: Collection[str] = ()) -> dict[str, str]:
        """All that decides what the goals run. `variables` are those that other Makefiles use for them."""
        steps = self.steps(goals)
        parts = {f"the target {step}": "\n".join([*self._before(step), *self.recipes[step]]) for step in steps}
        for name in self.used(goals, variables):
            parts |= {f"the variable {name}": "\n".join(self.variables[name])} if name in self.variables else {}
        if steps:
            special = (name for name in _SPECIAL_TARGETS if name in self.recipes)
            parts |= {f"the target {name}": " ".join(self.prerequisites[name]) for name in special}
            parts |= {f"the include of {name}": "" for name in self.includes}
        return parts

    def used(self, goals: Collection[str], variables: Collection[str] = ()) -> set[str]:
        lines = [line for step in self.steps(goals) for line in self.recipes[step]]
        pending = [*variables, *_REFERENCE.findall("\n".join(lines))]
        pending += [*_SPECIAL_VARIABLES, *self._exported] if lines else []
        used: set[str] = set()
        while pending:
            if (name := pending.pop()) not in used:
                used.add(name)
                pending += _REFERENCE.findall("\n".join(self.variables.get(name, ())))
        return used

    def commands(self, goals: Collection[str]) -> str:
        """The recipes as a shell would get them."""
        return self._expanded([line for step in self.steps(goals) for line in self.recipes[step]])

    def _expanded(self, lines: list[str]) -> str:
        """As far as one round of the variables tells."""
        text = "\n".join(lines)
        return re.sub(r"\$[({]([\w.-]+)[)}]", lambda use: " ".join(self.variables.get(use[1], [use[1].lower()])), text)
