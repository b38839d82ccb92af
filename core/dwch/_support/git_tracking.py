"""The lines of git's config that everyday commands, such as `git push -u`, and editors write. They run no program."""

from dwch._support.lazy_regex import lazy_regex

_TRACKING = lazy_regex(
    r'(?m)^(?:\[(?:branch|remote) "[^"\n]*"\]|\t(?:remote|merge|url|fetch|vscode-merge-base) = [^\\\n]*)\n'
)


def without_tracking(config: str) -> str:
    return _TRACKING.sub("", config)
