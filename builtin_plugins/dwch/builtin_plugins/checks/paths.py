"""What a file's path says of it: whether it holds code, and whether it belongs to the tests."""

import re

CODE = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kts?|scala|groovy|cs|fs|rb|php|swift|dart|exs|lua|c|cc|cpp|sh)$")
TEST_PATH = re.compile(r"(?i:(?:^|[/_.-])(?:test|spec)s?(?:[/_.-]|$))|[a-z](?:Tests?|Spec|IT)\.")
SUPPORT = re.compile(r"(?:^|/)(?:conftest\.py$|(?:jest|vitest)\.setup\.|_*(?:testdata|snapshots|mocks)_*/)")
"""Test programs find these by their names."""
COLLECTED = re.compile(r"(?:^|/)test[^/]+\.py$|[._-](?:test|spec)\.\w+$")
"""Test programs load a file of code with such a name, wherever it lies."""
# These only have "test" or "spec" in their names. A Markdown file among the tests can be their input.
_NO_TEST = re.compile(
    r"^\.github/|^(?:(?:docs?|\.?specs)/.*|[^/]*)\.(?:md|rst|adoc)$|(?:^|/)README[^/]*$|requirements.*\.(?:txt|in)$"
    r"|(?:^|/)src/\w*[mM]ain/"
)


def is_test(path: str) -> bool:
    """The helpers, the fixtures and the data of tests count too."""
    return bool(TEST_PATH.search(path) or SUPPORT.search(path)) and not _NO_TEST.search(path)
