"""Masks credentials in all that goes to a model, and keeps a reply from writing a mask into a file.

Start with `gate.py`, then `finder.py`. It finds a secret by its form (`detection.py`), by its value (`environment.py`)
or as a line or a cell of a withheld file (`copies.py`, for which `blocks.py` reads the files that `withheld.py` lists).
`tracing.py` notes the lines whose original a program destroys, or that a script commits.
Where a host works, `memory.py` and `verdicts.py` keep what was found between calls.
"""
