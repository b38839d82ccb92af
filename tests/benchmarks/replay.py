"""What the guards cost sound replies, and what they catch, on the history of real repositories.

Each commit is sent as whole-file blocks to a project that holds the files that it touches, and must land exactly,
with no question. It is also sent with some unchanged lines replaced by each kind of comment, and must not land.
"""

import argparse
import random
import re
import subprocess
import tempfile
from collections import Counter
from difflib import SequenceMatcher
from itertools import islice, pairwise
from pathlib import Path

from dwch._support.notebooks import shown
from dwch.builtin_plugins.replies.guards.placeholders.rewrite import Rewrite
from dwch.builtin_plugins.replies.parsing.grammar import END, marker, width_for
from dwch.testing import Project

MOST_FILES, MOST_BYTES = 12, 300_000
CONFIG = {".harness/config.toml": "[bootstrap]\nmax_tokens = 1000000\n[chat]\nmax_tokens = 9000000\n"}
# A model wrote these without having seen the guard's lists of words. Do not extend those lists from them.
PHRASES = Path(__file__).with_name("placeholders.txt").read_text("utf-8").splitlines()
COMMENTS = {
    "# {}": "py rb sh yml yaml toml cfg",
    "// {}": "js ts go rs java kt cpp",
    "/* {} */": "c h css",
    "<!-- {} -->": "html xml md",
    ".. {}": "rst",
}
STRICTER_RULES = "any new comment at changed or removed code", "any new comment in a file with such code"
SYNTAX = {f".{ending}": form for form, endings in COMMENTS.items() for ending in endings.split()}


def git(repository, *args):
    return subprocess.run(["git", "-C", repository, *args], check=True, capture_output=True).stdout


def commits(repository, skip, passed_over):
    """The files of each commit that blocks can express, before and after, newest first."""
    for commit in git(repository, "rev-list", "--no-merges", "--min-parents=1", f"--skip={skip}", "HEAD").split():
        commit = commit.decode()
        fields = git(repository, "diff-tree", "-r", "-z", "--no-renames", f"{commit}^", commit).decode().split("\0")
        rows = {path: header[1:].split() for header, path in zip(fields[::2], fields[1::2], strict=False)}
        if not 0 < len(rows) <= MOST_FILES:
            passed_over["no file, or too many"] += 1
        elif any(not mode.startswith(("100", "000")) for row in rows.values() for mode in row[:2]):
            passed_over["a symlink or submodule"] += 1
        else:
            old, new = ({path: blob(repository, row[side]) for path, row in rows.items()} for side in (2, 3))
            if why := next(filter(None, (inexpressible(old[path], new[path]) for path in rows)), ""):
                passed_over[why] += 1
            else:
                yield commit, conventions(repository, commit) | old, new


def blob(repository, name):
    return git(repository, "cat-file", "blob", name) if name.strip("0") else None


def conventions(repository, commit):
    rows = git(repository, "ls-tree", f"{commit}^", ".editorconfig", ".gitattributes").decode().splitlines()
    return {row.split()[3]: blob(repository, row.split()[2]) for row in rows}


def inexpressible(old, new):
    if new is None:
        return ""
    if len(new) > MOST_BYTES or b"\0" in new or new.decode(errors="replace").encode() != new:
        return "a file that is huge, binary or not UTF-8"
    if old == new or (new and not new.endswith(b"\n")) or (b"\r" in new) != (b"\r" in (old or b"")):
        return "a mode, a missing last newline or other line endings"
    return ""


def reply_of(files):
    blocks = []
    for path, content in files.items():
        body = (content or b"").decode().replace("\r\n", "\n")
        width = width_for(body)
        opener = marker("DELETE" if content is None else "FILE", path, width)
        blocks.append(f"{opener}\n{body}{marker(END, width=width)}\n")
    return "".join(blocks)


def with_placeholders(old, new, dice):
    """The new files with a few whole statements or paragraphs left out of one, for each kind of comment."""
    paths = [path for path in new if old[path] and new[path] and Path(path).suffix in SYNTAX]
    if not paths:
        return {}
    path = dice.choice(paths)
    before, lines = (content.decode(errors="replace").split("\n") for content in (old[path], new[path]))
    runs = [run for run in SequenceMatcher(None, before, lines).get_matching_blocks() if run.size > 3]
    for run in dice.sample(runs, len(runs)):
        start = run.b + dice.randrange(run.size - 2)
        depth = len(lines[start]) - len(lines[start].lstrip())
        stop = end_of_statements(lines, start, depth, dice.choice([1, 2, 4, 8, 1000]), run.b + run.size)
        if lines[start].strip()[:1].isalpha() and sum(any(map(str.isalpha, line)) for line in lines[start:stop]) > 1:
            phrase, name = dice.choice(PHRASES), max(re.findall(r"\w+", lines[start]), key=len)
            texts = {"with an ellipsis": f"... {phrase}", "in words alone": phrase, "with a name": f"{name}: {phrase}"}
            form = lines[start][:depth] + SYNTAX[Path(path).suffix]
            return {
                kind: new | {path: "\n".join([*lines[:start], form.format(text), *lines[stop:]]).encode()}
                for kind, text in texts.items()
            }
    return {}


def with_placeholder_above_new(old, new, dice):
    """The new files with a comment for the statements that stand directly above some added ones."""
    paths = [path for path in new if old[path] and new[path] and Path(path).suffix in SYNTAX]
    for path in dice.sample(paths, len(paths)):
        before, lines = (content.decode(errors="replace").split("\n") for content in (old[path], new[path]))
        steps = pairwise(SequenceMatcher(None, before, lines).get_opcodes())
        for first, stop in ((kept[3], added[3]) for kept, added in steps if added[0] == "insert"):
            margin = re.match(r"\s*", lines[stop])[0]
            begins = re.compile(margin + "[A-Za-z]").match
            starts = [index for index in range(first, stop) if begins(lines[index])]
            start = starts[-dice.choice([2, 4, 8]) :][0] if len(starts) > 1 and begins(lines[stop]) else stop
            if start < stop and all(line.startswith(margin) for line in lines[start:stop] if line.strip()):
                return beside_new_code("above", new, path, lines, range(start, stop), dice)
    return {}


