"""For how many of a repository's real commits dwch would ask about an edit to an existing test."""

import argparse
import shlex
from collections import Counter

import tomlkit
from commits import add_arguments, change_of, cloned

from dwch.builtin_plugins.checks.definitions import existing_tests
from dwch.hookspecs import DwchError, Task, Verifier


def run_tests(harness, change, message):
    """The commit's message stands for the goal."""
    try:
        (report,) = harness.get(Verifier).run(Task(id="a", title=message), change, only="tests").reports
    except DwchError:
        return ["not judged"]
    return [*report.caveats, *(question.reason for question in report.questions)] if report.ok else ["not judged"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--command", help="runs the tests; without it, the edits are only read")
    arguments = parser.parse_args()

    counts = Counter()
    with cloned(arguments.repository) as project:
        if arguments.command:
            commands = [{"name": "tests", "command": shlex.split(arguments.command)}]
            project.write({".harness/config.toml": tomlkit.dumps({"verify": {"commands": commands}})})
        for commit in project.git("log", "--no-merges", f"-{arguments.commits}", "--format=%H").split():
            project.git("checkout", "--quiet", "--force", commit)
            harness, message = project.harness(), project.git("log", "-1", "--format=%B")
            change = change_of(harness)
            reasons = [question.reason for question in existing_tests.questions(change, message.strip)]
            facts = {"commits": True, "asked after reading": reasons}
            if any(existing_tests.without_additions(file, message) != file.after for file in change.files):
                ran = run_tests(harness, change, message) if arguments.command else []
                edited = [reason for reason in ran if "edits or additions" in reason or "earlier text" in reason]
                facts["fail in a copy"] = any("in a copy" in reason for reason in ran)
                facts |= {"cost a run": True, "asked after running": edited, "not judged": "not judged" in ran}
                facts["also lose a test"] = reasons and any(reason.startswith("tests that are") for reason in ran)
                reasons = [*reasons, *edited]
            counts.update(fact for fact, holds in (facts | {"asked": reasons}).items() if holds)
            if reasons:
                print(f"{commit[:8]} {message.splitlines()[0][:50]:50} {' '.join(dict.fromkeys(reasons))}", flush=True)
    print(", ".join(f"{fact}: {count}" for fact, count in counts.items()))


if __name__ == "__main__":
    main()
