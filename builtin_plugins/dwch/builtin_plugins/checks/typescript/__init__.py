"""The `typescript` check: a task added no error of types."""
