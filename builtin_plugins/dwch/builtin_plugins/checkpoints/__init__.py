"""Checkpoints of the files and the conversation, and the ways back to them. Start with `service.py`.

A checkpoint is a journal entry (`index.py`) that names snapshots (`snapshots/`), which a backend stores
(`shadow_git/`). `ignored/` saves the data that git ignores. `restoring/` brings the files back, and `recap.py` gives
`rewind` the conversation.
"""
