"""What the benchmarks share: timing whole processes, and printing ratios against their targets."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

DWCH = str(Path(sys.executable).with_name("dwch"))


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float
    megabytes: float


def environment(folder, tokenizer=None):
    """A user folder, a clipboard and a git identity that are the benchmark's own."""
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    env |= {"DWCH_HOME": f"{folder}/home", "DWCH_CLIPBOARD": f"file:{folder}/clipboard", "HF_HUB_OFFLINE": "1"}
    for who in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{who}_NAME": "Benchmark", f"GIT_{who}_EMAIL": "benchmark@example.invalid"}
    return env | ({"DWCH_TOKENIZER": str(tokenizer)} if tokenizer else {})


def repository(folder, env):
    """Commit all that a folder holds."""
    for args in (["init", "-q"], ["config", "gc.auto", "0"], ["add", "-A"], ["commit", "-qm", "Import"]):
        subprocess.run(["git", *args], cwd=folder, env=env, check=True, capture_output=True)


def once(argv, cwd=None, env=None):
    """The cost of one successful run. Memory is the peak of its largest process."""
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            sys.exit(f"{argv} exited {process.returncode}:\n{output.read().decode(errors='replace')[-2000:]}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6)


def median(costs):
    costs = list(costs)
    return Cost(*(statistics.median(getattr(cost, name) for cost in costs) for name in ("seconds", "cpu", "megabytes")))


def report(job, ours, theirs, target):
    """One row: two figures in the same unit, and the most that their ratio may be."""
    ratio = ours / theirs
    verdict = "ok" if ratio <= target else "MISSED"
    print(f"{job:52} {ours:9.3f} / {theirs:9.3f} = {ratio:6.3f}  at most {target:<5} {verdict}")


def middle_pair(pairs):
    """Of the pairs of our cost and the other's, the one with the median ratio, or the higher of the middle two."""
    return sorted(pairs, key=lambda pair: pair[0] / pair[1])[len(pairs) // 2]
