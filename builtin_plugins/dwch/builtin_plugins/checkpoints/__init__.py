"""Checkpoints of files and conversation, and the ways back to them."""
