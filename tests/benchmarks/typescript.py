"""What the `typescript` check would say of a project's own commits. Each commit stands for a task.

The clone must have its packages installed. The script checks out each commit there.
"""

import argparse
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

from git import Repo
from lost_imports import change_of, git

from dwch.builtin_plugins.checks.suites.commands import ProjectCommands
from dwch.builtin_plugins.checks.typescript.check import check_types
from dwch.builtin_plugins.checks.typescript.configs import compilations
from dwch.hookspecs import CheckContext, DwchError
from dwch.testing import Project


def outcome(harness, change):
    if not (suites := compilations(ProjectCommands(harness), change)):
        return None
    changed = tuple(file.path for file in change.files if file.after)
    try:
        result = check_types(CheckContext(harness=harness, root=harness.root, changed=changed, change=change), suites)
    except DwchError as error:
        return "stopped", str(error)
    if result.questions:
        return "asked", result.questions[0].reason
    return ("failed", result.output) if not result.ok else ("partial" if result.caveats else "passed", result.caveats)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--commits", type=int, default=50)
    arguments = parser.parse_args()
    clone, counts, times = arguments.clone.resolve(), Counter(), []
    commits = git(clone, "rev-list", "--no-merges", "--min-parents=1", f"-{arguments.commits}", "HEAD").decode().split()
    head = git(clone, "rev-parse", "HEAD").decode().strip()
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder), git=False)
        project.root = clone
        for commit in commits:
            git(clone, "checkout", "--quiet", commit)
            started = time.perf_counter()
            if found := outcome(project.harness(), change_of(Repo(clone), commit)):
                times.append(time.perf_counter() - started)
                counts[found[0]] += 1
                print(commit[:8], *found, flush=True)
    git(clone, "checkout", "--quiet", head)
    print(f"{len(commits)} commits: {dict(counts)}; the median check took {statistics.median(times):.1f} s")


if __name__ == "__main__":
    main()
