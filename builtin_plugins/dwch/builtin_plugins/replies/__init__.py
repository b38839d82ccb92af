"""The way from a reply to files: the grammar, the blocks, the doubt guards, and `apply`, `diff` and `undo`."""
