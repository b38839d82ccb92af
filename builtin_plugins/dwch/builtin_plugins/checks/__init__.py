"""Judging a task's work: the verifier, the built-in checks, and the project's own commands."""
