"""What the benchmarks on a repository's real commits share."""

import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from dwch.hookspecs import Change, CheckContext, FileChange, FileState, Git, Origin, Task
from dwch.testing import Project


def add_arguments(parser):
    parser.add_argument("repository", type=Path, help="a clone, which is only read")
    parser.add_argument("--commits", type=int, default=100)


@contextmanager
def cloned(repository):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder), git=False)
        project.git("clone", "--quiet", "--shared", str(repository), ".")
        yield project


def change_of(harness):
    git, files = harness.get(Git), []
    for path in git.listing("diff", "--name-only", "--no-renames", "-z", "HEAD~", "HEAD"):
        before = git.content(path, "HEAD~")
        files.append(FileChange(path, None if before is None else FileState(before), harness.read(path)))
    return Change(tuple(files), Origin.REPLY)


def count_questions(arguments, questions, *, with_goal=True):
    """Print what `questions(ctx)` asks about each commit. The commit's message stands for the goal."""
    asked, seconds = 0, []
    with cloned(arguments.repository) as project:
        for commit in project.git("log", "--no-merges", f"-{arguments.commits}", "--format=%H").split():
            project.git("checkout", "--quiet", "--force", commit)
            harness, message = project.harness(), project.git("log", "-1", "--format=%B")
            task = Task(id="a", title=message) if with_goal else None
            ctx = CheckContext(harness=harness, root=project.root, changed=(), change=change_of(harness), task=task)
            started = time.process_time()
            reasons = [question.reason for question in questions(ctx)]
            seconds.append(time.process_time() - started)
            asked += bool(reasons)
            if reasons:
                print(f"{commit[:8]} {message.splitlines()[0][:50]:50} {' '.join(reasons)}", flush=True)
    times = f"{sorted(seconds)[len(seconds) // 2] * 1000:.0f} ms of CPU in the median, {max(seconds):.1f} s at most"
    print(f"dwch asks about {asked} of {len(seconds)} commits; {times}")
