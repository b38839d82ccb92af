"""The safe workflow: private paths, the task contract, approval, RUN blocks and the audit."""
