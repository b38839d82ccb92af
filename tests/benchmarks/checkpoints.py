"""A whole-workspace checkpoint of Django after one edit, against `cp -a` of the tree."""

import argparse
import shutil
import tempfile
from pathlib import Path

from measure import DWCH, environment, median, once, report, repository

RUNS = 5


def size(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--django", type=Path, required=True, help="an unpacked Django sdist")
    django = parser.parse_args().django

    with tempfile.TemporaryDirectory() as folder:
        project, env = Path(folder, "project"), environment(folder)
        shutil.copytree(django, project, symlinks=True)
        repository(project, env)
        store = project / ".git/dwch"
        first = once([DWCH, "checkpoint", "create", "first"], project, env)
        stored = size(store)

        copies, starts, seconds, growths = [], [], [], []
        for number in range(RUNS):
            copies.append(once(["cp", "-a", django, f"{folder}/copy{number}"]))
            starts.append(once([DWCH, "--version"], project, env))
            with (project / "django/db/models/query.py").open("a") as file:
                file.write(f"# edit {number}\n")
            before = size(store)
            seconds.append(once([DWCH, "checkpoint", "create", "again"], project, env))
            growths.append(size(store) - before)

    print(f"first checkpoint: {first.seconds:.2f} s, {stored / 1e6:.1f} MB")
    work = median(seconds).seconds - median(starts).seconds
    report("second checkpoint less start-up / cp -a (s)", work, median(copies).seconds, 0.7)
    report("the same in processor time (s)", median(seconds).cpu - median(starts).cpu, median(copies).cpu, 0.7)
    report("what it adds (MB)", max(growths) / 1e6, 1, 1)


if __name__ == "__main__":
    main()
