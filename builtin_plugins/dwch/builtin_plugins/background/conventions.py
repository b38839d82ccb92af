"""The instructions that a project has written for coding agents: for all of it, for a folder, or for some files."""

import re
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from dwch._support.globs import Globs
from dwch.builtin_plugins.background.sections import project_text, shown_file
from dwch.hookspecs import Brief, DwchError, Harness, Rank, Section

_AGENTS = "AGENTS.md"
_CLAUDE = "CLAUDE.md"
_COPILOT = ".github/copilot-instructions.md"
_COPILOT_FOLDER = ".github/instructions"
_MOST_FILES = 50  # of each kind, as a clone decides how many there are
_APPLY_TO = re.compile(r"\A---\n(?:(?!---).*\n)*?applyTo:(.*)")
_GLOB = re.compile(r"""((?>[^\s,{}"'\[\]]|\[\w[\w-]*\])*+)(?:\{([^{}]*)\}([^\s,{}"'\]]*))?""")


def for_project(harness: Harness, brief: Brief) -> Iterator[Section]:
    """The top folder's `AGENTS.md` is an essential file."""
    return _sections(harness, brief, [_CLAUDE, _COPILOT])


def for_files(harness: Harness, brief: Brief) -> Iterator[Section]:
    """For the folder that the person stands in, and the files that the work is most likely to change."""
    likely = (each.source for each in brief.offered if (each.rank or Rank.ASKED_FOR) >= Rank.BEST_GUESS)
    paths = dict.fromkeys([*brief.paths, *(source.path for source in likely if source)])
    folders = {folder for path in (*paths, f"{brief.folder}/_".lstrip("/")) for folder in PurePosixPath(path).parents}
    names = (f"{folder}/{name}" for folder in sorted(folders) if folder.name for name in (_AGENTS, _CLAUDE))
    nested = [path for path in names if (harness.root / path).is_file()][:_MOST_FILES]
    return _sections(harness, brief, [*nested, *_copilot_files(harness, paths)])


def _sections(harness: Harness, brief: Brief, paths: list[str]) -> Iterator[Section]:
    offered = {each.source.path for each in brief.offered if each.source and not each.source.lines}
    for path in (path for path in paths if path not in offered and path not in brief.paths):
        text, source = project_text(harness, path)
        if text and not _repeats_agents_file(harness, path, text):
            yield shown_file(path, text, source)


def _repeats_agents_file(harness: Harness, path: str, text: str) -> bool:
    """Many projects keep one text for all agents, and copy, link or import it."""
    folder = "" if path.startswith(".github/") else path.removesuffix(_CLAUDE).removesuffix(_AGENTS)
    return path != folder + _AGENTS and text in (f"@{_AGENTS}", project_text(harness, folder + _AGENTS)[0])


def _copilot_files(harness: Harness, paths: Collection[str]) -> Iterator[str]:
    """Those whose `applyTo` covers one of the paths."""
    places = sorted((harness.root / _COPILOT_FOLDER).rglob("*.instructions.md"))[:_MOST_FILES]
    for name in harness.readable(place.relative_to(harness.root).as_posix() for place in places):
        if found := _APPLY_TO.match(project_text(harness, name)[0]):
            try:
                globs = Globs(_globs(found[1]), any_case=False)
            except DwchError as error:
                harness.ui.warn(f"not shown to the model: {name}: applyTo: {error}")
                continue
            if any(map(globs.match, paths)):
                yield name


def _globs(text: str) -> Iterator[str]:
    """Commas separate them, except in the braces of `*.{ts,tsx}`."""
    for start, choices, end in _GLOB.findall(text):
        yield from filter(None, (start + choice.strip() + end for choice in choices.split(",")))
