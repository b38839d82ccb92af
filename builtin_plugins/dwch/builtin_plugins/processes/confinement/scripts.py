"""Confining a model's script. It may do more than a check, because the person has read it: use git, and install."""

import re
from collections.abc import Mapping
from dataclasses import replace

from dwch.builtin_plugins.processes.confinement import data, refs
from dwch.builtin_plugins.processes.confinement.places import Rules
from dwch.builtin_plugins.processes.confinement.put_back import Watch
from dwch.builtin_plugins.processes.confinement.runner import ConfinedRunner, DeniedError
from dwch.builtin_plugins.processes.runner import SCRIPT, Runner
from dwch.hookspecs import Harness, Ran

_WORD = re.compile(r"[\w-]+")
_FOR_THE_MODEL = "[a script may write only in the project, its environment, temporary folders and caches]"


class ScriptRunner(ConfinedRunner):
    def __init__(self, harness: Harness, script: str) -> None:
        super().__init__(harness)
        self._script = script

    def run_or_ask(self, env: Mapping[str, str]) -> Ran:
        """Only the person can know whether a script may run twice, so `--yes` does not answer that."""
        harness = self._harness
        try:
            return self.run(self._script, label=SCRIPT, env=env)
        except DeniedError as denied:
            reason, ran = str(denied), denied.ran
        if harness.ui.interactive and data.is_answered_by_hand(harness):
            detail = f"{reason}\nThe script would start again from its first line, on the files as it has left them."
            if harness.approve("Run it again, with all of your rights?", detail=detail, risky=True):
                return Runner(harness).run(self._script, label=SCRIPT, env=env)
        else:
            harness.ui.warn(f"{reason}; if the script should do that, {data.how_to_allow(harness)}")
        return replace(ran, output=f"{ran.output.rstrip()}\n{_FOR_THE_MODEL}\n")

    def _rules(self, program: str, *, complete: bool, read_only: bool) -> Rules:
        return self._places.rules_of_a_script(set(_WORD.findall(self._script)), self.venv)

    def _watch(self, *, complete: bool) -> Watch:
        harness, before = self._harness, None
        if harness.in_repository:
            before = refs.look(harness, self._places.shared_git_folder)
            before.may_change = True
        return Watch.begin(harness, () if complete else self._places.git_files, refs=before)
