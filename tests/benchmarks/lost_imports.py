"""How often the `lost-imports` check would fail a project's own commits, and whether it finds half-done work.

Each commit stands for a task.
For the second figure, the edited files that lost no name get their earlier content back.
"""

import argparse
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from git import Repo

from dwch.builtin_plugins.checks.imports.check import check_imports
from dwch.builtin_plugins.checks.imports.suspects import suspects
from dwch.hookspecs import Change, CheckContext, FileChange, FileState, Origin
from dwch.testing import Project


def git(folder, *arguments):
    return subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=True).stdout


def change_of(clone, commit):
    def state(blob):
        return FileState(clone.odb.stream(bytes.fromhex(blob)).read()) if blob.strip("0") else None

    fields = git(clone.git_dir, "diff-tree", "-r", "-z", "--no-renames", f"{commit}^", commit).decode().split("\0")
    rows = [(path, *head.split()) for head, path in zip(fields[::2], fields[1::2], strict=False)]
    files = (
        FileChange(path, state(old), state(new)) for path, *modes, old, new, _ in rows if "160000" not in str(modes)
    )
    return Change(tuple(files), Origin.REPLY)


def complaint(project, change):
    changed = tuple(file.path for file in change.files if file.after)
    ctx = CheckContext(harness=project.harness(), root=project.root, changed=changed, change=change)
    started = time.process_time()
    return check_imports(ctx).output, time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--commits", type=int, default=300)
    arguments = parser.parse_args()
    clone = arguments.clone.resolve()
    commits = git(clone, "rev-list", "--no-merges", "--min-parents=1", f"-{arguments.commits}", "HEAD").decode().split()
    repository = Repo(clone)
    failed, found, looks, runs = 0, 0, 0.0, []
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        (project.root / ".git/objects/info/alternates").write_text(f"{clone}/.git/objects\n")
        for commit in commits:
            change = change_of(repository, commit)
            started = time.process_time()
            losers = suspects(change)
            looks += time.process_time() - started
            if not losers:
                continue
            git(project.root, "read-tree", "--reset", "-u", commit)
            output, seconds = complaint(project, change)
            runs.append(seconds)
            if output:
                failed += 1
                print(commit, *output.split("\n")[:-1][:6], sep="\n  ")
            elif others := [file for file in change.files if file.before and file.after and file.path not in losers]:
                project.write({file.path: file.before.content for file in others})
                half = replace(change, files=tuple(file for file in change.files if file not in others))
                found += bool(complaint(project, half)[0])
    print(f"{len(commits)} commits, checked: {len(runs)}, failed: {failed}, failed if half done: {found}")
    print(
        f"the look: {looks / len(commits) * 1000:.1f} ms, the median check: {sorted(runs or [0])[len(runs) // 2]:.2f} s"
    )
    print(f"the slowest check: {max(runs, default=0):.2f} s")


if __name__ == "__main__":
    main()
