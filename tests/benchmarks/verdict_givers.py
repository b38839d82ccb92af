"""For how many of a repository's real commits dwch would ask about a function through which tests give a verdict."""

import argparse
import tempfile
import time
from pathlib import Path

from edited_tests import change_of

from dwch.builtin_plugins.checks.blame import verdict_givers
from dwch.builtin_plugins.checks.suites.detection import survey
from dwch.hookspecs import CheckContext, Suite, Task
from dwch.testing import Project


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="a clone, which is only read")
    parser.add_argument("--commits", type=int, default=100)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder), git=False)
        project.git("clone", "--quiet", "--shared", str(arguments.repository), ".")
        asked, seconds = 0, []
        for commit in project.git("log", "--no-merges", f"-{arguments.commits}", "--format=%H").split():
            project.git("checkout", "--quiet", "--force", commit)
            harness, message = project.harness(), project.git("log", "-1", "--format=%B")
            task = Task(id="a", title=message)  # the commit's message stands for the goal
            ctx = CheckContext(harness=harness, root=project.root, changed=(), change=change_of(harness), task=task)
            started = time.process_time()
            reasons = [question.reason for question in verdict_givers.questions(ctx, survey(harness), Suite(()))]
            seconds.append(time.process_time() - started)
            asked += bool(reasons)
            if reasons:
                print(f"{commit[:8]} {message.splitlines()[0][:50]:50} {' '.join(reasons)}", flush=True)
    times = f"{sorted(seconds)[len(seconds) // 2] * 1000:.0f} ms of CPU in the median, {max(seconds):.1f} s at most"
    print(f"dwch asks about {asked} of {len(seconds)} commits; {times}")


if __name__ == "__main__":
    main()
