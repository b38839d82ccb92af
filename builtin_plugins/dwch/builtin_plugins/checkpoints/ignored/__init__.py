"""Saving the data that git ignores from a check or a script.

`choice.py` says what is worth saving, `store.py` saves it, and `spares.py` finds what has become of it.
"""
