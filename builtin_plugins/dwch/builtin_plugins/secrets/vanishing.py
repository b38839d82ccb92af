"""The review that keeps a reply from dropping or baring a value which the model could not see."""

import re
from collections.abc import Iterator

from dwch._support.notebooks import shown
from dwch._support.sensitive_names import holds_credentials
from dwch.builtin_plugins.secrets.finder import EarlierFinder, Finder
from dwch.builtin_plugins.secrets.masks import text_of
from dwch.builtin_plugins.secrets.public import PublicText
from dwch.builtin_plugins.secrets.values import is_random
from dwch.hookspecs import Change, FileChange, FileState, Harness, Question, Refusal, one_line

_SAMPLES = re.compile(r"(?i:(?:^|[/_.-])(?:tests?|specs?|conftest|docs?)[/_.-])|Tests?\.\w+\Z|\.(?:md|rst)\Z")
_STAND_IN = re.compile(r"""["'](?:<?your[_ -]|你的|\*{3}|xxx|change.?me)""", re.IGNORECASE)
_KEEP = "write its mask where the value stays, or remove the value with an EDIT that quotes the mask"


def vanished_secrets(harness: Harness, change: Change, files: list[FileChange]) -> Iterator[Question | Refusal]:
    finder, public = Finder(harness), PublicText(harness)
    before = {file.path: _text(file.path, file.before) for file in change.files}
    after = {file.path: _text(file.path, file.after) for file in change.files}
    has_new_file = any(file.after and not file.before for file in change.files)  # it may stand in for a deleted one
    for file in files:
        source = file.moved_from or file.path
        old, new = before.get(source, ""), after[file.path]
        is_rewritten = file.replaced and (file.after or has_new_file)
        for found in EarlierFinder(harness).find(old, source, plain_words=False):
            value, start = old[found.start : found.end], old.rfind("\n", 0, found.start) + 1
            left, had = (sum(text.count(value) for text in texts.values()) for texts in (after, before))
            if left >= had or new.count(value) >= old.count(value):
                continue
            is_committed = value in public.committed_text(source)
            if not is_committed and public.is_models_work(source):
                continue  # the model chose that value itself
            if is_committed and _SAMPLES.search(source) and not is_random(value):
                continue
            # A file such as `prod.env` may be the very one from which the value is known.
            is_saved = is_committed or left or (finder.is_known(value) and not holds_credentials(source, tracked=False))
            by_mistake = is_rewritten or _has_stand_in(old, new, old[start : found.start].lstrip())
            if by_mistake or not is_saved:
                line = old.count("\n", 0, start) + 1
                reason = f"{source} would lose the secret in line {line}, which the model saw only as a mask"
                reason = one_line(reason if is_saved else f"{reason}. No commit and no .env file holds it")
                if not (harness.looping and harness.yes):
                    yield Question(reason, path=file.path)
                elif by_mistake:  # nobody would look at a question
                    yield Refusal(f"{reason}; {_KEEP}", path=file.path)
                else:
                    yield Refusal(f"{reason}; put it in .env first", path=file.path, mendable=False)


def bared_secrets(harness: Harness, change: Change) -> Iterator[Refusal]:
    """Some secrets are known only by the format of their file, which its name gives."""
    finder = EarlierFinder(harness)
    for file in (file for file in change.files if file.moved_from and file.after):
        text = _text(file.path, file.after)
        was, now = (finder.find(text, path, plain_words=False) for path in (file.moved_from, file.path))
        if {found.start for found in was} - {found.start for found in now}:
            reason = f"under that name, dwch could not mask a secret of {file.moved_from}; the person must move it"
            yield Refusal(reason, path=file.path)


def _has_stand_in(old: str, new: str, opening: str) -> bool:
    """Whether other text now follows the same opening, such as `password = "`. A variable is a real change."""
    if len(_STAND_IN.findall(new)) > len(_STAND_IN.findall(old)):
        return True
    line = re.compile(rf"^[ \t]*{re.escape(opening)}(?![${{%])", re.MULTILINE)
    return len(opening) > 1 and len(line.findall(new)) >= max(len(line.findall(old)), 1)


def _text(path: str, state: FileState | None) -> str:
    return text_of(shown(path, state.content)) if state else ""
