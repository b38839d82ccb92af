"""How much longer `verify` takes if a task adds a test, because the earlier tests then also run in a copy.

Give it a clean clone that has its environment, a line for a file of code, and a test that passes.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from measure import DWCH, environment, median, once


def cost_of_verify(clone, env, additions):
    once([DWCH, "ask", "Tidy these files", *additions], clone, env)
    texts = {path: f"{(clone / path).read_text(encoding='utf-8')}{added}\n" for path, added in additions.items()}
    reply = "".join(f"<<<FILE:{path}>>>\n{text}<<<END>>>\n" for path, text in texts.items())
    Path(env["DWCH_CLIPBOARD"].removeprefix("file:")).write_text(reply, encoding="utf-8")
    once([DWCH, "apply"], clone, env)
    try:
        cost = once([DWCH, "verify"], clone, env)
        status = subprocess.check_output([DWCH, "status"], cwd=clone, env=env, text=True, stderr=subprocess.STDOUT)
        assert "approval" not in status and "only in part" not in status, status
        return cost
    finally:
        once([DWCH, "undo"], clone, env)
        once([DWCH, "abandon", "--yes"], clone, env)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--code", nargs=2, required=True, metavar=("PATH", "LINE"))
    parser.add_argument("--test", nargs=2, required=True, metavar=("PATH", "TEST"))
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        clone, env, pairs = arguments.clone.resolve(), environment(folder), []
        for run in range(arguments.runs + 1):  # the first fills the caches
            code = {arguments.code[0]: f"{arguments.code[1]} {run}"}
            both = {arguments.code[0]: f"{arguments.code[1]} {run}.", arguments.test[0]: arguments.test[1]}
            pairs.append([cost_of_verify(clone, env, each) for each in ((code, both) if run else (code,))])
    for job, cost in zip(("code only", "code and a test"), map(median, zip(*pairs[1:], strict=True)), strict=True):
        print(f"{job}: {cost.seconds:.1f} s, {cost.cpu:.1f} s of CPU")
    print(f"load: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
