"""`dwch status` against a bare interpreter."""

import sys
import tempfile
from pathlib import Path

from measure import DWCH, environment, median, once, report

with tempfile.TemporaryDirectory() as folder:
    env, project = environment(folder), Path(folder, "project")
    project.mkdir()
    once([DWCH, "init"], project, env)
    once([DWCH, "start", "A goal"], project, env)
    # In turns, so that a drifting machine slows both alike.
    pairs = [(once([DWCH, "status"], project, env), once([sys.executable, "-c", "pass"], env=env)) for _ in range(40)]
    ours, bare = (median(costs) for costs in zip(*pairs, strict=True))
    report("status / python -c pass (s)", ours.seconds, bare.seconds, 12)
