"""Builders for the replies and plans that many tests need."""

import json
import sys


def file(path, body):
    return f"<<<FILE:{path}>>>\n{body}<<<END>>>\n"


def edit(path, *texts):
    pairs = zip(texts[::2], texts[1::2], strict=True)
    return f"<<<EDIT:{path}>>>\n" + "".join(f"<<<FIND>>>\n{a}<<<REPLACE>>>\n{b}" for a, b in pairs) + "<<<END>>>\n"


def block(opener, body=""):
    return f"<<<{opener}>>>\n{body}<<<END>>>\n"


def plan(*ids, version=1):
    """A plan in which the task `x` writes `x.py`."""
    tasks = (f'[[tasks]]\nid = "{name}"\ntitle = "Write {name}"\nfiles = ["{name}.py"]\n' for name in ids)
    return f"[meta]\nversion = {version}\n\n" + "\n".join(tasks)


def check_command(name, code, **options):
    """A `config.toml` entry for a check that runs some Python."""
    fields = {"name": name, "command": [sys.executable, "-c", code], **options}
    return "[[verify.commands]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in fields.items())


def develop(project, *ids):
    """Open a development phase on `plan(*ids)`."""
    if not (project.root / ".harness/config.toml").exists():
        project.run("init").expect(0)
    project.write({".harness/plan.toml": plan(*ids)})
    project.run("start", "Build it", "--kind", "development").expect(0)
    return project
