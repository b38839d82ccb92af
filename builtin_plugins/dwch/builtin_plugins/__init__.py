"""Every feature of dwch, each behind an entry point of its own."""

# A committed file can disable only these. Without them, nothing is lost, leaked or falsely verified.
DWCH_OPTIONAL = frozenset(
    {"background", "calls", "commit-block", "keywords", "map", "run-block", "skills", "tree"}
    | {"count", "demo", "glob", "grep", "plugin-new", "probe", "run"}
)