def with_placeholder_below_new(old, new, dice):
    """The new files with a comment for the statements that follow some added ones."""
    paths = [path for path in new if old[path] and new[path] and Path(path).suffix in SYNTAX]
    for path in dice.sample(paths, len(paths)):
        before, lines = (content.decode(errors="replace").split("\n") for content in (old[path], new[path]))
        steps = pairwise(SequenceMatcher(None, before, lines).get_opcodes())
        for start, limit in (kept[3:] for added, kept in steps if added[0] == "insert"):
            depth = len(lines[start]) - len(lines[start].lstrip())
            stop = end_of_statements(lines, start, depth, dice.choice([2, 4, 1000]), limit)
            # If new code begins like old code, the diff may take it for the old. Then leaving it out loses nothing.
            left, gone = Counter([*lines[:start], *lines[stop:]]), Counter(before) - Counter(lines)
            lost = [line for line in Counter(before) - left - gone if any(map(str.isalpha, line))]
            if lines[start].strip()[:1].isalpha() and len(lost) > 1:
                return beside_new_code("below", new, path, lines, range(start, stop), dice)
    return {}


def beside_new_code(side, new, path, lines, lost, dice):
    first, phrase = lines[lost.start], dice.choice(PHRASES)
    form, name = re.match(r"\s*", first)[0] + SYNTAX[Path(path).suffix], max(re.findall(r"\w+", first), key=len)
    texts = {f"directly {side} new code": phrase, f"directly {side} new code, with a name": f"{name}: {phrase}"}
    return {
        kind: new | {path: "\n".join([*lines[: lost.start], form.format(text), *lines[lost.stop :]]).encode()}
        for kind, text in texts.items()
    }


def end_of_statements(lines, start, depth, count, limit):
    stop = start + 1
    for index in range(start + 1, limit):
        if text := lines[index].lstrip():
            indent = len(lines[index]) - len(text)
            count -= indent == depth and text[0] not in ")]}" and text != "end"
            if indent < depth or not count:
                break
            stop = index + 1
    return stop


def replay(old, new, lossy):
    """Why the commit did not land exactly, if it did not, and which placeholders got a refusal or a question."""
    with tempfile.TemporaryDirectory() as folder:
        files = {path: content for path, content in old.items() if content is not None}
        project = Project(Path(folder), files | CONFIG)
        project.run("-p", "no:relevant-files", "ask", "Make the change", *(path for path in new if path in files))
        trials = {kind: project.apply(reply_of(each), "--dry-run") for kind, each in lossy.items()}
        caught = [kind for kind, trial in trials.items() if "placeholder" in trial.stdout + trial.stderr]
        result = project.apply(reply_of(new))
        found = {path: (project.root / path).read_bytes() if (project.root / path).exists() else None for path in new}
        if result.code:
            return next((line for line in result.stderr.splitlines() if line.startswith("error")), "refused"), caught
        return "" if as_shown(found) == as_shown(new) else "it landed with other bytes", caught


def as_shown(files):
    """Of a notebook, a model sees and writes only the cells."""
    return {path: content and shown(path, content) for path, content in files.items()}


def stricter_rules(old, new):
    """The rules, stricter than those of dwch, that would ask about a change."""
    found = set()
    for path in (path for path in new if old[path] and new[path]):
        rewrite = Rewrite(path, *(files[path].decode(errors="replace").split("\n") for files in (old, new)), {})
        if any(rewrite.changes[each.place].vacated or rewrite.gap(each) for each in rewrite.comments):
            found.update(STRICTER_RULES)
        elif rewrite.comments and any(change.vacated for change in rewrite.changes):
            found.add(STRICTER_RULES[1])
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=25, help="how many to replay from each repository")
    parser.add_argument("--skip", type=int, default=0, help="how many of the newest to leave out")
    options = parser.parse_args()
    landed, made, stopped, costs, gains, passed_over = (Counter() for _ in range(6))
    for repository in options.repositories:
        for commit, old, new in islice(commits(repository, options.skip, passed_over), options.commits):
            dice = random.Random(commit)
            lossy = with_placeholders(old, new, dice) | with_placeholder_above_new(old, new, dice)
            lossy |= with_placeholder_below_new(old, new, dice)
            fault, caught = replay(old, new, lossy)
            landed[not fault] += 1
            costs.update(stricter_rules(old, new))
            if fault:
                print(f"{repository} {commit[:10]}: {fault[:200]}", flush=True)
            else:  # otherwise a placeholder might be stopped for the commit's own sake
                made.update(lossy.keys())
                stopped.update(caught)
                for kind in (kind for kind in lossy if kind not in caught):
                    print(f"{repository} {commit[:10]}: missed a placeholder {kind}", flush=True)
                    gains.update(stricter_rules(old, lossy[kind]))
    print(f"landed exactly, with no question: {landed[True]} of {landed.total()}")
    for kind in sorted(made):
        print(f"placeholders {kind} that did not land unasked: {stopped[kind]} of {made[kind]}")
    for rule in STRICTER_RULES:
        print(f"asking about {rule} would stop {costs[rule]} commits, and {gains[rule]} of the misses")
    print(f"commits passed over: {dict(passed_over)}")


if __name__ == "__main__":
    main()
