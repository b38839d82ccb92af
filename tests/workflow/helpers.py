"""Short ways to set a scene and to look at the result."""

from support import file


def hook(project, script, name="pre-commit"):
    project.write({f".git/hooks/{name}": f"#!/bin/sh\n{script}\n"})
    (project.root / ".git/hooks" / name).chmod(0o755)


def deviation(task, kind, affected="[]"):
    table = f'[[deviation]]\ntype = "{kind}"\naffected = {affected}\nreason = "Why"\n'
    return file(f".harness/deviations/{task}.toml", table)


def subjects(project):
    return project.git("log", "--format=%s").splitlines()


def status(project):
    return project.run("status", "--json").expect(0).json
