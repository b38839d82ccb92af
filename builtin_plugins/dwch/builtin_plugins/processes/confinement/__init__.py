"""Limiting where the model's code writes. `places.py` says where, `means.py` says how, and `runner.py` joins them."""
