"""The `lost-imports` check. `check.py` decides, and a module for each language reads the imports and exports."""
