"""Masks credentials in all that goes to a model, and keeps a reply from writing a mask into a file.

Start with `gate.py`, then `finder.py`. It finds a secret by its form (`detection.py`), by its value (`environment.py`)
or as a line or a cell of a withheld file (`copies.py`). `withheld.py` lists those files, and `scanning.py` reads them.
After a program, `products.py` notes what it wrote, and `tracing.py` the lines whose original it destroyed or committed.
`own_values.py` knows what the checks have added to ignored files themselves.
Where a host works, `memory.py` and `verdicts.py` keep what was found between calls.
"""
