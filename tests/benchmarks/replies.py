"""How `apply` grows with a reply and a file, and what refusing an oversized reply costs."""

import subprocess
import tempfile
import time
from pathlib import Path

from measure import DWCH, environment, median, once, report, repository

from dwch.testing import Project

MIB = 2**20


def edit(path, old, new):
    return f"<<<EDIT:{path}>>>\n<<<FIND>>>\n{old}<<<REPLACE>>>\n{new}<<<END>>>\n"


def program(lines):
    return "".join(f"value_{n} = compute({n})\n" for n in range(lines))


def change(path, n):
    return edit(path, f"value_{n} = compute({n})\n", f"value_{n} = compute(-{n})\n")


def in_memory(files, reply, *, refused=False):
    """Processor seconds to parse, resolve and review. Start-up would flatter the ratios, so it is left out."""
    with tempfile.TemporaryDirectory() as folder:
        harness = Project(Path(folder), files).harness()
        times = []
        for _ in range(4):
            started = time.process_time()
            proposal = harness.resolve(harness.parse(reply))
            assert bool([*proposal.refusals, *harness.review(proposal.change)]) == refused
            times.append(time.process_time() - started)
        return min(times)


def many_files(count):
    files = {f"f{n}.py": program(50) for n in range(count)}
    return in_memory(files, "".join(change(name, 7) for name in files))


def one_file(count):
    return in_memory({"a.py": program(2000)}, "".join(change("a.py", n) for n in range(count)))


def failed_match(lines):
    reply = edit("a.py", "value_5 = compute(5)\nvalue_6 = compute(six)\n", "")
    return in_memory({"a.py": program(lines)}, reply, refused=True)


def oversized():
    """Name, head, a repeated middle, its mebibytes, and tail. A child's peak memory counts its parent's."""
    line = "x" * 63 + "\n"
    yield "200 MiB", "", line, 200, ""
    yield "a file of 49 MiB", "<<<FILE:a.txt>>>\n", line, 49, "<<<END>>>\n"
    yield "a file of 49 MiB, and an emoji", "<<<FILE:a.txt>>>\n", line, 49, "<<<END>>>\n🙂"
    yield "a file of 11 MiB of markers", "<<<<FILE:a.txt>>>>\n", "<<<END>>>\n", 11, "<<<<END>>>>\n"
    yield "45 MiB of blocks", "", "<<<FILE:a>>>\nx\n<<<END>>>\n", 45, ""
    yield "45 MiB of SEARCH blocks", "", "a\n<<<<<<< SEARCH\nxx\n=======\nyy\n>>>>>>> REPLACE\n", 45, ""
    yield "45 MiB of diffs", "", "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-x\n+y\n", 45, ""


def refusals(folder):
    root, env = folder / "project", environment(folder)
    root.mkdir()
    (root / "a.py").write_text("x = 1\n")
    repository(root, env)
    subprocess.run([DWCH, "ask", "Change it"], cwd=root, env=env, check=True, capture_output=True)
    for name, head, middle, size, tail in oversized():
        with (folder / "reply").open("w", encoding="utf-8") as reply:
            reply.writelines([head, *[middle * (MIB // len(middle))] * size, tail])
        yield name, ["sh", "-c", '"$0" apply --from-file ../reply 2>&1 | grep -q "over the limit"', DWCH], root, env


def main():
    with tempfile.TemporaryDirectory() as folder:
        for name, *command in refusals(Path(folder)):
            cost = median(once(*command) for _ in range(3))
            report(f"refusing {name} (s)", cost.seconds, 2, 1)
            report(f"refusing {name} (MB)", cost.megabytes, 300, 1)
    report("1,000 blocks / 100, a file each (s)", many_files(1000), many_files(100), 15)
    report("1,000 blocks / 100, in one file (s)", one_file(1000), one_file(100), 15)
    report("a failed match in 100,000 lines / 10,000 (s)", failed_match(100_000), failed_match(10_000), 15)


if __name__ == "__main__":
    main()
